//! The weightiest facts that have moved an NPC. They outlast its beliefs, so that a rumor that comes
//! round again has no second effect, and one that proves false can be taken back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use townsfolk_runtime::Tick;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Fact, Party, Renaming};

const SIZE: usize = 16;

/// What one fact has done, through all the accounts of it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Moved {
    /// A hash of what all those accounts have in common.
    pub key: u32,
    pub time: Tick,
    /// Who is blamed or thanked.
    pub culprit: Party,
    /// The greatest harm that has been felt.
    pub harm: f32,
    /// How much the NPC minded about the object when it first heard.
    pub care: f32,
    /// What was added to the meters of the culprit, and of their group.
    pub applied: [f32; 2],
}

impl Moved {
    /// A fact that has done nothing yet.
    pub fn new(fact: &Fact, care: f32) -> Self {
        Self { key: key(fact), time: fact.time, culprit: Party::UNKNOWN, harm: 0.0, care, applied: [0.0; 2] }
    }
}

fn key(fact: &Fact) -> u32 {
    let words = fact.story.deed().map_or([fact.id.bits(), u64::MAX], |deed| {
        let who = deed.object.who.map_or(u64::MAX, |who| who.bits().into());
        [who, u64::from(deed.verb) << 16 | deed.object.group.map_or(256, u64::from)]
    });
    xxh3_64(words.map(u64::to_le_bytes).as_flattened()) as u32
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ledger(ThinVec<Moved>);

/// Facts of an old world, each with what it is in a new one.
pub(crate) type Retold = [(Arc<Fact>, Arc<Fact>)];

impl Ledger {
    /// The same for a new world. A key is a hash, so only that of a fact that is still held can be made anew.
    pub fn retold(&self, renaming: &Renaming<'_>, retold: &Retold) -> Self {
        let anew = |moved: &Moved| {
            let (_, new) = retold.iter().find(|(old, _)| key(old) == moved.key)?;
            Some(Moved { key: key(new), culprit: renaming.party(moved.culprit), ..*moved })
        };
        Self(self.0.iter().filter_map(anew).collect())
    }

    /// Takes out what an account from within `occasion` ticks of this one has done.
    pub fn take(&mut self, fact: &Fact, occasion: u32) -> Option<Moved> {
        let key = key(fact);
        let at =
            self.0.iter().position(|one| one.key == key && one.time.0.abs_diff(fact.time.0) <= occasion)?;
        Some(self.0.remove(at))
    }

    /// The lightest goes to make room, and of those the oldest.
    pub fn put(&mut self, moved: Moved) {
        if self.0.len() >= SIZE {
            let lightest =
                (0..self.0.len()).min_by(|&a, &b| self.0[a].harm.abs().total_cmp(&self.0[b].harm.abs()));
            self.0.remove(lightest.unwrap_or(0));
        }
        super::push(&mut self.0, moved);
    }
}
