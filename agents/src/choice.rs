//! The choice of what to tell (Algorithm 3.1), in two halves so that nobody reads another's mind.
//!
//! The speaker offers each belief with its own part of the score. The listener adds its part.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Serial, Tick};

use crate::{Fact, Fading, Interests, Keeping, Memory};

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
    /// How many ticks it takes to tell.
    pub telling: u32,
}

/// How much a telling is worth to both sides. Nobody tells what would bore the listener.
pub fn telling_score(speaker: f32, listener: f32) -> f32 {
    if listener == 0.0 { 0.0 } else { speaker + listener }
}

impl Memory {
    /// The speaker's half: all its news that is alive, and that `may_tell` allows.
    pub fn offers(
        &self,
        now: Tick,
        fading: Fading,
        may_tell: impl Fn(&Fact) -> bool,
    ) -> impl Iterator<Item = Offer> {
        let beliefs = if self.has_news(now, fading) { self.beliefs() } else { &[] };
        let alive = beliefs
            .iter()
            .filter(move |b| b.stance().is_none() && b.is_alive(now, fading) && may_tell(&b.fact));
        alive.map(move |belief| Offer { fact: belief.fact.clone(), worth: belief.worth(now, fading) })
    }

    /// The listener's half: the first of the best offers, leaving out what it would not keep.
    pub fn best_offer(
        &self,
        interests: &Interests,
        offers: &[Offer],
        now: Tick,
        fading: Fading,
    ) -> Option<Wanted> {
        let (mut bar, mut best) = (None, None::<Wanted>);
        for Offer { fact, worth } in offers {
            let held = self.get(fact.id);
            let own = held.map(|belief| belief.worth(now, fading)).unwrap_or_else(|| {
                let appeal = interests.appeal(&fact.tags);
                let is_kept = fact.keeping != Keeping::Passing
                    || appeal > *bar.get_or_insert_with(|| self.bar(now, fading).0);
                if is_kept { appeal } else { 0.0 }
            });
            let score = telling_score(*worth, own);
            if score > best.map_or(0.0, |best| best.score) {
                best = Some(Wanted { fact: fact.id, score, is_new: held.is_none(), telling: fact.telling });
            }
        }
        best
    }
}
