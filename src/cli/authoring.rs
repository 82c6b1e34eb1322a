//! The commands that help to write a scenario: `list`, `new`, `check` and `import`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use serde_json::{Value, json};
use townsfolk_scenario::{
    BUILTINS, Builtin, DEFAULT_LINES, GenesisMap, Kinds, Override, Problem, Scenario, Source, Span,
};

use super::{Failure, answer};

/// Editors that know TOML find the schema through a comment that names this file.
const SCHEMA_FILE: &str = "townsfolk.schema.json";

/// A line for each label that has any text.
pub(super) fn table(lines: &[(&str, String)]) -> String {
    let line = |(label, text): &(&str, String)| {
        format!("  {label:8}{}\n", townsfolk_analysis::words::printable(text))
    };
    lines.iter().filter(|line| !line.1.is_empty()).map(line).collect()
}

pub(super) fn list(json: bool) -> Result<(), Failure> {
    let scenarios: Vec<Value> =
        BUILTINS.iter().map(|one| json!({ "name": one.name, "about": one.about() })).collect();
    let text: String = BUILTINS.iter().map(|one| format!("{:17} {}\n", one.name, one.about())).collect();
    answer(json, &json!({ "scenarios": scenarios }), &text)
}

pub(super) fn lines(json: bool) -> Result<(), Failure> {
    answer(json, &json!({ "csv": DEFAULT_LINES }), DEFAULT_LINES)
}

pub(super) fn rules(combat: bool, json: bool) -> Result<(), Failure> {
    let text = if combat { Builtin::COMBAT.text } else { Builtin::STANDARD.text };
    answer(json, &json!({ "toml": text }), text)
}

pub(super) fn new(file: &Path, from: Option<&str>, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let builtin = from.map(Builtin::named).transpose().map_err(|problem| problem.from("--from"))?;
    let create = |path: &Path, text: String| File::create_new(path)?.write_all(text.as_bytes());
    let (name, text) = (file.display(), builtin.map_or(Builtin::STARTER, |builtin| builtin.text));
    create(file, format!("#:schema ./{SCHEMA_FILE}\n{text}")).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => {
            Problem::new(format_args!("{name} is there already")).help("choose another name").into()
        }
        ErrorKind::NotFound => {
            Problem::new(format_args!("the folder of {name} is not there")).help("make it first").into()
        }
        _ => Failure::other(format_args!("cannot write {name}: {error}")),
    })?;
    let schema = file.with_file_name(SCHEMA_FILE);
    if !schema.exists() {
        let written = create(&schema, format!("{:#}\n", kinds.schema()));
        written
            .map_err(|error| Failure::other(format_args!("cannot write {}: {error}", schema.display())))?;
    }
    let text =
        format!("Wrote {name}, with {SCHEMA_FILE} beside it for your editor.\nTry it with: run {name}\n");
    answer(json, &json!({ "file": name.to_string(), "schema": schema.display().to_string() }), &text)
}

pub(super) fn check(file: &Path, set: &[Override], kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let mut source = Source::find(file)?;
    let map = source.map.take();
    let scenario = Scenario::load(source, set, kinds)?;
    super::warn(&scenario);
    let (town, roster) = (scenario.town(), &scenario.town().roster);
    let (duration, traits) = (town.clock.time(scenario.end()), Vec::from_iter(roster.trait_names()));
    let events: Vec<&str> = town.events.iter().map(|event| event.name.as_str()).collect();
    let mut value = json!({
        "scenario": scenario.name(),
        "npcs": roster.size(),
        "kinds": roster.kinds().map(|(kind, count)| (kind.to_owned(), count.into())).collect::<serde_json::Map<_, _>>(),
        "size": town.space().map(|space| space.size()),
        "sim_seconds": duration.as_secs_f64(),
        "events": events,
        "traits": traits,
        "warnings": scenario.notes(),
    });

    let kinds: Vec<String> = roster.kinds().map(|(kind, count)| format!("{count} {kind}")).collect();
    let space = town.space().map_or("the contacts of a file".into(), |space| {
        let [width, height] = space.size();
        format!("{} by {}{}", width as f32, height as f32, if space.wraps() { ", wrapped" } else { "" })
    });
    let mut lines =
        vec![("agents", kinds.join(", ")), ("space", space), ("lasts", Span(duration).to_string())];
    lines.extend([("events", events.join(", ")), ("traits", traits.join(", "))]);
    let book = town.rulebook();
    let rules = [
        ("exchanges", book.exchanges.len()),
        ("norms", book.norms.len()),
        ("triggers", book.triggers.len()),
        ("deeds", book.verbs.len() - book.exchanges.len()),
        ("items", book.items.len()),
        ("goals", book.conduct.goals.len()),
        ("actions", book.conduct.actions.len()),
        ("places", town.atlas().places.len()),
        ("objects", book.conduct.objects.len()),
    ];
    value["rules"] = rules.into_iter().collect();
    let rules: Vec<String> =
        rules.iter().filter(|rule| rule.1 > 0).map(|(what, count)| format!("{what}: {count}")).collect();
    lines.push(("rules", rules.join(", ")));
    if let Some(&GenesisMap { width, height, blocked, .. }) = map.as_deref() {
        (value["width"], value["height"], value["blocked"]) = (width.into(), height.into(), blocked.into());
        lines.push(("map", format!("{width} by {height} cells, {blocked} of them water")));
    }
    if let Some((map, [width, height])) = town.map().map(|map| (map, map.size())) {
        (value["width"], value["height"], value["blocked"]) =
            (width.into(), height.into(), map.blocked().into());
        lines.push(("map", format!("{width} by {height} cells, {} of them blocked", map.blocked())));
    }
    answer(json, &value, format!("{} is sound.\n{}", file.display(), table(&lines)))
}

pub(super) fn import(file: &Path, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let text = GenesisMap::read(file)?.scenario();
    let scenario =
        Scenario::load(Source::text(&format!("{}, as imported", file.display()), &text), &[], kinds)?;
    answer(json, &json!({ "scenario": text, "npcs": scenario.town().roster.size() }), &text)
}
