//! Random graphs of the usual kinds. Each takes time in proportion to its edges.

use foldhash::HashSet;
use rand::{RngExt, SeedableRng};

use crate::graph::key;
use crate::{Graph, Rng};

/// Watts and Strogatz: a ring in which each node has `reach` neighbours on each side, and each edge then
/// has its far end moved at random by the chance `rewire`.
pub fn small_world(nodes: u32, reach: u32, rewire: f64, seed: u64) -> Graph {
    let ring = (1..=reach.min(nodes.saturating_sub(1) / 2))
        .flat_map(|step| (0..nodes).map(move |a| [a, (a + step) % nodes]));
    let (mut edges, mut rng): (Vec<[u32; 2]>, _) = (ring.collect(), Rng::seed_from_u64(seed));
    let mut present: HashSet<u64> = edges.iter().copied().map(key).collect();
    for edge in &mut edges {
        // A node that is joined to nearly all may find no other end, and then keeps its edge.
        let draws = if rng.random::<f64>() < rewire { 64 } else { 0 };
        let mut moved = (0..draws).map(|_| [edge[0], rng.random_range(0..nodes)]);
        if let Some(new) = moved.find(|&new| new[0] != new[1] && present.insert(key(new))) {
            present.remove(&key(std::mem::replace(edge, new)));
        }
    }
    Graph::new(nodes as usize, edges)
}

/// Barabási and Albert: from a star, each new node joins `links` others, drawn by their degree.
pub fn scale_free(nodes: u32, links: u32, seed: u64) -> Graph {
    let (links, mut rng) = (links.min(nodes.saturating_sub(1)), Rng::seed_from_u64(seed));
    let mut edges: Vec<[u32; 2]> = (1..=links).map(|leaf| [0, leaf]).collect();
    let mut chosen_by = vec![0; nodes as usize];
    for node in links + 1..nodes {
        let before = edges.len();
        while edges.len() < before + links as usize {
            let other = edges.as_flattened()[rng.random_range(0..2 * before as u64) as usize];
            if std::mem::replace(&mut chosen_by[other as usize], node) != node {
                edges.push([other, node]);
            }
        }
    }
    Graph::new(nodes as usize, edges)
}

/// A stochastic block model, given the block of each node. On average a node has `degree` edges, of which
/// the share `mixing` leave its block. With one block it is the random graph of Erdős and Rényi.
pub fn blocks(labels: &[u32], degree: f64, mixing: f64, seed: u64) -> Graph {
    let mut sorted: Vec<u32> = (0..labels.len() as u32).collect();
    sorted.sort_by_key(|&node| labels[node as usize]);
    let is_fellow = |a: &u32, b: &u32| labels[*a as usize] == labels[*b as usize];
    let squares: f64 = sorted.chunk_by(is_fellow).map(|block| (block.len() * block.len()) as f64).sum();
    let (nodes, mut rng) = (labels.len() as f64, Rng::seed_from_u64(seed));
    let mixing = if squares < nodes * nodes { mixing } else { 0.0 };
    let between = degree * mixing * nodes / (nodes * nodes - squares).max(1.0);

    let (mut edges, mut rest) = (Vec::new(), &sorted[..]);
    for block in sorted.chunk_by(is_fellow) {
        let within = degree * (1.0 - mixing) / (block.len() as f64 - 1.0).max(1.0);
        rest = &rest[block.len()..];
        for (at, &node) in block.iter().enumerate() {
            for (others, chance) in [(&block[at + 1..], within), (rest, between)] {
                edges.extend(by_chance(others, chance, &mut rng).map(|other| [node, other]));
            }
        }
    }
    Graph::new(labels.len(), edges)
}

/// Each of `others` by a chance. It draws the gaps between those that it takes.
fn by_chance(mut others: &[u32], chance: f64, rng: &mut Rng) -> impl Iterator<Item = u32> {
    let miss = libm::log1p(-chance.min(1.0));
    std::iter::from_fn(move || {
        let gap = (chance > 0.0).then(|| libm::log(1.0 - rng.random::<f64>()) / miss)?;
        let taken;
        (taken, others) = others.get(gap as usize..)?.split_first()?;
        Some(*taken)
    })
}
