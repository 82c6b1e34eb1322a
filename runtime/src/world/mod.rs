//! A running world, whichever host it is on.

mod checks;
mod inputs;
mod looks;
mod strikes;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use self::checks::Divergence;
use crate::checkpoint::{self, Header, StoredKind};
use crate::cluster::Leader;
use crate::faults::Cut;
use crate::host::{Census, Engine, Numbering};
use crate::live::Live;
use crate::lockstep::Lockstep;
use crate::piece::{Piece, Sieve};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::slices::{Ids, slices};
use crate::{Checkpoint, Clock, Digest, Error, Host, Letters, NpcId, Panic, Plan, Row, Tally, Tick, Vitals};

/// Agents, bodies and letters at one tick. Dropping it joins its threads.
pub struct World {
    blueprint: Arc<Blueprint>,
    engine: Box<dyn Engine>,
    threads: usize,
    processes: usize,
    /// The first tick that is not yet run.
    next: Tick,
    letters: Letters,
    tally: Tally,
    rows: Rows,
    vitals: Vitals,
    set_aside: Vec<Panic>,
    traffic: u64,
    /// The founders whom a fault keeps out, each with the tick after which it comes; in order.
    arrivals: Vec<(Tick, NpcId)>,
    panic: Option<Panic>,
}

impl World {
    /// Makes and starts the plan's agents. Tick 0 is still to be run.
    pub fn new(plan: Plan, host: Host) -> Result<Self, Error> {
        let numbering = Numbering(plan.blueprint.kinds.iter().map(|kind| kind.founders()).collect());
        let mut world = Self::empty(plan, host, numbering)?;
        world.engine.found()?;
        Ok(world)
    }

    /// Goes on from a checkpoint. The plan must be the one that the saved world was made from.
    pub fn resume(plan: Plan, host: Host, mut checkpoint: Checkpoint) -> Result<Self, Error> {
        let numbering = checkpoint.numbering(&plan.blueprint)?;
        let mut world = Self::empty(plan, host, numbering)?;
        checkpoint.each_slice(|pieces| {
            if pieces.iter().any(|piece| piece.id.kind().index() >= world.blueprint.kinds.len()) {
                return Err("it holds an agent of no known kind".into());
            }
            world.engine.restore(pieces).map_err(|error| error.to_string())
        })?;
        let Header { next, letters, tally, cuts, .. } = checkpoint.header;
        world.set_cuts(cuts)?;
        Ok(Self { next, letters, tally, ..world })
    }

    /// Goes on by another plan, which must have the same kinds and make the same sense of their state.
    /// This is how rules change while a world runs. Founders of that plan whose ids are still unused join
    /// the world at the next tick. If it fails, the world is as it was.
    pub fn replan(&mut self, plan: Plan, host: Host) -> Result<(), Error> {
        self.settle()?;
        let Numbering(counts) = self.engine.numbering()?;
        let kinds = plan.blueprint.kinds.clone();
        let grown = counts.iter().zip(&kinds).map(|(&count, kind)| count.max(kind.founders()));
        let mut new = Self::empty(plan, host, Numbering(grown.collect()))?;
        for (number, (count, kind)) in counts.into_iter().zip(kinds).enumerate() {
            for ids in slices(number, count) {
                new.engine.restore(self.pieces(ids)?)?;
            }
            new.engine.restore(
                (count..kind.founders()).flat_map(|index| kind.unborn(index, &mut |_| true)).collect(),
            )?;
        }
        new.set_cuts(self.blueprint.cuts().clone())?;
        new.rows.adopt(self.rows.take_all());
        let (tally, vitals) = (std::mem::take(&mut self.tally), self.take_vitals());
        let (Self { next, letters, traffic, .. }, set_aside) = (&*self, self.set_aside.clone());
        *self = Self { next: *next, letters: *letters, traffic: *traffic, tally, vitals, set_aside, ..new };
        Ok(())
    }

