//! GML: keys with values, where a value is a word, a string or a list in brackets.

use super::graph::{Flaw, Link, Node};
use crate::Problem;

const DEEPEST: usize = 64;

/// Each token with its start: a bracket, a word, or a string with its quotes.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with('#') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        let length = match rest.chars().next()? {
            '[' | ']' => 1,
            '"' => rest[1..].find('"').map_or(rest.len(), |end| end + 2),
            _ => rest.find(|c: char| c.is_whitespace() || c == '[' || c == ']').unwrap_or(rest.len()),
        };
        let (start, token) = (text.len() - rest.len(), &rest[..length]);
        rest = &rest[length..];
        Some((start, token))
    })
}

pub(super) fn is_in(text: &str) -> bool {
    let first: Vec<&str> = tokens(text).take(40).map(|token| token.1).collect();
    first.array_windows().any(|[key, value]| key.eq_ignore_ascii_case("graph") && *value == "[")
}

/// A string has XML's entities for what it cannot hold.
fn plain(token: &str) -> String {
    let inner = token.trim_matches('"');
    quick_xml::escape::unescape(inner).map_or_else(|_| inner.to_owned(), Into::into)
}

pub(super) fn read(text: &str) -> Result<(Vec<Node>, Vec<Link>), Flaw> {
    let flaw = |start: usize, what: &str| {
        (start, Problem::new(what).help("save the graph again, or mend this part"))
    };
    let (mut nodes, mut links, mut is_directed) = (Vec::<Node>::new(), Vec::<Link>::new(), false);
    let (mut tokens, mut open) = (tokens(text), Vec::<(usize, String)>::new());
    while let Some((start, key)) = tokens.next() {
        if key == "]" {
            open.pop().ok_or_else(|| flaw(start, "this bracket closes nothing"))?;
            continue;
        }
        let (key, (_, value)) = (
            key.to_lowercase(),
            tokens
                .next()
                .filter(|value| value.1 != "]")
                .ok_or_else(|| flaw(start, "this key has no value"))?,
        );
        let within = if open.len() == 2 { open[1].1.as_str() } else { "" };
        match (open.len(), within, key.as_str(), nodes.last_mut(), links.last_mut()) {
            (DEEPEST, ..) if value == "[" => {
                return Err(flaw(start, &format!("this is nested over {DEEPEST} deep")));
            }
            (depth, ..) if value == "[" => {
                nodes.extend((depth == 1 && key == "node").then(|| Node { start, ..Node::default() }));
                links.extend((depth == 1 && key == "edge").then(|| Link { start, ..Link::default() }));
                open.push((start, key));
            }
            (1, _, "directed", ..) => is_directed = value == "1",
            (_, "node", "id", Some(node), _) => node.id = plain(value),
            (_, "node", _, Some(node), _) => node.attributes.push((key, plain(value))),
            (_, "edge", "source", _, Some(link)) => link.ends[0] = plain(value),
            (_, "edge", "target", _, Some(link)) => link.ends[1] = plain(value),
            (_, "edge", _, _, Some(link)) => link.set(&key, &plain(value)),
            _ => {}
        }
    }
    if let Some(&(start, _)) = open.last() {
        return Err(flaw(start, "this list is never closed"));
    }
    links.iter_mut().for_each(|link| link.is_directed = is_directed);
    Ok((nodes, links))
}
