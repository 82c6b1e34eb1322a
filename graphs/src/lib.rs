//! Undirected graphs: their communities, their statistics, and generators of the usual kinds. This crate
//! knows nothing of actors, and gives the same result for the same seed on every machine.
//!
//! ```
//! use townsfolk_graphs::{Graph, Partition};
//!
//! let two_triangles = Graph::new(6, [[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3], [2, 3]]);
//! let found = Partition::of(&two_triangles, 1.0);
//! assert_eq!(found.sizes, [3, 3]);
//! assert!((found.modularity - 5.0 / 14.0).abs() < 1e-12);
//! ```

mod agreement;
pub mod generate;
mod graph;
mod layout;
mod leiden;
mod lineage;
mod null;
mod partition;
mod shape;

pub use agreement::Agreement;
pub use graph::Graph;
pub use layout::lay_out;
pub use lineage::{Fate, Lineages, Turn};
pub use null::{Null, rewired};
pub use partition::Partition;
pub use shape::Shape;

/// The generator behind every chance. Its stream never changes.
type Rng = rand_pcg::Pcg32;
