//! What NPCs receive.
//!
//! ```text
//! proposer                        responder
//!    Propose(hand)        ──▶
//!                         ◀──     Accept(its picks, own hand)   or Decline(reason)
//!    Begin(move, speaker) ──▶
//!            ... the speaker waits out the telling ...
//!    Tell(content)        ──▶     or the other way round
//!                         ◀──     Heard(reply)
//!    Propose, for another turn, or Close
//! ```
//!
//! One who proposes to the opener of a conversation may be made its guest. The opener then sends it
//! `Gather` when a turn begins and `Relay` when one ends, until either closes.
//!
//! Each wait has a timeout, and a letter that is late or comes twice changes nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use townsfolk_runtime::{NpcId, Point, Serial, Tick};

use crate::rulebook::{Given, Overture};
use crate::{Bidding, Fact, Manner, Offer, PlaceId, Post, Scene, Stance, Wanted};

/// A letter or signal for an NPC.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Letter {
    /// A fact, told with no conversation. The NPC keeps it if it has room or the fact is worth it.
    News(Arc<Fact>),
    /// A signal that something is happening in view.
    Scene(Arc<Scene>),
    /// A step in a conversation.
    Talk(Talk),
    /// A signal of a telling that has carried further than it was meant to, and of whom it was for.
    Overheard(Arc<(Tale, NpcId)>),
    /// A step in the carrying of a parcel.
    Post(Box<Post>),
    /// A step in the carrying out of a plan.
    Deal(Box<Dealing>),
    /// What a game asks of it.
    Bidding(Box<Bidding>),
}

/// What passes between an NPC and the object or the person that its plan is about.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Dealing {
    /// Asks a keeper for a turn. Asking again by the same id gives the same turn.
    Claim(Serial),
    /// The keeper's answer.
    Turn {
        /// What it answers.
        claim: Serial,
        /// When the turn ends, or why there is none.
        until: Result<Tick, Taken>,
    },
    /// Gives a turn back early.
    Release(Serial),
    /// Acts on the receiver.
    Blow(Blow),
    /// The target's answer.
    Upshot {
        /// What it answers.
        blow: Serial,
        /// Whether the actor won.
        won: bool,
        /// Whether the target is dead.
        slain: bool,
        /// The deed that it was.
        fact: Option<Arc<Fact>>,
    },
    /// A signal that tells one NPC a fact, with no conversation.
    Word(NpcId, Tale),
    /// A player is within earshot, and overhears whatever is told aloud in this turn.
    Listen,
}

impl From<Dealing> for Letter {
    fn from(dealing: Dealing) -> Self {
        Self::Deal(dealing.into())
    }
}

/// Why an object cannot be used now, from the worse reason to the better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Taken {
    /// It is broken.
    Broken,
    /// It is in use.
    Busy,
}

/// The actor's half of a contest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blow {
    /// Tells a second copy from another blow.
    pub id: Serial,
    /// The number of the action.
    pub action: u16,
    /// The actor's roll.
    pub attempt: f32,
    /// The action's power.
    pub power: f32,
    /// The actor's looks.
    pub appearance: u32,
    /// Where the target is.
    pub at: Point,
}

/// A step in a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Talk {
    /// The conversation, whose creator is its proposer.
    pub conversation: Serial,
    /// Counts the turns, from 0.
    pub turn: u8,
    /// The step.
    pub say: Say,
}

/// The steps of a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Say {
    /// The proposer opens a turn.
    Propose(Box<Bid>),
    /// The responder has something to hear or to tell.
    Accept(Box<Answer>),
    /// The responder will not take this turn.
    Decline(Reason),
    /// The proposer has chosen.
    Begin {
        /// What the turn is for.
        what: Move,
        /// Who speaks.
        speaker: Side,
        /// How many ticks that takes.
        telling: u32,
    },
    /// The telling has ended.
    Tell(Content),
    /// The listener has heard it.
    Heard(Reply),
    /// The opener of a group tells a guest that a turn is under way.
    Gather {
        /// The group's conversation.
        group: Serial,
        /// The most ticks that the turn can still take.
        telling: u32,
    },
    /// The opener passes on what was said in its group.
    Relay {
        /// Who said it.
        speaker: NpcId,
        /// What was said.
        content: Content,
    },
    /// The sender has left the conversation.
    Close,
    /// The sender may take this many ticks longer, since a player or an outside mind is choosing.
    Wait(u32),
}

