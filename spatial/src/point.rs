//! Positions and lengths in fixed point, so that distances are exact wherever they are measured.

use serde::{Deserialize, Serialize};

/// Grains in one unit of length.
pub(crate) const GRAINS: f64 = 16_384.0;

fn grains(units: f64) -> i32 {
    (units.clamp(-Length::MAX_UNITS, Length::MAX_UNITS) * GRAINS).round() as i32
}

/// A distance, held to 1/16,384 of a unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Length(pub(crate) i32);

impl Length {
    /// The longest length and the widest space. Twice this many units still fit an `i32` of grains.
    pub const MAX_UNITS: f64 = 60_000.0;

    /// A length of `units`, held between 0 and [`Self::MAX_UNITS`].
    pub fn new(units: f64) -> Self {
        Self(grains(units).max(0))
    }

    /// This length in units.
    pub fn units(self) -> f64 {
        f64::from(self.0) / GRAINS
    }

    #[inline]
    pub(crate) fn squared(self) -> i64 {
        i64::from(self.0) * i64::from(self.0)
    }
}

/// A position, held to 1/16,384 of a unit.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Point {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

impl Point {
    /// The previous position of a body that has just appeared: in range of nobody.
    pub(crate) const NOWHERE: Self = Self { x: i32::MIN, y: i32::MIN };

    /// The point nearest to (`x`, `y`).
    pub fn new(x: f64, y: f64) -> Self {
        Self { x: grains(x), y: grains(y) }
    }

    /// The first coordinate, in units.
    pub fn x(self) -> f64 {
        f64::from(self.x) / GRAINS
    }

    /// The second coordinate, in units.
    pub fn y(self) -> f64 {
        f64::from(self.y) / GRAINS
    }

    /// The squared straight distance in grains, taking no short cut across a seam.
    #[inline]
    pub(crate) fn gap_squared(self, other: Self) -> i64 {
        let (dx, dy) = (i64::from(other.x) - i64::from(self.x), i64::from(other.y) - i64::from(self.y));
        dx * dx + dy * dy
    }
}

impl std::fmt::Debug for Point {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "({}, {})", self.x(), self.y())
    }
}
