//! The live host: every agent is an actix actor, and a letter is handled as soon as it can be.

mod backlog;
mod broker;
mod hall;
mod player;
mod troupe;

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use actix::{Actor, Addr};
use crossbeam_channel::bounded;

use self::broker::{BrokerActor, Job};
use self::hall::Hall;
pub(crate) use self::hall::lock;
use self::player::Cue;
pub(crate) use self::troupe::{AnyTroupe, Troupe};
use crate::arbiters::{Arbiters, died};
use crate::host::{Census, Engine, Inspection, Numbering, Wanted};
use crate::intrusion::Intrusion;
use crate::outbox::Harvest;
use crate::piece::{Piece, Sieve};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Body, Error, KindId, NpcId, Pose, Tick};

/// A caller that stays away for longer than this has paused the world, and its clock with it.
const PAUSE: Duration = Duration::from_millis(50);

/// When each tick is due on the wall clock.
#[derive(Clone, Copy)]
struct Schedule {
    tick: Tick,
    at: Instant,
    /// Real seconds a tick; 0 for no pacing.
    pace: f64,
}

impl Schedule {
    /// When `tick` is due, if that is within the range of an `Instant`.
    fn due(&self, tick: Tick) -> Option<Instant> {
        self.at.checked_add(Duration::try_from_secs_f64(f64::from(tick.since(self.tick)) * self.pace).ok()?)
    }

    /// The last tick that is due at `now`.
    fn reached(&self, now: Instant) -> Tick {
        if self.pace == 0.0 {
            Tick::NEVER
        } else {
            self.tick.after(((now - self.at).as_secs_f64() / self.pace) as u32)
        }
    }
}

pub(crate) struct Live {
    hall: Arc<Hall>,
    broker: Addr<BrokerActor>,
    pace: f64,
    /// The schedule, and when the caller last left it.
    running: Option<(Schedule, Instant)>,
    lag: Duration,
    arbiters: Arbiters,
}

impl Live {
    pub fn new(
        blueprint: &Arc<Blueprint>,
        rows: &Rows,
        numbering: Numbering,
        threads: usize,
        speed: f64,
    ) -> Result<Self, Error> {
        let arbiters = Arbiters::start(threads + 1)?;
        let hall = Arc::new(Hall::new(blueprint, rows, arbiters.handles[1..].to_vec()));
        let actor = BrokerActor::new(hall.clone(), numbering);
        let broker = BrokerActor::start_in_arbiter(&arbiters.handles[0], |_| actor);
        let pace = if speed > 0.0 { blueprint.setting.clock.tick_seconds() / speed } else { 0.0 };
        Ok(Self { hall, broker, pace, running: None, lag: Duration::ZERO, arbiters })
    }

    /// Runs `task` on the broker's thread, and waits for it.
    fn run<T: Send + 'static>(
        &self,
        task: impl Future<Output = Result<T, Error>> + Send + 'static,
    ) -> Result<T, Error> {
        let (reply, answer) = bounded(1);
        self.arbiters.handles[0].spawn(async move { drop(reply.send(task.await)) });
        answer.recv().map_err(|_| died())?
    }

    /// Has the broker do `job`, and waits until every actor has handled what came of it.
    fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut BrokerActor, &Addr<BrokerActor>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (hall, broker) = (self.hall.clone(), self.broker.clone());
        self.run(async move {
            let answer = broker.send(Job(Box::new(job))).await.map_err(|_| died())??;
            hall.backlog.drained().await;
            hall.ensure_sound().map(|()| answer)
        })
    }

    /// Has the broker do `job`, while the other actors go on.
    fn consult<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut BrokerActor) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let asked = self.broker.send(Job(Box::new(|broker, _| job(broker))));
        self.run(async move { asked.await.map_err(|_| died())? })
    }

    fn drain(&self) -> Result<(), Error> {
        self.ask(|_, _| Ok(()))
    }
}

/// Steps the broker on tokio's timer, and returns the first tick not run and the worst lag.
///
/// A step waits until the percepts of the one before are handled, with every letter older than
/// those. So no timeout runs out merely because the machine is busy: the clock is late instead.
async fn keep_time(
    hall: Arc<Hall>,
    broker: Addr<BrokerActor>,
    schedule: Schedule,
    (mut next, until): (Tick, Tick),
    deadline: Option<Instant>,
) -> Result<(Tick, Duration), Error> {
    let mut lag = Duration::ZERO;
    while next <= until {
        let due = schedule.due(next);
        if let Some(wake) = due.into_iter().chain(deadline).min().filter(|&wake| wake > Instant::now()) {
            tokio::time::sleep_until(wake.into()).await;
        }
        let now = Instant::now();
        let Some(due) = due.filter(|&due| due <= now).or((schedule.pace == 0.0).then_some(now)) else {
            break;
        };
        if schedule.pace > 0.0 {
            lag = lag.max(now - due);
        }
        // With no letter about, the broker may pass over the ticks in which it has nothing to do.
        let furthest = if hall.backlog.is_empty() { schedule.reached(now).clamp(next, until) } else { next };
        let step =
            Job(Box::new(move |broker: &mut BrokerActor, _: &Addr<BrokerActor>| broker.step(next, furthest)));
        next = broker.send(step).await.map_err(|_| died())??.after(1);
        hall.backlog.older_drained().await;
        hall.ensure_sound()?;
        if hall.blueprint.setting.is_gauged {
            hall.outbox(0).harvest.vitals.ticks.add(now.elapsed());
        }
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            break;
        }
    }
    Ok((next, lag))
}

