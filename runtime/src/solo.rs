//! One agent on a virtual clock, for tests and for hosts of one's own.

use std::sync::Arc;

use townsfolk_spatial::{Order, Space};

use crate::mind::{Desk, Fate, Mind};
use crate::outbox::{Change, Envelope, Outbox};
use crate::plan::Setting;
use crate::rows::Rows;
use crate::{Agent, Clock, Input, NpcId, Panic, Tally, Tick};

/// An agent with no world around it. The caller hands it inputs, moves its clock and carries its
/// letters, and so can lose, repeat or reorder them.
pub struct Solo<A: Agent> {
    id: NpcId,
    mind: Mind<A>,
    gone: bool,
    now: Tick,
    setting: Setting,
    rules: Arc<A::Rules>,
    letters: Vec<Envelope<A::Letter>>,
    outbox: Outbox,
}

impl<A: Agent> Solo<A> {
    /// Starts `agent` at tick 0.
    pub fn start(id: NpcId, agent: A, rules: Arc<A::Rules>, clock: Clock) -> Result<Self, Panic> {
        let space = Space::new(100.0, 100.0, false);
        let setting = Setting::new(1, clock, space, vec![A::KIND; id.kind().index() + 1]);
        let (mind, outbox) = (Mind::new(agent, Some(0)), Outbox::new(Rows::default()));
        let mut solo =
            Self { id, mind, gone: false, now: Tick(0), setting, rules, letters: Vec::new(), outbox };
        solo.with(|mind, desk| mind.start(id, desk))?;
        Ok(solo)
    }

    fn with(&mut self, wake: impl FnOnce(&mut Mind<A>, &mut Desk<'_, A>) -> Fate) -> Result<(), Panic> {
        let Self { mind, setting, rules, letters, outbox, .. } = self;
        let mut desk =
            Desk { now: self.now, setting, rules: &**rules, letters, outbox, alarms: &mut Vec::new() };
        self.gone = self.gone || wake(mind, &mut desk) == Fate::Gone;
        self.outbox.panic.take().map_or(Ok(()), Err)
    }

    /// Hands the agent an input, unless it has left.
    pub fn give(&mut self, input: Input<'_, A>) -> Result<(), Panic> {
        let id = self.id;
        self.with(|mind, desk| mind.wake(id, input, desk))
    }

    /// Moves the clock to `tick`, stopping at each timer on the way.
    pub fn run_until(&mut self, tick: Tick) -> Result<(), Panic> {
        let id = self.id;
        while let Some(due) = self.mind.fittings.timers.iter().map(|timer| timer.1).min() {
            if due > tick || self.gone {
                break;
            }
            self.now = due;
            self.with(|mind, desk| mind.ring(id, desk))?;
        }
        self.now = self.now.max(tick);
        Ok(())
    }

    /// The agent.
    pub fn agent(&self) -> &A {
        &self.mind.agent
    }

    /// Takes the letters that it has sent to its own kind, each with its receiver.
    pub fn letters(&mut self) -> impl Iterator<Item = (NpcId, A::Letter)> {
        self.letters.drain(..).map(|envelope| (envelope.to, envelope.letter))
    }

    /// Takes the orders that it has given its body.
    pub fn orders(&mut self) -> impl Iterator<Item = Order> {
        let changes = self.outbox.changes.drain(..);
        changes
            .filter_map(|(_, _, change)| if let Change::Order(order) = change { Some(order) } else { None })
    }

    /// What it has counted, with its census added.
    pub fn tally(&self) -> Tally {
        let mut tally = self.outbox.harvest.tally.clone();
        if !self.gone {
            self.mind.agent.census(&self.rules, self.now, &mut tally);
        }
        tally
    }
}
