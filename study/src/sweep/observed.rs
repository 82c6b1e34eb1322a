//! Data that a sweep's runs are scored against.

use std::path::Path;

use townsfolk_analysis::{Folder, Outcome, Series};
use townsfolk_scenario::{DataFile, Problem, Span};

const TIME: [&str; 4] = ["seconds", "time", "t", "sim_seconds"];

/// Values of figures, each at a time. At an infinite time it is the value at the end.
#[derive(Clone, Debug, Default)]
pub struct Observed(pub Series);

fn time(cell: &str) -> Option<f64> {
    let on_a_clock = || {
        cell.split(':')
            .try_fold(0.0, |sum, part| Some(60.0 * sum + part.replace(',', ".").parse::<f64>().ok()?))
    };
    cell.parse::<Span>()
        .ok()
        .map(|span| span.0.as_secs_f64())
        .or_else(on_a_clock)
        .filter(|seconds| (0.0..1e15).contains(seconds))
}

impl Observed {
    /// Reads the series of a run's folder, or a table. That has a column for each figure, or else `measure`
    /// and `value`; and `seconds`, unless its values are those at the end. `figures` picks some, if it names any.
    pub fn read(path: &Path, figures: &[String]) -> Result<Self, Problem> {
        let mut series =
            if path.is_dir() { of_run(path, figures)? } else { of_table(&DataFile::read(path)?)? };
        if let Some(missing) = figures.iter().find(|figure| !series.contains_key(*figure)) {
            return Err(Problem::unknown("observed figure", missing, series.keys().map(String::as_str))
                .from(path.display()));
        }
        series.retain(|name, _| figures.is_empty() || figures.contains(name));
        if series.is_empty() {
            return Err(Problem::new("this holds nothing to score against")
                .from(path.display())
                .help("give it a figure's values"));
        }
        Ok(Self(series))
    }

    /// Gives each figure the letter case that it has among `known`.
    pub(super) fn respell<'a>(&mut self, known: impl Iterator<Item = &'a str> + Clone) {
        let respelt = |(name, points): (String, _)| {
            let meant = known
                .clone()
                .find(|known| *known == name)
                .or(known.clone().find(|known| known.eq_ignore_ascii_case(&name)));
            (meant.map_or(name, str::to_owned), points)
        };
        self.0 = std::mem::take(&mut self.0).into_iter().map(respelt).collect();
    }

    /// Refuses figures that runs do not have, and times that they do not reach.
    pub(super) fn check(&self, [series, ends]: [&[String]; 2], duration: f64) -> Result<(), Problem> {
        for (name, points) in &self.0 {
            let latest = points.iter().map(|point| point[0]).filter(|time| time.is_finite()).reduce(f64::max);
            let known = || series.iter().chain(ends.iter().filter(|_| latest.is_none()));
            if !known().any(|known| known == name) {
                return Err(Problem::unknown("figure", name, known().map(String::as_str)).from("--observed"));
            }
            if let Some(latest) = latest.filter(|&latest| latest > duration) {
                let problem = Problem::new(format_args!(
                    "`{name}` is observed at {latest}s, and runs end at {duration}s"
                ));
                return Err(problem.from("--observed").help("lengthen them with `--for`"));
            }
        }
        Ok(())
    }

    /// The root mean square error of each figure over that of its observed values, averaged over the figures.
    pub(super) fn score(&self, run: &Outcome) -> Option<f64> {
        let error = |(name, points): (&String, &Vec<[f64; 2]>)| {
            let value = |time: f64| {
                if time.is_finite() { run.at(name, time) } else { run.figures.get(name).copied() }
            };
            let errors =
                points.iter().map(|&[time, seen]| value(time).map(|value| (value - seen) * (value - seen)));
            let scale: f64 = points.iter().map(|point| point[1] * point[1]).sum();
            Some(
                (errors.sum::<Option<f64>>()? / if scale > 0.0 { scale } else { points.len() as f64 }).sqrt(),
            )
        };
        self.0
            .iter()
            .map(error)
            .sum::<Option<f64>>()
            .filter(|_| !self.0.is_empty())
            .map(|sum| sum / self.0.len() as f64)
    }
}

/// By default the reach of its facts, and its own measures.
fn of_run(path: &Path, figures: &[String]) -> Result<Series, Problem> {
    let folder = Folder::open(path)?;
    let mut series = folder.series(usize::MAX)?;
    series.retain(|name, _| {
        !figures.is_empty() || name.ends_with(".reached") || folder.manifest.measures.contains(name)
    });
    Ok(series)
}

fn of_table(file: &DataFile) -> Result<Series, Problem> {
    let (headings, mut series) = (file.cells(0), Series::new());
    file.check_width(headings.len())?;
    let column =
        |names: &[&str]| headings.iter().position(|heading| names.contains(&heading.to_lowercase().as_str()));
    let (times, long) = (column(&TIME), column(&["measure"]).zip(column(&["value"])));
    let is_stray = |&at: &usize| {
        long.is_some_and(|(measure, value)| ![Some(measure), Some(value), times].contains(&Some(at)))
    };
    if let Some(at) = (0..headings.len()).filter(is_stray).find(|&at| !headings[at].is_empty()) {
        let problem = Problem::new(format_args!("the column `{}` would play no part", headings[at]));
        return Err(file.blame(
            0,
            Some(at),
            problem.help("remove it; times go under `seconds`, as 90 or 1m30s"),
        ));
    }
    // pandas and R write row numbers under an empty heading. Anything else there may well be the times.
    let is_numbered = |at: usize| {
        (0..2).any(|first| {
            (1..file.rows()).all(|row| file.cells(row).get(at) == Some(&&*(row - 1 + first).to_string()))
        })
    };
    let has_values =
        |at: usize| (1..file.rows()).any(|row| file.cells(row).get(at).is_some_and(|cell| !cell.is_empty()));
    if let Some(at) = (0..headings.len())
        .find(|&at| times.is_none() && headings[at].is_empty() && has_values(at) && !is_numbered(at))
    {
        let problem = Problem::new("this column has no heading")
            .help("head it `seconds` if it has the times, and else remove it");
        return Err(file.blame(1, Some(at), problem));
    }
    for row in 1..file.rows() {
        let cells = file.cells(row);
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        let refuse = |column: usize, what: &str, help: &str| {
            file.blame(
                row,
                Some(column),
                Problem::new(format_args!("`{}` is not {what}", cell(column))).help(help),
            )
        };
        let seconds = times.map(|at| {
            time(cell(at))
                .ok_or_else(|| refuse(at, "a time", "write seconds from the start, or a time such as 5m"))
        });
        let seconds = seconds.transpose()?.unwrap_or(f64::INFINITY);
        let wide = headings
            .iter()
            .copied()
            .zip(0..)
            .filter(|&(heading, at)| Some(at) != times && !heading.is_empty());
        for (name, at) in long.map_or_else(|| wide.collect(), |(measure, value)| vec![(cell(measure), value)])
        {
            let Some(value) = file.value(row, at)? else { continue };
            let number = value
                .as_float()
                .or(value.as_integer().map(|whole| whole as f64))
                .filter(|number| number.is_finite());
            series.entry(name.to_owned()).or_default().push([
                seconds,
                number.ok_or_else(|| refuse(at, "a number", "write one, or leave it empty"))?,
            ]);
        }
    }
    series.values_mut().for_each(|points| points.sort_by(|a, b| a[0].total_cmp(&b[0])));
    Ok(series)
}
