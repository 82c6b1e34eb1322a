//! What crosses between the two languages: requests, answers, errors and Ctrl-C.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossbeam_channel::{RecvTimeoutError, unbounded};
use pyo3::create_exception;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use townsfolk_scenario::toml::Table;
use townsfolk_scenario::{Intervention, Kinds, Override, Problem, Scenario, Source};
use townsfolk_study::Error;

/// How often Ctrl-C is looked for, and how long work then has to stop.
const LOOK: Duration = Duration::from_millis(100);
const GRACE: Duration = Duration::from_secs(1);

create_exception!(townsfolk, InputError, PyValueError, "A scenario, a file or an argument was refused.");
create_exception!(townsfolk, RunError, PyRuntimeError, "A run could not go on, or could not be written.");

pub fn raise(error: impl Into<Error>) -> PyErr {
    match error.into() {
        Error::Input(problem) => {
            InputError::new_err(problem.to_string().trim_start_matches("error: ").to_owned())
        }
        other => RunError::new_err(other.to_string()),
    }
}

pub fn request<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    serde_json::from_str(json).map_err(|error| {
        let message = error.to_string();
        InputError::new_err(message.rsplit_once(" at line ").map_or(&*message, |(what, _)| what).to_owned())
    })
}

pub fn answer(value: &impl Serialize) -> Result<String, Error> {
    Ok(serde_json::to_string(value).map_err(Problem::new)?)
}

/// An answer with its `text`, which is how the command line prints it.
pub fn told(found: impl Serialize + std::fmt::Display) -> Result<String, Error> {
    answer(&serde_json::json!({ "text": found.to_string(), "data": found }))
}

/// What a worker tells the thread that waits for it.
enum News<T> {
    Progress(u64, u64),
    Done(Result<Option<T>, Error>),
}

/// Does `work` on threads of its own, and waits without the GIL. The work may tell how much it has done, and is
/// then told whether to go on. After Ctrl-C this waits a moment for it to stop, and else lets it finish unheeded.
pub fn track<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(&mut dyn FnMut(u64, u64) -> bool) -> Result<Option<T>, Error> + Send + 'static,
) -> PyResult<T> {
    // A pool that was shared between calls would hang in a process that `multiprocessing` has forked.
    let pool =
        rayon::ThreadPoolBuilder::new().build().map_err(|error| RunError::new_err(error.to_string()))?;
    let ((tell, news), is_wanted) = (unbounded(), Arc::new(AtomicBool::new(true)));
    let wanted = is_wanted.clone();
    std::thread::Builder::new().spawn(move || {
        let go_on =
            |done, all| tell.send(News::Progress(done, all)).is_ok() && wanted.load(Ordering::Relaxed);
        drop(tell.send(News::Done(pool.install(|| work(&mut { go_on })))));
    })?;
    loop {
        let heeded = match py.detach(|| news.recv_timeout(LOOK)) {
            Ok(News::Done(done)) => {
                return done.map_err(raise)?.ok_or_else(|| RunError::new_err("it was broken off"));
            }
            Ok(News::Progress(done, all)) => {
                progress.iter().try_for_each(|progress| progress.call1(py, (done, all)).map(drop))
            }
            Err(RecvTimeoutError::Timeout) => Ok(()),
            Err(RecvTimeoutError::Disconnected) => return Err(RunError::new_err("townsfolk has panicked")),
        };
        if let Err(raised) = heeded.and_then(|()| py.check_signals()) {
            is_wanted.store(false, Ordering::Relaxed);
            let deadline = Instant::now() + GRACE;
            py.detach(|| while news.recv_deadline(deadline).is_ok() {});
            return Err(raised);
        }
    }
}

/// The same for work that cannot pause.
pub fn wait_for<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    track(py, None, |_| work().map(Some))
}

fn overrides(set: Table) -> Vec<Override> {
    let one = |(key, value): (String, _)| Override::new(&key, value).from(format!("the key `{key}`"));
    set.into_iter().map(one).collect()
}

/// A scenario's file or name, or else its keys; and the keys that are set over it.
#[derive(Deserialize)]
pub struct Setup {
    path: Option<PathBuf>,
    keys: Option<Table>,
    set: Table,
}

impl Setup {
    pub fn parts(self) -> Result<(Source, Vec<Override>), Problem> {
        let written = || Ok(Source::text("scenario", self.keys.unwrap_or_default().to_string()));
        Ok((self.path.map_or_else(written, Source::find)?, overrides(self.set)))
    }

    pub fn load(self) -> Result<Scenario, Problem> {
        let (source, set) = self.parts()?;
        Scenario::load(source, &set, &Kinds::default())
    }
}

#[derive(Deserialize)]
pub struct Change {
    set: Table,
    remove: Vec<String>,
    plant: Option<Table>,
}

impl From<Change> for Intervention {
    fn from(Change { set, remove, plant }: Change) -> Self {
        Self { set: overrides(set), remove, plant }
    }
}
