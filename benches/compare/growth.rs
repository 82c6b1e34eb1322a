//! How costs grow: each job beside the same job at ten times the size.

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use crate::measure::{Report, Run, Target, townsfolk};

fn nanoseconds(run: &Run) -> f64 {
    1e3 / run.rate()
}

fn pairs<T>(runs: usize, measure: impl Fn() -> T) -> Vec<T> {
    (0..runs).map(|_| measure()).collect()
}

/// Ten days of contacts among 500 people, with nights of `night` hours between them.
fn trace(folder: &Path, night: u64) -> Run {
    let mut rows = String::new();
    for (row, day) in (0..400_000u64).map(|row| (row, row / 40_000)) {
        let time = row / 20 * 20 + day * night * 3600;
        writeln!(rows, "{time} {} {}", row * 7919 % 500, row * 104_729 % 499).expect("it is a string");
    }
    std::fs::write(folder.join("trace.txt"), rows).expect("the folder is writable");
    std::fs::write(folder.join("trace.toml"), "[space]\ncontacts = \"trace.txt\"\n[spread]")
        .expect("the folder is writable");
    Run::of(townsfolk().current_dir(folder).args(["run", "trace.toml", "--no-record"]))
}

pub fn compare(report: &mut Report) {
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    let town = |npcs: u32, length: &str| Run::ours(&format!("town --npcs {npcs} --for {length} --threads 2"));
    let growth = |report: &mut Report, what: &str, towns: &[(Run, Run)], slower: f64| {
        let each = |measure: fn(&Run) -> f64| {
            towns.iter().map(move |(large, small)| (measure(large), measure(small)))
        };
        report.row(&format!("`town`, ns per NPC-tick: {what}"), each(nanoseconds), Target::Under(slower));
        let bytes = |run: &Run| run.peak_megabytes * 1_048_576.0 / run.number("/npcs");
        report.row(&format!("`town`, bytes per NPC: {what}"), each(bytes), Target::Under(1.0));
    };
    growth(report, "100000 / 10000", &pairs(3, || (town(100_000, "10m"), town(10_000, "10m"))), 1.5);
    growth(report, "1000000 / 100000", &[(town(1_000_000, "3m"), town(100_000, "3m"))], 2.0);

    let rush = |npcs: u32| {
        nanoseconds(&Run::ours(&format!(
            "town --npcs {npcs} --for 10s --set fault.crowd={{time='1s',share=0.5,radius=20}}"
        )))
    };
    report.row(
        "half of `town` in one square, ns per NPC-tick: 100000 / 10000",
        [(rush(100_000), rush(10_000))],
        Target::Under(2.5),
    );

    let crowd = "[[population]]\nat = [5, 5]\nspeed = 0\nassertiveness = 1\n[[event]]\nat = [5, 5]";
    std::fs::write(folder.path().join("crowd.toml"), crowd).expect("the folder is writable");
    let crowd = |npcs: &str| {
        let flags = ["run", "crowd.toml", "--no-record", "--for", "30s", "--threads", "1", "--npcs", npcs];
        nanoseconds(&Run::of(townsfolk().current_dir(folder.path()).args(flags)))
    };
    report.row(
        "a crowd on one spot, ns per NPC-tick: 100000 / 10000",
        pairs(3, || (crowd("100000"), crowd("10000"))),
        Target::Under(2.5),
    );

    let stepping = |night: u64| trace(folder.path(), night).number("/step_seconds") * 1e3;
    report.row(
        "a trace, ms: nights of 1000 hours / no nights",
        pairs(5, || (stepping(1000), stepping(0))),
        Target::Under(1.2),
    );
}

/// What a long run, a record and a checkpoint cost.
pub fn upkeep(report: &mut Report) {
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    let lasting = |length: &str| Run::ours(&format!("town --npcs 2000 --for {length}")).peak_megabytes;
    report.row(
        "`town` at 2000, peak MB: 40 hours / 4, by when memories are full",
        [(lasting("40h"), lasting("4h"))],
        Target::Under(1.1),
    );

    let whole = |flags: &str| {
        let start = Instant::now();
        Run::of(townsfolk().current_dir(folder.path()).args(flags.split(' ')));
        start.elapsed().as_secs_f64()
    };
    let (recorded, bare) = ("run town --npcs 100000 --for 3m", "run town --npcs 100000 --for 3m --no-record");
    report.row(
        "`town` at 100000, seconds: recorded / not",
        pairs(3, || (whole(recorded), whole(bare))),
        Target::None,
    );
    let round_trip = |npcs: u32| {
        let saving = whole(&format!("run town --npcs {npcs} --for 1s --no-record --checkpoint saved"));
        (saving + whole("resume saved --for 0s --no-record")) * 1e6 / f64::from(npcs)
    };
    report.row(
        "build, save and resume, µs per NPC: 1000000 / 100000",
        [(round_trip(1_000_000), round_trip(100_000))],
        Target::Under(2.0),
    );
}
