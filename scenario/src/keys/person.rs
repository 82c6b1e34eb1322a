//! The keys of an `[[npc]]` or a `[[population]]` that every kind of agent has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::draw::Draw;
use super::values::{Count, Distance, Name, Place, Weight};
use super::weights::Trait;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Person {
    /// Its name. The members of a population get this with a number.
    pub name: Option<Name>,
    /// The kind of agent. By default "npc", or "spreader" when there is a [spread] table.
    pub kind: Option<String>,
    /// Where it starts. By default at a stop of its patrol, or anywhere in `area`.
    pub at: Option<Place>,
    /// Two opposite corners of the rectangle that it starts in. By default the whole space.
    pub area: Option<[Place; 2]>,
    /// Units a second. By default 1.
    pub speed: Option<Draw<Distance>>,
    /// Whether it wanders, stands or walks the streets from junction to junction, if it has no other movement. By default it wanders.
    pub movement: Option<Movement>,
    /// The largest turn of a wanderer in a second, in radians. By default 0.5.
    pub turn: Option<Weight>,
    /// Points that it walks between, in a loop.
    pub patrol: Option<Vec<Place>>,
    /// Gives it a patrol of its own, through its start and three random points within this distance.
    pub roam: Option<Draw<Distance>>,
    /// A point that it walks to, and stays at.
    pub go_to: Option<Place>,
    /// The name of an agent that it follows.
    pub follow: Option<Name>,
    /// Labels, which [traits] can make visible and topics can follow. Each is a value, a list to choose from, a table of values with
    /// their weights, or a distribution.
    pub traits: BTreeMap<String, Trait>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Movement {
    Wander,
    Stand,
    Junctions,
}

/// What a population has beyond a person.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Many {
    /// How many to generate. By default 100. On a trace, leave it out: the keys are for its people.
    pub count: Option<Count>,
    /// A cast file, with a row for each agent. Its columns override the keys here.
    pub file: Option<String>,
    /// What the columns of that file are, if it has no header.
    pub columns: Option<Vec<String>>,
}
