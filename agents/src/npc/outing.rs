//! Each day an NPC may spend some hours at a hangout. Its ties steer which, and that is what makes
//! communities: the regulars of a place, whom nothing assigned there.

use std::f32::consts::TAU;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Gait, Order, Point, Tick};

use super::{Cx, Npc, Wait};
use crate::topics::roulette;
use crate::{PlaceId, counted};

/// NPCs set out over the first this much of the hours, and not all in one tick.
const STAGGER: f64 = 0.1;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Outing {
    pub home: Point,
    chance: f32,
    /// The hangout that it is at, or is walking to.
    place: PlaceId,
    has_arrived: bool,
    until: Tick,
}

impl Outing {
    pub fn new(home: Point, chance: f32) -> Self {
        Self { home, chance, place: PlaceId::NONE, has_arrived: false, until: Tick(0) }
    }

    pub fn arrive(&mut self) {
        self.has_arrived = true;
    }

    /// The hangout that it is in.
    pub fn here(&self) -> PlaceId {
        if self.has_arrived { self.place } else { PlaceId::NONE }
    }
}

impl Npc {
    /// Sets a timer for the next day's hours that have not yet begun.
    pub(super) fn plan_outing(&mut self, cx: &mut Cx<'_>) {
        let hangouts = &cx.rules().hangouts;
        if hangouts.is_empty() || self.outing.chance == 0.0 {
            return;
        }
        let [from, until] = hangouts.hours;
        let dawn = Tick(cx.now().since(Tick(from)).div_ceil(hangouts.day).saturating_mul(hangouts.day));
        let delay = (f64::from(until - from) * STAGGER * cx.rng().random::<f64>()) as u32;
        self.outing.until = dawn.after(until);
        cx.wake_at(Wait::Outing, dawn.after(from).after(delay));
    }

    pub(super) fn go_on_with_outing(&mut self, cx: &mut Cx<'_>) {
        let (hangouts, is_over) = (&cx.rules().hangouts, cx.now() >= self.outing.until);
        if self.outing.place == PlaceId::NONE && !is_over && cx.chance(self.outing.chance) {
            (self.outing.place, self.outing.has_arrived) = (self.choose_hangout(cx), false);
            cx.count(counted::OUTINGS);
        }
        let Some((centre, radius)) = hangouts.get(self.outing.place).filter(|_| !is_over) else {
            if std::mem::replace(&mut self.outing.place, PlaceId::NONE) != PlaceId::NONE
                && self.errand.is_none()
            {
                self.resume_routine(self.outing.home, cx);
            }
            return self.plan_outing(cx);
        };
        if self.errand.is_none() {
            let (distance, (sin, cos)) =
                (radius * cx.rng().random::<f64>().sqrt(), libm::sincosf(cx.rng().random::<f32>() * TAU));
            let spot =
                Point::new(centre.x() + distance * f64::from(cos), centre.y() + distance * f64::from(sin));
            cx.order(Order::Gait(Gait::GoTo(spot)));
        }
        cx.wake_at(Wait::Outing, cx.now().after(hangouts.mingle).min(self.outing.until));
    }

    /// Each hangout near home weighs 1, and more by the square of the friendship last seen there.
    fn choose_hangout(&self, cx: &mut Cx<'_>) -> PlaceId {
        let rules = cx.rules();
        let places = rules.hangouts.near(self.outing.home, rules.hangouts.choices);
        let ties =
            self.ties.iter(cx.now(), &rules.ties).filter(|tie| rules.ties.seek_friends && tie.level > 0.0);
        let weight = |&place: &PlaceId| {
            let draw = rules.hangouts.pull
                * ties.clone().filter(|tie| tie.seen == place).map(|tie| tie.level).sum::<f32>();
            1.0 + draw * draw
        };
        let weights: Vec<f32> = places.iter().map(weight).collect();
        roulette(weights.iter().copied(), cx.rng()).map_or(PlaceId::NONE, |at| places[at])
    }

    /// Takes up its own gait again, from the point at which it left it.
    pub(super) fn resume_routine(&self, from: Point, cx: &mut Cx<'_>) {
        let gait = match &self.routine.0 {
            Gait::Stand => Gait::GoTo(from),
            Gait::Patrol { route, .. } => {
                let distance = |stop: usize| cx.space().distance(from, route[stop]);
                let nearest = (0..route.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                Gait::Patrol { route: route.clone(), next: nearest.unwrap_or(0) as u32 }
            }
            gait => gait.clone(),
        };
        cx.order(Order::Gait(gait));
    }
}
