//! What lets a sweep go on where it stopped: `sweep.json`, which says what it is of, and `journal.jsonl`,
//! which has a line for each run that is done.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use townsfolk_analysis::{Outcome, RecordError, write_json};
use townsfolk_scenario::Problem;

use crate::Error;

/// What a sweep is of.
#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub format: u32,
    pub version: String,
    pub scenario_hash: String,
    pub inputs: BTreeMap<String, String>,
    pub keys: Vec<String>,
    pub points: Vec<Vec<Value>>,
    pub seeds: Vec<u64>,
}

impl Plan {
    /// How it fails to hold all of `old`, if it does.
    fn departure(&self, old: &Self) -> Option<&'static str> {
        let spell = |point: &Vec<Value>| Value::from(point.clone()).to_string();
        let (points, seeds): (HashSet<String>, HashSet<_>) =
            (self.points.iter().map(spell).collect(), self.seeds.iter().collect());
        let differences = [
            (self.version != old.version, "by another release"),
            (
                self.scenario_hash != old.scenario_hash || self.inputs != old.inputs,
                "of another scenario, or other flags",
            ),
            (self.keys != old.keys, "of other keys"),
            (
                old.points.iter().any(|point| !points.contains(&spell(point))),
                "with points that this one lacks",
            ),
            (old.seeds.iter().any(|seed| !seeds.contains(seed)), "with seeds that this one lacks"),
        ];
        differences.into_iter().find(|difference| difference.0).map(|difference| difference.1)
    }
}

#[derive(Deserialize)]
struct Head {
    key: String,
}

#[derive(Serialize, Deserialize)]
struct Line {
    /// The hashes of the run's own scenario and inputs.
    key: String,
    #[serde(flatten)]
    outcome: Outcome,
}

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Journal {
    /// Opens the journal in `folder`, and gives where the line of each key starts.
    pub fn open(folder: &Path, plan: &Plan) -> Result<(Self, HashMap<String, u64>), Error> {
        let refuse = |message: String, help: &str| Err(Problem::new(message).from("--out").help(help).into());
        let (path, described) = (folder.join("journal.jsonl"), folder.join("sweep.json"));
        let is_taken = folder.read_dir().map_or(folder.exists(), |mut entries| {
            entries.any(|entry| {
                entry.is_ok_and(|entry| {
                    !["journal.jsonl", "sweep.json.partial"].iter().any(|own| entry.file_name() == *own)
                })
            })
        });
        match fs::read(&described)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Plan>(&bytes).ok())
            .map(|old| plan.departure(&old))
        {
            Some(Some(how)) => {
                return refuse(
                    format!("{} holds a sweep {how}", folder.display()),
                    "name a new folder; a sweep can only be continued, or given more points and seeds",
                );
            }
            None if is_taken => {
                return refuse(
                    format!("{} is taken, and holds no sweep", folder.display()),
                    "name a new or an empty folder",
                );
            }
            _ => {}
        }
        fs::create_dir_all(folder).map_err(RecordError::at(folder))?;
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .map_err(RecordError::at(&path))?;
        // A file system that has no locks is no reason to refuse.
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return refuse(
                format!("another sweep is at work in {}", folder.display()),
                "wait for it, or name another folder",
            );
        }
        write_json(&described, plan)?;
        let mut journal = Self { path: path.clone(), file, length: 0 };
        let done = journal.index().map_err(RecordError::at(&path))?;
        Ok((journal, done))
    }

    /// Cuts off a last line that was never finished.
    fn index(&mut self) -> io::Result<HashMap<String, u64>> {
        let (mut reader, mut line, mut done) = (BufReader::new(&self.file), Vec::new(), HashMap::new());
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            done.extend(serde_json::from_slice::<Head>(&line).map(|head| (head.key, self.length)));
            self.length += line.len() as u64;
            line.clear();
        }
        self.file.set_len(self.length).map(|()| done)
    }

    /// The line of a run, which any thread can spell.
    pub fn line(key: String, outcome: Outcome) -> Vec<u8> {
        let mut line = serde_json::to_vec(&Line { key, outcome }).expect("text and numbers always serialise");
        line.push(b'\n');
        line
    }

    /// Gives where the line starts.
    pub fn add(&mut self, line: &[u8]) -> Result<u64, RecordError> {
        let start = self.length;
        self.file
            .seek(SeekFrom::Start(start))
            .and_then(|_| self.file.write_all(line))
            .map_err(RecordError::at(&self.path))?;
        self.length += line.len() as u64;
        Ok(start)
    }

    /// Reads a line as an [`Outcome`], or as a part of one.
    pub fn read<T: serde::de::DeserializeOwned>(&mut self, start: u64) -> Result<T, Problem> {
        let mut line = Vec::new();
        let read = self
            .file
            .seek(SeekFrom::Start(start))
            .and_then(|_| BufReader::new(&self.file).read_until(b'\n', &mut line));
        read.and_then(|_| Ok(serde_json::from_slice(&line)?)).map_err(|error| {
            Problem::new(format_args!("cannot read this journal: {error}"))
                .from(self.path.display())
                .help("remove it, and the runs are made again")
        })
    }
}
