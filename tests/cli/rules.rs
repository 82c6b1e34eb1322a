//! Rules as a designer meets them: the tutorial, explanations, the record and `--watch`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::shell::Shell;

/// Each `toml` block of the tutorial is added to its file, each `sh` block is run, and each line of a
/// `text` block must be in what the last command printed.
#[test]
fn the_tutorial_runs_and_prints_what_it_says() {
    let (shell, mut file, mut printed, mut checked) = (Shell::new(), String::new(), String::new(), 0);
    for block in include_str!("../../docs/tutorial.md").split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => file += text,
            ("sh", line) => {
                shell.write("loans.toml", &file);
                let (_, stdout, stderr) = shell.run(line.trim().strip_prefix("townsfolk ").unwrap());
                printed = stdout + &stderr;
            }
            (_, expected) => {
                expected.lines().for_each(|line| {
                    assert!(printed.contains(line.trim()), "`{line}` is not in:\n{printed}")
                });
                checked += 1;
            }
        }
    }
    assert!(checked >= 4);
}

#[test]
fn the_record_has_every_exchange_and_how_each_npc_stands() {
    let shell = Shell::new();
    let summary = shell.json("run camp --out o --explain Farkas");
    let rows = shell.table("o/exchanges.parquet");
    for (name, ends) in summary["exchanges"].as_object().unwrap() {
        for (outcome, count) in ends.as_object().unwrap() {
            assert_eq!(
                *count,
                rows.iter().filter(|row| row["exchange"] == *name && row["outcome"] == *outcome).count()
            );
        }
    }
    let coins: u64 =
        shell.table("o/minds.parquet").iter().map(|row| row["coins"].parse::<u64>().unwrap()).sum();
    assert!(rows.len() > 30 && summary["items"]["coins"]["held"] == coins);
    let bonds = shell.table("o/bonds.parquet");
    let has = |cells: [&str; 5]| {
        bonds.iter().any(|row| ["npc", "bond", "facet", "of", "toward"].map(|key| row[key].as_str()) == cells)
    };
    assert!(
        has(["Farkas", "envy", "own", "", "Benor"])
            && has(["Farkas", "attraction", "belief", "Benor", "Lydia"])
    );
    assert!(
        shell
            .table("o/tellings.parquet")
            .iter()
            .any(|row| row["account"] == "Benor flirted with Lydia" && row["basis"] == "whole")
    );
    assert!(shell.read("o/explanations.txt").contains("believes them a rival in love (norm `envy`)"));
    assert_eq!(shell.json("run camp --no-record")["digest"], summary["digest"]);
}

#[test]
fn a_resumed_run_can_be_explained_and_ends_as_an_unbroken_one() {
    let shell = Shell::new();
    shell.ok("run camp --for 7m --no-record --checkpoint save");
    let (status, stdout, stderr) = shell.run("resume save --no-record --json --explain Lydia");
    assert!(status == 0 && stderr.contains("Lydia decides which exchange"));
    assert!(stdout.contains(shell.json("run camp --no-record")["digest"].as_str().unwrap()));
    assert!(shell.run("run camp --explain Lidia").2.contains("did you mean `Lydia`?"));
}

#[test]
fn the_printed_library_can_stand_in_for_the_built_in_one() {
    let shell = Shell::new();
    shell.write("mine.toml", &shell.ok("rules"));
    shell.ok("new camp.toml --from camp");
    shell.write("camp.toml", &shell.read("camp.toml").replace("\"standard\"", "\"mine.toml\""));
    assert_eq!(
        shell.json("run camp.toml --no-record")["digest"],
        shell.json("run camp --no-record")["digest"]
    );
}

#[test]
fn rules_reloaded_from_a_broken_file_leave_the_old_ones_in_force_and_show_the_error() {
    let shell = Shell::new();
    let save = |desire: &str, says: &str| {
        shell.write("new", &format!("[exchange.bow]\ndesire = '{desire}'\nsays = '{says}'"));
        std::fs::rename(shell.path("new"), shell.path("bow.toml")).unwrap();
    };
    shell.write("s.toml", "include = ['camp', 'bow.toml']\nduration = '100days'");
    save("999", "Old bow.");
    let mut child = shell
        .command("run s.toml --watch --transcript --host live --speed 200")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut wait_for =
        |text: &str| assert!(lines.by_ref().take(20_000).any(|line| line.contains(text)), "{text}");
    wait_for("Old bow.");
    save("999 + jyo", "Broken bow.");
    ["bow.toml:2:17", "did you mean `joy`?", "The old rules stay in force.", "Old bow."]
        .into_iter()
        .for_each(&mut wait_for);
    save("999 + joy", "New bow.");
    ["The new rules are in force.", "New bow."].into_iter().for_each(&mut wait_for);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(shell.list(""), ["bow.toml", "s.toml"]);
}

#[test]
fn the_record_gives_traits_as_the_cast_has_them() {
    let shell = Shell::new();
    shell.write("cast.csv", "name;job;wealth\nAnn;smith;1,5\nBob;baker;200\nCy;;3\n");
    let rule = "[status.pay]\n[trigger.t]\nafter = 'start'\ndo = \"pay = wealth * 2 if job == 'smith'\"";
    shell.write("s.toml", &format!("[[population]]\nfile = 'cast.csv'\n{rule}"));
    shell.ok("run s.toml --for 1s --out o");
    let rows = shell.table("o/minds.parquet");
    let rows = rows.iter().map(|row| ["npc", "job", "wealth", "pay"].map(|key| row[key].as_str()).join(" "));
    assert_eq!(rows.collect::<Vec<_>>(), ["Ann smith 1.5 3", "Bob baker 200 0", "Cy  3 0"]);
}
