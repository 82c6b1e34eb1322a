//! The rectangle that bodies live in.

use crate::point::{GRAINS, Length, Point};

/// A rectangle from (0, 0), either bounded by walls or wrapped into a torus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) wrap: bool,
}

impl Space {
    /// A space of `width` by `height` units, each at most [`Length::MAX_UNITS`].
    pub fn new(width: f64, height: f64, wrap: bool) -> Self {
        Self { width: Length::new(width).0.max(1), height: Length::new(height).0.max(1), wrap }
    }

    /// Width and height in units.
    pub fn size(&self) -> [f64; 2] {
        [Length(self.width).units(), Length(self.height).units()]
    }

    /// Whether a body that leaves on one side comes back on the other.
    pub fn wraps(&self) -> bool {
        self.wrap
    }

    /// `point` brought inside: wrapped around, or moved to the nearest wall.
    #[inline(always)]
    pub fn contain(&self, point: Point) -> Point {
        let fit = |v: i32, side: i32| match v {
            _ if (0..side).contains(&v) => v,
            _ if self.wrap => v.rem_euclid(side),
            _ => v.clamp(0, side),
        };
        Point { x: fit(point.x, self.width), y: fit(point.y, self.height) }
    }

    /// The length in units of the shortest way between two points.
    pub fn distance(&self, from: Point, to: Point) -> f64 {
        (self.distance_squared(self.contain(from), self.contain(to)) as f64).sqrt() / GRAINS
    }

    /// The shortest way between two points, in units along each axis.
    pub fn toward(&self, from: Point, to: Point) -> [f64; 2] {
        self.offset(self.contain(from), self.contain(to)).map(|along| along as f64 / GRAINS)
    }

    /// The shortest way between two points inside the space, in grains.
    #[inline]
    pub(crate) fn offset(&self, from: Point, to: Point) -> [i64; 2] {
        let along = |from: i32, to: i32, side: i32| {
            let (gap, side) = (i64::from(to) - i64::from(from), i64::from(side));
            if self.wrap && 2 * gap.abs() > side { gap - gap.signum() * side } else { gap }
        };
        [along(from.x, to.x, self.width), along(from.y, to.y, self.height)]
    }

    #[inline]
    pub(crate) fn distance_squared(&self, from: Point, to: Point) -> i64 {
        let [dx, dy] = self.offset(from, to);
        dx * dx + dy * dy
    }

    /// `point`, then each copy of it beyond a seam that lies within `reach` of the rectangle.
    pub(crate) fn images(&self, point: Point, reach: Length) -> impl Iterator<Item = Point> + use<> {
        let wrap = self.wrap;
        let along = move |v: i32, side: i32| {
            let beyond = (wrap && v <= reach.0).then(|| v + side);
            let before = (wrap && v >= side - reach.0).then(|| v - side);
            [Some(v), beyond, before].into_iter().flatten()
        };
        let height = self.height;
        along(point.x, self.width).flat_map(move |x| along(point.y, height).map(move |y| Point { x, y }))
    }

    /// Whether a circle of `radius` is too small to meet itself around the torus.
    pub fn fits(&self, radius: Length) -> bool {
        !self.wrap || i64::from(radius.0) * 2 < i64::from(self.width.min(self.height))
    }
}
