//! What a world sends.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Code, Matter, Person, Reply, Role};

/// The envelope of all that a world sends.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Message {
    /// The tick that it tells of.
    pub tick: u32,
    /// What it says.
    #[serde(flatten)]
    pub event: Event,
}

impl Message {
    /// Its form on the wire.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("every key is a string")
    }
}

/// What a message says.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// The first message of a connection.
    Hello {
        /// The version of the protocol.
        protocol: u32,
        /// What this client may do.
        role: Role,
        /// The key by which it gets its NPCs and its subscription back if it reconnects. Keep it secret.
        session: String,
        /// Whether that has just happened.
        resumed: bool,
        /// Its player, if it has one again.
        player: Option<Person>,
    },
    /// A command has been done.
    Result {
        /// The command's `id`.
        id: u64,
        /// What it gives.
        value: Reply,
    },
    /// A command has been refused, and has changed nothing. With no `id`, a message could not be read or the world has failed.
    Error {
        /// The command's `id`.
        id: Option<u64>,
        /// Why.
        code: Code,
        /// What is wrong, and what to do.
        message: String,
    },
    /// Sent on a socket every two seconds.
    Heartbeat,
    /// How time runs. It is sent at the start, when that changes, and now and then to those who get patches.
    Clock {
        /// Whether the clock stands.
        paused: bool,
        /// The simulated seconds in each real one.
        speed: f64,
        /// The hour of the day.
        hour: f32,
        /// The light of the sky, from 0 to 1.
        light: f32,
        /// The condition of `stop` that has ended the run, if one has.
        stopped: Option<String>,
    },
    /// The world has been loaded, reloaded or restarted. Ids and content may have changed, and patches begin from nothing.
    World {
        /// This client's player, if it still has one.
        player: Option<Person>,
    },
    /// What has changed among the bodies in view. One tick may have several.
    Patch(Patch),
    /// Something is said.
    Line {
        /// The speaker.
        npc: Person,
        /// The listener.
        to: Person,
        /// The conversation.
        conversation: String,
        /// What the line does, such as `greet` or `news`.
        act: &'static str,
        /// The id of the scenario's line, unless an outside mind wrote this one.
        line: Option<String>,
        /// The words.
        text: String,
    },
    /// Another animation plays on one region of a body.
    Cue {
        /// Whose.
        npc: Person,
        /// The region.
        region: String,
        /// The animation, or null for none.
        cue: Option<String>,
        /// The seconds that it takes to blend in.
        blend: f32,
    },
    /// A step in an NPC's conduct.
    Goal {
        /// Whose.
        npc: Person,
        /// Its goal.
        goal: Option<String>,
        /// Its plan.
        plan: Option<String>,
        /// What it has done, such as `takes up`, `finishes` or `dies`.
        what: &'static str,
        /// To what.
        detail: String,
    },
    /// An NPC has come to believe something.
    Learn {
        /// Who.
        npc: Person,
        /// The name of the event or the deed, or else the text.
        fact: String,
        /// Which version of which occurrence.
        fact_id: Option<String>,
        /// What it says.
        text: String,
        /// Who told it; nobody for a witness.
        from: Option<Person>,
        /// The tellings between a witness and the NPC.
        hops: u16,
    },
    /// A body that this client owns would now move otherwise.
    Wish {
        /// Whose.
        npc: Person,
        /// How.
        #[serde(flatten)]
        wish: Wish,
    },
    /// An NPC waits for this client to choose.
    Question(Question),
    /// A question is closed.
    Decided {
        /// Which.
        question: String,
        /// The option that was taken; null for a line, or if the occasion has passed.
        choice: Option<u16>,
        /// Whether it was this client that decided.
        answered: bool,
    },
    /// What came of a player's `say`.
    Addressed {
        /// The player.
        npc: Person,
        /// The one whom it addressed.
        to: Person,
        /// `heard`, `busy`, `disliked`, `out_of_reach` or `interrupted`.
        outcome: &'static str,
    },
    /// A player's game is over.
    Ending {
        /// The player.
        npc: Person,
        /// The name of the ending.
        name: String,
        /// Whether it has won.
        won: bool,
        /// What it is told.
        text: String,
    },
    /// A choice or a change in a tie, of an NPC that this client has asked `why`.
    Reason {
        /// Whose.
        npc: Person,
        /// Each option with its score, term by term.
        text: String,
    },
    /// The figures of the whole world, at most once in each simulated second.
    Stats(Stats),
    /// An embedding program has not kept up, and this many messages were dropped. Subscribe again, with `reset`.
    Lost {
        /// How many.
        count: u64,
    },
}

/// A body as a patch has it: its id; x and y; its velocity in units a simulated second; and the sum of its flags: 1 busy,
/// 2 guardian, 4 hidden, 8 dead, 16 animal, 32 player. It moves on at that velocity until it is sent again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Moving(pub u32, pub f32, pub f32, pub f32, pub f32, pub u8);

/// What has changed among the bodies in view.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Patch {
    /// Whether all that was sent before is to be forgotten first.
    pub reset: bool,
    /// The share of the bodies in the area that patches hold.
    pub sample: f32,
    /// Those that have come into view, or are not where their last velocity would have taken them.
    pub bodies: Vec<Moving>,
    /// The id and the name of each that has come into view.
    pub names: Vec<(u32, String)>,
    /// The id and the tint of each whose tint is new.
    pub tints: Vec<(u32, f64)>,
    /// The ids of those that have left the view or the world.
    pub gone: Vec<u32>,
}

/// How a body would move. With no `to`, no `follow` and no `wander`, it would stand.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Wish {
    /// The point that it would walk to. It has arrived once it is placed within half a unit of that.
    pub to: Option<[f64; 2]>,
    /// The id of the body that it would follow...
    pub follow: Option<u32>,
    /// ...to within this distance.
    pub within: f64,
    /// Whether it would stroll about.
    pub wander: bool,
    /// Units a second.
    pub speed: f32,
}

/// A choice that is put to a player or an outside mind.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Question {
    /// What an `answer` names.
    pub question: String,
    /// Who waits.
    pub npc: Person,
    /// What kind of choice it is.
    pub matter: Matter,
    /// The other side of the conversation.
    pub with: Option<Person>,
    /// What is asked. For a line, the words that are spoken unless others come.
    pub about: String,
    /// What can be chosen; nothing for a line.
    pub options: Vec<Alternative>,
    /// The option that is taken if no answer has come...
    pub usual: u16,
    /// ...before this tick.
    pub deadline: u32,
}

/// One option of a question.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Alternative {
    /// A stable word, such as `news`, `positive`, or the name of a goal or an exchange.
    pub name: String,
    /// What it is, in words.
    pub text: String,
    /// What the NPC's own rules make of it.
    pub score: Option<f32>,
}

/// The figures of a world so far.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stats {
    /// Conversations that have been completed.
    pub conversations: u64,
    /// Tellings that were new to the listener.
    pub tellings: u64,
    /// The mean real milliseconds that a tick has lately taken.
    pub tick_ms: f64,
    /// How many have come to believe each of the last 16 texts that were raised, and each of the first 48 events.
    pub reached: IndexMap<String, u64>,
}
