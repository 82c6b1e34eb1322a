//! How each NPC stands at the end of a run that has rules: the files `minds.csv` and `bonds.csv`, and
//! the strongest feelings of a small cast.

use std::io;

use townsfolk_agents::{Npc, Reading, Repute};
use townsfolk_runtime::{Error, NpcId, World};
use townsfolk_scenario::Town;

use crate::chronicle::printable;
use crate::tables::Sheet;

/// A cast of up to this many has its feelings told, and so many of each.
const SMALL_CAST: u32 = 8;
const TOLD: usize = 6;

fn name(of: Repute, town: &Town) -> String {
    match of {
        Repute::Person(person) => town.roster.name(person).to_string(),
        Repute::Group(group) => town.group_name(group).to_owned(),
    }
}

/// Writes both tables in one pass over the NPCs.
pub(crate) fn write(
    minds: impl io::Write,
    bonds: impl io::Write,
    world: &mut World,
    town: &Town,
) -> io::Result<()> {
    let (book, now, mut minds, mut bonds) =
        (town.rulebook(), world.now(), Sheet::new(minds), Sheet::new(bonds));
    let statuses = book.statuses.iter().map(|status| &status.name);
    let columns = statuses.chain(book.items.iter().map(|item| &item.name)).chain(&book.traits);
    minds.header(["npc"].into_iter().chain(columns.map(String::as_str)))?;
    bonds.header(["npc", "bond", "facet", "of", "toward", "value"])?;
    for agent in world.each_agent::<Npc>().map_err(io::Error::other)? {
        let (id, npc) = agent.map_err(io::Error::other)?;
        let (Some(psyche), own) = (npc.psyche(), town.roster.name(id)) else { continue };
        minds.cell(&own)?;
        (0..book.statuses.len()).try_for_each(|status| minds.cell(psyche.status(status, book, now)))?;
        (0..book.items.len()).try_for_each(|item| minds.cell(psyche.stock(item as u16)))?;
        (0..book.traits.len()).try_for_each(|number| match town.label(id, number) {
            Some(label) => minds.cell(label),
            None => minds.cell(psyche.trait_value(number, book)),
        })?;
        minds.end_row()?;
        for Reading { name: bond, of, toward, is_goal, value } in psyche.readings(id, book, now) {
            bonds.cell(&own)?;
            bonds.cell(bond)?;
            bonds.cell(match (is_goal, of, toward) {
                (true, ..) => "goal",
                (_, Some(_), _) => "belief",
                (_, _, Repute::Group(_)) => "group",
                _ => "own",
            })?;
            bonds.maybe(of.map(|of| town.roster.name(of)))?;
            bonds.cell(name(toward, town))?;
            bonds.cell(value)?;
            bonds.end_row()?;
        }
    }
    minds.flush().and(bonds.flush())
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
