//! What agents hand to their host.

use std::any::Any;
use std::mem::take;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_spatial::{Body, Order};

use crate::rows::Rows;
use crate::{Area, KindId, Letters, NpcId, Panic, Serial, Tally, Waits};

/// A letter on its way.
#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope<L> {
    pub to: NpcId,
    /// Its creator is the sender.
    pub id: Serial,
    pub letter: L,
}

/// A letter whose type only its sender and its receiver's kind know.
pub(crate) type Foreign = Envelope<Box<dyn Any + Send>>;

/// What a mind asks of the broker that holds its body.
pub(crate) enum Change {
    Enter(Box<Body>),
    Order(Order),
    Call(Box<Call>),
    Remove,
}

/// A signal or a survey that waits for the next tick's positions.
#[derive(Clone)]
pub(crate) struct Call {
    pub id: Serial,
    pub area: Area,
    pub ask: Ask,
}

#[derive(Clone)]
pub(crate) enum Ask {
    /// A letter of the caller's kind, which brokers carry unread.
    Signal(Arc<dyn Any + Send + Sync>),
    Nearest(u32),
}

/// An agent that is still to be numbered.
#[derive(Clone)]
pub(crate) struct Spawn {
    pub id: Serial,
    pub kind: KindId,
    pub agent: Arc<[u8]>,
    pub body: Option<Body>,
}

/// What has been counted and recorded since the world last asked.
pub(crate) struct Harvest {
    pub letters: Letters,
    pub tally: Tally,
    pub rows: Rows,
    pub waits: Waits,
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
        let harvest =
            Harvest { letters: Letters::default(), tally: Tally::default(), rows, waits: Waits::default() };
        Self { foreign: Vec::new(), changes: Vec::new(), spawns: Vec::new(), harvest, panic: None }
    }

    pub fn reap(&mut self) -> Harvest {
        let Harvest { letters, tally, rows, waits } = &mut self.harvest;
        Harvest { letters: take(letters), tally: take(tally), rows: rows.take_all(), waits: take(waits) }
    }

    pub fn note(&mut self, panic: Panic) {
        if self.panic.as_ref().is_none_or(|first| panic.agent < first.agent) {
            self.panic = Some(panic);
        }
    }
}
