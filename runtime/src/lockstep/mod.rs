//! The lockstep host: one worker for each thread, all at the same tick.

mod batches;
mod links;
mod seats;
mod shard;
mod worker;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use actix::{Actor, Addr, Handler, Message};
use crossbeam_channel::{Receiver, bounded};

pub(crate) use self::shard::{AnyShard, Shard};
use self::worker::Worker;
use crate::arbiters::{Arbiters, died};
use crate::host::{Census, Engine, Inspection, Numbering, Wanted};
use crate::intrusion::Intrusion;
use crate::outbox::Harvest;
use crate::piece::{Piece, Sieve};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Body, Cluster, Error, KindId, NpcId, Pose, Tick};

pub(crate) struct Lockstep {
    crew: Crew,
    threads: usize,
    cluster: Option<Cluster>,
}

enum Crew {
    /// One worker needs no thread of its own.
    Inline(Box<Worker>),
    Threads {
        workers: Vec<Addr<Worker>>,
        _arbiters: Arbiters,
    },
}

impl Actor for Worker {
    type Context = actix::Context<Self>;
}

struct Job(Box<dyn FnOnce(&mut Worker) + Send>);

impl Message for Job {
    type Result = ();
}

impl Handler<Job> for Worker {
    type Result = ();

    fn handle(&mut self, Job(job): Job, _: &mut Self::Context) {
        job(self);
    }
}

impl Lockstep {
    pub fn new(
        blueprint: &Arc<Blueprint>,
        rows: &Rows,
        numbering: Numbering,
        threads: usize,
        cluster: Option<Cluster>,
    ) -> Result<Self, Error> {
        let mut workers = Worker::crew(blueprint, rows, &numbering, threads, cluster.as_ref());
        if threads == 1 {
            return Ok(Self { crew: Crew::Inline(Box::new(workers.remove(0))), threads, cluster });
        }
        let arbiters = Arbiters::start(threads)?;
        let workers = workers.into_iter().zip(&arbiters.handles);
        let workers =
            workers.map(|(worker, arbiter)| Worker::start_in_arbiter(arbiter, |_| worker)).collect();
        Ok(Self { crew: Crew::Threads { workers, _arbiters: arbiters }, threads, cluster })
    }

    /// Runs a job in which the workers wait for one another. If one of a cluster fails alone, the cluster is
    /// ended, or the rest would wait for good.
    fn together<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut Worker) -> Result<T, Error> + Send + Sync + 'static,
    ) -> Result<T, Error> {
        let cluster = self.cluster.clone();
        let job = move |worker: &mut Worker| match &cluster {
            Some(cluster) => cluster.guard(|| job(worker)),
            None => job(worker),
        };
        self.each(job)?.into_iter().reduce(Result::and).expect("there is a worker")
    }

    /// Runs `job` on every worker at once, and waits for all of them.
    fn each<T: Send + 'static>(
        &mut self,
        job: impl Fn(&mut Worker) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>, Error> {
        let workers = match &mut self.crew {
            Crew::Inline(worker) => return Ok(vec![job(worker)]),
            Crew::Threads { workers, .. } => workers,
        };
        let job = Arc::new(job);
        let ask = |worker: &Addr<Worker>| {
            let (job, (reply, answer)) = (job.clone(), bounded(1));
            worker.do_send(Job(Box::new(move |worker| drop(reply.send(job(worker))))));
            answer
        };
        let answers: Vec<Receiver<T>> = workers.iter().map(ask).collect();
        answers.iter().map(|answer| answer.recv().map_err(|_| died())).collect()
    }
}

impl Engine for Lockstep {
    fn found(&mut self) -> Result<(), Error> {
        self.together(Worker::found)
    }

    fn restore(&mut self, pieces: Vec<Piece>) -> Result<(), Error> {
        self.each(move |worker| pieces.iter().try_for_each(|piece| worker.restore(piece)))?
            .into_iter()
            .collect()
    }

    fn advance(&mut self, next: Tick, until: Tick, deadline: Option<Instant>) -> Result<Tick, Error> {
        self.together(move |worker| worker.advance(next, until, deadline))
    }

    fn reap(&mut self) -> Result<Vec<Harvest>, Error> {
        self.each(|worker| worker.outbox.reap())
    }

    fn census(&mut self, now: Tick) -> Result<Census, Error> {
        let mut whole = Census::default();
        self.each(move |worker| worker.census(now))?.iter().for_each(|part| whole.merge(part));
        Ok(whole)
    }

    fn sift(&mut self, sieve: &mut Sieve) -> Result<(), Error> {
        let pattern = sieve.fork();
        self.each(move |worker| worker.sift(pattern.fork()))?.into_iter().for_each(|part| sieve.join(part));
        Ok(())
    }

    fn inspect(&mut self, inspection: Inspection) -> Result<(), Error> {
        let threads = self.threads;
        self.each(move |worker| worker.inspect(threads, &inspection)).map(drop)
    }

    fn poses(&mut self, wanted: Wanted) -> Result<Vec<(NpcId, Pose)>, Error> {
        Ok(self.each(move |worker| worker.broker.poses(&wanted))?.concat())
    }

    fn bodies(&mut self, ids: Vec<NpcId>) -> Result<Vec<(NpcId, Body)>, Error> {
        Ok(self.each(move |worker| worker.broker.bodies(&ids))?.into_iter().flatten().collect())
    }

    fn intrude(&mut self, now: Tick, intrusions: Vec<(NpcId, Intrusion)>) -> Result<(), Error> {
        self.together(move |worker| worker.intrude(now, &intrusions))
    }

    fn number(&mut self, kind: KindId, count: u32) -> Result<Range<u32>, Error> {
        self.each(move |worker| worker.numbering.take(kind, count))?.remove(0)
    }

    fn numbering(&mut self) -> Result<Numbering, Error> {
        Ok(self.each(|worker| worker.numbering.clone())?.remove(0))
    }
}
