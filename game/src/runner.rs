//! A game on a thread of its own, which does jobs between ticks.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded, unbounded};

use crate::Game;
use crate::protocol::{Code, Refusal};

/// With no tick to do so, clients are told this often what commands have done.
const IDLE_BEAT: Duration = Duration::from_millis(100);

/// `None` ends the thread.
type Job = Option<Box<dyn FnOnce(&mut Game) + Send>>;

/// Hands jobs to a [`Runner`], from any thread.
#[derive(Clone)]
pub struct Remote {
    jobs: Sender<Job>,
    pulse: Arc<Pulse>,
}

/// What can be known of a game without waiting for its thread.
#[derive(Default)]
struct Pulse {
    tick: AtomicU32,
    has_failed: AtomicBool,
}

/// A game on a thread of its own. Dropping it joins that thread, and so the game's.
pub struct Runner {
    remote: Remote,
    halt: Arc<AtomicBool>,
    thread: Option<JoinHandle<Game>>,
}

fn ended() -> Refusal {
    Refusal::new(Code::Failed, "the world's thread has ended")
}

impl Remote {
    /// Has a job done between two ticks, after all that came before it, and returns at once.
    pub fn send(&self, job: impl FnOnce(&mut Game) + Send + 'static) -> Result<(), Refusal> {
        self.jobs.send(Some(Box::new(job))).map_err(|_| ended())
    }

    /// The same, and waits for what it gives.
    pub fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Game) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let (reply, answer) = bounded(1);
        self.send(move |game| drop(reply.send(job(game))))?;
        answer.recv().map_err(|_| ended())
    }

    /// The last tick that was run.
    pub fn tick(&self) -> u32 {
        self.pulse.tick.load(Ordering::Relaxed)
    }

    /// Whether the world can go on.
    pub fn is_sound(&self) -> bool {
        !self.pulse.has_failed.load(Ordering::Relaxed)
    }

    /// How many jobs wait.
    pub fn backlog(&self) -> usize {
        self.jobs.len()
    }
}

fn run(mut game: Game, jobs: &Receiver<Job>, pulse: &Pulse, keeps_time: bool) -> Game {
    let mut last = Instant::now();
    loop {
        pulse.tick.store(game.tick(), Ordering::Relaxed);
        pulse.has_failed.store(game.time.has_failed, Ordering::Relaxed);
        let beat = game.next_beat().filter(|_| keeps_time);
        let due = last + beat.map_or(IDLE_BEAT, |beat| beat.min(IDLE_BEAT));
        let first = match jobs.recv_deadline(due) {
            Err(RecvTimeoutError::Disconnected) => return game,
            first => first.ok(),
        };
        // A world that is behind still answers all that has come, and a flood of jobs never stops its clock.
        let backlog = if Instant::now() >= due { jobs.len() } else { 0 };
        for job in first.into_iter().chain(jobs.try_iter().take(backlog)) {
            let Some(job) = job else { return game };
            job(&mut game);
        }
        let now = Instant::now();
        if now >= due || (beat.is_none() && keeps_time && game.is_running()) {
            let (elapsed, before) = (now - std::mem::replace(&mut last, now), game.tick());
            if keeps_time {
                game.autosave(elapsed);
            }
            if beat.is_some() {
                game.keep_time(elapsed);
            }
            if game.tick() == before && beat.is_none_or(|beat| beat > IDLE_BEAT) {
                game.refresh();
            }
        }
    }
}

impl Runner {
    /// If it `keeps_time`, the game follows the wall clock. Otherwise only jobs advance it.
    pub fn start(game: Game, keeps_time: bool) -> std::io::Result<Self> {
        let ((sender, jobs), halt, pulse) = (unbounded(), game.halt.clone(), Arc::<Pulse>::default());
        let remote = Remote { jobs: sender, pulse: pulse.clone() };
        let thread = std::thread::Builder::new()
            .name("townsfolk game".into())
            .spawn(move || run(game, &jobs, &pulse, keeps_time))?;
        Ok(Self { remote, halt, thread: Some(thread) })
    }

    /// What hands it jobs.
    pub fn remote(&self) -> &Remote {
        &self.remote
    }

    /// Whether a job has panicked, and ended its thread.
    pub fn has_died(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    fn join(&mut self) -> Option<Game> {
        self.halt.store(true, Ordering::Relaxed);
        drop(self.remote.jobs.send(None));
        let game = self.thread.take()?.join().ok();
        self.halt.store(false, Ordering::Relaxed);
        game
    }

    /// Does the jobs that wait, cutting any long step short, and gives the game back unless a job has panicked.
    pub fn stop(mut self) -> Option<Game> {
        self.join()
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.join();
    }
}
