//! A scenario once it is checked, as kinds of agent see it.

use std::borrow::Cow;
use std::sync::Arc;

use townsfolk_agents::rulebook::Rulebook;
use townsfolk_agents::{Atlas, Event, Explained, Remark, Spreader, Story, TieRules, TopicKind};
use townsfolk_runtime::{Clock, Faults, Junctions, Map, Network, NpcId, Point, Row, Space, Tick};

use crate::document::{Fault, KeyPath};
use crate::ground::Ground;
use crate::keys::file::{File, Lasts};
use crate::keys::values::{Name, Names};
use crate::kinds::{NPC, NpcKeys, SPREADER};
use crate::past::Past;
use crate::roster::Group;
use crate::rulebook::Natures;
use crate::society::{Society, Spoken, tie_rules};
use crate::{Measures, Playable, Problem, Roster, Span};

/// An event of a scenario, as summaries and logs speak of it.
#[derive(Clone, Debug)]
pub struct NamedEvent {
    /// Its name.
    pub name: String,
    /// What people say of it.
    pub text: String,
}

/// The people, events and ground of a scenario.
pub struct Town {
    /// Converts between ticks and time.
    pub clock: Clock,
    /// Who is there at the start.
    pub roster: Roster,
    /// The events in the order of the file, and then the spreaders' rumor if there are spreaders.
    pub events: Vec<NamedEvent>,
    /// What its runs measure, and when they stop.
    pub measures: Measures,
    /// Who a player is, and how its game ends.
    pub game: Playable,
    pub(crate) event_names: foldhash::HashSet<String>,
    pub(crate) file: File,
    pub(crate) ground: Ground,
    pub(crate) network: Option<Network>,
    pub(crate) junctions: Arc<Junctions>,
    pub(crate) society: Society,
    /// What the herald of each event does.
    pub(crate) happenings: Vec<Event>,
    /// The furthest that any NPC's own sight reaches.
    pub(crate) sharpest: f64,
    /// How many tags the events have.
    pub(crate) tags: usize,
    /// The spreaders who know the rumor at the start.
    pub(crate) sources: Vec<u32>,
    pub(crate) book: Arc<Rulebook>,
    pub(crate) natures: Natures,
    pub(crate) past: Past,
    pub(crate) faults: Faults,
    /// Those whom the scenario has give the reasons for their choices...
    pub(crate) asked: Vec<NpcId>,
    /// ...and those with any whom a game is watching.
    pub(crate) explained: Arc<Explained>,
}

impl Town {
    /// The seed of every chance.
    pub fn seed(&self) -> u64 {
        self.file.seed.0
    }

    /// The space, unless contacts come from a trace or a graph.
    pub fn space(&self) -> Option<Space> {
        self.network.is_none().then_some(self.ground.space)
    }

    /// The trace, graph or mixture that contacts come from, unless there is a space.
    pub fn network(&self) -> Option<&Network> {
        self.network.as_ref()
    }

    /// The number of each of its [events](Self::events), as stories have it.
    pub fn event_numbers(&self) -> impl Iterator<Item = u32> {
        (0..self.happenings.len() as u32).chain((self.roster.count(SPREADER) > 0).then_some(Spreader::EVENT))
    }

    /// The event of a number.
    pub fn event(&self, number: u32) -> Option<&NamedEvent> {
        if number == Spreader::EVENT { self.events.last() } else { self.events.get(number as usize) }
    }

    /// Its rules.
    pub fn rulebook(&self) -> &Rulebook {
        &self.book
    }

    /// Has these NPCs give the reasons for their choices from now on, beside those that the scenario names.
    pub fn explain(&self, watched: impl IntoIterator<Item = NpcId>) {
        self.explained.set(self.asked.iter().copied().chain(watched).collect());
    }

    /// The junctions of its streets.
    pub fn junctions(&self) -> &Junctions {
        &self.junctions
    }

    /// How far a telling carries.
    pub fn earshot(&self) -> f64 {
        self.file.hearsay.earshot.0
    }

    /// The light of the sky at a tick, from 0 to 1.
    pub fn daylight(&self, now: Tick) -> f32 {
        crate::kinds::senses(self).sky(self.book.hour(now))
    }

    /// What records call a story: its event, or else its verb. One that an agent made up has its text for a name.
    /// Where an event has that name too, it is followed by what it is, as in `theft (deed)`.
    pub fn story_name<'a>(&'a self, story: &'a Story) -> Cow<'a, str> {
        let name = self.plain_story(story).0;
        let what = match story {
            _ if story.event().is_some() || !self.event_names.contains(name) => return name.into(),
            Story::Topic(_) => "topic",
            Story::Stock(_) => "item",
            Story::Own(_) => "text",
            _ => "deed",
        };
        format!("{name} ({what})").into()
    }

