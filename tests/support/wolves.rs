//! What each of the examples called `wolves` must print, found by asking every NPC at the end.

use townsfolk_game::protocol::{Command, Likeness, Reply, Which};
use townsfolk_game::{Game, Setup};
use townsfolk_scenario::Override;

/// A line for each who has heard, and the digest.
pub fn check(printed: &str) {
    let mut game = Game::open(Setup { set: vec![Override::new("npcs", 200)], ..Setup::new("town") }).unwrap();
    game.json(r#"{"type": "raise", "text": "Wolves!", "witnesses": ["guard 1"], "tags": {"everyone": 300}}"#);
    game.step(1800).unwrap();
    let Ok(Reply::Text(digest)) = game.call(Command::Digest {}) else { panic!("there is no digest") };
    assert!(printed.contains(&digest), "{digest}: {printed}");
    let wolves = Which::Like(Likeness { text: Some("Wolves!".into()), ..Likeness::default() });
    let believers: Vec<u32> =
        (0..200).filter(|&npc| matches!(game.knows(npc, wolves.clone()), Ok(Some(_)))).collect();
    assert!(believers.len() > 10 && printed.lines().count() > believers.len(), "{believers:?}: {printed}");
    for npc in believers {
        let Ok(Reply::Agent(found)) = game.call(Command::Find { npc: npc.into() }) else {
            panic!("{npc} is gone")
        };
        assert!(printed.contains(&found.name), "{} is left out: {printed}", found.name);
    }
}
