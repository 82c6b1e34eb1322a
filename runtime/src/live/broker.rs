//! The broker of a live world, as an actix actor. It also keeps the alarms and numbers new agents.

use std::sync::Arc;
use std::time::Instant;

use actix::{Actor, Addr, AsyncContext, Handler, Message};

use super::backlog::Ticket;
use super::hall::Hall;
use super::player::Cue;
use crate::broker::{Broker, Frontier};
use crate::host::Numbering;
use crate::layout::Layout;
use crate::outbox::{Change, Harvest, Spawn};
use crate::percepts::Dispatch;
use crate::piece::{Part, Piece, decode};
use crate::wheel::Wheel;
use crate::{Error, NpcId, Tick, Work};

pub(crate) struct BrokerActor {
    hall: Arc<Hall>,
    pub(super) broker: Broker,
    pub(super) numbering: Numbering,
    failure: Option<Error>,
    wheel: Wheel,
    unstarted: Vec<NpcId>,
    /// The next tick at which the bodies need a step.
    due: Tick,
}

impl Actor for BrokerActor {
    type Context = actix::Context<Self>;
}

/// What one input led an agent to ask of the broker.
#[derive(Default)]
pub(super) struct Wishes {
    pub alarms: Vec<(Tick, NpcId)>,
    pub changes: Vec<(u16, NpcId, Change)>,
    pub spawns: Vec<Spawn>,
    /// Whether its actor met a panic outside [`crate::Agent::handle`].
    pub broken: bool,
}

impl Message for Wishes {
    type Result = ();
}

impl Handler<Wishes> for BrokerActor {
    type Result = ();

    fn handle(&mut self, Wishes { alarms, changes, spawns, broken }: Wishes, context: &mut Self::Context) {
        if broken {
            self.failure = Some(Error::Thread("an agent panicked while it was read or stored".into()));
        }
        self.wheel.add(alarms);
        changes.into_iter().for_each(|(_, id, change)| self.apply(id, change));
        if let Err(error) = spawns.into_iter().try_for_each(|spawn| self.spawn(spawn, &context.address())) {
            self.failure = Some(error);
        }
    }
}

type Task<T> = dyn FnOnce(&mut BrokerActor, &Addr<BrokerActor>) -> Result<T, Error> + Send;

/// Work for the broker. It queues behind the wishes that were sent before it.
pub(super) struct Job<T>(pub Box<Task<T>>);

impl<T: 'static> Message for Job<T> {
    type Result = Result<T, Error>;
}

impl<T: 'static> Handler<Job<T>> for BrokerActor {
    type Result = Result<T, Error>;

    fn handle(&mut self, Job(job): Job<T>, context: &mut Self::Context) -> Result<T, Error> {
        self.failure.take().map_or_else(|| job(self, &context.address()), Err)
    }
}

impl BrokerActor {
    pub(super) fn new(hall: Arc<Hall>, numbering: Numbering) -> Self {
        let broker = Broker::new(hall.blueprint.clone(), Layout::new(&hall.blueprint, 1, 1), 0);
        Self {
            hall,
            broker,
            numbering,
            failure: None,
            wheel: Wheel::default(),
            unstarted: Vec::new(),
            due: Tick(0),
        }
    }

    fn apply(&mut self, id: NpcId, change: Change) {
        self.broker.apply(id, change);
        self.due = Tick(0);
    }

    fn cue(&self, ticket: &Arc<Ticket>, id: NpcId, cue: Cue) {
        self.hall.troupes[id.kind().index()].cue(&self.hall, ticket, id, cue);
    }

    fn welcome(&mut self, id: NpcId, body: Option<townsfolk_spatial::Body>) {
        body.into_iter().for_each(|body| self.apply(id, Change::Enter(Box::new(body))));
        self.unstarted.push(id);
        self.due = Tick(0);
    }

    fn start_newcomers(&mut self) {
        let ticket = self.hall.backlog.older();
        std::mem::take(&mut self.unstarted).into_iter().for_each(|id| self.cue(&ticket, id, Cue::Start));
    }

