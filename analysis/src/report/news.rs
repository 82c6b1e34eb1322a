//! The parts of a run's report about where news went.

use std::cmp::Reverse;

use indexmap::IndexMap;
use maud::{Markup, html};
use townsfolk_scenario::Problem;

use super::chart::{Chart, Line};
use super::page::{card, section, table, wide_card};
use super::{MOMENTS, Run, drawings};
use crate::cascades::Cascade;
use crate::record::zones::ZONES;
use crate::words::{clock, count};
use crate::{Figures, Folder};

const FACTS: usize = 8;
const ROWS: usize = 10;
/// From early to late.
const RAMP: [&str; 6] = ["#b5179e", "#e0446b", "#f07f3c", "#d9b12b", "#4fae8a", "#3a86c8"];

/// The table `zones`, summed over facts.
#[derive(Default)]
pub(super) struct Zones {
    /// Each period's end, with its new and its repeated tellings.
    periods: Vec<[f64; 3]>,
    /// For each zone: new and repeated in all, and present and alive at the end.
    totals: IndexMap<String, [i64; 4]>,
}

pub(super) fn zones(folder: &Folder) -> Result<Zones, Problem> {
    let mut zones = Zones::default();
    folder.scan(&ZONES, &[], |batch| {
        let (seconds, zone) = (batch.numbers("seconds"), batch.text("zone"));
        for row in batch.rows() {
            if zones.periods.last().is_none_or(|period| period[0] != seconds.value(row)) {
                zones.periods.push([seconds.value(row), 0.0, 0.0]);
                zones.totals.values_mut().for_each(|totals| totals[2..].fill(0));
            }
            let counts = ["new", "repeated", "present", "alive"].map(|name| batch.counts(name).value(row));
            zones
                .totals
                .entry(zone(row).to_owned())
                .or_default()
                .iter_mut()
                .zip(counts)
                .for_each(|(sum, count)| *sum += count);
            zones
                .periods
                .last_mut()
                .into_iter()
                .for_each(|period| (0..2).for_each(|at| period[at + 1] += counts[at] as f64));
        }
    })?;
    zones.totals.sort_by_key(|_, totals| Reverse(totals[0]));
    Ok(zones)
}

