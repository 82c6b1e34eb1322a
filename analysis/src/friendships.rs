//! The graph of mutual friends in a running world, and whether it has communities.

use indexmap::IndexSet;
use serde::Serialize;
use townsfolk_graphs::{Agreement, Null, Partition};
use townsfolk_scenario::Town;

use crate::ties::{Held, friends};

/// The graph of mutual friends, held against the trait that the scenario compares by.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Friendships {
    /// Its edges.
    pub pairs: usize,
    /// The share of agents who have a friend.
    pub befriended: f64,
    /// The share of pairs who have one value of the trait.
    pub alike: Option<f64>,
    /// Newman's assortativity by the trait: 1 if only like joins like, and 0 if it does not matter.
    pub assortativity: Option<f64>,
    /// The communities of two or more that Leiden finds.
    pub communities: usize,
    /// Their modularity. A sparse graph has a high one by chance, so read it beside the null.
    pub modularity: f64,
    /// The modularity of the same graph rewired at random, with every degree kept.
    pub null_modularity: f64,
}

impl Friendships {
    /// Measures the ties of a town.
    pub fn of(held: &Held, town: &Town) -> Self {
        let (graph, mut values) = (friends(held, town), IndexSet::new());
        let value =
            |(id, _)| Some(values.insert_full(town.roster.trait_of(id, town.compared_by()?)?).0 as u32);
        let (labels, partition): (Vec<_>, _) =
            (town.roster.agents().map(value).collect(), Partition::of(&graph, 1.0));
        let agreement = Agreement::of(&graph, &partition, &labels);
        Self {
            pairs: graph.size(),
            befriended: graph.nodes().filter(|&node| graph.degree(node) > 0).count() as f64
                / graph.order().max(1) as f64,
            alike: agreement.alike,
            assortativity: agreement.assortativity,
            communities: partition.sizes.len(),
            modularity: partition.modularity,
            null_modularity: Null::of(&graph, 1.0).modularity,
        }
    }
}
