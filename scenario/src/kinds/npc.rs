//! The NPC's keys, and its rules from the tables of a scenario.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use townsfolk_agents::{AlarmRules, Character, Counters, Fading, Interests, LongTerm, MoveWeights};
use townsfolk_agents::{Nature, Npc, Rules, Senses, Subject, Tag, TalkRules, TopicRules};
use townsfolk_runtime::Tick;

use crate::keys::rules::Clauses;
use crate::keys::social::Standing;
use crate::keys::values::{Amount, Count, Few, Name, Names};
use crate::keys::weights::ByTag;
use crate::placement::Settler;
use crate::society::Mechanism;
use crate::{Birth, Chance, Distance, Draw, Kind, NoKeys, Problem, Span, Town, Weight};

/// The longest chain of letters that an NPC waits for takes three ticks.
const SHORTEST_TIMEOUT: u32 = 4;

/// What can be said of one NPC.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct NpcKeys {
    /// Weights on tags, which are scaled to sum to 1. By default it cares equally for every tag.
    pub(crate) interests: Option<ByTag<Draw<Weight>>>,
    /// How fast it becomes willing to speak; 0 for never. By default from 0.2 to 0.8.
    assertiveness: Draw<Chance>,
    /// How fast it becomes willing to listen; 0 for never. By default from 0.2 to 0.8.
    cooperativeness: Draw<Chance>,
    /// How many beliefs it has room for, in place of `memory.size`.
    memory_size: Option<Draw<Few>>,
    /// How far it sees events. It never sees further than an event's own `radius`.
    pub(crate) sight: Option<Draw<Distance>>,
    /// Whether witnesses of an alarm run to it.
    guardian: bool,
    /// When it leaves the world for good.
    leaves: Option<Span>,
    /// The topics that it likes. With this or `dislikes` it starts with no others.
    pub(crate) likes: Option<Names>,
    /// The topics that it dislikes.
    pub(crate) dislikes: Option<Names>,
    /// Its starting ties, by name: a level from -100 to 100, or a rank such as "close friend".
    pub(crate) ties: BTreeMap<String, Standing>,
    /// People whom it asks about until it learns something.
    pub(crate) asks_about: Names,
    /// Items that it asks for until it learns where they are.
    pub(crate) wants: Names,
    /// Items that it sells, where it starts.
    pub(crate) sells: Names,
    /// The chance that it goes to a hangout on any day. By default 1.
    outings: Draw<Chance>,
    /// What others call it until they have been introduced.
    pub(crate) nickname: Option<Name>,
    /// How many of each item it starts with.
    pub(crate) has: BTreeMap<String, Draw<Count>>,
    /// Its taste for each cultural tag of an item. By default from -1 to 1.
    pub(crate) tastes: ByTag<Draw<Amount>>,
    /// Effects at its start, such as "attraction('Lydia') = 70".
    pub(crate) begins: Clauses,
}

impl Default for NpcKeys {
    fn default() -> Self {
        let (interests, memory_size, sight, guardian, leaves, likes, dislikes) = Default::default();
        let (ties, asks_about, wants, sells) = Default::default();
        Self {
            assertiveness: Draw::uniform(0.2, 0.8),
            cooperativeness: Draw::uniform(0.2, 0.8),
            outings: Draw::fixed(1.0),
            interests,
            memory_size,
            sight,
            guardian,
            leaves,
            likes,
            dislikes,
            ties,
            asks_about,
            wants,
            sells,
            nickname: None,
            has: BTreeMap::new(),
            tastes: ByTag(BTreeMap::new()),
            begins: Clauses::default(),
        }
    }
}

fn talk_rules(town: &Town) -> TalkRules {
    let (file, clock, talk) = (&town.file, town.clock, &town.file.talk);
    let (ticks, per_tick) =
        (|span: Span| span.tick(clock).0, |rate: Weight| (rate.0 * clock.tick_seconds()) as f32);
    let weight = |weight: Weight, is_on: bool| if is_on { weight.0 as f32 } else { 0.0 };
    let mentions = file.has(Mechanism::Introductions) || file.has(Mechanism::Impressions);
    TalkRules {
        refill: if file.has(Mechanism::Willingness) { per_tick(talk.refill) } else { f32::INFINITY },
        drain: per_tick(talk.drain),
        cooldown: ticks(talk.cooldown),
        timeout: ticks(talk.timeout).max(SHORTEST_TIMEOUT),
        again: if talk.again == Span::NEVER { 0 } else { ticks(talk.again).max(1) as u16 },
        turns: talk.turns.0,
        chat: ticks(talk.chat),
        guests: if file.has(Mechanism::Groups) { talk.guests.0.into() } else { 0 },
        rudeness: talk.rudeness.0 as f32,
        weights: MoveWeights {
            news: weight(talk.weights.news, file.has(Mechanism::News)),
            old_news: weight(talk.weights.old_news, file.has(Mechanism::News)),
            gossip: weight(talk.weights.gossip, file.has(Mechanism::News)),
            exchange: weight(
                talk.weights.exchange,
                file.has(Mechanism::Exchanges) && !file.exchange.is_empty(),
            ),
            topic: weight(talk.weights.topic, file.has(Mechanism::Topics)),
            question: weight(talk.weights.question, file.has(Mechanism::Questions)),
            mention: weight(talk.weights.mention, mentions),
        },
    }
}

