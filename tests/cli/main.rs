//! The command line, as a script meets it.

mod authoring;
mod bad_input;
mod breaches;
mod changes;
mod cluster;
mod formats;
mod inquiry;
mod maps;
mod own_kind;
mod record;
mod rules;
mod running;
#[path = "../support/served.rs"]
mod served;
mod server;
mod shell;
#[cfg(unix)]
mod signals;
mod stress;
mod study;
mod sweeps;
