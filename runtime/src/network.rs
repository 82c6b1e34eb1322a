//! Contacts that come from a list, in place of a space.

use std::sync::Arc;

use crate::{NpcId, Trace};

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

/// A source of contacts that has no places.
#[derive(Clone, Debug)]
pub enum Network {
    /// Contacts that come and go.
    Trace(Arc<Trace>),
    /// Contacts that stay.
    Graph(Arc<Graph>),
}
