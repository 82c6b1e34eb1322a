//! Named places, hangouts and streets.

use std::sync::Arc;

use townsfolk_agents::{Hangouts, PlaceId};
use townsfolk_runtime::{DeadEnd, Junctions, Point};

use super::Mechanism;
use crate::Town;
use crate::document::{Fault, KeyPath};
use crate::ground::Ground;
use crate::keys::file::File;
use crate::keys::social::Way;
use crate::keys::world::Spot;

/// The most junctions that `space.streets` may make.
const MOST_JUNCTIONS: f64 = 1e7;

#[derive(Default)]
pub(crate) struct Places {
    hangouts: Vec<(Point, f64)>,
    /// The names of the first hangouts.
    hangout_names: Vec<String>,
}

impl Places {
    pub fn new(town: &Town) -> Result<Self, Fault> {
        let (keys, mut places) = (&town.file.hangouts, Self::default());
        let (file, atlas) = (&town.file, &town.ground.atlas);
        let grounded = [
            ("hangouts.per", keys.per.is_some()),
            ("place", !file.place.is_empty()),
            ("object", !file.object.is_empty()),
            ("map", !file.map.is_empty()),
            ("door", !file.door.is_empty()),
        ];
        let culprit = grounded.iter().find(|key| key.1).map(|key| KeyPath::of(key.0));
        if let Some(culprit) = culprit.as_ref().filter(|_| town.network.is_some()) {
            return Err(culprit.refuse("a trace or a graph has no places", "remove this"));
        }
        let culprit = culprit.unwrap_or_default();
        if keys.per.is_some() && file.space.district.is_some() {
            return Err(culprit.refuse(
                "each district has the hangouts of its own places",
                "remove this, and add a [[place]]",
            ));
        }
        let entries = atlas.places.iter().zip(&town.ground.entries);
        let open =
            entries.filter(|(_, entry)| entry.is_some_and(|entry| file.place[entry].hangout.unwrap_or(true)));
        places.hangouts.extend(open.clone().map(|(place, _)| (place.centre, place.shape.radius())));
        places.hangout_names.extend(open.map(|(place, _)| place.name.clone()));
        let count = keys.per.map_or(0, |per| town.roster.size().div_ceil(per.0));
        if places.hangouts.len() + count as usize >= PlaceId::NONE.0.into() {
            return Err(culprit.refuse(
                format_args!("there would be over {} hangouts", PlaceId::NONE.0 - 1),
                "raise `hangouts.per`",
            ));
        }
        // In rows, with the count shared out evenly among them.
        let [width, height] = town.ground.space.size();
        let rows = ((f64::from(count) * height / width).sqrt().round() as u32).clamp(count.min(1), count);
        for row in 0..rows {
            let across = count * (row + 1) / rows - count * row / rows;
            let middle = |at: u32, of: u32, side: f64| (f64::from(at) + 0.5) / f64::from(of) * side;
            let centre = |at: u32| Point::new(middle(at, across, width), middle(row, rows, height));
            places
                .hangouts
                .extend((0..across).map(|at| (town.ground.reachable(centre(at), None), keys.radius.0)));
        }
        let [from, until] = keys.hours.get();
        if from >= until {
            return Err(KeyPath::of("hangouts.hours")
                .refuse("NPCs would go home before they set out", "write the earlier first"));
        }
        Ok(places)
    }

    /// The name of each hangout that has one, in order of number. One that is used again gains its number.
    pub fn hangout_names(&self) -> impl Iterator<Item = String> {
        let mut seen = std::collections::HashSet::new();
        let names = self.hangout_names.iter().enumerate();
        names.map(
            move |(at, name)| {
                if seen.insert(name.to_lowercase()) { name.clone() } else { format!("{name} {}", at + 1) }
            },
        )
    }

    pub fn rules(&self, town: &Town) -> Hangouts {
        let (keys, day) = (&town.file.hangouts, town.file.day_length.tick(town.clock).0.max(1));
        let open = if town.file.has(Mechanism::Hangouts) { self.hangouts.clone() } else { Vec::new() };
        let mut hangouts = Hangouts::new(open, &town.ground.space);
        (hangouts.day, hangouts.hours) = (day, keys.hours.get().map(|share| (share * f64::from(day)) as u32));
        (hangouts.mingle, hangouts.choices, hangouts.pull) =
            (keys.mingle.tick(town.clock).0, keys.choices.0.into(), keys.pull.0 as f32);

        hangouts
    }
}

/// The junctions that a scenario lists, or that its `streets` make.
pub(crate) fn streets(file: &File, ground: &Ground) -> Result<Arc<Junctions>, Fault> {
    let path = KeyPath::of("junction");
    if let Some(spacing) = file.space.streets {
        let ([width, height], culprit) = (ground.space.size(), KeyPath::of("space.streets"));
        if !file.junction.is_empty() {
            return Err(culprit.refuse("`streets` and [[junction]] both lay out the streets", "keep one"));
        }
        let is_sparse = (width / spacing.0).max(2.0) * (height / spacing.0).max(2.0) <= MOST_JUNCTIONS;
        let grid = is_sparse.then(|| Junctions::grid(&ground.space, spacing.0).ok()).flatten();
        return grid.map(Arc::new).ok_or_else(|| {
            culprit.refuse("these streets are too close together", "space them further apart")
        });
    }
    let mut given = Vec::new();
    for (at, junction) in file.junction.iter().enumerate() {
        let point = ground.point(&Spot::At(junction.at, None), &path.join(at).join("at"))?;
        let ways = junction
            .ways
            .as_ref()
            .map(|ways| [Way::Up, Way::Right, Way::Down, Way::Left].map(|way| ways.contains(&way)));
        given.push((point, ways));
    }
    Junctions::new(&given).map(Arc::new).map_err(|DeadEnd { junction, way }| {
        let message = way.map_or("no way leads from this junction to another".into(), |way| {
            format!("no junction lies straight {} from this one", ["up", "right", "down", "left"][way])
        });
        path.join(junction)
            .join("ways")
            .refuse(message, "junctions join along equal x or equal y, and up is toward y = 0")
    })
}
