//! Plants a rumor, runs three minutes of frames, and prints each NPC who hears it.
//!
//! `cargo run --release --example wolves`

use std::time::Duration;

use townsfolk::game::protocol::Event;
use townsfolk::game::{Game, Setup};
use townsfolk::scenario::Override;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Game::open(Setup { set: vec![Override::new("npcs", 200)], ..Setup::new("town") })?;
    game.json(r#"{"type": "subscribe", "everyone": true, "feeds": ["learn"]}"#);
    game.json(r#"{"type": "raise", "text": "Wolves!", "witnesses": ["guard 1"], "tags": {"everyone": 300}}"#);

    for _frame in 0..180 * 50 {
        game.advance(Duration::from_millis(20))?;
        for message in game.events() {
            if let Event::Learn { npc, text, from, .. } = message.event
                && text == "Wolves!"
            {
                println!(
                    "{} hears Wolves! from {}",
                    npc.name,
                    from.map_or("nobody".into(), |from| from.name)
                );
            }
        }
    }
    println!("{}", game.json(r#"{"type": "digest"}"#));
    Ok(())
}
