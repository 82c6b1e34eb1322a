//! What a run leaves behind: its [`Summary`], its [`Record`] on disk, and a [`Chronicle`] for people.

mod chronicle;
mod narration;
mod record;
mod summary;
mod tables;

pub use chronicle::{Chronicle, sentence};
pub use record::{Record, RecordError};
pub use summary::{Conversations, FactCounts, Summary, Tellings};
