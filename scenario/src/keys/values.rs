//! Values that are checked as they are read, so that a NaN or a negative radius never gets further.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use toml::Value;
use townsfolk_runtime::{Clock, Length, Tick};

use super::key_type;

/// A number with limits.
pub trait Bounded: TryFrom<Value, Error = String> + Into<f64> + JsonSchema + Copy {
    /// The lowest value.
    const MIN: f64;
    /// The highest value.
    const MAX: f64;
}

pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64))
}

/// Words as a key: in lower case, with underscores for spaces and dashes.
pub(crate) fn as_key(words: &str) -> String {
    words.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Says what is wrong with `value`, and then what to write.
pub(crate) fn refusal(value: &Value, expected: impl std::fmt::Display) -> String {
    let mut found = value.to_string().replace("; ", ", ");
    found.truncate(found.floor_char_boundary(60));
    format!("{found} will not do; write {expected}")
}

macro_rules! bounded {
    ($($(#[$doc:meta])* $visibility:vis $type:ident($inner:ty): $what:literal, $json:literal, $min:expr, $max:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize)]
        $visibility struct $type(pub $inner);

        impl Bounded for $type {
            const MIN: f64 = $min;
            const MAX: f64 = $max;
        }

        impl From<$type> for f64 {
            fn from(value: $type) -> Self {
                value.0.into()
            }
        }

        impl TryFrom<Value> for $type {
            type Error = String;

            fn try_from(value: Value) -> Result<Self, String> {
                let fits = |n: &f64| (Self::MIN..=Self::MAX).contains(n) && ($json == "number" || n.fract() == 0.0);
                let expected = || refusal(&value, format_args!("{} from {} to {}", $what, Self::MIN, Self::MAX));
                number(&value).filter(fits).map(|n| Self(n as $inner)).ok_or_else(expected)
            }
        }

        key_type!($type stored $type, |_| { "type": $json, "minimum": Self::MIN, "maximum": Self::MAX });
    )*};
}

bounded! {
    /// A number from 0 to 1.
    pub Chance(f64): "a number", "number", 0.0, 1.0;
    /// A distance or a coordinate, from 0 to 60,000.
    pub Distance(f64): "a distance", "number", 0.0, Length::MAX_UNITS;
    /// A weight or a rate, from 0 to a billion.
    pub Weight(f64): "a number", "number", 0.0, 1e9;
    pub(crate) Extent(f64): "a length", "number", 0.01, Length::MAX_UNITS;
    pub(crate) Real(f64): "a number", "number", -1e15, 1e15;
    pub(crate) Amount(f64): "a number", "number", -1e9, 1e9;
    pub(crate) Evidence(f64): "a weight", "number", 0.25, 50.0;
    pub(crate) Level(f64): "a level", "number", -100.0, 100.0;
    pub(crate) Hour(f64): "an hour", "number", 0.0, 24.0;
    pub(crate) Degrees(f64): "an angle", "number", 0.0, 360.0;
    pub(crate) Count(u32): "a whole number", "integer", 0.0, 1e8;
    pub(crate) Limit(u32): "a whole number", "integer", 1.0, 1e6;
    pub(crate) Few(u8): "a whole number", "integer", 1.0, 255.0;
}

/// A length of simulated time, written as `"90s"`, `"1h 30m"`, `"never"` or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span(pub Duration);

impl Span {
    /// Longer than any run.
    pub const NEVER: Self = Self(Duration::MAX);

    pub(crate) const fn seconds(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }

    /// The tick that is this long after the start.
    pub fn tick(self, clock: Clock) -> Tick {
        Tick(clock.ticks(self.0))
    }

    /// Its length in ticks, with their fraction.
    pub(crate) fn in_ticks(self, clock: Clock) -> f64 {
        if self == Self::NEVER { f64::INFINITY } else { self.0.as_secs_f64() / clock.tick_seconds() }
    }
}

impl TryFrom<Value> for Span {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        // Lower case, or "20M" would be twenty months.
        let text = value.as_str().map(|text| text.trim().to_lowercase()).unwrap_or_default();
        let span = match number(&value).or(text.parse().ok()) {
            Some(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            None if text == "never" || text == "forever" => Some(Duration::MAX),
            None => humantime::parse_duration(&text).ok(),
        };
        span.map(Self).ok_or_else(|| refusal(&value, "a time such as \"500ms\", \"20m\" or \"1h 30m\""))
    }
}

impl std::str::FromStr for Span {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::try_from(Value::from(text))
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if *self == Self::NEVER { f.write_str("never") } else { humantime::format_duration(self.0).fmt(f) }
    }
}

impl Serialize for Span {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
    }
}

key_type!(Span stored Span, |_| { "type": ["string", "number"], "examples": ["500ms", "20m", "1h 30m"] });

/// TOML's integers are signed, so the upper half of the seeds is written as text.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seed(pub u64);

impl TryFrom<Value> for Seed {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let seed =
            value.as_integer().and_then(|n| n.try_into().ok()).or_else(|| value.as_str()?.parse().ok());
        seed.map(Self).ok_or_else(|| refusal(&value, "a whole number that is not negative"))
    }
}

impl Serialize for Seed {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match i64::try_from(self.0) {
            Ok(seed) => to.serialize_i64(seed),
            Err(_) => to.collect_str(&self.0),
        }
    }
}

key_type!(Seed, |_| { "type": ["integer", "string"], "minimum": 0 });

/// The name of a person. Traces number their people, so a number will do.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Name(pub String);

impl TryFrom<Value> for Name {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let name =
            value.as_str().map(|name| name.trim().to_owned()).or(value.as_integer().map(|n| n.to_string()));
        let is_plain = |name: &String| (1..=200).contains(&name.len()) && !name.contains(char::is_control);
        name.filter(is_plain)
            .map(Self)
            .ok_or_else(|| refusal(&value, "a name on one line, of up to 200 bytes"))
    }
}

key_type!(Name, |_| { "type": ["string", "integer"] });

/// One value, or a list of them.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Names(pub Vec<Name>);

impl TryFrom<Value> for Names {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let names = if let Value::Array(names) = value { names } else { vec![value] };
        names.into_iter().map(Name::try_from).collect::<Result<_, _>>().map(Self)
    }
}

key_type!(Names, |_| { "type": ["array", "string", "integer"], "items": { "type": ["string", "integer"] } });

/// Two numbers, such as a point or a size.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Pair<T>(pub [T; 2]);

impl<T: Bounded> Pair<T> {
    pub fn get(self) -> [f64; 2] {
        self.0.map(Into::into)
    }
}

impl<T: Bounded> TryFrom<Value> for Pair<T> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value.as_array().map(Vec::as_slice) {
            Some([x, y]) => Ok(Self([T::try_from(x.clone())?, T::try_from(y.clone())?])),
            _ => Err(refusal(&value, "two numbers in brackets, as in [3, 4]")),
        }
    }
}

key_type!(Pair<T: Bounded>, |generator| {
    "type": "array", "items": generator.subschema_for::<T>(), "minItems": 2, "maxItems": 2
});

pub(crate) type Place = Pair<Distance>;
