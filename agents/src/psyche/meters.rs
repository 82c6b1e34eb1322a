//! A bounded table of values that drift. What is at rest takes no room.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use townsfolk_runtime::Tick;

use crate::rulebook::{Adjust, Gauge, Rulebook};

/// What a value is of.
pub(super) trait Key: Copy + PartialEq {
    fn gauge(self, book: &Rulebook) -> Gauge;

    /// How much a value is worth keeping; 0 if it says no more than having none.
    fn weight(self, value: f32, book: &Rulebook) -> f32 {
        let Gauge { low, high, rest, .. } = self.gauge(book);
        (value - rest).abs() / (high - low)
    }
}

/// What came of a write.
#[derive(Clone, Copy, Default)]
pub(crate) struct Written {
    /// By how much the value moved.
    pub step: f32,
    /// Whether the table was full, so that its least value went.
    pub was_full: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Meters<K> {
    /// As of `epoch`.
    values: ThinVec<(K, f32)>,
    epoch: Tick,
}

impl<K> Default for Meters<K> {
    fn default() -> Self {
        Self { values: ThinVec::new(), epoch: Tick(0) }
    }
}

impl<K: Key> Meters<K> {
    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.values.iter().map(|entry| entry.0)
    }

    /// Whether it has at most `size` values, each within its range.
    pub fn is_within_bounds(&self, size: usize, book: &Rulebook) -> bool {
        let is_in_range =
            |&(key, value): &(K, f32)| (key.gauge(book).low..=key.gauge(book).high).contains(&value);
        self.values.len() <= size && self.values.iter().all(is_in_range)
    }

    /// Each value whose key passes `is_wanted`, as it stands at `now`.
    #[inline]
    pub fn each(
        &self,
        is_wanted: impl Fn(K) -> bool,
        book: &Rulebook,
        now: Tick,
        mut take: impl FnMut(K, f32),
    ) {
        let ticks = now.since(self.epoch) as f32;
        for &(key, value) in self.values.iter().filter(|entry| is_wanted(entry.0)) {
            take(key, key.gauge(book).drifted(value, ticks));
        }
    }

    #[inline]
    pub fn get(&self, key: K, book: &Rulebook, now: Tick) -> Option<f32> {
        let &(_, value) = self.values.iter().find(|entry| entry.0 == key)?;
        Some(key.gauge(book).drifted(value, now.since(self.epoch) as f32))
    }

    /// A new value always finds a place, or nothing could build up in a full table.
    pub fn write(&mut self, key: K, adjust: Adjust, size: usize, book: &Rulebook, now: Tick) -> Written {
        let ticks = now.since(std::mem::replace(&mut self.epoch, now)) as f32;
        if ticks > 0.0 {
            self.values.retain_mut(|(key, value)| {
                *value = key.gauge(book).drifted(*value, ticks);
                key.weight(*value, book) > 0.0
            });
        }
        let (gauge, at) = (key.gauge(book), self.values.iter().position(|entry| entry.0 == key));
        let old = at.map_or(gauge.rest, |at| self.values[at].1);
        let new = gauge.bounded(adjust.from(old));
        let mut written = Written { step: new - old, was_full: false };
        match at {
            Some(at) => self.values[at].1 = new,
            None if key.weight(new, book) == 0.0 => {}
            None if self.values.len() < size => super::push(&mut self.values, (key, new)),
            None => {
                let weight = |entry: &(K, f32)| entry.0.weight(entry.1, book);
                let least = self.values.iter_mut().min_by(|a, b| weight(a).total_cmp(&weight(b)));
                least.into_iter().for_each(|least| *least = (key, new));
                written.was_full = true;
            }
        }
        written
    }
}
