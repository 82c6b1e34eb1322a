//! A run's folder: what its tables hold, and what is left when a run is killed or the disk is full.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Stdio;

use serde_json::Value;

use crate::shell::Shell;

const RICH: &str = "include = 'town'\nnpcs = 160\nduration = '3m'\ncue.walk.priority = 1
[measure.hungry]\nmean = 'hunger'\nsample = 4";

fn number(cell: &str) -> f64 {
    cell.parse().unwrap()
}

fn manifest(shell: &Shell, folder: &str) -> Value {
    serde_json::from_str(
        &std::fs::read_to_string(shell.path(folder).join("run.json")).unwrap_or("null".into()),
    )
    .unwrap()
}

#[test]
fn the_tables_add_up_to_the_summary_and_their_csv_copies_are_the_same() {
    let shell = Shell::new();
    shell.write("s.toml", RICH);
    let summary = shell.json("run s.toml --out o --csv");
    let count = |table: &str, wanted: &[(&str, &str)]| {
        shell
            .table(&format!("o/{table}.parquet"))
            .iter()
            .filter(|row| wanted.iter().all(|&(key, value)| row[key] == value))
            .count()
    };
    for ending in ["completed", "declined", "timed_out", "interrupted", "open"] {
        assert_eq!(
            summary["conversations"][ending],
            count("conversations", &[("ending", ending)]),
            "{ending}"
        );
    }
    for rank in ["friend", "unliked", "acquaintance"] {
        assert_eq!(summary["ties"][rank], count("ties", &[("seconds", "180"), ("rank", rank)]));
    }
    assert_eq!(count("samples", &[("seconds", "180")]), 4);

    let series = shell.table("o/series.parquet").into_iter().filter(|row| row["seconds"] == "180");
    let last: BTreeMap<String, f64> =
        series.map(|row| (row["measure"].clone(), number(&row["value"]))).collect();
    let hunger: f64 = shell.table("o/minds.parquet").iter().map(|row| number(&row["hunger"])).sum();
    assert!(
        (last["hungry"] - hunger / 160.0).abs() < 1e-3 && summary["measures"]["hungry"] == last["hungry"]
    );
    let zones: Vec<_> =
        shell.table("o/zones.parquet").into_iter().filter(|row| row["fact"] == "fire").collect();
    let total = |column: &str, from: f64| {
        zones
            .iter()
            .filter(|row| number(&row["seconds"]) >= from)
            .map(|row| number(&row[column]))
            .sum::<f64>()
    };
    assert_eq!(
        [total("present", 180.0), total("alive", 180.0)],
        [last["facts.fire.present"], last["facts.fire.alive"]]
    );
    assert_eq!(
        total("new", 0.0) + total("witnessed", 0.0),
        count("tellings", &[("fact", "fire"), ("outcome", "new")]) as f64
    );
    assert_eq!(total("repeated", 0.0), count("tellings", &[("fact", "fire"), ("outcome", "repeat")]) as f64);
    assert_eq!(
        zones.iter().map(|row| row["seconds"].as_str()).collect::<BTreeSet<_>>(),
        ["60", "120", "180"].into()
    );

    for table in shell.list("o").iter().filter_map(|name| name.strip_suffix(".parquet")) {
        assert!(
            shell.table(&format!("o/{table}.parquet")) == shell.table(&format!("o/{table}.csv")),
            "{table}"
        );
    }
}

#[test]
fn the_manual_has_every_file_and_every_column() {
    let shell = Shell::new();
    shell.write("s.toml", RICH);
    for line in [
        "run s.toml --out a --for 30s",
        "run sir --out b",
        "sweep sir --seeds 2 --out c",
        "communities a --out c/members.parquet",
        "cascades a --out c/cascades.parquet",
    ] {
        shell.ok(line);
    }
    let manual = [
        include_str!("../../docs/record.md"),
        include_str!("../../docs/experiments.md"),
        include_str!("../../docs/analysis.md"),
    ]
    .concat();
    let has = |name: &str| manual.contains(&format!("`{name}`"));
    let own = ["calling", "class", "gender", "strength", "attack_rate"];
    for (folder, file) in ["a", "b", "c"]
        .into_iter()
        .flat_map(|folder| shell.list(folder).into_iter().map(move |file| (folder, file)))
    {
        let table = file.strip_suffix(".parquet");
        let is_named_by_us = ["members.parquet", "cascades.parquet"].contains(&file.as_str());
        assert!(is_named_by_us || has(&file) || table.is_some_and(has), "{file}");
        let rows = table.filter(|&table| table != "minds").map(|_| shell.table(&format!("{folder}/{file}")));
        for column in rows.iter().flat_map(|rows| rows.first()).flat_map(BTreeMap::keys) {
            assert!(
                has(column) || own.contains(&column.as_str()) || column.contains('.'),
                "{file}: {column}"
            );
        }
    }
    manifest(&shell, "a").as_object().unwrap().keys().for_each(|key| assert!(has(key), "{key}"));
}

