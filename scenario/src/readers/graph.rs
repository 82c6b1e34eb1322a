//! Graphs of people, in whichever format: what all the formats have in common, and edge lists.

use foldhash::HashMap;
use townsfolk_graphs::Graph;
use townsfolk_runtime::NpcId;

use super::table::{Row, Table, by_name, is_comment, key, usual_width};
use super::trace::Person;
use super::trace_columns::people_columns;
use super::{gml, graphml};
use crate::keys::social::Standing;
use crate::keys::values::Name;
use crate::{Problem, Roster};

/// What a header calls the first end of an edge.
const END_WORDS: &[&str] = &[
    "from", "source", "src", "tail", "i", "u", "id", "node", "node_a", "name", "person", "person_a", "user_a",
];

/// A node as a file has it. `start` is where, in the text.
#[derive(Default)]
pub(super) struct Node {
    pub id: String,
    pub attributes: Vec<(String, String)>,
    pub start: usize,
}

/// An edge as a file has it.
#[derive(Default)]
pub(super) struct Link {
    pub ends: [String; 2],
    pub level: Option<String>,
    pub weight: Option<f64>,
    pub is_directed: bool,
    pub start: usize,
}

impl Link {
    /// Takes one of its attributes. The key of a column with no heading is empty.
    pub fn set(&mut self, key: &str, value: &str) {
        match key {
            _ if value.is_empty() => {}
            "level" => self.level = Some(value.into()),
            "rank" if value.parse::<f64>().is_err() => _ = self.level.get_or_insert(value.into()),
            // As Gephi writes it.
            "type" => self.is_directed |= value.eq_ignore_ascii_case("directed"),
            "" | "weight" | "value" | "sign" | "strength" | "rating" | "score" => {
                let number = value.replace(',', ".").parse().ok();
                self.weight = self.weight.into_iter().chain(number).reduce(f64::min);
            }
            _ => {}
        }
    }
}

pub(crate) struct Edge {
    /// Indexes into the people.
    pub ends: [usize; 2],
    pub level: Option<Standing>,
    /// A number on a scale that the file does not give: a weight, a count or a time.
    pub weight: Option<f64>,
    pub is_directed: bool,
    pub start: usize,
}

/// A graph, in a form that does not depend on the format or the order of its file.
pub(crate) struct GraphFile {
    name: String,
    text: String,
    /// In order of name.
    pub people: Vec<Person>,
    /// Where each is first named.
    starts: Vec<usize>,
    pub edges: Vec<Edge>,
}

/// The people, where each is first named, and the edges between them.
type Joined = (Vec<Person>, Vec<usize>, Vec<Edge>);

/// What is wrong at a byte of the text.
pub(super) type Flaw = (usize, Problem);

impl GraphFile {
    pub fn read(name: String, text: String) -> Result<Self, Problem> {
        let place = |(start, problem): Flaw| problem.at(&name, &text, start..text.len());
        let (nodes, links) = match text.trim_start().starts_with('<') {
            true => graphml::read(&text).map_err(place)?,
            false if gml::is_in(&text) => gml::read(&text).map_err(place)?,
            false => edge_list(&name, &text)?,
        };
        if nodes.is_empty() {
            return Err(Problem::new("this graph has nobody in it")
                .from(name)
                .help("give each edge a row, with its two ends"));
        }
        let (people, starts, edges) = join(nodes, links).map_err(place)?;
        Ok(Self { name, text, people, starts, edges })
    }

    pub fn graph(&self) -> Graph {
        Graph::new(self.people.len(), self.edges.iter().map(|edge| edge.ends.map(|end| end as u32)))
    }

    /// The agent of each of its people.
    pub fn ids(&self, roster: &Roster) -> Result<Vec<NpcId>, Problem> {
        let find = |(person, &start): (&Person, &usize)| {
            roster.find(&person.name).map_err(|problem| self.blame(start, problem))
        };
        self.people.iter().zip(&self.starts).map(find).collect()
    }

    pub fn blame(&self, start: usize, problem: Problem) -> Problem {
        problem.at(&self.name, &self.text, start..self.text.len())
    }
}

