//! The choice of what to tell (Algorithm 3.1), in two halves so that nobody reads another's mind.
//!
//! The speaker offers each belief with its own part of the score. The listener adds its part.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Serial, Tick};

use crate::{Belief, Credence, Fact, Fading, Interests, Keeping, Memory};

/// A fact that a speaker would tell. The listener may weigh its tags, and learns nothing by that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// The fact.
    pub fact: Arc<Fact>,
    /// The speaker's appeal times its freshness.
    pub worth: f32,
}

/// The offer that a listener likes best.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Wanted {
    /// The fact.
    pub fact: Serial,
    /// The score of telling it.
    pub score: f32,
    /// Whether the listener does not hold it.
    pub is_new: bool,
    /// Whether it is an account of an exchange.
    pub is_gossip: bool,
    /// How many ticks it takes to tell.
    pub telling: u32,
}

/// How much a telling is worth to both sides. Nobody tells what would bore the listener.
pub fn telling_score(speaker: f32, listener: f32) -> f32 {
    if listener == 0.0 { 0.0 } else { speaker + listener }
}

impl Belief {
    /// The belief as its holder offers it.
    pub fn offer(&self, now: Tick, fading: Fading) -> Offer {
        Offer { fact: self.fact.clone(), worth: self.worth(now, fading) }
    }
}

impl Offer {
    /// The offer as a listener wants it, whose own part of the score is `own`.
    pub fn wanted(&self, own: f32, is_new: bool) -> Wanted {
        let (Self { fact, worth }, is_gossip) = (self, self.fact.exchange().is_some());
        Wanted { fact: fact.id, score: telling_score(*worth, own), is_new, is_gossip, telling: fact.telling }
    }
}

/// The first of the best, unless none is worth anything.
pub(crate) fn best(wanted: impl Iterator<Item = Wanted>) -> Option<Wanted> {
    first_best(wanted.filter(|one| one.score > 0.0).map(|one| (one, one.score))).map(|best| best.0)
}

/// The option of the greatest worth. Of equals it is the first, where `Iterator::max_by` gives the last.
#[inline]
pub(crate) fn first_best<T, W: PartialOrd>(options: impl Iterator<Item = (T, W)>) -> Option<(T, W)> {
    options.reduce(|best, other| if other.1 > best.1 { other } else { best })
}

impl Memory {
    /// The speaker's half: all its news that is alive, and that it does not doubt.
    pub fn news(&self, now: Tick, fading: Fading) -> impl Iterator<Item = &Belief> {
        let beliefs = if self.has_news(now, fading) { self.beliefs() } else { &[] };
        let is_told =
            move |belief: &&Belief| belief.is_alive(now, fading) && belief.credence != Credence::Doubted;
        beliefs.iter().filter(|belief| belief.stance().is_none()).filter(is_told)
    }

    /// The listener's part of the score of a fact, given its hold on it if it has one. That is 0 for
    /// what it would not keep.
    pub fn listener<'a>(
        &'a self,
        interests: &'a Interests,
        now: Tick,
        fading: Fading,
    ) -> impl FnMut(&Fact, Option<&Belief>) -> f32 {
        let mut bar = None;
        move |fact, held| {
            held.map(|belief| belief.worth(now, fading)).unwrap_or_else(|| {
                let appeal = interests.appeal(&fact.tags);
                let is_kept = fact.keeping != Keeping::Passing
                    || appeal > *bar.get_or_insert_with(|| self.bar(now, fading).0);
                if is_kept { appeal } else { 0.0 }
            })
        }
    }
}
