//! Short-term memory: a few beliefs that fade, and the rule for which to forget.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial, Tick};

use crate::Fact;

/// Under this freshness a belief is dead: still present, first to go, and never told.
const DEAD: f64 = 0.0001;

/// How fast beliefs fade. Freshness is computed when it is read, and never written back.
#[derive(Clone, Copy, Debug)]
pub struct Fading {
    tau: f32,
    /// The greatest age in ticks at which a belief is alive.
    life: u32,
}

impl Fading {
    /// Freshness falls by a factor of e in every `tau` ticks. Infinity switches fading off.
    pub fn new(tau: f64) -> Self {
        Self { tau: tau as f32, life: (tau * -libm::log(DEAD)) as u32 }
    }
}

/// One NPC's hold on a fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Belief {
    /// The fact.
    pub fact: Arc<Fact>,
    /// How much the fact appeals to the holder.
    pub appeal: f32,
    /// When it was learnt or last refreshed.
    pub refreshed: Tick,
    /// Who told it; the holder itself for a witness.
    pub source: NpcId,
    /// How many tellings lie between a witness and the holder.
    pub hops: u16,
}

impl Belief {
    /// 1 when just refreshed, and falling toward 0.
    pub fn freshness(&self, now: Tick, fading: Fading) -> f32 {
        libm::expf(-(now.since(self.refreshed) as f32) / fading.tau)
    }

    /// Whether the holder would still tell it.
    pub fn is_alive(&self, now: Tick, fading: Fading) -> bool {
        now.since(self.refreshed) <= fading.life
    }

    /// Appeal times freshness.
    pub fn worth(&self, now: Tick, fading: Fading) -> f32 {
        self.appeal * self.freshness(now, fading)
    }
}

/// The beliefs that an NPC has room for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    beliefs: Vec<Belief>,
    capacity: u8,
}

impl Memory {
    /// An empty memory with room for `capacity` beliefs.
    pub fn new(capacity: u8) -> Self {
        Self { beliefs: Vec::new(), capacity }
    }

    /// Every belief that is present, dead or alive.
    pub fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    pub(crate) fn facts_mut(&mut self) -> impl Iterator<Item = &mut Arc<Fact>> {
        self.beliefs.iter_mut().map(|belief| &mut belief.fact)
    }

    /// The belief in a fact.
    pub fn get(&self, fact: Serial) -> Option<&Belief> {
        self.beliefs.iter().find(|belief| belief.fact.id == fact)
    }

    /// Makes the belief in a fact fresh again, if there is one.
    pub fn refresh(&mut self, fact: Serial, now: Tick) {
        self.beliefs
            .iter_mut()
            .filter(|belief| belief.fact.id == fact)
            .for_each(|belief| belief.refreshed = now);
    }

    /// Whether any belief is alive.
    pub fn has_news(&self, now: Tick, fading: Fading) -> bool {
        self.beliefs.iter().any(|belief| belief.is_alive(now, fading))
    }

    /// The appeal that a new fact must beat to be kept, and the place that it would take.
    pub(crate) fn bar(&self, now: Tick, fading: Fading) -> (f32, usize) {
        if self.beliefs.len() < usize::from(self.capacity) {
            return (f32::NEG_INFINITY, self.beliefs.len());
        }
        let ranked = self
            .beliefs
            .iter()
            .enumerate()
            .map(|(at, b)| (b.is_alive(now, fading), b.worth(now, fading), at));
        let weakest = ranked.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        weakest.map_or((f32::INFINITY, 0), |(_, worth, at)| (worth, at))
    }

    /// Keeps a belief in a fact that is new here, if there is room or it beats the weakest
    /// (Algorithm 3.2), and tells whether it did.
    pub fn keep(&mut self, belief: Belief, fading: Fading) -> bool {
        let (bar, at) = self.bar(belief.refreshed, fading);
        let is_kept = belief.appeal > bar;
        match self.beliefs.get_mut(at) {
            _ if !is_kept => {}
            Some(weakest) => *weakest = belief,
            None => self.beliefs.push(belief),
        }
        is_kept
    }
}
