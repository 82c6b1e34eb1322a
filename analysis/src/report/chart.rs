//! Curves and points on two axes, as SVG.

use maud::{Markup, Render, html};

use super::page::class;
use crate::words::{clock_up_to, figure};

const SIZE: [f64; 2] = [520.0, 270.0];
/// The left and right edges of the plot, and its bottom and top.
const FRAME: [[f64; 2]; 2] = [[68.0, 496.0], [228.0, 8.0]];
const TIME_STEPS: [f64; 16] =
    [1., 2., 5., 10., 15., 30., 60., 120., 300., 600., 900., 1800., 3600., 7200., 21_600., 43_200.];

/// What runs along the bottom.
#[derive(Default)]
pub(super) enum Axis {
    #[default]
    Time,
    Number(String),
    /// The points are at 0, 1 and so on.
    Names(String, Vec<String>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    #[default]
    Solid,
    Dashed,
    /// Joined points with error bars.
    Points,
    Scatter,
}

#[derive(Default)]
pub(super) struct Line {
    pub name: String,
    pub colour: usize,
    pub style: Style,
    pub points: Vec<[f64; 2]>,
    /// For each point that has an interval: where it is, and the two ends.
    pub intervals: Vec<[f64; 3]>,
}

impl Line {
    pub fn new(name: &str, colour: usize, points: &[[f64; 2]]) -> Self {
        Self { name: name.into(), colour, points: points.to_vec(), ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Chart<'a> {
    pub lines: Vec<Line>,
    pub axis: Axis,
    /// Times at which something was done.
    pub marks: &'a [(f64, String)],
}

/// Round numbers within a range, about five of them.
pub(super) fn ticks([low, high]: [f64; 2], is_time: bool) -> Vec<f64> {
    let rough = (high - low) / 6.0;
    let (unit, of_time) = if is_time && rough > 43_200.0 { (86_400.0, false) } else { (1.0, is_time) };
    let power = unit * libm::pow(10.0, libm::log10(rough / unit).floor());
    let steps =
        if of_time { TIME_STEPS.to_vec() } else { [1.0, 2.0, 5.0, 10.0].map(|times| times * power).to_vec() };
    let step = steps.into_iter().find(|&step| step >= rough).unwrap_or(rough);
    let all = (0..12).map(|at| ((low / step - 1e-9).ceil() + f64::from(at)) * step + 0.0);
    all.take_while(|&tick| tick <= high + step * 1e-9).collect()
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    match values.fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)]) {
        [low, high] if low < high => [low, high],
        [low, high] if low == high => [low, high + high.abs().max(1.0)],
        _ => [0.0, 1.0],
    }
}

fn padded([low, high]: [f64; 2], share: f64) -> [f64; 2] {
    [low - (high - low) * share, high + (high - low) * share]
}

pub(super) fn path(points: impl IntoIterator<Item = [f64; 2]>) -> String {
    points
        .into_iter()
        .enumerate()
        .map(|(at, [x, y])| format!("{}{x:.1} {y:.1}", if at == 0 { 'M' } else { 'L' }))
        .collect()
}

impl Chart<'_> {
    fn ranges(&self) -> [[f64; 2]; 2] {
        let points = || self.lines.iter().flat_map(|line| &line.points);
        let ends = self
            .lines
            .iter()
            .flat_map(|line| &line.intervals)
            .flat_map(|interval| [interval[1], interval[2]]);
        let (across, up) =
            (range(points().map(|point| point[0])), range(points().map(|point| point[1]).chain(ends)));
        match &self.axis {
            Axis::Time => [across, [up[0].min(0.0), padded(up, 0.04)[1]]],
            Axis::Number(_) => [padded(across, 0.05), padded(up, 0.08)],
            Axis::Names(_, names) => [[-0.5, names.len() as f64 - 0.5], padded(up, 0.08)],
        }
    }
}

