//! An agent with what every host keeps beside it, and the one place where an agent is woken.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::faults::Ailment;
use crate::host::Census;
use crate::outbox::{Change, Envelope, Outbox};
use crate::piece::decode;
use crate::plan::Setting;
use crate::{Agent, Audit, Context, Error, Input, NpcId, Panic, Tally, Tick};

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

    /// Notes a panic or a breach, and discards what its agent was sending.
    #[cold]
    pub fn fail(&mut self, agent: NpcId, input: &str, message: String, is_breach: bool) {
        let Outbox { foreign, changes, spawns, harvest, .. } = self.outbox;
        let discarded = self.letters.extract_if(.., |letter| letter.id.creator == agent).count()
            + foreign.extract_if(.., |letter| letter.id.creator == agent).count();
        harvest.letters.dropped += discarded as u64;
        changes.retain(|(_, id, _)| *id != agent);
        spawns.retain(|spawn| spawn.id.creator != agent);
        let panic =
            Panic { agent, kind: A::KIND.into(), tick: self.now, input: input.into(), message, is_breach };
        if self.setting.outlives_panics {
            harvest.tally.add(Tally::SET_ASIDE, 1);
            harvest.set_aside.push(panic);
        } else {
            self.outbox.note(panic);
        }
    }
}

#[cold]
fn message(payload: &(dyn Any + Send)) -> String {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
    message.unwrap_or("no message").to_owned()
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
    pub ailment: Option<Box<Ailment<A::Letter>>>,
}

impl<A: Agent> Mind<A> {
    pub fn new(agent: A, region: Option<u16>) -> Self {
        let fittings =
            Fittings { serial: 0, timers: ThinVec::new(), started: false, region, alarm: Tick::NEVER };
        Self { fittings, agent, ailment: None }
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
        if has_started { Fate::Stays } else { self.wake_closely(id, Input::Start, desk) }
    }

    /// Hands the agent a letter, and counts what became of that.
    #[inline(always)]
    pub fn deliver(&mut self, id: NpcId, from: NpcId, letter: A::Letter, desk: &mut Desk<'_, A>) -> Fate {
        let counts = &mut desk.outbox.harvest.letters;
        if let Some(ailment) = &mut self.ailment {
            counts.dropped += u64::from(!ailment.keep(from, letter, desk.setting.mailbox));
            return Fate::Stays;
        }
        counts.delivered += 1;
        self.wake(id, Input::Letter { from, letter }, desk)
    }

    #[inline(always)]
    pub fn wake(&mut self, id: NpcId, input: Input<'_, A>, desk: &mut Desk<'_, A>) -> Fate {
        if self.ailment.is_some() | desk.setting.is_checked | desk.setting.is_gauged {
            return self.wake_closely(id, input, desk);
        }
        self.handle(id, input, desk)
    }

    /// The same, for an agent that may be ailing, checked or gauged.
    #[cold]
    #[inline(never)]
    pub fn wake_closely(&mut self, id: NpcId, input: Input<'_, A>, desk: &mut Desk<'_, A>) -> Fate {
        if let Some(ailment) = &mut self.ailment {
            ailment.hold(input, desk.setting.mailbox);
            return Fate::Stays;
        }
        desk.outbox.harvest.vitals.woken.extend(desk.setting.is_gauged.then_some(id));
        let (name, letters, changes) = (input.name(), desk.letters.len(), desk.outbox.changes.len());
        let fate = self.handle(id, input, desk);
        if fate == Fate::Gone || !desk.setting.is_checked {
            return fate;
        }
        let (letters, changes) = (&desk.letters[letters..], &desk.outbox.changes[changes..]);
        let audit =
            Audit { id, now: desk.now, rules: desk.rules, timers: &self.fittings.timers, letters, changes };
        let verdict = catch_unwind(AssertUnwindSafe(|| self.agent.check(&audit)));
        let Err(breach) = verdict.unwrap_or_else(|payload| Err(message(&*payload))) else { return fate };
        desk.fail(id, name, breach, true);
        self.depart(id, desk)
    }

    #[inline(always)]
    fn handle(&mut self, id: NpcId, input: Input<'_, A>, desk: &mut Desk<'_, A>) -> Fate {
        let (name, leaving) = (input.name(), matches!(input, Input::Removed));
        let mut cx = Context { id, fittings: &mut self.fittings, desk: desk.lend(), rng: None, leaving };
        let outcome = catch_unwind(AssertUnwindSafe(|| self.agent.handle(input, &mut cx)));
        let leaving = cx.leaving || outcome.is_err();
        if let Err(payload) = outcome {
            desk.fail(id, name, message(&*payload), false);
        }
        if leaving {
            return self.depart(id, desk);
        }
        if !self.fittings.timers.is_empty() {
            desk.alarms.extend(self.needs_alarm().map(|tick| (tick, id)));
        }
        Fate::Stays
    }

    pub fn depart(&self, id: NpcId, desk: &mut Desk<'_, A>) -> Fate {
        desk.outbox.changes.extend(self.fittings.region.map(|region| (region, id, Change::Remove)));
        Fate::Gone
    }

    /// Adds what it holds to a census.
    pub fn count(&self, rules: &A::Rules, now: Tick, census: &mut Census) {
        census.in_flight += self.ailment.as_ref().map_or(0, |ailment| ailment.letters());
        self.agent.census(rules, now, &mut census.tally);
    }

    /// The tick of a new alarm, if the earliest timer comes before the alarm that is set. A timer
    /// that is put off or cleared keeps its alarm, so resetting a timeout costs the host nothing.
    #[inline]
    pub fn needs_alarm(&mut self) -> Option<Tick> {
        let timers = self.fittings.timers.iter().map(|&(_, tick)| tick);
        let earliest = self.ailment.as_ref().map_or_else(|| timers.min(), |ailment| Some(ailment.until))?;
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
        if self.ailment.as_ref().is_some_and(|ailment| ailment.until <= desk.now)
            && self.recover(id, desk) == Fate::Gone
        {
            return Fate::Gone;
        }
        while self.ailment.is_none() {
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
