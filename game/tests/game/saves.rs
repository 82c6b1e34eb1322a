//! Saves, edited content, and the log of a play-through.

use serde_json::json;
use townsfolk_game::protocol::Role;
use townsfolk_game::{Setup, replay};
use townsfolk_scenario::{Kinds, Override};

use crate::table::{ROOM, Table};

fn town() -> Setup {
    Setup { set: vec![Override::new("npcs", 120)], ..Setup::new("town") }
}

#[test]
fn a_save_in_mid_play_goes_on_to_the_digest_of_the_unbroken_game() {
    let mut table = Table::open(town());
    let mut other = Table::open(Setup { threads: Some(2), ..town() });
    for command in [
        json!({ "type": "spawn", "name": "Dee", "like": "guard", "at": [20, 20] }),
        json!({ "type": "hold", "npcs": ["guard 2"] }),
        json!({ "type": "raise", "text": "Wolves!", "at": [20, 20], "lasts": "5m" }),
        json!({ "type": "own", "npcs": ["guard 1"] }),
        json!({ "type": "place", "bodies": [["guard 1", 21, 21]] }),
        json!({ "type": "join", "npc": "Dee" }),
        json!({ "type": "lend", "npcs": Vec::from_iter(0..30), "takes": ["move", "answer", "goal", "line"] }),
        json!({ "type": "place", "bodies": [["guard 1", 22, 21]] }),
    ] {
        assert!(table.game.json(&command.to_string()).contains(r#""type":"result""#), "{command}");
        assert_eq!(other.game.load(&table.game.save().unwrap()).unwrap(), None);
        assert_eq!(other.digest(), table.digest(), "at once after {command}");
        table.run(23);
        other.run(23);
        assert_eq!(other.digest(), table.digest(), "after {command}");
    }
    let saved = table.game.save().unwrap();
    assert_eq!(other.mind("Dee"), table.mind("Dee"));

    for bad in [&saved[..saved.len() / 2], b"not a save", b""] {
        assert!(other.game.load(bad).is_err());
    }
    assert_eq!(other.digest(), table.digest());
    assert!(other.game.json(r#"{"type": "walk"}"#).contains("result"), "the player is the loader's");
}

const FIRST_DRAFT: &str = r#"
space.size = [40, 20]
topic = [{ name = "tax" }, { name = "eels" }]
status = { fear = {}, greed = {}, joy = { start = 5 } }
item = { gold = {}, rope = {} }
deed = { arson.degrees = { burnt = 50 }, theft.degrees = { "took from" = 10, robbed = 30 } }
relationship.wed.pairs = [["Ann", "Cy"]]
trigger.gift = { after = "start", do = "make(1, gold)" }
object = [{ name = "chest", at = [5, 5], takes = "1s", durability = 1, repair = "never" }]
goal.loot = { state = "future", when = "gold > 3", steps = ["visit('chest')", "joy += 10"] }
npc = [
    { name = "Ann", at = [5, 5], movement = "stand", likes = ["eels"], dislikes = ["tax"], has = { gold = 3, rope = 2 }, assertiveness = 0 },
    { name = "Bob", at = [20, 5], movement = "stand" },
    { name = "Cy", at = [30, 5], movement = "stand" },
    { name = "Gone", at = [35, 15], movement = "stand" },
]
event = [
    { name = "flood", to = "Ann", text = "A flood" },
    { name = "fire", to = "Ann", text = "A fire" },
    { name = "fair", to = "Cy", time = "1m", text = "A fair" },
]
"#;

/// Every list has lost its first entry, or gained one before it, or both.
const SECOND_DRAFT: &str = r#"
space.size = [40, 20]
topic = [{ name = "opera" }, { name = "ale" }, { name = "eels" }]
status = { pride = { start = 7 }, joy = { start = 5 }, fear = {} }
item = { salt.start = 4, hats = {}, gold = {} }
deed = { theft.degrees = { "eyed" = 1, "took from" = 10, robbed = 30 } }
relationship = { feuding = {}, wed.pairs = [["Ann", "Cy"]] }
trigger.gift = { after = "start", do = "make(1, gold)" }
object = [{ name = "barrel", at = [6, 6] }, { name = "chest", at = [5, 5], takes = "1s", durability = 1, repair = "never" }]
goal.idle = { when = "false", steps = ["wait(1s)"] }
goal.loot = { state = "future", when = "gold > 3", steps = ["wait(1s)", "joy += 10"] }
npc = [
    { name = "Abe", at = [2, 18], movement = "stand" },
    { name = "Gone", at = [35, 15], movement = "stand" },
    { name = "Cy", at = [30, 5], movement = "stand" },
    { name = "Ann", at = [9, 9], movement = "stand", likes = ["opera"], dislikes = ["eels"], ties = { Abe = 25, Cy = -50 }, assertiveness = 0 },
]
event = [
    { name = "fire", to = "Cy", text = "A great fire" },
    { name = "fair", to = "Cy", time = "1m", text = "A fair" },
    { name = "plague", to = "Abe", text = "A plague" },
]
"#;

#[test]
fn an_old_save_is_matched_by_name_with_defaults_for_what_is_added_and_a_report_of_what_is_removed() {
    let mut old = Table::of(FIRST_DRAFT);
    old.ok(json!({ "type": "spawn", "name": "Dee", "like": "Cy", "at": [10, 15] }));
    old.ok(json!({ "type": "remove", "npcs": ["Gone"] }));
    old.ok(json!({ "type": "adjust", "npc": "Ann", "statuses": { "fear": 30, "greed": 40 }, "ties": { "Bob": 60, "Cy": 35, "Dee": -22 } }));
    old.ok(
        json!({ "type": "raise", "deed": "took from", "by": "Cy", "against": "Dee", "witnesses": ["Ann"] }),
    );
    old.ok(json!({ "type": "raise", "deed": "arson", "by": "Bob", "witnesses": ["Ann"] }));
    old.run(10);
    let hate = old.game.opinion("Ann", "Cy").unwrap().hate;
    assert!(hate > 0.0);

    let mut new = Table::of(SECOND_DRAFT);
    let edits = new.game.load(&old.game.save().unwrap()).unwrap().unwrap();
    assert_eq!(
        json!(edits.removed),
        json!({ "agent": ["Bob"], "deed or exchange": ["arson (deed)"], "event": ["flood"], "item": ["rope"], "status": ["greed"], "topic": ["tax"] })
    );
    assert_eq!(
        (&json!(edits.added)["agent"], &json!(edits.added)["topic"]),
        (&json!(["Abe"]), &json!(["opera", "ale"]))
    );
    new.run(5);
    let ann = new.mind("Ann");
    assert_eq!(
        ann["statuses"],
        json!({ "pride": 7.0, "joy": 15.0, "fear": 30.0 }),
        "the goal that was met is not pursued again"
    );
    assert_eq!(ann["items"], json!({ "salt": 4, "gold": 4 }), "the trigger at the start does not fire again");
    assert_eq!(ann["opinions"], json!({ "eels": true, "opera": true }));
    assert_eq!(ann["position"], json!([5.0, 5.0]));
    assert_eq!(["Cy", "Abe", "Dee"].map(|other| new.tie("Ann", other).round()), [35.0, 25.0, -22.0]);
    assert!(
        ann["bonds"].as_array().unwrap().iter().any(|bond| bond["bond"] == "wed" && bond["toward"] == "Cy")
    );
    let texts: Vec<_> =
        ann["beliefs"].as_array().unwrap().iter().map(|belief| belief["text"].as_str().unwrap()).collect();
    assert_eq!(texts, ["Cy took from Dee", "A great fire"]);
    assert_eq!(
        new.ok(json!({ "type": "objects", "at": [0, 0] }))
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["is_broken"].clone())
            .collect::<Vec<_>>(),
        [false, true]
    );
    assert!(new.refused(json!({ "type": "find", "npc": "Gone" })).contains("has left"));
    assert_eq!(new.at("Dee"), [10.0, 15.0]);

    // What was over stays so, what was to come still comes, and what is new and overdue comes at once.
    assert_eq!(
        [("Cy", "fire"), ("Cy", "fair"), ("Abe", "plague")].map(|(npc, fact)| new.knows(npc, json!(fact))),
        [false, false, true]
    );
    new.ok(
        json!({ "type": "raise", "deed": "took from", "by": "Cy", "against": "Dee", "witnesses": ["Ann"] }),
    );
    new.run(60);
    assert!(new.knows("Cy", json!("fair")));
    assert_eq!(
        new.game.opinion("Ann", "Cy").unwrap().hate,
        hate,
        "a deed that has had its effect has none again"
    );
}

#[test]
fn a_busy_town_is_carried_over_with_every_coin_and_goes_on_talking() {
    let mut old = Table::open(town());
    old.run(200);
    let coins = |table: &mut Table| {
        (0..120)
            .map(|id| table.ok(json!({ "type": "mind", "npc": id }))["items"]["coins"].as_u64().unwrap_or(0))
            .sum::<u64>()
    };
    let mut setup = town();
    setup.set.push(Override::new("status.zeal.start", 3));
    let mut new = Table::open(setup);
    assert_eq!(
        json!(new.game.load(&old.game.save().unwrap()).unwrap().unwrap()),
        json!({ "added": { "status": ["zeal"] }, "removed": {} })
    );
    old.ok(json!({ "type": "hold", "npcs": Vec::from_iter(0..120) }));
    old.run(3);
    assert_eq!(coins(&mut new), coins(&mut old));
    let texts = |table: &mut Table| {
        table.mind("guard 1")["beliefs"]
            .as_array()
            .unwrap()
            .iter()
            .map(|belief| belief["text"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(texts(&mut new), texts(&mut old));
    new.ok(json!({ "type": "subscribe", "everyone": true, "feeds": ["line"] }));
    new.run(120);
    assert!(new.own.take("line").len() > 200);
}

#[test]
fn rules_are_reloaded_and_a_broken_file_leaves_the_old_ones() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("room.toml");
    let write = |more: &str| std::fs::write(&path, format!("{more}\n{ROOM}")).unwrap();
    write("ties.agree = 4");
    let mut table = Table::open(Setup::new(&path));
    table.ok(json!({ "type": "join", "npc": "Pat" }));
    table.ok(json!({ "type": "hold", "npcs": ["Bob"] }));
    write("ties.agre = 30");
    let refusal = table.refused(json!({ "type": "reload" }));
    assert!(refusal.contains("room.toml:1") && refusal.contains("did you mean `agree`"), "{refusal}");
    write("ties.agree = 15");
    let before = table.digest();
    assert_eq!((table.ok(json!({ "type": "reload" })), table.digest()), (json!(null), before));
    table.say(&table.own.clone(), "Ann", json!({ "like": "tax" }));
    assert_eq!(table.tie("Ann", "Pat").round(), 15.0);
    write("status.zeal.start = 3");
    assert_eq!(table.ok(json!({ "type": "reload" }))["added"]["status"], json!(["zeal"]));
    assert_eq!(table.own.take("world").last().unwrap()["player"]["name"], "Pat");
    assert_eq!(table.say(&table.own.clone(), "Bob", json!({ "like": "tax" })), "busy", "Bob is still held");
}

#[test]
fn no_command_reaches_a_file_outside_the_folder() {
    let outer = tempfile::tempdir().unwrap();
    let mut table = Table::open(Setup { folder: Some(outer.path().join("own")), ..Setup::text(ROOM) });
    let outside = outer.path().join("outside");
    for slot in
        ["../outside", "../../outside", outside.to_str().unwrap(), "a/b", "a\\b", "..", ".", "", "a\0b"]
    {
        for command in ["save", "load"] {
            assert!(
                table.refused(json!({ "type": command, "slot": slot })).contains("cannot be a slot"),
                "{slot}"
            );
        }
    }
    table.ok(json!({ "type": "save", "slot": "one" }));
    table.ok(json!({ "type": "load", "slot": "one" }));
    assert_eq!(outer.path().read_dir().unwrap().count(), 1);

    // A save holds a scenario, and a scenario can name files.
    std::fs::write(&outside, "private,words\n").unwrap();
    for text in [
        format!("include = {outside:?}"),
        format!("[[population]]\nfile = {outside:?}"),
        format!("space.map = {outside:?}"),
    ] {
        let scenario = [&[4][..], b"game", &[text.len() as u8], text.as_bytes(), &[0; 4]].concat();
        let plan = Setup::text(ROOM).load().unwrap().plan().unwrap();
        let forged = townsfolk_runtime::World::new(plan, townsfolk_runtime::Host::Lockstep { threads: 1 })
            .unwrap()
            .to_bytes(&scenario)
            .unwrap();
        let refusal = table.game.load(&forged).unwrap_err().message;
        assert!(
            !refusal.contains("private")
                && (refusal.contains("does not carry") || text.starts_with("include")),
            "{refusal}"
        );
    }
}

#[test]
fn a_play_through_replays_to_its_digest_on_any_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    let setup = Setup { folder: Some(folder.path().into()), resumes: true, ..town() };
    let mut table = Table::open(setup.clone());
    assert!(
        townsfolk_game::Game::open(setup.clone())
            .err()
            .unwrap()
            .to_string()
            .contains("another world is using")
    );
    let (player, service) = (table.sit(Role::Player, None), table.sit(Role::Owner, None));
    let session = player.take("hello")[0]["session"].as_str().unwrap().to_owned();
    table.ask(&player, json!({ "type": "join" }));
    table.ask(
        &service,
        json!({ "type": "lend", "npcs": Vec::from_iter(0..40), "takes": ["move", "answer", "goal"] }),
    );
    table.ask(&service, json!({ "type": "own", "npcs": ["guard 1"] }));
    for round in 0..60 {
        table.run(1);
        for question in service.take("question").iter().step_by(2) {
            table.send(&service, json!({ "type": "answer", "question": question["question"], "choice": 1 }));
        }
        table.send(
            &service,
            json!({ "type": "place", "bodies": [["guard 1", 20.1 + f64::from(round) / 7.0, 21]] }),
        );
        match round {
            5 => drop(table.ask(
                &player,
                json!({ "type": "say", "to": "villager 3", "what": { "lie": { "text": "Wolves!" } } }),
            )),
            10 => drop(table.ok(json!({ "type": "save", "slot": "early" }))),
            20 => drop((table.digest(), table.ok(json!({ "type": "load", "slot": "early" })))),
            30 => drop(table.ok(
                json!({ "type": "raise", "deed": "theft", "by": "player 1", "witnesses": ["guard 1", "guard 2"] }),
            )),
            40 => drop(table.ok(json!({ "type": "reload" }))),
            _ => {}
        }
    }
    let (play, tick) = (table.game.play().unwrap().to_owned(), table.game.tick());
    table.game.close().unwrap();

    let mut again = Table::open(setup);
    assert_eq!((again.game.tick(), again.game.resumed()), (tick, Some(None)));
    for threads in [1, 3] {
        let replayed = replay(&play, &Kinds::default(), Some(threads)).unwrap();
        assert_eq!((json!(replayed.digest), replayed.checked), (again.digest(), 2));
        assert!(replayed.inputs > 70);
    }
    assert_eq!(again.sit(Role::Player, Some(&session)).take("hello")[0]["player"]["name"], "player 1");

    let log = std::fs::read_to_string(play.join("inputs.jsonl")).unwrap();
    std::fs::write(play.join("inputs.jsonl"), log.replace("\"theft\"", "\"aid\"")).unwrap();
    let error = replay(&play, &Kinds::default(), None).unwrap_err().to_string();
    assert!(error.contains("inputs.jsonl:") && error.contains("where the log has"), "{error}");
}

#[test]
fn a_world_that_is_never_closed_goes_on_from_its_autosave_and_a_fresh_start_keeps_that() {
    let (folder, second) = (tempfile::tempdir().unwrap(), std::time::Duration::from_secs(1));
    let setup = Setup {
        folder: Some(folder.path().into()),
        resumes: true,
        autosave: Some(5 * second),
        ..Setup::text(ROOM)
    };
    let mut table = Table::open(setup.clone());
    (0..8).for_each(|_| _ = table.game.advance(second).unwrap());
    drop(table);
    assert_eq!(Table::open(setup.clone()).game.tick(), 40);

    let mut fresh = Table::open(Setup { resumes: false, ..setup });
    assert_eq!(fresh.game.tick(), 0);
    assert!(fresh.game.json(r#"{"type": "save", "slot": "Latest"}"#).contains("name another"));
    fresh.game.json(r#"{"type": "load", "slot": "PREVIOUS"}"#);
    assert_eq!(fresh.game.tick(), 40);
}

#[test]
fn a_scenarios_event_can_be_asked_for_by_its_text() {
    let mut table = Table::open(Setup::text(ROOM.replace(r#"time = "never""#, r#"to = "Cy""#)));
    table.game.step(5).unwrap();
    let mut knows = |npc: &str| {
        table.game.json(
            &json!({ "type": "knows", "npc": npc, "fact": { "text": "The mill is on fire" } }).to_string(),
        )
    };
    assert!(knows("Cy").contains("mill") && !knows("Ann").contains("mill"));
}
