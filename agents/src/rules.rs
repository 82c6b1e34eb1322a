//! What all NPCs share. Times are in ticks.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use townsfolk_runtime::{Clock, NpcId, Point, Space, Tick};

use crate::fact::FactPool;
use crate::rulebook::Rulebook;
use crate::{
    Atlas, Counters, Explained, Fading, Hangouts, LongTerm, Observation, Senses, TieRules, TopicRules,
};

/// The rules of every NPC in a world.
#[derive(Debug)]
pub struct Rules {
    /// How beliefs fade.
    pub fading: Fading,
    /// How they pass into long-term memory, if they do.
    pub long_term: Option<LongTerm>,
    /// Whether a telling that the listener already knew refreshes both copies, as in the thesis.
    pub refresh_on_repeat: bool,
    /// How conversations go.
    pub talk: TalkRules,
    /// How a witness runs to a guardian.
    pub alarm: AlarmRules,
    /// Who cares to speak to whom, if that is not everyone to everyone.
    pub observation: Option<Observation>,
    /// What there is to have an opinion of.
    pub topics: TopicRules,
    /// How ties change.
    pub ties: TieRules,
    /// The ties that each NPC starts with.
    pub starting_ties: BTreeMap<NpcId, Vec<(NpcId, f32)>>,
    pub(crate) atlas: Arc<Atlas>,
    /// The levels of light that places have of their own.
    lights: Vec<f32>,
    /// How NPCs sense.
    pub senses: Senses,
    /// Where NPCs gather.
    pub hangouts: Hangouts,
    /// The counters of each of the scenario's events.
    pub events: Vec<Counters>,
    /// How tellings are weighed, overheard and changed.
    pub hearsay: HearsayRules,
    /// The scenario's own rules.
    pub book: Arc<Rulebook>,
    /// Those who record the [reasons](crate::Reasoning) for their choices. That changes nothing else.
    pub explained: Arc<Explained>,
    pub(crate) pool: FactPool,
}

impl Rules {
    /// News alone, with the numbers of Saldanha's thesis. Every other mechanism is off.
    pub fn thesis(clock: Clock) -> Self {
        let (tick, ticks) = (clock.tick_seconds(), |seconds: u64| clock.ticks(Duration::from_secs(seconds)));
        let talk = TalkRules {
            refill: 0.2 * tick as f32,
            drain: 0.2 * tick as f32,
            cooldown: ticks(2),
            timeout: ticks(5),
            again: 0,
            turns: 1,
            chat: ticks(4),
            guests: 0,
            rudeness: -10.0,
            weights: MoveWeights {
                news: 1.0,
                old_news: 1.0,
                gossip: 1.0,
                exchange: 0.0,
                topic: 0.0,
                question: 0.0,
                mention: 0.0,
            },
        };
        Self {
            fading: Fading::new(32.0 / tick),
            long_term: None,
            refresh_on_repeat: false,
            talk,
            alarm: AlarmRules { range: 7.0, haste: 1.6, patience: ticks(30) },
            observation: None,
            topics: TopicRules::default(),
            ties: TieRules { size: 0, ..TieRules::PLAIN },
            starting_ties: BTreeMap::new(),
            atlas: Arc::default(),
            lights: Vec::new(),
            senses: Senses::PLAIN,
            hangouts: Hangouts::default(),
            events: Vec::new(),
            hearsay: HearsayRules::PLAIN,
            book: Arc::default(),
            explained: Arc::default(),
            pool: FactPool::default(),
        }
    }

    /// The light in a place, or else in the open, from 0 to 1.
    pub fn light(&self, place: Option<u16>, now: Tick) -> f32 {
        let own = place.and_then(|place| self.atlas.outward(place).find_map(|place| place.light));
        own.unwrap_or_else(|| self.senses.sky(self.book.hour(now)))
    }

    pub(crate) fn light_at(&self, at: Point, space: &Space, now: Tick) -> f32 {
        let sky = self.light(None, now);
        if self.lights.iter().all(|&light| light == sky) {
            sky
        } else {
            self.light(self.atlas.place_at(at, space), now)
        }
    }

    /// Gives the world its places.
    pub fn chart(&mut self, atlas: Arc<Atlas>) {
        self.lights = atlas.places.iter().filter_map(|place| place.light).collect();
        self.lights.dedup();
        self.atlas = atlas;
    }
}

/// How conversations go.
#[derive(Clone, Copy, Debug)]
pub struct TalkRules {
    /// Willingness regained in a tick of silence, at a trait of 1. With infinity, all are always willing.
    pub refill: f32,
    /// Willingness lost in a tick of telling or listening.
    pub drain: f32,
    /// The rest after a conversation.
    pub cooldown: u32,
    /// The longest wait for an answer.
    pub timeout: u32,
    /// How often an NPC with something to say looks again at those who stay near; 0 for never.
    pub again: u16,
    /// The most turns in one conversation.
    pub turns: u8,
    /// How long a turn takes that is not news.
    pub chat: u32,
    /// How many may join the two who began a conversation.
    pub guests: usize,
    /// The change in a tie to a player who speaks aggressively. One who interrupts earns half of it.
    pub rudeness: f32,
    /// How a turn is chosen.
    pub weights: MoveWeights,
}

/// Of the moves that both sides accept, one is drawn with these weights. A weight of 0 switches it off.
#[derive(Clone, Copy, Debug)]
pub struct MoveWeights {
    /// The best telling, when it is new to the listener. Also a question that the NPC has set out to ask.
    pub news: f32,
    /// The best telling, when it is not.
    pub old_news: f32,
    /// The best telling, when it is a new account of an exchange.
    pub gossip: f32,
    /// The exchange that the proposer most wants.
    pub exchange: f32,
    /// A topic.
    pub topic: f32,
    /// A question about an acquaintance.
    pub question: f32,
    /// A word to a friend about another friend, or an enemy.
    pub mention: f32,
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

/// How tellings are weighed, overheard and changed.
#[derive(Clone, Copy, Debug)]
pub struct HearsayRules {
    /// The weight of seeing a thing.
    pub seen: f32,
    /// The weight of being told it by one who is neither trusted nor distrusted.
    pub told: f32,
    /// The most trust that a witness loses by proving wrong.
    pub betrayal: f32,
    /// The chance that a telling is overheard.
    pub eavesdropping: f32,
    /// How far it carries then.
    pub earshot: f64,
    /// The chance that an account changes in a retelling.
    pub distortion: f32,
    /// Whether a listener who knows better says so, and one who is accused denies it.
    pub corrections: bool,
    /// The chances that a witness who is far off misses who did it, and sees only a lesser deed.
    pub misses: [f32; 2],
}

impl HearsayRules {
    /// The usual weights, with nothing overheard or changed.
    pub const PLAIN: Self = Self {
        seen: 20.0,
        told: 5.0,
        betrayal: 80.0,
        eavesdropping: 0.0,
        earshot: 4.0,
        distortion: 0.0,
        corrections: true,
        misses: [0.0; 2],
    };
}
