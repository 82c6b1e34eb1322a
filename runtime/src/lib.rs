//! The [`Agent`] contract and the hosts that run it. This crate knows nothing of gossip.
//!
//! An agent is a state machine with no clock, thread or view of any other. A [`Plan`] says which
//! agents a world starts with, and a [`World`] runs them on either [`Host`].
//!
//! ```
//! use std::time::Duration;
//! use serde::{Deserialize, Serialize};
//! use townsfolk_runtime::*;
//!
//! #[derive(Serialize, Deserialize)]
//! struct Greeter;
//!
//! impl Agent for Greeter {
//!     const KIND: &'static str = "greeter";
//!     type Letter = ();
//!     type Timer = ();
//!     type Rules = ();
//!
//!     fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
//!         match input {
//!             Input::Contacts(others) => others.iter().for_each(|other| cx.send(other.id, ())),
//!             Input::Letter { .. } => cx.count("greetings"),
//!             _ => {}
//!         }
//!     }
//! }
//!
//! let ground = Ground::Plane { space: Space::new(9.0, 9.0, false), radius: Length::new(2.0), crowd: 32 };
//! let mut plan = Plan::new(1, Clock::new(Duration::from_millis(100)), ground);
//! plan.add((), 3, |index, _, _| {
//!     let body = Body::at(Point::new(f64::from(index) * 1.5, 0.0));
//!     (Greeter, Some(body.subscribed(Subscription::entering())))
//! });
//! let mut world = World::new(plan, Host::Lockstep { threads: 2 })?;
//! world.run_until(Tick(10))?;
//! assert_eq!(world.tally()?.get("greetings"), 4);
//! # Ok::<(), Error>(())
//! ```

mod agent;
mod allocator;
mod arbiters;
mod audit;
mod broker;
mod checkpoint;
mod cluster;
mod context;
mod error;
mod faults;
mod host;
mod id;
mod intrusion;
mod kind;
mod layout;
mod live;
mod lockstep;
mod mind;
mod missive;
mod network;
mod outbox;
mod percepts;
mod piece;
mod plan;
mod rows;
mod slices;
mod solo;
mod tally;
mod time;
mod trace;
mod vitals;
mod wheel;
mod world;

pub use agent::{Agent, Contact, Input};
pub use allocator::Allocator;
pub use audit::Audit;
pub use checkpoint::Checkpoint;
pub use cluster::{Cluster, Lobby, Meeting};
pub use context::{Area, Context};
pub use error::{Error, Panic};
pub use faults::{Among, Faults, Harm, Strike};
pub use host::Host;
pub use id::{KindId, NpcId, Serial};
pub use kind::Newcomer;
pub use network::{Graph, Mixture, Network};
pub use piece::Digest;
pub use plan::{Ground, Plan, Rng};
pub use rows::Row;
pub use solo::Solo;
pub use tally::{Letters, Tally};
pub use time::{Clock, Tick};
pub use townsfolk_spatial::{
    Body, Filter, Gait, Length, Look, Mover, Order, Point, Pose, Report, Space, Subscription,
};
pub use townsfolk_spatial::{Cell, DeadEnd, Impasse, Junctions, Map, Route, Ways, prefetch};
pub use trace::Trace;
pub use vitals::{Vitals, Waits, Work};
pub use world::{Divergence, World};
