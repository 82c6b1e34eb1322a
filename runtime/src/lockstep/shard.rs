//! One thread's minds of one kind, whose mailboxes are served in batches.
//!
//! Each agent gets its inputs in an order that no partition changes. The order between agents is
//! free, since none can see what another does until the next tick.

use std::sync::Arc;
use std::time::Instant;

use townsfolk_spatial::hash::{Purpose, mix, salt};

use super::seats::Seats;
use crate::agent::read;
use crate::faults::Transit;
use crate::host::{Census, Inspection, Whom};
use crate::intrusion::Intrusion;
use crate::kind::Kind;
use crate::layout::Layout;
use crate::mind::{Desk, Mind};
use crate::outbox::{Bag, Change, Envelope, Foreign, Outbox, open};
use crate::percepts::{Dispatch, Notice};
use crate::piece::{Part, Piece, Sieve, decode};
use crate::plan::Blueprint;
use crate::wheel::Wheel;
use crate::{Agent, Error, Input, NpcId, Tick};

pub(crate) trait AnyShard: Send {
    /// Makes and starts up to `most` more founders.
    fn found(&mut self, most: usize, blueprint: &Blueprint, layout: &Layout, outbox: &mut Outbox);
    /// Hands each agent its inputs of this tick.
    fn run(&mut self, now: Tick, blueprint: &Blueprint, dispatches: &mut [Dispatch], outbox: &mut Outbox);
    /// Puts the letters just sent in the bags of their shards, and tells whether there were any.
    fn post(&mut self, layout: &Layout, bags: &mut dyn Iterator<Item = &mut Bag>) -> bool;
    fn receive(&mut self, bag: &mut Bag);
    /// Sends a letter from another kind with its own, and tells whether this kind can read it.
    fn send_foreign(&mut self, envelope: Foreign) -> bool;
    fn spawn(&mut self, id: NpcId, agent: &[u8], region: Option<u16>) -> Result<(), Error>;
    fn next_alarm(&self) -> Tick;
    fn census(&self, now: Tick, census: &mut Census);
    fn sift(&self, sieve: &mut Sieve);
    fn inspect(&self, thread: usize, inspection: &Inspection);
    fn intrude(&mut self, now: Tick, id: NpcId, what: &Intrusion, blueprint: &Blueprint, outbox: &mut Outbox);
    /// Takes a mind or a letter.
    fn restore(&mut self, piece: &Piece) -> Result<(), Error>;
    fn embody(&mut self, id: NpcId, region: u16);
}

pub(crate) struct Shard<A: Agent> {
    kind: Arc<Kind<A>>,
    seats: Seats<A>,
    /// How many founders have been made.
    founded: usize,
    unstarted: Vec<NpcId>,
    inbox: Vec<Envelope<A::Letter>>,
    sent: Vec<Envelope<A::Letter>>,
    transit: Transit<A::Letter>,
    /// When its minds last finished a tick, if the world is gauged.
    posted: Option<Instant>,
    alarms: Vec<(Tick, NpcId)>,
    wheel: Wheel,
}

impl<A: Agent> Shard<A> {
    pub fn new(kind: Arc<Kind<A>>, layout: &Layout, number: usize) -> Self {
        let seats = Seats::new(layout.share(kind.id, number));
        let (unstarted, inbox, sent, transit, posted, alarms, wheel) = Default::default();
        Self { kind, seats, founded: 0, unstarted, inbox, sent, transit, posted, alarms, wheel }
    }

    fn seat(&mut self, id: NpcId, mut mind: Mind<A>) {
        self.unstarted.extend((!mind.fittings.started).then_some(id));
        self.wheel.add(mind.needs_alarm().map(|tick| (tick, id)));
        self.seats.insert(id, mind);
    }
}

