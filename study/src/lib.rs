//! Runs, sweeps, replays, what-ifs, stress tests and swarms. The command line and the Python package are both thin over this crate.
//!
//! ```
//! use townsfolk_scenario::{Intervention, Kinds, Scenario, Source};
//! use townsfolk_study::{Options, Simulation};
//!
//! let scenario = Scenario::load(Source::find("lumberjack")?, &[], &Kinds::default())?;
//! let mut simulation = Simulation::start(scenario, Options::default())?;
//! simulation.intervene(Intervention { remove: vec!["Teddy".into()], ..Intervention::default() })?;
//! simulation.run_to_end()?;
//! assert_eq!(simulation.summary()?.facts[0].1.reached, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod diff;
mod machine;
mod options;
mod readers;
mod replay;
mod reports;
mod saved;
mod sharing;
mod simulation;
mod stress;
mod swarm;
mod sweep;
mod timetable;
mod what_if;

pub use diff::{Contender, Diff};
pub use machine::Pace;
pub use options::{Options, Recording};
pub use replay::{Choices, Replay, Step, TieHistory};
pub use reports::{compare, write_report};
pub use saved::Saved;
pub use sharing::Share;
pub use simulation::{Finished, Simulation};
pub use stress::{Demands, Ramp};
pub use swarm::{Finding, Findings, Swarm};
pub use sweep::{Design, Observed, Sweep, Values};
pub use townsfolk_analysis::Error;
pub use what_if::WhatIf;
