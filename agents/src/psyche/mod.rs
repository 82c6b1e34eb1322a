//! All that an NPC keeps for a scenario's rules.

mod bonds;
mod ledger;
mod meters;
mod possessions;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use townsfolk_runtime::{NpcId, Serial, Tick};

use self::bonds::{Feeling, Standing, TieBelief};
pub use self::bonds::{Meter, Reading, Repute};
pub(crate) use self::ledger::{Ledger, Moved, Retold};
use self::meters::Meters;
pub(crate) use self::meters::Written;
pub use self::possessions::Goods;
use self::possessions::Pact;
use crate::post::Mailbag;
use crate::rulebook::{Adjust, Rulebook};
use crate::{Renaming, Side, Verdict};

/// How many of its own exchanges an NPC bears in mind.
const HISTORY: usize = 8;
/// How many tellings of facts that it doubts.
const DOUBTS: usize = 256;

/// What an NPC starts with, for the rules.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Nature {
    /// A value for each of the book's statuses. Any that are left out are at rest.
    pub statuses: Vec<f32>,
    /// A value for each of its traits. Any that are left out are 0.
    pub traits: Vec<f32>,
    /// What it owns.
    pub goods: Goods,
    /// Its number among the book's openings.
    pub opening: Option<u32>,
}

/// One of an NPC's own exchanges.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Past {
    /// Which exchange.
    pub verb: u16,
    /// Which side the NPC was.
    pub side: Side,
    /// How it ended.
    pub verdict: Verdict,
    /// The other side.
    pub partner: NpcId,
    /// When it ended.
    pub time: Tick,
}

/// An NPC's statuses, traits, bonds, reputations and belongings. The [`Rulebook`] says what each is.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Psyche {
    /// The statuses as of `epoch`, and then the traits: the end of a frame.
    own: Box<[f32]>,
    epoch: Tick,
    /// When it may next begin an exchange.
    pub(crate) ready: Tick,
    pub(crate) is_resting: bool,
    pub(crate) opening: Option<u32>,
    /// The place that it stands or lingers in. On the move it is in none.
    pub(crate) place: Option<u16>,
    feelings: Meters<Feeling>,
    tie_beliefs: Meters<TieBelief>,
    reputations: Meters<Standing>,
    pacts: ThinVec<Pact>,
    stock: Goods,
    /// The oldest first.
    history: ThinVec<Past>,
    /// Each fact that it has not believed, with each who told it; the oldest first.
    doubts: ThinVec<(Serial, NpcId)>,
    pub(crate) ledger: Ledger,
    pub(crate) mailbag: Option<Box<Mailbag>>,
}

/// Grows by one, since doubling would leave up to half of each small table unused.
fn push<T>(list: &mut ThinVec<T>, value: T) {
    list.reserve_exact(1);
    list.push(value);
}

/// Adds to a list of at most `size`, from which the oldest goes.
fn push_within<T>(list: &mut ThinVec<T>, value: T, size: usize) {
    if list.len() >= size {
        list.remove(0);
    }
    push(list, value);
}

impl Psyche {
    pub(crate) fn new(me: NpcId, nature: Nature, book: &Rulebook) -> Self {
        let status = |(at, status): (usize, &crate::rulebook::Status)| {
            status.gauge.bounded(nature.statuses.get(at).copied().unwrap_or(status.gauge.rest))
        };
        let traits = (0..book.traits.len()).map(|at| nature.traits.get(at).copied().unwrap_or(0.0));
        let own = book.statuses.iter().enumerate().map(status).chain(traits).collect();
        let mut psyche =
            Self { own, opening: nature.opening, pacts: Pact::starting(me, book), ..Self::default() };
        psyche.take_in(&nature.goods);
        psyche
    }

    /// Takes over what the `old` one holds, as of `now`. `retold` has what each fact that it believed has become.
    pub(crate) fn inherit(
        &mut self,
        me: NpcId,
        old: &Self,
        (renaming, retold): (&Renaming<'_>, &Retold),
        book: &Rulebook,
        now: Tick,
    ) {
        let old_book = renaming.old.0;
        self.epoch = now;
        for status in 0..old_book.statuses.len() {
            if let Some(new) = renaming.statuses.get(status as u32) {
                self.adjust_status(new as usize, Adjust::To(old.status(status, old_book, now)), book, now);
            }
        }
        let past = |past: &Past| {
            Some(Past {
                verb: renaming.verbs.get(past.verb)?,
                partner: renaming.agent(past.partner)?,
                ..*past
            })
        };
        (self.history, self.ready) = (old.history.iter().filter_map(past).collect(), old.ready);
        self.ledger = old.ledger.retold(renaming, retold);
        self.inherit_bonds(old, renaming, book, now);
        self.inherit_possessions(me, old, renaming);
    }

    pub(crate) fn stored(&self) -> &[f32] {
        &self.own
    }

    /// Brings a copy of the stored statuses up to `now`.
    #[inline]
    pub(crate) fn drift(&self, statuses: &mut [f32], book: &Rulebook, now: Tick) {
        let ticks = now.since(self.epoch) as f32;
        statuses
            .iter_mut()
            .zip(&book.statuses)
            .for_each(|(value, status)| *value = status.gauge.drifted(*value, ticks));
    }

    /// The status of this number.
    #[inline]
    pub fn status(&self, status: usize, book: &Rulebook, now: Tick) -> f32 {
        book.statuses[status].gauge.drifted(self.own[status], now.since(self.epoch) as f32)
    }

    /// The trait of this number.
    #[inline]
    pub fn trait_value(&self, number: usize, book: &Rulebook) -> f32 {
        self.own[book.statuses.len() + number]
    }

    /// Tells whether the status has changed.
    pub(crate) fn adjust_status(
        &mut self,
        status: usize,
        adjust: Adjust,
        book: &Rulebook,
        now: Tick,
    ) -> bool {
        if self.epoch != now {
            let mut own = std::mem::take(&mut self.own);
            self.drift(&mut own, book, now);
            (self.own, self.epoch) = (own, now);
        }
        let new = book.statuses[status].gauge.bounded(adjust.from(self.own[status]));
        std::mem::replace(&mut self.own[status], new) != new
    }

    /// Its last few exchanges, the oldest first.
    #[inline]
    pub fn history(&self) -> &[Past] {
        &self.history
    }

    pub(crate) fn bear_in_mind(&mut self, past: Past) {
        push_within(&mut self.history, past, HISTORY);
    }

    /// Whether `teller` has already told it a fact that it does not believe.
    pub(crate) fn has_doubted(&self, fact: Serial, teller: NpcId) -> bool {
        self.doubts.contains(&(fact, teller))
    }

    /// Notes a telling, and gives how many different people have told it this fact.
    pub(crate) fn count_teller(&mut self, fact: Serial, teller: NpcId) -> usize {
        if !self.has_doubted(fact, teller) {
            push_within(&mut self.doubts, (fact, teller), DOUBTS);
        }
        self.doubts.iter().filter(|doubt| doubt.0 == fact).count()
    }

    pub(crate) fn stop_doubting(&mut self, fact: Serial) {
        self.doubts.retain(|doubt| doubt.0 != fact);
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        townsfolk_runtime::prefetch(std::slice::from_ref(self));
    }
}
