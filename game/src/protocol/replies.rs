//! What commands answer with.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use townsfolk_analysis::{Portrait, Remembered};
use townsfolk_runtime::NpcId;
use townsfolk_scenario::{Edits, Town};

use super::Saying;

/// The `value` of a result.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Reply {
    /// Of a command that has nothing to say.
    Done,
    /// Of `describe`.
    World(Box<Description>),
    /// Of `walls`.
    Walls(Vec<String>),
    /// Of `objects`.
    Objects(Vec<Object>),
    /// Of `find`, `spawn` and `join`.
    Agent(Found),
    /// Of `mind`.
    Mind(Box<Portrait>),
    /// Of `knows` and `best_rumor`.
    Belief(Option<Remembered>),
    /// Of `opinion`.
    Opinion(Opinion),
    /// Of `why`.
    Why(Why),
    /// Of `digest`, and of `save` with no slot.
    Text(String),
    /// Of `choices`.
    Choices(Choices),
    /// Of `load` and `reload`: what was added and removed, or null if every agent went on exactly as it was.
    Edits(Option<Edits>),
}

/// An agent.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Person {
    /// What patches call it.
    pub id: u32,
    /// Its name.
    pub name: String,
}

impl Person {
    pub(crate) fn of(id: NpcId, town: &Town) -> Self {
        Self { id: id.bits(), name: town.roster.name(id).to_string() }
    }
}

/// An agent, and where it is.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Found {
    /// What patches call it.
    pub id: u32,
    /// Its name.
    pub name: String,
    /// Where it is.
    pub at: [f64; 2],
}

/// A world's ground and content.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Description {
    /// The scenario's name.
    pub name: String,
    /// The title of its game.
    pub title: String,
    /// What a player is told at the start.
    pub brief: String,
    /// The statuses and items that a player always has in view.
    pub shows: Vec<String>,
    /// How many agents it began with.
    pub npcs: u32,
    /// The length of a tick.
    pub tick_seconds: f64,
    /// Its width and height, unless contacts come from a trace or a graph.
    pub size: Option<[f64; 2]>,
    /// Whether it has walls.
    pub has_walls: bool,
    /// The width and height after which its walls, places and objects repeat, if they do.
    pub district: Option<[f64; 2]>,
    /// The places of the first district.
    pub places: Vec<Place>,
    /// How far a telling carries.
    pub earshot: f64,
    /// The names of its `events`, `topics`, `deeds`, `exchanges`, `goals`, `statuses`, `items` and `wares`. A player is not told the first.
    pub content: BTreeMap<&'static str, Vec<String>>,
}

/// A named part of the ground.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Place {
    /// Its name.
    pub name: String,
    /// Its centre.
    pub at: [f64; 2],
    /// How far it reaches along each axis.
    pub reach: [f64; 2],
    /// Whether it is a disc, and not a rectangle.
    pub is_round: bool,
}

/// A thing that NPCs use.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Object {
    /// Its name.
    pub name: String,
    /// Where it is.
    pub at: [f64; 2],
    /// Whether it is broken or used up.
    pub is_broken: bool,
}

/// What an NPC thinks of a person or a topic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Opinion {
    /// All in one number, from -1 to 1: tie and reputation together, or -1, 0 or 1 for a topic.
    pub score: f32,
    /// Its tie, from -100 to 100.
    pub tie: f32,
    /// The rank of that, such as `stranger` or `friend`.
    pub rank: &'static str,
    /// How much it likes them for their deeds, and their group for its members'.
    pub like: f32,
    /// How much it hates them so.
    pub hate: f32,
    /// How far it takes their word, from -100 to 100.
    pub trust: f32,
}

/// An explanation.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Why {
    /// For a belief: its holder, then the one who told them, and so on toward a witness. It ends early at one who has forgotten.
    pub chain: Vec<Link>,
    /// For a tie: how it stands.
    pub opinion: Option<Opinion>,
    /// For a tie: what the NPC holds about them.
    pub beliefs: Vec<Remembered>,
    /// Its last choices and changes in ties since it was first asked, the oldest first.
    pub reasons: Vec<String>,
}

/// One who passed a fact on.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Link {
    /// Who.
    pub npc: Person,
    /// What they hold of it now, unless they have forgotten it or are gone.
    pub belief: Option<Remembered>,
}

/// What a player could do.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Choices {
    /// What it could say, but for lies.
    pub sayings: Vec<Offer>,
    /// The goals that it could `pursue`.
    pub goals: Vec<String>,
    /// Whether it has no say just now: it is held, unconscious, or obeying a goal.
    pub is_bound: bool,
}

/// One thing that a player could say.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Offer {
    /// What it is about, in words.
    pub label: String,
    /// The `what` of a `say`.
    pub what: Saying,
}
