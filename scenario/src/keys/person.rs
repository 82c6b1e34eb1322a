//! The keys of an `[[npc]]` or a `[[population]]` that every kind of agent has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::draw::Draw;
use super::values::{Count, Distance, Name, Weight};
use super::weights::Trait;
use super::world::{Spot, Stops};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Person {
    /// Its name. The members of a population get this with a number.
    pub name: Option<Name>,
    /// The kind of agent. By default "npc", or "spreader" when there is a [spread] table.
    pub kind: Option<String>,
    /// Where it starts: a point, or a name. A population is shared out among all that have that name. By
    /// default at a stop of its patrol, or in `area`, or at home, or anywhere.
    pub at: Option<Spot>,
    /// Two opposite corners of the rectangle that it starts in. By default the whole space.
    pub area: Option<[Spot; 2]>,
    /// Where it lives. A population is shared out in order among all that have this name. By default where it starts.
    pub home: Option<Spot>,
    /// Where it works: in any one of the places that have this name.
    pub work: Option<Spot>,
    /// Units a second. By default 1.
    pub speed: Option<Draw<Distance>>,
    /// Whether it wanders, stands or walks the streets from junction to junction, if it has no other movement. By default it wanders.
    pub movement: Option<Movement>,
    /// The largest turn of a wanderer in a second, in radians. By default 0.5.
    pub turn: Option<Weight>,
    /// Points that it walks between, in a loop, or the name of a line on the map.
    pub patrol: Option<Stops>,
    /// Gives it a patrol of its own, through its start and three random points within this distance.
    pub roam: Option<Draw<Distance>>,
    /// A point that it walks to, and stays at.
    pub go_to: Option<Spot>,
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
