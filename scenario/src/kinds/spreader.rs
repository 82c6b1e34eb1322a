//! The spreader's rules, from the table `[spread]`.

use rand::SeedableRng;
use townsfolk_agents::{Counters, Spread, Spreader};
use townsfolk_runtime::Rng;

use super::{NpcKeys, SPREADER};
use crate::document::{Fault, KeyPath};
use crate::keys::file::{SpreadKeys, Tell};
use crate::{Birth, Kind, NoKeys, Problem, Roster, Town};

/// The name of the spreaders' fact.
pub(crate) const RUMOR: &str = "rumor";

impl Kind for Spreader {
    /// It ignores them, so that any scenario becomes its own baseline by gaining a `[spread]`.
    type Keys = NpcKeys;
    type Settings = NoKeys;

    fn rules(_: NoKeys, town: &Town) -> Result<Spread, Problem> {
        let default = SpreadKeys::default();
        let keys = town.file.spread.as_ref().unwrap_or(&default);
        let (event, counters) = (town.happenings.len() as u32, Counters::new(RUMOR));
        Ok(Spread { chance: keys.chance.0 as f32, tell_all: keys.tell == Tell::All, event, counters })
    }

    fn create(_: &NpcKeys, _: &Spread, birth: &mut Birth<'_>) -> Self {
        Self::new(birth.town.sources.binary_search(&birth.id.index()).is_ok())
    }
}

/// The indexes of the spreaders who know the rumor at the start, in order.
pub(crate) fn sources(keys: &SpreadKeys, roster: &Roster, seed: u64) -> Result<Vec<u32>, Fault> {
    let named = keys.sources.iter().flat_map(|names| &names.0).enumerate();
    let index = |(at, name): (usize, &crate::keys::values::Name)| {
        roster
            .find_of_kind(&name.0, SPREADER)
            .map(|id| id.index())
            .map_err(|p| KeyPath::of("spread.sources").join(at).blame(p))
    };
    let mut sources: Vec<u32> = named.map(index).collect::<Result<_, _>>()?;
    let count = roster.count(SPREADER) as usize;
    let drawn = match keys.share {
        // A share above 0 always informs someone, or a small population would show nothing.
        Some(share) => ((share.0 * count as f64).round() as usize).max(usize::from(share.0 > 0.0)),
        None => usize::from(keys.sources.is_none()),
    };
    let drawn = rand::seq::index::sample(&mut Rng::seed_from_u64(seed), count, drawn.min(count));
    sources.extend(drawn.into_iter().map(|index| index as u32));
    sources.sort_unstable();
    Ok(sources)
}
