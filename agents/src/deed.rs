//! Accounts of who did what to whom, and how a new one meets an old one (Carter's seven rules).

use serde::{Deserialize, Serialize};
use townsfolk_runtime::NpcId;

/// One side of a deed, as far as an account knows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Party {
    /// Who it was.
    pub who: Option<NpcId>,
    /// Their value of the trait that reputations go by.
    pub group: Option<u8>,
}

impl Party {
    /// Somebody.
    pub const UNKNOWN: Self = Self { who: None, group: None };

    /// Whether the two are one person, or else one group.
    pub(crate) fn is(self, other: Self) -> bool {
        self.who == other.who && (self.who.is_some() || self.group == other.group)
    }

    /// Whether this says less than `other`, and nothing against it.
    pub(crate) fn is_vaguer_than(self, other: Self) -> bool {
        self != other && self.who.is_none() && (self.group.is_none() || self.group == other.group)
    }
}

/// How the receiver of an exchange took it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are the paper's")]
pub enum Verdict {
    Negative,
    Neutral,
    Positive,
}

impl Verdict {
    /// Each verdict, with its name in scenarios and records.
    pub const NAMED: [(Self, &'static str); 3] =
        [(Self::Negative, "negative"), (Self::Neutral, "neutral"), (Self::Positive, "positive")];

    /// Its name in scenarios and records.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

/// An account of something that one did to another. It may be incomplete, or false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Deed {
    /// Its number among the [verbs](crate::rulebook::Rulebook::verbs).
    pub verb: u16,
    /// Its magnitude: the number of one of the verb's degrees, from the mildest.
    pub degree: u8,
    /// Whether the account is that the subject did *not* do it.
    pub is_denial: bool,
    /// Who did it.
    pub subject: Party,
    /// To whom.
    pub object: Party,
    /// How it ended, if it was an exchange.
    pub verdict: Option<Verdict>,
    /// The third party of an exchange.
    pub third: Option<NpcId>,
    /// The item that an exchange was about.
    pub thing: Option<u16>,
    /// The scenario's event that it is an account of.
    pub event: Option<u16>,
}

/// What a new account does to an old one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Update {
    /// It says nothing more.
    Ignore,
    /// It raises the old one's magnitude.
    Raise,
    /// It takes the old one's place, with the greater of their magnitudes.
    Replace,
    /// It is of another deed.
    Add,
    /// They cannot both be true. Both are kept, and the better supported is believed.
    Rival,
}

impl Deed {
    /// How `new` meets this account, which has the same verb and object group. The verb's greatest
    /// degree is `top`. The first row that matches wins.
    pub fn meet(&self, new: &Self, top: u8) -> Update {
        let (old, same_object) = (self, self.object == new.object);
        if old.is_denial != new.is_denial {
            return if same_object && old.subject.is(new.subject) { Update::Rival } else { Update::Add };
        }
        let is_same = old.subject.is(new.subject);
        let known_and_same = is_same && old.subject != Party::UNKNOWN && !old.is_denial;
        let new_adds_nobody = is_same || new.subject.is_vaguer_than(old.subject);
        match same_object {
            true if new_adds_nobody && new.degree <= old.degree => Update::Ignore,
            _ if known_and_same && old.degree == top => Update::Ignore,
            true if new_adds_nobody => Update::Raise,
            true if old.subject.is_vaguer_than(new.subject) => Update::Replace,
            _ if known_and_same && new.degree == top => Update::Replace,
            true if !old.is_denial => Update::Rival,
            _ => Update::Add,
        }
    }

    /// What is known once `new` has raised or replaced this account.
    pub fn with(&self, new: &Self) -> Self {
        let subject = if new.subject.is_vaguer_than(self.subject) { self.subject } else { new.subject };
        Self { subject, degree: self.degree.max(new.degree), ..*new }
    }

    /// Whether the two say the same, whichever event they came from.
    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        self.subject.is(other.subject) && *self == Self { event: self.event, subject: self.subject, ..*other }
    }
}
