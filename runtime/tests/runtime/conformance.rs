//! What every host must do. Each test runs on one lockstep thread, on three, and live.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::*;

use crate::puppet::*;

on_every_host! {
    one_senders_letters_arrive_once_and_in_order,
    a_timer_can_be_put_off_brought_forward_and_cleared,
    a_passer_by_is_reported_once_and_only_through_the_filter,
    a_body_walks_where_it_is_told_and_another_follows_it,
    a_signal_and_a_survey_reach_across_regions,
    a_spawned_agent_gets_a_new_id_a_start_and_a_body,
    a_removal_skips_nobody_and_its_letters_are_undeliverable,
    a_teleported_agent_keeps_its_letters_and_its_body,
    kinds_read_each_others_letters_only_if_they_can,
    a_panic_names_the_agent_the_tick_and_the_input,
    a_flood_is_shed_and_counted,
    quiet_time_is_free,
    a_trace_announces_each_contact_once_and_it_lasts,
    a_graph_is_a_contact_that_never_ends,
    a_crowd_is_counted_when_it_is_sampled,
    a_checkpoint_keeps_timers_letters_signals_and_newcomers,
    endless_letters_do_not_stop_the_clock,
    the_outside_can_look_in_hand_over_a_letter_and_remove,
    a_new_plan_brings_its_further_founders,
    a_mixture_draws_others_anew_at_each_tick,
}

fn one_senders_letters_arrive_once_and_in_order(host: Host) {
    let plan = apart(3, |_, input, cx| match input {
        Input::Start if me(cx) == 0 => (1..=3).for_each(|n| cx.send(id(2), n)),
        Input::Letter { from, letter } => cx.record(format!("{letter} from {}", from.index())),
        _ => {}
    });
    assert_eq!(said(&mut run(plan, host, 5)), ["2: 1 from 0", "2: 2 from 0", "2: 3 from 0"]);
}

fn a_timer_can_be_put_off_brought_forward_and_cleared(host: Host) {
    let plan = apart(1, |_, input, cx| match input {
        Input::Start => {
            [(0, 3), (1, 5), (2, 50), (3, 6), (4, 0)].into_iter().for_each(|(t, at)| cx.wake_at(t, Tick(at)))
        }
        Input::Timer(timer) => {
            cx.record(format!("{timer} at {}", cx.now().0));
            if timer == 0 {
                cx.wake_in(1, std::time::Duration::from_secs(17));
                cx.wake_at(2, Tick(9));
                cx.cancel(3);
            }
        }
        _ => {}
    });
    assert_eq!(said(&mut run(plan, host, 99)), ["0: 4 at 1", "0: 0 at 3", "0: 2 at 9", "0: 1 at 20"]);
}

fn a_passer_by_is_reported_once_and_only_through_the_filter(host: Host) {
    let walker = |look| at(5.0, 20.0).moving(Gait::GoTo(Point::new(5.0, 40.0)), 1.0).showing(Look(look));
    let watcher = at(5.0, 30.5).subscribed(Subscription::entering().only(Filter::ANY.with(Look(1))));
    let plan = plan(vec![watcher, walker(1), walker(2), walker(3)], |_, input, cx| {
        if let Input::Contacts(others) = input {
            cx.record(format!("{:?} at {}, {:?}", indexes(others), cx.now().0, others[0].at));
        }
    });
    assert_eq!(said(&mut run(plan, host, 30)), ["0: [1, 3] at 9, (5, 29)"]);
}

