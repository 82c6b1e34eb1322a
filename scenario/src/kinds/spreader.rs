//! The spreader's rules and its sources, from the table `[spread]`.

use std::cmp::Reverse;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use townsfolk_agents::{Contagion, Counters, Spread, Spreader};
use townsfolk_graphs::{Graph, Partition};
use townsfolk_runtime::{Network, Rng};

use super::{NpcKeys, SPREADER};
use crate::document::{Fault, KeyPath};
use crate::generated::stream;
use crate::keys::baselines::{Model, Seeding, SpreadKeys, Tell};
use crate::keys::values::Name;
use crate::{Birth, Draw, Kind, NoKeys, Problem, Town};

/// The name of the spreaders' fact.
pub(crate) const RUMOR: &str = "rumor";

/// How many bodies one notices in a tick, unless the scenario says.
const CROWD: usize = 32;

fn tells_all(keys: &SpreadKeys) -> bool {
    keys.tell.map_or(keys.model != Some(Model::MakiThompson), |tell| tell == Tell::All)
}

/// A fair sample of a crowd serves one who picks a partner. It would slow a contagion that reaches every contact.
pub(crate) fn crowd(town: &Town) -> usize {
    let spreaders = town.roster.count(SPREADER) as usize;
    let usual = if town.file.spread.as_ref().is_none_or(tells_all) { spreaders.max(CROWD) } else { CROWD };
    town.file.space.crowd.map_or(usual, |crowd| crowd.0 as usize)
}

fn contagion(keys: &SpreadKeys, town: &Town) -> Contagion {
    match keys.model.unwrap_or(Model::Si) {
        Model::Si => Contagion::Lasting,
        Model::Sir => {
            let by_time = keys.lasts.map(|lasts| 1.0 / lasts.in_ticks(town.clock).max(1.0));
            Contagion::Recovery(by_time.or(keys.recovery.map(|chance| chance.0)).unwrap_or(0.1))
        }
        Model::MakiThompson => Contagion::Stifling(keys.stifling.map_or(1.0, |chance| chance.0 as f32)),
        Model::Threshold => {
            let shares = keys.threshold.clone().unwrap_or(Draw::fixed(0.25));
            let mut rng = Rng::seed_from_u64(stream(town.seed(), "thresholds"));
            Contagion::Threshold((0..town.roster.count(SPREADER)).map(|_| shares.draw(&mut rng)).collect())
        }
    }
}

impl Kind for Spreader {
    /// It ignores them, so that any scenario becomes its own baseline by gaining a `[spread]`.
    type Keys = NpcKeys;
    type Settings = NoKeys;

    fn rules(_: NoKeys, town: &Town) -> Result<Spread, Problem> {
        let default = SpreadKeys::default();
        let keys = town.file.spread.as_ref().unwrap_or(&default);
        Ok(Spread {
            contagion: contagion(keys, town),
            chance: keys.chance.0 as f32,
            tell_all: tells_all(keys),
            counters: Counters::new(RUMOR),
        })
    }

    fn create(_: &NpcKeys, _: &Spread, birth: &mut Birth<'_>) -> Self {
        Self::new(birth.town.sources.binary_search(&birth.id.index()).is_ok())
    }
}

/// A key of another model would do nothing, and its writer has most likely forgotten `model`.
fn check(keys: &SpreadKeys, town: &Town) -> Result<(), Fault> {
    let path = KeyPath::of("spread");
    let owned = [
        ("recovery", keys.recovery.is_some(), "sir"),
        ("lasts", keys.lasts.is_some(), "sir"),
        ("stifling", keys.stifling.is_some(), "maki-thompson"),
        ("threshold", keys.threshold.is_some(), "threshold"),
    ];
    if let Some((key, _, model)) = owned.into_iter().find(|key| key.1 && keys.model.is_none()) {
        return Err(path
            .join(key)
            .refuse(format_args!("`{key}` is for another model"), format_args!("add model = \"{model}\"")));
    }
    let is_traced = matches!(town.network, Some(Network::Trace(_)));
    if is_traced && keys.model == Some(Model::Sir) && keys.recovery.is_none() && keys.lasts.is_none() {
        let message =
            "on a trace, the usual chance of recovery would end each case within ten of its short ticks";
        return Err(path.join("model").refuse(message, "say how long a case lasts, as in lasts = \"2h\""));
    }
    let rivals = [
        (["recovery", "lasts"], keys.recovery.is_some() && keys.lasts.is_some()),
        (["share", "count"], keys.share.is_some() && keys.count.is_some()),
    ];
    rivals.into_iter().find(|pair| pair.1).map_or(Ok(()), |([one, other], _)| {
        Err(path.join(other).refuse(
            format_args!("`{one}` and `{other}` say the same thing"),
            format_args!("keep one; `--set spread.{one}=` removes that key"),
        ))
    })
}

