//! How far a trait of the nodes explains a graph and its communities.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Graph, Partition};

/// A trait held against a graph. Nodes that lack the trait are left out, and a figure that is then
/// undefined is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Agreement {
    /// The normalised mutual information of trait and community, by the mean of their entropies.
    pub nmi: Option<f64>,
    /// The adjusted Rand index of the two, which is 0 by chance however many values there are.
    pub ari: Option<f64>,
    /// The share of edges whose ends have one value.
    pub alike: Option<f64>,
    /// Newman's assortativity: 1 if only like joins like, and 0 if the trait does not matter.
    pub assortativity: Option<f64>,
}

fn counts<K: Ord>(keys: impl Iterator<Item = K>) -> Vec<f64> {
    let mut counts = BTreeMap::new();
    keys.for_each(|key| *counts.entry(key).or_insert(0.0) += 1.0);
    counts.into_values().collect()
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole.abs() > 1e-12).then(|| part / whole)
}

impl Agreement {
    /// For a trait whose values are categories.
    pub fn of(graph: &Graph, partition: &Partition, labels: &[Option<u32>]) -> Self {
        let both: Vec<(u32, u32)> =
            labels.iter().zip(&partition.communities).filter_map(|(a, b)| a.zip(*b)).collect();
        let tables =
            [counts(both.iter().map(|one| one.0)), counts(both.iter().map(|one| one.1)), counts(both.iter())];
        let all = both.len() as f64;
        let [first, second, joint] =
            tables.each_ref().map(|counts| counts.iter().map(|n| -n / all * libm::log(n / all)).sum::<f64>());
        let pairs = |n: &f64| n * (n - 1.0) / 2.0;
        let [rows, columns, cells] = tables.each_ref().map(|counts| counts.iter().map(pairs).sum::<f64>());
        let expected = ratio(rows * columns, pairs(&all)).unwrap_or(0.0);

        let ends = graph.edges().filter_map(|[a, b]| labels[a as usize].zip(labels[b as usize]));
        let edges = ends.clone().count() as f64;
        let alike = ratio(ends.clone().filter(|(a, b)| a == b).count() as f64, edges);
        let by_chance: f64 =
            counts(ends.flat_map(<[u32; 2]>::from)).iter().map(|n| n * n / (4.0 * edges * edges)).sum();
        Self {
            nmi: ratio(2.0 * (first + second - joint), first + second),
            ari: ratio(cells - expected, (rows + columns) / 2.0 - expected),
            alike,
            assortativity: alike.and_then(|alike| ratio(alike - by_chance, 1.0 - by_chance)),
        }
    }

    /// For a trait that is a quantity, which has only an assortativity.
    pub fn of_quantity(graph: &Graph, values: &[Option<f64>]) -> Self {
        Self { assortativity: correlation(graph, |node| values[node as usize]), ..Self::default() }
    }
}

/// Pearson's correlation of a value at the two ends of an edge.
pub(crate) fn correlation(graph: &Graph, value: impl Fn(u32) -> Option<f64>) -> Option<f64> {
    let ends = || graph.edges().filter_map(|[a, b]| value(a).zip(value(b)));
    let (sum, count) = ends().fold((0.0, 0.0), |(sum, count), (a, b)| (sum + a + b, count + 2.0));
    let mean = ratio(sum, count)?;
    let moments = |(products, squares), (a, b): (f64, f64)| {
        let (a, b) = (a - mean, b - mean);
        (products + 2.0 * a * b, squares + a * a + b * b)
    };
    let (products, squares) = ends().fold((0.0, 0.0), moments);
    ratio(products, squares)
}
