//! Communities followed from one partition of the same nodes to the next.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::Partition;

/// What befalls a community.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It is new, and no earlier one gave half of its members.
    Born,
    /// It is new, and half or more of its members come from the `other`.
    Split,
    /// It is gone, and half or more of its members are in the `other`.
    Merged,
    /// It is gone, and no later one has half of its members.
    Died,
}

/// A turn in the life of a community.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Turn {
    /// What happened.
    pub fate: Fate,
    /// To which lineage.
    pub community: u32,
    /// The lineage that it split from or merged into.
    pub other: Option<u32>,
    /// Its size: after it was born or split off, or before it merged or died.
    pub size: usize,
}

/// Gives each community a number that lasts. Two are the same when each is the other's largest overlap, and
/// that is half or more of either.
#[derive(Default)]
pub struct Lineages {
    last: Vec<Option<u32>>,
    /// The lineage and size of each community of the last partition that is followed.
    living: Vec<(u32, usize)>,
    count: u32,
}

/// For each community on one side, the one on the other that it overlaps most, and by how much.
fn closest(
    overlaps: impl Iterator<Item = (usize, usize, usize)>,
    count: usize,
) -> Vec<Option<(usize, usize)>> {
    let mut best = vec![None; count];
    overlaps.for_each(|(own, other, shared)| best[own] = best[own].max(Some((shared, Reverse(other)))));
    best.into_iter().map(|best| best.map(|(shared, Reverse(other))| (other, shared))).collect()
}

impl Lineages {
    /// A smaller community is not followed. Pairs come and go all the time.
    pub const SMALLEST: usize = 3;

    /// Takes the next partition. It gives the lineage of each community that is followed, and what has happened.
    pub fn step(&mut self, next: &Partition) -> (Vec<u32>, Vec<Turn>) {
        let sizes = &next.sizes[..next.sizes.partition_point(|&size| size >= Self::SMALLEST)];
        let mut overlaps: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        let moves = self.last.iter().zip(&next.communities).filter_map(|(old, new)| old.zip(*new));
        for pair in moves.map(|(old, new)| (old as usize, new as usize)) {
            if pair.0 < self.living.len() && pair.1 < sizes.len() {
                *overlaps.entry(pair).or_default() += 1;
            }
        }
        let heirs =
            closest(overlaps.iter().map(|(&(old, new), &shared)| (old, new, shared)), self.living.len());
        let parents = closest(overlaps.iter().map(|(&(old, new), &shared)| (new, old, shared)), sizes.len());

        let (mut lineages, mut turns) = (Vec::new(), Vec::new());
        for (new, (&size, parent)) in sizes.iter().zip(parents).enumerate() {
            let is_same = |&(old, shared): &(usize, usize)| {
                heirs[old] == Some((new, shared)) && 2 * shared >= size.min(self.living[old].1)
            };
            if let Some((old, _)) = parent.filter(is_same) {
                lineages.push(self.living[old].0);
                continue;
            }
            let other = parent.filter(|parent| 2 * parent.1 >= size).map(|(old, _)| self.living[old].0);
            let fate = if other.is_some() { Fate::Split } else { Fate::Born };
            turns.push(Turn { fate, community: self.count, other, size });
            lineages.push(self.count);
            self.count += 1;
        }
        for (&(community, size), heir) in self.living.iter().zip(heirs) {
            if heir.is_none_or(|(new, _)| lineages[new] != community) {
                let other = heir.filter(|heir| 2 * heir.1 >= size).map(|(new, _)| lineages[new]);
                turns.push(Turn {
                    fate: if other.is_some() { Fate::Merged } else { Fate::Died },
                    community,
                    other,
                    size,
                });
            }
        }
        self.last.clone_from(&next.communities);
        self.living = lineages.iter().copied().zip(sizes.iter().copied()).collect();
        (lineages, turns)
    }
}
