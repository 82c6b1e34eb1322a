//! Hangouts: the places where NPCs spend part of each day.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Point, Space};

/// The number of a hangout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlaceId(pub u16);

impl PlaceId {
    /// No hangout. Every lower number can name one.
    pub const NONE: Self = Self(u16::MAX);
}

/// The hangouts of a world, or of each of its districts, and when NPCs go to them. Times are in ticks.
#[derive(Debug, Default)]
pub struct Hangouts {
    /// The centre and radius of each.
    places: Vec<(Point, f64)>,
    /// The places in each square of `side` units, which holds about one.
    squares: BTreeMap<(i32, i32), Vec<PlaceId>>,
    side: f64,
    /// The length of a day.
    pub day: u32,
    /// When in the day NPCs set out, and when they go home.
    pub hours: [u32; 2],
    /// How often one moves to another spot in its hangout.
    pub mingle: u32,
    /// Among how many of the hangouts nearest to its home it chooses.
    pub choices: usize,
    /// How strongly friends draw it to where they were last seen.
    pub pull: f32,
}

impl Hangouts {
    /// Hangouts with these centres and radii. The other fields are still to be set.
    pub fn new(places: Vec<(Point, f64)>, space: &Space) -> Self {
        let [width, height] = space.size();
        let count = places.len().max(1) as f64;
        let mut hangouts =
            Self { side: (width * height / count).sqrt().max(width.max(height) / count), ..Self::default() };
        for (id, place) in (0..).map(PlaceId).zip(&places) {
            hangouts.squares.entry(hangouts.square(place.0)).or_default().push(id);
        }
        Self { places, ..hangouts }
    }

    fn square(&self, at: Point) -> (i32, i32) {
        ((at.y() / self.side) as i32, (at.x() / self.side) as i32)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The centre and radius of a hangout.
    pub fn get(&self, place: PlaceId) -> Option<(Point, f64)> {
        self.places.get(usize::from(place.0)).copied()
    }

    /// The `count` hangouts nearest to a point, nearest first.
    pub fn near(&self, at: Point, count: usize) -> Vec<PlaceId> {
        let (count, (row, column), mut reach) = (count.min(self.places.len()), self.square(at), 2);
        loop {
            let squares = (row - reach..=row + reach)
                .flat_map(|row| self.squares.range((row, column - reach)..=(row, column + reach)));
            let gap = |centre: Point| {
                (centre.x() - at.x()) * (centre.x() - at.x()) + (centre.y() - at.y()) * (centre.y() - at.y())
            };
            let mut found: Vec<(f64, PlaceId)> = squares
                .flat_map(|(_, ids)| ids)
                .map(|&id| (gap(self.places[usize::from(id.0)].0), id))
                .collect();
            // Beyond this, a square that was not searched could hold a nearer one.
            let sure = f64::from(reach) * self.side;
            found.retain(|&(gap, _)| gap <= sure * sure);
            if found.len() >= count {
                found.sort_by(|a, b| a.0.total_cmp(&b.0));
                return found.into_iter().take(count).map(|(_, id)| id).collect();
            }
            reach += reach / 2;
        }
    }
}
