//! The ties of a world, and its graph of friends.

use townsfolk_agents::{Condition, Npc, Rank};
use townsfolk_graphs::Graph;
use townsfolk_runtime::{Error, NpcId, World};
use townsfolk_scenario::Town;

/// Each living NPC that has ties, with whom each is toward and its level. All is in order of id.
pub type Held = Vec<(NpcId, Vec<(NpcId, f32)>)>;

/// Every tie as it stands now.
pub fn ties(world: &mut World) -> Result<Held, Error> {
    let now = world.now();
    world.inspect::<Npc, _>(.., move |_, npc, rules| {
        let mut ties: Vec<_> = npc.ties().iter(now, &rules.ties).map(|tie| (tie.to, tie.level)).collect();
        ties.sort_unstable_by_key(|tie| tie.0);
        (!ties.is_empty() && npc.condition() != Condition::Dead).then_some(ties)
    })
}

/// The graph of mutual friends, whose nodes are the roster in order.
pub(crate) fn friends(held: &Held, town: &Town) -> Graph {
    let (ids, rules): (Vec<NpcId>, _) =
        (town.roster.agents().map(|agent| agent.0).collect(), town.tie_rules());
    let node = |id: NpcId| ids.binary_search(&id).ok().map(|at| at as u32);
    let sides = held.iter().flat_map(|(from, ties)| ties.iter().map(move |&(to, level)| (*from, to, level)));
    let fond = sides.filter(|side| rules.rank(Some(side.2)) >= Rank::Friend);
    Graph::mutual(ids.len(), fond.filter_map(|(from, to, _)| Some([node(from)?, node(to)?])))
}
