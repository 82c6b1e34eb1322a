//! `stress`, by limits that do not depend on the speed of this machine.

use crate::shell::Shell;

#[test]
fn it_finds_where_an_invariant_is_lost_on_either_host() {
    let shell = Shell::new();
    for host in ["lockstep", "live"] {
        let found = shell.json(&format!(
            "stress --vary npcs=40.. --for 20s --speed 0.001 --invariant npcs<=300 --host {host} --out {host}"
        ));
        let [held, lost] = ["held", "lost"].map(|side| found[side]["value"].as_f64().unwrap());
        assert!(held <= 300.0 && lost > 300.0 && lost - held <= 0.1 * lost, "{held} and {lost}");
        assert_eq!((&found["host"], &found["lost"]["lost"]["limit"]), (&host.into(), &"invariant".into()));
        let trial = &found["held"];
        for figure in
            ["/tick_ms/p99", "/letter_ms/max", "/mailbox/max", "/bytes_per_npc", "/time/minds of kind npc"]
        {
            assert!(trial.pointer(figure).unwrap().as_f64().unwrap() > 0.0, "{figure} of {trial}");
        }
        assert_eq!(trial["busiest"].as_object().unwrap().len(), 10);
        assert_eq!(shell.list(host), ["report.html", "stress.json"]);
        assert_eq!(shell.read(&format!("{host}/report.html")).matches("<svg").count(), 6);
    }
}

#[test]
fn it_tells_real_time_memory_and_a_refusal_apart() {
    let shell = Shell::new();
    let limit = |flags: &str| {
        shell.json(&format!("stress topics --no-record --for 5s {flags}"))["lost"]["lost"]["limit"].clone()
    };
    assert_eq!(limit("--speed 1e9"), "real_time");
    assert_eq!(limit("--speed 0.001 --memory 1MB"), "memory");
    assert_eq!(limit("--speed 0.001 --vary faults.loss=0.3.."), "refused");
    let text = shell.ok("stress topics --no-record --for 5s --speed 0.001 --vary talk.timeout=8s..1s");
    assert!(
        text.contains("It holds at talk.timeout = 1. No limit was met.") && text.contains("Busiest"),
        "{text}"
    );
    let (status, _, said) = shell.run("stress topics --vary faults.los=0.1..1");
    assert!(status == 2 && said.contains("did you mean `loss`?"), "{said}");
}
