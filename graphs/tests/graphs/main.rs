//! The graph algorithms, against plain references and against theory.

mod communities;
mod generators;
mod statistics;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_graphs::Graph;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn graphs(nodes: u32, edges: usize) -> impl Strategy<Value = Graph> {
    prop::collection::vec([0..nodes, 0..nodes], 0..edges)
        .prop_map(move |edges| Graph::new(nodes as usize, edges))
}

fn joins(graph: &Graph, a: u32, b: u32) -> bool {
    graph.neighbours(a).contains(&b)
}
