//! The actix actor that plays one agent.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use actix::{Actor, Addr, Handler, Message, Running};
use crossbeam_channel::Sender;

use super::backlog::Ticket;
use super::broker::{BrokerActor, Wishes};
use super::hall::Hall;
use super::troupe::Troupe;
use crate::intrusion::Intrusion;
use crate::mind::{Desk, Fate, Mind};
use crate::outbox::Envelope;
use crate::percepts::Notice;
use crate::{Agent, Contact, Input, NpcId, Work};

/// What the broker hands to an agent of any kind.
pub(crate) enum Cue {
    Start,
    Ring,
    /// The channel closes once all that share it have been handled.
    Intrusion(Intrusion, Sender<()>),
    Notice(Notice),
    /// The contacts of a whole tick, and the part that is this agent's.
    Contacts(Arc<Vec<Contact>>, Range<usize>),
}

type Visit<A> = dyn Fn(NpcId, &Mind<A>) + Send + Sync;

pub(super) enum Mail<A: Agent> {
    /// With when it was sent.
    Letter(Envelope<A::Letter>, Instant),
    Cue(Cue),
    Visit(Arc<Visit<A>>),
}

pub(super) struct Delivery<A: Agent> {
    pub ticket: Arc<Ticket>,
    pub mail: Mail<A>,
}

impl<A: Agent> Message for Delivery<A> {
    type Result = ();
}

pub(super) struct Player<A: Agent> {
    pub id: NpcId,
    /// `None` once the agent has left.
    pub mind: Option<Mind<A>>,
    pub thread: usize,
    pub depth: Arc<AtomicU32>,
    pub hall: Arc<Hall>,
    pub broker: Addr<BrokerActor>,
    pub troupe: Arc<Troupe<A>>,
}

/// Nothing in a player is ever pinned.
impl<A: Agent> Unpin for Player<A> {}

impl<A: Agent> Actor for Player<A> {
    type Context = actix::Context<Self>;

    /// An agent that has left stays until its last letters have been counted.
    fn stopping(&mut self, _: &mut Self::Context) -> Running {
        if self.depth.load(SeqCst) > 0 { Running::Continue } else { Running::Stop }
    }
}

impl<A: Agent> Handler<Delivery<A>> for Player<A> {
    type Result = ();

    fn handle(&mut self, Delivery { ticket, mail }: Delivery<A>, _: &mut Self::Context) {
        self.depth.fetch_sub(1, SeqCst);
        // An agent's serialiser, census or translation can panic too, which must fail the run.
        if catch_unwind(AssertUnwindSafe(|| self.open(&ticket, mail))).is_err() {
            self.broker.do_send(Wishes { broken: true, ..Wishes::default() });
        }
    }
}

impl<A: Agent> Player<A> {
    fn open(&mut self, ticket: &Arc<Ticket>, mail: Mail<A>) {
        let id = self.id;
        match mail {
            Mail::Letter(envelope, _) if self.hall.is_paused() => self.troupe.park(envelope),
            Mail::Letter(..) if self.mind.is_none() => {
                self.hall.outbox(self.thread).harvest.letters.undeliverable += 1
            }
            Mail::Letter(Envelope { id: serial, letter, .. }, sent) => self.wake(ticket, |mind, desk| {
                desk.outbox.harvest.vitals.letters.add(sent.elapsed());
                mind.deliver(id, serial.creator, letter, desk)
            }),
            Mail::Cue(cue) => self.wake(ticket, |mind, desk| match &cue {
                Cue::Start => mind.start(id, desk),
                Cue::Ring => mind.ring(id, desk),
                Cue::Intrusion(what, _open) => mind.suffer(id, what, desk),
                Cue::Notice(notice) => notice.input().map_or(Fate::Stays, |input| mind.wake(id, input, desk)),
                Cue::Contacts(all, own) => mind.wake(id, Input::Contacts(&all[own.clone()]), desk),
            }),
            Mail::Visit(visit) => self.mind.iter().for_each(|mind| visit(id, mind)),
        }
    }

    /// Runs the mind, and sends what it has asked for.
    fn wake(&mut self, ticket: &Arc<Ticket>, wake: impl FnOnce(&mut Mind<A>, &mut Desk<'_, A>) -> Fate) {
        let Some(mind) = &mut self.mind else { return };
        let (hall, troupe) = (&self.hall, &self.troupe);
        let (outbox, mut letters, mut alarms) = (&mut *hall.outbox(self.thread), Vec::new(), Vec::new());
        let (now, setting, rules) = (hall.now(), &hall.blueprint.setting, &troupe.kind.rules);
        let mut mark = setting.is_gauged.then(Instant::now);
        if wake(mind, &mut Desk { now, setting, rules, letters: &mut letters, outbox, alarms: &mut alarms })
            == Fate::Gone
        {
            self.mind = None;
            troupe.strike(self.thread, self.id);
        }

        outbox.harvest.vitals.lap(&mut mark, Work::Minds(A::KIND));

        if !(alarms.is_empty() && outbox.changes.is_empty() && outbox.spawns.is_empty()) {
            let (changes, spawns) = (std::mem::take(&mut outbox.changes), std::mem::take(&mut outbox.spawns));
            self.broker.do_send(Wishes { alarms, changes, spawns, broken: false });
        }
        let counts = &mut outbox.harvest.letters;
        letters.into_iter().for_each(|envelope| troupe.post(hall, ticket, envelope, counts));
        for envelope in outbox.foreign.drain(..) {
            let troupe = hall.troupes.get(envelope.to.kind().index());
            let is_read =
                troupe.is_some_and(|troupe| troupe.clone().post_foreign(hall, ticket, envelope, counts));
            counts.undeliverable += u64::from(!is_read);
        }
        outbox.harvest.vitals.lap(&mut mark, Work::Posting);
    }
}
