//! The NPC: what it is, and which part of it answers each input.

mod accounts;
mod alarm;
mod appraisal;
mod attention;
mod census;
mod conduct;
mod consulting;
mod conversation;
mod dealings;
mod effects;
mod group;
mod hand;
mod hearsay;
mod helm;
mod inheritance;
mod invariants;
mod learning;
mod moves;
mod negotiation;
mod outing;
mod playing;
mod regard;
mod ruling;
mod sensing;
mod turn;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use townsfolk_runtime::{Agent, Audit, Context, Gait, Input, NpcId, Point, Serial, Tally, Tick, prefetch};

use self::alarm::Errand;
use self::attention::Shown;
use self::conduct::Agenda;
pub use self::conduct::Condition;
use self::conversation::Conversation;
use self::helm::Helm;
pub use self::helm::Steering;
pub use self::invariants::Commitments;
use self::learning::news_of;
use self::moves::Business;
use self::outing::Outing;
use crate::rulebook::Scope;
use crate::senses::Vantage;
use crate::willingness::Willingness;
use crate::{
    Belief, Ending, Interests, Letter, Memory, Nature, Occasion, PlaceId, Psyche, Reasoning, Rules, Stance,
    Subject, Ties,
};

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
    /// Where it starts.
    pub at: Point,
    /// Where it lives, and comes back to from a hangout.
    pub home: Point,
    /// Where it works.
    pub work: Option<Point>,
    /// The ties that it has from before the run.
    pub old_ties: Vec<(NpcId, f32)>,
    /// What it remembers from before the run, each on the word of the fact's creator.
    pub memories: Vec<std::sync::Arc<crate::Fact>>,
    /// The chance that it goes to a hangout on any day.
    pub outings: f32,
    /// Its visible traits, as [`crate::Observation::appearance`] numbers them.
    pub appearance: u32,
    /// Its own topics.
    pub stances: Vec<Stance>,
    /// What it asks about until it learns something.
    pub wants: Vec<Subject>,
    /// The items that it sells.
    pub sells: Vec<u16>,
    /// Its statuses, traits and belongings.
    pub nature: Nature,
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
            at: Point::default(),
            home: Point::default(),
            work: None,
            old_ties: Vec::new(),
            memories: Vec::new(),
            outings: 1.0,
            appearance: 0,
            stances: Vec::new(),
            wants: Vec::new(),
            sells: Vec::new(),
            nature: Nature::default(),
        }
    }
}

/// The timers of an NPC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Wait {
    /// For the end of a telling, or for an answer.
    Talk,
    /// For its rest or a gesture to end, or its willingness to fill.
    Ready,
    /// For the moment to give up an errand.
    Errand,
    /// For the time to set out, to move about a hangout, or to go home.
    Outing,
    /// For its departure.
    Leave,
    /// For the end of its rest at home.
    Rest,
    /// For the time to send a parcel or a receipt again.
    Post,
    /// For the trigger of this number, which fires at intervals.
    Trigger(u16),
    /// For the time to think again about its goals.
    Review,
    /// For the next moment in a step of its plan.
    Step,
    /// For the chance to take up a goal that has been raised.
    Settle,
    /// For the end of a faint, or for the next showing of its body.
    Body,
    /// For the moment to choose a goal without the outside mind.
    Ponder,
    /// For the moment at which a player gives up walking after someone.
    Reach,
    /// For a player's next look at who is talking nearby.
    Listen,
}

/// A person of the town, with private beliefs and ties.
#[derive(Debug, Serialize, Deserialize)]
pub struct Npc {
    conversation: Option<Box<Conversation>>,
    memory: Memory,
    ties: Ties,
    /// `None` in a world with no rulebook.
    psyche: Option<Box<Psyche>>,
    /// `None` until it has goals or cues, faints or dies.
    agenda: Option<Box<Agenda>>,
    has_topics: bool,
    appearance: u32,
    outing: Outing,
    /// `None` for the many who neither want nor sell anything.
    business: Option<Box<Business>>,
    assertiveness: Willingness,
    cooperativeness: Willingness,
    /// When its rest after the last conversation ends.
    rested: Tick,
    shown: Shown,
    guardian: bool,
    errand: Option<Box<Errand>>,
    interests: Interests,
    /// The guests who have yet to answer its opinion. They may do so after the conversation has ended.
    polled: ThinVec<Serial>,
    /// The last conversation or refusal, so that a second copy of its proposal does not reopen it.
    last: Option<Serial>,
    /// A bit for each of the scenario's events that it has ever believed.
    believed: SmallVec<[u64; 2]>,
    sight: Option<f32>,
    leaves: Tick,
    routine: (Gait, f32),
    /// `None` unless it is steered from outside.
    helm: Option<Box<Helm>>,
}

