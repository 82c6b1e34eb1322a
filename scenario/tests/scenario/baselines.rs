//! The plain models, against theory and against plain references.

use std::collections::{BTreeMap, BTreeSet};

use townsfolk_runtime::*;
use townsfolk_scenario::Scenario;

use crate::desk::*;

fn share(scenario: &Scenario, host: Host) -> f64 {
    reached(&mut run_on(scenario, host), "rumor") as f64 / f64::from(scenario.town().roster.size())
}

fn neighbours(scenario: &Scenario) -> BTreeMap<NpcId, Vec<NpcId>> {
    let mut all: BTreeMap<NpcId, Vec<NpcId>> = BTreeMap::new();
    for [a, b] in scenario.town().network().unwrap().pairs().into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        all.entry(a).or_default().push(b);
    }
    all
}

fn sources(scenario: &Scenario) -> BTreeSet<NpcId> {
    let seen = learning(scenario).into_iter().filter(|one| one.speaker.is_none());
    seen.map(|one| scenario.town().roster.find(&one.listener).unwrap()).collect()
}

/// Sudbury (1985): the share x that never hears solves x = exp(-2(1 - x)), so it is 0.2032.
#[test]
fn maki_and_thompsons_rumor_leaves_a_fifth_of_a_mixed_crowd_ignorant() {
    let ignorant = |seed: u32| {
        1.0 - share(&builtin("maki-thompson", &["npcs=20000", &format!("seed={seed}")]), ONE_THREAD)
    };
    let mean = (0..10).map(ignorant).sum::<f64>() / 10.0;
    // One run has a standard deviation of sqrt(0.2727 / 20,000), which is 0.0037.
    assert!((mean - 0.2032).abs() < 0.004, "{mean}");
    let live = 1.0
        - share(&builtin("maki-thompson", &["npcs=3000"]), Host::Live { threads: 2, speed: f64::INFINITY });
    assert!((live - 0.2032).abs() < 0.05, "{live}");
}

/// The final size z of an epidemic solves 1 - z = s exp(-R z), where s is the share that was susceptible.
#[test]
fn sir_in_a_mixed_crowd_has_the_final_size_of_kermack_and_mckendrick() {
    let mixed = ["graph.model=well-mixed", "graph.degree=2", "npcs=30000", "spread.chance=0.2"];
    for (recovery, ratio) in [("0.2", 2.0), ("0.1", 4.0), ("1", 0.4)] {
        let expected = (0..500).fold(1.0, |size: f64, _| 1.0 - 0.99 * libm::exp(-ratio * size));
        let size = share(
            &builtin("sir", &[&mixed[..], &[&format!("spread.recovery={recovery}")]].concat()),
            ONE_THREAD,
        );
        assert!((size - expected).abs() < (0.15 * expected).min(0.015), "{size} against {expected}");
    }
}

#[test]
fn a_threshold_cascade_is_that_of_a_plain_synchronous_loop() {
    let scenario = builtin("threshold", &["spread.threshold=0.3", "spread.share=0.06"]);
    let (graph, mut adopted) = (neighbours(&scenario), sources(&scenario));
    let mut expected = Vec::new();
    for tick in 0..=50 {
        let is_won = |all: &[NpcId]| {
            all.iter().filter(|one| adopted.contains(one)).count() as f64 / all.len() as f64 >= 0.3
        };
        let new: Vec<NpcId> = graph
            .iter()
            .filter(|(one, all)| !adopted.contains(one) && is_won(all))
            .map(|one| *one.0)
            .collect();
        expected
            .extend(new.iter().map(|&one| (f64::from(tick), scenario.town().roster.name(one).to_string())));
        adopted.extend(new);
    }
    let told = learning(&scenario).into_iter().filter(|one| one.speaker.is_some());
    assert!(expected.len() > 100);
    assert_eq!(told.map(|one| (one.seconds, one.listener)).collect::<Vec<_>>(), expected);
}

