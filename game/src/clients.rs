//! Who is connected, where their messages go, and what is kept for those who may come back.

use crossbeam_channel::{Receiver, unbounded};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Tick};
use townsfolk_scenario::Town;

use crate::Game;
use crate::claims::Named;
use crate::protocol::{Event, Message, PROTOCOL, Person, Request, Role, Subscription};
use crate::view::View;

/// The most messages that wait for a program that embeds a world.
const QUEUED: usize = 100_000;
/// The most sessions that are kept for clients who have gone.
const PARKED: usize = 4096;

/// One client of a [`Game`]. None is used twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u64);

impl ClientId {
    /// The program that holds the game.
    pub(crate) const OWN: Self = Self(0);
}

/// Takes a client's messages without waiting. If it gives false, the client is dropped.
pub type Sink = Box<dyn FnMut(Message) -> bool + Send>;

/// A sink that is never dropped. What it has no room for is counted, and told as `lost`.
pub(crate) fn queue() -> (Sink, Receiver<Message>) {
    // A bounded channel would take its whole room at once.
    let ((sender, receiver), mut count) = (unbounded(), 0);
    let sink = move |message: Message| {
        if sender.len() >= QUEUED {
            count += 1;
            return true;
        }
        let lost = (count > 0).then(|| Message {
            tick: message.tick,
            event: Event::Lost { count: std::mem::take(&mut count) },
        });
        lost.into_iter().chain([message]).for_each(|message| drop(sender.send(message)));
        true
    };
    (Box::new(sink), receiver)
}

pub(crate) struct Client {
    pub role: Role,
    session: String,
    /// `None` once it has failed.
    sink: Option<Sink>,
    pub view: View,
    /// Those whom it plays, in the order in which they joined.
    pub players: Vec<NpcId>,
    /// The name of the newcomer that was made for it to play.
    pub character: Option<String>,
}

impl Client {
    /// The player that its commands are for unless they say.
    pub fn player(&self) -> Option<NpcId> {
        self.players.last().copied()
    }

    /// A player knows one who has a nickname by that, until they have been introduced.
    pub fn as_known(&self, mut event: Event, town: &Town) -> Event {
        let people = match &mut event {
            _ if self.role == Role::Owner => return event,
            Event::Line { npc, to, .. } => [Some(npc), Some(to)],
            Event::Addressed { to, .. } => [Some(to), None],
            Event::Learn { from, .. } => [from.as_mut(), None],
            _ => return event,
        };
        for person in people.into_iter().flatten() {
            let id = NpcId::from_bits(person.id);
            let nickname =
                town.nickname(id).filter(|_| self.view.shown.get(&id).is_none_or(|shown| shown.is_stranger));
            nickname.into_iter().for_each(|nickname| person.name = nickname.to_owned());
        }
        event
    }

    pub fn send(&mut self, tick: Tick, event: Event) {
        if self.sink.as_mut().is_some_and(|sink| !sink(Message { tick: tick.0, event })) {
            self.sink = None;
        }
    }
}

/// What a client had when it went.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parked {
    role: Role,
    claims: Vec<Named>,
    subscription: Option<Subscription>,
    character: Option<String>,
}

pub(crate) struct Clients {
    pub all: IndexMap<ClientId, Client>,
    /// By session, the oldest first.
    pub parked: IndexMap<String, Parked>,
    next: u64,
}

impl Clients {
    pub fn new(parked: IndexMap<String, Parked>) -> Self {
        Self { all: IndexMap::new(), parked, next: 0 }
    }

    pub fn next_id(&self) -> ClientId {
        ClientId(self.next)
    }

    pub fn add(&mut self, role: Role, session: String, sink: Sink) -> ClientId {
        let id = self.next_id();
        self.next += 1;
        self.all.insert(
            id,
            Client {
                role,
                session,
                sink: Some(sink),
                view: View::default(),
                players: Vec::new(),
                character: None,
            },
        );
        id
    }

    pub fn send(&mut self, to: ClientId, tick: Tick, event: Event) {
        self.all.get_mut(&to).into_iter().zip([event]).for_each(|(client, event)| client.send(tick, event));
    }

