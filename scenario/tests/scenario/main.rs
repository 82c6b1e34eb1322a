//! Scenarios from text to the end of a run.

mod builtins;
mod casts;
mod dealings;
mod desk;
mod events;
mod exchanges;
mod genesis;
mod gossip;
mod graphs;
mod hearsay;
mod includes;
mod kinds;
mod language;
mod library;
mod minds;
mod populations;
mod refusals;
mod reputation;
mod slips;
mod society;
mod traces;
