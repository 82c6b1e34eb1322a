//! The size of a space that has none, and what `npcs` does to the populations.

use townsfolk_runtime::Length;

use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::values::Place;
use crate::keys::world::Spot;
use crate::people::People;
use crate::placement::spots;

/// Square units for each agent in a space of no given size.
const ROOM: f64 = 25.0;

/// A size with room for every agent and every point that is named.
pub(super) fn roomy(file: &File, people: &People) -> [f64; 2] {
    let side = (ROOM * people.size().max(1) as f64)
        .sqrt()
        .max(2.5 * file.space.contact_radius.0)
        .min(Length::MAX_UNITS);
    let profiles = people.listed().chain(people.generated.iter().map(|many| &many.profile));
    let spots = profiles
        .flat_map(|profile| spots(&profile.person).map(|(_, spot)| spot))
        .chain(file.event.iter().flat_map(|event| &event.at))
        .chain(file.place.iter().map(|place| &place.at))
        .chain(file.object.iter().map(|object| &object.at));
    let named = spots.filter_map(Spot::place).chain(file.junction.iter().map(|junction| junction.at));
    named.map(Place::get).fold([side; 2], |[width, height], [x, y]| [width.max(x), height.max(y)])
}

/// Scales the generated populations, in proportion, so that there are `npcs` agents in all.
pub(crate) fn resize(people: &mut People, npcs: u32) -> Result<(), Fault> {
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
