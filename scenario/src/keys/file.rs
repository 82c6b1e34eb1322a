//! The top level of a scenario, and its tables of rules.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::Plan;

use super::baselines::{GraphKeys, SpreadKeys};
use super::conduct::{ActionKeys, BodiesKeys, CueKeys, GoalKeys, GoalsKeys};
use super::event::EventKeys;
use super::faults::{ChecksKeys, FaultKeys, FaultsKeys};
use super::game::GameKeys;
use super::rules::{
    Clauses, Parameter, PersonalityKeys, RelationshipKeys, ReputationKeys, StatusKeys, Texts, TriggerKeys,
};
use super::rules::{
    DeedKeys, ExchangeKeys, ExchangesKeys, GossipKeys, HearsayKeys, ItemKeys, NetworkKeys, NormKeys,
};
use super::social::{
    HangoutsKeys, JunctionKeys, LineKeys, SheetsKeys, TiesKeys, TopicKeys, TopicsKeys, TraitKeys,
};
use super::study::{ChangeKeys, MeasureKeys, RecordKeys};
use super::values::{Amount, Count, Distance, Extent, Few, Hour, Limit, Names, Pair, Seed, Span, Weight};
use super::world::{DoorKeys, MapKeys, ObjectKeys, PastKeys, PlaceKeys, SensesKeys};
use crate::society::Preset;

