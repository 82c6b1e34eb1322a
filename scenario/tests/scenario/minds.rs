//! Reads what NPCs keep for the rules, by name.

use townsfolk_agents::{Credence, Exchanged, Npc, Repute};
use townsfolk_runtime::{NpcId, Tick, World};
use townsfolk_scenario::{Scenario, Town};

use crate::desk::*;

/// An NPC who stands at (`x`, 5), is always willing, and has any further `keys`.
pub fn standing(name: &str, x: u32, keys: &str) -> String {
    format!("[[npc]]\nname = '{name}'\nat = [{x}, 5]\nmovement = 'stand'\n{keys}\n")
}

/// A scenario with no mechanisms but exchanges and ties that never fade, and whatever `text` has.
pub fn plain(text: &str, sets: &[&str]) -> Scenario {
    let sets = [&["preset=none", "ties.enabled=true", "exchanges.enabled=true", "space.size=[100,10]"], sets]
        .concat();
    try_load(text, &sets).unwrap_or_else(|problem| panic!("{problem}"))
}

pub struct Minds<'a> {
    pub town: &'a Town,
    pub npcs: Vec<(NpcId, Npc)>,
    now: Tick,
}

impl<'a> Minds<'a> {
    pub fn of(scenario: &'a Scenario, world: &mut World) -> Self {
        Self { town: scenario.town(), npcs: world.agents().unwrap(), now: world.now() }
    }

    pub fn after(scenario: &'a Scenario) -> Self {
        Self::of(scenario, &mut run(scenario))
    }

    pub fn names(&self) -> Vec<String> {
        self.npcs.iter().map(|(id, _)| self.town.roster.name(*id).to_string()).collect()
    }

    pub fn npc(&self, name: &str) -> &Npc {
        let id = self.town.roster.find(name).unwrap();
        &self.npcs.iter().find(|npc| npc.0 == id).unwrap().1
    }

    pub fn status(&self, name: &str, status: &str) -> f32 {
        let book = self.town.rulebook();
        let at = book.statuses.iter().position(|one| one.name == status).unwrap();
        self.npc(name).psyche().unwrap().status(at, book, self.now)
    }

    pub fn stock(&self, name: &str, item: &str) -> u64 {
        let at = self.town.rulebook().items.iter().position(|one| one.name == item).unwrap();
        self.npc(name).psyche().unwrap().stock(at as u16)
    }

    /// All that an NPC holds of others, as "anger(Bob) 20" or "anger(Bob, Ann) 5", in order.
    pub fn held(&self, name: &str) -> Vec<(String, f32)> {
        let (roster, npc) = (&self.town.roster, self.npc(name));
        let readings =
            npc.psyche().unwrap().readings(roster.find(name).unwrap(), self.town.rulebook(), self.now);
        let readings = readings.into_iter().map(|one| {
            let toward = match one.toward {
                Repute::Person(id) => roster.name(id).to_string(),
                Repute::Group(group) => self.town.group_name(group).to_owned(),
            };
            let of = one.of.map(|of| format!("{}, ", roster.name(of))).unwrap_or_default();
            (format!("{}{}({of}{toward})", if one.is_goal { "goal " } else { "" }, one.name), one.value)
        });
        let ties = npc.ties().iter(self.now, &self.town.tie_rules()).filter(|tie| tie.level != 0.0);
        let mut all: Vec<_> = readings
            .chain(ties.map(|tie| (format!("friendship({})", roster.name(tie.to)), tie.level)))
            .collect();
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    }

    /// One of those, or 0.
    pub fn bond(&self, name: &str, bond: &str) -> f32 {
        self.held(name).into_iter().find(|one| one.0 == bond).map_or(0.0, |one| one.1)
    }

    /// The text of each account that an NPC holds so.
    pub fn accounts(&self, name: &str, credence: Credence) -> Vec<String> {
        let held = self
            .npc(name)
            .memory()
            .beliefs()
            .iter()
            .filter(|one| one.credence == credence && one.fact.story.deed().is_some());
        held.map(|belief| self.town.story_text(&belief.fact.story).into_owned()).collect()
    }
}

/// Each exchange so far as "initiator exchange receiver outcome", with any third party after "about".
pub fn exchanges(scenario: &Scenario, world: &mut World) -> Vec<String> {
    let (town, name) = (scenario.town(), |id: Option<NpcId>| scenario.town().roster.name(id.unwrap()));
    let told = |Exchanged { deed, .. }| {
        let (verb, about) = (
            &town.rulebook().verb(&deed).unwrap().name,
            deed.third.map(|_| format!(" about {}", name(deed.third))),
        );
        format!(
            "{} {verb} {} {}{}",
            name(deed.subject.who),
            name(deed.object.who),
            deed.verdict.unwrap().name(),
            about.unwrap_or_default()
        )
    };
    world.take::<Exchanged>().into_iter().map(|row| told(row.value)).collect()
}
