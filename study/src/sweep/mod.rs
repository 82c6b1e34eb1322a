//! Sweeps: a scenario at many points and seeds, on all cores.

mod design;
mod journal;
mod observed;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use indexmap::{IndexMap, IndexSet};
use townsfolk_analysis::{Friendships, Outcome, Results, ResultsWriter, report, ties, write_text};
use townsfolk_runtime::Tick;
use townsfolk_scenario::toml::Value;
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source, Span};

pub use self::design::{Design, Values};
use self::journal::{Journal, Plan};
pub use self::observed::Observed;
use crate::{Error, Options, Pace, Simulation, machine};

/// This many points are loaded first. If none is sound, the sweep itself is refused.
const PROBES: usize = 20;
/// The figures that only the end of a run has.
const AT_THE_END: [&str; 5] =
    ["communities", "modularity", "null_modularity", "assortativity", "sim_seconds"];

/// A sweep that is yet to be run.
pub struct Sweep {
    /// The scenario.
    pub source: Source,
    /// The keys that are set in every run. The first seed is the scenario's.
    pub set: Vec<Override>,
    /// How long each run lasts; by default as its scenario says.
    pub length: Option<Span>,
    /// The points.
    pub design: Design,
    /// How many seeds each point has. All have the same.
    pub seeds: usize,
    /// What runs are scored against; perhaps nothing.
    pub observed: Observed,
    /// Where it is written. If that holds a part of this sweep, it goes on from there.
    pub folder: PathBuf,
    /// Whether each table has a copy as CSV.
    pub csv: bool,
    /// How many cores to use; by default all.
    pub threads: Option<usize>,
}

/// What is known of a run.
#[derive(Clone)]
enum Entry {
    /// Where its line of the journal starts.
    Done(u64),
    /// It is in no journal, so that it is tried again when the sweep goes on.
    Failed(String),
}

struct Runs<'a> {
    sweep: &'a Sweep,
    kinds: &'a Kinds,
    keys: Vec<String>,
    points: Vec<Vec<Value>>,
    seeds: Vec<u64>,
    is_broken_off: AtomicBool,
}

impl Sweep {
    fn load(&self, more: impl IntoIterator<Item = Override>, kinds: &Kinds) -> Result<Scenario, Problem> {
        let mut scenario = Scenario::load(
            self.source.clone(),
            &self.set.iter().cloned().chain(more).collect::<Vec<_>>(),
            kinds,
        )?;
        self.length.map_or(Ok(()), |length| scenario.run_on(Tick(0), length)).map(|()| scenario)
    }

