//! Places: where they are, what they lie within, and the ways between them.

use std::f32::consts::TAU;

use rand::RngExt;
use townsfolk_runtime::{Map, Point, Rng, Space};

/// How many spots are drawn in a place before its centre is taken.
const TRIES: usize = 8;

/// The ground that a place covers around its centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// A disc of this radius.
    Disc(f64),
    /// A rectangle that reaches this far along each axis.
    Box([f64; 2]),
}

impl Shape {
    /// The radius of the largest disc within it.
    pub fn radius(self) -> f64 {
        match self {
            Self::Disc(radius) => radius,
            Self::Box([across, down]) => across.min(down),
        }
    }

    fn area(self) -> f64 {
        match self {
            Self::Disc(radius) => std::f64::consts::PI * radius * radius,
            Self::Box([across, down]) => 4.0 * across * down,
        }
    }

    /// An offset from its centre, drawn evenly.
    pub fn draw(self, rng: &mut Rng) -> [f64; 2] {
        match self {
            Self::Disc(radius) => {
                let (distance, (sin, cos)) =
                    (radius * rng.random::<f64>().sqrt(), libm::sincosf(rng.random::<f32>() * TAU));
                [distance * f64::from(cos), distance * f64::from(sin)]
            }
            // Short of the far edges, which belong to the next cells.
            Self::Box(half) => half.map(|half| half * 0.999 * (2.0 * rng.random::<f64>() - 1.0)),
        }
    }

    /// A spot in it to which there is a way `from` a point, or else its centre.
    pub fn spot(self, centre: Point, from: Point, map: Option<&Map>, rng: &mut Rng) -> Point {
        let spots =
            (0..TRIES).map(|_| self.draw(rng)).map(|[x, y]| Point::new(centre.x() + x, centre.y() + y));
        { spots }
            .find(|spot| map.is_none_or(|map| map.joins(from.cell(), spot.cell()).is_ok()))
            .unwrap_or(centre)
    }
}

/// A named part of the ground.
#[derive(Clone, Debug)]
pub struct Place {
    /// What people call it. Several places can have one name.
    pub name: String,
    /// What sort of place it is.
    pub kind: String,
    /// Its centre, in the first district.
    pub centre: Point,
    /// What it covers.
    pub shape: Shape,
    /// The place that it is a part of.
    pub within: Option<u16>,
    /// How well it is lit, from 0 to 1, if that does not follow the sky.
    pub light: Option<f32>,
    /// Its temperature, humidity and altitude.
    pub climate: [f32; 3],
    /// The places that it borders on, with the ticks that the way there takes.
    pub borders: Vec<(u16, u32)>,
}

/// Copies of one map with its places and objects, in rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Districts {
    /// How many lie side by side, and how many one below another.
    pub across: [u32; 2],
    /// The width and height of each.
    pub size: [f64; 2],
}

impl Default for Districts {
    fn default() -> Self {
        Self { across: [1; 2], size: [f64::MAX; 2] }
    }
}

impl Districts {
    /// How many there are.
    pub fn count(&self) -> u32 {
        self.across[0] * self.across[1]
    }

    /// The number of the one that holds a point.
    pub fn of(&self, at: Point) -> u32 {
        let along = |axis: usize, at: f64| ((at / self.size[axis]) as u32).min(self.across[axis] - 1);
        along(1, at.y()) * self.across[0] + along(0, at.x())
    }

    /// The top left corner of one.
    fn corner(&self, district: u32) -> [f64; 2] {
        [
            f64::from(district % self.across[0]) * self.size[0],
            f64::from(district / self.across[0]) * self.size[1],
        ]
    }

    /// Where a point of the first district is in another.
    pub fn copy(&self, at: Point, district: u32) -> Point {
        let [x, y] = self.corner(district);
        Point::new(at.x() + x, at.y() + y)
    }

    /// Where a point of any district is in the first.
    pub fn original(&self, at: Point) -> Point {
        let [x, y] = self.corner(self.of(at));
        Point::new(at.x() - x, at.y() - y)
    }

    /// Those that share a side with one.
    pub fn beside(&self, district: u32) -> impl Iterator<Item = u32> {
        let ([columns, rows], x, y) = (self.across, district % self.across[0], district / self.across[0]);
        let sides = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
        sides.into_iter().filter(move |&(x, y)| x < columns && y < rows).map(move |(x, y)| y * columns + x)
    }
}

/// The places of a world. Each district has them all.
#[derive(Debug, Default)]
pub struct Atlas {
    /// The places, by number.
    pub places: Vec<Place>,
    /// The districts.
    pub districts: Districts,
}

impl Atlas {
    /// The number of the smallest place that holds a point.
    pub fn place_at(&self, at: Point, space: &Space) -> Option<u16> {
        let at = self.districts.original(at);
        let (x, y) = (at.x(), at.y());
        let holding = (0..=u16::MAX).zip(&self.places).filter(|(_, place)| match place.shape {
            Shape::Disc(radius) => space.distance(at, place.centre) <= radius,
            Shape::Box([across, down]) => {
                (x - place.centre.x()).abs() <= across && (y - place.centre.y()).abs() <= down
            }
        });
        holding.min_by(|a, b| a.1.shape.area().total_cmp(&b.1.shape.area())).map(|found| found.0)
    }

    /// A place, and each that it lies within.
    pub fn outward(&self, place: u16) -> impl Iterator<Item = &Place> {
        let get = |place: u16| self.places.get(usize::from(place));
        std::iter::successors(get(place), move |inner| get(inner.within?))
    }

    /// Whether a place is `outer`, or lies within that.
    pub fn is_within(&self, place: u16, outer: u16) -> bool {
        std::iter::successors(Some(place), |&inner| self.places[usize::from(inner)].within)
            .any(|place| place == outer)
    }

    /// The first border to cross on the quickest way between two places, if borders join them.
    pub fn first_border(&self, from: u16, to: u16) -> Option<(u16, u32)> {
        let borders = |place: u16| self.places[usize::from(place)].borders.iter().copied();
        let onward = |&place: &u16| borders(place).map(|(next, ticks)| (next, u64::from(ticks)));
        let (way, _) = pathfinding::directed::dijkstra::dijkstra(&from, onward, |&place| place == to)?;
        borders(from).find(|border| way.get(1) == Some(&border.0))
    }
}