/// The version of the scenario format that this release writes.
pub(crate) const FORMAT: i64 = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct File {
    /// The version of the scenario format.
    pub format: i64,
    /// Other scenario files or built-ins, over which this one is laid. "standard" is the library of rules.
    #[serde(skip_serializing)]
    pub include: Option<Texts>,
    /// What runs are called. By default, the name of the file.
    pub name: Option<String>,
    /// The seed of every chance.
    pub seed: Seed,
    /// How much simulated time a run covers. By default 10 minutes, or the whole of a trace.
    pub duration: Option<Span>,
    /// The length of a tick. A letter takes one.
    pub tick: Span,
    /// Scales the generated populations to this many agents in all, and the space to the same density.
    pub npcs: Option<Count>,
    /// How many letters may wait for one agent. More are dropped, and counted.
    pub mailbox: Limit,
    /// Which mechanisms are on, where their own switches do not say: "none", "news" (Saldanha),
    /// "gossip" (with Perrie and Li), or "all" (with what makes communities).
    pub preset: Preset,
    /// A trait by which the summary breaks down conversations, topics and ties, and measures the
    /// communities of friends.
    pub compare: Option<String>,
    /// The length of a day.
    pub day_length: Span,
    /// The hour of the day at which a run starts.
    pub starts_at: Hour,
    /// Where contacts come from.
    pub space: SpaceKeys,
    /// How NPCs remember.
    pub memory: MemoryKeys,
    /// How NPCs converse.
    pub talk: TalkKeys,
    /// How news is seen and passed on.
    pub news: NewsKeys,
    /// Makes the agents plain spreaders of one fact, `rumor`.
    pub spread: Option<SpreadKeys>,
    /// Generates a graph of all the agents, for their contacts or their first ties.
    pub graph: Option<GraphKeys>,
    /// What a run samples, and how often.
    pub record: RecordKeys,
    /// A figure of your own for the series and for sweeps: [measure.hungry].
    #[serde(skip_serializing)]
    pub measure: IndexMap<String, MeasureKeys>,
    /// Conditions on the series, of which any one ends the run early.
    #[serde(skip_serializing)]
    pub stop: Clauses,
    /// Conditions on the series, all of which must hold throughout, or the run fails.
    #[serde(skip_serializing)]
    pub invariant: Clauses,
    /// Whether a run checks its own invariants, and how often.
    pub checks: ChecksKeys,
    /// What goes wrong with letters.
    pub faults: FaultsKeys,
    /// Something that goes wrong with agents: [fault.stall].
    #[serde(skip_serializing)]
    pub fault: IndexMap<String, FaultKeys>,
    /// Something that is done to the world from outside, part-way through.
    #[serde(skip_serializing)]
    pub change: Vec<ChangeKeys>,
    /// Something that happens, and becomes news.
    #[serde(skip_serializing)]
    pub event: Vec<EventKeys>,
    /// How ties form and fade, and those that NPCs start with.
    pub ties: TiesKeys,
    /// How NPCs talk of topics.
    pub topics: TopicsKeys,
    /// When and how NPCs gather.
    pub hangouts: HangoutsKeys,
    /// A writer's spreadsheets.
    pub sheets: SheetsKeys,
    /// The traits that NPCs can see in one another, each in a table of its own: [traits.gender].
    #[serde(skip_serializing)]
    pub traits: BTreeMap<String, TraitKeys>,
    /// Something to have an opinion of. With none, NPCs have everyday ones.
    #[serde(skip_serializing)]
    pub topic: Vec<TopicKeys>,
    /// A named place.
    #[serde(skip_serializing)]
    pub place: Vec<PlaceKeys>,
    /// A point at which those who walk the streets may turn.
    #[serde(skip_serializing)]
    pub junction: Vec<JunctionKeys>,
    /// A line of dialogue. It takes the place of the default lines that have the same `when`.
    #[serde(skip_serializing)]
    pub line: Vec<LineKeys>,
    /// The NPCs who give the reasons for each of their choices. That changes nothing in the run.
    pub explain: Option<Names>,
    /// How exchanges go, and how much an NPC keeps of them.
    pub exchanges: ExchangesKeys,
    /// How deeds move reputations.
    pub reputation: ReputationKeys,
    /// How tellings are weighed, overheard and changed.
    pub hearsay: HearsayKeys,
    /// Rules that take the place of an NPC's own choices.
    #[serde(skip_serializing)]
    pub gossip: GossipKeys,
    /// Numbers, times and truths that rules can name.
    #[serde(skip_serializing)]
    pub parameters: IndexMap<String, Parameter>,
    /// A fixed trait that every NPC has a value of: [personality.brave].
    #[serde(skip_serializing)]
    pub personality: IndexMap<String, PersonalityKeys>,
    /// An emotion, a need or any other number that changes: [status.hunger].
    #[serde(skip_serializing)]
    pub status: IndexMap<String, StatusKeys>,
    /// A lasting attitude toward others, from -100 to 100: [network.respect].
    #[serde(skip_serializing)]
    pub network: IndexMap<String, NetworkKeys>,
    /// Something that two have both agreed to: [relationship.dating].
    #[serde(skip_serializing)]
    pub relationship: IndexMap<String, RelationshipKeys>,
    /// Something that NPCs own, give and trade: [item.coins].
    #[serde(skip_serializing)]
    pub item: IndexMap<String, ItemKeys>,
    /// Something that one can do to another, and that moves reputations: [deed.theft].
    #[serde(skip_serializing)]
    pub deed: IndexMap<String, DeedKeys>,
    /// A social exchange: [exchange.compliment].
    #[serde(skip_serializing)]
    pub exchange: IndexMap<String, ExchangeKeys>,
    /// Influence rules that bear on many exchanges: [norm.envy].
    #[serde(skip_serializing)]
    pub norm: IndexMap<String, NormKeys>,
    /// Effects that follow from something: [trigger.pity].
    #[serde(skip_serializing)]
    pub trigger: IndexMap<String, TriggerKeys>,
    /// A further map, which doors join to the others: [map.cellar].
    pub map: IndexMap<String, MapKeys>,
    /// A way between two cells, on one map or two.
    #[serde(skip_serializing)]
    pub door: Vec<DoorKeys>,
    /// Something that NPCs take turns to use.
    #[serde(skip_serializing)]
    pub object: Vec<ObjectKeys>,
    /// How NPCs see and hear.
    pub senses: SensesKeys,
    /// What generated NPCs bring from before the run.
    pub past: PastKeys,
    /// How NPCs go about their goals.
    pub goals: GoalsKeys,
    /// What becomes of the dead.
    pub bodies: BodiesKeys,
    /// Something that an NPC may want, with its plans: [goal.sleep].
    #[serde(skip_serializing)]
    pub goal: IndexMap<String, GoalKeys>,
    /// Something that takes time to do, alone or to someone: [action.strike].
    #[serde(skip_serializing)]
    pub action: IndexMap<String, ActionKeys>,
    /// An animation for an engine to play: [cue.walk].
    #[serde(skip_serializing)]
    pub cue: IndexMap<String, CueKeys>,
    /// Who a player is, and how the game is won or lost.
    #[serde(skip_serializing)]
    pub game: GameKeys,
}

