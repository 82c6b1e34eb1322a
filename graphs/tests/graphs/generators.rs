use townsfolk_graphs::*;

#[track_caller]
fn assert_near(measured: f64, expected: f64, share: f64) {
    assert!((measured - expected).abs() <= share * expected, "{measured} is not near {expected}");
}

/// Barrat and Weigt (2000): 3(k - 1) / 2(2k - 1) times (1 - p)³, with k neighbours on each side.
#[test]
fn a_small_world_has_the_clustering_of_theory() {
    for rewire in [0.0, 0.1, 0.3] {
        let shape = Shape::of(&generate::small_world(10_000, 4, rewire, 1));
        assert_eq!(shape.edges, 40_000);
        assert_near(shape.transitivity, 9.0 / 14.0 * (1.0 - rewire) * (1.0 - rewire) * (1.0 - rewire), 0.04);
    }
}

/// Dorogovtsev, Mendes and Samukhin (2000): a share 2m(m + 1) / k(k + 1)(k + 2) has the degree k.
#[test]
fn a_scale_free_graph_has_the_degrees_of_theory() {
    let shape = Shape::of(&generate::scale_free(100_000, 3, 1));
    assert_eq!((shape.edges, shape.components), (3 * 99_997, 1));
    for k in [3, 4, 6, 12] {
        assert_near(shape.degrees[k] as f64 / 1e5, 24.0 / (k * (k + 1) * (k + 2)) as f64, 0.08);
    }
}

#[test]
fn blocks_have_their_degree_and_mixing_and_leiden_finds_them() {
    let labels: Vec<u32> = (0..6000).map(|node| [0, 1, 1, 2, 2, 2][node % 6]).collect();
    let graph = generate::blocks(&labels, 12.0, 0.15, 1);
    let agreement = Agreement::of(
        &graph,
        &Partition::of(&graph, 1.0),
        &labels.iter().copied().map(Some).collect::<Vec<_>>(),
    );
    assert_near(Shape::of(&graph).mean_degree, 12.0, 0.02);
    assert_near(agreement.alike.unwrap(), 0.85, 0.01);
    assert!(agreement.nmi.unwrap() > 0.95);
}

#[test]
fn a_random_graph_has_poisson_degrees_and_a_full_one_has_every_edge() {
    assert_near(
        Shape::of(&generate::blocks(&vec![0; 50_000], 2.0, 0.5, 1)).degrees[0] as f64 / 5e4,
        0.1353,
        0.04,
    );
    assert_eq!(generate::blocks(&[0; 9], 8.0, 0.0, 1).size(), 36);
    assert_eq!(generate::small_world(9, 4, 1.0, 1).size(), 36);
}