    /// Every founder is listed before any starts, so that its first letters find their receivers.
    pub(super) fn found(&mut self, address: &Addr<Self>) -> Result<(), Error> {
        let hall = self.hall.clone();
        for (troupe, kind) in hall.troupes.iter().zip(&hall.blueprint.kinds) {
            for (id, body) in
                (0..kind.founders()).filter_map(|index| troupe.clone().found(index, (&hall, address)))
            {
                self.welcome(id, body);
            }
        }
        self.start_newcomers();
        Ok(())
    }

    fn spawn(&mut self, Spawn { kind, agent, body, .. }: Spawn, address: &Addr<Self>) -> Result<(), Error> {
        let id = self.numbering.next(kind)?;
        self.hall.troupes[kind.index()].clone().spawn(id, &agent, body.is_some(), (&self.hall, address))?;
        self.welcome(id, body);
        Ok(())
    }

    pub(super) fn restore(&mut self, pieces: &[Piece], address: &Addr<Self>) -> Result<(), Error> {
        for (at, piece) in pieces.iter().enumerate() {
            let (id, troupe) = (piece.id, self.hall.troupes[piece.id.kind().index()].clone());
            match piece.part {
                Part::Mind => {
                    let has_body =
                        pieces.get(at + 1).is_some_and(|next| (next.id, next.part) == (id, Part::Body));
                    let (started, alarm) = troupe.restore_mind(piece, has_body, (&self.hall, address))?;
                    self.unstarted.extend((!started).then_some(id));
                    self.wheel.add(alarm.map(|tick| (tick, id)));
                }
                Part::Body => self.apply(id, Change::Enter(decode("a body", &piece.bytes)?)),
                Part::Letter | Part::Delayed => troupe.restore_letter(piece)?,
                Part::Call => self.broker.restore_call(piece)?,
            }
        }
        Ok(())
    }

    /// Runs the first tick from `next` to `furthest` that has work, or else `furthest`, and returns it.
    pub(super) fn step(&mut self, next: Tick, furthest: Tick) -> Result<Tick, Error> {
        let hall = self.hall.clone();
        let due = hall
            .troupes
            .iter()
            .map(|troupe| troupe.next_due())
            .fold(self.due.min(self.wheel.next_due()), Tick::min);
        let due = if hall.is_paused() { next } else { due };
        let now = due.clamp(next, furthest);
        hall.set_now(now);
        hall.backlog.turn();
        let ticket = hall.backlog.older();
        self.start_newcomers();
        hall.unpause();
        hall.troupes.iter().for_each(|troupe| troupe.release(&hall));
        while let Some(due) = self.wheel.pop(now) {
            due.into_iter().for_each(|id| self.cue(&ticket, id, Cue::Ring));
        }

        let (mut frontier, mut dispatch) = ([Frontier::default()], [Dispatch::new(hall.troupes.len())]);
        let (mut mark, mut own) = (hall.blueprint.setting.is_gauged.then(Instant::now), Harvest::default());
        self.broker.walk(now, &mut frontier, &mut dispatch);
        own.vitals.lap(&mut mark, Work::Moving);
        self.broker.sense(now, &mut frontier, &mut dispatch, &mut own.tally);
        own.vitals.lap(&mut mark, Work::Sensing);
        self.broker.pursue(&mut dispatch);
        self.due = self.broker.next_due(now);
        let [Dispatch { percepts, .. }] = dispatch;
        for percepts in percepts {
            percepts.notices.into_iter().for_each(|(id, notice)| self.cue(&ticket, id, Cue::Notice(notice)));
            let (contacts, mut start) = (Arc::new(percepts.contacts), 0);
            for (id, count) in percepts.met {
                self.cue(&ticket, id, Cue::Contacts(contacts.clone(), start..start + count as usize));
                start += count as usize;
            }
        }
        own.vitals.lap(&mut mark, Work::Posting);
        let harvest = &mut hall.outbox(0).harvest;
        harvest.tally.merge(&own.tally);
        harvest.vitals.merge(&own.vitals);
        Ok(now)
    }
}
