//! One thread of the lockstep host: a broker, a shard of each kind, and the tick that joins them.
//!
//! ```text
//! broker walks ─ frontiers ─▶ broker senses ─ dispatches ─▶ shards run ─ posts ─▶ next tick
//! ```

use std::sync::Arc;
use std::time::Instant;

use townsfolk_spatial::Body;

use super::batches::{Post, Vote};
use super::links::Links;
use super::shard::AnyShard;
use crate::broker::{Broker, Frontier};
use crate::host::{Census, Inspection, Numbering};
use crate::intrusion::Intrusion;
use crate::layout::Layout;
use crate::outbox::{Change, Outbox, Spawn};
use crate::percepts::Dispatch;
use crate::piece::{Part, Piece, Sieve, decode};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Cluster, Error, NpcId, Tick, Work};

/// Founders made between two exchanges, so that their bodies never pile up in a batch.
const FOUNDERS_AT_ONCE: usize = 4096;

pub(crate) struct Worker {
    number: usize,
    blueprint: Arc<Blueprint>,
    layout: Layout,
    pub broker: Broker,
    shards: Vec<Box<dyn AnyShard>>,
    pub outbox: Outbox,
    pub numbering: Numbering,
    /// No tick before this one has any work.
    due: Tick,
    frontiers: (Vec<Frontier>, Links<Frontier>),
    dispatches: (Vec<Dispatch>, Links<Dispatch>),
    posts: (Vec<Post>, Links<Post>),
}

impl Worker {
    /// The workers of this process.
    pub fn crew(
        blueprint: &Arc<Blueprint>,
        rows: &Rows,
        numbering: &Numbering,
        threads: usize,
        cluster: Option<&Cluster>,
    ) -> Vec<Self> {
        let (first, size) =
            cluster.map_or((0, threads), |all| (all.rank() * threads, all.processes() * threads));
        let layout = Layout::new(blueprint, size, size);
        let links = Links::mesh(threads, cluster).into_iter().zip(Links::mesh(threads, cluster));
        let worker = |(number, ((frontiers, dispatches), posts))| {
            let shards: Vec<_> =
                blueprint.kinds.iter().map(|kind| kind.clone().shard(&layout, number)).collect();
            let post =
                |_| Post { bags: blueprint.kinds.iter().map(|kind| kind.bag()).collect(), ..Post::default() };
            Self {
                number,
                blueprint: blueprint.clone(),
                layout: layout.clone(),
                broker: Broker::new(blueprint.clone(), layout.clone(), number),
                outbox: Outbox::new(rows.empty()),
                numbering: numbering.clone(),
                due: Tick(0),
                frontiers: ((0..size).map(|_| Frontier::default()).collect(), frontiers),
                dispatches: ((0..size).map(|_| Dispatch::new(shards.len())).collect(), dispatches),
                posts: ((0..size).map(post).collect(), posts),
                shards,
            }
        };
        (first..).zip(links.zip(Links::mesh(threads, cluster))).map(worker).collect()
    }

    pub fn found(&mut self) -> Result<(), Error> {
        // Spawns and panics wait for the last round, since the rounds differ with the threads.
        let (mut spawns, mut panics) = (Vec::new(), Vec::new());
        for _ in 0..self.layout.largest_share().div_ceil(FOUNDERS_AT_ONCE) {
            for shard in &mut self.shards {
                shard.found(FOUNDERS_AT_ONCE, &self.blueprint, &self.layout, &mut self.outbox);
            }
            spawns.append(&mut self.outbox.spawns);
            panics.extend(self.outbox.panic.take());
            self.flush()?;
        }
        self.outbox.spawns = spawns;
        panics.into_iter().for_each(|panic| self.outbox.note(panic));
        self.flush()
    }

    pub fn advance(&mut self, next: Tick, until: Tick, deadline: Option<Instant>) -> Result<Tick, Error> {
        self.due = self.due.max(next);
        while self.due <= until {
            let Vote { next, out_of_time } = self.tick(self.due, deadline)?;
            self.due = next;
            if out_of_time {
                break;
            }
        }
        Ok(self.due.min(until.after(1)))
    }

    fn tick(&mut self, now: Tick, deadline: Option<Instant>) -> Result<Vote, Error> {
        let Self {
            frontiers: (frontiers, frontier_links),
            dispatches: (dispatches, dispatch_links),
            blueprint,
            outbox,
            ..
        } = self;
        let (has_region, start) =
            (self.number < self.layout.regions, blueprint.setting.is_gauged.then(Instant::now));
        let mark = &mut { start };
        if has_region {
            self.broker.walk(now, frontiers, dispatches);
        }
        outbox.harvest.vitals.lap(mark, Work::Moving);
        if self.layout.regions > 1 {
            frontier_links.swap(frontiers, blueprint, &mut outbox.harvest)?;
        }
        outbox.harvest.vitals.lap(mark, Work::Waiting);
        if has_region {
            self.broker.sense(now, frontiers, dispatches, &mut outbox.harvest.tally);
        }
        outbox.harvest.vitals.lap(mark, Work::Sensing);
        dispatch_links.swap(dispatches, blueprint, &mut outbox.harvest)?;
        outbox.harvest.vitals.lap(mark, Work::Waiting);
        self.broker.pursue(dispatches);
        outbox.harvest.vitals.lap(mark, Work::Moving);
        for (shard, &kind) in self.shards.iter_mut().zip(&blueprint.setting.kinds) {
            shard.run(now, blueprint, dispatches, outbox);
            outbox.harvest.vitals.lap(mark, Work::Minds(kind));
        }

        let next = if self.fill_posts() {
            now.after(1)
        } else {
            let bodies = if has_region { self.broker.next_due(now) } else { Tick::NEVER };
            // An agent that has come out of a stall may leave an alarm that is past.
            self.shards.iter().map(|shard| shard.next_alarm()).fold(bodies, Tick::min).max(now.after(1))
        };
        let out_of_time = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let vote = self.exchange_posts(Vote { next, out_of_time }, mark)?;
        if let Some(start) = start.filter(|_| self.number == 0) {
            self.outbox.harvest.vitals.ticks.add(start.elapsed());
        }
        Ok(vote)
    }

