//! The graph of mutual friends, and whether it has communities.

use std::collections::HashSet;

use leiden_rs::{GraphDataBuilder, Leiden, LeidenConfig};
use rand::{RngExt, SeedableRng};
use serde::Serialize;
use townsfolk_runtime::Rng;

/// Leiden is run from this many seeds and the best is kept, unless the graph is large.
const TRIES: u64 = 10;
const LARGE: usize = 100_000;
/// Attempted swaps for each edge when a graph is rewired.
const SWAPS: usize = 10;

/// The structure of an undirected graph whose nodes have labels.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Friendships {
    /// Its edges.
    pub pairs: usize,
    /// The share of nodes that have an edge.
    pub befriended: f64,
    /// The share of edges whose ends have one label.
    pub alike: f64,
    /// Newman's assortativity by label: 1 if only like joins like, and 0 if labels do not matter.
    pub assortativity: f64,
    /// The communities of two or more that Leiden finds.
    pub communities: usize,
    /// Their modularity. A sparse graph has a high one by chance, so read it beside the null.
    pub modularity: f64,
    /// The modularity of the same graph rewired at random, with every degree kept.
    pub null_modularity: f64,
}

impl Friendships {
    /// Measures a graph that has a label for each node, and each edge once.
    pub fn of(labels: &[usize], edges: &[[usize; 2]]) -> Self {
        if edges.is_empty() {
            return Self::default();
        }
        let mut ends = vec![0.0; labels.iter().max().map_or(0, |most| most + 1)];
        edges.as_flattened().iter().for_each(|&node| ends[labels[node]] += 0.5 / edges.len() as f64);
        let alike =
            edges.iter().filter(|[a, b]| labels[*a] == labels[*b]).count() as f64 / edges.len() as f64;
        let by_chance: f64 = ends.iter().map(|share| share * share).sum();
        let (modularity, communities) = leiden(labels.len(), edges);
        Self {
            pairs: edges.len(),
            befriended: edges.as_flattened().iter().collect::<HashSet<_>>().len() as f64
                / labels.len() as f64,
            alike,
            assortativity: if by_chance < 1.0 - 1e-9 { (alike - by_chance) / (1.0 - by_chance) } else { 0.0 },
            communities,
            modularity,
            null_modularity: leiden(labels.len(), &rewired(edges)).0,
        }
    }
}

/// The best modularity found, and how many communities of two or more give it.
fn leiden(nodes: usize, edges: &[[usize; 2]]) -> (f64, usize) {
    const SOUND: &str = "every edge joins two of the nodes, with a weight of 1";
    let mut builder = GraphDataBuilder::new(nodes);
    edges.iter().for_each(|&[a, b]| _ = builder.add_edge(a, b, 1.0).expect(SOUND));
    let graph = builder.build().expect(SOUND);
    let run = |seed| {
        Leiden::new(LeidenConfig { seed: Some(seed), ..LeidenConfig::default() }).run(&graph).expect(SOUND)
    };
    let tries = if edges.len() < LARGE { TRIES } else { 1 };
    let best = (0..tries).map(run).max_by(|a, b| a.quality.total_cmp(&b.quality)).expect("there is a try");
    let communities: HashSet<usize> =
        edges.as_flattened().iter().map(|&node| best.partition.community_of(node)).collect();
    (best.quality, communities.len())
}

/// Swaps the ends of pairs of edges, wherever that makes no loop and no second edge.
fn rewired(edges: &[[usize; 2]]) -> Vec<[usize; 2]> {
    let sorted = |[a, b]: [usize; 2]| [a.min(b), a.max(b)];
    let (mut edges, mut rng) = (edges.to_vec(), Rng::seed_from_u64(0));
    let mut present: HashSet<[usize; 2]> = edges.iter().copied().map(sorted).collect();
    for _ in 0..SWAPS * edges.len() {
        let (one, other, flip) =
            (rng.random_range(0..edges.len()), rng.random_range(0..edges.len()), rng.random_range(0..2));
        let new =
            [sorted([edges[one][0], edges[other][flip]]), sorted([edges[one][1], edges[other][1 - flip]])];
        if new.iter().all(|edge| edge[0] != edge[1] && !present.contains(edge)) && new[0] != new[1] {
            [one, other].into_iter().for_each(|old| _ = present.remove(&sorted(edges[old])));
            present.extend(new);
            [edges[one], edges[other]] = new;
        }
    }
    edges
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Six cliques of eight in a ring, each joined to the next by one edge.
    fn ring() -> Vec<[usize; 2]> {
        let pairs = (0..48).flat_map(|a| (a + 1..48).map(move |b| [a, b])).filter(|[a, b]| a / 8 == b / 8);
        pairs.chain((0..6).map(|clique| [clique * 8, (clique * 8 + 9) % 48])).collect()
    }

    #[test]
    fn a_ring_of_cliques_has_the_modularity_and_assortativity_of_their_formulas() {
        let labels: Vec<usize> = (0..50).map(|node| node / 8).collect();
        let measured = Friendships::of(&labels, &ring());
        let (inside, by_chance) = (28.0 / 29.0, 1.0 / 6.0);
        assert_eq!((measured.pairs, measured.communities, measured.befriended), (174, 6, 0.96));
        assert!((measured.modularity - (inside - by_chance)).abs() < 1e-9);
        assert!((measured.assortativity - (inside - by_chance) / (1.0 - by_chance)).abs() < 1e-9);
        assert!(measured.null_modularity < 0.35);
    }

    #[test]
    fn rewiring_keeps_every_degree_and_makes_no_loop_or_second_edge() {
        let (before, after) = (ring(), rewired(&ring()));
        let degree = |edges: &[[usize; 2]], node: usize| {
            edges.as_flattened().iter().filter(|&&end| end == node).count()
        };
        assert!((0..48).all(|node| degree(&before, node) == degree(&after, node)));
        assert_eq!(
            after
                .iter()
                .filter(|[a, b]| a != b)
                .map(|&[a, b]| (a.min(b), a.max(b)))
                .collect::<HashSet<_>>()
                .len(),
            174
        );
    }
}
