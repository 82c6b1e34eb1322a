//! The two futures of one checkpoint: as it was, and with a change.

use std::path::{Path, PathBuf};

use townsfolk_analysis::Record;
use townsfolk_analysis::report::Contrast;
use townsfolk_scenario::{Intervention, Kinds, Problem, Span};

use crate::{Error, Options, Pace, Recording, Saved, Simulation, compare, write_report};

const FUTURES: [&str; 2] = ["as-it-was", "what-if"];

/// A question that is yet to be answered.
pub struct WhatIf {
    /// The checkpoint.
    pub checkpoint: PathBuf,
    /// What is done in one of its futures.
    pub intervention: Intervention,
    /// How long both go on; by default to the scenario's end.
    pub length: Option<Span>,
    /// The folder that gets a run's folder for each, and `report.html`.
    pub record: Recording,
    /// How many threads.
    pub threads: Option<usize>,
}

impl WhatIf {
    /// Runs both, and gives the folder and how they differ. `go_on` is told the ticks done and in all, and gives
    /// false to break them off.
    pub fn run(
        self,
        kinds: &Kinds,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<(PathBuf, Contrast)>, Error> {
        if self.intervention.is_empty() {
            return Err(Problem::new("the two futures would be the same")
                .help("give `--set`, `--remove` or `--plant`")
                .into());
        }
        self.record.check()?;
        let open = |intervention: Intervention| {
            let mut saved = Saved::open(&self.checkpoint, kinds)?;
            saved.run_on(self.length).and_then(|()| saved.intervene(intervention))?;
            Ok::<_, Error>(saved)
        };
        let futures = [open(Intervention::default())?, open(self.intervention)?];
        let name = format!("{}-what-if", futures[0].scenario.name());
        let folder = self.record.folder.map_or_else(|| Record::new_folder(Path::new("runs"), &name), Ok)?;
        let runs = FUTURES.map(|name| folder.join(name));
        for ((saved, run), done) in futures.into_iter().zip(&runs).zip(0..) {
            let (from, end) = (saved.checkpoint.tick(), saved.scenario.end());
            let (pace, record) = (
                Pace { threads: self.threads, live: None },
                Some(Recording { folder: Some(run.clone()), ..self.record }),
            );
            let (mut simulation, ticks) = (
                Simulation::resume(saved, Options { pace, record, ..Options::default() })?,
                u64::from(end.since(from)),
            );
            while !simulation.advance(end)? {
                if !go_on(done * ticks + u64::from(simulation.now().since(from)), 2 * ticks) {
                    return Ok(None);
                }
            }
            simulation.finish(false, |_, _| Ok(()))?;
            write_report(run, None)?;
        }
        let contrast = compare(&runs[0], &runs[1], &folder.join("report.html"))?;
        Ok(Some((folder, contrast)))
    }
}
