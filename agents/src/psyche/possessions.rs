//! What only changes hands by agreement: items and relationships.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use townsfolk_runtime::{NpcId, Serial};

use super::Psyche;
use crate::Renaming;
use crate::rulebook::{Rulebook, Sort};

/// Items by number, each with how many.
pub type Goods = SmallVec<[(u16, u64); 1]>;

/// One side of a relationship.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Pact {
    pub other: NpcId,
    pub bond: u8,
    /// The agreement that began it, so that word of the end of an older one does not end it.
    id: Serial,
}

impl Pact {
    /// One that no exchange of this world began. Both sides name it alike.
    fn given(me: NpcId, other: NpcId, bond: u8) -> Self {
        Self { other, bond, id: Serial { creator: me.min(other), number: u32::MAX } }
    }

    pub fn starting(me: NpcId, book: &Rulebook) -> ThinVec<Self> {
        let mut pacts = ThinVec::new();
        for (bond, declared) in (0..=u8::MAX).zip(&book.bonds) {
            let Sort::Relationship { pairs, .. } = &declared.sort else { continue };
            let own =
                pairs[pairs.partition_point(|pair| pair[0] < me)..].iter().take_while(|pair| pair[0] == me);
            pacts.extend(own.map(|&[_, other]| Self::given(me, other, bond)));
        }
        pacts
    }
}

impl Psyche {
    pub(super) fn inherit_possessions(&mut self, me: NpcId, old: &Self, renaming: &Renaming<'_>) {
        self.stock.retain(|held| renaming.items.is_new(held.0));
        self.take_in(
            &old.belongings().filter_map(|(item, count)| Some((renaming.items.get(item)?, count))).collect(),
        );
        self.pacts.retain(|pact| renaming.is_new(pact.other) || renaming.bonds.is_new(pact.bond));
        let kept = old.pacts().filter_map(|(bond, other)| {
            Some(Pact::given(me, renaming.agent(other)?, renaming.bonds.get(bond)?))
        });
        self.pacts.extend(kept);
    }

    /// How many of an item it has.
    #[inline]
    pub fn stock(&self, item: u16) -> u64 {
        self.stock.iter().find(|held| held.0 == item).map_or(0, |held| held.1)
    }

    /// Each item that it has any of, with how many.
    pub fn belongings(&self) -> impl Iterator<Item = (u16, u64)> {
        self.stock.iter().copied()
    }

    pub(crate) fn can_spare(&self, goods: impl Iterator<Item = (u16, u64)> + Clone) -> bool {
        let asked = |item: u16| goods.clone().filter(|other| other.0 == item).map(|other| other.1).sum();
        goods.clone().all(|(item, _)| self.stock(item) >= asked(item))
    }

    pub(crate) fn take_in(&mut self, goods: &Goods) {
        for &(item, count) in goods.iter().filter(|goods| goods.1 > 0) {
            match self.stock.iter_mut().find(|held| held.0 == item) {
                Some(held) => held.1 = held.1.saturating_add(count),
                None => {
                    self.stock.reserve_exact(1);
                    self.stock.push((item, count));
                }
            }
        }
    }

    /// Takes `goods` out of its stock, or as many as it has, and gives what it took.
    pub(crate) fn take_out(&mut self, goods: &Goods) -> Goods {
        let take = |&(item, count): &(u16, u64)| {
            let held = self.stock.iter_mut().find(|held| held.0 == item)?;
            let count = count.min(held.1);
            held.1 -= count;
            (count > 0).then_some((item, count))
        };
        let taken = goods.iter().filter_map(take).collect();
        self.stock.retain(|held| held.1 > 0);
        taken
    }

    /// Whether it has a relationship with `other`.
    #[inline]
    pub fn has_pact(&self, other: NpcId, bond: u8) -> bool {
        self.pact(other, bond).is_some()
    }

    pub(crate) fn pact(&self, other: NpcId, bond: u8) -> Option<Serial> {
        self.pacts.iter().find(|pact| (pact.other, pact.bond) == (other, bond)).map(|pact| pact.id)
    }

    /// Each relationship that it has, with whom.
    pub fn pacts(&self) -> impl Iterator<Item = (u8, NpcId)> {
        self.pacts.iter().map(|pact| (pact.bond, pact.other))
    }

    pub(crate) fn has_room_for(&self, other: NpcId, bond: u8, book: &Rulebook) -> bool {
        let others = self.pacts.iter().filter(|pact| pact.bond == bond && pact.other != other).count();
        matches!(book.bonds.get(usize::from(bond)).map(|bond| &bond.sort), Some(&Sort::Relationship { limit, .. }) if others < limit)
    }

    /// Begins or ends its side of a relationship, and gives the agreement that it had before.
    pub(crate) fn set_pact(&mut self, other: NpcId, bond: u8, id: Option<Serial>) -> Option<Serial> {
        let old = self.pact(other, bond);
        self.pacts.retain(|pact| (pact.other, pact.bond) != (other, bond));
        id.into_iter().for_each(|id| super::push(&mut self.pacts, Pact { other, bond, id }));
        old
    }
}
