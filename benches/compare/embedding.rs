//! A world within a game's own loop, from Rust and from C.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use townsfolk::game::{Game, Setup};
use townsfolk::scenario::Override;

use crate::cc::compile;
use crate::measure::{Report, Run, Target, quantile, scratch};

const FRAME: f64 = 1.0 / 60.0;
const NOTHING: &str = r#"{"type": "ping"}"#;
const EVERYTHING: &str = r#"{"type": "subscribe", "everyone": true}"#;

fn open(npcs: i64, more: &[Override]) -> Game {
    let set = [&[Override::new("npcs", npcs)], more].concat();
    Game::open(Setup { set, threads: Some(1), ..Setup::new("town") }).expect("it is built in")
}

/// After a simulated minute, does `command` and runs frames. Gives their seconds, and the digest's message.
fn frames(npcs: i64, command: &str, count: u32, mut after_each: impl FnMut()) -> (f64, Value) {
    let mut game = open(npcs, &[]);
    game.step(600).unwrap();
    game.json(command);
    after_each();
    let start = Instant::now();
    for _ in 0..count {
        game.advance(Duration::from_secs_f64(FRAME)).unwrap();
        game.events().for_each(drop);
        after_each();
    }
    (start.elapsed().as_secs_f64(), serde_json::from_str(&game.json(r#"{"type": "digest"}"#)).unwrap())
}

pub fn through_c(report: &mut Report) {
    let folder = scratch();
    let program = folder.path().join("frames");
    compile("-O2 -Ibindings/c/include benches/compare/frames.c", &program)
        .unwrap_or_else(|error| panic!("{error}"));
    for (npcs, count, command, what, target) in [
        (200, 60_000, NOTHING, "", Target::Under(1.05)),
        (10_000, 3600, NOTHING, "", Target::Under(1.05)),
        (200, 36_000, EVERYTHING, " with every feed, which C gets as JSON", Target::None),
    ] {
        let options = json!({ "threads": 1, "set": { "npcs": npcs } }).to_string();
        let turn = |_| {
            let c = Run::of(Command::new(&program).args([&options, command, &count.to_string()]));
            let (seconds, end) = frames(npcs, command, count, || ());
            assert_eq!(c.json["end"], end, "the work differs");
            (c.number("/seconds"), seconds)
        };
        report.row(&format!("frames of `town` at {npcs}{what}, s: C / Rust"), (0..11).map(turn), target);
    }
}

pub fn budget(report: &mut Report) {
    for (npcs, target) in [(200, Target::Under(1.0)), (2000, Target::None)] {
        let mut ends = Vec::new();
        frames(npcs, EVERYTHING, 18_000, || ends.push(Instant::now()));
        let each: Vec<f64> = ends.windows(2).map(|pair| 1e6 * (pair[1] - pair[0]).as_secs_f64()).collect();
        let (mean, share) = (each.iter().sum::<f64>() / each.len() as f64, 1e6 * FRAME / 100.0);
        report.row(
            &format!("`town` at {npcs} with every feed, mean µs a frame / 1% of a 60 Hz frame"),
            [(mean, share)],
            target,
        );
        report.row("99% of those frames / the same", [(quantile(each, 0.99), share)], Target::None);
    }
    for day in ["24m", "24h"] {
        let night = |_| {
            let mut game = open(200, &[Override::new("day_length", day), Override::new("starts_at", 21)]);
            game.json(EVERYTHING);
            assert!(game.json(r#"{"type": "skip", "until": 22}"#).contains("result"));
            let (start, dusk) = (Instant::now(), game.tick());
            game.json(r#"{"type": "skip", "until": 6}"#);
            (f64::from(game.tick() - dusk) / 10.0, start.elapsed().as_secs_f64())
        };
        let what = format!("a night of 200 NPCs, 22 to 6 o'clock of a day of {day}, s: simulated / real");
        report.row(&what, (0..3).map(night), Target::AtLeast(5000.0));
    }
}
