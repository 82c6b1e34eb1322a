//! Where an agent starts, and how it moves.

use std::f32::consts::TAU;

use rand::RngExt;
use townsfolk_agents::Shape;
use townsfolk_runtime::{Body, Cell, Gait, NpcId, Point, Rng};

use crate::document::{Fault, KeyPath};
use crate::ground::Ground;
use crate::keys::person::{Movement, Person};
use crate::keys::world::Spot;
use crate::roster::{Group, Profile};
use crate::{Mark, Problem, Town};

/// How near a follower comes.
const HEEL: f64 = 1.0;
/// The stops of a patrol that `roam` makes, beside its start.
const ROAMING_STOPS: usize = 3;
/// How many points are drawn in search of an open one.
const TRIES: usize = 32;

/// Every spot that a person's keys name, with its key.
pub(crate) fn spots(person: &Person) -> impl Iterator<Item = (&'static str, &Spot)> {
    let lists = [
        ("at", person.at.as_slice()),
        ("home", person.home.as_slice()),
        ("work", person.work.as_slice()),
        ("go_to", person.go_to.as_slice()),
        ("area", person.area.as_ref().map_or(&[][..], |corners| corners)),
        ("patrol", person.patrol.as_ref().map_or(&[][..], |stops| &stops.0)),
    ];
    lists.into_iter().flat_map(|(key, spots)| spots.iter().map(move |spot| (key, spot)))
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
    if person.patrol.as_ref().is_some_and(|stops| stops.0.is_empty()) {
        return Err(path
            .join("patrol")
            .refuse("this patrol has no stops", "list some, as in [[3, 4], [30, 4]]"));
    }
    Ok(())
}

/// Checks what can be checked only once the space and the roster are known.
pub(crate) fn check(
    Profile { person, path, stops: checked, .. }: &Profile,
    town: &Town,
) -> Result<(), Fault> {
    let ground = &town.ground;
    for (key, spot) in spots(person) {
        let found = match (key, spot) {
            ("area", Spot::At(place, map)) => ground.locate(*place, map.as_deref()).map(drop),
            ("area", _) => Err(Problem::new("an area is two points").help("give a name in `at`")),
            ("patrol", _) => ground.find(spot).map(drop),
            _ => ground.points(spot).map(drop),
        };
        found.map_err(|problem| path.join(key).blame(problem))?;
    }
    if let Some(corners) = area(person, ground) {
        ground
            .footing(&Mark {
                corners: [f64::min, f64::max]
                    .map(|end| [0, 1].map(|axis| end(corners[0][axis], corners[1][axis]))),
                ..Mark::point([0.0; 2])
            })
            .map_err(|problem| path.join("area").blame(problem))?;
    }
    let stops = stops(person, ground).map_err(|problem| path.join("patrol").blame(problem))?;
    let stops = checked.get_or_init(|| stops);
    let is_parted = |&[one, other]: &[Point; 2]| {
        ground.map.as_ref().is_some_and(|map| map.joins(one.cell(), other.cell()).is_err())
    };
    if let Some([one, other]) = stops.array_windows().find(|pair| is_parted(pair)) {
        return Err(path.join("patrol").refuse(
            format_args!("no way leads from {one:?} to {other:?}"),
            "move a stop, or add a [[door]]",
        ));
    }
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

/// The corners of a person's `area`, in the first district.
fn area(person: &Person, ground: &Ground) -> Option<[[f64; 2]; 2]> {
    let corner = |spot: &Spot| {
        if let Spot::At(place, map) = spot { ground.locate(*place, map.as_deref()).ok() } else { None }
    };
    person.area.as_ref().and_then(|[one, other]| Some([corner(one)?, corner(other)?]))
}

/// The stops of a person's patrol, in the first district. A line on a map gives all its points.
fn stops(person: &Person, ground: &Ground) -> Result<Vec<Point>, Problem> {
    let mut stops = Vec::new();
    for spot in person.patrol.iter().flat_map(|stops| &stops.0) {
        for mark in ground.find(spot)?.iter() {
            let bare = Mark { line: Vec::new(), ..mark.clone() };
            let line = mark.line.iter().map(|&at| Mark { corners: [at; 2], ..bare.clone() });
            for stop in line.chain(mark.line.is_empty().then(|| mark.clone())) {
                stops.push(ground.footing(&stop)?);
            }
        }
    }
    Ok(stops)
}

/// Which of `parts` a member of a population falls in, and how far through that part.
pub(crate) fn share(member: u32, count: u32, parts: u32) -> (u32, f64) {
    let (along, whole) = ((2 * u64::from(member) + 1) * u64::from(parts), 2 * u64::from(count));
    ((along / whole) as u32, (along % whole) as f64 / whole as f64)
}

/// Finds places for one member of a population, in its own district.
pub(crate) struct Settler<'a> {
    ground: &'a Ground,
    district: u32,
    /// How far through its district's members it is, from 0 to 1.
    rank: f64,
}

