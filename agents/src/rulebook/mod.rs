//! A designer's rules in compiled form, and what they are evaluated against.
//!
//! The scenario crate compiles the rule language to these types. Every number in them must refer to
//! something in the same [`Rulebook`].

mod conduct;
mod declared;
mod effect;
mod exchange;
mod expr;
mod lookup;
mod scope;

use std::ops::RangeInclusive;

use townsfolk_runtime::{NpcId, Tick};

pub use self::conduct::{
    Activity, Animation, Conduct, Doing, Goal, Object, Owner, Plan, Players, State, Step, Upshot, Whither,
};
pub use self::declared::{Bond, Degree, Digit, Gauge, Item, Sort, Status, Verb};
pub use self::effect::{Action, Cue, Effects, Statement, Target, Trigger};
pub(crate) use self::effect::{Adjust, Change};
pub use self::exchange::{Custom, Ending, Exchange, Overture};
pub use self::expr::{Among, Expr, Fold, Given, Op, Reads, Recall, Role, Rule, Sum, Thing, Who};
pub use self::scope::Scope;
use crate::{Deed, Fact, Party};

/// Rules that take the place of the NPC's own choices.
#[derive(Debug, Default)]
pub struct Gossip {
    /// The weight of approaching one who is near.
    pub approach: Option<Rule>,
    /// What it is worth to the speaker to tell a fact.
    pub tell: Option<Rule>,
    /// Whether a telling is believed.
    pub believe: Option<Rule>,
    /// Whether one who did a deed denies it.
    pub deny: Option<Rule>,
    /// The change in a tie after a topic.
    pub tie: Option<Rule>,
    /// The weight of going to a hangout.
    pub go: Option<Rule>,
}

/// How many of each thing an NPC keeps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sizes {
    /// Feelings, goals and networks toward others, beside its ties.
    pub feelings: usize,
    /// Beliefs about what others feel toward one another.
    pub tie_beliefs: usize,
    /// People and groups that have a reputation with it.
    pub reputations: usize,
}

/// Everything that a scenario's rules declare and say. Times are in ticks.
#[derive(Debug, Default)]
pub struct Rulebook {
    /// The names of the fixed numbers that each NPC has.
    pub traits: Vec<String>,
    /// What it feels and needs.
    pub statuses: Vec<Status>,
    /// What it can hold toward another. The first are [`Bond::FRIENDSHIP`] and its like.
    pub bonds: Vec<Bond>,
    /// What it can own.
    pub items: Vec<Item>,
    /// What can be done: the deeds, and then the exchanges.
    pub verbs: Vec<Verb>,
    /// The exchanges.
    pub exchanges: Vec<Exchange>,
    /// The names of the norms.
    pub norms: Vec<String>,
    /// Each set of norms that bears on any exchange.
    pub customs: Vec<Custom>,
    /// The triggers, in the order in which they fire.
    pub triggers: Vec<Trigger>,
    /// What NPCs do at their start, each by its [`crate::Nature::opening`].
    pub openings: Vec<Effects>,
    /// Rules in place of the NPC's own.
    pub gossip: Gossip,
    /// The seconds for which an initiator starts no other exchange.
    pub cooldown: Rule,
    /// From -1 to 1: how much an NPC minds what happens to the object of a deed.
    pub care: Rule,
    /// Whether deeds move reputations, and what share of that falls on the doer's group.
    pub reputation: Option<f32>,
    /// The visible trait whose values are the groups.
    pub group: Option<Digit>,
    /// How far an exchange is seen.
    pub seen_within: f64,
    /// How near an initiator walks to the receiver, and from how far at most.
    pub reach: Option<[f64; 2]>,
    /// Those who go by a nickname until they are introduced, in order.
    pub nicknamed: Vec<RangeInclusive<NpcId>>,
    /// The bounds of an NPC's tables.
    pub sizes: Sizes,
    /// The seed of the rules' chances.
    pub seed: u64,
    /// The length of a tick in seconds.
    pub tick_seconds: f64,
    /// The length of a day.
    pub day: u32,
    /// How far into a day the run starts.
    pub opens: u32,
    /// Goals, actions and objects.
    pub conduct: Conduct,
    is_on: bool,
    /// A frame as it is for a stranger. [`Rulebook::close`] makes it.
    blank: Vec<f32>,
}

/// In a frame, the goal of a network for which none is set.
const NO_GOAL: f32 = f32::MAX;

