//! Players as agents, and what a player's connection may not do.

use serde_json::json;
use townsfolk_game::Setup;
use townsfolk_game::protocol::Role;

use crate::table::{ROOM, Seat, Table};

fn playing(more: &str) -> (Table, Seat) {
    let mut table = Table::of(&format!("game.player = \"Pat\"\n{more}\n{ROOM}"));
    let seat = table.sit(Role::Player, None);
    assert_eq!(table.ask(&seat, json!({ "type": "join" }))["name"], "Pat");
    table.ask(&seat, json!({ "type": "subscribe" }));
    (table, seat)
}

/// Nobody opens a conversation.
const QUIET: &str = "gossip.approach = 0";

#[test]
fn a_player_walks_up_and_gives_opinions_which_move_the_tie_by_the_papers_steps() {
    let (mut table, pat) = playing(QUIET);
    assert_eq!(table.say(&pat, "Ann", json!({ "like": "tax" })), "heard");
    assert!((table.tie("Ann", "Pat") - 4.0).abs() < 0.1);
    assert_eq!(table.say(&pat, "Ann", json!({ "dislike": "tax" })), "heard");
    assert!((table.tie("Ann", "Pat") + 1.0).abs() < 0.1);
    let acts: Vec<_> = pat.take("line").iter().map(|line| line["act"].as_str().unwrap().to_owned()).collect();
    assert_eq!(acts, ["greet", "greet", "like", "agree", "dislike", "disagree"]);
}

#[test]
fn one_who_dislikes_a_player_hears_only_its_aggressive_words_and_likes_it_the_less() {
    let (mut table, pat) = playing(QUIET);
    assert_eq!(table.say(&pat, "Cy", json!({ "ask_about": "Ann" })), "disliked");
    let before = table.tie("Cy", "Pat");
    table.ask(&pat, json!({ "type": "say", "to": "Cy", "what": { "ask_about": "Ann" }, "aggressive": true }));
    assert_eq!(table.until(&pat, "addressed")["outcome"], "heard");
    assert!((table.tie("Cy", "Pat") - (before - 10.0)).abs() < 0.2);
}