    /// Makes every run that is not done yet, and writes the tables and the report. `go_on` is told the runs done
    /// and in all about ten times a second, and gives false to break the sweep off; there are then no results.
    pub fn run(
        mut self,
        kinds: &Kinds,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<Results>, Error> {
        let base = self.load([], kinds)?;
        self.observed.respell(base.town().measures.names.iter().map(String::as_str).chain(AT_THE_END));
        let first = base.town().seed();
        let (keys, points) =
            self.design.points(first, |key, value| self.load([Override::new(key, value)], kinds).is_ok())?;
        Design::check_size(points.len(), self.seeds)?;
        if i64::try_from(first.saturating_add(self.seeds as u64)).is_err() {
            return Err(Problem::new("these seeds are too large for a column of whole numbers")
                .help("start from a lower `--seed`")
                .into());
        }
        let seeds = (first..).take(self.seeds).collect();
        let runs = Runs { sweep: &self, kinds, keys, points, seeds, is_broken_off: false.into() };
        let largest = runs.check(&base)?;

        let points: Vec<Vec<serde_json::Value>> =
            runs.points.iter().map(|point| point.iter().map(json).collect()).collect();
        let (version, scenario_hash, inputs) = (env!("CARGO_PKG_VERSION").into(), base.hash(), base.inputs());
        let plan = Plan {
            format: 1,
            version,
            scenario_hash,
            inputs,
            keys: runs.keys.clone(),
            points,
            seeds: runs.seeds.clone(),
        };
        let (mut journal, done) = Journal::open(&self.folder, &plan)?;
        write_text(&self.folder.join("scenario.toml"), base.resolved())?;
        let Some(entries) = runs.make(&mut journal, &done, largest, go_on)? else { return Ok(None) };
        let mut results = self.write(base.name(), &plan, &entries, &mut journal)?;
        let idle = results
            .idle_keys()
            .map(|key| format!("no figure changed with `{key}`; this scenario may not use it"));
        results.warnings = base.notes().into_iter().chain(idle).collect();
        write_text(&self.folder.join("report.html"), &report::of_sweep(&results, &self.observed.0))?;
        Ok(Some(results))
    }

    fn write(
        &self,
        name: &str,
        plan: &Plan,
        entries: &[Entry],
        journal: &mut Journal,
    ) -> Result<Results, Error> {
        #[derive(serde::Deserialize)]
        struct Names {
            figures: IndexMap<String, serde::de::IgnoredAny>,
        }
        let mut figures: IndexSet<String> =
            (!self.observed.0.is_empty()).then(|| "score".into()).into_iter().collect();
        for entry in entries {
            if let &Entry::Done(start) = entry {
                figures.extend(journal.read::<Names>(start)?.figures.into_keys());
            }
        }
        // Copies from an earlier part of the sweep must not go stale.
        let csv = self.csv || self.folder.join("results.csv").exists();
        let mut writer = ResultsWriter::create(
            &self.folder,
            csv,
            name,
            (&plan.keys, &plan.points),
            figures.into_iter().collect(),
        )?;
        for (values, entries) in plan.points.iter().zip(entries.chunks(self.seeds)) {
            let outcome = |entry: &Entry| match entry {
                Entry::Failed(error) => Ok(Outcome { error: Some(error.clone()), ..Outcome::default() }),
                &Entry::Done(start) => journal.read(start).map(|mut run: Outcome| {
                    run.figures.extend(self.observed.score(&run).map(|score| ("score".into(), score)));
                    run
                }),
            };
            let outcomes: Vec<Outcome> = entries.iter().map(outcome).collect::<Result<_, _>>()?;
            writer.add(values, &plan.seeds.iter().copied().zip(outcomes).collect::<Vec<_>>());
        }
        Ok(writer.finish()?)
    }
}

fn json(value: &Value) -> serde_json::Value {
    serde_json::to_value(value)
        .ok()
        .filter(|json| !json.is_null())
        .unwrap_or_else(|| value.to_string().into())
}

impl Runs<'_> {
    fn load(&self, point: usize, seed: u64) -> Result<Scenario, Problem> {
        let varied = self.keys.iter().zip(&self.points[point]);
        let set = varied
            .map(|(key, value)| Override::new(key, value.clone()).from(format!("the point {key}={value}")));
        self.sweep.load(set.chain([Override::new("seed", seed.to_string())]), self.kinds)
    }

    /// Refuses what is wrong with every run, and gives the most memory that one seems to need.
    fn check(&self, base: &Scenario) -> Result<u64, Problem> {
        for (at, key) in self.keys.iter().enumerate() {
            let refusal = match key.as_str() {
                "seed" => ("is the seed", "say how many seeds with `--seeds`, and the first with `--seed`"),
                "duration" if self.sweep.length.is_some() => {
                    ("is varied, and also set by `--for`", "keep one")
                }
                _ if self.keys[..at].contains(key) => ("is varied twice", "give all its values at once"),
                _ if base.town().measures.names.contains(key) => {
                    ("is also the name of a measure", "rename the measure")
                }
                _ => continue,
            };
            return Err(Problem::new(format_args!("`{key}` {}", refusal.0)).help(refusal.1));
        }
        let points = self.points.len();
        let probes = (0..points.min(PROBES)).map(|at| at * (points - 1) / (points.min(PROBES) - 1).max(1));
        let (mut bytes, mut verdict) = (0, None);
        for probe in probes.map(|point| self.load(point, self.seeds[0])) {
            let fits = probe.and_then(|sound| {
                bytes = bytes.max(Pace::default().needs(&sound));
                let town = sound.after(sound.changes().len()).town();
                self.sweep
                    .observed
                    .check([&town.measures.names, &AT_THE_END.map(String::from)], town.seconds(sound.end()))
            });
            verdict = if fits.is_ok() { Some(fits) } else { verdict.or(Some(fits)) };
        }
        verdict.unwrap_or(Ok(())).map(|()| bytes)
    }

