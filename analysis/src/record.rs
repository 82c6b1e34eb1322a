//! A run's folder. A file has `.partial` after its name until it is whole, and `summary.json` comes last.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use crossbeam_channel::{Sender, bounded};
use townsfolk_agents::Telling;
use townsfolk_runtime::Row;
use townsfolk_scenario::Scenario;

use crate::Summary;
use crate::tables::Sheet;

/// Batches that may wait for the disk before the run waits too.
const QUEUE: usize = 8;

/// A file of the record could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct RecordError {
    path: PathBuf,
    source: io::Error,
}

/// Writes a run's folder as the run goes, on a thread of its own.
pub struct Record {
    folder: PathBuf,
    queue: Sender<Vec<Row<Telling>>>,
    writer: Option<JoinHandle<Result<(), RecordError>>>,
}

fn write_whole(path: &Path, write: impl FnOnce(File) -> io::Result<()>) -> Result<(), RecordError> {
    let partial = path.with_added_extension("partial");
    let written = File::create(&partial).and_then(write).and_then(|()| fs::rename(&partial, path));
    written.map_err(|source| RecordError { path: path.to_owned(), source })
}

fn write_sheet(path: &Path, fill: impl FnOnce(&mut Sheet) -> io::Result<()>) -> Result<(), RecordError> {
    write_whole(path, |file| {
        let mut sheet = Sheet::new(file);
        fill(&mut sheet).and_then(|()| sheet.close())
    })
}

impl Record {
    /// Makes a folder under `parent` that no run has had, named for the scenario and the time in UTC.
    pub fn new_folder(parent: &Path, scenario: &Scenario) -> Result<PathBuf, RecordError> {
        let name: String =
            scenario.name().chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let stem =
            format!("{}-{}", name.trim_start_matches('-'), jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let mut attempt = 1;
        loop {
            let path = parent.join(if attempt == 1 { stem.clone() } else { format!("{stem}-{attempt}") });
            fs::create_dir_all(parent).map_err(|source| RecordError { path: parent.to_owned(), source })?;
            match fs::create_dir(&path) {
                Ok(()) => return Ok(path),
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                Err(source) => return Err(RecordError { path, source }),
            }
        }
    }

    /// Begins a record in `folder`, which is made if it is not there.
    pub fn begin(folder: &Path, scenario: &Scenario) -> Result<Self, RecordError> {
        fs::create_dir_all(folder).map_err(|source| RecordError { path: folder.to_owned(), source })?;
        let (queue, batches) = bounded(QUEUE);
        let mut record = Self { folder: folder.to_owned(), queue, writer: None };
        record.add_file("scenario.toml", scenario.resolved())?;
        let (folder, town) = (folder.to_owned(), scenario.town().clone());
        write_sheet(&folder.join("npcs.csv"), |sheet| sheet.npcs(&town))?;
        record.writer = Some(std::thread::spawn(move || {
            write_sheet(&folder.join("tellings.csv"), |sheet| {
                sheet.tellings(batches.into_iter().flatten(), &town)
            })
        }));
        Ok(record)
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds rows to the log of tellings.
    pub fn add(&mut self, tellings: Vec<Row<Telling>>) -> Result<(), RecordError> {
        // The writer hangs up only when it has failed.
        if tellings.is_empty() || self.queue.send(tellings).is_ok() {
            Ok(())
        } else {
            join(self.writer.take())
        }
    }

    /// Adds a file to the folder.
    pub fn add_file(&self, name: &str, text: &str) -> Result<(), RecordError> {
        write_whole(&self.folder.join(name), |mut file| file.write_all(text.as_bytes()))
    }

    /// Waits for the tables, and writes the summary.
    pub fn finish(self, summary: &Summary) -> Result<(), RecordError> {
        let Self { folder, queue, writer } = self;
        drop(queue);
        join(writer)?;
        write_whole(&folder.join("summary.json"), |mut file| {
            writeln!(file, "{}", serde_json::to_string_pretty(summary)?)
        })
    }
}

fn join(writer: Option<JoinHandle<Result<(), RecordError>>>) -> Result<(), RecordError> {
    writer.map_or(Ok(()), |writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
