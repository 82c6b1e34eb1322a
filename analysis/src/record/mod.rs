//! Writes a run's folder as the run goes.

mod graphml;
pub(crate) mod ground;
pub(crate) mod logs;
pub(crate) mod manifest;
mod names;
pub(crate) mod people;
mod stream;
pub(crate) mod zones;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;
use townsfolk_agents::{Conversing, Exchanged, Played, Progress, Remark, Telling};
use townsfolk_runtime::{Host, Row, Tick, World};
use townsfolk_scenario::{Readings, Scenario};

use self::logs::{CONVERSATIONS, Logged, Talks};
use self::manifest::{FORMAT, Manifest};
use self::names::Cast;
use self::stream::{AnyStream, Stream};
use self::zones::{Period, ZONES};
use crate::files::{Draft, write_json, write_text};
use crate::table::Type::{self, Level, Number, Text};
use crate::table::{Layout, Table, row};
use crate::{Error, RecordError, Summary, Transcript, transcript};

pub(crate) const SERIES: Layout =
    Layout("series", &[("seconds", Number), ("measure", Text), ("value", Number)]);
const SAMPLES: Layout =
    Layout("samples", &[("seconds", Number), ("npc", Text), ("measure", Text), ("value", Level)]);
/// The NPCs whose standing is copied at a time.
const SLICE: usize = 1 << 15;

type Done = Result<(), RecordError>;

/// What agents have recorded in some ticks.
#[derive(Default)]
pub struct Happenings {
    /// Who told whom what.
    pub tellings: Vec<Row<Telling>>,
    /// The starts and ends of conversations.
    pub conversations: Vec<Row<Conversing>>,
    /// The exchanges.
    pub exchanges: Vec<Row<Exchanged>>,
    /// What NPCs did about their goals.
    pub actions: Vec<Row<Progress>>,
    /// Their animations.
    pub cues: Vec<Row<Played>>,
    /// Every line that was spoken, or none.
    pub remarks: Vec<Row<Remark>>,
    /// Explanations of choices, in words.
    pub reasons: String,
}

/// A run's folder while it is written. Each file has a thread of its own.
pub struct Record {
    folder: PathBuf,
    csv: bool,
    cast: Cast,
    /// It is written at each flush.
    pub manifest: Manifest,
    tables: IndexMap<&'static str, Stream<Table>>,
    texts: IndexMap<&'static str, Stream<Draft>>,
    talks: Arc<Mutex<Talks>>,
    transcript: Arc<Mutex<Transcript>>,
    period: Period,
    /// The text of `scenario.toml`.
    described: String,
}

fn lock<T>(state: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    state.lock().expect("only its own writer takes it")
}

