//! Drives a run to its end, with the progress bar, the checkpoints and Ctrl-C.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::ProgressBar;
use metrics_exporter_prometheus::PrometheusHandle;
use townsfolk_analysis::Record;
use townsfolk_runtime::Tick;
use townsfolk_scenario::Span;
use townsfolk_study::{Error, Finished, Simulation, write_report};

use super::args::Running;
use super::interrupt::Interrupt;
use super::watch::Watch;
use super::{Failure, answer, progress, tell};

pub(super) struct Session<'a> {
    pub simulation: Simulation,
    pub flags: &'a Running,
    pub interrupt: Interrupt,
    /// `None` if nothing is recorded, or the program has a recorder of its own.
    pub metrics: Option<PrometheusHandle>,
}

/// A reader that has seen enough does not end the run.
fn say(aloud: &str) {
    drop(std::io::stderr().write_all(aloud.as_bytes()));
}

impl Session<'_> {
    pub fn run(mut self, watch: Option<Watch<'_>>, json: bool) -> Result<(), Failure> {
        let end = self.simulation.scenario().end();
        let bar = progress::bar(end.0.into()).with_position(self.simulation.now().0.into());
        let stepped = self.step(watch, &bar);
        bar.finish_and_clear();
        stepped?;

        let Self { mut simulation, flags, metrics, .. } = self;
        let is_interrupted = simulation.now() < end && simulation.stopped().is_none();
        // A run that is interrupted can always go on, even if no checkpoint was asked for.
        let rescue = simulation.folder().filter(|_| is_interrupted).map(|folder| folder.join("checkpoint"));
        let checkpoint: Option<PathBuf> = flags.checkpoint.clone().or(rescue);
        // A failure to save must not cost the record, nor the other way round.
        let saved = checkpoint.as_deref().map_or(Ok(()), |path| simulation.save(path));
        let last = |record: Option<&Record>, aloud: String| {
            say(&aloud);
            Ok(record
                .zip(metrics)
                .map_or(Ok(()), |(record, metrics)| record.add_file("metrics.prom", &metrics.render()))?)
        };
        let Finished { summary, narration } = simulation.finish(is_interrupted, last)?;
        let folder = summary.folder.as_deref().filter(|_| !flags.no_report);
        saved.and(folder.map(|folder| write_report(folder, None)).transpose())?;

        answer(json, &summary, narration)?;
        if let Some(path) = checkpoint.filter(|_| is_interrupted) {
            tell(format_args!("Stopped early. To go on: resume {}", path.display()));
        }
        if is_interrupted { Err(Failure::Interrupted) } else { Ok(()) }
    }

    fn step(&mut self, mut watch: Option<Watch<'_>>, bar: &ProgressBar) -> Result<(), Failure> {
        let Self { simulation, flags, interrupt, .. } = self;
        let (end, clock) = (simulation.scenario().end(), simulation.town().clock);
        let every = flags.checkpoint_every.map_or(u32::MAX, |every| every.tick(clock).0.max(1));
        let mut next_save = simulation.now().after(every);
        loop {
            let has_reached = simulation.advance(end.min(next_save))?;
            Some(simulation.take_aloud())
                .filter(|aloud| !aloud.is_empty())
                .iter()
                .for_each(|aloud| bar.suspend(|| say(aloud)));
            if interrupt.is_raised() || simulation.stopped().is_some() || (has_reached && next_save >= end) {
                return Ok(());
            }
            if let Some(path) = flags.checkpoint.as_deref().filter(|_| has_reached) {
                simulation.save(path)?;
                next_save = next_save.after(every);
            }
            let whole_seconds = |tick: Tick| Span(Duration::from_secs(clock.time(tick).as_secs()));
            bar.set_message(format!("{} of {}", whole_seconds(simulation.now()), whole_seconds(end)));
            bar.set_position(simulation.now().0.into());
            match watch.as_mut().and_then(Watch::poll).map(|edited| simulation.take_up(edited?)) {
                Some(Ok(())) => bar.suspend(|| tell("The new rules are in force.")),
                Some(Err(Error::Input(problem))) => {
                    bar.suspend(|| tell(format_args!("{problem}\nThe old rules stay in force.")))
                }
                Some(Err(error)) => return Err(error.into()),
                None => {}
            }
        }
    }
}
