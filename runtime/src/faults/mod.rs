//! Faults: what a plan has go wrong on purpose. Each draw is a hash of the seed, so a lockstep run with faults
//! repeats like any other.

mod ailment;
mod letters;

use std::ops::Range;

use townsfolk_spatial::hash::{Purpose, mix, salt, unit};

pub(crate) use self::ailment::Ailment;
pub(crate) use self::letters::{Cut, Transit};
use crate::{NpcId, Point, Tick};

/// What goes wrong in a world. By default nothing does.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// The chance that a letter is lost.
    pub loss: f64,
    /// The chance that it comes twice.
    pub duplicate: f64,
    /// The chance that it is held for two ticks, so that those sent just after it overtake it.
    pub reorder: f64,
    /// The most ticks that are added to its way. Each copy draws evenly from 0 to this.
    pub delay: u32,
    /// The ticks at which those four apply.
    pub during: Range<Tick>,
    /// What is done to agents.
    pub strikes: Vec<Strike>,
}

/// Something that is done to some of the agents that have bodies, between two ticks.
#[derive(Clone, Debug)]
pub struct Strike {
    /// What.
    pub harm: Harm,
    /// It first comes after the tick at the start of this, and never after its end.
    pub during: Range<Tick>,
    /// The ticks until it comes again, with victims drawn anew.
    pub every: Option<u32>,
    /// How many ticks its harm lasts.
    pub lasts: u32,
    /// Who can be a victim.
    pub among: Among,
    /// The chance that each of those is.
    pub share: f64,
}

/// What a [`Strike`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    /// The agent handles nothing. Its letters, its timers and the answers to what it has asked wait for it, and
    /// it misses signals and contacts.
    Stall,
    /// The same, but its letters are lost, and it comes back from its stored form.
    Crash,
    /// No letter passes between the victims and anyone else.
    Cut,
    /// The agent is [removed](crate::World::remove).
    Leave,
    /// The founder is not there at the start, and comes at a tick drawn from those that the harm lasts.
    Arrive,
    /// Its body appears somewhere in this circle.
    Gather(Point, f64),
}

/// Those whom a [`Strike`] can reach.
#[derive(Clone, Debug)]
pub enum Among {
    /// All.
    Everyone,
    /// These, which are in order.
    Listed(Vec<NpcId>),
    /// Those who are in this circle when it comes.
    Within(Point, f64),
}

impl Harm {
    /// The counter of its victims.
    pub const fn counter(self) -> &'static str {
        match self {
            Self::Stall => "faults.stalled",
            Self::Crash => "faults.crashed",
            Self::Cut => "faults.cut_off",
            Self::Leave => "faults.left",
            Self::Arrive => "faults.arrived",
            Self::Gather(..) => "faults.gathered",
        }
    }
}

impl Strike {
    /// The first tick from `from` on after which it comes.
    pub(crate) fn next(&self, from: Tick) -> Tick {
        let late = from.since(self.during.start);
        let wait = |every: u32| late.div_ceil(every.max(1)).saturating_mul(every.max(1));
        let tick = self.during.start.after(if late == 0 { 0 } else { self.every.map_or(u32::MAX, wait) });
        if tick < self.during.end { tick } else { Tick::NEVER }
    }
}

impl Faults {
    /// If strike `number` picks an agent at `tick`, wherever that is, a hash to draw the rest from.
    pub(crate) fn picks(&self, seed: u64, number: usize, tick: Tick, id: NpcId) -> Option<u64> {
        let Strike { among, share, .. } = &self.strikes[number];
        let hash = mix(mix(salt(seed, Purpose::Strike, tick.0), number as u64), id.0.into());
        let is_spared = matches!(among, Among::Listed(ids) if ids.binary_search(&id).is_err());
        (!is_spared && unit(hash) < *share).then(|| mix(hash, 0))
    }

    /// The tick after which a founder arrives, if it has a body and is not there from the start.
    #[inline]
    pub(crate) fn arrival(&self, seed: u64, id: NpcId) -> Option<Tick> {
        let mut late = self.strikes.iter().enumerate().filter(|(_, strike)| strike.harm == Harm::Arrive);
        late.find_map(|(number, Strike { during, lasts, .. })| {
            let hash = self.picks(seed, number, during.start, id)?;
            Some(during.start.after((hash % (u64::from(*lasts) + 1)) as u32))
        })
    }

    /// Whether anything can befall a letter.
    #[inline]
    pub(crate) fn touch_letters(&self) -> bool {
        self.loss + self.duplicate + self.reorder > 0.0
            || self.delay > 0
            || self.strikes.iter().any(|strike| strike.harm == Harm::Cut)
    }
}
