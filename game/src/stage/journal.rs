//! The log of a play-through, from which it repeats exactly.
//!
//! Its folder holds `inputs.jsonl`, with one entry on each line, and the scenarios and saves that those name.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use townsfolk_analysis::RecordError;
use townsfolk_runtime::Tick;
use townsfolk_scenario::{Kinds, Problem};
use townsfolk_study::{Options, Pace};

use super::Stage;
use crate::Error;
use crate::protocol::Command;

const INPUTS: &str = "inputs.jsonl";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Entry {
    Format(u32),
    Start { scenario: String, save: Option<String> },
    Reload { scenario: String },
    Input(Command),
    Digest(String),
}

/// An entry, with the last tick that had been run.
type Line = (Tick, Entry);

pub(super) struct Journal {
    folder: PathBuf,
    file: File,
    attached: u32,
}

impl Journal {
    /// Takes the first number in `plays` that is free.
    pub fn begin(plays: &Path) -> Result<Self, Error> {
        let folder = (1..)
            .map(|number: u32| plays.join(number.to_string()))
            .find(|folder| !folder.exists())
            .unwrap_or_default();
        let file = fs::create_dir_all(&folder).and_then(|()| File::create_new(folder.join(INPUTS)));
        let mut journal = Self { file: file.map_err(RecordError::at(&folder))?, folder, attached: 0 };
        journal.add(Tick(0), Entry::Format(FORMAT)).map(|()| journal)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Each line is written at once, so a server that is killed leaves all that it had done.
    pub fn add(&mut self, now: Tick, entry: Entry) -> Result<(), Error> {
        let line = serde_json::to_string(&(now, entry)).expect("every key is a string") + "\n";
        Ok(self.file.write_all(line.as_bytes()).map_err(RecordError::at(&self.folder.join(INPUTS)))?)
    }

    pub fn attach(&mut self, bytes: &[u8], extension: &str) -> Result<String, Error> {
        self.attached += 1;
        let name = format!("{}.{extension}", self.attached);
        fs::write(self.folder.join(&name), bytes).map_err(RecordError::at(&self.folder.join(&name)))?;
        Ok(name)
    }
}

/// What a replay has found.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Replayed {
    /// The last tick of the log.
    pub ticks: u32,
    /// The inputs that were given again.
    pub inputs: u64,
    /// The digests in the log that were found again.
    pub checked: u64,
    /// The digest at the end.
    pub digest: String,
}

/// Plays a log again, on so many threads, and fails if it comes to any digest but the one that was logged.
pub fn replay(folder: &Path, kinds: &Kinds, threads: Option<usize>) -> Result<Replayed, Error> {
    let (path, options) = (
        folder.join(INPUTS),
        Options {
            pace: Pace { threads, live: None },
            also: Some(townsfolk_runtime::Plan::outlive_panics),
            ..Options::default()
        },
    );
    let unreadable = |path: &Path, error: std::io::Error| {
        Problem::new(format_args!("cannot read {}: {error}", path.display()))
            .help("name a folder under `plays` in a server's folder")
    };
    let attached = |name: &str| {
        let path = folder.join(Path::new(name).file_name().unwrap_or_default());
        fs::read(&path).map_err(|error| unreadable(&path, error))
    };
    let lines = BufReader::new(File::open(&path).map_err(|error| unreadable(&path, error))?).lines();
    let (mut stage, mut replayed) = (None::<Stage>, Replayed::default());
    for (number, line) in (1u64..).zip(lines) {
        let blame = |what: String| Problem::new(what).from(format_args!("{}:{number}", path.display()));
        let line = line.map_err(|error| unreadable(&path, error))?;
        let (tick, entry): Line = serde_json::from_str(&line).map_err(|error| {
            blame(format!("this is no entry of a log: {error}")).help("if it was cut short, remove it")
        })?;
        if let Some(stage) = stage.as_mut().filter(|_| !matches!(entry, Entry::Start { .. })) {
            while !stage.simulation.advance(tick)? {}
        }
        match (entry, &mut stage) {
            (Entry::Format(FORMAT), _) => {}
            (Entry::Format(_), _) => {
                return Err(blame("a later release wrote this log".into()).help("upgrade townsfolk").into());
            }
            (Entry::Start { scenario, save }, _) => {
                let save = save.as_deref().map(attached).transpose()?;
                stage = Some(
                    Stage::open(attached(&scenario)?, save.as_deref(), kinds.clone(), options.clone(), None)?
                        .0,
                );
            }
            (_, None) => return Err(blame("no world has started yet".into()).into()),
            (Entry::Reload { scenario }, Some(stage)) => drop(stage.reload(attached(&scenario)?)?),
            (Entry::Input(command), Some(stage)) => {
                stage.apply(command).map_err(|refusal| blame(refusal.message))?;
                replayed.inputs += 1;
            }
            (Entry::Digest(logged), Some(stage)) => match stage.digest()?.to_string() {
                found if found == logged => replayed.checked += 1,
                found => {
                    let problem = blame(format!(
                        "at tick {} the digest is {found}, where the log has {logged}",
                        tick.0
                    ));
                    return Err(problem.help("replay it, unedited, with the program that wrote it").into());
                }
            },
        }
    }
    let mut stage = stage.ok_or_else(|| Problem::new("this log is empty").from(path.display()))?;
    Ok(Replayed { ticks: stage.now().0, digest: stage.digest()?.to_string(), ..replayed })
}
