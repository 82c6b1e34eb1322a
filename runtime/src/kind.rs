//! A kind of agent with its type erased. Hosts pay for that once a batch, never once an agent.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use townsfolk_spatial::Body;
use townsfolk_spatial::hash::{Purpose, mix, salt};

use crate::agent::read;
use crate::layout::Layout;
use crate::live::{AnyTroupe, Troupe};
use crate::lockstep::{AnyShard, Shard};
use crate::mind::Mind;
use crate::missive::Missive;
use crate::outbox::{Bag, Envelope, open};
use crate::piece::{Part, Piece, decode, encode, put, take};
use crate::{Agent, Error, KindId, NpcId, Rng};

type Create<A> = dyn Fn(u32, &<A as Agent>::Rules, &mut Rng) -> (A, Option<Body>) + Send + Sync;

pub(crate) struct Kind<A: Agent> {
    pub id: KindId,
    pub seed: u64,
    pub rules: A::Rules,
    /// How many agents the world starts with.
    pub founders: u32,
    pub create: Box<Create<A>>,
}

impl<A: Agent> Kind<A> {
    /// A founder is a function of the seed and its id, so any thread can make its own share.
    pub fn found(&self, index: u32) -> (NpcId, A, Option<Body>) {
        let id = NpcId::new(self.id, index);
        let mut rng = Rng::new(mix(salt(self.seed, Purpose::Birth, 0), id.0.into()), id.0.into());
        let (agent, body) = (self.create)(index, &self.rules, &mut rng);
        (id, agent, body)
    }
}

/// An agent that its plan has just made, and that is about to be [admitted](crate::World::admit).
pub struct Newcomer<'a> {
    /// Its id.
    pub id: NpcId,
    /// Its body, if it has one.
    pub body: &'a mut Option<Body>,
    agent: &'a mut dyn Any,
    rules: &'a dyn Any,
}

impl Newcomer<'_> {
    /// The agent and its rules, if it is of kind `A`.
    pub fn agent<A: Agent>(&mut self) -> Option<(&mut A, &A::Rules)> {
        self.agent.downcast_mut().zip(self.rules.downcast_ref())
    }
}

pub(crate) trait AnyKind: Send + Sync {
    fn version(&self) -> u32;
    fn founders(&self) -> u32;
    /// A founder in stored form, not yet started, as `admit` leaves it; nothing if that turns it away.
    fn unborn(&self, index: u32, admit: &mut dyn FnMut(Newcomer<'_>) -> bool) -> Vec<Piece>;
    /// Whether the bytes of a spawned agent read back.
    fn check(&self, agent: &[u8]) -> Result<(), Error>;
    /// A letter of any type as one of this kind, if it can read that.
    fn read(&self, letter: &dyn Any) -> Option<Missive>;
    fn decode_letter(&self, bytes: &[u8]) -> Result<Missive, Error>;
    fn encode_agent(&self, agent: &dyn Any) -> Vec<u8>;
    /// Shows `look` the agent in these bytes, and its rules.
    fn show(&self, agent: &[u8], look: &dyn Fn(&dyn Any, &dyn Any)) -> Result<(), Error>;
    /// A piece that is filed under an agent of this kind, with the names of its fields, if JSON can hold it.
    fn describe(&self, piece: &Piece) -> Option<Value>;
    fn bag(&self) -> Bag;
    /// Empties a bag into `out`.
    fn pack(&self, bag: &mut Bag, out: &mut Vec<u8>);
    fn unpack(&self, bag: &mut Bag, bytes: &mut &[u8]) -> Result<(), Error>;
    fn shard(self: Arc<Self>, layout: &Layout, number: usize) -> Box<dyn AnyShard>;
    fn troupe(self: Arc<Self>, threads: usize) -> Arc<dyn AnyTroupe>;
}

impl<A: Agent> AnyKind for Kind<A> {
    fn version(&self) -> u32 {
        A::VERSION
    }

    fn founders(&self) -> u32 {
        self.founders
    }

    fn unborn(&self, index: u32, admit: &mut dyn FnMut(Newcomer<'_>) -> bool) -> Vec<Piece> {
        let (id, mut agent, mut body) = self.found(index);
        if !admit(Newcomer { id, body: &mut body, agent: &mut agent, rules: &self.rules }) {
            return Vec::new();
        }
        let mind = Piece { id, part: Part::Mind, bytes: encode(&Mind::new(agent, None)) };
        [mind]
            .into_iter()
            .chain(body.map(|body| Piece { id, part: Part::Body, bytes: encode(&body) }))
            .collect()
    }

    fn check(&self, agent: &[u8]) -> Result<(), Error> {
        decode::<A>(A::KIND, agent).map(drop)
    }

    fn read(&self, letter: &dyn Any) -> Option<Missive> {
        read::<A>(letter).map(Missive::new)
    }

    fn decode_letter(&self, bytes: &[u8]) -> Result<Missive, Error> {
        decode::<A::Letter>(A::KIND, bytes).map(Missive::new)
    }

    fn encode_agent(&self, agent: &dyn Any) -> Vec<u8> {
        encode(agent.downcast_ref::<A>().expect("an id is of one kind"))
    }

    fn show(&self, agent: &[u8], look: &dyn Fn(&dyn Any, &dyn Any)) -> Result<(), Error> {
        decode::<A>(A::KIND, agent).map(|agent| look(&agent, &self.rules))
    }

    fn describe(&self, Piece { part, bytes, .. }: &Piece) -> Option<Value> {
        fn json<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<Value> {
            serde_json::to_value(decode::<T>("", bytes).ok()?).ok()
        }
        match part {
            Part::Mind => json::<Mind<A>>(bytes),
            Part::Body => json::<Body>(bytes),
            Part::Letter => json::<Envelope<A::Letter>>(bytes),
            Part::Call | Part::Delayed => None,
        }
    }

    fn bag(&self) -> Bag {
        Box::new(Vec::<Envelope<A::Letter>>::new())
    }

    fn pack(&self, bag: &mut Bag, out: &mut Vec<u8>) {
        let letters = open::<A::Letter>(bag);
        put(out, letters);
        letters.clear();
    }

    fn unpack(&self, bag: &mut Bag, bytes: &mut &[u8]) -> Result<(), Error> {
        take(A::KIND, bytes).map(|letters| *open::<A::Letter>(bag) = letters)
    }

    fn shard(self: Arc<Self>, layout: &Layout, number: usize) -> Box<dyn AnyShard> {
        Box::new(Shard::new(self, layout, number))
    }

    fn troupe(self: Arc<Self>, threads: usize) -> Arc<dyn AnyTroupe> {
        Arc::new(Troupe::new(self, threads))
    }
}