    /// The walls, if it has a map.
    pub fn map(&self) -> Option<&Map> {
        self.ground.map.as_deref()
    }

    /// The places.
    pub fn atlas(&self) -> &Atlas {
        &self.ground.atlas
    }

    /// The name of the smallest place that holds a point, or else its coordinates.
    pub fn place_name(&self, at: Point) -> String {
        let place = self
            .atlas()
            .place_at(at, &self.ground.space)
            .map(|place| &self.atlas().places[usize::from(place)]);
        place.map_or_else(|| format!("({:.0}, {:.0})", at.x(), at.y()), |place| place.name.clone())
    }

    /// The name of a group that has a reputation.
    pub fn group_name(&self, group: u8) -> &str {
        self.society
            .visible
            .groups(self)
            .and_then(|groups| groups.get(usize::from(group)))
            .map_or("", String::as_str)
    }

    /// The name of an item that can be owned, or nothing.
    pub fn item_name(&self, item: Option<u16>) -> &str {
        item.and_then(|item| self.book.items.get(usize::from(item))).map_or("", |item| &item.name)
    }

    /// Whether the rulebook's trait of this number holds words, which the roster has.
    pub fn is_label(&self, number: usize) -> bool {
        self.natures.is_label(number)
    }

    /// The name of a story, and its text unless it is an account.
    pub(crate) fn plain_story<'a>(&'a self, story: &'a Story) -> (&'a str, &'a str) {
        match story {
            Story::Deed(deed) if deed.event.is_none() => {
                (self.book.verb(deed).map_or("", |verb| &verb.name), "")
            }
            Story::Event(_) | Story::Deed(_) => {
                let event = story.event().and_then(|event| self.event(event));
                event.map_or(("", ""), |event| (&event.name, &event.text))
            }
            Story::Own(text) => (text, text),
            Story::Topic(number) => self
                .society
                .topics
                .topics
                .get(usize::from(*number))
                .map_or(("", ""), |topic| (&topic.name, &topic.text)),
            Story::Stock(item) => self
                .society
                .items
                .iter()
                .nth(usize::from(*item))
                .map_or(("", ""), |(name, text)| (name, text)),
        }
    }

    /// The trait by which runs are broken down, if the scenario names one.
    pub fn compared_by(&self) -> Option<&str> {
        self.file.compare.as_deref()
    }

    /// The tick as seconds from the start.
    pub fn seconds(&self, tick: Tick) -> f64 {
        self.clock.time(tick).as_nanos() as f64 / 1e9
    }

    /// What a topic is about.
    pub fn topic_kind(&self, topic: u16) -> Option<TopicKind> {
        self.society.topics.topics.get(usize::from(topic)).map(|topic| topic.kind)
    }

    /// A remark in words.
    pub fn speak(&self, remark: &Row<Remark>) -> Spoken<'_> {
        self.society.dialogue.speak(remark, self)
    }

    /// Whether anyone forms ties.
    pub fn has_ties(&self) -> bool {
        self.roster.count(NPC) > 0 && self.tie_rules().size > 0
    }

    /// The rules by which an NPC's ties are read.
    pub fn tie_rules(&self) -> TieRules {
        tie_rules(self)
    }

    /// Each group of NPCs, with its keys.
    pub(crate) fn npcs(&self) -> impl Iterator<Item = (&Group, &NpcKeys)> {
        let groups = self.roster.groups().filter(|group| group.profile.kind == NPC);
        groups.filter_map(|group| Some((group, group.profile.keys.downcast_ref()?)))
    }

    pub(crate) fn npc_keys(&self, id: NpcId) -> Option<&NpcKeys> {
        self.roster.group(id)?.profile.keys.downcast_ref()
    }

    /// The NPCs in the list of names at `path`.
    pub(crate) fn find_npcs(&self, names: Option<&Names>, path: &KeyPath) -> Result<Vec<NpcId>, Fault> {
        let find = |(at, name): (usize, &Name)| {
            self.roster.find_of_kind(&name.0, NPC).map_err(|problem| path.join(at).blame(problem))
        };
        names.iter().flat_map(|names| &names.0).enumerate().map(find).collect()
    }

    pub(crate) fn name_event(&mut self, event: NamedEvent) -> Result<(), Problem> {
        if !self.event_names.insert(event.name.clone()) {
            return Err(
                Problem::new(format_args!("two facts are named `{}`", event.name)).help("rename an event")
            );
        }
        self.events.push(event);
        Ok(())
    }

    pub(crate) fn lasts(&self) -> Lasts {
        let is_recorded = matches!(self.network, Some(Network::Trace(_)));
        self.file.memory.lasts.unwrap_or(if is_recorded { Lasts::Days } else { Lasts::Minutes })
    }

    pub(crate) fn fade(&self) -> Span {
        self.file.memory.fade.unwrap_or(self.lasts().fade())
    }
}
