//! Cascades: for each thing that happened, the tree of who told whom, with all its versions.

mod belief;
mod figures;

use foldhash::HashMap;
use indexmap::IndexMap;
use townsfolk_scenario::Problem;

pub use self::belief::{Hop, Provenance};
pub use self::figures::{Account, Branch, Detail, Figures, Overview};
use crate::Folder;
use crate::record::logs::TELLINGS;

/// One account of what happened.
pub(crate) struct Version {
    pub id: String,
    pub basis: String,
    pub account: String,
    parent: Option<u32>,
    /// The number of its fact's name.
    fact: u32,
}

/// One who learnt a fact. One who forgets it and learns it anew has two.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub seconds: f64,
    pub person: u32,
    pub speaker: Option<u32>,
    /// The node at which the speaker learnt it, unless that is not in the record.
    pub parent: Option<u32>,
    pub depth: u32,
    pub version: u32,
    pub is_first: bool,
}

/// All who learnt any version of one fact, in order of time.
pub(crate) struct Cascade {
    /// The version that all others come from.
    pub root: u32,
    pub nodes: Vec<Node>,
    pub repeated: usize,
}

/// The cascades of a run.
pub struct Cascades<'a> {
    folder: &'a Folder,
    /// Those who were spawned, and are numbered after the folder's names.
    newcomers: IndexMap<String, ()>,
    facts: IndexMap<String, ()>,
    pub(crate) versions: Vec<Version>,
    /// In order of their first tellings.
    pub(crate) all: Vec<Cascade>,
}

fn intern(known: &mut IndexMap<String, ()>, name: &str) -> u32 {
    known.get_index_of(name).unwrap_or_else(|| known.insert_full(name.to_owned(), ()).0) as u32
}

impl<'a> Cascades<'a> {
    /// Reads those whose fact has a name that is `wanted`.
    pub fn read(folder: &'a Folder, wanted: impl Fn(&str) -> bool) -> Result<Self, Problem> {
        let (newcomers, facts, versions, all) = Default::default();
        let mut cascades = Self { folder, newcomers, facts, versions, all };
        let (mut numbers, mut nodes, mut repeats) =
            (HashMap::<String, u32>::default(), Vec::new(), Vec::new());
        let texts = ["speaker", "listener", "fact", "outcome", "fact_id", "basis", "version_of", "account"];
        folder.scan(&TELLINGS, &[&texts[..], &["seconds", "hops"]].concat(), |batch| {
            let [speaker, listener, fact, outcome, id, basis, version_of, account] =
                texts.map(|name| batch.text(name));
            let (seconds, hops) = (batch.numbers("seconds"), batch.counts("hops"));
            for row in batch.rows().filter(|&row| wanted(fact(row))) {
                let mut number = |id: &str, versions: &mut Vec<Version>, facts: &mut IndexMap<String, ()>| {
                    numbers.get(id).copied().unwrap_or_else(|| {
                        let (basis, account, fact) = (String::new(), String::new(), intern(facts, fact(row)));
                        versions.push(Version { id: id.to_owned(), basis, account, parent: None, fact });
                        *numbers.entry(id.to_owned()).or_insert(versions.len() as u32 - 1)
                    })
                };
                let Self { versions, facts, .. } = &mut cascades;
                let version = number(id(row), versions, facts);
                if versions[version as usize].basis.is_empty() {
                    let parent = Some(version_of(row))
                        .filter(|id| !id.is_empty())
                        .map(|id| number(id, versions, facts));
                    let own = &mut versions[version as usize];
                    (own.basis, own.account, own.parent) = (basis(row).into(), account(row).into(), parent);
                }
                repeats.resize(versions.len(), 0);
                repeats[version as usize] += usize::from(outcome(row) == "repeat");
                if outcome(row) == "new" {
                    let speaker =
                        Some(speaker(row)).filter(|name| !name.is_empty()).map(|name| cascades.person(name));
                    let (seconds, person, depth) =
                        (seconds.value(row), cascades.person(listener(row)), hops.value(row) as u32);
                    nodes.push(Node {
                        seconds,
                        person,
                        speaker,
                        parent: None,
                        depth,
                        version,
                        is_first: true,
                    });
                }
            }
        })?;
        cascades.grow(nodes, &repeats);
        Ok(cascades)
    }

