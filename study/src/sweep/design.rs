//! The points of a sweep: a grid, a Latin hypercube, or the rows of a table.

use std::path::Path;

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use townsfolk_runtime::Rng;
use townsfolk_scenario::toml::Value;
use townsfolk_scenario::{DataFile, Override, Problem, Span};

pub(super) const MOST_RUNS: usize = 1_000_000;

/// Which keys are varied, and how.
#[derive(Clone, Debug)]
pub enum Design {
    /// Every combination of these values.
    Grid(Vec<(String, Vec<Value>)>),
    /// So many points, by a Latin hypercube.
    Samples(Vec<(String, Values)>, usize),
    /// These keys, at these points.
    Table(Vec<String>, Vec<Vec<Value>>),
}

/// What a key can be.
#[derive(Clone, Debug)]
pub enum Values {
    /// One of these.
    List(Vec<Value>),
    /// Any number from the first to the second.
    Range([f64; 2]),
}

fn too_many() -> Problem {
    Problem::new(format_args!("this is over the limit of {MOST_RUNS} runs"))
        .help("take fewer values or seeds, or use `--samples`")
}

/// A number, or a time as its seconds.
fn number(text: &str) -> Option<f64> {
    let seconds =
        || text.parse::<Span>().ok().filter(|&span| span != Span::NEVER).map(|span| span.0.as_secs_f64());
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).or_else(seconds)
}

/// A whole number is written as one, and any other without the dust of sums.
fn tidy(number: f64) -> Value {
    let number: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    if number.fract() == 0.0 && number.abs() < 1e15 { (number as i64).into() } else { number.into() }
}

impl Values {
    /// Reads `A,B,C`, `LOW..HIGH` or `LOW..HIGH:STEP`.
    fn read(text: &str) -> Result<Self, Problem> {
        let (ends, step) = text.split_once(':').map_or((text, None), |(ends, step)| (ends, Some(step)));
        let Some((low, high)) = ends.split_once("..").and_then(|(low, high)| number(low).zip(number(high)))
        else {
            let values = match Override::read(&format!("[{text}]")) {
                Value::Array(values) => values,
                _ => text.split(',').map(Override::read).collect(),
            };
            let is_bad = values.is_empty() || values.iter().any(|value| value.as_str() == Some(""));
            return if is_bad {
                Err(Problem::new("a value is missing").help("write KEY=A,B,C"))
            } else {
                Ok(Self::List(values))
            };
        };
        match step.map(number) {
            _ if low >= high => Err(Problem::new("this range is empty").help("write the lower end first")),
            None => Ok(Self::Range([low, high])),
            Some(Some(step)) if step > 0.0 && (high - low) / step >= MOST_RUNS as f64 => Err(too_many()),
            Some(Some(step)) if step > 0.0 => Ok(Self::List(
                (0..=((high - low) / step + 1e-9) as u32)
                    .map(|at| tidy(low + f64::from(at) * step))
                    .collect(),
            )),
            _ => Err(Problem::new("this is not a step").help("write one above 0, as in 0..1:0.25")),
        }
    }
}

impl Design {
    /// A grid of these values, or with `samples` that many points among them.
    pub fn of(varied: Vec<(String, Values)>, samples: Option<usize>) -> Result<Self, Problem> {
        if let Some(samples) = samples {
            return Ok(Self::Samples(varied, samples));
        }
        let listed = |(key, values): (String, Values)| match values {
            Values::List(values) => Ok((key, values)),
            Values::Range(_) => Err(Problem::new(format_args!("the range of `{key}` has no steps"))
                .help("add a step, as in 0..1:0.25, or draw from it with `--samples N`")),
        };
        varied.into_iter().map(listed).collect::<Result<_, _>>().map(Self::Grid)
    }

    /// The same, from texts such as `KEY=A,B`, `KEY=LOW..HIGH` and `KEY=LOW..HIGH:STEP`.
    pub fn read(varied: &[String], samples: Option<usize>) -> Result<Self, Problem> {
        let read = |text: &String| {
            let (key, values) = text
                .split_once('=')
                .ok_or_else(|| Problem::new("this has no values").help("write KEY=A,B,C"))?;
            Ok((key.trim().to_owned(), Values::read(values)?))
        };
        let each = varied
            .iter()
            .map(|text| read(text).map_err(|problem: Problem| problem.from(format_args!("--vary {text}"))));
        Self::of(each.collect::<Result<_, _>>()?, samples)
    }

