//! Which thread holds which mind and which body.

use std::sync::Arc;

use townsfolk_spatial::{Point, Strips};

use crate::plan::Blueprint;
use crate::{KindId, NpcId};

/// Founders are dealt out in blocks, of which a shard gets up to this many. So shares differ by about a hundredth...
const BLOCKS_A_SHARD: usize = 256;
/// ...unless there would be more than this many in all.
const MOST_BLOCKS: usize = 1 << 18;

/// How the founders of one kind are dealt out.
#[derive(Clone, Default)]
struct Deal {
    founders: u32,
    /// A block is those whose indexes agree above this many bits.
    shift: u32,
    /// The shard of each block.
    shards: Arc<[u16]>,
}

impl Deal {
    /// Each shard gets as many blocks, and those that start nearest to its own strip of the space.
    fn new(founders: u32, shards: usize, depth: &dyn Fn(u32) -> f64) -> Self {
        let most = (shards * BLOCKS_A_SHARD).min(MOST_BLOCKS) as u32;
        let shift = founders.div_ceil(most).next_power_of_two().ilog2();
        let block = |number: u32| (depth(number << shift), number as usize);
        let mut blocks: Vec<(f64, usize)> = (0..founders.div_ceil(1 << shift)).map(block).collect();
        blocks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut dealt = vec![0; blocks.len()];
        for (rank, &(_, block)) in blocks.iter().enumerate() {
            dealt[block] = (rank * shards / blocks.len()) as u16;
        }
        Self { founders, shift, shards: dealt.into() }
    }
}

/// The founders of one kind that one shard holds, each with a seat. Seats count from 0, in order of index.
pub(crate) struct Share {
    founders: u32,
    shift: u32,
    /// The first seat of each block, or `ELSEWHERE`.
    firsts: Vec<u32>,
    /// The blocks that it holds.
    own: Vec<u32>,
}

impl Share {
    /// Beyond every seat, and far enough from the end of a `u32` to add to.
    const ELSEWHERE: u32 = 1 << 31;

    /// How many it holds.
    pub fn len(&self) -> usize {
        let size = |block: &u32| (self.founders - (block << self.shift)).min(1 << self.shift) as usize;
        self.own.iter().map(size).sum()
    }

    /// The seat of an index. If that is not in this share, it is beyond the last seat.
    #[inline(always)]
    pub fn seat(&self, index: u32) -> usize {
        let first = self.firsts.get((index >> self.shift) as usize).copied().unwrap_or(Self::ELSEWHERE);
        (first + (index & ((1 << self.shift) - 1))) as usize
    }

    /// The index of whoever has a seat.
    #[inline]
    pub fn index(&self, seat: usize) -> u32 {
        self.own[seat >> self.shift] << self.shift | seat as u32 & ((1 << self.shift) - 1)
    }

    /// The first seat whose index is `index` or more.
    pub fn seats_before(&self, index: u32) -> usize {
        let whole = self.own.partition_point(|&block| block < index >> self.shift);
        let is_held = self.own.get(whole) == Some(&(index >> self.shift));
        if is_held { self.seat(index) } else { whole << self.shift }
    }
}

/// Minds never move, so finding one takes a small table. Founders go to the thread of the strip in which they start,
/// so most letters stay within a thread. Spawned agents are dealt in turn.
#[derive(Clone)]
pub(crate) struct Layout {
    pub shards: usize,
    pub regions: usize,
    pub strips: Strips,
    deals: [Deal; KindId::LIMIT],
}

impl Layout {
    /// A trace or a graph needs everyone's look in one place, so it gets one region however many are asked for.
    pub fn new(blueprint: &Blueprint, shards: usize, regions: usize) -> Self {
        let regions = if blueprint.network.is_some() { 1 } else { regions };
        let mut deals: [Deal; KindId::LIMIT] = Default::default();
        for ((deal, kind), depth) in deals.iter_mut().zip(&blueprint.kinds).zip(&blueprint.depths) {
            *deal = Deal::new(kind.founders(), shards, depth);
        }
        Self { shards, regions, strips: Strips::new(blueprint.physics.space, regions), deals }
    }

    #[inline]
    pub fn shard(&self, id: NpcId) -> usize {
        let (Deal { founders, shift, shards }, index) = (&self.deals[id.kind().index()], id.index());
        if index < *founders {
            shards[(index >> shift) as usize].into()
        } else {
            index as usize % self.shards
        }
    }

    pub fn share(&self, kind: KindId, shard: usize) -> Share {
        let Deal { founders, shift, shards } = self.deals[kind.index()].clone();
        let (mut firsts, mut own) = (vec![Share::ELSEWHERE; shards.len()], Vec::new());
        for block in (0..shards.len()).filter(|&block| usize::from(shards[block]) == shard) {
            firsts[block] = (own.len() as u32) << shift;
            own.push(block as u32);
        }
        Share { founders, shift, firsts, own }
    }

    /// No shard holds more founders of one kind than this.
    pub fn largest_share(&self) -> usize {
        self.deals.iter().map(|deal| deal.shards.len().div_ceil(self.shards) << deal.shift).max().unwrap_or(0)
    }

    pub fn region(&self, at: Point) -> u16 {
        self.strips.owner(at) as u16
    }
}
