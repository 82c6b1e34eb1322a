//! Stress tests: one trial of a scenario against its limits, and the search for the value at which one is lost.

mod ramp;

use std::time::{Duration, Instant};

use townsfolk_analysis::words::figure;
use townsfolk_analysis::{Limit, Loss, Percentiles, Trial};
use townsfolk_runtime::{self as runtime, Plan, Vitals, Waits, Work};
use townsfolk_scenario::{Scenario, Town};

pub use self::ramp::Ramp;
use crate::{Error, Options, Pace, Simulation, machine};

/// By default a trial may use this much of the machine's memory.
const MEMORY_SHARE: f64 = 0.8;
const BUSIEST: usize = 10;

/// What a trial must keep to.
#[derive(Clone, Copy, Debug)]
pub struct Demands {
    /// The least simulated seconds for each real one, over the whole trial.
    pub speed: f64,
    /// The most bytes that its process may hold. By default four fifths of the machine's.
    pub memory: Option<u64>,
}

fn loss(limit: Limit, words: impl ToString) -> Option<Loss> {
    Some(Loss { limit, words: words.to_string() })
}

impl Demands {
    fn cap(self) -> u64 {
        self.memory.unwrap_or((MEMORY_SHARE * machine::memory() as f64) as u64)
    }

    /// Runs a scenario as fast as it goes, to its end or until it is lost. Memory is that of this whole process,
    /// so each trial needs a new one.
    pub fn try_out(self, scenario: Scenario, value: f64, pace: Pace) -> Result<Trial, Error> {
        let (town, end, before) = (scenario.town().clone(), scenario.end(), machine::resident());
        let mut trial = Trial { value, npcs: town.roster.size(), peak_bytes: before, ..Trial::default() };
        let options = Options { pace, bare: true, also: Some(Plan::gauge), ..Options::default() };
        if let Err(problem) = options.host(&scenario) {
            return Ok(Trial { lost: loss(Limit::Memory, problem.brief()), ..trial });
        }
        let mut simulation = match Simulation::start(scenario, options) {
            Ok(simulation) => simulation,
            Err(error) => return Ok(Trial { lost: failure(error)?, ..trial }),
        };
        simulation.world().take_vitals();
        let (start, checked, allowed) =
            (Instant::now(), simulation.checking(), town.seconds(end) / self.speed);
        let spent =
            |simulation: &Simulation| (start.elapsed() + checked - simulation.checking()).as_secs_f64();
        let mut is_over = false;
        while !is_over && trial.lost.is_none() {
            match simulation.advance(end) {
                Ok(has_ended) => is_over = has_ended || spent(&simulation) > allowed,
                Err(error) => trial.lost = failure(error)?,
            }
            trial.sim_seconds = town.seconds(simulation.now());
            trial.speed = trial.sim_seconds / spent(&simulation);
            trial.peak_bytes = trial.peak_bytes.max(machine::resident());
            if trial.lost.is_none() && trial.peak_bytes > self.cap() {
                trial.lost = loss(
                    Limit::Memory,
                    format_args!("memory is over the cap of {} MB", figure(self.cap() as f64 / 1e6)),
                );
            }
        }
        if trial.lost.is_none() && trial.sim_seconds > 0.0 && trial.speed < self.speed {
            let goal =
                if self.speed == 1.0 { String::new() } else { format!("{} times ", figure(self.speed)) };
            trial.lost = loss(Limit::RealTime, format_args!("{goal}real time is lost"));
        }
        trial.bytes_per_npc = (trial.peak_bytes - before) as f64 / f64::from(trial.npcs.max(1));
        trial.dropped = simulation.world().accounts().map_or(0, |(letters, _)| letters.dropped);
        Ok(read(trial, &simulation.world().take_vitals(), &town))
    }
}

/// The loss that an error stands for, unless it is no fault of the scenario.
fn failure(error: Error) -> Result<Option<Loss>, Error> {
    match &error {
        Error::World(runtime::Error::Panic(panic)) if !panic.is_breach => Ok(loss(Limit::Crash, error)),
        Error::World(runtime::Error::Panic(_) | runtime::Error::Breach { .. }) => {
            Ok(loss(Limit::Invariant, error))
        }
        _ => Err(error),
    }
}

fn read(trial: Trial, vitals: &Vitals, town: &Town) -> Trial {
    let milliseconds =
        |waits: &Waits| Percentiles::of(|share| Some(waits.quantile(share)?.as_secs_f64() * 1e3));
    let depth = |share: f64| {
        let (rank, mut below) = (share * vitals.depths.values().sum::<u64>() as f64, 0);
        let reached = vitals.depths.iter().find(|&(_, count)| {
            below += count;
            below as f64 >= rank
        });
        reached.map(|(&depth, _)| depth.into())
    };
    let (mut inputs, seconds): (Vec<_>, _) =
        (vitals.inputs().collect(), trial.sim_seconds.max(town.clock.tick_seconds()));
    inputs.sort_unstable_by_key(|&(id, count)| (std::cmp::Reverse(count), id));
    let (mut spent, all): (Vec<_>, Duration) = (vitals.spent.iter().collect(), vitals.spent.values().sum());
    spent.sort_by_key(|work| std::cmp::Reverse(work.1));
    let name = |work: &Work| match work {
        Work::Moving => "moving bodies".into(),
        Work::Sensing => "finding contacts".into(),
        Work::Minds(kind) => format!("minds of kind {kind}"),
        Work::Posting => "carrying letters and orders".into(),
        Work::Waiting => "waiting for other threads".into(),
    };
    let shares = spent.into_iter().map(|(work, time)| (name(work), time.div_duration_f64(all)));
    Trial {
        tick_ms: milliseconds(&vitals.ticks),
        letter_ms: milliseconds(&vitals.letters),
        mailbox: Percentiles::of(depth),
        busiest: inputs
            .iter()
            .take(BUSIEST)
            .map(|&(id, count)| (town.roster.name(id).to_string(), f64::from(count) / seconds))
            .collect(),
        mean_inputs: inputs.iter().map(|one| f64::from(one.1)).sum::<f64>()
            / seconds
            / f64::from(trial.npcs.max(1)),
        time: shares.filter(|work| work.1 >= 0.001).collect(),
        ..trial
    }
}
