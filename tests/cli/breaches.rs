//! Faults from the command line, and the commands that find what they break.

use serde_json::{Value, json};

use crate::shell::Shell;

const LOSSY: &str = "--set faults.loss=0.2 --set faults.duplicate=0.05 --set faults.delay=2s";

#[test]
fn a_lossy_town_keeps_every_invariant_and_item_and_still_spreads_news() {
    let shell = Shell::new();
    let run = |flags: &str| shell.json(&format!("run --npcs 240 --for 6m --no-record {LOSSY} {flags}"));
    let (summary, live) = (run("--check"), run("--check --host live --speed max"));
    let clean = shell.json("run --npcs 240 --for 6m --no-record");
    for summary in [&summary, &live] {
        let count = |value: &Value| value.as_f64().unwrap();
        assert!(
            (count(&summary["letters"]["dropped"]) / count(&summary["letters"]["sent"]) - 0.2).abs() < 0.01
        );
        for figure in ["/facts/fire/reached", "/tellings/new"] {
            let [lossy, clean] = [summary, &clean].map(|run| count(run.pointer(figure).unwrap()));
            assert!(lossy > clean / 4.0, "{figure} is {lossy}, and {clean} with no faults");
        }
        let items = summary["items"].as_object().unwrap();
        assert!(items.values().map(|item| count(&item["passed"])).sum::<f64>() > 0.0);
        for item in items.values() {
            let sum = |names: &[&str]| names.iter().map(|name| count(&item[name])).sum::<f64>();
            assert_eq!(sum(&["held", "in_flight", "used"]), sum(&["began", "made"]));
        }
    }
    assert_eq!(run("--threads 3")["digest"], summary["digest"]);
}

#[test]
fn each_fault_is_a_key_and_is_counted() {
    let shell = Shell::new();
    shell.write(
        "rough.toml",
        r#"include = "town"
        npcs = 80
        duration = "1m"
        fault.stall = { time = "5s", who = ["guard", "villager 1"] }
        fault.crash = { every = "20s", share = 1 }
        fault.outage = { does = "cut", at = "market", radius = 99 }
        fault.leave = { time = "59s", who = "farmer 1" }
        fault.arrive = { time = "30s", who = "villager 2" }
        fault.crowd = { time = "59.9s", at = "market", radius = 2, share = 1 }
        fault.storm = { time = "10s", lasts = "5s", rate = 20, radius = 9 }"#,
    );
    let summary = shell.json("run rough.toml --check --out run");
    let counted = ["stalled", "crashed", "cut_off", "left", "arrived", "gathered"]
        .map(|what| &summary["counters"][format!("faults.{what}")]);
    assert_eq!(json!(counted), json!([4 + 1, 79 + 79 + 80 + 79, 79, 1, 1, 79]));
    let seen = shell
        .table("run/tellings.parquet")
        .into_iter()
        .filter(|row| row["fact"] == "storm" && row["speaker"].is_empty());
    let times: Vec<f64> = seen.map(|row| row["seconds"].parse().unwrap()).collect();
    assert!(times.len() > 100 && times.iter().all(|time| (10.0..=15.2).contains(time)), "{times:?}");
    assert_eq!(shell.json("run run/scenario.toml --no-record")["digest"], summary["digest"]);

    for (set, expected) in [
        ("fault.stal.share=1", "call it one of stall, crash"),
        ("fault.leave.lasts=1s", "`lasts` means nothing for `leave`"),
        ("fault.cut.radius=3", "this region has no centre"),
        ("fault.storm.at=mrket", "--set fault.storm.at=mrket"),
        ("fault.stall.who=gard", "unknown name"),
        ("faults.loss=20", "from 0 to 1"),
        ("faults.delay=never", "a delay must end"),
    ] {
        let (status, _, said) = shell.run(&format!("check town --set {set}"));
        assert!(status == 2 && said.contains(expected), "{set}: {said}");
    }
}

#[test]
fn a_short_swarm_finds_nothing() {
    assert_eq!(Shell::new().json("swarm --seeds 150 --for 1m"), json!({ "runs": 150, "breaches": [] }));
}

#[test]
fn a_swarm_prints_the_least_command_that_repeats_a_breach() {
    let shell = Shell::new();
    shell.write(
        "my town.toml",
        "include = 'topics'\ninvariant.'nobody leaves' = \"counted('faults.left') == 0\"",
    );
    let (status, found, _) = shell.run("swarm my~town.toml --seeds 30 --for 30s --json");
    let found = &serde_json::from_str::<Value>(&found).unwrap()["breaches"][0];
    let words = shlex::split(found["command"].as_str().unwrap()).unwrap();
    let faults: Vec<_> = words.iter().filter(|word| word.starts_with("fault")).collect();
    assert!(status == 1 && faults.len() == 1 && faults[0].starts_with("fault.leave="), "{found}");
    let (status, _, said) =
        shell.run(&words[1..].iter().map(|word| word.replace(' ', "~")).collect::<Vec<_>>().join(" "));
    assert_eq!((status, said.trim()), (1, &*format!("error: {}", found["what"].as_str().unwrap())));
    assert!(said.contains("`nobody leaves` does not hold"));
}

#[test]
fn diff_names_the_first_tick_and_npc_of_scenarios_runs_and_checkpoints() {
    let shell = Shell::new();
    let stall = "--set fault.stall={time='41.3s',who='villager~17'}";
    let first = |line: &str| {
        let (status, out, said) = shell.run(&format!("diff {line} --json"));
        let found: Value = serde_json::from_str(&out).expect(&said);
        json!([status, found["tick"], found["npc"], found["field"], found["compared"]])
    };
    shell.ok("run --npcs 80 --for 10m --out plain --no-report");
    shell.ok(&format!("run --npcs 80 --for 10m --out stalled --no-report {stall}"));
    let expected = json!([1, 413, "villager 17", "ailment", "state"]);
    assert_eq!(first(&format!("town --npcs 80 {stall}")), expected);
    assert_eq!(first("plain stalled"), expected);
    assert_eq!(shell.ok("diff town --npcs 80 --for 1m"), "They are the same up to tick 600.\n");

    shell.ok("run --npcs 80 --for 20s --no-record --checkpoint early");
    assert_eq!(first("early stalled --for 1m"), expected);
    assert_eq!(first("plain plain")[0], 0);

    // One scenario, whose record is another's, as if another build had made it.
    std::fs::copy(shell.path("plain/run.json"), shell.path("stalled/run.json")).unwrap();
    let [plain, stalled] =
        ["plain", "stalled"].map(|run| shell.table(&format!("{run}/conversations.parquet")));
    let row = plain.iter().zip(&stalled).find(|(a, b)| a != b).unwrap().0;
    let found = first("plain stalled");
    let tick = found[1].as_f64().unwrap();
    assert!(
        found[4] == "tables" && tick > 413.0 && tick <= 10.0 * row["seconds"].parse::<f64>().unwrap() + 0.5,
        "{found}"
    );
}
