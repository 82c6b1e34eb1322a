//! What cascades come to: their reach, depth and versions, and who carried them between communities.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::path::Path;

use foldhash::HashSet;
use indexmap::IndexMap;
use serde::Serialize;
use townsfolk_graphs::Partition;
use townsfolk_scenario::Problem;

use super::{Cascade, Cascades, Node};
use crate::Error;
use crate::communities::last_partition;
use crate::table::Type::{Count, Number, Text};
use crate::table::{Table, row};
use crate::words::{clock, count, printable};

const CARRIERS: usize = 10;
/// The most lines of a tree or a list that are printed.
const LINES: usize = 30;

/// The figures of one cascade, or of all those of one fact together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Figures {
    /// The name of the fact.
    pub fact: String,
    /// How many times it happened and was learnt of.
    pub cascades: usize,
    /// When it was first learnt.
    pub first_seconds: f64,
    /// How many different people learnt it.
    pub reached: usize,
    /// How often it was learnt at first hand.
    pub witnessed: usize,
    /// How often from a telling.
    pub new: usize,
    /// How often it was told to one who knew it.
    pub repeated: usize,
    /// The most tellings between a witness and a listener.
    pub depth: u32,
    /// How many accounts of it were believed.
    pub versions: usize,
    /// The new tellings from one community to another, by the communities at the run's end.
    pub crossings: usize,
}

impl Figures {
    /// Its counts, in the order of its fields.
    pub(crate) fn counts(&self) -> [usize; 8] {
        [
            self.cascades,
            self.reached,
            self.witnessed,
            self.new,
            self.repeated,
            self.depth as usize,
            self.versions,
            self.crossings,
        ]
    }
}

/// Each fact of a run, from the furthest spread.
#[derive(Clone, Debug, Serialize)]
pub struct Overview {
    /// The facts.
    pub facts: Vec<Figures>,
}

/// An account of a fact.
#[derive(Clone, Debug, Serialize)]
pub struct Account {
    /// Its id.
    pub fact_id: String,
    /// How it came to be.
    pub basis: String,
    /// What it says.
    pub text: String,
    /// How often it was learnt.
    pub believers: usize,
}

/// One telling in a tree.
#[derive(Clone, Debug, Serialize)]
pub struct Branch {
    /// When.
    pub seconds: f64,
    /// Who told it; nobody for a witness.
    pub speaker: Option<String>,
    /// Who learnt it.
    pub listener: String,
    /// The tellings between a witness and the listener.
    pub depth: u32,
    /// The place in the tree of the speaker's own learning.
    pub parent: Option<u32>,
}

/// One cascade in full.
#[derive(Clone, Debug, Serialize)]
pub struct Detail {
    /// Its figures.
    #[serde(flatten)]
    pub figures: Figures,
    /// The id of the fact that all versions come from.
    pub fact_id: String,
    /// How many other cascades its fact has.
    pub others: usize,
    /// How many had learnt it by each time at which that rose.
    pub reach: Vec<(f64, usize)>,
    /// How many learnt it at each depth, from 0.
    pub depths: Vec<usize>,
    /// Its versions, from the most believed.
    pub accounts: Vec<Account>,
    /// Those who most often told it into another community, and how often.
    pub carriers: Vec<(String, usize)>,
    /// Every learning, in order of time.
    pub tree: Vec<Branch>,
}

fn crosses(node: &Node, partition: &Partition) -> bool {
    let ends = node.speaker.map(|speaker| [speaker, node.person]);
    ends.is_some_and(|ends| {
        ends.iter().all(|&end| (end as usize) < partition.communities.len()) && partition.parts(ends)
    })
}

