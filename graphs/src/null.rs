//! The modularity that a graph would have by chance.

use rand::{RngExt, SeedableRng};

use crate::{Graph, Partition, Rng};

/// Attempted swaps for each edge. A swap takes two, so about one edge in 20,000 is never drawn.
const SWAPS: usize = 5;
/// A small graph is rewired many times: as many as make this many edges in all, from 1 to 20.
const REWIRED_EDGES: usize = 5_000;

/// The modularity of graphs with the same degrees, whose edges are otherwise at random.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Null {
    /// Its mean.
    pub modularity: f64,
    /// Its standard deviation, if there were several such graphs.
    pub deviation: Option<f64>,
    /// How many there were.
    pub graphs: usize,
}

impl Null {
    /// Rewires `graph`, and finds the communities just as [`Partition::of`] does.
    pub fn of(graph: &Graph, resolution: f64) -> Self {
        let graphs = (REWIRED_EDGES / graph.size().max(1)).clamp(1, 20);
        let found = |seed: usize| Partition::of(&rewired(graph, seed as u64), resolution).modularity;
        let all: Vec<f64> = (0..graphs).map(found).collect();
        let modularity = all.iter().sum::<f64>() / graphs as f64;
        let squares: f64 = all.iter().map(|one| (one - modularity) * (one - modularity)).sum();
        Self { modularity, deviation: (graphs > 1).then(|| (squares / (graphs - 1) as f64).sqrt()), graphs }
    }
}

/// Swaps the ends of pairs of edges, wherever that makes no loop and no second edge.
pub fn rewired(graph: &Graph, seed: u64) -> Graph {
    // Degrees never change, so each list of neighbours stays in its place. An edge is in two of them.
    let (mut ends, mut rng) = (graph.ends.clone(), Rng::seed_from_u64(seed));
    let mut next = graph.starts.clone();
    let mut twin = |&end: &u32| {
        next[end as usize] += 1;
        next[end as usize] as u32 - 1
    };
    let mut twins: Vec<u32> = ends.iter().map(&mut twin).collect();
    for _ in 0..SWAPS * graph.size() {
        let [one, other] = [(); 2].map(|()| rng.random_range(0..ends.len() as u32) as usize);
        let [back, other_back] = [one, other].map(|at| twins[at] as usize);
        let [a, b, c, d] = [back, one, other_back, other].map(|at| ends[at]);
        let is_free = |x: u32, y: u32| {
            let [x, y] = if graph.degree(x) < graph.degree(y) { [x, y] } else { [y, x] };
            x != y && !ends[graph.starts[x as usize]..graph.starts[x as usize + 1]].contains(&y)
        };
        if is_free(a, d) && is_free(c, b) {
            ends.swap(one, other);
            ends.swap(back, other_back);
            twins.swap(one, other);
            twins.swap(back, other_back);
        }
    }
    let sides = ends.iter().zip(twins).map(|(&end, twin)| [ends[twin as usize], end]);
    Graph::new(graph.order(), sides.filter(|[a, b]| a < b))
}
