//! Sweeps and what-ifs.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use townsfolk_scenario::toml::Value;
use townsfolk_scenario::{Kinds, Span};
use townsfolk_study::{Design, Observed, Recording, Sweep, Values, WhatIf};

use crate::bridge::{Change, Setup, request, told, track};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Varied {
    List(Vec<Value>),
    Range([f64; 2]),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Points {
    Vary(Vec<(String, Varied)>, Option<usize>),
    Rows(Vec<String>, Vec<Vec<Value>>),
    File(PathBuf, Vec<String>),
}

#[derive(Deserialize)]
struct SweepRequest {
    setup: Setup,
    duration: Option<Span>,
    points: Points,
    seeds: usize,
    observed: Option<PathBuf>,
    score: Vec<String>,
    folder: PathBuf,
    csv: bool,
    threads: Option<usize>,
}

#[pyfunction]
pub fn sweep(py: Python<'_>, asked: &str, progress: Option<Py<PyAny>>) -> PyResult<String> {
    let SweepRequest { setup, duration: length, points, seeds, observed, score, folder, csv, threads } =
        request(asked)?;
    track(py, progress, move |go_on| {
        let values = |(key, varied)| match varied {
            Varied::List(values) => (key, Values::List(values)),
            Varied::Range(ends) => (key, Values::Range(ends)),
        };
        let design = match points {
            Points::Vary(varied, samples) => Design::of(varied.into_iter().map(values).collect(), samples)?,
            Points::Rows(keys, rows) => Design::Table(keys, rows),
            Points::File(path, keys) => Design::table(&path, &keys)?,
        };
        let observed = observed.map(|path| Observed::read(&path, &score)).transpose()?.unwrap_or_default();
        let (source, set) = setup.parts()?;
        let results = Sweep { source, set, length, design, seeds, observed, folder, csv, threads }
            .run(&Kinds::default(), go_on)?;
        results.map(told).transpose()
    })
}

#[derive(Deserialize)]
struct WhatIfRequest {
    checkpoint: PathBuf,
    change: Change,
    duration: Option<Span>,
    folder: PathBuf,
    threads: Option<usize>,
}

#[pyfunction]
pub fn what_if(py: Python<'_>, asked: &str) -> PyResult<String> {
    let WhatIfRequest { checkpoint, change, duration: length, folder, threads } = request(asked)?;
    let record = Recording { folder: Some(folder), csv: false };
    track(py, None, move |go_on| {
        let found = WhatIf { checkpoint, intervention: change.into(), length, record, threads }
            .run(&Kinds::default(), go_on)?;
        found.map(|(_, contrast)| told(contrast)).transpose()
    })
}
