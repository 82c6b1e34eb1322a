//! The agents that townsfolk ships. They use the [contract](townsfolk_runtime::Agent) and nothing else.
//!
//! - The [`Npc`] remembers facts and negotiates what to tell, after Saldanha (2018), and forms
//!   ties over topics, after Perrie and Li (2014).
//! - A [`Herald`] makes one event of a scenario happen.
//! - The [`Spreader`] is the plain baseline, which passes on one rumor by chance.

mod choice;
mod fact;
mod hangouts;
mod herald;
mod interests;
mod letter;
pub mod looks;
mod memory;
mod npc;
mod observation;
mod remark;
mod rules;
mod spreader;
mod telling;
mod ties;
mod topics;
mod willingness;

pub use choice::{Offer, Wanted, telling_score};
pub use fact::{Fact, Keeping, Story};
pub use hangouts::{Hangouts, PlaceId};
pub use herald::{Event, Herald, Programme, Reach};
pub use interests::{Interests, Tag, Tags};
pub use letter::{Answer, Bid, Content, Hand, Impression, Letter, Move, Picks, Reason, Reply};
pub use letter::{Say, Scene, Side, Subject, Tale, Talk};
pub use memory::{Belief, Fading, Kept, LongTerm, Memory};
pub use npc::{Character, Npc, Wait};
pub use observation::{Matrix, Observation, swayed};
pub use remark::{Act, Remark};
pub use rules::{AlarmRules, MoveWeights, Rules, TalkRules};
pub use spreader::{Rumor, Spread, Spreader};
pub use telling::{Counters, Outcome, Telling, counted};
pub use ties::{Hit, Ladder, Rank, Tie, TieRules, Ties};
pub use topics::{Stance, Topic, TopicKind, TopicRules, kind_shares, topic_score};
