//! A scenario being run: its world, its changes, its stops and its record.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use townsfolk_agents::Rumor;
use townsfolk_analysis::{Portrait, Record, Series, Summary, feelings};
use townsfolk_runtime::{Checkpoint, Host, Tick, World};
use townsfolk_scenario::{Edits, Intervention, Problem, Scenario, Town};

use crate::readers::Readers;
use crate::timetable::Timetable;
use crate::{Error, Options, Recording, Saved};

/// How long the world runs before what agents have recorded is taken from it.
const SLICE: Duration = Duration::from_millis(100);
/// A record is flushed after a tenth of the time that it has run, within these bounds.
const FLUSHES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];

/// What a run ends with.
pub struct Finished {
    /// Its figures.
    pub summary: Summary,
    /// The run in a screenful, if that was asked for.
    pub narration: String,
}

/// A world that runs by its scenario.
pub struct Simulation {
    scenario: Scenario,
    /// How many of the scenario's changes have been made.
    made: usize,
    world: World,
    host: Host,
    options: Options,
    readers: Readers,
    record: Option<Record>,
    timetable: Timetable,
    series: Series,
    stopped: Option<String>,
    from: Tick,
    stepping: Duration,
    /// How long it had stepped at the last flush.
    flushed: Duration,
    checking: Duration,
}

impl Simulation {
    /// Makes the world, and runs tick 0. Nothing is written unless that succeeds.
    pub fn start(scenario: Scenario, options: Options) -> Result<Self, Error> {
        Self::begin(scenario, 0, None, options)
    }

    /// Goes on from a checkpoint.
    pub fn resume(Saved { scenario, checkpoint, made, .. }: Saved, options: Options) -> Result<Self, Error> {
        Self::begin(scenario, made, Some(checkpoint), options)
    }

    fn begin(
        scenario: Scenario,
        made: usize,
        checkpoint: Option<Checkpoint>,
        options: Options,
    ) -> Result<Self, Error> {
        options.record.iter().try_for_each(Recording::check)?;
        let (host, from) = (options.host(&scenario)?, checkpoint.as_ref().map_or(Tick(0), Checkpoint::tick));
        let readers = Readers::new(&scenario, from, &options);
        let plan = readers.plan(scenario.after(made), &options)?;
        let mut world = match checkpoint {
            Some(checkpoint) => World::resume(plan, host, checkpoint)?,
            None => World::new(plan, host)?,
        };
        let start = Instant::now();
        world.run_until(from)?;
        let (stepping, mut record) = (start.elapsed(), None);
        if let Some(Recording { folder, csv }) = options.record.clone() {
            let folder = folder.map_or_else(|| Record::new_folder(Path::new("runs"), scenario.name()), Ok)?;
            record = Some(Record::begin(&folder, csv, &scenario, made, &mut world, host)?);
        }
        let (timetable, series, stopped, flushed, checking) = Default::default();
        let mut simulation = Self {
            scenario,
            made,
            world,
            host,
            options,
            readers,
            record,
            timetable,
            series,
            stopped,
            from,
            stepping,
            flushed,
            checking,
        };
        simulation.set_timetable();
        simulation.collect(from)?;
        // A period of the zones cannot end where it begins.
        simulation.timetable.zones.strikes(from, true);
        simulation.look(true)?;
        simulation.make_changes()?;
        simulation.try_stop()?;
        Ok(simulation)
    }

    /// The scenario, with every change that has been asked for.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The town as the changes so far have left it.
    pub fn town(&self) -> &Arc<Town> {
        self.scenario.after(self.made).town()
    }

    /// The world, to read from.
    pub fn world(&mut self) -> &mut World {
        &mut self.world
    }

    /// The last tick that was run.
    pub fn now(&self) -> Tick {
        self.world.now()
    }

    /// Where it is recorded.
    pub fn folder(&self) -> Option<&Path> {
        self.record.as_ref().map(Record::folder)
    }

    /// The condition of `stop` that has ended it, if one has.
    pub fn stopped(&self) -> Option<&str> {
        self.stopped.as_deref()
    }

    /// The real time that it has spent on checking the world as a whole.
    pub fn checking(&self) -> Duration {
        self.checking
    }

    /// Runs up to `until`, or to a stop.
    pub fn run_until(&mut self, until: Tick) -> Result<(), Error> {
        while !self.advance(until)? {}
        Ok(())
    }

    /// Runs toward `until` for about a tenth of a second, and tells whether it got there or has stopped.
    pub fn advance(&mut self, until: Tick) -> Result<bool, Error> {
        let (start, until) = (Instant::now(), until.min(Tick::LAST));
        let is_over = |simulation: &Self| simulation.now() >= until || simulation.stopped.is_some();
        while let Some(budget) = SLICE.checked_sub(start.elapsed()).filter(|_| !is_over(self)) {
            let change = self.scenario.changes().get(self.made).map_or(Tick::NEVER, |change| change.after);
            let ran = self.world.run_for(self.timetable.next(self.now()).min(change).min(until), budget);
            ran.map_err(|error| self.named(error))?;
            self.collect(self.now())?;
            self.look(false)?;
            self.make_changes()?;
        }
        self.stepping += start.elapsed();
        if self.stepping - self.flushed > (self.stepping / 10).clamp(FLUSHES[0], FLUSHES[1]) && !is_over(self)
        {
            let start = Instant::now();
            self.flush()?;
            self.stepping += start.elapsed();
            self.flushed = self.stepping;
        }
        Ok(is_over(self))
    }

