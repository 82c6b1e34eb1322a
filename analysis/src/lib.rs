//! What a run leaves behind: its [`Summary`], its [`Record`] on disk, and a [`Chronicle`] for people.

mod chronicle;
mod comparison;
mod conduct;
mod explanation;
mod friendships;
mod narration;
mod record;
mod standing;
mod summary;
mod tables;
mod ties;
mod transcript;

pub use chronicle::{Chronicle, sentence};
pub use comparison::{Cohort, Comparison};
pub use conduct::doing;
pub use explanation::explanation;
pub use friendships::Friendships;
pub use record::{Record, RecordError};
pub use standing::feelings;
pub use summary::{Conversations, FactCounts, ItemCounts, Summary, Tellings};
pub use ties::ties;
pub use transcript::Transcript;
