//! When to look at whose timers.

use std::collections::BTreeMap;

use crate::{NpcId, Tick};

#[derive(Default)]
pub(crate) struct Wheel(BTreeMap<Tick, Vec<NpcId>>);

impl Wheel {
    pub fn add(&mut self, alarms: impl IntoIterator<Item = (Tick, NpcId)>) {
        alarms.into_iter().for_each(|(tick, id)| self.0.entry(tick).or_default().push(id));
    }

    pub fn next_due(&self) -> Tick {
        self.0.first_key_value().map_or(Tick::NEVER, |(&tick, _)| tick)
    }

    /// Takes the agents of the earliest tick, if it has come.
    pub fn pop(&mut self, now: Tick) -> Option<Vec<NpcId>> {
        self.0.first_entry().filter(|entry| *entry.key() <= now).map(|entry| entry.remove())
    }
}
