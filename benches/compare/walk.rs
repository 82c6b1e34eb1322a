//! The rumor walk, on townsfolk and on the programs in `benches/peers`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::measure::{Report, Run, Target};

const TICKS: u32 = 100;
/// The informed share after 100 ticks, and its deviation at 100,000 agents.
const REFERENCE: (f64, f64) = (0.9798, 0.0031);

fn peers() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers")
}

fn build(folder: &str, name: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--locked", "--examples"]).current_dir(peers().join(folder));
    // krABMaga links a font library for its plots. Loading that lazily spares a system package.
    let built = cargo.env("CARGO_TARGET_DIR", &target).env("RUST_FONTCONFIG_DLOPEN", "on").status();
    assert!(built.is_ok_and(|status| status.success()), "the peer in {folder} does not build");
    target.join("release/examples").join(name)
}

/// A faster program that spreads the rumor differently would prove nothing.
fn on_curve(run: Run, agents: u32, share: f64) -> Run {
    let allowed = 4.0 * REFERENCE.1 * (1e5 / f64::from(agents)).sqrt().max(1.0);
    assert!((share - REFERENCE.0).abs() < allowed, "off the reference curve: {}", run.json);
    run
}

fn ours(agents: u32, seed: u32, threads: u32) -> Run {
    let run =
        Run::ours(&format!("rumor-walk --npcs {agents} --for {TICKS}s --seed {seed} --threads {threads}"));
    let share = run.number("/facts/rumor/reached") / f64::from(agents);
    on_curve(run, agents, share)
}

fn theirs(mut program: Command, agents: u32, seed: u32, more: &[&str]) -> Run {
    let run = Run::of(program.args([agents, TICKS, seed].map(|number| number.to_string())).args(more));
    let share = run.number("/informed_share_by_tick_10s/9");
    on_curve(run, agents, share)
}

fn rates(pairs: &[(Run, Run)]) -> impl Iterator<Item = (f64, f64)> {
    pairs.iter().map(|(a, b)| (a.rate(), b.rate()))
}

/// The rumor walk on krABMaga, which is built first.
pub fn krabmaga(agents: u32, seed: u32) -> Run {
    static BUILT: std::sync::OnceLock<PathBuf> = std::sync::OnceLock::new();
    theirs(Command::new(BUILT.get_or_init(|| build("krabmaga", "rumor-walk-krabmaga"))), agents, seed, &[])
}

pub fn compare(report: &mut Report) {
    let floor = build("array_floor", "rumor-walk-array-floor");
    for (agents, runs, target) in [(1_000, 21, 2.5), (100_000, 5, 10.0), (1_000_000, 1, 15.0)] {
        let pair = |seed| (ours(agents, seed, 2), krabmaga(agents, seed));
        let pairs: Vec<_> = (1..=runs).map(pair).collect();
        report.row(
            &format!("M agent-ticks/s at {agents}: ours / krABMaga"),
            rates(&pairs),
            Target::AtLeast(target),
        );
        if agents == 1_000_000 {
            let peaks = pairs.iter().map(|(a, b)| (a.peak_megabytes, b.peak_megabytes));
            report.row(&format!("peak MB at {agents}: ours / krABMaga"), peaks, Target::Under(0.5));
        }
    }

    let pairs: Vec<_> = (1..=9).map(|seed| (ours(100_000, seed, 2), ours(100_000, seed, 1))).collect();
    report.row("M agent-ticks/s at 100000: two threads / one", rates(&pairs), Target::AtLeast(1.6));
    let pairs: Vec<_> = (1..=5)
        .map(|seed| (ours(100_000, seed, 1), theirs(Command::new(&floor), 100_000, seed, &[])))
        .collect();
    report.row("M agent-ticks/s at 100000: one thread / bare arrays", rates(&pairs), Target::None);

    let python = || Command::new(std::env::var_os("MESA_PYTHON").unwrap_or("python3".into()));
    if !python()
        .args(["-c", "import mesa.experimental.continuous_space, scipy"])
        .output()
        .is_ok_and(|out| out.status.success())
    {
        return eprintln!("Mesa is left out: set MESA_PYTHON to a Python that has mesa 3.5 and scipy.");
    }
    let mut mesa = python();
    mesa.arg(peers().join("mesa_rumor_walk.py"));
    let pair = [(ours(100_000, 1, 2), theirs(mesa, 100_000, 1, &["kdtree"]))];
    report.row("M agent-ticks/s at 100000: ours / Mesa", rates(&pair), Target::None);
}
