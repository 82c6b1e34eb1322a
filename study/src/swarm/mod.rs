//! Swarms: many short runs under random faults, each checked against the invariants and against a repeat of itself.

mod draw;

use std::fmt::{self, Display, Formatter};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, unbounded};
use serde::Serialize;
use townsfolk_analysis::words::{count, printable};
use townsfolk_runtime::{Digest, Tick};
use townsfolk_scenario::{BUILTINS, Kinds, Override, Scenario, Source, Span};

use self::draw::Dice;
use crate::{Error, Options, Pace, Saved, Simulation, machine};

/// By default a run lasts this long.
const LENGTH: Span = Span(Duration::from_secs(120));
/// A swarm ends early once it has this many findings.
const MOST_FINDINGS: usize = 10;

/// A swarm that is yet to be run.
pub struct Swarm {
    /// The scenario that the faults are tried on. With none, each seed varies a built-in at random.
    pub scenario: Option<PathBuf>,
    /// The keys that are set in every run, over whatever is drawn.
    pub set: Vec<Override>,
    /// How long each run lasts; by default two minutes.
    pub length: Option<Span>,
    /// The seeds.
    pub seeds: Range<u64>,
    /// How many cores to use; by default all.
    pub threads: Option<usize>,
    /// What the commands in its findings call this program.
    pub program: String,
}

/// A seed that has failed.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The seed.
    pub seed: u64,
    /// What went wrong.
    pub what: String,
    /// The command that repeats it, with no fault that it does not need.
    pub command: String,
}

/// What a swarm has found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Findings {
    /// How many seeds were run.
    pub runs: u64,
    /// The first ten that failed, in order of seed.
    pub breaches: Vec<Finding>,
}

impl Display for Findings {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for Finding { seed, what, command } in &self.breaches {
            writeln!(f, "Seed {seed}: {}\n  {command}\n", printable(what))?;
        }
        match self.breaches.len() {
            0 => writeln!(f, "{} seeds kept every invariant, and repeated exactly.", count(self.runs)),
            failed => writeln!(f, "{failed} of {} seeds failed.", count(self.runs)),
        }
    }
}

/// One seed's run.
struct Case<'a> {
    swarm: &'a Swarm,
    kinds: &'a Kinds,
    path: PathBuf,
    seed: u64,
    drawn: Vec<Override>,
}

fn on(threads: usize) -> Options {
    Options { pace: Pace { threads: Some(threads), live: None }, bare: true, ..Options::default() }
}

/// What came of a job, with a panic outside any agent as one more failure.
fn attempt<T>(job: impl FnOnce() -> Result<T, Error>) -> Result<T, String> {
    let outcome =
        catch_unwind(AssertUnwindSafe(job)).map_err(|_| "the program panicked outside any agent")?;
    outcome
        .map_err(|error| if let Error::Input(problem) = error { problem.brief() } else { error.to_string() })
}

impl Case<'_> {
    fn keys(&self) -> Vec<Override> {
        let length = Override::new("duration", self.swarm.length.unwrap_or(LENGTH).to_string());
        let own = [length, Override::new("seed", Override::read(&self.seed.to_string()))];
        self.drawn.iter().chain(&self.swarm.set).cloned().chain(own).collect()
    }

    fn load(&self, is_checked: bool) -> Result<Scenario, Error> {
        let keys = [self.keys(), vec![Override::new("checks.enabled", is_checked)]].concat();
        Ok(Scenario::load(Source::find(&self.path)?, &keys, self.kinds)?)
    }

    /// Adds those of `more` that the scenario takes.
    fn add(&mut self, more: Vec<Override>) -> Result<Scenario, Error> {
        self.drawn.extend_from_slice(&more);
        self.load(true).or_else(|_| {
            self.drawn.truncate(self.drawn.len() - more.len());
            for key in more {
                self.drawn.push(key);
                if self.load(true).is_err() {
                    self.drawn.pop();
                }
            }
            self.load(true)
        })
    }

    fn run(scenario: Scenario) -> Result<Digest, String> {
        attempt(|| {
            let mut simulation = Simulation::start(scenario, on(1))?;
            simulation.run_to_end()?;
            let town = simulation.town().clone();
            Ok(town.check(simulation.world()).and_then(|()| simulation.world().digest())?)
        })
    }

    /// The digest of the same run, unchecked, saved at `pause` and resumed on so many threads.
    fn repeat(&self, pause: Tick, threads: usize) -> Result<Digest, String> {
        attempt(|| {
            let mut simulation = Simulation::start(self.load(false)?, on(1))?;
            simulation.run_until(pause)?;
            let mut simulation =
                Simulation::resume(Saved::from_bytes(simulation.to_bytes()?, self.kinds)?, on(threads))?;
            simulation.run_to_end()?;
            Ok(simulation.world().digest()?)
        })
    }

    /// Drops each key that the run fails without, but for the size of its population.
    fn shrink(&mut self, mut what: String) -> String {
        for at in (0..self.drawn.len()).rev() {
            let key = self.drawn.remove(at);
            match (key.key() != "npcs").then(|| self.load(true).map(Self::run)) {
                Some(Ok(Err(still))) => what = still,
                _ => self.drawn.insert(at, key),
            }
        }
        what
    }

    fn finding(&self, what: String, words: &[&str], keys: &[Override]) -> Finding {
        let keys: Vec<String> = keys
            .iter()
            .map(|key| {
                format!(
                    "{}={}",
                    key.key(),
                    key.value().as_str().map_or(key.value().to_string(), str::to_owned)
                )
            })
            .collect();
        let words = [&*self.swarm.program].into_iter().chain(words.iter().copied());
        let command =
            shlex::try_join(words.chain(keys.iter().flat_map(|key| ["--set", key]))).unwrap_or_default();
        Finding { seed: self.seed, what, command }
    }
}

