//! The keys that declare things for rules, and that hold rules.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use toml::Value;

use super::draw::Draw;
use super::key_type;
use super::social::Secrecy;
use super::values::{
    Amount, Chance, Count, Distance, Evidence, Few, Level, Limit, Name, Names, Pair, Span, Weight, refusal,
};
use super::weights::ByTag;

/// One rule as it was written.
#[derive(Clone)]
pub(crate) struct Clause {
    /// Its key or its index, if it is one of several.
    pub step: Option<String>,
    /// What explanations call it.
    pub words: String,
    pub text: String,
}

/// One rule, a list of rules, or a table of rules by their reasons in plain words.
#[derive(Clone, Default)]
pub(crate) struct Clauses(pub Vec<Clause>);

impl Clauses {
    fn of(text: &str) -> Self {
        Self(vec![Clause { step: None, words: text.to_owned(), text: text.to_owned() }])
    }
}

impl TryFrom<Value> for Clauses {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let clause = |step: Option<String>, words: Option<&String>, rule: &Value| {
            let text = match rule {
                Value::String(text) => text.clone(),
                Value::Integer(_) | Value::Boolean(_) => rule.to_string(),
                Value::Float(number) if number.is_finite() => number.to_string(),
                _ => {
                    return Err(refusal(
                        rule,
                        "a rule in quotes; a reason that has a dot in it needs quotes too",
                    ));
                }
            };
            Ok(Clause { step, words: words.cloned().unwrap_or_else(|| text.clone()), text })
        };
        match &value {
            Value::Array(rules) => {
                rules.iter().enumerate().map(|(at, rule)| clause(Some(at.to_string()), None, rule)).collect()
            }
            Value::Table(rules) => {
                rules.iter().map(|(words, rule)| clause(Some(words.clone()), Some(words), rule)).collect()
            }
            rule => clause(None, None, rule).map(|clause| vec![clause]),
        }
        .map(Self)
    }
}

/// As it was written, since a rule's chances go by its place.
impl Serialize for Clauses {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [Clause { step: None, text, .. }] => to.serialize_str(text),
            all if all.iter().all(|clause| clause.step.as_ref() == Some(&clause.words)) => {
                to.collect_map(all.iter().map(|clause| (&clause.words, &clause.text)))
            }
            all => to.collect_seq(all.iter().map(|clause| &clause.text)),
        }
    }
}

key_type!(Clauses, |_| { "type": ["string", "number", "boolean", "array", "object"] });

/// One text, or a list of them.
#[derive(Clone, Default)]
pub(crate) struct Texts(pub Vec<String>);

impl TryFrom<Value> for Texts {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let texts = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
        let text =
            |text: &Value| text.as_str().map(str::to_owned).ok_or_else(|| refusal(text, "text in quotes"));
        texts.iter().map(text).collect::<Result<_, _>>().map(Self)
    }
}

key_type!(Texts, |_| { "type": ["string", "array"] });

/// A number, a truth, or a time as its seconds.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub value: f32,
    pub is_truth: bool,
}

impl TryFrom<Value> for Parameter {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = match &value {
            &Value::Boolean(truth) => return Ok(Self { value: truth.into(), is_truth: true }),
            Value::String(_) => Span::try_from(value.clone()).ok().map(|span| span.0.as_secs_f64().min(1e9)),
            _ => Amount::try_from(value.clone()).ok().map(|number| number.0),
        };
        let expected =
            || refusal(&value, "a number of up to a billion, a time such as \"30s\", true or false");
        number.map(|number| Self { value: number as f32, is_truth: false }).ok_or_else(expected)
    }
}

