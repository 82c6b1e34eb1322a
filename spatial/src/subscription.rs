//! What a body shows to others, and which of them it wants to hear about.

use serde::{Deserialize, Serialize};

/// What anyone can see of a body, as 32 flags whose meaning the agents agree on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look(pub u32);

impl Look {
    /// Whether every flag of `flags` is shown.
    pub const fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// This look with `flags` shown or hidden.
    pub const fn with(self, flags: Self, shown: bool) -> Self {
        Self(if shown { self.0 | flags.0 } else { self.0 & !flags.0 })
    }
}

/// A test on looks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Filter {
    pub(crate) mask: u32,
    pub(crate) value: u32,
}

impl Filter {
    /// Passes everyone.
    pub const ANY: Self = Self { mask: 0, value: 0 };

    /// Also demands every flag of `flags`.
    pub const fn with(self, flags: Look) -> Self {
        Self { mask: self.mask | flags.0, value: self.value | flags.0 }
    }

    /// Also refuses any flag of `flags`.
    pub const fn without(self, flags: Look) -> Self {
        Self { mask: self.mask | flags.0, value: self.value & !flags.0 }
    }

    /// Whether `look` passes.
    #[inline]
    pub const fn passes(self, look: Look) -> bool {
        look.0 & self.mask == self.value
    }
}

/// Which of the bodies in range are reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Report {
    /// None.
    #[default]
    Nobody,
    /// At every tick, those who have just come into range; at each period, all of them.
    Entering,
    /// At each period, all of them.
    All,
    /// At each period, one of them at random.
    One,
}

/// The contacts that a body wants. The broker applies it, so no mind wakes for the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subscription {
    /// Who is reported.
    pub report: Report,
    /// The period in ticks, or 0 for none. Bodies take their turns at different ticks.
    pub every: u16,
    /// Only bodies whose look passes are reported.
    pub filter: Filter,
}

impl Subscription {
    /// No contacts.
    pub const NOBODY: Self = Self { report: Report::Nobody, every: 0, filter: Filter::ANY };

    /// Each body once, when it comes into range.
    pub const fn entering() -> Self {
        Self { report: Report::Entering, ..Self::NOBODY }
    }

    /// Every body in range, at every tick.
    pub const fn all() -> Self {
        Self { report: Report::All, every: 1, ..Self::NOBODY }
    }

    /// One body in range, drawn afresh at every tick.
    pub const fn one() -> Self {
        Self { report: Report::One, every: 1, ..Self::NOBODY }
    }

    /// The same, with a period of `ticks`.
    pub const fn every(self, ticks: u16) -> Self {
        Self { every: ticks, ..self }
    }

    /// The same, for looks that pass `filter`.
    pub const fn only(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The first tick from `tick` on at which the period of body `id` comes round.
    #[inline]
    pub fn next_period(&self, id: u32, tick: u32) -> Option<u32> {
        match (self.report, u32::from(self.every)) {
            (Report::Nobody, _) | (_, 0) => None,
            (_, 1) => Some(tick),
            (_, every) => tick.checked_add((id % every + every - tick % every) % every),
        }
    }

    #[inline(always)]
    pub(crate) fn is_period(&self, id: u32, tick: u32) -> bool {
        let every = u32::from(self.every);
        every == 1 || (every > 1 && tick.abs_diff(id).is_multiple_of(every))
    }

    /// Whether anything can be reported at `tick`.
    #[inline(always)]
    pub(crate) fn is_due(&self, id: u32, tick: u32) -> bool {
        let is_periodic = matches!(self.report, Report::All | Report::One);
        if is_periodic { self.is_period(id, tick) } else { self.report == Report::Entering }
    }
}
