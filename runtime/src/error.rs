//! What can go wrong in a world.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{NpcId, Tick};

/// Why a world could not start, go on or be saved.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An agent panicked, or broke an invariant. The world's results are not to be trusted, and it runs no further.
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
    /// A process of a cluster did not come, did not agree, failed or was lost.
    #[error("{0}")]
    Cluster(String),
    /// The world as a whole broke an invariant.
    #[error("an invariant is broken at tick {}: {what}", tick.0)]
    Breach {
        /// When it was found.
        tick: Tick,
        /// Which, and how.
        what: String,
    },
}

/// A panic that was caught in an agent, or a breach that its [check](crate::Agent::check) has found.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
#[error(
    "{kind} {} {} at tick {} while handling {input}: {message}",
    agent.index(),
    if *is_breach { "broke an invariant" } else { "panicked" },
    tick.0
)]
pub struct Panic {
    /// Which agent.
    pub agent: NpcId,
    /// The name of its kind.
    pub kind: String,
    /// When.
    pub tick: Tick,
    /// What it was handling.
    pub input: String,
    /// What the panic or the check said.
    pub message: String,
    /// Whether it was the check.
    pub is_breach: bool,
}
