//! One world on several processes.

use std::process::{Child, Stdio};

use crate::shell::Shell;

const TOWN: &str = "--npcs 320 --set faults.loss=0.05 --set faults.delay=1s";

#[test]
fn one_two_and_four_processes_give_one_digest_and_one_record() {
    let shell = Shell::new();
    shell.write(
        "changed.toml",
        "include = 'town'\nexplain = 'guard 1'\nmeasure.hungry.mean = 'hunger'\n\
         [[change]]\ntime = '20s'\nremove = 'guard 2'\nplant = { text = 'Wolves!', to = 'guard 3' }",
    );
    let digests = [1, 2, 4].map(|processes| {
        let summary = shell
            .json(&format!("run changed.toml {TOWN} --for 1m --processes {processes} --out on{processes}"));
        assert!(summary["processes"] == processes && (summary["exchanged_bytes"] == 0) == (processes == 1));
        summary["digest"].clone()
    });
    assert!(digests[0] == digests[1] && digests[0] == digests[2]);
    assert_eq!(shell.list("on1"), shell.list("on4"));
    for name in shell.list("on1") {
        match name.rsplit('.').next().unwrap() {
            "parquet" => {
                assert!(shell.table(&format!("on1/{name}")) == shell.table(&format!("on4/{name}")), "{name}")
            }
            "txt" | "graphml" => {
                assert!(shell.read(&format!("on1/{name}")) == shell.read(&format!("on4/{name}")), "{name}")
            }
            _ => {}
        }
    }
}

#[test]
fn a_checkpoint_from_four_processes_resumes_on_one_and_the_reverse() {
    let shell = Shell::new();
    let unbroken = shell.json(&format!("run {TOWN} --for 40s --no-record"));
    for (first, second) in [(4, 1), (1, 4)] {
        shell.ok(&format!("run {TOWN} --for 25s --no-record --processes {first} --checkpoint save"));
        let resumed = shell.json(&format!("resume save --for 15s --no-record --check --processes {second}"));
        assert_eq!((&resumed["digest"], &resumed["letters"]), (&unbroken["digest"], &unbroken["letters"]));
    }
}

