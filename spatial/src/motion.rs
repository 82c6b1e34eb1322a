//! Movement: one vectorised pass moves every body, and the few that end a stride are steered.

use std::f32::consts::FRAC_PI_2;

use multiversion::multiversion;

use crate::bodies::{BATCH, Bodies};
use crate::body::Stride;
use crate::hash::{Purpose, salt, shuffle};
use crate::mover::NEAR_ENOUGH;
use crate::point::GRAINS;
use crate::{Body, BodyId, Gait, Impasse, Physics, Point, Space, walls};

/// Rounding leads a walker astray by under a grain a tick, so it is steered at least this often...
const LONGEST_STRIDE: f64 = 64.0;
/// ...and has arrived when a stride ends within this many grains of its goal.
pub(crate) const ARRIVED: i64 = 128;

/// Moves every body by one tick, and calls `ended` for each that reached the end of a `GoTo`, or gave up.
pub(crate) fn step(
    bodies: &mut Bodies,
    physics: &Physics,
    tick: u32,
    mut ended: impl FnMut(BodyId, Result<Point, Impasse>),
) {
    let mut due = Vec::new();
    if count_down(&mut bodies.left, &mut due) | any_moves(&bodies.step) {
        advance(bodies, physics.space, salt(physics.seed, Purpose::Turn, tick));
        physics.map.iter().for_each(|map| walls::keep_out(bodies, map));
    } else {
        for (slot, before) in bodies.before.iter_mut().enumerate() {
            *before = Point { x: bodies.x[slot], y: bodies.y[slot] };
        }
    }
    for batch in due.chunks(BATCH) {
        bodies.fetch_for_steering(batch);
        for &slot in batch {
            if let Some(end) = end_stride(bodies, slot, physics, tick) {
                ended(bodies.id[slot], end);
            }
        }
    }
}

/// Whether the next tick would move or steer any body.
pub(crate) fn is_astir(bodies: &Bodies) -> bool {
    any_moves(&bodies.step) || bodies.left.iter().any(|&left| left > 0)
}

fn any_moves(steps: &[f32]) -> bool {
    steps.iter().any(|&step| step > 0.0)
}

/// Counts every stride down, lists those that end, and tells whether there are any.
#[multiversion(targets("x86_64+avx2"))]
fn count_down(left: &mut [u32], due: &mut Vec<usize>) -> bool {
    for (block, left) in left.chunks_mut(32).enumerate() {
        let mut any = false;
        for &left in &*left {
            any |= left == 1;
        }
        if any {
            due.extend((0..left.len()).filter(|&i| left[i] == 1).map(|i| block * 32 + i));
        }
        for left in left {
            *left = left.saturating_sub(1);
        }
    }
    !due.is_empty()
}

/// Only additions and multiplications, never fused, so that every processor gets the same bits.
#[multiversion(targets("x86_64+avx2"))]
fn advance(bodies: &mut Bodies, space: Space, salt: u64) {
    let n = bodies.len();
    turn(&mut bodies.dx[..n], &mut bodies.dy[..n], &bodies.turn[..n], &bodies.id[..n], salt);
    for ((before, &x), &y) in bodies.before.iter_mut().zip(&bodies.x).zip(&bodies.y) {
        *before = Point { x, y };
    }
    walk(&mut bodies.x[..n], &mut bodies.dx[..n], &bodies.step[..n], space.width, space.wrap);
    walk(&mut bodies.y[..n], &mut bodies.dy[..n], &bodies.step[..n], space.height, space.wrap);
}

