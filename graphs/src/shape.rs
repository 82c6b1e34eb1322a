//! The statistics of a graph that need no communities.

use serde::Serialize;

use crate::Graph;
use crate::agreement::correlation;

/// The usual statistics, defined as NetworkX defines them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shape {
    /// How many nodes there are.
    pub nodes: usize,
    /// How many edges.
    pub edges: usize,
    /// The mean number of neighbours.
    pub mean_degree: f64,
    /// How many nodes have each degree, from 0 to the highest.
    pub degrees: Vec<usize>,
    /// The correlation of the degrees at the two ends of an edge, unless all are alike.
    pub degree_assortativity: Option<f64>,
    /// The mean share of a node's pairs of neighbours that are joined. A node with no pair counts as 0.
    pub clustering: f64,
    /// The same share, over all such pairs in the graph.
    pub transitivity: f64,
    /// The connected components. A node with no edge is one.
    pub components: usize,
    /// The edges without which a component would fall apart.
    pub bridges: usize,
}

impl Shape {
    /// Measures a graph.
    pub fn of(graph: &Graph) -> Self {
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 0.0 };
        let mut degrees = vec![0; graph.nodes().map(|node| graph.degree(node) + 1).max().unwrap_or(0)];
        graph.nodes().for_each(|node| degrees[graph.degree(node)] += 1);
        let pairs = |node: u32| (graph.degree(node) * graph.degree(node).saturating_sub(1) / 2) as f64;
        let (triangles, (components, bridges)) = (triangles(graph), cuts(graph));
        let local = graph.nodes().map(|node| share(triangles[node as usize], pairs(node)));
        Self {
            nodes: graph.order(),
            edges: graph.size(),
            mean_degree: share(2.0 * graph.size() as f64, graph.order() as f64),
            degrees,
            degree_assortativity: correlation(graph, |node| Some(graph.degree(node) as f64)),
            clustering: share(local.sum(), graph.order() as f64),
            transitivity: share(triangles.iter().sum(), graph.nodes().map(pairs).sum()),
            components,
            bridges,
        }
    }
}

/// The triangles at each node. Each is found from its corner of the lowest degree, so a hub costs little.
fn triangles(graph: &Graph) -> Vec<f64> {
    let rank = |node: u32| (graph.degree(node), node);
    let above =
        |node: u32| graph.neighbours(node).iter().copied().filter(move |&other| rank(other) > rank(node));
    let higher: Vec<Vec<u32>> = graph.nodes().map(|node| above(node).collect()).collect();
    let (mut counts, mut marks) = (vec![0.0; graph.order()], vec![u32::MAX; graph.order()]);
    for (first, seconds) in graph.nodes().zip(&higher) {
        seconds.iter().for_each(|&second| marks[second as usize] = first);
        for &second in seconds {
            for &third in higher[second as usize].iter().filter(|&&third| marks[third as usize] == first) {
                [first, second, third].into_iter().for_each(|corner| counts[corner as usize] += 1.0);
            }
        }
    }
    counts
}

/// How many components and bridges there are, by Tarjan's search, with no recursion.
fn cuts(graph: &Graph) -> (usize, usize) {
    let (mut found, mut clock, mut components, mut bridges) = (vec![0u32; graph.order()], 0, 0, 0);
    for root in graph.nodes() {
        if found[root as usize] > 0 {
            continue;
        }
        (components, clock) = (components + 1, clock + 1);
        found[root as usize] = clock;
        // Each step has its node, the one before, the earliest node that it reaches, and its neighbours left.
        let mut path = vec![(root, root, clock, graph.neighbours(root).iter())];
        while let Some((node, parent, earliest, rest)) = path.last_mut() {
            match rest.next() {
                Some(&next) if found[next as usize] == 0 => {
                    let step = (next, *node, clock + 1, graph.neighbours(next).iter());
                    (clock, found[next as usize]) = (clock + 1, clock + 1);
                    path.push(step);
                }
                Some(next) if next == parent => {}
                Some(&next) => *earliest = found[next as usize].min(*earliest),
                None => {
                    let reached = *earliest;
                    path.pop();
                    let Some((parent, _, earliest, _)) = path.last_mut() else { break };
                    bridges += usize::from(reached > found[*parent as usize]);
                    *earliest = reached.min(*earliest);
                }
            }
        }
    }
    (components, bridges)
}
