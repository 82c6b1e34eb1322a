//! Time, and a world that steps behind a game's frames.

use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::json;
use townsfolk_game::protocol::{Event, Request, Role};
use townsfolk_game::{Background, Game, Setup};

use crate::table::{ROOM, Table};

const FRAME: Duration = Duration::from_micros(16_667);

#[test]
fn frames_add_up_to_ticks_by_the_speed_and_a_pause_stops_all_but_a_step() {
    let mut table = Table::of(ROOM);
    let second = |table: &mut Table| (0..60).map(|_| table.game.advance(FRAME).unwrap()).sum::<u32>();
    assert_eq!(second(&mut table), 10);
    table.ok(json!({ "type": "speed", "speed": 2.5 }));
    assert_eq!(second(&mut table), 25);
    table.ok(json!({ "type": "pause" }));
    assert_eq!(second(&mut table), 0);
    table.ok(json!({ "type": "step", "ticks": 3 }));
    assert_eq!(table.game.tick(), 38);
    let clocks: Vec<_> = table
        .own
        .take("clock")
        .iter()
        .map(|clock| (clock["paused"].clone(), clock["speed"].clone()))
        .collect();
    assert_eq!(
        clocks,
        [(false, 1.0), (false, 2.5), (true, 2.5)].map(|(paused, speed)| (json!(paused), json!(speed)))
    );
}

#[test]
fn a_background_world_never_makes_a_frame_wait_and_its_threads_are_joined_when_it_is_dropped() {
    let mut game = Game::open(Setup { threads: Some(2), ..Setup::text(ROOM) }).unwrap();
    let (alive, (open, gate)) = (Arc::new(()), channel::<()>());
    let held = alive.clone();
    // This client holds the world's thread up at its first patch, until the gate opens.
    let sink = move |message: townsfolk_game::protocol::Message| {
        let _held = &held;
        !matches!(message.event, Event::Patch(_)) || gate.recv().is_err()
    };
    let client = game.connect(Role::Owner, None, "session".into(), Box::new(sink));
    game.request(client, Request::parse(r#"{"type": "subscribe", "everyone": true}"#));
    let background = Background::start(game).unwrap();
    for _ in 0..30 {
        background.advance(FRAME).unwrap();
        background.events().for_each(drop);
    }
    background.submit(Request::parse(r#"{"type": "find", "id": 9, "npc": "Ann"}"#)).unwrap();
    drop(open);
    assert_eq!(background.with(|game| game.tick()).unwrap(), 5);
    assert!(background.events().any(|message| matches!(message.event, Event::Result { id: 9, .. })));
    background.submit(Request::parse(r#"{"type": "skip", "seconds": 1000000}"#)).unwrap();
    drop(background);
    assert_eq!(Arc::strong_count(&alive), 1);
}

#[test]
fn messages_that_nobody_takes_are_bounded_and_counted() {
    let mut game = Game::open(Setup::text(ROOM)).unwrap();
    (0..100_010).for_each(|_| game.submit(Request::parse(r#"{"type": "ping"}"#)));
    assert_eq!(game.events().count(), 100_000);
    game.submit(Request::parse(r#"{"type": "ping"}"#));
    assert!(matches!(game.events().next().unwrap().event, Event::Lost { count: 10 }));
}
