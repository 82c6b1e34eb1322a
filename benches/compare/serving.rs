//! A server under load, on loopback. Its clients share the machine's cores with it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::measure::{Report, Run, Target, quantile, scratch};
use crate::node::node;
use crate::served::{Client, Served};

const TICK: Duration = Duration::from_millis(100);
/// How often each client sends a command. It is no multiple of a tick, so commands meet every part of one.
const EVERY: Duration = Duration::from_millis(237);

/// What a server has done in a stretch of real time.
struct Stretch {
    /// Simulated seconds, and real ones.
    time: (f64, f64),
    /// The milliseconds from when each command was due to its answer.
    latencies: Vec<f64>,
}

/// Follows a screenful of the town with every feed, and asks what a dialogue system would.
fn attend(server: &Served, npcs: u32, npc: u32, start: Instant, length: Duration) -> Vec<f64> {
    let mut client = server.owner();
    let [x, y]: [f64; 2] =
        serde_json::from_value(client.ask(json!({ "type": "find", "npc": npc }))["at"].take()).unwrap();
    client.ask(json!({ "type": "subscribe", "area": [x - 40.0, y - 24.0, x + 40.0, y + 24.0] }));
    let turns = (0..length.div_duration_f64(EVERY) as u32).map(|turn| {
        let (due, npc, other) = (start + EVERY * turn, (npc + turn) % npcs, (npc + turn + 1) % npcs);
        sleep(due.saturating_duration_since(Instant::now()));
        client.ask(match turn % 5 {
            0 => json!({ "type": "mind", "npc": npc }),
            1 => json!({ "type": "knows", "npc": npc, "fact": "fire" }),
            2 => json!({ "type": "opinion", "npc": npc, "of": other }),
            3 => json!({ "type": "best_rumor", "npc": npc }),
            _ => json!({ "type": "raise", "deed": "theft", "by": npc, "against": other, "at": [x, y] }),
        });
        1000.0 * due.elapsed().as_secs_f64()
    });
    turns.collect()
}

fn load(server: &Served, npcs: u32, clients: u32, seconds: u64) -> Stretch {
    let (start, length) = (Instant::now() + Duration::from_secs(2), Duration::from_secs(seconds));
    let clock = |at: Instant| {
        sleep(at.saturating_duration_since(Instant::now()));
        (server.owner().hello["tick"].as_f64().unwrap(), Instant::now())
    };
    scope(|scope| {
        // Each watches among the nine tenths that are never lent.
        let each = |at| {
            scope.spawn(move || {
                attend(server, npcs, at * (npcs / 10 * 9 / clients), start + EVERY * at / clients, length)
            })
        };
        let threads: Vec<_> = (0..clients).map(each).collect();
        let (first, last) = (clock(start), clock(start + length));
        Stretch {
            time: ((last.0 - first.0) * TICK.as_secs_f64(), (last.1 - first.1).as_secs_f64()),
            latencies: threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect(),
        }
    })
}

/// Answers each question after two seconds, and gives how many it has answered.
fn think(mut service: Client, is_over: &AtomicBool) -> u32 {
    let (mut open, mut answered) = (VecDeque::<(Instant, Value)>::new(), 0);
    service.socket.get_ref().set_read_timeout(Some(TICK / 5)).unwrap();
    while !is_over.load(Ordering::Relaxed) {
        open.extend(
            service.next(&["question"]).map(|asked| (Instant::now() + Duration::from_secs(2), asked)),
        );
        while let Some((_, asked)) = open.pop_front_if(|first| first.0 <= Instant::now()) {
            let (key, value) =
                if asked["matter"] == "line" { ("text", "about") } else { ("choice", "usual") };
            service.send(json!({ "type": "answer", "question": asked["question"], key: asked[value] }));
            answered += 1;
        }
    }
    answered
}

/// Does `job` while the last thousand NPCs have slow outside minds.
fn with_minds<T>(server: &Served, npcs: u32, job: impl FnOnce() -> T) -> T {
    let (mut service, is_over, lent) =
        (server.owner(), AtomicBool::new(false), Vec::from_iter(npcs - 1000..npcs));
    service.ask(json!({ "type": "lend", "npcs": lent, "takes": ["move", "answer", "goal", "line"] }));
    scope(|scope| {
        let (thinker, outcome) = (scope.spawn(|| think(service, &is_over)), job());
        is_over.store(true, Ordering::Relaxed);
        assert!(thinker.join().unwrap() > 1000, "the minds were hardly asked");
        outcome
    })
}

pub fn lockstep(report: &mut Report) {
    let (folder, npcs) = (scratch(), 100_000);
    let server = Served::start(folder.path(), &format!("serve town --npcs {npcs}"), &[]);
    server.owner().ask(json!({ "type": "skip", "seconds": 60 }));
    let stretch = || load(&server, npcs, 50, 20);
    let turns: Vec<_> = (0..3).map(|_| (stretch(), with_minds(&server, npcs, stretch))).collect();
    let late = |stretch: &Stretch, share| quantile(stretch.latencies.iter().copied(), share);
    let what = "`town` at 100,000 with 50 clients, s: simulated / real";
    report.row(what, turns.iter().map(|turn| turn.0.time), Target::AtLeast(0.99));
    report.row(
        "99% of their commands, ms / two ticks",
        turns.iter().map(|turn| (late(&turn.0, 0.99), 200.0)),
        Target::Under(1.0),
    );
    for share in [0.9, 0.99] {
        let what = format!("{}% of them, ms: with 1,000 outside minds of 2 s / without", 100.0 * share);
        report.row(
            &what,
            turns.iter().map(|turn| (late(&turn.1, share), late(&turn.0, share))),
            Target::Under(1.1),
        );
    }
}

pub fn live(report: &mut Report) {
    let npcs = 50_000;
    let turn = |has_minds: bool| {
        let folder = scratch();
        let server = Served::start(folder.path(), &format!("serve town --npcs {npcs} --host live"), &[]);
        let stretch = || load(&server, npcs, 1, 60);
        let time = if has_minds { with_minds(&server, npcs, stretch) } else { stretch() }.time;
        (time, 1000.0 * server.metric(r#"letter_wait_seconds{share="0.99"}"#))
    };
    let (plain, lent) = (turn(false), turn(true));
    report.row("`town` at 50,000 on the live host, s: simulated / real", [plain.0], Target::AtLeast(0.99));
    report.row("99% of its letters, ms / a fifth of a tick", [(plain.1, 20.0)], Target::Under(1.0));
    report.row(
        "the same, with 1,000 outside minds of 2 s / without",
        [(lent.1, plain.1)],
        Target::Under(1.1),
    );
}

pub fn viewer(report: &mut Report) {
    let run = Run::of(node().unwrap_or_else(|error| panic!("{error}")).arg("benches/compare/viewer.js"));
    let pair = |a: &str, b: &str, key: &str| [a, b].map(|view| run.number(&format!("/{view}/{key}"))).into();
    report.row(
        "the viewer, bodies on one screen: `town` at 100,000 / at 2,000",
        [pair("large", "small", "drawn")],
        Target::None,
    );
    report.row("its CPU ms a frame", [pair("large", "small", "ms")], Target::Under(1.25));
    report.row(
        "bodies with all 100,000 in view / on one screen",
        [pair("whole", "large", "drawn")],
        Target::None,
    );
    report.row("its CPU ms a frame", [pair("whole", "large", "ms")], Target::None);
}
