//! `route`, and `check` and `run` of a map.

use serde_json::json;

use crate::shell::Shell;

#[test]
fn a_map_is_checked_routed_and_run() {
    let shell = Shell::new();
    shell.write("m.map", "type octile\nheight 3\nwidth 5\nmap\n.@.@.\n.@.@@\n.....\n");
    let map = shell.json("check m.map");
    assert_eq!(
        ["width", "height", "blocked", "regions"].map(|key| map[key].clone()),
        [5, 3, 5, 2].map(|count| json!(count))
    );
    let cells = json!([[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1]]);
    assert_eq!(shell.json("route m.map 0,0 2,1"), json!({ "length": 5.0, "cells": cells }));
    for (ends, expected) in [
        ("0,0 4,0", "walls part them"),
        ("1,0 0,0", "1,0 is in a wall"),
        ("0,0 5,0", "outside the map"),
        ("0 1,1", "as in 12,30"),
    ] {
        let (status, _, error) = shell.run(&format!("route m.map {ends}"));
        assert!(status == 2 && error.contains(expected), "{error}");
    }
    assert_eq!(shell.json("run m.map --npcs 7 --for 10s --no-record")["npcs"], 7);
}

#[test]
fn the_record_and_the_log_have_what_npcs_did() {
    let shell = Shell::new();
    let (_, _, log) = shell.run("run ninja --log --out o --set cue.walk.priority=1");
    assert!(
        log.contains("Skurai takes up kill_lebowitz, by the plan lurk") && log.contains("Lebowitz dies"),
        "{log}"
    );
    let rows = shell.table("o/actions.parquet");
    assert_eq!(
        ["npc", "state", "goal", "plan", "event"].map(|key| rows[0][key].as_str()),
        ["Skurai", "future", "kill_lebowitz", "lurk", "takes up"]
    );
    assert!(shell.table("o/cues.parquet").iter().any(|row| row["npc"] == "Lebowitz" && row["cue"] == "walk"));
}
