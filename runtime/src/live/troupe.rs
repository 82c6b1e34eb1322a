//! The actors of one kind, and the directory through which they are reached.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use actix::{Actor, Addr};
use crossbeam_utils::CachePadded;
use dashmap::DashMap;
use townsfolk_spatial::Body;

use super::backlog::Ticket;
use super::broker::BrokerActor;
use super::hall::{Hall, lock};
use super::player::{Cue, Delivery, Mail, Player};
use crate::agent::read;
use crate::faults::Transit;
use crate::host::{Census, Inspection, Whom};
use crate::kind::Kind;
use crate::mind::Mind;
use crate::outbox::{Envelope, Foreign};
use crate::piece::{Part, Piece, Sieve, decode};
use crate::slices::Comb;
use crate::{Agent, Error, Letters, NpcId, Tick};

/// A sack of fewer letters than this is never searched.
const SACK: usize = 1 << 16;

/// What a new actor is given to reach the rest of its world.
pub(crate) type Wiring<'a> = (&'a Arc<Hall>, &'a Addr<BrokerActor>);

pub(crate) trait AnyTroupe: Send + Sync {
    /// `None` if a fault keeps it out for now.
    fn found(self: Arc<Self>, index: u32, wiring: Wiring<'_>) -> Option<(NpcId, Option<Body>)>;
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
    /// Hands an agent something from the broker.
    fn cue(&self, hall: &Hall, ticket: &Arc<Ticket>, id: NpcId, cue: Cue);
    /// Posts a letter from another kind, and tells whether this kind can read it.
    fn post_foreign(
        self: Arc<Self>,
        hall: &Arc<Hall>,
        ticket: &Arc<Ticket>,
        envelope: Foreign,
        counts: &mut Letters,
    ) -> bool;
    /// Sends the parked letters on their way again, with the delayed ones that are due.
    fn release(&self, hall: &Hall);
    /// The tick at which the next delayed letter is due.
    fn next_due(&self) -> Tick;
    fn census(&self, hall: &Hall, now: Tick, census: &Arc<Mutex<Census>>);
    fn sift(&self, hall: &Hall, sieve: &Arc<Mutex<Sieve>>);
    fn inspect(&self, hall: &Arc<Hall>, inspection: Inspection);
}

struct Listing<A: Agent> {
    address: Addr<Player<A>>,
    /// How many messages wait in its mailbox. actix's own bound does not hold for `do_send`.
    depth: Arc<AtomicU32>,
}

impl<A: Agent> Listing<A> {
    fn send(&self, ticket: &Arc<Ticket>, mail: Mail<A>) {
        self.depth.fetch_add(1, SeqCst);
        self.address.do_send(Delivery { ticket: ticket.clone(), mail });
    }
}

/// Letters that wait for one thread, and a ticket of each parity that led to any of them.
struct Sack<L> {
    letters: Vec<(Envelope<L>, Instant)>,
    tickets: [Option<Arc<Ticket>>; 2],
    /// The length at which it is next searched for letters that no mailbox could take.
    limit: usize,
}

impl<L> Sack<L> {
    /// Sheds what is over `mailbox` for any one agent, and gives how many those were. Otherwise a flood would
    /// pile up here while its receiver's thread was busy.
    #[cold]
    fn shed(&mut self, mailbox: u32) -> u64 {
        let (before, mut counts) = (self.letters.len(), foldhash::HashMap::<NpcId, u32>::default());
        self.letters.retain(|(envelope, _)| {
            *counts.entry(envelope.to).and_modify(|count| *count += 1).or_insert(1) <= mailbox
        });
        self.limit = SACK.max(2 * self.letters.len());
        (before - self.letters.len()) as u64
    }
}

impl<L> Default for Sack<L> {
    fn default() -> Self {
        Self { letters: Vec::new(), tickets: [None, None], limit: SACK }
    }
}

/// The actors of one thread. That thread puts their letters in their mailboxes itself, as soon as
/// it is free: reaching into a mailbox from another core costs more than all the rest of a letter.
struct Ward<A: Agent> {
    directory: DashMap<u32, Listing<A>, foldhash::fast::RandomState>,
    sack: CachePadded<Mutex<Sack<A::Letter>>>,
}

pub(crate) struct Troupe<A: Agent> {
    pub kind: Arc<Kind<A>>,
    /// By thread.
    wards: Vec<Ward<A>>,
    parked: Mutex<Vec<Envelope<A::Letter>>>,
    transit: Mutex<Transit<A::Letter>>,
}

impl<A: Agent> Troupe<A> {
    pub fn new(kind: Arc<Kind<A>>, threads: usize) -> Self {
        let ward = |_| Ward { directory: DashMap::default(), sack: CachePadded::default() };
        Self {
            kind,
            wards: (0..threads).map(ward).collect(),
            parked: Mutex::default(),
            transit: Mutex::default(),
        }
    }

