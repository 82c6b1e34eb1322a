//! The bodies of one strip of a space, and the steps of their tick.

use std::sync::Arc;

use crate::bodies::Bodies;
use crate::contacts::Scene;
use crate::grid::Grid;
use crate::point::GRAINS;
use crate::{
    Body, BodyId, Border, Cell, Filter, Impasse, Junctions, Length, Map, Neighbour, Order, Point, Pose,
    Space, Strips, Subscription, border, motion, mover,
};

/// Slots are put back in the grid's order once a body may have walked this many contact radii.
const DRIFT: f64 = 16.0;

/// What all the regions of one space agree on.
#[derive(Clone, Debug)]
pub struct Physics {
    /// The space.
    pub space: Space,
    /// Bodies this near each other are in contact. It must [fit](Space::fits) the space.
    pub radius: Length,
    /// The most bodies that one body notices in a tick; at least 1.
    pub crowd: usize,
    /// The seed of every draw.
    pub seed: u64,
    /// The length of a tick.
    pub tick_seconds: f64,
    /// The walls, if there are any. The space must be the [map's own](Map::space).
    pub map: Option<Arc<Map>>,
}

/// Holds the bodies of one strip. A tick is [`step`](Self::step), [`export`](Self::export),
/// [`import`](Self::import) and then any queries; bodies are changed only between ticks.
pub struct Region {
    physics: Physics,
    strips: Strips,
    number: usize,
    bodies: Bodies,
    grid: Grid,
    /// How far slots may be out of order, in contact radii.
    drift: f64,
    /// The highest speed that any body has had.
    fastest: f32,
}

impl Region {
    /// Region `number` of `count`, with no bodies.
    ///
    /// # Panics
    /// If the contact radius does not fit the space, or the crowd limit is 0.
    pub fn new(physics: Physics, count: usize, number: usize) -> Self {
        assert!(physics.space.fits(physics.radius), "a wrapped space must be over two contact radii wide");
        assert!(physics.crowd > 0, "a body must be able to notice one other");
        let (bodies, grid, strips) = (Bodies::default(), Grid::default(), Strips::new(physics.space, count));
        Self { physics, strips, number, bodies, grid, drift: DRIFT, fastest: 0.0 }
    }

    /// Gives the space streets, before any body that walks them is added.
    pub fn pave(&mut self, junctions: Arc<Junctions>) {
        self.bodies.junctions = junctions;
    }

    /// Makes room for `more` bodies.
    pub fn reserve(&mut self, more: usize) {
        self.bodies.reserve(more);
    }

    /// Adds a body, whose id must be new to the space.
    pub fn insert(&mut self, id: BodyId, mut body: Body) {
        body.at = self.footing(body.at);
        self.admit(id, body, Point::NOWHERE);
    }

    /// The point at which a body that is put at `at` stands: in the space, and in no wall.
    fn footing(&self, at: Point) -> Point {
        let at = self.physics.space.contain(at);
        let walled = self.physics.map.as_ref().filter(|map| !map.is_open(at.cell()));
        walled.and_then(|map| map.nearest(at.cell(), Map::MAX_SIDE as i32, |_| true)).map_or(at, Cell::centre)
    }

    fn admit(&mut self, id: BodyId, body: Body, before: Point) {
        let stride = body.stride;
        self.fastest = self.fastest.max(body.speed);
        let slot = self.bodies.push(id, body, before);
        match stride {
            Some(stride) => motion::take(&mut self.bodies, slot, &self.physics, stride),
            None => _ = motion::steer(&mut self.bodies, slot, &self.physics),
        }
    }

    /// Removes a body, if it is here.
    pub fn remove(&mut self, id: BodyId) {
        if let Some(slot) = self.bodies.slot(id) {
            self.bodies.swap_remove(slot);
        }
    }

    /// How many bodies [`Region::expect`] looks at.
    pub const EXPECTED: usize = crate::bodies::BATCH;

    /// Says which bodies are about to be changed, so that the waits for their memory overlap.
    pub fn expect(&self, ids: impl Iterator<Item = BodyId>) {
        self.bodies.fetch_for_orders(ids);
    }