/// What one side would talk about. It is empty if that side is not willing to speak.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hand {
    /// Its news.
    pub offers: SmallVec<[Offer; 6]>,
    /// Its topics.
    pub stances: SmallVec<[Stance; 16]>,
}

impl Hand {
    pub(crate) fn is_empty(&self) -> bool {
        self.offers.is_empty() && self.stances.is_empty()
    }
}

/// What a listener would like from a hand.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Picks {
    /// The best of the news.
    pub news: Option<Wanted>,
    /// The topic that it has drawn.
    pub topic: Option<u16>,
}

/// What a proposer brings to a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bid {
    /// Both sides weigh everything as of this tick, so the delay of the letters changes no choice.
    pub asked: Tick,
    /// What it would talk about.
    pub hand: Hand,
    /// What it looks like.
    pub appearance: u32,
    /// Whether it may have a question, an exchange or a word about someone.
    pub has_more: bool,
    /// Whether it is willing to listen.
    pub listens: bool,
    /// Whether the responder should listen even if it is tired of listening.
    pub urgent: bool,
    /// How it speaks, if it is a player. A player is heard however tired the responder is.
    pub manner: Option<Manner>,
}

/// What a responder brings to a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    /// What it would like from the proposer's hand.
    pub picks: Picks,
    /// What it would talk about itself.
    pub hand: Hand,
    /// Whether it is willing to listen.
    pub listens: bool,
}

/// What a turn is for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Move {
    /// Telling a fact.
    News(Serial),
    /// Giving an opinion of a topic.
    Topic(u16),
    /// Asking about someone or something.
    Ask(Subject),
    /// Speaking of a third person.
    Mention(NpcId),
    /// A social exchange.
    Exchange(Overture),
}

/// What a question is about.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    /// A third person.
    Person(NpcId),
    /// One of the scenario's items.
    Item(u16),
}

/// A fact as it passes from one to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tale {
    /// The fact.
    pub fact: Arc<Fact>,
    /// The teller's hops from a witness.
    pub hops: u8,
    /// Who is said to have seen it.
    pub witness: NpcId,
}

/// The values that one side of an exchange tells the other.
pub type Revealed = SmallVec<[f32; Given::REVEALED]>;

/// The initiator's part in an exchange.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Advance {
    /// Which exchange.
    pub overture: Overture,
    /// What it reveals.
    pub revealed: Revealed,
    /// What it claims to have seen.
    pub claim: Option<Tale>,
}

/// What one NPC says that it thinks of another.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Impression {
    /// Of whom.
    pub of: NpcId,
    /// The level of its tie.
    pub level: f32,
    /// Where they can be found.
    pub seen: PlaceId,
}

/// What a speaker says.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Content {
    /// A fact.
    News(Tale),
    /// An opinion.
    Topic(Stance),
    /// A question.
    Ask(Subject),
    /// A word about a third person.
    Mention(Impression),
    /// An exchange.
    Exchange(Box<Advance>),
}

/// What a listener says back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Reply {
    /// Whether the fact, or the person mentioned, was new to it.
    New(bool),
    /// Whether it has the same opinion.
    Agrees(bool),
    /// What its memory holds on the subject of a question.
    Knows(Option<Tale>, Option<Impression>),
    /// It knows better, or more.
    Corrects(Tale),
    /// How it has taken an exchange, as a fact, and what it reveals.
    Verdict(Arc<Fact>, Box<Revealed>),
}

/// One side of a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The one who opened it.
    Proposer,
    /// The other.
    Responder,
}

/// Why a proposal was declined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    /// The responder is in another conversation, or on an errand.
    Busy,
    /// It is resting, or not willing to do what the proposer could.
    Unwilling,
    /// It dislikes the proposer.
    Disliked,
    /// Neither has anything that the other wants to hear.
    NothingToSay,
    /// Both proposed at once, and the other's proposal goes ahead.
    Crossed,
}

impl Reason {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["busy", "unwilling", "disliked", "nothing_to_say", "crossed"][self as usize]
    }
}
