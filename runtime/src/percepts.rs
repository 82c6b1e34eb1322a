//! What brokers tell minds.

use serde::{Deserialize, Serialize};
use townsfolk_spatial::{BodyId, Impasse, Neighbour, Point};

use crate::agent::read;
use crate::missive::Missive;
use crate::plan::Blueprint;
use crate::{Agent, Contact, Error, Input, NpcId, Serial};

/// Any percept but contacts.
#[derive(Serialize, Deserialize)]
pub(crate) enum Notice {
    WalkEnded(Result<Point, Impasse>),
    Signal { id: Serial, at: Point, here: Point, facing: [f32; 2], letter: Missive },
    Survey { id: Serial, nearest: Nearest },
}

impl Notice {
    /// Orders the notices of one agent.
    pub fn rank(&self) -> (u8, Option<Serial>) {
        match self {
            Self::WalkEnded(_) => (0, None),
            Self::Signal { id, .. } => (1, Some(*id)),
            Self::Survey { id, .. } => (2, Some(*id)),
        }
    }

    /// The notice as an input, unless it is a signal that the kind cannot read.
    pub fn input<A: Agent>(&self) -> Option<Input<'_, A>> {
        Some(match self {
            Self::WalkEnded(end) => end.map_or_else(Input::Stuck, Input::Arrived),
            Self::Signal { id, at, here, facing, letter } => Input::Signal {
                from: id.creator,
                at: *at,
                here: *here,
                facing: *facing,
                letter: read::<A>(letter.letter())?,
            },
            Self::Survey { id, nearest } => Input::Survey { id: *id, found: &nearest.found },
        })
    }
}

/// The answer to a survey, from one region or several.
#[derive(Serialize, Deserialize)]
pub(crate) struct Nearest {
    limit: usize,
    distances: Vec<f64>,
    found: Vec<Contact>,
}

impl Nearest {
    pub fn new(mut found: Vec<(f64, Contact)>, limit: usize) -> Self {
        let order = |a: &(f64, Contact), b: &(f64, Contact)| a.0.total_cmp(&b.0).then(a.1.id.cmp(&b.1.id));
        if found.len() > limit {
            found.select_nth_unstable_by(limit, order);
            found.truncate(limit);
        }
        found.sort_unstable_by(order);
        let (distances, found) = found.into_iter().unzip();
        Self { limit, distances, found }
    }

    pub fn merge(&mut self, other: &Self) {
        let both = [&*self, other].into_iter().flat_map(|part| part.distances.iter().zip(&part.found));
        *self = Self::new(both.map(|(&distance, &contact)| (distance, contact)).collect(), self.limit);
    }
}

/// One tick's percepts from one broker, for the agents of one kind on one shard.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Percepts {
    pub notices: Vec<(NpcId, Notice)>,
    /// Each agent that has contacts, and how many of `contacts` are its own.
    pub met: Vec<(NpcId, u32)>,
    pub contacts: Vec<Contact>,
    /// Bodies that have passed to another region.
    pub moved: Vec<(NpcId, u16)>,
}

impl Percepts {
    #[inline(always)]
    pub fn meet(&mut self, id: NpcId, others: &[Neighbour]) {
        self.met.push((id, others.len() as u32));
        for &other in others {
            self.contacts.push(other.into());
        }
    }
}

/// What one broker sends to one thread after finding contacts.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Dispatch {
    /// By kind.
    pub percepts: Vec<Percepts>,
    /// Where those of the sender's bodies are that anyone is following.
    pub leaders: Vec<(BodyId, Point)>,
}

impl Dispatch {
    pub fn new(kinds: usize) -> Self {
        Self { percepts: (0..kinds).map(|_| Percepts::default()).collect(), leaders: Vec::new() }
    }

    /// Makes one that was deserialised whole again. Those whom one signal reaches share one copy of it.
    pub fn open(&mut self, blueprint: &Blueprint) -> Result<(), Error> {
        let mut last: Option<(Serial, Missive)> = None;
        for (_, notice) in self.percepts.iter_mut().flat_map(|percepts| &mut percepts.notices) {
            let Notice::Signal { id, letter, .. } = notice else { continue };
            match &last {
                Some((same, opened)) if same == id => letter.clone_from(opened),
                _ => {
                    letter.open(&*blueprint.kinds[id.creator.kind().index()])?;
                    last = Some((*id, letter.clone()));
                }
            }
        }
        Ok(())
    }
}
