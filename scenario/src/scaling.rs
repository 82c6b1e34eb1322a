//! The size of the space, and what `npcs` does to a scenario.

use townsfolk_runtime::{Length, Point, Space};

use crate::document::{Fault, KeyPath};
use crate::keys::event::Site;
use crate::keys::file::File;
use crate::keys::values::Place;
use crate::people::People;
use crate::placement::places;

/// Square units for each agent in a space of no given size.
const ROOM: f64 = 25.0;

/// The space, and how a scenario's coordinates map into it.
#[derive(Clone, Copy)]
pub(crate) struct Ground {
    pub space: Space,
    /// The size as the scenario has it, before scaling.
    written: [f64; 2],
    scale: f64,
}

impl Ground {
    /// Settles the size of the space, and scales it and the populations to the key `npcs`.
    pub fn fit(file: &File, people: &mut People) -> Result<Self, Fault> {
        let (before, radius) = (people.size(), file.space.contact_radius.0);
        let written = file.space.size.map_or_else(|| roomy(file, people), |size| size.get());
        let scale = match file.npcs {
            Some(npcs) => {
                resize(people, npcs.0)?;
                (f64::from(npcs.0) / before as f64).sqrt()
            }
            None => 1.0,
        };
        let [width, height] = written.map(|side| side * scale);
        let culprit = KeyPath::of(if file.npcs.is_some() { "npcs" } else { "space.size" });
        if width.max(height) > Length::MAX_UNITS {
            let message = format!(
                "the space would be {width:.0} by {height:.0}, over the limit of {}",
                Length::MAX_UNITS
            );
            return Err(culprit.refuse(message, "use fewer agents, or a larger unit of length"));
        }
        let space = Space::new(width, height, file.space.wrap);
        if !space.fits(Length::new(radius)) {
            let message = format!(
                "a wrapped space of {width:.2} by {height:.2} is too small for a contact radius of {radius}"
            );
            return Err(culprit.refuse(message, "make each side over twice the radius"));
        }
        Ok(Self { space, written, scale })
    }

    /// The stand-in for a space when contacts come from a trace.
    pub fn nowhere() -> Self {
        Self { space: Space::new(1.0, 1.0, false), written: [Length::MAX_UNITS; 2], scale: 0.0 }
    }

    pub fn check(&self, place: Place, path: impl FnOnce() -> KeyPath) -> Result<(), Fault> {
        let ([x, y], [width, height]) = (place.get(), self.written);
        if x <= width && y <= height {
            return Ok(());
        }
        let message = format!("[{x}, {y}] is outside the space, which is {width} by {height}");
        Err(path().refuse(message, "move it inside, or enlarge `space.size`"))
    }

    /// The point of a place, which must be inside the space.
    pub fn checked(&self, place: Place, path: impl FnOnce() -> KeyPath) -> Result<Point, Fault> {
        self.check(place, path).map(|()| self.point(place))
    }

    pub fn scaled(&self, place: Place) -> [f64; 2] {
        place.get().map(|along| along * self.scale)
    }

    pub fn point(&self, place: Place) -> Point {
        let [x, y] = self.scaled(place);
        Point::new(x, y)
    }
}

/// A size with room for every agent and every point that is named.
fn roomy(file: &File, people: &People) -> [f64; 2] {
    let side = (ROOM * people.size().max(1) as f64)
        .sqrt()
        .max(2.5 * file.space.contact_radius.0)
        .min(Length::MAX_UNITS);
    let profiles = people.listed().chain(people.generated.iter().map(|many| &many.profile));
    let sites = file
        .event
        .iter()
        .filter_map(|event| if let Some(Site::At(place)) = event.at { Some(place) } else { None });
    let named = profiles
        .flat_map(|profile| places(&profile.person).map(|(_, place)| place))
        .chain(sites)
        .chain(file.place.iter().map(|place| place.at))
        .chain(file.junction.iter().map(|junction| junction.at));
    named.map(Place::get).fold([side; 2], |[width, height], [x, y]| [width.max(x), height.max(y)])
}

/// Scales the generated populations, in proportion, so that there are `npcs` agents in all.
fn resize(people: &mut People, npcs: u32) -> Result<(), Fault> {
    let (path, listed) = (KeyPath::of("npcs"), people.listed().count() as u64);
    let (before, wanted) = (people.size() - listed, u64::from(npcs));
    if wanted < listed.max(1) {
        return Err(path.refuse(
            format_args!("{npcs} agents are too few"),
            format_args!("ask for at least {}", listed.max(1)),
        ));
    }
    if before == 0 && wanted != listed {
        let message = format!("this scenario names all its {listed} agents, so there are none to scale");
        return Err(path.refuse(message, "add a [[population]] with a `count`"));
    }
    let (mut counted, mut given) = (0, 0);
    for many in &mut people.generated {
        counted += u64::from(many.size());
        let share = (counted * (wanted - listed)).div_ceil(before.max(1));
        (many.count, given) = (Some((share - given) as u32), share);
    }
    Ok(())
}