impl Cascades<'_> {
    fn figures(&self, cascades: &[&Cascade], partition: &Partition) -> Figures {
        let nodes = || cascades.iter().flat_map(|cascade| &cascade.nodes);
        let distinct = |key: fn(&Node) -> u32| nodes().map(key).collect::<HashSet<_>>().len();
        Figures {
            fact: self.fact(cascades[0]).to_owned(),
            cascades: cascades.len(),
            first_seconds: nodes().map(|node| node.seconds).fold(f64::MAX, f64::min),
            reached: distinct(|node| node.person),
            witnessed: nodes().filter(|node| node.speaker.is_none()).count(),
            new: nodes().filter(|node| node.speaker.is_some()).count(),
            repeated: cascades.iter().map(|cascade| cascade.repeated).sum(),
            depth: nodes().map(|node| node.depth).max().unwrap_or(0),
            versions: distinct(|node| node.version),
            crossings: nodes().filter(|node| crosses(node, partition)).count(),
        }
    }

    /// The figures of each fact. With a `file`, it also writes a row for each cascade there, as CSV or Parquet.
    pub fn overview(&self, file: Option<&Path>) -> Result<Overview, Error> {
        let partition = last_partition(self.folder)?;
        if let Some(file) = file {
            let counts = ["reached", "witnessed", "new", "repeated", "depth", "versions", "crossings"]
                .map(|name| (name, Count));
            let mut table = Table::create(
                &[file],
                &[&[("fact", Text), ("fact_id", Text), ("first_seconds", Number)], &counts[..]].concat(),
            )?;
            for cascade in &self.all {
                let one = self.figures(&[cascade], &partition);
                row!(table, &one.fact, &self.versions[cascade.root as usize].id, one.first_seconds);
                one.counts()[1..].iter().for_each(|&count| table.put(count));
            }
            table.finish()?;
        }
        Ok(self.overview_by(&partition))
    }

    pub(crate) fn overview_by(&self, partition: &Partition) -> Overview {
        let mut by_fact: IndexMap<&str, Vec<&Cascade>> = IndexMap::new();
        self.all.iter().for_each(|cascade| by_fact.entry(self.fact(cascade)).or_default().push(cascade));
        let mut facts: Vec<Figures> =
            by_fact.values().map(|cascades| self.figures(cascades, partition)).collect();
        facts.sort_by_key(|fact| Reverse((fact.new, fact.reached)));
        Overview { facts }
    }

    /// The largest cascade of the fact that has this name, or the one that has a version of this id.
    pub fn detail(&self, fact: &str) -> Result<Detail, Problem> {
        let found = self.find(fact)?;
        Ok(Detail { others: found.len() - 1, ..self.detail_of(found[0], &last_partition(self.folder)?) })
    }

    pub(crate) fn detail_of(&self, cascade: &Cascade, partition: &Partition) -> Detail {
        fn tally(keys: impl Iterator<Item = u32>) -> Vec<(u32, usize)> {
            let mut counts = BTreeMap::new();
            keys.for_each(|key| *counts.entry(key).or_default() += 1);
            let mut counts = Vec::from_iter(counts);
            counts.sort_by_key(|one| Reverse(one.1));
            counts
        }
        let (figures, nodes) = (self.figures(&[cascade], partition), &cascade.nodes);
        let mut reach: Vec<(f64, usize)> =
            nodes.iter().filter(|node| node.is_first).map(|node| node.seconds).zip(1..).collect();
        reach.dedup_by(|later, earlier| (later.0 <= earlier.0).then(|| earlier.1 = later.1).is_some());
        let mut depths = vec![0; figures.depth as usize + 1];
        nodes.iter().for_each(|node| depths[node.depth as usize] += 1);
        let account = |(version, believers): (u32, usize)| {
            let own = &self.versions[version as usize];
            Account {
                fact_id: own.id.clone(),
                basis: own.basis.clone(),
                text: self.text(version).into(),
                believers,
            }
        };
        let carriers =
            tally(nodes.iter().filter(|node| crosses(node, partition)).filter_map(|node| node.speaker));
        let branch = |&Node { seconds, person, speaker, parent, depth, .. }: &Node| Branch {
            seconds,
            speaker: speaker.map(|speaker| self.name(speaker).into()),
            listener: self.name(person).into(),
            depth,
            parent,
        };
        Detail {
            figures,
            fact_id: self.versions[cascade.root as usize].id.clone(),
            others: 0,
            reach,
            depths,
            accounts: tally(nodes.iter().map(|node| node.version)).into_iter().map(account).collect(),
            carriers: carriers
                .into_iter()
                .take(CARRIERS)
                .map(|(person, times)| (self.name(person).into(), times))
                .collect(),
            tree: nodes.iter().map(branch).collect(),
        }
    }
}

