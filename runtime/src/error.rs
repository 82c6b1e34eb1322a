//! What can go wrong in a world.

use std::path::PathBuf;

use crate::{NpcId, Tick};

/// Why a world could not start, go on or be saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An agent panicked. The world's results are not to be trusted, and it runs no further.
    #[error(transparent)]
    Panic(#[from] Panic),
    /// A file is not a checkpoint that this world can go on from.
    #[error("{}: {problem}", path.display())]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and what to do.
        problem: String,
    },
    /// A checkpoint could not be written. Whatever the file held before is still there.
    #[error("cannot write {}: {source}", path.display())]
    Save {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// Serialised state could not be read back.
    #[error(
        "the stored state of `{what}` does not read back ({source}); it must deserialise as it serialises"
    )]
    State {
        /// The kind of agent, or the part of the world.
        what: &'static str,
        /// What the decoder said.
        source: postcard::Error,
    },
    /// A kind has used up its ids.
    #[error("over {} agents of one kind were spawned", NpcId::LIMIT)]
    OutOfIds,
    /// The host's threads could not be started, or one of them died.
    #[error("a thread of the host failed: {0}")]
    Thread(String),
}

/// A panic that was caught in an agent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind} {} panicked at tick {} while handling {input}: {message}", agent.index(), tick.0)]
pub struct Panic {
    /// Which agent.
    pub agent: NpcId,
    /// The name of its kind.
    pub kind: &'static str,
    /// When.
    pub tick: Tick,
    /// What it was handling.
    pub input: &'static str,
    /// The panic's message.
    pub message: String,
}