impl Default for File {
    fn default() -> Self {
        Self {
            format: FORMAT,
            name: None,
            seed: Seed(1),
            duration: None,
            tick: Span(Duration::from_millis(100)),
            npcs: None,
            mailbox: Limit(Plan::MAILBOX),
            space: SpaceKeys::default(),
            memory: MemoryKeys::default(),
            talk: TalkKeys::default(),
            news: NewsKeys::default(),
            spread: None,
            graph: None,
            record: RecordKeys::default(),
            measure: IndexMap::new(),
            stop: Clauses::default(),
            invariant: Clauses::default(),
            checks: ChecksKeys::default(),
            faults: FaultsKeys::default(),
            fault: IndexMap::new(),
            change: Vec::new(),
            event: Vec::new(),
            preset: Preset::All,
            compare: None,
            day_length: Span::seconds(86_400),
            ties: TiesKeys::default(),
            topics: TopicsKeys::default(),
            hangouts: HangoutsKeys::default(),
            sheets: SheetsKeys::default(),
            traits: BTreeMap::new(),
            topic: Vec::new(),
            place: Vec::new(),
            junction: Vec::new(),
            line: Vec::new(),
            include: None,
            explain: None,
            exchanges: ExchangesKeys::default(),
            reputation: ReputationKeys::default(),
            hearsay: HearsayKeys::default(),
            gossip: GossipKeys::default(),
            parameters: IndexMap::new(),
            personality: IndexMap::new(),
            status: IndexMap::new(),
            network: IndexMap::new(),
            relationship: IndexMap::new(),
            item: IndexMap::new(),
            deed: IndexMap::new(),
            exchange: IndexMap::new(),
            norm: IndexMap::new(),
            trigger: IndexMap::new(),
            starts_at: Hour(0.0),
            map: IndexMap::new(),
            door: Vec::new(),
            object: Vec::new(),
            senses: SensesKeys::default(),
            past: PastKeys::default(),
            goals: GoalsKeys::default(),
            bodies: BodiesKeys::default(),
            game: GameKeys::default(),
            goal: IndexMap::new(),
            action: IndexMap::new(),
            cue: IndexMap::new(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [space]")]
pub(crate) struct SpaceKeys {
    /// Width and height. By default 25 square units for each agent, and room for every point named.
    pub size: Option<Pair<Extent>>,
    /// A map file whose walls and size the space has: Tiled's .tmx or JSON, or Moving AI's.
    pub map: Option<String>,
    /// A map as text: # is a wall, . is open, and a letter or digit names its patch.
    pub grid: Option<String>,
    /// The layer of the map that has the walls. By default one named "collision" or "collisions".
    pub collision: Option<String>,
    /// Repeats the map, with its places and objects, once for each so many agents.
    pub district: Option<Limit>,
    /// Whether the space is a torus.
    pub wrap: bool,
    /// Bodies this near each other are in contact.
    pub contact_radius: Distance,
    /// The most bodies that one notices in a tick. In a thicker crowd it notices a fair sample. By default 32, or
    /// all of them where spreaders tell all.
    pub crowd: Option<Limit>,
    /// Lays a grid of streets this far apart, for those whose movement is "junctions".
    pub streets: Option<Extent>,
    /// A graph whose edges are lasting contacts, in place of movement: an edge list, CSV, GML or GraphML.
    pub graph: Option<String>,
    /// A file of recorded contacts, with rows of time, person, person, to use in place of movement.
    pub contacts: Option<String>,
    /// What the columns of that file are, if its header does not say: "time", "i" and "j" in any order.
    pub columns: Option<Vec<String>>,
    /// What 1 means in the time column of that file.
    pub time_unit: Span,
    /// How long each recorded contact lasts.
    pub interval: Span,
    /// Deals the times of the recorded contacts out again at random. Who meets whom and how often stays.
    pub shuffle: bool,
}

impl Default for SpaceKeys {
    fn default() -> Self {
        Self {
            size: None,
            map: None,
            grid: None,
            collision: None,
            district: None,
            wrap: false,
            contact_radius: Distance(2.56),
            crowd: None,
            streets: None,
            graph: None,
            contacts: None,
            columns: None,
            time_unit: Span::seconds(1),
            interval: Span::seconds(20),
            shuffle: false,
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Lasts {
    Minutes,
    Days,
    Months,
}

impl Lasts {
    /// The time in which a friendship that is left alone fades by a factor of e.
    pub fn tie_fade(self) -> Span {
        Span::seconds(match self {
            Self::Minutes => 3 * 3600,
            Self::Days => 30 * 24 * 3600,
            Self::Months => 365 * 24 * 3600,
        })
    }

    /// Untold news dies after 9.2 of these: 5 minutes, 2.3 days or 64 days.
    pub fn fade(self) -> Span {
        Span::seconds(match self {
            Self::Minutes => 32,
            Self::Days => 6 * 3600,
            Self::Months => 7 * 24 * 3600,
        })
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [memory]")]
pub(crate) struct MemoryKeys {
    /// How many short-term beliefs an NPC has room for.
    pub size: Few,
    /// The time scale of untold news and of ties. By default minutes, or days on a trace.
    pub lasts: Option<Lasts>,
    /// The time in which freshness falls by a factor of e, or "never". It overrides `lasts`.
    pub fade: Option<Span>,
    /// Whether beliefs pass into long-term memory.
    pub long_term: Option<bool>,
    /// How many beliefs that holds.
    pub long_size: Few,
    /// A belief's strength starts at 1 and doubles with each repetition. At this strength it passes.
    pub threshold: Weight,
}

impl Default for MemoryKeys {
    fn default() -> Self {
        Self {
            size: Few(8),
            lasts: None,
            fade: None,
            long_term: None,
            long_size: Few(32),
            threshold: Weight(8.0),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [talk]")]
pub(crate) struct TalkKeys {
    /// Willingness regained in a second of silence, at a trait of 1.
    pub refill: Weight,
    /// Willingness lost in a second of telling or listening.
    pub drain: Weight,
    /// The rest after a conversation.
    pub cooldown: Span,
    /// The longest wait for an answer.
    pub timeout: Span,
    /// How often an NPC with something to say looks again at those who stay near, or "never".
    pub again: Span,
    /// The most turns in one conversation.
    pub turns: Few,
    /// How long a turn takes that is not news.
    pub chat: Span,
    /// Whether NPCs tire of speaking and listening.
    pub willingness: Option<bool>,
    /// Whether an NPC looks another over before it speaks.
    pub observation: Option<bool>,
    /// Whether NPCs ask about people and items.
    pub questions: Option<bool>,
    /// Whether others may join a conversation.
    pub groups: Option<bool>,
    /// How many may.
    pub guests: Few,
    /// The change in a tie to a player who speaks aggressively. One who interrupts earns half of it.
    pub rudeness: Amount,
    /// The weights by which a turn is drawn from the moves that both sides accept.
    pub weights: WeightsKeys,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct WeightsKeys {
    /// The best telling, when it is new to the listener.
    pub news: Weight,
    /// The best telling, when it is not.
    pub old_news: Weight,
    /// The best telling, when it is a new account of an exchange.
    pub gossip: Weight,
    /// The exchange that the proposer most wants.
    pub exchange: Weight,
    /// A topic.
    pub topic: Weight,
    /// A question about an acquaintance.
    pub question: Weight,
    /// A word to a friend about a third person.
    pub mention: Weight,
}

impl Default for WeightsKeys {
    fn default() -> Self {
        Self {
            news: Weight(50.0),
            old_news: Weight(2.0),
            gossip: Weight(8.0),
            exchange: Weight(10.0),
            topic: Weight(10.0),
            question: Weight(0.5),
            mention: Weight(2.0),
        }
    }
}

impl Default for TalkKeys {
    fn default() -> Self {
        let (cooldown, timeout, again) = (Span::seconds(2), Span::seconds(5), Span::seconds(10));
        Self {
            refill: Weight(0.2),
            drain: Weight(0.2),
            cooldown,
            timeout,
            again,
            turns: Few(4),
            chat: Span::seconds(4),
            willingness: None,
            observation: None,
            questions: None,
            groups: None,
            guests: Few(4),
            rudeness: Amount(-10.0),
            weights: WeightsKeys::default(),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "a table, written [news]")]
pub(crate) struct NewsKeys {
    /// Whether NPCs pass on news.
    pub enabled: Option<bool>,
    /// Whether witnesses of an alarm run to a guardian.
    pub alarms: Option<bool>,
    /// Whether a secret goes only to the trusted. With false it is ordinary news.
    pub secrets: Option<bool>,
    /// The tag that interests everyone in full.
    pub common_tag: String,
    /// Whether telling what the listener already knows refreshes both copies.
    pub refresh_on_repeat: bool,
    /// How far an event is seen, when neither it nor the NPC says.
    pub sight: Distance,
    /// How far a witness of an alarm will run to a guardian.
    pub alarm_range: Distance,
    /// The multiple of its own speed at which it runs.
    pub alarm_haste: Weight,
    /// How long it tries to reach the guardian.
    pub alarm_patience: Span,
}

impl Default for NewsKeys {
    fn default() -> Self {
        Self {
            enabled: None,
            alarms: None,
            secrets: None,
            common_tag: "everyone".into(),
            refresh_on_repeat: false,
            sight: Distance(4.0),
            alarm_range: Distance(7.0),
            alarm_haste: Weight(1.6),
            alarm_patience: Span::seconds(30),
        }
    }
}
