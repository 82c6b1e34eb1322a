//! Tables from names to weights: tags, interests and traits.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;
use townsfolk_runtime::Rng;

use super::draw::Draw;
use super::key_type;
use super::values::{Real, Weight, refusal};

/// A value for each tag. Tags are in lower case and in order, so neither their spelling nor their
/// order in the file changes a run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<String, T>", bound(deserialize = "T: Deserialize<'de>"))]
pub(crate) struct ByTag<T>(pub BTreeMap<String, T>);

impl<T> TryFrom<BTreeMap<String, T>> for ByTag<T> {
    type Error = String;

    fn try_from(written: BTreeMap<String, T>) -> Result<Self, String> {
        let mut tags = BTreeMap::new();
        for (tag, value) in written {
            if tags.insert(tag.trim().to_lowercase(), value).is_some() {
                return Err(format!(
                    "`{tag}` is here twice; tags are the same in any letter case, so remove one"
                ));
            }
        }
        Ok(Self(tags))
    }
}

/// A label on an NPC, such as its class at school.
#[derive(Clone, Debug)]
pub(crate) enum Trait {
    Text(String),
    OneOf(Vec<(String, f64)>),
    Number(Draw<Real>),
}

impl Trait {
    pub fn draw(&self, rng: &mut Rng) -> String {
        match self {
            Self::Text(text) => text.clone(),
            Self::OneOf(values) => {
                values.choose_weighted(rng, |value| value.1).map(|v| v.0.clone()).unwrap_or_default()
            }
            Self::Number(number) => ((number.draw(rng) * 1e4).round() / 1e4).to_string(),
        }
    }
}

impl TryFrom<Value> for Trait {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let mut values: Vec<(String, f64)> = match &value {
            Value::Table(table) if table.values().any(Value::is_array) => {
                return Draw::try_from(value).map(Self::Number);
            }
            Value::Table(table) => {
                let weighed = |(name, weight): (&String, &Value)| {
                    Ok((name.clone(), Weight::try_from(weight.clone())?.0))
                };
                table.iter().map(weighed).collect::<Result<_, String>>()?
            }
            Value::Array(values) => values.iter().map(|value| (text(value), 1.0)).collect(),
            _ => return Ok(Self::Text(text(&value))),
        };
        values.sort_by(|a, b| a.0.cmp(&b.0));
        let any = values.iter().any(|value| value.1 > 0.0);
        any.then_some(Self::OneOf(values))
            .ok_or_else(|| refusal(&value, "at least one value with a weight above 0"))
    }
}

key_type!(Trait, |_| { "type": ["string", "number", "boolean", "array", "object"] });
