//! The rows that NPCs record of their goals, and of the animations that go with them.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Impasse, NpcId, Point};

/// Why a plan was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    /// Its body found no way.
    Impasse(Impasse),
    /// A step names a place, a person or a fact that it does not have.
    Unknown,
    /// It ran out of patience in looking or chasing.
    NotFound,
    /// No such object is free to it.
    NoObject,
    /// It ran out of patience in waiting for an object.
    Occupied,
    /// Its speed is 0.
    Rooted,
    /// It was woken.
    Woken,
}

impl Obstacle {
    /// The reason in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Impasse(impasse) => impasse.reason(),
            Self::Unknown => "it does not know where or whom",
            Self::NotFound => "it did not find them",
            Self::NoObject => "there is nothing of the kind that it may use",
            Self::Occupied => "the object stayed in use, or broken",
            Self::Rooted => "it cannot walk",
            Self::Woken => "it was woken",
        }
    }
}

/// A contest, as its target settled it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contest {
    /// The number of the action.
    pub action: u16,
    /// Who acted.
    pub actor: NpcId,
    /// The actor's roll, and the target's. The actor wins a tie.
    pub rolls: [f32; 2],
    /// The action's power.
    pub power: f32,
}

/// What an NPC has just done.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Happening {
    /// It took up a goal.
    Begins,
    /// It began the step of this number.
    Step(u8),
    /// It came to the end of a walk.
    Arrives(Point),
    /// It began to use the object of this keeper's index.
    Uses(u32),
    /// It stopped using it.
    Leaves(u32),
    /// It finished its plan.
    Finishes,
    /// It dropped its plan for another goal, or at the end of the goal's hours.
    Drops,
    /// It gave its plan up.
    GivesUp(Obstacle),
    /// Another acted on it.
    Contest(Contest),
    /// It lost consciousness.
    Faints,
    /// It died.
    Dies,
}

/// One step in an NPC's conduct.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// The numbers of its goal and its plan, if it has one.
    pub plan: Option<(u16, u8)>,
    /// What it has done.
    pub what: Happening,
}

/// A change in the animation of one region of an NPC's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Played {
    /// The number of the region.
    pub region: u8,
    /// The number of the cue that now plays there, if any does.
    pub cue: Option<u8>,
}
