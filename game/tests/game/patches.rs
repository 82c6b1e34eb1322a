//! What a subscriber knows of bodies.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use townsfolk_game::Setup;
use townsfolk_game::protocol::Role;
use townsfolk_scenario::{Kinds, Override, Scenario, Source};
use townsfolk_study::{Options, Simulation};

use crate::table::{Seat, Table};

/// A client's picture of the world: each body as it was last sent, with the tick of that.
#[derive(Default)]
struct Picture {
    bodies: BTreeMap<u64, (Vec<f64>, f64)>,
    tints: BTreeMap<u64, f64>,
    sent: usize,
}

impl Picture {
    fn update(&mut self, seat: &Seat) {
        for patch in seat.take("patch") {
            let list = |key: &str| patch[key].as_array().unwrap().clone();
            list("gone").iter().for_each(|id| _ = self.bodies.remove(&id.as_u64().unwrap()).unwrap());
            for body in
                list("bodies").into_iter().map(|body| serde_json::from_value::<Vec<f64>>(body).unwrap())
            {
                self.bodies.insert(body[0] as u64, (body, patch["tick"].as_f64().unwrap()));
                self.sent += 1;
            }
            self.tints.extend(
                list("tints").iter().map(|tint| (tint[0].as_u64().unwrap(), tint[1].as_f64().unwrap())),
            );
        }
    }
}

fn town(npcs: i64, threads: usize) -> (Table, Simulation) {
    let set = vec![Override::new("npcs", npcs)];
    let scenario = Scenario::load(Source::find("town").unwrap(), &set, &Kinds::default()).unwrap();
    (
        Table::open(Setup { set, threads: Some(threads), ..Setup::new("town") }),
        Simulation::start(scenario, Options::default()).unwrap(),
    )
}

#[test]
fn patches_keep_a_client_within_a_tenth_of_a_unit_and_watching_changes_no_digest() {
    let ((mut table, mut plain), mut picture, [left, top, right, bottom]) =
        (town(400, 2), Picture::default(), [10.0, 15.0, 70.0, 60.0]);
    table.ok(json!({ "type": "subscribe", "area": [left, top, right, bottom], "tint": "community", "feeds": ["patch", "line", "learn", "stats"] }));
    table.ok(json!({ "type": "why", "npc": "guard 1" }));
    let mut seen = 0;
    for tick in 1..=400 {
        table.game.step(1).unwrap();
        plain.advance(townsfolk_runtime::Tick(tick)).unwrap();
        picture.update(&table.own);
        let truth: Vec<_> = plain
            .world()
            .positions()
            .unwrap()
            .into_iter()
            .filter(|(_, at)| (left..=right).contains(&at.x()) && (top..=bottom).contains(&at.y()))
            .collect();
        assert!(truth.iter().map(|body| u64::from(body.0.bits())).eq(picture.bodies.keys().copied()));
        for ((_, at), (body, sent)) in truth.iter().zip(picture.bodies.values()) {
            let seconds = (f64::from(tick) - sent) / 10.0;
            assert!(
                (body[1] + body[3] * seconds - at.x())
                    .abs()
                    .max((body[2] + body[4] * seconds - at.y()).abs())
                    < 0.11
            );
        }
        seen += truth.len();
    }
    assert!(picture.sent * 8 < seen, "{} of {seen} were sent", picture.sent);
    assert_eq!(table.digest(), plain.world().digest().unwrap().to_string());
}

#[test]
fn a_wide_view_is_a_steady_sample_within_its_limit_and_takes_nothing_from_a_close_one() {
    let (mut table, _) = town(4000, 1);
    let ([wide, close, all], mut pictures) =
        ([0; 3].map(|_| table.sit(Role::Owner, None)), [0; 3].map(|_| Picture::default()));
    table.ask(&wide, json!({ "type": "subscribe", "everyone": true, "limit": 300, "npcs": ["guard 7"] }));
    table.ask(&close, json!({ "type": "subscribe", "area": [0, 0, 40, 40] }));
    table.ask(&all, json!({ "type": "subscribe", "everyone": true, "limit": 20_000, "tint": "mood" }));
    let mut samples = Vec::new();
    for _ in 0..2 {
        table.run(2);
        pictures.iter_mut().zip([&wide, &close, &all]).for_each(|(picture, seat)| picture.update(seat));
        samples.push(pictures[0].bodies.keys().copied().collect::<Vec<_>>());
    }
    assert!((200..=301).contains(&samples[0].len()) && samples[0] == samples[1], "{}", samples[0].len());
    assert!(
        samples[0].contains(&table.ok(json!({ "type": "find", "npc": "guard 7" }))["id"].as_u64().unwrap())
    );
    let near = pictures[2].bodies.values().filter(|(body, _)| body[1] < 37.0 && body[2] < 37.0);
    assert!(
        near.clone().count() > 30
            && near.into_iter().all(|(body, _)| pictures[1].bodies.contains_key(&(body[0] as u64)))
    );
    assert_eq!((pictures[2].bodies.len(), pictures[2].tints.len()), (4000, 4000));
}

#[test]
fn tints_follow_a_rumor_a_mood_a_reputation_and_communities() {
    let mut table = Table::of(
        r#"
        status = { joy = {}, fear = {} }
        gossip.approach = 0
        npc = [
            { name = "A", ties = { B = 50 }, traits = { joy = 50 } },
            { name = "B", ties = { A = 50 }, traits = { fear = 25 } },
            { name = "C", ties = { D = 30, A = -40 } },
            { name = "D", ties = { C = 30 } },
            { name = "E" },
        ]
        "#,
    );
    table.ok(json!({ "type": "raise", "text": "news", "witnesses": ["B"] }));
    let mut tints = |tint: Value, expected: [f64; 5]| {
        let mut picture = Picture::default();
        table.ok(json!({ "type": "subscribe", "everyone": true, "tint": tint }));
        // Communities come from another thread.
        let is_found = (0..2000).any(|_| {
            table.game.step(1).unwrap();
            picture.update(&table.own);
            std::thread::yield_now();
            picture.tints.values().copied().eq(expected)
        });
        assert!(is_found, "{tint}: {:?}", picture.tints);
    };
    tints(json!({ "fact": { "text": "news" } }), [0.0, 1.0, 0.0, 0.0, 0.0]);
    tints(json!("mood"), [0.5, -0.25, 0.0, 0.0, 0.0]);
    tints(json!({ "reputation": "A" }), [0.0, 0.5, -0.4, 0.0, 0.0]);
    tints(json!("community"), [0.0, 0.0, 2.0, 2.0, -1.0]);
}
