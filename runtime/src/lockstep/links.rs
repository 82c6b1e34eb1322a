//! One worker's channels to all the others, for one kind of batch.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded};

use crate::Error;
use crate::arbiters::died;

/// How long to keep looking for a batch before sleeping. Waking a thread takes as long as the
/// tick of a small town, and the other workers are seldom far behind.
const PATIENCE: Duration = Duration::from_millis(1);

pub(super) struct Links<T> {
    /// By worker, with `None` for this one.
    peers: Vec<Option<(Sender<T>, Receiver<T>)>>,
}

impl<T: Default> Links<T> {
    /// The links of each of `workers`.
    pub fn mesh(workers: usize) -> Vec<Self> {
        let mut mesh: Vec<Self> =
            (0..workers).map(|_| Self { peers: (0..workers).map(|_| None).collect() }).collect();
        for a in 0..workers {
            for b in 0..a {
                // A worker can be one exchange ahead of another, and no more.
                let ((to_b, from_a), (to_a, from_b)) = (bounded(2), bounded(2));
                mesh[a].peers[b] = Some((to_b, from_b));
                mesh[b].peers[a] = Some((to_a, from_a));
            }
        }
        mesh
    }

    /// Sends `batches[i]` to worker `i`, and puts the batch from that worker in its place. Emptied
    /// batches go back at the next exchange, so their buffers are never freed.
    pub fn swap(&self, batches: &mut [T]) -> Result<(), Error> {
        for (batch, peer) in batches.iter_mut().zip(&self.peers) {
            if let Some((to, _)) = peer {
                to.send(std::mem::take(batch)).map_err(|_| died())?;
            }
        }
        for (batch, peer) in batches.iter_mut().zip(&self.peers) {
            if let Some((_, from)) = peer {
                *batch = receive(from).ok_or_else(died)?;
            }
        }
        Ok(())
    }
}

fn receive<T>(from: &Receiver<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        for _ in 0..64 {
            match from.try_recv() {
                Err(TryRecvError::Empty) => std::hint::spin_loop(),
                received => return received.ok(),
            }
        }
        std::thread::yield_now();
    }
    from.recv().ok()
}
