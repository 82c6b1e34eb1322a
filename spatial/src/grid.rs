//! The grid index: positions counting-sorted by cell, rebuilt at every tick.
//!
//! Rows are at least twice the contact radius high, so a contact circle touches two of them, and in
//! each its candidates are one run of entries. The cells are fitted to the bodies for speed alone:
//! no result depends on them.

use std::ops::Range;

use multiversion::multiversion;
use wide::{f32x8, i32x8};

use crate::{Length, Point};

/// Entries tested at once.
pub(crate) const LANES: usize = 8;

/// Maps coordinates to cells along one axis, with a multiplication in place of a division.
#[derive(Clone, Copy, Default)]
struct Axis {
    low: i32,
    high: i32,
    scale: u32,
}

impl Axis {
    /// An axis over `low..=high` whose cells are at least `side` grains long.
    fn new(low: i32, high: i32, side: f64) -> Self {
        Self { low, high, scale: (f64::from(u32::MAX) / side.max(1.0)) as u32 }
    }

    #[inline(always)]
    fn cell(self, v: i32) -> u32 {
        let along = v.max(self.low).min(self.high).wrapping_sub(self.low) as u32;
        ((u64::from(along) * u64::from(self.scale)) >> 32) as u32
    }

    fn cells(self) -> u32 {
        self.cell(self.high) + 1
    }
}

/// The candidates of one body that may be in range, when each of its two runs fits the lanes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Glance {
    pub slot: u32,
    /// The first entry of each run.
    pub runs: [u32; 2],
    /// A bit for each lane of the two runs, or [`Glance::TOO_MANY`].
    pub near: u32,
}

impl Glance {
    pub const TOO_MANY: u32 = u32::MAX;
}

#[derive(Default)]
pub(crate) struct Grid {
    across: Axis,
    down: Axis,
    columns: u32,
    /// Cell `c` holds the entries `starts[c]..starts[c + 1]`. An empty row follows the last.
    starts: Vec<u32>,
    /// By entry, and padded so that a full set of lanes can be read from any.
    x: Vec<i32>,
    y: Vec<i32>,
    /// The slot of each entry.
    pub slots: Vec<u32>,
    /// The entry of each slot.
    entries: Vec<u32>,
}

impl Grid {
    pub fn rebuild(&mut self, x: &[i32], y: &[i32], radius: Length) {
        let n = x.len();
        self.fit(extent(x), extent(y), n, radius);
        self.starts.clear();
        self.starts.resize((self.columns * (self.down.cells() + 1)) as usize + 2, 0);
        self.x.resize(n + LANES, 0);
        self.y.resize(n + LANES, 0);
        self.slots.resize(n, 0);
        self.entries.resize(n, 0);
        locate(self.across, self.down, self.columns, x, y, &mut self.entries);

        let starts = &mut self.starts[..];
        for &cell in &self.entries {
            starts[cell as usize + 2] += 1;
        }
        let mut sum = 0;
        for start in starts.iter_mut() {
            sum += *start;
            *start = sum;
        }
        let (sorted_x, sorted_y, slots) = (&mut self.x[..n], &mut self.y[..n], &mut self.slots[..n]);
        for (slot, ((cell, &x), &y)) in self.entries.iter_mut().zip(x).zip(y).enumerate() {
            let next = &mut starts[*cell as usize + 1];
            let entry = *next as usize;
            (*cell, *next) = (*next, *next + 1);
            (sorted_x[entry], sorted_y[entry], slots[entry]) = (x, y, slot as u32);
        }
    }

    /// Chooses about one cell for each body, over the rectangle that the bodies take up.
    fn fit(&mut self, (left, right): (i32, i32), (top, bottom): (i32, i32), n: usize, radius: Length) {
        let (width, height) = (f64::from(right) - f64::from(left), f64::from(bottom) - f64::from(top));
        let (n, radius) = (n.max(1) as f64, f64::from(radius.0));
        let square = (width * height / n).sqrt();
        self.down = Axis::new(top, bottom, (2.0 * radius + 1.0).max(square / 2.0).max(height / n));
        let rows = f64::from(self.down.cells());
        self.across = Axis::new(left, right, (width * rows / n).max(radius / 2.0));
        self.columns = self.across.cells();
    }

