//! An actix system on threads of its own, which are joined when it is dropped.

use std::thread::JoinHandle;

use actix::{Arbiter, ArbiterHandle, System};
use crossbeam_channel::bounded;

use crate::Error;

pub(crate) struct Arbiters {
    pub handles: Vec<ArbiterHandle>,
    system: System,
    thread: Option<JoinHandle<()>>,
}

impl Arbiters {
    pub fn start(count: usize) -> Result<Self, Error> {
        let (ready, started) = bounded(1);
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().build();
        // A system takes over the thread that runs it, so the caller's will not do.
        let thread = std::thread::Builder::new().name("townsfolk".into()).spawn(move || {
            let runner =
                System::with_tokio_rt(|| runtime().expect("a runtime without I/O needs no resources"));
            let arbiters: Vec<Arbiter> =
                (0..count).map_while(|_| Arbiter::try_with_tokio_rt(runtime).ok()).collect();
            let handles: Vec<ArbiterHandle> = arbiters.iter().map(Arbiter::handle).collect();
            if ready.send((System::current(), handles)).is_ok() {
                drop(runner.run());
            }
            for arbiter in arbiters {
                arbiter.stop();
                drop(arbiter.join());
            }
        });
        let thread = Some(thread.map_err(|error| Error::Thread(error.to_string()))?);
        let (system, handles) = started.recv().map_err(|_| died())?;
        let arbiters = Self { handles, system, thread };
        if arbiters.handles.len() < count {
            return Err(Error::Thread(format!("the system refused to start {count} threads; ask for fewer")));
        }
        Ok(arbiters)
    }
}

impl Drop for Arbiters {
    fn drop(&mut self) {
        self.system.stop();
        drop(self.thread.take().map(JoinHandle::join));
    }
}

pub(crate) fn died() -> Error {
    Error::Thread("it stopped before it had answered".into())
}