#[test]
fn sources_are_the_hubs_or_of_one_block_or_of_every_block() {
    let seeded = |more: &[&str]| builtin("threshold", &[&["duration=0", "graph.mixing=0.02"], more].concat());
    let blocks = |scenario: &Scenario| {
        sources(scenario)
            .iter()
            .map(|&id| scenario.town().roster.trait_of(id, "block").unwrap())
            .collect::<BTreeSet<_>>()
            .len()
    };
    assert_eq!(blocks(&seeded(&["spread.seeding=community"])), 1);
    assert_eq!(blocks(&seeded(&["spread.seeding=communities", "spread.share=0.004"])), 4);
    let hubs = seeded(&[
        "spread.seeding=degree",
        "graph.model=scale-free",
        "record.zones=block",
        "population.traits.block=a",
    ]);
    let (graph, chosen) = (neighbours(&hubs), sources(&hubs));
    let degrees = |is_chosen: bool| {
        graph
            .iter()
            .filter(|one| chosen.contains(one.0) == is_chosen)
            .map(|one| one.1.len())
            .collect::<Vec<_>>()
    };
    assert!(chosen.len() == 30 && degrees(true).iter().min() >= degrees(false).iter().max());
}

#[test]
fn a_shuffled_trace_keeps_who_meets_whom_and_loses_the_order() {
    let chain: String = (0..30).map(|at| format!("{} {at} {}\n", at * 20, at + 1)).collect();
    let load = |shuffle: bool| {
        with_file(
            &format!("space = {{ contacts = 'data', shuffle = {shuffle} }}\nspread.sources = [0]"),
            &chain,
        )
        .unwrap()
    };
    assert_eq!((neighbours(&load(true)), load(true).end()), (neighbours(&load(false)), load(false).end()));
    assert_eq!(reached(&mut run(&load(false)), "rumor"), 31);
    assert!(reached(&mut run(&load(true)), "rumor") < 7);
}

#[test]
fn a_generated_graph_can_give_npcs_their_first_ties() {
    let ring = load(
        "duration = 0\nnpcs = 5\ngraph = { model = 'small-world', degree = 2, rewire = 0, gives = 'ties' }",
    );
    assert_eq!(ties(&ring, &mut run(&ring))[..2], ["npc 1 npc 2 30", "npc 1 npc 5 30"]);
}

#[test]
fn a_baseline_that_cannot_be_meant_is_refused() {
    let cases: [(&str, &[&str]); 9] = [
        ("graph = { model = 'blocks', blocks = 40 }", &["too small"]),
        ("spread.recovery = 0.1", &["s.toml:1:19", "model = \"sir\""]),
        ("spread = { model = 'sirs' }", &["did you mean", "sir"]),
        ("spread = { share = 0.1, count = 3 }", &["`share` and `count`"]),
        ("spread.seeding = 'degree'", &["only a graph or a trace"]),
        ("graph = { model = 'scale-free', degree = 5 }", &["write 6"]),
        ("graph.degree = 100", &["100 agents cannot"]),
        ("space.size = [9, 9]\n[graph]", &["both say how people meet"]),
        ("space.shuffle = true", &["only a trace"]),
    ];
    cases.into_iter().for_each(|(text, expected)| assert_refused(try_load(text, &[]), expected));
}

#[test]
fn sources_that_are_counted_are_others_than_those_named() {
    for seeding in ["random", "degree"] {
        let spread =
            format!("spread = {{ sources = ['spreader 1'], count = 9, chance = 0, seeding = '{seeding}' }}");
        assert_eq!(sources(&load(&format!("npcs = 10\nduration = 0\ngraph = {{}}\n{spread}"))).len(), 10);
    }
}

#[test]
fn a_spreader_who_tells_all_reaches_a_whole_crowd_at_once() {
    let crowd = "tick = '1s'\nduration = '1s'\n[spread]\n[[population]]\ncount = 200\nat = [5, 5]\nspeed = 0";
    assert_eq!(reached(&mut run(&load(crowd)), "rumor"), 200);
    assert_eq!(reached(&mut run(&try_load(crowd, &["space.crowd=32"]).unwrap()), "rumor"), 33);
}