    /// Runs to the scenario's end, or to a stop.
    pub fn run_to_end(&mut self) -> Result<(), Error> {
        self.run_until(self.scenario.end())
    }

    /// Adds an agent's name to its panic.
    fn named(&self, mut error: townsfolk_runtime::Error) -> townsfolk_runtime::Error {
        if let townsfolk_runtime::Error::Panic(panic) = &mut error
            && self.town().roster.has(panic.agent)
        {
            panic.message += &format!(" (it is {})", self.town().roster.name(panic.agent));
        }
        error
    }

    fn set_timetable(&mut self) {
        let (town, ticks) = (self.town().clone(), self.scenario.end().since(self.from));
        self.timetable.set(&town, ticks, self.record.is_some(), self.options.series);
    }

    fn collect(&mut self, now: Tick) -> Result<(), Error> {
        if self.options.unread {
            return Ok(());
        }
        let town = self.town().clone();
        let happenings = self.readers.read(&mut self.world, now, &town, &self.options);
        Ok(self.record.as_mut().map_or(Ok(()), |record| record.add_happenings(happenings, now))?)
    }

    /// Takes each look that is due.
    fn look(&mut self, is_an_end: bool) -> Result<(), Error> {
        let (now, town) = (self.now(), self.town().clone());
        if self.timetable.checks.strikes(now, is_an_end) {
            let start = Instant::now();
            town.check(&mut self.world)?;
            self.checking += start.elapsed();
        }
        if self.timetable.series.strikes(now, is_an_end) {
            let readings = town.read(&mut self.world)?;
            self.record.as_mut().map_or(Ok(()), |record| record.add_readings(&readings))?;
            for (name, value) in town
                .measures
                .names
                .iter()
                .zip(readings.values)
                .filter(|one| self.options.series && one.1.is_finite())
            {
                self.series.entry(name.clone()).or_default().push([readings.seconds, value]);
            }
            if !is_an_end {
                self.stopped = readings.stop;
            }
        }
        let Some(record) = &mut self.record else { return Ok(()) };
        if self.timetable.zones.strikes(now, is_an_end) {
            record.add_zones(&mut self.world)?;
        }
        if self.timetable.ties.strikes(now, is_an_end) {
            record.add_ties(&mut self.world)?;
        }
        Ok(())
    }

    /// Tries the stops anew. What counts is the world after a sample's changes, however and whenever those were
    /// asked for, so that the recorded scenario stops where its run did.
    fn try_stop(&mut self) -> Result<(), Error> {
        let (now, town) = (self.now(), self.town().clone());
        let is_tried = now > Tick(0) && town.measures.can_stop() && self.timetable.series.is_due(now);
        self.stopped = if is_tried { town.read(&mut self.world)?.stop } else { None };
        Ok(())
    }

    fn replan(&mut self, scenario: &Scenario) -> Result<(), Error> {
        scenario.town().remember(self.town());
        Ok(self.world.replan(self.readers.plan(scenario, &self.options)?, self.host)?)
    }

    fn make_changes(&mut self) -> Result<(), Error> {
        let (before, now) = (self.made, self.now());
        while let Some(change) =
            self.scenario.changes().get(self.made).filter(|change| change.after <= now).cloned()
        {
            change.next.iter().try_for_each(|next| self.replan(next))?;
            self.world.remove(&change.removed)?;
            if change.alters_recovery {
                let all: Vec<_> = self.town().roster.agents().map(|agent| agent.0).collect();
                self.world.hand(&all, Rumor::Redraw)?;
            }
            self.world.hand(&change.told, Rumor::Told { at: now, hops: 0 })?;
            self.made += 1;
        }
        if self.made > before {
            self.record.as_mut().map_or(Ok(()), |record| record.describe(&self.scenario, self.made))?;
            self.set_timetable();
            self.collect(now)?;
            self.try_stop()?;
        }
        Ok(())
    }

    /// Makes a change now. It becomes a part of the scenario, so the record still repeats the run. If it is
    /// refused, the world is as it was.
    pub fn intervene(&mut self, intervention: Intervention) -> Result<(), Error> {
        self.scenario = self.scenario.changed(self.now(), intervention)?;
        self.make_changes()
    }

    /// Goes on by an edited scenario, which must [fit](Scenario::check_replaces). No one scenario then repeats the run.
    pub fn take_up(&mut self, mut edited: Scenario) -> Result<(), Error> {
        edited.check_replaces(&self.scenario)?;
        edited.end_at(self.scenario.end());
        self.replan(edited.after(self.made))?;
        self.scenario = edited;
        self.set_timetable();
        Ok(())
    }

