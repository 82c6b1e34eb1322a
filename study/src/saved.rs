//! A checkpoint, opened with its scenario.

use std::path::Path;

use townsfolk_runtime::Checkpoint;
use townsfolk_scenario::{Intervention, Kinds, Problem, Scenario, Span};

use crate::Error;

/// A world that can be [resumed](crate::Simulation::resume).
pub struct Saved {
    /// What it goes on by. Its end is that of the run which was saved, even if that is past.
    pub scenario: Scenario,
    pub(crate) checkpoint: Checkpoint,
    /// How many of the scenario's changes have been made.
    pub(crate) made: usize,
    origin: String,
}

impl Saved {
    /// Opens a checkpoint, or the one in a run's folder.
    pub fn open(path: &Path, kinds: &Kinds) -> Result<Self, Error> {
        let checkpoint =
            Checkpoint::open(&if path.is_dir() { path.join("checkpoint") } else { path.to_owned() })?;
        Self::of(checkpoint, path.display().to_string(), kinds)
    }

    /// Opens what [`crate::Simulation::to_bytes`] has given.
    pub fn from_bytes(bytes: Vec<u8>, kinds: &Kinds) -> Result<Self, Error> {
        Self::of(Checkpoint::from_bytes("the save", bytes)?, "the save".into(), kinds)
    }

    fn of(checkpoint: Checkpoint, origin: String, kinds: &Kinds) -> Result<Self, Error> {
        let (scenario, made) = Scenario::restore(checkpoint.scenario(), kinds)
            .map_err(|problem| problem.help("resume it with the program that saved it"))?;
        Ok(Self { scenario, checkpoint, made, origin })
    }

    /// Makes it run for `length`, or else on to the end of its scenario.
    pub fn run_on(&mut self, length: Option<Span>) -> Result<(), Problem> {
        let saved = self.checkpoint.tick();
        match (length, self.scenario.end_after(saved)) {
            (Some(length), _) => return self.scenario.run_on(saved, length),
            (None, Some(end)) => self.scenario.end_at(end),
            (None, None) => {
                let problem = Problem::new(format_args!(
                    "this run reached its end at {}",
                    Span(self.scenario.town().clock.time(saved))
                ));
                return Err(problem
                    .from(&self.origin)
                    .help("say how much longer it should go, as in `--for 10m`"));
            }
        }
        Ok(())
    }

    /// Has a change made as soon as it goes on.
    pub fn intervene(&mut self, intervention: Intervention) -> Result<(), Problem> {
        if !intervention.is_empty() {
            self.scenario = self.scenario.changed(self.checkpoint.tick(), intervention)?;
        }
        Ok(())
    }
}
