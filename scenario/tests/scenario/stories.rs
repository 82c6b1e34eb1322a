//! The built-ins in which NPCs live for reasons of their own: `ninja`, `murder` and `town`.

use std::collections::BTreeMap;

use townsfolk_agents::{Credence, Happening, Npc, Progress, Reasoning, Telling, counted};
use townsfolk_runtime::{Checkpoint, Host, Tick, World};

use crate::desk::*;
use crate::doings::*;
use crate::minds::*;

fn plan_scores(sets: &[&str]) -> Vec<f32> {
    let reasons =
        watch(&builtin("ninja", &[&["explain=Skurai", "duration=1s"], sets].concat())).take::<Reasoning>();
    reasons[1]
        .value
        .options
        .iter()
        .map(|option| (option.score.clone().unwrap() * 1e4).round() / 1e4)
        .collect()
}

#[test]
fn skurais_scores_are_those_of_table_1() {
    assert_eq!(plan_scores(&[]), [2.0, 2.3, 0.0]);
    assert_eq!(plan_scores(&["npc.Skurai.traits.cost=0.5", "npc.Skurai.traits.risk=0.1"]), [1.05, 1.0, 0.0]);
}

#[test]
fn her_ambush_runs_as_in_table_2() {
    let scenario = builtin("ninja", &[]);
    Doings::after(&scenario).assert_order(&[
        "Skurai begins lurk",
        "Lebowitz go('Road')",
        "Skurai hide()",
        "Lebowitz at Road",
        "Lebowitz suffers sneak",
        "Lebowitz suffers strike",
        "Lebowitz dies",
        "Skurai finishes kill_lebowitz",
        "Skurai at City B",
        "Skurai do('train')",
        "Skurai do('eat')",
        "Skurai do('sleep')",
    ]);
    assert!(scenario.notes().is_empty());
}

#[test]
fn other_seeds_give_the_other_endings_and_a_won_sneak_triples_the_damage() {
    let mut endings = BTreeMap::new();
    for seed in 0..200 {
        let scenario = builtin("ninja", &[&format!("seed={seed}"), "duration=5m"]);
        let doings = Doings::after(&scenario);
        let ending =
            match ["Lebowitz dies", "Skurai dies", "Skurai begins truce", "Lebowitz begins fight_back"]
                .map(|line| doings.has(line))
            {
                [true, true, ..] => "both die",
                [true, _, _, true] => "he dies fighting",
                [true, ..] if doings.times("Lebowitz suffers strike").len() == 1 => "the ambush kills him",
                [true, ..] => "she runs him down",
                [_, true, ..] => "he kills her",
                [_, _, true, _] => "he bargains",
                _ => "he escapes",
            };
        *endings.entry(ending).or_insert(0) += 1;
        let rows = watch(&scenario).take::<Progress>();
        let mut contests = rows.iter().filter_map(|row| {
            if let Happening::Contest(contest) = row.value.what { Some(contest) } else { None }
        });
        let (sneak, strike) = (contests.next().unwrap(), contests.next().unwrap());
        // A sword's d8, and 2.5 for a strength of 15.
        let die = strike.power / if sneak.rolls[0] >= sneak.rolls[1] { 3.0 } else { 1.0 } - 2.5;
        assert!((1..=8).any(|face| die == face as f32), "seed {seed}: {sneak:?} {strike:?}");
    }
    println!("{endings:?}");
    for ending in ["the ambush kills him", "he dies fighting", "he kills her", "he bargains", "he escapes"] {
        assert!(endings.contains_key(ending), "{ending}: {endings:?}");
    }
}

#[test]
fn in_murder_the_witness_runs_the_guards_act_the_talk_ends_and_the_reputation_stays() {
    for seed in 0..20 {
        let scenario = builtin("murder", &[&format!("seed={seed}")]);
        let mut world = watch(&scenario);
        let doings = Doings::of(&scenario, &mut world);
        let is_shown = |guard: &str| {
            doings.has_in_order(&[
                "Tom dies",
                "Wendy begins tell_a_guard",
                "Wendy tell(them)",
                &format!("{guard} begins give_chase"),
                "Mallory faints",
            ])
        };
        assert!(is_shown("guard 1") || is_shown("guard 2"), "seed {seed}");
        let tellings = world.take::<Telling>();
        let told = tellings.iter().filter(|row| {
            row.value.speaker.is_some() && scenario.town().story_name(&row.value.story) == "attack"
        });
        assert!(told.map(|row| row.tick).max().unwrap() < Tick(20 * 600), "seed {seed}");
        let minds = Minds::of(&scenario, &mut world);
        let haters = minds.names().iter().filter(|name| minds.bond(name, "hate(Mallory)") > 20.0).count();
        assert!(haters >= 24, "seed {seed}: {haters}");
    }
}

