//! What an agent's invariants are checked against.

use crate::outbox::{Ask, Change, Envelope};
use crate::{Agent, NpcId, Tick};

/// An agent's circumstances just after an input, for [`Agent::check`].
pub struct Audit<'a, A: Agent> {
    /// Its id.
    pub id: NpcId,
    /// The present tick.
    pub now: Tick,
    /// The rules of its kind.
    pub rules: &'a A::Rules,
    pub(crate) timers: &'a [(A::Timer, Tick)],
    pub(crate) letters: &'a [Envelope<A::Letter>],
    pub(crate) changes: &'a [(u16, NpcId, Change)],
}

impl<A: Agent> Audit<'_, A> {
    /// Whether a timer is set. An agent that waits for a letter with none set may wait for good.
    pub fn is_set(&self, timer: A::Timer) -> bool {
        self.timers.iter().any(|set| set.0 == timer)
    }

    /// The letters that this input has led it to send to its own kind, each with its receiver.
    pub fn sent(&self) -> impl Iterator<Item = (NpcId, &A::Letter)> {
        self.letters.iter().map(|envelope| (envelope.to, &envelope.letter))
    }

    /// The signals that it has led it to give.
    pub fn signalled(&self) -> impl Iterator<Item = &A::Letter> {
        self.changes.iter().filter_map(|(.., change)| {
            let Change::Call(call) = change else { return None };
            if let Ask::Signal(letter) = &call.ask { letter.letter().downcast_ref() } else { None }
        })
    }
}