    /// Reads at least those of the fact that has this name or id.
    pub fn about(folder: &'a Folder, fact: &str) -> Result<Self, Problem> {
        Self::read(folder, |name| name == fact || !folder.manifest.events.contains_key(fact))
    }

    fn person(&mut self, name: &str) -> u32 {
        self.folder
            .number(name)
            .unwrap_or_else(|| self.folder.names.len() as u32 + intern(&mut self.newcomers, name))
    }

    pub(crate) fn name(&self, person: u32) -> &str {
        let newcomer =
            || self.newcomers.get_index(person as usize - self.folder.names.len()).map_or("", |one| one.0);
        self.folder.names.get(person as usize).map_or_else(newcomer, String::as_str)
    }

    /// The name of a cascade's fact.
    pub(crate) fn fact(&self, cascade: &Cascade) -> &str {
        self.facts.get_index(self.versions[cascade.root as usize].fact as usize).map_or("", |fact| fact.0)
    }

    /// What a version says.
    pub(crate) fn text(&self, version: u32) -> &str {
        let Version { account, fact, .. } = &self.versions[version as usize];
        let name = self.facts.get_index(*fact as usize).map_or("", |fact| fact.0);
        if account.is_empty() {
            self.folder.manifest.events.get(name).map_or(name, String::as_str)
        } else {
            account
        }
    }

    fn grow(&mut self, nodes: Vec<Node>, repeats: &[usize]) {
        let root = |version: u32| {
            let line =
                std::iter::successors(Some(version), |&version| self.versions[version as usize].parent);
            line.take(self.versions.len()).last().unwrap_or(version)
        };
        let roots: Vec<u32> = (0..self.versions.len() as u32).map(root).collect();
        let (mut places, mut latest) = (vec![None; roots.len()], HashMap::<(u32, u32), u32>::default());
        for mut node in nodes {
            let root = roots[node.version as usize];
            let place = *places[root as usize].get_or_insert_with(|| {
                self.all.push(Cascade { root, nodes: Vec::new(), repeated: 0 });
                self.all.len() - 1
            });
            let tree = &mut self.all[place].nodes;
            node.parent = node.speaker.and_then(|speaker| latest.get(&(root, speaker)).copied());
            node.depth = node.parent.map_or(node.depth, |parent| tree[parent as usize].depth + 1);
            node.is_first = latest.insert((root, node.person), tree.len() as u32).is_none();
            tree.push(node);
        }
        for (place, repeats) in
            roots.iter().zip(repeats).filter_map(|(&root, repeats)| Some((places[root as usize]?, repeats)))
        {
            self.all[place].repeated += repeats;
        }
    }

    /// The cascades of the fact that has this name, or the one that has a version of this id; the largest first.
    pub(crate) fn find(&self, fact: &str) -> Result<Vec<&Cascade>, Problem> {
        let has_id = |cascade: &Cascade| {
            cascade
                .nodes
                .iter()
                .map(|node| node.version)
                .chain([cascade.root])
                .any(|at| self.versions[at as usize].id == fact)
        };
        let mut found: Vec<&Cascade> =
            self.all.iter().filter(|cascade| self.fact(cascade) == fact || has_id(cascade)).collect();
        found.sort_by_key(|cascade| std::cmp::Reverse(cascade.nodes.len()));
        match found.is_empty() {
            true if self.folder.manifest.events.contains_key(fact)
                && self.folder.manifest.from_seconds > 0.0 =>
            {
                let from = crate::words::clock(self.folder.manifest.from_seconds);
                Err(Problem::new(format_args!(
                    "this record starts at {from}, and nobody learnt of `{fact}` after that"
                ))
                .help("ask the run that it goes on from, or run its scenario.toml from the start"))
            }
            true if self.folder.manifest.events.contains_key(fact) => {
                Err(Problem::new(format_args!("nobody learnt of `{fact}` in this run"))
                    .help("`cascades RUN` lists what did spread"))
            }
            true => Err(Problem::unknown(
                "fact",
                fact,
                self.folder.manifest.events.keys().chain(self.facts.keys()).map(String::as_str),
            )),
            false => Ok(found),
        }
    }
}

impl Cascade {
    pub fn reached(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_first).count()
    }
}
