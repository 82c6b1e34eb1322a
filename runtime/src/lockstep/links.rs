//! One worker's links to all the others, for one kind of batch.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};

use super::batches::Batch;
use crate::arbiters::died;
use crate::cluster::Lane;
use crate::outbox::Harvest;
use crate::plan::Blueprint;
use crate::{Cluster, Error};

/// How long to keep looking for a batch before sleeping. Waking a thread takes as long as the
/// tick of a small town, and the other workers are seldom far behind.
const PATIENCE: Duration = Duration::from_millis(1);

enum Link<T> {
    Own,
    Near(Sender<T>, Receiver<T>),
    /// To a worker of another process.
    Far(Lane),
}

pub(super) struct Links<T> {
    /// By worker.
    peers: Vec<Link<T>>,
    cluster: Option<Cluster>,
}

impl<T: Batch> Links<T> {
    /// The links of each of this process's workers, of which every process has `threads`.
    pub fn mesh(threads: usize, cluster: Option<&Cluster>) -> Vec<Self> {
        let (rank, processes) = cluster.map_or((0, 1), |cluster| (cluster.rank(), cluster.processes()));
        let link = |own: usize, other: usize| match cluster.filter(|_| other / threads != rank) {
            Some(cluster) => Link::Far(cluster.lane(other / threads, Some([own, other % threads]))),
            None => Link::Own,
        };
        let links = |own| Self {
            peers: (0..threads * processes).map(|other| link(own, other)).collect(),
            cluster: cluster.cloned(),
        };
        let mut mesh: Vec<Self> = (0..threads).map(links).collect();
        for a in 0..threads {
            for b in 0..a {
                // A worker can be one exchange ahead of another, and no more.
                let ((to_b, from_a), (to_a, from_b)) = (bounded(2), bounded(2));
                mesh[a].peers[rank * threads + b] = Link::Near(to_b, from_b);
                mesh[b].peers[rank * threads + a] = Link::Near(to_a, from_a);
            }
        }
        mesh
    }

    /// Sends `batches[i]` to worker `i`, and puts the batch from that worker in its place. Emptied
    /// batches go back at the next exchange, so within a process their buffers are never freed.
    pub fn swap(&self, batches: &mut [T], blueprint: &Blueprint, harvest: &mut Harvest) -> Result<(), Error> {
        for (batch, peer) in batches.iter_mut().zip(&self.peers) {
            match peer {
                Link::Own => {}
                Link::Near(to, _) => to.send(std::mem::take(batch)).map_err(|_| died())?,
                Link::Far(lane) => {
                    let mut bytes = Vec::new();
                    batch.pack(blueprint, &mut bytes);
                    harvest.traffic += bytes.len() as u64;
                    lane.send(bytes);
                }
            }
        }
        batches.iter_mut().zip(&self.peers).try_for_each(|(batch, peer)| match peer {
            Link::Own => Ok(()),
            Link::Near(_, from) => self.receive(from).map(|received| *batch = received),
            Link::Far(lane) => batch.unpack(blueprint, &mut &lane.receive()?[..]),
        })
    }

    fn receive(&self, from: &Receiver<T>) -> Result<T, Error> {
        let start = Instant::now();
        while start.elapsed() < PATIENCE {
            for _ in 0..64 {
                match from.try_recv() {
                    Err(TryRecvError::Empty) => std::hint::spin_loop(),
                    received => return received.map_err(|_| died()),
                }
            }
            std::thread::yield_now();
        }
        self.cluster
            .as_ref()
            .map_or_else(|| from.recv().map_err(|_| died()), |cluster| cluster.wait_for(from))
    }
}
