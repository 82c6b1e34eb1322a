//! The figures of a whole world, for charts and for Prometheus. None of them takes a look at every mind.

use std::time::Duration;

use foldhash::HashSet;
use indexmap::IndexMap;
use townsfolk_agents::{Counters, Outcome, Story, Telling, counted};
use townsfolk_runtime::{NpcId, Row, Tick, Waits, World};
use townsfolk_scenario::Town;

use crate::Game;
use crate::protocol::{Event, Feed, Stats};

/// How many raised texts, and how many of the scenario's events, are followed.
const FOLLOWED: [usize; 2] = [16, 48];
/// The simulated seconds between two `stats`, and between two `clock`s.
const EVERY: [f64; 2] = [1.0, 5.0];

#[derive(Default)]
pub(crate) struct Figures {
    /// Those who have come to believe each text that was raised; the latest last.
    raised: IndexMap<String, HashSet<NpcId>>,
    /// The ticks since the last `stats`, and the real time that they took.
    lately: (u32, Duration),
    waits: Waits,
    /// When the last `stats` and the last `clock` were sent.
    sent: [Option<Tick>; 2],
}

impl Figures {
    pub fn follow(&mut self, text: String) {
        self.raised.entry(text).or_default();
        self.raised.drain(..self.raised.len().saturating_sub(FOLLOWED[0]));
    }

    /// For another world, in which those who hold a text are not known.
    pub fn begin_again(&mut self) {
        (self.raised, self.sent) = Default::default();
    }

    pub fn note(&mut self, ticks: u32, took: Duration, world: &mut World) {
        self.lately = (self.lately.0 + ticks, self.lately.1 + took);
        self.waits.merge(&world.take_vitals().letters);
    }
}

impl Game {
    pub(crate) fn send_figures(&mut self, tellings: &[Row<Telling>], town: &Town) {
        let (figures, now) = (&mut self.figures, self.stage.now());
        for row in tellings.iter().filter(|row| row.value.outcome == Outcome::New) {
            if let Story::Own(text) = &row.value.story {
                figures.raised.get_mut(&**text).into_iter().for_each(|reached| _ = reached.insert(row.agent));
            }
        }
        let [are_stats_due, is_clock_due] = [0, 1].map(|at| {
            let is_due = figures.sent[at].is_none_or(|last| town.seconds(Tick(now.since(last))) >= EVERY[at]);
            figures.sent[at] = if is_due { Some(now) } else { figures.sent[at] };
            is_due
        });
        if are_stats_due {
            let (ticks, took) = std::mem::take(&mut figures.lately);
            let tick_seconds = took.as_secs_f64() / f64::from(ticks.max(1));
            metrics::gauge!("townsfolk_tick_seconds").set(tick_seconds);
            for (label, share) in [("0.5", 0.5), ("0.99", 0.99)] {
                if let Some(wait) = figures.waits.quantile(share) {
                    metrics::gauge!("townsfolk_letter_wait_seconds", "share" => label).set(wait);
                }
            }
            let counted = self.stage.simulation.world().counted();
            let stats = std::cell::LazyCell::new(|| {
                let events = town
                    .events
                    .iter()
                    .take(FOLLOWED[1])
                    .map(|event| (event.name.clone(), counted.get(&Counters::new(&event.name).reached)));
                let reached = figures
                    .raised
                    .iter()
                    .map(|(text, reached)| (text.clone(), reached.len() as u64))
                    .chain(events)
                    .collect();
                Stats {
                    conversations: counted.get(counted::COMPLETED),
                    tellings: counted.get(counted::NEW),
                    tick_ms: 1000.0 * tick_seconds,
                    reached,
                }
            });
            let readers = self.clients.all.values_mut().filter(|client| client.view.wants(Feed::Stats));
            readers.for_each(|client| client.send(now, Event::Stats(stats.clone())));
        }
        if is_clock_due {
            let clock = self.clock();
            self.clients
                .all
                .values_mut()
                .filter(|client| client.view.wants(Feed::Patch))
                .for_each(|client| client.send(now, clock.clone()));
        }
    }
}
