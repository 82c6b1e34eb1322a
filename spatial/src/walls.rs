//! What walls do to movement: wanderers bounce off them, and all others walk around.

use crate::bodies::Bodies;
use crate::hash::{Purpose, salt, shuffle};
use crate::motion::ARRIVED;
use crate::{Impasse, Map, Physics, Point};

/// Takes back whatever part of this tick's steps went into a wall.
pub(crate) fn keep_out(bodies: &mut Bodies, map: &Map) {
    for slot in 0..bodies.len() {
        let (before, at) = (bodies.before[slot], bodies.at(slot));
        if before.cell() == at.cell() {
            continue;
        }
        if bodies.is_wandering(slot) {
            if !map.is_clear(before, at) {
                bounce(bodies, slot, map);
            }
        } else if !map.is_open(at.cell()) {
            // Its line is clear, and rounding has led it a few grains off that and over a corner.
            let own = map.enclosure(before.cell());
            let open = map.nearest(at.cell(), 1, |cell| {
                map.enclosure(cell) == own && cell.clamp_point(at).gap_squared(at) <= ARRIVED * ARRIVED
            });
            bodies.place(slot, open.map_or(before, |cell| cell.clamp_point(at)));
        }
    }
}

fn bounce(bodies: &mut Bodies, slot: usize, map: &Map) {
    let (before, at) = (bodies.before[slot], bodies.at(slot));
    let [across, down] =
        [Point { y: before.y, ..at }, Point { x: before.x, ..at }].map(|to| !map.is_clear(before, to));
    if across || !down {
        bodies.dx[slot] = -bodies.dx[slot];
    }
    if down || !across {
        bodies.dy[slot] = -bodies.dy[slot];
    }
    bodies.place(slot, before);
}

/// The point that a body should walk straight to on its way to `goal`.
pub(crate) fn aim(
    bodies: &mut Bodies,
    slot: usize,
    physics: &Physics,
    goal: Point,
) -> Result<Point, Impasse> {
    let (Some(map), at, id) = (&physics.map, bodies.at(slot), bodies.id[slot]) else { return Ok(goal) };
    let path = bodies.path_mut(slot);
    if !map.is_clear(at, path.last().copied().unwrap_or(goal)) {
        path.clear();
        *path = map.waypoints(at.cell(), goal.cell(), shuffle(salt(physics.seed, Purpose::Lane, 0), id.0))?;
    }
    Ok(path.last().copied().unwrap_or(goal))
}

/// Puts a body that has come to a waypoint on it, and then through the door if that is one on its way to `goal`.
/// A follower has no `goal` until it is next sent on its way, and passes the door then.
pub(crate) fn pass_waypoint(bodies: &mut Bodies, slot: usize, map: &Map, goal: Option<Point>) {
    let at = bodies.at(slot);
    let path = bodies.path_mut(slot);
    let Some(reached) = path.pop_if(|next| at.gap_squared(*next) <= ARRIVED * ARRIVED) else { return };
    let is_last = path.is_empty();
    bodies.place(slot, reached);
    if let Some(goal) = goal.filter(|_| is_last) {
        pass_door(bodies, slot, map, goal);
    }
}

/// Puts a body through the door that it stands in, if that leads toward `goal`.
pub(crate) fn pass_door(bodies: &mut Bodies, slot: usize, map: &Map, goal: Point) {
    let at = bodies.at(slot).cell();
    if map.has_doors()
        && let Ok((near, Some(far))) = map.leg(at, goal.cell())
        && near == at
    {
        bodies.path_mut(slot).clear();
        bodies.place(slot, far.centre());
        bodies.set_fresh(slot, true);
    }
}
