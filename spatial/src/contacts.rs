//! Finds who is in range of each subscriber, and applies its subscription.

use crate::bodies::Bodies;
use crate::grid::Grid;
use crate::grid::glance::{BLOCK, Glance, Members, glance};
use crate::hash::{Purpose, mix, salt, shuffle};
use crate::{BodyId, Filter, Look, Physics, Point, Report, Subscription, crowd};

/// A body tests every candidate while there are at most this many for each that it can notice.
const AFFORDABLE: usize = 6;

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
    pub fn pick(others: &[Self], id: BodyId, seed: u64, tick: u32) -> Option<&Self> {
        let salt = salt(seed, Purpose::Pick, tick);
        others.iter().min_by_key(|other| lot(salt, id, other.id))
    }
}

/// The lowest lot is picked. No two of one body's neighbours draw the same.
#[inline(always)]
fn lot(salt: u64, id: BodyId, other: BodyId) -> u32 {
    shuffle(mix(salt, id.0.into()), other.0)
}

/// One tick's view of a region.
pub(crate) struct Scene<'a> {
    pub bodies: &'a Bodies,
    pub grid: &'a Grid,
    pub physics: &'a Physics,
    pub tick: u32,
}

impl Scene<'_> {
    /// Calls `report` once for each subscriber that has contacts, with those in order of id, and
    /// counts the reports that were drawn from a sample.
    #[inline]
    pub fn contacts(&self, mut report: impl FnMut(BodyId, &[Neighbour])) -> u64 {
        let (bodies, tick, salt) =
            (self.bodies, self.tick, salt(self.physics.seed, Purpose::Pick, self.tick));
        let (mut others, mut sampled) = (Vec::new(), 0);
        self.scan(
            #[inline(always)]
            |id, subscription| subscription.is_due(id.0, tick),
            #[inline(always)]
            |slot, near, is_sample| {
                let (id, subscription) = (bodies.id[slot], bodies.subscription[slot]);
                let only_new = subscription.report == Report::Entering && !subscription.is_period(id.0, tick);
                let near = near.iter().map(|&other| other as usize);
                let wanted = |other: usize| self.is_wanted(slot, other, subscription.filter, only_new);
                if subscription.report == Report::One || near.len() == 1 {
                    let (mut lowest, is_alone) = (u64::MAX, near.len() == 1);
                    for other in near {
                        let lot = if is_alone { 0 } else { lot(salt, id, bodies.id[other]) };
                        lowest = lowest.min(if wanted(other) {
                            u64::from(lot) << 32 | other as u64
                        } else {
                            u64::MAX
                        });
                    }
                    if lowest != u64::MAX {
                        report(id, &[self.neighbour(lowest as u32 as usize)]);
                        sampled += u64::from(is_sample);
                    }
                    return;
                }
                others.clear();
                others.extend(near.filter(|&other| wanted(other)).map(|other| self.neighbour(other)));
                if !others.is_empty() {
                    others.sort_unstable_by_key(|other| other.id);
                    report(id, &others);
                    sampled += u64::from(is_sample);
                }
            },
        );
        sampled
    }

    #[inline(always)]
    fn is_wanted(&self, slot: usize, other: usize, filter: Filter, only_new: bool) -> bool {
        filter.passes(self.bodies.look[other])
            && !(only_new && self.were_near(slot, other))
            && self.is_clear(self.bodies.at(slot), self.bodies.at(other))
    }

    #[inline(always)]
    fn is_clear(&self, from: Point, to: Point) -> bool {
        self.physics.map.as_ref().is_none_or(|map| map.is_clear(from, to))
    }

    /// The next tick at which a period could report anyone, if every body stays as it is.
    pub fn next_period(&self) -> Option<u32> {
        let bodies = self.bodies;
        let period = |slot: usize| bodies.subscription[slot].next_period(bodies.id[slot].0, self.tick + 1);
        let mut next = None;
        self.scan(
            |id, subscription| subscription.next_period(id.0, self.tick + 1).is_some(),
            |slot, near, is_sample| {
                let passes = |&other: &u32| {
                    self.is_wanted(slot, other as usize, bodies.subscription[slot].filter, false)
                };
                // In a crowd, another tick brings another sample.
                if is_sample || near.iter().any(passes) {
                    next = next.into_iter().chain(period(slot)).min();
                }
            },
        );
        next
    }

    #[inline(always)]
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
            && self.is_clear(own, other)
    }

    /// Calls `noticed` with the slots that each asking body notices, and whether those are a sample.
    /// It may skip one that has none.
    #[inline(always)]
    fn scan(
        &self,
        asks: impl Fn(BodyId, &Subscription) -> bool,
        mut noticed: impl FnMut(usize, &[u32], bool),
    ) {
        let Self { bodies, grid, physics, tick } = *self;
        let mut glances = [Glance::default(); BLOCK];
        let (mut near, mut crowded) = (vec![0; Glance::MOST], Vec::new());
        for first in (0..bodies.len()).step_by(BLOCK) {
            let (block, mut askers) = (first..bodies.len().min(first + BLOCK), 0);
            for (&id, subscription) in
                bodies.id[block.clone()].iter().zip(&bodies.subscription[block.clone()]).rev()
            {
                askers = askers << 1 | u64::from(asks(id, subscription));
            }
            if askers == 0 {
                continue;
            }
            let (x, y) = (&bodies.x[block.clone()], &bodies.y[block]);
            let seen = glance(grid, first, x, y, Members(askers), physics.radius, &mut glances);
            for offset in seen.lone {
                let at = Point { x: x[offset], y: y[offset] };
                if let Some(entry) = glances[offset].entries().next()
                    && at.gap_squared(grid.point(entry)) <= physics.radius.squared()
                {
                    noticed(first + offset, &[grid.slots[entry]], false);
                }
            }
            for offset in seen.several {
                let slot = first + offset;
                let Some(found) = self.gather(slot, &glances[offset], &mut near) else {
                    crowded.push(slot as u32);
                    continue;
                };
                if found > physics.crowd {
                    crowd::thin(&mut near[..found], slot, bodies, physics, tick);
                }
                noticed(slot, &near[..found.min(physics.crowd)], found > physics.crowd);
            }
        }
        if !crowded.is_empty() {
            crowd::search(&crowded, grid, bodies, physics, tick, noticed);
        }
    }

    /// Writes every slot in range of a body to `near` and counts them, unless that would take too long.
    #[inline(always)]
    fn gather(&self, slot: usize, glance: &Glance, near: &mut Vec<u32>) -> Option<usize> {
        let (at, radius) = (self.bodies.at(slot), self.physics.radius);
        if glance.overflows() {
            let candidates: usize = self.grid.runs(at, radius).map(|run| run.len()).sum();
            if candidates > AFFORDABLE * self.physics.crowd {
                return None;
            }
            near.resize(near.len().max(candidates), 0);
            return Some(self.grid.around(slot as u32, radius, near));
        }
        let mut found = 0;
        for entry in glance.entries() {
            if at.gap_squared(self.grid.point(entry)) <= radius.squared() {
                near[found] = self.grid.slots[entry];
                found += 1;
            }
        }
        Some(found)
    }
}
