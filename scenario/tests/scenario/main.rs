//! Scenarios from text to the end of a run.

mod builtins;
mod casts;
mod desk;
mod events;
mod genesis;
mod graphs;
mod kinds;
mod populations;
mod refusals;
mod society;
mod traces;
