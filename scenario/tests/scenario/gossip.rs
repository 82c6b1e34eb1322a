//! Rules that take the place of an NPC's own choices, and two classic models written with them.

use std::collections::{BTreeMap, BTreeSet};

use townsfolk_agents::{Outcome, Telling};
use townsfolk_runtime::Tick;

use crate::desk::*;
use crate::minds::*;

const CONTAGION: &str = include_str!("../../../examples/complex-contagion.toml");
const CONFIDENCE: &str = include_str!("../../../examples/bounded-confidence.toml");

#[test]
fn complex_contagion_takes_exactly_so_many_different_tellers_and_so_spreads_more_slowly() {
    let reach = [1, 2, 3].map(|threshold| {
        let scenario =
            try_load(CONTAGION, &[&format!("parameters.threshold={threshold}"), "duration=8m"]).unwrap();
        let (mut world, mut tellers) = (run(&scenario), BTreeMap::<_, BTreeSet<_>>::new());
        for row in world.take::<Telling>().into_iter().filter(|row| row.value.speaker.is_some()) {
            let heard = tellers.entry(row.agent).or_default();
            heard.insert(row.value.speaker);
            match row.value.outcome {
                Outcome::New => assert_eq!(heard.len(), threshold),
                Outcome::Doubted => assert!(heard.len() < threshold),
                _ => {}
            }
        }
        reached(&mut world, "strike")
    });
    println!("of 300, reached in 8 minutes at thresholds 1, 2 and 3: {reach:?}");
    assert!(reach[0] > reach[1] + 30 && reach[1] > reach[2] + 30 && reach[2] > 20, "{reach:?}");
}

/// Watts and Strogatz's ring, where each has four neighbours, carries a contagion that takes two
/// tellers. A ring with the same degree whose neighbours share none does not (Centola and Macy).
#[test]
fn complex_contagion_needs_wide_bridges_and_simple_contagion_does_not() {
    let reach = |steps: [u32; 2], threshold: u32| {
        let edges: String =
            (0..60).flat_map(|node| steps.map(|step| format!("n{node} n{}\n", (node + step) % 60))).collect();
        let text = format!(
            "preset = 'news'\nduration = '4h'\nmemory.fade = 'never'\nspace.graph = 'data'\ngossip.believe = 'tellers >= {threshold}'\n[[event]]\nname = 'e'\nto = ['n0', 'n1']"
        );
        reached(&mut run(&with_file(&text, edges).unwrap()), "e")
    };
    assert_eq!([reach([1, 2], 1), reach([1, 2], 2), reach([1, 7], 1), reach([1, 7], 2)], [60, 60, 60, 2]);
}

#[test]
fn bounded_confidence_ends_in_about_one_over_twice_the_bound_camps_and_keeps_the_mean() {
    for (bound, camps) in [(0.5, 1.0), (0.2, 2.0), (0.11, 4.0)] {
        let count = |seed: u32| {
            let scenario =
                try_load(CONFIDENCE, &[&format!("parameters.bound={bound}"), &format!("seed={seed}")])
                    .unwrap();
            let mut world = start(&scenario, ONE_THREAD);
            let [first, mut last] = [Tick(0), scenario.end()].map(|tick| {
                world.run_until(tick).unwrap();
                let minds = Minds::of(&scenario, &mut world);
                minds.names().iter().map(|name| minds.status(name, "stance")).collect::<Vec<_>>()
            });
            assert!((first.iter().sum::<f32>() - last.iter().sum::<f32>()).abs() < 0.5);
            last.sort_by(f32::total_cmp);
            // As in the paper, a few who are stranded at the edges are no camp.
            last.chunk_by(|a, b| b - a < 0.02).filter(|camp| camp.len() >= 20).count() as f64
        };
        let mean = (0..4).map(count).sum::<f64>() / 4.0;
        println!("bound {bound}: {mean} camps");
        assert!((mean - camps).abs() <= 0.5, "{mean} at {bound}");
    }
}

#[test]
fn rules_say_whom_to_approach_and_what_to_tell() {
    let mute = |name: &str, x: u32, side: &str| {
        standing(name, x, &format!("assertiveness = 0\ntraits.side = '{side}'"))
    };
    let cast = standing("Ann", 2, "traits.side = 'red'") + &mute("Bob", 1, "red") + &mute("Cy", 3, "blue");
    let text = format!(
        "[traits.side]\nvalues = ['red', 'blue']\nunlike = 1\n[[event]]\nname = 'a'\nto = 'Ann'\n[[event]]\nname = 'b'\nto = 'Ann'\n{cast}"
    );
    let told = |set: &str| {
        let learnt = learning(&plain(&text, &["preset=news", "memory.fade=30m", "duration=2h", set]));
        learnt
            .into_iter()
            .filter(|one| one.speaker.is_some())
            .map(|one| one.listener + " " + &one.fact)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
    };
    assert_eq!(told("gossip.tell=usual"), ["Bob a", "Bob b", "Cy a", "Cy b"]);
    assert_eq!(told("gossip.approach=them.side == side"), ["Bob a", "Bob b"]);
    assert_eq!(told("gossip.tell=usual if fact == 'a' or them == 'Cy'"), ["Bob a", "Cy a", "Cy b"]);
}

#[test]
fn a_rule_says_how_ties_change() {
    let cast =
        standing("Ann", 1, "likes = 'tax'") + &standing("Bob", 2, "dislikes = 'tax'\nassertiveness = 0");
    let sets = [
        "topics.enabled=true",
        "talk.willingness=true",
        "talk.cooldown=1h",
        "gossip.tie=-2 * usual + (100 if agrees) + (1 if me == 'Bob')",
    ];
    let scenario = plain(&format!("[[topic]]\nname = 'tax'\n{cast}"), &sets);
    assert_eq!(ties(&scenario, &mut run(&scenario)), ["Ann Bob 10", "Bob Ann 11"]);
}

#[test]
fn a_rule_says_where_to_go() {
    let places = "[[place]]\nname = 'Inn'\nat = [10, 5]\n[[place]]\nname = 'Chapel'\nat = [60, 5]\n";
    let text =
        format!("{places}[[population]]\ncount = 40\nat = [20, 5]\nspeed = 5\ntraits.pious = [true, false]");
    let scenario = plain(
        &text,
        &[
            "hangouts.enabled=true",
            "day_length=10m",
            "duration=9m",
            "gossip.go=place == 'chapel' if pious else distance < 20",
        ],
    );
    let (mut world, roster) = (run(&scenario), &scenario.town().roster);
    for (id, _) in roster.agents() {
        assert_eq!(
            world.body(id).unwrap().unwrap().at.x() > 50.0,
            roster.trait_of(id, "pious").unwrap() == "true"
        );
    }
}
