//! What a client needs to draw a world.

use townsfolk_agents::{Keeper, Shape};
use townsfolk_runtime::{Cell, NpcId};

use super::Stage;
use crate::protocol::{Description, Object, Place, Refusal, Role};

/// The longest side of the cells that one `walls` gives.
const LONGEST_SIDE: u32 = 128;

fn owned<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names.map(str::to_owned).collect()
}

impl Stage {
    pub fn describe(&self, role: Role) -> Description {
        let town = self.simulation.town();
        let (book, atlas) = (town.rulebook(), town.atlas());
        let verbs = |are_deeds: bool| {
            owned(
                book.verbs
                    .iter()
                    .filter(move |verb| verb.degrees.is_empty() != are_deeds)
                    .map(|verb| &*verb.name),
            )
        };
        let content = [
            ("events", owned(town.events.iter().filter(|_| role == Role::Owner).map(|event| &*event.name))),
            ("topics", owned(town.topics().map(|topic| topic.0))),
            ("deeds", verbs(true)),
            ("exchanges", verbs(false)),
            ("goals", owned(book.conduct.goals.iter().map(|goal| &*goal.name))),
            ("statuses", owned(book.statuses.iter().map(|status| &*status.name))),
            ("items", owned(book.items.iter().map(|item| &*item.name))),
            ("wares", owned(town.wares())),
        ];
        let place = |place: &townsfolk_agents::Place| {
            let (reach, is_round) = match place.shape {
                Shape::Disc(radius) => ([radius; 2], true),
                Shape::Box(reach) => (reach, false),
            };
            Place { name: place.name.clone(), at: [place.centre.x(), place.centre.y()], reach, is_round }
        };
        Description {
            name: self.simulation.scenario().name().to_owned(),
            title: town.game.title.clone(),
            brief: town.game.brief.clone(),
            shows: town.game.shows.clone(),
            npcs: town.roster.size(),
            tick_seconds: town.clock.tick_seconds(),
            size: town.space().map(|space| space.size()),
            has_walls: town.map().is_some(),
            district: (atlas.districts.count() > 1).then_some(atlas.districts.size),
            places: atlas.places.iter().map(place).collect(),
            earshot: town.earshot(),
            content: content.into(),
        }
    }

    pub fn walls(&self, [left, top, width, height]: [u32; 4]) -> Result<Vec<String>, Refusal> {
        if width.max(height) > LONGEST_SIDE || left.max(top) > u16::MAX.into() {
            return Err(Refusal::invalid(format_args!(
                "ask for at most {LONGEST_SIDE} by {LONGEST_SIDE} cells of the map at a time"
            )));
        }
        let map = self.simulation.town().map();
        let cell = |x: u32, y: u32| {
            if map.is_none_or(|map| map.is_open(Cell { x: x as i32, y: y as i32 })) { '.' } else { '#' }
        };
        Ok((top..top + height).map(|y| (left..left + width).map(|x| cell(x, y)).collect()).collect())
    }

    pub fn objects(&mut self, at: [f64; 2]) -> Result<Vec<Object>, Refusal> {
        let (town, now) = (self.town(), self.now());
        let (district, conduct) = (town.atlas().districts.of(self.point(at)?), &town.rulebook().conduct);
        let count = conduct.objects.len() as u32;
        let keepers = conduct.keepers.into_iter().flat_map(|kind| {
            (district * count..(district + 1) * count).map(move |index| NpcId::new(kind, index))
        });
        let states = self.world().visit(keepers, move |_, keeper: &Keeper, _| Some(keeper.is_broken(now)))?;
        let object = |(keeper, is_broken): (NpcId, bool)| {
            let object = conduct.object(keeper.index());
            let at = town.atlas().districts.copy(object.at, district);
            Object { name: object.name.clone(), at: [at.x(), at.y()], is_broken }
        };
        Ok(states.into_iter().map(object).collect())
    }
}
