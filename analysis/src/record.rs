//! A run's folder. A file has `.partial` after its name until it is whole, and `summary.json` comes last.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use crossbeam_channel::{IntoIter, Sender, bounded};
use townsfolk_agents::{Exchanged, Played, Progress, Remark, Telling};
use townsfolk_runtime::{Row, World};
use townsfolk_scenario::{Scenario, Town};

use crate::tables::Sheet;
use crate::ties::write_graphml;
use crate::{Summary, standing};

/// Batches that may wait for the disk before the run waits too.
const QUEUE: usize = 8;

/// A file of the record could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct RecordError {
    path: PathBuf,
    source: io::Error,
}

fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), RecordError> {
    let partial = path.with_added_extension("partial");
    let fill = |file: File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out).and_then(|()| out.flush())
    };
    let written = File::create(&partial).and_then(fill).and_then(|()| fs::rename(&partial, path));
    written.map_err(|source| RecordError { path: path.to_owned(), source })
}

/// A file that a thread of its own writes as batches come.
struct Stream<T> {
    queue: Sender<T>,
    writer: Option<JoinHandle<Result<(), RecordError>>>,
}

impl<T: Send + 'static> Stream<T> {
    fn open(
        path: PathBuf,
        write: impl FnOnce(&mut BufWriter<File>, IntoIter<T>) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let (queue, batches) = bounded(QUEUE);
        Self {
            queue,
            writer: Some(std::thread::spawn(move || {
                write_whole(&path, |out| write(out, batches.into_iter()))
            })),
        }
    }

    fn add(&mut self, batch: T) -> Result<(), RecordError> {
        // The writer hangs up only when it has failed.
        if self.queue.send(batch).is_ok() { Ok(()) } else { join(self.writer.take()) }
    }

    fn close(self) -> Result<(), RecordError> {
        drop(self.queue);
        join(self.writer)
    }
}

type Table<'a> = Sheet<&'a mut BufWriter<File>>;
type Rows<R> = std::iter::Flatten<IntoIter<Vec<Row<R>>>>;

impl<R: Send + 'static> Stream<Vec<Row<R>>> {
    fn table(
        path: PathBuf,
        town: &Arc<Town>,
        write: fn(Table<'_>, Rows<R>, &Town) -> io::Result<()>,
    ) -> Self {
        let town = town.clone();
        Self::open(path, move |out, rows| write(Sheet::new(out), rows.flatten(), &town))
    }
}

fn add_rows<R: Send + 'static>(stream: &mut Option<Stream<Vec<R>>>, rows: Vec<R>) -> Result<(), RecordError> {
    stream.as_mut().filter(|_| !rows.is_empty()).map_or(Ok(()), |stream| stream.add(rows))
}

impl Stream<String> {
    fn text(path: PathBuf) -> Self {
        Self::open(path, |out, mut parts| parts.try_for_each(|part| out.write_all(part.as_bytes())))
    }
}

