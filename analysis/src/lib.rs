//! What a run leaves behind, and what is made of that.
//!
//! While a world runs, a [`Record`] writes its folder, and a [`Chronicle`] keeps what is worth telling a person.
//! Afterwards a [`Folder`] opens that record for [`Communities`], [`Cascades`] and the [`report`].

mod cascades;
mod chronicle;
mod communities;
mod comparison;
mod conduct;
mod discrepancy;
mod explanation;
mod files;
mod folder;
mod friendships;
mod narration;
mod outcome;
mod portrait;
mod record;
pub mod report;
mod results;
mod standing;
mod strain;
mod summary;
mod table;
mod ties;
mod transcript;
pub mod words;

pub use cascades::{Account, Branch, Cascades, Detail, Figures, Hop, Overview, Provenance};
pub use chronicle::{Chronicle, sentence};
pub use communities::{Broker, Communities, Moment};
pub use comparison::{Cohort, Comparison};
pub use conduct::{describe, doing, plan_of};
pub use discrepancy::Discrepancy;
pub use explanation::{explanation, occasion, phrase, shift};
pub use files::{RecordError, write_json, write_private_json, write_text};
pub use folder::{Folder, Series};
pub use friendships::Friendships;
pub use outcome::{Estimate, Outcome};
pub use portrait::{Portrait, Regard, Remembered, Tied};
pub use record::manifest::Manifest;
pub use record::{Happenings, Record};
pub use results::{Point, Results, ResultsWriter};
pub use standing::feelings;
pub use strain::{Limit, Loss, Percentiles, Strain, Trial};
pub use summary::{Conversations, FactCounts, ItemCounts, Summary, Tellings};
pub use ties::{Held, ties};
pub use transcript::{Anthology, Scene, Transcript, script};

/// Why a run, or what is made of one, has failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// An input was refused.
    #[error(transparent)]
    Input(#[from] townsfolk_scenario::Problem),
    /// The world could not go on.
    #[error(transparent)]
    World(townsfolk_runtime::Error),
    /// A file could not be written.
    #[error(transparent)]
    Write(#[from] RecordError),
}

impl From<townsfolk_runtime::Error> for Error {
    fn from(error: townsfolk_runtime::Error) -> Self {
        match error {
            townsfolk_runtime::Error::Checkpoint { .. } => {
                Self::Input(townsfolk_scenario::Problem::new(error))
            }
            _ => Self::World(error),
        }
    }
}
