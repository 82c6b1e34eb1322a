//! Each fault on every host, against counts that are worked out here.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde::{Deserialize, Serialize};
use townsfolk_runtime::*;

use crate::puppet::*;
use crate::repeatability::{bedlam, outcome};

on_every_host! {
    letters_are_lost_and_repeated_at_their_chances,
    a_delay_is_drawn_evenly_and_survives_a_checkpoint,
    a_reordered_letter_is_overtaken,
    a_stalled_agent_gets_everything_late_and_in_order,
    a_timer_that_ran_out_in_a_stall_does_not_turn_the_clock_back,
    a_crash_loses_letters_and_whatever_is_not_stored,
    a_cut_parts_a_region_from_the_rest_until_it_heals,
    agents_leave_arrive_and_gather,
    a_breach_names_the_agent_only_where_the_plan_is_checked,
    a_world_can_outlive_a_panic,
    a_gauged_world_names_its_busiest_agent_and_its_deepest_mailbox,
}

fn with(mut plan: Plan, faults: Faults) -> Plan {
    plan.inflict(Faults { during: Tick(0)..Tick::NEVER, ..faults });
    plan
}

fn strike(harm: Harm, at: u32, lasts: u32, among: Among) -> Strike {
    Strike { harm, during: Tick(at)..Tick::NEVER, every: None, lasts, among, share: 1.0 }
}

fn struck(plan: Plan, strikes: Vec<Strike>) -> Plan {
    with(plan, Faults { strikes, ..Faults::default() })
}

/// At tick 1 each writes 100 letters to the next, who notes the tick at which each comes.
fn chatter() -> Plan {
    apart(100, |_, input, cx| match input {
        Input::Start => cx.wake_at(0, Tick(1)),
        Input::Timer(_) => (0..100).for_each(|number| cx.send(id((me(cx) + 1) % 100), number)),
        Input::Letter { letter, .. } => cx.record(letter.to_string()),
        _ => {}
    })
}

/// Whether a count is within four deviations of a binomial's mean.
fn is_about(count: u64, trials: u64, chance: f64) -> bool {
    (count as f64 - trials as f64 * chance).abs() < 4.0 * (trials as f64 * chance * (1.0 - chance)).sqrt()
}

fn letters_are_lost_and_repeated_at_their_chances(host: Host) {
    let mut world = run(with(chatter(), Faults { loss: 0.2, duplicate: 0.05, ..Faults::default() }), host, 9);
    let Letters { sent, dropped, duplicated, delivered, .. } = balanced(&mut world);
    assert!(sent == 10_000 && is_about(dropped, sent, 0.2) && is_about(duplicated, sent - dropped, 0.05));
    assert_eq!(
        (said(&mut world).len() as u64, world.tally().unwrap().get("faults.lost")),
        (delivered, dropped)
    );

    let mut later = chatter();
    later.inflict(Faults { loss: 1.0, during: Tick(7)..Tick(9), ..Faults::default() });
    assert_eq!(balanced(&mut run(later, host, 9)).delivered, 10_000);
}

fn a_delay_is_drawn_evenly_and_survives_a_checkpoint(host: Host) {
    let plan = || with(chatter(), Faults { delay: 19, ..Faults::default() });
    let mut world = run(plan(), host, 11);
    let waiting = balanced(&mut world).in_flight;
    // Live letters can be a tick ahead of those in lockstep, or a tick behind.
    assert!((4000..6000).contains(&waiting), "{waiting}");
    let saved = Checkpoint::from_bytes("it", world.to_bytes(&[]).unwrap()).unwrap();
    let mut world = World::resume(plan(), host, saved).unwrap();
    world.run_until(Tick(30)).unwrap();
    assert_eq!((balanced(&mut world).delivered, world.take::<String>().len() as u64), (10_000, waiting));
}

fn a_reordered_letter_is_overtaken(host: Host) {
    let mut world = run(with(chatter(), Faults { reorder: 0.3, ..Faults::default() }), host, 9);
    let numbers: Vec<u32> = said(&mut world)[..100].iter().map(|line| line[3..].parse().unwrap()).collect();
    let breaks: Vec<usize> = (1..100).filter(|&at| numbers[at] < numbers[at - 1]).collect();
    assert!(breaks.len() == 1 && is_about(100 - breaks[0] as u64, 100, 0.3), "{numbers:?}");
}

