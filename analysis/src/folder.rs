//! A run's folder, opened for reading. It needs nothing outside itself, and need not be complete.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use arrow_array::Array;
use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;
use townsfolk_agents::Rank;
use townsfolk_graphs::Graph;
use townsfolk_scenario::{NamedGraph, Problem, Scenario};

use crate::Manifest;
use crate::record::SERIES;
use crate::record::manifest::FORMAT;
use crate::record::people::{EDGES, NPCS, TIES};
use crate::table::{Batch, Layout, files_of, scan};

/// Each figure of a series, as its seconds and values.
pub type Series = IndexMap<String, Vec<[f64; 2]>>;

/// The record of a run.
pub struct Folder {
    /// Where it is.
    pub path: PathBuf,
    /// Its `run.json`.
    pub manifest: Manifest,
    /// Its `summary.json`, if the run got that far.
    pub summary: Option<Value>,
    /// Those whom it started with. Their places in this list are their numbers everywhere else.
    pub names: Vec<String>,
    numbers: HashMap<String, u32>,
    traits: BTreeMap<String, Vec<Option<String>>>,
    pub(crate) positions: Vec<Option<[f32; 2]>>,
}

const RESTORE: &str = "restore it, or make the run again from its scenario.toml";

pub(crate) fn unreadable(path: &Path, error: &dyn std::error::Error) -> Problem {
    Problem::new(format_args!("cannot read this file: {error}")).from(path.display()).help(RESTORE)
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Problem> {
    std::fs::read(path)
        .and_then(|bytes| Ok(serde_json::from_slice(&bytes)?))
        .map_err(|error| unreadable(path, &error))
}

impl Folder {
    /// Whether there is a record at `path`.
    pub fn is_at(path: &Path) -> bool {
        path.join("run.json").is_file()
    }

    /// Opens a record.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let refuse = |message: &str, help: &str| Err(Problem::new(message).from(path.display()).help(help));
        if !Self::is_at(path) {
            let message = if path.exists() {
                "this is not a run's folder: it has no run.json"
            } else {
                "there is no such folder"
            };
            return refuse(message, "name a folder that `run` has written, such as one in runs/");
        }
        if read_json::<Value>(&path.join("run.json"))?["format"] != FORMAT {
            return refuse("this run is in a later format", "open it with the release that wrote it");
        }
        let manifest: Manifest = read_json(&path.join("run.json"))?;
        let summary = manifest.complete.then(|| read_json(&path.join("summary.json"))).transpose()?;
        let (names, numbers, traits, positions) = Default::default();
        let mut folder = Self { path: path.to_owned(), manifest, summary, names, numbers, traits, positions };
        for name in ["npcs", "tellings", "ties", "series"].into_iter().filter(|_| folder.manifest.complete) {
            if folder.files(name).is_empty() {
                return refuse(&format!("this run has lost {name}.parquet"), RESTORE);
            }
        }
        scan(path, &NPCS, &[], |batch| folder.enrol(batch))?;
        folder.numbers = folder.names.iter().cloned().zip(0..).collect();
        Ok(folder)
    }

    fn enrol(&mut self, batch: &Batch) {
        let (name, [x, y]) = (batch.text("name"), ["x", "y"].map(|axis| batch.levels(axis)));
        self.names.extend(batch.rows().map(|row| name(row).to_owned()));
        self.positions.extend(batch.rows().map(|row| x.is_valid(row).then(|| [x.value(row), y.value(row)])));
        for (name, values) in batch.as_text(NPCS.1.len()) {
            self.traits.entry(name.to_owned()).or_default().extend(values);
        }
    }

    /// The Parquet file of a table, or its parts if the record is not complete. None if there is no such table.
    pub fn files(&self, table: &str) -> Vec<PathBuf> {
        files_of(&self.path.join(table).with_extension("parquet"))
    }

    pub(crate) fn scan(
        &self,
        layout: &Layout,
        columns: &[&str],
        each: impl FnMut(&Batch),
    ) -> Result<(), Problem> {
        scan(&self.path, layout, columns, each)
    }

    #[inline]
    pub(crate) fn number(&self, name: &str) -> Option<u32> {
        self.numbers.get(name).copied()
    }

    /// The number of the agent called `name`.
    pub fn find(&self, name: &str) -> Result<u32, Problem> {
        self.number(name).ok_or_else(|| Problem::unknown("name", name, self.names.iter().map(String::as_str)))
    }

    /// The description of its scenario in the ODD form.
    pub fn odd(&self) -> Result<String, Problem> {
        let path = self.path.join("odd.md");
        std::fs::read_to_string(&path).map_err(|error| unreadable(&path, &error))
    }

    /// An input of `scenario` that is not as it was when this run read it.
    pub fn changed_input(&self, scenario: &Scenario) -> Option<String> {
        let is_changed =
            |(path, hash): &(String, String)| self.manifest.inputs.get(path).is_some_and(|old| old != hash);
        scenario.inputs().into_iter().find(is_changed).map(|input| input.0)
    }

    /// What to tell a reader if the record is not complete.
    pub fn caveat(&self) -> Option<String> {
        let until = crate::words::clock(self.manifest.to_seconds);
        (!self.manifest.complete).then(|| format!("this record is incomplete: its run was killed, has failed or still goes, and it holds up to {until}"))
    }

    /// The series, with each figure thinned evenly to between `most / 2` and `most` moments, and the last.
    pub fn series(&self, most: usize) -> Result<Series, Problem> {
        let mut all: IndexMap<String, (usize, usize, Vec<[f64; 2]>)> = IndexMap::new();
        self.scan(&SERIES, &[], |batch| {
            let (seconds, measure, values) =
                (batch.numbers("seconds"), batch.text("measure"), batch.numbers("value"));
            for row in batch.rows().filter(|&row| values.is_valid(row)) {
                let (seen, stride, points) = all.entry(measure(row).to_owned()).or_insert((0, 1, Vec::new()));
                // The latest moment is always kept, until another comes.
                if *seen > 0 && (*seen - 1) % *stride != 0 {
                    points.pop();
                }
                if points.len() >= most && *seen % (2 * *stride) == 0 {
                    (*points, *stride) = (points.iter().copied().step_by(2).collect(), 2 * *stride);
                }
                points.push([seconds.value(row), values.value(row)]);
                *seen += 1;
            }
        })?;
        Ok(all.into_iter().map(|(name, (.., points))| (name, points)).collect())
    }

    /// The graph of mutual friends at each of these times at which ties were recorded.
    pub(crate) fn friends(&self, times: &[f64]) -> Result<Vec<Graph>, Problem> {
        let mut arcs = vec![Vec::new(); times.len()];
        let fond = [Rank::Friend, Rank::CloseFriend, Rank::BestFriend].map(Rank::name);
        self.scan(&TIES, &["seconds", "npc", "toward", "rank"], |batch| {
            let ([npc, toward, rank], seconds) =
                (["npc", "toward", "rank"].map(|name| batch.text(name)), batch.numbers("seconds"));
            for row in batch.rows().filter(|&row| fond.contains(&rank(row))) {
                if let Some(at) = times.iter().position(|&time| time == seconds.value(row)) {
                    arcs[at]
                        .extend(self.number(npc(row)).zip(self.number(toward(row))).map(<[u32; 2]>::from));
                }
            }
        })?;
        Ok(arcs.into_par_iter().map(|arcs| Graph::mutual(self.names.len(), arcs)).collect())
    }

    /// The graph of who is ever in contact, if contacts came from a graph or a trace.
    pub(crate) fn contacts(&self) -> Result<Graph, Problem> {
        let mut edges = Vec::new();
        self.scan(&EDGES, &[], |batch| {
            let (one, other) = (batch.text("npc"), batch.text("other"));
            edges.extend(
                batch.rows().filter_map(|row| Some([self.number(one(row))?, self.number(other(row))?])),
            );
        })?;
        Ok(Graph::new(self.names.len(), edges))
    }

    pub(crate) fn named(&self, graph: Graph, edges: &'static str) -> NamedGraph {
        NamedGraph {
            names: self.names.clone(),
            traits: self.traits.clone(),
            graph,
            edges,
            warnings: Vec::new(),
        }
    }
}
