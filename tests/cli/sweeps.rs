//! Sweeps.

use std::process::Stdio;

use crate::shell::Shell;

const SIR: &str = "sweep sir --npcs 300";

fn column(shell: &Shell, table: &str, name: &str) -> Vec<String> {
    shell.table(table).iter().map(|row| row[name].clone()).collect()
}

fn numbers(shell: &Shell, table: &str, name: &str) -> Vec<f64> {
    column(shell, table, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn rows_are_those_of_single_runs_on_any_number_of_cores_and_means_have_students_interval() {
    let shell = Shell::new();
    for threads in [1, 2, 5] {
        shell.ok(&format!("{SIR} --vary spread.chance=0.05..0.15:0.05 --vary graph.model=random,scale-free --seeds 5 --seed 7 --threads {threads} --out {threads}"));
        for file in ["results.parquet", "means.parquet", "series.parquet", "report.html"] {
            assert!(
                [threads, 1]
                    .map(|folder| std::fs::read(shell.path(&format!("{folder}/{file}"))).unwrap())
                    .is_sorted_by(|a, b| a == b)
            );
        }
    }
    let rows = shell.table("1/results.parquet");
    let single = shell
        .json("run sir --npcs 300 --seed 9 --set spread.chance=0.15 --set graph.model=random --no-record");
    assert_eq!(
        (rows.len(), ["spread.chance", "graph.model", "seed"].map(|key| &*rows[22][key])),
        (30, ["0.15", "random", "9"])
    );
    assert!(
        single["digest"] == rows[22]["digest"]
            && single["measures"]["attack_rate"].as_f64() == rows[22]["attack_rate"].parse().ok()
    );

    let rates = &numbers(&shell, "1/results.parquet", "attack_rate")[20..25];
    let mean = rates.iter().sum::<f64>() / 5.0;
    // 2.776445 is the 97.5th percentile of t with four degrees of freedom.
    let half =
        2.776445 * (rates.iter().map(|rate| (rate - mean) * (rate - mean)).sum::<f64>() / 4.0 / 5.0).sqrt();
    let means = shell
        .table("1/means.parquet")
        .into_iter()
        .find(|row| row["point"] == "4" && row["measure"] == "attack_rate")
        .unwrap();
    for (key, expected) in [("low", mean - half), ("mean", mean), ("high", mean + half)] {
        assert!(half > 0.001 && (means[key].parse::<f64>().unwrap() - expected).abs() < 1e-6, "{key}");
    }
}

#[test]
fn a_failed_run_is_a_row_that_says_why_and_a_slip_in_every_run_is_refused() {
    let shell = Shell::new();
    let (status, _, warning) = shell.run(&format!("{SIR} --vary graph.degree=4,5 --seeds 2 --out o"));
    let errors = column(&shell, "o/results.parquet", "error");
    assert!(
        status == 0
            && warning.contains("2 runs failed")
            && errors[1].is_empty()
            && errors[2].contains("no odd degree")
    );
    assert!(column(&shell, "o/means.parquet", "point").iter().all(|point| point == "0"));
    let slips = [
        ("--vary spread.chanse=0.1,0.2", "did you mean `chance`"),
        ("--vary seed=1,2", "--seeds"),
        ("--vary spread.chance=0..1", "no steps"),
        ("--vary spread.chance=0.1,,0.2", "missing"),
        ("--vary spread.chance=0..1:1e-9", "limit"),
        ("--seeds 0", "no runs"),
    ];
    for (flags, expected) in slips {
        let (status, _, error) = shell.run(&format!("{SIR} {flags} --out slip"));
        assert!(status == 2 && error.contains(expected) && !shell.path("slip").exists(), "{error}");
    }
}

#[test]
fn a_sweep_that_is_killed_goes_on_where_it_stopped_and_never_replaces_another() {
    let (shell, line) = (Shell::new(), "sweep sir --vary spread.chance=0.1,0.2 --threads 1 --seeds");
    let journal = || std::fs::read_to_string(shell.path("o/journal.jsonl")).unwrap_or_default();
    let mut sweep = shell.command(&format!("{line} 25 --out o")).stdout(Stdio::null()).spawn().unwrap();
    while journal().lines().count() < 3 {
        std::thread::yield_now();
    }
    sweep.kill().and_then(|()| sweep.wait()).unwrap();
    // The first run is marked, to show that it is not made again, and the last line is torn.
    let (first, torn) = (journal().replacen("\"stopped\":\"", "\"stopped\":\"kept: ", 1), "{\"key\":\"12");
    assert!(first.lines().count() < 50 && !shell.path("o/results.parquet").exists());
    shell.write("o/journal.jsonl", &(first + torn));

    shell.ok(&format!("{line} 26 --out o"));
    shell.ok(&format!("{line} 26 --out whole"));
    assert_eq!(
        column(&shell, "o/results.parquet", "digest"),
        column(&shell, "whole/results.parquet", "digest")
    );
    assert!(
        column(&shell, "o/results.parquet", "stopped")[0].starts_with("kept")
            && journal().lines().count() == 52
    );
    for (flags, expected) in [
        ("3 --out o", "seeds that this one lacks"),
        ("26 --npcs 50 --out o", "another scenario"),
        ("26 --out .", "holds no sweep"),
    ] {
        let (status, _, error) = shell.run(&format!("{line} {flags}"));
        assert!(status == 2 && error.contains(expected), "{error}");
    }
}

#[test]
fn samples_fill_each_stratum_once_and_a_whole_key_gets_whole_numbers() {
    let shell = Shell::new();
    shell.ok(&format!("{SIR} --set graph.model=random --vary spread.chance=0..1 --vary graph.degree=2..6 --samples 10 --seeds 1 --out o"));
    let sorted = |name: &str, scale: f64| {
        let mut strata: Vec<u32> =
            numbers(&shell, "o/results.parquet", name).iter().map(|value| (value * scale) as u32).collect();
        strata.sort_unstable();
        strata
    };
    assert_eq!(
        (sorted("spread.chance", 10.0), sorted("graph.degree", 1.0)),
        ((0..10).collect(), vec![2, 2, 3, 3, 4, 4, 5, 5, 6, 6])
    );
}

#[test]
fn a_table_of_points_is_read_as_numpy_pandas_and_spreadsheets_save_it() {
    let shell = Shell::new();
    let numpy = "1.000000000000000056e-01 4.000000000000000000e+00\n2.500000000000000000e-01 8.000000000000000000e+00\n";
    let tables = [
        ("spread.chance,graph.degree\n0.1,4\n0.25,8\n", ""),
        (numpy, " --keys spread.chance,graph.degree"),
        (&format!("# spread.chance graph.degree\n{numpy}"), ""),
        (",spread.chance,graph.degree\n0,0.1,4.0\n1,0.25,8.0\n", ""),
        ("\u{feff}My design;\r\n;\r\nspread.chance;graph.degree\r\n0,1;4\r\n\r\n0,25;8\r\n", ""),
    ];
    for (at, (table, flags)) in tables.into_iter().enumerate() {
        shell.write("points", table);
        shell.ok(&format!("{SIR} --table points --seeds 1 --out {at}{flags}"));
        assert_eq!(
            shell.table(&format!("{at}/results.parquet")),
            shell.table("0/results.parquet"),
            "{table}"
        );
    }
    for (table, expected) in [(numpy, "--keys"), ("spread.chance,graph.degree\n0.1,4\n,8\n", "points:3:1")] {
        shell.write("points", table);
        let (status, _, error) = shell.run(&format!("{SIR} --table points --out bad"));
        assert!(status == 2 && error.contains(expected), "{error}");
    }
}

#[test]
fn a_score_is_the_relative_error_against_the_observed_values() {
    let shell = Shell::new();
    // On a ring, a rumor that is always passed on has 1 + 2t holders at t seconds.
    shell.write("s.toml", "tick = 1\nduration = 10\nrecord.every = 2\ngraph = { model = 'small-world', degree = 2, rewire = 0 }\n[spread]");
    for observed in [
        "Time;facts.rumor.reached\n0:03;7\n5s;14\n9;\n",
        "seconds,measure,value\n5,facts.rumor.reached,14\n3,facts.rumor.reached,7\n",
    ] {
        shell.write("seen", observed);
        assert_eq!(
            shell.json("sweep s.toml --vary spread.chance=0,1 --seeds 1 --observed seen --out o")["best"],
            1
        );
        let expected = [(36.0 + 169.0) / 245.0, 9.0 / 245.0].map(f64::sqrt);
        assert!(
            numbers(&shell, "o/results.parquet", "score")
                .iter()
                .zip(expected)
                .all(|(score, expected)| (score - expected).abs() < 1e-12)
        );
    }
    for (observed, expected) in [
        ("t,facts.rumor.reched\n1,1", "did you mean"),
        ("t,facts.rumor.reached\n11,1", "runs end at 10s"),
        ("t,tellings.new\n1,many", "seen:2:3"),
    ] {
        shell.write("seen", observed);
        let (status, _, error) = shell.run("sweep s.toml --observed seen --out bad");
        assert!(status == 2 && error.contains(expected), "{error}");
    }
}

#[test]
fn a_figure_that_has_no_value_at_a_time_is_never_filled_in_from_an_earlier_one() {
    let shell = Shell::new();
    // All nine have it after five seconds.
    let left = "measure.left.value = \"1 / (npcs - reached('rumor'))\"";
    shell.write("s.toml", &format!("tick = 1\nnpcs = 9\nduration = 8\n{left}\ngraph = {{ model = 'small-world', degree = 2, rewire = 0 }}\n[spread]"));
    shell.write("seen", "seconds,left\n8,0.125");
    shell.ok("sweep s.toml --vary spread.chance=0,1 --vary duration=2,8 --seeds 1 --observed seen --out o");
    assert_eq!(column(&shell, "o/results.parquet", "score"), ["", "0", "", ""]);
    shell.ok("run s.toml --out all");
    shell.ok("run s.toml --set spread.chance=0 --out none");
    assert_eq!(
        shell.json("report all --against none")["figures"]["left"],
        serde_json::json!({ "before": 0.125, "after": null })
    );
    shell.ok("sweep communities --for 1s --seeds 1 --out friendless");
    assert!(!shell.table("friendless/results.parquet")[0].contains_key("assortativity"));
}

#[test]
fn a_sweep_says_what_would_play_no_part() {
    let shell = Shell::new();
    let found = shell
        .json(&format!("{SIR} --vary spread.chance=0.1,0.3 --vary spread.stifling=0.5,1 --seeds 2 --out a"));
    let warnings = found["warnings"].to_string();
    assert!(warnings.contains("`spread.stifling`") && !warnings.contains("chance"), "{warnings}");

    shell.write("seen", "minutes,measure,value\n1,attack_rate,0.5\n");
    let (status, _, error) = shell.run(&format!("{SIR} --observed seen --out b"));
    assert!(status == 2 && error.contains("`minutes`"), "{error}");
}

#[test]
fn a_samplers_fractions_are_rounded_only_for_keys_of_whole_numbers() {
    let shell = Shell::new();
    shell.write("points", "spread.count,spread.chance\n2.7,0.25\n4.2,0.75\n");
    shell.write("s.toml", "npcs = 50\nduration = 5\ngraph.degree = 4\n[spread]");
    shell.ok("sweep s.toml --table points --seeds 1 --out o");
    let [counts, chances] =
        ["spread.count", "spread.chance"].map(|key| numbers(&shell, "o/results.parquet", key));
    assert_eq!([counts, chances], [[3.0, 4.0], [0.25, 0.75]]);
}

#[test]
fn a_table_is_merged_an_empty_value_removes_a_key_and_any_model_can_be_chosen() {
    let shell = Shell::new();
    let digest = |set: &str| shell.json(&format!("run sir --npcs 300 --no-record {set}"))["digest"].clone();
    assert_eq!(digest("--set spread={chance=0.2}"), digest("--set spread.chance=0.2"));
    assert_eq!(digest("--set spread.model=si"), digest("--set spread.model= --set spread.recovery="));
    let (status, _, error) = shell.run("run sir --set spread.chnce=");
    assert!(status == 2 && error.contains("`spread.chnce` is not set"), "{error}");

    shell.write("trace", "20 1 2\n40 2 3\n");
    shell.write("s.toml", "space.contacts = 'trace'\nspread.model = 'sir'");
    assert!(shell.run("check s.toml").2.contains("lasts"));
}

#[test]
fn a_spreadsheets_capitals_are_read_and_its_errors_are_no_comments() {
    let shell = Shell::new();
    shell.write("points", "Spread.Chance\n0.25\n#DIV/0!\n");
    shell.write("seen", "Attack_Rate\n0.5\n");
    let found = shell.json(&format!("{SIR} --table points --observed seen --seeds 1 --out o"));
    assert_eq!([&found["runs"], &found["failed"], &found["best"]], [2, 1, 0]);
}
