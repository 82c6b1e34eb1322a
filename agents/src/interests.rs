//! What facts are about, and what an NPC cares for.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

/// A subject of news. It is a hash of its name, so it needs no table and outlives any edit of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tag(u32);

impl Tag {
    /// The tag of a name, in any letter case.
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.trim().to_lowercase().as_bytes()) as u32)
    }
}

/// How much a fact has to do with each tag.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tags {
    weights: SmallVec<[(Tag, f32); 2]>,
    common: f32,
}

impl Tags {
    /// Tags with their weights.
    pub fn new<'a>(weights: impl IntoIterator<Item = (&'a str, f32)>) -> Self {
        Self {
            weights: weights.into_iter().map(|(name, weight)| (Tag::new(name), weight)).collect(),
            common: 0.0,
        }
    }

    /// The same, with a weight that appeals to everyone in full.
    pub fn for_everyone(self, common: f32) -> Self {
        Self { common, ..self }
    }
}

/// An NPC's weights on tags.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interests {
    weights: SmallVec<[(Tag, f32); 4]>,
    /// The weight of each tag that is not listed.
    rest: f32,
}

impl Interests {
    /// Interests in the given proportions, scaled to sum to 1.
    pub fn new(weights: impl IntoIterator<Item = (Tag, f32)>) -> Self {
        let mut weights: SmallVec<[(Tag, f32); 4]> =
            weights.into_iter().filter(|&(_, weight)| weight > 0.0).collect();
        weights.sort_by_key(|&(tag, _)| tag);
        let sum: f32 = weights.iter().map(|(_, weight)| weight).sum();
        weights.iter_mut().for_each(|(_, weight)| *weight /= sum);
        Self { weights, rest: 0.0 }
    }

    /// An equal interest in every tag, in a world that has `tags` of them.
    pub fn even(tags: usize) -> Self {
        Self { weights: SmallVec::new(), rest: 1.0 / tags.max(1) as f32 }
    }

    /// The appeal of a fact: the sum over its tags of interest times weight.
    pub fn appeal(&self, tags: &Tags) -> f32 {
        let interest = |tag: Tag| self.weights.iter().find(|own| own.0 == tag).map_or(self.rest, |own| own.1);
        tags.weights.iter().fold(tags.common, |appeal, &(tag, weight)| appeal + interest(tag) * weight)
    }
}
