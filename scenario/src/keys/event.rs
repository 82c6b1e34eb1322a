//! The keys of an `[[event]]`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::rules::Clauses;
use super::social::Secrecy;
use super::values::{Chance, Distance, Limit, Name, Names, Span, Weight};
use super::weights::ByTag;
use super::world::Spot;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [[event]]")]
pub(crate) struct EventKeys {
    /// What the summary and the log call it.
    pub name: Option<Name>,
    /// What people say of it.
    pub text: Option<String>,
    /// What it is about, with weights: 10 is common news, 300 is rare. By default it interests everyone.
    pub tags: Option<ByTag<Weight>>,
    /// When it happens. By default, at the start.
    pub time: Option<Span>,
    /// Makes it happen again at random, with this much time between on average.
    pub every: Option<Span>,
    /// When it stops recurring.
    pub until: Option<Span>,
    /// Makes `every` hold for each so many NPCs, so that a larger town has more such events.
    pub per: Option<Limit>,
    /// Where it happens: a point, the name of a place, or "anywhere". With neither this nor `to`, it reaches one NPC at random.
    pub at: Option<Spot>,
    /// How far it can be seen, or how near an NPC must step to spring a trap.
    pub radius: Option<Distance>,
    /// How far it is heard.
    pub noise: Option<Distance>,
    /// How far it is smelt.
    pub smell: Option<Distance>,
    /// How far it is smelt by the end of `lasts`, if its smell grows or fades.
    pub last_smell: Option<Distance>,
    /// Effects on each who is near enough to touch it: once, or twice a second while it lasts.
    pub touch: Option<Clauses>,
    /// How long it stays in view, like a broken sign: a time, or "forever".
    pub lasts: Option<Span>,
    /// Makes it wait for the first NPC to step within `radius`, and reach that one alone.
    pub trap: bool,
    /// Makes its witnesses run to the nearest guardian.
    pub alarm: bool,
    /// The NPCs who learn of it, wherever they are.
    pub to: Option<Names>,
    /// How long it takes to tell. By default 4 seconds.
    pub telling: Option<Span>,
    /// Whom it is about. Those who ask after them may be told it.
    pub about: Option<Name>,
    /// The item that is at this event's place. Those who ask for it may be told.
    pub item: Option<Name>,
    /// Makes it a secret, told only to one who is at least this to the teller. True means "friend".
    pub secret: Option<Secrecy>,
    /// Makes it go straight to long-term memory.
    pub significant: bool,
    /// Makes it go there and never be forgotten.
    pub pinned: bool,
    /// Makes it a deed: the name of one of its degrees, or of the deed itself for the greatest.
    pub deed: Option<String>,
    /// The NPC or the group that did the deed. By default nobody can tell.
    pub by: Option<Name>,
    /// The NPC or the group that it was done to.
    pub against: Option<Name>,
    /// The share of a witness's range within which it misses nothing of the deed. By default half.
    pub clear: Option<Chance>,
    /// Makes it false. Those who learn of it know that, and tell it as if they had seen it.
    pub lie: bool,
}
