//! What a client can ask. The doc comments are the descriptions in the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An agent, by its id or its name. Names outlast a `world` message, and ids may not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the id or the name of an agent")]
pub enum Who {
    /// Its id.
    Id(u32),
    /// Its name.
    Name(String),
}

impl From<&str> for Who {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<u32> for Who {
    fn from(id: u32) -> Self {
        Self::Id(id)
    }
}

/// Which facts are meant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected the name of a fact, or an object with any of `name`, `text`, `id`, `by` and `against`"
)]
pub enum Which {
    /// Those of the event, the deed or the exchange of this name.
    Name(String),
    /// Those that fit all that is given.
    Like(Likeness),
}

impl From<&str> for Which {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

/// What a fact must be like.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Likeness {
    /// The name of its event, deed or exchange.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The text that it was raised or made up with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Its `fact_id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Who is said to have done it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<Who>,
    /// To whom.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Who>,
}

/// What a player says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Saying {
    /// That it likes this topic.
    Like(String),
    /// That it dislikes this topic.
    Dislike(String),
    /// A question about a person.
    AskAbout(Who),
    /// A question about an item.
    AskFor(String),
    /// The freshest such fact that it holds.
    Tell(Which),
    /// Something that it makes up: a text, or else a deed.
    Lie {
        /// The words.
        text: Option<String>,
        /// The name of the deed, or of one of its degrees.
        deed: Option<String>,
        /// Who is to have done it.
        by: Option<Who>,
        /// To whom.
        against: Option<Who>,
    },
    /// A social exchange.
    Exchange {
        /// Its name.
        name: String,
        /// Its third party, if it has one. By default the one whom the rules would pick.
        third: Option<Who>,
        /// The item that it is about, likewise.
        item: Option<String>,
    },
    /// The first exchange by which it gives and gets these.
    Trade {
        /// An item of its own.
        give: Option<String>,
        /// An item of the other's.
        get: Option<String>,
    },
}

/// What an outside mind can take over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Matter {
    /// What a turn is for, in a conversation that the NPC has opened.
    Move,
    /// How it takes an exchange, an opinion or a question.
    Answer,
    /// Which goal it takes up next.
    Goal,
    /// The words of each of its lines. These never change the run.
    Line,
}

impl Matter {
    /// Those that change the run, in the order in which an NPC holds them.
    pub(crate) const CHOICES: [Self; 3] = [Self::Move, Self::Answer, Self::Goal];
}

/// One of the options of a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected the number of an option, from 0, or its name")]
pub enum Pick {
    /// Its number, from 0.
    Number(u16),
    /// Its name.
    Name(String),
}

/// What a subscription can bring.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the message of its name")]
pub enum Feed {
    Patch,
    Line,
    Cue,
    Goal,
    Learn,
    Stats,
}

/// A number for each body in view, to colour it by.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Tint {
    /// 0 if it does not hold such a fact, -1 if it doubts it, and else from 0.3 when it is stale to 1 when it is fresh.
    Fact(Which),
    /// The lowest id in its community of mutual friends, or -1 if it is in none.
    Community,
    /// From -1 to 1: its pleasant emotions against its unpleasant ones.
    Mood,
    /// From -1 to 1: what it thinks of this agent, by reputation and tie together.
    Reputation(Who),
    /// From 0 to 1: this status within its range.
    Status(String),
}

/// Whom a client wants to hear of, and what.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Subscription {
    /// Those within this rectangle: left, top, right, bottom. A player's is always the one around it.
    pub area: Option<[f64; 4]>,
    /// These agents, wherever they are.
    pub npcs: Vec<Who>,
    /// All agents.
    pub everyone: bool,
    /// The most bodies that patches hold, up to 20,000. With more in view, they hold a steady sample.
    pub limit: u32,
    /// Which messages it wants of them.
    pub feeds: Vec<Feed>,
    /// What patches should colour bodies by.
    pub tint: Option<Tint>,
    /// Makes the next patch begin from nothing.
    pub reset: bool,
}

