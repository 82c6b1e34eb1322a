//! What rules do. All the statements of a list read the NPC as it was before any of them.

use smallvec::SmallVec;
use townsfolk_runtime::NpcId;

use super::{Expr, Facet, Reads, Role, Rule, Scope, Thing, Who};
use crate::{Meter, Repute};

/// What a statement can set.
#[derive(Clone, Debug)]
pub enum Target {
    /// A status.
    Status(u16),
    /// A bond from one to another: the NPC's own, or what it believes.
    Bond(u8, [Who; 2]),
    /// The goal of a network toward someone.
    Goal(u8, Who),
    /// A meter of a person, or else of a group.
    Repute(Who, Meter),
}

/// What a statement does with its value.
#[derive(Clone, Debug)]
pub enum Action {
    /// Sets a target to it.
    Set(Target),
    /// Adds it to a target.
    Add(Target),
    /// Gives so many of an item, or all that there are.
    Give(Thing, Who),
    /// Uses up so many.
    Use(Thing),
    /// Makes so many.
    Make(Thing),
    /// Ends a relationship.
    End(u8, Who),
    /// Goes home for so many seconds.
    Rest,
    /// Is unconscious for so many seconds.
    Faint,
    /// Dies.
    Die,
    /// Raises the goal of this number.
    Pursue(u16),
    /// Adds 1 to the counter of this name.
    Tally(String),
}

/// One effect.
#[derive(Clone, Debug)]
pub struct Statement {
    /// It does nothing unless this is true.
    pub when: Expr,
    /// What it does.
    pub action: Action,
    /// By how much.
    pub value: Expr,
}

/// A list of effects.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Each of them.
    pub statements: Vec<Statement>,
    /// What they depend on.
    pub reads: Reads,
}

/// What sets a trigger off.
#[derive(Clone, Debug, PartialEq)]
pub enum Cue {
    /// Coming to believe a fact.
    Belief {
        /// The verbs of the deeds.
        verbs: Vec<u16>,
        /// The events.
        events: Vec<u32>,
    },
    /// An effect that changes a status.
    Status(u16),
    /// Anything but drift that changes the NPC's own bond toward someone.
    Bond(u8),
    /// The NPC's start.
    Start,
    /// The end of a conversation.
    Talk,
    /// The end of a rest.
    Rest,
    /// The passing of so many ticks.
    Every(u32),
}

impl Cue {
    /// Whether it is a timer.
    pub fn is_timed(&self) -> bool {
        matches!(self, Self::Every(_))
    }
}

/// Effects that follow from something.
#[derive(Debug)]
pub struct Trigger {
    /// What sets it off.
    pub cue: Cue,
    /// It does nothing unless this holds.
    pub when: Rule,
    /// What it does. Their `reads` cover `when` too.
    pub effects: Effects,
}

/// A new value, or a step from the old one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Adjust {
    To(f32),
    By(f32),
}

impl Adjust {
    pub fn from(self, old: f32) -> f32 {
        match self {
            Self::To(value) => value,
            Self::By(step) => old + step,
        }
    }
}

/// A statement with its people and its value worked out.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change<'a> {
    Status(u16, Adjust),
    Feeling(NpcId, u8, Facet, Adjust),
    TieBelief([NpcId; 2], u8, Adjust),
    Repute(Repute, Meter, Adjust),
    Give(u16, u64, NpcId),
    Use(u16, u64),
    Make(u16, u64),
    End(u8, NpcId),
    Rest(u32),
    /// Faints for so many ticks, or else dies.
    Fall(Option<u32>),
    Pursue(u16, Option<NpcId>),
    Tally(&'a str),
}

impl Scope<'_> {
    /// Works out what `effects` would do. One about someone who is unknown does nothing.
    pub(crate) fn plan<'r>(&self, effects: &'r Effects, changes: &mut SmallVec<[Change<'r>; 8]>) {
        let due = effects.statements.iter().filter(|statement| self.value(&statement.when) != 0.0);
        changes
            .extend(due.filter_map(|statement| self.change(&statement.action, self.value(&statement.value))));
    }

    fn change<'r>(&self, action: &'r Action, value: f32) -> Option<Change<'r>> {
        let other = |who: Who| self.party(who).who.filter(|&who| who != self.me);
        Some(match *action {
            Action::Add(_) if value == 0.0 => return None,
            Action::Add(ref target) => self.adjust(target, Adjust::By(value))?,
            Action::Set(ref target) => self.adjust(target, Adjust::To(value))?,
            Action::Give(thing, to) => Change::Give(self.item(thing)?, value as u64, other(to)?),
            Action::Use(thing) => Change::Use(self.item(thing)?, value as u64),
            Action::Make(thing) => Change::Make(self.item(thing)?, value as u64),
            Action::End(bond, with) => Change::End(bond, other(with)?),
            Action::Rest => Change::Rest(self.book.ticks(value)),
            Action::Faint => Change::Fall(Some(self.book.ticks(value))),
            Action::Die => Change::Fall(None),
            Action::Pursue(goal) => Change::Pursue(goal, other(Who::Role(Role::Them))),
            Action::Tally(ref counter) => Change::Tally(counter),
        })
    }

    fn adjust(&self, target: &Target, adjust: Adjust) -> Option<Change<'static>> {
        let (me, who) = (self.me, |who: Who| self.party(who).who);
        Some(match *target {
            Target::Status(status) => Change::Status(status, adjust),
            Target::Goal(bond, to) => {
                Change::Feeling(who(to).filter(|&to| to != me)?, bond, Facet::Goal, adjust)
            }
            Target::Repute(of, meter) => Change::Repute(
                Repute::of(self.party(of)).next().filter(|_| who(of) != Some(me))?,
                meter,
                adjust,
            ),
            Target::Bond(bond, [from, to]) => match (who(from)?, who(to)?) {
                (from, to) if from == to => return None,
                (from, to) if from == me => Change::Feeling(to, bond, Facet::Own, adjust),
                (from, to) if to == me => Change::Feeling(from, bond, Facet::Theirs, adjust),
                (from, to) => Change::TieBelief([from, to], bond, adjust),
            },
        })
    }
}
