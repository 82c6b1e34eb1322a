//! The contract between an agent and any host.

use std::any::Any;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use townsfolk_spatial::{Impasse, Look, Neighbour, Point};

use crate::{Audit, Context, NpcId, Serial, Tally, Tick};

/// A state machine with private state and a mailbox.
///
/// It is handed one input at a time and answers through the [`Context`]. A lockstep run repeats
/// exactly as long as the agent reads nothing else: no wall clock, no shared mutable state, no
/// hash-map order, and `libm` in place of the standard library's `exp` or `sin`.
pub trait Agent: Serialize + DeserializeOwned + Send + 'static {
    /// The name of this kind in scenarios and checkpoints.
    const KIND: &'static str;
    /// Raise this when the serialised form changes, so that older checkpoints are not misread.
    const VERSION: u32 = 1;

    /// What it receives. Kinds that share a letter type can write to each other.
    type Letter: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// Tells its timers apart. Each value is one timer.
    type Timer: Copy + PartialEq + Serialize + DeserializeOwned + Send + 'static;
    /// What all agents of the kind share and none can change.
    type Rules: Send + Sync + 'static;

    /// Answers one input.
    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>);

    /// Reads a letter or signal of a type other than its own. If this gives `None`, the letter
    /// counts as undeliverable and the signal goes unnoticed.
    fn translate(_letter: &dyn Any) -> Option<Self::Letter> {
        None
    }

    /// Adds what holds at this moment to a world's [tally](crate::World::tally).
    fn census(&self, _rules: &Self::Rules, _now: Tick, _tally: &mut Tally) {}

    /// Says which of its invariants is broken, if one is. Where a plan is [checked](crate::Plan::check) this runs
    /// after each input, and a breach ends the run as a panic does.
    fn check(&self, _audit: &Audit<'_, Self>) -> Result<(), String> {
        Ok(())
    }

    /// Runs shortly before a wake in lockstep, so that the agent can [`prefetch`](crate::prefetch)
    /// what it keeps on the heap.
    #[inline]
    fn prefetch(&self) {}

    /// Runs after the agent is read back from bytes, so that it can share again what it shared before.
    fn restored(&mut self, _rules: &Self::Rules) {}
}

/// Reads a letter that an agent of any kind has written.
pub(crate) fn read<A: Agent>(letter: &dyn Any) -> Option<A::Letter> {
    letter.downcast_ref().cloned().or_else(|| A::translate(letter))
}

/// What wakes an agent. Within a lockstep tick, inputs come in the order of these variants.
#[non_exhaustive]
pub enum Input<'a, A: Agent> {
    /// The first input of its life.
    Start,
    /// A letter.
    Letter {
        /// The sender. One that is [handed in](crate::World::hand) from outside is from the agent itself.
        from: NpcId,
        /// What it says.
        letter: A::Letter,
    },
    /// A timer has run out.
    Timer(A::Timer),
    /// Its body has walked to this point, as it was told to.
    Arrived(Point),
    /// There is no way to where its body was sent, so that now stands.
    Stuck(Impasse),
    /// Its body is inside the area of a [signal](Context::signal).
    Signal {
        /// Who gave the signal.
        from: NpcId,
        /// The centre of the area.
        at: Point,
        /// Where its own body is.
        here: Point,
        /// The unit vector along which its body faces.
        facing: [f32; 2],
        /// What the signal says.
        letter: A::Letter,
    },
    /// The answer to a [survey](Context::survey).
    Survey {
        /// What the survey returned when it was asked for.
        id: Serial,
        /// The bodies found, nearest first.
        found: &'a [Contact],
    },
    /// The contacts that its subscription asks for, in order of id. There is at least one.
    Contacts(&'a [Contact]),
    /// It has been [removed](crate::World::remove), between two ticks. This is the last input of its life.
    Removed,
}

impl<A: Agent> Input<'_, A> {
    #[inline]
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Start => "its start",
            Self::Letter { .. } => "a letter",
            Self::Timer(_) => "a timer",
            Self::Arrived(_) | Self::Stuck(_) => "the end of a walk",
            Self::Signal { .. } => "a signal",
            Self::Survey { .. } => "a survey",
            Self::Contacts(_) => "contacts",
            Self::Removed => "its removal",
        }
    }
}

/// All that one agent can see of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contact {
    /// Who it is.
    pub id: NpcId,
    /// What it shows.
    pub look: Look,
    /// Where it is.
    pub at: Point,
}

impl From<Neighbour> for Contact {
    #[inline]
    fn from(Neighbour { id, look, at }: Neighbour) -> Self {
        Self { id: id.into(), look, at }
    }
}