#[inline(always)]
fn turn(dx: &mut [f32], dy: &mut [f32], most: &[f32], ids: &[BodyId], salt: u64) {
    for (((dx, dy), &most), id) in dx.iter_mut().zip(dy).zip(most).zip(ids) {
        let t = shuffle(salt, id.0) as i32 as f32 * (most / 2_147_483_648.0);
        // Taylor series, good to 1e-3 at a quarter circle; one Newton step keeps the length at 1.
        let t2 = t * t;
        let sin = t * (1.0 + t2 * (-1.0 / 6.0 + t2 * (1.0 / 120.0 - t2 * (1.0 / 5040.0))));
        let cos = 1.0 + t2 * (-0.5 + t2 * (1.0 / 24.0 - t2 * (1.0 / 720.0)));
        let norm = 1.5 - 0.5 * (*dx * *dx + *dy * *dy);
        let turned = (norm * (*dx * cos - *dy * sin), norm * (*dx * sin + *dy * cos));
        (*dx, *dy) = if most > 0.0 { turned } else { (*dx, *dy) };
    }
}

#[inline(always)]
fn walk(at: &mut [i32], heading: &mut [f32], steps: &[f32], side: i32, wrap: bool) {
    // Adding 1.5 * 2^23 leaves the rounded value in the low bits; `as i32` would not vectorise.
    let round = |v: f32| ((v + 12_582_912.0).to_bits() as i32).wrapping_sub(0x4B40_0000);
    let bodies = at.iter_mut().zip(heading).zip(steps);
    if wrap {
        for ((at, heading), step) in bodies {
            let to = at.wrapping_add(round(*heading * step));
            let to = to.wrapping_add(if to < 0 { side } else { 0 }).wrapping_sub(if to >= side {
                side
            } else {
                0
            });
            *at = to.max(0).min(side - 1);
        }
    } else {
        for ((at, heading), step) in bodies {
            let to = at.wrapping_add(round(*heading * step));
            *heading = if to < 0 || to > side { -*heading } else { *heading };
            *at = to.wrapping_abs().min((2 * side).wrapping_sub(to)).max(0).min(side);
        }
    }
}

/// Steers a body whose stride has ended, and tells whether its gait has ended too, and how.
fn end_stride(
    bodies: &mut Bodies,
    slot: usize,
    physics: &Physics,
    tick: u32,
) -> Option<Result<Point, Impasse>> {
    let (goal, is_driven) = (goal(bodies, slot, physics), bodies.is_driven(slot));
    physics.map.iter().filter(|_| !is_driven).for_each(|map| walls::pass_waypoint(bodies, slot, map, goal));
    let near = if is_driven { NEAR_ENOUGH } else { ARRIVED };
    let reached = goal.filter(|&goal| {
        physics.space.distance_squared(bodies.at(slot), goal) <= near * near
            && physics.map.as_ref().is_none_or(|map| {
                let (own, goal) = (bodies.at(slot).cell(), goal.cell());
                own == goal || map.enclosure(own) == map.enclosure(goal)
            })
    });
    let mut end = None;
    if let Some(goal) = reached {
        bodies.place(slot, if is_driven { bodies.at(slot) } else { goal });
        bodies.drop_path(slot);
        if let Gait::Junctions { next } = bodies.walker(slot).gait {
            let draw = shuffle(salt(physics.seed, Purpose::Turn, tick), bodies.id[slot].0);
            bodies.walker(slot).gait = Gait::Junctions { next: bodies.junctions.exit(next, draw) };
        }
        match &mut bodies.walker(slot).gait {
            Gait::Junctions { .. } => {}
            Gait::Patrol { route, next } => *next = next.wrapping_add(1) % route.len() as u32,
            gait => (*gait, end) = (Gait::Stand, Some(Ok(goal))),
        }
    }
    if is_driven {
        bodies.step[slot] = 0.0;
    } else if let Some(impasse) = steer(bodies, slot, physics) {
        bodies.set_gait(slot, Gait::Stand);
        (bodies.left[slot], end) = (0, Some(Err(impasse)));
    }
    end
}

fn goal(bodies: &Bodies, slot: usize, physics: &Physics) -> Option<Point> {
    Some(physics.space.contain(bodies.gait(slot).goal(&bodies.junctions)?))
}

