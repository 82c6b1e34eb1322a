//! The keys of a scenario that can be played.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::rules::Clauses;
use super::values::{Name, Names};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [game]")]
pub(crate) struct GameKeys {
    /// The NPC whom a player becomes. With none, each player is a newcomer.
    pub player: Option<Name>,
    /// What the game is called.
    pub title: String,
    /// What a player is told at the start.
    pub brief: String,
    /// The statuses and items that a player always has in view.
    pub shows: Names,
    /// A way for a player's game to end: [game.ending.NAME].
    pub ending: IndexMap<String, EndingKeys>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct EndingKeys {
    /// Conditions on the player. The first ending of which they all hold is reached.
    pub when: Clauses,
    /// Whether that is a win.
    pub won: bool,
    /// What the player is told.
    pub text: String,
}
