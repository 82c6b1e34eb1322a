//! Finds who is in range of each subscriber, and applies its subscription.

use crate::bodies::Bodies;
use crate::grid::{Glance, Grid, LANES};
use crate::hash::{Purpose, mix, salt};
use crate::{BodyId, Look, Physics, Point, Report, crowd};

/// Bodies looked around at a time, so that their glances stay in the first-level cache.
const BLOCK: usize = 512;

/// Another body, as one nearby sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour {
    /// Who it is.
    pub id: BodyId,
    /// What it shows.
    pub look: Look,
    /// Where it is.
    pub at: Point,
}

impl Neighbour {
    /// The one of `others` that a subscription to one contact gives to body `id` at `tick`.
    #[inline]
    pub fn pick(others: &[Self], id: BodyId, seed: u64, tick: u32) -> Option<&Self> {
        let salt = salt(seed, Purpose::Pick, tick);
        others.iter().min_by_key(|other| mix(salt, u64::from(id.0) << 32 | u64::from(other.id.0)))
    }
}

/// One tick's view of a region.
pub(crate) struct Scene<'a> {
    pub bodies: &'a Bodies,
    pub grid: &'a Grid,
    pub physics: &'a Physics,
    pub tick: u32,
}

impl Scene<'_> {
    /// Calls `report` once for each subscriber that has contacts, with those in order of id.
    #[inline]
    pub fn contacts(&self, mut report: impl FnMut(BodyId, &[Neighbour])) {
        let (bodies, tick) = (self.bodies, self.tick);
        let mut others = Vec::new();
        let is_due = |slot: usize| bodies.subscription[slot].is_due(bodies.id[slot].0, tick);
        self.scan(is_due, |slot, near| {
            let (id, subscription) = (bodies.id[slot], bodies.subscription[slot]);
            let only_new = subscription.next_period(id.0, tick) != Some(tick);
            let wanted = |other: usize| {
                subscription.filter.passes(bodies.look[other]) && !(only_new && self.were_near(slot, other))
            };
            if let &[other] = near {
                if wanted(other as usize) {
                    report(id, &[self.neighbour(other as usize)]);
                }
                return;
            }
            others.clear();
            let near = near.iter().map(|&other| other as usize);
            others.extend(near.filter(|&other| wanted(other)).map(|other| self.neighbour(other)));
            if subscription.report == Report::One {
                if let Some(&one) = Neighbour::pick(&others, id, self.physics.seed, tick) {
                    report(id, &[one]);
                }
            } else if !others.is_empty() {
                others.sort_unstable_by_key(|other| other.id);
                report(id, &others);
            }
        });
    }

    /// The next tick at which a period could report anyone, if every body stays as it is.
    pub fn next_period(&self) -> Option<u32> {
        let bodies = self.bodies;
        let period = |slot: usize| bodies.subscription[slot].next_period(bodies.id[slot].0, self.tick + 1);
        let mut next = None;
        self.scan(
            |slot| period(slot).is_some(),
            |slot, near| {
                let passes =
                    |&other: &u32| bodies.subscription[slot].filter.passes(bodies.look[other as usize]);
                // In a crowd, another tick brings another sample.
                if near.len() == self.physics.crowd || near.iter().any(passes) {
                    next = next.into_iter().chain(period(slot)).min();
                }
            },
        );
        next
    }

    #[inline]
    pub fn neighbour(&self, slot: usize) -> Neighbour {
        let bodies = self.bodies;
        Neighbour {
            id: bodies.id[slot],
            look: bodies.look[slot],
            at: self.physics.space.contain(bodies.at(slot)),
        }
    }

    #[inline]
    fn were_near(&self, slot: usize, other: usize) -> bool {
        let (own, other) = (self.bodies.before[slot], self.bodies.before[other]);
        own != Point::NOWHERE
            && other != Point::NOWHERE
            && self.physics.space.distance_squared(own, other) <= self.physics.radius.squared()
    }

    /// Calls `noticed` with the slots that each asking body notices. It may skip one that has none.
    #[inline]
    fn scan(&self, asks: impl Fn(usize) -> bool, mut noticed: impl FnMut(usize, &[u32])) {
        let Self { bodies, grid, physics, tick } = *self;
        let (mut askers, mut glances) = ([0; BLOCK], [Glance::default(); BLOCK]);
        let (mut near, mut crowded) = (Vec::with_capacity(2 * LANES), Vec::new());
        for start in (0..bodies.len()).step_by(BLOCK) {
            let mut count = 0;
            for slot in start..bodies.len().min(start + BLOCK) {
                askers[count % BLOCK] = slot as u32;
                count += usize::from(asks(slot));
            }
            for glance in grid.glance(&askers[..count], physics.radius, &mut glances) {
                let slot = glance.slot as usize;
                near.clear();
                if !self.gather(glance, &mut near) {
                    crowded.push(glance.slot);
                    continue;
                }
                if near.len() > physics.crowd {
                    crowd::thin(&mut near, slot, bodies, physics, tick);
                }
                noticed(slot, &near);
            }
        }
        if !crowded.is_empty() {
            crowd::search(&crowded, grid, bodies, physics, tick, noticed);
        }
    }

    /// Lists every slot in range of a body, or returns false if that would take too long.
    #[inline(always)]
    fn gather(&self, glance: &Glance, near: &mut Vec<u32>) -> bool {
        let (at, radius) = (self.bodies.at(glance.slot as usize), self.physics.radius);
        if glance.near == Glance::TOO_MANY {
            let candidates: usize = self.grid.runs(at, radius).map(|run| run.len()).sum();
            let affordable = candidates <= 6 * self.physics.crowd;
            if affordable {
                self.grid.within(at, radius, |other| near.extend((other != glance.slot).then_some(other)));
            }
            return affordable;
        }
        let mut lanes = glance.near;
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize;
            lanes &= lanes - 1;
            let entry = glance.runs[lane / LANES % 2] as usize + lane % LANES;
            if at.gap_squared(self.grid.point(entry)) <= radius.squared() {
                near.push(self.grid.slots[entry]);
            }
        }
        true
    }
}
