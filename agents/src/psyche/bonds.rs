//! What an NPC holds of others: its feelings, its beliefs about theirs, and their reputations.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Tick};

use super::meters::Key;
use super::{Psyche, Written};
use crate::rulebook::{Adjust, Facet, Gauge, Rulebook, Sort};
use crate::{Party, Renaming};

/// A name is worth keeping as much as a feeling that fills this much of its range.
const NAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Feeling {
    other: NpcId,
    bond: u8,
    facet: Facet,
}

impl Key for Feeling {
    #[inline]
    fn gauge(self, book: &Rulebook) -> Gauge {
        let gauge = book.bonds[usize::from(self.bond)].gauge;
        if self.facet == Facet::Goal { Gauge { rate: 0.0, ..gauge } } else { gauge }
    }

    fn weight(self, value: f32, book: &Rulebook) -> f32 {
        let Gauge { low, high, rest, .. } = self.gauge(book);
        match (self.facet, &book.bonds[usize::from(self.bond)].sort) {
            (Facet::Goal, _) => 1.0,
            (_, Sort::Flag) => NAME * value,
            _ => (value - rest).abs() / (high - low),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TieBelief {
    ends: [NpcId; 2],
    bond: u8,
}

impl Key for TieBelief {
    fn gauge(self, book: &Rulebook) -> Gauge {
        book.bonds[usize::from(self.bond)].gauge
    }
}

/// One who has a reputation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Repute {
    /// An individual.
    Person(NpcId),
    /// All who have this value of the trait that reputations go by.
    Group(u8),
}

impl Repute {
    /// The individual and then the group, as far as they are known.
    pub(crate) fn of(party: Party) -> impl Iterator<Item = Self> {
        party.who.map(Self::Person).into_iter().chain(party.group.map(Self::Group))
    }
}

/// The two meters of a reputation, each from 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are the lecture's")]
pub enum Meter {
    Like,
    Hate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Standing(Repute, Meter);

impl Key for Standing {
    fn gauge(self, _: &Rulebook) -> Gauge {
        Gauge { low: 0.0, ..Gauge::LEVEL }
    }
}

/// One thing that an NPC holds of others, beside its ties.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading<'a> {
    /// The name of the bond, or `like` or `hate`.
    pub name: &'a str,
    /// Whose it is believed to be, if it is not the NPC's own.
    pub of: Option<NpcId>,
    /// Toward whom.
    pub toward: Repute,
    /// Whether it is the goal of a network.
    pub is_goal: bool,
    /// Its value.
    pub value: f32,
}

impl Psyche {
    /// One facet of a bond toward `other`, unless none is held. Its own friendships are its ties.
    #[inline]
    pub fn feeling(&self, other: NpcId, bond: u8, facet: Facet, book: &Rulebook, now: Tick) -> Option<f32> {
        match book.bonds[usize::from(bond)].sort {
            Sort::Relationship { .. } => Some(self.has_pact(other, bond).into()),
            _ => self.feelings.get(Feeling { other, bond, facet }, book, now),
        }
    }

    /// Hands over each facet of each bond that it holds toward `other`.
    #[inline]
    pub fn each_bond_toward(
        &self,
        other: NpcId,
        book: &Rulebook,
        now: Tick,
        mut take: impl FnMut(u8, Facet, f32),
    ) {
        self.feelings.each(
            |key| key.other == other,
            book,
            now,
            |key, value| take(key.bond, key.facet, value),
        );
        for pact in self.pacts.iter().filter(|pact| pact.other == other) {
            take(pact.bond, Facet::Own, 1.0);
            take(pact.bond, Facet::Theirs, 1.0);
        }
    }

    /// Hands over each toward whom it holds a bond.
    #[inline]
    pub fn each_with_bond(&self, bond: u8, book: &Rulebook, now: Tick, mut take: impl FnMut(NpcId, f32)) {
        let is_wanted = |key: Feeling| (key.bond, key.facet) == (bond, Facet::Own);
        self.feelings.each(is_wanted, book, now, |key, value| take(key.other, value));
        self.pacts.iter().filter(|pact| pact.bond == bond).for_each(|pact| take(pact.other, 1.0));
    }

    /// What it believes that the first of `ends` holds toward the second, if anything.
    #[inline]
    pub fn tie_belief(&self, ends: [NpcId; 2], bond: u8, book: &Rulebook, now: Tick) -> Option<f32> {
        self.tie_beliefs.get(TieBelief::new(ends, bond, book), book, now)
    }

    /// The like and the hate meter of someone, with those of their group added.
    #[inline]
    pub fn reputation(&self, party: Party, book: &Rulebook, now: Tick) -> [f32; 2] {
        let is_wanted = |Standing(of, _)| match of {
            Repute::Person(person) => party.who == Some(person),
            Repute::Group(group) => party.group == Some(group),
        };
        let mut meters = [0.0; 2];
        self.reputations
            .each(is_wanted, book, now, |Standing(_, meter), value| meters[meter as usize] += value);
        meters
    }

    pub(crate) fn is_within_bounds(&self, book: &Rulebook) -> bool {
        self.feelings.is_within_bounds(book.sizes.feelings, book)
            && self.tie_beliefs.is_within_bounds(book.sizes.tie_beliefs, book)
            && self.reputations.is_within_bounds(2 * book.sizes.reputations, book)
    }

    /// All of whom it holds anything, some more than once.
    pub(crate) fn people(&self) -> impl Iterator<Item = NpcId> {
        let reputed = self.reputations.keys().filter_map(|Standing(of, _)| match of {
            Repute::Person(person) => Some(person),
            Repute::Group(_) => None,
        });
        let felt = self.feelings.keys().map(|key| key.other).chain(self.pacts.iter().map(|pact| pact.other));
        felt.chain(self.tie_beliefs.keys().flat_map(|key| key.ends)).chain(reputed)
    }

    /// A relationship changes only by agreement, so this leaves one as it is.
    pub(crate) fn feel(
        &mut self,
        at: (NpcId, u8, Facet),
        adjust: Adjust,
        book: &Rulebook,
        now: Tick,
    ) -> Written {
        let (other, bond, facet) = at;
        match book.bonds[usize::from(bond)].sort {
            Sort::Relationship { .. } => Written::default(),
            _ => self.feelings.write(Feeling { other, bond, facet }, adjust, book.sizes.feelings, book, now),
        }
    }

    pub(crate) fn suppose(
        &mut self,
        ends: [NpcId; 2],
        bond: u8,
        adjust: Adjust,
        book: &Rulebook,
        now: Tick,
    ) -> Written {
        self.tie_beliefs.write(TieBelief::new(ends, bond, book), adjust, book.sizes.tie_beliefs, book, now)
    }

    pub(crate) fn repute(
        &mut self,
        of: Repute,
        meter: Meter,
        adjust: Adjust,
        book: &Rulebook,
        now: Tick,
    ) -> Written {
        self.reputations.write(Standing(of, meter), adjust, 2 * book.sizes.reputations, book, now)
    }

    pub(super) fn inherit_bonds(&mut self, old: &Self, renaming: &Renaming<'_>, book: &Rulebook, now: Tick) {
        let (old_book, bonds) = (renaming.old.0, &renaming.bonds);
        old.feelings.each(
            |_| true,
            old_book,
            now,
            |key, value| {
                if let Some((other, bond)) = renaming.agent(key.other).zip(bonds.get(key.bond)) {
                    self.feel((other, bond, key.facet), Adjust::To(value), book, now);
                }
            },
        );
        old.tie_beliefs.each(
            |_| true,
            old_book,
            now,
            |key, value| {
                if let ([Some(one), Some(other)], Some(bond)) =
                    (key.ends.map(|end| renaming.agent(end)), bonds.get(key.bond))
                {
                    self.suppose([one, other], bond, Adjust::To(value), book, now);
                }
            },
        );
        old.reputations.each(
            |_| true,
            old_book,
            now,
            |Standing(of, meter), value| {
                let of = match of {
                    Repute::Person(person) => renaming.agent(person).map(Repute::Person),
                    Repute::Group(group) => renaming.groups.get(group).map(Repute::Group),
                };
                of.into_iter().for_each(|of| _ = self.repute(of, meter, Adjust::To(value), book, now));
            },
        );
    }

    /// All that the NPC `me` holds of others and that is not at rest.
    pub fn readings<'a>(&self, me: NpcId, book: &'a Rulebook, now: Tick) -> Vec<Reading<'a>> {
        let (mut all, name) = (Vec::new(), |bond: u8| book.bonds[usize::from(bond)].name.as_str());
        let mut add =
            |name, of, toward, is_goal, value| all.push(Reading { name, of, toward, is_goal, value });
        self.pacts.iter().for_each(|pact| add(name(pact.bond), None, Repute::Person(pact.other), false, 1.0));
        self.feelings.each(
            |_| true,
            book,
            now,
            |key, value| match key.facet {
                _ if key.weight(value, book) == 0.0 => {}
                Facet::Theirs => add(name(key.bond), Some(key.other), Repute::Person(me), false, value),
                facet => add(name(key.bond), None, Repute::Person(key.other), facet == Facet::Goal, value),
            },
        );
        self.tie_beliefs.each(
            |_| true,
            book,
            now,
            |key, value| {
                if key.weight(value, book) > 0.0 {
                    add(name(key.bond), Some(key.ends[0]), Repute::Person(key.ends[1]), false, value);
                }
            },
        );
        self.reputations.each(
            |_| true,
            book,
            now,
            |Standing(of, meter), value| {
                if value > 0.0 {
                    add(if meter == Meter::Like { "like" } else { "hate" }, None, of, false, value);
                }
            },
        );
        all
    }
}

impl TieBelief {
    /// A relationship is the same either way round.
    fn new(mut ends: [NpcId; 2], bond: u8, book: &Rulebook) -> Self {
        if book.bonds[usize::from(bond)].sort.is_relationship() {
            ends.sort_unstable();
        }
        Self { ends, bond }
    }
}

impl Reading<'_> {
    /// What records call the way in which it is held.
    pub fn facet(&self) -> &'static str {
        match (self.is_goal, self.of, self.toward) {
            (true, ..) => "goal",
            (_, Some(_), _) => "belief",
            (_, _, Repute::Group(_)) => "group",
            _ => "own",
        }
    }
}