impl Display for Overview {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut line = |fact: &str, cells: [String; 8]| {
            write!(f, "  {:20.20}", printable(fact))?;
            cells.iter().try_for_each(|cell| write!(f, "{cell:>10}")).and_then(|()| writeln!(f))
        };
        line(
            "Fact",
            ["cascades", "reached", "witnessed", "new", "repeated", "depth", "versions", "crossings"]
                .map(String::from),
        )?;
        for one in self.facts.iter().take(LINES) {
            line(&one.fact, one.counts().map(count))?;
        }
        if self.facts.len() > LINES {
            writeln!(f, "  and {} more, which --json lists", self.facts.len() - LINES)
        } else {
            Ok(())
        }
    }
}

impl Display for Detail {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Figures { ref fact, reached, witnessed, new, repeated, depth, crossings, .. } = self.figures;
        let which = if self.others > 0 {
            format!(" ({}, the largest of {})", self.fact_id, count(self.others + 1))
        } else {
            String::new()
        };
        writeln!(
            f,
            "{}{which}: {} reached, up to {depth} tellings from a witness\n",
            printable(fact),
            count(reached)
        )?;
        let mut line = |label: &str, parts: Vec<String>| {
            if parts.is_empty() {
                Ok(())
            } else {
                writeln!(f, "  {label:10}{}", printable(&parts.join(", ")))
            }
        };
        let tellings = [
            (witnessed, "at first hand"),
            (new, "new"),
            (repeated, "old news"),
            (crossings, "between communities"),
        ];
        line("Tellings", tellings.map(|(times, what)| format!("{} {what}", count(times))).into())?;
        let mut marks: Vec<_> = [1, 10, 25, 50, 75, 90, 100]
            .iter()
            .filter_map(|share| self.reach.iter().find(|at| at.1 * 100 >= share * reached))
            .collect();
        marks.dedup();
        line(
            "Reach",
            marks
                .iter()
                .map(|&&(seconds, reached)| format!("{} by {}", count(reached), clock(seconds)))
                .collect(),
        )?;
        line("By depth", self.depths.iter().take(LINES).map(usize::to_string).collect())?;
        line(
            "Carriers",
            self.carriers.iter().take(5).map(|(name, times)| format!("{name} ({times})")).collect(),
        )?;
        for (at, one) in self.accounts.iter().take(CARRIERS).enumerate() {
            line(
                if at == 0 { "Versions" } else { "" },
                vec![format!("{} × \"{}\" ({})", count(one.believers), one.text, one.basis)],
            )?;
        }
        writeln!(f)?;
        // Those through whom it reached most. A teller always has more than one whom it told, so they make a tree.
        let mut reached = vec![1usize; self.tree.len()];
        for (at, branch) in self.tree.iter().enumerate().rev() {
            branch.parent.into_iter().for_each(|parent| reached[parent as usize] += reached[at]);
        }
        let mut shown: Vec<u32> = (0..self.tree.len() as u32).collect();
        shown.sort_by_key(|&at| Reverse(reached[at as usize]));
        shown.truncate(LINES);
        let children = |parent: Option<u32>| {
            shown.iter().copied().rev().filter(move |&at| self.tree[at as usize].parent == parent)
        };
        let mut stack: Vec<(u32, usize)> = children(None).map(|at| (at, 0)).collect();
        while let Some((at, indent)) = stack.pop() {
            let Branch { seconds, ref speaker, ref listener, parent, .. } = self.tree[at as usize];
            let source = speaker
                .as_ref()
                .filter(|_| parent.is_none())
                .map(|speaker| format!("{speaker} → "))
                .unwrap_or_default();
            let onward = Some(reached[at as usize] - 1)
                .filter(|&more| more > 0)
                .map(|more| format!(" (and so {} more)", count(more)));
            writeln!(
                f,
                "  {:>8}  {}{}{}",
                clock(seconds),
                "· ".repeat(indent),
                printable(&(source + listener)),
                onward.unwrap_or_default()
            )?;
            stack.extend(children(Some(at)).map(|child| (child, indent + 1)));
        }
        if self.tree.len() > LINES {
            writeln!(f, "  and {} others, which --json lists", count(self.tree.len() - LINES))
        } else {
            Ok(())
        }
    }
}
