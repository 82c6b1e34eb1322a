//! What a game needs daily: events, questions about minds, newcomers, cutscenes and nights.

use serde_json::json;
use townsfolk_game::Setup;
use townsfolk_scenario::Override;

use crate::table::{ROOM, Table};

#[test]
fn a_raised_event_is_learnt_by_its_witness_told_on_and_traced_back() {
    let mut table = Table::of(ROOM);
    table.ok(json!({ "type": "subscribe", "everyone": true, "feeds": ["learn"] }));
    table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Ann"] }));
    let [first, second] = [0, 1].map(|_| table.until(&table.own.clone(), "learn"));
    assert_eq!(
        (&first["npc"]["name"], &first["from"], &first["hops"]),
        (&json!("Ann"), &json!(null), &json!(0))
    );
    assert_eq!(
        (&second["npc"]["name"], &second["from"]["name"], &second["text"]),
        (&json!("Bob"), &json!("Ann"), &json!("The mill is on fire"))
    );
    assert_eq!(["Ann", "Bob", "Cy"].map(|npc| table.knows(npc, json!("fire"))), [true, true, false]);
    let why = table.ok(json!({ "type": "why", "npc": "Bob", "believes": "fire" }));
    let chain: Vec<_> = why["chain"]
        .as_array()
        .unwrap()
        .iter()
        .map(|link| (link["npc"]["name"].clone(), link["belief"]["hops"].clone()))
        .collect();
    assert_eq!(chain, [(json!("Bob"), json!(1)), (json!("Ann"), json!(0))]);
    assert!(table.until(&table.own.clone(), "reason")["text"].as_str().unwrap().contains("Bob"));
}

#[test]
fn a_deed_at_a_point_reaches_those_who_see_it_and_moves_their_opinion_of_the_doer() {
    let mut table = Table::of(ROOM);
    table.ok(json!({ "type": "raise", "deed": "theft", "by": "Pat", "against": "Ann", "at": [5.5, 5], "radius": 3 }));
    table.run(1);
    assert_eq!(
        ["Bob", "Cy"].map(|npc| table.knows(npc, json!({ "name": "theft", "by": "Pat" }))),
        [true, false]
    );
    assert!(!table.knows("Bob", json!({ "name": "theft", "by": "Cy" })));
    let [near, far] = ["Bob", "Cy"].map(|npc| table.game.opinion(npc, "Pat").unwrap());
    assert!(near.hate > 0.0 && near.score < 0.0 && far.hate == 0.0, "{near:?} {far:?}");
}

#[test]
fn the_best_rumor_is_the_most_appealing_that_the_listener_lacks_and_may_hear() {
    let mut table = Table::of(ROOM);
    table.ok(json!({ "type": "hold", "npcs": ["Ann", "Bob"] }));
    for (text, weight, secret, witnesses) in [
        ("dull", 10, false, vec!["Ann"]),
        ("juicy", 90, false, vec!["Ann", "Cy"]),
        ("hushed", 300, true, vec!["Ann"]),
    ] {
        table.ok(json!({ "type": "raise", "text": text, "tags": { "everyone": weight }, "secret": secret, "witnesses": witnesses }));
    }
    table.run(1);
    let best = |table: &mut Table, to: &str| table.game.best_rumor("Ann", to).unwrap().unwrap().text;
    assert_eq!([best(&mut table, "Bob"), best(&mut table, "Cy")], ["juicy", "dull"]);
    table.ok(json!({ "type": "adjust", "npc": "Ann", "ties": { "Bob": 40 } }));
    assert_eq!(best(&mut table, "Bob"), "hushed");
    assert!(table.game.best_rumor("Bob", "Ann").unwrap().is_none());
}

