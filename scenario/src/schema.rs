//! The JSON Schema of a scenario. Editors read it, and so does the check for unknown keys, which
//! therefore covers a user's own keys with no work on their part.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value as Json, json};
use toml::{Table, Value};

use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::person::{Many, Person};
use crate::problem::nearest;
use crate::{Kinds, Problem};

/// The schema of each key of a table.
pub(crate) type Properties = Map<String, Json>;

/// The keys of a type.
pub(crate) fn properties<T: JsonSchema>() -> Properties {
    let generator =
        SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.into_root_schema_for::<T>().to_value();
    tidy(&mut schema);
    schema.get("properties").and_then(Json::as_object).cloned().unwrap_or_default()
}

/// Closes every table to other keys, and takes out the null default that TOML cannot write.
fn tidy(schema: &mut Json) {
    match schema {
        Json::Array(items) => items.iter_mut().for_each(tidy),
        Json::Object(object) => {
            object.retain(|key, value| !(key == "default" && value.is_null()));
            object.values_mut().for_each(tidy);
            if object.contains_key("type") && object.contains_key("properties") {
                object.entry("additionalProperties").or_insert(false.into());
            }
        }
        _ => {}
    }
}

fn table(properties: Properties) -> Json {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

impl Kinds {
    /// The JSON Schema of a scenario that may use these kinds.
    pub fn schema(&self) -> Json {
        let mut person = properties::<Person>();
        person["kind"]["enum"] = self.names().collect();
        let mut root = properties::<File>();
        for kind in self.iter() {
            kind.keys
                .iter()
                .for_each(|(key, schema)| _ = person.entry(key).or_insert_with(|| schema.clone()));
            root.extend(
                (!kind.settings.is_empty()).then(|| (kind.name.to_owned(), table(kind.settings.clone()))),
            );
        }
        let many = person.clone().into_iter().chain(properties::<Many>()).collect();
        let list = |about: &str, keys| json!({ "description": about, "type": "array", "items": table(keys) });
        root.insert("npc".into(), list("One named agent.", person));
        root.insert("population".into(), list("Many agents: generated, or read from a cast file.", many));
        let mut schema = table(root);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = "townsfolk scenario".into();
        schema
    }
}

/// A schema and all its alternatives.
fn forms(schema: &Json) -> Vec<&Json> {
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema.get(key)?.as_array());
    [schema].into_iter().chain(alternatives.flatten().flat_map(forms)).collect()
}

fn keys_of(schema: &Json) -> impl Iterator<Item = (&String, &Json)> {
    forms(schema).into_iter().filter_map(|form| form.get("properties")?.as_object()).flatten()
}

/// Whether a key takes text and nothing else.
pub(crate) fn is_text(schema: &Json) -> bool {
    schema["type"] == "string" || schema["type"] == json!(["string", "null"])
}

/// Refuses any key of a scenario that `root` does not have.
pub(crate) fn check_keys(scenario: &Table, root: &Json) -> Result<(), Fault> {
    check_table(scenario, root, &KeyPath::default(), root)
}

fn check_table(table: &Table, schema: &Json, path: &KeyPath, root: &Json) -> Result<(), Fault> {
    let any_key = forms(schema)
        .into_iter()
        .filter_map(|form| form.get("additionalProperties"))
        .find(|any| **any != false);
    for (key, value) in table {
        match keys_of(schema).find(|(known, _)| *known == key).map(|(_, schema)| schema).or(any_key) {
            Some(schema) => check_value(value, schema, || path.join(key), root)?,
            None if keys_of(schema).next().is_none() => {}
            None => {
                let problem = Problem::unknown("key", key, keys_of(schema).map(|(known, _)| known.as_str()));
                let slip = nearest(key, keys_of(schema).map(|(known, _)| known.as_str()));
                let slip = slip.map(|known| format!("did you mean `{known}`? ")).unwrap_or_default();
                let problem = match homes(key, root).as_slice() {
                    [] => problem,
                    homes => problem.help(format_args!("{slip}`{key}` belongs {}", homes.join(" or "))),
                };
                return Err(Fault { path: path.join(key), at_key: true, problem });
            }
        }
    }
    Ok(())
}

fn check_value(value: &Value, schema: &Json, path: impl Fn() -> KeyPath, root: &Json) -> Result<(), Fault> {
    let items = || forms(schema).into_iter().find_map(|form| form.get("items"));
    let is_section = || path().0.len() == 1;
    let advice = match value {
        Value::Table(_) if items().is_some() && is_section() => {
            Some(format!("write [[{}]], with two brackets", path()))
        }
        Value::Array(_) if keys_of(schema).next().is_some() && is_section() => {
            Some(format!("write [{}], with one bracket", path()))
        }
        Value::Array(_) if named(schema).is_some() && is_section() => {
            Some(format!("give each its own table, as in [{}.NAME]", path()))
        }
        Value::Array(_) if path().to_string() == "npcs" => Some("write [[npc]] for a named agent".into()),
        _ if schema["type"] == "boolean" && !value.is_bool() => {
            Some("write true or false, with no quotes".into())
        }
        _ => None,
    };
    if let Some(advice) = advice {
        return Err(path().refuse(format_args!("`{}` has the wrong form", path()), advice));
    }
    match value {
        Value::Table(table) => check_table(table, schema, &path(), root),
        Value::Array(list) => list.iter().enumerate().try_for_each(|(at, item)| match (item, items()) {
            (Value::Table(table), Some(schema)) => check_table(table, schema, &path().join(at), root),
            _ => Ok(()),
        }),
        _ => Ok(()),
    }
}

/// The schema of the entries of a table whose keys are names of the user's own, if those are tables.
fn named(schema: &Json) -> Option<&Json> {
    schema.get("additionalProperties").filter(|entry| entry.get("properties").is_some())
}

/// The tables in which `key` would be right.
fn homes(key: &str, root: &Json) -> Vec<String> {
    let has_key = |schema: &Json| keys_of(schema).any(|(known, _)| known == key);
    let mut homes = Vec::from_iter(has_key(root).then(|| "at the top, before any table".to_owned()));
    for (name, schema) in keys_of(root) {
        match (schema.get("items"), named(schema)) {
            (Some(item), _) => homes.extend(has_key(item).then(|| format!("in [[{name}]]"))),
            (_, Some(entry)) if has_key(entry) => homes.push(format!("in [{name}.NAME]")),
            (_, Some(entry)) => {
                let inner =
                    keys_of(entry).find(|(_, inner)| inner.get("properties").is_some() && has_key(inner));
                homes.extend(inner.map(|(inner, _)| format!("in a table such as [{name}.NAME.{inner}]")));
            }
            (None, None) => homes.extend(has_key(schema).then(|| format!("in [{name}]"))),
        }
    }
    homes
}