    /// For each row that the square around `centre` touches, its run of entries.
    #[inline]
    pub fn runs(&self, centre: Point, radius: Length) -> impl Iterator<Item = Range<usize>> {
        let span = |axis: Axis, v: i32| {
            (axis.cell(v.saturating_sub(radius.0)), axis.cell(v.saturating_add(radius.0)))
        };
        let ((first, last), (top, bottom)) = (span(self.across, centre.x), span(self.down, centre.y));
        (top..bottom + 1).map(move |row| {
            let start = |column: u32| self.starts[(row * self.columns + column) as usize] as usize;
            start(first)..start(last + 1)
        })
    }

    #[inline]
    pub fn point(&self, entry: usize) -> Point {
        Point { x: self.x[entry], y: self.y[entry] }
    }

    /// Visits the slot of every body within `radius` of `centre`.
    #[inline]
    pub fn within(&self, centre: Point, radius: Length, mut visit: impl FnMut(u32)) {
        let circle = Circle::new(centre, loose(radius));
        for run in self.runs(centre, radius) {
            for start in run.clone().step_by(LANES) {
                let mut near = circle.test(self, start, (run.end - start) as u32);
                while near != 0 {
                    let entry = start + near.trailing_zeros() as usize;
                    near &= near - 1;
                    if centre.gap_squared(self.point(entry)) <= radius.squared() {
                        visit(self.slots[entry]);
                    }
                }
            }
        }
    }

    /// Looks around each body of `slots`, and returns a glance for each that may have company.
    /// Nothing here branches on the data, which is what makes a sparse town cheap.
    pub fn glance<'a>(&self, slots: &[u32], radius: Length, glances: &'a mut [Glance]) -> &'a [Glance] {
        let found = glance(self, slots, radius, glances);
        &glances[..found]
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn glance(grid: &Grid, slots: &[u32], radius: Length, glances: &mut [Glance]) -> usize {
    let (limit, columns, starts) = (loose(radius), grid.columns as usize, &grid.starts[..]);
    let mut found = 0;
    for &slot in slots {
        let own = grid.entries[slot as usize];
        let at = grid.point(own as usize);
        let row = grid.down.cell(at.y - radius.0) as usize * columns;
        let first = row + grid.across.cell(at.x - radius.0) as usize;
        let last = row + grid.across.cell(at.x + radius.0) as usize + 1;
        let runs = [starts[first], starts[first + columns]];
        let lengths = [starts[last] - runs[0], starts[last + columns] - runs[1]];

        let circle = Circle::new(at, limit);
        let near = circle.test(grid, runs[0] as usize, lengths[0])
            | circle.test(grid, runs[1] as usize, lengths[1]) << LANES;
        let own_lane = if own < runs[1] { own - runs[0] } else { own - runs[1] + LANES as u32 };
        let near = near & !1u32.wrapping_shl(own_lane);
        let near = if lengths[0].max(lengths[1]) > LANES as u32 { Glance::TOO_MANY } else { near };
        glances[found] = Glance { slot, runs, near };
        found += usize::from(near != 0);
    }
    found
}

/// The squared radius with room for the rounding of `f32`. Whatever passes is tested again exactly.
fn loose(radius: Length) -> f32 {
    radius.squared() as f32 * 1.0001
}

struct Circle {
    x: i32x8,
    y: i32x8,
    limit: f32x8,
}

impl Circle {
    #[inline(always)]
    fn new(centre: Point, limit: f32) -> Self {
        Self { x: i32x8::splat(centre.x), y: i32x8::splat(centre.y), limit: f32x8::splat(limit) }
    }

    /// A bit for each of the `count` entries from `start`, up to the lanes, that may be inside.
    #[inline(always)]
    fn test(&self, grid: &Grid, start: usize, count: u32) -> u32 {
        let lanes =
            |column: &[i32]| i32x8::from_array(*column[start..].first_chunk().expect("columns are padded"));
        let (dx, dy) = ((lanes(&grid.x) - self.x).round_float(), (lanes(&grid.y) - self.y).round_float());
        (dx * dx + dy * dy).simd_le(self.limit).to_bitmask() & ((1 << count.min(LANES as u32)) - 1)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn extent(values: &[i32]) -> (i32, i32) {
    let first = values.first().copied().unwrap_or(0);
    values.iter().fold((first, first), |(low, high), &v| (low.min(v), high.max(v)))
}

#[multiversion(targets("x86_64+avx2"))]
fn locate(across: Axis, down: Axis, columns: u32, x: &[i32], y: &[i32], cells: &mut [u32]) {
    for ((cell, &x), &y) in cells.iter_mut().zip(x).zip(y) {
        *cell = down.cell(y).wrapping_mul(columns).wrapping_add(across.cell(x));
    }
}
