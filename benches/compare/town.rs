//! The whole of `town`, with nothing switched off, beside a peer's bare rumor walk.

use std::time::Instant;

use townsfolk::agents::Npc;
use townsfolk::runtime::{Checkpoint, Host, Tick, World};
use townsfolk::scenario::{Kinds, Override, Scenario, Source};

use crate::measure::{Report, Run, Target, scratch};
use crate::walk::krabmaga;

const HOST: Host = Host::Lockstep { threads: 2 };

fn town(npcs: u32, minutes: u32, seed: u32) -> Run {
    Run::ours(&format!("town --npcs {npcs} --for {minutes}m --seed {seed} --threads 2"))
}

/// What each NPC does in a minute: conversations, tellings, exchanges and plans.
fn doings(run: &Run) -> [f64; 4] {
    let endings =
        run.json["exchanges"].as_object().into_iter().flatten().filter_map(|exchange| exchange.1.as_object());
    let begun = run.json["counters"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|counter| counter.0.ends_with(".begun"));
    let counts = [
        run.number("/conversations/completed"),
        run.number("/tellings/new") + run.number("/tellings/repeated"),
        endings.flatten().filter_map(|ending| ending.1.as_f64()).sum(),
        begun.filter_map(|counter| counter.1.as_f64()).sum(),
    ];
    counts.map(|count| count / run.number("/npcs") / run.number("/sim_seconds") * 60.0)
}

pub fn compare(report: &mut Report) {
    for (npcs, minutes, runs, target) in [(100_000, 5, 3, 4.0), (1_000_000, 1, 1, 7.0)] {
        let pairs: Vec<_> =
            (1..=runs).map(|seed| (town(npcs, minutes, seed), krabmaga(npcs, seed))).collect();
        let (ours, rates) = (&pairs[0].0, pairs.iter().map(|(ours, theirs)| (ours.rate(), theirs.rate())));
        let measure = format!("M agent-ticks/s at {npcs}: `town` for {minutes} min / krABMaga's rumor walk");
        report.row(&measure, rates, Target::AtLeast(target));
        let times = [(ours.number("/sim_seconds"), ours.number("/step_seconds"))];
        report.row("the same, s: simulated / real", times, Target::AtLeast(1.0));
        let bytes = ours.peak_megabytes * 1_048_576.0 / f64::from(npcs);
        report.row("its peak bytes per NPC / 3 KB", [(bytes, 3072.0)], Target::Under(1.0));

        let (own, small) =
            (doings(ours), Vec::from_iter((1..=9).map(|seed| doings(&town(1000, minutes, seed)))));
        report.row("its conversations per NPC and minute / a half", [(own[0], 0.5)], Target::AtLeast(1.0));
        for (at, what) in [(1, "tellings"), (2, "exchanges"), (3, "plans")] {
            let pairs = small.iter().map(|small| (own[at], small[at]));
            report.row(&format!("its {what} per NPC and minute / those at 1000"), pairs, Target::Within(0.2));
        }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// What a million NPCs are doing, and what it takes to make, save and load them.
pub fn million(report: &mut Report) {
    const NPCS: u32 = 1_000_000;
    let plan = || {
        let scenario =
            Scenario::load(Source::find("town")?, &[Override::new("npcs", NPCS)], &Kinds::default());
        scenario?.plan()
    };
    let (mut world, building) = timed(|| World::new(plan().unwrap(), HOST).unwrap());
    let ((), minute) = timed(|| world.run_until(Tick(600)).unwrap());
    let walking = world.poses(|_, _| true).unwrap().iter().filter(|body| body.1.velocity != [0.0; 2]).count();
    report.row(
        "`town` at 1000000 after a minute, those walking / a third",
        [(walking as f64, f64::from(NPCS / 3))],
        Target::AtLeast(1.0),
    );
    let sample = (0..NPCS)
        .step_by(1000)
        .map(|index| townsfolk::runtime::NpcId::new(world.kind::<Npc>().unwrap(), index));
    let held = world
        .visit(sample.collect::<Vec<_>>(), |_, npc: &Npc, rules| {
            Some([npc.memory().beliefs().len(), npc.ties().iter(Tick(600), &rules.ties).len()])
        })
        .unwrap();
    for (at, (what, room)) in [("beliefs", 40.0), ("ties", 48.0)].into_iter().enumerate() {
        let mean = held.iter().map(|own| own.1[at] as f64).sum::<f64>() / held.len() as f64;
        report.row(&format!("the {what} of each / its room for them"), [(mean, room)], Target::AtLeast(0.9));
    }

    let folder = scratch();
    let file = folder.path().join("saved");
    let ((), saving) = timed(|| world.save(&file, &[]).unwrap());
    let digest = world.digest().unwrap();
    drop(world);
    let (mut world, loading) =
        timed(|| World::resume(plan().unwrap(), HOST, Checkpoint::open(&file).unwrap()).unwrap());
    assert_eq!(world.digest().unwrap(), digest);
    for (what, seconds) in [("building", building), ("saving", saving), ("loading", loading)] {
        report.row(
            &format!("{what} it, s / 100 of its ticks"),
            [(seconds, minute / 6.0)],
            Target::Under(1.0),
        );
    }
}
