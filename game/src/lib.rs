//! A world that a game steps, commands and listens to. The server and the C library are both thin over this crate.
//!
//! ```
//! use std::time::Duration;
//! use townsfolk_game::protocol::Event;
//! use townsfolk_game::{Game, Setup};
//!
//! let mut game = Game::open(Setup::new("lumberjack"))?;
//! game.json(r#"{"type": "subscribe", "everyone": true, "feeds": ["learn"]}"#);
//! while game.knows("Teddy", "felling")?.is_none() {
//!     game.advance(Duration::from_millis(16))?;
//! }
//! assert!(game.events().any(|message| matches!(message.event, Event::Learn { npc, .. } if npc.name == "Teddy")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod background;
mod claims;
mod clients;
mod commands;
mod communities;
mod feeds;
mod figures;
mod game;
mod minds;
mod patches;
pub mod protocol;
mod questions;
mod runner;
mod saves;
mod stage;
mod time;
mod tints;
mod view;

pub use background::Background;
pub use clients::{ClientId, Sink};
pub use game::{Content, Game, Setup};
pub use minds::Decision;
pub use runner::{Remote, Runner};
pub use stage::{Replayed, replay};
pub use townsfolk_analysis::{Error, Remembered};
pub use townsfolk_scenario::Edits;
