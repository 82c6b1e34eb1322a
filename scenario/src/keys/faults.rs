//! The keys by which an engineer has things go wrong, and has a run check itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Chance, Distance, Names, Span, Weight};
use super::world::Spot;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [faults]")]
pub(crate) struct FaultsKeys {
    /// The chance that a letter is lost.
    pub loss: Chance,
    /// The chance that it comes twice.
    pub duplicate: Chance,
    /// The chance that it is held for two ticks, so that those sent just after it overtake it.
    pub reorder: Chance,
    /// The longest delay that is added to a letter. Each draws evenly from 0 to this.
    pub delay: Span,
    /// When those four begin.
    pub from: Span,
    /// When they end. No [fault.NAME] strikes from then on either.
    pub until: Span,
}

impl Default for FaultsKeys {
    fn default() -> Self {
        let (never, none) = (Chance(0.0), Span::seconds(0));
        Self { loss: never, duplicate: never, reorder: never, delay: none, from: none, until: Span::NEVER }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Does {
    Stall,
    Crash,
    Cut,
    Leave,
    Arrive,
    Crowd,
    Storm,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, such as [fault.stall]")]
pub(crate) struct FaultKeys {
    /// What it does. By default what it is called.
    pub does: Option<Does>,
    /// When it strikes. By default at the start.
    pub time: Option<Span>,
    /// Makes it strike again at this interval, with victims drawn anew.
    pub every: Option<Span>,
    /// How long a stall, a crash, a cut or a storm lasts, or arrivals are spread over. By default 10 seconds.
    pub lasts: Option<Span>,
    /// The agents and populations that it can reach. By default all.
    pub who: Option<Names>,
    /// The centre of the region that it reaches, or where a crowd gathers or a storm breaks.
    pub at: Option<Spot>,
    /// The radius of that. By default 10.
    pub radius: Option<Distance>,
    /// The chance that each whom it reaches is a victim. By default 1 with `who` or a region, and otherwise 0.1.
    pub share: Option<Chance>,
    /// The events of a storm in a second. By default 10.
    pub rate: Option<Weight>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [checks]")]
pub(crate) struct ChecksKeys {
    /// Whether a run checks the built-in invariants, and fails at a breach. That changes nothing else in it.
    pub enabled: bool,
    /// How often those of the whole world are checked, and each `invariant`. By default each second, or 1,000 times in a longer run.
    pub every: Option<Span>,
}
