//! The batches of a tick, and their form between processes.

use serde::{Deserialize, Serialize};

use crate::broker::Frontier;
use crate::outbox::{Bag, Change, Spawn};
use crate::percepts::Dispatch;
use crate::piece::{put, take};
use crate::plan::Blueprint;
use crate::{Error, NpcId, Panic, Tick};

/// What one worker sends to another at the end of a tick.
#[derive(Default)]
pub(super) struct Post {
    /// By kind.
    pub bags: Vec<Bag>,
    pub changes: Vec<(NpcId, Change)>,
    /// Every worker gets every spawn, so that all number them alike.
    pub spawns: Vec<Spawn>,
    pub vote: Vote,
    pub panic: Option<Panic>,
}

/// Every worker sees every vote, so all reach one decision with no leader.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Vote {
    /// The next tick at which there is work.
    pub next: Tick,
    pub out_of_time: bool,
}

pub(super) trait Batch: Default {
    fn pack(&mut self, blueprint: &Blueprint, out: &mut Vec<u8>);
    /// Becomes what another worker has packed.
    fn unpack(&mut self, blueprint: &Blueprint, bytes: &mut &[u8]) -> Result<(), Error>;
}

impl Batch for Frontier {
    fn pack(&mut self, _: &Blueprint, out: &mut Vec<u8>) {
        put(out, self);
    }

    fn unpack(&mut self, blueprint: &Blueprint, bytes: &mut &[u8]) -> Result<(), Error> {
        *self = take("a frontier", bytes)?;
        self.calls.iter_mut().try_for_each(|call| call.open(blueprint))
    }
}

impl Batch for Dispatch {
    fn pack(&mut self, _: &Blueprint, out: &mut Vec<u8>) {
        put(out, self);
    }

    fn unpack(&mut self, blueprint: &Blueprint, bytes: &mut &[u8]) -> Result<(), Error> {
        *self = take("a dispatch", bytes)?;
        self.open(blueprint)
    }
}

impl Batch for Post {
    fn pack(&mut self, blueprint: &Blueprint, out: &mut Vec<u8>) {
        blueprint.kinds.iter().zip(&mut self.bags).for_each(|(kind, bag)| kind.pack(bag, out));
        put(out, &(&self.changes, &self.spawns, self.vote, &self.panic));
    }

    fn unpack(&mut self, blueprint: &Blueprint, bytes: &mut &[u8]) -> Result<(), Error> {
        blueprint.kinds.iter().zip(&mut self.bags).try_for_each(|(kind, bag)| kind.unpack(bag, bytes))?;
        (self.changes, self.spawns, self.vote, self.panic) = take("a post", bytes)?;
        self.changes.iter_mut().try_for_each(|(_, change)| match change {
            Change::Call(call) => call.open(blueprint),
            _ => Ok(()),
        })
    }
}
