//! Scenario files that include one another.

use townsfolk_scenario::{Kinds, Scenario, Source};

use crate::desk::*;
use crate::minds::Minds;

/// Writes the files, and loads the first.
fn load_files(files: &[(&str, &str)]) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let source = Source::file(&folder.path().join(files[0].0)).unwrap();
    Scenario::load(source, &[], &Kinds::default()).map_err(|problem| problem.to_string())
}

#[test]
fn a_file_is_laid_over_what_it_includes_and_each_file_counts_once() {
    let scenario = load_files(&[
        ("main.toml", "include = ['parts/a.toml', 'parts/b.toml']\nduration = '1s'\nstatus.y.start = { normal = [7, 0] }\n[[npc]]\nname = 'Main'"),
        ("parts/a.toml", "include = 'base.toml'\nduration = '9h'\nstatus.x.start = 2\n[[population]]\nfile = 'cast.csv'"),
        ("parts/b.toml", "include = '../parts/base.toml'\nstatus.x.start = 30"),
        ("parts/base.toml", "status.x = { start = 1, range = [0, 5] }\nstatus.y.start = { uniform = [0, 1] }\n[[npc]]\nname = 'Base'"),
        ("parts/cast.csv", "name\nCast"),
    ])
    .unwrap();
    let minds = Minds::after(&scenario);
    assert_eq!(minds.names(), ["Base", "Main", "Cast"]);
    assert_eq!(
        [minds.status("Main", "x"), minds.status("Main", "y"), scenario.end().0 as f32],
        [5.0, 7.0, 10.0]
    );
}

#[test]
fn a_fault_is_blamed_on_the_file_that_has_it() {
    let (main, sound) = (
        ("main.toml", "include = 'a.toml'\n[[npc]]\nname = 'Ann'\n[norm.n]\ndesire = 1"),
        "[[npc]]\nname = 'Bob'\n",
    );
    assert_refused(
        load_files(&[main, ("a.toml", "\n[norm.n]\nresponse = '1 + tme'")]),
        &["a.toml:3:17", "`time`"],
    );
    assert_refused(load_files(&[main, ("a.toml", "[[npc]]\nspeed = -1")]), &["a.toml:2:9"]);
    assert_refused(
        load_files(&[("main.toml", "include = 'a.toml'\n[[npc]]\nspeed = -1"), ("a.toml", sound)]),
        &["main.toml:3:9"],
    );
    assert_refused(load_files(&[main, ("a.toml", "x = = 1")]), &["a.toml:1:", "not valid TOML"]);
    assert_refused(load_files(&[main, ("a.toml", "format = 9")]), &["a.toml:1:10", "unknown format"]);
    assert_refused(load_files(&[main]), &["main.toml:1:11", "there is no file"]);
    assert_refused(try_load("include = ['standart']", &[]), &["s.toml:1:12", "did you mean `standard`?"]);
    assert_refused(try_load("", &["include=standart"]), &["--set include=standart"]);
}

#[test]
fn a_cycle_and_nesting_past_the_limit_are_refused() {
    let cycle = load_files(&[
        ("main.toml", "include = 'a.toml'"),
        ("a.toml", "include = 'b.toml'"),
        ("b.toml", "\ninclude = './a.toml'"),
    ]);
    assert_refused(cycle, &["b.toml:2:11", "include each other", "b.toml → "]);
    assert_refused(load_files(&[("main.toml", "include = 'main.toml'")]), &["include each other"]);
    let chain = |depth: usize| {
        let text =
            |at: usize| if at < depth { format!("include = '{}.toml'", at + 1) } else { "seed = 2".into() };
        let files: Vec<_> = (0..=depth).map(|at| (format!("{at}.toml"), text(at))).collect();
        load_files(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
    };
    assert_eq!(chain(16).unwrap().town().seed(), 2);
    assert_refused(chain(17), &["16.toml:1:11", "16 deep"]);
}

#[test]
fn the_resolved_scenario_has_all_that_was_included_and_repeats_the_run() {
    let scenario =
        try_load("include = 'camp'\nexchange.joke.desire.'is no jester' = 30", &["duration=5m"]).unwrap();
    assert!(!scenario.resolved().contains("include") && scenario.resolved().contains("[exchange.insult"));
    let mut world = run(&scenario);
    assert_eq!(run(&load(scenario.resolved())).digest().unwrap(), world.digest().unwrap());
    assert_ne!(run(&builtin("camp", &["duration=5m"])).digest().unwrap(), world.digest().unwrap());
}
