//! The keys of goals, plans, actions and animation cues.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{Clauses, Texts};
use super::values::{Amount, Chance, Distance, Extent, Hour, Name, Names, Pair, Span};

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StateKey {
    Workaday,
    Future,
    Unforeseen,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum PlayersKey {
    Choose,
    Obey,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GoalKeys {
    /// Makes it a goal of players alone: one that they "choose", or one that is raised in them and that they must "obey".
    pub players: Option<PlayersKey>,
    /// "workaday" for the routine, "future" for an ambition that comes before it, or "unforeseen" for
    /// what a belief or an effect raises. By default workaday, or unforeseen if it has `on`.
    pub state: Option<StateKey>,
    /// The events, deeds, exchanges or intentions of which a new belief raises it.
    pub on: Option<Names>,
    /// It is not taken up unless this holds.
    pub when: Clauses,
    /// From what hour until what hour it is pursued.
    pub hours: Option<Pair<Hour>>,
    /// Weights on the NPC's own traits and statuses. Its score is their inner product.
    pub values: IndexMap<String, Amount>,
    /// Further terms of its score.
    pub urge: Clauses,
    /// How long after it is met it can be taken up again. By default at once, or never for an ambition.
    pub again: Option<Span>,
    /// The steps of its plan, if it has only one.
    pub steps: Texts,
    /// For those steps, the multiple of its own speed at which the NPC walks.
    pub haste: Option<Extent>,
    /// Its plans, if it has several: [goal.NAME.plan.NAME].
    pub plan: IndexMap<String, PlanKeys>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct PlanKeys {
    /// It is not chosen unless this holds.
    pub when: Clauses,
    /// Weights on the NPC's own traits and statuses. Its score is their inner product.
    pub values: IndexMap<String, Amount>,
    /// Further terms of its score.
    pub urge: Clauses,
    /// What the NPC does, in order.
    pub steps: Texts,
    /// The multiple of its own speed at which it walks. Above 1 it does not stop to talk.
    pub haste: Option<Extent>,
    /// How long it looks, chases or queues in one step. By default that of [goals].
    pub patience: Option<Span>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct UpshotKeys {
    /// The effects on the actor.
    pub actor: Clauses,
    /// The effects on the target.
    pub target: Clauses,
    /// The deed, or the degree of one, that this is.
    pub deed: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ActionKeys {
    /// A rule for how long it takes. By default a tick.
    pub takes: Clauses,
    /// Makes it go on to its end, whatever goal is raised.
    pub atomic: bool,
    /// Makes the NPC asleep in it.
    pub asleep: bool,
    /// The effects at its start.
    pub entry: Clauses,
    /// The effects each time that `every` has passed, and at its end.
    pub run: Clauses,
    /// The time between those. By default a second.
    pub every: Option<Span>,
    /// The effects when it ends, even if it is cut short.
    pub exit: Clauses,
    /// A rule for how near a target must be. By default 1.5.
    pub range: Option<Clauses>,
    /// The actor's roll.
    pub attempt: Clauses,
    /// The target's, which must be higher to win.
    pub against: Clauses,
    /// A number that the actor works out, which effects can name as `power`.
    pub power: Clauses,
    /// What follows if the actor wins, or finishes an action that has no target.
    pub success: UpshotKeys,
    /// What follows if the target wins.
    pub failure: UpshotKeys,
    /// The deed that it is if the target dies of it.
    pub fatal: Option<String>,
    /// How far its deed is seen. By default `news.sight`.
    pub seen_within: Option<Distance>,
    /// How far its deed is heard.
    pub noise: Option<Distance>,
    /// Its animation cue.
    pub cue: Option<Name>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct CueKeys {
    /// On each region of the body, the cue of the highest priority plays. By default 0.
    pub priority: Option<Amount>,
    /// The regions that it moves, by any names. By default all that any cue names.
    pub regions: Names,
    /// How long it takes to blend in. By default 200ms.
    pub blend: Option<Span>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct GoalsKeys {
    /// The longest time for which an NPC does not think again about its goals.
    pub review: Span,
    /// How long a goal that was given up is left alone.
    pub retry: Span,
    /// How long an NPC looks, chases or queues in one step.
    pub patience: Span,
    /// Each NPC's hours run late by a share of the day, drawn from 0 to this.
    pub stagger: Chance,
}

impl Default for GoalsKeys {
    fn default() -> Self {
        let minute = Span::seconds(60);
        Self { review: minute, retry: minute, patience: minute, stagger: Chance(0.04) }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct BodiesKeys {
    /// How long a body lies.
    pub last: Span,
    /// How far its smell has spread by then.
    pub smell: Distance,
}

impl Default for BodiesKeys {
    fn default() -> Self {
        Self { last: Span::seconds(600), smell: Distance(8.0) }
    }
}