impl Npc {
    /// An NPC that knows nothing but its own topics.
    pub fn new(id: NpcId, character: Character, rules: &Rules) -> Self {
        let Character { interests, sight, guardian, leaves, routine, appearance, wants, sells, .. } =
            character;
        let (mut memory, long_size) =
            (Memory::new(character.memory), rules.long_term.map_or(0, |long| long.size));
        let room = long_size.max(character.stances.len()) + usize::from(character.memory);
        memory.reserve(room.min(character.stances.len() + character.memories.len()));
        for stance in character.stances {
            // They are its own whatever the size of long-term memory, and with that switched off.
            if let Some(topic) = rules.topics.topics.get(usize::from(stance.topic)) {
                memory.keep_long(Belief::opinion(topic, stance, Tick(0), id, 0), usize::MAX, rules.fading);
            }
        }
        let (has_topics, mut ties) =
            (rules.talk.weights.topic > 0.0 && !memory.beliefs().is_empty(), Ties::default());
        for fact in character.memories {
            let (witness, appeal) = (fact.id.creator, interests.appeal(&fact.tags));
            let weight = if witness == id { rules.hearsay.seen } else { rules.hearsay.told };
            let belief = Belief::new(fact, appeal, Belief::LONG_AGO, witness, (witness != id).into());
            memory.recall(belief.attested(witness, weight), long_size);
        }
        for &(other, level) in character.old_ties.iter().filter(|_| rules.ties.size > 0) {
            ties.shift(other, level, PlaceId::NONE, Tick(0), &rules.ties);
        }
        let conduct = &rules.book.conduct;
        Self {
            conversation: None,
            has_topics,
            memory,
            ties,
            agenda: (!conduct.goals.is_empty()).then(|| Agenda::new(character.at, character.work).into()),
            psyche: rules.book.is_on().then(|| Box::new(Psyche::new(id, character.nature, &rules.book))),
            appearance,
            outing: Outing::new(character.home, character.outings),
            business: (!wants.is_empty() || !sells.is_empty()).then(|| Box::new(Business { wants, sells })),
            assertiveness: Willingness::new(character.assertiveness, &rules.talk),
            cooperativeness: Willingness::new(character.cooperativeness, &rules.talk),
            rested: Tick(0),
            shown: Shown::default(),
            guardian,
            errand: None,
            interests,
            polled: ThinVec::new(),
            last: None,
            believed: SmallVec::new(),
            sight,
            leaves,
            routine,
            helm: None,
        }
    }

    fn start(&mut self, cx: &mut Cx<'_>) {
        cx.wake_at(Wait::Leave, self.leaves);
        // What only a beginning does is not done again for one who has lived in an older world.
        let is_new = !self.helm.take().is_some_and(|helm| helm.is_heir);
        for &(other, level) in cx.rules().starting_ties.get(&cx.id()).into_iter().flatten().filter(|_| is_new)
        {
            self.move_tie(other, level, PlaceId::NONE, Occasion::Start, cx);
        }
        self.open_shop(cx);
        self.plan_outing(cx);
        self.note_start(cx);
        if is_new {
            self.take_stock(cx);
            self.open_book(cx);
        }
        self.set_triggers(cx);
        self.open_agenda(cx);
    }

    /// What its rules can see now, unless the world has none.
    #[inline]
    fn view<'a>(&'a self, cx: &Cx<'a>) -> Option<Scope<'a>> {
        self.scope(cx.id(), cx.rules(), cx.now())
    }

