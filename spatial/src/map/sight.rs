//! Lines of sight, in whole grains, so that they are the same both ways and on every machine.

use super::Map;
use crate::Point;
use crate::point::GRAINS;

impl Map {
    /// Whether the straight line between two points meets no wall. It does not slip between two
    /// walls that touch at a corner.
    #[inline]
    pub fn is_clear(&self, from: Point, to: Point) -> bool {
        let (top, bottom) = if from.y <= to.y { (from, to) } else { (to, from) };
        let (first, last) = (top.cell(), bottom.cell());
        if !self.is_open(first) || !self.is_open(last) {
            return false;
        }
        let is_open = |one: i32, other: i32, row: i32| {
            self.rows.open_until(one.min(other), one.max(other), row) > one.max(other)
        };
        // Most lines have no wall anywhere near.
        if (first.y..=last.y).all(|row| is_open(first.x, last.x, row)) {
            return true;
        }
        let (grains, mut column) = (GRAINS as i64, first.x);
        let (run, rise) = (i64::from(bottom.x - top.x), i64::from(bottom.y - top.y));
        for row in first.y..last.y {
            let down = i64::from(row + 1) * grains - i64::from(top.y);
            let leaves = ((i64::from(top.x) * rise + run * down) / (rise * grains)) as i32;
            if !is_open(column, leaves, row) {
                return false;
            }
            column = leaves;
        }
        is_open(column, last.x, last.y)
    }
}
