//! The command line, as a script meets it.

mod authoring;
mod bad_input;
mod maps;
mod own_kind;
mod rules;
mod running;
mod shell;
#[cfg(unix)]
mod signals;
