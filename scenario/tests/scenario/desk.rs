//! Loads and runs scenarios for the tests.

use townsfolk_agents::{Exchanged, Npc, Outcome, Reasoning, Remark, Telling};
use townsfolk_runtime::*;
use townsfolk_scenario::*;

pub const ONE_THREAD: Host = Host::Lockstep { threads: 1 };

pub fn overrides(sets: &[&str]) -> Vec<Override> {
    sets.iter().map(|set| set.parse().unwrap()).collect()
}

pub fn try_load(text: &str, sets: &[&str]) -> Result<Scenario, String> {
    Scenario::load(Source::text("s.toml", text), &overrides(sets), &Kinds::default())
        .map_err(|problem| problem.to_string())
}

pub fn load(text: &str) -> Scenario {
    try_load(text, &[]).unwrap_or_else(|problem| panic!("{problem}"))
}

pub fn builtin(name: &str, sets: &[&str]) -> Scenario {
    Scenario::load(Source::find(name).unwrap(), &overrides(sets), &Kinds::default()).unwrap()
}

/// A scenario that names one file, `data`, which holds `bytes`.
pub fn with_file(text: &str, bytes: impl AsRef<[u8]>) -> Result<Scenario, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("data"), bytes).unwrap();
    std::fs::write(folder.path().join("s.toml"), text).unwrap();
    let source = Source::file(&folder.path().join("s.toml")).unwrap();
    Scenario::load(source, &[], &Kinds::default()).map_err(|problem| problem.to_string())
}

pub fn start(scenario: &Scenario, host: Host) -> World {
    let mut plan = scenario.plan().unwrap();
    plan.record::<Telling>();
    plan.record::<Remark>();
    plan.record::<Exchanged>();
    plan.record::<Reasoning>();
    World::new(plan, host).unwrap()
}

pub fn run_on(scenario: &Scenario, host: Host) -> World {
    let mut world = start(scenario, host);
    world.run_until(scenario.end()).unwrap();
    world
}

pub fn run(scenario: &Scenario) -> World {
    run_on(scenario, ONE_THREAD)
}

pub fn reached(world: &mut World, fact: &str) -> u64 {
    world.tally().unwrap().get(&format!("facts.{fact}.reached"))
}

#[derive(Debug, PartialEq)]
pub struct Learnt {
    pub seconds: f64,
    pub speaker: Option<String>,
    pub listener: String,
    pub fact: String,
}

/// Runs a scenario, and lists each time that anyone learnt anything.
pub fn learning(scenario: &Scenario) -> Vec<Learnt> {
    let town = scenario.town();
    let learnt = |row: Row<Telling>| Learnt {
        seconds: town.clock.time(row.value.told).as_secs_f64(),
        speaker: row.value.speaker.map(|speaker| town.roster.name(speaker).to_string()),
        listener: town.roster.name(row.agent).to_string(),
        fact: town.story_name(&row.value.story).into_owned(),
    };
    run(scenario)
        .take::<Telling>()
        .into_iter()
        .filter(|row| row.value.outcome == Outcome::New)
        .map(learnt)
        .collect()
}

#[track_caller]
pub fn assert_refused(result: Result<Scenario, String>, expected: &[&str]) {
    let message = result.err().unwrap_or_else(|| panic!("it should be refused, with {expected:?}"));
    assert!(expected.iter().all(|part| message.contains(part)), "{expected:?} is not all in:\n{message}");
    assert!(message.contains("help: "), "no fix in:\n{message}");
}

/// Every tie of a world, as "from to level".
pub fn ties(scenario: &Scenario, world: &mut World) -> Vec<String> {
    let (town, now) = (scenario.town(), world.now());
    let mut all = Vec::new();
    for (id, npc) in world.agents::<Npc>().unwrap() {
        let ties = npc.ties().iter(now, &town.tie_rules());
        all.extend(
            ties.map(|tie| format!("{} {} {}", town.roster.name(id), town.roster.name(tie.to), tie.level)),
        );
    }
    all.sort();
    all
}

/// Runs a scenario, and gives each line that was spoken as "speaker: text".
pub fn script(scenario: &Scenario) -> Vec<String> {
    let (town, remarks) = (scenario.town(), run(scenario).take::<Remark>());
    remarks.iter().map(|row| format!("{}: {}", town.roster.name(row.agent), town.speak(row).text)).collect()
}
