//! The bodies of one region, in columns.
//!
//! What every tick reads lies in columns by *slot*, kept roughly in the order of the grid. The rest
//! lies in a [`Walker`] that never moves, so that re-sorting the slots touches no hash table.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::body::Stride;
use crate::mover::Grip;
use crate::{Body, BodyId, Gait, Junctions, Look, Point, Subscription, prefetch};

/// How many bodies are fetched ahead at a time.
pub const BATCH: usize = 32;

/// The part of a body that only steering reads.
#[derive(Default)]
pub(crate) struct Walker {
    pub gait: Gait,
    pub speed: f32,
    pub slot: u32,
}

/// What a region knows of a body just beyond its edge.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Ghost {
    pub id: BodyId,
    /// Shifted by the size of the space when it lies across a seam.
    pub at: Point,
    pub before: Point,
    pub look: Look,
}

/// Ghosts follow the region's own bodies in the first five columns, and are absent from the others.
#[derive(Default)]
pub(crate) struct Bodies {
    pub id: Vec<BodyId>,
    pub x: Vec<i32>,
    pub y: Vec<i32>,
    pub before: Vec<Point>,
    pub look: Vec<Look>,
    pub dx: Vec<f32>,
    pub dy: Vec<f32>,
    pub step: Vec<f32>,
    pub turn: Vec<f32>,
    pub left: Vec<u32>,
    pub subscription: Vec<Subscription>,
    pub grip: Vec<Grip>,
    walker: Vec<u32>,
    walkers: Vec<Walker>,
    /// The waypoints of each walker. With no map it stays empty.
    paths: Vec<Vec<Point>>,
    vacant: Vec<u32>,
    by_id: HashMap<BodyId, u32>,
    /// Those that have appeared since the last tick. It may name some that are gone.
    pub fresh: HashSet<BodyId>,
    /// Whether all of them have, which spares a set of a million ids at the start.
    pub all_fresh: bool,
    pub followers: HashMap<BodyId, BodyId>,
    /// The look and the subscription of each body that is apart.
    pub apart: HashMap<BodyId, (Look, Subscription)>,
    pub junctions: Arc<Junctions>,
}

/// Runs `$action` on each column that ghosts share, or on every column.
macro_rules! each_column {
    (shared $bodies:ident, |$column:ident| $action:expr) => {
        each_column!($bodies, [id, x, y, before, look], $column, $action)
    };
    (all $bodies:ident, |$column:ident| $action:expr) => {
        each_column!(shared $bodies, |$column| $action);
        each_column!($bodies, [dx, dy, step, turn, left, subscription, grip, walker], $column, $action)
    };
    ($bodies:ident, [$($name:ident),*], $column:ident, $action:expr) => {
        $({ let $column = &mut $bodies.$name; $action; })*
    };
}

impl Bodies {
    /// How many are the region's own.
    #[inline]
    pub fn len(&self) -> usize {
        self.walker.len()
    }

    #[inline]
    pub fn at(&self, slot: usize) -> Point {
        Point { x: self.x[slot], y: self.y[slot] }
    }

    pub fn place(&mut self, slot: usize, at: Point) {
        (self.x[slot], self.y[slot]) = (at.x, at.y);
    }

    pub fn slot(&self, id: BodyId) -> Option<usize> {
        self.by_id.get(&id).map(|&walker| self.walkers[walker as usize].slot as usize)
    }

    pub fn walker(&mut self, slot: usize) -> &mut Walker {
        &mut self.walkers[self.walker[slot] as usize]
    }

    #[inline]
    pub fn gait(&self, slot: usize) -> &Gait {
        &self.walkers[self.walker[slot] as usize].gait
    }

    pub fn path_mut(&mut self, slot: usize) -> &mut Vec<Point> {
        self.paths.resize_with(self.walkers.len(), Vec::new);
        &mut self.paths[self.walker[slot] as usize]
    }

    pub fn drop_path(&mut self, slot: usize) {
        self.paths.get_mut(self.walker[slot] as usize).map(std::mem::take);
    }

    /// Whether it moves with no goal.
    #[inline]
    pub fn is_wandering(&self, slot: usize) -> bool {
        self.left[slot] == 0 && !self.is_driven(slot) && matches!(self.gait(slot), Gait::Wander { .. })
    }

    /// Fetches what steering will read of these slots. Each pass asks for what the next one follows.
    pub fn fetch_for_steering(&self, slots: &[usize]) {
        let walkers = || slots.iter().map(|&slot| &self.walkers[self.walker[slot] as usize]);
        let paths = || slots.iter().filter_map(|&slot| self.paths.get(self.walker[slot] as usize));
        walkers().for_each(prefetch);
        paths().for_each(prefetch);
        paths().filter_map(|path| path.last()).for_each(prefetch);
        for walker in walkers() {
            if let Gait::Patrol { route, next } = &walker.gait {
                route.get(*next as usize).into_iter().for_each(prefetch);
            }
        }
    }

    /// Fetches what orders to these bodies will read, in the same way.
    pub fn fetch_for_orders(&self, ids: impl Iterator<Item = BodyId>) {
        let (mut walkers, mut count) = ([0; BATCH], 0);
        for (walker, &found) in walkers.iter_mut().zip(ids.filter_map(|id| self.by_id.get(&id))) {
            (*walker, count) = (found as usize, count + 1);
        }
        for &walker in &walkers[..count] {
            prefetch(&self.walkers[walker]);
            self.paths.get(walker).into_iter().for_each(prefetch);
        }
        for Walker { gait, slot, .. } in walkers[..count].iter().map(|&walker| &self.walkers[walker]) {
            let slot = *slot as usize;
            prefetch(&self.look[slot]);
            prefetch(&self.subscription[slot]);
            prefetch(&self.walker[slot]);
            if let Gait::Patrol { route, next } = gait {
                route.get(*next as usize).into_iter().for_each(prefetch);
            }
        }
    }

