//! The few tellings of a run that are worth a person's reading.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use townsfolk_agents::{Outcome, Telling};
use townsfolk_runtime::{Row, Tick};
use townsfolk_scenario::Town;

use crate::words::{printable, time};

/// Columns in a chart of learning over time.
pub(crate) const PERIODS: usize = 20;

/// What is kept of one event.
#[derive(Default)]
pub(crate) struct Thread {
    /// How many learnt it in each part of the run.
    pub learnt: [u64; PERIODS],
    pub first_seen: Option<Row<Telling>>,
    pub first_told: Option<Row<Telling>>,
    /// The first telling that was as far from a witness as any.
    pub furthest: Option<Row<Telling>>,
}

/// Follows the tellings of a run, in memory that does not grow with it.
pub struct Chronicle {
    pub(crate) ticks: RangeInclusive<Tick>,
    pub(crate) threads: BTreeMap<u32, Thread>,
    /// The script of a conversation to show.
    pub sample: String,
    /// How a small cast [stands](crate::feelings) at the end.
    pub feelings: String,
}

impl Chronicle {
    /// A chronicle of a run over `ticks`.
    pub fn new(ticks: RangeInclusive<Tick>) -> Self {
        Self { ticks, threads: BTreeMap::new(), sample: String::new(), feelings: String::new() }
    }

    /// Takes note of tellings, which must come in order of time.
    pub fn add(&mut self, tellings: &[Row<Telling>]) {
        let length = u64::from(self.ticks.end().since(*self.ticks.start())) + 1;
        for row in tellings.iter().filter(|row| row.value.outcome == Outcome::New) {
            let Some(event) = row.value.story.event() else { continue };
            let thread = self.threads.entry(event).or_default();
            let period = u64::from(row.tick.since(*self.ticks.start())) * PERIODS as u64 / length;
            thread.learnt[(period as usize).min(PERIODS - 1)] += 1;
            let first =
                if row.value.speaker.is_some() { &mut thread.first_told } else { &mut thread.first_seen };
            first.get_or_insert_with(|| row.clone());
            if row.value.hops > thread.furthest.as_ref().map_or(1, |furthest| furthest.value.hops) {
                thread.furthest = Some(row.clone());
            }
        }
    }
}

/// A telling as a line of a log: `1:07  Bob tells Teddy: "Someone felled the old oak"`.
pub fn sentence(Row { agent, value: telling, .. }: &Row<Telling>, town: &Town) -> String {
    let time = time(telling.told, town);
    let (listener, text) = (town.roster.name(*agent), printable(&town.story_text(&telling.story)));
    let Some(speaker) = telling.speaker.map(|speaker| town.roster.name(speaker)) else {
        return format!("{time:>8}  {listener} learns at first hand: \"{text}\"");
    };
    let remark = match (telling.outcome, telling.hops) {
        (Outcome::Repeat, _) => " (old news)".into(),
        (Outcome::Ignored, _) => " (soon forgotten)".into(),
        (Outcome::Doubted, _) => " (not believed)".into(),
        (Outcome::New, 0 | 1) => String::new(),
        (Outcome::New, hops) => format!(" ({hops} tellings from a witness)"),
    };
    format!("{time:>8}  {speaker} tells {listener}: \"{text}\"{remark}")
}
