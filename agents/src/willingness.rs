//! Assertiveness and cooperativeness (Algorithm 3.3).

use serde::{Deserialize, Serialize};
use townsfolk_runtime::Tick;

use crate::TalkRules;

/// A level from 0 to 1 that refills in silence and drains in talk. Only "full" ever matters, so it
/// is held as the tick at which it is full, and costs nothing while it refills.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Willingness {
    /// The NPC's trait, which scales the refill.
    eagerness: f32,
    pub full: Tick,
}

impl Willingness {
    /// Empty at tick 0.
    pub fn new(eagerness: f32, rules: &TalkRules) -> Self {
        let mut empty = Self { eagerness, full: Tick::NEVER };
        empty.talk(Tick(0), Tick(0), 1.0, rules);
        empty
    }

    pub fn is_full(&self, now: Tick) -> bool {
        now >= self.full
    }

    /// Accounts for a telling from `start` to `end`, which stops the refill and takes `drained`.
    pub fn talk(&mut self, start: Tick, end: Tick, drained: f32, rules: &TalkRules) {
        let refill = f64::from(self.eagerness * rules.refill);
        if refill.is_infinite() {
            self.full = Tick(0);
        } else if refill > 0.0 {
            let missing = (f64::from(self.full.since(start)) * refill + f64::from(drained)).min(1.0);
            // The allowance keeps a rounding error from adding a tick.
            self.full = end.after((missing / refill * (1.0 - 1e-6)).ceil() as u32);
        }
    }
}
