//! Scenario files that include one another, laid over each other into one table.

use std::ops::Range;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::document::{Document, KeyPath};
use crate::keys::file::FORMAT;
use crate::keys::rules::Texts;
use crate::source::{LARGEST_TEXT, read_text};
use crate::{BUILTINS, Builtin, Problem};

/// The keys that hold lists of entries. An included file's come before those of the file that includes it.
pub(crate) const LISTS: [&str; 10] =
    ["change", "npc", "population", "event", "topic", "place", "junction", "line", "door", "object"];
/// The keys that name files, which are relative to the file that has the key.
const PATHS: [[&str; 2]; 9] = [
    ["space", "map"],
    ["map", "file"],
    ["space", "contacts"],
    ["space", "graph"],
    ["ties", "file"],
    ["sheets", "facts"],
    ["sheets", "topics"],
    ["sheets", "lines"],
    ["population", "file"],
];
const DEEPEST: usize = 16;
const MOST_FILES: usize = 256;

/// One file of a scenario.
pub(crate) struct Layer {
    /// What errors call it.
    pub origin: String,
    pub text: String,
    /// Where it is, unless it is built in or was never a file.
    pub path: Option<PathBuf>,
    /// Which entries of each of the [`LISTS`] are its own.
    pub entries: [Range<usize>; LISTS.len()],
}

impl Layer {
    pub fn new(origin: &str, text: &str, path: Option<PathBuf>) -> Self {
        Self { origin: origin.to_owned(), text: text.to_owned(), path, entries: Default::default() }
    }

    /// Two names for one file have the same.
    fn identity(&self) -> PathBuf {
        self.path
            .as_ref()
            .and_then(|path| path.canonicalize().ok())
            .unwrap_or_else(|| self.origin.clone().into())
    }

    fn folder(&self) -> &Path {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))
    }

    /// The file or else the built-in that this file means by `name`.
    fn find(&self, name: &str) -> Result<Self, Problem> {
        let path = self.folder().join(name);
        let is_built_in = |layer: &Self| {
            layer.path.is_none()
                && Builtin::includable(&layer.origin).is_some_and(|own| own.text == layer.text)
        };
        match Builtin::includable(name) {
            Some(builtin) if !path.is_file() || is_built_in(self) => {
                Ok(Self::new(builtin.name, builtin.text, None))
            }
            None if !path.exists() && !name.contains(['.', '/', '\\']) => {
                let known = [&Builtin::STANDARD, &Builtin::COMBAT]
                    .into_iter()
                    .chain(BUILTINS)
                    .map(|builtin| builtin.name);
                Err(Problem::unknown("file or built-in", name, known))
            }
            _ if !path.is_file() => Err(Problem::new(format_args!("there is no file {}", path.display()))
                .help("paths are relative to the file that has them")),
            _ => Ok(Self::new(&path.display().to_string(), &read_text(&path, LARGEST_TEXT)?, Some(path))),
        }
    }
}

/// The files of a scenario in the order in which they are laid, and the table that they make.
#[derive(Default)]
pub(crate) struct Stack {
    pub layers: Vec<Layer>,
    pub table: Table,
    /// The files that are being read, each included by the one before.
    open: Vec<(PathBuf, String)>,
}

impl Stack {
    /// Lays all that `layer` includes, each file once, and then the layer itself.
    pub fn lay(
        &mut self,
        mut layer: Layer,
        mut table: Table,
        blame: &dyn Fn(&Layer, usize, Problem) -> Problem,
    ) -> Result<(), Problem> {
        let names = table.remove("include").map(Texts::try_from).transpose();
        let names = names.map_err(|_| {
            blame(&layer, 0, Problem::new("bad `include`").help("write a name in quotes, or a list of them"))
        })?;
        self.open.push((layer.identity(), layer.origin.clone()));
        for (at, name) in names.unwrap_or_default().0.iter().enumerate() {
            let inner = layer
                .find(name)
                .and_then(|inner| self.admit(inner))
                .map_err(|problem| blame(&layer, at, problem))?;
            if let Some(inner) = inner {
                let mut table = Document::read(&inner)?;
                if let Some(format) = table.get("format").filter(|format| format.as_integer() != Some(FORMAT))
                {
                    return Err(inner.blame(&KeyPath::of("format"), crate::scenario::unknown_format(format)));
                }
                rebase(&mut table, inner.folder());
                self.lay(inner, table, &blame_include)?;
            }
        }
        self.open.pop();
        for (list, entries) in LISTS.into_iter().zip(&mut layer.entries) {
            let length = |table: &Table| table.get(list).and_then(Value::as_array).map_or(0, Vec::len);
            *entries = length(&self.table)..length(&self.table) + length(&table);
        }
        merge(&mut self.table, table, true);
        self.layers.push(layer);
        Ok(())
    }

    /// `None` for a file that is laid already.
    fn admit(&self, layer: Layer) -> Result<Option<Layer>, Problem> {
        let identity = layer.identity();
        if let Some(start) = self.open.iter().position(|open| open.0 == identity) {
            let chain: Vec<&str> = self.open[start..]
                .iter()
                .map(|open| open.1.as_str())
                .chain([layer.origin.as_str()])
                .collect();
            return Err(Problem::new(format_args!("these files include each other: {}", chain.join(" → ")))
                .help("move what both need to a third file, and include that"));
        }
        if self.open.len() > DEEPEST || self.layers.len() >= MOST_FILES {
            let message = format!("includes can nest {DEEPEST} deep, and take in {MOST_FILES} files");
            return Err(Problem::new(message).help("put some of the files together"));
        }
        Ok(self.layers.iter().all(|laid| laid.identity() != identity).then_some(layer))
    }
}

/// Blames a problem on the `at`th name of a file's `include`, unless it has a place of its own.
pub(crate) fn blame_include(layer: &Layer, at: usize, problem: Problem) -> Problem {
    if problem.has_place() { problem } else { layer.blame(&KeyPath::of("include").join(at), problem) }
}

fn rebase(table: &mut Table, folder: &Path) {
    for [section, key] in PATHS {
        let entries = match table.get_mut(section) {
            Some(Value::Array(entries)) => entries.iter_mut().collect(),
            Some(Value::Table(named)) if section == "map" => named.iter_mut().map(|entry| entry.1).collect(),
            other => Vec::from_iter(other),
        };
        for entry in entries {
            if let Some(Value::String(path)) = entry.get_mut(key) {
                let found = folder.join(&*path);
                *path = std::path::absolute(&found).unwrap_or(found).display().to_string();
            }
        }
    }
}

/// Tables are merged key by key, and anything else is replaced, as is a draw.
pub(crate) fn merge(under: &mut Table, over: Table, is_top: bool) {
    let is_draw = |table: &Table| {
        ["uniform", "normal", "choice"].iter().any(|form| table.get(*form).is_some_and(Value::is_array))
    };
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) if !is_draw(under) && !is_draw(&over) => {
                merge(under, over, false)
            }
            (Some(Value::Array(under)), Value::Array(over)) if is_top && LISTS.contains(&key.as_str()) => {
                under.extend(over)
            }
            (_, value) => drop(under.insert(key, value)),
        }
    }
}