    /// A world by another plan with nobody in it, which has this one's time and counters. Its founders
    /// are still to be [admitted](World::admit), in order.
    pub fn successor(&mut self, plan: Plan, host: Host) -> Result<Self, Error> {
        self.settle()?;
        let numbering = Numbering(vec![0; plan.blueprint.kinds.len()]);
        Ok(Self { next: self.next, tally: self.tally.clone(), ..Self::empty(plan, host, numbering)? })
    }

    fn empty(
        Plan { blueprint, rows, shared }: Plan,
        host: Host,
        numbering: Numbering,
    ) -> Result<Self, Error> {
        let blueprint = Arc::new(blueprint);
        let (Host::Lockstep { threads } | Host::Live { threads, .. }) = host;
        let threads = threads.clamp(1, Host::MAX_THREADS);
        let processes = shared.as_ref().map_or(1, |shared| shared.0.processes());
        let engine: Box<dyn Engine> = match (host, shared) {
            (Host::Lockstep { .. }, None) => {
                Box::new(Lockstep::new(&blueprint, &rows, numbering, threads, None)?)
            }
            (Host::Lockstep { .. }, Some(shared)) => {
                Box::new(Leader::new(&blueprint, &rows, numbering, threads, shared)?)
            }
            (Host::Live { speed, .. }, None) => {
                Box::new(Live::new(&blueprint, &rows, numbering, threads, speed)?)
            }
            (Host::Live { .. }, Some(_)) => {
                return Err(Error::Cluster("the live host runs in one process".into()));
            }
        };
        let (arrivals, (next, letters, tally, vitals, set_aside, traffic, panic)) =
            (strikes::arrivals(&blueprint), Default::default());
        Ok(Self {
            blueprint,
            engine,
            threads,
            processes,
            next,
            letters,
            tally,
            rows,
            vitals,
            set_aside,
            traffic,
            arrivals,
            panic,
        })
    }

    fn set_cuts(&mut self, cuts: Vec<Cut>) -> Result<(), Error> {
        self.engine.cut(&cuts).map(|()| self.blueprint.set_cuts(cuts))
    }

    /// The last tick that was run.
    pub fn now(&self) -> Tick {
        Tick(self.next.0.saturating_sub(1))
    }

    /// Converts between ticks and time.
    pub fn clock(&self) -> Clock {
        self.blueprint.setting.clock
    }

    /// Runs every tick up to and including `until`. Ticks in which nothing happens cost nothing.
    pub fn run_until(&mut self, until: Tick) -> Result<(), Error> {
        self.run(until, None).map(drop)
    }

    /// Runs toward `until` for about `budget` of real time, and tells whether it got there. Where
    /// it pauses changes nothing in a lockstep run.
    pub fn run_for(&mut self, until: Tick, budget: Duration) -> Result<bool, Error> {
        self.run(until, Instant::now().checked_add(budget))
    }

