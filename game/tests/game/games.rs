//! The built-in games, played as a player's connection can.

use serde_json::{Value, json};
use townsfolk_game::Setup;
use townsfolk_game::protocol::Role;
use townsfolk_scenario::Override;

use crate::table::{Seat, Table};

fn begin(name: &str, seed: i64) -> (Table, Seat) {
    let mut table =
        Table::open(Setup { set: vec![Override::new("seed", seed)], attended: true, ..Setup::new(name) });
    let seat = table.sit(Role::Player, None);
    table.ask(&seat, json!({ "type": "join" }));
    table.run(2);
    (table, seat)
}

fn exchange(name: &str) -> Value {
    json!({ "exchange": { "name": name } })
}

#[test]
fn the_ring_is_won_through_the_holders_friend() {
    for seed in 1..=10 {
        let (mut table, phil) = begin("stolen-ring", seed);
        assert_eq!(table.say(&phil, "Hannah", json!({ "ask_for": "ring" })), "disliked");
        table.say(&phil, "Jessica", json!({ "ask_for": "ring" }));
        assert!(!table.knows("Phil", json!("holder")), "a stranger is told no secret");
        for topic in ["dancing", "poetry", "sailing", "dancing"] {
            table.say(&phil, "Jessica", json!({ "like": topic }));
        }
        table.say(&phil, "Jessica", json!({ "ask_for": "ring" }));
        assert!(table.knows("Phil", json!("holder")), "seed {seed}");
        table.ask(&phil, json!({ "type": "say", "to": "Hannah", "what": exchange("ask_for_the_ring"), "aggressive": true, "interrupt": true }));
        assert_eq!(table.until(&phil, "addressed")["outcome"], "heard");
        table.run(1);
        assert!(phil.take("ending").is_empty(), "threats do not get it");
        table.say(&phil, "Jessica", exchange("ask_for_a_good_word"));
        table.run(30);
        assert_eq!(table.say(&phil, "Hannah", exchange("ask_for_the_ring")), "heard", "seed {seed}");
        assert_eq!(table.until(&phil, "ending")["name"], "recovered");
        assert!(!table.game.is_running());
    }
}

#[test]
fn the_ring_is_lost_by_an_accusation_or_by_waiting_and_a_restart_gives_another_try() {
    let (mut table, phil) = begin("stolen-ring", 1);
    table.ask(&phil, json!({ "type": "say", "to": "Hannah", "what": exchange("accuse_of_the_theft"), "aggressive": true, "interrupt": true }));
    let ending = table.until(&phil, "ending");
    assert_eq!((&ending["name"], &ending["won"]), (&json!("in_the_sea"), &json!(false)));
    table.ok(json!({ "type": "restart" }));
    assert!(table.game.is_running());
    table.run(1);
    let ending = table.until(&phil, "ending");
    assert_eq!((&ending["name"], &ending["tick"]), (&json!("ferry"), &json!(6000)));
}

/// Fetches relics with no thought of who sees, and gives the ending and the arrests.
fn gather(name: &str, seed: i64, is_unguarded: bool) -> (Value, f64, u32) {
    let (mut table, seeker) = begin(name, seed);
    if is_unguarded {
        table.ok(
            json!({ "type": "remove", "npcs": ["guardian 1", "guardian 2", "guardian 3", "guardian 4"] }),
        );
    }
    for _ in 0..1200 {
        let mind = table.ask(&seeker, json!({ "type": "mind" }));
        assert!(mind["items"]["relics"].as_u64().unwrap_or(0) <= 2);
        if let Some(ending) = seeker.take("ending").pop() {
            return (
                ending["name"].clone(),
                mind["statuses"]["arrests"].as_f64().unwrap(),
                table.game.tick(),
            );
        }
        let choices = table.ask(&seeker, json!({ "type": "choices" }));
        if choices["is_bound"] == true {
            assert!(table.refusal(&seeker, json!({ "type": "walk", "to": [1, 1] })).starts_with("busy"));
        } else if mind["goal"].is_null() {
            table.ask(&seeker, json!({ "type": "pursue", "goal": choices["goals"][0] }));
        }
        table.run(1);
    }
    panic!("{name} did not end with seed {seed}: {}", table.mind("the seeker"));
}

#[test]
fn twelve_relics_are_carried_two_at_a_time_and_a_broadcast_makes_that_harder_than_word_of_mouth() {
    assert_eq!(gather("relics", 1, true).0, "gathered");
    let arrests = ["relics", "relics-broadcast"]
        .map(|name| (1..=12).map(|seed| gather(name, seed, false)).collect::<Vec<_>>());
    println!("{arrests:?}");
    let [told, broadcast] = arrests.each_ref().map(|games| games.iter().map(|game| game.1).sum::<f64>());
    assert!(told > 0.0 && broadcast > told, "{told} {broadcast}");
    assert!(
        arrests[0].iter().any(|game| game.0 == "gathered")
            && arrests[1].iter().any(|game| game.0 == "locked_up")
    );
}

#[test]
fn guardians_hear_of_a_theft_from_others_or_else_all_at_once() {
    for (name, at_once) in [("relics", 0), ("relics-broadcast", 4)] {
        let (mut table, seeker) = begin(name, 1);
        table.ok(json!({ "type": "subscribe", "npcs": ["guardian 1", "guardian 2", "guardian 3", "guardian 4"], "feeds": ["learn"] }));
        table.ask(&seeker, json!({ "type": "pursue", "goal": "take_the_nearest_relic" }));
        table.until(&seeker, "learn");
        table.run(60);
        let learnt: Vec<Value> =
            table.own.take("learn").into_iter().filter(|learn| learn["fact"] == "theft").collect();
        assert!(!learnt.is_empty());
        assert_eq!(learnt.iter().filter(|learn| learn["from"].is_null()).count(), at_once, "{learnt:?}");
    }
}
