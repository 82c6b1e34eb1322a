//! What one seed of a swarm runs. Each fault and each key is in it by a toss, since a bug that one fault brings
//! out is often hidden by another (Groce et al., "Swarm Testing", 2012).

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use townsfolk_runtime::Rng;
use townsfolk_scenario::{Override, Scenario, Span};

/// How many agents a built-in's generated population has.
const NPCS: std::ops::Range<u32> = 12..90;
/// Keys that are pushed to the edges of their sense, where bounds and timeouts are met often.
const KEYS: [(&str, &[&str]); 16] = [
    ("mailbox", &["1", "2", "8"]),
    ("tick", &["50ms", "250ms", "1s"]),
    ("starts_at", &["0", "6", "12", "17", "22.9"]),
    ("day_length", &["1m", "4m"]),
    ("space.crowd", &["1", "4"]),
    ("memory.size", &["1", "2"]),
    ("memory.long_size", &["1", "8"]),
    ("memory.fade", &["2s", "never"]),
    ("talk.timeout", &["200ms", "1s", "20s"]),
    ("talk.cooldown", &["0s"]),
    ("talk.chat", &["0s", "1s"]),
    ("talk.turns", &["1", "20"]),
    ("talk.willingness", &["false"]),
    ("ties.agree", &["40"]),
    ("hearsay.eavesdrop_chance", &["1"]),
    ("hearsay.distort_chance", &["0.5"]),
];

pub(super) struct Dice(Rng);

fn set(key: &str, value: impl std::fmt::Display) -> Override {
    Override::new(key, Override::read(&value.to_string()))
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::seed_from_u64(seed))
    }

    pub fn pick<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        options.choose(&mut self.0).expect("there are options")
    }

    pub fn below(&mut self, end: u32) -> u32 {
        self.0.random_range(0..end.max(1))
    }

    /// Keys that make another scenario of a built-in. It may refuse some.
    pub fn keys(&mut self, builtin: &Scenario) -> Vec<Override> {
        let npcs = set("npcs", self.0.random_range(NPCS));
        let mut keys: Vec<_> =
            (builtin.town().roster.size() >= NPCS.end).then_some(npcs).into_iter().collect();
        for (key, values) in KEYS {
            keys.extend((self.below(5) == 0).then(|| set(key, self.pick(values))));
        }
        keys
    }

    /// Faults for a scenario, within its duration.
    pub fn faults(&mut self, scenario: &Scenario) -> Vec<Override> {
        let (town, end, mut faults) = (scenario.town(), scenario.end().0, Vec::new());
        let time = |ticks: u32| Span(town.clock.time(townsfolk_runtime::Tick(ticks)));
        for key in ["faults.loss", "faults.duplicate", "faults.reorder"] {
            faults.extend((self.below(2) == 0).then(|| set(key, self.pick(&[0.01, 0.05, 0.2, 0.5]))));
        }
        faults.extend((self.below(2) == 0).then(|| set("faults.delay", time(*self.pick(&[1, 5, 20, 100])))));
        faults.extend((self.below(3) == 0).then(|| set("faults.until", time(end / 2))));
        for name in ["stall", "crash", "cut", "leave", "arrive", "crowd", "storm"] {
            let is_possible =
                (name != "crowd" || town.space().is_some()) && (name != "storm" || town.roster.npcs() > 0);
            if self.below(4) > 0 || !is_possible {
                continue;
            }
            let mut keys = vec![format!("time='{}'", time(self.below(end / 2)))];
            keys.push(match name {
                "storm" => format!("rate={}", self.pick(&[1, 10])),
                _ => format!("share={}", self.pick(&[0.05, 0.3, 0.7])),
            });
            if !["leave", "crowd"].contains(&name) {
                keys.push(format!("lasts='{}'", time(*self.pick(&[1, 10, 60, 300]))));
            }
            if !["leave", "arrive", "storm"].contains(&name) && self.below(2) == 0 {
                keys.push(format!("every='{}'", time(*self.pick(&[30, 100, 400]))));
            }
            faults.push(set(&format!("fault.{name}"), format_args!("{{{}}}", keys.join(","))));
        }
        faults
    }
}

/// A swarm passes over a key that is refused, so a misspelt one would go unnoticed.
#[test]
fn the_town_takes_every_key_that_a_swarm_draws() {
    for set in KEYS.iter().flat_map(|(key, values)| values.iter().map(|value| set(key, value))) {
        let town = townsfolk_scenario::Source::find("town").unwrap();
        Scenario::load(town, &[set], &Default::default()).unwrap_or_else(|problem| panic!("{problem}"));
    }
}
