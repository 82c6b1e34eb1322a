//! The keys by which a researcher watches a run, and steps into it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::event::EventKeys;
use super::key_type;
use super::rules::Clauses;
use super::values::{Limit, Names, Span, refusal};
use crate::Roster;
use crate::kinds::NPC;

/// A run is sampled at least this often, unless it is short and large.
const SAMPLES: u32 = 50;
/// Counting over this many NPCs is left for this many ticks, so that it stays a small part of a run.
const LARGE: (u32, u32) = (2000, 100);
const ROUND_SECONDS: [u64; 18] =
    [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400];

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [record]")]
pub(crate) struct RecordKeys {
    /// How often the series is sampled, and `stop` is tried. By default a round time near a fiftieth of the run.
    pub every: Option<Span>,
    /// How often all ties are recorded, beside the start and the end; or "never". By default a few times a run.
    pub ties_every: Option<Span>,
    /// What the zones are: "places", a "grid" of nine, or the name of a trait. By default places if there are any.
    pub zones: Option<String>,
    /// How often the zones are counted, or "never". By default each minute, or 60 times in a run of over an hour.
    pub zones_every: Option<Span>,
}

impl RecordKeys {
    /// The time between two samples of a run that lasts so long.
    pub fn every(&self, duration: Duration, roster: &Roster, Span(tick): Span) -> Span {
        let least = if roster.count(NPC) > LARGE.0 { tick * LARGE.1 } else { tick };
        let round =
            ROUND_SECONDS.map(Duration::from_secs).into_iter().rfind(|&round| round <= duration / SAMPLES);
        self.every.unwrap_or(Span(round.unwrap_or(duration / SAMPLES).max(least)))
    }
}

/// Whose own values are recorded.
pub(crate) enum Sample {
    Some(Limit),
    Named(Names),
}

impl TryFrom<Value> for Sample {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::Integer(_) => value.try_into().map(Self::Some),
            Value::Array(_) | Value::String(_) => value.try_into().map(Self::Named),
            _ => return Err(refusal(&value, "how many NPCs, or a list of their names")),
        }
        .map_err(|error| error.message().to_owned())
    }
}

key_type!(Sample, |_| { "type": ["integer", "string", "array"] });

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, such as { mean = \"hunger\" }")]
pub(crate) struct MeasureKeys {
    /// The mean of a rule over the NPCs.
    pub mean: Option<Clauses>,
    /// Its sum.
    pub sum: Option<Clauses>,
    /// Its least value.
    pub min: Option<Clauses>,
    /// Its greatest value.
    pub max: Option<Clauses>,
    /// Its standard deviation.
    pub deviation: Option<Clauses>,
    /// The share of the NPCs of whom a condition holds.
    pub share: Option<Clauses>,
    /// How many those are.
    pub count: Option<Clauses>,
    /// A formula of the series and of the measures above this one, in place of a rule for each NPC.
    pub value: Option<String>,
    /// Leaves out the NPCs of whom this does not hold.
    #[serde(rename = "where")]
    pub among: Option<Clauses>,
    /// Also records the own values of so many NPCs, or of those named, in the table `samples`.
    pub sample: Option<Sample>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(expecting = "a table, written [[change]]")]
pub(crate) struct ChangeKeys {
    /// When it is made: after the tick of that time, and before the next.
    pub time: Span,
    /// Keys with their new values, as in { ties.agree = 2 }.
    #[serde(default)]
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub set: Table,
    /// The agents who leave the world.
    pub remove: Option<Names>,
    /// An event to add, with the keys of [[event]]. Among spreaders, those in its `to` learn the rumor.
    #[schemars(with = "Option<EventKeys>")]
    pub plant: Option<Table>,
}
