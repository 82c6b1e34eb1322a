//! A world with no clients: its content, its time, and the log of all that is done to it.

mod inputs;
mod journal;
mod lookup;
mod minds;
mod scenery;
mod speech;

use std::path::Path;
use std::sync::Arc;

use townsfolk_runtime::{Digest, Plan, Tick, World};
use townsfolk_scenario::{Edits, Kinds, Scenario, Town};
use townsfolk_study::{Options, Saved, Simulation};

pub(crate) use self::inputs::{deadline, patience};
use self::journal::{Entry, Journal};
pub use self::journal::{Replayed, replay};
pub(crate) use self::lookup::{Wanted, check_text};
pub(crate) use self::minds::regard;
use crate::Error;
use crate::feeds::Rows;

pub(crate) struct Stage {
    pub simulation: Simulation,
    /// The scenario in stored form. Each world gets a copy of its own, since newcomers are entered in it.
    content: Vec<u8>,
    kinds: Kinds,
    options: Options,
    journal: Option<Journal>,
}

/// What a game asks of each plan. One agent's panic must not end the world for every player.
pub(crate) fn prepare(plan: &mut Plan) {
    Rows::ask(plan);
    plan.outlive_panics();
}

/// A world of `content`, from its beginning or from a save.
fn make(
    content: &[u8],
    save: Option<&[u8]>,
    kinds: &Kinds,
    options: &Options,
) -> Result<(Simulation, Option<Edits>), Error> {
    let options = Options { bare: true, unread: true, ..options.clone() };
    let scenario = Scenario::restore(content, kinds)?.0;
    let Some(save) = save else { return Ok((Simulation::start(scenario, options)?, None)) };
    let saved = Saved::from_bytes(save.to_vec(), kinds)?;
    let is_same = saved.scenario.hash() == scenario.hash() && saved.scenario.inputs() == scenario.inputs();
    let mut simulation = Simulation::resume(saved, options)?;
    let edits = if is_same { None } else { simulation.carry_over(scenario)? };
    Ok((simulation, edits))
}

impl Stage {
    /// With a folder for `plays`, it logs its inputs in a new one there.
    pub fn open(
        content: Vec<u8>,
        save: Option<&[u8]>,
        kinds: Kinds,
        options: Options,
        plays: Option<&Path>,
    ) -> Result<(Self, Option<Edits>), Error> {
        let (simulation, edits) = make(&content, save, &kinds, &options)?;
        let mut stage =
            Self { simulation, content, kinds, options, journal: plays.map(Journal::begin).transpose()? };
        stage.log_start(Tick(0), save)?;
        Ok((stage, edits))
    }

    pub fn town(&self) -> Arc<Town> {
        self.simulation.town().clone()
    }

    pub fn world(&mut self) -> &mut World {
        self.simulation.world()
    }

    pub fn now(&self) -> Tick {
        self.simulation.now()
    }

    /// The folder of its log.
    pub fn play(&self) -> Option<&Path> {
        self.journal.as_ref().map(Journal::folder)
    }

    /// A log that has failed is given up, since a gap in it would replay as another run.
    fn log(
        &mut self,
        now: Tick,
        entry: impl FnOnce(&mut Journal) -> Result<Entry, Error>,
    ) -> Result<(), Error> {
        let Some(journal) = &mut self.journal else { return Ok(()) };
        entry(journal).and_then(|entry| journal.add(now, entry)).inspect_err(|_| self.journal = None)
    }

    fn log_start(&mut self, now: Tick, save: Option<&[u8]>) -> Result<(), Error> {
        let content = self.content.clone();
        self.log(now, |journal| {
            let save = save.map(|save| journal.attach(save, "save")).transpose()?;
            Ok(Entry::Start { scenario: journal.attach(&content, "scenario")?, save })
        })
    }

    /// Begins again, from the start or from a save. If that fails, the world is as it was.
    pub fn start(&mut self, save: Option<&[u8]>) -> Result<Option<Edits>, Error> {
        let (now, (simulation, edits)) = (self.now(), make(&self.content, save, &self.kinds, &self.options)?);
        self.log_start(now, save)?;
        self.simulation = simulation;
        Ok(edits)
    }

    /// Goes on by other content.
    pub fn reload(&mut self, content: Vec<u8>) -> Result<Option<Edits>, Error> {
        let now = self.now();
        let edits = self.simulation.carry_over(Scenario::restore(&content, &self.kinds)?.0)?;
        self.content.clone_from(&content);
        self.log(now, |journal| Ok(Entry::Reload { scenario: journal.attach(&content, "scenario")? }))
            .map(|()| edits)
    }

    /// The world's digest, which a replay then checks.
    pub fn digest(&mut self) -> Result<Digest, Error> {
        let digest = self.world().digest()?;
        self.log(self.now(), |_| Ok(Entry::Digest(digest.to_string()))).map(|()| digest)
    }
}
