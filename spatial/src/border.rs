//! How a space is cut into regions, and what crosses between them.

use std::ops::RangeInclusive;

use multiversion::multiversion;

use crate::bodies::{Bodies, Ghost};
use crate::{Body, BodyId, Length, Point, Space};

/// A space cut into horizontal strips of equal height, one for each region.
#[derive(Clone, Copy, Debug)]
pub struct Strips {
    space: Space,
    count: usize,
    height: i32,
}

impl Strips {
    /// Cuts `space` into `count` strips.
    pub fn new(space: Space, count: usize) -> Self {
        let count = count.max(1);
        Self { space, count, height: space.height / count as i32 + 1 }
    }

    /// The region that holds a body at `point`.
    pub fn owner(&self, point: Point) -> usize {
        self.at(self.space.contain(point).y)
    }

    /// Whether a circle reaches into `region`.
    pub fn touches(&self, region: usize, centre: Point, radius: Length) -> bool {
        let mut images = self.space.images(self.space.contain(centre), radius);
        images.any(|image| self.near(image.y, radius).contains(&region))
    }

    fn at(&self, y: i32) -> usize {
        ((y.max(0) / self.height) as usize).min(self.count - 1)
    }

    fn near(&self, y: i32, reach: Length) -> RangeInclusive<usize> {
        self.at(y.saturating_sub(reach.0))..=self.at(y.saturating_add(reach.0))
    }

    /// The coordinates within which a body concerns no other region and no seam.
    fn interior(&self, region: usize, reach: Length) -> [RangeInclusive<i32>; 2] {
        let Space { width, height, wrap } = self.space;
        let inset = |low: i32, high: i32, guard_low: bool, guard_high: bool| {
            (if guard_low { low + reach.0 + 1 } else { low })..=(if guard_high {
                high - reach.0 - 1
            } else {
                high
            })
        };
        let top = region as i32 * self.height;
        let bottom = (top + self.height).min(height);
        [inset(0, width, wrap, wrap), inset(top, bottom, wrap || region > 0, wrap || region + 1 < self.count)]
    }
}

/// What one region sends another after moving its bodies.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Border {
    /// Bodies that now belong to the receiver, each with its previous position.
    pub(crate) migrants: Vec<(BodyId, Body, Point)>,
    /// Bodies within the contact radius of the receiver's strip.
    pub(crate) ghosts: Vec<Ghost>,
}

impl AsMut<Border> for Border {
    fn as_mut(&mut self) -> &mut Border {
        self
    }
}

/// Fills `borders`, one for each region, and gives up the bodies that have left region `own`.
pub(crate) fn export(
    bodies: &mut Bodies,
    strips: &Strips,
    own: usize,
    radius: Length,
    borders: &mut [impl AsMut<Border>],
    mut moved: impl FnMut(BodyId, usize),
) {
    // From the last slot down, so that a removal never moves a body that is still to be seen.
    for slot in outside(&bodies.x, &bodies.y, strips.interior(own, radius)).into_iter().rev() {
        let (id, at, before, look) =
            (bodies.id[slot], bodies.at(slot), bodies.before[slot], bodies.look[slot]);
        let owner = strips.at(at.y);
        for image in strips.space.images(at, radius) {
            for region in strips.near(image.y, radius).filter(|&region| region != owner || image != at) {
                borders[region].as_mut().ghosts.push(Ghost { id, at: image, before, look });
            }
        }
        if owner != own {
            borders[owner].as_mut().migrants.push((id, bodies.get(slot), before));
            bodies.swap_remove(slot);
            moved(id, owner);
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn outside(x: &[i32], y: &[i32], interior: [RangeInclusive<i32>; 2]) -> Vec<usize> {
    let [(left, right), (top, bottom)] = interior.map(RangeInclusive::into_inner);
    let is_outside = |x: i32, y: i32| (x < left) | (x > right) | (y < top) | (y > bottom);
    let mut slots = Vec::new();
    for (block, (x, y)) in x.chunks(32).zip(y.chunks(32)).enumerate() {
        let mut any = false;
        for (&x, &y) in x.iter().zip(y) {
            any |= is_outside(x, y);
        }
        if any {
            slots.extend((0..x.len()).filter(|&i| is_outside(x[i], y[i])).map(|i| block * 32 + i));
        }
    }
    slots
}
