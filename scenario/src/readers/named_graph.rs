//! Graphs that are analysed, and are no part of a scenario.

use std::collections::BTreeMap;
use std::path::Path;

use townsfolk_graphs::Graph;

use super::data::DataFile;
use super::graph::GraphFile;
use super::table::{is_missing, key, person, usual_width};
use crate::Problem;
use crate::keys::social::Standing;
use crate::source::{LARGEST_TABLE, read_text};

/// A graph of people.
#[derive(Clone, Debug)]
pub struct NamedGraph {
    /// The name of each node.
    pub names: Vec<String>,
    /// Each trait, with the value of each node that has it.
    pub traits: BTreeMap<String, Vec<Option<String>>>,
    /// The edges.
    pub graph: Graph,
    /// What an edge is, in words.
    pub edges: &'static str,
    /// What a reader of its figures should be told.
    pub warnings: Vec<String>,
}

impl NamedGraph {
    /// Reads an edge list, CSV, GML or GraphML. Directions and weights are left out. Where the edges are
    /// ties, with a level or a rank, only mutual friends are joined: else enemies would make a community.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        if path.extension().is_some_and(|extension| extension == "parquet") {
            let help = "name the run's folder, or save the edges as CSV";
            return Err(Problem::new("a graph cannot be read from Parquet").from(path.display()).help(help));
        }
        let file = GraphFile::read(path.display().to_string(), read_text(path, LARGEST_TABLE)?)?;
        let mut traits = BTreeMap::new();
        for (at, (name, value)) in
            file.people.iter().enumerate().flat_map(|(at, one)| one.attributes.iter().map(move |a| (at, a)))
        {
            traits.entry(name.clone()).or_insert_with(|| vec![None; file.people.len()])[at] =
                Some(value.clone());
        }
        if let Some(edge) = file
            .edges
            .iter()
            .find(|edge| edge.level.is_none() && edge.weight.is_some_and(|weight| weight < 0.0))
        {
            let help = "leave out the edges of dislike, or call the numbers `level` if they are ties from -100 to 100";
            return Err(
                file.blame(edge.start, Problem::new("a negative edge would count as a bond").help(help))
            );
        }
        let (graph, edges) = match file.edges.iter().any(|edge| edge.level.is_some()) {
            true => (friends(&file), Self::FRIENDS),
            false => (file.graph(), "edges"),
        };
        let names: Vec<String> = file.people.into_iter().map(|person| person.name).collect();
        Ok(Self { warnings: near_twins(&names).into_iter().collect(), names, traits, graph, edges })
    }

    /// What the edges of a run's ties are.
    pub const FRIENDS: &'static str = "mutual friendships";

    /// Adds traits from a table whose column `name`, or else whose first, has the names. With no header they are `label`, `label2` and so on.
    pub fn label(&mut self, path: &Path) -> Result<(), Problem> {
        let (file, nodes): (_, foldhash::HashMap<&str, usize>) =
            (DataFile::read(path)?, self.names.iter().map(String::as_str).zip(0..).collect());
        let is_naming = |&column: &usize| {
            ["name", "node", "id", "npc"].contains(&key(file.rows[0].cell(column)).as_str())
                && file.rows.iter().any(|row| nodes.contains_key(row.cell(column)))
        };
        let first = (0..file.rows[0].cells.len()).find(is_naming).unwrap_or(0);
        let node = |row: usize| {
            let cell = file.rows[row].cell(first);
            nodes.get(cell).or(nodes.get(person(cell))).copied()
        };
        let has_header = node(0).is_none() && file.rows[0].cell(first).parse::<f64>().is_err();
        let width = usual_width(file.rows.iter()).max(file.rows[0].cells.len());
        let found = (0..file.rows()).filter_map(node).collect::<foldhash::HashSet<_>>().len();
        if width < 2 || found == 0 {
            let help = "give each row the name of a node, and then its traits";
            return Err(file.blame(0, None, Problem::new("this labels no node of the graph").help(help)));
        }
        file.check_width(width)?;
        let all = self.names.len();
        self.warnings
            .extend((found < all).then(|| format!("{} names only {found} of the {all} people", file.name)));
        // A column with no heading is the row number that pandas and R write.
        for column in
            (0..width).filter(|&at| at != first && !(has_header && file.rows[0].cell(at).is_empty()))
        {
            let name = match (has_header, column) {
                (true, _) => file.rows[0].cell(column).to_owned(),
                (false, 1) => "label".into(),
                (false, _) => format!("label{column}"),
            };
            let mut values = vec![None; self.names.len()];
            for (row, node) in (0..file.rows()).filter_map(|row| Some((&file.rows[row], node(row)?))) {
                values[node] = Some(row.cell(column))
                    .filter(|cell| !cell.is_empty() && !is_missing(cell))
                    .map(str::to_owned);
            }
            self.warnings.extend(near_twins(values.iter().flatten()));
            self.traits.insert(name, values);
        }
        Ok(())
    }
}

/// A warning of two texts that differ only in letter case or a full stop.
fn near_twins<'a>(texts: impl IntoIterator<Item = &'a String>) -> Option<String> {
    let mut seen = foldhash::HashMap::default();
    texts.into_iter().find_map(|text| {
        let other = *seen.entry(text.trim_end_matches('.').to_lowercase()).or_insert(text);
        (other != text)
            .then(|| format!("`{other}` and `{text}` count as two; if they are one, spell them alike"))
    })
}

/// The pairs who are each at least a friend to the other, by the usual ranks. A list that has any pair both ways
/// is of ties from one to another.
fn friends(file: &GraphFile) -> Graph {
    use townsfolk_agents::{Rank, TieRules};
    let is_fond = |level: Standing| match level {
        Standing::Level(level) => TieRules::PLAIN.rank(Some(level as f32)) >= Rank::Friend,
        Standing::Rank(rank) => rank >= Rank::Friend,
    };
    let listed: foldhash::HashSet<[usize; 2]> = file.edges.iter().map(|edge| edge.ends).collect();
    let is_directed = listed.iter().any(|&[a, b]| a != b && listed.contains(&[b, a]));
    let sides = file.edges.iter().filter(|edge| edge.level.is_some_and(is_fond)).flat_map(|edge| {
        let [a, b] = edge.ends.map(|end| end as u32);
        [[a, b], [b, a]].into_iter().take(if is_directed || edge.is_directed { 1 } else { 2 })
    });
    Graph::mutual(file.people.len(), sides)
}
