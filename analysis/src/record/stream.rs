//! A file that a thread of its own writes as batches come.

use std::io::Write;
use std::thread::JoinHandle;

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::RecordError;
use crate::files::Draft;
use crate::table::Table;

/// Batches that may wait for the disk before the run waits too.
const QUEUE: usize = 4;

type Done = Result<(), RecordError>;

pub(super) trait Output: Send + 'static {
    fn flush(&mut self) -> Done;
    fn finish(self) -> Done;
}

impl Output for Table {
    fn flush(&mut self) -> Done {
        self.flush()
    }

    fn finish(self) -> Done {
        self.finish()
    }
}

impl Output for Draft {
    fn flush(&mut self) -> Done {
        self.write(Write::flush)
    }

    fn finish(self) -> Done {
        self.keep()
    }
}

enum Job<O> {
    Add(Box<dyn FnOnce(&mut O) -> Done + Send>),
    /// Without this, a stream that is dropped leaves its file partial.
    Finish,
}

pub(super) struct Stream<O> {
    queue: Option<Sender<Job<O>>>,
    writer: Option<JoinHandle<Done>>,
}

impl<O: Output> Stream<O> {
    pub fn open(mut output: O) -> Self {
        let (queue, jobs) = bounded(QUEUE);
        let write = move || {
            for job in jobs {
                match job {
                    Job::Add(add) => add(&mut output)?,
                    Job::Finish => return output.finish(),
                }
            }
            Ok(())
        };
        Self { queue: Some(queue), writer: Some(std::thread::spawn(write)) }
    }

    fn send(&mut self, job: Job<O>) -> Done {
        // The writer hangs up only when it has failed.
        if self.queue.as_ref().is_some_and(|queue| queue.send(job).is_ok()) { Ok(()) } else { self.join() }
    }

    pub fn add(&mut self, add: impl FnOnce(&mut O) -> Done + Send + 'static) -> Done {
        self.send(Job::Add(Box::new(add)))
    }
}

/// What a record does to all its streams at once. Each is begun on all, and then awaited on all.
pub(super) trait AnyStream {
    fn flush(&mut self) -> Result<Receiver<()>, RecordError>;
    fn finish(&mut self) -> Done;
    fn join(&mut self) -> Done;
}

impl<O: Output> AnyStream for Stream<O> {
    fn flush(&mut self) -> Result<Receiver<()>, RecordError> {
        let (flushed, wait) = bounded(1);
        self.add(move |output| output.flush().map(|()| _ = flushed.send(()))).map(|()| wait)
    }

    fn finish(&mut self) -> Done {
        self.send(Job::Finish)
    }

    fn join(&mut self) -> Done {
        self.queue = None;
        let joined = self.writer.take().map(JoinHandle::join);
        joined.map_or(Ok(()), |joined| joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

impl<O> Drop for Stream<O> {
    fn drop(&mut self) {
        self.queue = None;
        drop(self.writer.take().map(JoinHandle::join));
    }
}