#[test]
fn a_bad_command_names_its_fault_and_changes_nothing() {
    let mut table = Table::of(ROOM);
    let before = table.digest();
    for (command, expected) in [
        (json!({ "type": "knows", "npc": "Ann", "fact": "fier" }), "did you mean `fire`"),
        (json!({ "type": "knows", "npc": "Anne", "fact": "fire" }), "did you mean `Ann`"),
        (json!({ "type": "konws" }), "malformed: unknown name `konws`"),
        (json!({ "type": "step", "tikcs": 3 }), "unknown field `tikcs`"),
        (json!({ "type": "spawn", "name": "Dee", "at": [1, "x"] }), "spawn.at[1]"),
        (json!({ "type": "spawn", "name": "Dee", "at": [1, 99] }), "outside the space"),
        (json!({ "type": "spawn", "name": "Ann" }), "a name of the scenario"),
        (json!({ "type": "spawn", "name": "a\nb" }), "bad name"),
        (json!({ "type": "remove", "npcs": ["Ann", 4_000_000_000u32] }), "no agent has the id"),
        (json!({ "type": "raise", "text": "x", "radisu": 3 }), "did you mean `radius`"),
        (json!({ "type": "raise", "text": "x", "every": "1s" }), "`every` cannot be given"),
        (json!({ "type": "raise", "at": [1, 1] }), "one of `event`, `text` and `deed`"),
        (json!({ "type": "adjust", "npc": "Ann", "items": { "food": 1, "fod": 2 } }), "did you mean `food`"),
        (json!({ "type": "adjust", "npc": "Ann", "statuses": { "joy": 1e300 } }), "too large"),
        (json!({ "type": "lend", "npcs": ["Ann"], "takes": ["move"], "deadline": 0 }), "`deadline`"),
        (json!({ "type": "walk", "npc": "Ann" }), "no player"),
        (json!({ "type": "speed", "speed": 0 }), "`speed`"),
        (json!({ "type": "skip", "seconds": 1e300 }), "`seconds`"),
        (json!({ "type": "walls", "cells": [0, 0, 4_000_000_000u32, 1] }), "at most 128"),
    ] {
        let refusal = table.refused(command.clone());
        assert!(refusal.contains(expected), "{command}: {refusal}");
    }
    assert_eq!(table.digest(), before);
    assert!(table.game.json("[1, 2").contains(r#""id":null,"code":"malformed""#));
}

#[test]
fn a_newcomer_has_its_models_keys_joins_the_talk_and_can_be_removed() {
    let mut table = Table::of(ROOM);
    let dee = table.ok(json!({ "type": "spawn", "name": "Dee", "like": "Ann", "at": [5, 6] }));
    assert_eq!((&dee["at"], &table.mind("Dee")["items"]["food"]), (&json!([5.0, 6.0]), &json!(5)));
    assert!(table.refused(json!({ "type": "spawn", "name": "Dee" })).contains("in the world already"));
    table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Dee"] }));
    table.run(120);
    assert!(table.knows("Bob", json!("fire")));
    table.ok(json!({ "type": "remove", "npcs": [dee["id"]] }));
    assert!(table.refused(json!({ "type": "mind", "npc": "Dee" })).contains("Dee has left"));
    assert_ne!(table.ok(json!({ "type": "spawn", "name": "Dee" }))["id"], dee["id"]);
}

fn town(npcs: i64) -> Table {
    Table::open(Setup { set: vec![Override::new("npcs", npcs)], ..Setup::new("town") })
}

#[test]
fn those_who_are_held_stand_silent_and_go_on_when_they_are_let_go() {
    let (mut table, held) = (town(80), ["villager 1", "villager 2", "guard 1", "pedlar 1"]);
    table.run(20);
    table.ok(json!({ "type": "hold", "npcs": held }));
    table.run(1);
    table.ok(json!({ "type": "subscribe", "npcs": held, "feeds": ["line", "goal"] }));
    let before = held.map(|npc| table.at(npc));
    table.run(180);
    assert_eq!(held.map(|npc| table.at(npc)), before);
    assert_eq!((table.own.take("line").len(), table.own.take("goal").len()), (0, 0));
    table.ok(json!({ "type": "hold", "npcs": held, "held": false }));
    table.run(180);
    assert!(held.iter().zip(before).all(|(npc, before)| table.at(npc) != before));
    assert!(!table.own.take("line").is_empty() && !table.own.take("goal").is_empty());
}

#[test]
fn a_skipped_night_is_the_night_that_would_have_been_stepped_and_sends_no_lines() {
    let [mut skipped, mut stepped] = [town(60), town(60)];
    skipped.ok(json!({ "type": "subscribe", "everyone": true }));
    skipped.ok(json!({ "type": "skip", "until": 6.5 }));
    // From 9 to 6:30, at a minute for each hour.
    assert_eq!(skipped.game.tick(), 21 * 600 + 300);
    stepped.game.step(21 * 600 + 300).unwrap();
    assert_eq!(skipped.digest(), stepped.digest());
    assert!(skipped.own.take("line").is_empty() && !skipped.own.take("learn").is_empty());
}

#[test]
fn cues_and_goals_come_as_events() {
    let mut table = Table::of(
        r#"
        place = [{ name = "mill", at = [9, 5], radius = 1, hangout = false }]
        npc = [{ name = "Ann", at = [1, 5], movement = "stand" }]
        cue = { idle = {}, walk = { priority = 1, blend = "300ms" } }
        goal.fetch = { state = "future", when = "false", steps = ["go('mill')"] }
        "#,
    );
    table.ok(json!({ "type": "subscribe", "npcs": ["Ann"], "feeds": ["cue", "goal"] }));
    table.run(1);
    table.own.take("cue");
    table.ok(json!({ "type": "pursue", "npc": "Ann", "goal": "fetch" }));
    table.run(15);
    let said = |kind: &str, key: &str| {
        table.own.take(kind).iter().map(|event| event[key].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(said("goal", "what")[..4], ["takes up", "does", "arrives at", "finishes"]);
    assert_eq!(said("cue", "cue")[..2], ["walk", "idle"]);
}
