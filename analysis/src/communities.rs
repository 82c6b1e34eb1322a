//! The communities of a graph or of a run, beside their null, their traits and their past.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use indexmap::IndexSet;
use rayon::prelude::*;
use serde::Serialize;
use townsfolk_graphs::{Agreement, Fate, Graph, Lineages, Null, Partition, Shape, Turn};
use townsfolk_scenario::{NamedGraph, Problem, Span};

use crate::table::Type::{Count, Number, Text};
use crate::table::{Table, row};
use crate::words::{clock, count, figure, printable};
use crate::{Folder, RecordError};

/// The most moments of a run that are followed.
const MOMENTS: usize = 25;
const BROKERS: usize = 10;
/// A trait whose values are all numbers is a quantity if it has more of them than this.
const CATEGORIES: usize = 30;

/// One who has neighbours in other communities.
#[derive(Clone, Debug, Serialize)]
pub struct Broker {
    /// Who.
    pub name: String,
    /// How many such neighbours.
    pub edges_out: usize,
    /// In how many communities they are.
    pub communities: usize,
}

/// The communities of a run at one time.
#[derive(Clone, Debug, Serialize)]
pub struct Moment {
    /// When.
    pub seconds: f64,
    /// How many communities of two or more there are.
    pub count: usize,
    /// The lasting number of each that is large enough to follow, from the largest.
    pub lineages: Vec<u32>,
    /// What has happened since the moment before.
    pub turns: Vec<Turn>,
    #[serde(skip)]
    pub(crate) partition: Partition,
}

/// What there is to say of a graph's communities.
#[derive(Clone, Debug, Serialize)]
pub struct Communities {
    /// How many there are of two or more.
    pub count: usize,
    /// Their modularity.
    pub modularity: f64,
    /// That of the same graph rewired at random, with every degree kept.
    pub null_modularity: f64,
    /// The standard deviation of that, if the graph is small enough to be rewired several times.
    pub null_deviation: Option<f64>,
    /// The size of each, from the largest.
    pub sizes: Vec<usize>,
    /// What an edge is.
    pub graph: &'static str,
    /// The statistics that need no communities.
    #[serde(flatten)]
    pub shape: Shape,
    /// The edges that join two communities.
    pub edges_between: usize,
    /// Those who have most of these.
    pub brokers: Vec<Broker>,
    /// How far each trait explains the edges and the communities.
    pub traits: BTreeMap<String, Agreement>,
    /// For a run, the moments up to this one.
    pub history: Vec<Moment>,
    /// What is amiss with the traits that were given.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) named: NamedGraph,
    #[serde(skip)]
    pub(crate) partition: Partition,
}

fn agreement(graph: &Graph, partition: &Partition, values: &[Option<String>]) -> Agreement {
    let mut known = IndexSet::new();
    let labels: Vec<_> =
        values.iter().map(|value| Some(known.insert_full(value.as_ref()?).0 as u32)).collect();
    let number = |value: &String| value.parse().ok().filter(|number: &f64| number.is_finite());
    if known.len() > CATEGORIES && known.iter().all(|value| number(value).is_some()) {
        return Agreement::of_quantity(
            graph,
            &values.iter().map(|value| number(value.as_ref()?)).collect::<Vec<_>>(),
        );
    }
    Agreement::of(graph, partition, &labels)
}

