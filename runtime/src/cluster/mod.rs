//! The cluster host: lockstep, with the batches carried between processes by timely dataflow.
//!
//! Process 0 leads. It alone has a [`World`](crate::World), and asks the others for whatever is asked of that. In
//! a tick there is no leader: each worker sends its batches straight to every other.

mod courier;
mod follower;
mod greeting;
mod leader;
mod line;
mod meeting;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use crossbeam_channel::{Receiver, select_biased};

use self::courier::{Courier, Ending, Packet, Threads};
pub(crate) use self::leader::Leader;
pub use self::meeting::{Lobby, Meeting};
use crate::Error;
use crate::arbiters::died;

/// Processes that have [met](Meeting). When the last clone is dropped, the others are told that it is over.
#[derive(Clone)]
pub struct Cluster(Arc<Courier>);

impl std::fmt::Debug for Cluster {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "process {} of {}", self.rank(), self.processes())
    }
}

/// A way to one thread of another process, and back. It keeps its order.
pub(crate) struct Lane {
    cluster: Cluster,
    process: usize,
    threads: Threads,
    inbox: Receiver<Vec<u8>>,
}

impl Lane {
    pub fn send(&self, bytes: Vec<u8>) {
        let from = (self.cluster.rank(), self.threads.map(|[own, other]| [other, own]));
        self.cluster.0.send(self.process, Packet::Batch(from, bytes.into()));
    }

    pub fn receive(&self) -> Result<Vec<u8>, Error> {
        self.cluster.wait_for(&self.inbox)
    }
}

impl Cluster {
    /// The most processes in one.
    pub const MAX_PROCESSES: usize = 256;

    /// The number of this process, from 0.
    pub fn rank(&self) -> usize {
        self.0.rank
    }

    /// How many there are.
    pub fn processes(&self) -> usize {
        self.0.processes
    }

    /// `threads` has this process's and the other's. With none it is the lane of the leader's requests.
    pub(crate) fn lane(&self, process: usize, threads: Threads) -> Lane {
        Lane { cluster: self.clone(), process, threads, inbox: self.0.inbox((process, threads)) }
    }

    /// Waits on a channel for as long as the cluster lasts.
    pub(crate) fn wait_for<T>(&self, channel: &Receiver<T>) -> Result<T, Error> {
        select_biased! {
            recv(channel) -> received => received.map_err(|_| died()),
            recv(self.0.over) -> _ => Err(Error::Cluster(match self.0.ending() {
                Some(Ending::Failed(why)) => why,
                _ => "the cluster has ended".into(),
            })),
        }
    }

    /// Runs `job`, and ends the cluster if that fails in this process alone. An agent's panic is known to all.
    pub(crate) fn guard<T>(&self, job: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let fail = |why: &dyn std::fmt::Display| {
            self.0.end(Ending::Failed(format!("process {}: {why}", self.rank())))
        };
        let outcome = catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
            fail(&"it has panicked outside any agent");
            resume_unwind(payload)
        });
        outcome.inspect_err(|error| {
            if !matches!(error, Error::Panic(_)) {
                fail(error);
            }
        })
    }
}
