//! The actors of one kind, and the directory through which they are reached.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use actix::{Actor, Addr};
use dashmap::DashMap;
use townsfolk_spatial::Body;

use super::backlog::{Backlog, Ticket};
use super::broker::BrokerActor;
use super::hall::{Hall, lock};
use super::player::{Cue, Delivery, Mail, Player};
use crate::agent::read;
use crate::host::Census;
use crate::kind::Kind;
use crate::mind::Mind;
use crate::outbox::{Envelope, Foreign};
use crate::piece::{Part, Piece, Sieve, decode};
use crate::{Agent, Error, Letters, NpcId, Tick};

/// What a new actor is given to reach the rest of its world.
pub(crate) type Wiring<'a> = (&'a Arc<Hall>, &'a Addr<BrokerActor>);

pub(crate) trait AnyTroupe: Send + Sync {
    fn found(self: Arc<Self>, index: u32, wiring: Wiring<'_>) -> (NpcId, Option<Body>);
    fn spawn(
        self: Arc<Self>,
        id: NpcId,
        agent: &[u8],
        has_body: bool,
        wiring: Wiring<'_>,
    ) -> Result<(), Error>;
    /// Takes a mind, and returns whether it has started and when it needs an alarm.
    fn restore_mind(
        self: Arc<Self>,
        piece: &Piece,
        has_body: bool,
        wiring: Wiring<'_>,
    ) -> Result<(bool, Option<Tick>), Error>;
    fn restore_letter(&self, piece: &Piece) -> Result<(), Error>;
    /// Hands an agent something from the broker, which its next step waits for.
    fn cue(&self, hall: &Hall, id: NpcId, cue: Cue);
    fn deliver_foreign(&self, hall: &Hall, envelope: Foreign, letters: &mut Letters);
    /// Sends the parked letters on their way again.
    fn release(&self, hall: &Hall);
    fn census(&self, hall: &Hall, now: Tick, census: &Arc<Mutex<Census>>);
    fn sift(&self, hall: &Hall, sieve: &Arc<Mutex<Sieve>>);
}

struct Listing<A: Agent> {
    address: Addr<Player<A>>,
    /// How many messages wait in its mailbox. actix's own bound does not hold for `do_send`.
    depth: Arc<AtomicU32>,
}

impl<A: Agent> Listing<A> {
    fn send(&self, ticket: Ticket, mail: Mail<A>) {
        self.depth.fetch_add(1, SeqCst);
        self.address.do_send(Delivery { ticket, mail });
    }
}

pub(crate) struct Troupe<A: Agent> {
    pub kind: Arc<Kind<A>>,
    directory: DashMap<u32, Listing<A>, foldhash::fast::RandomState>,
    parked: Mutex<Vec<Envelope<A::Letter>>>,
}

impl<A: Agent> Troupe<A> {
    pub fn new(kind: Arc<Kind<A>>) -> Self {
        Self { kind, directory: DashMap::default(), parked: Mutex::default() }
    }

    fn enlist(self: Arc<Self>, id: NpcId, mind: Mind<A>, (hall, broker): Wiring<'_>) {
        let ((thread, arbiter), depth) = (hall.place(id), Arc::new(AtomicU32::new(0)));
        let (hall, broker, troupe) = (hall.clone(), broker.clone(), self.clone());
        let player = Player { id, mind: Some(mind), thread, depth: depth.clone(), hall, broker, troupe };
        let address = Player::start_in_arbiter(arbiter, |_| player);
        self.directory.insert(id.index(), Listing { address, depth });
    }

    /// Senders hold their listing while they send, so no message can follow this.
    pub fn strike(&self, id: NpcId) {
        self.directory.remove(&id.index());
    }

    pub fn park(&self, envelope: Envelope<A::Letter>) {
        lock(&self.parked).push(envelope);
    }

    pub fn deliver(&self, hall: &Hall, envelope: Envelope<A::Letter>, letters: &mut Letters) {
        self.deliver_with(Backlog::current, hall, envelope, letters);
    }

