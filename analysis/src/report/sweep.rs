//! The report of a sweep: each figure against the keys, with its error bars.

use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};

use super::chart::{Axis, Chart, Line, Style};
use super::page::{card, figures, page, section, table, wide_card};
use crate::results::shown;
use crate::words::count;
use crate::{Estimate, Point, Results, Series};

const CHARTS: usize = 12;
const LINES: usize = 8;
const POINTS: usize = 2000;
const ROWS: usize = 100;

fn line<'a>(
    name: String,
    colour: usize,
    style: Style,
    estimates: impl Iterator<Item = (f64, &'a Estimate)>,
) -> Line {
    let mut estimates: Vec<_> = estimates.collect();
    estimates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let intervals = estimates
        .iter()
        .filter_map(|(at, estimate)| estimate.interval.map(|[low, high]| [*at, low, high]))
        .collect();
    Line {
        name,
        colour,
        style,
        intervals,
        points: estimates.iter().map(|(at, estimate)| [*at, estimate.mean]).collect(),
    }
}

/// A figure against one key. On a grid there is a line for each setting of the other keys, and otherwise a cloud.
fn against(points: &[&Point], key: &str, figure: &str) -> Markup {
    let names: IndexSet<String> = points.iter().map(|point| shown(&point.values[key])).collect();
    let is_numeric = points.iter().all(|point| point.values[key].is_number());
    let place = |point: &Point| match point.values[key].as_f64().filter(|_| is_numeric) {
        Some(number) => number,
        None => names.get_index_of(&shown(&point.values[key])).unwrap_or(0) as f64,
    };
    let mut groups: IndexMap<String, Vec<&Point>> = IndexMap::new();
    for &point in points {
        let others = point
            .values
            .iter()
            .filter(|other| other.0 != key)
            .map(|(key, value)| format!("{key} = {}", shown(value)));
        groups.entry(others.collect::<Vec<_>>().join(", ")).or_default().push(point);
    }
    let is_grid = groups.len() <= LINES && groups.values().all(|group| group.len() > 1);
    if !is_grid {
        groups = IndexMap::from([(String::new(), points.to_vec())]);
    }
    let style = if is_grid && is_numeric && names.len() <= 40 { Style::Points } else { Style::Scatter };
    let lines = groups.into_iter().enumerate().map(|(colour, (name, group))| {
        line(
            name,
            colour,
            style,
            group.iter().filter_map(|point| Some((place(point), point.figures.get(figure)?))),
        )
    });
    let lines = lines.collect();
    let axis = if is_numeric {
        Axis::Number(key.into())
    } else {
        Axis::Names(key.into(), names.iter().cloned().collect())
    };
    card(figure, "", Chart { lines, axis, marks: &[] })
}

/// The report of a sweep, with the data that its runs were scored against.
pub fn of_sweep(results: &Results, observed: &Series) -> String {
    let (charted, first) = (results.telling(CHARTS), &results.points[0]);
    let points: Vec<&Point> = results.points.iter().step_by(results.points.len().div_ceil(POINTS)).collect();
    let by_key = first.values.keys().take(LINES).map(|key| {
        section(&format!("Against {key}"), charted.iter().map(|figure| against(&points, key, figure)))
    });
    let curves = charted.iter().filter(|_| results.points.len() <= LINES).filter_map(|&figure| {
        let curve = |(colour, point): (usize, &Point)| {
            Some(line(
                point.label(),
                colour,
                Style::Solid,
                point.curves.get(figure)?.iter().map(|(at, estimate)| (*at, estimate)),
            ))
        };
        let mut lines: Vec<Line> = results.points.iter().enumerate().filter_map(curve).collect();
        let seen =
            observed.get(figure).filter(|seen| !lines.is_empty() && seen.iter().all(|at| at[0].is_finite()));
        lines.extend(seen.map(|seen| Line { style: Style::Dashed, ..Line::new("observed", 7, seen) }));
        (!lines.is_empty()).then(|| card(figure, "", Chart { lines, ..Chart::default() }))
    });
    let listed = results.telling(6);
    let head: Vec<&str> = first.values.keys().map(String::as_str).chain(listed.iter().copied()).collect();
    let rows = results.listed(ROWS).into_iter().map(|point| {
        let estimates =
            listed.iter().map(|&name| point.figures.get(name).map_or("–".into(), Estimate::to_string));
        point.values.values().map(shown).chain(estimates)
    });
    let mut headline =
        vec![(count(results.runs), "runs".into()), (count(results.points.len()), "points".into())];
    headline.extend((results.failed > 0).then(|| (count(results.failed), "failed".into())));
    headline.extend(
        results.best.map(|best| (results.points[best].label(), "fits the observed data best".into())),
    );
    let body = html! {
        @for (error, &runs) in results.errors.iter().take(5) { p.warning { b { (count(runs)) " failed, and are in no mean: " } (error) } }
        @for note in results.warnings.iter().take(10) { p.warning { (note) } }
        (figures(&headline))
        @for section in by_key { (section) }
        (section("Over time", curves))
        (section("The means", [wide_card("By point", "The table `means` has every figure of every point.", table(&head, rows))]))
    };
    page(
        &format!("{}: a sweep", results.scenario),
        "Means over seeds, with 95% confidence intervals by Student's t",
        &body,
    )
}
