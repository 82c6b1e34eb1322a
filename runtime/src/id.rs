//! Names for agents and for what they make. None is ever reused.

use std::fmt;

use serde::{Deserialize, Serialize};
use townsfolk_spatial::BodyId;

const INDEX_BITS: u32 = 27;

/// A kind of agent, numbered in the order in which the kinds were added to the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct KindId(pub u8);

impl KindId {
    /// How many kinds one world can hold.
    pub const LIMIT: usize = 1 << (32 - INDEX_BITS);

    pub(crate) fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// An agent: its kind, and its number within the kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NpcId(pub(crate) u32);

impl NpcId {
    /// How many agents of one kind a world can ever have had.
    pub const LIMIT: u32 = (1 << INDEX_BITS) - 1;

    /// Agent number `index` of `kind`.
    #[inline]
    pub const fn new(kind: KindId, index: u32) -> Self {
        Self((kind.0 as u32) << INDEX_BITS | index & Self::LIMIT)
    }

    /// The id that has these [bits](Self::bits).
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// Its kind.
    #[inline]
    pub const fn kind(self) -> KindId {
        KindId((self.0 >> INDEX_BITS) as u8)
    }

    /// Both parts as one number.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.0
    }

    /// Its number within the kind.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0 & Self::LIMIT
    }
}

impl From<NpcId> for BodyId {
    #[inline]
    fn from(id: NpcId) -> Self {
        Self(id.0)
    }
}

impl From<BodyId> for NpcId {
    #[inline]
    fn from(id: BodyId) -> Self {
        Self(id.0)
    }
}

impl fmt::Display for NpcId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "k{}n{}", self.kind().0, self.index())
    }
}

impl fmt::Debug for NpcId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Names a letter, a fact, a conversation or anything else that an agent makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Serial {
    /// Who made it.
    pub creator: NpcId,
    /// The creator's own counter.
    pub number: u32,
}

impl Serial {
    /// Both parts as one number.
    #[inline]
    pub const fn bits(self) -> u64 {
        (self.creator.0 as u64) << 32 | self.number as u64
    }
}

impl std::str::FromStr for Serial {
    type Err = &'static str;

    /// Reads what it prints as.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = || {
            let (kind, rest) = text.strip_prefix('k')?.split_once('n')?;
            let (index, number) = rest.split_once('s')?;
            let kind = kind.parse().ok().filter(|&kind| usize::from(kind) < KindId::LIMIT)?;
            let index = index.parse().ok().filter(|&index| index <= NpcId::LIMIT)?;
            Some(Self { creator: NpcId::new(KindId(kind), index), number: number.parse().ok()? })
        };
        parts().ok_or("this is no id such as k0n12s7")
    }
}

impl fmt::Display for Serial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s{}", self.creator, self.number)
    }
}
