//! Lies, denials, distortion and eavesdropping, and exchanges as gossip.

use townsfolk_agents::{Basis, Credence, Outcome, Telling, counted};
use townsfolk_runtime::Tick;
use townsfolk_scenario::Scenario;

use crate::desk::*;
use crate::minds::*;
use crate::reputation::{DEEDS, seen};

fn villagers(minds: &Minds<'_>, is_so: impl Fn(&str) -> bool) -> usize {
    minds.names().iter().filter(|name| name.starts_with("villager") && is_so(name)).count()
}

#[test]
fn a_lie_turns_a_village_against_an_innocent_a_trusted_witness_turns_it_back_and_the_liar_loses_trust() {
    let mut sums = [0; 5];
    for seed in 0..20 {
        let scenario = builtin("slander", &[&format!("seed={seed}")]);
        let mut world = start(&scenario, ONE_THREAD);
        world.run_until(Tick(5700)).unwrap();
        let before = Minds::of(&scenario, &mut world);
        world.run_until(scenario.end()).unwrap();
        let after = Minds::of(&scenario, &mut world);
        let counts = [
            villagers(&before, |name| before.bond(name, "hate(Ann)") > 10.0),
            villagers(&before, |name| before.bond(name, "trust(Mallory)") < -20.0),
            villagers(&after, |name| after.bond(name, "hate(Ann)") > 1.0),
            villagers(&after, |name| after.bond(name, "hate(Mallory)") > 10.0),
            villagers(&after, |name| after.bond(name, "trust(Mallory)") < -20.0),
        ];
        assert!(
            counts[0] > 20 && counts[1] <= 6 && counts[2] <= 6 && counts[3] >= 32 && counts[4] >= 28,
            "seed {seed}: {counts:?}"
        );
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    assert!(sums[0] >= 20 * 35 && sums[2] <= 20 && sums[4] >= 20 * 35, "{sums:?}");
    println!(
        "of 40, before: hate Ann, distrust Mallory; after: hate Ann, hate Mallory, distrust Mallory: {:?}",
        sums.map(|sum| sum as f32 / 20.0)
    );
}

#[test]
fn a_witness_whom_nobody_trusts_does_not_turn_the_village_back() {
    for seed in 0..5 {
        let scenario =
            builtin("slander", &[&format!("seed={seed}"), "population.begins=\"trust('the priest') = -60\""]);
        let minds = Minds::after(&scenario);
        assert!(villagers(&minds, |name| minds.bond(name, "hate(Ann)") > 10.0) >= 28, "seed {seed}");
    }
}

/// Mal lies to Bob about Ann. Whoever else the test names may then come up to Bob.
fn lied_to(more: &str, bob: &str, sets: &[&str]) -> Scenario {
    let lie = seen(0, "Mal", "Ann", "wounded", "Tom") + "lie = true\n";
    let cast = standing("Mal", 1, "leaves = '30s'") + &standing("Bob", 2, bob) + &standing("Tom", 99, "");
    plain(
        &format!("{DEEDS}{lie}{cast}{more}"),
        &[&["news.enabled=true", "memory.fade=never", "duration=5m"], sets].concat(),
    )
}

fn walker(name: &str) -> String {
    format!("[[npc]]\nname = '{name}'\nat = [60, 5]\ngo_to = [3, 5]\n")
}

#[test]
fn evidence_weighs_20_if_seen_and_5_if_told_scaled_by_trust_and_a_belief_keeps_its_provenance() {
    for (trust, support) in [(0, 5.0), (50, 12.5), (100, 18.0), (-50, 2.5)] {
        let more = standing("Ann", 80, "") + &standing("Cy", 4, "");
        let scenario = lied_to(&more, &format!("begins = \"trust('Mal') = {trust}\""), &[]);
        let (minds, id) = (Minds::after(&scenario), |name: &str| scenario.town().roster.find(name).unwrap());
        let [bobs, cys] = ["Bob", "Cy"].map(|name| minds.npc(name).memory().beliefs()[0].clone());
        assert_eq!(
            (bobs.support(), bobs.source, bobs.witness, bobs.hops),
            (support, id("Mal"), id("Mal"), 1)
        );
        assert_eq!(
            (cys.support(), cys.source, cys.witness, cys.hops, cys.fact.origin.basis),
            (5.0, id("Bob"), id("Mal"), 2, Basis::Lie)
        );
    }
    let scenario = lied_to(
        &(standing("Ann", 80, "") + &seen(0, "Tom", "Mal", "wounded", "Ann")),
        "begins = \"trust('Mal') = -100\"",
        &[],
    );
    let minds = Minds::after(&scenario);
    assert_eq!(minds.npc("Tom").memory().beliefs()[0].support(), 20.0);
    assert_eq!(
        (minds.accounts("Bob", Credence::Doubted), minds.bond("Bob", "hate(Ann)")),
        (vec!["Ann wounded Tom".into()], 0.0)
    );
}

#[test]
fn the_accused_denies_it_and_is_cleared_only_with_one_who_trusts_her_more_than_her_accuser() {
    let trigger = "[trigger.t]\non = 'attack'\ndo = 'friendship(subject) -= 0.25 * blame'\n";
    for (trust, hate, tie, liars_trust) in [(50, 0.0, 0.0, -45.0), (0, 20.0, -10.0, 0.0)] {
        let scenario = lied_to(
            &(walker("Ann") + trigger),
            &format!("begins = \"trust('Ann') = {trust}\""),
            &["ties.refuse=false"],
        );
        let minds = Minds::after(&scenario);
        assert_eq!([minds.bond("Bob", "hate(Ann)"), minds.bond("Bob", "friendship(Ann)")], [hate, tie]);
        assert!((minds.bond("Bob", "trust(Mal)") - liars_trust).abs() < 2.0, "{:?}", minds.held("Bob"));
        assert_eq!(minds.accounts("Ann", Credence::Believed), ["It is not true that Ann wounded Tom"]);
        assert!(
            minds.bond("Ann", "trust(Mal)") < -60.0
                && script(&scenario)
                    .iter()
                    .any(|line| line.starts_with("Bob: ") && line.contains("You wounded Tom"))
        );
    }
}

#[test]
fn a_witness_is_not_talked_out_of_what_it_saw_and_two_witnesses_outweigh_one_liar() {
    let witnesses = |names: &[&str]| {
        names.iter().map(|name| walker(name) + &seen(0, name, "Mal", "wounded", "Tom")).collect::<String>()
    };
    for (names, believed) in [(&["Cy"][..], "Ann wounded Tom"), (&["Cy", "Di"], "Mal wounded Tom")] {
        let scenario = lied_to(&(standing("Ann", 80, "") + &witnesses(names)), "", &["duration=15m"]);
        let minds = Minds::after(&scenario);
        assert_eq!(
            [minds.accounts("Bob", Credence::Believed), minds.accounts("Cy", Credence::Believed)],
            [[believed], ["Mal wounded Tom"]]
        );
    }
}

#[test]
fn the_guilty_keep_quiet_and_deny_it_only_if_their_rule_says_so() {
    let text = format!(
        "{DEEDS}{}{}{}{}",
        seen(0, "Rex", "Rex", "killed", "Tom"),
        standing("Rex", 1, ""),
        standing("Bob", 2, ""),
        standing("Tom", 99, "")
    );
    assert!(
        Minds::after(&plain(&text, &["news.enabled=true"])).accounts("Bob", Credence::Believed).is_empty()
    );
    for (sets, lies) in [
        (&["gossip.deny=harm > 50"][..], true),
        (&["gossip.deny=harm > 90"], false),
        (&["gossip.deny=true", "hearsay.lies=false"], false),
    ] {
        let scenario = plain(
            &(text.clone() + &seen(0, "Bob", "Rex", "killed", "Tom")),
            &[&["news.enabled=true"], sets].concat(),
        );
        let mut world = run(&scenario);
        assert_eq!(world.tally().unwrap().get(counted::LIES) > 0, lies);
        assert_eq!(Minds::of(&scenario, &mut world).accounts("Bob", Credence::Believed), ["Rex killed Tom"]);
    }
}

#[test]
fn one_with_a_motive_makes_up_a_lie_and_one_without_does_not() {
    for (anger, lies) in [(90, true), (0, false)] {
        let mal = format!("traits.deceitful = true\nbegins = \"anger('Ann') = {anger}\"");
        let scenario = plain(
            &format!(
                "include = 'standard'\n{}{}{}",
                standing("Mal", 1, &mal),
                standing("Bob", 2, "traits.shy = true"),
                standing("Ann", 50, "")
            ),
            &["duration=2m"],
        );
        let minds = Minds::after(&scenario);
        assert_eq!(minds.bond("Bob", "hate(Ann)") > 0.0, lies);
        assert_eq!(minds.accounts("Mal", Credence::Feigned).len(), usize::from(lies));
        assert_eq!(minds.bond("Mal", "hate(Ann)"), 0.0);
    }
}

/// Ann insults Bob once, in front of Cy. Di comes up to Cy later.
fn insult(secret: bool) -> Scenario {
    let rules = format!(
        "include = 'standard'\n[exchange.insult]\nsecret = {secret}\nresponse = -99\ndesire = 99\n[norm.only]\ndesire = \"-999 if me != 'Ann' or them != 'Bob' or time > 1m\"\n"
    );
    let friend = "ties.Bob = 50\ntraits.shy = false";
    let cast = standing("Ann", 1, "leaves = '1m'")
        + &standing("Bob", 2, "leaves = '1m'")
        + &standing("Cy", 5, friend)
        + "[[npc]]\nname = 'Di'\nat = [99, 5]\ngo_to = [6, 5]\n"
        + friend;
    plain(
        &(rules + &cast),
        &[
            "news.enabled=true",
            "exchanges.cooldown=1h",
            "duration=3m",
            "hearsay.eavesdropping=true",
            "hearsay.eavesdrop_chance=1",
        ],
    )
}

#[test]
fn an_exchange_is_witnessed_and_retold_and_triggers_fire_on_hearsay_too() {
    let scenario = insult(false);
    let minds = Minds::after(&scenario);
    for (name, hops) in [("Cy", 0), ("Di", 1)] {
        assert_eq!(
            (minds.accounts(name, Credence::Believed), minds.npc(name).memory().beliefs()[0].hops),
            (vec!["Ann insulted Bob".into()], hops)
        );
        assert_eq!(
            ["hate(Ann)", "friendship(Ann, Bob)", "friendship(Bob, Ann)"].map(|bond| minds.bond(name, bond)),
            [8.0, -15.0, -15.0]
        );
    }
    assert!(minds.bond("Di", "pity(Bob)") > 0.0 && minds.bond("Di", "anger(Ann)") > 0.0);
}

#[test]
fn a_secret_insult_changes_no_bystander() {
    let scenario = insult(true);
    let mut world = run(&scenario);
    assert_eq!(exchanges(&scenario, &mut world), ["Ann insult Bob negative"]);
    let minds = Minds::of(&scenario, &mut world);
    for name in ["Cy", "Di"] {
        assert_eq!(
            (minds.held(name), minds.npc(name).memory().beliefs().len()),
            (vec![("friendship(Bob)".into(), 50.0)], 0)
        );
    }
}

#[test]
fn one_telling_in_twenty_is_overheard_within_earshot_and_never_a_secret() {
    let deaf = "assertiveness = 0\ncooperativeness = 0\nmemory_size = 1";
    let cast = standing("Ann", 1, "ties.Bob = 50")
        + &standing("Bob", 2, "assertiveness = 0")
        + &standing("Near", 5, deaf)
        + &standing("Far", 6, deaf);
    let events = "[[event]]\nname = 'news'\nevery = '20s'\nto = 'Ann'\n[[event]]\nname = 'secret'\nevery = '1m'\nto = 'Ann'\nsecret = true\n";
    let scenario = plain(&(cast + events), &["preset=news", "hearsay.eavesdropping=true", "duration=20h"]);
    let (rows, town) = (run(&scenario).take::<Telling>(), scenario.town());
    let heard = |name: &str, fact: &str| {
        rows.iter()
            .filter(|row| {
                row.agent == town.roster.find(name).unwrap() && town.story_name(&row.value.story) == fact
            })
            .count() as f32
    };
    assert!(
        (heard("Near", "news") / heard("Bob", "news") - 0.05).abs() < 0.015 && heard("Bob", "secret") > 300.0
    );
    assert_eq!([heard("Near", "secret"), heard("Far", "news")], [0.0, 0.0]);
}

#[test]
fn accounts_change_in_the_retelling_unless_they_are_pinned_and_each_version_names_its_parent() {
    for pinned in [false, true] {
        let event = seen(0, "npc 1", "Rex", "shot at", "Tom") + &format!("pinned = {pinned}\n");
        let crowd = "[[population]]\ncount = 100\narea = [[0, 0], [40, 10]]\nroam = 8\nties.Sly = -30\n";
        let text = format!(
            "{DEEDS}{event}{}{}{}{crowd}",
            standing("Rex", 80, ""),
            standing("Tom", 90, ""),
            standing("Sly", 99, "")
        );
        let scenario = plain(
            &text,
            &[
                "preset=news",
                "memory.long_term=true",
                "hearsay.distortion=true",
                "hearsay.distort_chance=0.2",
            ],
        );
        let rows = run(&scenario).take::<Telling>();
        let told =
            |account: &str| rows.iter().any(|row| scenario.town().story_text(&row.value.story) == account);
        assert_eq!(["Rex wounded Tom", "Someone shot at Tom", "Sly shot at Tom"].map(told), [!pinned; 3]);
        assert!(rows.iter().filter(|row| row.value.outcome == Outcome::New).count() > 80);
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| row.value.origin.basis == Basis::Distorted)
        {
            let is_known =
                |earlier: &townsfolk_runtime::Row<Telling>| earlier.value.fact == row.value.origin.parent;
            assert!(
                rows[..at].iter().any(is_known)
                    || row
                        .value
                        .origin
                        .parent
                        .is_some_and(|parent| scenario.town().roster.has(parent.creator))
            );
        }
    }
}

#[test]
fn a_liar_never_passes_on_the_denial_of_its_own_lie() {
    let lie = seen(0, "Mal", "Ann", "wounded", "Tom") + "lie = true\n";
    let cast = standing("Mal", 1, "") + &standing("Ann", 2, "") + &standing("Tom", 99, "") + &walker("Bob");
    let scenario =
        plain(&format!("{DEEDS}{lie}{cast}"), &["news.enabled=true", "memory.fade=never", "duration=10m"]);
    let (mal, tellings) = (scenario.town().roster.find("Mal").unwrap(), run(&scenario).take::<Telling>());
    let denials: Vec<_> = tellings.iter().filter(|row| row.value.story.deed().unwrap().is_denial).collect();
    assert!(denials.iter().any(|row| row.agent == mal));
    assert!(denials.iter().all(|row| row.value.speaker != Some(mal)));
}
