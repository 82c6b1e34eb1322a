//! The contract on both hosts, and what only lockstep promises.

mod checkpoints;
mod conformance;
mod lockstep;
mod puppet;
mod repeatability;
