//! The first look around a body: sixteen candidates tested with no branch on the data. In a sparse
//! town that is all that most bodies need.

use multiversion::multiversion;
use multiversion::target::match_target;

use super::Grid;
use super::lanes::{self, LANES};
use crate::{Length, Point};

/// Bodies looked around at a time: one for each bit of a [`Members`].
pub(crate) const BLOCK: usize = u64::BITS as usize;

/// A set of offsets into a block, or of lanes. Sets stay in registers, where a list would be
/// written at addresses that depend on the data, which holds up the loads that follow.
#[derive(Clone, Copy)]
pub(crate) struct Members(pub u64);

impl Iterator for Members {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lowest = (self.0 != 0).then(|| self.0.trailing_zeros() as usize % BLOCK);
        self.0 &= self.0.wrapping_sub(1);
        lowest
    }
}

/// The candidates of one body that may be in range.
#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    /// The first entry of each of its two runs.
    runs: [u32; 2],
    /// A bit for each lane of the two runs, or all ones if a run is longer than the lanes.
    near: u32,
}

impl Glance {
    pub const MOST: usize = 2 * LANES;

    /// Whether there were more candidates than a glance takes in.
    #[inline(always)]
    pub fn overflows(&self) -> bool {
        self.near == u32::MAX
    }

    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = usize> {
        Members(self.near.into()).map(|lane| self.runs[lane / LANES % 2] as usize + lane % LANES)
    }
}

/// Those of a block who saw one other and those who saw more. Each makes a predictable loop.
pub(crate) struct Seen {
    pub lone: Members,
    pub several: Members,
}

/// Looks around the `askers` among the bodies at `x` and `y`, which start at slot `first`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
pub(crate) fn glance(
    grid: &Grid,
    first: usize,
    x: &[i32],
    y: &[i32],
    askers: Members,
    radius: Length,
    glances: &mut [Glance; BLOCK],
) -> Seen {
    let (mut lefts, mut rights) = ([0; BLOCK], [0; BLOCK]);
    let Grid { across, down, columns, .. } = *grid;
    for (((left, right), &x), &y) in lefts.iter_mut().zip(&mut rights).zip(x).zip(y) {
        let row = down.cell(y.wrapping_sub(radius.0)).wrapping_mul(columns);
        *left = row.wrapping_add(across.cell(x.wrapping_sub(radius.0)));
        *right = row.wrapping_add(across.cell(x.wrapping_add(radius.0))).wrapping_add(1);
    }

    // The limit leaves room for the rounding of `f32`. Whatever passes is tested again exactly.
    let limit = radius.squared() as f32 * 1.0001;
    let (y, entries) = (&y[..x.len()], &grid.entries[first..][..x.len()]);
    let lower = &grid.starts[columns as usize..];
    let (upper, xs, ys) = (&grid.starts[..lower.len()], &grid.x[..], &grid.y[..grid.x.len()]);
    let (mut any, mut several) = (0, 0);
    for offset in askers {
        let (left, right, own) = (lefts[offset] as usize, rights[offset] as usize, entries[offset]);
        let runs = [upper[left], lower[left]];
        let lengths = [upper[right].wrapping_sub(runs[0]), lower[right].wrapping_sub(runs[1])];
        let (at, mut near) = (Point { x: x[offset], y: y[offset] }, 0);
        for run in 0..2 {
            let (xs, ys) = (lanes::from(xs, runs[run]), lanes::from(ys, runs[run]));
            let inside = match_target! {
                "x86_64+avx2" => lanes::near_avx2(xs, ys, at, limit),
                _ => lanes::near(xs, ys, at, limit),
            };
            near |= (inside & 1u32.wrapping_shl(lengths[run]).wrapping_sub(1)) << (run * LANES);
        }
        let own_lane =
            own.wrapping_sub(if own < runs[1] { runs[0] } else { runs[1].wrapping_sub(LANES as u32) });
        let near = if lengths[0].max(lengths[1]) > LANES as u32 {
            u32::MAX
        } else {
            near & !1u32.wrapping_shl(own_lane)
        };
        glances[offset] = Glance { runs, near };
        any |= u64::from(near != 0) << offset;
        several |= u64::from(near & near.wrapping_sub(1) != 0) << offset;
    }
    Seen { lone: Members(any & !several), several: Members(several) }
}
