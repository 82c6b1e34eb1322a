//! What a game asks of an NPC from outside, and the rows by which the NPC answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Gait, NpcId, Point, Serial, Tick};

use crate::rulebook::Overture;
use crate::{Fact, Letter, Reason, Stance, Story, Subject, Tags, Word};

/// A letter that an NPC heeds only if it is [handed in](townsfolk_runtime::World::hand).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Bidding {
    /// Drop everything and stand still, as for a cutscene; or go on again.
    Hold(bool),
    /// Do nothing unbidden, as a player's character; or be its own master again.
    Play(bool),
    /// Put these matters to an outside mind, and wait so many ticks for each answer.
    Consult(Matters, u32),
    /// The answer to a [`Question`]: the number of one of its options.
    Decide(Serial, u16),
    /// A player walks so, or stands.
    Walk(Gait),
    /// A player walks up to someone, and says something.
    Address(NpcId, Intent, Manner),
    /// Take up the goal of this number, from where it now is, toward someone.
    Pursue(u16, Point, Option<NpcId>),
    /// The status of this number has this value.
    Status(u16, f32),
    /// It has so many of the item of this number.
    Item(u16, u64),
    /// Its tie to someone has this level, as far as quotas allow.
    Tie(NpcId, f32),
}

impl From<Bidding> for Letter {
    fn from(bidding: Bidding) -> Self {
        Self::Bidding(bidding.into())
    }
}

/// A kind of choice that an outside mind can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Matter {
    /// What a turn is for, in a conversation that the NPC has opened.
    Move,
    /// How it takes an exchange, an opinion or a question.
    Answer,
    /// Which goal it takes up next.
    Goal,
}

/// Whether each [`Matter`] is put to an outside mind.
pub type Matters = [bool; 3];

/// What a player means to say.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Intent {
    /// An opinion.
    Topic(Stance),
    /// A question.
    Ask(Subject),
    /// A fact that it holds.
    Tell(Serial),
    /// Something that it makes up now. A deed has its verb's tags.
    Lie(Story, Tags),
    /// What that has become.
    Told(Arc<Fact>),
    /// A social exchange.
    Exchange(Overture),
}

/// How a player speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manner {
    /// It is heard even by one who dislikes it, and is liked the less.
    pub is_aggressive: bool,
    /// It breaks into a conversation, and is liked a little less for that.
    pub interrupts: bool,
}

/// One thing that an NPC could choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alternative {
    /// A stable word for it, such as `news`, `positive`, or the name of a goal or an exchange.
    pub name: String,
    /// What it is.
    pub what: Vec<Word>,
    /// What the NPC's own rules make of it, where they give a number.
    pub score: Option<f32>,
}

/// A choice that is put to an outside mind. The agent that records it is the one who waits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// What an answer names.
    pub id: Serial,
    /// Its kind.
    pub matter: Matter,
    /// The other side of the conversation.
    pub with: Option<NpcId>,
    /// What is asked.
    pub about: Vec<Word>,
    /// What can be chosen.
    pub options: Vec<Alternative>,
    /// The option that is taken if no answer has come...
    pub usual: u16,
    /// ...before this tick.
    pub deadline: Tick,
}

/// The end of a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decided {
    /// Which question.
    pub id: Serial,
    /// The option that was taken; `None` if the occasion passed.
    pub choice: Option<u16>,
    /// Whether an outside mind chose it.
    pub was_answered: bool,
}

/// What came of a player's [`Bidding::Address`]. The agent that records it is the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addressed {
    /// To whom.
    pub to: NpcId,
    /// How it ended.
    pub outcome: Reception,
}

/// How a player's words were received.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reception {
    /// They were said and answered.
    Heard,
    /// The other would not listen.
    Declined(Reason),
    /// The player never came near enough.
    OutOfReach,
    /// Either side broke off.
    Interrupted,
}
