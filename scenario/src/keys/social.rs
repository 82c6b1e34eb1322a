//! The keys of ties, topics, traits, places and lines.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;
use townsfolk_agents::{Rank, TopicKind};

use super::key_type;
use super::values::{
    Chance, Count, Distance, Few, Level, Name, Names, Pair, Place, Span, Weight, as_key, refusal,
};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TiesKeys {
    /// Whether NPCs form ties.
    pub enabled: Option<bool>,
    /// The most ties that an NPC keeps. The weakest goes first.
    pub size: Few,
    /// The change in a tie when two agree.
    pub agree: Level,
    /// The change when they disagree.
    pub disagree: Level,
    /// The levels at which friend, close friend and best friend begin.
    pub friend_levels: [Level; 3],
    /// The levels at which unliked, enemy and arch enemy begin.
    pub enemy_levels: [Level; 3],
    /// Whether ranks have quotas.
    pub quotas: Option<bool>,
    /// How many may be at least a friend, at least a close friend, and a best friend.
    pub friend_quotas: [Count; 3],
    /// How many may be at least unliked, at least an enemy, and an arch enemy.
    pub enemy_quotas: [Count; 3],
    /// Whether NPCs refuse those they dislike.
    pub refuse: Option<bool>,
    /// The chance of refusing one who is unliked, an enemy and an arch enemy.
    pub refusal: [Chance; 3],
    /// Whether NPCs prefer friends who are present, and go where friends were last seen.
    pub seek_friends: Option<bool>,
    /// How strongly they do: it multiplies the ties by which they choose both.
    pub seeking: Weight,
    /// Whether friends introduce their friends.
    pub introductions: Option<bool>,
    /// The level at which a tie starts after an introduction.
    pub introduction_level: Level,
    /// Whether what a friend says of someone moves the listener's tie to them.
    pub impressions: Option<bool>,
    /// How far of the way to the friend's own level it moves.
    pub impression_share: Chance,
    /// Whether ties fade.
    pub fading: Option<bool>,
    /// The time in which a friendship fades by a factor of e. By default it follows `memory.lasts`.
    pub fade: Option<Span>,
    /// The same for a grudge. By default five times `fade`.
    pub grudge_fade: Option<Span>,
    /// A graph of starting ties: an edge list, CSV, GML or GraphML.
    pub file: Option<String>,
    /// Whether an edge of that graph is a tie one way only. By default as the file says, or else false.
    pub directed: Option<bool>,
    /// The level of an edge that has no `level` of its own.
    pub level: Level,
}

