//! Topics, and the choice of one (Perrie and Li, section 2.2).

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{KindId, NpcId, Rng, Serial, Tick};

use crate::{Fact, Story, Tags};

/// What a topic is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names are the paper's")]
pub enum TopicKind {
    Occupation,
    Activity,
    Interest,
    Belief,
    Inventory,
}

/// Something that NPCs like or dislike, and talk about.
#[derive(Debug)]
pub struct Topic {
    /// What it is about.
    pub kind: TopicKind,
    /// A topic is remembered like any other fact.
    pub fact: Arc<Fact>,
}

impl Topic {
    /// How many topics a world can have.
    pub const LIMIT: usize = 1 << 14;
    /// A topic competes for short-term memory as common news does.
    pub(crate) const APPEAL: f32 = 10.0;

    /// Topic `number` of a world.
    pub fn new(number: u16, kind: TopicKind) -> Self {
        // No agent has this id, so no other fact has one of these.
        let id = Serial {
            creator: NpcId::new(KindId(KindId::LIMIT as u8 - 1), NpcId::LIMIT),
            number: number.into(),
        };
        Self { kind, fact: Arc::new(Fact::plain(id, Story::Topic(number), Tags::default(), Tick(0), 0)) }
    }
}

/// An opinion of a topic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stance {
    /// The topic's number.
    pub topic: u16,
    /// Whether it is liked.
    pub likes: bool,
}

/// The topics of a world, and how opinions of them change.
#[derive(Debug, Default)]
pub struct TopicRules {
    /// Every topic. With none, nobody talks of any.
    pub topics: Vec<Topic>,
    /// The chance of taking up a friend's opinion in place of one's own.
    pub adoption: f32,
}

/// The worth of a topic: 0 to 20 if both know it, 5 more if they agree and 5 less if not; 0 to 8
/// if only the speaker knows it.
pub fn topic_score(speaker: Stance, listener: Option<bool>, rng: &mut Rng) -> i32 {
    match listener {
        Some(likes) => rng.random_range(0..=20) + if likes == speaker.likes { 5 } else { -5 },
        None => rng.random_range(0..=8),
    }
}

/// Each kind's share of the roulette: the mean score of its topics, but not below 0, over the sum
/// of those means. If that sum is 0, so are the shares.
pub fn kind_shares(scores: impl IntoIterator<Item = (TopicKind, i32)>) -> [f32; 5] {
    let mut sums = [(0, 0); 5];
    for (kind, score) in scores {
        sums[kind as usize] = (sums[kind as usize].0 + score, sums[kind as usize].1 + 1);
    }
    let means = sums.map(|(sum, count)| sum.max(0) as f32 / count.max(1) as f32);
    let total = means.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    means.map(|mean| mean / total)
}

/// The index at which a wheel with these `weights` stops, unless none is above 0.
pub(crate) fn roulette(weights: impl Iterator<Item = f32> + Clone, rng: &mut Rng) -> Option<usize> {
    let (mut left, mut last) =
        (rng.random::<f32>() * weights.clone().filter(|&weight| weight > 0.0).sum::<f32>(), None);
    for (at, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (left, last) = (left - weight, Some(at));
        if left < 0.0 {
            break;
        }
    }
    last
}

impl TopicRules {
    /// The listener's half of the choice: it scores what the speaker offers against its own
    /// `opinion`, picks a kind by roulette, and then a topic of that kind at random.
    pub fn choose(
        &self,
        offered: &[Stance],
        opinion: impl Fn(u16) -> Option<bool>,
        rng: &mut Rng,
    ) -> Option<u16> {
        self.draw(offered, opinion, rng).map(|(topic, _)| topic)
    }

    /// The same, with the share that each kind had.
    pub(crate) fn draw(
        &self,
        offered: &[Stance],
        opinion: impl Fn(u16) -> Option<bool>,
        rng: &mut Rng,
    ) -> Option<(u16, [f32; 5])> {
        let known = || {
            offered
                .iter()
                .filter_map(|&stance| Some((self.topics.get(usize::from(stance.topic))?.kind, stance)))
        };
        let shares = kind_shares(
            known().map(|(kind, stance)| (kind, topic_score(stance, opinion(stance.topic), rng))),
        );
        let chosen = roulette(shares.into_iter(), rng)?;
        known()
            .filter(|&(kind, _)| kind as usize == chosen)
            .choose(rng)
            .map(|(_, stance)| (stance.topic, shares))
    }
}
