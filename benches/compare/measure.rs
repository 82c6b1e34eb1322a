//! Runs programs in turn, and prints their ratios.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

/// One run of a program that prints JSON.
pub struct Run {
    pub json: Value,
    pub peak_megabytes: f64,
    pub cpu_seconds: f64,
    /// From the start of the process to its end.
    pub seconds: f64,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let start = Instant::now();
        let mut child =
            command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut text = String::new();
        child.stdout.take().expect("it is piped").read_to_string(&mut text).expect("it prints text");
        let usage = child.wait4().expect("it can be waited for");
        let seconds = start.elapsed().as_secs_f64();
        assert!(usage.status.success(), "{command:?} failed");
        // Only the first process of a cluster prints anything.
        let json =
            if text.is_empty() { Value::Null } else { serde_json::from_str(&text).expect("it prints JSON") };
        let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        Self { json, peak_megabytes: usage.rusage.maxrss as f64 / 1_048_576.0, cpu_seconds, seconds }
    }

    /// `townsfolk run`, unrecorded.
    pub fn ours(arguments: &str) -> Self {
        Self::of(townsfolk().arg("run").args(arguments.split(' ')).arg("--no-record"))
    }

    pub fn number(&self, pointer: &str) -> f64 {
        self.json
            .pointer(pointer)
            .and_then(Value::as_f64)
            .unwrap_or_else(|| panic!("no {pointer} in {}", self.json))
    }

    /// Millions of agent-ticks a second, for us or a peer.
    pub fn rate(&self) -> f64 {
        let (agents, seconds) =
            if self.json["peer"].is_null() { ("/npcs", "/step_seconds") } else { ("/agents", "/wall_s") };
        self.number(agents) * self.number("/ticks") / self.number(seconds) / 1e6
    }
}

pub fn townsfolk() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_townsfolk"));
    command.arg("--json");
    command
}

pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("there is room")
}

pub enum Target {
    AtLeast(f64),
    Under(f64),
    /// No further than this from 1.
    Within(f64),
    None,
}

pub struct Report {
    pub missed: bool,
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() as f64 * share) as usize]
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

impl Report {
    pub fn begin() -> Self {
        println!("| Measure | A | B | A / B | Target |\n|---|--:|--:|--:|---|");
        Self { missed: false }
    }

    /// Prints the median of each side and the median of their ratios.
    pub fn row(&mut self, measure: &str, pairs: impl IntoIterator<Item = (f64, f64)>, target: Target) {
        let pairs: Vec<(f64, f64)> = pairs.into_iter().collect();
        let (a, b) = (median(pairs.iter().map(|pair| pair.0)), median(pairs.iter().map(|pair| pair.1)));
        let ratio = median(pairs.iter().map(|(a, b)| a / b));
        let (target, is_met) = match target {
            Target::AtLeast(least) => (format!("at least {least}"), ratio >= least),
            Target::Under(most) => (format!("under {most}"), ratio < most),
            Target::Within(most) => {
                (format!("{} to {}", 1.0 - most, 1.0 + most), (ratio - 1.0).abs() <= most)
            }
            Target::None => (String::new(), true),
        };
        self.missed |= !is_met;
        let digits = |value: f64| {
            if value >= 100.0 {
                format!("{value:.0}")
            } else {
                format!("{value:.*}", if value >= 10.0 { 1 } else { 2 })
            }
        };
        println!(
            "| {measure} | {} | {} | {} | {target}{} |",
            digits(a),
            digits(b),
            digits(ratio),
            if is_met { "" } else { ": MISSED" }
        );
    }
}
