//! What NPCs receive.
//!
//! ```text
//! proposer                        responder
//!    Propose(offers)      ──▶
//!                         ◀──     Accept(best of those, own offers)   or Decline(reason)
//!    Begin(fact, speaker) ──▶
//!            ... the speaker waits out the telling ...
//!    Tell(fact)           ──▶     or the other way round
//!                         ◀──     Heard(new)
//!    Propose, for another turn, or Close
//! ```
//!
//! Each wait has a timeout, and a letter that is late or comes twice changes nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Point, Serial, Tick};

use crate::{Fact, Offer};

/// A letter or signal for an NPC.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Letter {
    /// A fact, told with no conversation. The NPC keeps it if it has room or the fact is worth it.
    News(Arc<Fact>),
    /// A signal that something is happening in view.
    Scene(Arc<Scene>),
    /// A step in a conversation.
    Talk(Talk),
}

/// An event as its witnesses see it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scene {
    /// What is happening.
    pub fact: Arc<Fact>,
    /// How far it is seen by an NPC that has no sight radius of its own.
    pub visible: f32,
    /// The guardians about, if a witness should run to one.
    pub guardians: Vec<(NpcId, Point)>,
}

/// A step in a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Talk {
    /// The conversation, whose creator is its proposer.
    pub conversation: Serial,
    /// Counts the tellings, from 0.
    pub turn: u8,
    /// The step.
    pub say: Say,
}

/// The steps of a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Say {
    /// The proposer opens a turn.
    Propose(Bid),
    /// The responder has something to hear or to tell.
    Accept {
        /// The best of the proposer's offers, with its score.
        wanted: Option<(Serial, f32)>,
        /// Its own offers.
        offers: Vec<Offer>,
    },
    /// The responder will not take this turn.
    Decline(Reason),
    /// The proposer has chosen.
    Begin {
        /// What is told.
        fact: Serial,
        /// Who tells it.
        speaker: Side,
        /// How many ticks that takes.
        telling: u32,
    },
    /// The telling has ended.
    Tell {
        /// What was told.
        fact: Arc<Fact>,
        /// The speaker's hops from a witness.
        hops: u16,
    },
    /// The listener has heard it.
    Heard {
        /// Whether it was new to the listener, who kept it.
        new: bool,
    },
    /// The sender has left the conversation.
    Close,
}

/// What a proposer brings to a turn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bid {
    /// Both sides weigh everything as of this tick, so the delay of the letters changes no choice.
    pub asked: Tick,
    /// What it would tell; nothing if it is not willing to speak.
    pub offers: Vec<Offer>,
    /// Whether it is willing to listen.
    pub listens: bool,
    /// Whether the responder should listen even if it is tired of listening.
    pub urgent: bool,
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
    /// Neither has anything that the other wants to hear.
    NothingToSay,
    /// Both proposed at once, and the other's proposal goes ahead.
    Crossed,
}
