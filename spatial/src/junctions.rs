//! Streets: junctions joined in four directions, at each of which a walker turns at random.

use std::collections::BTreeMap;

use crate::{Point, Space};

/// Up (toward y = 0), right, down and left.
pub type Ways = [bool; 4];

/// A junction allows a way along which there is no other junction.
#[derive(Debug, PartialEq, Eq)]
pub struct DeadEnd {
    /// Its index in the list that was given.
    pub junction: usize,
    /// The index of the way, or `None` if it was left to allow every way and has none.
    pub way: Option<usize>,
}

/// Junctions, each with those that its ways lead to.
#[derive(Debug, Default)]
pub struct Junctions {
    /// By row, and then from left to right.
    places: Vec<Point>,
    exits: Vec<Vec<u32>>,
}

impl Junctions {
    /// Joins each junction to the nearest along each of its ways. One with no ways given allows all
    /// that lead anywhere.
    pub fn new(given: &[(Point, Option<Ways>)]) -> Result<Self, DeadEnd> {
        let by_row: BTreeMap<(i32, i32), usize> =
            given.iter().enumerate().map(|(at, (p, _))| ((p.y, p.x), at)).collect();
        let places: Vec<Point> = by_row.keys().map(|&(y, x)| Point { x, y }).collect();
        let mut next = vec![[None; 4]; places.len()];
        let mut above = BTreeMap::new();
        for (at, place) in places.iter().enumerate() {
            if let Some(up) = above.insert(place.x, at) {
                (next[at][0], next[up][2]) = (Some(up as u32), Some(at as u32));
            }
            if at > 0 && places[at - 1].y == place.y {
                (next[at][3], next[at - 1][1]) = (Some(at as u32 - 1), Some(at as u32));
            }
        }
        let exits = |(&junction, next): (&usize, [Option<u32>; 4])| {
            let ways = given[junction].1.unwrap_or(next.map(|exit| exit.is_some()));
            let allowed = (0..4)
                .filter(|&way| ways[way])
                .map(|way| next[way].ok_or(DeadEnd { junction, way: Some(way) }));
            let exits: Vec<u32> = allowed.collect::<Result<_, _>>()?;
            if exits.is_empty() { Err(DeadEnd { junction, way: None }) } else { Ok(exits) }
        };
        Ok(Self { exits: by_row.values().zip(next).map(exits).collect::<Result<_, _>>()?, places })
    }

    /// Straight streets about `spacing` units apart, and at least two each way.
    pub fn grid(space: &Space, spacing: f64) -> Result<Self, DeadEnd> {
        let [across, down] = space.size().map(|side| {
            let count = (side / spacing).round().max(2.0);
            (0..count as u32).map(move |street| (f64::from(street) + 0.5) * side / count)
        });
        Self::new(
            &down.flat_map(|y| across.clone().map(move |x| (Point::new(x, y), None))).collect::<Vec<_>>(),
        )
    }

    /// The junction nearest to a point within the nearest row, and where it is.
    pub fn near(&self, to: Point) -> Option<(u32, Point)> {
        let around = |at: usize, within: std::ops::Range<usize>| {
            (at.saturating_sub(1)..=at).filter(move |at| within.contains(at))
        };
        let (places, below) = (&self.places, self.places.partition_point(|place| place.y < to.y));
        let y = around(below, 0..places.len()).map(|at| places[at].y).min_by_key(|y| y.abs_diff(to.y))?;
        let row = places.partition_point(|place| place.y < y)..places.partition_point(|place| place.y <= y);
        let right = places.partition_point(|place| (place.y, place.x) < (y, to.x));
        around(right, row).min_by_key(|&at| places[at].x.abs_diff(to.x)).map(|at| (at as u32, places[at]))
    }

    pub(crate) fn place(&self, junction: u32) -> Option<Point> {
        self.places.get(junction as usize).copied()
    }

    /// The junction to walk to from `junction`, for a uniform `draw`.
    pub(crate) fn exit(&self, junction: u32, draw: u32) -> u32 {
        self.exits
            .get(junction as usize)
            .map_or(junction, |exits| exits[((u64::from(draw) * exits.len() as u64) >> 32) as usize])
    }
}
