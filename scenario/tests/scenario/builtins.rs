//! What each built-in must show.

use townsfolk_agents::{Npc, Outcome, Telling, counted};
use townsfolk_runtime::*;
use townsfolk_scenario::{BUILTINS, Builtin};

use crate::desk::*;

fn seeded(name: &str, seed: u32, sets: &[&str]) -> townsfolk_scenario::Scenario {
    builtin(name, &[sets, &[&format!("seed={seed}")]].concat())
}

/// These change whenever a run does. If that is meant, say so in the commit that updates them.
#[test]
fn each_builtin_has_its_golden_digest_on_any_number_of_threads() {
    let golden = [
        "85d8c2a198b041f5",
        "a9c3375c9492fbdb",
        "4241bc5f5c4abc6f",
        "0a90bd5b82e22111",
        "d9ac956c109125fb",
        "dab81c22cc9d67a2",
        "65a41522ac78c3b3",
        "a7567a93c14582f6",
        "dc7d34e59ccb3d62",
        "f96431f965f60f5d",
        "b809c9d1511dbc00",
        "bd2051d749d36cf8",
        "aeac83f04eda65d0",
        "b95e75feeb45e889",
        "b95e75feeb45e889",
        "af10dc44904eb298",
        "4166c855dcaf7fa6",
        "3a35cbc69c453041",
    ];
    for threads in [1, 2, 3, 8] {
        let digest = |one: &Builtin| {
            run_on(&builtin(one.name, &["duration=100s"]), Host::Lockstep { threads }).digest().unwrap()
        };
        assert_eq!(
            BUILTINS.iter().map(|one| digest(one).to_string()).collect::<Vec<_>>(),
            golden,
            "on {threads}"
        );
    }
}

#[test]
fn bob_tells_teddy_of_the_tree_and_hope_of_the_sign_and_never_the_reverse() {
    for seed in 0..20 {
        let told = learning(&seeded("lumberjack", seed, &["duration=10m"])).into_iter();
        let told: Vec<String> =
            told.filter_map(|one| Some(format!("{} {} {}", one.speaker?, one.listener, one.fact))).collect();
        assert_eq!(told, ["Bob Teddy felling", "Bob Hope broken-sign"]);
    }
}

#[test]
fn news_crosses_between_the_villages_by_bob_alone_and_never_once_he_is_dead() {
    let mut crossings = 0;
    for seed in 0..20 {
        let learnt = learning(&seeded("two-villages", seed, &[]));
        let mut eastern = learnt.iter().filter(|one| one.listener.starts_with("easterner"));
        assert!(eastern.clone().all(|one| one.fact == "harvest"));
        assert!(learnt.iter().filter(|one| one.fact == "wolves").count() >= 15);
        if let Some(first) = eastern.next() {
            assert_eq!(first.speaker.as_deref(), Some("Bob"));
            crossings += usize::from(eastern.count() >= 10);
        }
    }
    assert!(crossings >= 19, "{crossings}");
}

#[test]
fn news_that_dies_on_the_road_does_not_cross() {
    // The trip takes 100 s, and untold news now lives for 74.
    let learnt = learning(&builtin("two-villages", &["memory.fade=8s"]));
    assert!(
        learnt.iter().any(|one| one.listener == "Bob")
            && !learnt.iter().any(|one| one.listener.starts_with("east"))
    );
}

/// The mean and deviation of the informed share at 100,000 agents, over 100 runs of `array_floor`.
const CURVE: [(f64, f64); 10] = [
    (0.0314, 0.0006),
    (0.0773, 0.0015),
    (0.1654, 0.0029),
    (0.3036, 0.0045),
    (0.4776, 0.0061),
    (0.6534, 0.0070),
    (0.7971, 0.0070),
    (0.8949, 0.0062),
    (0.9515, 0.0047),
    (0.9798, 0.0031),
];

#[test]
fn the_rumor_walk_follows_the_reference_curve() {
    let mut world = start(&builtin("rumor-walk", &["npcs=100000"]), Host::Lockstep { threads: 2 });
    for (tick, (mean, deviation)) in (10..).step_by(10).zip(CURVE) {
        world.run_until(Tick(tick)).unwrap();
        let share = reached(&mut world, "rumor") as f64 / 1e5;
        assert!((share - mean).abs() < 4.0 * deviation, "{share} at tick {tick}");
    }
}

