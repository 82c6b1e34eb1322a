//! The NPC's keys, and its rules from the tables `[memory]`, `[talk]` and `[news]`.

use schemars::JsonSchema;
use serde::Deserialize;
use townsfolk_agents::{AlarmRules, Character, Counters, Fading, Interests, Npc, Rules, Tag, TalkRules};
use townsfolk_runtime::Tick;

use crate::keys::values::Few;
use crate::keys::weights::ByTag;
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
}

impl Default for NpcKeys {
    fn default() -> Self {
        let [assertiveness, cooperativeness] = [const { Draw::uniform(0.2, 0.8) }; 2];
        Self {
            interests: None,
            assertiveness,
            cooperativeness,
            memory_size: None,
            sight: None,
            guardian: false,
            leaves: None,
        }
    }
}

impl Kind for Npc {
    type Keys = NpcKeys;
    type Settings = NoKeys;

    fn rules(_: NoKeys, town: &Town) -> Result<Rules, Problem> {
        let (clock, talk, news) = (town.clock, &town.file.talk, &town.file.news);
        let (ticks, per_tick) =
            (|span: Span| span.tick(clock).0, |rate: Weight| (rate.0 * clock.tick_seconds()) as f32);
        let talk = TalkRules {
            refill: per_tick(talk.refill),
            drain: per_tick(talk.drain),
            cooldown: ticks(talk.cooldown),
            timeout: ticks(talk.timeout).max(SHORTEST_TIMEOUT),
            again: if talk.again == Span::NEVER { 0 } else { ticks(talk.again).max(1) as u16 },
            turns: talk.turns.0,
        };
        let (range, haste) = (news.alarm_range.0 as f32, news.alarm_haste.0 as f32);
        let alarm = AlarmRules { range, haste, patience: ticks(news.alarm_patience) };
        let mut rules = Rules::new(Fading::new(town.fade().in_ticks(clock)), talk, alarm);
        rules.refresh_on_repeat = news.refresh_on_repeat;
        rules.events = town.events.iter().map(|event| Counters::new(&event.name)).collect();
        Ok(rules)
    }

    fn create(keys: &NpcKeys, rules: &Rules, birth: &mut Birth<'_>) -> Self {
        let (town, rng) = (birth.town, &mut *birth.rng);
        let interests = match &keys.interests {
            Some(ByTag(tags)) => {
                Interests::new(tags.iter().map(|(tag, weight)| (Tag::new(tag), weight.draw(rng) as f32)))
            }
            None => Interests::even(town.tags),
        };
        let character = Character {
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
        };
        Self::new(character, rules)
    }
}