fn join(writer: Option<JoinHandle<Result<(), RecordError>>>) -> Result<(), RecordError> {
    writer.map_or(Ok(()), |writer| writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// Writes a run's folder as the run goes.
pub struct Record {
    folder: PathBuf,
    town: Arc<Town>,
    tellings: Stream<Vec<Row<Telling>>>,
    exchanges: Option<Stream<Vec<Row<Exchanged>>>>,
    actions: Option<Stream<Vec<Row<Progress>>>>,
    cues: Option<Stream<Vec<Row<Played>>>>,
    reasons: Option<Stream<String>>,
    /// Both are opened by the first remark.
    lines: Option<Stream<Vec<Row<Remark>>>>,
    script: Option<Stream<String>>,
}

impl Record {
    /// Makes a folder under `parent` that no run has had, named for the scenario and the time in UTC.
    pub fn new_folder(parent: &Path, scenario: &Scenario) -> Result<PathBuf, RecordError> {
        let name: String =
            scenario.name().chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let stem =
            format!("{}-{}", name.trim_start_matches('-'), jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        fs::create_dir_all(parent).map_err(|source| RecordError { path: parent.to_owned(), source })?;
        let mut attempt = 1;
        loop {
            let path = parent.join(if attempt == 1 { stem.clone() } else { format!("{stem}-{attempt}") });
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
        write_whole(&folder.join("scenario.toml"), |out| out.write_all(scenario.resolved().as_bytes()))?;
        let town = scenario.town().clone();
        write_whole(&folder.join("npcs.csv"), |out| Sheet::new(out).npcs(&town))?;
        let tellings = Stream::table(folder.join("tellings.csv"), &town, |mut sheet, rows, town| {
            sheet.tellings(rows, town)
        });
        let (book, path) = (town.rulebook(), |name: &str| folder.join(name));
        Ok(Self {
            reasons: town.has_explanations().then(|| Stream::text(path("explanations.txt"))),
            exchanges: (!book.exchanges.is_empty()).then(|| {
                Stream::table(path("exchanges.csv"), &town, |mut sheet, rows, town| {
                    sheet.exchanges(rows, town)
                })
            }),
            actions: (!book.conduct.goals.is_empty()).then(|| {
                Stream::table(path("actions.csv"), &town, |mut sheet, rows, town| sheet.actions(rows, town))
            }),
            cues: (!book.conduct.cues.is_empty()).then(|| {
                Stream::table(path("cues.csv"), &town, |mut sheet, rows, town| sheet.cues(rows, town))
            }),
            folder: folder.to_owned(),
            town: scenario.town().clone(),
            tellings,
            lines: None,
            script: None,
        })
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds rows to the log of tellings.
    pub fn add_tellings(&mut self, tellings: Vec<Row<Telling>>) -> Result<(), RecordError> {
        if tellings.is_empty() { Ok(()) } else { self.tellings.add(tellings) }
    }

    /// Adds rows to the log of exchanges.
    pub fn add_exchanges(&mut self, exchanges: Vec<Row<Exchanged>>) -> Result<(), RecordError> {
        add_rows(&mut self.exchanges, exchanges)
    }

    /// Adds rows to the logs of actions and of animation cues.
    pub fn add_conduct(
        &mut self,
        actions: Vec<Row<Progress>>,
        cues: Vec<Row<Played>>,
    ) -> Result<(), RecordError> {
        add_rows(&mut self.actions, actions).and(add_rows(&mut self.cues, cues))
    }

    /// Adds to the explanations of choices.
    pub fn add_reasons(&mut self, reasons: String) -> Result<(), RecordError> {
        self.reasons.as_mut().filter(|_| !reasons.is_empty()).map_or(Ok(()), |stream| stream.add(reasons))
    }

    /// Adds remarks to the table of lines, and a part of the script to the transcript.
    pub fn add_dialogue(&mut self, remarks: Vec<Row<Remark>>, script: String) -> Result<(), RecordError> {
        if remarks.is_empty() && script.is_empty() {
            return Ok(());
        }
        let (folder, town) = (&self.folder, &self.town);
        let lines =
            || Stream::table(folder.join("lines.csv"), town, |mut sheet, rows, town| sheet.lines(rows, town));
        self.lines.get_or_insert_with(lines).add(remarks)?;
        self.script.get_or_insert_with(|| Stream::text(folder.join("transcript.txt"))).add(script)
    }

    /// Adds a file to the folder.
    pub fn add_file(&self, name: &str, text: &str) -> Result<(), RecordError> {
        write_whole(&self.folder.join(name), |out| out.write_all(text.as_bytes()))
    }

    /// Writes the ties, waits for the tables, and writes the summary.
    pub fn finish(self, world: &mut World, summary: &Summary) -> Result<(), RecordError> {
        write_whole(&self.folder.join("ties.graphml"), |out| write_graphml(out, world, &self.town))?;
        if self.town.rulebook().is_on() {
            write_whole(&self.folder.join("minds.csv"), |minds| {
                let both = |bonds: &mut BufWriter<File>| standing::write(minds, bonds, world, &self.town);
                write_whole(&self.folder.join("bonds.csv"), both).map_err(|error| error.source)
            })?;
        }
        self.tellings.close()?;
        self.exchanges.map_or(Ok(()), Stream::close)?;
        self.actions.map_or(Ok(()), Stream::close)?;
        self.cues.map_or(Ok(()), Stream::close)?;
        self.reasons.map_or(Ok(()), Stream::close)?;
        self.lines.map_or(Ok(()), Stream::close)?;
        self.script.map_or(Ok(()), Stream::close)?;
        write_whole(&self.folder.join("summary.json"), |out| {
            writeln!(out, "{}", serde_json::to_string_pretty(summary)?)
        })
    }
}
