use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_spatial::hash::{Purpose, salt, shuffle};
use townsfolk_spatial::*;

use crate::plane::{Met, Plane, physics};

/// Coordinates are multiples of 2^-14 below 2^7, so this arithmetic is exact.
fn is_near(space: Space, radius: Length, a: Point, b: Point) -> bool {
    let gap = |a: f64, b: f64, side: f64| {
        if space.wraps() { (a - b).abs().min(side - (a - b).abs()) } else { a - b }
    };
    let [width, height] = space.size();
    gap(a.x(), b.x(), width).powi(2) + gap(a.y(), b.y(), height).powi(2) <= radius.units().powi(2)
}

fn brute_force(physics: &Physics, places: &[Point], tick: u32, wanted: impl Fn(usize, usize) -> bool) -> Met {
    let rank = |id: usize| shuffle(salt(physics.seed, Purpose::Crowd, tick), id as u32);
    let mut met = Met::new();
    for (me, &here) in places.iter().enumerate() {
        let mut near: Vec<_> = (0..places.len())
            .filter(|&other| other != me && is_near(physics.space, physics.radius, here, places[other]))
            .collect();
        near.sort_by_key(|&other| rank(other).wrapping_sub(rank(me)));
        near.truncate(physics.crowd);
        near.retain(|&other| wanted(me, other));
        near.sort();
        if !near.is_empty() {
            met.insert(me as u32, near.into_iter().map(|other| other as u32).collect());
        }
    }
    met
}

prop_compose! {
    /// Wanderers, spread over the space or packed in a part of it at any offset, seams included.
    fn town()(
        size in (9.0..100.0, 9.0..100.0),
        wrap: bool,
        radius in prop_oneof![Just(2.0), 0.01..4.4],
        crowd in prop_oneof![Just(1usize), Just(4), Just(32), Just(1000)],
        spread in prop_oneof![Just(1.0), Just(0.0), 0.0..0.3],
        offset in prop_oneof![Just((0.0, 0.0)), (-0.2..1.0, -0.2..1.0)],
        walkers in prop::collection::vec((0.0..1.0, 0.0..1.0, 0.0f32..6.3, 0.0f32..3.0), 0..220),
    ) -> (Physics, Vec<Body>) {
        let bodies = walkers.into_iter().enumerate().map(|(id, (x, y, heading, speed))| {
            let at = Point::new((offset.0 + x * spread) * size.0, (offset.1 + y * spread) * size.1);
            let gait = if id % 5 == 0 { Gait::Stand } else { Gait::WANDER };
            Body::at(at).facing(heading).moving(gait, speed).showing(Look(id as u32 % 4))
        });
        (Physics { crowd, ..physics(size.0, size.1, wrap, radius) }, bodies.collect())
    }
}

fn subscribe(bodies: &[Body], subscription: Subscription) -> impl Iterator<Item = Body> {
    bodies.iter().map(move |body| body.clone().subscribed(subscription))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn contacts_equal_brute_force_however_the_space_is_cut((physics, bodies) in town(), regions in 1..9usize) {
        let mut plane = Plane::new(physics.clone(), regions, subscribe(&bodies, Subscription::all()));
        let mut whole = Plane::new(physics.clone(), 1, bodies);
        for tick in 1..=20 {
            let met = plane.step();
            whole.step();
            prop_assert_eq!(plane.places(), whole.places());
            if tick % 6 == 1 {
                prop_assert_eq!(met, brute_force(&physics, &plane.places(), tick, |_, _| true));
            }
        }
    }

    #[test]
    fn entering_is_near_now_and_not_before((physics, bodies) in town(), regions in 1..9usize) {
        let subscription = Subscription::entering().every(3).only(Filter::ANY.with(Look(1)).without(Look(2)));
        let mut plane = Plane::new(physics.clone(), regions, subscribe(&bodies, subscription));
        for tick in 1..=5 {
            let before = plane.places();
            let met = plane.step();
            let wanted = |me: usize, other: usize| {
                let is_new = tick == 1 || !is_near(physics.space, physics.radius, before[me], before[other]);
                other % 4 == 1 && (is_new || me as u32 % 3 == tick % 3)
            };
            prop_assert_eq!(met, brute_force(&physics, &plane.places(), tick, wanted));
        }
    }

    #[test]
    fn one_contact_is_the_same_neighbour_however_the_space_is_cut((physics, bodies) in town(), regions in 2..9usize) {
        let mut plane = Plane::new(physics.clone(), regions, subscribe(&bodies, Subscription::one()));
        let met = plane.step();
        prop_assert_eq!(&met, &Plane::new(physics.clone(), 1, subscribe(&bodies, Subscription::one())).step());
        let all = brute_force(&physics, &plane.places(), 1, |_, _| true);
        prop_assert!(met.keys().eq(all.keys()));
        prop_assert!(met.iter().all(|(id, one)| one.len() == 1 && all[id].contains(&one[0])));
    }

    #[test]
    fn a_circle_of_any_size_holds_what_brute_force_finds(
        (physics, bodies) in town(), regions in 1..9usize, x in 0.0..9.0, y in 0.0..9.0, radius in 0.0..70.0,
    ) {
        let mut plane = Plane::new(physics.clone(), regions, bodies);
        plane.step();
        let (centre, places) = (Point::new(x, y), plane.places());
        let inside = |&id: &u32| is_near(physics.space, Length::new(radius), centre, places[id as usize]);
        prop_assert_eq!(plane.within(centre, radius), (0..places.len() as u32).filter(inside).collect::<Vec<_>>());
    }
}