impl Default for Subscription {
    fn default() -> Self {
        let feeds = vec![Feed::Patch, Feed::Line, Feed::Cue, Feed::Goal, Feed::Learn];
        Self { area: None, npcs: Vec::new(), everyone: false, limit: 2000, feeds, tint: None, reset: false }
    }
}

/// Something that happens now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Raising {
    /// The name of one of the scenario's events. Without it, give `text` or `deed`.
    pub event: Option<String>,
    /// Where it happens.
    pub at: Option<[f64; 2]>,
    /// Who sees it, in place of those who are near.
    pub witnesses: Option<Vec<Who>>,
    /// Any further keys of a scenario's event, such as `text`, `deed`, `by`, `against`, `tags` and `radius`.
    #[serde(flatten)]
    pub keys: BTreeMap<String, serde_json::Value>,
}

fn yes() -> bool {
    true
}

fn one() -> u32 {
    1
}

/// A command. On the wire its name is the `type` of an object that also has an `id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "type")]
pub enum Command {
    /// Does nothing, and answers.
    Ping {},
    /// Gives the world's size, its places and the names of its content.
    Describe {},
    /// Gives the walls of up to 128 by 128 cells, as rows of `#` and `.`.
    Walls {
        /// The left column, the top row, the width and the height.
        cells: [u32; 4],
    },
    /// Gives the objects of one district, and which are broken or used up.
    Objects {
        /// A point in it.
        at: [f64; 2],
    },
    /// Says what this client wants to hear of from now on.
    Subscribe(Subscription),

    /// Gives an agent's id, name and position.
    Find {
        /// Which.
        npc: Who,
    },
    /// Gives all that an agent holds.
    Mind {
        /// Which; by default this client's player.
        npc: Option<Who>,
    },
    /// Gives the freshest such fact that an NPC believes, or null.
    Knows {
        /// Which NPC; by default this client's player.
        npc: Option<Who>,
        /// Which facts.
        fact: Which,
    },
    /// Gives what an NPC thinks of a person, or of a topic.
    Opinion {
        /// Which NPC; by default this client's player.
        npc: Option<Who>,
        /// The person.
        of: Option<Who>,
        /// The topic.
        topic: Option<String>,
    },
    /// Gives the news that an NPC would most like to tell, or null. It keeps a secret as it would in a conversation.
    BestRumor {
        /// Which NPC; by default this client's player.
        npc: Option<Who>,
        /// The listener, who is then told nothing that it holds already. By default a stranger.
        to: Option<Who>,
    },
    /// Explains a belief hop by hop, or a tie. From now on the NPC also sends `reason` for each choice and each change in a tie.
    Why {
        /// Which NPC.
        npc: Who,
        /// The belief.
        believes: Option<Which>,
        /// The one whom the tie is toward.
        tie: Option<Who>,
    },
    /// Gives the fingerprint of the world.
    Digest {},

    /// Brings a new agent in.
    Spawn {
        /// What it is called. No agent who is present may have this name.
        name: String,
        /// The agent or the population whose keys it has. By default it has the default ones.
        like: Option<String>,
        /// Where it appears.
        at: Option<[f64; 2]>,
        /// Traits in place of its model's.
        #[serde(default)]
        traits: BTreeMap<String, String>,
    },
    /// Takes agents out.
    Remove {
        /// Which.
        npcs: Vec<Who>,
    },
    /// Makes something happen.
    Raise(Raising),
    /// Sets what an NPC feels and owns.
    Adjust {
        /// Which.
        npc: Who,
        /// New values of statuses.
        #[serde(default)]
        statuses: BTreeMap<String, f32>,
        /// New counts of items.
        #[serde(default)]
        items: BTreeMap<String, u32>,
        /// New levels of its ties, by name.
        #[serde(default)]
        ties: BTreeMap<String, f32>,
    },
    /// Has an NPC or a player take up a goal.
    Pursue {
        /// Which NPC; by default this client's player.
        npc: Option<Who>,
        /// The goal.
        goal: String,
        /// Whom its steps mean by `them`.
        them: Option<Who>,
    },
    /// Makes NPCs drop what they are doing and stand still, as for a cutscene, or lets them go.
    Hold {
        /// Which.
        npcs: Vec<Who>,
        /// False lets them go.
        #[serde(default = "yes")]
        held: bool,
    },

