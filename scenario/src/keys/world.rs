//! The keys of the ground: maps, doors, places and objects, how they are sensed, and the past.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::key_type;
use super::rules::Clauses;
use super::values::{
    Amount, Chance, Count, Degrees, Distance, Hour, Limit, Name, Pair, Place, Span, refusal,
};

/// Somewhere: a point, on the first map or on the one that is named, or whatever has a name.
#[derive(Clone)]
pub(crate) enum Spot {
    At(Place, Option<String>),
    Named(String),
}

impl Spot {
    /// Its coordinates, if it is a point on the first map.
    pub fn place(&self) -> Option<Place> {
        if let &Self::At(place, None) = self { Some(place) } else { None }
    }
}

impl TryFrom<Value> for Spot {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match (&value, value.as_array().map(Vec::as_slice)) {
            (Value::String(name), _) => Ok(Self::Named(name.trim().to_owned())),
            (_, Some([Value::String(map), at @ ..])) if at.len() == 2 => {
                Ok(Self::At(Place::try_from(Value::from(at.to_vec()))?, Some(map.clone())))
            }
            (_, Some(_)) => Ok(Self::At(Place::try_from(value)?, None)),
            _ => Err(refusal(&value, "two numbers in brackets, as in [3, 4], or the name of a place")),
        }
    }
}

key_type!(Spot, |_| { "type": ["array", "string"], "examples": [[3, 4], ["cellar", 3, 4], "market"] });

/// The stops of a patrol, or the name of a line that has them.
#[derive(Clone)]
pub(crate) struct Stops(pub Vec<Spot>);

impl TryFrom<Value> for Stops {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let stops = if let Value::Array(stops) = value { stops } else { vec![value] };
        stops.into_iter().map(Spot::try_from).collect::<Result<_, _>>().map(Self)
    }
}

key_type!(Stops, |_| { "type": ["array", "string"], "examples": [[[3, 4], [30, 4]], "wall walk"] });

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct MapKeys {
    /// A map file: Tiled's .tmx or JSON, or Moving AI's.
    pub file: Option<String>,
    /// The map as text: # is a wall, . is open, and a letter or digit names its patch.
    pub grid: Option<String>,
    /// The layer that has the walls. By default one named "collision" or "collisions".
    pub collision: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct DoorKeys {
    /// Its two sides.
    pub between: [Spot; 2],
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PlaceKeys {
    /// What people call it.
    pub name: Name,
    /// Its centre, or something that a map names. There is then one such place for each of those.
    pub at: Spot,
    /// Its radius. By default the extent of what the map names, or else the radius of [hangouts].
    pub radius: Option<Distance>,
    /// Whether NPCs spend their evenings there. By default they do.
    pub hangout: Option<bool>,
    /// What sort of place it is. Plans and rules can name that, to mean any such.
    pub kind: Option<Name>,
    /// The place that it is a part of, which must come before it. It has that one's light and climate, unless it has its own.
    pub within: Option<Name>,
    /// How well it is lit, by day and night. By default it follows the sky.
    pub light: Option<Chance>,
    /// A number for rules to read there.
    pub temperature: Option<Amount>,
    /// The same.
    pub humidity: Option<Amount>,
    /// The same.
    pub altitude: Option<Amount>,
    /// The places that it borders on, with the time that the way takes, in either direction.
    #[serde(default)]
    pub borders: IndexMap<String, Span>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ObjectKeys {
    /// What plans call it. Several can have one name.
    pub name: Name,
    /// Where it stands. If several things have that name, there is one at each.
    pub at: Spot,
    /// The one NPC who may use it, or "household" for those who live in its place. By default anyone.
    pub owner: Option<Name>,
    /// How many can use it at once. By default 1.
    pub occupancy: Option<Limit>,
    /// How long a use takes. By default 10 seconds.
    pub takes: Option<Span>,
    /// The statuses that a use lowers, and by how much. NPCs choose objects by this.
    #[serde(default)]
    pub satisfies: IndexMap<String, Amount>,
    /// Further effects of a use.
    #[serde(default, rename = "do")]
    pub effects: Clauses,
    /// The object that must be used after it, which must come before it in the file.
    pub then: Option<Name>,
    /// The uses after which it is broken. By default it never is.
    pub durability: Option<Limit>,
    /// How long it then takes to mend. By default it never is.
    pub repair: Option<Span>,
    /// The animation cue of its user.
    pub cue: Option<Name>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SensesKeys {
    /// The angle that an NPC sees across, in degrees.
    pub field_of_view: Degrees,
    /// The light at night. Sight reaches this share of its range then.
    pub night: Chance,
    /// The hours of sunrise and sunset.
    pub daylight: Pair<Hour>,
    /// The share of its range that a sound keeps behind walls.
    pub muffle: Chance,
    /// The share of that range within which a sound wakes a sleeper.
    pub wakes: Chance,
}

impl Default for SensesKeys {
    fn default() -> Self {
        let daylight = Pair([Hour(6.0), Hour(20.0)]);
        Self {
            field_of_view: Degrees(360.0),
            night: Chance(1.0),
            daylight,
            muffle: Chance(0.5),
            wakes: Chance(0.5),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct PastKeys {
    /// How many ties each generated NPC starts with, to its household and its neighbours.
    pub ties: Count,
    /// How many of its neighbours' old exchanges it remembers.
    pub memories: Count,
}

impl Default for PastKeys {
    fn default() -> Self {
        Self { ties: Count(0), memories: Count(0) }
    }
}
