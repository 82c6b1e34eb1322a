//! One agent on the live host, and the same agent with a thread for each, as in Perrie and Li.
//!
//! Each agent starts one letter, which is passed to another at random until its hops run out. The
//! threads sleep on their mailboxes and never poll, which is that design at its cheapest. Each
//! design is charged for its whole process, so for starting its agents too.

use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk::runtime::*;

use crate::measure::{Report, Run, Target};

pub const CHILD: &str = "--carry-letters";
const AGENTS: u32 = 10_000;
const HOPS: u32 = 200;

#[derive(Serialize, Deserialize)]
struct Relay;

impl Agent for Relay {
    const KIND: &'static str = "relay";
    /// Hops to go.
    type Letter = u32;
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        let left = if let Input::Letter { letter, .. } = input { letter } else { HOPS };
        if left > 0 {
            let to = id(cx.rng().random_range(0..AGENTS));
            cx.send(to, left - 1);
        }
    }
}

fn id(index: u32) -> NpcId {
    NpcId::new(KindId(0), index)
}

fn clock() -> Clock {
    Clock::new(Duration::from_millis(100))
}

fn on_host(host: Host) -> u64 {
    let ground = Ground::Plane { space: Space::new(1.0, 1.0, false), radius: Length::new(0.0), crowd: 1 };
    let mut plan = Plan::new(1, clock(), ground);
    plan.add((), AGENTS, |_, _, _| (Relay, None));
    let mut world = World::new(plan, host).expect("it starts");
    world.run_until(Tick(10 * HOPS)).expect("it runs");
    world.accounts().expect("it is sound").0.delivered
}

fn on_threads() -> u64 {
    let (senders, mailboxes): (Vec<_>, Vec<_>) = (0..AGENTS).map(|_| mpsc::channel::<(NpcId, u32)>()).unzip();
    let (senders, (ended, endings)) = (Arc::new(senders), mpsc::channel());
    for (me, mailbox) in (0..).map(id).zip(mailboxes) {
        let (senders, ended) = (senders.clone(), ended.clone());
        let live = move || -> Option<()> {
            let mut agent = Solo::start(me, Relay, Arc::new(()), clock()).ok()?;
            loop {
                agent
                    .letters()
                    .try_for_each(|(to, letter)| senders[to.index() as usize].send((me, letter)))
                    .ok()?;
                let (from, letter) = mailbox.recv().ok()?;
                agent.give(Input::Letter { from, letter }).ok()?;
                if letter == 0 {
                    ended.send(()).ok()?;
                }
            }
        };
        std::thread::Builder::new()
            .stack_size(64 << 10)
            .spawn(live)
            .expect("the system allows 10,000 threads");
    }
    endings.iter().take(AGENTS as usize).count() as u64 * u64::from(HOPS)
}

/// Carries every letter by one design. It runs as a process of its own.
pub fn carry(design: &str) {
    let letters = match design {
        "live" => on_host(Host::Live { threads: 2, speed: f64::INFINITY }),
        "lockstep" => on_host(Host::Lockstep { threads: 1 }),
        _ => on_threads(),
    };
    assert_eq!(letters, u64::from(AGENTS * HOPS));
    println!("{{\"letters\": {letters}}}");
}

pub fn compare(report: &mut Report) {
    let rate = |design: &str| {
        let run =
            Run::of(Command::new(std::env::current_exe().expect("it has a path")).args([CHILD, design]));
        run.number("/letters") / run.cpu_seconds / 1e6
    };
    let runs: Vec<[f64; 3]> = (0..3).map(|_| ["live", "threads", "lockstep"].map(rate)).collect();
    let against = |a: usize, b: usize| runs.iter().map(move |run| (run[a], run[b]));
    report.row("M letters/CPU s at 10000: live host / a thread each", against(0, 1), Target::AtLeast(20.0));
    report.row("M letters/CPU s at 10000: lockstep / live host", against(2, 0), Target::None);
}