    fn deliver_with(
        &self,
        ticket: impl Fn(&Backlog) -> Ticket,
        hall: &Hall,
        envelope: Envelope<A::Letter>,
        letters: &mut Letters,
    ) {
        match self.directory.get(&envelope.to.index()) {
            None => letters.undeliverable += 1,
            Some(listing) if listing.depth.load(SeqCst) >= hall.blueprint.mailbox => letters.dropped += 1,
            Some(listing) => listing.send(ticket(&hall.backlog), Mail::Letter(envelope)),
        }
    }

    fn visit(
        &self,
        hall: &Hall,
        wanted: impl Fn(u32) -> bool,
        visit: impl Fn(NpcId, &Mind<A>) + Send + Sync + 'static,
    ) {
        let visit = Arc::new(visit);
        for listing in self.directory.iter().filter(|listing| wanted(*listing.key())) {
            listing.send(hall.backlog.current(), Mail::Visit(visit.clone()));
        }
    }
}

impl<A: Agent> AnyTroupe for Troupe<A> {
    fn found(self: Arc<Self>, index: u32, wiring: Wiring<'_>) -> (NpcId, Option<Body>) {
        let (id, agent, body) = self.kind.found(index);
        self.enlist(id, Mind::new(agent, body.is_some().then_some(0)), wiring);
        (id, body)
    }

    fn spawn(
        self: Arc<Self>,
        id: NpcId,
        agent: &[u8],
        has_body: bool,
        wiring: Wiring<'_>,
    ) -> Result<(), Error> {
        let mind = Mind::spawned(agent, has_body.then_some(0), &self.kind.rules)?;
        self.enlist(id, mind, wiring);
        Ok(())
    }

    fn restore_mind(
        self: Arc<Self>,
        piece: &Piece,
        has_body: bool,
        wiring: Wiring<'_>,
    ) -> Result<(bool, Option<Tick>), Error> {
        let mut mind = Mind::<A>::restore(&piece.bytes, &self.kind.rules)?;
        mind.fittings.region = has_body.then_some(0);
        let needs = (mind.fittings.started, mind.needs_alarm());
        self.enlist(piece.id, mind, wiring);
        Ok(needs)
    }

    fn restore_letter(&self, piece: &Piece) -> Result<(), Error> {
        self.park(decode(A::KIND, &piece.bytes)?);
        Ok(())
    }

    fn cue(&self, hall: &Hall, id: NpcId, cue: Cue) {
        if let Some(listing) = self.directory.get(&id.index()) {
            listing.send(hall.backlog.older(), Mail::Cue(cue));
        }
    }

    fn deliver_foreign(&self, hall: &Hall, Envelope { to, id, letter }: Foreign, letters: &mut Letters) {
        match read::<A>(&*letter) {
            Some(letter) => self.deliver(hall, Envelope { to, id, letter }, letters),
            None => letters.undeliverable += 1,
        }
    }

    fn release(&self, hall: &Hall) {
        let (parked, mut letters) = (std::mem::take(&mut *lock(&self.parked)), Letters::default());
        parked
            .into_iter()
            .for_each(|envelope| self.deliver_with(Backlog::older, hall, envelope, &mut letters));
        hall.outbox(0).harvest.letters.merge(&letters);
    }

    fn census(&self, hall: &Hall, now: Tick, census: &Arc<Mutex<Census>>) {
        lock(census).in_flight += lock(&self.parked).len() as u64;
        let (kind, census) = (self.kind.clone(), census.clone());
        self.visit(
            hall,
            |_| true,
            move |_, mind| mind.agent.census(&kind.rules, now, &mut lock(&census).tally),
        );
    }

    fn sift(&self, hall: &Hall, sieve: &Arc<Mutex<Sieve>>) {
        lock(&self.parked).iter().for_each(|envelope| lock(sieve).offer(envelope.to, Part::Letter, envelope));
        let (indexes, sieve) = (lock(sieve).indexes(self.kind.id), sieve.clone());
        self.visit(
            hall,
            |index| indexes.contains(&index),
            move |id, mind| lock(&sieve).offer(id, Part::Mind, mind),
        );
    }
}
