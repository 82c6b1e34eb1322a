//! Contacts that come from a list, in place of a space.

use std::sync::Arc;

use townsfolk_spatial::hash::{Purpose, mix, salt};

use crate::{NpcId, Tick, Trace};

/// Who is always in contact with whom. Each pair enters contact at tick 0.
#[derive(Debug)]
pub struct Graph {
    /// Both directions of each edge, in order.
    sides: Vec<(NpcId, NpcId)>,
}

impl Graph {
    /// A graph of `edges` in any order and either direction. Repeats count once.
    pub fn new(edges: impl IntoIterator<Item = (NpcId, NpcId)>) -> Self {
        let mut sides: Vec<_> =
            edges.into_iter().filter(|(a, b)| a != b).flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        sides.sort_unstable();
        sides.dedup();
        Self { sides }
    }

    /// The edges of each agent that has any.
    pub(crate) fn stars(&self) -> impl Iterator<Item = &[(NpcId, NpcId)]> {
        self.sides.chunk_by(|a, b| a.0 == b.0)
    }

    pub(crate) fn star(&self, who: NpcId) -> &[(NpcId, NpcId)] {
        &self.sides[self.sides.partition_point(|side| side.0 < who)
            ..self.sides.partition_point(|side| side.0 <= who)]
    }
}

/// A well-mixed population: at each tick, each meets a few others at random.
#[derive(Debug)]
pub struct Mixture {
    pub(crate) people: Vec<NpcId>,
    draws: u32,
}

impl Mixture {
    /// Each of `people` draws `draws` others at each tick, with replacement. Those do not see it in turn.
    pub fn new(mut people: Vec<NpcId>, draws: u32) -> Self {
        people.sort_unstable();
        Self { people, draws }
    }

    pub(crate) fn star(&self, who: NpcId, seed: u64, tick: Tick) -> Vec<(NpcId, NpcId)> {
        let (Ok(own), others @ 1..) = (self.people.binary_search(&who), self.people.len().saturating_sub(1))
        else {
            return Vec::new();
        };
        let salt = salt(seed, Purpose::Crowd, tick.0);
        let draw = |number: u32| {
            let at = (mix(salt, u64::from(who.0) << 32 | u64::from(number)) % others as u64) as usize;
            (who, self.people[at + usize::from(at >= own)])
        };
        let mut star: Vec<_> = (0..self.draws).map(draw).collect();
        star.sort_unstable();
        star.dedup();
        star
    }
}

/// A source of contacts that has no places.
#[derive(Clone, Debug)]
pub enum Network {
    /// Contacts that come and go.
    Trace(Arc<Trace>),
    /// Contacts that stay.
    Graph(Arc<Graph>),
    /// Contacts that are drawn anew at each tick.
    Mixture(Arc<Mixture>),
}

impl Network {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Graph(graph) => size_of_val(&graph.sides[..]),
            Self::Trace(trace) => size_of_val(&trace.meetings[..]),
            Self::Mixture(mixture) => size_of_val(&mixture.people[..]),
        }
    }

    /// Each pair that is ever listed as in contact, the lower id first, in order. A mixture lists none.
    pub fn pairs(&self) -> Vec<[NpcId; 2]> {
        let mut pairs: Vec<[NpcId; 2]> = match self {
            Self::Graph(graph) => graph.sides.iter().map(|&side| side.into()).collect(),
            Self::Trace(trace) => trace.meetings.iter().map(|meeting| [meeting.who, meeting.other]).collect(),
            Self::Mixture(_) => Vec::new(),
        };
        pairs.retain(|[a, b]| a < b);
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }
}