    /// Goes on by a scenario that has been edited in any way. If it [fits](Self::take_up), nothing else changes.
    /// Otherwise each agent is [carried over](Town::succeed) by name, and what was added or removed is given.
    pub fn carry_over(&mut self, edited: Scenario) -> Result<Option<Edits>, Error> {
        let is_alike = edited.inputs() == self.scenario.inputs()
            && edited.changes().len() == self.scenario.changes().len();
        if is_alike && edited.check_replaces(&self.scenario).is_ok() {
            return self.take_up(edited).map(|()| None);
        }
        if edited.town().clock != self.town().clock {
            return Err(Problem::new("a world cannot go on with another `tick`")
                .help("put `tick` back, or start anew")
                .into());
        }
        let made = edited.changes().partition_point(|change| change.after <= self.now());
        let (old, new) = (self.town().clone(), edited.after(made));
        let (host, plan) = (self.options.host(new)?, self.readers.plan(new, &self.options)?);
        let (world, edits) = new.town().succeed(&old, &mut self.world, plan, host)?;
        (self.scenario, self.made, self.world, self.host) = (edited, made, world, host);
        self.set_timetable();
        self.make_changes().map(|()| Some(edits))
    }

    /// The agent called `name`, as it is now.
    pub fn portrait(&mut self, name: &str) -> Result<Portrait, Error> {
        let town = self.town().clone();
        Ok(Portrait::of(town.roster.find(name)?, &mut self.world, &town)?)
    }

    /// What there is to say since the last call: the log, the transcript and the explanations.
    pub fn take_aloud(&mut self) -> String {
        std::mem::take(&mut self.readers.aloud)
    }

    /// The series up to now, if it is [kept](Options::series).
    pub fn series(&mut self) -> Result<&Series, Error> {
        self.look(true).map(|()| &self.series)
    }

    /// Leaves the record so far in files that open.
    pub fn flush(&mut self) -> Result<(), Error> {
        let (now, dialogue) = (self.now(), self.readers.anthology.dialogue(self.town()));
        let Some(record) = &mut self.record else { return Ok(()) };
        record.manifest.dialogue = dialogue;
        Ok(record.flush(now)?)
    }

    /// Writes a checkpoint, whole or not at all. It replaces a checkpoint, and no other file.
    pub fn save(&mut self, path: &Path) -> Result<(), Error> {
        Self::check_checkpoint(path)?;
        Ok(self.world.save(path, &self.scenario.store(self.made))?)
    }

    /// A checkpoint in memory.
    pub fn to_bytes(&mut self) -> Result<Vec<u8>, Error> {
        Ok(self.world.to_bytes(&self.scenario.store(self.made))?)
    }

    /// Refuses a path at which a checkpoint would replace something else.
    pub fn check_checkpoint(path: &Path) -> Result<(), Problem> {
        let is_empty_file = path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0);
        if path.exists() && !is_empty_file && !Checkpoint::is_at(path) {
            let problem = Problem::new(format_args!(
                "{} is not a checkpoint, so it will not be replaced",
                path.display()
            ));
            return Err(problem.help("choose another name"));
        }
        Ok(())
    }

    /// Its figures as they are now.
    pub fn summary(&mut self) -> Result<Summary, Error> {
        let town = self.town().clone();
        let mut summary =
            Summary::of(self.scenario.after(self.made), &mut self.world, self.host, self.stepping)?;
        if town.measures.names.len() > town.measures.standard() {
            let figures = town.measures.names.iter().cloned().zip(town.read(&mut self.world)?.values);
            summary.measures = figures.skip(town.measures.standard()).collect();
        }
        summary.comparison =
            self.readers.comparison.clone().map(|all| all.finish(&mut self.world, &town)).transpose()?;
        (summary.stopped, summary.folder) = (self.stopped.clone(), self.folder().map(Path::to_owned));
        Ok(summary)
    }

    /// Ends the run, and makes its record whole. Unless it `is_interrupted`, its scenario then ends where it has.
    /// `last` may add to the record, and is given what is still to be said aloud.
    pub fn finish(
        mut self,
        is_interrupted: bool,
        last: impl FnOnce(Option<&Record>, String) -> Result<(), Error>,
    ) -> Result<Finished, Error> {
        let (summary, town) =
            (Summary { interrupted: is_interrupted, ..self.summary()? }, self.town().clone());
        self.collect(Tick::NEVER)?;
        self.look(true)?;
        last(self.record.as_ref(), std::mem::take(&mut self.readers.aloud))?;
        if let Some(mut record) = self.record {
            if !is_interrupted && self.stopped.is_none() && self.world.now() != self.scenario.end() {
                self.scenario.end_at(self.world.now());
                record.describe(&self.scenario, self.made)?;
            }
            record.manifest.dialogue = self.readers.anthology.dialogue(&town);
            record.finish(&mut self.world, &summary)?;
        }
        let mut narration = String::new();
        if self.options.narrate {
            let chronicle = &mut self.readers.chronicle;
            (chronicle.sample, chronicle.feelings) =
                (self.readers.anthology.script(&town), feelings(&mut self.world, &town)?);
            narration = chronicle.narrate(&summary, &town).to_string();
        }
        Ok(Finished { summary, narration })
    }
}