    pub fn set_gait(&mut self, slot: usize, gait: Gait) {
        match gait {
            Gait::Follow { leader, .. } => self.followers.insert(self.id[slot], leader),
            _ if self.followers.is_empty() => None,
            _ => self.followers.remove(&self.id[slot]),
        };
        self.walker(slot).gait = gait;
        self.drop_path(slot);
    }

    pub fn set_fresh(&mut self, slot: usize, fresh: bool) {
        if self.len() == 1 {
            self.all_fresh = fresh;
        } else if self.all_fresh && !fresh {
            self.all_fresh = false;
            self.fresh.extend(&self.id);
            self.fresh.remove(&self.id[slot]);
        } else if fresh && !self.all_fresh {
            self.fresh.insert(self.id[slot]);
        }
    }

    /// Makes room for `more` bodies at once. Growing step by step would leave the old columns resident.
    pub fn reserve(&mut self, more: usize) {
        self.walkers.reserve(more);
        self.by_id.reserve(more);
        each_column!(all self, |column| column.reserve(more));
    }

    /// Adds a body that stands until it is steered, and returns its slot.
    pub fn push(&mut self, id: BodyId, body: Body, before: Point) -> usize {
        self.drop_ghosts();
        let slot = self.len();
        let walker = self.vacant.pop().unwrap_or_else(|| {
            self.walkers.push(Walker::default());
            self.walkers.len() as u32 - 1
        });
        self.walkers[walker as usize] = Walker { gait: Gait::Stand, speed: body.speed, slot: slot as u32 };
        self.by_id.insert(id, walker);
        self.push_ghost(Ghost { id, at: body.at, before, look: body.look });
        self.dx.push(body.heading[0]);
        self.dy.push(body.heading[1]);
        self.step.push(0.0);
        self.turn.push(0.0);
        self.left.push(0);
        self.subscription.push(body.subscription);
        self.grip.push(body.grip);
        self.walker.push(walker);
        self.set_gait(slot, body.gait);
        self.set_fresh(slot, body.fresh);
        if self.is_driven(slot) {
            self.veil(slot);
        }
        if !body.path.is_empty() {
            *self.path_mut(slot) = body.path;
        }
        slot
    }

    pub fn push_ghost(&mut self, ghost: Ghost) {
        self.id.push(ghost.id);
        self.x.push(ghost.at.x);
        self.y.push(ghost.at.y);
        self.before.push(ghost.before);
        self.look.push(ghost.look);
    }

    pub fn drop_ghosts(&mut self) {
        let len = self.len();
        each_column!(shared self, |column| column.truncate(len));
    }

    pub fn get(&self, slot: usize) -> Body {
        let (walker, (look, subscription)) = (&self.walkers[self.walker[slot] as usize], self.guise(slot));
        Body {
            at: self.at(slot),
            speed: walker.speed,
            gait: walker.gait.clone(),
            grip: self.grip[slot],
            look,
            subscription,
            heading: [self.dx[slot], self.dy[slot]],
            stride: Some(Stride { step: self.step[slot], left: self.left[slot] }),
            path: self.paths.get(self.walker[slot] as usize).cloned().unwrap_or_default(),
            fresh: self.all_fresh || self.fresh.contains(&self.id[slot]),
        }
    }

    /// Removes the body in `slot`, which the last body then takes.
    pub fn swap_remove(&mut self, slot: usize) {
        self.drop_ghosts();
        self.set_gait(slot, Gait::Stand);
        self.by_id.remove(&self.id[slot]);
        self.apart.remove(&self.id[slot]);
        self.vacant.push(self.walker[slot]);
        each_column!(all self, |column| column.swap_remove(slot));
        if slot < self.len() {
            self.walker(slot).slot = slot as u32;
        }
    }

    /// Puts the body of slot `order[i]` in slot `i`, but for `before`, which the next step rewrites.
    pub fn reorder(&mut self, order: &[u32]) {
        /// One word at a time, since the copy is the peak of a large run's memory.
        fn gather<T, W: Copy>(column: &mut [T], order: &[u32], word: impl Fn(&mut T) -> &mut W) {
            let sorted: Vec<W> = order.iter().map(|&from| *word(&mut column[from as usize])).collect();
            column.iter_mut().zip(sorted).for_each(|(value, sorted)| *word(value) = sorted);
        }
        self.drop_ghosts();
        each_column!(self, [id, x, y, look, dx, dy, step, turn, left, grip, walker], column, {
            gather(column, order, |whole| whole)
        });
        gather(&mut self.subscription, order, |subscription| &mut subscription.report);
        gather(&mut self.subscription, order, |subscription| &mut subscription.every);
        gather(&mut self.subscription, order, |subscription| &mut subscription.filter.mask);
        gather(&mut self.subscription, order, |subscription| &mut subscription.filter.value);
        for (slot, &walker) in self.walker.iter().enumerate() {
            self.walkers[walker as usize].slot = slot as u32;
        }
    }
}
