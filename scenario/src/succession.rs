//! Carries a running world over into a scenario that has been edited in any way, matching all by name.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use townsfolk_agents::{Bidding, Condition, Envoy, Herald, Keeper, Letter, Matching, Npc, Renaming};
use townsfolk_runtime::{Error, Host, KindId, NpcId, Plan, Point, World};

use crate::kinds::{ENVOY, HERALD, KEEPER};
use crate::{Arrival, Town};

/// The most ticks that an old world is given to end its conversations and deliver its parcels.
const WINDING_DOWN: u32 = 50;
/// The most names that are listed for one sort of thing.
const LISTED: usize = 100;

/// How the content of a scenario differs from that which a world was saved under. Each key is a sort of thing, such
/// as `status` or `agent`, with up to a hundred names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Edits {
    /// What is new, and starts from its defaults.
    pub added: BTreeMap<String, Vec<String>>,
    /// What is gone, with all that NPCs held of it.
    pub removed: BTreeMap<String, Vec<String>>,
}

impl Edits {
    fn compare(&mut self, what: &str, [old, new]: [Vec<String>; 2]) -> Matching {
        let matching = Matching::new(&old, &new);
        let removed = (0u32..).zip(old).filter(|one| matching.get(one.0).is_none()).map(|one| one.1);
        let added = (0u32..).zip(new).filter(|one| matching.is_new(one.0)).map(|one| one.1);
        for (list, names) in [
            (&mut self.removed, removed.take(LISTED).collect::<Vec<_>>()),
            (&mut self.added, added.take(LISTED).collect()),
        ] {
            if !names.is_empty() {
                list.entry(what.to_owned()).or_default().extend(names);
            }
        }
        matching
    }
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    names.into_iter().cloned().collect()
}

fn renaming<'a>(towns @ [old, new]: [&'a Town; 2], agents: Vec<Matching>, edits: &mut Edits) -> Renaming<'a> {
    let mut compare = |what: &str, list: fn(&Town) -> Vec<String>| edits.compare(what, towns.map(list));
    let verbs = compare("deed or exchange", |town| {
        // A deed that has become an exchange is another thing.
        town.book
            .verbs
            .iter()
            .map(|verb| verb.name.clone() + if verb.degrees.is_empty() { "" } else { " (deed)" })
            .collect()
    });
    let degrees = (0u32..).zip(&old.book.verbs).map(|(number, verb)| {
        let onward = verbs.get(number).into_iter().flat_map(|verb| &new.book.verbs[verb as usize].degrees);
        Matching::new(verb.degrees.iter().map(|degree| &degree.name), onward.map(|degree| &degree.name))
    });
    Renaming {
        old: (&old.book, old.tie_rules()),
        agents,
        statuses: compare("status", |town| names(town.book.statuses.iter().map(|one| &one.name))),
        bonds: compare("bond", |town| {
            town.book
                .bonds
                .iter()
                .map(|bond| {
                    bond.name.clone() + if bond.sort.is_relationship() { " (relationship)" } else { "" }
                })
                .collect()
        }),
        items: compare("item", |town| names(town.book.items.iter().map(|one| &one.name))),
        events: compare("event", |town| {
            names(town.events[..town.happenings.len()].iter().map(|one| &one.name))
        }),
        topics: compare("topic", |town| names(town.society.topics.topics.iter().map(|one| &one.name))),
        wares: compare("ware", |town| names(town.society.items.keys())),
        groups: compare("group", |town| names(town.society.visible.groups(town).unwrap_or_default())),
        goals: compare("goal", |town| names(town.book.conduct.goals.iter().map(|one| &one.name))),
        degrees: degrees.collect(),
        verbs,
        chronicler: NpcId::new(ENVOY, NpcId::LIMIT),
        facts: BTreeMap::new(),
    }
}

/// Holds every NPC until none has anything under way with another.
fn wind_down(world: &mut World) -> Result<(), Error> {
    let all: Vec<NpcId> =
        world.inspect::<Npc, _>(.., |_, _, _| Some(()))?.into_iter().map(|one| one.0).collect();
    world.hand(&all, Letter::from(Bidding::Hold(true)))?;
    for _ in 0..WINDING_DOWN {
        if world.inspect::<Npc, _>(.., |_, npc, _| npc.has_parcels().then_some(()))?.is_empty() {
            break;
        }
        world.run_until(world.now().after(1))?;
    }
    Ok(())
}

