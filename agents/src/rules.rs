//! What all NPCs share. Times are in ticks.

use std::time::Duration;

use townsfolk_runtime::Clock;

use crate::fact::FactPool;
use crate::{Counters, Fading};

/// The rules of every NPC in a world.
#[derive(Debug)]
pub struct Rules {
    /// How beliefs fade.
    pub fading: Fading,
    /// Whether a telling that the listener already knew refreshes both copies, as in the thesis.
    pub refresh_on_repeat: bool,
    /// How conversations go.
    pub talk: TalkRules,
    /// How a witness runs to a guardian.
    pub alarm: AlarmRules,
    /// The counters of each of the scenario's events.
    pub events: Vec<Counters>,
    pub(crate) pool: FactPool,
}

impl Rules {
    /// Rules with no named events.
    pub fn new(fading: Fading, talk: TalkRules, alarm: AlarmRules) -> Self {
        Self { fading, refresh_on_repeat: false, talk, alarm, events: Vec::new(), pool: FactPool::default() }
    }

    /// The numbers of the thesis, for NPCs that run without a scenario.
    pub fn thesis(clock: Clock) -> Self {
        let (tick, ticks) = (clock.tick_seconds(), |seconds: u64| clock.ticks(Duration::from_secs(seconds)));
        let rate = 0.2 * tick as f32;
        let talk = TalkRules {
            refill: rate,
            drain: rate,
            cooldown: ticks(2),
            timeout: ticks(5),
            again: 0,
            turns: 1,
        };
        Self::new(Fading::new(32.0 / tick), talk, AlarmRules { range: 7.0, haste: 1.6, patience: ticks(30) })
    }
}

/// How conversations go.
#[derive(Clone, Copy, Debug)]
pub struct TalkRules {
    /// Willingness regained in a tick of silence, at a trait of 1.
    pub refill: f32,
    /// Willingness lost in a tick of telling or listening.
    pub drain: f32,
    /// The rest after a conversation.
    pub cooldown: u32,
    /// The longest wait for an answer.
    pub timeout: u32,
    /// How often an NPC with news looks again at those who stay near; 0 for never.
    pub again: u16,
    /// The most tellings in one conversation.
    pub turns: u8,
}

/// How a witness runs to a guardian.
#[derive(Clone, Copy, Debug)]
pub struct AlarmRules {
    /// How far away the guardian may be.
    pub range: f32,
    /// The multiple of its own speed at which the witness runs.
    pub haste: f32,
    /// How long it tries.
    pub patience: u32,
}