/// Serves each mailbox in a seeded order of senders, since the order of ids would favour low ones.
fn serve_letters<A: Agent>(
    inbox: &mut Vec<Envelope<A::Letter>>,
    seats: &mut Seats<A>,
    desk: &mut Desk<'_, A>,
) {
    let salt = salt(desk.setting.seed, Purpose::Letters, desk.now.0);
    inbox.sort_unstable_by_key(|envelope| envelope.to);
    for letters in inbox.chunk_by_mut(|a, b| a.to == b.to).filter(|letters| letters.len() > 1) {
        letters.sort_unstable_by_key(|Envelope { to, id, .. }| {
            (mix(salt, u64::from(to.0) << 32 | u64::from(id.creator.0)), *id)
        });
    }
    if desk.setting.is_gauged {
        let depths = &mut desk.outbox.harvest.vitals.depths;
        inbox
            .chunk_by(|a, b| a.to == b.to)
            .for_each(|letters| *depths.entry(letters.len() as u32).or_default() += 1);
    }
    let (mut receiver, mut served) = (NpcId(0), 0);
    let mut letters = inbox.drain(..);
    while let Some(Envelope { to, id, letter }) = letters.next() {
        seats.prefetch(|ahead| letters.as_slice().get(ahead).map(|envelope| envelope.to));
        (receiver, served) = (to, if to == receiver { served + 1 } else { 1 });
        if served > desk.setting.mailbox {
            desk.outbox.harvest.letters.dropped += 1;
        } else if !seats.wake(
            to,
            #[inline(always)]
            |mind| mind.deliver(to, id.creator, letter, desk),
        ) {
            desk.outbox.harvest.letters.undeliverable += 1;
        }
    }
}

fn serve_notices<A: Agent>(mut notices: Vec<(NpcId, Notice)>, seats: &mut Seats<A>, desk: &mut Desk<'_, A>) {
    notices.sort_unstable_by_key(|(to, notice)| (*to, notice.rank()));
    notices.dedup_by(|(_, part), (_, whole)| match (part, whole) {
        (Notice::Survey { id, nearest: part }, Notice::Survey { id: same, nearest }) if id == same => {
            nearest.merge(part);
            true
        }
        _ => false,
    });
    for (to, notice) in &notices {
        if let Some(input) = notice.input() {
            seats.give(*to, input, desk);
        }
    }
}

impl<A: Agent> AnyShard for Shard<A> {
    fn found(&mut self, most: usize, blueprint: &Blueprint, layout: &Layout, outbox: &mut Outbox) {
        let Self { kind, seats, sent: letters, alarms, .. } = self;
        let mut desk =
            Desk { now: Tick(0), setting: &blueprint.setting, rules: &kind.rules, letters, outbox, alarms };
        for seat in (self.founded..seats.size).take(most) {
            let (id, agent, body) = kind.found(seats.share.index(seat));
            if blueprint.is_late(id, &body) {
                continue;
            }
            let region = body.as_ref().map(|body| layout.region(body.at));
            let enter = region.zip(body).map(|(region, body)| (region, id, Change::Enter(Box::new(body))));
            desk.outbox.changes.extend(enter);
            seats.insert(id, Mind::new(agent, region));
            seats.wake(id, |mind| mind.start(id, &mut desk));
        }
        self.founded += most;
        self.wheel.add(self.alarms.drain(..));
    }

    fn run(&mut self, now: Tick, blueprint: &Blueprint, dispatches: &mut [Dispatch], outbox: &mut Outbox) {
        let Self { kind, seats, sent: letters, alarms, .. } = self;
        let desk =
            &mut Desk { now, setting: &blueprint.setting, rules: &kind.rules, letters, outbox, alarms };
        let mut notices = Vec::new();
        for percepts in dispatches.iter_mut().map(|dispatch| &mut dispatch.percepts[kind.id.index()]) {
            notices.append(&mut percepts.notices);
            for (id, region) in percepts.moved.drain(..) {
                seats.get(id).into_iter().for_each(|mind| mind.fittings.region = Some(region));
            }
        }

        for id in self.unstarted.drain(..) {
            seats.wake(id, |mind| mind.start(id, desk));
        }
        if blueprint.faults.touch_letters() {
            let letters = std::mem::take(&mut self.inbox).into_iter().map(|envelope| (envelope, ()));
            self.transit
                .carry(letters, now, blueprint, &mut desk.outbox.harvest, |copy, ()| self.inbox.push(copy));
        }
        self.inbox.extend(self.transit.due(now));
        let letters = self.inbox.len() as u64;
        serve_letters(&mut self.inbox, seats, desk);
        if let Some(posted) = self.posted.filter(|_| letters > 0) {
            desk.outbox.harvest.vitals.letters.add_many(posted.elapsed(), letters);
        }
        while let Some(due) = self.wheel.pop(now) {
            for (at, &id) in due.iter().enumerate() {
                seats.prefetch(|ahead| due.get(at + ahead).copied());
                seats.wake(id, |mind| mind.ring(id, desk));
            }
        }
        serve_notices(notices, seats, desk);
        for percepts in dispatches.iter_mut().map(|dispatch| &mut dispatch.percepts[kind.id.index()]) {
            let mut rest = &percepts.contacts[..];
            for (at, &(id, count)) in percepts.met.iter().enumerate() {
                seats.prefetch(|ahead| percepts.met.get(at + ahead).map(|met| met.0));
                let others;
                (others, rest) = rest.split_at(count as usize);
                seats.give(id, Input::Contacts(others), desk);
            }
            percepts.met.clear();
            percepts.contacts.clear();
        }
        self.posted = blueprint.setting.is_gauged.then(Instant::now);
        self.wheel.add(self.alarms.drain(..));
    }

