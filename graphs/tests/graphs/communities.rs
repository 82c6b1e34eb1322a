use proptest::prelude::*;
use townsfolk_graphs::*;

use crate::{graphs, joins, seeded};

/// Newman's definition, as a sum over all pairs.
fn modularity(graph: &Graph, labels: &[u32]) -> f64 {
    let ends = (2 * graph.size()).max(1) as f64;
    let pairs = graph.nodes().flat_map(|a| graph.nodes().map(move |b| (a, b)));
    let excess = |(a, b)| f64::from(joins(graph, a, b)) - (graph.degree(a) * graph.degree(b)) as f64 / ends;
    pairs.filter(|&(a, b)| labels[a as usize] == labels[b as usize]).map(excess).sum::<f64>() / ends
}

/// The best of every partition whose first labels are these.
fn best(graph: &Graph, labels: &[u32]) -> f64 {
    if labels.len() == graph.order() {
        return modularity(graph, labels);
    }
    let fresh = labels.iter().max().map_or(0, |most| most + 1);
    (0..=fresh).map(|label| best(graph, &[labels, &[label]].concat())).fold(f64::MIN, f64::max)
}

/// Six cliques of eight in a ring, each joined to the next by one edge, and two nodes alone.
fn ring() -> Graph {
    let pairs = (0..48).flat_map(|a| (a + 1..48).map(move |b| [a, b])).filter(|[a, b]| a / 8 == b / 8);
    Graph::new(50, pairs.chain((0..6).map(|clique| [clique * 8, (clique * 8 + 9) % 48])))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn leiden_finds_the_best_of_all_partitions_of_a_small_graph(graph in graphs(7, 14)) {
        prop_assert!((Partition::of(&graph, 1.0).modularity - best(&graph, &[])).abs() < 1e-9);
    }

    #[test]
    fn each_community_is_connected_and_the_modularity_is_theirs(graph in graphs(60, 150)) {
        let found = Partition::of(&graph, 1.0);
        let labels: Vec<u32> = graph.nodes().map(|node| found.communities[node as usize].unwrap_or(100 + node)).collect();
        prop_assert!((found.modularity - modularity(&graph, &labels)).abs() < 1e-9);
        prop_assert!(found.members().iter().all(|members| Shape::of(&graph.among(members)).components == 1));
    }

    #[test]
    fn rewiring_keeps_every_degree(graph in graphs(12, 80), seed in 0..9u64) {
        let after = rewired(&graph, seed);
        prop_assert!(graph.nodes().all(|node| graph.degree(node) == after.degree(node)));
    }
}

#[test]
fn a_ring_of_cliques_has_the_modularity_and_assortativity_of_their_formulas() {
    let (found, labels): (_, Vec<_>) =
        (Partition::of(&ring(), 1.0), (0..50).map(|node| Some(node / 8)).collect());
    let (agreement, inside, by_chance) = (Agreement::of(&ring(), &found, &labels), 28.0 / 29.0, 1.0 / 6.0);
    assert_eq!((&found.sizes, found.communities[49]), (&vec![8; 6], None));
    let expected = [inside - by_chance, (inside - by_chance) / (1.0 - by_chance), 1.0, 1.0];
    let measured = [Some(found.modularity), agreement.assortativity, agreement.nmi, agreement.ari];
    assert!(
        measured.iter().zip(expected).all(|(measured, expected)| (measured.unwrap() - expected).abs() < 1e-9)
    );
    assert!(Null::of(&ring(), 1.0).modularity < 0.35);
    assert!(Partition::of(&ring(), 0.02).sizes.len() < 6);
}

#[test]
fn a_random_graph_is_no_more_modular_than_its_null() {
    let graph = generate::blocks(&[0; 400], 6.0, 0.0, 1);
    let (found, null) = (Partition::of(&graph, 1.0).modularity, Null::of(&graph, 1.0).modularity);
    assert!(found > 0.35 && (found - null).abs() < 0.02, "{found} against {null}");
}

#[test]
fn communities_are_born_split_merge_and_die() {
    // Each letter is a node's community, and they are in order of size.
    let partition = |letters: &str| {
        let communities: Vec<Option<u32>> =
            letters.chars().map(|letter| letter.to_digit(36).map(|digit| digit - 10)).collect();
        let sizes = (0..9)
            .map(|at| communities.iter().filter(|&&own| own == Some(at)).count())
            .filter(|&size| size > 0);
        Partition { sizes: sizes.collect(), communities, modularity: 0.0 }
    };
    let mut lineages = Lineages::default();
    let mut step = |letters: &str| {
        let (numbers, turns) = lineages.step(&partition(letters));
        (numbers, turns.iter().map(|turn| (turn.fate, turn.community, turn.other)).collect::<Vec<_>>())
    };
    assert_eq!(step("aaaaaaaabbbb....."), (vec![0, 1], vec![(Fate::Born, 0, None), (Fate::Born, 1, None)]));
    assert_eq!(step("aaaaacccbbbb...dd"), (vec![0, 1, 2], vec![(Fate::Split, 2, Some(0))]));
    assert_eq!(step("bbbbbaaaaaaa....."), (vec![1, 0], vec![(Fate::Merged, 2, Some(1))]));
    assert_eq!(step(".....aaaaaaa.bbb."), (vec![1, 3], vec![(Fate::Born, 3, None), (Fate::Died, 0, None)]));
}
