//! Users' files in, a checked world out.
//!
//! ```
//! use townsfolk_runtime::{Host, World};
//! use townsfolk_scenario::{Kinds, Override, Scenario, Source};
//!
//! let smaller = Override::new("npcs", 50);
//! let scenario = Scenario::load(Source::find("town")?, &[smaller], &Kinds::default())?;
//! let mut world = World::new(scenario.plan()?, Host::Lockstep { threads: 1 })?;
//! world.run_until(scenario.end())?;
//! assert!(world.tally()?.get("conversations.completed") > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builtin;
mod changes;
mod document;
mod events;
mod faults;
mod generated;
mod ground;
mod improvised;
mod include;
mod invariants;
mod keys;
mod kinds;
mod language;
mod measures;
mod names;
mod newcomers;
mod odd;
mod overrides;
mod past;
mod people;
mod placement;
mod problem;
mod readers;
mod roster;
mod rulebook;
mod scenario;
mod schema;
mod setting;
mod sheets;
mod society;
mod source;
mod succession;
mod town;

pub use builtin::{BUILTINS, Builtin};
pub use changes::{Change, Intervention};
pub use keys::draw::Draw;
pub use keys::values::{Chance, Distance, Span, Weight};
pub use kinds::{Birth, Kind, Kinds, NoKeys};
pub use measures::{Measures, Readings, Zones};
pub use newcomers::Arrival;
pub use overrides::Override;
pub use problem::Problem;
pub use readers::data::DataFile;
pub use readers::genesis::GenesisMap;
pub use readers::map::{MapFile, Mark};
pub use readers::named_graph::NamedGraph;
pub use roster::Roster;
pub use rulebook::{Finale, Playable};
pub use scenario::Scenario;
pub use society::{DEFAULT_LINES, Spoken};
pub use source::Source;
pub use succession::Edits;
pub use toml;
pub use town::{NamedEvent, Town};
