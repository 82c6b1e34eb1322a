//! The example's kind of agent gets the whole command line. `.ci/installs` does the same from a
//! crate outside the workspace.

use std::process::Command;

use serde_json::Value;

use crate::shell::Shell;

fn crier() -> Shell {
    let mut cargo = Command::new(env!("CARGO"));
    let built = cargo.args(["build", "--example", "crier", "--message-format=json"]).output().unwrap();
    let messages =
        serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>().map(Result::unwrap);
    let program =
        messages.filter_map(|message| message["executable"].as_str().map(Into::into)).last().unwrap();
    let mut shell = Shell::new();
    shell.program = program;
    shell.write("crier.toml", include_str!("../../examples/crier.toml"));
    shell
}

#[test]
fn the_crier_is_heard_by_npcs_on_both_hosts_and_resumes() {
    assert!(include_str!("../../examples/crier.rs").lines().count() < 60);
    let shell = crier();
    for (folder, flags) in [("lockstep", ""), ("live", " --host live --speed max")] {
        assert_eq!(
            shell.json(&format!("run crier.toml --for 150s --out {folder}{flags}"))["counters"]["cries"],
            6
        );
        let rows = shell.table(&format!("{folder}/tellings.parquet"));
        let is_told_by = |stem: &str| {
            rows.iter()
                .any(|row| row["speaker"].starts_with(stem) && row["fact"] == "The fair opens tomorrow")
        };
        assert!(is_told_by("crier") && is_told_by("villager"));
    }
    shell.ok("run crier.toml --for 1m --threads 3 --no-record --checkpoint save");
    let unbroken = shell.json("run crier.toml --for 150s --no-record");
    assert_eq!(shell.json("resume save --for 90s --no-record")["digest"], unbroken["digest"]);
    assert!(shell.run("check crier.toml --set population.1.vioce=3").2.contains("did you mean `voice`?"));

    let faulty = "crier.toml --for 70s --set faults.loss=0.1 --set fault.crash={who='crier',time='55s'}";
    let digests = [1, 3].map(|processes| {
        shell.json(&format!("run {faulty} --no-record --check --processes {processes}"))["digest"].clone()
    });
    assert!(
        digests[0] == digests[1]
            && digests[0] != shell.json("run crier.toml --for 70s --no-record")["digest"]
    );
    assert_eq!(
        shell.json(&format!("stress {faulty} --vary npcs=100..200 --speed 0.001 --no-record"))["held"]["npcs"],
        200
    );
    assert_eq!(shell.json("swarm crier.toml --seeds 3 --for 20s")["runs"], 3);

    let mut shell = shell;
    shell.program = Shell::new().program;
    let (status, _, stderr) = shell.run("resume save --for 1m");
    assert!(status == 2 && stderr.contains("the program that saved it"), "{stderr}");
}
