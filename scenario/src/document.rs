//! A scenario as a tree of TOML values, with the overrides applied, and the way back from a value
//! to the place that it came from.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};
use toml::{Spanned, Table, Value};

use crate::Problem;
use crate::include::{LISTS, Layer, Stack, blame_include, merge};
use crate::problem::slip_for;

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

/// A value that replaces one in a scenario, as `--set KEY=VALUE` does.
///
/// The key is dotted. An entry of `npc`, `population` or `event` is picked by its name or its
/// index from 0, and needs neither if it is the only one. An empty text removes the key. A table
/// that is given for one at the top, such as `spread`, is merged into it.
#[derive(Clone, Debug)]
pub struct Override {
    key: String,
    value: Value,
    /// What errors call it.
    origin: String,
}

impl Override {
    /// Sets `key` to `value`.
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        let value = value.into();
        Self { origin: format!("--set {key}={value}"), key: key.to_owned(), value }
    }

    /// The same, blamed on `origin` if it is bad.
    pub fn from(self, origin: String) -> Self {
        Self { origin, ..self }
    }

    /// Text as the value of a key. What is not TOML is taken as a string, so `20m` needs no quotes.
    pub fn read(text: &str) -> Value {
        text.trim().parse().unwrap_or_else(|_| Value::from(text.trim()))
    }

    /// The key that it sets.
    pub fn key(&self) -> &str {
        self.key.trim()
    }

    /// The value that it gives.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Applies it, and returns the path that it set.
    pub(crate) fn apply(&self, root: &mut Value) -> Result<KeyPath, Problem> {
        let key = self.key.replace('[', ".").replace(']', "");
        let mut steps: Vec<&str> = key.split('.').map(str::trim).rev().collect();
        if steps.len() > 8 {
            return Err(Problem::new("this key is nested deeper than any in a scenario"));
        }
        let (mut value, mut path) = (root, KeyPath::default());
        while let Some(step) = steps.pop() {
            (value, path) = match value {
                Value::Array(entries) => {
                    let index = entry(entries, step, &path, !steps.is_empty())?;
                    steps.extend(index.is_none().then_some(step));
                    (&mut entries[index.unwrap_or(0)], path.join(index.unwrap_or(0)))
                }
                Value::Table(table) if steps.is_empty() && self.value.as_str() == Some("") => {
                    let help = "give it a value; with none, a key that is set is removed";
                    let absent = || Problem::new(format_args!("`{}` is not set", path.join(step))).help(help);
                    return table.remove(step).map(|_| path.join(step)).ok_or_else(absent);
                }
                Value::Table(table) => {
                    if is_named_by_user(&path)
                        && !table.contains_key(step)
                        && let Some(meant) = slip_for(step, table.keys().map(String::as_str))
                    {
                        return Err(Problem::new(format_args!("`{path}` has no `{step}`"))
                            .help(format!("did you mean `{meant}`? If not, declare it in the file")));
                    }
                    let is_list = path.0.is_empty() && LISTS.contains(&step);
                    let empty =
                        if is_list { Value::Array(vec![Table::new().into()]) } else { Table::new().into() };
                    (table.entry(step).or_insert(empty), path.join(step))
                }
                _ => {
                    return Err(Problem::new(format_args!("`{path}` has no keys"))
                        .help(format!("set `{path}` whole")));
                }
            };
        }
        match (value, self.value.clone()) {
            (Value::Table(under), Value::Table(over)) if path.0.len() == 1 && path.0[0] != "stop" => {
                merge(under, over, false)
            }
            (value, new) => *value = new,
        }
        Ok(path)
    }
}

/// Whether the keys of this table are names of the user's own, which no schema can check.
fn is_named_by_user(path: &KeyPath) -> bool {
    let declares = |table: &str| RULES.contains(&table) || ["measure", "cue", "map"].contains(&table);
    match &path.0[..] {
        [table] => declares(table),
        [table, _, terms] => declares(table) && ["desire", "response", "when"].contains(&terms.as_str()),
        _ => false,
    }
}

/// The index that `step` picks, or `None` if it is a key of the only entry.
fn entry(entries: &[Value], step: &str, path: &KeyPath, has_more: bool) -> Result<Option<usize>, Problem> {
    let names: Vec<Option<&str>> = entries.iter().map(|entry| entry.get("name")?.as_str()).collect();
    let named = names.iter().position(|&name| name == Some(step));
    match named.or(step.parse().ok().filter(|&index| index < entries.len())) {
        Some(index) => Ok(Some(index)),
        None if entries.len() == 1 && entries[0].is_table() && step.parse::<usize>().is_err() => Ok(None),
        None if has_more && names.iter().any(Option::is_some) => {
            Err(Problem::unknown(&format!("`{path}` entry"), step, names.into_iter().flatten()))
        }
        None => {
            Err(Problem::new(format_args!("`{path}` has {} entries, and none is `{step}`", entries.len()))
                .help(format_args!("pick one by its name or its index from 0, as in `{path}.0`")))
        }
    }
}

impl FromStr for Override {
    type Err = String;

    /// Reads `KEY=VALUE`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (key, value) = text.split_once('=').ok_or("write KEY=VALUE, as in space.contact_radius=3")?;
        Ok(Self::new(key, Self::read(value)).from(format!("--set {text}")))
    }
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
            overrides.iter().partition(|set| set.key.trim() == "include");
        table.extend(includes.last().map(|set| ("include".to_owned(), set.value.clone())));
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
