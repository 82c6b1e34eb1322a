//! How a scenario is run, and where it is recorded.

use std::path::PathBuf;

use townsfolk_runtime::Plan;
use townsfolk_scenario::Problem;

use crate::{Pace, Share};

/// Where and how a run is recorded.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The folder, which must be new or empty. By default a new one under `runs`.
    pub folder: Option<PathBuf>,
    /// Whether each table has a copy as CSV.
    pub csv: bool,
}

/// How a scenario is run. None of this changes a lockstep run's digest.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Its host.
    pub pace: Pace,
    /// The processes that this one leads, if it is not alone.
    pub share: Option<Share>,
    /// Its record, if it has one.
    pub record: Option<Recording>,
    /// Whether it ends with an account for a person.
    pub narrate: bool,
    /// Whether tellings and actions are said [aloud](crate::Simulation::take_aloud).
    pub log: bool,
    /// Whether every conversation is, and is recorded however large the run.
    pub transcript: bool,
    /// Whether the reasons of the NPCs in the key `explain` are.
    pub explain: bool,
    /// Whether the [series](crate::Simulation::series) is kept in memory.
    pub series: bool,
    /// Whether the summary goes without its `comparison`.
    pub bare: bool,
    /// Whether every row is left in the world for the caller, in place of being read here.
    pub unread: bool,
    /// Asks more of a plan, such as rows that the caller then takes from the [world](crate::Simulation::world). It does not go with `share`.
    pub also: Option<fn(&mut Plan)>,
}

impl Recording {
    /// Refuses a folder that holds anything.
    pub fn check(&self) -> Result<(), Problem> {
        let is_taken =
            |out: &&PathBuf| out.read_dir().map_or(out.exists(), |mut entries| entries.next().is_some());
        self.folder.as_ref().filter(is_taken).map_or(Ok(()), |out| {
            let problem =
                Problem::new(format_args!("{} is taken, and a run never replaces another", out.display()));
            Err(problem.from("--out").help("name a new or an empty folder"))
        })
    }
}
