//! Memory in two stages: a few beliefs that come and go, and those that have come to stay.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial, Tick};

use crate::{Fact, Keeping, Stance, Story, Topic};

/// Under this freshness a belief is dead: still present, first to go, and never told unasked.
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

/// How beliefs pass into long-term memory.
#[derive(Clone, Copy, Debug)]
pub struct LongTerm {
    /// How many it holds.
    pub size: usize,
    /// A belief's strength starts at 1 and doubles with each repetition. At this strength it moves.
    pub threshold: f32,
}

/// What a belief is of, in 16 bits, so that searching a memory follows no pointer: a topic with the
/// opinion of it, or else a hash of the fact's id.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Mark(u16);

impl Mark {
    const TOPIC: u16 = 1 << 15;
    const LIKES: u16 = 1 << 14;

    fn fact(id: Serial) -> Self {
        Self((id.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 49) as u16)
    }

    fn topic(Stance { topic, likes }: Stance) -> Self {
        Self(Self::TOPIC | if likes { Self::LIKES } else { 0 } | topic)
    }

    fn stance(self) -> Option<Stance> {
        (self.0 & Self::TOPIC != 0)
            .then_some(Stance { topic: self.0 & (Self::LIKES - 1), likes: self.0 & Self::LIKES != 0 })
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
    /// How many tellings lie between a witness and the holder, up to 255.
    pub hops: u8,
    repeats: u8,
    mark: Mark,
}

impl Belief {
    /// A belief in a piece of news.
    pub fn new(fact: Arc<Fact>, appeal: f32, now: Tick, source: NpcId, hops: u8) -> Self {
        Self { mark: Mark::fact(fact.id), fact, appeal, refreshed: now, source, hops, repeats: 0 }
    }

    /// An opinion of a topic. With no hops it is the holder's own, which it was not told.
    pub fn opinion(topic: &Topic, stance: Stance, now: Tick, source: NpcId, hops: u8) -> Self {
        Self { mark: Mark::topic(stance), ..Self::new(topic.fact.clone(), Topic::APPEAL, now, source, hops) }
    }

    /// The holder's opinion, if the fact is a topic.
    pub fn stance(&self) -> Option<Stance> {
        self.mark.stance()
    }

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

    /// 1 when learnt, and doubled by each repetition.
    pub fn strength(&self) -> f32 {
        (1u64 << self.repeats.min(32)) as f32
    }

    /// Whether it is a shopkeeper's knowledge of what it sells.
    pub(crate) fn is_own_stock(&self) -> bool {
        self.hops == 0 && matches!(self.fact.story, Story::Stock(_))
    }

    /// The least important leaves long-term memory first. An NPC's own topics are its character, so
    /// they outlast any news that is not pinned.
    fn importance(&self) -> (bool, bool, f32) {
        let is_topic = self.stance().is_some();
        (
            !is_topic && (self.fact.keeping == Keeping::Pinned || self.is_own_stock()),
            is_topic && self.hops == 0,
            self.appeal * self.strength(),
        )
    }
}

/// What came of putting a belief in a memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kept {
    /// Whether it is there now.
    pub is_kept: bool,
    /// Short-term memory was full, so this or another was forgotten.
    pub short_was_full: bool,
    /// Long-term memory was full.
    pub long_was_full: bool,
}

/// The beliefs that an NPC has room for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    /// The long-term ones come first.
    beliefs: Vec<Belief>,
    long: u16,
    capacity: u8,
    /// When any news was last refreshed.
    latest: Option<Tick>,
}

impl Memory {
    /// An empty memory with room for `capacity` short-term beliefs.
    pub fn new(capacity: u8) -> Self {
        Self { beliefs: Vec::new(), long: 0, capacity, latest: None }
    }

    /// Every belief that is present, dead or alive.
    pub fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    /// The beliefs that have come to stay.
    pub fn long_term(&self) -> &[Belief] {
        &self.beliefs[..usize::from(self.long).min(self.beliefs.len())]
    }

    /// The beliefs that a better one can push out.
    pub fn short_term(&self) -> &[Belief] {
        &self.beliefs[self.long_term().len()..]
    }

    pub(crate) fn facts_mut(&mut self) -> impl Iterator<Item = &mut Arc<Fact>> {
        self.beliefs.iter_mut().map(|belief| &mut belief.fact)
    }

    pub(crate) fn find(&self, fact: Serial) -> Option<usize> {
        let mark = Mark::fact(fact);
        self.beliefs.iter().position(|belief| belief.mark == mark && belief.fact.id == fact)
    }

