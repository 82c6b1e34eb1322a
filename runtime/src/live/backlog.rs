//! Knows whether actors have messages yet to handle, so that the clock can wait for them.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use tokio::sync::Notify;

/// Stands for unfinished work until it is dropped. A batch of messages shares one.
pub(crate) struct Ticket {
    backlog: Arc<Backlog>,
    pub parity: bool,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let Backlog { counts, emptied, .. } = &*self.backlog;
        if counts.fetch_sub(unit(self.parity), SeqCst) & mask(self.parity) == unit(self.parity) {
            emptied.notify_one();
        }
    }
}

fn unit(parity: bool) -> u64 {
    if parity { 1 << 32 } else { 1 }
}

fn mask(parity: bool) -> u64 {
    unit(parity) * u64::from(u32::MAX)
}

/// Tickets are counted by the parity of the step in which they were issued. The clock waits only
/// for the older count, which must run out even if agents write to each other without end.
#[derive(Default)]
pub(crate) struct Backlog {
    /// Both counts in one word, so that both can be seen to be 0 at one moment.
    counts: AtomicU64,
    parity: AtomicBool,
    emptied: Notify,
}

impl Backlog {
    /// A ticket that the next step need not wait for.
    pub fn current(self: &Arc<Self>) -> Arc<Ticket> {
        self.issue(self.parity.load(SeqCst))
    }

    /// A ticket that the next step waits for.
    pub fn older(self: &Arc<Self>) -> Arc<Ticket> {
        self.issue(!self.parity.load(SeqCst))
    }

    fn issue(self: &Arc<Self>, parity: bool) -> Arc<Ticket> {
        self.counts.fetch_add(unit(parity), SeqCst);
        Arc::new(Ticket { backlog: self.clone(), parity })
    }

    /// Makes the current tickets the older ones.
    pub fn turn(&self) {
        self.parity.fetch_not(SeqCst);
    }

    pub fn is_empty(&self) -> bool {
        self.counts.load(SeqCst) == 0
    }

    pub async fn older_drained(&self) {
        self.wait(mask(!self.parity.load(SeqCst))).await;
    }

    pub async fn drained(&self) {
        self.wait(u64::MAX).await;
    }

    async fn wait(&self, mask: u64) {
        while self.counts.load(SeqCst) & mask != 0 {
            self.emptied.notified().await;
        }
    }
}