    /// Changes a body, if it is here.
    pub fn order(&mut self, id: BodyId, order: Order) {
        let order = match order {
            Order::Teleport(to) => Order::Teleport(self.footing(to)),
            Order::Put(to) => Order::Put(self.footing(to)),
            order => order,
        };
        let bodies = &mut self.bodies;
        let Some(slot) = bodies.slot(id) else { return };
        match order {
            Order::Look(look) => return *bodies.guise_mut(slot).0 = look,
            Order::Subscribe(subscription) => return *bodies.guise_mut(slot).1 = subscription,
            Order::Gait(gait) => bodies.set_gait(slot, gait),
            Order::Speed(speed) => {
                (bodies.walker(slot).speed, self.fastest) = (speed, self.fastest.max(speed))
            }
            Order::Halt => bodies.grip[slot].halt(true),
            Order::Proceed => bodies.grip[slot].halt(false),
            Order::HandTo(mover) => mover::hand_over(bodies, slot, &self.physics, mover),
            Order::Put(_) if !bodies.is_driven(slot) => return,
            Order::Put(to) if mover::put(bodies, slot, &self.physics, to) => {}
            Order::Teleport(to) | Order::Put(to) => {
                bodies.step[slot] = 0.0;
                bodies.place(slot, to);
                bodies.drop_path(slot);
                bodies.set_fresh(slot, true);
            }
        }
        motion::steer(bodies, slot, &self.physics);
    }

    /// How a body looks and where it is, if it is here.
    pub fn find(&self, id: BodyId) -> Option<Neighbour> {
        self.bodies.slot(id).map(|slot| self.scene(0).neighbour(slot))
    }

    /// A body's subscription, if it is here.
    pub fn subscription(&self, id: BodyId) -> Option<Subscription> {
        self.bodies.slot(id).map(|slot| self.bodies.subscription[slot])
    }

    /// A copy of each body whose id passes `wanted`, in no particular order.
    pub fn bodies(&self, wanted: impl Fn(BodyId) -> bool) -> impl Iterator<Item = (BodyId, Body)> {
        let ids = self.bodies.id[..self.bodies.len()].iter().enumerate();
        ids.filter(move |&(_, &id)| wanted(id)).map(|(slot, &id)| (id, self.bodies.get(slot)))
    }

    /// A copy of a body, if it is here.
    pub fn body(&self, id: BodyId) -> Option<Body> {
        self.bodies.slot(id).map(|slot| self.bodies.get(slot))
    }

    /// The pose of each body whose id and position pass `wanted`, in no particular order.
    pub fn poses(&self, wanted: impl Fn(BodyId, Point) -> bool) -> impl Iterator<Item = (BodyId, Pose)> {
        let (bodies, scale) = (&self.bodies, (1.0 / (GRAINS * self.physics.tick_seconds)) as f32);
        (0..bodies.len()).filter(move |&slot| wanted(bodies.id[slot], bodies.at(slot))).map(move |slot| {
            let velocity = [bodies.dx[slot], bodies.dy[slot]].map(|along| along * bodies.step[slot] * scale);
            (
                bodies.id[slot],
                Pose {
                    at: bodies.at(slot),
                    velocity,
                    look: bodies.guise(slot).0,
                    mover: bodies.grip[slot].mover(),
                },
            )
        })
    }

    /// Moves every body by one tick, and calls `ended` for each that ends a [`crate::Gait::GoTo`], or
    /// that finds no way to its goal and so stands. Tick 0 is the starting position, so nothing moves in it.
    pub fn step(&mut self, tick: u32, ended: impl FnMut(BodyId, Result<Point, Impasse>)) {
        self.bodies.drop_ghosts();
        self.tidy();
        if tick > 0 {
            motion::step(&mut self.bodies, &self.physics, tick, ended);
        }
        if std::mem::take(&mut self.bodies.all_fresh) {
            self.bodies.before.fill(Point::NOWHERE);
        }
        for id in std::mem::take(&mut self.bodies.fresh) {
            if let Some(slot) = self.bodies.slot(id) {
                self.bodies.before[slot] = Point::NOWHERE;
            }
        }
    }

