//! What a stress test has found: each of its trials, and where the scenario gave way.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::words::{count, figure, printable};

/// What a trial has lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    /// It ran slower than it was to.
    RealTime,
    /// It went over the cap on memory.
    Memory,
    /// It broke an invariant.
    Invariant,
    /// An agent panicked, or the process died.
    Crash,
    /// The scenario cannot have this value.
    Refused,
}

/// How a trial was lost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loss {
    /// Which limit it met.
    pub limit: Limit,
    /// That in words.
    pub words: String,
}

/// The median, the 90th and 99th percentiles, and the greatest of something.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is what its name says")]
pub struct Percentiles {
    pub p50: f64,
    pub p90: f64,
    pub p99: f64,
    pub max: f64,
}

impl Percentiles {
    /// `quantile` gives the value below which a share lies, unless there are none.
    pub fn of(quantile: impl Fn(f64) -> Option<f64>) -> Self {
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|share| quantile(share).unwrap_or(0.0));
        Self { p50, p90, p99, max }
    }

    pub(crate) fn named(self) -> [(&'static str, f64); 4] {
        [("median", self.p50), ("90%", self.p90), ("99%", self.p99), ("most", self.max)]
    }
}

/// One run of a stress test.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trial {
    /// The value of the key that is raised.
    pub value: f64,
    /// How it was lost, unless it held.
    pub lost: Option<Loss>,
    /// How many agents it began with.
    pub npcs: u32,
    /// The simulated time that it covered. A lost one ends early.
    pub sim_seconds: f64,
    /// Simulated seconds for each real one.
    pub speed: f64,
    /// The most memory that its process was seen to hold.
    pub peak_bytes: u64,
    /// What the world added to that, for each agent.
    pub bytes_per_npc: f64,
    /// The real milliseconds of a tick.
    pub tick_ms: Percentiles,
    /// The real milliseconds that a letter waited, beside any that a fault added.
    pub letter_ms: Percentiles,
    /// The letters in a mailbox that had any.
    pub mailbox: Percentiles,
    /// The letters that were lost or shed.
    pub dropped: u64,
    /// The agents with the most inputs, each with how many in a simulated second.
    pub busiest: IndexMap<String, f64>,
    /// The mean of that over all agents.
    pub mean_inputs: f64,
    /// The share of all threads' time that each kind of work took, the greatest first.
    pub time: IndexMap<String, f64>,
}

/// A whole stress test.
#[derive(Clone, Debug, Serialize)]
pub struct Strain {
    /// The name of the scenario.
    pub scenario: String,
    /// `lockstep` or `live`.
    pub host: &'static str,
    /// The key that was raised.
    pub key: String,
    /// The hardest trial that held, if any did.
    pub held: Option<Trial>,
    /// The mildest that was lost, if any was.
    pub lost: Option<Trial>,
    /// All of them, in the order in which they were made.
    pub trials: Vec<Trial>,
    /// Where it is recorded.
    pub folder: Option<std::path::PathBuf>,
}

impl Trial {
    pub(crate) fn outcome(&self) -> String {
        self.lost.as_ref().map_or("held".into(), |loss| printable(&loss.words))
    }
}

impl Display for Trial {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [value, speed, tick, megabytes] =
            [self.value, self.speed, self.tick_ms.p99, self.peak_bytes as f64 / 1e6].map(figure);
        write!(f, "{value:>12} {speed:>9}x {tick:>9} ms {megabytes:>9} MB   {}", self.outcome())
    }
}

impl Strain {
    pub(crate) fn verdict(&self) -> String {
        let at = |trial: &Trial| format!("{} = {}", printable(&self.key), figure(trial.value));
        let held = self.held.as_ref().map(|trial| format!("It holds at {}.", at(trial)));
        let lost = self
            .lost
            .as_ref()
            .map_or("No limit was met.".into(), |trial| format!("At {}, {}.", at(trial), trial.outcome()));
        held.into_iter().chain([lost]).collect::<Vec<_>>().join(" ")
    }

    /// The trial that says most about the limit: the one that was lost, if that got anywhere.
    pub(crate) fn telling(&self) -> Option<&Trial> {
        self.lost.iter().chain(&self.held).find(|trial| trial.sim_seconds > 0.0)
    }
}

impl Display for Strain {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let key = printable(&self.key);
        writeln!(f, "{} on the {} host. {}\n", printable(&self.scenario), self.host, self.verdict())?;
        writeln!(f, "{key:>12} {:>10} {:>12} {:>12}", "real time", "99% of ticks", "memory")?;
        let mut trials: Vec<&Trial> = self.trials.iter().collect();
        trials.sort_by(|a, b| a.value.total_cmp(&b.value));
        trials.iter().try_for_each(|trial| writeln!(f, "{trial}"))?;
        if let Some(trial) = self.telling() {
            let list =
                |parts: &mut dyn Iterator<Item = String>| printable(&parts.collect::<Vec<_>>().join(", "));
            let spread = |of: Percentiles| {
                list(&mut of.named().into_iter().map(|(name, value)| format!("{name} {}", figure(value))))
            };
            let busiest = list(
                &mut trial.busiest.iter().take(5).map(|(name, &rate)| format!("{name} ({})", figure(rate))),
            );
            let shares = trial.time.iter().filter(|work| *work.1 >= 0.005);
            writeln!(f, "\nAt {key} = {}:", figure(trial.value))?;
            for (label, text) in [
                ("Ticks, ms", spread(trial.tick_ms)),
                ("Letters, ms", spread(trial.letter_ms)),
                ("Mailboxes", format!("{}; {} dropped", spread(trial.mailbox), count(trial.dropped))),
                (
                    "Memory",
                    format!("{} bytes for each of {} agents", figure(trial.bytes_per_npc), count(trial.npcs)),
                ),
                ("Busiest", format!("{busiest} inputs a second; the mean is {}", figure(trial.mean_inputs))),
                ("Time", list(&mut shares.map(|(work, share)| format!("{work} {:.0}%", 100.0 * share)))),
            ] {
                writeln!(f, "  {label:14} {text}")?;
            }
        }
        self.folder.iter().try_for_each(|folder| writeln!(f, "  {:14} {}", "Recorded in", folder.display()))
    }
}
