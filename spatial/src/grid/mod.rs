//! The grid index: positions counting-sorted by cell, rebuilt at every tick.
//!
//! Rows are at least twice the contact radius high, so a contact circle touches two of them, and in
//! each its candidates are one run of entries. The cells are fitted to the bodies for speed alone:
//! no result depends on them.

pub(crate) mod glance;
mod lanes;

use std::ops::Range;

use multiversion::multiversion;

use self::lanes::LANES;
use crate::{Length, Point};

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
        for entry in self.runs(centre, radius).flatten() {
            if centre.gap_squared(self.point(entry)) <= radius.squared() {
                visit(self.slots[entry]);
            }
        }
    }

    /// Writes the slot of every other body within `radius` of the one in `slot` to the start of
    /// `near`, which must have room for every candidate, and returns how many there are.
    pub fn around(&self, slot: u32, radius: Length, near: &mut [u32]) -> usize {
        let (centre, mut found) = (self.point(self.entries[slot as usize] as usize), 0);
        for run in self.runs(centre, radius) {
            for ((&x, &y), &other) in
                self.x[run.clone()].iter().zip(&self.y[run.clone()]).zip(&self.slots[run])
            {
                near[found] = other;
                found +=
                    usize::from((centre.gap_squared(Point { x, y }) <= radius.squared()) & (other != slot));
            }
        }
        found
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn extent(values: &[i32]) -> (i32, i32) {
    let first = values.first().copied().unwrap_or(0);
    let (mut low, mut high) = (first, first);
    for &value in values {
        (low, high) = (low.min(value), high.max(value));
    }
    (low, high)
}

#[multiversion(targets("x86_64+avx2"))]
fn locate(across: Axis, down: Axis, columns: u32, x: &[i32], y: &[i32], cells: &mut [u32]) {
    for ((cell, &x), &y) in cells.iter_mut().zip(x).zip(y) {
        *cell = down.cell(y).wrapping_mul(columns).wrapping_add(across.cell(x));
    }
}