/// Puppet 0 writes to puppet 1 at ticks 2, 6 and 20. That has a timer at 7, and a walk that ends at 8.
fn patient(_: &mut Puppet, input: Input<'_, Puppet>, cx: &mut Cx<'_>) {
    let (is_late, what) = match (me(cx), input) {
        (0, Input::Start) => {
            return [2, 6, 20].into_iter().for_each(|tick| cx.wake_at(tick, Tick(tick.into())));
        }
        (0, Input::Timer(tick)) => return cx.send(id(1), tick.into()),
        (1, Input::Start) => {
            cx.order(Order::Gait(Gait::GoTo(Point::new(12.0, 0.0))));
            return cx.wake_at(0, Tick(7));
        }
        (1, Input::Letter { letter, .. }) => (cx.now().0 > letter + 3, format!("letter {letter}")),
        (1, Input::Timer(_)) => (cx.now().0 > 7, "timer".into()),
        (1, Input::Arrived(_)) => (cx.now().0 > 9, "arrival".into()),
        _ => return,
    };
    cx.record(if is_late { format!("{what} at {}", cx.now().0) } else { what });
}

fn a_stalled_agent_gets_everything_late_and_in_order(host: Host) {
    let mut world = run(
        struck(apart(2, patient), vec![strike(Harm::Stall, 4, 10, Among::Listed(vec![id(1)]))]),
        host,
        10,
    );
    assert_eq!(balanced(&mut world).in_flight, 1);
    world.run_until(Tick(30)).unwrap();
    assert_eq!(
        said(&mut world),
        ["1: letter 2", "1: letter 6 at 15", "1: arrival at 15", "1: timer at 15", "1: letter 20"]
    );
}

/// Puppet 1 wakes at 15 with a letter and a timer of tick 7, and sends nothing.
fn a_timer_that_ran_out_in_a_stall_does_not_turn_the_clock_back(host: Host) {
    let plan = apart(2, |_, input, cx| match (me(cx), input) {
        (0, Input::Start) => cx.wake_at(0, Tick(5)),
        (0, Input::Timer(_)) => cx.send(id(1), 0),
        (1, Input::Start) => cx.wake_at(0, Tick(7)),
        _ => {}
    });
    let mut world = run(struck(plan, vec![strike(Harm::Stall, 4, 10, Among::Listed(vec![id(1)]))]), host, 14);
    // With no time to spare, it pauses after one tick.
    while !world.run_for(Tick(30), std::time::Duration::ZERO).unwrap() {
        assert!(world.now() >= Tick(14), "it is back at {:?}", world.now());
    }
    assert_eq!(balanced(&mut world).delivered, 1);
}

#[derive(Serialize, Deserialize)]
struct Forgetful(u32, #[serde(skip)] u32);

impl Agent for Forgetful {
    const KIND: &'static str = "forgetful";
    type Letter = ();
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, _: Input<'_, Self>, _: &mut Context<'_, Self>) {
        *self = Self(self.0 + 1, self.1 + 1);
    }
}

fn a_crash_loses_letters_and_whatever_is_not_stored(host: Host) {
    let mut plan = apart(2, patient);
    let other = NpcId::new(plan.add((), 1, |_, _, _| (Forgetful(0, 0), Some(at(50.0, 50.0)))), 0);
    let mut world =
        run(struck(plan, vec![strike(Harm::Crash, 4, 10, Among::Listed(vec![id(1), other]))]), host, 30);
    assert_eq!(said(&mut world), ["1: letter 2", "1: arrival at 15", "1: timer at 15", "1: letter 20"]);
    assert_eq!(balanced(&mut world).dropped, 1);
    assert_eq!(world.inspect(.., |_, own: &Forgetful, _| Some((own.0, own.1))).unwrap(), [(other, (1, 0))]);
}