impl Town {
    /// A world by `plan`, which is this town's, in which each agent goes on from its namesake in the `world` of an
    /// `old` town. That world is of no use afterwards. Agents that are not NPCs keep only their places.
    pub fn succeed(
        &self,
        old: &Self,
        world: &mut World,
        plan: Plan,
        host: Host,
    ) -> Result<(World, Edits), Error> {
        wind_down(world)?;
        let (now, mut edits, numbered) = (world.now(), Edits::default(), world.numbered()?);
        let npcs: BTreeMap<NpcId, Npc> = world.agents()?.into_iter().collect();
        let mut places: BTreeMap<NpcId, Point> = world.positions()?.into_iter().collect();
        places.retain(|id, _| npcs.get(id).is_none_or(|npc| npc.condition() != Condition::Dead));
        let counts = self.invite(old, &places, numbered.len());
        let agents =
            (0..).map(KindId).zip(numbered.into_iter().zip(&counts)).map(|(kind, (before, &after))| {
                let listed = |town: &Self, count: u32| {
                    let named = (0..count)
                        .map(|index| NpcId::new(kind, index))
                        .filter(|_| ![HERALD, KEEPER, ENVOY].contains(&kind));
                    named.map(|id| town.roster.name(id).to_string()).collect()
                };
                let mut lists: [Vec<String>; 2] = [listed(old, before), listed(self, after)];
                // A newcomer who has left matches nobody, and is not worth a mention.
                let has_left = |index: u32| {
                    !old.roster.has(NpcId::new(kind, index)) && !places.contains_key(&NpcId::new(kind, index))
                };
                (0..).zip(&mut lists[0]).filter(|one| has_left(one.0)).for_each(|one| one.1.clear());
                edits.compare("agent", lists)
            });
        let agents = agents.collect();
        edits.removed.retain(|_, names| {
            names.retain(|name| !name.is_empty());
            !names.is_empty()
        });
        let mut renaming = renaming([old, self], agents, &mut edits);

        let mut new = world.successor(plan, host)?;
        self.admit_keepers(old, [world, &mut new], &mut edits)?;
        let founders = old.roster.agents().map(|agent| agent.0);
        let namesakes: BTreeMap<NpcId, NpcId> =
            founders.chain(places.keys().copied()).filter_map(|id| Some((renaming.agent(id)?, id))).collect();
        for (kind, count) in (0..).map(KindId).zip(counts) {
            new.admit(kind, count, |mut heir| {
                let Some(namesake) = namesakes.get(&heir.id) else { return true };
                let (id, Some(&at)) = (heir.id, places.get(namesake)) else { return false };
                heir.body.iter_mut().for_each(|body| body.at = at);
                if let Some(((npc, rules), old)) = heir.agent::<Npc>().zip(npcs.get(namesake)) {
                    npc.inherit((id, at), old, &mut renaming, rules, now);
                }
                true
            })?;
        }
        let heralds: BTreeMap<u32, (Herald, _)> = world
            .agents::<Herald>()?
            .into_iter()
            .filter_map(|(id, herald)| {
                Some((renaming.events.get(id.index())?, (herald, &old.happenings[id.index() as usize])))
            })
            .collect();
        new.admit(HERALD, self.happenings.len() as u32, |mut heir| {
            let (event, namesake) = (heir.id.index(), heralds.get(&heir.id.index()));
            let old = namesake.map(|(herald, event)| (herald, *event));
            heir.agent::<Herald>()
                .into_iter()
                .for_each(|(herald, _)| herald.inherit(old, &mut renaming, now));
            namesake.is_some() || renaming.events.is_new(event)
        })?;
        let envoys = world.agents::<Envoy>()?;
        let mut envoys =
            envoys.iter().filter_map(|(_, envoy)| envoy.carried(&mut renaming)).collect::<Vec<_>>();
        new.admit(ENVOY, envoys.len() as u32, |mut heir| {
            heir.agent::<Envoy>().zip(envoys.pop()).map(|((own, _), old)| *own = old).is_some()
        })?;
        Ok((new, edits))
    }

    /// Expects the newcomers of the `old` town who are still there, and gives how many of each kind are to come.
    fn invite(&self, old: &Self, present: &BTreeMap<NpcId, Point>, kinds: usize) -> Vec<u32> {
        let mut counts: Vec<u32> = (0..kinds).map(|kind| self.roster.count(KindId(kind as u8))).collect();
        let arrivals: Vec<(NpcId, Arrival)> = old.roster.newcomers.read().by_id.clone().into_iter().collect();
        let traits: BTreeSet<&str> = self.roster.trait_names();
        for (id, mut arrival) in arrivals.into_iter().filter(|(id, _)| present.contains_key(id)) {
            arrival.model =
                arrival.model.and_then(|model| self.roster.find(&old.roster.name(model).to_string()).ok());
            arrival.traits.retain(|name, _| traits.contains(name.as_str()));
            if self.kind_of(&arrival).is_ok_and(|kind| kind == id.kind()) {
                let count = &mut counts[usize::from(id.kind().0)];
                self.expect(NpcId::new(id.kind(), *count), arrival);
                *count += 1;
            }
        }
        counts
    }

    fn admit_keepers(
        &self,
        old: &Self,
        [world, new]: [&mut World; 2],
        edits: &mut Edits,
    ) -> Result<(), Error> {
        let objects = edits.compare(
            "object",
            [old, self].map(|town| names(town.book.conduct.objects.iter().map(|one| &one.name))),
        );
        let [before, after] = [old, self].map(|town| town.book.conduct.objects.len() as u32);
        let onward = |(id, keeper): (NpcId, Keeper)| {
            Some((id.index() / before * after + objects.get(id.index() % before)?, keeper))
        };
        let keepers: BTreeMap<u32, Keeper> = world.agents()?.into_iter().filter_map(onward).collect();
        new.admit(KEEPER, after * self.ground.atlas.districts.count(), |mut heir| {
            let old = keepers.get(&heir.id.index());
            heir.agent::<Keeper>().zip(old).into_iter().for_each(|((keeper, _), old)| keeper.inherit(old));
            true
        })
        .map(drop)
    }
}
