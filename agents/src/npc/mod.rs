//! The NPC: what it is, and which part of it answers each input.

mod alarm;
mod attention;
mod conversation;
mod learning;
mod negotiation;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use townsfolk_runtime::{Agent, Context, Gait, Input, Serial, Tally, Tick};

use self::alarm::Errand;
use self::attention::Shown;
use self::conversation::{Conversation, Ending};
use crate::willingness::Willingness;
use crate::{Interests, Letter, Memory, Rules, counted};

type Cx<'a> = Context<'a, Npc>;

/// What an NPC is like from the start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Character {
    /// What it cares for.
    pub interests: Interests,
    /// How fast it becomes willing to speak; 0 for never.
    pub assertiveness: f32,
    /// How fast it becomes willing to listen; 0 for never.
    pub cooperativeness: f32,
    /// How many beliefs it has room for.
    pub memory: u8,
    /// How far it sees events, if that is not left to each event.
    pub sight: Option<f32>,
    /// Whether witnesses run to it.
    pub guardian: bool,
    /// When it leaves the world for good.
    pub leaves: Tick,
    /// The gait and speed that its body starts with, and goes back to after an errand.
    pub routine: (Gait, f32),
}

impl Default for Character {
    fn default() -> Self {
        Self {
            interests: Interests::even(1),
            assertiveness: 0.5,
            cooperativeness: 0.5,
            memory: 8,
            sight: None,
            guardian: false,
            leaves: Tick::NEVER,
            routine: (Gait::Stand, 1.0),
        }
    }
}

/// The timers of an NPC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// For the end of a telling, or for an answer.
    Talk,
    /// For its rest to end or its willingness to fill.
    Ready,
    /// For the moment to give up an errand.
    Errand,
    /// For its departure.
    Leave,
}

/// A person of the town, with private beliefs that it tells to those it meets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Npc {
    conversation: Option<Conversation>,
    memory: Memory,
    assertiveness: Willingness,
    cooperativeness: Willingness,
    /// When its rest after the last conversation ends.
    rested: Tick,
    shown: Shown,
    guardian: bool,
    errand: Option<Box<Errand>>,
    interests: Interests,
    /// The last conversation, so that a second copy of its proposal does not reopen it.
    last: Option<Serial>,
    /// A bit for each of the scenario's events that it has ever believed.
    believed: SmallVec<[u64; 2]>,
    sight: Option<f32>,
    leaves: Tick,
    routine: (Gait, f32),
}

impl Npc {
    /// An NPC that knows nothing yet.
    pub fn new(character: Character, rules: &Rules) -> Self {
        let Character { interests, assertiveness, cooperativeness, memory, sight, guardian, leaves, routine } =
            character;
        Self {
            conversation: None,
            memory: Memory::new(memory),
            assertiveness: Willingness::new(assertiveness, &rules.talk),
            cooperativeness: Willingness::new(cooperativeness, &rules.talk),
            rested: Tick(0),
            shown: Shown::default(),
            guardian,
            errand: None,
            interests,
            last: None,
            believed: SmallVec::new(),
            sight,
            leaves,
            routine,
        }
    }

    /// What it believes.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// The conversation that it is in, or is negotiating.
    pub fn conversation(&self) -> Option<Serial> {
        self.conversation.as_ref().map(|conversation| conversation.id)
    }
}

impl Agent for Npc {
    const KIND: &'static str = "npc";
    type Letter = Letter;
    type Timer = Wait;
    type Rules = Rules;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Cx<'_>) {
        match input {
            Input::Start => cx.wake_at(Wait::Leave, self.leaves),
            Input::Contacts(others) => self.approach(others, cx),
            Input::Letter { from, letter: Letter::Talk(talk) } => self.hear(from, talk, cx),
            Input::Letter { from, letter: Letter::News(fact) } => self.hear_news(from, fact, cx),
            Input::Signal { from, letter: Letter::News(fact), .. } => self.hear_news(from, fact, cx),
            Input::Signal { at, here, letter: Letter::Scene(scene), .. } => {
                self.witness(&scene, at, here, cx)
            }
            Input::Timer(Wait::Talk) => self.wait_is_over(cx),
            Input::Timer(Wait::Errand) => self.end_errand(cx),
            Input::Timer(Wait::Leave) => {
                self.close(Ending::Interrupted, cx);
                return cx.leave();
            }
            _ => {}
        }
        self.attend(cx);
    }

    fn census(&self, rules: &Rules, now: Tick, tally: &mut Tally) {
        tally.add(counted::OPEN, self.conversation.as_ref().is_some_and(Conversation::is_own).into());
        self.count_beliefs(rules, now, tally);
    }

    fn restored(&mut self, rules: &Rules) {
        self.memory.facts_mut().for_each(|fact| rules.pool.share(fact));
    }
}
