//! Values that replace those of a scenario.

use std::str::FromStr;

use toml::{Table, Value};

use crate::Problem;
use crate::document::{KeyPath, RULES};
use crate::include::{LISTS, merge};
use crate::problem::slip_for;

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
    pub(crate) origin: String,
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
