//! The one set of commands and messages that the socket, Rust, C and C# share.

mod commands;
mod messages;
mod replies;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use townsfolk_scenario::Problem;

pub use self::commands::*;
pub use self::messages::*;
pub use self::replies::*;

/// The version of the protocol. It rises only if a client that follows the manual would break.
pub const PROTOCOL: u32 = 1;

/// What a client may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Everything.
    #[default]
    Owner,
    /// Play one character, and sense what that does.
    Player,
}

/// Why a command was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// It is not a command.
    Malformed,
    /// It names what is not there, or asks for what cannot be.
    Invalid,
    /// This client's role does not allow it.
    Forbidden,
    /// Another client has that NPC.
    Taken,
    /// The question is closed.
    Expired,
    /// It cannot be done just now.
    Busy,
    /// The message is over the limit of size.
    TooLarge,
    /// The client is over the limit of messages a second.
    TooFrequent,
    /// The world or a file has failed.
    Failed,
}

/// A command that was not done.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// Why.
    pub code: Code,
    /// What is wrong, and what to do.
    pub message: String,
}

impl Refusal {
    /// A refusal. A message that quotes a long input is cut short.
    pub fn new(code: Code, message: impl ToString) -> Self {
        let mut message = message.to_string();
        message.truncate(message.floor_char_boundary(2000));
        Self { code, message }
    }

    pub(crate) fn invalid(message: impl ToString) -> Self {
        Self::new(Code::Invalid, message)
    }

    /// The message that tells a client of it.
    pub fn about(self, id: Option<u64>) -> Event {
        Event::Error { id, code: self.code, message: self.message }
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::invalid(if problem.has_place() { problem.to_string() } else { problem.brief() })
    }
}

impl From<crate::Error> for Refusal {
    fn from(error: crate::Error) -> Self {
        if let crate::Error::Input(problem) = error { problem.into() } else { Self::new(Code::Failed, error) }
    }
}

impl From<townsfolk_runtime::Error> for Refusal {
    fn from(error: townsfolk_runtime::Error) -> Self {
        crate::Error::from(error).into()
    }
}

/// A command as it came, with the `id` that its result will have.
#[derive(Clone, Debug)]
pub struct Request {
    /// `None` if it had none that could be read.
    pub id: Option<u64>,
    /// The command, or why there is none.
    pub command: Result<Command, Refusal>,
}

impl Request {
    /// Reads a command in its form on the wire. One with no `id` has 0.
    pub fn parse(text: &str) -> Self {
        let malformed = |message: String| Refusal::new(Code::Malformed, message);
        let mut object = match serde_json::from_str::<serde_json::Map<String, Value>>(text) {
            Ok(object) => object,
            Err(error) => {
                return Self {
                    id: None,
                    command: Err(malformed(format!("a command is one JSON object: {error}"))),
                };
            }
        };
        let id = object.remove("id").map_or(Some(0), |id| id.as_u64());
        let command = match (id, object.remove("type")) {
            (None, _) => Err(malformed("`id` must be a whole number from 0".into())),
            // serde keeps the path of a fault only under this form of tag.
            (_, Some(Value::String(name))) => {
                serde_path_to_error::deserialize(Value::Object([(name, object.into())].into_iter().collect()))
                    .map_err(|error| malformed(error.to_string().replace("unknown variant", "unknown name")))
            }
            _ => Err(malformed("a command needs a `type`, such as \"describe\"".into())),
        };
        Self { id, command }
    }
}

/// The JSON Schema of the protocol. Its definitions `Command` and `Message` are the two directions.
pub fn schema() -> Value {
    let mut definitions = serde_json::Map::new();
    let [reading, writing] = [
        schemars::generate::SchemaSettings::draft2020_12(),
        schemars::generate::SchemaSettings::draft2020_12().for_serialize(),
    ];
    let (mut reading, mut writing) = (reading.into_generator(), writing.into_generator());
    let directions = [writing.subschema_for::<Message>(), reading.subschema_for::<Command>()];
    // What both directions have is described as it is read, which is the looser.
    definitions.extend(writing.take_definitions(true).into_iter().chain(reading.take_definitions(true)));
    let shared = definitions.clone();
    for command in definitions["Command"]["oneOf"].as_array_mut().into_iter().flatten() {
        // A definition that is closed to other keys would refuse `type` and `id`.
        if let Some(Value::String(path)) = command.as_object_mut().and_then(|own| own.remove("$ref")) {
            let inner = &shared[path.trim_start_matches("#/$defs/")];
            inner["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| command["properties"][key] = value.clone());
            command["additionalProperties"] =
                inner.get("additionalProperties").cloned().unwrap_or(true.into());
        }
        command["properties"]["id"] = json!({ "type": "integer", "minimum": 0, "description": "What its result will have. By default 0." });
    }
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("townsfolk protocol {PROTOCOL}"),
        "anyOf": directions,
        "$defs": definitions,
    })
}
