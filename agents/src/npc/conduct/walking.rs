//! The steps that go somewhere.

use rand::seq::IteratorRandom;
use townsfolk_runtime::{Impasse, Order, Point};

use super::{Flow, Stage};
use crate::npc::{Cx, Npc, Wait};
use crate::rulebook::Whither;
use crate::{Happening, Obstacle, Shape};

/// How many ways one who flees weighs.
const ESCAPES: usize = 8;

impl Npc {
    /// Takes in where it is.
    pub(in crate::npc) fn note_place(&mut self, at: Point, cx: &Cx<'_>) {
        self.note_position(at);
        self.psyche.iter_mut().for_each(|psyche| psyche.place = cx.rules().atlas.place_at(at, cx.space()));
    }

    #[inline]
    pub(in crate::npc) fn note_position(&mut self, at: Point) {
        self.agenda.iter_mut().for_each(|agenda| agenda.here = at);
    }

    pub(in crate::npc) fn leave_place(&mut self) {
        self.psyche.iter_mut().for_each(|psyche| psyche.place = None);
    }

    fn place(&self) -> Option<u16> {
        self.psyche()?.place
    }

    pub(super) fn walk(&mut self, to: Point, stage: Stage, cx: &mut Cx<'_>) -> Flow {
        let to = cx.space().contain(to);
        self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.bound = Some(to));
        if stage != Stage::Waiting {
            if self.routine.1 <= 0.0 {
                return Flow::Fail(Obstacle::Rooted);
            }
            self.leave_place();
        }
        self.resume_step(cx);
        self.enter_stage(stage)
    }

    fn spot_in(&mut self, (district, place): (u32, u16), cx: &mut Cx<'_>) -> Point {
        let (atlas, here) = (&cx.rules().atlas, self.agenda().here);
        let place = &atlas.places[usize::from(place)];
        place.shape.spot(atlas.districts.copy(place.centre, district), here, cx.map(), cx.rng())
    }

    pub(super) fn set_out(&mut self, whither: &Whither, cx: &mut Cx<'_>) -> Flow {
        let (atlas, space, home, here) =
            (&cx.rules().atlas, cx.space(), self.outing.home, self.agenda().here);
        let own = atlas.districts.of(here);
        let centre = |place: u16| atlas.districts.copy(atlas.places[usize::from(place)].centre, own);
        let is_cut_off = |place: u16| {
            cx.map().is_some_and(|map| map.joins(here.cell(), centre(place).cell()) == Err(Impasse::CutOff))
        };
        let nearest = |places: &[u16]| {
            places
                .iter()
                .copied()
                .min_by_key(|&place| (is_cut_off(place), space.distance(here, centre(place)).to_bits()))
        };
        let site = match whither {
            Whither::Nearest(places) => nearest(places).map(|place| (own, place)),
            Whither::Abroad(places) => nearest(places).map(|place| {
                let home = atlas.districts.of(home);
                (atlas.districts.beside(home).choose(cx.rng()).unwrap_or(home), place)
            }),
            Whither::Home | Whither::Work | Whither::Scene => None,
        };
        let point = match whither {
            Whither::Home => Some(home),
            Whither::Work => self.agenda().work,
            _ => self.pursuit().and_then(|pursuit| pursuit.cause.as_ref()?.fact.place),
        };
        match (site, point) {
            (Some(site), _) => self.travel(site, cx),
            (None, Some(point)) => self.walk(point, Stage::Walking(None), cx),
            (None, None) => Flow::Fail(Obstacle::Unknown),
        }
    }

    /// Crosses the next border on the way to a place in the time that this takes, or else walks there.
    fn travel(&mut self, end @ (district, place): (u32, u16), cx: &mut Cx<'_>) -> Flow {
        let border = self.place().and_then(|from| cx.rules().atlas.first_border(from, place));
        let spot = self.spot_in((district, border.map_or(place, |border| border.0)), cx);
        if let Some((_, ticks)) = border {
            let (here, seconds) = (self.agenda().here, f64::from(ticks.max(1)) * cx.clock().tick_seconds());
            let route = cx
                .map()
                .filter(|map| !map.is_clear(here, spot))
                .and_then(|map| map.route(here.cell(), spot.cell()).ok());
            let way = route.map_or_else(|| cx.space().distance(here, spot), |route| route.length());
            cx.order(Order::Speed((way / seconds).max(0.01) as f32));
        }
        self.walk(spot, Stage::Walking(border.map(|_| end)), cx)
    }

    pub(super) fn flee(&mut self, distance: f64, cx: &mut Cx<'_>) -> Flow {
        let (here, space, map) = (self.agenda().here, cx.space(), cx.map());
        let threat = self.pursuit().and_then(|pursuit| pursuit.them_at).unwrap_or(here);
        let ways = (0..ESCAPES)
            .map(|_| space.contain(Shape::Disc(distance.max(0.0)).spot(here, here, map, cx.rng())));
        let furthest = ways.max_by_key(|&to| space.distance(threat, to).to_bits()).unwrap_or(here);
        self.walk(furthest, Stage::Walking(None), cx)
    }

    /// Moves to another spot in the place that it is in, as it does in a hangout.
    pub(super) fn linger(&mut self, cx: &mut Cx<'_>) -> Flow {
        let (rules, until) = (cx.rules(), self.pursuit().map_or(cx.now(), |pursuit| pursuit.until));
        let Some(place) = self.place() else { return Flow::Busy };
        cx.wake_at(Wait::Step, cx.now().after(rules.hangouts.mingle).min(until));
        let district = rules.atlas.districts.of(self.agenda().here);
        let spot = self.spot_in((district, place), cx);
        self.walk(spot, Stage::Waiting, cx)
    }

    pub(in crate::npc) fn arrive(&mut self, at: Point, cx: &mut Cx<'_>) {
        self.stop_walking();
        let stage =
            self.pursuit_mut().and_then(|own| own.bound.take_if(|bound| *bound == at).map(|_| own.stage));
        match stage {
            // One who lingers stays of the place that it lingers in, though a smaller may lie within that.
            Some(Stage::Waiting) => return self.note_position(at),
            Some(_) => self.report(Happening::Arrives(at), cx),
            None if self.pursuit().is_none() => self.outing.arrive(),
            None => {}
        }
        self.note_place(at, cx);
        let flow = match stage {
            Some(Stage::Walking(Some(end)))
                if !self.place().is_some_and(|own| cx.rules().atlas.is_within(own, end.1)) =>
            {
                self.travel(end, cx)
            }
            Some(Stage::Walking(_)) => Flow::Next,
            Some(Stage::Nearing(keeper)) => self.queue(keeper, cx),
            _ => return,
        };
        self.follow(flow, cx);
    }

    pub(in crate::npc) fn be_stuck(&mut self, impasse: Impasse, cx: &mut Cx<'_>) {
        cx.count(crate::counted::STUCK);
        self.stop_walking();
        if self.pursuit().is_some_and(|pursuit| pursuit.bound.is_some() && pursuit.stage != Stage::Waiting) {
            self.follow(Flow::Fail(Obstacle::Impasse(impasse)), cx);
        }
    }
}
