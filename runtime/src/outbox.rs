//! What agents hand to their host.

use std::any::Any;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_spatial::{Body, Order};

use crate::missive::Missive;
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Area, Error, KindId, Letters, NpcId, Panic, Serial, Tally, Vitals};

/// A letter on its way.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Envelope<L> {
    pub to: NpcId,
    /// Its creator is the sender.
    pub id: Serial,
    pub letter: L,
}

/// A `Vec<Envelope<A::Letter>>` for one kind `A`.
pub(crate) type Bag = Box<dyn Any + Send>;

pub(crate) fn open<L: 'static>(bag: &mut Bag) -> &mut Vec<Envelope<L>> {
    bag.downcast_mut().expect("bags are in the order of the kinds")
}

/// A letter whose type only its sender and its receiver's kind know.
pub(crate) type Foreign = Envelope<Box<dyn Any + Send>>;

/// What a mind asks of the broker that holds its body.
#[derive(Serialize, Deserialize)]
pub(crate) enum Change {
    Enter(Box<Body>),
    Order(Order),
    Call(Box<Call>),
    Remove,
}

/// A signal or a survey that waits for the next tick's positions.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    pub id: Serial,
    pub area: Area,
    pub ask: Ask,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Ask {
    /// A letter of the caller's kind, which brokers carry unread.
    Signal(Missive),
    Nearest(u32),
}

impl Call {
    /// Makes one that was deserialised whole again.
    pub fn open(&mut self, blueprint: &Blueprint) -> Result<(), Error> {
        let Ask::Signal(letter) = &mut self.ask else { return Ok(()) };
        letter.open(&*blueprint.kinds[self.id.creator.kind().index()])
    }
}

/// An agent that is still to be numbered.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Spawn {
    pub id: Serial,
    pub kind: KindId,
    pub agent: Arc<[u8]>,
    pub body: Option<Body>,
}

/// What has been counted and recorded since the world last asked.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Harvest {
    pub letters: Letters,
    pub tally: Tally,
    /// The panics of agents that were set aside.
    pub set_aside: Vec<Panic>,
    /// The bytes of the batches that were sent to other processes.
    pub traffic: u64,
    #[serde(skip)]
    pub rows: Rows,
    #[serde(skip)]
    pub vitals: Vitals,
}

/// Collects the effects of all the agents on one thread, but for letters within a kind.
pub(crate) struct Outbox {
    pub foreign: Vec<Foreign>,
    /// Each with the region that it is for.
    pub changes: Vec<(u16, NpcId, Change)>,
    pub spawns: Vec<Spawn>,
    pub harvest: Harvest,
    /// The panic of the agent with the lowest id, so that every run reports the same one.
    pub panic: Option<Panic>,
}

impl Outbox {
    pub fn new(rows: Rows) -> Self {
        let harvest = Harvest { rows, ..Harvest::default() };
        Self { foreign: Vec::new(), changes: Vec::new(), spawns: Vec::new(), harvest, panic: None }
    }

    pub fn reap(&mut self) -> Harvest {
        let next = Harvest { rows: self.harvest.rows.empty(), ..Harvest::default() };
        std::mem::replace(&mut self.harvest, next)
    }

    pub fn note(&mut self, panic: Panic) {
        if self.panic.as_ref().is_none_or(|first| panic.agent < first.agent) {
            self.panic = Some(panic);
        }
    }
}
