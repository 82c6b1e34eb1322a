//! What is said aloud. An NPC records which line it spoke, and words are found only for a reader.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Point, Serial};

use crate::Story;

macro_rules! acts {
    ($($act:ident $name:literal [$($slot:literal),*] $about:literal,)*) => {
        /// What a line does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Act {
            $(#[doc = $about] $act,)*
        }

        impl Act {
            /// Every act, with its name in scenarios and the slots of its own that a line may use.
            pub const ALL: &[(Self, &str, &[&str])] = &[$((Self::$act, $name, &[$($slot),*]),)*];
        }
    };
}

acts! {
    Greet "greet" [] "Opens a conversation.",
    Refuse "refuse" [] "Turns away one who is disliked.",
    Join "join" [] "Joins a group.",
    Farewell "farewell" [] "Closes a conversation, or leaves a group.",
    News "news" ["fact"] "Tells a fact.",
    Secret "secret" ["fact"] "Tells a secret.",
    Surprise "surprise" ["fact"] "Has heard something new.",
    OldNews "old_news" ["fact"] "Has heard it before.",
    Like "like" ["topic"] "Raises a topic that it likes.",
    Dislike "dislike" ["topic"] "Raises a topic that it dislikes.",
    Agree "agree" ["topic"] "Has the same opinion.",
    Disagree "disagree" ["topic"] "Has the other opinion.",
    Persuaded "persuaded" ["topic"] "Takes up a friend's opinion.",
    AskPerson "ask_person" ["person"] "Asks about a third person.",
    KnowPerson "know_person" ["person"] "Knows them a little.",
    DontKnow "dont_know" ["person"] "Knows nothing of them.",
    Praise "praise" ["person"] "Speaks well of them.",
    Complain "complain" ["person"] "Speaks ill of them.",
    Introduce "introduce" ["person"] "Introduces a friend whom the listener does not know.",
    AskItem "ask_item" ["item"] "Asks for an item.",
    HaveItem "have_item" ["item"] "Sells it.",
    NoItem "no_item" ["item"] "Neither sells it nor knows where it is.",
    Refer "refer" ["item", "source", "place"] "Has heard where it is.",
    Direct "direct" ["item", "place"] "Has seen where it is.",
    Doubt "doubt" ["fact"] "Does not believe what it has heard.",
    Correct "correct" ["fact"] "Answers with a fuller account, or another.",
    Deny "deny" ["fact"] "Denies what it is accused of.",
    Advance "advance" ["fact", "person", "item"] "Begins an exchange that has no lines of its own.",
    Respond "respond" ["fact", "person", "item"] "Answers one.",
}

/// A row of a transcript. The agent that records it is the speaker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// The conversation. One who joins a group speaks in the group's.
    pub conversation: Serial,
    /// To whom it is said.
    pub listener: NpcId,
    /// What it does.
    pub act: Act,
    /// The fact, topic or item that it is about.
    pub story: Option<Story>,
    /// The person that it is about, or the source that it names.
    pub person: Option<NpcId>,
    /// The place that it names.
    pub place: Option<Point>,
    /// Those in it whom the speaker knows only by their nicknames.
    pub strangers: Vec<NpcId>,
    /// Whether it is about a secret, and so for its listener alone.
    pub is_whispered: bool,
}
