//! An agent with what every host keeps beside it, and the one place where an agent is woken.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::outbox::{Change, Envelope, Outbox};
use crate::piece::decode;
use crate::plan::Setting;
use crate::{Agent, Context, Error, Input, NpcId, Panic, Tick};

/// What the runtime keeps for each agent.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fittings<T> {
    pub serial: u32,
    /// One word when empty, which keeps a small mind within half a cache line.
    pub timers: ThinVec<(T, Tick)>,
    pub started: bool,
    /// The region that holds its body, if it has one.
    #[serde(skip)]
    pub region: Option<u16>,
    /// The earliest tick at which the host has undertaken to look at its timers.
    #[serde(skip, default = "never")]
    alarm: Tick,
}

fn never() -> Tick {
    Tick::NEVER
}

/// What a host lends to an agent while it runs.
pub(crate) struct Desk<'a, A: Agent> {
    pub now: Tick,
    pub setting: &'a Setting,
    pub rules: &'a A::Rules,
    pub letters: &'a mut Vec<Envelope<A::Letter>>,
    pub outbox: &'a mut Outbox,
    /// Ticks at which the host must call [`Mind::ring`] for an agent.
    pub alarms: &'a mut Vec<(Tick, NpcId)>,
}

impl<A: Agent> Desk<'_, A> {
    #[inline]
    fn lend(&mut self) -> Desk<'_, A> {
        let Self { now, setting, rules, .. } = *self;
        Desk { now, setting, rules, letters: self.letters, outbox: self.outbox, alarms: self.alarms }
    }

    /// Notes a panic, and discards what its agent was sending.
    #[cold]
    fn fail(&mut self, agent: NpcId, input: &'static str, payload: &(dyn Any + Send)) {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        let message = message.unwrap_or("no message").to_owned();
        self.letters.retain(|letter| letter.id.creator != agent);
        self.outbox.foreign.retain(|letter| letter.id.creator != agent);
        self.outbox.changes.retain(|(_, id, _)| *id != agent);
        self.outbox.spawns.retain(|spawn| spawn.id.creator != agent);
        self.outbox.note(Panic { agent, kind: A::KIND, tick: self.now, input, message });
    }
}

/// Whether an agent is still in the world after an input.
#[derive(Clone, Copy, PartialEq)]
#[must_use]
pub(crate) enum Fate {
    Stays,
    Gone,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Mind<A: Agent> {
    pub fittings: Fittings<A::Timer>,
    pub agent: A,
}

impl<A: Agent> Mind<A> {
    pub fn new(agent: A, region: Option<u16>) -> Self {
        let fittings =
            Fittings { serial: 0, timers: ThinVec::new(), started: false, region, alarm: Tick::NEVER };
        Self { fittings, agent }
    }

    pub fn spawned(bytes: &[u8], region: Option<u16>, rules: &A::Rules) -> Result<Self, Error> {
        let mut agent: A = decode(A::KIND, bytes)?;
        agent.restored(rules);
        Ok(Self::new(agent, region))
    }

    pub fn restore(bytes: &[u8], rules: &A::Rules) -> Result<Self, Error> {
        let mut mind: Self = decode(A::KIND, bytes)?;
        mind.agent.restored(rules);
        Ok(mind)
    }

    /// Starts the agent, unless it has started.
    pub fn start(&mut self, id: NpcId, desk: &mut Desk<'_, A>) -> Fate {
        let has_started = std::mem::replace(&mut self.fittings.started, true);
        if has_started { Fate::Stays } else { self.wake(id, Input::Start, desk) }
    }

    #[inline(always)]
    pub fn wake(&mut self, id: NpcId, input: Input<'_, A>, desk: &mut Desk<'_, A>) -> Fate {
        let (name, leaving) = (input.name(), matches!(input, Input::Removed));
        let mut cx = Context { id, fittings: &mut self.fittings, desk: desk.lend(), rng: None, leaving };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.agent.handle(input, &mut cx)));
        let leaving = cx.leaving || outcome.is_err();
        if let Err(payload) = outcome {
            desk.fail(id, name, &*payload);
        }
        if leaving {
            desk.outbox.changes.extend(self.fittings.region.map(|region| (region, id, Change::Remove)));
            return Fate::Gone;
        }
        if !self.fittings.timers.is_empty() {
            desk.alarms.extend(self.needs_alarm().map(|tick| (tick, id)));
        }
        Fate::Stays
    }

    /// The tick of a new alarm, if the earliest timer comes before the alarm that is set. A timer
    /// that is put off or cleared keeps its alarm, so resetting a timeout costs the host nothing.
    #[inline]
    pub fn needs_alarm(&mut self) -> Option<Tick> {
        let earliest = self.fittings.timers.iter().map(|&(_, tick)| tick).min()?;
        (earliest < self.fittings.alarm).then(|| {
            self.fittings.alarm = earliest;
            earliest
        })
    }

    /// Hands the agent each timer that has run out, earliest first.
    pub fn ring(&mut self, id: NpcId, desk: &mut Desk<'_, A>) -> Fate {
        if self.fittings.alarm > desk.now {
            return Fate::Stays;
        }
        loop {
            let timers = &mut self.fittings.timers;
            let due = (0..timers.len()).filter(|&i| timers[i].1 <= desk.now).min_by_key(|&i| timers[i].1);
            let Some(due) = due else { break };
            let (timer, _) = timers.remove(due);
            if self.wake(id, Input::Timer(timer), desk) == Fate::Gone {
                return Fate::Gone;
            }
        }
        self.fittings.alarm = Tick::NEVER;
        desk.alarms.extend(self.needs_alarm().map(|tick| (tick, id)));
        Fate::Stays
    }
}