fn a_cut_parts_a_region_from_the_rest_until_it_heals(host: Host) {
    let plan = || {
        let script = |_: &mut Puppet, input: Input<'_, Puppet>, cx: &mut Cx<'_>| match input {
            Input::Start => [6, 20].into_iter().for_each(|tick| cx.wake_at(tick, Tick(tick.into()))),
            Input::Timer(tick) => cx.send(id((me(cx) + 1) % 4), tick.into()),
            Input::Letter { letter, .. } => cx.record(letter.to_string()),
            _ => {}
        };
        struck(apart(4, script), vec![strike(Harm::Cut, 2, 10, Among::Within(Point::new(2.0, 0.0), 3.0))])
    };
    let saved = Checkpoint::from_bytes("it", run(plan(), host, 3).to_bytes(&[]).unwrap()).unwrap();
    let mut world = World::resume(plan(), host, saved).unwrap();
    world.run_until(Tick(30)).unwrap();
    assert_eq!(said(&mut world), ["0: 20", "1: 6", "1: 20", "2: 20", "3: 6", "3: 20"]);
}

fn agents_leave_arrive_and_gather(host: Host) {
    let centre = Point::new(45.0, 60.0);
    let strikes = vec![
        Strike { share: 0.5, ..strike(Harm::Arrive, 10, 9, Among::Everyone) },
        Strike {
            share: 0.1,
            every: Some(5),
            during: Tick(30)..Tick(40),
            ..strike(Harm::Leave, 0, 0, Among::Everyone)
        },
        strike(Harm::Gather(centre, 5.0), 50, 0, Among::Everyone),
    ];
    let mut world = World::new(struck(apart(400, |_, _, _| {}), strikes), host).unwrap();
    for (tick, share) in [(9, 0.5), (14, 0.75), (30, 0.9), (49, 0.81)] {
        world.run_until(Tick(tick)).unwrap();
        assert!(is_about(world.tally().unwrap().get("puppets"), 400, share), "at {tick}");
    }
    world.run_until(Tick(51)).unwrap();
    let (tally, space) = (world.tally().unwrap(), Space::new(90.0, 90.0, false));
    let distances: Vec<f64> =
        world.positions().unwrap().iter().map(|body| space.distance(body.1, centre)).collect();
    assert!(
        distances.len() as u64 == 400 - tally.get("faults.left") && distances.iter().all(|&far| far < 5.01)
    );
    assert!(is_about(
        distances.iter().filter(|&&far| far < 2.5).count() as u64,
        distances.len() as u64,
        0.25
    ));
}

fn a_breach_names_the_agent_only_where_the_plan_is_checked(host: Host) {
    let plan = || {
        apart(9, |_, input, cx| match input {
            Input::Start => cx.wake_at(0, Tick(4)),
            Input::Timer(_) => cx.send(id(0), if me(cx) == 7 { TABOO } else { 0 }),
            _ => {}
        })
    };
    assert_eq!(balanced(&mut run(plan(), host, 9)).delivered, 9);
    let mut checked = plan();
    checked.check();
    let error = World::new(checked, host).unwrap().run_until(Tick(9)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "puppet 7 broke an invariant at tick 4 while handling a timer: it has said it"
    );
}

fn a_world_can_outlive_a_panic(host: Host) {
    let mut plan = apart(3, |_, input, cx| {
        if let Input::Start | Input::Timer(_) = input {
            cx.wake_at(0, cx.now().after(5));
            cx.send(id(2), 0);
            assert!(me(cx) != 1 || cx.now() < Tick(10), "out of cheese");
        }
    });
    plan.outlive_panics();
    let mut world = run(plan, host, 23);
    let set_aside: Vec<_> = world.take_set_aside().iter().map(|panic| (panic.agent, panic.tick)).collect();
    let Letters { delivered, dropped, .. } = balanced(&mut world);
    assert_eq!((set_aside, delivered, dropped), (vec![(id(1), Tick(10))], 5 + 2 + 5, 1));
    assert_eq!((world.positions().unwrap().len(), world.tally().unwrap().get(Tally::SET_ASIDE)), (2, 1));
}

