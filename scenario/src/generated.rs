//! From the table `[graph]` to the edges among a roster.

use indexmap::IndexSet;
use toml::{Table, Value};
use townsfolk_graphs::generate;
use townsfolk_runtime::{Graph, Mixture, Network, NpcId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::document::{Fault, KeyPath};
use crate::keys::baselines::{GraphKeys, Topology};
use crate::keys::file::File;
use crate::{Problem, Roster};

/// The trait that says which block an agent was dealt to.
const BLOCK: &str = "block";
const MOST_EDGES: u64 = 200_000_000;
const MOST_BLOCKS: u32 = 10_000;

/// A seed for one purpose, so that no two draw the same numbers.
pub(crate) fn stream(seed: u64, purpose: &str) -> u64 {
    xxh3_64_with_seed(purpose.as_bytes(), seed)
}

/// Gives everyone the trait `block`, if the graph asks for blocks and names no trait.
pub(crate) fn add_blocks(file: &File, written: &mut Table) {
    let Some(keys) = file.graph.as_ref().filter(|keys| keys.model == Topology::Blocks && keys.by.is_none())
    else {
        return;
    };
    if !written.contains_key("npc") {
        written.entry("population").or_insert(vec![Table::new()].into());
    }
    let blocks: Vec<String> =
        (1..=keys.blocks.0.min(MOST_BLOCKS)).map(|block| format!("block {block}")).collect();
    let lists = written.iter_mut().filter(|(key, _)| ["npc", "population"].contains(&key.as_str()));
    for entry in lists.filter_map(|(_, list)| list.as_array_mut()).flatten().filter_map(Value::as_table_mut) {
        if let Value::Table(traits) = entry.entry("traits").or_insert(Table::new().into()) {
            traits.insert(BLOCK.into(), blocks.clone().into());
        }
    }
}

fn check(keys: &GraphKeys, people: u32) -> Result<(), Fault> {
    let (path, degree) = (KeyPath::of("graph.degree"), keys.degree.0);
    if degree % 2 == 1 && matches!(keys.model, Topology::SmallWorld | Topology::ScaleFree) {
        return Err(path.refuse("this model has no odd degree", format_args!("write {}", degree + 1)));
    }
    if degree >= people && keys.model != Topology::WellMixed {
        return Err(
            path.refuse(format_args!("{people} agents cannot have {degree} neighbours each"), "lower it")
        );
    }
    if u64::from(degree) * u64::from(people) / 2 > MOST_EDGES {
        return Err(path.refuse(format_args!("this is over the limit of {MOST_EDGES} edges"), "lower it"));
    }
    if keys.blocks.0 > MOST_BLOCKS {
        return Err(
            KeyPath::of("graph.blocks").refuse(format_args!("this is over {MOST_BLOCKS} blocks"), "lower it")
        );
    }
    Ok(())
}

/// Refuses blocks so small that they would lose over a fiftieth of the edges.
fn check_blocks(labels: &[u32], keys: &GraphKeys) -> Result<(), Fault> {
    let (mut sizes, degree) = (vec![0.0; labels.len()], f64::from(keys.degree.0));
    labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
    let within = degree * (1.0 - keys.mixing.0);
    let lost: f64 = sizes.iter().map(|size| size * f64::max(within - (size - 1.0), 0.0)).sum();
    if lost > 0.02 * degree * labels.len() as f64 {
        let message =
            format!("these blocks are too small for each agent to have {within:.1} neighbours in its own");
        return Err(KeyPath::of("graph.degree")
            .refuse(message, "lower `degree`, raise `mixing`, or take fewer blocks"));
    }
    Ok(())
}

pub(crate) fn pairs(keys: &GraphKeys, roster: &Roster, seed: u64) -> Result<Vec<[NpcId; 2]>, Fault> {
    check(keys, roster.size())?;
    let ids: Vec<NpcId> = roster.agents().map(|agent| agent.0).collect();
    let (degree, seed) = (keys.degree.0, stream(seed, "graph"));
    let graph = match keys.model {
        Topology::SmallWorld => generate::small_world(roster.size(), degree / 2, keys.rewire.0, seed),
        Topology::ScaleFree => generate::scale_free(roster.size(), degree / 2, seed),
        Topology::Random => generate::blocks(&vec![0; ids.len()], degree.into(), 0.0, seed),
        Topology::Blocks => {
            let (name, mut values) = (keys.by.as_ref().map_or(BLOCK, |name| &name.0), IndexSet::new());
            if !roster.trait_names().contains(name) {
                return Err(KeyPath::of("graph.by").blame(Problem::unknown(
                    "trait",
                    name,
                    roster.trait_names(),
                )));
            }
            let labels: Vec<u32> =
                ids.iter().map(|&id| values.insert_full(roster.trait_of(id, name)).0 as u32).collect();
            check_blocks(&labels, keys)?;
            generate::blocks(&labels, degree.into(), keys.mixing.0, seed)
        }
        Topology::WellMixed => {
            let help = "choose another `model`, or let it give contacts";
            return Err(
                KeyPath::of("graph.gives").refuse("a well-mixed population has no edges to be ties", help)
            );
        }
    };
    Ok(graph.edges().map(|ends| ends.map(|end| ids[end as usize])).collect())
}

pub(crate) fn network(keys: &GraphKeys, roster: &Roster, seed: u64) -> Result<Network, Fault> {
    if keys.model == Topology::WellMixed {
        check(keys, roster.size())?;
        return Ok(Network::Mixture(
            Mixture::new(roster.agents().map(|agent| agent.0).collect(), keys.degree.0).into(),
        ));
    }
    Ok(Network::Graph(Graph::new(pairs(keys, roster, seed)?.into_iter().map(Into::into)).into()))
}