fn a_body_walks_where_it_is_told_and_another_follows_it(host: Host) {
    let plan = plan(vec![at(5.0, 5.0), at(5.0, 0.0)], |_, input, cx| match input {
        Input::Start if me(cx) == 1 => cx.order(Order::Gait(Gait::follow(id(0), 3.0))),
        Input::Start => cx.order(Order::Gait(Gait::GoTo(Point::new(5.0, 85.0)))),
        Input::Arrived(at) => {
            cx.record(format!("{at:?} at {}", cx.now().0));
            if at.x() == 5.0 {
                cx.order(Order::Speed(2.0));
                cx.order(Order::Gait(Gait::GoTo(Point::new(6.0, 85.0))));
            }
        }
        _ => {}
    });
    let mut world = run(plan, host, 200);
    assert_eq!(said(&mut world), ["0: (5, 85) at 80", "0: (6, 85) at 81"]);
    let gap =
        Space::new(90.0, 90.0, false).distance(world.body(id(1)).unwrap().unwrap().at, Point::new(6.0, 85.0));
    assert!((gap - 3.0).abs() < 0.01, "{gap}");
}

fn a_signal_and_a_survey_reach_across_regions(host: Host) {
    let bodies = [45.0, 25.0, 65.0, 50.0, 5.0, 20.0].map(|y| at(9.0, y)).to_vec();
    let plan = plan(bodies, |_, input, cx| match input {
        Input::Start if me(cx) == 0 => {
            cx.signal(Area::here(20.0), 7);
            cx.survey(Area::here(40.0), 4);
            cx.survey(Area::around(Point::new(80.0, 80.0), 1.0), 4);
        }
        Input::Signal { from, at, here, letter, .. } => {
            cx.record(format!("{letter} from {} at {at:?}, seen from {here:?}", from.index()));
        }
        Input::Survey { found, .. } => cx.record(format!("{:?}", indexes(found))),
        _ => {}
    });
    let seen = |who, y| format!("{who}: 7 from 0 at (9, 45), seen from (9, {y})");
    let expected = ["0: [3, 1, 2, 5]".into(), "0: []".into(), seen(1, 25), seen(2, 65), seen(3, 50)];
    assert_eq!(said(&mut run(plan, host, 3)), expected);
}

fn a_spawned_agent_gets_a_new_id_a_start_and_a_body(host: Host) {
    let plan =
        plan(vec![at(70.0, 70.0).subscribed(Subscription::entering())], |puppet, input, cx| match input {
            Input::Start if puppet.state == 0 => {
                [2, 6].into_iter().for_each(|tick| cx.wake_at(tick, Tick(tick.into())))
            }
            Input::Timer(tick) => cx.spawn(Puppet { state: tick.into() }, Some(at(70.0, 71.0))),
            Input::Start => cx.record(format!("spawned at {}, started at {}", puppet.state, cx.now().0)),
            Input::Contacts(others) => cx.send(others[0].id, 0),
            Input::Letter { .. } => cx.leave(),
            _ => {}
        });
    let mut world = run(plan, host, 20);
    assert_eq!(said(&mut world), ["1: spawned at 2, started at 3", "2: spawned at 6, started at 7"]);
    assert_eq!(world.tally().unwrap().get("puppets"), 1);
    assert!(world.body(id(2)).unwrap().is_none());
}

fn a_removal_skips_nobody_and_its_letters_are_undeliverable(host: Host) {
    let plan = apart(30, |_, input, cx| match input {
        Input::Start => {
            [(0, 2), (1, 2), (2, 5)].into_iter().for_each(|(timer, tick)| cx.wake_at(timer, Tick(tick)))
        }
        Input::Timer(0) if me(cx).is_multiple_of(3) => cx.leave(),
        Input::Timer(1) => cx.count("second timers"),
        Input::Timer(2) => (0..400).for_each(|n| cx.send(id(n % 40), 0)),
        _ => {}
    });
    let mut world = run(plan, host, 9);
    let letters = balanced(&mut world);
    assert_eq!(world.tally().unwrap().get("second timers"), 20);
    assert_eq!((letters.delivered, letters.undeliverable), (20 * 200, 20 * 200));
}

