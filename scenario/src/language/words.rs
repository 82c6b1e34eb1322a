//! The names that the language has of itself, and where each may be used.

use townsfolk_agents::rulebook::{Given, Role};

/// What is at hand where a rule stands, as a set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Scene(u16);

impl Scene {
    pub const ALONE: Self = Self(0);
    pub const THEM: Self = Self(1);
    pub const THIRD: Self = Self(1 << 1);
    pub const THING: Self = Self(1 << 2);
    pub const FACT: Self = Self(1 << 3);
    pub const APPRAISAL: Self = Self(1 << 4);
    pub const USUAL: Self = Self(1 << 5);
    pub const BELIEVING: Self = Self(1 << 6);
    pub const TOPIC: Self = Self(1 << 7);
    pub const PLACE: Self = Self(1 << 8);
    pub const EXCHANGE: Self = Self(1 << 9);
    pub(super) const SEARCH: Self = Self(1 << 10);
    pub const PLAN: Self = Self(1 << 11);
    /// All that goes with a fact.
    pub const ABOUT_A_FACT: Self = Self::FACT.and(Self::THIRD).and(Self::THING);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The rules that have this at hand.
    pub(super) fn rules(self) -> &'static str {
        match self {
            Self::THEM => {
                "rules about two who face each other; name a person in quotes, or use `any(...)` with `someone`"
            }
            Self::THIRD => "rules about a fact, and an exchange that has a `third` (but not its `when`)",
            Self::THING => {
                "rules about a fact, and an exchange that has a `thing` (but not its `when` or `third`)"
            }
            Self::FACT => {
                "rules about a fact: a trigger or a goal with `on`, and `tell`, `believe`, `deny` and `care`"
            }
            Self::APPRAISAL => "a trigger with `on`",
            Self::USUAL => "the rules of [gossip]",
            Self::BELIEVING => "`gossip.believe`",
            Self::TOPIC => "`gossip.tie`",
            Self::PLACE => "`gossip.go`",
            Self::PLAN => "goals, plans and actions",
            Self::EXCHANGE => "exchanges and norms",
            _ => "the inside of `any`, `count`, `sum` and `most`",
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Word {
    Constant(bool),
    Person(Role),
    Number(Given),
    Truth(Given),
    Usual,
    Seen,
    Time,
    Hour,
    Light,
    Climate(usize),
    Fact,
    Outcome,
    Place,
    Thing,
}

pub(super) const WORDS: [(&str, Scene, Word); 43] = [
    ("true", Scene::ALONE, Word::Constant(true)),
    ("false", Scene::ALONE, Word::Constant(false)),
    ("time", Scene::ALONE, Word::Time),
    ("hour", Scene::ALONE, Word::Hour),
    ("me", Scene::ALONE, Word::Person(Role::Me)),
    ("them", Scene::THEM, Word::Person(Role::Them)),
    ("third", Scene::THIRD, Word::Person(Role::Third)),
    ("someone", Scene::SEARCH, Word::Person(Role::Someone)),
    ("thing", Scene::THING, Word::Thing),
    ("subject", Scene::FACT, Word::Person(Role::Subject)),
    ("object", Scene::FACT, Word::Person(Role::Object)),
    ("fact", Scene::FACT, Word::Fact),
    ("outcome", Scene::FACT, Word::Outcome),
    ("appeal", Scene::FACT, Word::Number(Given::Appeal)),
    ("freshness", Scene::FACT, Word::Number(Given::Freshness)),
    ("hops", Scene::FACT, Word::Number(Given::Hops)),
    ("support", Scene::FACT, Word::Number(Given::Support)),
    ("harm", Scene::FACT, Word::Number(Given::Harm)),
    ("seen", Scene::FACT, Word::Seen),
    ("denial", Scene::FACT, Word::Truth(Given::Denial)),
    ("took_part", Scene::FACT, Word::Truth(Given::TookPart)),
    ("blame", Scene::APPRAISAL, Word::Number(Given::Blame)),
    ("care", Scene::APPRAISAL, Word::Number(Given::Care)),
    ("usual", Scene::USUAL, Word::Usual),
    ("tellers", Scene::BELIEVING, Word::Number(Given::Tellers)),
    ("agrees", Scene::TOPIC, Word::Truth(Given::Agrees)),
    ("place", Scene::PLACE, Word::Place),
    ("distance", Scene::PLACE, Word::Number(Given::Distance)),
    ("friends_there", Scene::PLACE, Word::Number(Given::Company)),
    ("repeats", Scene::EXCHANGE, Word::Number(Given::Repeats)),
    ("rebuffs", Scene::EXCHANGE, Word::Number(Given::Rebuffs)),
    ("shrugs", Scene::EXCHANGE, Word::Number(Given::Shrugs)),
    ("lull", Scene::EXCHANGE, Word::Number(Given::Lull)),
    ("light", Scene::ALONE, Word::Light),
    ("temperature", Scene::ALONE, Word::Climate(0)),
    ("humidity", Scene::ALONE, Word::Climate(1)),
    ("altitude", Scene::ALONE, Word::Climate(2)),
    ("guardian", Scene::ALONE, Word::Truth(Given::Guardian)),
    ("player", Scene::ALONE, Word::Truth(Given::Player)),
    ("won", Scene::PLAN, Word::Truth(Given::Won)),
    ("slain", Scene::PLAN, Word::Truth(Given::Slain)),
    ("hidden", Scene::PLAN, Word::Truth(Given::Hidden)),
    ("power", Scene::PLAN, Word::Number(Given::Power)),
];

/// Each function, as it is written. An argument in square brackets may be left out.
pub(super) const FUNCTIONS: [&str; 26] = [
    "min(A, B)",
    "max(A, B)",
    "abs(A)",
    "clamp(A, LOW, HIGH)",
    "random()",
    "chance(P)",
    "any(CONDITION)",
    "count(CONDITION)",
    "sum(A)",
    "most(A)",
    "goal(NETWORK, PERSON)",
    "wish(NETWORK, PERSON)",
    "like(PERSON)",
    "hate(PERSON)",
    "reputation(PERSON)",
    "remembers(DEED, [SUBJECT], [OBJECT])",
    "since(DEED, [SUBJECT], [OBJECT])",
    "knows(EVENT)",
    "opinion(TOPIC)",
    "taste(ITEM)",
    "stock(ITEM)",
    "known(PERSON)",
    "roll(SIDES)",
    "within(PLACE)",
    "gear(ATTRIBUTE)",
    "load(ATTRIBUTE)",
];

/// Each effect that is no assignment.
pub(super) const ACTIONS: [&str; 9] = [
    "give(COUNT, ITEM, PERSON)",
    "use(COUNT, ITEM)",
    "make(COUNT, ITEM)",
    "end(RELATIONSHIP, PERSON)",
    "rest(TIME)",
    "tally(NAME)",
    "pursue(GOAL)",
    "faint(TIME)",
    "die()",
];

/// Each step of a plan that is no effect.
pub(super) const STEPS: [&str; 18] = [
    "go(PLACE)",
    "travel(PLACE)",
    "flee(DISTANCE)",
    "wait(TIME)",
    "linger(TIME)",
    "roam(TIME)",
    "visit(OBJECT)",
    "satisfy(STATUS)",
    "seek(CONDITION, DISTANCE)",
    "seek_guardian(DISTANCE)",
    "chase(PERSON, DISTANCE)",
    "tell(PERSON)",
    "expect(PERSON, DISTANCE, DEED)",
    "do(ACTION, [PERSON])",
    "hide()",
    "show()",
    "repeat()",
    "stop()",
];

/// The name of a function or an action.
pub(super) fn name_of(form: &'static str) -> &'static str {
    form.split_once('(').map_or(form, |(name, _)| name)
}
