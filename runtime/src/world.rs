//! A running world, whichever host it is on.

use std::any::Any;
use std::ops::{Bound, Range, RangeBounds};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use townsfolk_spatial::{Body, Point};

use crate::checkpoint::{self, Header, StoredKind};
use crate::host::{Census, Engine, Inspection, Intrusion, Numbering};
use crate::live::{Live, lock};
use crate::lockstep::Lockstep;
use crate::piece::{EVERYONE, Ids, Part, Piece, Sieve, decode, encode};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{
    Agent, Checkpoint, Clock, Digest, Error, Host, KindId, Letters, NpcId, Panic, Plan, Row, Tally, Tick,
};

/// A world is saved in at most this many slices of each kind, so saving needs little memory...
const SLICES: u32 = 64;
/// ...unless a slice would hold fewer agents than this.
const SMALLEST_SLICE: u32 = 16_384;

/// Agents, bodies and letters at one tick. Dropping it joins its threads.
pub struct World {
    blueprint: Arc<Blueprint>,
    engine: Box<dyn Engine>,
    /// The first tick that is not yet run.
    next: Tick,
    letters: Letters,
    tally: Tally,
    rows: Rows,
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
        while let Some(pieces) = checkpoint.next_slice()? {
            if pieces.iter().any(|piece| piece.id.kind().index() >= world.blueprint.kinds.len()) {
                return Err(checkpoint.refuse("it holds an agent of no known kind"));
            }
            world.engine.restore(pieces).map_err(|error| checkpoint.refuse(error))?;
        }
        let Header { next, letters, tally, .. } = checkpoint.header;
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
            new.engine.restore((count..kind.founders()).flat_map(|index| kind.unborn(index)).collect())?;
        }
        new.rows.adopt(self.rows.take_all());
        *self =
            Self { next: self.next, letters: self.letters, tally: std::mem::take(&mut self.tally), ..new };
        Ok(())
    }

    fn empty(Plan { blueprint, rows }: Plan, host: Host, numbering: Numbering) -> Result<Self, Error> {
        let blueprint = Arc::new(blueprint);
        let usable = |threads: usize| threads.clamp(1, Host::MAX_THREADS);
        let engine: Box<dyn Engine> = match host {
            Host::Lockstep { threads } => {
                Box::new(Lockstep::new(&blueprint, &rows, numbering, usable(threads))?)
            }
            Host::Live { threads, speed } => {
                Box::new(Live::new(&blueprint, &rows, numbering, usable(threads), speed)?)
            }
        };
        let (letters, tally) = Default::default();
        Ok(Self { blueprint, engine, next: Tick(0), letters, tally, rows, panic: None })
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
        if self.next <= until {
            let before = self.now();
            self.next =
                self.engine.advance(self.next, until, deadline).inspect_err(|error| self.note(error))?;
            metrics::counter!("townsfolk_ticks_total").increment(self.now().since(before).into());
            metrics::gauge!("townsfolk_lag_seconds").set(self.lag());
            self.reap()?;
        }
        Ok(self.next > until)
    }

    fn note(&mut self, error: &Error) {
        if let Error::Panic(panic) = error {
            self.panic = Some(panic.clone());
        }
    }

    /// Takes agents out of the world, each after an [`Input::Removed`](crate::Input::Removed). An id of
    /// nobody is passed over.
    pub fn remove(&mut self, ids: &[NpcId]) -> Result<(), Error> {
        self.intrude(ids, Intrusion::Removal)
    }

    /// Hands agents a letter at once, if they can read its type. It is in no count of letters.
    pub fn hand(&mut self, ids: &[NpcId], letter: impl Any + Send + Sync) -> Result<(), Error> {
        self.intrude(ids, Intrusion::Letter(Arc::new(letter)))
    }

    fn intrude(&mut self, ids: &[NpcId], intrusion: Intrusion) -> Result<(), Error> {
        self.settle()?;
        let ids = ids.iter().copied().filter(|id| id.kind().index() < self.blueprint.kinds.len()).collect();
        self.engine.intrude(self.now(), ids, intrusion).inspect_err(|error| self.note(error))?;
        self.reap()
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
        Ok(self.sift(EVERYONE, false)?.digest)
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

    /// A copy of every agent of kind `A`, in order of id.
    pub fn agents<A: Agent>(&mut self) -> Result<Vec<(NpcId, A)>, Error> {
        let stored = self.inspect::<A, _>(.., |_, agent, _| Some(encode(agent)))?;
        stored.into_iter().map(|(id, bytes)| Ok((id, decode(A::KIND, &bytes)?))).collect()
    }

    /// What `read` finds in the agents of kind `A` that have these indexes, in order of id. It runs on
    /// the threads that hold them, and copies nothing.
    pub fn inspect<A: Agent, T: Send + 'static>(
        &mut self,
        indexes: impl RangeBounds<u32>,
        read: impl Fn(NpcId, &A, &A::Rules) -> Option<T> + Send + Sync + 'static,
    ) -> Result<Vec<(NpcId, T)>, Error> {
        self.settle()?;
        let Some(kind) = self.blueprint.setting.kinds.iter().position(|&kind| kind == A::KIND) else {
            return Ok(Vec::new());
        };
        let found: Arc<[_]> =
            (0..Host::MAX_THREADS).map(|_| CachePadded::new(Mutex::new(Vec::new()))).collect();
        let filled = found.clone();
        let look = move |thread: usize, id, agent: &dyn Any, rules: &dyn Any| {
            let (agent, rules) =
                agent.downcast_ref().zip(rules.downcast_ref()).expect("a name is of one kind");
            read(id, agent, rules).into_iter().for_each(|value| lock(&filled[thread]).push((id, value)));
        };
        let indexes = within(indexes);
        self.engine.inspect(Inspection { kind: KindId(kind as u8), indexes, look: Arc::new(look) })?;
        let mut all: Vec<(NpcId, T)> = std::mem::take(&mut *lock(&found[0]));
        found.iter().for_each(|part| all.append(&mut lock(part)));
        all.sort_unstable_by_key(|one| one.0);
        Ok(all)
    }

    /// Where each body is, in order of id.
    pub fn positions(&mut self) -> Result<Vec<(NpcId, Point)>, Error> {
        self.settle()?;
        let mut positions = self.engine.positions()?;
        positions.sort_unstable_by_key(|body| body.0);
        Ok(positions)
    }

    /// A copy of an agent's body, if it has one.
    pub fn body(&mut self, id: NpcId) -> Result<Option<Body>, Error> {
        let pieces = self.pieces(id..=id)?;
        pieces
            .iter()
            .find(|piece| piece.part == Part::Body)
            .map(|piece| decode("a body", &piece.bytes))
            .transpose()
    }

    /// Writes a checkpoint, whole or not at all. `scenario` is stored with it, for whoever must
    /// make the plan again.
    pub fn save(&mut self, path: &Path, scenario: &[u8]) -> Result<(), Error> {
        self.settle()?;
        let Numbering(counts) = self.engine.numbering()?;
        let kinds = StoredKind::list(&self.blueprint, &counts);
        let (next, letters, tally) = (self.next, self.letters, self.tally.clone());
        let header = Header { scenario: scenario.to_vec(), next, kinds, letters, tally };
        let slices = counts.into_iter().enumerate().flat_map(|(kind, count)| slices(kind, count));
        checkpoint::write(path, &header, slices.map(|ids| self.pieces(ids)))
    }
}

/// Cuts the ids of a kind that has had `count` agents into slices.
fn slices(kind: usize, count: u32) -> impl Iterator<Item = Ids> {
    let size = count.div_ceil(SLICES).max(SMALLEST_SLICE);
    let id = move |index: u32| NpcId::new(KindId(kind as u8), index);
    // The last slice takes the letters to agents that never were.
    let last = move |first: u32| if first + size >= count { NpcId::LIMIT } else { first + size - 1 };
    (0..count.max(1)).step_by(size as usize).map(move |first| id(first)..=id(last(first)))
}

fn within(indexes: impl RangeBounds<u32>) -> Range<u32> {
    let edge = |bound: Bound<&u32>, [included, excluded]: [u32; 2], open: u32| match bound {
        Bound::Included(index) => index.saturating_add(included),
        Bound::Excluded(index) => index.saturating_add(excluded),
        Bound::Unbounded => open,
    };
    edge(indexes.start_bound(), [0, 1], 0)..edge(indexes.end_bound(), [1, 0], u32::MAX)
}