impl Run<'_> {
    /// The events that anyone learnt of, with how many did; the most first.
    pub(super) fn facts(&self) -> Vec<(&str, f64)> {
        let reach = self
            .folder
            .manifest
            .events
            .keys()
            .map(|name| (name.as_str(), self.last(&format!("facts.{name}.reached"))));
        let mut facts: Vec<_> = reach.filter(|fact| fact.1 > 0.0).collect();
        facts.sort_by(|a, b| b.1.total_cmp(&a.1));
        facts
    }

    /// The cascade that was told most.
    fn largest(&self) -> Option<&Cascade> {
        let told = |cascade: &&Cascade| cascade.nodes.iter().filter(|node| node.speaker.is_some()).count();
        self.cascades.all.iter().rev().max_by_key(told).filter(|cascade| told(cascade) > 0)
    }

    pub(super) fn maps(&self) -> Markup {
        let Some(ground) = &self.ground else { return html! {} };
        let (positions, is_whole) =
            (&self.folder.positions, (0..2).all(|axis| ground.districts[axis] <= drawings::DISTRICTS[axis]));
        let corner = if is_whole { "" } else { " This is one part of the town." };
        let source = self
            .largest()
            .and_then(|cascade| *positions.get(cascade.nodes[0].person as usize)?)
            .unwrap_or_default();
        let note = format!("Each agent where it began, in the colour of its community at the end.{corner}");
        let people = card(
            "Who is where",
            &note,
            drawings::map("people", ground, source, positions, |who| self.colour(who)),
        );
        let heard = self.largest().map(|cascade| {
            let ([first, last], mut steps) = ([0, cascade.nodes.len() - 1].map(|at| cascade.nodes[at].seconds), vec![None; self.folder.names.len()]);
            for node in cascade.nodes.iter().filter(|node| node.is_first && (node.person as usize) < self.folder.names.len()) {
                steps[node.person as usize] = Some((((node.seconds - first) / (last - first).max(1e-9) * 6.0) as usize).min(5));
            }
            let colour = |who: u32| steps[who as usize].map_or("#9a958b55", |step| RAMP[step]).to_owned();
            let body = html! {
                (drawings::map("heard", ground, source, positions, colour))
                div.legend { @for (step, colour) in (0..).map(f64::from).zip(RAMP) {
                    span { i style=(format!("color:{colour}")) {} "by " (clock((first + (last - first) * (step + 1.0) / 6.0).ceil())) }
                } }
            };
            card(&format!("When they learnt of {}", self.cascades.fact(cascade)), &format!("Each agent where it began. The faint ones never did.{corner}"), body)
        });
        section("The map", [people].into_iter().chain(heard))
    }

    pub(super) fn news(&self, zones: &Zones) -> Markup {
        let (facts, mut cards) = (self.facts(), Vec::new());
        let reach =
            self.curves(facts.iter().take(FACTS).map(|&(name, _)| (format!("facts.{name}.reached"), name)));
        cards.extend(
            reach.map(|chart| card("How far news went", "How many had ever believed each fact.", chart)),
        );
        if facts.is_empty() && self.largest().is_some() {
            cards.push(card(
                "How far news went",
                "How many had learnt of the deeds that went furthest.",
                self.deeds(),
            ));
        }
        if let Some(&(name, _)) = facts.first() {
            let states = [
                ("reached", "ever believed it"),
                ("present", "still hold it"),
                ("alive", "would still tell it"),
            ];
            let chart = self.curves(states.map(|(state, label)| (format!("facts.{name}.{state}"), label)));
            cards.extend(chart.map(|chart| {
                card(&format!("Alive against present: {name}"), &self.folder.manifest.events[name], chart)
            }));
        }
        if !zones.totals.is_empty() {
            let line = |(at, name): (usize, &str)| {
                let points: Vec<[f64; 2]> = zones
                    .periods
                    .chunks(zones.periods.len().div_ceil(MOMENTS))
                    .map(|some| {
                        [
                            some[some.len() - 1][0],
                            some.iter().map(|period| period[at + 1]).sum::<f64>() / some.len() as f64,
                        ]
                    })
                    .collect();
                Line::new(name, at, &points)
            };
            let chart = Chart {
                lines: ["new", "repeated"].into_iter().enumerate().map(line).collect(),
                ..Chart::default()
            };
            cards.push(card(
                "New against repeated",
                "Tellings of the scenario's events, in each period up to the time shown.",
                chart,
            ));
            let rows = zones
                .totals
                .iter()
                .take(ROWS)
                .map(|(zone, totals)| [zone.clone()].into_iter().chain(totals.map(count)));
            let note = "Tellings in all, and beliefs at the end, by where the listener stood.";
            cards.push(card("By zone", note, table(&["Zone", "new", "repeated", "present", "alive"], rows)));
        }
        let overview = self.cascades.overview_by(&self.communities.partition);
        if !overview.facts.is_empty() {
            let row = |one: &Figures| [one.fact.clone()].into_iter().chain(one.counts().map(count));
            let head = [
                "Fact",
                "cascades",
                "reached",
                "at first hand",
                "new tellings",
                "repeated",
                "depth",
                "versions",
                "between communities",
            ];
            cards.push(wide_card(
                "Cascades",
                "A fact has one for each time that it happened.",
                table(&head, overview.facts.iter().take(ROWS).map(row)),
            ));
        }
        cards.extend(self.largest().map(|cascade| self.tree(cascade)));
        section("News", cards)
    }

    /// Deeds have no series, so their reach is counted from their cascades.
    fn deeds(&self) -> Chart<'_> {
        let mut cascades: Vec<&Cascade> = self.cascades.all.iter().collect();
        cascades.sort_by_cached_key(|cascade| Reverse(cascade.reached()));
        let line = |(at, cascade): (usize, &Cascade)| {
            let firsts = cascade.nodes.iter().filter(|node| node.is_first).zip((1..).map(f64::from));
            let every = cascade.reached().div_ceil(MOMENTS).max(1);
            let points = firsts.step_by(every).map(|(node, reached)| [node.seconds, reached]);
            let end = [self.folder.manifest.to_seconds, cascade.reached() as f64];
            Line::new(self.cascades.text(cascade.root), at, &points.chain([end]).collect::<Vec<_>>())
        };
        Chart {
            lines: cascades.into_iter().take(FACTS / 2).enumerate().map(line).collect(),
            ..Chart::default()
        }
    }

    fn tree(&self, cascade: &Cascade) -> Markup {
        let (depth, mut note) =
            (cascade.nodes.iter().map(|node| node.depth).max().unwrap_or(0), String::new());
        note += &format!(
            "“{}” reached {}, at a depth of up to {depth}. ",
            self.cascades.text(cascade.root),
            count(cascade.reached())
        );
        note += "Each dot is one who learnt it, in the colour of their community.";
        if cascade.nodes.len() > drawings::BRANCHES {
            note += &format!(" The first {} are drawn.", count(drawings::BRANCHES));
        }
        let drawing =
            drawings::cascade(&cascade.nodes, |who| self.cascades.name(who), |who| self.colour(who));
        wide_card(&format!("Who told whom of {}", self.cascades.fact(cascade)), &note, drawing)
    }
}
