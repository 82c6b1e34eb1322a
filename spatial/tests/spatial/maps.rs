//! Walls: routes against Dijkstra, sight against clipping, and bodies that keep out.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_spatial::*;

use crate::plane::*;

fn drawn(rows: &[&str]) -> Map {
    Map::new(rows[0].len() as u32, rows.len() as u32, |cell| {
        rows[cell.y as usize].as_bytes()[cell.x as usize] == b'#'
    })
}

fn on(map: &Arc<Map>, count: usize, bodies: impl IntoIterator<Item = Body>) -> Plane {
    let [width, height] = map.size().map(f64::from);
    Plane::new(Physics { map: Some(map.clone()), ..physics(width, height, false, 2.5) }, count, bodies)
}

/// Maps that are wider than one word of bits, with few walls or many, and points in their open cells.
fn scattered(points: usize) -> impl Strategy<Value = (Arc<Map>, Vec<Point>)> {
    (3..150u32, 3..30u32, any::<bool>(), 0.0..0.4f64).prop_flat_map(move |(long, short, is_wide, share)| {
        let (width, height) = if is_wide { (long, short) } else { (short, long) };
        let walls = prop::collection::vec(prop::bool::weighted(share), (width * height) as usize);
        let places =
            prop::collection::vec((0.0..f64::from(width) - 0.001, 0.0..f64::from(height) - 0.001), points);
        (walls, places).prop_map(move |(walls, places)| {
            let points: Vec<Point> = places.into_iter().map(|(x, y)| Point::new(x, y)).collect();
            let is_blocked = |cell: Cell| {
                walls[(cell.y * width as i32 + cell.x) as usize] && points.iter().all(|at| at.cell() != cell)
            };
            (Arc::new(Map::new(width, height, is_blocked)), points)
        })
    })
}

fn steps(map: &Map, at: Cell) -> Vec<(Cell, u64)> {
    let is_open = |dx: i32, dy: i32| map.is_open(Cell { x: at.x + dx, y: at.y + dy });
    let ways = (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)));
    ways.filter(|&(dx, dy)| (dx, dy) != (0, 0) && is_open(dx, dy) && is_open(dx, 0) && is_open(0, dy))
        .map(|(dx, dy)| {
            (Cell { x: at.x + dx, y: at.y + dy }, if dx * dy == 0 { 1_000_000_000 } else { 1_414_213_562 })
        })
        .collect()
}

