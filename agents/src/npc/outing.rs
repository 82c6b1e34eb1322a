//! Each day an NPC may spend some hours at a hangout. Its ties steer which, and that is what makes
//! communities: the regulars of a place, whom nothing assigned there.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Gait, Order, Point, Tick};

use super::ruling::Terms;
use super::{Condition, Cx, Npc, Wait};
use crate::reasoning::phrase;
use crate::rulebook::{Cue, Given};
use crate::topics::roulette;
use crate::{PlaceId, Reasoning, Shape, Weighed, counted};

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

    /// Whether it has yet to arrive, if it is out.
    pub fn is_on_its_way(&self) -> Option<bool> {
        (self.place != PlaceId::NONE).then_some(!self.has_arrived)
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
        let (time, opens) = (cx.now().after(cx.rules().book.opens), cx.rules().book.opens);
        // A run that opens within the hours sends NPCs out at once.
        let is_open = cx.now() == Tick(0) && time.0 < until;
        let dawn = if is_open {
            Tick(0)
        } else {
            Tick(time.since(Tick(from)).div_ceil(hangouts.day).saturating_mul(hangouts.day))
        };
        let at = |time: u32| {
            if dawn.after(time) == Tick::NEVER {
                Tick::NEVER
            } else {
                Tick(dawn.after(time).since(Tick(opens)))
            }
        };
        let delay = (f64::from(until - from) * STAGGER * cx.rng().random::<f64>()) as u32;
        self.outing.until = at(until);
        cx.wake_at(Wait::Outing, at(from).after(delay));
    }

    pub(super) fn go_on_with_outing(&mut self, cx: &mut Cx<'_>) {
        let (hangouts, is_over) = (&cx.rules().hangouts, cx.now() >= self.outing.until);
        if self.outing.place == PlaceId::NONE && !is_over && cx.chance(self.outing.chance) {
            (self.outing.place, self.outing.has_arrived) = (self.choose_hangout(cx), false);
            cx.count(counted::OUTINGS);
        }
        let Some((centre, radius)) = self.hangout(self.outing.place, cx).filter(|_| !is_over) else {
            if std::mem::replace(&mut self.outing.place, PlaceId::NONE) != PlaceId::NONE
                && self.is_at_liberty()
            {
                self.resume_routine(self.outing.home, cx);
            }
            return self.plan_outing(cx);
        };
        if self.is_at_liberty() {
            let spot = Shape::Disc(radius).spot(centre, self.outing.home, cx.map(), cx.rng());
            cx.order(Order::Gait(Gait::GoTo(spot)));
        }
        cx.wake_at(Wait::Outing, cx.now().after(hangouts.mingle).min(self.outing.until));
    }

    /// The centre and the radius of a hangout in its own district.
    fn hangout(&self, place: PlaceId, cx: &Cx<'_>) -> Option<(Point, f64)> {
        let (districts, (centre, radius)) = (&cx.rules().atlas.districts, cx.rules().hangouts.get(place)?);
        Some((districts.copy(centre, districts.of(self.outing.home)), radius))
    }

    /// Each hangout near home weighs 1, and more by the square of the friendship last seen there.
    fn choose_hangout(&self, cx: &mut Cx<'_>) -> PlaceId {
        let rules = cx.rules();
        let places =
            rules.hangouts.near(rules.atlas.districts.original(self.outing.home), rules.hangouts.choices);
        let centres: Vec<Point> =
            places.iter().map(|&place| self.hangout(place, cx).unwrap_or_default().0).collect();
        let weighed = || places.iter().copied().zip(centres.iter().copied());
        let weights: Vec<f32> = weighed().map(|(place, at)| self.draw_of(place, at, cx, &mut None)).collect();
        let chosen = roulette(weights.iter().copied(), cx.rng()).map_or(PlaceId::NONE, |at| places[at]);
        self.explain(cx, |cx| {
            let weigh = |(place, at): (PlaceId, Point)| {
                let mut terms = Some(Vec::new());
                let weight = self.draw_of(place, at, cx, &mut terms);
                Weighed::new(phrase![at], weight, terms.unwrap_or_default()).chosen_if(place == chosen)
            };
            Reasoning {
                question: phrase!["where to go, drawn by weight"],
                options: weighed().map(weigh).collect(),
            }
        });
        chosen
    }

    fn draw_of(&self, place: PlaceId, at: Point, cx: &Cx<'_>, terms: &mut Terms) -> f32 {
        let rules = cx.rules();
        let company: f32 = self.sought(cx).filter(|tie| tie.seen == place).map(|tie| tie.level).sum();
        let draw = rules.hangouts.pull * rules.ties.seeking * company;
        let usual = [("it is near home", 1.0), ("friends were last seen there", draw * draw)];
        let mut ruling = self.ruling(&rules.book.gossip.go, cx);
        ruling.weigh(&usual, terms, |_, scope| {
            scope.option(place.0.into());
            scope.give(Given::Place, f32::from(place.0) + 1.0);
            scope.give(Given::Distance, cx.space().distance(self.outing.home, at) as f32);
            scope.give(Given::Company, company);
        })
    }

    /// Whether nothing has taken it from its own ways.
    fn is_at_liberty(&self) -> bool {
        self.errand.is_none()
            && self.pursuing().is_none()
            && self.condition() == Condition::Awake
            && !self.is_resting()
            && !self.is_steered()
            && !self.conversation.as_ref().is_some_and(|talk| talk.has_walked)
    }

    pub(super) fn is_resting(&self) -> bool {
        self.psyche().is_some_and(|psyche| psyche.is_resting)
    }

    /// Goes home for so many ticks. It still listens there, and begins no conversation.
    pub(super) fn rest(&mut self, ticks: u32, cx: &mut Cx<'_>) {
        let is_player = self.is_player();
        let Some(psyche) = self.psyche.as_mut().filter(|psyche| !psyche.is_resting && !is_player) else {
            return;
        };
        psyche.is_resting = true;
        cx.count(counted::RESTS);
        cx.wake_at(Wait::Rest, cx.now().after(ticks));
        self.carry_on(cx);
    }

    pub(super) fn end_rest(&mut self, cx: &mut Cx<'_>) {
        self.psyche.iter_mut().for_each(|psyche| psyche.is_resting = false);
        self.outing.has_arrived = false;
        self.carry_on(cx);
        self.fire(&Cue::Rest, None, cx);
    }

    /// Goes back to what it should be doing, wherever it has got to.
    pub(super) fn carry_on(&mut self, cx: &mut Cx<'_>) {
        let has_step = self.resume_step(cx);
        match self.outing.place {
            _ if has_step || self.errand.is_some() => {}
            _ if self.is_player() => cx.order(Order::Gait(Gait::Stand)),
            _ if self.is_resting() => cx.order(Order::Gait(Gait::GoTo(self.outing.home))),
            PlaceId::NONE => self.resume_routine(self.outing.home, cx),
            _ => cx.wake_at(Wait::Outing, cx.now()),
        }
    }

    /// Takes up its own gait again, from the point at which it left it.
    pub(super) fn resume_routine(&mut self, from: Point, cx: &mut Cx<'_>) {
        self.leave_place();
        cx.order(Order::Gait(self.routine_from(from, cx)));
    }

    pub(super) fn routine_from(&self, from: Point, cx: &Cx<'_>) -> Gait {
        match &self.routine.0 {
            Gait::Stand => Gait::GoTo(from),
            Gait::Patrol { route, .. } => {
                let distance = |stop: usize| cx.space().distance(from, route[stop]);
                let nearest = (0..route.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                Gait::Patrol { route: route.clone(), next: nearest.unwrap_or(0) as u32 }
            }
            gait => gait.clone(),
        }
    }
}
