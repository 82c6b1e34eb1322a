//! What users have stored in each format opens, whole. The files in `tests/formats` are never made again.

use std::path::Path;

use crate::shell::Shell;

/// A copy of the files of format 1: a scenario, the folder of its run, and a checkpoint from the end of that.
fn format_1() -> Shell {
    let (shell, stored) = (Shell::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/1"));
    std::fs::create_dir(shell.path("run")).unwrap();
    for file in ["", "run"].into_iter().flat_map(|folder| stored.join(folder).read_dir().unwrap()) {
        let file = file.unwrap().path();
        if file.is_file() {
            std::fs::copy(&file, shell.path("").join(file.strip_prefix(&stored).unwrap())).unwrap();
        }
    }
    shell
}

#[test]
fn a_checkpoint_of_format_1_holds_all_that_its_run_ended_with_and_goes_on() {
    let shell = format_1();
    let ended: serde_json::Value = serde_json::from_str(&shell.read("run/summary.json")).unwrap();
    let opened = shell.json("resume checkpoint --for 0s --no-record");
    for figure in
        ["ticks", "npcs", "letters", "conversations", "facts", "ties", "items", "relationships", "counters"]
    {
        assert_eq!(opened[figure], ended[figure], "{figure}");
    }
    let completed = |run: &serde_json::Value| run["conversations"]["completed"].as_u64();
    assert!(completed(&shell.json("resume checkpoint --for 2m --no-record --check")) > completed(&ended));
}

#[test]
fn a_scenario_and_a_run_folder_of_format_1_open() {
    let shell = format_1();
    for scenario in ["village.toml", "run/scenario.toml"] {
        let summary = shell.json(&format!("run {scenario} --no-record"));
        assert!(
            summary["npcs"] == 25
                && summary["ticks"] == 900
                && summary["facts"]["wolves"]["reached"].as_u64() > Some(0)
        );
    }
    shell.ok("report run");
    assert!(shell.read("run/report.html").contains("25 agents, 1:30 of their time"));
    assert!(shell.ok("why run Ada --believes wolves").contains("Wolves are at the fold"));
    assert!(shell.json("communities run")["count"].as_u64() > Some(0));
    assert!(shell.ok("cascades run").contains("wolves"));
}