impl Swarm {
    fn try_seed(&self, seed: u64, builtins: &[Scenario], kinds: &Kinds) -> Result<Option<Finding>, Error> {
        let mut dice = Dice::new(seed);
        let builtin = self.scenario.is_none().then(|| dice.pick(builtins));
        let path = builtin.map(|builtin| builtin.name().into()).or(self.scenario.clone()).unwrap_or_default();
        let mut case = Case { swarm: self, kinds, path, seed, drawn: Vec::new() };
        let plain = case.add(builtin.map(|builtin| dice.keys(builtin)).unwrap_or_default())?;
        let (scenario, path) = (case.add(dice.faults(&plain))?, case.path.display().to_string());
        let (pause, threads) = (Tick(dice.below(scenario.end().0)), if dice.below(10) == 0 { 3 } else { 1 });
        let what = match Case::run(scenario)
            .map(|digest| case.repeat(pause, threads).map(|again| (digest, again)))
        {
            Ok(Ok((digest, again))) if digest == again => return Ok(None),
            Ok(Ok((digest, again))) => format!("it ends in {again}, and not in {digest}"),
            Ok(Err(what)) => what,
            Err(what) => {
                let what = case.shrink(what);
                return Ok(Some(case.finding(what, &["run", &path, "--no-record", "--check"], &case.keys())));
            }
        };
        let (seed, length) = (seed.to_string(), self.length.unwrap_or(LENGTH).to_string());
        let words = ["swarm", "--seed", &seed, "--seeds", "1", "--for", &length, &path];
        let run = case.finding(String::new(), &["run", &path], &case.keys()).command;
        let what =
            format!("saved at tick {} and resumed on {threads} threads, {what}. The run is: {run}", pause.0);
        Ok(Some(case.finding(what, &words[..words.len() - usize::from(builtin.is_some())], &self.set)))
    }

    /// Runs it, unless `go_on` breaks it off. That is told the seeds done and in all.
    pub fn run(
        &self,
        kinds: &Kinds,
        go_on: &mut dyn FnMut(u64, u64) -> bool,
    ) -> Result<Option<Findings>, Error> {
        // Half of all seeds go to the town, which has every mechanism.
        let names =
            BUILTINS.iter().flat_map(|builtin| [builtin.name, "town"]).filter(|_| self.scenario.is_none());
        let builtins: Vec<Scenario> =
            names.map(|name| Scenario::load(Source::find(name)?, &[], kinds)).collect::<Result<_, _>>()?;
        let (next, is_over, (made, arrivals)) =
            (AtomicU64::new(self.seeds.start), AtomicBool::new(false), unbounded());
        std::thread::scope(|scope| {
            for made in vec![made; self.threads.unwrap_or_else(machine::cores).max(1)] {
                let claim = || {
                    Some(next.fetch_add(1, Relaxed))
                        .filter(|seed| self.seeds.contains(seed) && !is_over.load(Relaxed))
                };
                let builtins = &builtins;
                scope.spawn(move || {
                    std::iter::from_fn(claim)
                        .try_for_each(|seed| made.send(self.try_seed(seed, builtins, kinds)).ok())
                });
            }
            let (mut found, mut is_broken_off) = (Findings::default(), false);
            loop {
                match arrivals.recv_timeout(Duration::from_millis(100)) {
                    Ok(finding) => {
                        found.breaches.extend(finding.inspect_err(|_| is_over.store(true, Relaxed))?);
                        found.runs += 1;
                    }
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(RecvTimeoutError::Timeout) => {}
                }
                is_broken_off |= !go_on(found.runs, self.seeds.end - self.seeds.start);
                is_over.fetch_or(is_broken_off || found.breaches.len() >= MOST_FINDINGS, Relaxed);
            }
            found.breaches.sort_by_key(|finding| finding.seed);
            found.breaches.truncate(MOST_FINDINGS);
            // What was found before it was broken off is still worth having.
            Ok((!is_broken_off || !found.breaches.is_empty()).then_some(found))
        })
    }
}
