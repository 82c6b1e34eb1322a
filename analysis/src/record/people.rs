//! The tables of who is there, and of how each stands.

use townsfolk_agents::{Npc, Reading, Repute};
use townsfolk_runtime::{Error, NpcId, Point, World};
use townsfolk_scenario::Town;

use super::names::Cast;
use crate::table::Type::{self, Count, Level, Number, Text};
use crate::table::{Layout, Shown, Table, row};
use crate::ties::Held;

/// A column for each trait follows.
pub(crate) const NPCS: Layout =
    Layout("npcs", &[("id", Text), ("name", Text), ("kind", Text), ("x", Level), ("y", Level)]);
pub(crate) const TIES: Layout =
    Layout("ties", &[("seconds", Number), ("npc", Text), ("toward", Text), ("level", Level), ("rank", Text)]);
pub(crate) const EDGES: Layout = Layout("edges", &[("npc", Text), ("other", Text)]);
#[rustfmt::skip]
pub(crate) const BONDS: Layout = Layout("bonds", &[
    ("npc", Text), ("bond", Text), ("facet", Text), ("of", Text), ("toward", Text), ("value", Level),
]);

/// What every file of a record calls a trait.
pub(super) fn heading(name: &str, town: &Town) -> String {
    let is_taken = |name: &str| NPCS.1.iter().any(|column| column.0 == name);
    let mut heading = name.to_owned();
    while is_taken(&heading) || (heading != name && town.roster.trait_names().contains(heading.as_str())) {
        heading.insert_str(0, "trait_");
    }
    heading
}

/// A trait that is always a number, as a number is written, has a column of numbers.
pub(super) fn npc_columns(town: &Town) -> Vec<(String, Type)> {
    let form = |name: &str| {
        let mut values = town.roster.agents().filter_map(|(id, _)| town.roster.trait_of(id, name));
        let is_number = |value: String| {
            value.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() == value)
        };
        if values.all(is_number) { Number } else { Text }
    };
    let traits = town.roster.trait_names().into_iter().map(|name| (heading(name, town), form(name)));
    NPCS.1.iter().map(|&(name, form)| (name.to_owned(), form)).chain(traits).collect()
}

pub(super) fn npcs(table: &mut Table, columns: &[(String, Type)], positions: &[(NpcId, Point)], cast: &Cast) {
    let (roster, traits) = (&cast.town.roster, cast.town.roster.trait_names());
    for (id, kind) in roster.agents() {
        let at = positions.binary_search_by_key(&id, |body| body.0).ok().map(|found| positions[found].1);
        row!(table, Shown(id), cast.name(id), kind, at.map(|at| at.x() as f32), at.map(|at| at.y() as f32));
        for (name, (_, form)) in traits.iter().zip(&columns[NPCS.1.len()..]) {
            match (roster.trait_of(id, name), form) {
                (value, Number) => table.put(value.and_then(|value| value.parse::<f64>().ok())),
                (value, _) => table.put(value),
            }
        }
    }
}

pub(super) fn ties(table: &mut Table, seconds: f64, held: &Held, cast: &Cast) {
    let rules = cast.town.tie_rules();
    for (npc, ties) in held {
        let name = cast.name(*npc);
        for &(toward, level) in ties {
            row!(table, seconds, &*name, cast.name(toward), level, rules.rank(Some(level)).name());
        }
    }
}

/// An NPC's statuses, items and traits, and what it holds of others.
pub(super) struct Standing {
    numbers: Vec<f32>,
    stock: Vec<u64>,
    bonds: Vec<Bond>,
}

struct Bond {
    name: Result<u8, &'static str>,
    facet: &'static str,
    of: Option<NpcId>,
    toward: Repute,
    value: f32,
}

pub(super) fn standings(
    world: &mut World,
    indexes: std::ops::Range<u32>,
) -> Result<Vec<(NpcId, Standing)>, Error> {
    let now = world.now();
    world.inspect::<Npc, _>(indexes, move |id, npc, rules| {
        let (psyche, book) = (npc.psyche()?, &*rules.book);
        let statuses = (0..book.statuses.len()).map(|status| psyche.status(status, book, now));
        let bond = |reading: Reading<'_>| Bond {
            name: book
                .bonds
                .iter()
                .position(|bond| bond.name == reading.name)
                .map(|at| at as u8)
                .ok_or(if reading.name == "like" { "like" } else { "hate" }),
            facet: reading.facet(),
            of: reading.of,
            toward: reading.toward,
            value: reading.value,
        };
        Some(Standing {
            numbers: statuses
                .chain((0..book.traits.len()).map(|number| psyche.trait_value(number, book)))
                .collect(),
            stock: (0..book.items.len()).map(|item| psyche.stock(item as u16)).collect(),
            bonds: psyche.readings(id, book, now).into_iter().map(bond).collect(),
        })
    })
}

pub(super) fn mind_columns(town: &Town) -> Vec<(String, Type)> {
    let book = town.rulebook();
    let statuses = book.statuses.iter().map(|status| (&status.name, Level));
    let traits =
        book.traits.iter().enumerate().map(|(at, name)| (name, if town.is_label(at) { Text } else { Level }));
    let all = statuses.chain(traits).chain(book.items.iter().map(|item| (&item.name, Count)));
    let heading =
        |(name, form): (&String, Type)| (if name == "npc" { "own_npc".into() } else { name.clone() }, form);
    [("npc".to_owned(), Text)].into_iter().chain(all.map(heading)).collect()
}

pub(super) fn minds(table: &mut Table, all: &[(NpcId, Standing)], cast: &Cast) {
    let (town, book) = (&cast.town, cast.town.rulebook());
    for (id, standing) in all {
        table.put(cast.name(*id));
        for (at, &value) in standing.numbers.iter().enumerate() {
            match at.checked_sub(book.statuses.len()).filter(|&number| town.is_label(number)) {
                Some(number) => table.put(town.roster.trait_of(*id, &book.traits[number])),
                None => table.put(value),
            }
        }
        standing.stock.iter().for_each(|&count| table.put(count));
    }
}

pub(super) fn bonds(table: &mut Table, all: &[(NpcId, Standing)], cast: &Cast) {
    for (id, bond) in all.iter().flat_map(|(id, standing)| standing.bonds.iter().map(move |bond| (*id, bond)))
    {
        let name =
            bond.name.map_or_else(|meter| meter, |at| &cast.town.rulebook().bonds[usize::from(at)].name);
        let toward = match bond.toward {
            Repute::Person(person) => cast.name(person),
            Repute::Group(group) => cast.town.group_name(group).into(),
        };
        row!(table, cast.name(id), name, bond.facet, bond.of.map(|of| cast.name(of)), toward, bond.value);
    }
}