    /// A point for each row of a file. Its header has the keys, unless `keys` does.
    pub fn table(path: &Path, keys: &[String]) -> Result<Self, Problem> {
        let file = DataFile::read(path)?;
        let mut has_header = false;
        for column in 0..file.cells(0).len() {
            has_header |= file.value(0, column)?.is_some_and(|cell| cell.is_str());
        }
        let headings: Vec<String> = match (keys, has_header) {
            ([], false) => {
                let help = "put the keys in a header, or give them in order with `--keys A,B`";
                return Err(file.blame(
                    0,
                    None,
                    Problem::new("this table does not say which keys its columns are").help(help),
                ));
            }
            ([], true) => file.cells(0).into_iter().map(str::to_owned).collect(),
            _ => keys.to_vec(),
        };
        // With `keys`, a first row of words is a header only above a row with none.
        let is_wordy =
            |row: usize| file.cells(row).iter().any(|cell| Override::read(&cell.replace(',', ".")).is_str());
        let has_header =
            has_header && (keys.is_empty() || file.cells(0) == keys || (file.rows() > 1 && !is_wordy(1)));
        file.check_width(headings.len())?;
        // A column with no heading is the index that pandas and R write.
        let columns = || headings.iter().enumerate().filter(|(at, heading)| *at > 0 || !heading.is_empty());
        let cell = |row: usize, (column, key): (usize, &String)| {
            let missing = || {
                Problem::new(format_args!("this row has no value for `{key}`"))
                    .help("give it one, or remove the row")
            };
            let value = file.value(row, column)?.ok_or_else(|| file.blame(row, None, missing()))?;
            Ok(value.as_float().filter(|number| number.fract() == 0.0).map_or(value, tidy))
        };
        let points = (usize::from(has_header)..file.rows())
            .map(|row| columns().map(|column| cell(row, column)).collect());
        Ok(Self::Table(
            columns().map(|(_, key)| key.clone()).collect(),
            points.collect::<Result<_, Problem>>()?,
        ))
    }

    /// Its keys and points. `takes` tells whether a key can have a value.
    pub(super) fn points(
        &self,
        seed: u64,
        takes: impl Fn(&str, Value) -> bool,
    ) -> Result<(Vec<String>, Vec<Vec<Value>>), Problem> {
        Ok(match self {
            Self::Table(keys, points) => {
                let (mut keys, mut points) = (keys.clone(), points.clone());
                for (at, key) in keys.iter_mut().enumerate() {
                    // A spreadsheet's header may be in capitals.
                    let first = points.first().and_then(|point| point.get(at));
                    if *key != key.to_lowercase()
                        && first.is_some_and(|value| {
                            !takes(key, value.clone()) && takes(&key.to_lowercase(), value.clone())
                        })
                    {
                        *key = key.to_lowercase();
                    }
                    let mut numbers = points.iter().filter_map(|point| point.get(at)?.as_float());
                    // Samplers draw fractions even for a key that takes only whole numbers.
                    if numbers.next().is_some_and(|one| {
                        !takes(key, one.into())
                            && takes(key, tidy(one.round()))
                            && !takes(key, (one.round() - 0.5).into())
                            && !takes(key, (one.round() + 0.5).into())
                    }) {
                        for value in points.iter_mut().filter_map(|point| point.get_mut(at)) {
                            *value = value.as_float().map_or(value.clone(), |number| tidy(number.round()));
                        }
                    }
                }
                (keys, points)
            }
            Self::Grid(varied) => {
                varied
                    .iter()
                    .try_fold(1usize, |size, one| size.checked_mul(one.1.len()))
                    .filter(|&size| size <= MOST_RUNS)
                    .ok_or_else(too_many)?;
                let cross = |points: Vec<Vec<Value>>, (_, values): &(String, Vec<Value>)| {
                    points
                        .iter()
                        .flat_map(|point| {
                            values.iter().map(move |value| [&point[..], std::slice::from_ref(value)].concat())
                        })
                        .collect()
                };
                (
                    varied.iter().map(|one| one.0.clone()).collect(),
                    varied.iter().fold(vec![Vec::new()], cross),
                )
            }
            &Self::Samples(_, samples) if samples > MOST_RUNS => return Err(too_many()),
            &Self::Samples(ref varied, samples) => {
                let (mut points, mut rng) = (vec![Vec::new(); samples], Rng::seed_from_u64(seed));
                for (key, values) in varied {
                    let mut shares: Vec<f64> =
                        (0..samples).map(|at| (at as f64 + rng.random::<f64>()) / samples as f64).collect();
                    shares.shuffle(&mut rng);
                    let is_whole = |[low, high]: [f64; 2]| {
                        low.fract() == 0.0
                            && high.fract() == 0.0
                            && !takes(key, (low + 0.5).into())
                            && !takes(key, (high - 0.5).into())
                    };
                    let draw: &dyn Fn(f64) -> Value = match *values {
                        Values::List(ref values) => {
                            &|share| values[(share * values.len() as f64) as usize].clone()
                        }
                        Values::Range([low, high]) if is_whole([low, high]) => {
                            &move |share| tidy((low + share * (high - low + 1.0)).floor())
                        }
                        Values::Range([low, high]) => &move |share| (low + share * (high - low)).into(),
                    };
                    points.iter_mut().zip(shares).for_each(|(point, share)| point.push(draw(share)));
                }
                (varied.iter().map(|one| one.0.clone()).collect(), points)
            }
        })
    }

    pub(super) fn check_size(points: usize, seeds: usize) -> Result<(), Problem> {
        match points.saturating_mul(seeds) {
            0 => Err(Problem::new("this sweep has no runs").help("give it at least one point and one seed")),
            1..=MOST_RUNS => Ok(()),
            _ => Err(too_many()),
        }
    }
}