    fn enlist(self: Arc<Self>, id: NpcId, mind: Mind<A>, (hall, broker): Wiring<'_>) {
        let ((thread, arbiter), depth) = (hall.place(id), Arc::new(AtomicU32::new(0)));
        let (hall, broker, troupe) = (hall.clone(), broker.clone(), self.clone());
        let player = Player { id, mind: Some(mind), thread, depth: depth.clone(), hall, broker, troupe };
        let address = Player::start_in_arbiter(arbiter, |_| player);
        self.wards[thread].directory.insert(id.index(), Listing { address, depth });
    }

    /// Senders hold their listing while they send, so no message can follow this.
    pub fn strike(&self, thread: usize, id: NpcId) {
        self.wards[thread].directory.remove(&id.index());
    }

    pub fn park(&self, envelope: Envelope<A::Letter>) {
        lock(&self.parked).push(envelope);
    }

    /// Sends a letter on its way. `ticket` is kept until the letter is in its mailbox.
    pub fn post(
        self: &Arc<Self>,
        hall: &Arc<Hall>,
        ticket: &Arc<Ticket>,
        envelope: Envelope<A::Letter>,
        counts: &mut Letters,
    ) {
        let (thread, arbiter) = hall.place(envelope.to);
        let mut sack = lock(&self.wards[thread].sack);
        sack.tickets[usize::from(ticket.parity)].get_or_insert_with(|| ticket.clone());
        sack.letters.push((envelope, Instant::now()));
        if sack.letters.len() >= sack.limit {
            counts.dropped += sack.shed(hall.blueprint.setting.mailbox);
        } else if sack.letters.len() == 1 {
            let (troupe, hall) = (self.clone(), hall.clone());
            arbiter.spawn_fn(move || {
                let Sack { mut letters, tickets, .. } =
                    std::mem::take(&mut *lock(&troupe.wards[thread].sack));
                if hall.blueprint.faults.touch_letters() {
                    let (sent, harvest) = (std::mem::take(&mut letters), &mut hall.outbox(thread).harvest);
                    let arrive = |copy, sent| letters.push((copy, sent));
                    lock(&troupe.transit).carry(sent, hall.now(), &hall.blueprint, harvest, arrive);
                }
                troupe.deliver(&hall, &hall.backlog.current(), letters, thread);
                drop(tickets);
            });
        }
    }

    fn deliver(
        &self,
        hall: &Hall,
        ticket: &Arc<Ticket>,
        letters: impl IntoIterator<Item = (Envelope<A::Letter>, Instant)>,
        counting_thread: usize,
    ) {
        let (mut failed, mut depths, setting) = (Letters::default(), Vec::new(), &hall.blueprint.setting);
        for (envelope, sent) in letters {
            let Some(listing) = self.wards[hall.place(envelope.to).0].directory.get(&envelope.to.index())
            else {
                failed.undeliverable += 1;
                continue;
            };
            let depth = listing.depth.load(SeqCst);
            depths.extend(setting.is_gauged.then_some(depth + 1));
            if depth < setting.mailbox {
                listing.send(ticket, Mail::Letter(envelope, sent));
            } else {
                failed.dropped += 1;
            }
        }
        let harvest = &mut hall.outbox(counting_thread).harvest;
        harvest.letters.merge(&failed);
        depths.into_iter().for_each(|depth| *harvest.vitals.depths.entry(depth).or_default() += 1);
    }