/// The address of a port that was free a moment ago.
fn host() -> String {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

fn start(shell: &Shell, line: &str, variables: &[(&str, &str)]) -> Child {
    let mut command = shell.command(line);
    command.env("TOWNSFOLK_SECRET", "a secret of some length").envs(variables.iter().copied());
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, and all that it has printed.
fn end(child: Child) -> (i32, String) {
    let output = child.wait_with_output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn ranks_come_from_a_flag_from_mpirun_or_from_slurm() {
    let shell = Shell::new();
    let (line, first) = (format!("run {TOWN} --for 10s --no-record"), host());
    let slurm = [("SLURM_PROCID", "0"), ("SLURM_NTASKS", "3"), ("SLURM_STEP_NODELIST", "127.0.0.[1-3]")];
    let all = [
        start(&shell, &format!("{line} --hosts slurm:{}", first.split(':').nth(1).unwrap()), &slurm),
        start(
            &shell,
            &format!("{line} --hosts {first}"),
            &[("OMPI_COMM_WORLD_RANK", "1"), ("OMPI_COMM_WORLD_SIZE", "3")],
        ),
        start(&shell, &format!("join --hosts {first} --rank 2 --processes 3"), &[]),
    ];
    let [leader, one, two] = all.map(end);
    assert_eq!([one, two], [(0, String::new()), (0, String::new())]);
    assert!(
        leader.1.contains(shell.json(&line)["digest"].as_str().unwrap())
            && leader.1.contains("in each of 3 processes")
    );
}

#[test]
fn a_peer_that_never_starts_or_differs_is_a_clear_error() {
    let shell = Shell::new();
    let hosts = format!("{},{}", host(), host());
    let rank = |rank: u8, flags: &str, variables| {
        start(&shell, &format!("run topics --hosts {hosts} --rank {rank} {flags}"), variables)
    };
    let says = |child: Child, status: i32, expected: &str| {
        let (code, said) = end(child);
        assert!(code == status && said.contains(expected), "{said}");
    };
    says(
        rank(0, "--wait 1s", &[]),
        1,
        &format!("process 1 at {} did not come within 1s", hosts.split(',').nth(1).unwrap()),
    );
    says(rank(1, "--wait 1s", &[]), 1, "did not answer within 1s");
    says(rank(0, "--json", &[("TOWNSFOLK_SECRET", "short")]), 2, "this secret is too short");
    says(rank(2, "--json", &[]), 2, "rank 2 and 2 hosts do not fit 2 processes");

    let leader = rank(0, "--json", &[]);
    says(
        rank(1, "--json", &[("TOWNSFOLK_SECRET", "another secret altogether")]),
        1,
        "do not have the same secret",
    );
    says(rank(1, "--seed 2", &[]), 1, "has another scenario than process 0");
    says(leader, 1, "was turned away: it has the wrong secret");
    assert!(shell.list(".").is_empty());
}

#[cfg(unix)]
fn await_file(shell: &Shell, name: &str) {
    while !shell.path(name).exists() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

/// Checks that the checkpoint `save` goes on as a run that was never broken.
#[cfg(unix)]
fn resumes_exactly(shell: &Shell) {
    let resumed = shell.json("resume save --for 5s --no-record --processes 2");
    let unbroken = shell.json(&format!("run {TOWN} --no-record --for {}00ms", resumed["ticks"]));
    assert_eq!(resumed["digest"], unbroken["digest"]);
}

#[cfg(unix)]
#[test]
fn the_others_name_a_process_that_is_killed_or_frozen_and_the_checkpoint_goes_on() {
    for (victim, signal, expected) in
        [(2, "KILL", "has gone"), (1, "STOP", "has been silent for 3s"), (0, "KILL", "has gone")]
    {
        let (shell, first) = (Shell::new(), host());
        let line = format!(
            "run {TOWN} --for 1y --no-record --checkpoint save --checkpoint-every 10s --silence 3s --hosts {first} --processes 3"
        );
        let mut all: Vec<Child> =
            (0..3).map(|rank| start(&shell, &format!("{line} --rank {rank}"), &[])).collect();
        await_file(&shell, "save");
        let mut lost = all.remove(victim);
        crate::signals::send(&lost, signal);
        for (status, said) in all.into_iter().map(end) {
            assert!(
                status == 1
                    && said.starts_with(&format!("error: process {victim} at"))
                    && said.contains(expected),
                "{said}"
            );
            assert_eq!(said.lines().count(), 1, "{said}");
        }
        drop((lost.kill(), lost.wait()));
        resumes_exactly(&shell);
    }
}

#[cfg(unix)]
#[test]
fn asking_any_process_to_stop_makes_the_first_save() {
    let (shell, first) = (Shell::new(), host());
    let line = format!("run {TOWN} --for 1y --out run --checkpoint save --hosts {first} --processes 2");
    let all = [0, 1].map(|rank| start(&shell, &format!("{line} --rank {rank}"), &[]));
    await_file(&shell, "run/run.json");
    crate::signals::send(&all[1], "TERM");
    assert_eq!(all.map(|child| end(child).0), [130, 0]);
    resumes_exactly(&shell);
}

#[test]
fn a_kill_at_a_hundred_moments_of_saving_always_leaves_a_checkpoint_that_loads() {
    let (shell, mut caught) = (Shell::new(), 0);
    shell.ok("run rumor-walk --npcs 3000 --for 1s --no-record --checkpoint save");
    let saving = || shell.list(".").into_iter().find(|name| name != "save");
    for moment in 0..100 {
        let left = saving();
        let mut child =
            start(&shell, "resume save --for 1y --no-record --checkpoint save --checkpoint-every 1s", &[]);
        while saving().is_none_or(|name| Some(name) == left) {
            assert!(child.try_wait().unwrap().is_none(), "{:?}", end(child));
        }
        std::thread::sleep(std::time::Duration::from_micros(moment * 7919 % 100 * 97));
        drop((child.kill(), child.wait()));
        caught += usize::from(saving().is_some());
    }
    shell.ok("resume save --for 1s --no-record --checkpoint save");
    assert!(caught > 20 && saving().is_none(), "{caught} kills came in a save");
}