#[test]
fn with_no_witness_the_body_is_found_and_nobody_is_blamed() {
    for seed in 0..20 {
        let scenario = builtin("murder", &[&format!("seed={seed}"), "npc.Wendy.at=square"]);
        let mut world = watch(&scenario);
        let (doings, minds) = (Doings::of(&scenario, &mut world), Minds::of(&scenario, &mut world));
        assert!(
            doings.0.iter().any(|line| line.1.ends_with("tell(them)")) && !doings.has("Mallory faints"),
            "seed {seed}"
        );
        assert!(doings.has("guard 1 begins investigate") || doings.has("guard 2 begins investigate"));
        let know = minds
            .names()
            .iter()
            .filter(|name| minds.accounts(name, Credence::Believed) == ["Someone killed Tom"])
            .count();
        assert!(know >= 24, "seed {seed}: {know}");
        assert!(
            minds.names().iter().all(|name| minds.held(name).iter().all(|held| !held.0.starts_with("hate(")))
        );
    }
}

#[test]
fn a_fight_and_a_chase_give_one_digest_on_any_threads_and_across_a_resume() {
    let folder = tempfile::tempdir().unwrap();
    for (name, sets, pause) in [
        ("murder", &["duration=4m"][..], 150),
        ("ninja", &["seed=3"], 315),
        ("town", &["npcs=330", "duration=25m"], 8777),
    ] {
        let (scenario, path) = (builtin(name, sets), folder.path().join(name));
        let mut world = start(&scenario, Host::Lockstep { threads: 3 });
        world.run_until(Tick(pause)).unwrap();
        world.save(&path, &scenario.store(0)).unwrap();
        let mut resumed = World::resume(
            scenario.plan().unwrap(),
            Host::Lockstep { threads: 2 },
            Checkpoint::open(&path).unwrap(),
        )
        .unwrap();
        resumed.run_until(scenario.end()).unwrap();
        assert_eq!(resumed.digest().unwrap(), run(&scenario).digest().unwrap(), "{name}");
    }
}

#[test]
fn a_town_of_any_size_works_shops_drinks_and_sleeps_and_stays_out_of_its_walls() {
    for npcs in [12, 400] {
        let scenario = builtin("town", &[&format!("npcs={npcs}"), "duration=48m"]);
        let mut world = watch(&scenario);
        let (tally, doings) = (world.tally().unwrap(), Doings::of(&scenario, &mut world));
        assert_eq!(
            [tally.get("in_walls"), tally.get(counted::STUCK), tally.get("watched")],
            [0, 0, npcs * 28_801]
        );
        let has = |words: &str| doings.0.iter().any(|line| line.1.ends_with(words));
        assert!(
            ["at workshop", "at the market", "at house", "do('sleep')"].into_iter().all(has)
                && tally.get(counted::OUTINGS) > 0
        );
        if npcs > 100 {
            let rest = [
                "at field",
                "uses table",
                "uses basin",
                "uses stall",
                "travel('market')",
                "resists pick_pocket",
                "suffers arrest",
            ];
            rest.into_iter().for_each(|words| assert!(has(words), "{words}"));
        }
    }
}

#[test]
fn a_town_opens_with_ties_and_memories_about_as_full_as_after_three_weeks() {
    let fullness = |sets: &[&str]| {
        let scenario = builtin("town", &[&["npcs=160"], sets].concat());
        let (npcs, rules) = (run(&scenario).agents::<Npc>().unwrap(), scenario.town().tie_rules());
        let mean = |count: &dyn Fn(&Npc) -> usize| {
            npcs.iter().map(|npc| count(&npc.1)).sum::<usize>() as f64 / 160.0
        };
        [
            mean(&|npc| npc.ties().iter(scenario.end(), &rules).count()),
            mean(&|npc| npc.memory().beliefs().len()),
        ]
    };
    let (opening, lived) =
        (fullness(&["duration=0s"]), fullness(&["duration=504m", "past.ties=0", "past.memories=0"]));
    println!("ties and beliefs: {opening:?} at the opening, and {lived:?} after three weeks with no past");
    assert!((0..2).all(|at| (opening[at] / lived[at] - 1.0).abs() < 0.2), "{opening:?} {lived:?}");
}
