//! The timing and order that only lockstep promises.

use metrics_exporter_prometheus::PrometheusBuilder;
use townsfolk_runtime::*;

use crate::puppet::*;

#[test]
fn within_a_tick_letters_come_first_then_timers_then_percepts() {
    let walker =
        at(1.0, 1.0).moving(Gait::GoTo(Point::new(4.0, 1.0)), 1.0).subscribed(Subscription::entering());
    let plan = plan(vec![walker, at(6.0, 1.0)], |_, input, cx| {
        let name = match input {
            Input::Start => return cx.wake_at(0, Tick(3 - me(cx))),
            Input::Timer(_) if me(cx) == 1 => {
                cx.signal(Area::here(9.0), 0);
                return cx.send(id(0), 0);
            }
            Input::Letter { .. } => "letter",
            Input::Timer(_) => "timer",
            Input::Arrived(_) => "arrival",
            Input::Signal { .. } => "signal",
            _ => "contacts",
        };
        cx.record(format!("{name} at {}", cx.now().0));
    });
    let expected = ["letter", "timer", "arrival", "signal", "contacts"].map(|name| format!("0: {name} at 3"));
    assert_eq!(said(&mut run(plan, THREE_THREADS, 9)), expected);
}

#[test]
fn no_sender_is_favoured_in_a_mailbox() {
    let plan = apart(5, |puppet, input, cx| match input {
        Input::Start | Input::Timer(_) if me(cx) > 0 => {
            cx.send(id(0), 0);
            cx.wake_at(0, cx.now());
        }
        Input::Letter { from, .. } if puppet.state < cx.now().0.into() => {
            puppet.state = cx.now().0.into();
            cx.count(&from.index().to_string());
        }
        _ => {}
    });
    let firsts = run(plan, ONE_THREAD, 4000).tally().unwrap();
    assert!(
        ["1", "2", "3", "4"].iter().all(|sender| (900..1100).contains(&firsts.get(sender))),
        "{firsts:?}"
    );
}

#[test]
fn counters_are_published_through_metrics() {
    let plan = apart(3, |_, input, cx| match input {
        Input::Start => [0, 9].into_iter().for_each(|to| cx.send(id(to), 0)),
        _ => cx.count("read"),
    });
    let recorder = PrometheusBuilder::new().build_recorder();
    metrics::with_local_recorder(&recorder, || run(plan, THREE_THREADS, 7));
    let text = recorder.handle().render();
    for line in [
        "ticks_total 7",
        "letters_sent_total 6",
        "letters_undeliverable_total 3",
        r#"counted_total{name="read"} 3"#,
    ] {
        assert!(text.contains(&format!("townsfolk_{line}\n")), "{line} is not in {text}");
    }
}
