//! A runtime in which every NPC is an actor with private memory, and news spreads by conversation.
//!
//! To run a scenario from Rust:
//!
//! ```
//! use townsfolk::scenario::{Kinds, Scenario, Source};
//! use townsfolk::study::{Options, Simulation};
//!
//! let scenario = Scenario::load(Source::find("lumberjack")?, &[], &Kinds::default())?;
//! let mut simulation = Simulation::start(scenario, Options::default())?;
//! simulation.run_to_end()?;
//! assert_eq!(simulation.world().tally()?.get("facts.felling.reached"), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! To add a kind of agent, implement [`runtime::Agent`] and [`scenario::Kind`] for it and give it to
//! [`main`], as `examples/crier.rs` does.

mod cli;

pub use cli::main;
pub use {townsfolk_agents as agents, townsfolk_analysis as analysis, townsfolk_graphs as graphs};
pub use {townsfolk_game as game, townsfolk_server as server};
pub use {townsfolk_runtime as runtime, townsfolk_scenario as scenario, townsfolk_study as study};

/// What a kind of agent is written with.
pub mod prelude {
    pub use townsfolk_agents::{Fact, Letter, Npc, Tags, looks};
    pub use townsfolk_runtime::{Agent, Area, Audit, Body, Contact, Context, Input, NpcId, Tally, Tick};
    pub use townsfolk_runtime::{Filter, Gait, Look, Order, Point, Subscription};
    pub use townsfolk_scenario::{
        Birth, Chance, Distance, Draw, Kind, Kinds, NoKeys, Problem, Span, Town, Weight,
    };
}
