//! A scenario as a tree of TOML values, with the overrides applied, and the way back from a value
//! to the place that it came from.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::include::{LISTS, Layer, Stack, blame_include};
use crate::{Override, Problem};

/// The tables of a designer's rules.
pub(crate) const RULES: [&str; 12] = [
    "parameters",
    "personality",
    "status",
    "network",
    "relationship",
    "item",
    "deed",
    "exchange",
    "norm",
    "trigger",
    "goal",
    "action",
];

/// The keys and indexes that lead to a value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct KeyPath(pub Vec<String>);

impl KeyPath {
    pub fn of(dotted: &str) -> Self {
        Self(dotted.split('.').map(str::to_owned).collect())
    }

    pub fn join(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    /// A problem with the value here.
    pub fn blame(&self, problem: Problem) -> Fault {
        Fault { path: self.clone(), at_key: false, problem }
    }

    pub fn refuse(&self, message: impl fmt::Display, help: impl fmt::Display) -> Fault {
        self.blame(Problem::new(message).help(help))
    }
}

impl fmt::Display for KeyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("."))
    }
}

/// A problem whose place is still a path, unless the problem names another file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub path: KeyPath,
    pub at_key: bool,
    pub problem: Problem,
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        KeyPath::default().blame(problem)
    }
}

/// Reads the table at `path` into its type.
pub(crate) fn typed<T: DeserializeOwned>(table: Table, path: &KeyPath) -> Result<T, Fault> {
    serde_path_to_error::deserialize(Value::Table(table)).map_err(|error| {
        let path = error.path().iter().fold(path.clone(), |path, step| match step {
            serde_path_to_error::Segment::Seq { index } => path.join(index),
            step => path.join(step),
        });
        let key =
            path.0.iter().rfind(|step| step.parse::<usize>().is_err()).map_or("scenario", String::as_str);
        let message = error.inner().message();
        // serde lists an enum's names between backticks, after the one that it does not know.
        let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
        if let (true, [unknown, known @ ..]) = (message.starts_with("unknown variant"), &names[..]) {
            return path.blame(Problem::unknown(key, unknown, known.iter().copied()));
        }
        let message = match message.trim_end().ends_with("expected a map") {
            true => "this must be a table; write names with their values, as in { wood = 100, rock = 10 }",
            false => message,
        };
        // Our own types say "what is wrong; what to write".
        let (message, help) = message.split_once("; ").unwrap_or((message, "`schema` describes every key"));
        path.refuse(format_args!("bad `{key}`: {}", message.trim_end()), help.trim_end())
    })
}

/// The likeliest fix for the line in which a text stops being TOML.
fn syntax_help(text: &str, at: usize) -> &'static str {
    let before = text[..text.floor_char_boundary(at)].rfind('\n').map_or(0, |end| end + 1);
    let line = text[before..].lines().next().unwrap_or_default();
    if !text.contains('=') {
        "a scenario is lines of `key = value`; one names a trace in `space.contacts`, or a cast in a population's `file`"
    } else if line.contains(['“', '”', '‘', '’', '\u{A0}']) {
        "use straight quotes and plain spaces; a word processor puts in others"
    } else if line.contains('\\') {
        "write a path with forward slashes, or in single quotes"
    } else {
        "each key comes once, as `key = value`, and text and times go in quotes: time = \"5s\""
    }
}

pub(crate) struct Document {
    /// The scenario's own file is the last.
    layers: Vec<Layer>,
    overridden: Vec<(KeyPath, String)>,
}

impl Layer {
    /// How far along a path this file goes, and the bytes of the problem there.
    fn follow(&self, path: &[String], at_key: bool, problem: &Problem) -> (usize, Option<Range<usize>>) {
        let Ok(root) = DeTable::parse(&self.text) else { return (0, None) };
        let root = Spanned::new(0..0, DeValue::Table(root.into_inner()));
        let (mut value, mut span, mut depth) = (&root, None, 0);
        for step in path {
            let found = match value.get_ref() {
                DeValue::Table(table) => {
                    table.iter().find(|(key, _)| key.get_ref() == step).map(|(k, v)| (k.span(), v))
                }
                DeValue::Array(list) => {
                    step.parse().ok().and_then(|at: usize| list.get(at)).map(|v| (v.span(), v))
                }
                _ => None,
            };
            let Some((key, inner)) = found else { break };
            (value, span, depth) = (inner, Some(if at_key { key } else { inner.span() }), depth + 1);
        }
        // A string with escapes in it is blamed whole.
        let start = value.get_ref().as_str().and_then(|text| self.text[value.span()].find(text));
        (depth, start.and_then(|start| problem.part(value.span().start + start)).or(span))
    }

