//! The NPC against its two papers, and its protocol against bad post.

mod choice;
mod deeds;
mod meeting;
mod memory;
mod protocol;
mod social;
mod ties;
mod topics;