    /// Sorts what the minds have sent into posts, and tells whether there was anything.
    fn fill_posts(&mut self) -> bool {
        let (posts, Outbox { foreign, changes, spawns, harvest, .. }) = (&mut self.posts.0, &mut self.outbox);
        let mut any = !(changes.is_empty() && spawns.is_empty());
        for envelope in foreign.drain(..) {
            let shard = self.shards.get_mut(envelope.to.kind().index());
            harvest.letters.undeliverable +=
                u64::from(!shard.is_some_and(|shard| shard.send_foreign(envelope)));
        }
        for (kind, shard) in self.shards.iter_mut().enumerate() {
            any |= shard.post(&self.layout, &mut posts.iter_mut().map(|post| &mut post.bags[kind]));
        }
        changes
            .drain(..)
            .for_each(|(region, id, change)| posts[usize::from(region)].changes.push((id, change)));
        posts.iter_mut().for_each(|post| post.spawns.extend_from_slice(spawns));
        spawns.clear();
        any
    }

    /// Sends and takes in what was asked for between two ticks.
    fn flush(&mut self) -> Result<(), Error> {
        self.fill_posts();
        self.exchange_posts(Vote::default(), &mut None).map(drop)
    }

    fn exchange_posts(&mut self, mut vote: Vote, mark: &mut Option<Instant>) -> Result<Vote, Error> {
        let (posts, links) = &mut self.posts;
        for post in posts.iter_mut() {
            (post.vote, post.panic) = (vote, self.outbox.panic.clone());
        }
        self.outbox.harvest.vitals.lap(mark, Work::Posting);
        links.swap(posts, &self.blueprint, &mut self.outbox.harvest)?;
        self.outbox.harvest.vitals.lap(mark, Work::Waiting);
        if let Some(panic) =
            posts.iter().filter_map(|post| post.panic.as_ref()).min_by_key(|panic| panic.agent)
        {
            return Err(panic.clone().into());
        }

        let mut spawns = Vec::new();
        for post in posts.iter_mut() {
            vote = Vote {
                next: vote.next.min(post.vote.next),
                out_of_time: vote.out_of_time | post.vote.out_of_time,
            };
            self.shards.iter_mut().zip(&mut post.bags).for_each(|(shard, bag)| shard.receive(bag));
            self.broker.apply_all(&mut post.changes);
            spawns.append(&mut post.spawns);
        }
        spawns.sort_unstable_by_key(|spawn| spawn.id);
        spawns.into_iter().try_for_each(|spawn| self.spawn(spawn))?;
        self.outbox.harvest.vitals.lap(mark, Work::Posting);
        Ok(vote)
    }

    fn spawn(&mut self, Spawn { kind, agent, body, .. }: Spawn) -> Result<(), Error> {
        let id = self.numbering.next(kind)?;
        let region = body.map(|body| self.embody(id, body));
        // Every worker reads it, so that state which does not read back fails on all of them at once.
        self.blueprint.kinds[kind.index()].check(&agent)?;
        if self.layout.shard(id) == self.number {
            self.shards[kind.index()].spawn(id, &agent, region)?;
        }
        Ok(())
    }

    /// Takes the body if it lies in this worker's region, and returns its region either way.
    fn embody(&mut self, id: NpcId, body: Body) -> u16 {
        let region = self.layout.region(body.at);
        if usize::from(region) == self.number {
            self.broker.apply(id, Change::Enter(Box::new(body)));
        }
        region
    }

    pub fn restore(&mut self, piece: &Piece) -> Result<(), Error> {
        let (kind, is_here) = (piece.id.kind().index(), self.layout.shard(piece.id) == self.number);
        match piece.part {
            Part::Mind | Part::Letter | Part::Delayed if is_here => self.shards[kind].restore(piece)?,
            Part::Call if self.number == 0 => self.broker.restore_call(piece)?,
            Part::Body => {
                let region = self.embody(piece.id, decode("a body", &piece.bytes)?);
                self.shards[kind].embody(piece.id, region);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn intrude(&mut self, now: Tick, intrusions: &[(NpcId, Intrusion)]) -> Result<(), Error> {
        for (id, intrusion) in intrusions.iter().filter(|one| self.layout.shard(one.0) == self.number) {
            self.shards[id.kind().index()].intrude(now, *id, intrusion, &self.blueprint, &mut self.outbox);
        }
        self.due = self.due.min(now.after(1));
        self.flush()
    }

    pub fn inspect(&self, threads: usize, inspection: &Inspection) {
        let thread = self.number % threads;
        self.shards[inspection.kind.index()].inspect(thread, inspection);
    }

    pub fn census(&mut self, now: Tick) -> Census {
        let mut census = Census::default();
        self.shards.iter().for_each(|shard| shard.census(now, &mut census));
        census
    }

    pub fn sift(&mut self, mut sieve: Sieve) -> Sieve {
        self.shards.iter().for_each(|shard| shard.sift(&mut sieve));
        self.broker.sift(&mut sieve);
        sieve
    }
}
