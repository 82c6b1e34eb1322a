//! The tables of a sweep: a row for each run, their series, and the means of each point with their intervals.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use crate::table::Type::{self, Count, Number, Text, Truth};
use crate::table::{Table, row};
use crate::words::{count, figure, printable};
use crate::{Estimate, Outcome, RecordError};

/// The most points whose mean curves are kept for the report, and the most that are printed.
const CURVES: usize = 8;
const PRINTED: usize = 24;

/// One setting of the varied keys.
#[derive(Clone, Debug, Serialize)]
pub struct Point {
    /// The value of each key.
    pub values: IndexMap<String, Value>,
    /// Each figure over its seeds.
    pub figures: IndexMap<String, Estimate>,
    /// Each figure of the series at each time, for the first few points.
    #[serde(skip)]
    pub(crate) curves: IndexMap<String, Vec<(f64, Estimate)>>,
}

/// A value of a key, as a person reads it.
pub(crate) fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.to_string().len() > 7 => figure(number.as_f64()),
        other => other.to_string(),
    }
}

impl Point {
    pub(crate) fn label(&self) -> String {
        self.values
            .iter()
            .map(|(key, value)| format!("{key} = {}", shown(value)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// A whole sweep.
#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// The name of the scenario.
    pub scenario: String,
    /// Where it is written.
    pub folder: PathBuf,
    /// How many runs there are.
    pub runs: usize,
    /// How many of those failed.
    pub failed: usize,
    /// Why they did, with how many for each reason.
    pub errors: IndexMap<String, usize>,
    /// What the scenario allows but may not mean.
    pub warnings: Vec<String>,
    /// The number of the point whose mean score is lowest, if runs were scored.
    pub best: Option<usize>,
    /// The points.
    pub points: Vec<Point>,
}

/// Writes the tables of a sweep, a point at a time.
pub struct ResultsWriter {
    results: Results,
    keys: Vec<(String, Type)>,
    figures: Vec<String>,
    /// Results, means and series.
    tables: [Table; 3],
}

fn form<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Type {
    let all = |fits: fn(&Value) -> bool| values.clone().all(fits);
    let forms =
        [(all(Value::is_i64), Count), (all(Value::is_number), Number), (all(Value::is_boolean), Truth)];
    forms.into_iter().find(|form| form.0).map_or(Text, |form| form.1)
}

fn put_values(table: &mut Table, keys: &[(String, Type)], values: &[Value]) {
    for ((_, form), value) in keys.iter().zip(values) {
        match form {
            Count => table.put(value.as_i64()),
            Number => table.put(value.as_f64()),
            Truth => table.put(value.as_bool()),
            _ => table.put(value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        }
    }
}

impl ResultsWriter {
    /// Begins the tables of these points, whose runs have these figures between them.
    pub fn create(
        folder: &Path,
        csv: bool,
        scenario: &str,
        (keys, points): (&[String], &[Vec<Value>]),
        figures: Vec<String>,
    ) -> Result<Self, RecordError> {
        let own = |columns: &[(&str, Type)]| {
            columns.iter().map(|&(name, form)| (name.to_owned(), form)).collect::<Vec<_>>()
        };
        let keys: Vec<_> = keys
            .iter()
            .enumerate()
            .map(|(at, key)| (key.clone(), form(points.iter().map(|point| &point[at]))))
            .collect();
        let numbers = figures.iter().map(|name| (name.clone(), Number)).collect();
        let ends = own(&[("error", Text), ("digest", Text), ("stopped", Text)]);
        let results =
            [own(&[("run", Count), ("point", Count), ("seed", Count)]), keys.clone(), numbers, ends];
        let estimate = own(&[
            ("measure", Text),
            ("runs", Count),
            ("mean", Number),
            ("deviation", Number),
            ("low", Number),
            ("high", Number),
        ]);
        let tables = [
            Table::create_in(folder, "results", &results.concat(), csv)?,
            Table::create_in(
                folder,
                "means",
                &[own(&[("point", Count)]), keys.clone(), estimate].concat(),
                csv,
            )?,
            Table::create_in(
                folder,
                "series",
                &[("run", Count), ("seconds", Number), ("measure", Text), ("value", Number)],
                csv,
            )?,
        ];
        let (runs, failed, errors, warnings, best, points) = Default::default();
        let results = Results {
            scenario: scenario.into(),
            folder: folder.into(),
            runs,
            failed,
            errors,
            warnings,
            best,
            points,
        };
        Ok(Self { results, keys, figures, tables })
    }

    /// Adds the next point, with the run of each seed.
    pub fn add(&mut self, values: &[Value], runs: &[(u64, Outcome)]) {
        let (Self { results, keys, figures, tables: [rows, means, series] }, mut curves) =
            (self, IndexMap::new());
        let point = results.points.len();
        for (seed, run) in runs {
            row!(rows, results.runs, point, *seed);
            put_values(rows, keys, values);
            figures.iter().for_each(|name| rows.put(run.figures.get(name).copied()));
            row!(rows, run.error.as_ref(), &run.digest, run.stopped.as_ref());
            for (name, moments) in &run.series {
                moments.iter().for_each(|&[seconds, value]| row!(series, results.runs, seconds, name, value));
            }
            results.runs += 1;
            results.failed += usize::from(run.error.is_some());
            run.error.iter().for_each(|error| *results.errors.entry(error.clone()).or_default() += 1);
        }
        let estimate = |name: &String| {
            let values: Vec<f64> =
                runs.iter().filter_map(|(_, run)| run.figures.get(name).copied()).collect();
            (!values.is_empty()).then(|| (name.clone(), Estimate::of(&values)))
        };
        let estimates: IndexMap<String, Estimate> = figures.iter().filter_map(estimate).collect();
        for (name, Estimate { runs, mean, deviation, interval }) in &estimates {
            means.put(point);
            put_values(means, keys, values);
            row!(
                means,
                name,
                *runs,
                *mean,
                *deviation,
                interval.map(|ends| ends[0]),
                interval.map(|ends| ends[1])
            );
        }
        if point < CURVES {
            curves.extend(figures.iter().filter_map(|name| Some((name.clone(), mean_curve(runs, name)?))));
        }
        let values = keys.iter().map(|key| key.0.clone()).zip(values.iter().cloned()).collect();
        results.points.push(Point { values, figures: estimates, curves });
    }

    /// Makes the tables whole.
    pub fn finish(mut self) -> Result<Results, RecordError> {
        self.tables.into_iter().rev().try_for_each(Table::finish)?;
        let scores = self
            .results
            .points
            .iter()
            .enumerate()
            .filter_map(|(at, point)| Some((at, point.figures.get("score")?.mean)));
        self.results.best = scores.min_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0);
        Ok(self.results)
    }
}

/// At the times of the longest run.
fn mean_curve(runs: &[(u64, Outcome)], name: &str) -> Option<Vec<(f64, Estimate)>> {
    let longest = runs.iter().map(|(_, run)| run.samples()).max_by_key(|samples| samples.len())?;
    let estimate = |&[seconds, _]: &[f64; 2]| {
        let values: Vec<f64> = runs.iter().filter_map(|(_, run)| run.at(name, seconds)).collect();
        (!values.is_empty()).then(|| (seconds, Estimate::of(&values)))
    };
    let curve: Vec<_> =
        longest.iter().step_by(longest.len().div_ceil(120).max(1)).filter_map(estimate).collect();
    (!curve.is_empty()).then_some(curve)
}

impl Results {
    /// The keys that change no figure between points that differ in nothing else.
    pub fn idle_keys(&self) -> impl Iterator<Item = &String> {
        let means =
            |point: &'_ Point| point.figures.values().map(|one| one.mean.to_bits()).collect::<Vec<_>>();
        let is_idle = move |key: &&String| {
            let (mut firsts, mut is_tried) = (IndexMap::<Vec<String>, &Point>::new(), false);
            let are_level = self.points.iter().filter(|point| !point.figures.is_empty()).all(|point| {
                let others = point.values.iter().filter(|other| other.0 != *key);
                let first = *firsts.entry(others.map(|other| other.1.to_string()).collect()).or_insert(point);
                is_tried |= first.values != point.values;
                means(first) == means(point)
            });
            are_level && is_tried
        };
        self.points.iter().take(1).flat_map(|point| point.values.keys()).filter(is_idle)
    }

    /// The first so many figures that are not the same in every run, or any if all are. Modularity never comes
    /// without its null.
    pub(crate) fn telling(&self, most: usize) -> Vec<&str> {
        let mut seen: IndexMap<&str, (f64, bool)> = IndexMap::new();
        for (name, estimate) in self.points.iter().flat_map(|point| &point.figures) {
            let (first, varies) = seen.entry(name).or_insert((estimate.mean, self.runs == 1));
            *varies |= *first != estimate.mean || estimate.deviation.is_some_and(|deviation| deviation > 0.0);
        }
        let is_flat = seen.values().all(|one| !one.1);
        let varied = seen
            .into_iter()
            .filter(|&(name, (_, varies))| (varies || is_flat) && name != "null_modularity")
            .take(most);
        varied
            .flat_map(|(name, _)| {
                [name].into_iter().chain((name == "modularity").then_some("null_modularity"))
            })
            .collect()
    }

    /// The points to list: in order, or the best first if there are scores and too many.
    pub(crate) fn listed(&self, most: usize) -> Vec<&Point> {
        let mut points: Vec<&Point> = self.points.iter().collect();
        let score = |point: &Point| point.figures.get("score").map_or(f64::MAX, |score| score.mean);
        if points.len() > most {
            points.sort_by(|a, b| score(a).total_cmp(&score(b)));
        }
        points.into_iter().take(most).collect()
    }
}

impl Display for Results {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (name, points) = (printable(&self.scenario), count(self.points.len()));
        writeln!(
            f,
            "{name}: {} runs at {points} points; means with 95% confidence intervals\n",
            count(self.runs)
        )?;
        let (figures, listed) = (self.telling(5), self.listed(PRINTED));
        let head = listed
            .iter()
            .take(1)
            .flat_map(|point| point.values.keys().map(String::as_str))
            .chain(figures.iter().copied());
        let cells = |point: &&Point| {
            let estimates =
                figures.iter().map(|&name| point.figures.get(name).map_or("–".into(), Estimate::to_string));
            point.values.values().map(|value| printable(&shown(value))).chain(estimates).collect()
        };
        let rows: Vec<Vec<String>> =
            [head.map(printable).collect()].into_iter().chain(listed.iter().map(cells)).collect();
        for row in &rows {
            let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
            row.iter()
                .enumerate()
                .try_for_each(|(at, cell)| write!(f, "  {cell:>0$}", width(at)))
                .and_then(|()| writeln!(f))?;
        }
        if self.points.len() > PRINTED {
            writeln!(f, "  and {} more points", count(self.points.len() - PRINTED))?;
        }
        writeln!(f)?;
        self.best
            .iter()
            .try_for_each(|&best| writeln!(f, "  Best fit    {}", printable(&self.points[best].label())))?;
        self.errors.iter().take(5).try_for_each(|(error, &runs)| {
            writeln!(f, "  Failed      {} × {}", count(runs), printable(error))
        })?;
        writeln!(f, "  Written to  {}", self.folder.display())
    }
}