pub(crate) fn senses(town: &Town) -> Senses {
    let senses = &town.file.senses;
    let [night, muffle, wakes] = [senses.night, senses.muffle, senses.wakes].map(|share| share.0 as f32);
    let cone = libm::cos(senses.field_of_view.0.to_radians() / 2.0) as f32;
    Senses { cone, night, daylight: senses.daylight.get().map(|hour| hour as f32), muffle, wakes }
}

impl Kind for Npc {
    type Keys = NpcKeys;
    type Settings = NoKeys;

    fn rules(_: NoKeys, town: &Town) -> Result<Rules, Problem> {
        let (file, society, news) = (&town.file, &town.society, &town.file.news);
        let (range, haste) = (news.alarm_range.0 as f32, news.alarm_haste.0 as f32);
        let long_term =
            LongTerm { size: file.memory.long_size.0.into(), threshold: file.memory.threshold.0 as f32 };
        let adoption = if file.has(Mechanism::Adoption) { file.topics.adopt_chance.0 as f32 } else { 0.0 };
        let mut rules = Rules::thesis(town.clock);
        rules.fading = Fading::new(town.fade().in_ticks(town.clock));
        rules.long_term = file.has(Mechanism::LongTerm).then_some(long_term);
        rules.refresh_on_repeat = news.refresh_on_repeat;
        rules.talk = talk_rules(town);
        rules.alarm = AlarmRules { range, haste, patience: news.alarm_patience.tick(town.clock).0 };
        rules.observation = file.has(Mechanism::Observation).then(|| society.visible.observation.clone());
        rules.topics = TopicRules { topics: society.topics.rules(), adoption };
        rules.ties = town.tie_rules();
        rules.starting_ties = society.starting_ties.clone();
        rules.senses = senses(town);
        rules.chart(town.ground.atlas.clone());
        rules.hangouts = society.places.rules(town);
        rules.events = town.events.iter().map(|event| Counters::new(&event.name)).collect();
        rules.hearsay = crate::rulebook::hearsay(file);
        (rules.book, rules.explained) = (town.book.clone(), town.explained.clone());
        Ok(rules)
    }

    fn create(keys: &NpcKeys, rules: &Rules, birth: &mut Birth<'_>) -> Self {
        let (town, society, rng) = (birth.town, &birth.town.society, &mut *birth.rng);
        let interests = match &keys.interests {
            Some(ByTag(tags)) => {
                Interests::new(tags.iter().map(|(tag, weight)| (Tag::new(tag), weight.draw(rng) as f32)))
            }
            None => Interests::even(town.tags),
        };
        let people =
            keys.asks_about.0.iter().filter_map(|name| town.roster.find(&name.0).ok()).map(Subject::Person);
        let has_topics = town.file.has(Mechanism::Topics);
        let group = town.roster.group(birth.id).expect("every founder is in a group");
        let (person, settler) = (&group.profile.person, Settler::new(group, birth.id, town));
        let (old_ties, memories) = town.past.of(birth.id, town, rng);
        let character = Character {
            old_ties,
            memories,
            interests,
            assertiveness: keys.assertiveness.draw(rng) as f32,
            cooperativeness: keys.cooperativeness.draw(rng) as f32,
            memory: keys
                .memory_size
                .as_ref()
                .map_or(town.file.memory.size.0, |size| size.draw(rng).round() as u8),
            sight: keys.sight.as_ref().map(|sight| sight.draw(rng) as f32),
            guardian: keys.guardian,
            leaves: keys.leaves.map_or(Tick::NEVER, |leaves| leaves.tick(town.clock)),
            routine: (birth.body.gait.clone(), birth.body.speed),
            at: birth.body.at,
            home: settler.home(person, rng).unwrap_or(birth.body.at),
            work: settler.work(person, rng),
            outings: keys.outings.draw(rng) as f32,
            appearance: town.appearance(birth.id),
            stances: if has_topics {
                society.topics.stances(keys, birth.id, &town.roster, rng)
            } else {
                Vec::new()
            },
            wants: keys
                .wants
                .0
                .iter()
                .map(|item| Subject::Item(society.item(&item.0)))
                .chain(people)
                .collect(),
            sells: keys.sells.0.iter().map(|item| society.item(&item.0)).collect(),
            nature: if town.book.is_on() {
                town.natures.of(birth.id, keys, town, rng)
            } else {
                Nature::default()
            },
        };
        Self::new(birth.id, character, rules)
    }
}
