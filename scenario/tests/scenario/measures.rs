//! Users' measures and stops, and the changes that a scenario can hold.

use std::collections::BTreeMap;

use townsfolk_scenario::{Readings, Scenario};

use crate::desk::*;

const CAST: &str = "duration = 10
npc = [
    { name = 'Ann', movement = 'stand', at = [0, 0], traits = { age = 20, job = 'smith' }, ties = { Bob = 60 } },
    { name = 'Bob', movement = 'stand', at = [50, 0], traits = { age = 30, job = 'smith' } },
    { name = 'Cy', movement = 'stand', at = [99, 0], traits = { age = 70, job = 'baker' } },
]
event = [{ name = 'old-oak', to = ['Ann', 'Cy'] }]
";

fn read(scenario: &Scenario) -> (BTreeMap<String, f64>, Readings) {
    let readings = scenario.town().read(&mut run(scenario)).unwrap();
    (scenario.town().measures.names.iter().cloned().zip(readings.values.iter().copied()).collect(), readings)
}

#[test]
fn each_form_of_measure_gives_the_value_worked_by_hand_with_rules_or_without() {
    let measures = "[measure]
        mean_age = { mean = 'age', sample = ['Cy'] }
        total = { sum = 'age', where = \"job == 'smith'\" }
        youngest.min = 'age'
        oldest.max = 'age'
        spread = { deviation = 'age', where = 'age < 50' }
        informed.share = \"knows('old-oak')\"
        befriending.count = 'any(friendship(someone) > 50)'
        nobody = { mean = 'age', where = 'false' }
        formula.value = \"(oldest - youngest) / reached('old-oak') + npcs * 0.1 + time if ties.close_friend == 1 else 0\"";
    for rules in
        ["", "status.hunger.start = 1\ntrigger.x = { every = '1h', when = 'age > 1', do = 'hunger += 1' }\n"]
    {
        let scenario = load(&format!("{CAST}{rules}{measures}"));
        let (figures, readings) = read(&scenario);
        let names =
            ["mean_age", "total", "youngest", "oldest", "spread", "informed", "befriending", "formula"];
        assert_eq!(
            names.map(|name| figures[name]),
            [40.0, 50.0, 20.0, 70.0, 5.0, 2.0 / 3.0, 1.0, 25.0 + 3.0 * 0.1 + 10.0]
        );
        assert!(figures["nobody"].is_nan() && figures["mean_age[Cy]"] == 70.0);
        assert_eq!(
            readings.samples.iter().map(|one| (one.1.index(), one.2)).collect::<Vec<_>>(),
            [(2, 70.0)]
        );
        let unmeasured = load(&format!("{CAST}{rules}"));
        assert_eq!(run(&scenario).digest().unwrap(), run(&unmeasured).digest().unwrap());
    }
}

#[test]
fn the_first_stop_that_holds_is_named_and_none_holds_of_a_missing_figure() {
    let stop = |conditions: &str| {
        read(&load(&format!("stop = {conditions}\n{CAST}measure.none = {{ max = '1', where = 'false' }}")))
            .1
            .stop
    };
    assert_eq!(
        stop("{ early = 'time < 5', known = \"present('old-oak') >= 2 and not time > 1h\", late = 'true' }")
            .unwrap(),
        "known"
    );
    assert_eq!(
        stop("['none < 1', 'none >= 1', 'none != 1', 'min(5, 1 / 0) > -1', '123456789 - 123456788 != 1']"),
        None
    );
}

#[test]
fn an_event_and_a_deed_of_one_name_stay_apart_in_records() {
    let facts: Vec<String> =
        learning(&builtin("town", &["duration=3m"])).into_iter().map(|one| one.fact).collect();
    assert!(["theft", "theft (deed)", "compliment"].iter().all(|name| facts.iter().any(|fact| fact == name)));
}

#[test]
fn a_measure_a_stop_or_a_change_that_is_wrong_is_refused_at_its_place() {
    let cases: [(&str, &[&str]); 18] = [
        ("stop = \"counted('social.leis') > 0\"", &["did you mean `social.lies`?"]),
        ("measure.a.mean = 'aeg'", &["s.toml:8:19", "did you mean `age`?"]),
        ("measure.a = { mean = 'age', sum = 'age' }", &["just one of"]),
        ("measure.a.share = 'age'", &["true or false"]),
        ("measure.seed.mean = 'age'", &["cannot be called"]),
        ("measure.a.value = 'a + 1'", &["unknown figure"]),
        ("measure.a = { mean = 'age', sample = ['Anne'] }", &["did you mean `Ann`?"]),
        ("stop = \"reached('old-oka') > 1\"", &["s.toml:8:17", "did you mean `old-oak`?"]),
        ("stop = 'tellings.new'", &["compare it"]),
        ("status.hunger = {}\nstop = 'hunger > 1'", &["each NPC has its own", "[measure."]),
        ("record.zones = 'jbo'", &["did you mean `job`?"]),
        ("record.every = 0", &["cannot be 0"]),
        ("[[change]]\ntime = 1\nset.ties.agre = 1", &["s.toml:10:10", "did you mean `agree`?"]),
        ("[[change]]\ntime = 1\nset = { 'memory.size' = 3 }", &["cannot take a change in `memory.size`"]),
        ("[[change]]\ntime = 1\nset.seed = 3", &["s.toml:10:12", "from the start"]),
        ("[[change]]\ntime = 1\nremove = 'Bbo'", &["s.toml:10:10", "did you mean `Bob`?"]),
        ("[[change]]\ntime = 1\nplant.to = ['Di']", &["s.toml:10:13", "unknown name `Di`"]),
        ("[[change]]\ntime = 1", &["does nothing"]),
    ];
    cases
        .into_iter()
        .for_each(|(text, expected)| assert_refused(try_load(&format!("{CAST}{text}"), &[]), expected));
    assert_refused(try_load("measure.a.mean = '1'\n[spread]", &[]), &["only NPCs", "reached('rumor')"]);
}
