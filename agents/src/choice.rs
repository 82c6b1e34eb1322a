//! The choice of what to tell (Algorithm 3.1), in two halves so that nobody reads another's mind.
//!
//! The speaker offers each belief with its own part of the score. The listener adds its part.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Serial, Tick};

use crate::{Fact, Fading, Interests, Memory};

/// A fact that a speaker would tell. The listener may weigh its tags, and learns nothing by that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    /// The fact.
    pub fact: Arc<Fact>,
    /// The speaker's appeal times its freshness.
    pub worth: f32,
}

/// How much a telling is worth to both sides. Nobody tells what would bore the listener.
pub fn telling_score(speaker: f32, listener: f32) -> f32 {
    if listener == 0.0 { 0.0 } else { speaker + listener }
}

impl Memory {
    /// The speaker's half: every belief that is alive.
    pub fn offers(&self, now: Tick, fading: Fading) -> impl Iterator<Item = Offer> {
        let alive = self.beliefs().iter().filter(move |belief| belief.is_alive(now, fading));
        alive.map(move |belief| Offer { fact: belief.fact.clone(), worth: belief.worth(now, fading) })
    }

    /// The listener's half: the first of the best offers with its score, leaving out what it would
    /// not keep.
    pub fn best_offer(
        &self,
        interests: &Interests,
        offers: &[Offer],
        now: Tick,
        fading: Fading,
    ) -> Option<(Serial, f32)> {
        let mut bar = None;
        let mut best = None;
        for offer in offers {
            let own = match self.get(offer.fact.id) {
                Some(belief) => belief.worth(now, fading),
                None => {
                    let appeal = interests.appeal(&offer.fact.tags);
                    if appeal > *bar.get_or_insert_with(|| self.bar(now, fading).0) { appeal } else { 0.0 }
                }
            };
            let score = telling_score(offer.worth, own);
            if score > best.map_or(0.0, |(_, score)| score) {
                best = Some((offer.fact.id, score));
            }
        }
        best
    }
}
