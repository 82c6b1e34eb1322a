//! Simulated time.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// An instant of simulated time, counted in ticks from the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tick(pub u32);

impl Tick {
    /// Later than any tick that is run.
    pub const NEVER: Self = Self(u32::MAX);
    /// The last tick that can be run.
    pub const LAST: Self = Self(u32::MAX - 2);

    /// The instant `ticks` later.
    #[inline]
    pub const fn after(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks))
    }

    /// The ticks from `earlier` to this, or 0 if that is later.
    #[inline]
    pub const fn since(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }
}

/// Converts between ticks and simulated time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    tick: Duration,
    seconds: f64,
}

impl Clock {
    /// A clock whose ticks last `tick`.
    ///
    /// # Panics
    /// If `tick` is zero.
    pub fn new(tick: Duration) -> Self {
        assert!(!tick.is_zero(), "a tick must take some time");
        Self { tick, seconds: tick.as_secs_f64() }
    }

    /// The length of a tick in seconds.
    #[inline]
    pub fn tick_seconds(&self) -> f64 {
        self.seconds
    }

    /// The whole number of ticks nearest to `span`.
    #[inline]
    pub fn ticks(&self, span: Duration) -> u32 {
        (span.as_secs_f64() / self.seconds).round() as u32
    }

    /// The simulated time from the start to `tick`.
    pub fn time(&self, tick: Tick) -> Duration {
        self.tick.saturating_mul(tick.0)
    }
}