fn a_gauged_world_names_its_busiest_agent_and_its_deepest_mailbox(host: Host) {
    let mut plan = apart(10, |_, input, cx| match input {
        Input::Start if me(cx) == 0 => cx.wake_at(0, Tick(2)),
        Input::Timer(_) => (0..30).for_each(|number| cx.send(id(4), number)),
        _ => {}
    });
    plan.gauge();
    let mut world = run(plan, host, 9);
    balanced(&mut world);
    let vitals = world.take_vitals();
    assert_eq!(vitals.inputs().max_by_key(|one| one.1), Some((id(4), 31)));
    assert_eq!(vitals.depths.last_key_value(), Some((&30, &1)));
    assert!(vitals.ticks.quantile(0.5).is_some() && vitals.spent.contains_key(&Work::Minds("puppet")));
}

pub fn troubled() -> Plan {
    let often = |harm, at| Strike { share: 0.2, every: Some(13), ..strike(harm, at, 7, Among::Everyone) };
    let strikes = vec![
        often(Harm::Stall, 1),
        often(Harm::Crash, 3),
        often(Harm::Cut, 5),
        often(Harm::Gather(Point::new(9.0, 9.0), 2.0), 7),
        Strike { share: 0.02, ..often(Harm::Leave, 4) },
        Strike { lasts: 40, ..often(Harm::Arrive, 0) },
    ];
    with(bedlam(), Faults { loss: 0.1, duplicate: 0.2, reorder: 0.1, delay: 6, strikes, ..Faults::default() })
}

#[test]
fn every_fault_at_once_repeats_on_any_threads_and_across_a_resume_at_every_tick() {
    let mut world = World::new(troubled(), THREE_THREADS).unwrap();
    for tick in 0..=70 {
        let saved = Checkpoint::from_bytes("it", world.to_bytes(&[]).unwrap()).unwrap();
        world = World::resume(troubled(), Host::Lockstep { threads: 1 + tick as usize % 3 }, saved).unwrap();
        world.run_until(Tick(tick)).unwrap();
        balanced(&mut world);
    }
    let expected = outcome(run(troubled(), ONE_THREAD, 70));
    assert_eq!(expected.1.1.sorted().keys().filter(|name| name.starts_with("faults.")).count(), 9);
    assert_eq!(outcome(world), expected);
    assert!(balanced(&mut run(troubled(), LIVE, 70)).duplicated > 0);
}

/// A letter that counts how many of it there are.
#[derive(Serialize, Deserialize)]
struct Counted;

static ALIVE: AtomicUsize = AtomicUsize::new(0);
static MOST: AtomicUsize = AtomicUsize::new(0);
static HAS_EBBED: AtomicBool = AtomicBool::new(false);
const FLOOD: u32 = 1_000_000;

impl Clone for Counted {
    fn clone(&self) -> Self {
        MOST.fetch_max(ALIVE.fetch_add(1, SeqCst), SeqCst);
        Self
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        ALIVE.fetch_sub(1, SeqCst);
    }
}

/// The first floods the second, whose thread is held up until that is over.
#[derive(Serialize, Deserialize)]
struct Flooder(u32);

impl Agent for Flooder {
    const KIND: &'static str = "flooder";
    type Letter = Counted;
    type Timer = ();
    type Rules = Counted;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        match (cx.id().index(), input) {
            (_, Input::Start) => cx.wake_at((), Tick(1)),
            (0, _) if self.0 == FLOOD => HAS_EBBED.store(true, SeqCst),
            (0, _) => {
                (0..1000).for_each(|_| cx.send(id(1), cx.rules().clone()));
                self.0 += 1000;
                cx.send(id(0), cx.rules().clone());
            }
            _ => {
                while !HAS_EBBED.load(SeqCst) {
                    std::thread::yield_now()
                }
            }
        }
    }
}

#[test]
fn a_flood_at_one_busy_live_agent_stays_bounded_and_is_counted() {
    let mut plan = Plan::new(1, clock(), Ground::Network(Network::Graph(Graph::new([]).into())));
    plan.add(Counted, 2, |_, _, _| (Flooder(0), None));
    let mut world = run(plan, LIVE, 5);
    let letters = balanced(&mut world);
    assert!(
        letters.sent == u64::from(FLOOD + FLOOD / 1000)
            && letters.dropped > u64::from(FLOOD - 3 * Plan::MAILBOX),
        "{letters:?}"
    );
    assert!(MOST.load(SeqCst) < FLOOD as usize / 5, "{MOST:?}");
}
