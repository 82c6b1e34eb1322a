//! Drives a world to its end, with the progress bar, the record and the checkpoints.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use townsfolk_analysis::{Record, Summary, feelings};
use townsfolk_runtime::{Host, Tick, World};
use townsfolk_scenario::{Problem, Scenario, Span};

use super::args::Running;
use super::interrupt::Interrupt;
use super::reading::{self, Readers};
use super::watch::Watch;
use super::{Failure, print, tell};

/// How long the world runs between two looks at the bar, the record and Ctrl-C.
const SLICE: Duration = Duration::from_millis(100);

pub(super) struct Session<'a> {
    scenario: Scenario,
    world: World,
    host: Host,
    flags: &'a Running,
    json: bool,
    interrupt: Interrupt,
    readers: Readers,
    /// `None` if nothing is recorded, or the program has a recorder of its own.
    metrics: Option<PrometheusHandle>,
    bar: ProgressBar,
}

impl<'a> Session<'a> {
    pub fn begin(
        scenario: Scenario,
        world: World,
        host: Host,
        flags: &'a Running,
        json: bool,
    ) -> Result<Self, Failure> {
        let interrupt = Interrupt::watch()
            .map_err(|error| Failure::other(format_args!("cannot watch for Ctrl-C: {error}")))?;
        let folder = match &flags.out {
            _ if flags.no_record => None,
            Some(out) => Some(out.clone()),
            None => Some(Record::new_folder(Path::new("runs"), &scenario)?),
        };
        let record = folder.map(|folder| Record::begin(&folder, &scenario)).transpose()?;
        let metrics = record.as_ref().and_then(|_| PrometheusBuilder::new().install_recorder().ok());
        let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {msg}, {eta} left")
            .expect("the template is valid");
        let bar =
            ProgressBar::new(scenario.end().0.into()).with_style(style).with_position(world.now().0.into());
        let readers = Readers::new(&scenario, world.now(), record, flags, json);
        Ok(Self { scenario, world, host, flags, json, interrupt, readers, metrics, bar })
    }

    pub fn run(mut self, watch: Option<Watch<'_>>) -> Result<(), Failure> {
        let start = Instant::now();
        let stepped = self.step(watch);
        self.bar.finish_and_clear();
        let stepping = stepped.map(|()| start.elapsed())?;

        let mut summary = Summary::of(&self.scenario, &mut self.world, self.host, stepping)?;
        self.collect(Tick::NEVER)?;
        let compared = self
            .readers
            .comparison
            .take()
            .map(|comparison| comparison.finish(&mut self.world, self.scenario.town()));
        summary.comparison = compared.transpose()?;
        summary.folder = self.readers.record.as_ref().map(|record| record.folder().to_owned());
        // A run that is stopped early can always go on, even if no checkpoint was asked for.
        let rescue =
            summary.folder.as_ref().filter(|_| summary.interrupted).map(|folder| folder.join("checkpoint"));
        let checkpoint: Option<PathBuf> = self.flags.checkpoint.clone().or(rescue);
        // A failure to save must not cost the record, nor the other way round.
        let saved = checkpoint.as_deref().map_or(Ok(()), |path| self.save(path));
        if let Some(record) = self.readers.record {
            self.metrics.map_or(Ok(()), |metrics| record.add_file("metrics.prom", &metrics.render()))?;
            record.finish(&mut self.world, &summary)?;
        }
        saved?;

        match self.json {
            true => {
                print(format_args!("{}\n", serde_json::to_string_pretty(&summary).map_err(Failure::other)?))?
            }
            false => {
                self.readers.chronicle.feelings = feelings(&mut self.world, self.scenario.town())?;
                print(self.readers.chronicle.narrate(&summary, self.scenario.town()))?
            }
        }
        if let Some(path) = checkpoint.filter(|_| summary.interrupted) {
            tell(format_args!("Stopped early. To go on: resume {}", path.display()));
        }
        if summary.interrupted { Err(Failure::Interrupted) } else { Ok(()) }
    }

    fn step(&mut self, mut watch: Option<Watch<'_>>) -> Result<(), Failure> {
        let (end, clock) = (self.scenario.end(), self.world.clock());
        let every = self.flags.checkpoint_every.map_or(u32::MAX, |every| every.tick(clock).0.max(1));
        let mut next_save = self.world.now().after(every);
        loop {
            let has_reached = self.world.run_for(end.min(next_save), SLICE)?;
            self.collect(self.world.now())?;
            if self.interrupt.is_raised() || (has_reached && next_save >= end) {
                return Ok(());
            }
            if let Some(path) = self.flags.checkpoint.as_deref().filter(|_| has_reached) {
                self.save(path)?;
                next_save = next_save.after(every);
            }
            self.show(self.world.now());
            if let Some(reloaded) = watch.as_mut().and_then(|watch| watch.poll(&self.scenario)) {
                self.take_up(reloaded)?;
            }
        }
    }

    /// Goes on by new rules, or by the old ones if the new are not sound.
    fn take_up(&mut self, reloaded: Result<Scenario, Problem>) -> Result<(), Failure> {
        match reloaded {
            Ok(mut scenario) => {
                scenario.end_at(self.scenario.end());
                self.world.replan(reading::plan(&scenario, self.flags, self.json)?, self.host)?;
                self.scenario = scenario;
                self.bar.suspend(|| tell("The new rules are in force."));
            }
            Err(problem) => {
                self.bar.suspend(|| tell(format_args!("{problem}\nThe old rules stay in force.")))
            }
        }
        Ok(())
    }

    fn show(&self, now: Tick) {
        let whole_seconds = |tick| Span(Duration::from_secs(self.world.clock().time(tick).as_secs()));
        self.bar.set_message(format!("{} of {}", whole_seconds(now), whole_seconds(self.scenario.end())));
        self.bar.set_position(now.0.into());
    }

    fn collect(&mut self, now: Tick) -> Result<(), Failure> {
        self.readers.read(&mut self.world, now, self.scenario.town(), self.flags, &self.bar)
    }

    fn save(&mut self, path: &Path) -> Result<(), Failure> {
        Ok(self.world.save(path, &self.scenario.store())?)
    }
}
