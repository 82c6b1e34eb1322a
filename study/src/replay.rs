//! Runs a recorded run again with one NPC explaining itself. A lockstep run repeats exactly, so those are the
//! reasons that it had.

use std::collections::VecDeque;
use std::fmt::{self, Display, Formatter};

use serde::Serialize;
use townsfolk_agents::{Rank, Reasoning, Shift};
use townsfolk_analysis::words::{count, printable};
use townsfolk_analysis::{Folder, explanation, occasion, shift};
use townsfolk_runtime::{Row, Tick};
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source, Span};

use crate::{Error, Options, Simulation};

/// The most changes in a tie that are printed: half from its start, and half from its end.
const SHIFTS: usize = 60;

/// A run that is ready to be repeated.
pub struct Replay<'a> {
    folder: &'a Folder,
    npc: String,
    simulation: Simulation,
}

/// One change in a tie.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    seconds: f64,
    before: Option<f32>,
    after: Option<f32>,
    cause: String,
    #[serde(skip)]
    line: String,
}

/// How a tie came to be.
#[derive(Clone, Debug, Serialize)]
pub struct TieHistory {
    /// Who holds it.
    pub npc: String,
    /// Toward whom.
    pub toward: String,
    /// Its level at the start, if there was a tie.
    pub start: Option<f32>,
    /// Its level at the end, if there is one.
    pub level: Option<f32>,
    /// Its rank then.
    pub rank: &'static str,
    /// Each change. Between them it fades.
    pub steps: Vec<Step>,
}

/// An NPC's last choices before some time, each with every option and its terms.
#[derive(Clone, Debug, Serialize)]
pub struct Choices {
    /// Who chose.
    pub npc: String,
    /// How many such choices it made in all.
    pub made: usize,
    /// The last of them, each with its seconds.
    pub choices: VecDeque<(f64, String)>,
}

/// The scenario that repeats a recorded run, with these keys set, unless none can.
pub(crate) fn recorded(folder: &Folder, set: &[Override], kinds: &Kinds) -> Result<Scenario, Problem> {
    let (manifest, file) = (&folder.manifest, folder.path.join("scenario.toml"));
    let refuse =
        |message: &str, help: &str| Err(Problem::new(message).from(folder.path.display()).help(help));
    if manifest.host != "lockstep" {
        return refuse(
            "a run on the live host does not repeat",
            "make it again with `--explain NAME`, or in lockstep",
        );
    }
    // Only the digest at the end can show that a checkpoint came from a run which repeats.
    if !manifest.complete && (manifest.from_seconds > 0.0 || manifest.version != env!("CARGO_PKG_VERSION")) {
        return refuse(
            "this run has no digest to check a replay against",
            "make it again from its scenario.toml",
        );
    }
    let source = Source::file(&file)?;
    if source.hash() != manifest.scenario_hash {
        return refuse(
            "its scenario.toml has been edited since the run",
            "restore it, or run that file and ask of the new run",
        );
    }
    let mut scenario = Scenario::load(source, set, kinds)?;
    if let Some(path) = folder.changed_input(&scenario) {
        return refuse(&format!("{path} has changed since the run"), "restore it, or make the run again");
    }
    scenario
        .end_at(Span(std::time::Duration::from_secs_f64(manifest.to_seconds)).tick(scenario.town().clock));
    Ok(scenario)
}

impl<'a> Replay<'a> {
    /// Checks that the run in `folder` can be repeated, and makes its world.
    pub fn new(folder: &'a Folder, npc: &str, kinds: &Kinds) -> Result<Self, Error> {
        let explain = Override::new("explain", vec![npc]).from(format!("the NPC `{npc}`"));
        let scenario = recorded(folder, &[explain], kinds)?;
        let also = Some(
            (|plan| {
                plan.record::<Reasoning>();
                plan.record::<Shift>();
            }) as fn(&mut townsfolk_runtime::Plan),
        );
        let simulation = Simulation::start(scenario, Options { also, bare: true, ..Options::default() })?;
        Ok(Self { folder, npc: npc.to_owned(), simulation })
    }

    /// Runs to the end, with `take` reading the rows. `go_on` is told the ticks done and in all; `false` is for
    /// a run that it has broken off.
    fn run(
        &mut self,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
        mut take: impl FnMut(&mut Simulation),
    ) -> Result<bool, Error> {
        let end = self.simulation.scenario().end();
        loop {
            let is_over = self.simulation.advance(end)?;
            take(&mut self.simulation);
            if is_over {
                break;
            } else if !go_on(self.simulation.now().0.into(), end.0.into()) {
                return Ok(false);
            }
        }
        let digest = self.simulation.world().digest()?.to_string();
        if self.folder.summary.as_ref().is_some_and(|summary| summary["digest"] != digest) {
            let help = format!(
                "it was made by release {}, and perhaps resumed from the live host; make it again",
                self.folder.manifest.version
            );
            return Err(Problem::new("this run does not repeat")
                .from(self.folder.path.display())
                .help(help)
                .into());
        }
        Ok(true)
    }