    /// Now and then sorts the slots by cell, so that neighbours in space are neighbours in memory.
    fn tidy(&mut self) {
        let walked = f64::from(self.fastest) * self.physics.tick_seconds / self.physics.radius.units();
        self.drift += if walked.is_nan() { 0.0 } else { walked.min(DRIFT / 16.0) };
        if self.drift >= DRIFT {
            self.drift = 0.0;
            self.grid.rebuild(&self.bodies.x, &self.bodies.y, self.physics.radius);
            self.bodies.reorder(&self.grid.slots);
        }
    }

    /// Fills one border for each region, this one too, and calls `moved` with the new region of
    /// each body that leaves.
    pub fn export(&mut self, borders: &mut [impl AsMut<Border>], moved: impl FnMut(BodyId, usize)) {
        border::export(&mut self.bodies, &self.strips, self.number, self.physics.radius, borders, moved);
    }

    /// Empties the borders that were sent here, and builds the index.
    pub fn import(&mut self, borders: &mut [impl AsMut<Border>]) {
        for (id, body, before) in borders.iter_mut().flat_map(|border| border.as_mut().migrants.drain(..)) {
            self.admit(id, body, before);
        }
        for ghost in borders.iter_mut().flat_map(|border| border.as_mut().ghosts.drain(..)) {
            self.bodies.push_ghost(ghost);
        }
        self.grid.rebuild(&self.bodies.x, &self.bodies.y, self.physics.radius);
    }

    fn scene(&self, tick: u32) -> Scene<'_> {
        Scene { bodies: &self.bodies, grid: &self.grid, physics: &self.physics, tick }
    }

    /// Calls `report` once for each subscriber that has contacts, with those in order of id.
    /// Returns how many of those reports were drawn from a sample of a crowd.
    #[inline]
    pub fn contacts(&self, tick: u32, report: impl FnMut(BodyId, &[Neighbour])) -> u64 {
        self.scene(tick).contacts(report)
    }

    /// Visits each of this region's own bodies that is within `radius` of `centre` and passes `filter`,
    /// with the unit vector along which it faces. Walls do not matter, but it must be on the same floor.
    pub fn within(
        &self,
        centre: Point,
        radius: Length,
        filter: Filter,
        mut visit: impl FnMut(Neighbour, [f32; 2]),
    ) {
        let (space, scene) = (self.physics.space, self.scene(0));
        let centre = space.contain(centre);
        let floor = |at: Point| self.physics.map.as_ref().map(|map| map.floor(at));
        let mut consider = |slot: usize| {
            if slot < self.bodies.len()
                && filter.passes(self.bodies.look[slot])
                && floor(self.bodies.at(slot)) == floor(centre)
            {
                visit(scene.neighbour(slot), [self.bodies.dx[slot], self.bodies.dy[slot]]);
            }
        };
        if space.fits(radius) {
            for image in space.images(centre, radius) {
                self.grid.within(image, radius, |slot| consider(slot as usize));
            }
        } else {
            let is_near =
                |&slot: &usize| space.distance_squared(centre, self.bodies.at(slot)) <= radius.squared();
            (0..self.bodies.len()).filter(is_near).for_each(consider);
        }
    }

    /// The bodies that any body here is following, each once.
    pub fn leaders(&self) -> Vec<BodyId> {
        let mut leaders: Vec<BodyId> = self.bodies.followers.values().copied().collect();
        leaders.sort_unstable();
        leaders.dedup();
        leaders
    }

    /// Sends each follower toward its leader, if `whereabouts` knows where that is.
    pub fn pursue(&mut self, whereabouts: impl Fn(BodyId) -> Option<Point>) {
        let followers = std::mem::take(&mut self.bodies.followers);
        for (&follower, &leader) in &followers {
            if let (Some(slot), Some(at)) = (self.bodies.slot(follower), whereabouts(leader)) {
                motion::pursue(&mut self.bodies, slot, &self.physics, at);
            }
        }
        self.bodies.followers = followers;
    }

    /// The first tick after `tick` that moves a body or may report a contact, if no region changes.
    pub fn next_due(&self, tick: u32) -> Option<u32> {
        if motion::is_astir(&self.bodies) { Some(tick + 1) } else { self.scene(tick).next_period() }
    }
}