    pub(crate) fn find_topic(&self, topic: u16) -> Option<usize> {
        self.beliefs.iter().position(|belief| belief.mark.0 & !Mark::LIKES == Mark::TOPIC | topic)
    }

    /// The belief in a piece of news.
    pub fn get(&self, fact: Serial) -> Option<&Belief> {
        self.find(fact).map(|at| &self.beliefs[at])
    }

    /// Whether a topic is liked, if it is known.
    pub fn opinion(&self, topic: u16) -> Option<bool> {
        Some(self.beliefs[self.find_topic(topic)?].stance()?.likes)
    }

    pub(crate) fn change_mind(&mut self, at: usize, stance: Stance) {
        self.beliefs[at].mark = Mark::topic(stance);
    }

    pub(crate) fn refresh(&mut self, at: usize, now: Tick) {
        self.beliefs[at].refreshed = now;
        if self.beliefs[at].stance().is_none() {
            self.latest = Some(now);
        }
    }

    /// Whether any news may still be alive.
    pub fn has_news(&self, now: Tick, fading: Fading) -> bool {
        self.latest.is_some_and(|latest| now.since(latest) <= fading.life)
    }

    /// The appeal that a new fact must beat to be kept, and the place that it would take.
    pub(crate) fn bar(&self, now: Tick, fading: Fading) -> (f32, usize) {
        if self.short_term().len() < usize::from(self.capacity) {
            return (f32::NEG_INFINITY, self.beliefs.len());
        }
        let short = self.beliefs.iter().enumerate().skip(self.long.into());
        let ranked = short.map(|(at, belief)| (belief.is_alive(now, fading), belief.worth(now, fading), at));
        let weakest = ranked.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        weakest.map_or((f32::INFINITY, 0), |(_, worth, at)| (worth, at))
    }

    /// Keeps a belief that is new here in short-term memory, if there is room or it beats the
    /// weakest (Algorithm 3.2).
    pub fn keep(&mut self, belief: Belief, fading: Fading) -> Kept {
        let (now, (bar, at)) = (belief.refreshed, self.bar(belief.refreshed, fading));
        let kept = Kept {
            is_kept: belief.appeal > bar,
            short_was_full: at < self.beliefs.len(),
            long_was_full: false,
        };
        if kept.is_kept {
            self.put(at, belief);
            self.refresh(at, now);
        }
        kept
    }

    fn put(&mut self, at: usize, belief: Belief) {
        if at < self.beliefs.len() {
            self.beliefs[at] = belief;
            return;
        }
        // Doubling would leave up to half of a full memory unused.
        self.beliefs.reserve_exact(if self.beliefs.len() == self.beliefs.capacity() { 4 } else { 0 });
        self.beliefs.push(belief);
    }

    /// Keeps a belief that is new here in long-term memory, or else as [`Memory::keep`] does.
    pub fn keep_long(&mut self, belief: Belief, size: usize, fading: Fading) -> Kept {
        let long_was_full = self.long_term().len() >= size;
        let Some(place) = self.long_place(&belief, size) else {
            return Kept { long_was_full, ..self.keep(belief, fading) };
        };
        let (now, last) = (belief.refreshed, self.beliefs.len());
        self.put(last, belief);
        self.settle(last, place);
        self.refresh(place, now);
        Kept { is_kept: true, short_was_full: false, long_was_full }
    }

    /// Strengthens a belief that has come up again, and tells whether long-term memory was full
    /// when it reached the threshold.
    pub(crate) fn repeat(&mut self, at: usize, rules: Option<LongTerm>) -> bool {
        let Some(LongTerm { size, threshold }) = rules else { return false };
        self.beliefs[at].repeats = self.beliefs[at].repeats.saturating_add(1);
        if at < self.long.into() || self.beliefs[at].strength() < threshold {
            return false;
        }
        let was_full = self.long_term().len() >= size;
        if let Some(place) = self.long_place(&self.beliefs[at], size) {
            self.settle(at, place);
        }
        was_full
    }

    /// The next free long-term place, or that of the least important if `belief` matters more.
    fn long_place(&self, belief: &Belief, size: usize) -> Option<usize> {
        let held = self.long_term();
        if held.len() < size {
            return Some(held.len());
        }
        let ranked = held.iter().map(Belief::importance).enumerate();
        let (at, least) = ranked.reduce(|least, other| if other.1 < least.1 { other } else { least })?;
        (!least.0 && belief.importance() > least).then_some(at)
    }

    fn settle(&mut self, from: usize, place: usize) {
        self.beliefs.swap(from, place);
        if place == usize::from(self.long) {
            self.long += 1;
        } else {
            self.beliefs.swap_remove(from);
        }
    }
}
