//! Outside minds.

use std::time::Duration;

use serde_json::json;
use townsfolk_game::protocol::{Matter, Role};
use townsfolk_game::{Decision, Setup};
use townsfolk_scenario::Override;

use crate::table::Table;

/// Ann would always rather bow than glare. Cy and Dee are far off.
const MANNERS: &str = r#"
space.size = [40, 20]
topics.enabled = false
talk = { turns = 1, questions = false, willingness = false }
status = { bowed = {}, glared = {} }
personality.forward = {}
exchange.bow = { when = "forward > 0", desire = 5, response = 1, says = "A bow.", positive = { receiver = "bowed += 1", says = "Charmed." } }
exchange.glare = { when = "forward > 0", desire = -5, response = 1, positive.receiver = "glared += 1" }
npc = [
    { name = "Ann", at = [5, 5], movement = "stand", traits = { forward = 1 } },
    { name = "Bob", at = [6, 5], movement = "stand" },
    { name = "Cy", at = [30, 5], movement = "stand", traits = { forward = 1 } },
    { name = "Dee", at = [31, 5], movement = "stand" },
]
"#;

fn received(table: &mut Table, npc: &str) -> [f64; 2] {
    let mind = table.mind(npc);
    ["bowed", "glared"].map(|status| mind["statuses"][status].as_f64().unwrap())
}