fn a_teleported_agent_keeps_its_letters_and_its_body(host: Host) {
    let plan = plan(vec![at(1.0, 1.0), at(1.0, 2.0)], |_, input, cx| match input {
        Input::Start if me(cx) == 0 => cx.send(id(1), 1),
        Input::Letter { from, letter } if letter < 9 => {
            cx.count("turns");
            cx.send(from, letter + 1);
            cx.order(Order::Teleport(Point::new(letter.into(), f64::from(letter * 40 % 90))));
        }
        _ => {}
    });
    let mut world = run(plan, host, 20);
    assert_eq!(world.tally().unwrap().get("turns"), 8);
    assert_eq!(world.body(id(1)).unwrap().unwrap().at, Point::new(7.0, 10.0));
}

/// Receives text, and can make text of a number but not of anything else.
#[derive(Serialize, Deserialize)]
struct Scribe;

impl Agent for Scribe {
    const KIND: &'static str = "scribe";
    type Letter = String;
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        if let Input::Letter { from, letter } = input {
            cx.record(letter.clone());
            cx.send(from, letter);
        }
    }

    fn translate(letter: &dyn Any) -> Option<String> {
        letter.downcast_ref::<u32>().map(|number| format!("number {number}"))
    }
}

fn kinds_read_each_others_letters_only_if_they_can(host: Host) {
    let mut plan = apart(1, |_, input, cx| {
        let scribe = NpcId::new(KindId(1), 0);
        if matches!(input, Input::Start) && cx.is::<Scribe>(scribe) && !cx.is::<Scribe>(cx.id()) {
            cx.send(scribe, 5);
            cx.send_as::<Scribe>(scribe, "text".into());
            cx.send(NpcId::new(KindId(9), 0), 0);
        }
    });
    plan.add((), 1, |_, _, _| (Scribe, None));
    let mut world = run(plan, host, 5);
    assert_eq!(said(&mut world), ["0: number 5", "0: text"]);
    assert_eq!(balanced(&mut world).undeliverable, 3);
}

fn a_panic_names_the_agent_the_tick_and_the_input(host: Host) {
    let plan = apart(9, |_, input, cx| match input {
        Input::Start => cx.wake_at(0, Tick(4)),
        Input::Timer(_) if me(cx) == 7 => {
            cx.send(id(0), 0);
            panic!("out of {}", "cheese");
        }
        Input::Letter { .. } => panic!("the letter of an agent that panicked was sent"),
        _ => {}
    });
    let mut world = World::new(plan, host).unwrap();
    let message = "puppet 7 panicked at tick 4 while handling a timer: out of cheese";
    assert_eq!(world.run_until(Tick(9)).unwrap_err().to_string(), message);
    assert_eq!(world.digest().unwrap_err().to_string(), message);
}

fn a_flood_is_shed_and_counted(host: Host) {
    let mut plan = apart(2, |_, input, cx| match input {
        Input::Start if me(cx) == 0 => cx.wake_at(0, Tick(1)),
        Input::Timer(_) => (0..1000).for_each(|n| cx.send(id(0), n)),
        _ => {}
    });
    plan.mailbox(100);
    let letters = balanced(&mut run(plan, host, 5));
    assert_eq!((letters.delivered, letters.dropped), (100, 900));
}

/// Four billion ticks, of which three have work.
fn quiet_time_is_free(host: Host) {
    let plan = apart(50, |_, input, cx| match input {
        Input::Start => {
            cx.order(Order::Subscribe(Subscription::all()));
            cx.wake_at(0, Tick(3_000_000_000));
        }
        Input::Timer(_) if me(cx) == 0 => cx.record(cx.now().0.to_string()),
        _ => {}
    });
    let mut world = run(plan, host, 4_000_000_000);
    assert_eq!((world.now(), said(&mut world)), (Tick(4_000_000_000), vec!["0: 3000000000".into()]));
}

