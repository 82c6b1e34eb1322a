//! What all the actors of a live world share.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use actix::ArbiterHandle;
use crossbeam_utils::CachePadded;

use super::backlog::Backlog;
use super::troupe::AnyTroupe;
use crate::layout::Layout;
use crate::outbox::Outbox;
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Error, NpcId, Tick};

pub(crate) struct Hall {
    pub blueprint: Arc<Blueprint>,
    /// By kind.
    pub troupes: Vec<Arc<dyn AnyTroupe>>,
    pub backlog: Arc<Backlog>,
    layout: Layout,
    /// Each thread has an outbox, so its lock is contended only when the world reaps.
    threads: Vec<(ArbiterHandle, CachePadded<Mutex<Outbox>>)>,
    now: AtomicU32,
    /// While the world is paused, a letter is parked when its turn comes.
    paused: AtomicBool,
}

/// Agents' panics are caught before they can poison a lock, and any other has ended the run.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Hall {
    pub fn new(blueprint: &Arc<Blueprint>, rows: &Rows, arbiters: Vec<ArbiterHandle>) -> Self {
        Self {
            blueprint: blueprint.clone(),
            troupes: blueprint.kinds.iter().map(|kind| kind.clone().troupe(arbiters.len())).collect(),
            backlog: Arc::default(),
            layout: Layout::new(blueprint, arbiters.len(), 1),
            threads: arbiters
                .into_iter()
                .map(|arbiter| (arbiter, Mutex::new(Outbox::new(rows.empty())).into()))
                .collect(),
            now: AtomicU32::new(0),
            paused: AtomicBool::new(true),
        }
    }

    pub fn threads(&self) -> usize {
        self.threads.len()
    }

    /// The thread of an agent, and its arbiter.
    pub fn place(&self, id: NpcId) -> (usize, &ArbiterHandle) {
        let thread = self.layout.shard(id);
        (thread, &self.threads[thread].0)
    }

    pub fn outbox(&self, thread: usize) -> MutexGuard<'_, Outbox> {
        lock(&self.threads[thread].1)
    }

    pub fn now(&self) -> Tick {
        Tick(self.now.load(SeqCst))
    }

    pub fn set_now(&self, now: Tick) {
        self.now.store(now.0, SeqCst);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.load(SeqCst)
    }

    pub fn pause(&self) {
        self.paused.store(true, SeqCst);
    }

    pub fn unpause(&self) {
        self.paused.store(false, SeqCst);
    }

    pub fn ensure_sound(&self) -> Result<(), Error> {
        let panic = (0..self.threads()).find_map(|thread| self.outbox(thread).panic.clone());
        panic.map_or(Ok(()), |panic| Err(panic.into()))
    }
}
