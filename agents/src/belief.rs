//! A belief: one NPC's hold on a fact, with how fresh it is and where it came from.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial, Tick};

use crate::{Fact, Keeping, Stance, Story, Topic};

/// Steps of stored support in one point of evidence.
const SUPPORT_STEPS: f32 = 4.0;
/// Under this freshness a belief is dead: still present, first to go, and never told unasked.
const DEAD: f64 = 0.0001;

/// How fast beliefs fade. Freshness is computed when it is read, and never written back.
#[derive(Clone, Copy, Debug)]
pub struct Fading {
    tau: f32,
    /// The greatest age in ticks at which a belief is alive.
    pub(crate) life: u32,
}

impl Fading {
    /// Freshness falls by a factor of e in every `tau` ticks. Infinity switches fading off.
    pub fn new(tau: f64) -> Self {
        Self { tau: tau as f32, life: (tau * -libm::log(DEAD)) as u32 }
    }
}

/// What a belief is of, in 16 bits, so that searching a memory follows no pointer: a topic with the
/// opinion of it, or else a hash of the fact's id.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark(u16);

impl Mark {
    const TOPIC: u16 = 1 << 15;
    const LIKES: u16 = 1 << 14;

    pub fn fact(id: Serial) -> Self {
        Self((id.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 49) as u16)
    }

    pub fn topic(Stance { topic, likes }: Stance) -> Self {
        Self(Self::TOPIC | if likes { Self::LIKES } else { 0 } | topic)
    }

    pub fn is_topic(self, topic: u16) -> bool {
        self.0 & !Self::LIKES == Self::TOPIC | topic
    }

    fn stance(self) -> Option<Stance> {
        (self.0 & Self::TOPIC != 0)
            .then_some(Stance { topic: self.0 & (Self::LIKES - 1), likes: self.0 & Self::LIKES != 0 })
    }
}

/// The same for the verb of an account; never 0.
pub(crate) fn verb_mark(verb: u16) -> u8 {
    (verb % 255 + 1) as u8
}

/// What the holder makes of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Credence {
    /// It takes it to be true.
    Believed,
    /// It has heard it, and neither believes nor tells it.
    Doubted,
    /// It tells it, and knows it to be false.
    Feigned,
}

/// One NPC's hold on a fact.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Belief {
    /// The fact.
    pub fact: Arc<Fact>,
    /// How much the fact appeals to the holder.
    pub appeal: f32,
    /// When it was learnt or last refreshed, or [`Belief::LONG_AGO`].
    pub refreshed: Tick,
    /// Who told it; the holder itself for a witness.
    pub source: NpcId,
    /// How many tellings lie between a witness and the holder, up to 255.
    pub hops: u8,
    /// Who is said to have seen it: the first in that chain.
    pub witness: NpcId,
    /// Whether it is believed.
    pub credence: Credence,
    pub(crate) support: u8,
    /// A bit for each witness whose word has been counted, by a hash.
    pub(crate) vouched: u8,
    pub(crate) repeats: u8,
    pub(crate) mark: Mark,
    pub(crate) verb: u8,
}

impl Belief {
    /// Stands for a time before the run, so long ago that what was learnt then is no longer told.
    pub const LONG_AGO: Tick = Tick::NEVER;

    /// A belief in a piece of news.
    pub fn new(fact: Arc<Fact>, appeal: f32, now: Tick, source: NpcId, hops: u8) -> Self {
        Self {
            mark: Mark::fact(fact.id),
            verb: fact.story.deed().map_or(0, |deed| verb_mark(deed.verb)),
            fact,
            appeal,
            refreshed: now,
            source,
            hops,
            witness: source,
            credence: Credence::Believed,
            support: 0,
            vouched: 0,
            repeats: 0,
        }
    }

    /// The same, on the word of `witness`, which comes to it with this weight.
    pub(crate) fn attested(self, witness: NpcId, weight: f32) -> Self {
        let vouched = 1 << (witness.bits().wrapping_mul(0x9E37_79B9) >> 29);
        Self { witness, support: (weight * SUPPORT_STEPS).round() as u8, vouched, ..self }
    }

    /// The same hold on another account.
    pub(crate) fn of(self, fact: Arc<Fact>) -> Self {
        Self { mark: Mark::fact(fact.id), fact, ..self }
    }

    /// The weight of the evidence for it.
    pub fn support(&self) -> f32 {
        f32::from(self.support) / SUPPORT_STEPS
    }

    /// Another witness's word adds to the evidence. An echo of one that is counted already does not,
    /// so a rumor gains nothing by going round.
    pub(crate) fn corroborate(&mut self, other: &Self) {
        let is_echo = self.vouched & other.vouched != 0;
        self.support = if is_echo {
            self.support.max(other.support)
        } else {
            self.support.saturating_add(other.support)
        };
        self.vouched |= other.vouched;
    }

    /// An opinion of a topic. With no hops it is the holder's own, which it was not told.
    pub fn opinion(topic: &Topic, stance: Stance, now: Tick, source: NpcId, hops: u8) -> Self {
        Self { mark: Mark::topic(stance), ..Self::new(topic.fact.clone(), Topic::APPEAL, now, source, hops) }
    }

    /// The holder's opinion, if the fact is a topic.
    pub fn stance(&self) -> Option<Stance> {
        self.mark.stance()
    }

    fn age(&self, now: Tick) -> u32 {
        if self.refreshed == Self::LONG_AGO { u32::MAX } else { now.since(self.refreshed) }
    }

    /// 1 when just refreshed, and falling toward 0.
    pub fn freshness(&self, now: Tick, fading: Fading) -> f32 {
        libm::expf(-(self.age(now) as f32) / fading.tau)
    }

    /// Whether the holder would still tell it.
    pub fn is_alive(&self, now: Tick, fading: Fading) -> bool {
        self.age(now) <= fading.life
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
    pub(crate) fn importance(&self) -> (bool, bool, f32) {
        let is_topic = self.stance().is_some();
        (
            !is_topic && (self.fact.keeping == Keeping::Pinned || self.is_own_stock()),
            is_topic && self.hops == 0,
            self.appeal * self.strength(),
        )
    }
}
