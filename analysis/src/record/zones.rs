//! Saldanha's outputs: for each zone, period and event, the new and repeated tellings, and how many there
//! hold it and would tell it. An agent counts in the zone where it stands when the period ends.

use std::collections::BTreeMap;

use foldhash::HashMap;
use indexmap::IndexSet;
use townsfolk_agents::{Npc, Outcome, Spreader, Telling};
use townsfolk_runtime::{Error, NpcId, Point, Row, World};
use townsfolk_scenario::{Town, Zones};

use crate::table::Type::{Count, Number, Text};
use crate::table::{Layout, Table, row};

#[rustfmt::skip]
pub(crate) const ZONES: Layout = Layout("zones", &[
    ("seconds", Number), ("zone", Text), ("npcs", Count), ("fact", Text), ("witnessed", Count), ("new", Count),
    ("repeated", Count), ("present", Count), ("alive", Count),
]);

const GRID: [[&str; 3]; 3] = [
    ["north-west", "north", "north-east"],
    ["west", "centre", "east"],
    ["south-west", "south", "south-east"],
];

/// The last five columns.
type Counts = [u32; 5];

/// What each agent has had of each event in the present period.
#[derive(Default)]
pub(super) struct Period {
    counts: HashMap<(NpcId, u32), Counts>,
    holdings: Vec<(NpcId, Vec<(u32, bool)>)>,
    positions: Vec<(NpcId, Point)>,
}

impl Period {
    pub fn note(&mut self, tellings: &[Row<Telling>]) {
        for Row { agent, value: telling, .. } in tellings {
            let column = match (telling.outcome, telling.speaker) {
                (Outcome::New, None) => 0,
                (Outcome::New, Some(_)) => 1,
                (Outcome::Repeat, Some(_)) => 2,
                _ => continue,
            };
            telling
                .story
                .event()
                .into_iter()
                .for_each(|event| self.counts.entry((*agent, event)).or_default()[column] += 1);
        }
    }

    /// Ends the period, and gives all that is needed to write it.
    pub fn end(&mut self, world: &mut World) -> Result<Self, Error> {
        let now = world.now();
        let mut holdings = world.inspect::<Npc, _>(.., move |_, npc, rules| {
            Some(npc.events(rules, now).collect::<Vec<_>>()).filter(|events| !events.is_empty())
        })?;
        holdings.extend(world.inspect::<Spreader, _>(.., |_, spreader, _| {
            spreader.is_informed().then(|| vec![(Spreader::EVENT, spreader.is_spreading())])
        })?);
        Ok(Self { counts: std::mem::take(&mut self.counts), holdings, positions: world.positions()? })
    }

    pub fn write(self, seconds: f64, table: &mut Table, town: &Town) {
        let (mut names, mut sizes) = (IndexSet::new(), BTreeMap::new());
        let zones: Vec<usize> =
            self.positions.iter().map(|&(id, at)| names.insert_full(zone(id, at, town)).0).collect();
        zones.iter().for_each(|&zone| *sizes.entry(zone).or_insert(0u32) += 1);
        let held = self.holdings.iter().flat_map(|(id, events)| {
            events.iter().map(move |&(event, is_alive)| ((*id, event), [0, 0, 0, 1, is_alive.into()]))
        });
        let mut sums: HashMap<(Option<usize>, u32), Counts> = HashMap::default();
        for ((id, event), counts) in self.counts.into_iter().chain(held) {
            let zone = self.positions.binary_search_by_key(&id, |body| body.0).ok().map(|at| zones[at]);
            sums.entry((zone, event))
                .or_default()
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
        }
        let name = |zone: Option<usize>| zone.map_or("gone", |zone| &names[zone]);
        let mut sums: Vec<_> = sums.into_iter().collect();
        sums.sort_unstable_by_key(|&((zone, event), _)| (name(zone), zone, event));
        for ((zone, event), counts) in sums {
            row!(
                table,
                seconds,
                name(zone),
                zone.map_or(0, |zone| sizes[&zone]),
                town.event(event).map(|event| &event.name)
            );
            counts.into_iter().for_each(|count| table.put(count));
        }
    }
}

fn zone(id: NpcId, at: Point, town: &Town) -> std::borrow::Cow<'_, str> {
    match (&town.measures.zones, town.space()) {
        (Zones::Trait(name), _) => town.roster.trait_of(id, name).map_or("none".into(), Into::into),
        (Zones::Places, Some(space)) => {
            let place = town.atlas().place_at(at, &space);
            place.map_or("elsewhere", |place| &town.atlas().places[usize::from(place)].name).into()
        }
        (Zones::Grid, Some(space)) => {
            let third = |along: f64, side: f64| ((3.0 * along / side) as usize).min(2);
            GRID[third(at.y(), space.size()[1])][third(at.x(), space.size()[0])].into()
        }
        _ => "all".into(),
    }
}