/// Names the nodes and finds the ends of the edges. A node goes by its `name` or `label`, if every
/// node has one of its own, and else by its id.
fn join(nodes: Vec<Node>, links: Vec<Link>) -> Result<Joined, Flaw> {
    let value = |node: &'_ Node, key: &str| {
        node.attributes.iter().find(|attribute| attribute.0 == key).map(|found| found.1.clone())
    };
    let is_naming = |key: &&str| {
        nodes.iter().filter_map(|node| value(node, key)).collect::<foldhash::HashSet<_>>().len()
            == nodes.len()
    };
    let naming = ["name", "label"].into_iter().find(is_naming);
    let mut named = Vec::new();
    for mut node in nodes {
        let name = naming.and_then(|key| value(&node, key)).unwrap_or(node.id.clone());
        let name = Name::try_from(toml::Value::from(name)).map_err(|_| {
            (
                node.start,
                Problem::new("this node has no usable name")
                    .help("give it one on one line, of up to 200 bytes"),
            )
        })?;
        node.attributes.retain(|(key, _)| Some(key.as_str()) != naming);
        named.push((name.0, node));
    }
    named.sort_by(|a, b| by_name(&a.0, &b.0));

    let mut numbers = HashMap::default();
    for (number, (_, node)) in named.iter().enumerate() {
        if numbers.insert(node.id.clone(), number).is_some() {
            return Err((
                node.start,
                Problem::new(format_args!("two nodes have the id `{}`", node.id)).help("rename one"),
            ));
        }
    }
    let edge = |Link { ends: [from, to], level, weight, is_directed, start }: Link| {
        let end = |id: &String| {
            numbers.get(id).copied().ok_or_else(|| {
                (
                    start,
                    Problem::new(format_args!("no node has the id `{id}`"))
                        .help("add it, or remove this edge"),
                )
            })
        };
        let level = level.map(|text| {
            let number = text.trim().replace(',', ".").parse::<f64>();
            Standing::try_from(number.map_or_else(|_| text.as_str().into(), toml::Value::from)).map_err(
                |_| {
                    (
                        start,
                        Problem::new(format_args!("`{text}` is not a level"))
                            .help("write a number from -100 to 100, or a rank such as `friend`"),
                    )
                },
            )
        });
        Ok(Edge { ends: [end(&from)?, end(&to)?], level: level.transpose()?, weight, is_directed, start })
    };
    let edges = links.into_iter().map(edge).collect::<Result<_, Flaw>>()?;
    let (people, starts) = named
        .into_iter()
        .map(|(name, node)| (Person { name, attributes: node.attributes }, node.start))
        .unzip();
    Ok((people, starts, edges))
}

/// How many rows come before the first edge, and the headings of the header among them.
fn preamble(rows: &[Row]) -> (usize, Vec<String>) {
    let is_numeric = |row: &Row| row.cells.iter().take(2).all(|cell| cell.parse::<f64>().is_ok());
    let headings = |row: &Row| row.cells.iter().map(key).collect::<Vec<_>>();
    // Two people may well be called `a` and `b`, or `npc1` and `npc2`, so only some pairs are a header.
    let is_header = |row: &Row| {
        let headings = headings(row);
        people_columns(&headings)
            .is_some_and(|[first, _]| END_WORDS.contains(&headings[first].trim_end_matches(['_', '1'])))
    };
    let words = rows.iter().position(is_numeric).filter(|&at| at <= 3 && rows[at..].iter().all(is_numeric));
    match rows.iter().take(5).position(is_header).or(words.and_then(|count| count.checked_sub(1))) {
        Some(at) => (at + 1, headings(&rows[at])),
        None => (rows.iter().take_while(|row| row.cells.len() < 2).count(), Vec::new()),
    }
}

/// Rows of two ends, with attributes in further columns or in a dictionary, as networkx writes them.
fn edge_list(name: &str, text: &str) -> Result<(Vec<Node>, Vec<Link>), Problem> {
    let sample = |table: Table<'_>| table.sample().filter(|row| !is_comment(row)).collect::<Vec<Row>>();
    let table = Table::readings(name, text)
        .find(|&table| {
            // The commas of a dictionary do not separate the ends.
            let rows = sample(table);
            usual_width(rows.iter()) >= 2 && !rows.iter().any(|row| row.cell(0).contains(" {'"))
        })
        .unwrap_or(Table::column(name, text));
    let (skipped, headings) = preamble(&sample(table));
    let columns = people_columns(&headings).unwrap_or([0, 1]);

    let (mut nodes, mut links) = (HashMap::default(), Vec::new());
    for row in table.rows().filter(|row| !is_comment(row)).skip(skipped) {
        if columns.iter().any(|&end| row.cell(end).is_empty()) {
            return Err(table.blame(
                &row,
                None,
                Problem::new("this row does not name two people").help("give each edge its two ends"),
            ));
        }
        let (ends, start) = (columns.map(|end| row.cell(end).to_owned()), row.start);
        ends.iter().for_each(|id| _ = nodes.entry(id.clone()).or_insert(start));
        let mut link = Link { ends, start, ..Link::default() };
        if row.cell(2).starts_with('{') {
            let entries = row.cells.iter().skip(2).collect::<Vec<_>>().join(" ");
            let plain = |text: &str| text.trim_matches(['{', '}', '\'', ' ']).to_owned();
            for (key, value) in entries.split(',').filter_map(|entry| entry.split_once(':')) {
                link.set(&plain(key), &plain(value));
            }
        } else {
            for (at, cell) in row.cells.iter().enumerate().filter(|(at, _)| !columns.contains(at)) {
                link.set(headings.get(at).map_or("", String::as_str), cell);
            }
        }
        links.push(link);
    }
    Ok((nodes.into_iter().map(|(id, start)| Node { id, attributes: Vec::new(), start }).collect(), links))
}