/// Clips the line to each blocked square in turn.
fn meets_a_wall(map: &Map, from: Point, to: Point) -> bool {
    let [width, height] = map.size().map(|side| side as i32);
    let mut walls =
        (0..width).flat_map(|x| (0..height).map(move |y| Cell { x, y })).filter(|&cell| !map.is_open(cell));
    walls.any(|wall| {
        let axes = [(from.x(), to.x(), wall.x), (from.y(), to.y(), wall.y)];
        let spans =
            axes.map(|(from, to, low)| [low, low + 1].map(|edge| (f64::from(edge) - from) / (to - from)));
        let enters = spans.iter().map(|[a, b]| a.min(*b)).fold(0.0, f64::max);
        enters < spans.iter().map(|[a, b]| a.max(*b)).fold(1.0, f64::min)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_route_is_as_short_as_dijkstras_and_takes_only_allowed_steps((map, points) in scattered(12)) {
        let from = points[0].cell();
        let lengths = pathfinding::prelude::dijkstra_all(&from, |&at| steps(&map, at));
        for to in points.iter().map(|at| at.cell()) {
            let expected = if to == from { Some(0) } else { lengths.get(&to).map(|found| found.1) };
            let route = map.route(from, to);
            prop_assert_eq!(route.as_ref().err(), expected.is_none().then_some(&Impasse::CutOff));
            let Ok(route) = route else { continue };
            let cells: Vec<Cell> = route.cells().collect();
            prop_assert!((route.length() - expected.unwrap() as f64 / 1e9).abs() < 1e-6);
            prop_assert_eq!((cells[0], cells[cells.len() - 1]), (from, to));
            prop_assert!(cells.windows(2).all(|pair| steps(&map, pair[0]).iter().any(|step| step.0 == pair[1])));
        }
    }

    #[test]
    fn sight_and_contacts_equal_clipping_against_every_wall((map, points) in scattered(25), count in 1..4usize) {
        let met = on(&map, count, points.iter().map(|&at| Body::at(at).subscribed(Subscription::all()))).step();
        for (one, &from) in (0..).zip(&points) {
            for (other, &to) in (0..).zip(&points).filter(|other| other.0 != one) {
                let is_clear = !meets_a_wall(&map, from, to);
                prop_assert_eq!(map.is_clear(from, to), is_clear);
                let is_near = map.space().distance(from, to) <= 2.5;
                prop_assert_eq!(met.get(&one).is_some_and(|met| met.contains(&other)), is_clear && is_near);
            }
        }
    }

    #[test]
    fn no_body_is_ever_in_a_wall_and_neither_regions_nor_the_cache_change_a_walk(
        (map, points) in scattered(16),
        speed in prop::sample::select(&[0.3f32, 1.0, 7.0][..]),
    ) {
        // Whole numbers put goals on the corners of walls.
        let goal = |n: usize| { let cell = points[(n + 5) % 16].cell(); Point::new(cell.x.into(), cell.y.into()) };
        let gait = |n: usize| [Gait::GoTo(goal(n)), Gait::WANDER, Gait::patrol([goal(n), points[n]]), Gait::follow(BodyId(0), 0.5)][n % 4].clone();
        let bodies = || (0..16).map(|n| Body::at(points[n]).facing(n as f32).moving(gait(n), speed));
        let (mut whole, mut cut) = (on(&map, 1, bodies()), on(&map, 3, bodies()));
        for tick in 0..(400.0 / speed.min(1.0)) as u32 {
            whole.step();
            if tick % 7 == 0 {
                map.forget_routes();
            }
            cut.step();
            let places = whole.places();
            prop_assert_eq!(&places, &cut.places());
            prop_assert!(places.iter().zip(&points).all(|(at, start)| map.joins(at.cell(), start.cell()).is_ok()));
        }
        let places = whole.places();
        for n in (0..16).step_by(4) {
            let is_joined = map.joins(points[n].cell(), goal(n).cell()).is_ok();
            prop_assert_eq!(places[n], if is_joined { goal(n) } else { points[n] });
            if map.joins(points[n + 3].cell(), points[0].cell()).is_ok() {
                prop_assert!(map.space().distance(places[n + 3], places[0]) < 0.51);
            }
        }
    }
}

#[test]
fn a_line_does_not_slip_between_two_walls_that_touch() {
    for (rows, ends) in [([".#", "#."], [(0.5, 0.5), (1.5, 1.5)]), (["#.", ".#"], [(1.5, 0.5), (0.5, 1.5)])] {
        let [from, to] = ends.map(|(x, y)| Point::new(x, y));
        assert!(!drawn(&rows).is_clear(from, to) && !drawn(&rows).is_clear(to, from));
    }
}

#[test]
fn a_goal_that_cannot_be_reached_is_given_up_once_with_its_reason() {
    let map = Arc::new(drawn(&["..#.."]));
    let to = |x: f64| Body::at(Point::new(0.5, 0.5)).moving(Gait::GoTo(Point::new(x, 0.5)), 1.0);
    let mut plane = on(&map, 1, [to(2.5), to(4.5)]);
    (0..10).for_each(|_| drop(plane.step()));
    plane.impasses.sort_by_key(|impasse| impasse.1);
    assert_eq!(plane.impasses, [(1, 0, Impasse::InWall), (1, 1, Impasse::CutOff)]);
    assert_eq!(plane.regions[0].next_due(10), None);
}

#[test]
fn doors_lead_from_floor_to_floor_and_nothing_is_sensed_across() {
    let cell = |x, y| Cell { x, y };
    let doors = [[cell(4, 0), cell(0, 2)], [cell(4, 2), cell(4, 4)]];
    let map = Arc::new(
        drawn(&[".....", "#####", ".....", "#####", "....."]).with_floors(vec![2, 4]).with_doors(&doors),
    );
    let (start, goal) = (cell(0, 0).centre(), cell(0, 4).centre());
    let bodies = [Gait::GoTo(goal), Gait::follow(BodyId(0), 0.5), Gait::Stand]
        .map(|gait| Body::at(start).moving(gait, 1.0));
    let mut plane = on(&map, 2, bodies);
    (0..20).for_each(|_| drop(plane.step()));
    assert_eq!(plane.arrivals, [(12, 0)]);
    assert_eq!((plane.within(goal, 10.0), plane.within(start, 10.0)), (vec![0, 1], vec![2]));
}

#[test]
fn a_group_spreads_over_equal_routes_and_those_who_meet_keep_to_their_right() {
    let walk = |map: &Arc<Map>, ends: [(f64, f64); 2], ticks: u32| {
        let [from, to] = ends.map(|(x, y)| Point::new(x, y));
        let mut plane = on(map, 1, (0..40).map(|_| Body::at(from).moving(Gait::GoTo(to), 1.0)));
        (0..ticks).for_each(|_| drop(plane.step()));
        plane.places()
    };
    let block = Arc::new(drawn(&["......", ".####.", ".####.", ".####.", ".####.", "......"]));
    let above = walk(&block, [(0.5, 0.5), (5.5, 5.5)], 4).iter().filter(|at| at.x() > at.y()).count();
    assert!((10..=30).contains(&above), "{above}");

    let lane = Arc::new(drawn(&[".#########.", "...........", "###########"]));
    let (east, west) = (walk(&lane, [(0.5, 0.5), (10.5, 0.5)], 9), walk(&lane, [(10.5, 0.5), (0.5, 0.5)], 9));
    assert!(east.iter().all(|at| at.y() > 1.5) && west.iter().all(|at| at.y() < 1.5), "{east:?} {west:?}");
}

#[test]
fn a_walk_across_a_city_is_at_most_a_quarter_longer_than_the_shortest() {
    let is_house = |Cell { x, y }: Cell| (x + y / 11 * 5) % 13 > 2 && y % 11 > 1;
    let map = Arc::new(Map::new(420, 420, is_house));
    let (from, to) = (Cell { x: 0, y: 0 }, Cell { x: 400, y: 407 });
    let shortest = map.route(from, to).unwrap().length();
    let mut plane = on(&map, 2, (0..4).map(|_| Body::at(from.centre()).moving(Gait::GoTo(to.centre()), 0.1)));
    (0..(12.5 * shortest) as u32).for_each(|_| drop(plane.step()));
    assert_eq!(plane.places(), [to.centre(); 4]);
    assert!(shortest > 600.0 && plane.arrivals.iter().all(|arrival| f64::from(arrival.0) > 9.0 * shortest));
}
