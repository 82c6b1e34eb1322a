//! Readers of the files that are not scenarios, one for each format.

pub mod cast;
pub mod genesis;
mod table;
pub mod trace;
mod trace_columns;
