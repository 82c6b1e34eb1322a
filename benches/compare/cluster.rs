//! Several processes beside as many threads, and what faults and checks cost.

use std::net::TcpListener;

use crate::measure::{Report, Run, Target, townsfolk};

/// A run on processes of one thread each, by rank. Each is started here, so that its memory is its own.
fn ranks(arguments: &str, processes: usize) -> Vec<Run> {
    let first = TcpListener::bind("127.0.0.1:0").and_then(|free| free.local_addr()).expect("a port is free");
    let rank = |rank: usize| {
        let line = format!(
            "run {arguments} --no-record --threads 1 --hosts {first} --processes {processes} --rank {rank}"
        );
        Run::of(townsfolk().args(line.split(' ')).env("TOWNSFOLK_SECRET", "only ever on loopback"))
    };
    std::thread::scope(|scope| {
        let started: Vec<_> = (0..processes).map(|number| scope.spawn(move || rank(number))).collect();
        started.into_iter().map(|thread| thread.join().expect("it has run")).collect()
    })
}

pub fn compare(report: &mut Report) {
    let town = "town --npcs 200000 --for 1m";
    let pairs: Vec<_> = (0..3).map(|_| (ranks(town, 2), Run::ours(&format!("{town} --threads 2")))).collect();
    assert!(pairs.iter().all(|(two, one)| two[0].json["digest"] == one.json["digest"]), "the digests differ");
    let rates = pairs.iter().map(|(two, one)| (two[0].rate(), one.rate()));
    report.row("`town` at 200000, M NPC-ticks/s: two processes / two threads", rates, Target::AtLeast(0.8));
    let peaks =
        pairs.iter().map(|(two, one)| (two[0].peak_megabytes.max(two[1].peak_megabytes), one.peak_megabytes));
    report.row("the same, peak MB: the larger process / the one", peaks, Target::Under(0.6));

    let traffic = |npcs: u32, processes: usize| {
        let leader = ranks(&format!("town --npcs {npcs} --for 1m"), processes).remove(0);
        leader.number("/exchanged_bytes") / leader.number("/ticks") / 1e3
    };
    let two = pairs[0].0[0].number("/exchanged_bytes") / pairs[0].0[0].number("/ticks") / 1e3;
    report.row(
        "KB a tick between two processes: `town` at 200000 / at 20000",
        [(two, traffic(20_000, 2))],
        Target::None,
    );
    for processes in [4, 8] {
        report.row(
            &format!("KB a tick at 200000: {processes} processes / two"),
            [(traffic(200_000, processes), two)],
            Target::None,
        );
    }
}

/// Faults that are switched off are beside faults that are armed and never come.
pub fn faults(report: &mut Report) {
    let armed = "--set faults.loss=0.5 --set faults.from=1000h --set fault.stall={time='1000h'}";
    for (scenario, runs) in [("rumor-walk --npcs 100000 --for 300s", 9), ("town --npcs 10000 --for 3m", 5)] {
        let time = |flags: &str| Run::ours(format!("{scenario} {flags}").trim()).number("/step_seconds");
        let name = scenario.split(' ').next().unwrap_or_default();
        let pairs = (0..runs).map(|_| (time(armed), time("")));
        report.row(&format!("`{name}`, s: faults armed for later / switched off"), pairs, Target::None);
        report.row(
            &format!("`{name}`, s: checked / not"),
            (0..3).map(|_| (time("--check"), time(""))),
            Target::None,
        );
    }
}
