//! The social side of a scenario: which mechanisms are on, and the topics, traits, ties, places and
//! lines that they work with.

mod dialogue;
mod places;
mod switches;
mod ties;
mod topics;
mod traits;
mod wording;

use std::collections::BTreeMap;

use townsfolk_runtime::NpcId;

pub(crate) use self::dialogue::Dialogue;
pub use self::dialogue::{DEFAULT_LINES, Spoken};
pub(crate) use self::places::{Places, streets};
pub(crate) use self::switches::{Mechanism, Preset};
pub(crate) use self::ties::rules as tie_rules;
pub(crate) use self::topics::Catalogue;
pub(crate) use self::traits::Visible;
use crate::Town;
use crate::document::{Fault, KeyPath};
use crate::keys::event::EventKeys;
use crate::readers::graph::GraphFile;

#[derive(Default)]
pub(crate) struct Society {
    pub topics: Catalogue,
    pub visible: Visible,
    pub places: Places,
    pub dialogue: Dialogue,
    pub accounts: wording::Accounts,
    pub starting_ties: BTreeMap<NpcId, Vec<(NpcId, f32)>>,
    /// Each item that anyone sells, wants or has news of, with what people say when they know a seller.
    pub items: BTreeMap<String, String>,
}

impl Society {
    pub fn new(town: &Town, tie_graph: Option<&GraphFile>, notes: &mut Vec<String>) -> Result<Self, Fault> {
        let traded = town.npcs().flat_map(|(_, keys)| keys.sells.0.iter().chain(&keys.wants.0));
        let items = traded.chain(town.file.event.iter().filter_map(|event| event.item.as_ref()));
        let items: BTreeMap<String, String> =
            items.map(|item| (item.0.to_lowercase(), format!("There is {} for sale", item.0))).collect();
        if items.len() > u16::MAX.into() {
            return Err(crate::Problem::new(format_args!("there are over {} items", u16::MAX))
                .help("name fewer")
                .into());
        }
        if let Some(name) = town.compared_by().filter(|name| !town.roster.trait_names().contains(name)) {
            return Err(KeyPath::of("compare").blame(crate::Problem::unknown(
                "trait",
                name,
                town.roster.trait_names(),
            )));
        }
        let starting_ties = ties::starting(town, tie_graph, notes)?;
        if !town.file.has(Mechanism::Ties) && town.file.spread.is_none() {
            let is_secret = |event: &EventKeys| event.secret.is_some_and(|secret| secret.0.is_some());
            if town.file.has(Mechanism::Secrets) && town.file.event.iter().any(is_secret) {
                notes.push("ties are off, so nobody is trusted with a secret; `news.secrets = false` makes it ordinary news".into());
            }
            if !starting_ties.is_empty() {
                notes.push("ties are off, so the starting ties are not used".into());
            }
        }
        Ok(Self {
            topics: Catalogue::new(town)?,
            visible: Visible::new(town)?,
            places: Places::new(town)?,
            dialogue: Dialogue::new(&town.file)?,
            accounts: wording::Accounts::new(town)?,
            starting_ties,
            items,
        })
    }

    /// The number of an item that the scenario names.
    pub fn item(&self, name: &str) -> u16 {
        self.items.range(..name.to_lowercase()).count() as u16
    }
}
