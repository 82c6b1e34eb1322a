//! A user's own kind, with keys of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::*;
use townsfolk_scenario::*;

use crate::desk::*;

#[derive(Serialize, Deserialize)]
struct Bell(u32);

#[derive(Deserialize, JsonSchema)]
struct Keys {
    strokes: Draw<Weight>,
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    #[serde(default)]
    sound: String,
}

impl Agent for Bell {
    const KIND: &'static str = "bell";
    type Letter = ();
    type Timer = ();
    type Rules = String;

    fn handle(&mut self, _: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        (0..self.0).for_each(|_| cx.count(cx.rules()));
    }
}

impl Kind for Bell {
    type Keys = Keys;
    type Settings = Settings;

    fn rules(Settings { sound }: Settings, _: &Town) -> Result<String, Problem> {
        if sound == "moo" { Err(Problem::new("bells do not moo").help("try ding")) } else { Ok(sound) }
    }

    fn create(keys: &Keys, _: &String, birth: &mut Birth<'_>) -> Self {
        Self(keys.strokes.draw(birth.rng) as u32)
    }
}

fn belfry(text: &str, sets: &[&str]) -> Result<Scenario, String> {
    let kinds = Kinds::default().with::<Bell>();
    Scenario::load(Source::text("s.toml", text), &overrides(sets), &kinds)
        .map_err(|problem| problem.to_string())
}

#[test]
fn its_keys_and_its_table_reach_it_and_can_be_overridden() {
    let text = "[bell]\nsound = 'ding'\n[[population]]\nkind = 'bell'\ncount = 3\nstrokes = 2";
    let scenario = belfry(text, &["bell.sound=dong", "population.strokes=4"]).unwrap();
    assert_eq!(run(&belfry(scenario.resolved(), &[]).unwrap()).tally().unwrap().get("dong"), 12);
}

#[test]
fn its_keys_are_checked_as_ours_are() {
    let cases: &[(&str, &[&str])] = &[
        ("[[npc]]\nkind = 'bell'\nstrokse = 2", &["s.toml:3:1", "`strokes`?"]),
        ("[[npc]]\nkind = 'bell'", &["s.toml:1:1", "`strokes`"]),
        ("[[npc]]\nstrokes = 2", &["s.toml:2:1", "kind = \"bell\""]),
        ("[bell]\nsond = 'x'", &["s.toml:2:1", "`sound`?"]),
        ("[bell]\nsound = 'moo'", &["s.toml:1:1", "do not moo"]),
    ];
    cases.iter().for_each(|(text, expected)| assert_refused(belfry(text, &[]), expected));
}

#[test]
fn registering_it_changes_no_other_run() {
    let text = "duration = '30s'\n[[event]]";
    assert_eq!(run(&belfry(text, &[]).unwrap()).digest().unwrap(), run(&load(text)).digest().unwrap());
}
