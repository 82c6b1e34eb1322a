//! Graphs of people, in whichever format: what all the formats have in common.

use foldhash::HashMap;
use townsfolk_graphs::Graph;
use townsfolk_runtime::NpcId;

use super::table::{by_name, number};
use super::trace::Person;
use super::{edge_list, gml, graphml};
use crate::keys::social::Standing;
use crate::keys::values::{Name, as_key};
use crate::{Problem, Roster};

/// How the files of other formats start, and their names.
const OTHERS: [(&str, &str); 5] =
    [("*vertices", "Pajek"), ("*network", "Pajek"), ("<gexf", "GEXF"), ("{\"", "JSON"), ("graph {", "DOT")];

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
    /// A rank of dislike, under a key that is not read.
    pub dislike: Option<String>,
    pub is_directed: bool,
    pub start: usize,
}

impl Link {
    /// Takes one of its attributes. The key of a column with no heading is empty.
    pub fn set(&mut self, key: &str, value: &str) {
        let is_dislike = || {
            value.starts_with(char::is_alphabetic)
                && ["enemy", "unliked", "arch_enemy"].contains(&as_key(value).as_str())
        };
        match key {
            _ if value.is_empty() => {}
            "level" => self.level = Some(value.into()),
            "rank" if value.parse::<f64>().is_err() => _ = self.level.get_or_insert(value.into()),
            _ if is_dislike() => self.dislike = Some(value.into()),
            // As Gephi writes it.
            "type" => self.is_directed |= value.eq_ignore_ascii_case("directed"),
            "" | "weight" | "value" | "sign" | "strength" | "rating" | "score" => {
                self.weight = self.weight.into_iter().chain(number(value)).reduce(f64::min);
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
        let head = text.lines().take(3).map(|line| line.trim().chars().take(12).collect::<String>());
        let format = |line: String| OTHERS.into_iter().find(|other| line.to_lowercase().starts_with(other.0));
        if let Some((_, format)) = { head }.find_map(format) {
            let problem = Problem::new(format_args!("this is {format}, which cannot be read"));
            return Err(problem.from(name).help("save it as GraphML, GML or an edge list"));
        }
        let (nodes, links) = match text.trim_start().starts_with('<') {
            true => graphml::read(&text).map_err(place)?,
            false if gml::is_in(&text) => gml::read(&text).map_err(place)?,
            false => edge_list::read(&name, &text)?,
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
    for (place, (_, node)) in named.iter().enumerate() {
        if numbers.insert(node.id.clone(), place).is_some() {
            return Err((
                node.start,
                Problem::new(format_args!("two nodes have the id `{}`", node.id)).help("rename one"),
            ));
        }
    }
    let edge = |Link { ends: [from, to], level, weight, dislike, is_directed, start }: Link| {
        if let Some(rank) = dislike.filter(|_| level.is_none()) {
            let problem =
                Problem::new(format_args!("`{rank}` would be passed over, and this edge taken for a bond"));
            return Err((start, problem.help("call these values `rank`, as in the header `from,to,rank`")));
        }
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
            Standing::try_from(number(text.trim()).map_or_else(|| text.as_str().into(), toml::Value::from))
                .map_err(|_| {
                    (
                        start,
                        Problem::new(format_args!("`{text}` is not a level"))
                            .help("write a number from -100 to 100, or a rank such as `friend`"),
                    )
                })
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
