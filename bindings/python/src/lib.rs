//! The module `townsfolk._native`. Requests come as JSON and answers go as JSON; the Python side gives them
//! names and types. No call holds the GIL while it works, and each looks for Ctrl-C ten times a second.

mod bridge;
mod inquiry;
mod simulation;
mod sweep;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: townsfolk_runtime::Allocator = townsfolk_runtime::Allocator;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::bridge::{InputError, RunError};
    #[pymodule_export]
    use super::inquiry::{ask, communities_of_graph, describe, open};
    #[pymodule_export]
    use super::simulation::Simulation;
    #[pymodule_export]
    use super::sweep::{sweep, what_if};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
