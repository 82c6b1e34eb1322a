//! The agents that townsfolk ships. They use the [contract](townsfolk_runtime::Agent) and nothing else.
//!
//! - The [`Npc`] remembers facts and negotiates what to tell, after Saldanha (2018).
//! - A [`Herald`] makes one event of a scenario happen.
//! - The [`Spreader`] is the plain baseline, which passes on one rumor by chance.

mod choice;
mod fact;
mod herald;
mod interests;
mod letter;
pub mod looks;
mod memory;
mod npc;
mod rules;
mod spreader;
mod telling;
mod willingness;

pub use choice::{Offer, telling_score};
pub use fact::{Fact, Story};
pub use herald::{Event, Herald, Programme, Reach};
pub use interests::{Interests, Tag, Tags};
pub use letter::{Bid, Letter, Reason, Say, Scene, Side, Talk};
pub use memory::{Belief, Fading, Memory};
pub use npc::{Character, Npc, Wait};
pub use rules::{AlarmRules, Rules, TalkRules};
pub use spreader::{Rumor, Spread, Spreader};
pub use telling::{Counters, Outcome, Telling, counted};
