//! Whom a body notices when more are in range than it can attend to.
//!
//! At each tick all bodies stand in one seeded circular order, and a body notices the first few in
//! range that follow it. That is fair, and it depends on neither cells nor regions. It also lets a
//! search stop early, so the work grows with the size of a crowd and not with its square.

use std::ops::Range;

use crate::bodies::Bodies;
use crate::grid::Grid;
use crate::hash::{Purpose, salt, shuffle};
use crate::{Physics, Point};

#[derive(Clone, Copy)]
struct Member {
    /// Row and column, in cells as wide as the radius.
    cell: (i32, i32),
    rank: u32,
    at: Point,
    slot: u32,
}

/// Moves those that the body in `slot` notices to the front of `near`, the slots in its range.
pub(crate) fn thin(near: &mut [u32], slot: usize, bodies: &Bodies, physics: &Physics, tick: u32) {
    let salt = salt(physics.seed, Purpose::Crowd, tick);
    let rank = |slot: usize| shuffle(salt, bodies.id[slot].0);
    let own = rank(slot);
    near.select_nth_unstable_by_key(physics.crowd, |&other| rank(other as usize).wrapping_sub(own));
}

/// Calls `noticed` for each of `askers`, the slots with too many candidates to test them all.
pub(crate) fn search(
    askers: &[u32],
    grid: &Grid,
    bodies: &Bodies,
    physics: &Physics,
    tick: u32,
    mut noticed: impl FnMut(usize, &[u32], bool),
) {
    let (salt, side) = (salt(physics.seed, Purpose::Crowd, tick), physics.radius.0.max(1));
    let by_cell = |slots: &mut dyn Iterator<Item = u32>| {
        let member = |slot: u32| {
            let at = bodies.at(slot as usize);
            let rank = shuffle(salt, bodies.id[slot as usize].0);
            Member { cell: (at.y.div_euclid(side), at.x.div_euclid(side)), rank, at, slot }
        };
        let mut members: Vec<Member> = slots.map(member).collect();
        members.sort_unstable_by_key(|member| (member.cell, member.rank));
        members
    };
    let runs = merged(askers.iter().flat_map(|&slot| grid.runs(bodies.at(slot as usize), physics.radius)));
    let members = by_cell(&mut runs.into_iter().flatten().map(|entry| grid.slots[entry]));
    let askers = by_cell(&mut askers.iter().copied());

    let (mut pool, mut near) = (Vec::new(), vec![0; physics.crowd + 1]);
    for askers in askers.chunk_by(|a, b| a.cell == b.cell) {
        let (row, column) = askers[0].cell;
        pool.clear();
        for row in row - 1..=row + 1 {
            let from = |column: i32| members.partition_point(|member| member.cell < (row, column));
            pool.extend_from_slice(&members[from(column - 1)..from(column + 2)]);
        }
        // The stable sort merges the nine sorted cells.
        pool.sort_by_key(|member| member.rank);
        for asker in askers {
            let (earlier, later) = pool.split_at(pool.partition_point(|member| member.rank <= asker.rank));
            let mut found = 0;
            for other in later.iter().chain(earlier) {
                near[found] = other.slot;
                let in_range = asker.at.gap_squared(other.at) <= physics.radius.squared();
                found += usize::from(in_range & (other.slot != asker.slot));
                if found > physics.crowd {
                    break;
                }
            }
            noticed(asker.slot as usize, &near[..found.min(physics.crowd)], found > physics.crowd);
        }
    }
}

/// The union of `runs`, as runs that do not overlap.
fn merged(runs: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = runs.collect();
    runs.sort_unstable_by_key(|run| run.start);
    runs.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    runs
}
