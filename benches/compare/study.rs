//! What a researcher waits for: the record, the report, communities, sweeps and Python. Each is a whole process.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{Report, Run, Target, scratch, townsfolk};
use crate::venv;

fn ours(folder: &Path, line: &str) -> Run {
    Run::of(townsfolk().args(line.split(' ')).current_dir(folder))
}

fn interpreter() -> PathBuf {
    venv::install("release", &["igraph", "leidenalg", "pandas"]).unwrap_or_else(|error| panic!("{error}"))
}

pub fn record(report: &mut Report) {
    let (python, mut kept) = (interpreter(), scratch());
    for (npcs, turns) in [(1000, 15), (100_000, 3)] {
        let mut turn = |_| {
            kept = scratch();
            let lines = [
                format!("run --npcs {npcs} --no-record"),
                format!("run --npcs {npcs} --no-report --out run"),
                "report run".into(),
            ];
            lines.map(|line| ours(kept.path(), &line).seconds)
        };
        let times: Vec<[f64; 3]> = (0..turns).map(&mut turn).collect();
        let mut row = |what: &str, pair: fn([f64; 3]) -> (f64, f64), target| {
            report.row(&format!("`town` at {npcs}, s: {what}"), times.iter().copied().map(pair), target);
        };
        row("recorded / not", |[bare, recorded, _]| (recorded, bare), Target::Under(1.15));
        row("its report / the recorded run", |[_, recorded, drawn]| (drawn, recorded), Target::Under(0.25));
        row(
            "recorded and reported / neither",
            |[bare, recorded, drawn]| (recorded + drawn, bare),
            Target::None,
        );
    }
    let megabytes = kept.path().join("run/report.html").metadata().expect("it was drawn").len() as f64 / 1e6;
    report.row("that report, MB / the limit", [(megabytes, 10.0)], Target::Under(1.0));

    let peer = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/leidenalg_communities.py");
    let theirs =
        |job: &str| Run::of(Command::new(&python).arg(&peer).args([job, "friends"]).current_dir(kept.path()));
    theirs("export");
    let pairs: Vec<(Run, Run)> =
        (0..3).map(|_| (ours(kept.path(), "communities friends"), theirs("find"))).collect();
    for (ours, theirs) in &pairs {
        let is_level = |key: &str| (ours.number(key) - theirs.number(key)).abs() < 0.005;
        assert!(is_level("/modularity") && is_level("/null_modularity"), "the work differs: {}", theirs.json);
    }
    let times = |time: fn(&Run) -> f64| pairs.iter().map(move |(ours, theirs)| (time(ours), time(theirs)));
    report.row(
        "its communities and their null, s: ours / leidenalg",
        times(|run| run.seconds),
        Target::Under(0.5),
    );
    report.row("the same, CPU s", times(|run| run.cpu_seconds), Target::Under(0.5));
}

pub fn sweep(report: &mut Report) {
    for line in [
        "sir --vary spread.chance=0.05..0.25:0.05 --seeds 100",
        "lumberjack --seeds 1000",
        "town --npcs 100 --seeds 60",
    ] {
        let sweep =
            |threads: u32| ours(scratch().path(), &format!("sweep {line} --threads {threads} --out sweep"));
        let (name, pairs): (_, Vec<_>) =
            (line.split(' ').next().unwrap_or_default(), (0..3).map(|_| [1, 2].map(sweep)).collect());
        let (runs, busy) =
            (pairs[0][0].number("/runs"), pairs.iter().map(|[_, two]| (two.cpu_seconds, 2.0 * two.seconds)));
        report.row(
            &format!("{runs} runs of `{name}`, s: CPU / that of two cores"),
            busy,
            Target::AtLeast(0.85),
        );
        report.row(
            "the same, s: one core / two",
            pairs.iter().map(|[one, two]| (one.seconds, two.seconds)),
            Target::None,
        );
    }
}

pub fn python(report: &mut Report) {
    let python = interpreter();
    for (npcs, turns) in [(1000, 15), (10_000, 7)] {
        let script = format!(
            "import json, townsfolk; print(json.dumps(townsfolk.run('town', npcs={npcs}, out='run').summary))"
        );
        let turn = |_| {
            let theirs = Run::of(Command::new(&python).args(["-c", &script]).current_dir(scratch().path()));
            let own = ours(scratch().path(), &format!("run --npcs {npcs} --out run"));
            assert_eq!(theirs.json["digest"], own.json["digest"]);
            (theirs.seconds, own.seconds)
        };
        report.row(
            &format!("`town` at {npcs}, s: Python / the command line"),
            (0..turns).map(turn),
            Target::Under(1.05),
        );
    }
}
