//! What reaches an NPC of something that happens, after Carter (2010).

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Area, Filter, Map, NpcId, Point, Space};

use crate::{Fact, looks};

/// A distance is held to 1/16,384 of a unit and a range as an `f32`; the edge is within it.
const EDGE: f64 = 1e-3;

/// Something that is happening, as it reaches those around.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scene {
    /// What is happening.
    pub fact: Arc<Fact>,
    /// How far it is seen in full light, by an NPC that has no sight radius of its own.
    pub visible: f32,
    /// The share of that distance within which a witness misses nothing.
    pub clear: f32,
    /// How far it is heard in the open.
    pub noise: f32,
    /// How far its smell has spread, by way of open ground.
    pub smell: f32,
    /// The number of the [effects](crate::rulebook::Conduct::touches) that it has on one who touches it.
    pub touch: Option<u16>,
    /// The guardians about, if a witness should run to one.
    pub guardians: Vec<(NpcId, Point)>,
}

impl Scene {
    /// How near one must be to touch a thing. So near, it is seen whichever way one faces.
    pub const REACH: f64 = 1.0;
    /// The usual share of the range of an action or an event within which a witness misses nothing.
    pub const CLEAR: f32 = 0.5;

    /// One that can only be seen, and is seen whole.
    pub fn seen(fact: Arc<Fact>, visible: f32) -> Self {
        Self { fact, visible, clear: 1.0, noise: 0.0, smell: 0.0, touch: None, guardians: Vec::new() }
    }

    /// Those who might sense it, if none sees further than `furthest`. With no place, it is at the caller's body.
    pub fn area(&self, at: Option<Point>, furthest: f64) -> Area {
        let unseen = f64::from(self.noise.max(self.smell)).max(self.touch.map_or(0.0, |_| Self::REACH));
        let radius = furthest.max(unseen);
        let area =
            at.map_or(Area::here(radius), |at| Area::around(at, radius)).only(Filter::ANY.with(looks::NPC));
        if unseen > 0.0 { area.through_walls() } else { area }
    }
}

/// How a scene was sensed, from the fullest account to the barest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sense {
    /// Seen from near.
    Sight,
    /// Seen from far.
    Glimpse,
    /// Touched, unseen.
    Touch,
    /// Heard, unseen.
    Hearing,
    /// Only smelt.
    Smell,
}

/// How NPCs sense.
#[derive(Clone, Copy, Debug)]
pub struct Senses {
    /// The cosine of half the field of view.
    pub cone: f32,
    /// The light at night, from 0 to 1.
    pub night: f32,
    /// The hours of sunrise and sunset.
    pub daylight: [f32; 2],
    /// The share of its range that a sound keeps behind walls.
    pub muffle: f32,
    /// The share of that range within which it wakes a sleeper.
    pub wakes: f32,
}

/// Where an NPC is when a scene reaches it.
#[derive(Clone, Copy)]
pub(crate) struct Vantage<'a> {
    pub at: Point,
    pub here: Point,
    pub facing: [f32; 2],
    pub space: &'a Space,
    pub map: Option<&'a Map>,
}

impl Vantage<'_> {
    fn is_within(&self, range: f64) -> bool {
        range > 0.0 && self.space.distance(self.here, self.at) <= range + EDGE
    }

    fn is_clear(&self) -> bool {
        self.map.is_none_or(|map| map.is_clear(self.here, self.at))
    }

    pub fn touches(&self) -> bool {
        self.is_within(Scene::REACH) && self.is_clear()
    }
}

impl Senses {
    /// Eyes all round, and no night.
    pub const PLAIN: Self = Self { cone: -1.0, night: 1.0, daylight: [6.0, 20.0], muffle: 0.5, wakes: 0.5 };

    /// The light of the sky. Dawn and dusk take an hour.
    pub fn sky(&self, hour: f32) -> f32 {
        let day = ((hour - self.daylight[0]).min(self.daylight[1] - hour) + 0.5).clamp(0.0, 1.0);
        self.night + (1.0 - self.night) * day
    }

    fn hears(&self, range: f32, from: &Vantage<'_>) -> bool {
        from.is_within(range.into()) && (from.is_within((range * self.muffle).into()) || from.is_clear())
    }

    pub(crate) fn wakes(&self, scene: &Scene, from: &Vantage<'_>) -> bool {
        self.hears(scene.noise * self.wakes, from)
    }

    fn faces(&self, from: &Vantage<'_>) -> bool {
        let ([dx, dy], [fx, fy]) = (from.space.toward(from.here, from.at), from.facing.map(f64::from));
        self.cone <= -1.0
            || from.is_within(Scene::REACH)
            || dx * fx + dy * fy >= f64::from(self.cone) * (dx * dx + dy * dy).sqrt()
    }

    /// The fullest way in which one who sees as far as `sight` senses a scene.
    pub(crate) fn perceive(&self, scene: &Scene, sight: f64, from: &Vantage<'_>) -> Option<Sense> {
        let distance = from.space.distance(from.here, from.at);
        let is_short = |map: &Map| {
            map.route(from.at.cell(), from.here.cell()).is_ok_and(|way| way.length() <= scene.smell.into())
        };
        if distance <= sight + EDGE && self.faces(from) && from.is_clear() {
            Some(if distance <= sight * f64::from(scene.clear) + EDGE {
                Sense::Sight
            } else {
                Sense::Glimpse
            })
        } else if scene.touch.is_some() && from.touches() {
            Some(Sense::Touch)
        } else if self.hears(scene.noise, from) {
            Some(Sense::Hearing)
        } else {
            (from.is_within(scene.smell.into()) && (from.is_clear() || from.map.is_some_and(is_short)))
                .then_some(Sense::Smell)
        }
    }
}
