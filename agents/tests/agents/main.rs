//! The NPC against Saldanha's thesis, and its protocol against bad post.

mod choice;
mod meeting;
mod memory;
mod protocol;
