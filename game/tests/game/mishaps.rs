//! Commands that are honest but awkward, and worlds that change under their clients.

use serde_json::json;
use townsfolk_game::Setup;
use townsfolk_game::protocol::Role;

use townsfolk_runtime::{Agent, Context, Input, Tick};
use townsfolk_scenario::{Birth, Kind, Kinds, NoKeys, Problem, Town};

use crate::table::{ROOM, Seat, Table};

fn phil() -> (Table, Seat) {
    let mut table = Table::open(Setup::new("stolen-ring"));
    let seat = table.sit(Role::Player, None);
    table.ask(&seat, json!({ "type": "join" }));
    table.run(1);
    (table, seat)
}

#[test]
fn a_point_in_a_wall_means_the_open_ground_beside_it() {
    let (mut table, phil) = phil();
    let found = table.ok(json!({ "type": "spawn", "name": "Dee", "like": "local", "at": [1.5, 3.5] }));
    assert!([json!([0.5, 3.5]), json!([2.5, 3.5])].contains(&found["at"]), "{found}");
    table.ask(&phil, json!({ "type": "walk", "to": [38, 20] }));
    table.run(15);
    assert_eq!(table.at("Phil"), [37.5, 19.5]);
}

#[test]
fn a_player_overhears_without_a_subscription_and_is_told_no_names_that_it_has_not_met() {
    let (mut table, phil) = phil();
    table.run(120);
    assert!(
        phil.take("line").iter().any(|line| line["npc"]["name"] != "Phil" && line["to"]["name"] != "Phil")
    );
    for (mut command, secret) in [
        (json!({ "type": "knows", "fact": "zzz" }), "holder"),
        (json!({ "type": "opinion", "of": "Hanna" }), "Hannah"),
    ] {
        assert!(!table.refusal(&phil, command.clone()).contains(secret));
        command["npc"] = "Phil".into();
        assert!(table.refused(command).contains(secret));
    }
    for what in
        [json!({ "ask_about": 99_999 }), json!({ "lie": { "deed": "good_word", "by": 4_000_000_000_u32 } })]
    {
        assert!(
            table
                .refusal(&phil, json!({ "type": "say", "to": "Sam", "what": what }))
                .contains("no agent has")
        );
    }
    table.say(&phil, "Sam", json!({ "lie": { "text": "Wolves!" } }));
    table.run(2);
    let lines = phil.take("line");
    let lie = lines.iter().find_map(|line| line["text"].as_str().filter(|text| text.contains("Wolves!")));
    assert!(!lie.unwrap().contains("!."));
}

#[test]
fn a_character_of_the_same_name_in_a_new_world_is_anothers() {
    let mut table = Table::of(ROOM);
    let [first, second] = [(); 2].map(|()| table.sit(Role::Player, None));
    table.ask(&first, json!({ "type": "join", "name": "Zed" }));
    table.ok(json!({ "type": "restart" }));
    table.ask(&second, json!({ "type": "join", "name": "Zed" }));
    table.game.disconnect(second.id);
    assert_eq!(table.ask(&first, json!({ "type": "join" }))["name"], "player 1");
}

#[test]
fn only_the_engine_that_decides_contacts_can_speak_across_a_distance() {
    let mut table = Table::of(&format!("game.player = 'Pat'\n{ROOM}"));
    let pat = table.sit(Role::Player, None);
    table.ask(&pat, json!({ "type": "join" }));
    table.ok(json!({ "type": "own", "npcs": ["Bob"], "contacts": true }));
    assert_eq!(table.say(&pat, "Bob", json!({ "like": "tax" })), "out_of_reach");
}

#[test]
fn a_scene_is_given_back_though_one_of_it_has_left() {
    let mut table = Table::of(ROOM);
    table.ok(json!({ "type": "own", "npcs": ["Ann", "Bob"] }));
    table.ok(json!({ "type": "remove", "npcs": ["Ann"] }));
    table.ok(json!({ "type": "own", "npcs": ["Ann", "Bob"], "owned": false }));
    assert!(table.refused(json!({ "type": "place", "bodies": [["Bob", 1, 1]] })).contains("does not own"));
}

#[test]
fn a_question_that_is_open_in_a_save_is_put_again() {
    let (mut table, _) = phil();
    let (own, locals) = (table.own.clone(), Vec::from_iter((1..=9).map(|at| format!("local {at}"))));
    table.ok(json!({ "type": "lend", "npcs": locals, "takes": ["move", "answer"], "deadline": 60 }));
    let (asked, save) = (table.until(&own, "question"), table.ok(json!({ "type": "save" })));
    table.run(70);
    drop((own.take("question"), own.take("decided")));
    table.ok(json!({ "type": "load", "bytes": save }));
    assert!(own.take("question").contains(&asked));
    table.ok(json!({ "type": "answer", "question": asked["question"], "choice": 0 }));
    let decided = table.until(&own, "decided");
    assert_eq!((&decided["question"], &decided["answered"]), (&asked["question"], &json!(true)));
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Squib;

impl Agent for Squib {
    const KIND: &'static str = "squib";
    type Letter = ();
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        assert!(matches!(input, Input::Start), "bang");
        cx.wake_at((), Tick(5));
    }
}

impl Kind for Squib {
    type Keys = NoKeys;
    type Settings = NoKeys;

    fn rules(_: NoKeys, _: &Town) -> Result<(), Problem> {
        Ok(())
    }

    fn create(_: &NoKeys, _: &(), _: &mut Birth<'_>) -> Self {
        Self
    }
}

#[test]
fn an_agent_that_panics_is_set_aside_and_the_world_goes_on() {
    for live in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("squib.toml");
        std::fs::write(&path, "npc = [{ name = 'Ann' }, { name = 'Guy', kind = 'squib' }]").unwrap();
        let mut table =
            Table::open(Setup { kinds: Kinds::default().with::<Squib>(), live, ..Setup::new(path) });
        let player = table.sit(Role::Player, None);
        table.run(2);
        let errors = table.own.take("error");
        let said = errors[0]["message"].as_str().unwrap();
        assert!(said.contains("at tick 5 while handling a timer: bang; Guy is set aside"), "{said}");
        assert!(
            errors.len() == 1
                && player.take("error").is_empty()
                && table.game.is_running()
                && table.game.tick() == 20
        );
        table.ok(json!({ "type": "save" }));
    }
}