/// Graphs with their seconds, and what their edges are.
type Timeline = (Vec<(f64, Graph)>, &'static str);

/// The graphs of a run that communities are found in, each with its time, up to `until`.
fn graphs(folder: &Folder, until: Option<f64>, most: usize) -> Result<Timeline, Problem> {
    let recorded = &folder.manifest.ties_at;
    if recorded.is_empty() && !folder.files("edges").is_empty() {
        return Ok((vec![(folder.manifest.to_seconds, folder.contacts()?)], "pairs in contact"));
    }
    if until.is_some_and(|until| !recorded.contains(&until)) {
        let times: Vec<String> = recorded.iter().take(MOMENTS).map(|time| format!("{time}s")).collect();
        let help = format!("choose from: {}; `record.ties_every` records more", times.join(", "));
        return Err(Problem::new("ties were not recorded at this time").from("--at").help(help));
    }
    let known = &recorded[..recorded.partition_point(|&time| until.is_none_or(|until| time <= until))];
    let mut times: Vec<f64> =
        known.iter().copied().rev().step_by(known.len().div_ceil(most).max(1)).collect();
    times.reverse();
    times.extend(times.is_empty().then_some(folder.manifest.to_seconds));
    Ok((times.iter().copied().zip(folder.friends(&times)?).collect(), NamedGraph::FRIENDS))
}

/// The communities at the end of a run, and no more.
pub(crate) fn last_partition(folder: &Folder) -> Result<Partition, Problem> {
    Ok(Partition::of(&graphs(folder, None, 1)?.0[0].1, 1.0))
}

impl Communities {
    /// Finds them in a graph. A `resolution` above 1 gives smaller ones.
    pub fn of(named: NamedGraph, resolution: f64) -> Self {
        let graph = &named.graph;
        let describe = || (Partition::of(graph, resolution), Shape::of(graph));
        let (Null { modularity: null_modularity, deviation, .. }, (partition, shape)) =
            rayon::join(|| Null::of(graph, resolution), describe);
        let found = &partition;
        let outward = |node: u32| {
            graph.neighbours(node).iter().copied().filter(move |&other| found.parts([node, other]))
        };
        let mut brokers: Vec<(u32, usize)> =
            graph.nodes().map(|node| (node, outward(node).count())).filter(|one| one.1 > 0).collect();
        let edges_between = brokers.iter().map(|broker| broker.1).sum::<usize>() / 2;
        brokers.sort_by_key(|broker| Reverse(broker.1));
        let broker = |&(node, edges_out): &(u32, usize)| {
            let reached: IndexSet<_> =
                outward(node).map(|other| partition.communities[other as usize]).collect();
            Broker { name: named.names[node as usize].clone(), edges_out, communities: reached.len() }
        };
        let traits = named
            .traits
            .par_iter()
            .map(|(name, values)| (name.clone(), agreement(graph, &partition, values)));
        Self {
            count: partition.sizes.len(),
            modularity: partition.modularity,
            null_modularity,
            null_deviation: deviation,
            sizes: partition.sizes.clone(),
            graph: named.edges,
            shape,
            edges_between,
            brokers: brokers.iter().take(BROKERS).map(broker).collect(),
            traits: traits.collect(),
            history: Vec::new(),
            warnings: named.warnings.clone(),
            named,
            partition,
        }
    }

    /// The same for a graph's file, with the traits of another file as well.
    pub fn of_file(path: &Path, resolution: f64, traits: Option<&Path>) -> Result<Self, Problem> {
        let mut named = NamedGraph::read(path)?;
        traits.iter().try_for_each(|traits| named.label(traits))?;
        Ok(Self::of(named, resolution))
    }

    /// Finds them among a run's mutual friends, at its end or `at` a time when ties were recorded, and follows them
    /// up to then. A run with no ties has those of its graph or trace.
    pub fn of_run(
        folder: &Folder,
        at: Option<Span>,
        resolution: f64,
        traits: Option<&Path>,
    ) -> Result<Self, Problem> {
        let (mut earlier, edges) = graphs(folder, at.map(|at| at.0.as_nanos() as f64 / 1e9), MOMENTS)?;
        let (seconds, last) = earlier.pop().expect("there is always one");
        let mut named = folder.named(last, edges);
        traits.iter().try_for_each(|traits| named.label(traits))?;
        let find = |(seconds, graph): (f64, Graph)| (seconds, Partition::of(&graph, resolution));
        let (mut found, mut partitions): (_, Vec<_>) =
            rayon::join(|| Self::of(named, resolution), || earlier.into_par_iter().map(find).collect());
        partitions.push((seconds, found.partition.clone()));
        let mut lineages = Lineages::default();
        let follow = |(seconds, partition): (f64, Partition)| {
            let (lineages, turns) = lineages.step(&partition);
            Moment { seconds, count: partition.sizes.len(), lineages, turns, partition }
        };
        found.history = partitions.into_iter().map(follow).collect();
        Ok(found)
    }

    /// How many were born, split off, merged and died.
    pub(crate) fn fates(moments: &[Moment]) -> [usize; 4] {
        let turns = || moments.iter().flat_map(|moment| &moment.turns);
        [Fate::Born, Fate::Split, Fate::Merged, Fate::Died]
            .map(|fate| turns().filter(|turn| turn.fate == fate).count())
    }

    /// Writes who is in which, at each moment, as CSV or Parquet by the file's extension.
    pub fn write_members(&self, file: &Path) -> Result<(), RecordError> {
        let columns = [("seconds", Number), ("npc", Text), ("community", Count), ("lineage", Count)];
        let mut table = Table::create(
            &[file],
            &columns[usize::from(self.history.is_empty())..3 + usize::from(!self.history.is_empty())],
        )?;
        if self.history.is_empty() {
            self.named
                .names
                .iter()
                .zip(&self.partition.communities)
                .for_each(|(name, &community)| row!(table, name, community));
        }
        for Moment { seconds, lineages, partition, .. } in &self.history {
            for (name, &community) in self.named.names.iter().zip(&partition.communities) {
                row!(
                    table,
                    *seconds,
                    name,
                    community,
                    community.and_then(|at| lineages.get(at as usize).copied())
                );
            }
        }
        table.finish()
    }
}

impl Display for Communities {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Shape {
            nodes,
            edges,
            mean_degree,
            ref degrees,
            degree_assortativity,
            clustering,
            transitivity,
            components,
            bridges,
        } = self.shape;
        let spread = self.null_deviation.map(|deviation| format!(" ± {deviation:.3}")).unwrap_or_default();
        writeln!(
            f,
            "{} communities among {} people and {} {}\n",
            count(self.count),
            count(nodes),
            count(edges),
            self.graph
        )?;
        let mut line = |label: &str, text: String| {
            if text.is_empty() { Ok(()) } else { writeln!(f, "  {label:12}{}", printable(&text)) }
        };
        line(
            "Modularity",
            format!(
                "{:.3}, against {:.3}{spread} for the same graph rewired",
                self.modularity, self.null_modularity
            ),
        )?;
        let sizes: Vec<String> = self.sizes.iter().take(16).map(|&size| count(size)).collect();
        line("Sizes", sizes.join(", ") + if self.sizes.len() > sizes.len() { ", ..." } else { "" })?;
        let most = degrees.len().saturating_sub(1);
        line(
            "Degree",
            format!(
                "{} on average, {most} at most; assortativity {}",
                figure(mean_degree),
                figure(degree_assortativity)
            ),
        )?;
        line("Clustering", format!("{clustering:.3} on average; transitivity {transitivity:.3}"))?;
        line(
            "Cohesion",
            format!(
                "components {}, bridges {}, edges between communities {}",
                count(components),
                count(bridges),
                count(self.edges_between)
            ),
        )?;
        let brokers: Vec<String> =
            self.brokers.iter().take(5).map(|one| format!("{} ({})", one.name, one.edges_out)).collect();
        line("Brokers", brokers.join(", "))?;
        if !self.traits.is_empty() {
            writeln!(
                f,
                "\n  {:20} {:>8} {:>8} {:>8} {:>14}",
                "Trait", "NMI", "ARI", "alike", "assortativity"
            )?;
        }
        for (name, one) in &self.traits {
            let [nmi, ari, alike, assortativity] = [one.nmi, one.ari, one.alike, one.assortativity]
                .map(|value| value.map_or("–".into(), |value| format!("{value:.3}")));
            writeln!(f, "  {:20.20} {nmi:>8} {ari:>8} {alike:>8} {assortativity:>14}", printable(name))?;
        }
        if self.history.len() > 1 {
            writeln!(
                f,
                "\n  {:>9} {:>12} {:>7} {:>7} {:>7} {:>7}",
                "Time", "communities", "born", "split", "merged", "died"
            )?;
            for (at, moment) in self.history.iter().enumerate() {
                let [born, split, merged, died] = Self::fates(&self.history[at..=at]);
                writeln!(
                    f,
                    "  {:>9} {:>12} {born:>7} {split:>7} {merged:>7} {died:>7}",
                    clock(moment.seconds),
                    moment.count
                )?;
            }
        }
        Ok(())
    }
}
