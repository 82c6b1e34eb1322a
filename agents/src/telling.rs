//! What our agents record and count.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial, Tick};

use crate::{Deed, Origin, Reason, Story};

/// A row of the log of who told whom what. The agent that records it is the listener.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Telling {
    /// When the telling ended.
    pub told: Tick,
    /// Who told it, or `None` if the listener saw it happen.
    pub speaker: Option<NpcId>,
    /// What the fact says.
    pub story: Story,
    /// Which fact; the spreaders' rumor has no id.
    pub fact: Option<Serial>,
    /// How many tellings lie between a witness and the listener.
    pub hops: u16,
    /// What the listener made of it.
    pub outcome: Outcome,
    /// The conversation that it was part of.
    pub conversation: Option<Serial>,
    /// Who is said to have seen it; the spreaders do not say.
    pub witness: Option<NpcId>,
    /// Where the fact came from.
    pub origin: Origin,
}

/// A row of the log of exchanges. The agent that records it is the receiver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exchanged {
    /// Who did what, and how it ended.
    pub deed: Deed,
    /// The receiver's volition.
    pub response: f32,
    /// The fact that it became.
    pub fact: Serial,
    /// The conversation that it was part of.
    pub conversation: Option<Serial>,
}

/// The start or the end of a conversation. The agent that records it is the proposer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversing {
    /// Which conversation.
    pub id: Serial,
    /// To whom it was proposed.
    pub partner: NpcId,
    /// How it has ended; `None` as it starts.
    pub ending: Option<Ending>,
    /// The turns that were finished.
    pub turns: u8,
    /// How many others were in it at its end.
    pub guests: u8,
}

/// How a conversation ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// After at least one telling.
    Completed,
    /// With none.
    Declined(Reason),
    /// An answer never came.
    TimedOut,
    /// One side left part-way.
    Interrupted,
}

impl Ending {
    /// The counter of such ends.
    pub fn counter(self) -> &'static str {
        match self {
            Self::Completed => counted::COMPLETED,
            Self::Declined(_) => counted::DECLINED,
            Self::TimedOut => counted::TIMED_OUT,
            Self::Interrupted => counted::INTERRUPTED,
        }
    }

    /// Its name in records, and that of its reason.
    pub fn names(self) -> (&'static str, Option<&'static str>) {
        let reason = if let Self::Declined(reason) = self { Some(reason.name()) } else { None };
        (&self.counter()["conversations.".len()..], reason)
    }
}

/// What a listener made of a fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// It was new, and was kept.
    New,
    /// The listener held it already.
    Repeat,
    /// It was new, and less worth keeping than all that the listener held.
    Ignored,
    /// The listener does not believe it.
    Doubted,
}

impl Outcome {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["new", "repeat", "ignored", "doubted"][self as usize]
    }
}

/// The names of one event's counters.
#[derive(Clone, Debug)]
pub struct Counters {
    /// How many have ever believed it.
    pub reached: String,
    /// How many hold it now.
    pub present: String,
    /// How many would tell it now.
    pub alive: String,
}

impl Counters {
    /// The counters of the event called `name`.
    pub fn new(name: &str) -> Self {
        let [reached, present, alive] =
            ["reached", "present", "alive"].map(|what| format!("facts.{name}.{what}"));
        Self { reached, present, alive }
    }
}