impl Engine for Live {
    fn found(&mut self) -> Result<(), Error> {
        self.ask(|broker, address| broker.found(address))
    }

    fn restore(&mut self, pieces: Vec<Piece>) -> Result<(), Error> {
        self.ask(move |broker, address| broker.restore(&pieces, address))
    }

    fn advance(&mut self, next: Tick, until: Tick, deadline: Option<Instant>) -> Result<Tick, Error> {
        let schedule = match self.running {
            Some((schedule, left)) if left.elapsed() < PAUSE => schedule,
            Some((schedule, left)) => Schedule { at: schedule.at + left.elapsed(), ..schedule },
            None => Schedule { tick: Tick(next.0.saturating_sub(1)), at: Instant::now(), pace: self.pace },
        };
        let (next, lag) =
            self.run(keep_time(self.hall.clone(), self.broker.clone(), schedule, (next, until), deadline))?;
        (self.running, self.lag) = (Some((schedule, Instant::now())), self.lag.max(lag));
        Ok(next)
    }

    fn settle(&mut self) -> Result<(), Error> {
        self.hall.pause();
        self.drain()?;
        // The broker has now been sent all that the last letters led to, and this queues behind it.
        self.drain()
    }

    fn reap(&mut self) -> Result<Vec<Harvest>, Error> {
        Ok((0..self.hall.threads()).map(|thread| self.hall.outbox(thread).reap()).collect())
    }

    fn census(&mut self, now: Tick) -> Result<Census, Error> {
        let census = Arc::default();
        self.hall.troupes.iter().for_each(|troupe| troupe.census(&self.hall, now, &census));
        self.drain()?;
        Ok(std::mem::take(&mut *lock(&census)))
    }

    fn sift(&mut self, sieve: &mut Sieve) -> Result<(), Error> {
        let (minds, mut bodies) = (Arc::new(Mutex::new(sieve.fork())), sieve.fork());
        self.hall.troupes.iter().for_each(|troupe| troupe.sift(&self.hall, &minds));
        self.drain()?;
        sieve.join(std::mem::replace(&mut *lock(&minds), sieve.fork()));
        sieve.join(self.ask(move |actor, _| {
            actor.broker.sift(&mut bodies);
            Ok(bodies)
        })?);
        Ok(())
    }

    fn inspect(&mut self, Inspection { kind, whom, look }: Inspection) -> Result<(), Error> {
        // The channel closes when the last actor has had its look, so nothing else need come to rest.
        let (open, closed) = bounded::<()>(0);
        let look = Arc::new(move |thread, id, agent: &dyn Any, rules: &dyn Any| {
            let _open = &open;
            look(thread, id, agent, rules)
        });
        self.hall.troupes[kind.index()].inspect(&self.hall, Inspection { kind, whom, look });
        let _ = closed.recv();
        self.consult(|_| Ok(()))
    }

    fn poses(&mut self, wanted: Wanted) -> Result<Vec<(NpcId, Pose)>, Error> {
        self.consult(move |actor| Ok(actor.broker.poses(&wanted)))
    }

    fn bodies(&mut self, ids: Vec<NpcId>) -> Result<Vec<(NpcId, Body)>, Error> {
        self.consult(move |actor| Ok(actor.broker.bodies(&ids)))
    }

    fn intrude(&mut self, _: Tick, intrusions: Vec<(NpcId, Intrusion)>) -> Result<(), Error> {
        let (ticket, (open, closed)) = (self.hall.backlog.current(), bounded::<()>(0));
        for (id, intrusion) in intrusions {
            let cue = Cue::Intrusion(intrusion, open.clone());
            self.hall.troupes[id.kind().index()].cue(&self.hall, &ticket, id, cue);
        }
        drop((ticket, open));
        let _ = closed.recv();
        self.hall.ensure_sound()
    }

    fn numbering(&mut self) -> Result<Numbering, Error> {
        self.consult(|broker| Ok(broker.numbering.clone()))
    }

    fn number(&mut self, kind: KindId, count: u32) -> Result<Range<u32>, Error> {
        self.consult(move |broker| broker.numbering.take(kind, count))
    }

    fn lag(&self) -> Duration {
        self.lag
    }
}
