//! A number that can differ from one generated NPC to the next.

use std::f64::consts::TAU;
use std::marker::PhantomData;

use rand::RngExt;
use rand::seq::IndexedRandom;
use toml::Value;
use townsfolk_runtime::Rng;

use super::key_type;
use super::values::{Bounded, Pair, Real, refusal};

/// A normal draw is cut off this many deviations from its mean.
const TAILS: f64 = 4.0;

/// A number within the limits of `T`, written as `0.5`, `{ uniform = [low, high] }`,
/// `{ normal = [mean, deviation] }` or `{ choice = [a, b, c] }`.
#[derive(Clone, Debug)]
pub struct Draw<T>(Form, PhantomData<T>);

#[derive(Clone, Debug)]
enum Form {
    Fixed(f64),
    Uniform(f64, f64),
    Normal(f64, f64),
    Choice(Vec<f64>),
}

impl<T: Bounded> Draw<T> {
    /// Always `value`.
    pub const fn fixed(value: f64) -> Self {
        Self(Form::Fixed(value), PhantomData)
    }

    /// Any number from `low` to `high`.
    pub const fn uniform(low: f64, high: f64) -> Self {
        Self(Form::Uniform(low, high), PhantomData)
    }

    /// Draws a number.
    pub fn draw(&self, rng: &mut Rng) -> f64 {
        match self.0 {
            Form::Fixed(value) => value,
            Form::Uniform(low, high) => low + (high - low) * rng.random::<f64>(),
            Form::Choice(ref values) => values.choose(rng).copied().unwrap_or(T::MIN),
            // Box and Muller. rand_distr's values change with features that any other crate can switch on.
            Form::Normal(mean, deviation) => {
                let (radius, angle) =
                    ((-2.0 * libm::log(1.0 - rng.random::<f64>())).sqrt(), TAU * rng.random::<f64>());
                (mean + deviation * (radius * libm::cos(angle)).clamp(-TAILS, TAILS)).clamp(T::MIN, T::MAX)
            }
        }
    }

    /// The most that it can draw.
    pub fn most(&self) -> f64 {
        match self.0 {
            Form::Fixed(most) | Form::Uniform(_, most) => most,
            Form::Choice(ref values) => values.iter().copied().fold(T::MIN, f64::max),
            Form::Normal(mean, deviation) => (mean + TAILS * deviation).min(T::MAX),
        }
    }
}

impl<T: Bounded> TryFrom<Value> for Draw<T> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = |value: &Value| T::try_from(value.clone()).map(Into::into);
        let form = match value
            .as_table()
            .filter(|table| table.len() == 1)
            .and_then(|table| table.iter().next())
        {
            Some((form, numbers)) if form == "uniform" => match Pair::<T>::try_from(numbers.clone())?.get() {
                [low, high] if low <= high => Form::Uniform(low, high),
                _ => return Err(refusal(numbers, "the lower number first")),
            },
            Some((form, numbers)) if form == "normal" => match Pair::<Real>::try_from(numbers.clone())?.get()
            {
                [mean, deviation] if deviation >= 0.0 => Form::Normal(number(&mean.into())?, deviation),
                _ => return Err(refusal(numbers, "a mean, and a deviation that is not negative")),
            },
            Some((form, Value::Array(numbers))) if form == "choice" && !numbers.is_empty() => {
                Form::Choice(numbers.iter().map(number).collect::<Result<_, _>>()?)
            }
            _ if value.is_table() || value.is_array() => {
                let forms = "a number, { uniform = [low, high] }, { normal = [mean, deviation] } or { choice = [...] }";
                return Err(refusal(&value, forms));
            }
            _ => Form::Fixed(number(&value)?),
        };
        Ok(Self(form, PhantomData))
    }
}

impl<T> serde::Serialize for Draw<T> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Form::Fixed(value) => to.serialize_f64(value),
            Form::Uniform(low, high) => to.collect_map([("uniform", [low, high])]),
            Form::Normal(mean, deviation) => to.collect_map([("normal", [mean, deviation])]),
            Form::Choice(ref values) => to.collect_map([("choice", values)]),
        }
    }
}

key_type!(Draw<T: Bounded>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), {
        "type": "object",
        "properties": {
            "uniform": generator.subschema_for::<Pair<T>>(),
            "normal": generator.subschema_for::<Pair<Real>>(),
            "choice": { "type": "array", "items": generator.subschema_for::<T>(), "minItems": 1 }
        },
        "minProperties": 1,
        "maxProperties": 1
    }]
});
