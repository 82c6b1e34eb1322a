//! Finds the first tick and the first agent at which two runs differ.

use std::path::Path;

use serde::Serialize;
use townsfolk_analysis::{Discrepancy, Folder};
use townsfolk_runtime::{Checkpoint, Tick};
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source};

use crate::replay::recorded;
use crate::{Error, Options, Pace, Saved, Simulation};

/// How many digests one pass takes of the stretch that it searches. A digest costs as much as dozens of ticks.
const LOOKS: u32 = 64;
/// After so many passes, runs that differ somewhere else each time are compared at every tick.
const PASSES: usize = 8;

/// One of two runs.
pub struct Contender<'a> {
    /// A run's folder, a checkpoint, a scenario or the name of a built-in.
    pub path: &'a Path,
    /// Keys to set in its scenario.
    pub set: Vec<Override>,
    /// How many threads it is run on.
    pub threads: Option<usize>,
}

/// How two runs compare.
#[derive(Clone, Debug, Serialize)]
pub struct Diff {
    /// Whether nothing differs in the ticks that both cover.
    pub same: bool,
    /// The last of those ticks.
    pub until_tick: u32,
    /// `state` if both were run and their worlds compared, or `tables` if their records were.
    pub compared: &'static str,
    /// The first thing that differs, if that could be found.
    #[serde(flatten)]
    pub first: Option<Discrepancy>,
}

impl std::fmt::Display for Diff {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { same, until_tick, compared, first } = self;
        match first {
            Some(first) => write!(f, "{first}")?,
            None if *same => writeln!(f, "They are the same up to tick {until_tick}.")?,
            None => writeln!(f, "Their digests differ at tick {until_tick}, and their tables do not.")?,
        }
        let note = "These runs cannot both be repeated, so only their records were compared. Their states may have parted earlier.";
        if *compared == "tables" && !same { writeln!(f, "{note}") } else { Ok(()) }
    }
}

impl Contender<'_> {
    /// The record, if it is one and is to be taken as it is.
    fn folder(&self) -> Result<Option<Folder>, Problem> {
        (Folder::is_at(self.path) && self.set.is_empty() && self.threads.is_none())
            .then(|| Folder::open(self.path))
            .transpose()
    }

    fn start(&self, kinds: &Kinds) -> Result<Simulation, Error> {
        let options =
            Options { pace: Pace { threads: self.threads, live: None }, bare: true, ..Options::default() };
        if Checkpoint::is_at(self.path) {
            let mut saved = Saved::open(self.path, kinds)?;
            saved.scenario = saved.scenario.with(&self.set)?;
            return Simulation::resume(saved, options);
        }
        let scenario = match self.path.is_dir() {
            true => recorded(&Folder::open(self.path)?, &self.set, kinds)?,
            false => Scenario::load(Source::find(self.path)?, &self.set, kinds)?,
        };
        Simulation::start(scenario, options)
    }
}

impl Diff {
    /// Compares two runs, unless `go_on` breaks that off. It is told the ticks done and in all of each pass.
    pub fn of(
        both: [&Contender<'_>; 2],
        kinds: &Kinds,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<Self>, Error> {
        if let (Some(one), Some(other)) = (both[0].folder()?, both[1].folder()?) {
            let (a, b) = (&one.manifest, &other.manifest);
            // Repeating one scenario twice here would say nothing of what happened elsewhere.
            let is_one_scenario = (&a.scenario_hash, &a.inputs) == (&b.scenario_hash, &b.inputs);
            let repeats = |run: &Folder| {
                run.manifest.host == "lockstep" && run.manifest.version == env!("CARGO_PKG_VERSION")
            };
            if is_one_scenario || !repeats(&one) || !repeats(&other) {
                return Self::of_records(&one, &other).map(Some);
            }
        }
        let (mut start, mut stretch) = (Tick(0), None);
        for pass in 0.. {
            let mut pair = [both[0].start(kinds)?, both[1].start(kinds)?];
            if pair[0].town().clock != pair[1].town().clock {
                return Err(Problem::new("these runs have ticks of different lengths")
                    .help("give both the same `tick`")
                    .into());
            }
            let from = pair[0].now().max(pair[1].now());
            let end = pair[0].scenario().end().min(pair[1].scenario().end()).max(from);
            let stride =
                if pass < PASSES { stretch.unwrap_or(end.since(from)).div_ceil(LOOKS).max(1) } else { 1 };
            let (mut alike, mut now) = (None, if pass < PASSES { start.max(from) } else { from });
            loop {
                for at in [0, 1, 0] {
                    while !pair[at].advance(now)? {
                        if !go_on(pair[at].now().0.into(), end.0.into()) {
                            return Ok(None);
                        }
                    }
                    now = now.min(pair[at].now());
                }
                if pair[0].world().digest()? != pair[1].world().digest()? {
                    break;
                } else if now >= end || pair.iter().any(|run| run.stopped().is_some()) {
                    return Ok(Some(Self { same: true, until_tick: now.0, compared: "state", first: None }));
                } else if !go_on(now.0.into(), end.0.into()) {
                    return Ok(None);
                }
                (alike, now) = (Some(now), now.after(stride).min(end));
            }
            start = alike.unwrap_or(from);
            stretch = Some(now.since(start));
            if now == from || (alike.is_some() && stretch == Some(1)) {
                return Ok(Some(Self {
                    same: false,
                    until_tick: end.0,
                    compared: "state",
                    first: discrepancy(&mut pair)?,
                }));
            }
        }
        unreachable!("a pass that looks at every tick is the last")
    }

    fn of_records(one: &Folder, other: &Folder) -> Result<Self, Error> {
        let (tick, until) =
            (one.manifest.tick_seconds, one.manifest.to_seconds.min(other.manifest.to_seconds));
        let ends = [one, other]
            .map(|run| run.summary.as_ref().map(|summary| (&summary["ticks"], &summary["digest"])));
        let agree = ends[0].zip(ends[1]).filter(|(a, b)| a.0 == b.0).map(|(a, b)| a.1 == b.1);
        let first = if agree == Some(true) { None } else { one.first_discrepancy(other, tick)? };
        let same = agree.unwrap_or(first.is_none());
        Ok(Self { same, until_tick: (until / tick).round() as u32, compared: "tables", first })
    }
}

fn discrepancy([one, other]: &mut [Simulation; 2]) -> Result<Option<Discrepancy>, Error> {
    Ok(one.world().diverges_from(other.world())?.map(|found| {
        let town = if one.town().roster.has(found.agent) { one.town() } else { other.town() };
        let (tick, npc) = (one.now(), town.roster.name(found.agent).to_string());
        Discrepancy {
            tick: tick.0,
            seconds: town.seconds(tick),
            npc,
            part: found.part.into(),
            field: found.field,
            values: found.values,
        }
    }))
}