#[test]
fn a_killed_run_opens_up_to_its_last_flush_and_says_that_it_is_incomplete() {
    let shell = Shell::new();
    let mut run = shell
        .command("run --npcs 200 --for 1y --set record.every=10s --out o")
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let parts = || std::fs::read_dir(shell.path("o/tellings.partial")).map_or(0, Iterator::count);
    while parts() < 3 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    run.kill().and_then(|()| run.wait()).unwrap();

    let (manifest, files) = (manifest(&shell, "o"), shell.list("o"));
    assert!(
        manifest["complete"] == false
            && !files.iter().any(|name| name.ends_with(".parquet") || name == "summary.json")
    );
    let until = manifest["to_seconds"].as_f64().unwrap();
    let parts = shell.list("o/tellings.partial").into_iter().filter(|name| !name.starts_with('.'));
    let mut kept: Vec<_> =
        parts.flat_map(|name| shell.table(&format!("o/tellings.partial/{name}"))).collect();
    kept.retain(|row| number(&row["seconds"]) <= until);
    shell.ok(&format!("run --npcs 200 --for {until}s --out whole --no-report"));
    assert!(!kept.is_empty() && kept == shell.table("whole/tellings.parquet"));
    for line in ["report o", "communities o", "cascades o", "why o guard~1 --chose"] {
        let (status, _, warning) = shell.run(line);
        assert!(status == 0 && warning.contains("incomplete"), "{line}: {warning}");
    }
    assert!(shell.read("o/report.html").contains("this record is incomplete"));
}

/// A limit on the size of files makes writes fail just as a full disk does, at whichever file first passes it.
#[cfg(unix)]
#[test]
fn a_full_disk_is_a_failure_and_no_short_file_has_a_whole_ones_name() {
    let shell = Shell::new();
    let line = "run --npcs 200 --for 4m --csv --out";
    shell.ok(&format!("{line} whole"));
    for blocks in [8, 150, 400, 1500] {
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {line} {blocks}");
        let output = std::process::Command::new("sh")
            .args(["-c", &script])
            .arg(&shell.program)
            .current_dir(shell.path(""))
            .output()
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1)
                && error.contains("error: cannot write")
                && error.contains("File too large"),
            "{error}"
        );
        assert!(output.stdout.is_empty() && manifest(&shell, &blocks.to_string())["complete"] != true);
        for file in shell
            .list(&blocks.to_string())
            .iter()
            .filter(|file| file.ends_with(".parquet") || file.ends_with(".csv"))
        {
            assert!(
                shell.table(&format!("{blocks}/{file}")) == shell.table(&format!("whole/{file}")),
                "{file}"
            );
        }
    }
}

#[test]
fn markup_and_formulas_in_any_name_stay_text_in_every_report_and_spreadsheet() {
    let (shell, script) = (Shell::new(), "<script>alert(\"x\")</script>");
    let npc = |name: &str, other: &str| {
        format!(
            "[[npc]]\nname = '{name}'\nat = [1, 1]\nmovement = 'stand'\nties.'{other}' = 60\ntraits.'{script}' = '=1+1'\n"
        )
    };
    let rest = format!(
        "[[event]]\nname = '{script}'\ntext = '{script}'\nto = '=SUM(A1)'\n[[place]]\nname = '{script}'\nat = [1, 1]\nhangout = false\n[measure.'{script}']\nmean = 'time'"
    );
    shell.write(
        "s.toml",
        &format!(
            "name = '{script}'\n{}{}{}{rest}",
            npc(script, "=SUM(A1)"),
            npc("=SUM(A1)", script),
            npc(" @x", script)
        ),
    );
    shell.ok("run s.toml --for 1m --out o --csv --checkpoint save");
    shell.ok(&format!("what-if save --for 1m --plant {script} --out w"));
    shell.ok(&format!(
        "sweep s.toml --seeds 2 --for 1m --vary event.text={script},=HYPERLINK(1) --csv --out s"
    ));
    shell.ok("communities o --out members.csv");
    for report in ["o", "w", "s"].map(|folder| shell.read(&format!("{folder}/report.html"))) {
        assert!(!report.contains("<script") && report.contains("&lt;script&gt;alert(&quot;x&quot;)"));
    }
    let files = ["o", "s", ""]
        .into_iter()
        .flat_map(|folder| shell.list(folder).into_iter().map(move |file| format!("./{folder}/{file}")));
    let cells: Vec<String> = files
        .filter(|file| file.ends_with(".csv"))
        .flat_map(|file| shell.table(&file))
        .flatten()
        .flat_map(<[String; 2]>::from)
        .collect();
    assert!(
        ["'=SUM(A1)", "'=1+1", "'=HYPERLINK(1)"].iter().all(|text| cells.iter().any(|cell| cell == text))
    );
    assert!(cells.iter().all(|cell| !cell.trim_start().starts_with(['=', '@'])));
    assert_eq!(shell.table("o/npcs.parquet")[1]["name"], "=SUM(A1)");
}

#[test]
fn a_description_has_the_parts_of_odd_the_active_mechanisms_and_the_hashes_of_inputs() {
    let shell = Shell::new();
    shell.write("cast.csv", "name\nabc");
    shell.write(
        "s.toml",
        "duration = 1\nties = { agree = 7, introductions = false }\n[[population]]\nfile = 'cast.csv'",
    );
    shell.ok("run s.toml --out o");
    let odd = shell.ok("describe s.toml");
    assert_eq!([&shell.ok("describe o"), &shell.read("o/odd.md")], [&odd; 2]);
    assert_eq!(odd.lines().filter(|line| line.starts_with("## ")).count(), 7);
    assert!(
        odd.contains("- `ties.seek_friends`: ")
            && !odd.contains("- `ties.introductions`: ")
            && odd.contains("| `ties.agree` | `7.0` |")
    );
    // From `printf 'name\nabc' | sha256sum`.
    assert!(
        odd.contains("649ce624c3c6943bc6fd1e40eccd0902187bc9bce0b8d19a560ea7c79b1f7dd3")
            && shell
                .read("o/run.json")
                .contains("649ce624c3c6943bc6fd1e40eccd0902187bc9bce0b8d19a560ea7c79b1f7dd3")
    );
}
