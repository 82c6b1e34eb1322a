//! A simulation that Python steps.

use std::path::PathBuf;

use parking_lot::{Mutex, MutexGuard};
use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::json;
use townsfolk_runtime::Tick;
use townsfolk_scenario::{Kinds, Problem, Span};
use townsfolk_study::{self as study, Error, Options, Pace, Recording, Saved};

use crate::bridge::{Change, Setup, answer, raise, request, wait_for};

#[derive(Deserialize)]
struct Start {
    setup: Option<Setup>,
    checkpoint: Option<PathBuf>,
    duration: Option<Span>,
    threads: Option<usize>,
    folder: Option<PathBuf>,
    csv: bool,
}

/// It is `None` once it has finished.
#[pyclass(frozen, module = "townsfolk._native")]
pub struct Simulation(Mutex<Option<study::Simulation>>);

fn finished() -> Error {
    Problem::new("this simulation has finished")
        .help("use the run that `finish` gave, or resume a checkpoint")
        .into()
}

impl Simulation {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut study::Simulation) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        py.detach(|| {
            let mut held = self.0.lock();
            let done = work(held.as_mut().ok_or_else(finished)?);
            // Else a long step would take the lock straight back, and no other thread could look.
            MutexGuard::unlock_fair(held);
            done
        })
        .map_err(raise)
    }
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python<'_>, start: &str) -> PyResult<Self> {
        let Start { setup, checkpoint, duration, threads, folder, csv } = request(start)?;
        let record = folder.map(|folder| Recording { folder: Some(folder), csv });
        let options = Options { pace: Pace { threads, live: None }, record, ..Options::default() };
        let begin = move || match setup {
            Some(setup) => {
                let mut scenario = setup.load()?;
                duration.map_or(Ok(()), |length| scenario.run_on(Tick(0), length))?;
                study::Simulation::start(scenario, options)
            }
            None => {
                let mut saved = Saved::open(&checkpoint.unwrap_or_default(), &Kinds::default())?;
                // One that is at its end can still be stepped.
                saved
                    .run_on(duration)
                    .or_else(|problem| if duration.is_some() { Err(problem) } else { Ok(()) })?;
                study::Simulation::resume(saved, options)
            }
        };
        Ok(Self(Mutex::new(Some(wait_for(py, begin)?))))
    }

    /// Runs for `length`, a number of ticks, or to the end.
    fn step(&self, py: Python<'_>, length: &str, ticks: Option<u32>) -> PyResult<()> {
        let length: Option<Span> = request(length)?;
        let until = self.with(py, |simulation| {
            let ticks = length.map(|length| length.tick(simulation.town().clock).0).or(ticks);
            let refusal = match (ticks, simulation.stopped()) {
                (Some(_), Some(stop)) => Some(
                    Problem::new(format_args!("it has stopped on {stop}"))
                        .help("step only while `stopped` is None"),
                ),
                (Some(0), _) if length.is_some_and(|length| !length.0.is_zero()) => Some(
                    Problem::new("this step is shorter than a tick").help("lengthen it, or give `ticks=1`"),
                ),
                _ => None,
            };
            refusal.map_or(Ok(()), Err)?;
            Ok(ticks.map_or(simulation.scenario().end(), |ticks| simulation.now().after(ticks)))
        })?;
        while !self.with(py, |simulation| simulation.advance(until))? {
            py.check_signals()?;
        }
        Ok(())
    }

    fn state(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |simulation| {
            let (seconds, notes) =
                (simulation.town().seconds(simulation.now()), simulation.scenario().notes());
            answer(&json!({ "seconds": seconds, "stopped": simulation.stopped(), "notes": notes }))
        })
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |simulation| {
            let roster = &simulation.town().roster;
            Ok(roster.agents().map(|(id, _)| roster.name(id).to_string()).collect())
        })
    }

    fn figures(&self, py: Python<'_>) -> PyResult<Vec<(String, f64)>> {
        self.with(py, |simulation| {
            let town = simulation.town().clone();
            Ok(town.measures.names.iter().cloned().zip(town.read(simulation.world())?.values).collect())
        })
    }

    fn summary(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |simulation| answer(&simulation.summary()?))
    }

    fn npc(&self, py: Python<'_>, name: &str) -> PyResult<String> {
        self.with(py, |simulation| answer(&simulation.portrait(name)?))
    }

    fn intervene(&self, py: Python<'_>, change: &str) -> PyResult<()> {
        let change: Change = request(change)?;
        self.with(py, |simulation| simulation.intervene(change.into()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |simulation| simulation.save(&path))
    }

    fn flush(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, study::Simulation::flush)
    }

    fn finish(&self, py: Python<'_>, is_interrupted: bool) -> PyResult<String> {
        let taken = py.detach(|| self.0.lock().take());
        wait_for(py, move || {
            answer(&taken.ok_or_else(finished)?.finish(is_interrupted, |_, _| Ok(()))?.summary)
        })
    }
}
