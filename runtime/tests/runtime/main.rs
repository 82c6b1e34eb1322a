//! The contract on both hosts, and what only lockstep promises.

mod checkpoints;
mod cluster;
mod conformance;
mod faults;
mod lockstep;
mod puppet;
mod repeatability;
