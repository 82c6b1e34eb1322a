//! `run.json`: what a folder is the record of, and whether it is whole.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// The version of the format of a run's folder.
pub(crate) const FORMAT: u32 = 1;

/// What repeats a run, beside its `scenario.toml`, and what its tables need to be read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format.
    pub format: u32,
    /// The release that wrote it.
    pub version: String,
    /// Whether every table is whole. It is false while the run goes, and stays so if that is killed or fails.
    pub complete: bool,
    /// The name of the scenario.
    pub scenario: String,
    /// The seed.
    pub seed: u64,
    /// `lockstep` or `live`.
    pub host: String,
    /// The length of a tick.
    pub tick_seconds: f64,
    /// The simulated time at which the record begins: 0, or that of the checkpoint which was resumed.
    pub from_seconds: f64,
    /// The simulated time up to which every table is written.
    pub to_seconds: f64,
    /// The times at which all ties were recorded.
    pub ties_at: Vec<f64>,
    /// The SHA-256 of `scenario.toml`.
    pub scenario_hash: String,
    /// The SHA-256 of each file of data that the scenario names.
    pub inputs: BTreeMap<String, String>,
    /// What people say of each event.
    pub events: IndexMap<String, String>,
    /// The scenario's own measures.
    pub measures: Vec<String>,
    /// The trait that the scenario compares by.
    pub compare: Option<String>,
    /// When each change was made, and what it was.
    pub changes: Vec<(f64, String)>,
    /// A few conversations, each as its speakers with their lines.
    pub dialogue: Vec<Vec<[String; 2]>>,
}
