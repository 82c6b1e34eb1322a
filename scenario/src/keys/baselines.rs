//! The keys of the plain models that a study compares against: spreaders and generated graphs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::draw::Draw;
use super::values::{Chance, Count, Limit, Name, Names, Span};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tell {
    All,
    One,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Model {
    #[serde(alias = "SI")]
    Si,
    #[serde(alias = "SIR")]
    Sir,
    MakiThompson,
    Threshold,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Seeding {
    Random,
    Degree,
    Community,
    Communities,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [spread]")]
pub(crate) struct SpreadKeys {
    /// By default "si", in which whoever is told tells for ever; "sir"; "maki-thompson"; or "threshold".
    pub model: Option<Model>,
    /// Who knows the rumor at the start. With none of this, `share` and `count`, one agent.
    pub sources: Option<Names>,
    /// The share of all who know it at the start.
    pub share: Option<Chance>,
    /// How many know it at the start, in place of `share`.
    pub count: Option<Count>,
    /// How those are picked: at "random"; by "degree", the best connected first; at random within the largest
    /// "community"; or the best connected of each of the "communities" in turn.
    pub seeding: Seeding,
    /// The chance that a contact is told, at each tick or each row of a trace.
    pub chance: Chance,
    /// Whether a spreader may tell all its contacts of a tick, or one. By default all, but one in Maki-Thompson.
    pub tell: Option<Tell>,
    /// In SIR, the chance of recovering after each tick. By default 0.1.
    pub recovery: Option<Chance>,
    /// In SIR, the mean time until recovery, in place of `recovery`.
    pub lasts: Option<Span>,
    /// In Maki-Thompson, the chance that one stops on telling another who knew. By default 1.
    pub stifling: Option<Chance>,
    /// In the threshold model, the share of its contacts that must have the rumor. By default a quarter.
    pub threshold: Option<Draw<Chance>>,
}

impl Default for SpreadKeys {
    fn default() -> Self {
        let (sources, share, count, tell, recovery, lasts, stifling, threshold) = Default::default();
        let (model, seeding, chance) = (None, Seeding::Random, Chance(1.0));
        Self { model, sources, share, count, seeding, chance, tell, recovery, lasts, stifling, threshold }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Topology {
    Random,
    SmallWorld,
    ScaleFree,
    Blocks,
    WellMixed,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Gives {
    Contacts,
    Ties,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [graph]; a graph's file goes in `space.graph`")]
pub(crate) struct GraphKeys {
    /// "random", "small-world", "scale-free", "blocks", or "well-mixed", which draws contacts anew at each tick.
    pub model: Topology,
    /// The mean number of neighbours. It is even in a small world and a scale-free graph.
    pub degree: Limit,
    /// In a small world, the chance that an edge of the ring is moved.
    pub rewire: Chance,
    /// How many blocks there are. Each agent is dealt to one, which is its trait `block`.
    pub blocks: Limit,
    /// A trait whose values are the blocks, in place of `blocks`.
    pub by: Option<Name>,
    /// The share of edges that join two blocks.
    pub mixing: Chance,
    /// Whether its edges are lasting "contacts", in place of movement, or the "ties" that NPCs start with.
    pub gives: Gives,
}

impl Default for GraphKeys {
    fn default() -> Self {
        Self {
            model: Topology::Random,
            degree: Limit(6),
            rewire: Chance(0.1),
            blocks: Limit(4),
            by: None,
            mixing: Chance(0.1),
            gives: Gives::Contacts,
        }
    }
}
