//! One body as plain data: the form in which it is made, sent between regions and stored.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::mover::Grip;
use crate::{Junctions, Length, Look, Mover, Point, Subscription};

/// Names a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(pub u32);

/// How a body moves until it is told otherwise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Gait {
    /// Stays where it is.
    #[default]
    Stand,
    /// Walks on, turning at random and bouncing off walls.
    Wander {
        /// The largest turn in a tick of one second, in radians. It scales with the square root of
        /// the tick, so that paths look alike at any tick, up to a quarter circle.
        turn: f32,
    },
    /// Walks to a point, reports its arrival and stands. This gait and those below go around walls.
    GoTo(Point),
    /// Walks from point to point in a loop.
    Patrol {
        /// The stops.
        route: Arc<[Point]>,
        /// The stop that it is heading for.
        next: u32,
    },
    /// Walks the space's [junctions](crate::Junctions), taking a random allowed way at each.
    Junctions {
        /// The junction that it is heading for.
        next: u32,
    },
    /// Walks toward where another body was a tick ago, and stands while that body is near or gone.
    Follow {
        /// Whom it follows.
        leader: BodyId,
        /// How near is near enough.
        within: Length,
    },
}

impl Gait {
    /// Wandering with turns of up to half a radian a second.
    pub const WANDER: Self = Self::Wander { turn: 0.5 };

    /// A patrol that heads for the first stop.
    pub fn patrol(route: impl Into<Arc<[Point]>>) -> Self {
        Self::Patrol { route: route.into(), next: 0 }
    }

    /// The point that it is heading for, if it has a fixed one.
    #[inline]
    pub fn goal(&self, junctions: &Junctions) -> Option<Point> {
        match self {
            Self::GoTo(goal) => Some(*goal),
            &Self::Junctions { next } => junctions.place(next),
            Self::Patrol { route, next } => Some(route[(*next as usize).checked_rem(route.len())?]),
            _ => None,
        }
    }

    /// Following `leader` to `within` so many units.
    pub fn follow(leader: impl Into<BodyId>, within: f64) -> Self {
        Self::Follow { leader: leader.into(), within: Length::new(within) }
    }
}

/// A change to a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Order {
    /// Take up another gait.
    Gait(Gait),
    /// Walk at so many units a second.
    Speed(f32),
    /// Stand still, keeping the gait for later.
    Halt,
    /// Go on with the gait after a halt.
    Proceed,
    /// Appear at a point, and enter contact with whoever is there.
    Teleport(Point),
    /// Show another look.
    Look(Look),
    /// Ask for other contacts.
    Subscribe(Subscription),
    /// Be moved by something else.
    HandTo(Mover),
    /// Be at a point after the next tick. This is for a body that is moved from outside; others ignore it.
    Put(Point),
}

/// What an onlooker needs to draw a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Where it is.
    pub at: Point,
    /// Units a second along each axis, in the coming tick.
    pub velocity: [f32; 2],
    /// What it shows, or would show if it were not [apart](Mover::Apart).
    pub look: Look,
    /// What moves it.
    pub mover: Mover,
}

/// The straight piece that a body is walking.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stride {
    /// Grains a tick.
    pub step: f32,
    /// Ticks until it must be steered again, or 0 for never.
    pub left: u32,
}

/// A position, a way of moving, a look and a subscription.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// Where it is.
    pub at: Point,
    /// Units a second.
    pub speed: f32,
    /// How it moves.
    pub gait: Gait,
    pub(crate) grip: Grip,
    /// What others see.
    pub look: Look,
    /// Which contacts it wants.
    pub subscription: Subscription,
    pub(crate) heading: [f32; 2],
    /// `None` until a region has steered it.
    pub(crate) stride: Option<Stride>,
    /// Whether it has appeared here since the last tick.
    pub(crate) fresh: bool,
    /// The waypoints that it has yet to pass, the next last.
    pub(crate) path: Vec<Point>,
}

impl Body {
    /// The most units that a body covers in one tick, whatever its speed.
    pub const MAX_STEP: f64 = 250.0;

    /// A body that stands at a point, with a speed of 1 and no subscription.
    pub fn at(at: Point) -> Self {
        Self {
            at,
            speed: 1.0,
            gait: Gait::Stand,
            grip: Grip::default(),
            look: Look::default(),
            subscription: Subscription::NOBODY,
            heading: [1.0, 0.0],
            stride: None,
            fresh: true,
            path: Vec::new(),
        }
    }

    /// Whether its gait is suspended.
    pub fn is_halted(&self) -> bool {
        self.grip.is_halted()
    }

    /// What moves it.
    pub fn mover(&self) -> Mover {
        self.grip.mover()
    }

    /// The same, with a gait and a speed in units a second.
    pub fn moving(self, gait: Gait, speed: f32) -> Self {
        Self { gait, speed, stride: None, path: Vec::new(), ..self }
    }

    /// The same, turned `radians` from the x axis.
    pub fn facing(self, radians: f32) -> Self {
        let (sin, cos) = libm::sincosf(radians);
        Self { heading: [cos, sin], stride: None, ..self }
    }

    /// The same, showing `look`.
    pub fn showing(self, look: Look) -> Self {
        Self { look, ..self }
    }

    /// The same, with a subscription.
    pub fn subscribed(self, subscription: Subscription) -> Self {
        Self { subscription, ..self }
    }
}
