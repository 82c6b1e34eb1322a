//! Agents that do everything at random, and whose state is a hash of all that they were given.

use std::time::Duration;

use rand::RngExt;
use townsfolk_runtime::*;

use crate::puppet::*;

fn meddle(puppet: &mut Puppet, input: Input<'_, Puppet>, cx: &mut Cx<'_>) {
    let seen = match input {
        Input::Letter { from, letter } => format!("{from} {letter}"),
        Input::Timer(timer) => timer.to_string(),
        Input::Arrived(at) => format!("{at:?}"),
        Input::Signal { from, at, here, letter, .. } => format!("{from} {at:?} {here:?} {letter}"),
        Input::Survey { id, found } => format!("{id} {found:?}"),
        Input::Contacts(others) => format!("{others:?}"),
        _ => String::new(),
    };
    let hash = |state: u64, byte: u8| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
    puppet.state = seen.bytes().fold(puppet.state ^ u64::from(cx.now().0), hash);
    cx.record(seen);
    if cx.chance(0.7) {
        let wait = cx.rng().random_range(0..25);
        cx.wake_at(puppet.state as u8 % 3, cx.now().after(wait));
    }
    let other = id(cx.rng().random_range(0..160));
    let point = Point::new(cx.rng().random_range(0.0..40.0), cx.rng().random_range(0.0..40.0));
    match cx.rng().random_range(0..60) {
        0..12 => cx.send(other, puppet.state as u32),
        12 => cx.order(Order::Gait(Gait::GoTo(point))),
        13 => cx.order(Order::Gait(Gait::follow(other, 1.0))),
        14 => cx.order(Order::Gait(Gait::patrol([point, Point::new(3.0, 39.0)]))),
        15 => cx.order(Order::Gait(Gait::WANDER)),
        16 => cx.order(Order::Teleport(point)),
        17 => cx.order(Order::Halt),
        18..21 => cx.order(Order::Proceed),
        21 => cx.order(Order::Look(Look(puppet.state as u32 % 4))),
        22 => cx.order(Order::Subscribe(Subscription::one().every(2))),
        23 => {
            cx.order(Order::Subscribe(Subscription::entering().every(7).only(Filter::ANY.without(Look(1)))))
        }
        24 => cx.order(Order::Subscribe(Subscription::all().every(3))),
        25 => cx.signal(Area::here(4.0), 1),
        26 => drop(cx.survey(Area::around(point, 25.0), 3)),
        27 if cx.chance(0.1) => cx.spawn(Puppet { state: puppet.state }, Some(Body::at(point))),
        28 if cx.chance(0.1) => cx.leave(),
        _ => cx.count("idle"),
    }
}

pub fn bedlam() -> Plan {
    let ground = Ground::Plane { space: Space::new(40.0, 40.0, true), radius: Length::new(2.0), crowd: 3 };
    let body = |n: u32| {
        at(f64::from(n % 6), f64::from(n % 40)).moving(Gait::WANDER, 0.7).subscribed(Subscription::entering())
    };
    plan_on(ground, (0..120).map(body).collect(), meddle)
}

pub fn outcome(mut world: World) -> (Digest, (Letters, Tally)) {
    (world.digest().unwrap(), world.accounts().unwrap())
}

#[test]
fn any_number_of_threads_gives_one_digest_and_one_record() {
    let mut single = run(bedlam(), ONE_THREAD, 150);
    let (rows, expected) = (single.take::<String>(), outcome(single));
    assert!(rows.len() > 5000 && expected.1.0.undeliverable > 0);
    for threads in [2, 3, 8, 33] {
        let mut world = run(bedlam(), Host::Lockstep { threads }, 150);
        assert!(world.take::<String>() == rows, "the record differs on {threads} threads");
        assert_eq!(outcome(world), expected, "on {threads} threads");
    }
}

#[test]
fn a_world_that_is_saved_and_resumed_at_every_tick_ends_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    let mut world = World::new(bedlam(), ONE_THREAD).unwrap();
    for tick in 0..=60 {
        world.save(&path, &[]).unwrap();
        let host = Host::Lockstep { threads: 1 + tick as usize % 4 };
        world = World::resume(bedlam(), host, Checkpoint::open(&path).unwrap()).unwrap();
        world.run_until(Tick(tick)).unwrap();
    }
    assert_eq!(outcome(world), outcome(run(bedlam(), ONE_THREAD, 60)));
}

#[test]
fn a_checkpoint_is_the_same_bytes_from_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let [one, three] = [ONE_THREAD, THREE_THREADS].map(|host| {
        run(bedlam(), host, 40).save(&folder.path().join("save"), &[]).unwrap();
        std::fs::read(folder.path().join("save")).unwrap()
    });
    assert!(one == three);
}

#[test]
fn pausing_changes_nothing() {
    let mut world = World::new(bedlam(), THREE_THREADS).unwrap();
    while !world.run_for(Tick(60), Duration::ZERO).unwrap() {
        world.digest().unwrap();
    }
    assert_eq!(outcome(world), outcome(run(bedlam(), ONE_THREAD, 60)));
}

/// A resumed world runs its first tick whether or not it is quiet, so each resume tests one skip.
#[test]
fn skipping_a_quiet_tick_is_the_same_as_running_it() {
    let plan = || {
        let bodies = vec![at(1.0, 1.0).moving(Gait::follow(id(1), 1.0), 1.0), at(1.0, 40.0), at(2.0, 40.0)];
        plan(bodies, |puppet, input, cx| match input {
            Input::Start => cx.order(Order::Subscribe(Subscription::entering().every(17))),
            _ => puppet.state = puppet.state.wrapping_mul(3) ^ u64::from(cx.now().0),
        })
    };
    let folder = tempfile::tempdir().unwrap();
    let (path, mut world) = (folder.path().join("save"), World::new(plan(), ONE_THREAD).unwrap());
    for tick in 0..=90 {
        world.run_until(Tick(tick)).unwrap();
        world.save(&path, &[]).unwrap();
        world = World::resume(plan(), ONE_THREAD, Checkpoint::open(&path).unwrap()).unwrap();
    }
    assert_eq!(outcome(world), outcome(run(plan(), THREE_THREADS, 90)));
}

#[test]
fn the_live_host_accounts_for_every_letter_of_the_same_bedlam() {
    let letters = balanced(&mut run(bedlam(), LIVE, 150));
    assert!(letters.delivered > 500 && letters.dropped == 0, "{letters:?}");
}
