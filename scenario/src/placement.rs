//! Where an agent starts, and how it moves.

use std::f32::consts::TAU;

use rand::RngExt;
use townsfolk_runtime::{Body, Gait, NpcId, Point, Rng};

use crate::document::{Fault, KeyPath};
use crate::keys::person::{Movement, Person};
use crate::keys::values::Place;
use crate::roster::{Group, Profile};
use crate::{Problem, Town};

/// How near a follower comes.
const HEEL: f64 = 1.0;
/// The stops of a patrol that `roam` makes, beside its start.
const ROAMING_STOPS: usize = 3;

/// Every point that a person's keys name, with its key.
pub(crate) fn places(person: &Person) -> impl Iterator<Item = (&'static str, Place)> {
    let lists = [
        ("at", person.at.as_slice()),
        ("go_to", person.go_to.as_slice()),
        ("area", person.area.as_ref().map_or(&[][..], |corners| corners)),
        ("patrol", person.patrol.as_deref().unwrap_or_default()),
    ];
    lists.into_iter().flat_map(|(key, places)| places.iter().map(move |&place| (key, place)))
}

pub(crate) fn check_movement(person: &Person, path: &KeyPath) -> Result<(), Fault> {
    let given = [
        ("movement", person.movement.is_some()),
        ("patrol", person.patrol.is_some()),
        ("roam", person.roam.is_some()),
        ("go_to", person.go_to.is_some()),
        ("follow", person.follow.is_some()),
    ];
    let mut given = given.into_iter().filter(|key| key.1).map(|key| key.0);
    if let (Some(one), Some(other)) = (given.next(), given.next()) {
        return Err(path
            .join(other)
            .refuse(format_args!("`{one}` and `{other}` both say how it moves"), "keep one"));
    }
    if person.patrol.as_ref().is_some_and(Vec::is_empty) {
        return Err(path
            .join("patrol")
            .refuse("this patrol has no stops", "list some, as in [[3, 4], [30, 4]]"));
    }
    Ok(())
}

/// Checks what can be checked only once the space and the roster are known.
pub(crate) fn check(Profile { person, path, .. }: &Profile, town: &Town) -> Result<(), Fault> {
    places(person).try_for_each(|(key, place)| town.ground.check(place, || path.join(key)))?;
    if let Some(leader) = &person.follow {
        town.roster.find(&leader.0).map_err(|problem| path.join("follow").blame(problem))?;
    }
    if person.movement == Some(Movement::Junctions)
        && town.network.is_none()
        && town.junctions.near(Point::default()).is_none()
    {
        return Err(path
            .join("movement")
            .refuse("there are no streets to walk", "set `space.streets`, or add [[junction]] entries"));
    }
    let step = person.speed.as_ref().map_or(1.0, |speed| speed.most()) * town.clock.tick_seconds();
    if step > Body::MAX_STEP && town.network.is_none() {
        let problem = Problem::new(format_args!(
            "a step of {step} in one tick is over the limit of {}",
            Body::MAX_STEP
        ));
        let culprit = if person.speed.is_some() { path.join("speed") } else { KeyPath::of("tick") };
        return Err(culprit.blame(problem.help("lower `speed`, or shorten `tick`")));
    }
    Ok(())
}

pub(crate) fn body(group: &Group, id: NpcId, town: &Town, rng: &mut Rng) -> Body {
    if town.network.is_some() {
        return Body::at(Point::default());
    }
    let (person, ground, member) = (&group.profile.person, &town.ground, id.index() - group.first.index());
    let route: Option<Vec<Point>> =
        person.patrol.as_ref().map(|stops| stops.iter().map(|&stop| ground.point(stop)).collect());
    // Those who share a patrol start spread along it.
    let stop =
        route.as_ref().filter(|_| person.at.is_none()).map_or(0, |route| member as usize % route.len());
    let at = match (person.at, &route) {
        (Some(at), _) => ground.point(at),
        (None, Some(route)) if person.area.is_none() => route[stop],
        _ => {
            let whole = [[0.0; 2], ground.space.size()];
            let [from, to] = person.area.map_or(whole, |corners| corners.map(|corner| ground.scaled(corner)));
            // Members are numbered from top to bottom, so that neighbours share a thread.
            let down = (f64::from(member) + rng.random::<f64>()) / f64::from(group.count);
            Point::new(from[0] + (to[0] - from[0]) * rng.random::<f64>(), from[1] + (to[1] - from[1]) * down)
        }
    };
    let junction = town.junctions.near(at).filter(|_| person.movement == Some(Movement::Junctions));
    let at = junction.map_or(at, |(_, at)| at);
    let gait = if let Some((next, _)) = junction {
        Gait::Junctions { next }
    } else if let Some(route) = route {
        Gait::Patrol { route: route.into(), next: stop as u32 }
    } else if let Some(reach) = &person.roam {
        rounds(at, reach.draw(rng), town, rng)
    } else if let Some(goal) = person.go_to {
        Gait::GoTo(ground.point(goal))
    } else if let Some(leader) = person.follow.as_ref().and_then(|name| town.roster.find(&name.0).ok()) {
        Gait::follow(leader, HEEL)
    } else if person.movement == Some(Movement::Stand) {
        Gait::Stand
    } else {
        person.turn.map_or(Gait::WANDER, |turn| Gait::Wander { turn: turn.0 as f32 })
    };
    let speed = person.speed.as_ref().map_or(1.0, |speed| speed.draw(rng));
    Body::at(at).facing(rng.random::<f32>() * TAU).moving(gait, speed as f32)
}

/// A patrol through `home` and a few points within `reach` of it.
fn rounds(home: Point, reach: f64, town: &Town, rng: &mut Rng) -> Gait {
    let space = town.ground.space;
    let stops: [Point; ROAMING_STOPS + 1] = std::array::from_fn(|stop| {
        if stop == ROAMING_STOPS {
            return home;
        }
        let (distance, (sin, cos)) =
            (reach * rng.random::<f64>().sqrt(), libm::sincosf(rng.random::<f32>() * TAU));
        // A stop beyond a wall is mirrored in it, or the walls would be lined with stops.
        let fold = |v: f64, side: f64| {
            if space.wraps() { v } else { side - (v.rem_euclid(2.0 * side) - side).abs() }
        };
        let ([width, height], x, y) = (space.size(), f64::from(cos) * distance, f64::from(sin) * distance);
        space.contain(Point::new(fold(home.x() + x, width), fold(home.y() + y, height)))
    });
    Gait::patrol(stops)
}
