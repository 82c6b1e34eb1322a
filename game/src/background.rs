//! A game that steps without blocking a frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crossbeam_channel::Receiver;

use crate::protocol::{Code, Message, Refusal, Request};
use crate::time::LONGEST_DEBT;
use crate::{Game, Runner};

/// The most commands that wait.
const BACKLOG: usize = 10_000;

/// A [`Game`] on a thread of its own. Only [`Background::with`] ever waits for it. Dropping it joins all its threads.
pub struct Background {
    runner: Runner,
    inbox: Receiver<Message>,
    /// The nanoseconds that have been handed in, and not yet taken up.
    owed: Arc<AtomicU64>,
}

impl Background {
    /// Moves a game to a new thread.
    pub fn start(game: Game) -> std::io::Result<Self> {
        Ok(Self { inbox: game.inbox.clone(), runner: Runner::start(game, false)?, owed: Arc::default() })
    }

    /// Has [`Game::advance`] done, and returns at once. If that fails, an `error` comes among the events.
    pub fn advance(&self, elapsed: Duration) -> Result<(), Refusal> {
        let (owed, nanos) = (self.owed.clone(), elapsed.min(LONGEST_DEBT).as_nanos() as u64);
        match nanos > 0 && self.owed.fetch_add(nanos, Ordering::Relaxed) == 0 {
            true => self.runner.remote().send(move |game| {
                drop(game.advance(Duration::from_nanos(owed.swap(0, Ordering::Relaxed)).min(LONGEST_DEBT)))
            }),
            false => Ok(()),
        }
    }

    /// Has a command done, and returns at once. Its `result` or `error` comes among the events.
    pub fn submit(&self, request: Request) -> Result<(), Refusal> {
        if self.runner.remote().backlog() >= BACKLOG {
            return Err(Refusal::new(
                Code::TooFrequent,
                format_args!("{BACKLOG} commands are waiting already"),
            ));
        }
        self.runner.remote().send(move |game| game.submit(request))
    }

    /// Takes the messages that have come so far.
    pub fn events(&self) -> impl Iterator<Item = Message> {
        self.inbox.try_iter()
    }

    /// Waits for all that it has been given, and then for `job`.
    pub fn with<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Game) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.runner.remote().ask(job)
    }
}