#[test]
fn a_player_learns_by_asking_and_passes_on_what_it_chooses() {
    let (mut table, pat) = playing(QUIET);
    table.ok(json!({ "type": "raise", "text": "Cy is leaving", "about": "Cy", "witnesses": ["Ann"] }));
    let tell = json!({ "type": "say", "to": "Bob", "what": { "tell": { "text": "Cy is leaving" } } });
    assert!(table.refusal(&pat, tell).contains("believes no such thing"));
    table.say(&pat, "Ann", json!({ "ask_about": "Cy" }));
    assert_eq!(pat.take("learn")[0]["from"]["name"], "Ann");
    let choices = table.ask(&pat, json!({ "type": "choices", "to": "Bob" }));
    let offer = choices["sayings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|offer| offer["label"] == "Cy is leaving")
        .unwrap();
    table.say(&pat, "Bob", offer["what"].clone());
    assert_eq!(
        table.ok(json!({ "type": "knows", "npc": "Bob", "fact": { "text": "Cy is leaving" } }))["source"],
        "Pat"
    );
}

#[test]
fn a_players_lie_is_believed_and_harms_the_one_it_names() {
    let (mut table, pat) = playing(QUIET);
    table.say(&pat, "Ann", json!({ "lie": { "deed": "theft", "by": "Cy", "against": "Bob" } }));
    assert!(
        table.knows("Ann", json!({ "name": "theft", "by": "Cy" }))
            && table.game.opinion("Ann", "Cy").unwrap().hate > 0.0
    );
    assert_eq!(table.ask(&pat, json!({ "type": "mind" }))["beliefs"][0]["credence"], "feigned");
}

#[test]
fn a_player_trades_and_its_insult_gives_it_a_reputation_with_a_witness() {
    let (mut table, pat) = playing(QUIET);
    table.say(&pat, "Ann", json!({ "trade": { "give": "coins", "get": "food" } }));
    table.run(2);
    let [ann, own] = ["Ann", "Pat"].map(|npc| table.mind(npc)["items"].clone());
    assert_eq!([&ann["food"], &ann["coins"], &own["food"], &own["coins"]], [4, 2, 1, 3]);
    assert!(
        table
            .refusal(
                &pat,
                json!({ "type": "say", "to": "Ann", "what": { "exchange": { "name": "break_up" } } })
            )
            .starts_with("busy")
    );
    table.say(&pat, "Ann", json!({ "exchange": { "name": "insult" } }));
    table.run(1);
    assert!(table.game.opinion("Bob", "Pat").unwrap().hate > 0.0);
}

#[test]
fn a_player_is_turned_away_from_a_conversation_unless_it_interrupts() {
    let (mut table, pat) = playing("talk = { chat = \"1m\", groups = false }");
    table.run(30);
    table.ask(&pat, json!({ "type": "say", "to": "Ann", "what": { "ask_about": "Cy" } }));
    assert_eq!(table.until(&pat, "addressed")["outcome"], "busy");
    assert_eq!(table.say(&pat, "Ann", json!({ "ask_about": "Cy" })), "heard");
    assert!((table.tie("Ann", "Pat") + 5.0).abs() < 0.1);
}

#[test]
fn a_player_overhears_what_is_said_aloud_nearby_and_never_a_secret() {
    for (to, hears) in [([8.9, 5.0], true), ([12.0, 5.0], false)] {
        let (mut table, pat) = playing("");
        table.ask(&pat, json!({ "type": "walk", "to": to }));
        table.ok(json!({ "type": "adjust", "npc": "Ann", "ties": { "Bob": 60 } }));
        table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Ann"] }));
        table.ok(json!({ "type": "raise", "text": "hushed", "secret": true, "tags": { "everyone": 300 }, "witnesses": ["Ann"] }));
        table.run(120);
        assert!(table.knows("Bob", json!("fire")) && table.knows("Bob", json!({ "text": "hushed" })));
        assert_eq!(
            [table.knows("Pat", json!("fire")), table.knows("Pat", json!({ "text": "hushed" }))],
            [hears, false]
        );
        let heard = json!(pat.take("line")).to_string();
        assert_eq!([heard.contains("on fire"), heard.contains("hushed")], [hears, false]);
    }
}

#[test]
fn a_player_chooses_its_answer_to_an_exchange() {
    for (choice, joy) in [("positive", 9), ("negative", 1)] {
        let mut table = Table::of(
            r#"
            npc = [{ name = "Ann", at = [5, 5], movement = "stand" }, { name = "Pat", at = [6, 5] }]
            topics.enabled = false
            status.joy = {}
            exchange.dance = { desire = 1, response = 0, positive.initiator = "joy = 9", negative.initiator = "joy = 1" }
            "#,
        );
        table.ok(json!({ "type": "join", "npc": "Pat" }));
        let question = table.until(&table.own.clone(), "question");
        assert_eq!((&question["about"], &question["usual"]), (&json!("how to take Ann's dance"), &json!(1)));
        // Far longer than Ann would wait for an NPC.
        table.run(15);
        table.ok(json!({ "type": "answer", "question": question["question"], "choice": choice }));
        table.run(1);
        assert_eq!(table.mind("Ann")["statuses"]["joy"], f64::from(joy));
    }
}

#[test]
fn a_players_connection_can_neither_read_minds_nor_run_the_world() {
    let (mut table, pat) = playing("");
    let before = table.digest();
    let mut tried = std::collections::BTreeSet::from(
        ["ping", "describe", "walls", "objects", "answer"].map(String::from),
    );
    for command in [
        json!({ "type": "mind", "npc": "Ann" }),
        json!({ "type": "knows", "npc": 0, "fact": "fire" }),
        json!({ "type": "opinion", "npc": "Ann", "of": "Pat" }),
        json!({ "type": "best_rumor", "npc": "Ann" }),
        json!({ "type": "best_rumor", "to": "Ann" }),
        json!({ "type": "why", "npc": "Pat" }),
        json!({ "type": "choices", "npc": "Ann" }),
        json!({ "type": "find", "npc": "Ann" }),
        json!({ "type": "subscribe", "tint": "mood" }),
        json!({ "type": "subscribe", "everyone": true }),
        json!({ "type": "subscribe", "npcs": ["Ann"] }),
        json!({ "type": "subscribe", "feeds": ["stats"] }),
        json!({ "type": "join", "npc": "Ann" }),
        json!({ "type": "quit", "npc": "Ann" }),
        json!({ "type": "walk", "npc": "Ann" }),
        json!({ "type": "say", "npc": "Ann", "to": "Bob", "what": { "like": "tax" } }),
        json!({ "type": "pursue", "npc": "Ann", "goal": "x" }),
        json!({ "type": "spawn", "name": "Dee" }),
        json!({ "type": "remove", "npcs": ["Ann"] }),
        json!({ "type": "raise", "event": "fire" }),
        json!({ "type": "adjust", "npc": "Pat", "items": { "coins": 99 } }),
        json!({ "type": "hold", "npcs": ["Ann"] }),
        json!({ "type": "own", "npcs": ["Pat"] }),
        json!({ "type": "place", "bodies": [] }),
        json!({ "type": "meet", "pairs": [] }),
        json!({ "type": "lend", "npcs": ["Ann"], "takes": ["line"] }),
        json!({ "type": "speed", "speed": 2 }),
    ]
    .into_iter()
    .chain(
        ["digest", "pause", "step", "skip", "save", "load", "reload", "restart"]
            .map(|name| json!({ "type": name })),
    ) {
        assert!(table.refusal(&pat, command.clone()).starts_with("forbidden"), "{command}");
        tried.insert(command["type"].as_str().unwrap().to_owned());
    }
    let schema = townsfolk_game::protocol::schema();
    let all = schema["$defs"]["Command"]["oneOf"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["properties"]["type"]["const"].as_str().unwrap().to_owned());
    assert_eq!(tried, all.collect(), "a new command needs a place in this test");
    assert_eq!(table.digest(), before);
    assert_eq!(table.ask(&pat, json!({ "type": "describe" }))["content"]["events"], json!([]));

    table.ok(json!({ "type": "raise", "event": "fire", "witnesses": ["Ann"] }));
    table.run(60);
    assert_eq!(Vec::from_iter(pat.types()), ["clock", "hello", "patch"]);
}

#[test]
fn players_of_a_scenario_with_no_part_for_them_are_newcomers_and_get_theirs_back() {
    let mut table = Table::open(Setup { attended: true, ..Setup::text(ROOM) });
    assert!(!table.game.is_running());
    let [one, other] = [0, 1].map(|_| table.sit(Role::Player, None));
    assert_eq!(table.ask(&one, json!({ "type": "join", "name": "<b>Kim</b>" }))["name"], "<b>Kim</b>");
    assert!(
        table
            .refusal(&other, json!({ "type": "join", "name": "<b>Kim</b>" }))
            .contains("in the world already")
    );
    assert!(table.game.is_running());
    let session = one.take("hello")[0]["session"].as_str().unwrap().to_owned();
    table.game.disconnect(one.id);
    assert!(!table.game.is_running());
    assert_eq!(table.sit(Role::Owner, Some(&session)).take("hello")[0]["resumed"], false);
    let back = table.sit(Role::Player, Some(&session));
    assert_eq!(back.take("hello")[0]["player"]["name"], "<b>Kim</b>");
    assert_eq!(table.ask(&back, json!({ "type": "join", "name": "another" }))["name"], "<b>Kim</b>");
}