impl<'a> Settler<'a> {
    pub fn new(group: &Group, id: NpcId, town: &'a Town) -> Self {
        let ground = &town.ground;
        let (district, rank) =
            share(town.roster.member(id, group), group.count, ground.atlas.districts.count());
        Self { ground, district, rank }
    }

    fn own(&self, at: Point) -> Point {
        self.ground.atlas.districts.copy(at, self.district)
    }

    /// A point in the one of a spot's marks that is `share` of the way through them. It is on the
    /// main ground if a few draws find any of that.
    fn within(&self, spot: &Spot, share: f64, rng: &mut Rng) -> Option<Point> {
        let marks = self.ground.find(spot).ok()?;
        let mark = &marks[(share * marks.len() as f64) as usize % marks.len()];
        let [from, to] = mark.corners;
        let mut draw = |axis: usize| from[axis] + (to[axis] - from[axis]) * rng.random::<f64>();
        let tries = if mark.is_point() { 0 } else { TRIES };
        let drawn = (0..tries)
            .map(|_| Point::new(draw(0), draw(1)))
            .find(|&at| self.ground.is_reachable(self.own(at)));
        Some(self.ground.space.contain(self.own(drawn.or_else(|| self.ground.footing(mark).ok())?)))
    }

    /// Its home, if it is given one. Those who are numbered together live together.
    pub fn home(&self, person: &Person, rng: &mut Rng) -> Option<Point> {
        self.within(person.home.as_ref()?, self.rank, rng)
    }

    pub fn work(&self, person: &Person, rng: &mut Rng) -> Option<Point> {
        self.within(person.work.as_ref()?, rng.random(), rng)
    }

    /// A point in `area`, or anywhere. Members are numbered from top to bottom, so that neighbours share a thread.
    fn scatter(&self, person: &Person, members: u32, rng: &mut Rng) -> Point {
        let area = area(person, self.ground);
        let ([from, to], each) = (
            area.unwrap_or(self.ground.whole()),
            f64::from(self.ground.atlas.districts.count()) / f64::from(members),
        );
        let mut draw = |attempt: usize| {
            let down = if attempt < TRIES / 2 {
                (self.rank + (rng.random::<f64>() - 0.5) * each).rem_euclid(1.0)
            } else {
                rng.random()
            };
            self.own(Point::new(
                from[0] + (to[0] - from[0]) * rng.random::<f64>(),
                from[1] + (to[1] - from[1]) * down,
            ))
        };
        let drawn = (0..TRIES).map(&mut draw).find(|&at| self.ground.is_reachable(at));
        drawn.unwrap_or_else(|| {
            let at = draw(TRIES);
            // An area that is walled off is taken to be meant.
            let open = self
                .ground
                .map
                .as_ref()
                .filter(|_| area.is_some())
                .and_then(|map| map.nearest(at.cell(), 8, |_| true));
            open.map_or_else(|| self.ground.reachable(at, None), Cell::centre)
        })
    }
}

pub(crate) fn body(group: &Group, id: NpcId, town: &Town, rng: &mut Rng) -> Body {
    if town.network.is_some() {
        return Body::at(Point::default());
    }
    let (person, member, settler) =
        (&group.profile.person, town.roster.member(id, group), Settler::new(group, id, town));
    let route = group.profile.stops.get().filter(|stops| !stops.is_empty());
    let route: Option<Vec<Point>> = route.map(|stops| stops.iter().map(|&stop| settler.own(stop)).collect());
    // Those who share a patrol start spread along it.
    let stop =
        route.as_ref().filter(|_| person.at.is_none()).map_or(0, |route| member as usize % route.len());
    let at = match (&person.at, &route) {
        (Some(at), _) => settler.within(at, settler.rank, rng),
        _ if person.area.is_some() => None,
        (None, Some(route)) => Some(route[stop]),
        (None, None) => settler.home(person, rng),
    };
    let at = town
        .roster
        .arrival(id, |arrival| arrival.at)
        .or(at)
        .unwrap_or_else(|| settler.scatter(person, group.count, rng));
    let junction = town.junctions.near(at).filter(|_| person.movement == Some(Movement::Junctions));
    let at = junction.map_or(at, |(_, at)| at);
    let gait = if let Some((next, _)) = junction {
        Gait::Junctions { next }
    } else if let Some(route) = route {
        Gait::Patrol { route: route.into(), next: stop as u32 }
    } else if let Some(reach) = &person.roam {
        rounds(at, reach.draw(rng), town, rng)
    } else if let Some(goal) = person.go_to.as_ref().and_then(|goal| settler.within(goal, settler.rank, rng))
    {
        Gait::GoTo(goal)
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
        let [x, y] = Shape::Disc(reach).draw(rng);
        // A stop beyond an edge is mirrored in it, or the edges would be lined with stops.
        let fold = |v: f64, side: f64| {
            if space.wraps() { v } else { side - (v.rem_euclid(2.0 * side) - side).abs() }
        };
        let [width, height] = space.size();
        town.ground.reachable(
            space.contain(Point::new(fold(home.x() + x, width), fold(home.y() + y, height))),
            Some(home),
        )
    });
    Gait::patrol(stops)
}
