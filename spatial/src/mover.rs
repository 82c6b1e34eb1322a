//! Bodies that something outside moves, such as a game engine.
//!
//! Such a body keeps its gait, which then says where it wishes to go, and takes only the steps that it is
//! [put](crate::Order::Put) through.

use serde::{Deserialize, Serialize};

use crate::bodies::Bodies;
use crate::point::GRAINS;
use crate::{Body, Look, Physics, Point, Subscription, motion};

/// Such a body has arrived when it is put within this many grains of its goal.
pub(crate) const NEAR_ENOUGH: i64 = GRAINS as i64 / 2;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mover {
    /// Its own gait.
    #[default]
    Gait,
    /// Something outside. It still meets whoever is near.
    Outside,
    /// Something outside, which also says whom it meets. It shows no look and notices nobody.
    Apart,
}

/// Whether a body is halted, and its [`Mover`], in one byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Grip(u8);

impl Grip {
    #[inline]
    pub fn is_free(self) -> bool {
        self.0 == 0
    }

    pub fn is_halted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn halt(&mut self, is_halted: bool) {
        self.0 = self.0 & !1 | u8::from(is_halted);
    }

    #[inline]
    pub fn mover(self) -> Mover {
        match self.0 >> 1 {
            0 => Mover::Gait,
            1 => Mover::Outside,
            _ => Mover::Apart,
        }
    }
}

impl Bodies {
    #[inline]
    pub fn is_driven(&self, slot: usize) -> bool {
        self.grip[slot].mover() != Mover::Gait
    }

    /// The look and the subscription that a body has asked for, though one that is apart shows neither.
    pub fn guise(&self, slot: usize) -> (Look, Subscription) {
        let hidden = (!self.apart.is_empty()).then(|| self.apart.get(&self.id[slot]).copied());
        hidden.flatten().unwrap_or((self.look[slot], self.subscription[slot]))
    }

    #[inline]
    pub fn guise_mut(&mut self, slot: usize) -> (&mut Look, &mut Subscription) {
        match (!self.apart.is_empty()).then(|| self.apart.get_mut(&self.id[slot])).flatten() {
            Some((look, subscription)) => (look, subscription),
            None => (&mut self.look[slot], &mut self.subscription[slot]),
        }
    }

    /// Moves a body's look and subscription out of the columns if it is apart, and back if it is not.
    pub fn veil(&mut self, slot: usize) {
        let guise = self.guise(slot);
        (self.look[slot], self.subscription[slot]) = if self.grip[slot].mover() == Mover::Apart {
            self.apart.insert(self.id[slot], guise);
            (Look::default(), Subscription::NOBODY)
        } else {
            self.apart.remove(&self.id[slot]);
            guise
        };
    }
}

/// Gives a body another mover. A step that it was put through and has yet to take is taken now.
pub(crate) fn hand_over(bodies: &mut Bodies, slot: usize, physics: &Physics, mover: Mover) {
    if bodies.is_driven(slot) {
        let (at, step) = (bodies.at(slot), f64::from(bodies.step[slot]) / GRAINS);
        let [x, y] = [bodies.dx[slot], bodies.dy[slot]].map(|along| f64::from(along) * step);
        let to = physics.space.contain(Point::new(at.x() + x, at.y() + y));
        if physics.map.as_ref().is_none_or(|map| map.is_open(to.cell())) {
            bodies.place(slot, to);
        }
    }
    bodies.grip[slot] = Grip(bodies.grip[slot].0 & 1 | (mover as u8) << 1);
    bodies.step[slot] = 0.0;
    bodies.drop_path(slot);
    bodies.veil(slot);
}

/// Makes the next tick's step end at `to`, so that the body enters contacts as one that walks does. Tells
/// whether one step can go that far.
pub(crate) fn put(bodies: &mut Bodies, slot: usize, physics: &Physics, to: Point) -> bool {
    let longest = (Body::MAX_STEP * GRAINS).min(f64::from(physics.space.width.min(physics.space.height)));
    let distance = motion::face(bodies, slot, physics.space, to);
    bodies.step[slot] = if distance <= longest { distance as f32 } else { 0.0 };
    distance <= longest
}