    /// A newcomer has taken this name, so whoever had a character of it in another world has no right to this one.
    pub fn disown(&mut self, name: &str) {
        let characters = self.all.values_mut().map(|client| &mut client.character);
        for character in characters.chain(self.parked.values_mut().map(|parked| &mut parked.character)) {
            character.take_if(|own| own == name);
        }
        self.parked.values_mut().for_each(|parked| parked.claims.retain(|claim| claim.0 != name));
    }

    pub fn tell_owners(&mut self, tick: Tick, event: &Event) {
        let owners = self.all.values_mut().filter(|client| client.role == Role::Owner);
        owners.for_each(|client| client.send(tick, event.clone()));
    }

    pub fn broadcast(&mut self, tick: Tick, event: &Event) {
        self.all.values_mut().for_each(|client| client.send(tick, event.clone()));
    }
}

impl Game {
    pub(crate) fn person(&self, id: NpcId) -> Person {
        Person::of(id, self.stage.simulation.town())
    }

    /// Adds a client, and sends it `hello`. If it names the session of one with its role, it takes that one's place
    /// and gets back whatever is still free. Otherwise its session is the `fresh` one, which must be hard to guess.
    pub fn connect(&mut self, role: Role, resume: Option<&str>, fresh: String, sink: Sink) -> ClientId {
        let resume = resume.filter(|session| !session.is_empty());
        // Its old connection may not have been found dead yet.
        let is_twin = |client: &Client| client.role == role && Some(&*client.session) == resume;
        if let Some((&twin, _)) = self.clients.all.iter().find(|(_, client)| is_twin(client)) {
            self.disconnect(twin);
        }
        let is_own =
            |session: &&str| self.clients.parked.get(*session).is_some_and(|parked| parked.role == role);
        let parked =
            resume.filter(is_own).and_then(|session| self.clients.parked.shift_remove_entry(session));
        let (session, parked) = parked.map_or((fresh, None), |(session, parked)| (session, Some(parked)));
        let (id, resumed) = (self.clients.add(role, session.clone(), sink), parked.is_some());
        if let Some(Parked { claims, subscription, character, .. }) = parked {
            self.clients.all[&id].character = character;
            self.claim_again(id, claims)
                .unwrap_or_else(|refusal| tracing::warn!("a client did not get its NPCs back: {refusal}"));
            subscription.into_iter().for_each(|subscription| self.subscribe_again(id, subscription));
        }
        let (now, player) =
            (self.stage.now(), self.clients.all[&id].player().map(|player| self.person(player)));
        self.clients.send(id, now, Event::Hello { protocol: PROTOCOL, role, session, resumed, player });
        let clock = self.clock();
        self.clients.send(id, now, clock);
        self.after_change();
        id
    }

    /// Drops a client. All that it had steered goes back to its own ways.
    pub fn disconnect(&mut self, id: ClientId) {
        let claims = self.named(id);
        let Some(Client { role, session, view, character, .. }) = self.clients.all.shift_remove(&id) else {
            return;
        };
        self.give_up(id);
        if !session.is_empty() && (!claims.is_empty() || view.asked.is_some() || character.is_some()) {
            self.clients.parked.insert(session, Parked { role, claims, subscription: view.asked, character });
            if self.clients.parked.len() > PARKED {
                // One that had only been watching has the least to lose.
                let idle = self.clients.parked.values().position(|parked| parked.claims.is_empty());
                self.clients.parked.shift_remove_index(idle.unwrap_or(0));
            }
        }
        self.stop_watching(id);
        self.after_change();
    }

    /// Does a client's command, and sends it the `result` or the `error`.
    pub fn request(&mut self, client: ClientId, request: Request) {
        if self.clients.all.contains_key(&client) {
            let Message { tick, event } = self.outcome(client, request);
            self.clients.send(client, Tick(tick), event);
            self.drop_failed();
        }
    }

    /// The same for the program that holds it, whose result then comes among its [events](Game::events).
    pub fn submit(&mut self, request: Request) {
        self.request(ClientId::OWN, request);
    }

    pub(crate) fn drop_failed(&mut self) {
        while let Some((&id, _)) = self.clients.all.iter().find(|(_, client)| client.sink.is_none()) {
            self.disconnect(id);
        }
    }
}
