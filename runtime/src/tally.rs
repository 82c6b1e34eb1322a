//! A world's counters. They are sums of integers, so the order of counting does not matter.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

/// Named counters.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "BTreeMap<String, u64>", from = "BTreeMap<String, u64>")]
pub struct Tally(HashMap<String, u64>);

impl Tally {
    /// The counter of the times that an agent's contacts were only a sample of a crowd.
    pub const CROWDED: &str = "caps.crowd";

    /// The counter of the agents that were [set aside](crate::Plan::outlive_panics).
    pub const SET_ASIDE: &str = "agents.set_aside";

    /// Adds `amount` to a counter.
    pub fn add(&mut self, name: &str, amount: u64) {
        match self.0.get_mut(name) {
            Some(count) => *count += amount,
            None if amount == 0 => {}
            None => drop(self.0.insert(name.to_owned(), amount)),
        }
    }

    /// The value of a counter; 0 if it was never counted.
    pub fn get(&self, name: &str) -> u64 {
        self.0.get(name).copied().unwrap_or(0)
    }

    /// Every counter above 0, by name.
    pub fn sorted(&self) -> BTreeMap<&str, u64> {
        self.0.iter().map(|(name, &count)| (name.as_str(), count)).collect()
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(name, &count)| self.add(name, count));
    }

    pub(crate) fn publish(&self) {
        for (name, &count) in &self.0 {
            metrics::counter!("townsfolk_counted_total", "name" => name.clone()).increment(count);
        }
    }
}

impl From<Tally> for BTreeMap<String, u64> {
    fn from(tally: Tally) -> Self {
        tally.0.into_iter().collect()
    }
}

impl From<BTreeMap<String, u64>> for Tally {
    fn from(counts: BTreeMap<String, u64>) -> Self {
        Self(counts.into_iter().collect())
    }
}

/// What became of the letters: `sent + duplicated` is the sum of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Letters {
    /// Sent by agents.
    pub sent: u64,
    /// Copies that a fault has made.
    pub duplicated: u64,
    /// Handed to an agent.
    pub delivered: u64,
    /// Addressed to an agent that is not there, or that cannot read their type.
    pub undeliverable: u64,
    /// Lost to a fault, shed from a full mailbox, or discarded with an agent that panicked.
    pub dropped: u64,
    /// Still on their way.
    pub in_flight: u64,
}

impl Letters {
    pub(crate) fn merge(&mut self, other: &Self) {
        self.sent += other.sent;
        self.duplicated += other.duplicated;
        self.delivered += other.delivered;
        self.undeliverable += other.undeliverable;
        self.dropped += other.dropped;
    }

    pub(crate) fn publish(&self) {
        metrics::counter!("townsfolk_letters_sent_total").increment(self.sent);
        metrics::counter!("townsfolk_letters_duplicated_total").increment(self.duplicated);
        metrics::counter!("townsfolk_letters_delivered_total").increment(self.delivered);
        metrics::counter!("townsfolk_letters_undeliverable_total").increment(self.undeliverable);
        metrics::counter!("townsfolk_letters_dropped_total").increment(self.dropped);
    }
}