impl Render for Chart<'_> {
    fn render(&self) -> Markup {
        let ranges = self.ranges();
        let along = |axis: usize, value: f64| {
            let ([low, high], [from, to]) = (ranges[axis], FRAME[axis]);
            (10.0 * (from + (value - low) / (high - low) * (to - from))).round() / 10.0
        };
        let at = |[x, y]: [f64; 2]| [along(0, x), along(1, y)];
        let labelled = |ticks: Vec<f64>| {
            let is_fine = ticks.windows(2).any(|two| figure(two[0]) == figure(two[1]));
            ticks
                .into_iter()
                .map(|tick| (tick, if is_fine { (tick as f32).to_string() } else { figure(tick) }))
                .collect::<Vec<_>>()
        };
        let (title, across): (&str, Vec<(f64, String)>) = match &self.axis {
            Axis::Time => (
                "simulated time",
                ticks(ranges[0], true)
                    .into_iter()
                    .map(|tick| (tick, clock_up_to(tick, ranges[0][1])))
                    .collect(),
            ),
            Axis::Number(title) => (title, labelled(ticks(ranges[0], false))),
            Axis::Names(title, names) => (
                title,
                (0..)
                    .map(f64::from)
                    .zip(names.iter().map(|name| name.chars().take(80 / names.len() + 1).collect()))
                    .collect(),
            ),
        };
        let [[left, right], [bottom, top]] = FRAME;
        html! {
            svg.chart viewBox=(format!("0 0 {} {}", SIZE[0], SIZE[1])) role="img" {
                @for (tick, label) in labelled(ticks(ranges[1], false)) {
                    line.grid x1=(left) x2=(right) y1=(along(1, tick)) y2=(along(1, tick)) {}
                    text x=(left - 6.0) y=(along(1, tick)) dy="4" text-anchor="end" { (label) }
                }
                @for (tick, label) in across { text x=(along(0, tick)) y=(bottom + 16.0) text-anchor="middle" { (label) } }
                text x=((left + right) / 2.0) y=(bottom + 35.0) text-anchor="middle" { (title) }
                @for (seconds, what) in self.marks.iter().filter(|mark| mark.0 >= ranges[0][0]).take(20) {
                    line.mark x1=(along(0, *seconds)) x2=(along(0, *seconds)) y1=(top) y2=(bottom) { title { (what) } }
                }
                @for line in &self.lines { g class=(class(line.colour)) { title { (line.name) } (draw(line, at)) } }
            }
            @if self.lines.iter().any(|line| !line.name.is_empty()) {
                div.legend { @for line in &self.lines { span { i.(class(line.colour)).dashed[line.style == Style::Dashed] {} (line.name) } } }
            }
        }
    }
}

fn draw(Line { style, points, intervals, .. }: &Line, at: impl Fn([f64; 2]) -> [f64; 2]) -> Markup {
    let edge = |side: usize| intervals.iter().map(move |interval| [interval[0], interval[side]]);
    let has_dots = matches!(style, Style::Points | Style::Scatter) || points.len() == 1;
    let whiskers = edge(1).zip(edge(2)).map(|(low, high)| {
        let ([x, low], [_, high]) = (at(low), at(high));
        format!("M{x} {low}V{high}m-3 0h6M{x} {low}m-3 0h6")
    });
    html! {
        @if has_dots {
            path fill="none" stroke="currentColor" opacity=".7" d=(whiskers.collect::<String>()) {}
            @for [x, y] in points.iter().copied().map(&at) { circle.dot cx=(x) cy=(y) r=(if points.len() > 60 { 1.8 } else { 3.2 }) {} }
        } @else if !intervals.is_empty() {
            path.band d=(path(edge(1).chain(edge(2).rev()).map(&at))) {}
        }
        @if *style != Style::Scatter { path.line.dashed[*style == Style::Dashed] d=(path(points.iter().copied().map(&at))) {} }
    }
}
