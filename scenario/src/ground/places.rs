//! From the entries `[[place]]`, and a map's objects of the class `place`, to an atlas.

use townsfolk_agents::{Atlas, Districts, Place, Shape};
use townsfolk_runtime::Clock;

use super::Ground;
use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::{Mark, Problem};

const MOST_PLACES: usize = 4096;

fn shape(mark: &Mark) -> Shape {
    Shape::Box([0, 1].map(|axis| (mark.corners[1][axis] - mark.corners[0][axis]) / 2.0))
}

/// The numbers of the places that have this name or kind.
fn called(places: &[Place], name: &str) -> Result<Vec<u16>, Problem> {
    let is_called =
        |place: &Place| [&place.name, &place.kind].iter().any(|own| own.eq_ignore_ascii_case(name));
    let found: Vec<u16> =
        (0..=u16::MAX).zip(places).filter(|place| is_called(place.1)).map(|place| place.0).collect();
    let known: std::collections::BTreeSet<&str> =
        places.iter().flat_map(|place| [place.name.as_str(), &place.kind]).collect();
    if found.is_empty() {
        Err(Problem::unknown("place", name, known.into_iter().filter(|name| !name.is_empty())))
    } else {
        Ok(found)
    }
}

impl Ground {
    /// The numbers of the places that have this name or kind. There is at least one.
    pub fn places_called(&self, name: &str) -> Result<Vec<u16>, Problem> {
        called(&self.atlas.places, name)
    }

    pub(super) fn chart(&mut self, file: &File, districts: Districts) -> Result<(), Fault> {
        let plain = |name: &str, mark: &Mark, shape: Shape| {
            let (kind, within, light, climate, borders) = Default::default();
            Place {
                name: name.to_owned(),
                centre: mark.centre(),
                shape,
                kind,
                within,
                light,
                climate,
                borders,
            }
        };
        let drawn = self
            .marks
            .get("place")
            .into_iter()
            .flatten()
            .filter(|mark| !mark.name.eq_ignore_ascii_case("place"));
        let round = |mark: &Mark| mark.is_point().then_some(Shape::Disc(file.hangouts.radius.0));
        let mut places: Vec<Place> =
            drawn.map(|mark| plain(&mark.name, mark, round(mark).unwrap_or(shape(mark)))).collect();
        self.entries = vec![None; places.len()];
        for (entry, keys) in file.place.iter().enumerate() {
            let (path, kind) =
                (KeyPath::of("place").join(entry), keys.kind.as_ref().map_or("", |kind| &kind.0));
            let marks = self.find(&keys.at).map_err(|problem| path.join("at").blame(problem))?.into_owned();
            let outers = keys.within.as_ref().map(|name| called(&places, &name.0)).transpose();
            let outers = outers.map_err(|problem| path.join("within").blame(problem))?.unwrap_or_default();
            if places.len() + marks.len() > MOST_PLACES {
                return Err(path.refuse(format_args!("there are over {MOST_PLACES} places"), "name fewer"));
            }
            for mut mark in marks {
                let shape =
                    keys.radius.map(|radius| Shape::Disc(radius.0)).or(round(&mark)).unwrap_or(shape(&mark));
                let distance = |&outer: &u16| {
                    self.space.distance(places[usize::from(outer)].centre, mark.centre()).to_bits()
                };
                let within = outers.iter().copied().min_by_key(distance);
                let (outer, own) = (
                    within.map_or([0.0; 3], |outer| places[usize::from(outer)].climate),
                    [keys.temperature, keys.humidity, keys.altitude],
                );
                let climate = [0, 1, 2].map(|at| own[at].map_or(outer[at], |own| own.0 as f32));
                let light = keys.light.map(|light| light.0 as f32);
                places.push(Place {
                    kind: kind.to_owned(),
                    within,
                    light,
                    climate,
                    ..plain(&keys.name.0, &mark, shape)
                });
                self.entries.push(Some(entry));
                if let Shape::Disc(radius) = shape {
                    let centre = mark.centre();
                    mark.corners =
                        [-0.7, 0.7].map(|side| [centre.x(), centre.y()].map(|along| along + side * radius));
                }
                // One that takes the name of its own object adds nothing to that name.
                let is_new = |name: &str| !matches!(&keys.at, crate::keys::world::Spot::Named(own) if super::key(own) == super::key(name));
                self.name(
                    [keys.name.0.as_str(), kind].map(|name| if is_new(name) { name } else { "" }),
                    &mark,
                );
            }
        }
        self.join(file, &mut places)?;
        self.atlas = Atlas { places, districts }.into();
        Ok(())
    }

    fn join(&self, file: &File, places: &mut [Place]) -> Result<(), Fault> {
        for (own, entry) in
            (0..=u16::MAX).zip(&self.entries).filter_map(|(own, entry)| Some((own, (*entry)?)))
        {
            for (name, time) in
                file.place[entry].borders.iter().filter(|border| *border.1 != crate::Span::NEVER)
            {
                let (path, ticks) = (
                    KeyPath::of("place").join(entry).join("borders").join(name),
                    time.tick(Clock::new(file.tick.0)).0,
                );
                for other in
                    called(places, name).map_err(|problem| Fault { at_key: true, ..path.blame(problem) })?
                {
                    places[usize::from(own)].borders.push((other, ticks));
                    places[usize::from(other)].borders.push((own, ticks));
                }
            }
        }
        Ok(())
    }
}