    /// How the NPC's tie to `other` came to be, unless `go_on` breaks the replay off.
    pub fn tie(
        mut self,
        other: &str,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<TieHistory>, Error> {
        let (toward, npc, mut steps) =
            (self.simulation.town().roster.find(other)?, self.npc.clone(), Vec::new());
        let level = |simulation: &mut Simulation| {
            simulation.portrait(&npc).map(|mut own| own.ties.swap_remove(other))
        };
        let start = level(&mut self.simulation)?.map(|tie| tie.level);
        let is_whole = self.run(go_on, |simulation| {
            let (town, _) = (simulation.town().clone(), simulation.world().take::<Reasoning>());
            let step = |row: Row<Shift>| {
                let Shift { before, after, ref why, .. } = row.value;
                Step {
                    seconds: town.seconds(row.tick),
                    before,
                    after,
                    cause: occasion(why, &town),
                    line: shift(&row, &town),
                }
            };
            steps.extend(
                simulation
                    .world()
                    .take::<Shift>()
                    .into_iter()
                    .filter(|row| row.value.toward == toward)
                    .map(step),
            );
        })?;
        let (level, rank) = level(&mut self.simulation)?
            .map_or((None, Rank::Stranger.name()), |tie| (Some(tie.level), tie.rank));
        Ok(is_whole.then(|| TieHistory { npc: self.npc, toward: other.into(), start, level, rank, steps }))
    }

    /// The NPC's `last` so many choices up to the time `at`, among those whose text has `about` in it.
    pub fn choices(
        mut self,
        at: Option<Span>,
        about: &str,
        last: usize,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<Choices>, Error> {
        let (until, about) =
            (at.map_or(Tick::NEVER, |at| at.tick(self.simulation.town().clock)), about.to_lowercase());
        let mut found = Choices { npc: self.npc.clone(), made: 0, choices: VecDeque::new() };
        let is_whole = self.run(go_on, |simulation| {
            let (town, _) = (simulation.town().clone(), simulation.world().take::<Shift>());
            let rows = simulation.world().take::<Reasoning>().into_iter().filter(|row| row.tick <= until);
            for choice in rows
                .map(|row| (town.seconds(row.tick), explanation(&row, &town)))
                .filter(|one| one.1.to_lowercase().contains(&about))
            {
                found.made += 1;
                found.choices.push_back(choice);
                found.choices.drain(..found.choices.len().saturating_sub(last));
            }
        })?;
        Ok(is_whole.then_some(found))
    }
}

impl Display for TieHistory {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (npc, toward, rank) =
            (printable(&self.npc), printable(&self.toward), self.rank.replace('_', " "));
        match self.level {
            Some(level) => writeln!(f, "{npc}'s tie to {toward} ends at {level:.1}: {rank}.")?,
            None if self.start.is_none() && self.steps.is_empty() => {
                return writeln!(f, "{npc} never had a tie to {toward}.");
            }
            None => writeln!(
                f,
                "{npc} has no tie to {toward} at the end: a stronger one took its place, or {npc} is gone."
            )?,
        }
        self.start.iter().try_for_each(|start| writeln!(f, "It stood at {start:.1} when the run began."))?;
        if self.steps.is_empty() {
            return writeln!(f, "Nothing has moved it since, but for fading.");
        }
        writeln!(f, "Between the changes below, it fades.\n\n{:>8}  {:>6} {:>6}", "time", "change", "level")?;
        let skipped = SHIFTS / 2..self.steps.len().saturating_sub(SHIFTS / 2);
        self.steps.iter().enumerate().try_for_each(|(at, step)| match skipped.contains(&at) {
            false => writeln!(f, "{}", step.line),
            true if at == skipped.start => {
                writeln!(f, "          and {} more, which --json lists", count(skipped.len()))
            }
            true => Ok(()),
        })
    }
}

impl Display for Choices {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.made {
            0 => writeln!(f, "{} made no such choice.", printable(&self.npc))?,
            made => writeln!(
                f,
                "The last {} of {} such choices by {}:\n",
                self.choices.len(),
                count(made),
                printable(&self.npc)
            )?,
        }
        self.choices.iter().try_for_each(|choice| f.write_str(&choice.1))
    }
}