fn a_trace_announces_each_contact_once_and_it_lasts(host: Host) {
    let rows = [(900_000, 2, 0), (0, 0, 1), (0, 1, 0), (900_000, 0, 1)]
        .map(|(tick, a, b)| (Tick(tick), id(a), id(b)));
    let wishes = [Subscription::all(), Subscription::entering().every(10), Subscription::NOBODY];
    let bodies = wishes.map(|wish| at(0.0, 0.0).subscribed(wish)).to_vec();
    let plan =
        plan_on(Ground::Network(Network::Trace(Arc::new(Trace::new(rows, 20)))), bodies, |_, input, cx| {
            match input {
                Input::Start if me(cx) == 2 => {
                    [(0, 900_018), (1, 900_019)].into_iter().for_each(|(t, at)| cx.wake_at(t, Tick(at)))
                }
                Input::Timer(_) => drop(cx.survey(Area::here(0.0), 9)),
                Input::Contacts(others) | Input::Survey { found: others, .. } => {
                    cx.record(format!("{:?} at {}", indexes(others), cx.now().0));
                }
                _ => {}
            }
        });
    let once = ["0: [1] at 0", "0: [1, 2] at 900000"];
    let again = ["0", "1", "11", "900000", "900001", "900011"].map(|tick| format!("1: [0] at {tick}"));
    let surveyed = ["2: [0] at 900019", "2: [] at 900020"];
    let expected: Vec<&str> =
        once.into_iter().chain(again.iter().map(String::as_str)).chain(surveyed).collect();
    assert_eq!(said(&mut run(plan, host, 1_000_000)), expected);
}

fn a_graph_is_a_contact_that_never_ends(host: Host) {
    let graph = Graph::new([(id(0), id(1)), (id(2), id(0)), (id(1), id(0))]);
    let wishes = [Subscription::entering(), Subscription::all().every(1000), Subscription::NOBODY];
    let bodies = wishes.map(|wish| at(0.0, 0.0).subscribed(wish)).to_vec();
    let plan = plan_on(Ground::Network(Network::Graph(graph.into())), bodies, |_, input, cx| {
        if let Input::Contacts(others) = input {
            cx.record(format!("{:?} at {}", indexes(others), cx.now().0));
        }
    });
    assert_eq!(said(&mut run(plan, host, 2000)), ["0: [1, 2] at 0", "1: [0] at 1", "1: [0] at 1001"]);
}

fn a_crowd_is_counted_when_it_is_sampled(host: Host) {
    for (size, sampled) in [(33, 0), (34, 34 * 3), (300, 300 * 3)] {
        let plan = plan(vec![at(30.0, 30.0).subscribed(Subscription::one()); size], |_, _, _| {});
        assert_eq!(run(plan, host, 2).tally().unwrap().get(Tally::CROWDED), sampled);
    }
}

