//! The strongest feelings of a small cast, in words.

use townsfolk_agents::{Npc, Repute};
use townsfolk_runtime::{Error, NpcId, World};
use townsfolk_scenario::Town;

use crate::words::printable;

/// A cast of up to this many has its feelings told, and so many of each.
const SMALL_CAST: u32 = 8;
const TOLD: usize = 6;

pub(crate) fn name(of: Repute, town: &Town) -> String {
    match of {
        Repute::Person(person) => town.roster.name(person).to_string(),
        Repute::Group(group) => town.group_name(group).to_owned(),
    }
}

/// A line for each NPC of a small cast, with its relationships and its strongest feelings.
pub fn feelings(world: &mut World, town: &Town) -> Result<String, Error> {
    let (book, now) = (town.rulebook(), world.now());
    if !book.is_on() || town.roster.size() > SMALL_CAST {
        return Ok(String::new());
    }
    let line = |(id, npc): &(NpcId, Npc)| {
        let psyche = npc.psyche()?;
        let pacts = psyche.pacts().map(|(bond, with)| {
            format!("{} with {}", book.bonds[usize::from(bond)].name, town.roster.name(with))
        });
        let mut own = psyche.readings(*id, book, now);
        own.retain(|reading| reading.of.is_none() && !reading.is_goal && reading.value.abs() > 1.0);
        own.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        let felt = own
            .iter()
            .take(TOLD)
            .map(|one| format!("{} {:.0} toward {}", one.name, one.value, name(one.toward, town)));
        let all = pacts.chain(felt).collect::<Vec<_>>().join(", ");
        (!all.is_empty()).then(|| printable(&format!("  {}: {all}", town.roster.name(*id))) + "\n")
    };
    let lines: String = world.agents::<Npc>()?.iter().filter_map(line).collect();
    Ok(if lines.is_empty() { lines } else { lines + "\n" })
}
