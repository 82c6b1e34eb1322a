use proptest::prelude::*;
use townsfolk_graphs::*;

use crate::{graphs, joins, seeded};

/// By letting each node take the least label of its neighbours, until nothing changes.
fn components(nodes: usize, edges: &[[u32; 2]]) -> usize {
    let mut labels: Vec<usize> = (0..nodes).collect();
    for [a, b] in (0..nodes).flat_map(|_| edges).map(|edge| edge.map(|end| end as usize)) {
        (labels[a], labels[b]) = (labels[a].min(labels[b]), labels[a].min(labels[b]));
    }
    (0..nodes).filter(|&node| labels[node] == node).count()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn components_bridges_and_clustering_are_those_of_their_definitions(graph in graphs(14, 30)) {
        let (shape, edges): (_, Vec<_>) = (Shape::of(&graph), graph.edges().collect());
        let is_bridge = |at: &usize| components(14, &[&edges[..*at], &edges[at + 1..]].concat()) > shape.components;
        prop_assert_eq!([shape.components, shape.bridges], [components(14, &edges), (0..edges.len()).filter(is_bridge).count()]);

        let corners = |node: u32| {
            let pairs = graph.neighbours(node).iter().flat_map(|&a| graph.neighbours(node).iter().map(move |&b| (a, b)));
            pairs.filter(|(a, b)| a < b).fold([0.0; 2], |[closed, all], (a, b)| [closed + f64::from(joins(&graph, a, b)), all + 1.0])
        };
        let local: f64 = graph.nodes().map(corners).map(|[closed, all]| closed / all.max(1.0)).sum();
        let [closed, all] = [0, 1].map(|at| graph.nodes().map(|node| corners(node)[at]).sum::<f64>());
        prop_assert!((shape.clustering - local / 14.0).abs() < 1e-12 && (shape.transitivity - closed / all.max(1.0)).abs() < 1e-12);
    }

    #[test]
    fn a_mutual_graph_has_the_pairs_that_go_both_ways(arcs in prop::collection::vec([0..6u32, 0..6u32], 0..40)) {
        let both = arcs.iter().copied().filter(|&[a, b]| arcs.contains(&[b, a]));
        prop_assert_eq!(Graph::mutual(6, arcs.iter().copied()), Graph::new(6, both));
    }
}

#[test]
fn a_star_is_wholly_disassortative_and_a_long_path_needs_no_deep_stack() {
    assert!(
        (Shape::of(&Graph::new(9, (1..9).map(|leaf| [0, leaf]))).degree_assortativity.unwrap() + 1.0).abs()
            < 1e-12
    );
    assert_eq!(Shape::of(&Graph::new(300_000, (1..300_000).map(|node| [node - 1, node]))).bridges, 299_999);
}
