//! How an NPC came to believe something, hop by hop.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;
use serde::Serialize;
use townsfolk_scenario::Problem;

use super::{Cascade, Cascades, Node};
use crate::record::logs::TELLINGS;
use crate::words::{clock, count, printable};

/// The most chains that are printed. An NPC may have learnt of a hundred compliments.
const CHAINS: usize = 3;

/// One step on the way to a belief.
#[derive(Clone, Debug, Serialize)]
pub struct Hop {
    /// When.
    pub seconds: f64,
    /// Who told it; nobody for a witness.
    pub speaker: Option<String>,
    /// Who learnt it.
    pub listener: String,
    /// Which version.
    pub fact_id: String,
    /// How that version came to be.
    pub basis: String,
    /// What it says.
    pub text: String,
}

/// Why an NPC believes a fact, or does not.
#[derive(Clone, Debug, Serialize)]
pub struct Provenance {
    /// Who.
    pub npc: String,
    /// What.
    pub fact: String,
    /// For each time that the fact happened and the NPC learnt of it, the way from the source to the NPC. The latest is first.
    pub chains: Vec<Vec<Hop>>,
    /// How often it was told the fact and made something else of that, by the outcome.
    pub otherwise: IndexMap<String, usize>,
    /// When the record begins. What was learnt earlier is not in it.
    pub from_seconds: f64,
}

impl Cascades<'_> {
    /// How `npc` came by the fact that has this name or id.
    pub fn provenance(&self, npc: &str, fact: &str) -> Result<Provenance, Problem> {
        let person = self.folder.find(npc)?;
        let chain = |cascade: &Cascade| {
            let last = cascade.nodes.iter().rfind(|node| node.person == person);
            let back =
                std::iter::successors(last, |node| node.parent.map(|parent| &cascade.nodes[parent as usize]));
            let mut hops: Vec<Hop> = back.map(|node| self.hop(node)).collect();
            hops.reverse();
            last.map(|node| (node.seconds, hops))
        };
        let mut chains: Vec<_> = self.find(fact)?.into_iter().filter_map(chain).collect();
        chains.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut otherwise, columns) = (IndexMap::new(), ["listener", "fact", "fact_id", "outcome"]);
        self.folder.scan(&TELLINGS, &columns, |batch| {
            let [listener, name, id, outcome] = columns.map(|name| batch.text(name));
            let heard =
                batch.rows().filter(|&row| listener(row) == npc && [name(row), id(row)].contains(&fact));
            heard
                .filter(|&row| outcome(row) != "new")
                .for_each(|row| *otherwise.entry(outcome(row).to_owned()).or_default() += 1);
        })?;
        let (chains, from_seconds) =
            (chains.into_iter().map(|chain| chain.1).collect(), self.folder.manifest.from_seconds);
        Ok(Provenance { npc: npc.into(), fact: fact.into(), chains, otherwise, from_seconds })
    }

    /// Each fact that `npc` has learnt of, with how often.
    pub fn learnt(&self, npc: &str) -> Result<IndexMap<String, usize>, Problem> {
        let (person, mut learnt) = (self.folder.find(npc)?, IndexMap::new());
        for cascade in
            self.all.iter().filter(|cascade| cascade.nodes.iter().any(|node| node.person == person))
        {
            *learnt.entry(self.fact(cascade).to_owned()).or_default() += 1;
        }
        Ok(learnt)
    }

    fn hop(&self, node: &Node) -> Hop {
        let version = &self.versions[node.version as usize];
        Hop {
            seconds: node.seconds,
            speaker: node.speaker.map(|speaker| self.name(speaker).into()),
            listener: self.name(node.person).into(),
            fact_id: version.id.clone(),
            basis: version.basis.clone(),
            text: self.text(node.version).into(),
        }
    }
}

fn write_chain(f: &mut Formatter<'_>, chain: &[Hop], is_resumed: bool) -> fmt::Result {
    for (at, hop) in chain.iter().enumerate() {
        let is_new = at == 0 || chain[at - 1].fact_id != hop.fact_id;
        let how = if is_new && hop.basis != "whole" { format!(" ({})", hop.basis) } else { String::new() };
        let text = if is_new { format!(": \"{}\"{how}", hop.text) } else { String::new() };
        let act = match (&hop.speaker, at, hop.basis.as_str()) {
            (None, ..) => format!("{} learns at first hand", hop.listener),
            (Some(speaker), 0, "lie" | "denial") if !is_resumed => {
                format!("{speaker} makes it up, and tells {}", hop.listener)
            }
            (Some(speaker), 0, _) => {
                format!("{speaker}, who had it from before the record, tells {}", hop.listener)
            }
            (Some(speaker), ..) => format!("{speaker} tells {}", hop.listener),
        };
        writeln!(f, "{:>8}  {}", clock(hop.seconds), printable(&(act + &text)))?;
    }
    writeln!(f)
}

impl Display for Provenance {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (npc, fact, is_resumed) = (printable(&self.npc), printable(&self.fact), self.from_seconds > 0.0);
        match self.chains.len() {
            0 if is_resumed => writeln!(
                f,
                "{npc} did not learn of `{fact}` after {}, when this record begins.",
                clock(self.from_seconds)
            )?,
            0 => writeln!(f, "{npc} never came to believe `{fact}`.")?,
            1 => writeln!(f, "How {npc} came to believe `{fact}`:\n")?,
            all => writeln!(f, "{npc} learnt of `{fact}` on {} occasions. The latest:\n", count(all))?,
        }
        self.chains.iter().take(CHAINS).try_for_each(|chain| write_chain(f, chain, is_resumed))?;
        for (outcome, &times) in &self.otherwise {
            let what = match outcome.as_str() {
                "repeat" => "already knew it",
                "doubted" => "did not believe it",
                _ => "had no room for it",
            };
            writeln!(
                f,
                "{npc} {what} at {} other telling{}.",
                count(times),
                if times == 1 { "" } else { "s" }
            )?;
        }
        Ok(())
    }
}