impl Record {
    /// Makes a folder under `parent` that no run has had, named for the scenario and the time in UTC.
    pub fn new_folder(parent: &Path, name: &str) -> Result<PathBuf, RecordError> {
        let name: String = name.chars().take(40).map(|c| if c.is_alphanumeric() { c } else { '-' }).collect();
        let stem =
            format!("{}-{}", name.trim_start_matches('-'), jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        fs::create_dir_all(parent).map_err(RecordError::at(parent))?;
        let mut attempt = 1;
        loop {
            let path = parent.join(if attempt == 1 { stem.clone() } else { format!("{stem}-{attempt}") });
            match fs::create_dir(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
                made => return made.map_err(RecordError::at(&path)).map(|()| path.clone()),
            }
        }
    }

    /// Begins a record of `world` in `folder`, which is made if it is not there. With `csv`, each table has a
    /// copy in that form.
    pub fn begin(
        folder: &Path,
        csv: bool,
        scenario: &Scenario,
        made: usize,
        world: &mut World,
        host: Host,
    ) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(RecordError::at(folder))?;
        let town = scenario.town();
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            scenario: scenario.name().into(),
            seed: town.seed(),
            host: host.name().into(),
            tick_seconds: town.clock.tick_seconds(),
            from_seconds: town.seconds(world.now()),
            inputs: scenario.inputs(),
            compare: town.compared_by().map(|name| people::heading(name, town)),
            ..Manifest::default()
        };
        let (tables, texts, talks, transcript, period, described) = Default::default();
        let (folder, cast) = (folder.to_owned(), Cast::new(town));
        let mut record =
            Self { folder, csv, cast, manifest, tables, texts, talks, transcript, period, described };
        record.describe(scenario, made)?;
        record.write_manifest(world.now())?;
        for layout in [CONVERSATIONS, logs::TELLINGS, people::TIES, SERIES] {
            record.add(&layout, |_, _| {})?;
        }
        let (columns, positions) =
            (people::npc_columns(town), if town.space().is_some() { world.positions()? } else { Vec::new() });
        record.add_to(people::NPCS.0, &columns.clone(), move |table, cast| {
            people::npcs(table, &columns, &positions, cast)
        })?;
        if let Some(network) = town.network().cloned() {
            record.add(&people::EDGES, move |table, cast| {
                network.pairs().into_iter().for_each(|[a, b]| row!(table, cast.name(a), cast.name(b)));
            })?;
        }
        if let Some(ground) = ground::Ground::of(town) {
            crate::files::write_whole(&record.folder.join("ground.json"), |out| {
                Ok(serde_json::to_writer(out, &ground)?)
            })?;
        }
        Ok(record)
    }

    /// Writes the scenario and its description, and goes on by the rules that hold once `made` of its changes are made.
    pub fn describe(&mut self, scenario: &Scenario, made: usize) -> Done {
        let town = scenario.after(made).town();
        self.cast.town = town.clone();
        self.manifest.events =
            town.events.iter().map(|event| (event.name.clone(), event.text.clone())).collect();
        self.manifest.measures = town.measures.names[town.measures.standard()..].to_vec();
        let new = scenario.changes()[..made].iter().skip(self.manifest.changes.len());
        self.manifest.changes.extend(new.map(|change| (town.seconds(change.after), change.words.clone())));
        if self.described == scenario.resolved() {
            return Ok(());
        }
        (self.described, self.manifest.scenario_hash) = (scenario.resolved().to_owned(), scenario.hash());
        self.add_file("scenario.toml", scenario.resolved())?;
        self.add_file("odd.md", &scenario.odd())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Adds a file to the folder.
    pub fn add_file(&self, name: &str, text: &str) -> Done {
        write_text(&self.folder.join(name), text)
    }

    fn add(&mut self, layout: &Layout, fill: impl FnOnce(&mut Table, &Cast) + Send + 'static) -> Done {
        self.add_to(layout.0, layout.1, fill)
    }

    fn add_to<N: AsRef<str>>(
        &mut self,
        name: &'static str,
        columns: &[(N, Type)],
        fill: impl FnOnce(&mut Table, &Cast) + Send + 'static,
    ) -> Done {
        if !self.tables.contains_key(name) {
            self.tables.insert(name, Stream::open(Table::create_in(&self.folder, name, columns, self.csv)?));
        }
        let cast = self.cast.clone();
        self.tables[name].add(move |table| {
            fill(table, &cast);
            table.check()
        })
    }

    fn add_text(
        &mut self,
        name: &'static str,
        write: impl FnOnce(&mut io::BufWriter<fs::File>, &Cast) -> io::Result<()> + Send + 'static,
    ) -> Done {
        if !self.texts.contains_key(name) {
            self.texts.insert(name, Stream::open(Draft::create(self.folder.join(name))?));
        }
        let cast = self.cast.clone();
        self.texts[name].add(move |draft| draft.write(|out| write(out, &cast)))
    }

    /// `can_have` says whether the table is made even if it stays empty.
    fn log<R: Logged>(&mut self, rows: Vec<Row<R>>, can_have: bool) -> Done {
        if rows.is_empty() && (!can_have || self.tables.contains_key(R::LAYOUT.0)) {
            return Ok(());
        }
        self.add(&R::LAYOUT, move |table, cast| rows.into_iter().for_each(|row| R::write(row, table, cast)))
    }

    /// Adds what has happened up to `now`.
    pub fn add_happenings(&mut self, happenings: Happenings, now: Tick) -> Done {
        let Happenings { tellings, conversations, exchanges, actions, cues, remarks, reasons } = happenings;
        let town = self.cast.town.clone();
        self.period.note(&tellings);
        self.log(tellings, true)?;
        self.log(exchanges, !town.rulebook().exchanges.is_empty())?;
        self.log(actions, !town.rulebook().conduct.goals.is_empty())?;
        self.log(cues, !town.rulebook().conduct.cues.is_empty())?;
        if !conversations.is_empty() {
            let talks = self.talks.clone();
            self.add(&CONVERSATIONS, move |table, cast| {
                let talks = &mut *lock(&talks);
                conversations.into_iter().for_each(|row| talks.take(row, table, cast));
            })?;
        }
        if !reasons.is_empty() {
            self.add_text("explanations.txt", move |out, _| out.write_all(reasons.as_bytes()))?;
        }
        if !remarks.is_empty() {
            self.log(remarks.clone(), false)?;
            self.add_script(remarks, now)?;
        }
        Ok(())
    }

    fn add_script(&mut self, remarks: Vec<Row<Remark>>, now: Tick) -> Done {
        let open = self.transcript.clone();
        self.add_text("transcript.txt", move |out, cast| {
            let scenes = lock(&open).add(remarks, now);
            scenes
                .iter()
                .try_for_each(|scene| out.write_all(transcript::script(scene, &cast.town).as_bytes()))
        })
    }

    /// Adds a moment of the series.
    pub fn add_readings(&mut self, readings: &Readings) -> Done {
        let (seconds, values, samples) =
            (readings.seconds, readings.values.clone(), readings.samples.clone());
        self.add(&SERIES, move |table, cast| {
            cast.town
                .measures
                .names
                .iter()
                .zip(values)
                .for_each(|(name, value)| row!(table, seconds, name, value));
        })?;
        if samples.is_empty() {
            return Ok(());
        }
        self.add(&SAMPLES, move |table, cast| {
            for (measure, id, value) in samples {
                row!(table, seconds, cast.name(id), &cast.town.measures.names[measure], value);
            }
        })
    }

    /// Adds every tie as it stands now.
    pub fn add_ties(&mut self, world: &mut World) -> Result<(), Error> {
        let (seconds, held) = (self.cast.town.seconds(world.now()), crate::ties(world)?);
        self.manifest.ties_at.push(seconds);
        Ok(self.add(&people::TIES, move |table, cast| people::ties(table, seconds, &held, cast))?)
    }

    /// Ends a period of the zones.
    pub fn add_zones(&mut self, world: &mut World) -> Result<(), Error> {
        let (seconds, period) = (self.cast.town.seconds(world.now()), self.period.end(world)?);
        Ok(self.add(&ZONES, move |table, cast| period.write(seconds, table, &cast.town))?)
    }

    fn streams(&mut self) -> impl Iterator<Item = &mut dyn AnyStream> {
        let tables = self.tables.values_mut().map(|stream| stream as &mut dyn AnyStream);
        tables.chain(self.texts.values_mut().map(|stream| stream as &mut dyn AnyStream))
    }

    /// Waits until all that was added up to `now` is in files that open, and notes that in the manifest.
    pub fn flush(&mut self, now: Tick) -> Done {
        let waits: Vec<_> = self.streams().map(|stream| stream.flush()).collect::<Result<_, _>>()?;
        self.streams().zip(waits).try_for_each(|(stream, wait)| wait.recv().or_else(|_| stream.join()))?;
        self.write_manifest(now)
    }

    fn write_manifest(&mut self, now: Tick) -> Done {
        self.manifest.to_seconds = self.cast.town.seconds(now);
        write_json(&self.folder.join("run.json"), &self.manifest)
    }

    /// Writes how the world stands, waits for every file, and marks the record whole.
    pub fn finish(mut self, world: &mut World, summary: &Summary) -> Result<(), Error> {
        let (town, held, talks) = (self.cast.town.clone(), crate::ties(world)?, self.talks.clone());
        self.add_text("ties.graphml", move |out, cast| graphml::write(out, &held, cast))?;
        self.add(&CONVERSATIONS, move |table, cast| lock(&talks).close(table, cast))?;
        if self.texts.contains_key("transcript.txt") {
            self.add_script(Vec::new(), Tick::NEVER)?;
        }
        let firsts = (0..town.roster.size()).step_by(SLICE).filter(|_| town.rulebook().is_on());
        for first in firsts {
            let end = Some(first + SLICE as u32).filter(|&end| end < town.roster.size()).unwrap_or(u32::MAX);
            let standings = Arc::new(people::standings(world, first..end)?);
            let (minds, columns) = (standings.clone(), people::mind_columns(&town));
            self.add_to("minds", &columns, move |table, cast| people::minds(table, &minds, cast))?;
            self.add(&people::BONDS, move |table, cast| people::bonds(table, &standings, cast))?;
        }
        self.streams().try_for_each(|stream| stream.finish())?;
        self.streams().try_for_each(|stream| stream.join())?;
        write_json(&self.folder.join("summary.json"), summary)?;
        self.manifest.complete = true;
        Ok(self.write_manifest(world.now())?)
    }
}