/// Compares a count over `seeds` runs on each host, allowing five standard errors.
fn assert_hosts_agree(name: &str, sets: &[&str], seeds: u32, counter: &str) {
    let sample = |host: Host| {
        let count = |seed| run_on(&seeded(name, seed, sets), host).tally().unwrap().get(counter) as f64;
        let counts: Vec<f64> = (0..seeds).map(count).collect();
        let (n, mean) = (f64::from(seeds), counts.iter().sum::<f64>() / f64::from(seeds));
        (mean, counts.iter().map(|count| (count - mean).powi(2)).sum::<f64>() / (n - 1.0) / n)
    };
    let (lockstep, live) = (sample(ONE_THREAD), sample(Host::Live { threads: 2, speed: f64::INFINITY }));
    let error = (lockstep.1 + live.1).sqrt();
    assert!(error < 0.05 * lockstep.0, "too noisy to tell: {lockstep:?} and {live:?}");
    assert!((lockstep.0 - live.0).abs() < 5.0 * error, "{lockstep:?} in lockstep, and {live:?} live");
}

#[test]
fn the_rumor_spreads_as_fast_on_the_live_host() {
    assert_hosts_agree("rumor-walk", &["npcs=5000", "duration=50s"], 16, "facts.rumor.reached");
}

#[test]
fn a_towns_news_spreads_as_fast_on_the_live_host() {
    assert_hosts_agree("town", &["npcs=400", "duration=5m"], 24, "facts.fire.reached");
}

#[test]
fn in_a_town_everything_is_accounted_for_and_nothing_times_out() {
    for host in [Host::Lockstep { threads: 2 }, Host::Live { threads: 2, speed: f64::INFINITY }] {
        let mut world = run_on(&builtin("town", &["npcs=500"]), host);
        let (letters, tally) = world.accounts().unwrap();
        assert_eq!(letters.sent, letters.delivered + letters.in_flight);
        let ends = [counted::COMPLETED, counted::DECLINED, counted::INTERRUPTED, counted::OPEN];
        assert_eq!(tally.get(counted::PROPOSED), ends.iter().map(|end| tally.get(end)).sum::<u64>());
        let (rows, is_event) =
            (world.take::<Telling>(), |row: &&Row<Telling>| row.value.story.event().is_some());
        let learnt = rows.iter().filter(is_event).filter(|row| row.value.outcome == Outcome::New);
        let (told, seen): (Vec<_>, Vec<_>) = learnt.partition(|row| row.value.speaker.is_some());
        assert!(told.len() > 4 * seen.len() && tally.get("facts.fire.reached") > 450);

        let npcs = world.agents::<Npc>().unwrap();
        let holds_fire = |npc: &Npc| {
            npc.memory().beliefs().iter().any(|belief| belief.fact.story == townsfolk_agents::Story::Event(0))
        };
        assert_eq!(
            npcs.iter().filter(|(_, npc)| holds_fire(npc)).count() as u64,
            tally.get("facts.fire.present")
        );
        assert!(npcs.iter().all(|(_, npc)| npc.memory().short_term().len() <= 8));
    }
}

#[test]
fn a_town_that_is_saved_in_mid_conversation_and_mid_fade_ends_as_an_unbroken_one() {
    let (scenario, folder) = (builtin("town", &["npcs=300", "duration=3m"]), tempfile::tempdir().unwrap());
    let (mut world, path) = (start(&scenario, Host::Lockstep { threads: 3 }), folder.path().join("save"));
    world.run_until(Tick(1003)).unwrap();
    assert!(world.tally().unwrap().get(counted::OPEN) > 5);
    world.save(&path, &scenario.store(0)).unwrap();

    let checkpoint = Checkpoint::open(&path).unwrap();
    let restored =
        townsfolk_scenario::Scenario::restore(checkpoint.scenario(), &Default::default()).unwrap().0;
    let mut resumed =
        World::resume(restored.plan().unwrap(), Host::Lockstep { threads: 2 }, checkpoint).unwrap();
    resumed.run_until(restored.end()).unwrap();
    let mut unbroken = run(&scenario);
    assert_eq!(resumed.digest().unwrap(), unbroken.digest().unwrap());
    assert_eq!(resumed.accounts().unwrap(), unbroken.accounts().unwrap());
}

#[test]
fn the_starter_spreads_its_news_and_the_resolved_scenario_repeats_it() {
    let scenario =
        try_load(Builtin::STARTER, &["seed=5", "npcs=150", "npc.Bob.speed=2", "duration=4m"]).unwrap();
    let mut world = run(&scenario);
    assert!(reached(&mut world, "felling") > 20 && scenario.notes().is_empty());
    assert_eq!(run(&load(scenario.resolved())).digest().unwrap(), world.digest().unwrap());
}