    fn make(
        &self,
        journal: &mut Journal,
        done: &HashMap<String, u64>,
        bytes: u64,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<Vec<Entry>>, Error> {
        let (all, cores) =
            (self.points.len() * self.seeds.len(), self.sweep.threads.unwrap_or_else(machine::cores).max(1));
        let workers = cores.min(all).min((machine::memory() / bytes.max(1)).max(1) as usize);
        let (next, (made, arrivals), mut entries, mut count) =
            (AtomicUsize::new(0), bounded(2 * workers), vec![None; all], 0);
        std::thread::scope(|scope| {
            for made in vec![made; workers] {
                let claim = || Some(next.fetch_add(1, Relaxed)).filter(|&run| run < all);
                let work = move |run: usize| made.send((run, self.attempt(run, done, cores / workers)?)).ok();
                scope.spawn(move || std::iter::from_fn(claim).try_for_each(work));
            }
            let mut gather = move || loop {
                match arrivals.recv_timeout(Duration::from_millis(100)) {
                    Ok((run, made)) => {
                        entries[run] =
                            Some(made.or_else(|line: Vec<u8>| journal.add(&line).map(Entry::Done))?);
                        count += 1;
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Ok(std::mem::take(&mut entries).into_iter().collect());
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                }
                self.is_broken_off.fetch_or(!go_on(count, all as u64), Relaxed);
            };
            let gathered = gather();
            self.is_broken_off.store(true, Relaxed);
            gathered
        })
    }

    /// What is known of a run, or else its new line for the journal. `None` if the sweep is broken off.
    fn attempt(
        &self,
        run: usize,
        done: &HashMap<String, u64>,
        cores: usize,
    ) -> Option<Result<Entry, Vec<u8>>> {
        let attempt = || {
            let scenario = self.load(run / self.seeds.len(), self.seeds[run % self.seeds.len()])?;
            let key = scenario.inputs().into_values().fold(scenario.hash(), |key, hash| key + &hash);
            match done.get(&key) {
                Some(&start) => Ok(Some(Ok(Entry::Done(start)))),
                None => Ok(self.outcome(scenario, cores)?.map(|outcome| Err(Journal::line(key, outcome)))),
            }
        };
        if self.is_broken_off.load(Relaxed) {
            return None;
        }
        let reason = match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(Ok(made)) => return made,
            Ok(Err(Error::Input(problem))) => problem.brief(),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "the program panicked outside any agent".into(),
        };
        Some(Ok(Entry::Failed(reason)))
    }

    fn outcome(&self, scenario: Scenario, cores: usize) -> Result<Option<Outcome>, Error> {
        let (pace, end) =
            (Pace { threads: Some(machine::threads(&scenario, cores)), live: None }, scenario.end());
        let mut simulation =
            Simulation::start(scenario, Options { pace, series: true, bare: true, ..Options::default() })?;
        while !simulation.advance(end)? {
            if self.is_broken_off.load(Relaxed) {
                return Ok(None);
            }
        }
        let (town, series) = (simulation.town().clone(), simulation.series()?.clone());
        let last = town.read(simulation.world())?;
        let all = || town.measures.names.iter().cloned().zip(last.values.iter().copied());
        let mut figures: IndexMap<String, f64> = all().skip(town.measures.standard()).collect();
        let mut structure = Vec::new();
        if town.has_ties() {
            let found = Friendships::of(&ties(simulation.world())?, &town);
            let assortativity = found.assortativity.unwrap_or(f64::NAN);
            structure.extend(AT_THE_END.map(String::from).into_iter().zip([
                found.communities as f64,
                found.modularity,
                found.null_modularity,
                assortativity,
            ]));
        }
        let reached = || all().filter(|figure| figure.0.ends_with(".reached"));
        let leading = usize::from(figures.is_empty());
        figures.extend(
            reached()
                .take(leading)
                .chain(structure)
                .chain(reached())
                .chain([("sim_seconds".into(), last.seconds)])
                .chain(all()),
        );
        figures.retain(|_, value| value.is_finite());
        let (digest, stopped) =
            (simulation.world().digest()?.to_string(), simulation.stopped().map(str::to_owned));
        Ok(Some(Outcome { error: None, digest, stopped, figures, series }))
    }
}