/// The three things that an NPC holds in a network, and their order in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Facet {
    /// What it feels.
    Own,
    /// What it believes that the other feels toward it.
    Theirs,
    /// What it would like to feel.
    Goal,
}

impl Rulebook {
    /// Makes the book ready for use, once all is declared. One that is off serves only measures.
    pub fn close(&mut self, is_on: bool) {
        self.is_on = is_on;
        let rests = self.bonds.iter().map(|bond| bond.gauge.rest);
        let goals = self.bonds.iter().map(|_| NO_GOAL);
        self.blank = [0.0; Given::COUNT].into_iter().chain(rests.clone()).chain(rests).chain(goals).collect();
    }

    /// Whether NPCs have anything to keep for it.
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub(crate) fn time_of_day(&self, now: Tick) -> u32 {
        ((u64::from(now.0) + u64::from(self.opens)) % u64::from(self.day.max(1))) as u32
    }

    /// The hour of the day, from 0 up to 24.
    pub fn hour(&self, now: Tick) -> f32 {
        self.time_of_day(now) as f32 / self.day.max(1) as f32 * 24.0
    }

    /// The ticks from `now` until it is next this hour.
    pub fn until(&self, hour: f64, now: Tick) -> u32 {
        let (day, time) = (u64::from(self.day.max(1)), u64::from(self.time_of_day(now)));
        let then = (hour / 24.0 * day as f64).ceil() as u64 % day;
        ((then + day - time - 1) % day + 1) as u32
    }

    /// The ticks in so many seconds.
    pub(crate) fn ticks(&self, seconds: f32) -> u32 {
        (f64::from(seconds) / self.tick_seconds).round() as u32
    }

    /// Where a frame has a bond toward the one who is faced.
    pub fn bond_slot(&self, bond: u8, facet: Facet) -> u16 {
        (Given::COUNT + facet as usize * self.bonds.len() + usize::from(bond)) as u16
    }

    /// Where a frame has a status.
    pub fn status_slot(&self, status: usize) -> u16 {
        (Given::COUNT + 3 * self.bonds.len() + status) as u16
    }

    /// Where a frame has a trait.
    pub fn trait_slot(&self, number: usize) -> u16 {
        self.status_slot(self.statuses.len() + number)
    }

    /// The verb of a deed, if this book has it.
    pub fn verb(&self, deed: &Deed) -> Option<&Verb> {
        self.verbs.get(usize::from(deed.verb))
    }

    /// The exchange that a verb is, if it is one.
    pub fn exchange(&self, verb: u16) -> Option<&Exchange> {
        self.exchanges.get(usize::from(verb).checked_sub(self.verbs.len() - self.exchanges.len())?)
    }

    /// What a deed does to its object: above 0 for harm, and below for good.
    pub fn harm(&self, deed: &Deed) -> f32 {
        match (deed.verdict, self.exchange(deed.verb)) {
            (Some(verdict), Some(exchange)) => exchange.endings[verdict as usize].harm,
            _ => self
                .verb(deed)
                .and_then(|verb| verb.degrees.get(usize::from(deed.degree)))
                .map_or(0.0, |d| d.harm),
        }
    }

    /// The accounts in two facts, if they have one verb and object group and are near enough in time.
    pub(crate) fn kin<'a>(&self, old: &'a Fact, new: &'a Fact) -> Option<(&'a Deed, &'a Deed, u8)> {
        let (one, other) = (old.story.deed()?, new.story.deed()?);
        let verb =
            self.verb(one).filter(|_| (one.verb, one.object.group) == (other.verb, other.object.group))?;
        // Several exchanges can end in one tick, and none of them says anything of another.
        let is_apart = one.verdict.is_some() && one.object != other.object;
        (old.time.0.abs_diff(new.time.0) <= verb.occasion && !is_apart).then(|| (one, other, verb.top()))
    }

    /// One whose looks are known, as the side of a deed.
    pub fn party(&self, who: NpcId, appearance: u32) -> Party {
        let group = self.group.and_then(|digit| digit.of(appearance).checked_sub(1));
        Party { who: Some(who), group: group.map(|group| group as u8) }
    }

    /// Whether someone goes by a nickname with those who have not been introduced.
    pub fn is_nicknamed(&self, who: NpcId) -> bool {
        let at = self.nicknamed.partition_point(|ids| *ids.end() < who);
        self.nicknamed.get(at).is_some_and(|ids| ids.contains(&who))
    }
}
