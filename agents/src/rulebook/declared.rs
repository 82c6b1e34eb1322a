//! What a scenario declares for its rules to speak of.

use townsfolk_runtime::NpcId;

use crate::{Keeping, Tags};

/// The bounds of a value, and how it drifts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gauge {
    /// Its least.
    pub low: f32,
    /// Its most.
    pub high: f32,
    /// What it drifts to.
    pub rest: f32,
    /// How far it drifts in a tick.
    pub rate: f32,
}

impl Gauge {
    /// From -100 to 100, and still.
    pub const LEVEL: Self = Self { low: -100.0, high: 100.0, rest: 0.0, rate: 0.0 };
    /// False or true.
    pub const FLAG: Self = Self { low: 0.0, high: 1.0, rest: 0.0, rate: 0.0 };

    /// A value after `ticks` of drift.
    #[inline]
    pub fn drifted(&self, value: f32, ticks: f32) -> f32 {
        let step = self.rate * ticks;
        // Adding 0 turns -0 to 0. `min` and `max` may give either, which a digest would tell apart.
        (value + step).min(self.rest).max(value - step) + 0.0
    }

    pub(crate) fn bounded(&self, value: f32) -> f32 {
        value.max(self.low).min(self.high) + 0.0
    }
}

/// An emotion, a need or any other number that an NPC keeps for itself.
#[derive(Debug)]
pub struct Status {
    /// What rules call it.
    pub name: String,
    /// Its bounds and drift.
    pub gauge: Gauge,
}

/// Something that one NPC holds toward another.
#[derive(Debug)]
pub struct Bond {
    /// What rules call it.
    pub name: String,
    /// Which sort it is.
    pub sort: Sort,
    /// Its bounds and drift.
    pub gauge: Gauge,
}

impl Bond {
    /// The level of the tie.
    pub const FRIENDSHIP: u8 = 0;
    /// How far another's word is taken.
    pub const TRUST: u8 = 1;
    /// Whether another's name is known.
    pub const INTRODUCED: u8 = 2;
}

/// The sorts of bond.
#[derive(Debug)]
pub enum Sort {
    /// A lasting attitude, which can have a goal.
    Network,
    /// An emotion toward someone.
    Feeling,
    /// Something that is so or is not.
    Flag,
    /// Something that both have agreed to.
    Relationship {
        /// With how many one NPC can have it.
        limit: usize,
        /// Those who have it from the start: each pair both ways round, in order.
        pairs: Vec<[NpcId; 2]>,
        /// The counter of the sides that hold it.
        counter: String,
    },
}

impl Sort {
    /// Whether it is a network.
    pub fn is_network(&self) -> bool {
        matches!(self, Self::Network)
    }

    /// Whether it is a relationship.
    pub fn is_relationship(&self) -> bool {
        matches!(self, Self::Relationship { .. })
    }
}

/// Something that can be owned and given.
#[derive(Debug)]
pub struct Item {
    /// What rules call it.
    pub name: String,
    /// The slots in a frame of the NPC's taste for each of its cultural tags.
    pub tastes: Vec<u16>,
    /// The names of its counters, in the order of [`Item::ACCOUNTS`].
    pub counters: [String; 7],
}

impl Item {
    /// What is counted of each item. All that NPCs `began` with or `made` is `held`, has been `used`, or
    /// has been `sent` and not yet `received`. What was `abandoned` had no receipt when its sender died or left.
    pub const ACCOUNTS: [&str; 7] = ["held", "made", "used", "sent", "received", "began", "abandoned"];
    pub(crate) const HELD: usize = 0;
    pub(crate) const MADE: usize = 1;
    pub(crate) const USED: usize = 2;
    pub(crate) const SENT: usize = 3;
    pub(crate) const RECEIVED: usize = 4;
    pub(crate) const BEGAN: usize = 5;
    pub(crate) const ABANDONED: usize = 6;

    /// An item with its counters.
    pub fn new(name: &str, tastes: Vec<u16>) -> Self {
        let counters = Self::ACCOUNTS.map(|account| format!("items.{name}.{account}"));
        Self { name: name.to_owned(), tastes, counters }
    }
}

/// One magnitude of a verb, such as "shot at" or "killed".
#[derive(Debug)]
pub struct Degree {
    /// The words between subject and object.
    pub name: String,
    /// What it does to the object: above 0 for harm, and below for good.
    pub harm: f32,
}

/// A kind of deed, or an exchange as a thing to be told of.
#[derive(Debug)]
pub struct Verb {
    /// What rules call it.
    pub name: String,
    /// Its magnitudes, from the mildest. An exchange has none.
    pub degrees: Vec<Degree>,
    /// Accounts that are further apart than this are of different deeds.
    pub occasion: u32,
    /// What news of it is about.
    pub tags: Tags,
    /// How news of it is remembered.
    pub keeping: Keeping,
}

impl Verb {
    /// Its greatest degree.
    pub fn top(&self) -> u8 {
        self.degrees.len().saturating_sub(1) as u8
    }
}

/// Where one visible trait is in an [appearance](crate::Observation).
#[derive(Clone, Copy, Debug)]
pub struct Digit {
    /// The worth of the digit.
    pub unit: u32,
    /// One more than the trait has values.
    pub base: u32,
}

impl Digit {
    /// The number of the value from 1, or 0 for one who lacks the trait.
    pub fn of(self, appearance: u32) -> u32 {
        appearance / self.unit % self.base
    }
}
