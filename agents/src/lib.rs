//! The agents that townsfolk ships. They use the [contract](townsfolk_runtime::Agent) and nothing else.
//!
//! - The [`Npc`] remembers facts and negotiates what to tell, after Saldanha (2018), and forms
//!   ties over topics, after Perrie and Li (2014). With a [`rulebook`] it also has feelings and social
//!   exchanges, after Morais et al. (2019), and keeps reputations, after Carter (2010). It pursues goals
//!   by plans, after Franco et al.
//! - A [`Herald`] makes one event of a scenario happen, and an [`Envoy`] one that a game raises.
//! - A [`Keeper`] lets NPCs use one object.
//! - An [`Animal`] flocks, grazes and flees.
//! - The [`Spreader`] is the plain baseline, which passes on one rumor by chance.

mod animal;
mod atlas;
mod belief;
mod bidding;
mod choice;
mod deed;
mod fact;
mod hangouts;
mod herald;
mod interests;
mod keeper;
mod letter;
pub mod looks;
mod memory;
mod npc;
mod observation;
mod post;
mod progress;
mod psyche;
mod reasoning;
mod remark;
mod renaming;
pub mod rulebook;
mod rules;
mod senses;
mod spreader;
mod telling;
mod ties;
mod topics;
mod willingness;

pub use animal::{Animal, Instincts, Occupied};
pub use atlas::{Atlas, Districts, Place, Shape};
pub use belief::{Belief, Credence, Fading};
pub use bidding::{
    Addressed, Alternative, Bidding, Decided, Intent, Manner, Matter, Matters, Question, Reception,
};
pub use choice::{Offer, Wanted, telling_score};
pub use deed::{Deed, Party, Update, Verdict};
pub use fact::{Basis, Fact, Keeping, Origin, Story};
pub use hangouts::{Hangouts, PlaceId};
pub use herald::{Envoy, Event, Herald, Programme, Reach};
pub use interests::{Interests, Tag, Tags};
pub use keeper::Keeper;
pub use letter::{Advance, Blow, Dealing, Revealed, Say, Side, Subject, Taken, Tale, Talk};
pub use letter::{Answer, Bid, Content, Hand, Impression, Letter, Move, Picks, Reason, Reply};
pub use memory::{Kept, LongTerm, Memory};
pub use npc::{Character, Commitments, Condition, Npc, Steering, Wait};
pub use observation::{Matrix, Observation, swayed};
pub use post::{Post, Terms};
pub use progress::{Contest, Happening, Obstacle, Played, Progress};
pub use psyche::{Goods, Meter, Nature, Past, Psyche, Reading, Repute};
pub use reasoning::{Explained, Occasion, Reasoning, Shift, Weighed, Word};
pub use remark::{Act, Remark};
pub use renaming::{Matching, Renaming};
pub use rules::{AlarmRules, HearsayRules, MoveWeights, Rules, TalkRules};
pub use senses::{Scene, Sense, Senses};
pub use spreader::{Contagion, Rumor, Spread, Spreader};
pub use telling::{Conversing, Counters, Ending, Exchanged, Outcome, Telling, counted};
pub use ties::{Hit, Ladder, Rank, Tie, TieRules, Ties};
pub use topics::{Stance, Topic, TopicKind, TopicRules, kind_shares, topic_score};
