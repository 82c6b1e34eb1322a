//! Stops, changes to a running world, and what-ifs.

use crate::shell::Shell;

const CHANGE: &str = "--set ties.agree=3 --set talk.turns=2 --remove guard~1 --plant Wolves! --to farmer~2";

#[test]
fn a_change_at_a_checkpoint_is_repeated_from_the_start_on_any_number_of_threads() {
    let shell = Shell::new();
    shell.ok("run --npcs 200 --for 41.3s --no-record --checkpoint first");
    shell.ok(&format!("resume first --for 20s --no-record --checkpoint second --threads 3 {CHANGE}"));
    let changed = shell
        .json("resume second --for 1m --out o --remove pedlar~1 --plant {text='Fire',at=[20,21],radius=30}");
    assert!(
        changed["facts"]["planted"]["reached"].as_u64() > Some(1)
            && changed["facts"]["planted-2"]["reached"].as_u64() > Some(10)
    );
    for threads in [1, 2, 8] {
        assert_eq!(
            shell.json(&format!("run o/scenario.toml --no-record --threads {threads}"))["digest"],
            changed["digest"]
        );
    }
    assert_ne!(shell.json("run --npcs 200 --for 121.3s --no-record")["digest"], changed["digest"]);
    let talks = shell.table("o/conversations.parquet");
    assert!(talks.iter().all(|row| row["proposer"] != "guard 1" && row["turns"].parse().unwrap_or(0) <= 2));
    assert!(talks.iter().any(|row| row["began"].is_empty()));
    assert_eq!(
        shell.json("run o/scenario.toml --no-record --host live --speed max")["facts"]
            .as_object()
            .unwrap()
            .len(),
        9
    );
}

#[test]
fn without_the_traveller_news_never_crosses_and_one_report_shows_both_futures() {
    let shell = Shell::new();
    shell.ok("run two-villages --for 1s --no-record --checkpoint save");
    let compared = shell.json("what-if save --remove Bob --out w");
    let eastern = |future: &str| {
        shell
            .table(&format!("w/{future}/tellings.parquet"))
            .iter()
            .filter(|row| row["listener"].starts_with("easterner"))
            .count()
    };
    assert!(eastern("as-it-was") > 10 && eastern("what-if") == 0);
    let unbroken = shell.json("run two-villages --no-record");
    assert_eq!(
        compared["figures"]["facts.harvest.reached"]["before"].as_f64(),
        unbroken["facts"]["harvest"]["reached"].as_f64()
    );
    assert!(
        ["Bob removed", "as-it-was", "facts.harvest.reached"]
            .iter()
            .all(|part| shell.read("w/report.html").contains(part))
    );
    assert_eq!(shell.json("report w/what-if --against w/as-it-was")["figures"], compared["figures"]);
}

#[test]
fn a_change_that_is_refused_writes_nothing() {
    let shell = Shell::new();
    shell.ok("run lumberjack --for 1s --no-record --checkpoint save");
    for (flags, expected) in [
        ("", "would be the same"),
        (" --remove Rob", "did you mean `Bob`"),
        (" --set npc.Bob.speed=2", "from the start"),
    ] {
        let (status, _, error) = shell.run(&format!("what-if save --out w{flags}"));
        assert!(status == 2 && error.contains(expected), "{error}");
    }
    assert_eq!(shell.list(""), ["save"]);
}

#[test]
fn spreaders_can_be_told_the_rumor_and_have_their_chance_changed() {
    let shell = Shell::new();
    let changes = "change = [{ time = 9, set.spread.chance = 1 }, { time = 3, plant.to = 'spreader 1' }, { time = 11, remove = 'spreader 5' }]";
    shell.write("s.toml", &format!("tick = 1\nduration = 30\nnpcs = 8\n{changes}\nspread = {{ count = 0, chance = 0 }}\ngraph = {{ model = 'small-world', degree = 2, rewire = 0 }}"));
    shell.ok("run s.toml --out o");
    let learnt: Vec<String> = shell
        .table("o/tellings.parquet")
        .iter()
        .map(|row| format!("{} {}", row["seconds"], &row["listener"][9..]))
        .collect();
    assert_eq!(learnt, ["3 1", "10 2", "10 8", "11 3", "11 7", "12 4", "12 6"]);
}

#[test]
fn a_run_stops_at_the_first_sample_at_which_its_condition_holds_however_it_is_run() {
    let shell = Shell::new();
    shell.write("s.toml", "include = 'town'\nnpcs = 200\nstop.half = \"reached('fire') >= npcs / 2\"");
    let stopped = shell.json("run s.toml --out o");
    let series =
        shell.table("o/series.parquet").into_iter().filter(|row| row["measure"] == "facts.fire.reached");
    let over: Vec<_> = series.filter(|row| row["value"].parse::<f64>().unwrap() >= 100.0).collect();
    assert!(over.len() == 1 && stopped["sim_seconds"] == over[0]["seconds"].parse::<f64>().unwrap());
    assert!(stopped["stopped"] == "half" && stopped["interrupted"] == false);
    shell.ok("run s.toml --for 7.7s --no-record --checkpoint save");
    assert_eq!(shell.json("resume save --no-record --threads 2")["digest"], stopped["digest"]);
    assert_eq!(shell.json("run o/scenario.toml --no-record")["digest"], stopped["digest"]);
}

#[test]
fn a_run_that_has_stopped_goes_on_only_if_a_change_lets_it_and_then_still_repeats() {
    let shell = Shell::new();
    let stopped = shell.json("run sir --set stop=reached('rumor')>100 --no-record --checkpoint save");
    assert_eq!(shell.json("resume save --no-record")["digest"], stopped["digest"]);
    let freed = shell.json("resume save --set stop=false --for 9s --out o");
    assert_eq!(freed["ticks"], stopped["ticks"].as_u64().unwrap() + 9);
    assert_eq!(shell.json("run o/scenario.toml --no-record")["digest"], freed["digest"]);
}

#[test]
fn a_new_chance_of_recovery_holds_for_those_who_are_ill_already() {
    let shell = Shell::new();
    let ill = shell.json("run sir --set spread.recovery=0 --for 9s --no-record --checkpoint save")["facts"]["rumor"]["alive"].as_f64().unwrap();
    let later =
        shell.json("resume save --set spread.recovery=0.5 --set spread.chance=0 --for 1s --no-record");
    let [reached, alive] = ["reached", "alive"].map(|key| later["facts"]["rumor"][key].as_f64().unwrap());
    assert!(ill > 200.0 && ((reached - alive) / ill - 0.5).abs() < 0.1, "{ill}: {later}");
}

#[test]
fn an_event_that_is_planted_beside_spreaders_is_not_taken_for_their_rumor() {
    let shell = Shell::new();
    let people = "population = [{ count = 3 }, { kind = 'spreader', count = 200 }]\nchange = [{ time = 15, plant.to = 'npc 1' }]";
    shell.write("s.toml", &format!("duration = 30\nspace.size = [40, 40]\n{people}"));
    let summary = shell.json("run s.toml --out o");
    let zones = shell.table("o/zones.parquet").into_iter().filter(|row| row["fact"] == "rumor");
    assert_eq!(
        summary["facts"]["rumor"]["reached"],
        1 + zones.map(|row| row["new"].parse::<u64>().unwrap()).sum::<u64>()
    );
}
