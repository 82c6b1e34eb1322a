//! GraphML. Its nodes' data become traits, and its edges' `level` the level of a tie.

use std::collections::BTreeMap;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::graph::{Flaw, Link, Node};
use crate::Problem;

type Failure = Box<dyn std::error::Error>;

fn attribute(tag: &BytesStart<'_>, name: &str) -> Result<String, Failure> {
    Ok(tag
        .try_get_attribute(name)?
        .map(|found| found.normalized_value(XmlVersion::Implicit1_0))
        .transpose()?
        .unwrap_or_default()
        .into_owned())
}

/// The text inside a tag. One with elements inside holds an editor's drawing instructions, and has none.
fn content(tag: &BytesStart<'_>, reader: &mut Reader<&[u8]>, text: &str) -> Result<Option<String>, Failure> {
    let span = reader.read_to_end(tag.name())?;
    let raw = text[span.start as usize..span.end as usize].trim();
    Ok(match raw.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
        Some(verbatim) => Some(verbatim.into()),
        None if raw.contains('<') => None,
        None => Some(escape::unescape(raw)?.into_owned()),
    })
}

#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    links: Vec<Link>,
    /// The name of each key, by its id.
    keys: BTreeMap<String, String>,
    /// What the last key is for, and its name.
    last_key: [String; 2],
    /// The keys that have a default: what each is for, its name and that value.
    defaults: Vec<[String; 3]>,
    is_directed: bool,
    /// Whether data now belong to the last edge, to the last node, or to neither.
    is_in_edge: Option<bool>,
    is_whole: bool,
}

impl Graph {
    fn defaults_of(&self, element: &str) -> impl Iterator<Item = &[String; 3]> {
        self.defaults
            .iter()
            .filter(move |[of, name, _]| !name.is_empty() && [element, "all", ""].contains(&of.as_str()))
    }

    /// Reads one event, and tells whether there are more.
    fn step(&mut self, reader: &mut Reader<&[u8]>, text: &str, start: usize) -> Result<bool, Failure> {
        let tag = match reader.read_event()? {
            Event::Start(tag) => tag,
            Event::End(tag) => {
                (self.is_in_edge, self.is_whole) = (None, tag.local_name().as_ref() == "graphml");
                return Ok(true);
            }
            event => return Ok(event != Event::Eof),
        };
        match tag.local_name().as_ref() {
            "key" => {
                self.last_key = [attribute(&tag, "for")?, attribute(&tag, "attr.name")?.to_lowercase()];
                self.keys.insert(attribute(&tag, "id")?, self.last_key[1].clone());
            }
            "default" => {
                let [of, name] = self.last_key.clone();
                self.defaults.extend(content(&tag, reader, text)?.map(|value| [of, name, value]));
            }
            "graph" => self.is_directed = attribute(&tag, "edgedefault")? == "directed",
            "node" => {
                let attributes =
                    self.defaults_of("node").map(|[_, key, value]| (key.clone(), value.clone())).collect();
                self.nodes.push(Node { id: attribute(&tag, "id")?, attributes, start });
                self.is_in_edge = Some(false);
            }
            "edge" => {
                let is_directed = attribute(&tag, "directed")?.parse().unwrap_or(self.is_directed);
                let ends = [attribute(&tag, "source")?, attribute(&tag, "target")?];
                let mut link = Link { ends, is_directed, start, ..Link::default() };
                self.defaults_of("edge").for_each(|[_, key, value]| link.set(key, value));
                self.links.push(link);
                self.is_in_edge = Some(true);
            }
            "data" => {
                let key = self.keys.get(&attribute(&tag, "key")?).cloned().unwrap_or_default();
                let Some(value) = content(&tag, reader, text)?.filter(|_| !key.is_empty()) else {
                    return Ok(true);
                };
                match (self.is_in_edge, self.nodes.last_mut(), self.links.last_mut()) {
                    (Some(false), Some(node), _) => {
                        node.attributes.retain(|known| known.0 != key);
                        node.attributes.push((key, value));
                    }
                    (Some(true), _, Some(link)) => link.set(&key, &value),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(true)
    }
}

pub(super) fn read(text: &str) -> Result<(Vec<Node>, Vec<Link>), Flaw> {
    let (mut reader, mut graph) = (Reader::from_str(text), Graph::default());
    reader.config_mut().expand_empty_elements = true;
    let flaw = |start: usize, what: &dyn std::fmt::Display| {
        (
            start,
            Problem::new(format_args!("this is not whole GraphML: {what}"))
                .help("save the graph again, or mend this part"),
        )
    };
    loop {
        let start = reader.buffer_position() as usize;
        match graph.step(&mut reader, text, start) {
            Ok(true) => {}
            Ok(false) if graph.is_whole => return Ok((graph.nodes, graph.links)),
            Ok(false) => return Err(flaw(start, &"it does not end with </graphml>")),
            Err(error) => return Err(flaw(start, &error)),
        }
    }
}
