//! Bodies that an engine owns.

use serde_json::json;
use townsfolk_game::Setup;
use townsfolk_game::protocol::Role;

use crate::table::{ROOM, Table};

const ERRAND: &str = r#"
space.size = [40, 20]
place = [{ name = "mill", at = [30, 5], radius = 0.1, hangout = false }]
npc = [{ name = "Ann", at = [2, 5], movement = "stand", speed = 2 }]
goal.fetch = { state = "future", steps = ["go('mill')", "wait(1m)"] }
"#;

#[test]
fn an_owned_body_moves_only_as_it_is_placed_and_its_mind_hears_of_its_arrival() {
    for (threads, live) in [(1, false), (2, false), (1, true)] {
        let mut table = Table::open(Setup { threads: Some(threads), live, ..Setup::text(ERRAND) });
        table.ok(json!({ "type": "subscribe", "npcs": ["Ann"], "feeds": ["goal"] }));
        table.ok(json!({ "type": "own", "npcs": ["Ann"] }));
        let wish = table.until(&table.own.clone(), "wish");
        assert!((wish["to"][0].as_f64().unwrap() - 30.0).abs() <= 0.1 && wish["speed"] == 2.0, "{wish}");
        table.run(5);
        assert_eq!(table.at("Ann"), [2.0, 5.0]);
        // The engine's way round is its own, and crosses from one thread's half to the other's.
        for [x, y] in [[10.0, 15.0], [20.0, 18.0], [29.8, 5.0]] {
            assert!(table.own.take("goal").iter().all(|goal| goal["what"] != "arrives at"));
            table.ok(json!({ "type": "place", "bodies": [["Ann", x, y]] }));
            table.game.step(2).unwrap();
            let at = table.at("Ann");
            assert!((at[0] - x).abs() + (at[1] - y).abs() < 0.001, "{at:?}");
        }
        table.run(1);
        assert!(table.own.take("goal").iter().any(|goal| goal["what"] == "arrives at"));
        assert_eq!(table.own.take("wish").last().unwrap()["to"], json!(null));
    }
}

#[test]
fn a_body_passes_back_where_it_was_left_when_its_scene_unloads_or_its_owner_goes() {
    for is_dropped in [false, true] {
        let mut table = Table::of(ERRAND);
        let engine = table.sit(Role::Owner, None);
        table.ask(&engine, json!({ "type": "own", "npcs": ["Ann"] }));
        assert!(table.refused(json!({ "type": "own", "npcs": ["Ann"] })).starts_with("taken"));
        assert!(
            table.refused(json!({ "type": "place", "bodies": [["Ann", 1, 1]] })).contains("does not own")
        );
        table.ask(&engine, json!({ "type": "place", "bodies": [["Ann", 30, 15]] }));
        match is_dropped {
            true => table.game.disconnect(engine.id),
            false => drop(table.ask(&engine, json!({ "type": "own", "npcs": ["Ann"], "owned": false }))),
        }
        table.run(2);
        let [x, y] = table.at("Ann");
        assert!((x - 30.0).abs() < 0.1 && (y - 11.0).abs() < 0.1, "{x} {y}");
    }
}

#[test]
fn placed_bodies_meet_whoever_they_come_near() {
    let mut table = Table::of(&format!("talk.again = \"never\"\n{ROOM}"));
    table.ok(json!({ "type": "own", "npcs": ["Cy"] }));
    table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Cy"] }));
    table.ok(json!({ "type": "hold", "npcs": ["Bob"] }));
    table.run(30);
    table.ok(json!({ "type": "place", "bodies": [["Cy", 4, 5]] }));
    table.run(20);
    assert!(table.knows("Ann", json!("fire")));
}

#[test]
fn where_the_engine_says_who_meets_whom_nearness_counts_for_nothing() {
    let mut table = Table::of(ROOM);
    table.ok(json!({ "type": "own", "npcs": ["Ann", "Cy"], "contacts": true }));
    table.ok(json!({ "type": "raise", "text": "seen from near", "at": [5, 5] }));
    table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Ann"] }));
    table.run(60);
    assert_eq!(
        ["Ann", "Bob"].map(|npc| table.knows(npc, json!({ "text": "seen from near" }))),
        [false, true]
    );
    assert_eq!(["Bob", "Cy"].map(|npc| table.knows(npc, json!("fire"))), [false, false]);
    let saved = table.game.save().unwrap();
    table.game.load(&saved).unwrap();
    table.ok(json!({ "type": "meet", "pairs": [["Ann", "Cy"]] }));
    table.run(20);
    assert_eq!(["Bob", "Cy"].map(|npc| table.knows(npc, json!("fire"))), [false, true]);
    table.ok(json!({ "type": "own", "npcs": ["Ann"], "owned": false }));
    table.run(60);
    assert!(table.knows("Bob", json!("fire")));
}