impl Default for TiesKeys {
    fn default() -> Self {
        Self {
            enabled: None,
            size: Few(48),
            agree: Level(4.0),
            disagree: Level(-5.0),
            friend_levels: [20.0, 50.0, 80.0].map(Level),
            enemy_levels: [-20.0, -50.0, -80.0].map(Level),
            quotas: None,
            friend_quotas: [15, 5, 1].map(Count),
            enemy_quotas: [10, 3, 1].map(Count),
            refuse: None,
            refusal: [0.8, 1.0, 1.0].map(Chance),
            seek_friends: None,
            seeking: Weight(1.0),
            introductions: None,
            introduction_level: Level(8.0),
            impressions: None,
            impression_share: Chance(0.1),
            fading: None,
            fade: None,
            grudge_fade: None,
            file: None,
            directed: None,
            level: Level(30.0),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TopicsKeys {
    /// Whether NPCs talk of topics.
    pub enabled: Option<bool>,
    /// Whether an NPC may take up a friend's opinion.
    pub adopt: Option<bool>,
    /// The chance that it does, each time that a friend gives another opinion than its own.
    pub adopt_chance: Chance,
}

impl Default for TopicsKeys {
    fn default() -> Self {
        Self { enabled: None, adopt: None, adopt_chance: Chance(0.05) }
    }
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum KindOfTopic {
    Occupation,
    Activity,
    #[default]
    Interest,
    Belief,
    Inventory,
}

impl From<KindOfTopic> for TopicKind {
    fn from(kind: KindOfTopic) -> Self {
        [Self::Occupation, Self::Activity, Self::Interest, Self::Belief, Self::Inventory][kind as usize]
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct TopicKeys {
    /// What NPCs' `likes` and `dislikes` call it.
    pub name: Name,
    /// What it is about.
    #[serde(default)]
    pub kind: KindOfTopic,
    /// What people call it, if that is not its name.
    pub text: Option<String>,
    /// The share of NPCs who know it, among those with no `likes` or `dislikes`. By default all.
    pub known: Option<Chance>,
    /// The share of those who like it: a number, or one for each value of a trait, as in
    /// { camp = { red = 0.9, blue = 0.1 } }. By default half.
    pub liked: Option<Liked>,
}

#[derive(Clone)]
pub(crate) enum Liked {
    ByAll(f64),
    ByTrait(String, BTreeMap<String, f64>),
}

impl TryFrom<Value> for Liked {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let Some(table) = value.as_table() else {
            return Chance::try_from(value).map(|chance| Self::ByAll(chance.0));
        };
        let (Some((name, Value::Table(shares))), 1) = (table.iter().next(), table.len()) else {
            return Err(refusal(
                &value,
                "one trait with a share for each value, as in { camp = { red = 0.9, blue = 0.1 } }",
            ));
        };
        let share = |(value, share): (&String, &Value)| {
            Ok((value.to_lowercase(), Chance::try_from(share.clone())?.0))
        };
        Ok(Self::ByTrait(name.clone(), shares.iter().map(share).collect::<Result<_, String>>()?))
    }
}

key_type!(Liked, |_| { "type": ["number", "object"] });

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct TraitKeys {
    /// The values that it can have. Gender, age, class and extraversion have the paper's by default.
    pub values: Option<Names>,
    /// The chance that one NPC cares to speak to another: a row for each value of the observer's,
    /// with a number for each value of the other's. Gender has the paper's by default.
    pub matrix: Option<Vec<Vec<Chance>>>,
    /// In place of a matrix, the chance between unlike values. Like ones always pass.
    pub unlike: Option<Chance>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct HangoutsKeys {
    /// Whether NPCs go to hangouts.
    pub enabled: Option<bool>,
    /// Spreads one hangout for each so many agents over the space, beside those in [[place]].
    pub per: Option<super::values::Limit>,
    /// The radius of a hangout.
    pub radius: Distance,
    /// When NPCs set out and when they go home, as shares of `day_length`.
    pub hours: Pair<Chance>,
    /// How often an NPC moves to another spot in its hangout.
    pub mingle: Span,
    /// Among how many of the hangouts nearest to its home an NPC chooses.
    pub choices: Few,
    /// How strongly friends draw it: a hangout weighs 1 plus the square of this times the ties last seen there.
    pub pull: Weight,
}

impl Default for HangoutsKeys {
    fn default() -> Self {
        let (hours, mingle) = (Pair([Chance(0.7), Chance(0.95)]), Span::seconds(30));
        Self {
            enabled: None,
            per: None,
            radius: Distance(4.0),
            hours,
            mingle,
            choices: Few(12),
            pull: Weight(0.2),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Way {
    Up,
    Right,
    Down,
    Left,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct JunctionKeys {
    /// Where it is.
    pub at: Place,
    /// The ways that may be taken from it. Up is toward y = 0. By default all that lead to another.
    pub ways: Option<Vec<Way>>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct LineKeys {
    /// What the transcript calls it, so that a game can translate or voice it.
    pub id: Name,
    /// What the line does, such as "greet" or "agree". `lines` lists them all.
    pub when: String,
    /// The words, with slots such as {listener}.
    pub text: String,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SheetsKeys {
    /// A table whose rows are further [[event]] entries.
    pub facts: Option<String>,
    /// A table whose rows are further [[topic]] entries.
    pub topics: Option<String>,
    /// A table whose rows are further [[line]] entries.
    pub lines: Option<String>,
}

/// The rank of a name such as "close friend".
fn rank(value: &Value) -> Option<Rank> {
    let name = as_key(value.as_str()?);
    Rank::NAMED.into_iter().find(|named| named.1 == name).map(|named| named.0)
}

/// A starting tie.
#[derive(Clone, Copy)]
pub(crate) enum Standing {
    Level(f64),
    Rank(Rank),
}

impl TryFrom<Value> for Standing {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match rank(&value).filter(|&rank| rank != Rank::Stranger) {
            Some(rank) => Ok(Self::Rank(rank)),
            None => Level::try_from(value)
                .map(|level| Self::Level(level.0))
                .map_err(|error| error + ", or a rank such as \"friend\""),
        }
    }
}

key_type!(Standing, |_| { "type": ["number", "string"] });

/// The least that a listener must be to be told, if anything.
#[derive(Clone, Copy)]
pub(crate) struct Secrecy(pub Option<Rank>);

impl TryFrom<Value> for Secrecy {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let least = rank(&value).filter(|&rank| rank >= Rank::Acquaintance).map(Some);
        let expected = "true, \"acquaintance\", \"friend\", \"close friend\" or \"best friend\"";
        least
            .or(value.as_bool().map(|is_secret| is_secret.then_some(Rank::Friend)))
            .map(Self)
            .ok_or_else(|| refusal(&value, expected))
    }
}

key_type!(Secrecy, |_| { "type": ["boolean", "string"] });
