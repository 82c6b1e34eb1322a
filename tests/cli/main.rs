//! The command line, as a script meets it.

mod authoring;
mod bad_input;
mod own_kind;
mod rules;
mod running;
mod shell;
#[cfg(unix)]
mod signals;
