//! Counts the messages that actors have yet to handle, so that the clock can wait for them.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use tokio::sync::Notify;

/// Which of the two counts a message is in.
#[derive(Clone, Copy)]
pub(crate) struct Ticket(bool);

impl Ticket {
    fn unit(self) -> u64 {
        if self.0 { 1 << 32 } else { 1 }
    }

    fn mask(self) -> u64 {
        self.unit() * u64::from(u32::MAX)
    }
}

/// Messages are counted by the parity of the step in which they were sent. The clock waits only
/// for the older count, which must run out even if agents write to each other without end.
#[derive(Default)]
pub(crate) struct Backlog {
    /// Both counts in one word, so that both can be seen to be 0 at one moment.
    counts: AtomicU64,
    parity: AtomicBool,
    emptied: Notify,
}

impl Backlog {
    /// Counts a message that the next step need not wait for.
    pub fn current(&self) -> Ticket {
        self.issue(Ticket(self.parity.load(SeqCst)))
    }

    /// Counts a message that the next step waits for.
    pub fn older(&self) -> Ticket {
        self.issue(Ticket(!self.parity.load(SeqCst)))
    }

    fn issue(&self, ticket: Ticket) -> Ticket {
        self.counts.fetch_add(ticket.unit(), SeqCst);
        ticket
    }

    /// Uncounts a message. Whatever its handler sent must be counted first.
    pub fn handled(&self, ticket: Ticket) {
        if self.counts.fetch_sub(ticket.unit(), SeqCst) & ticket.mask() == ticket.unit() {
            self.emptied.notify_one();
        }
    }

    /// Makes the current messages the older ones.
    pub fn turn(&self) {
        self.parity.fetch_not(SeqCst);
    }

    pub fn is_empty(&self) -> bool {
        self.counts.load(SeqCst) == 0
    }

    pub async fn older_drained(&self) {
        self.wait(Ticket(!self.parity.load(SeqCst)).mask()).await;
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
