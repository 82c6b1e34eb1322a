//! Bodies, their movement around walls, and who is near whom. This crate knows nothing of actors.
//!
//! A [`Space`] is cut into [`Strips`], and each [`Region`] holds the bodies of one strip. Nothing
//! that a region reports depends on how the space was cut, or on the order in which bodies came.
//!
//! ```
//! use townsfolk_spatial::*;
//!
//! let space = Space::new(20.0, 20.0, false);
//! let physics = Physics { space, radius: Length::new(2.0), crowd: 32, seed: 1, tick_seconds: 1.0, map: None };
//! let mut region = Region::new(physics, 1, 0);
//! region.insert(BodyId(0), Body::at(Point::new(5.0, 5.0)).subscribed(Subscription::all()));
//! region.insert(BodyId(1), Body::at(Point::new(6.0, 5.0)));
//!
//! region.step(0, |_, _| {});
//! let mut borders = [Border::default()];
//! region.export(&mut borders, |_, _| {});
//! region.import(&mut borders);
//! let mut met = Vec::new();
//! region.contacts(0, |id, others| met.push((id, others[0].id)));
//! assert_eq!(met, [(BodyId(0), BodyId(1))]);
//! ```

mod bodies;
mod body;
mod border;
mod cache;
mod contacts;
mod crowd;
mod grid;
pub mod hash;
mod junctions;
mod map;
mod motion;
mod mover;
mod point;
mod region;
mod space;
mod subscription;
mod walls;

pub use body::{Body, BodyId, Gait, Order, Pose};
pub use border::{Border, Strips};
pub use cache::prefetch;
pub use contacts::Neighbour;
pub use junctions::{DeadEnd, Junctions, Ways};
pub use map::{Cell, Impasse, Map, Route};
pub use mover::Mover;
pub use point::{Length, Point};
pub use region::{Physics, Region};
pub use space::Space;
pub use subscription::{Filter, Look, Report, Subscription};