    fn visit(&self, hall: &Hall, whom: Whom, visit: impl Fn(NpcId, &Mind<A>) + Send + Sync + 'static) {
        let (visit, ticket) = (Arc::new(visit), hall.backlog.current());
        let send = |listing: &Listing<A>| listing.send(&ticket, Mail::Visit(visit.clone()));
        match whom {
            Whom::Within(indexes) => {
                let all = self.wards.iter().flat_map(|ward| &ward.directory);
                all.filter(|listing| indexes.contains(listing.key())).for_each(|listing| send(&listing));
            }
            Whom::Listed(indexes) => {
                let ward = |index: u32| &self.wards[hall.place(NpcId::new(self.kind.id, index)).0];
                let listed = indexes.iter().filter_map(|&index| ward(index).directory.get(&index));
                listed.for_each(|listing| send(&listing));
            }
        }
    }
}

impl<A: Agent> AnyTroupe for Troupe<A> {
    fn found(self: Arc<Self>, index: u32, wiring: Wiring<'_>) -> Option<(NpcId, Option<Body>)> {
        let (id, agent, body) =
            Some(self.kind.found(index)).filter(|made| !wiring.0.blueprint.is_late(made.0, &made.2))?;
        self.enlist(id, Mind::new(agent, body.is_some().then_some(0)), wiring);
        Some((id, body))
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
        match piece.part {
            Part::Delayed => lock(&self.transit).restore(piece),
            _ => decode(A::KIND, &piece.bytes).map(|envelope| self.park(envelope)),
        }
    }

    fn cue(&self, hall: &Hall, ticket: &Arc<Ticket>, id: NpcId, cue: Cue) {
        if let Some(listing) = self.wards[hall.place(id).0].directory.get(&id.index()) {
            listing.send(ticket, Mail::Cue(cue));
        }
    }

    fn post_foreign(
        self: Arc<Self>,
        hall: &Arc<Hall>,
        ticket: &Arc<Ticket>,
        envelope: Foreign,
        counts: &mut Letters,
    ) -> bool {
        let Envelope { to, id, letter } = envelope;
        read::<A>(&*letter)
            .map(|letter| self.post(hall, ticket, Envelope { to, id, letter }, counts))
            .is_some()
    }

    fn release(&self, hall: &Hall) {
        let (mut letters, now) = (std::mem::take(&mut *lock(&self.parked)), Instant::now());
        letters.extend(lock(&self.transit).due(hall.now()));
        if !letters.is_empty() {
            self.deliver(hall, &hall.backlog.older(), letters.into_iter().map(|envelope| (envelope, now)), 0);
        }
    }

    fn next_due(&self) -> Tick {
        lock(&self.transit).next_due()
    }

    fn census(&self, hall: &Hall, now: Tick, census: &Arc<Mutex<Census>>) {
        lock(census).in_flight += lock(&self.parked).len() as u64 + lock(&self.transit).count();
        let (kind, census) = (self.kind.clone(), census.clone());
        self.visit(hall, Whom::Within(0..u32::MAX), move |_, mind| {
            mind.count(&kind.rules, now, &mut lock(&census))
        });
    }

    fn inspect(&self, hall: &Arc<Hall>, Inspection { whom, look, .. }: Inspection) {
        let (kind, places) = (self.kind.clone(), hall.clone());
        let visit = move |id, mind: &Mind<A>| look(places.place(id).0, id, &mind.agent, &kind.rules);
        self.visit(hall, whom, visit);
    }

    fn sift(&self, hall: &Hall, sieve: &Arc<Mutex<Sieve>>) {
        lock(&self.parked).iter().for_each(|envelope| lock(sieve).offer(envelope.to, Part::Letter, envelope));
        lock(&self.transit).sift(&mut lock(sieve));
        let (ids, sieve) = (lock(sieve).ids, sieve.clone());
        let whom = match (ids.comb, ids.indexes(self.kind.id)) {
            (Comb::WHOLE, indexes) => Whom::Within(indexes),
            (comb, indexes) => Whom::Listed(indexes.filter(|&index| comb.takes(index)).collect()),
        };
        self.visit(hall, whom, move |id, mind| lock(&sieve).offer(id, Part::Mind, mind));
    }
}