/// The names of the other counters. Only a conversation's proposer counts it.
pub mod counted {
    /// Conversations proposed: the sum of the next five.
    pub const PROPOSED: &str = "conversations.proposed";
    /// Conversations that closed after at least one telling.
    pub const COMPLETED: &str = "conversations.completed";
    /// Conversations that came to no telling.
    pub const DECLINED: &str = "conversations.declined";
    /// Conversations in which an answer never came.
    pub const TIMED_OUT: &str = "conversations.timed_out";
    /// Conversations that either side left part-way.
    pub const INTERRUPTED: &str = "conversations.interrupted";
    /// Conversations still going.
    pub const OPEN: &str = "conversations.open";
    /// Tellings that were new to the listener.
    pub const NEW: &str = "tellings.new";
    /// Tellings of what an NPC held already.
    pub const REPEATED: &str = "tellings.repeated";
    /// Facts that NPCs learnt at first hand.
    pub const WITNESSED: &str = "tellings.witnessed";
    /// Witnesses who ran to a guardian.
    pub const ALARMS: &str = "tellings.alarms";
    /// Tellings of secrets.
    pub const SECRETS: &str = "tellings.secrets";
    /// Turns spent on a topic of each [kind](crate::TopicKind).
    pub const TOPICS: [&str; 5] =
        ["topics.occupation", "topics.activity", "topics.interest", "topics.belief", "topics.inventory"];
    /// Times that an NPC looked another over and walked on.
    pub const PASSED_BY: &str = "social.passed_by";
    /// Proposals refused out of dislike.
    pub const REFUSALS: &str = "social.refusals";
    /// Opinions that listeners shared.
    pub const AGREEMENTS: &str = "social.agreements";
    /// Opinions that they did not.
    pub const DISAGREEMENTS: &str = "social.disagreements";
    /// Opinions taken over from a friend.
    pub const ADOPTIONS: &str = "social.adoptions";
    /// Questions asked.
    pub const QUESTIONS: &str = "social.questions";
    /// Ties made by an introduction.
    pub const INTRODUCTIONS: &str = "social.introductions";
    /// Ties moved by what a friend said.
    pub const IMPRESSIONS: &str = "social.impressions";
    /// Times that an NPC joined a group.
    pub const JOINS: &str = "social.joins";
    /// Visits to hangouts.
    pub const OUTINGS: &str = "social.outings";
    /// Tellings that reached one whom they were not for.
    pub const OVERHEARD: &str = "social.overheard";
    /// Accounts that changed in the retelling.
    pub const DISTORTIONS: &str = "social.distortions";
    /// Tellings of what the teller knew to be false.
    pub const LIES: &str = "social.lies";
    /// Accusations that their subject denied.
    pub const DENIALS: &str = "social.denials";
    /// Tellings that were answered with a fuller account, or another.
    pub const CORRECTIONS: &str = "social.corrections";
    /// Beliefs that gave way to a better supported rival.
    pub const CHANGED_MINDS: &str = "social.changed_minds";
    /// Times that an NPC went home to rest.
    pub const RESTS: &str = "social.rests";
    /// Walks that were given up, since there was no way.
    pub const STUCK: &str = "conduct.stuck";
    /// NPCs who have died.
    pub const DEATHS: &str = "conduct.deaths";
    /// Ties held now of each [rank](crate::Rank).
    pub const TIES: [&str; 8] = [
        "ties.arch_enemy",
        "ties.enemy",
        "ties.unliked",
        "ties.stranger",
        "ties.acquaintance",
        "ties.friend",
        "ties.close_friend",
        "ties.best_friend",
    ];
    /// Times that a rank had no vacancy.
    pub const CAP_QUOTA: &str = "caps.quota";
    /// Times that a new tie met a full table.
    pub const CAP_TIES: &str = "caps.ties";
    /// Times that a new belief met a full short-term memory.
    pub const CAP_SHORT_TERM: &str = "caps.short_term";
    /// Times that a belief met a full long-term memory.
    pub const CAP_LONG_TERM: &str = "caps.long_term";
    /// Times that a group had no room.
    pub const CAP_GROUP: &str = "caps.group";
    /// Times that a new feeling met a full table.
    pub const CAP_FEELINGS: &str = "caps.feelings";
    /// Times that a belief about others' ties did.
    pub const CAP_TIE_BELIEFS: &str = "caps.tie_beliefs";
    /// Times that a reputation did.
    pub const CAP_REPUTATIONS: &str = "caps.reputations";
    /// Every counter of a cap.
    pub const CAPS: [&str; 9] = [
        CAP_QUOTA,
        CAP_TIES,
        CAP_SHORT_TERM,
        CAP_LONG_TERM,
        CAP_GROUP,
        CAP_FEELINGS,
        CAP_TIE_BELIEFS,
        CAP_REPUTATIONS,
        townsfolk_runtime::Tally::CROWDED,
    ];
    /// Every counter of a social move.
    pub const SOCIAL: [&str; 17] = [
        PASSED_BY,
        REFUSALS,
        AGREEMENTS,
        DISAGREEMENTS,
        ADOPTIONS,
        QUESTIONS,
        INTRODUCTIONS,
        IMPRESSIONS,
        JOINS,
        OUTINGS,
        OVERHEARD,
        DISTORTIONS,
        LIES,
        DENIALS,
        CORRECTIONS,
        CHANGED_MINDS,
        RESTS,
    ];
}
