//! A graph's communities, and their modularity.

use std::cmp::Reverse;

use rand::SeedableRng;

use crate::leiden::{Level, renumber};
use crate::{Graph, Rng};

/// A small graph is tried from many seeds: as many as make this many edges in all, from 1 to 20.
const TRIED_EDGES: usize = 10_000;
/// Each try is repeated until it gains no more, or has gone over this many edges, but at least twice.
const PASSED_EDGES: usize = 30_000;

/// The communities of a graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    /// The community of each node, numbered from the largest. A node that is alone is in none.
    pub communities: Vec<Option<u32>>,
    /// The size of each.
    pub sizes: Vec<usize>,
    /// Their modularity. A sparse graph has a high one by chance, so read it beside the [`crate::Null`].
    pub modularity: f64,
}

/// Newman's modularity, of labels that are under the graph's order.
fn modularity(graph: &Graph, labels: &[u32], resolution: f64) -> f64 {
    let (edges, mut totals) = (graph.size().max(1) as f64, vec![0.0; graph.order()]);
    graph.nodes().for_each(|node| totals[labels[node as usize] as usize] += graph.degree(node) as f64);
    let inside = graph.edges().filter(|&[a, b]| labels[a as usize] == labels[b as usize]).count();
    inside as f64 / edges
        - resolution * totals.iter().map(|total| total * total).sum::<f64>() / (4.0 * edges * edges)
}

impl Partition {
    /// The best that Leiden finds. A `resolution` above 1 gives smaller communities.
    pub fn of(graph: &Graph, resolution: f64) -> Self {
        let (level, edges) = (Level::of(graph, resolution), graph.size().max(1));
        let attempt = |seed: usize| {
            let (mut labels, mut rng): (Vec<u32>, _) =
                (graph.nodes().collect(), Rng::seed_from_u64(seed as u64));
            let mut reached = f64::MIN;
            for _ in 0..(PASSED_EDGES / edges).max(2) {
                level.improve(&mut labels, &mut rng);
                if std::mem::replace(&mut reached, modularity(graph, &labels, resolution)) >= reached {
                    break;
                }
            }
            (labels, reached)
        };
        let tries = (0..(TRIED_EDGES / edges).clamp(1, 20)).map(attempt);
        let (labels, modularity) = tries.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a try");
        Self::ranked(labels, modularity)
    }

    fn ranked(mut labels: Vec<u32>, modularity: f64) -> Self {
        let order = labels.len();
        let mut sizes = vec![0; renumber(&mut labels, order)];
        labels.iter().for_each(|&label| sizes[label as usize] += 1);
        let mut largest: Vec<usize> = (0..sizes.len()).filter(|&label| sizes[label] > 1).collect();
        largest.sort_by_key(|&label| Reverse(sizes[label]));
        let mut ranks = vec![None; sizes.len()];
        largest.iter().zip(0..).for_each(|(&label, rank)| ranks[label] = Some(rank));
        Self {
            communities: labels.into_iter().map(|label| ranks[label as usize]).collect(),
            sizes: largest.into_iter().map(|label| sizes[label]).collect(),
            modularity,
        }
    }

    /// The nodes of each community, in order.
    pub fn members(&self) -> Vec<Vec<u32>> {
        let mut members = vec![Vec::new(); self.sizes.len()];
        for (node, community) in (0..).zip(&self.communities) {
            community.iter().for_each(|&community| members[community as usize].push(node));
        }
        members
    }

    /// Whether two nodes are each in a community, and not in the same one.
    pub fn parts(&self, [a, b]: [u32; 2]) -> bool {
        self.communities[a as usize].zip(self.communities[b as usize]).is_some_and(|(a, b)| a != b)
    }
}