    /// Records why it chose as it did, if anyone has asked.
    #[inline]
    fn explain(&self, cx: &mut Cx<'_>, reasoning: impl FnOnce(&Cx<'_>) -> Reasoning) {
        if cx.rules().explained.contains(&cx.id()) {
            cx.record(reasoning(cx));
        }
    }

    /// What it keeps for the scenario's rules, if there are any.
    #[inline]
    pub fn psyche(&self) -> Option<&Psyche> {
        self.psyche.as_deref()
    }

    /// Its visible traits, as [`crate::Observation::appearance`] numbers them.
    pub fn appearance(&self) -> u32 {
        self.appearance
    }

    /// Whether witnesses run to it.
    pub fn is_guardian(&self) -> bool {
        self.guardian
    }

    /// What it thinks of others.
    pub fn ties(&self) -> &Ties {
        &self.ties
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
    const VERSION: u32 = 4;
    type Letter = Letter;
    type Timer = Wait;
    type Rules = Rules;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Cx<'_>) {
        let condition = self.condition();
        match input {
            Input::Timer(Wait::Body) => self.body_is_due(cx),
            _ if condition == Condition::Dead => {}
            Input::Start => self.start(cx),
            Input::Arrived(at) => self.arrive(at, cx),
            Input::Stuck(impasse) => self.be_stuck(impasse, cx),
            Input::Survey { id, found } if self.lend_an_ear(id, found, cx) => {}
            Input::Survey { id, found } => self.take_survey(id, found, cx),
            Input::Letter { from, letter: Letter::Bidding(bidding) } if from == cx.id() => {
                self.obey(*bidding, cx)
            }
            Input::Timer(Wait::Ponder) => self.stop_waiting(true, cx),
            Input::Timer(Wait::Reach) => self.give_up_address(cx),
            Input::Timer(Wait::Listen) => self.listen_around(cx),
            Input::Timer(Wait::Review) => self.review(cx),
            Input::Timer(Wait::Step) => self.step_is_due(cx),
            Input::Letter { from, letter: Letter::Deal(dealing) }
            | Input::Signal { from, letter: Letter::Deal(dealing), .. } => {
                self.deal(from, *dealing, cx);
            }
            Input::Signal { letter: Letter::News(_) | Letter::Overheard(_), .. }
            | Input::Letter { letter: Letter::Overheard(_), .. }
                if condition != Condition::Awake => {}
            Input::Timer(Wait::Outing) => self.go_on_with_outing(cx),
            Input::Contacts(others) if self.is_player() => self.accost(others, cx),
            Input::Contacts(others) => self.approach(others, cx),
            Input::Letter { from, letter: Letter::Talk(talk) } => self.hear(from, talk, cx),
            Input::Letter { from, letter: Letter::News(fact) } => self.hear_news(from, fact, cx),
            Input::Signal { from, letter: Letter::News(fact), .. } => self.hear_news(from, fact, cx),
            Input::Signal { at, here, facing, letter: Letter::Scene(scene), .. } => {
                self.witness(&scene, &Vantage { at, here, facing, space: cx.space(), map: cx.map() }, cx)
            }
            Input::Signal { from, letter: Letter::Overheard(aside), .. }
            | Input::Letter { from, letter: Letter::Overheard(aside) } => self.eavesdrop(from, &aside, cx),
            Input::Letter { from, letter: Letter::Post(post) } => self.take_post(from, *post, cx),
            Input::Timer(Wait::Post) => self.dispatch(cx),
            Input::Timer(Wait::Rest) => self.end_rest(cx),
            Input::Timer(Wait::Trigger(trigger)) => self.recur(trigger, cx),
            Input::Timer(Wait::Talk) => self.wait_is_over(cx),
            Input::Timer(Wait::Errand) => self.end_errand(cx),
            Input::Timer(Wait::Leave) | Input::Removed => {
                self.close(Ending::Interrupted, cx);
                self.withdraw_question(true, cx);
                self.wind_up(cx);
                return cx.leave();
            }
            _ => {}
        }
        self.settle(cx);
        self.animate(cx);
        if self.condition() != Condition::Dead {
            self.attend(cx);
        }
    }

    fn census(&self, rules: &Rules, now: Tick, tally: &mut Tally) {
        self.count_state(rules, now, tally);
    }

    fn check(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        self.check_invariants(audit)
    }

    #[inline]
    fn prefetch(&self) {
        prefetch(self.memory.beliefs());
        self.ties.prefetch();
        self.conversation.as_deref().into_iter().for_each(prefetch);
        self.agenda.as_deref().into_iter().for_each(prefetch);
        self.psyche.iter().for_each(|psyche| psyche.prefetch());
    }

    fn restored(&mut self, rules: &Rules) {
        self.memory.facts_mut().for_each(|fact| rules.pool.share(fact));
    }
}