/// The indexes of the spreaders who know the rumor at the start, in order.
pub(crate) fn sources(town: &Town) -> Result<Vec<u32>, Fault> {
    let default = SpreadKeys::default();
    let (keys, roster) = (town.file.spread.as_ref().unwrap_or(&default), &town.roster);
    check(keys, town)?;
    let named = keys.sources.iter().flat_map(|names| &names.0).enumerate();
    let index = |(at, name): (usize, &Name)| {
        let found = roster.find_of_kind(&name.0, SPREADER);
        found.map(|id| id.index()).map_err(|problem| KeyPath::of("spread.sources").join(at).blame(problem))
    };
    let mut sources: Vec<u32> = named.map(index).collect::<Result<_, _>>()?;
    let (all, mut rng) = (roster.count(SPREADER) as usize, Rng::seed_from_u64(town.seed()));
    let wanted = match (keys.share, keys.count) {
        // A share above 0 always informs someone, or a small population would show nothing.
        (Some(share), _) => ((share.0 * all as f64).round() as usize).max(usize::from(share.0 > 0.0)),
        (_, Some(count)) => count.0 as usize,
        _ => usize::from(keys.sources.is_none()),
    };
    sources.sort_unstable();
    sources.dedup();
    let is_free = |index: &u32| sources.binary_search(index).is_err();
    let others: Vec<u32> = match keys.seeding {
        Seeding::Random => {
            let drawn = rand::seq::index::sample(&mut rng, all, (wanted + sources.len()).min(all));
            drawn.into_iter().map(|at| at as u32).filter(is_free).take(wanted).collect()
        }
        seeding => ranked(seeding, town, &mut rng)?.into_iter().filter(is_free).take(wanted).collect(),
    };
    sources.extend(others);
    sources.sort_unstable();
    Ok(sources)
}

/// Every spreader, in the order in which they are picked. Those who are level come at random.
fn ranked(seeding: Seeding, town: &Town, rng: &mut Rng) -> Result<Vec<u32>, Fault> {
    let Some(network @ (Network::Graph(_) | Network::Trace(_))) = &town.network else {
        let help = "give a [graph], a `space.graph` or a `space.contacts`, or seed at random";
        return Err(
            KeyPath::of("spread.seeding").refuse("only a graph or a trace has degrees and communities", help)
        );
    };
    let pairs = network.pairs().into_iter().filter(|ends| ends.iter().all(|end| end.kind() == SPREADER));
    let graph =
        Graph::new(town.roster.count(SPREADER) as usize, pairs.map(|ends| ends.map(|end| end.index())));
    let mut order: Vec<u32> = graph.nodes().collect();
    order.shuffle(rng);
    if seeding != Seeding::Community {
        order.sort_by_key(|&node| Reverse(graph.degree(node)));
    }
    if seeding == Seeding::Degree {
        return Ok(order);
    }
    let partition = Partition::of(&graph, 1.0);
    let (mut picked, mut keys) = (vec![0; partition.sizes.len()], vec![[u32::MAX; 2]; order.len()]);
    for &node in &order {
        if let Some(community) = partition.communities[node as usize] {
            picked[community as usize] += 1;
            keys[node as usize] =
                [if seeding == Seeding::Community { 0 } else { picked[community as usize] }, community];
        }
    }
    order.sort_by_key(|&node| keys[node as usize]);
    Ok(order)
}