    fn run(&mut self, until: Tick, deadline: Option<Instant>) -> Result<bool, Error> {
        self.ensure_sound()?;
        let until = until.min(Tick::LAST);
        while self.next <= until {
            let (before, strike) = (self.now(), self.next_strike());
            self.next = self
                .engine
                .advance(self.next, until.min(strike), deadline)
                .inspect_err(|error| self.note(error))?;
            metrics::counter!("townsfolk_ticks_total").increment(self.now().since(before).into());
            metrics::gauge!("townsfolk_lag_seconds").set(self.lag());
            self.reap()?;
            if self.next > strike {
                self.strike()?;
            }
            if self.next <= strike || deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                break;
            }
        }
        Ok(self.next > until)
    }

    fn note(&mut self, error: &Error) {
        if let Error::Panic(panic) = error {
            self.panic = Some(panic.clone());
        }
    }

    fn ensure_sound(&self) -> Result<(), Error> {
        self.panic.clone().map_or(Ok(()), |panic| Err(panic.into()))
    }

    /// Gathers what each thread has counted by itself, and publishes it.
    fn reap(&mut self) -> Result<(), Error> {
        for harvest in self.engine.reap()? {
            harvest.letters.publish();
            harvest.tally.publish();
            self.letters.merge(&harvest.letters);
            self.tally.merge(&harvest.tally);
            self.rows.absorb(harvest.rows);
            self.vitals.merge(&harvest.vitals);
            self.set_aside.extend(harvest.set_aside);
            self.traffic += harvest.traffic;
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Error> {
        self.ensure_sound()?;
        self.engine.settle()?;
        self.reap()
    }

    /// The furthest that the live host has been behind its clock, in real time.
    pub fn lag(&self) -> Duration {
        self.engine.lag()
    }

    /// Takes what the host has read of itself since the last call.
    pub fn take_vitals(&mut self) -> Vitals {
        std::mem::take(&mut self.vitals)
    }

    /// Takes the panics of the agents that have been [set aside](Plan::outlive_panics) since the last call.
    pub fn take_set_aside(&mut self) -> Vec<Panic> {
        std::mem::take(&mut self.set_aside)
    }

    /// How many processes share it.
    pub fn processes(&self) -> usize {
        self.processes
    }

    /// The bytes of all batches that its processes have sent one another.
    pub fn traffic(&self) -> u64 {
        self.traffic
    }

    /// What agents have counted so far, with no census. This costs nothing, however many they are.
    pub fn counted(&self) -> &Tally {
        &self.tally
    }

    /// Takes the rows of type `R` recorded so far, by tick and then by agent.
    pub fn take<R: 'static>(&mut self) -> Vec<Row<R>> {
        self.rows.take()
    }

    /// What became of the letters so far, and every counter, with each agent's census added.
    pub fn accounts(&mut self) -> Result<(Letters, Tally), Error> {
        self.settle()?;
        let Census { mut tally, in_flight } = self.engine.census(self.now())?;
        tally.merge(&self.tally);
        Ok((Letters { in_flight, ..self.letters }, tally))
    }

    /// The counters of [`World::accounts`].
    pub fn tally(&mut self) -> Result<Tally, Error> {
        Ok(self.accounts()?.1)
    }

    /// The fingerprint of the world as it is now.
    pub fn digest(&mut self) -> Result<Digest, Error> {
        Ok(self.sift(Ids::EVERYONE, false)?.digest)
    }

    fn sift(&mut self, ids: Ids, keep: bool) -> Result<Sieve, Error> {
        self.settle()?;
        let mut sieve = Sieve::new(ids, keep);
        self.engine.sift(&mut sieve)?;
        Ok(sieve)
    }

    fn pieces(&mut self, ids: Ids) -> Result<Vec<Piece>, Error> {
        let mut pieces = self.sift(ids, true)?.kept.unwrap_or_default();
        pieces.sort_unstable();
        Ok(pieces)
    }

    /// Writes a checkpoint, whole or not at all. `scenario` is stored with it, for whoever must
    /// make the plan again.
    pub fn save(&mut self, path: &Path, scenario: &[u8]) -> Result<(), Error> {
        checkpoint::replace(path, |file| self.write((file, path), scenario))
    }

    /// The same checkpoint, in memory.
    pub fn to_bytes(&mut self, scenario: &[u8]) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.write((&mut bytes, Path::new("the buffer")), scenario).map(|()| bytes)
    }

    fn write(&mut self, to: (&mut (dyn Write + Send), &Path), scenario: &[u8]) -> Result<(), Error> {
        self.settle()?;
        let Numbering(counts) = self.engine.numbering()?;
        let kinds = StoredKind::list(&self.blueprint, &counts);
        let (next, letters, tally) = (self.next, self.letters, self.tally.clone());
        let cuts = self.blueprint.cuts().clone();
        let header = Header { scenario: scenario.to_vec(), next, kinds, letters, tally, cuts };
        let slices = counts.into_iter().enumerate().flat_map(|(kind, count)| slices(kind, count));
        checkpoint::write(to, &header, slices.map(|ids| self.pieces(ids)))
    }
}
