//! Which thread holds which mind and which body.

use std::ops::Range;

use townsfolk_spatial::{Point, Strips};

use crate::plan::Blueprint;
use crate::{KindId, NpcId};

#[derive(Clone, Copy)]
struct Split {
    founders: u32,
    each: u32,
}

/// Minds never move, so finding one is arithmetic. Founders are dealt out in runs, which keeps
/// neighbours together when they are numbered by home, and spawned agents are dealt in turn.
#[derive(Clone)]
pub(crate) struct Layout {
    pub shards: usize,
    pub regions: usize,
    pub strips: Strips,
    splits: [Split; KindId::LIMIT],
}

impl Layout {
    /// A trace or a graph needs everyone's look in one place, so it gets one region however many are asked for.
    pub fn new(blueprint: &Blueprint, shards: usize, regions: usize) -> Self {
        let regions = if blueprint.network.is_some() { 1 } else { regions };
        let splits = std::array::from_fn(|kind| {
            let founders = blueprint.kinds.get(kind).map_or(0, |kind| kind.founders());
            Split { founders, each: founders.div_ceil(shards as u32).max(1) }
        });
        Self { shards, regions, strips: Strips::new(blueprint.physics.space, regions), splits }
    }

    #[inline]
    pub fn shard(&self, id: NpcId) -> usize {
        let Split { founders, each } = self.splits[id.kind().index()];
        if id.index() < founders { (id.index() / each) as usize } else { id.index() as usize % self.shards }
    }

    pub fn founders(&self, kind: KindId, shard: usize) -> Range<u32> {
        let Split { founders, each } = self.splits[kind.index()];
        (shard as u32 * each).min(founders)..((shard as u32 + 1) * each).min(founders)
    }

    pub fn region(&self, at: Point) -> u16 {
        self.strips.owner(at) as u16
    }
}
