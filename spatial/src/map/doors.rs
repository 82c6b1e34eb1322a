//! Doors, which join enclosures.

use std::collections::{BTreeMap, BTreeSet};

use super::Cell;
use super::enclosures::Enclosures;

/// For each enclosure, its doors: their near and far cells, and the enclosure beyond.
#[derive(Default)]
pub(super) struct Doors(BTreeMap<u32, Vec<([Cell; 2], u32)>>);

impl Doors {
    /// Both cells of each door must be open.
    pub fn new(doors: &[[Cell; 2]], enclosures: &Enclosures) -> Self {
        let mut exits = BTreeMap::<u32, Vec<_>>::new();
        for [near, far] in doors.iter().flat_map(|&[one, other]| [[one, other], [other, one]]) {
            exits.entry(enclosures.of(near)).or_default().push(([near, far], enclosures.of(far)));
        }
        Self(exits)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Of the doors out of `here` that leave the fewest more to pass on the way to `there`, the nearest.
    pub fn toward(&self, from: Cell, here: u32, there: u32) -> Option<[Cell; 2]> {
        let (own, mut ring, mut seen) =
            (self.0.get(&here)?, BTreeSet::from([there]), BTreeSet::from([there]));
        while !ring.is_empty() {
            let onward = own.iter().filter(|door| ring.contains(&door.1)).map(|door| door.0);
            if let Some(door) = onward.min_by_key(|door| door[0].gap_squared(from)) {
                return Some(door);
            }
            let beyond =
                ring.iter().filter_map(|enclosure| self.0.get(enclosure)).flatten().map(|door| door.1);
            ring = beyond.filter(|&enclosure| seen.insert(enclosure)).collect();
        }
        None
    }
}
