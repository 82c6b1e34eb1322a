//! Questions to a run that is recorded, to a graph's file, and to a scenario.

use std::path::PathBuf;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;
use townsfolk_analysis::{Cascades, Communities, Folder};
use townsfolk_scenario::{Kinds, Span};
use townsfolk_study::{Replay, compare, write_report};

use crate::bridge::{Setup, answer, request, told, track, wait_for};

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Question {
    Communities { at: Option<Span>, resolution: f64, traits: Option<PathBuf>, members: PathBuf },
    Cascades { table: PathBuf },
    Cascade { fact: String },
    Belief { npc: String, fact: String },
    Tie { npc: String, other: String },
    Choice { npc: String, about: String, at: Option<Span>, last: usize },
    Report { file: PathBuf, against: Option<PathBuf> },
}

/// The manifest and the summary of a run's folder, with a warning if it is not complete.
#[pyfunction]
pub fn open(py: Python<'_>, folder: PathBuf) -> PyResult<String> {
    wait_for(py, move || {
        let run = Folder::open(&folder)?;
        answer(&json!({ "manifest": run.manifest, "summary": run.summary, "caveat": run.caveat() }))
    })
}

#[pyfunction]
pub fn ask(py: Python<'_>, folder: PathBuf, question: &str) -> PyResult<String> {
    let question: Question = request(question)?;
    track(py, None, move |go_on| {
        let (run, kinds) = (Folder::open(&folder)?, Kinds::default());
        match question {
            Question::Communities { at, resolution, traits, members } => {
                let found = Communities::of_run(&run, at, resolution, traits.as_deref())?;
                found.write_members(&members)?;
                told(found).map(Some)
            }
            Question::Cascades { table } => {
                told(Cascades::read(&run, |_| true)?.overview(Some(&table))?).map(Some)
            }
            Question::Cascade { fact } => told(Cascades::about(&run, &fact)?.detail(&fact)?).map(Some),
            Question::Belief { npc, fact } => {
                told(Cascades::about(&run, &fact)?.provenance(&npc, &fact)?).map(Some)
            }
            Question::Tie { npc, other } => {
                Replay::new(&run, &npc, &kinds)?.tie(&other, go_on)?.map(told).transpose()
            }
            Question::Choice { npc, about, at, last } => {
                Replay::new(&run, &npc, &kinds)?.choices(at, &about, last, go_on)?.map(told).transpose()
            }
            Question::Report { file, against: Some(other) } => {
                told(compare(&other, &folder, &file)?).map(Some)
            }
            Question::Report { file, against: None } => {
                write_report(&folder, Some(&file)).and_then(|_| told("")).map(Some)
            }
        }
    })
}

#[pyfunction]
pub fn communities_of_graph(
    py: Python<'_>,
    file: PathBuf,
    resolution: f64,
    traits: Option<PathBuf>,
    members: PathBuf,
) -> PyResult<String> {
    wait_for(py, move || {
        let found = Communities::of_file(&file, resolution, traits.as_deref())?;
        found.write_members(&members)?;
        told(found)
    })
}

#[pyfunction]
pub fn describe(py: Python<'_>, setup: &str) -> PyResult<String> {
    let setup: Setup = request(setup)?;
    wait_for(py, move || Ok(setup.load()?.odd()))
}