/// Grains a tick at the body's speed. A speed that is negative or not a number counts as 0.
fn pace(bodies: &mut Bodies, slot: usize, physics: &Physics) -> f64 {
    let longest = (Body::MAX_STEP * GRAINS).min(f64::from(physics.space.width.min(physics.space.height)));
    let pace = f64::from(bodies.walker(slot).speed) * physics.tick_seconds * GRAINS;
    if !bodies.grip[slot].is_free() || pace.is_nan() { 0.0 } else { pace.clamp(0.0, longest) }
}

/// Sets the stride that the body's gait asks for from where it stands. If there is no way to its goal
/// it gives the reason, and a stride that ends at the next tick.
pub(crate) fn steer(bodies: &mut Bodies, slot: usize, physics: &Physics) -> Option<Impasse> {
    if bodies.is_driven(slot) {
        // It keeps the step that it has been put through, and may be at its goal already.
        take(bodies, slot, physics, Stride { step: bodies.step[slot], left: 1 });
        return None;
    }
    let pace = pace(bodies, slot, physics);
    let mut stride = Stride { step: 0.0, left: 0 };
    let aim = goal(bodies, slot, physics)
        .filter(|_| pace > 0.0)
        .map(|goal| walls::aim(bodies, slot, physics, goal));
    if let Some(Err(_)) = aim {
        stride.left = 1;
    } else if let Some(Ok(goal)) = aim {
        let distance = face(bodies, slot, physics.space, goal);
        let ticks = (distance / pace - 0.01).ceil().max(1.0);
        stride = Stride { step: (distance / ticks) as f32, left: ticks.min(LONGEST_STRIDE) as u32 };
        if matches!(&bodies.walker(slot).gait, Gait::Patrol { route, .. } if distance == 0.0 && route.len() == 1)
        {
            stride.left = 0;
        }
    } else if matches!(bodies.walker(slot).gait, Gait::Wander { .. }) {
        stride.step = pace as f32;
    }
    take(bodies, slot, physics, stride);
    aim?.err()
}

/// Gives the body a stride, with the turns that go with its gait.
pub(crate) fn take(bodies: &mut Bodies, slot: usize, physics: &Physics, stride: Stride) {
    let is_driven = bodies.is_driven(slot);
    bodies.turn[slot] = match bodies.walker(slot).gait {
        Gait::Wander { turn } if stride.step > 0.0 && turn > 0.0 && !is_driven => {
            (turn * physics.tick_seconds.sqrt() as f32).min(FRAC_PI_2)
        }
        _ => 0.0,
    };
    (bodies.step[slot], bodies.left[slot]) = (stride.step, stride.left);
}

/// Sends a follower one tick's walk toward `leader`, unless it is near enough.
pub(crate) fn pursue(bodies: &mut Bodies, slot: usize, physics: &Physics, leader: Point) {
    let Gait::Follow { within, .. } = bodies.walker(slot).gait else { return };
    let pace = pace(bodies, slot, physics);
    match &physics.map {
        Some(map) if map.is_clear(bodies.at(slot), leader) => bodies.drop_path(slot),
        Some(map) if pace > 0.0 => walls::pass_door(bodies, slot, map, leader),
        _ => {}
    }
    let Some(Ok(aim)) = (pace > 0.0).then(|| walls::aim(bodies, slot, physics, leader)) else { return };
    let short = if aim == leader { f64::from(within.0) } else { 0.0 };
    let beyond = (physics.space.distance_squared(bodies.at(slot), aim) as f64).sqrt() - short;
    if beyond > ARRIVED as f64 || aim != leader {
        face(bodies, slot, physics.space, aim);
        take(bodies, slot, physics, Stride { step: pace.min(beyond) as f32, left: 1 });
    }
}

/// Turns the body toward `goal`, and returns the distance in grains.
pub(crate) fn face(bodies: &mut Bodies, slot: usize, space: Space, goal: Point) -> f64 {
    let [dx, dy] = space.offset(bodies.at(slot), goal);
    let distance = ((dx * dx + dy * dy) as f64).sqrt();
    if distance > 0.0 {
        (bodies.dx[slot], bodies.dy[slot]) = ((dx as f64 / distance) as f32, (dy as f64 / distance) as f32);
    }
    distance
}