    /// The path in this file of what has `path` in the whole scenario, unless it is another's entry.
    fn own_path(&self, path: &KeyPath) -> Option<Vec<String>> {
        let mut own = path.0.clone();
        if let [list, index, ..] = &mut own[..]
            && let Some((list, at)) = LISTS.iter().position(|known| known == list).zip(index.parse().ok())
        {
            *index = self.entries[list].contains(&at).then(|| at - self.entries[list].start)?.to_string();
        }
        Some(own)
    }

    fn place(&self, span: Option<Range<usize>>, problem: Problem) -> Problem {
        match span {
            Some(span) => problem.at(&self.origin, &self.text, span),
            None => problem.from(&self.origin),
        }
    }

    /// Blames a problem on a value of this file.
    pub fn blame(&self, path: &KeyPath, problem: Problem) -> Problem {
        self.place(self.follow(&path.0, false, &problem).1, problem)
    }
}

impl Document {
    /// The table of one file.
    pub fn read(Layer { origin, text, .. }: &Layer) -> Result<Table, Problem> {
        text.parse().map_err(|error: toml::de::Error| {
            let problem = Problem::new(format_args!("this is not valid TOML: {}", error.message()));
            let span = error.span().unwrap_or(0..0);
            problem.at(origin, text, span.clone()).help(syntax_help(text, span.start))
        })
    }

    /// Reads a file with all that it includes, and applies the overrides.
    pub fn parse(own: Layer, overrides: &[Override]) -> Result<(Self, Table), Problem> {
        let (mut table, mut stack) = (Self::read(&own)?, Stack::default());
        let (includes, overrides): (Vec<_>, Vec<_>) =
            overrides.iter().partition(|set| set.key() == "include");
        table.extend(includes.last().map(|set| ("include".to_owned(), set.value().clone())));
        stack.lay(own, table, &|layer, at, problem| match includes.last() {
            Some(set) if !problem.has_place() => problem.from(&set.origin),
            _ => blame_include(layer, at, problem),
        })?;
        let mut root = Value::Table(stack.table);
        let apply = |set: &Override| match set.apply(&mut root) {
            Ok(path) if path.0[0] == "include" => {
                Err(Problem::new("`include` can only be set whole").from(&set.origin))
            }
            Ok(path) => Ok((path, set.origin.clone())),
            Err(problem) => Err(problem.from(&set.origin)),
        };
        let overridden = overrides.into_iter().map(apply).collect::<Result<_, _>>()?;
        let Value::Table(table) = root else { unreachable!("an override has at least one step") };
        Ok((Self { layers: stack.layers, overridden }, table))
    }

    /// The files that it was read from.
    pub fn files(&self) -> Vec<PathBuf> {
        self.layers.iter().filter_map(|layer| layer.path.clone()).collect()
    }

    /// Gives a fault its place: the override that set the value, or else the last file that goes
    /// furthest along the path.
    pub fn locate(&self, Fault { path, at_key, problem }: Fault) -> Problem {
        let Some(own) = self.layers.last().filter(|_| !problem.has_place()) else { return problem };
        let found = self
            .layers
            .iter()
            .filter_map(|layer| Some((layer.follow(&layer.own_path(&path)?, at_key, &problem), layer)));
        let ((depth, span), layer) = found.max_by_key(|((depth, _), _)| *depth).unwrap_or(((0, None), own));
        let is_cause = |set: &KeyPath| {
            path.0.starts_with(&set.0) || (depth < path.0.len() && set.0.starts_with(&path.0))
        };
        match self.overridden.iter().rfind(|(set, _)| is_cause(set)) {
            Some((_, origin)) => problem.from(origin),
            None => layer.place(span, problem),
        }
    }
}
