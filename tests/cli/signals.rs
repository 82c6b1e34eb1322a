use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::shell::Shell;

pub fn send(child: &Child, signal: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

/// Starts a run of a simulated year, and signals it once its log shows that it is under way.
fn stop(shell: &Shell, flags: &str, signal: &str) -> Value {
    let mut command = shell.command(&format!("run --npcs 100 --for 1y --log --json {flags}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut log, mut text) = (BufReader::new(child.stderr.take().unwrap()), String::new());
    log.read_line(&mut text).unwrap();
    send(&child, signal);
    log.read_to_string(&mut text).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.code() == Some(130) && text.contains("To go on: resume"), "{text}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn ctrl_c_leaves_a_whole_record_and_a_checkpoint_that_goes_on_exactly() {
    let shell = Shell::new();
    let summary = stop(&shell, "--out run --threads 2", "INT");
    assert_eq!(summary["interrupted"], true);
    assert!(shell.list("run").iter().all(|name| !name.ends_with("partial")));
    let resumed = shell.json("resume run/checkpoint --for 10s --no-record");
    let unbroken = shell.json(&format!(
        "run --npcs 100 --no-record --for {}ms",
        summary["ticks"].as_u64().unwrap() * 100 + 10_000
    ));
    assert_eq!(resumed["digest"], unbroken["digest"]);
}

#[test]
fn the_live_host_stops_cleanly_on_sigterm() {
    let shell = Shell::new();
    let summary = stop(&shell, "--host live --speed max --no-record --checkpoint save", "TERM");
    assert_eq!(shell.json("resume save --for 0s --no-record")["digest"], summary["digest"]);
}