fn standing(x: f64, y: f64, subscription: Subscription) -> Body {
    Body::at(Point::new(x, y)).subscribed(subscription)
}

#[test]
fn the_radius_itself_is_in_range_even_across_a_corner_of_the_torus() {
    let bodies = [(1.0, 1.0), (18.0, 17.0), (17.999, 17.0)].map(|(x, y)| standing(x, y, Subscription::all()));
    assert_eq!(Plane::new(physics(20.0, 20.0, true, 5.0), 3, bodies).step()[&0], [1]);
}

#[test]
fn everyone_in_a_crowd_is_noticed_about_equally() {
    for subscription in [Subscription::all(), Subscription::one()] {
        let mut plane =
            Plane::new(physics(9.0, 9.0, false, 2.0), 1, vec![standing(4.0, 4.0, subscription); 300]);
        let mut by_tens = [0.0f64; 10];
        for _ in 0..200 {
            let met = plane.step();
            (0..30).flat_map(|id| &met[&id]).for_each(|&other| by_tens[other as usize / 30] += 1.0);
        }
        let mean = by_tens.iter().sum::<f64>() / 10.0;
        assert!(by_tens.iter().all(|count| (count / mean - 1.0).abs() < 0.15), "{by_tens:?}");
    }
}

/// A hundred thousand bodies would take ten billion tests if each were held against every other.
#[test]
fn a_huge_crowd_gets_a_bounded_sample_and_a_loner_beside_it_gets_the_truth() {
    let mut bodies = vec![standing(7.1, 5.0, Subscription::all()), standing(8.0, 5.0, Subscription::all())];
    bodies.extend(vec![standing(5.0, 5.0, Subscription::all()); 100_000]);
    let met = Plane::new(physics(20.0, 20.0, false, 2.0), 2, bodies).step();
    assert_eq!(met[&0], [1]);
    assert!((2..100_002).all(|id| met[&id].len() == 32));
}

#[test]
fn a_teleported_body_enters_contact_where_it_lands() {
    let bodies =
        [standing(1.0, 1.0, Subscription::entering()), standing(50.0, 90.0, Subscription::entering())];
    let mut plane = Plane::new(physics(99.0, 99.0, false, 2.0), 4, bodies);
    assert!(plane.step().is_empty());
    plane.order(0, Order::Teleport(Point::new(50.0, 91.0)));
    assert_eq!(plane.step(), Met::from([(0, vec![1]), (1, vec![0])]));
    assert!(plane.step().is_empty());
}

#[test]
fn a_still_region_is_next_due_when_a_period_has_someone_to_report() {
    let periodic = Subscription::all().every(50);
    let bodies = [
        standing(1.0, 1.0, periodic),
        standing(9.0, 9.0, periodic),
        standing(9.0, 8.0, Subscription::NOBODY),
    ];
    let mut plane = Plane::new(physics(20.0, 20.0, false, 2.0), 1, bodies);
    plane.step();
    assert_eq!(plane.regions[0].next_due(1), Some(51));
    plane.order(2, Order::Teleport(Point::new(15.0, 15.0)));
    plane.step();
    assert_eq!(plane.regions[0].next_due(2), None);
}