fn a_checkpoint_keeps_timers_letters_signals_and_newcomers(host: Host) {
    let plan = || {
        plan(vec![at(1.0, 1.0), at(1.0, 80.0)], |puppet, input, cx| match input {
            Input::Start if me(cx) == 0 => {
                [(0, 5), (1, 9)].into_iter().for_each(|(t, at)| cx.wake_at(t, Tick(at)))
            }
            Input::Timer(0) => {
                puppet.state = 42;
                cx.count("before");
                cx.send(id(1), 0);
                cx.signal(Area::here(99.0).only(Filter::ANY.without(Look(1))), 6);
                cx.spawn(Puppet { state: 1 }, Some(at(9.0, 50.0).showing(Look(1))));
            }
            Input::Timer(_) => {
                cx.record(format!("state {} at {}", puppet.state, cx.now().0));
                cx.spawn(Puppet { state: 2 }, None);
            }
            Input::Start if puppet.state > 0 => cx.record(format!("newcomer {}", puppet.state)),
            Input::Letter { .. } => cx.count("letters"),
            Input::Signal { letter, .. } => cx.record(format!("signal {letter}")),
            _ => {}
        })
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("save");
    let mut first = run(plan(), host, 5);
    first.save(&path, b"the scenario").unwrap();
    for other in [ONE_THREAD, THREE_THREADS, LIVE] {
        let checkpoint = Checkpoint::open(&path).unwrap();
        assert_eq!((checkpoint.scenario(), checkpoint.tick()), (&b"the scenario"[..], Tick(5)));
        let mut world = World::resume(plan(), other, checkpoint).unwrap();
        assert_eq!(world.digest().unwrap(), first.digest().unwrap());
        world.run_until(Tick(12)).unwrap();
        assert_eq!(said(&mut world), ["0: state 42 at 9", "1: signal 6", "2: newcomer 1", "3: newcomer 2"]);
        let tally = world.tally().unwrap();
        assert_eq!([tally.get("before"), tally.get("letters")], [1, 1]);
    }
}

fn endless_letters_do_not_stop_the_clock(host: Host) {
    let plan = apart(20, |_, input, cx| {
        if let Input::Start | Input::Letter { .. } = input {
            cx.send(id((me(cx) + 7) % 20), 0);
        }
    });
    let mut world = run(plan, host, 50);
    assert_eq!((world.now(), balanced(&mut world).in_flight), (Tick(50), 20));
    world.run_until(Tick(60)).unwrap();
    let letters = balanced(&mut world);
    assert!(letters.in_flight == 20 && letters.delivered >= 20 * 25, "{letters:?}");
}

fn the_outside_can_look_in_hand_over_a_letter_and_remove(host: Host) {
    let plan = apart(4, |puppet, input, cx| match input {
        Input::Letter { from, letter } => puppet.state = u64::from(letter + from.index()),
        Input::Removed => cx.send(id(0), 70),
        _ => {}
    });
    let mut world = run(plan, host, 3);
    world.hand(&[id(3), id(9)], 10u32).unwrap();
    world.hand(&[id(1)], "unreadable").unwrap();
    world.remove(&[id(2), id(9), NpcId::new(KindId(7), 0)]).unwrap();
    world.run_until(Tick(6)).unwrap();
    let states = |world: &mut World, from: u32| {
        world.inspect(from.., |_, puppet: &Puppet, _| Some(puppet.state)).unwrap()
    };
    assert_eq!(states(&mut world, 0), [(id(0), 72), (id(1), 0), (id(3), 13)]);
    assert_eq!(states(&mut world, 2), [(id(3), 13)]);
    assert_eq!(world.positions().unwrap(), [0, 1, 3].map(|n| (id(n), Point::new(f64::from(n) * 4.0, 0.0))));
    assert_eq!(balanced(&mut world).delivered, 1);
}

fn a_new_plan_brings_its_further_founders(host: Host) {
    let script = |_: &mut Puppet, input: Input<'_, Puppet>, cx: &mut Cx<'_>| {
        if let Input::Start = input {
            cx.record(format!("starts at {}", cx.now().0));
        }
    };
    let mut world = run(apart(1, script), host, 3);
    world.replan(apart(2, script), host).unwrap();
    world.run_until(Tick(4)).unwrap();
    assert_eq!(said(&mut world), ["0: starts at 0", "1: starts at 4"]);
    assert_eq!(world.positions().unwrap().len(), 2);
}

fn a_mixture_draws_others_anew_at_each_tick(host: Host) {
    let mixture = Network::Mixture(Mixture::new((0..4).map(id).collect(), 1).into());
    let bodies = vec![at(0.0, 0.0).subscribed(Subscription::all()); 4];
    let plan = plan_on(Ground::Network(mixture), bodies, |_, input, cx| {
        if let Input::Contacts([other]) = input {
            cx.count(&format!("{} {}", me(cx), other.id.index()));
        }
    });
    let tally = run(plan, host, 599).tally().unwrap();
    for (one, other) in (0..4).flat_map(|one| (0..4).map(move |other| (one, other))) {
        // A third of 600, with a standard deviation of 11.5.
        let (met, expected) =
            (tally.get(&format!("{one} {other}")), if one == other { 0..1 } else { 155..245 });
        assert!(expected.contains(&met), "{one} met {other} {met} times");
    }
}
