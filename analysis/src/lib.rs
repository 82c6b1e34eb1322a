//! What a run leaves behind: its [`Summary`], its [`Record`] on disk, and a [`Chronicle`] for people.

mod chronicle;
mod comparison;
mod friendships;
mod narration;
mod record;
mod summary;
mod tables;
mod ties;
mod transcript;

pub use chronicle::{Chronicle, sentence};
pub use comparison::{Cohort, Comparison};
pub use friendships::Friendships;
pub use record::{Record, RecordError};
pub use summary::{Conversations, FactCounts, Summary, Tellings};
pub use ties::ties;
pub use transcript::Transcript;
