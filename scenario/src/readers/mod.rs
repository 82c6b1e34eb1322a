//! Readers of the files that are not scenarios, one for each format.

pub mod cast;
pub mod data;
mod edge_list;
pub mod genesis;
mod gml;
pub mod graph;
mod graphml;
pub mod map;
pub mod named_graph;
mod table;
pub mod trace;
mod trace_columns;
