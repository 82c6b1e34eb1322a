//! Sets of ids, by which a large world is stored a little at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{KindId, NpcId};

/// A world is saved in at most this many slices of each kind, so saving needs little memory...
const SLICES: u32 = 128;
/// ...unless a slice would hold fewer agents than this.
pub(crate) const SMALLEST_SLICE: u32 = 2048;
/// The indexes in each tooth of a comb.
const TOOTH: u32 = 64;

/// Short runs of indexes at even gaps. Every thread has some of each comb, so none of them stands idle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Comb {
    /// One less than the number of combs, which is a power of two.
    mask: u32,
    number: u32,
}

impl Comb {
    pub const WHOLE: Self = Self { mask: 0, number: 0 };

    #[inline]
    pub fn takes(self, index: u32) -> bool {
        (index / TOOTH) & self.mask == self.number
    }
}

/// The ids from `first` to `last` that a comb takes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Ids {
    first: NpcId,
    last: NpcId,
    pub comb: Comb,
}

impl Ids {
    pub const EVERYONE: Self = Self { first: NpcId(0), last: NpcId(u32::MAX), comb: Comb::WHOLE };

    #[inline]
    pub fn contains(self, id: NpcId) -> bool {
        self.comb.takes(id.index()) && (self.first..=self.last).contains(&id)
    }

    /// The indexes of `kind` that it spans.
    pub fn indexes(self, kind: KindId) -> Range<u32> {
        let (first, last) =
            (NpcId::new(kind, 0).max(self.first), NpcId::new(kind, NpcId::LIMIT).min(self.last));
        if first <= last { first.index()..last.index() + 1 } else { 0..0 }
    }
}

/// Cuts all ids of a kind that has had `count` agents into slices.
pub(crate) fn slices(kind: usize, count: u32) -> impl Iterator<Item = Ids> {
    let id = move |index: u32| NpcId::new(KindId(kind as u8), index);
    let combs = if count > SMALLEST_SLICE { 1 << (count / SMALLEST_SLICE).min(SLICES).ilog2() } else { 0 };
    let slice =
        move |number| Ids { first: id(0), last: id(count - 1), comb: Comb { mask: combs - 1, number } };
    // The last takes the letters to agents that never were, and all of a small kind.
    let rest =
        Ids { first: id(if combs > 0 { count } else { 0 }), last: id(NpcId::LIMIT), comb: Comb::WHOLE };
    (0..combs).map(slice).chain([rest])
}