#[test]
fn an_outside_mind_can_choose_what_the_npc_would_not_and_silence_leaves_the_npcs_own_choice() {
    let mut table = Table::of(MANNERS);
    let own = table.own.clone();
    table.ok(json!({ "type": "lend", "npcs": ["Ann"], "takes": ["move"], "deadline": 8 }));
    let question = table.until(&own, "question");
    assert_eq!(
        question["options"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect::<Vec<_>>(),
        ["bow", "glare"]
    );
    assert_eq!(question["deadline"].as_u64().unwrap() - question["tick"].as_u64().unwrap(), 80);
    assert!(
        table
            .refused(json!({ "type": "answer", "question": question["question"], "choice": 2 }))
            .contains("bow, glare")
    );
    table.run(7);
    table.ok(json!({ "type": "answer", "question": question["question"], "choice": "glare" }));
    table.run(5);
    assert_eq!(
        (received(&mut table, "Bob"), &own.take("decided")[0]["answered"]),
        ([0.0, 1.0], &json!(true))
    );

    let question = table.until(&own, "question");
    let decided = table.until(&own, "decided");
    assert_eq!(
        (&decided["tick"], &decided["choice"], &decided["answered"]),
        (&question["deadline"], &json!(0), &json!(false))
    );
    assert!(
        table
            .refused(json!({ "type": "answer", "question": question["question"], "choice": 1 }))
            .starts_with("expired")
    );
    table.run(5);
    assert_eq!(received(&mut table, "Bob"), [1.0, 1.0]);
}

#[test]
fn a_slow_mind_changes_nothing_for_those_it_is_not_talking_to() {
    let lines = [false, true].map(|is_lent| {
        let mut table = Table::of(MANNERS);
        table.ok(json!({ "type": "subscribe", "everyone": true, "feeds": ["line"] }));
        if is_lent {
            table.ok(json!({ "type": "lend", "npcs": ["Ann", "Bob"], "takes": ["move", "answer", "line"], "deadline": 600 }));
        }
        table.run(120);
        table.own.take("line").into_iter().filter(|line| ["Cy", "Dee"].contains(&line["npc"]["name"].as_str().unwrap())).collect::<Vec<_>>()
    });
    assert!(lines[0].len() > 10);
    assert_eq!(lines[0], lines[1]);
}

#[test]
fn lent_lines_keep_their_order_fall_back_at_the_deadline_and_never_change_the_run() {
    let [mut plain, mut table] = [0, 1].map(|_| Table::of(MANNERS));
    let writer = table.sit(Role::Owner, None);
    table.ok(json!({ "type": "subscribe", "npcs": ["Ann"], "feeds": ["line"] }));
    table.ask(&writer, json!({ "type": "lend", "npcs": ["Ann"], "takes": ["line"], "deadline": 2 }));
    let question = std::iter::repeat_with(|| table.until(&writer, "question"))
        .find(|question| question["about"] == "A bow.")
        .unwrap();
    table.run(1);
    table.ask(
        &writer,
        json!({ "type": "answer", "question": question["question"], "text": "Your servant, sir." }),
    );
    table.run(5);
    let lines = table.own.take("line");
    let acts: Vec<_> = lines.iter().map(|line| line["act"].as_str().unwrap()).collect();
    assert_eq!(acts, ["greet", "greet", "advance", "respond", "farewell"]);
    assert_eq!(
        (&lines[2]["text"], &lines[2]["line"], &lines[3]["text"]),
        (&json!("Your servant, sir."), &json!(null), &json!("Charmed."))
    );
    plain.game.step(table.game.tick()).unwrap();
    assert_eq!(plain.digest(), table.digest());
}

#[test]
fn an_outside_mind_chooses_a_goal() {
    let mut table = Table::of(
        r#"
        npc = [{ name = "Ann" }]
        goal.rest = { when = "time > 1", urge = 2, steps = ["wait(1m)"] }
        goal.work = { when = "time > 1", urge = 1, steps = ["wait(1m)"] }
        "#,
    );
    table.ok(json!({ "type": "lend", "npcs": ["Ann"], "takes": ["goal"] }));
    let question = table.until(&table.own.clone(), "question");
    assert_eq!((&question["usual"], &question["options"][1]["score"]), (&json!(0), &json!(1.0)));
    table.ok(json!({ "type": "answer", "question": question["question"], "choice": "work" }));
    assert_eq!(table.mind("Ann")["goal"], "work");
}

#[test]
fn a_dropped_clients_npcs_decide_at_once_and_it_gets_them_back_when_it_returns() {
    let mut table = Table::of(MANNERS);
    let service = table.sit(Role::Owner, None);
    let session = service.take("hello")[0]["session"].as_str().unwrap().to_owned();
    table.ask(&service, json!({ "type": "lend", "npcs": ["Ann"], "takes": ["move"], "deadline": 600 }));
    table.ask(&service, json!({ "type": "hold", "npcs": ["Cy"] }));
    table.until(&service, "question");
    table.game.disconnect(service.id);
    table.run(20);
    assert_eq!([received(&mut table, "Bob"), received(&mut table, "Dee")], [[1.0, 0.0]; 2]);
    let back = table.sit(Role::Owner, Some(&session));
    assert_eq!(table.until(&back, "question")["npc"]["name"], "Ann");
    assert!(table.refused(json!({ "type": "hold", "npcs": ["Cy"], "held": false })).starts_with("taken"));
}

#[test]
fn an_async_function_is_a_mind_and_one_that_is_late_or_panics_is_passed_over() {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    for (seconds, expected) in [(Some(1), [0.0, 1.0]), (Some(3), [1.0, 0.0]), (None, [1.0, 0.0])] {
        let mut table = Table::of(MANNERS);
        let mind = move |_| async move {
            tokio::time::sleep(Duration::from_secs(seconds.expect("the model is down"))).await;
            Decision::Choice(1)
        };
        table
            .game
            .lend(["Ann"], &[Matter::Move], Duration::from_secs(2), runtime.handle().clone(), mind)
            .unwrap();
        for _ in 0..200 {
            table.game.step(1).unwrap();
            runtime.block_on(async { tokio::time::sleep(Duration::from_millis(100)).await });
        }
        assert_eq!(received(&mut table, "Bob"), expected, "{seconds:?}");
    }
}

#[test]
fn a_town_whose_minds_are_all_lent_and_answer_at_random_keeps_talking_with_no_timeouts() {
    for live in [false, true] {
        let mut table =
            Table::open(Setup { set: vec![Override::new("npcs", 80)], live, ..Setup::new("town") });
        table.ok(json!({ "type": "subscribe", "feeds": ["stats"] }));
        table.ok(json!({ "type": "lend", "npcs": Vec::from_iter(0..80), "takes": ["move", "answer", "goal"], "deadline": 7 }));
        let mut matters = std::collections::BTreeSet::new();
        for round in 0..180 {
            table.run(1);
            for (at, question) in
                table.own.take("question").iter().enumerate().filter(|one| (one.0 + round) % 4 > 0)
            {
                matters.insert(question["matter"].as_str().unwrap().to_owned());
                let choice = (at + round) % question["options"].as_array().unwrap().len();
                table.send(
                    &table.own.clone(),
                    json!({ "type": "answer", "question": question["question"], "choice": choice }),
                );
            }
        }
        assert_eq!(Vec::from_iter(matters), ["answer", "goal", "move"]);
        assert!(table.own.take("stats").last().unwrap()["conversations"].as_u64().unwrap() > 50);
        let saved =
            townsfolk_study::Saved::from_bytes(table.game.save().unwrap(), &Default::default()).unwrap();
        let summary =
            townsfolk_study::Simulation::resume(saved, Default::default()).unwrap().summary().unwrap();
        assert_eq!(summary.conversations.timed_out, 0);
    }
}