key_type!(Parameter, |_| { "type": ["number", "boolean", "string"] });

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct PersonalityKeys {
    /// Makes it true or false, and true for this share of the NPCs who do not say.
    pub share: Option<Chance>,
    /// Makes it a number, which those who do not say draw from this.
    pub draw: Option<Draw<Amount>>,
    /// Words that stand for numbers, where NPCs give it in their `traits`.
    pub labels: IndexMap<String, Amount>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct StatusKeys {
    /// Whether it is felt toward someone, as anger is.
    pub toward: bool,
    /// Its least and its most. By default 0 and 100.
    pub range: Option<Pair<Amount>>,
    /// What it drifts to. By default 0, or the end of its range that is nearest to that.
    pub rest: Option<Amount>,
    /// What it starts at, if it is toward nobody. By default 0, or the end of its range that is nearest.
    pub start: Option<Draw<Amount>>,
    /// How long it takes to drift through its whole range. By default it does not.
    pub drift: Option<Span>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct NetworkKeys {
    /// A rule for what an NPC would like to feel toward `them`, where no effect has set that. By default 0.
    pub goal: Clauses,
    /// How long it takes to drift from 100 to 0. By default it does not.
    pub drift: Option<Span>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct RelationshipKeys {
    /// With how many one NPC can have it. By default 1.
    pub limit: Option<Few>,
    /// Those who have it from the start, as pairs of names.
    pub pairs: Vec<[Name; 2]>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ItemKeys {
    /// How many an NPC starts with, if it does not say. By default none.
    pub start: Option<Draw<Count>>,
    /// Its cultural tags, for each of which every NPC has a taste.
    pub tags: Names,
    /// Numbers of any name, such as weight, value, armor or damage, which rules read with `gear` and `load`.
    pub attributes: IndexMap<String, Amount>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct DeedKeys {
    /// Each magnitude in the past tense, with the harm that it does, as in { "shot at" = 20, killed = 80 }.
    /// A kindness is below 0.
    pub degrees: IndexMap<String, Level>,
    /// What people say of it, with the slots {subject}, {degree} and {object}.
    pub text: Option<String>,
    /// What news of it is about. By default it is common news for everyone.
    pub tags: Option<ByTag<Weight>>,
    /// Accounts that are further apart in time than this are of different deeds. By default an hour.
    pub occasion: Option<Span>,
    /// Makes it go straight to long-term memory.
    pub significant: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ExchangeKeys {
    /// What it is for, by which norms and triggers speak of it: "positive", "negative", "romantic" or any other word.
    pub intention: Option<Name>,
    /// Preconditions, which bind only the initiator.
    pub when: Clauses,
    /// Gives it a third party: the one that the initiator most wants, of those for whom this holds.
    pub third: Option<Clauses>,
    /// Makes it about one of the initiator's items: the one that it most wants, of those for which this holds.
    pub thing: Option<Clauses>,
    /// The initiator's influence rules. It begins the exchange with the highest sum, if that is above 0.
    pub desire: Clauses,
    /// The receiver's influence rules.
    pub response: Clauses,
    /// A response below the first is negative, and one above the second is positive. By default [0, 0].
    pub thresholds: Option<Pair<Amount>>,
    /// The items that the initiator hands over if it ends positively. `thing` stands for the one it is about.
    pub gives: IndexMap<String, Limit>,
    /// The items that it gets then.
    pub gets: IndexMap<String, Limit>,
    /// The relationship that begins then.
    pub starts: Option<String>,
    /// Statuses or traits that each side tells the other, for `response` and the effects to read as `them.NAME`.
    pub reveals: Names,
    /// A deed that the initiator makes up: that the third party did it to the initiator.
    pub claims: Option<String>,
    /// Makes it unseen by bystanders, and a secret as an event's `secret` does.
    pub secret: Option<Secrecy>,
    /// What it does to the receiver in the eyes of those who learn of it. A kindness is below 0.
    pub harm: Option<Level>,
    /// What news of it is about. By default it is slight news for everyone.
    pub tags: Option<ByTag<Weight>>,
    /// Makes news of it go straight to long-term memory.
    pub significant: bool,
    /// How long it takes. By default `talk.chat`.
    pub takes: Option<Span>,
    /// What people say of it, with the slots {subject}, {object}, {third} and {item}.
    pub text: Option<String>,
    /// The initiator's line, or several to choose from.
    pub says: Texts,
    /// What follows when it is taken well.
    pub positive: EndingKeys,
    /// What follows when it is taken neither well nor ill.
    pub neutral: EndingKeys,
    /// What follows when it is taken ill.
    pub negative: EndingKeys,
}

impl ExchangeKeys {
    /// Those of a text's slots that this exchange can fill.
    pub fn slots(&self, all: &[&'static str]) -> Vec<&'static str> {
        let has = |slot: &&str| match *slot {
            "third" | "person" => self.third.is_some(),
            "item" => self.thing.is_some(),
            _ => true,
        };
        all.iter().copied().filter(has).collect()
    }

    /// In the order of the verdicts.
    pub fn endings(&self) -> [&EndingKeys; 3] {
        [&self.negative, &self.neutral, &self.positive]
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct EndingKeys {
    /// The effects on the initiator.
    pub initiator: Clauses,
    /// The effects on the receiver.
    pub receiver: Clauses,
    /// The receiver's line, or several to choose from.
    pub says: Texts,
    /// In place of the exchange's own `text`.
    pub text: Option<String>,
    /// In place of the exchange's own `harm`.
    pub harm: Option<Level>,
    /// The animation that both then play, for as long as the exchange took.
    pub cue: Option<Name>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct NormKeys {
    /// The intentions or the exchanges that it bears on. By default all.
    pub on: Option<Names>,
    /// What it adds to the initiator's volition.
    pub desire: Clauses,
    /// What it adds to the receiver's.
    pub response: Clauses,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Moment {
    Start,
    Talk,
    Rest,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TriggerKeys {
    /// Fires it when the NPC comes to believe one of these events, deeds, exchanges or intentions, seen or
    /// heard. "deed" is any deed or exchange, and "anything" is any event as well.
    pub on: Option<Names>,
    /// Fires it when this status, network or relationship is changed by anything but drift.
    pub changes: Option<String>,
    /// Fires it after the NPC's "start", each "talk" or each "rest".
    pub after: Option<Moment>,
    /// Fires it at this interval.
    pub every: Option<Span>,
    /// It does nothing unless this holds.
    pub when: Clauses,
    /// Its effects.
    #[serde(rename = "do")]
    pub effects: Clauses,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GossipKeys {
    /// The weight of approaching `them`, of those who are near.
    pub approach: Option<Clauses>,
    /// What it is worth to tell a fact to `them`. At 0 or less it is not told.
    pub tell: Option<Clauses>,
    /// Whether a fact that `them` has told is believed.
    pub believe: Option<Clauses>,
    /// Whether an NPC denies a deed that it has done.
    pub deny: Option<Clauses>,
    /// The change in the tie to `them` after a topic.
    pub tie: Option<Clauses>,
    /// The weight of going to a hangout.
    pub go: Option<Clauses>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ExchangesKeys {
    /// Whether NPCs begin exchanges.
    pub enabled: Option<bool>,
    /// A rule for how long an initiator begins no other.
    pub cooldown: Clauses,
    /// How far an exchange is seen by an NPC with no `sight` of its own; none sees further.
    pub seen_within: Distance,
    /// How near the initiator walks to the receiver. By default it speaks from where it is.
    pub reach: Option<Distance>,
    /// How many feelings, goals and networks toward others an NPC keeps, beside its ties.
    pub feelings: Few,
    /// How many beliefs about what others feel for one another.
    pub tie_beliefs: Few,
}

impl Default for ExchangesKeys {
    fn default() -> Self {
        Self {
            enabled: None,
            cooldown: Clauses::of("20s"),
            seen_within: Distance(4.0),
            reach: None,
            feelings: Few(48),
            tie_beliefs: Few(16),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ReputationKeys {
    /// Whether deeds move reputations.
    pub enabled: Option<bool>,
    /// A trait whose values are groups with reputations of their own. It is visible to all.
    pub groups: Option<String>,
    /// The share of what a known individual earns that their group earns too.
    pub group_share: Chance,
    /// A rule, from -1 to 1, for how much an NPC minds what is done to the `object` of a deed.
    pub care: Clauses,
    /// How many reputations an NPC keeps.
    pub size: Few,
}

impl Default for ReputationKeys {
    fn default() -> Self {
        let care =
            Clauses::of("1 if object == me else 0.5 + (friendship(object) + reputation(object)) / 100");
        Self { enabled: None, groups: None, group_share: Chance(0.25), care, size: Few(16) }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct HearsayKeys {
    /// The weight of seeing a thing.
    pub seen: Evidence,
    /// The weight of being told it by a stranger.
    pub told: Evidence,
    /// The most trust that a witness loses by proving wrong.
    pub betrayal: Weight,
    /// Whether tellings are overheard.
    pub eavesdropping: Option<bool>,
    /// The chance that one is.
    pub eavesdrop_chance: Chance,
    /// How far it carries then.
    pub earshot: Distance,
    /// Whether accounts of deeds change in the retelling.
    pub distortion: Option<bool>,
    /// The chance that one does.
    pub distort_chance: Chance,
    /// Whether NPCs make up lies of their own, by exchanges that have `claims` and by `gossip.deny`.
    pub lies: Option<bool>,
    /// Whether a listener who knows better says so, and one who is accused denies it.
    pub corrections: Option<bool>,
    /// The chance that a witness beyond an event's `clear` misses who did it.
    pub miss_subject: Chance,
    /// The chance that such a witness sees only the mildest degree.
    pub miss_degree: Chance,
}

impl Default for HearsayKeys {
    fn default() -> Self {
        let plain = townsfolk_agents::HearsayRules::PLAIN;
        Self {
            seen: Evidence(plain.seen.into()),
            told: Evidence(plain.told.into()),
            betrayal: Weight(plain.betrayal.into()),
            eavesdropping: None,
            eavesdrop_chance: Chance(0.05),
            earshot: Distance(plain.earshot),
            distortion: None,
            distort_chance: Chance(0.02),
            lies: None,
            corrections: None,
            miss_subject: Chance(0.5),
            miss_degree: Chance(0.5),
        }
    }
}
