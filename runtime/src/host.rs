//! The choice of host, and what a world needs of one.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::faults::Cut;
use crate::intrusion::Intrusion;
use crate::outbox::Harvest;
use crate::piece::{Piece, Sieve};
use crate::{Body, Error, KindId, NpcId, Point, Pose, Tally, Tick};

/// How a world's agents are run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// Mailboxes are served in batches, tick by tick. A run repeats exactly on any number of threads,
    /// and of processes if its plan is [shared](crate::Plan::share).
    Lockstep {
        /// How many threads. With one, the world runs on the caller's.
        threads: usize,
    },
    /// Every agent is an actix actor, and a letter arrives as soon as it can. No two runs are alike.
    Live {
        /// How many threads hold agents. The broker has one more.
        threads: usize,
        /// Simulated seconds for each real one; infinity runs as fast as the machine can. When the
        /// machine falls behind, the clock waits for it, and [`crate::World::lag`] says by how much.
        speed: f64,
    },
}

impl Host {
    /// The most threads that a host uses.
    pub const MAX_THREADS: usize = 128;

    /// `lockstep` or `live`.
    pub fn name(self) -> &'static str {
        if let Self::Lockstep { .. } = self { "lockstep" } else { "live" }
    }
}

/// The next index of each kind.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Numbering(pub Vec<u32>);

impl Numbering {
    pub fn next(&mut self, kind: KindId) -> Result<NpcId, Error> {
        Ok(NpcId::new(kind, self.take(kind, 1)?.start))
    }

    pub fn take(&mut self, kind: KindId, count: u32) -> Result<Range<u32>, Error> {
        let next = &mut self.0[kind.index()];
        let end = next.checked_add(count).filter(|&end| end <= NpcId::LIMIT).ok_or(Error::OutOfIds)?;
        Ok(std::mem::replace(next, end)..end)
    }
}

/// What holds in a world at one moment.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Census {
    pub tally: Tally,
    pub in_flight: u64,
}

impl Census {
    pub fn merge(&mut self, other: &Self) {
        self.tally.merge(&other.tally);
        self.in_flight += other.in_flight;
    }
}

/// Is shown the number of a thread, and an agent there with its rules.
type Look = dyn Fn(usize, NpcId, &dyn Any, &dyn Any) + Send + Sync;

/// A look at some agents of one kind, where they are.
#[derive(Clone)]
pub(crate) struct Inspection {
    pub kind: KindId,
    pub whom: Whom,
    pub look: Arc<Look>,
}

/// Some of the agents of a kind, by index.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Whom {
    Within(Range<u32>),
    Listed(Arc<[u32]>),
}

/// Picks bodies by their ids and positions.
pub(crate) type Wanted = Arc<dyn Fn(NpcId, Point) -> bool + Send + Sync>;

pub(crate) trait Engine: Send {
    /// Makes and starts the first agents.
    fn found(&mut self) -> Result<(), Error>;
    /// Takes in pieces, which come in order and are all of known kinds.
    fn restore(&mut self, pieces: Vec<Piece>) -> Result<(), Error>;
    /// Runs the ticks from `next` to `until`, or fewer if `deadline` passes, and
    /// returns the first tick that is not yet run.
    fn advance(&mut self, next: Tick, until: Tick, deadline: Option<Instant>) -> Result<Tick, Error>;
    /// Brings everything to rest, so that the calls below see one moment.
    fn settle(&mut self) -> Result<(), Error> {
        Ok(())
    }
    fn reap(&mut self) -> Result<Vec<Harvest>, Error>;
    fn census(&mut self, now: Tick) -> Result<Census, Error>;
    fn sift(&mut self, sieve: &mut Sieve) -> Result<(), Error>;
    fn inspect(&mut self, inspection: Inspection) -> Result<(), Error>;
    fn poses(&mut self, wanted: Wanted) -> Result<Vec<(NpcId, Pose)>, Error>;
    fn bodies(&mut self, ids: Vec<NpcId>) -> Result<Vec<(NpcId, Body)>, Error>;
    /// `now` is the last tick that was run.
    fn intrude(&mut self, now: Tick, intrusions: Vec<(NpcId, Intrusion)>) -> Result<(), Error>;
    fn numbering(&mut self) -> Result<Numbering, Error>;
    /// Gives out the next `count` indexes of a kind.
    fn number(&mut self, kind: KindId, count: u32) -> Result<Range<u32>, Error>;
    /// Tells any other processes of the cuts that hold from now on.
    fn cut(&mut self, _cuts: &[Cut]) -> Result<(), Error> {
        Ok(())
    }
    fn lag(&self) -> Duration {
        Duration::ZERO
    }
}