    /// Takes bodies over, or gives them back. Their owner gets `wish` and sends `place`.
    Own {
        /// Whose.
        npcs: Vec<Who>,
        /// False gives them back to the simulation, where they were last placed.
        #[serde(default = "yes")]
        owned: bool,
        /// Whether the owner also says whom they meet and what they see, by `meet` and `raise`.
        #[serde(default)]
        contacts: bool,
    },
    /// Says where bodies that this client owns will be at the next tick.
    Place {
        /// Each as its agent, x and y.
        bodies: Vec<(Who, f64, f64)>,
    },
    /// Brings pairs into contact now, wherever they are.
    Meet {
        /// The pairs.
        pairs: Vec<[Who; 2]>,
    },

    /// Has NPCs put choices to this client, as `question`.
    Lend {
        /// Which.
        npcs: Vec<Who>,
        /// Which choices. With none they have their own minds again.
        takes: Vec<Matter>,
        /// The simulated seconds that each answer may take, up to 600. By default 5.
        deadline: Option<f64>,
    },
    /// Answers a `question`.
    Answer {
        /// Which.
        question: String,
        /// The option.
        choice: Option<Pick>,
        /// The words, if the question is of a line.
        text: Option<String>,
    },

    /// Makes an NPC this client's player.
    Join {
        /// Which. By default the scenario's `game.player`, or else a newcomer.
        npc: Option<Who>,
        /// What that newcomer is called.
        name: Option<String>,
    },
    /// Gives a player its own mind back.
    Quit {
        /// Which; by default this client's.
        npc: Option<Who>,
    },
    /// Has a player leave its conversation, and walk or stand.
    Walk {
        /// Which; by default this client's.
        npc: Option<Who>,
        /// Where to. Without it, it stands.
        to: Option<[f64; 2]>,
    },
    /// Gives what a player could say to someone now, and the goals that it could take up.
    Choices {
        /// Which; by default this client's.
        npc: Option<Who>,
        /// To whom.
        to: Option<Who>,
    },
    /// Has a player walk up to someone and speak. `addressed` tells how that ends.
    Say {
        /// Which; by default this client's.
        npc: Option<Who>,
        /// To whom.
        to: Who,
        /// What.
        what: Saying,
        /// Whether it forces a hearing even from one who dislikes it, and is liked the less.
        #[serde(default)]
        aggressive: bool,
        /// Whether it breaks into a conversation.
        #[serde(default)]
        interrupt: bool,
    },

    /// Stops the clock, or starts it.
    Pause {
        /// False starts it.
        #[serde(default = "yes")]
        paused: bool,
    },
    /// Sets the simulated seconds in each real one.
    Speed {
        /// From 0.001 to 100,000.
        speed: f64,
    },
    /// Runs ticks at once.
    Step {
        /// How many, up to 10,000,000.
        #[serde(default = "one")]
        ticks: u32,
    },
    /// Runs as fast as it can, and sends no lines, cues or goals of that time.
    Skip {
        /// For so many simulated seconds.
        seconds: Option<f64>,
        /// Or until it is next this hour.
        until: Option<f64>,
    },
    /// Saves the world.
    Save {
        /// The name of a file in the world's folder: up to 64 letters, digits, `-` and `_`. Without it, the result holds the bytes.
        slot: Option<String>,
    },
    /// Loads a save into the scenario as it is now.
    Load {
        /// The name that it was saved under.
        slot: Option<String>,
        /// Or its bytes, in Base64.
        bytes: Option<String>,
    },
    /// Reads the scenario's files again, and goes on by them. If they are refused, the old rules stay.
    Reload {},
    /// Starts the scenario from its beginning.
    Restart {},
}
