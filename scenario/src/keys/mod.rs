//! The keys of a scenario, as types. Their doc comments are the descriptions in the JSON Schema.

pub mod baselines;
pub mod conduct;
pub mod draw;
pub mod event;
pub mod faults;
pub mod file;
pub mod game;
pub mod person;
pub mod rules;
pub mod social;
pub mod study;
pub mod values;
pub mod weights;
pub mod world;

/// Reads `$type` with its `TryFrom<toml::Value>`, and describes it by the JSON Schema given.
///
/// serde's own messages name Rust types. Ours say "what is wrong; what to write". A public type
/// also has a stored form, so that an agent can keep it in its state.
macro_rules! key_type {
    ($type:ident $(<$inner:ident: $bound:path>)? $(stored $stored:expr)?, |$generator:pat_param| $($schema:tt)+) => {
        impl<'de $(, $inner: $bound)?> serde::Deserialize<'de> for $type $(<$inner>)? {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $(if !from.is_human_readable() {
                    return serde::Deserialize::deserialize(from).map($stored);
                })?
                Self::try_from(toml::Value::deserialize(from)?).map_err(serde::de::Error::custom)
            }
        }

        impl $(<$inner: $bound>)? schemars::JsonSchema for $type $(<$inner>)? {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($($schema)+)
            }
        }
    };
}
use key_type;
