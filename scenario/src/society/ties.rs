//! The rules of ties, and the ties that NPCs start with.

use std::collections::BTreeMap;

use townsfolk_agents::{Ladder, Rank, TieRules};
use townsfolk_runtime::NpcId;

use super::Mechanism;
use crate::document::{Fault, KeyPath};
use crate::keys::baselines::Gives;
use crate::keys::social::{Standing, TiesKeys};
use crate::keys::values::{Count, Level};
use crate::kinds::NPC;
use crate::readers::graph::GraphFile;
use crate::{Problem, Town};

/// A grudge outlasts a friendship by this factor. With one rate for both, no enemy is left.
const GRUDGE: f64 = 5.0;
/// A tie that is given as a rank starts this far inside it, or it would fade out of it at once.
const INSIDE: f64 = 10.0;

pub(crate) fn rules(town: &Town) -> TieRules {
    let (file, keys) = (&town.file, &town.file.ties);
    let fade = keys.fade.unwrap_or(town.lasts().tie_fade()).in_ticks(town.clock);
    let ladder = |levels: [Level; 3], quotas: [Count; 3], fade: f64| Ladder {
        thresholds: levels.map(|level| level.0.abs() as f32),
        quotas: quotas.map(|quota| if file.has(Mechanism::Quotas) { quota.0 as usize } else { usize::MAX }),
        fade: if file.has(Mechanism::FadingTies) { fade as f32 } else { f32::INFINITY },
    };
    let grudge_fade = keys.grudge_fade.map_or(GRUDGE * fade, |fade| fade.in_ticks(town.clock));
    TieRules {
        friends: ladder(keys.friend_levels, keys.friend_quotas, fade),
        enemies: ladder(keys.enemy_levels, keys.enemy_quotas, grudge_fade),
        size: if file.has(Mechanism::Ties) { keys.size.0.into() } else { 0 },
        agree: keys.agree.0 as f32,
        disagree: keys.disagree.0 as f32,
        refusal: keys.refusal.map(|chance| if file.has(Mechanism::Refusal) { chance.0 as f32 } else { 0.0 }),
        introduction: file.has(Mechanism::Introductions).then_some(keys.introduction_level.0 as f32),
        impression: file.has(Mechanism::Impressions).then_some(keys.impression_share.0 as f32),
        seeking: if file.has(Mechanism::SeekFriends) { keys.seeking.0 as f32 } else { 0.0 },
    }
}

fn check_levels(keys: &TiesKeys) -> Result<(), Fault> {
    for (key, levels, sign) in
        [("friend_levels", keys.friend_levels, 1.0), ("enemy_levels", keys.enemy_levels, -1.0)]
    {
        let [first, second, third] = levels.map(|level| level.0 * sign);
        if !(1.0 <= first && first + 1.0 <= second && second + 1.0 <= third) {
            let help = format!(
                "make each at least 1 further from 0 than the last, as in {:?}",
                [20.0, 50.0, 80.0].map(|n| n * sign)
            );
            return Err(KeyPath::of("ties").join(key).refuse("these ranks are not in order", help));
        }
    }
    Ok(())
}

fn level(standing: Standing, keys: &TiesKeys) -> f64 {
    let inside = |levels: [Level; 3], rung: usize| {
        let (threshold, next) =
            (levels[rung].0.abs(), levels.get(rung + 1).map_or(100.0, |next| next.0.abs()));
        (threshold + INSIDE.min((next - threshold) / 2.0)).copysign(levels[rung].0)
    };
    match standing {
        Standing::Level(level) => level,
        Standing::Rank(Rank::Stranger | Rank::Acquaintance) => 0.0,
        Standing::Rank(rank) if rank >= Rank::Friend => {
            inside(keys.friend_levels, rank as usize - Rank::Friend as usize)
        }
        Standing::Rank(rank) => inside(keys.enemy_levels, Rank::Unliked as usize - rank as usize),
    }
}

/// A weight is not a level. To pass over a negative one would make friends of enemies.
fn check_weights(graph: &GraphFile, keys: &TiesKeys, notes: &mut Vec<String>) -> Result<(), Problem> {
    const HELP: &str =
        "if they are levels from -100 to 100, call them `level`, as in the header `from,to,level`";
    let mut unread =
        graph.edges.iter().filter(|edge| edge.level.is_none() && edge.weight.is_some()).peekable();
    if unread.peek().is_some() {
        notes.push(format!(
            "the numbers on the edges of `ties.file` are not read, so each tie starts at {}; {HELP}",
            keys.level.0
        ));
    }
    unread.find(|edge| edge.weight < Some(0.0)).map_or(Ok(()), |edge| {
        Err(graph.blame(
            edge.start,
            Problem::new("some edges have negative numbers, and nothing says what they are").help(HELP),
        ))
    })
}

/// Each NPC's starting ties, the strongest first so that those get the places in a quota. An NPC's
/// own `ties` override the file's.
pub(super) fn starting(
    town: &Town,
    graph: Option<&GraphFile>,
    notes: &mut Vec<String>,
) -> Result<BTreeMap<NpcId, Vec<(NpcId, f32)>>, Fault> {
    let (keys, mut ties) = (&town.file.ties, BTreeMap::new());
    check_levels(keys)?;
    if let Some(graph) = graph {
        let ids = graph.ids(&town.roster)?;
        check_weights(graph, keys, notes)?;
        let stated: foldhash::HashSet<[usize; 2]> =
            graph.edges.iter().filter(|edge| edge.level.is_some()).map(|edge| edge.ends).collect();
        for edge in &graph.edges {
            let [from, to] = edge.ends.map(|end| ids[end]);
            let level = edge.level.map_or(keys.level.0, |standing| level(standing, keys));
            let both = [(from, to), (to, from)];
            // Where each of two has a row with a level, each keeps its own.
            let is_one_way =
                keys.directed.unwrap_or(edge.is_directed || stated.contains(&[edge.ends[1], edge.ends[0]]));
            for &pair in &both[..if is_one_way { 1 } else { 2 }] {
                // Of two edges between one pair the stronger counts, whatever their order.
                let known: &mut f64 = ties.entry(pair).or_insert(level);
                *known = if (level.abs(), level) > (known.abs(), *known) { level } else { *known };
            }
        }
    }
    if let Some(generated) = town.file.graph.as_ref().filter(|keys| keys.gives == Gives::Ties) {
        for [a, b] in crate::generated::pairs(generated, &town.roster, town.seed())? {
            [(a, b), (b, a)].into_iter().for_each(|pair| _ = ties.entry(pair).or_insert(keys.level.0));
        }
    }
    for (group, npc) in town.npcs() {
        let find = |key: &str, step: &dyn ToString, name: &str| {
            let path = group.profile.path.join(key).join(step.to_string());
            town.roster.find(name).map_err(|problem| {
                group.profile.locate(Fault { at_key: key == "ties", ..path.blame(problem) })
            })
        };
        npc.asks_about
            .0
            .iter()
            .enumerate()
            .try_for_each(|(at, name)| find("asks_about", &at, &name.0).map(drop))?;
        for (name, &standing) in &npc.ties {
            let other = find("ties", name, name)?;
            ties.extend(group.ids().map(|member| ((member, other), level(standing, keys))));
        }
    }
    let mut by_npc: BTreeMap<NpcId, Vec<(NpcId, f32)>> = BTreeMap::new();
    for ((from, to), level) in ties.into_iter().filter(|((from, _), _)| from.kind() == NPC) {
        by_npc.entry(from).or_default().push((to, level as f32));
    }
    by_npc.values_mut().for_each(|ties| ties.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs())));
    Ok(by_npc)
}