    fn post(&mut self, layout: &Layout, bags: &mut dyn Iterator<Item = &mut Bag>) -> bool {
        if self.sent.is_empty() {
            return false;
        }
        let mut bags: Vec<&mut Vec<Envelope<A::Letter>>> = bags.map(open).collect();
        self.sent.drain(..).for_each(|envelope| bags[layout.shard(envelope.to)].push(envelope));
        true
    }

    fn receive(&mut self, bag: &mut Bag) {
        let letters = open(bag);
        if letters.len() > self.inbox.len() {
            std::mem::swap(letters, &mut self.inbox);
        }
        self.inbox.append(letters);
    }

    fn send_foreign(&mut self, Envelope { to, id, letter }: Foreign) -> bool {
        read::<A>(&*letter).map(|letter| self.sent.push(Envelope { to, id, letter })).is_some()
    }

    fn spawn(&mut self, id: NpcId, agent: &[u8], region: Option<u16>) -> Result<(), Error> {
        self.seat(id, Mind::spawned(agent, region, &self.kind.rules)?);
        Ok(())
    }

    fn next_alarm(&self) -> Tick {
        self.wheel.next_due().min(self.transit.next_due())
    }

    fn census(&self, now: Tick, census: &mut Census) {
        census.in_flight += self.inbox.len() as u64 + self.transit.count();
        for (_, mind) in self.seats.iter(0..u32::MAX, |_| true) {
            mind.count(&self.kind.rules, now, census);
        }
    }

    fn sift(&self, sieve: &mut Sieve) {
        let comb = sieve.ids.comb;
        for (index, mind) in self.seats.iter(sieve.ids.indexes(self.kind.id), |index| comb.takes(index)) {
            sieve.offer(NpcId::new(self.kind.id, index), Part::Mind, mind);
        }
        self.inbox.iter().for_each(|envelope| sieve.offer(envelope.to, Part::Letter, envelope));
        self.transit.sift(sieve);
    }

    fn inspect(&self, thread: usize, Inspection { kind, whom, look }: &Inspection) {
        let show = |(index, mind): (u32, &Mind<A>)| {
            look(thread, NpcId::new(*kind, index), &mind.agent, &self.kind.rules)
        };
        match whom {
            Whom::Within(indexes) => self.seats.iter(indexes.clone(), |_| true).for_each(show),
            Whom::Listed(indexes) => {
                indexes.iter().filter_map(|&index| Some((index, self.seats.peek(index)?))).for_each(show)
            }
        }
    }

    fn intrude(
        &mut self,
        now: Tick,
        id: NpcId,
        what: &Intrusion,
        blueprint: &Blueprint,
        outbox: &mut Outbox,
    ) {
        let Self { kind, seats, sent: letters, alarms, .. } = self;
        let desk =
            &mut Desk { now, setting: &blueprint.setting, rules: &kind.rules, letters, outbox, alarms };
        seats.wake(id, |mind| mind.suffer(id, what, desk));
        self.wheel.add(self.alarms.drain(..));
    }

    fn restore(&mut self, piece: &Piece) -> Result<(), Error> {
        match piece.part {
            Part::Mind => self.seat(piece.id, Mind::restore(&piece.bytes, &self.kind.rules)?),
            Part::Delayed => self.transit.restore(piece)?,
            _ => self.inbox.push(Envelope { to: piece.id, ..decode(A::KIND, &piece.bytes)? }),
        }
        Ok(())
    }

    fn embody(&mut self, id: NpcId, region: u16) {
        self.seats.get(id).into_iter().for_each(|mind| mind.fittings.region = Some(region));
    }
}
