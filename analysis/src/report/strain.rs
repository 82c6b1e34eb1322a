//! The report of a stress test.

use maud::html;

use super::chart::{Axis, Chart, Line, Style};
use super::page::{bars, card, page, section, table, wide_card};
use crate::words::figure;
use crate::{Percentiles, Strain, Trial};

/// The report of a stress test.
pub fn of_strain(strain: &Strain) -> String {
    let mut trials: Vec<&Trial> = strain.trials.iter().collect();
    trials.sort_by(|a, b| a.value.total_cmp(&b.value));
    let line = |name: &str, colour: usize, of: &dyn Fn(&Trial) -> f64| {
        let points: Vec<_> = trials
            .iter()
            .filter(|trial| trial.sim_seconds > 0.0)
            .map(|trial| [trial.value, of(trial)])
            .collect();
        Line { style: Style::Points, ..Line::new(name, colour, &points) }
    };
    let marks: Vec<_> = strain.lost.iter().map(|trial| (trial.value, trial.outcome())).collect();
    let chart = |title: &str, note: &str, lines| {
        card(title, note, Chart { lines, axis: Axis::Number(strain.key.clone()), marks: &marks })
    };
    let spread = |of: fn(&Trial) -> Percentiles| {
        let names = Percentiles::default().named().into_iter().enumerate();
        names.map(|(at, (name, _))| line(name, at, &|trial| of(trial).named()[at].1)).collect()
    };
    let charts = [
        chart(
            "Load",
            "Real seconds for each simulated one. Real time is lost above 1.",
            vec![line("", 0, &|trial| 1.0 / trial.speed)],
        ),
        chart("Ticks", "Real milliseconds for a tick.", spread(|trial| trial.tick_ms)),
        chart("Letters", "Real milliseconds until a letter is handled.", spread(|trial| trial.letter_ms)),
        chart("Mailboxes", "The letters in a mailbox that has any.", spread(|trial| trial.mailbox)),
        chart(
            "Memory",
            "Megabytes of the whole process.",
            vec![line("", 0, &|trial| trial.peak_bytes as f64 / 1e6)],
        ),
        chart(
            "Memory for each agent",
            "Bytes. In a small world this is mostly what all share.",
            vec![line("", 0, &|trial| trial.bytes_per_npc)],
        ),
    ];
    let listed = |of: &indexmap::IndexMap<String, f64>, scale: f64| {
        bars(&of.iter().map(|(name, value)| (name.clone(), scale * value, 0)).collect::<Vec<_>>())
    };
    let detail = strain.telling().map(|trial| {
        let busiest = format!("Inputs in a simulated second. The mean is {}.", figure(trial.mean_inputs));
        let cards = [
            card("Where the time went", "Percent of the time of all threads.", listed(&trial.time, 100.0)),
            card("The busiest agents", &busiest, listed(&trial.busiest, 1.0)),
        ];
        section(&format!("At {} = {}", strain.key, figure(trial.value)), cards)
    });
    let rows = trials.iter().map(|trial| {
        let figures = [
            trial.value,
            trial.speed,
            trial.tick_ms.p99,
            trial.letter_ms.p99,
            trial.mailbox.max,
            trial.bytes_per_npc,
        ];
        figures.map(figure).into_iter().chain([trial.outcome()])
    });
    let head = [
        &*strain.key,
        "times real time",
        "99% of ticks, ms",
        "99% of letters, ms",
        "fullest mailbox",
        "bytes an agent",
        "outcome",
    ];
    let body = html! {
        (section("As it rises", charts))
        @if let Some(detail) = detail { (detail) }
        (section("The trials", [wide_card("Each is a process of its own", "", table(&head, rows))]))
    };
    page(&format!("{} under stress, on the {} host", strain.scenario, strain.host), &strain.verdict(), &body)
}
