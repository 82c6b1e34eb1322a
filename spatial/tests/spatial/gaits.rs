use townsfolk_spatial::*;

use crate::plane::{Plane, physics};

fn walker(x: f64, y: f64, gait: Gait) -> Body {
    Body::at(Point::new(x, y)).moving(gait, 1.0)
}

fn after(plane: &mut Plane, ticks: u32) -> Vec<Point> {
    (0..ticks).for_each(|_| drop(plane.step()));
    plane.places()
}

#[test]
fn a_walk_to_a_point_takes_distance_over_speed_and_is_reported_once() {
    let goal = Point::new(300.0, 400.0);
    let mut plane = Plane::new(physics(500.0, 500.0, false, 2.0), 3, [walker(0.0, 0.0, Gait::GoTo(goal))]);
    assert_eq!(after(&mut plane, 600), [goal]);
    assert_eq!(plane.arrivals, [(500, 0)]);
    assert!(plane.regions.iter().all(|region| region.next_due(600).is_none()));
}

#[test]
fn a_walk_on_a_torus_goes_the_short_way() {
    let mut plane =
        Plane::new(physics(50.0, 50.0, true, 2.0), 2, [walker(5.0, 2.0, Gait::GoTo(Point::new(5.0, 47.0)))]);
    assert_eq!(after(&mut plane, 3), [Point::new(5.0, 49.0)]);
}

#[test]
fn a_patrol_loops_and_a_halt_keeps_its_place_in_the_loop() {
    let route = [(3.0, 0.0), (3.0, 4.0), (0.0, 0.0)].map(|(x, y)| Point::new(x, y));
    let mut plane = Plane::new(physics(9.0, 9.0, false, 2.0), 2, [walker(0.0, 0.0, Gait::patrol(route))]);
    assert_eq!(after(&mut plane, 12 * 10 + 5), [Point::new(3.0, 2.0)]);
    plane.order(0, Order::Halt);
    assert_eq!(after(&mut plane, 9), [Point::new(3.0, 2.0)]);
    plane.order(0, Order::Proceed);
    assert_eq!(after(&mut plane, 2 + 5), [Point::new(0.0, 0.0)]);
}

#[test]
fn a_follower_closes_in_from_another_region_and_stops_short() {
    let bodies = [walker(5.0, 90.0, Gait::Stand), walker(5.0, 1.0, Gait::follow(BodyId(0), 1.5))];
    let mut plane = Plane::new(physics(99.0, 99.0, false, 2.0), 4, bodies);
    plane.order(1, Order::Speed(2.0));
    assert_eq!(after(&mut plane, 11)[1], Point::new(5.0, 21.0));
    assert_eq!(after(&mut plane, 99)[1], Point::new(5.0, 88.5));
}

#[test]
fn a_wanderer_keeps_its_speed_and_turns_uniformly_within_half_a_radian() {
    let mut plane =
        Plane::new(physics(9000.0, 9000.0, false, 2.0), 1, [walker(4500.0, 4500.0, Gait::WANDER)]);
    let path: Vec<_> = (0..4000).map(|_| after(&mut plane, 1)[0]).collect();
    let steps: Vec<_> =
        path.windows(2).map(|leg| (leg[1].x() - leg[0].x(), leg[1].y() - leg[0].y())).collect();
    assert!(steps.iter().all(|(x, y)| ((x * x + y * y).sqrt() - 1.0).abs() < 1e-3));
    let mut fifths = [0; 5];
    for pair in steps.windows(2) {
        let turn = (pair[0].0 * pair[1].1 - pair[0].1 * pair[1].0).asin();
        assert!(turn.abs() < 0.501);
        fifths[(((turn + 0.5) * 5.0) as usize).min(4)] += 1;
    }
    assert!(fifths.iter().all(|count| (700..900).contains(count)), "{fifths:?}");
}

#[test]
fn a_wanderer_bounces_off_a_wall() {
    let mut plane =
        Plane::new(physics(10.0, 10.0, false, 2.0), 1, [walker(8.5, 5.0, Gait::Wander { turn: 0.0 })]);
    assert_eq!(after(&mut plane, 4), [Point::new(7.5, 5.0)]);
}

#[test]
fn nonsense_in_an_order_leaves_a_body_inside_the_space() {
    for speed in [f32::NAN, f32::INFINITY, -1.0] {
        let gaits =
            [Gait::Wander { turn: f32::NAN }, Gait::patrol([]), Gait::GoTo(Point::new(f64::NAN, 1e99))];
        let bodies = gaits.map(|gait| Body::at(Point::new(-5.0, 1e9)).moving(gait, speed));
        let places = after(&mut Plane::new(physics(10.0, 10.0, false, 2.0), 2, bodies), 20);
        assert!(places.iter().all(|at| (0.0..=10.0).contains(&at.x()) && (0.0..=10.0).contains(&at.y())));
    }
}

#[test]
fn a_walker_keeps_to_the_streets_and_takes_each_allowed_way_alike() {
    // A crossroads whose four arms lead back to it. The way down is closed.
    let mut given =
        [(5.0, 1.0), (9.0, 5.0), (5.0, 9.0), (1.0, 5.0)].map(|(x, y)| (Point::new(x, y), None)).to_vec();
    given.push((Point::new(5.0, 5.0), Some([true, true, false, true])));
    let junctions = std::sync::Arc::new(Junctions::new(&given).unwrap());
    let (next, start) = junctions.near(Point::new(5.5, 4.0)).unwrap();
    let mut plane = Plane::new(physics(10.0, 10.0, false, 2.0), 3, [Body::at(start)]);
    plane.regions.iter_mut().for_each(|region| region.pave(junctions.clone()));
    plane.order(0, Order::Gait(Gait::Junctions { next }));
    let path: Vec<_> = (0..7200).map(|_| after(&mut plane, 1)[0]).collect();
    assert!(path.iter().all(|at| at.x() == 5.0 || at.y() == 5.0));
    let visits =
        given[..4].iter().map(|(end, _)| path.iter().filter(|&at| at == end).count()).collect::<Vec<_>>();
    assert!(visits[2] == 0 && [0, 1, 3].iter().all(|&arm| (250..350).contains(&visits[arm])), "{visits:?}");

    given[0].1 = Some([true, false, true, false]);
    assert_eq!(Junctions::new(&given).unwrap_err(), DeadEnd { junction: 0, way: Some(0) });
}
