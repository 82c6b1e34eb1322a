//! What one NPC knows at one tick, laid out for rules, and their evaluation against it.

use std::cell::Cell;
use std::sync::LazyLock;

use townsfolk_runtime::{NpcId, Tick};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Bond, Expr, Facet, Given, NO_GOAL, Op, Role, Rule, Rulebook, Sum, Who};
use crate::ties::Levels;
use crate::{Belief, Memory, Npc, Party, Psyche, Rules};

/// All that a rule can see. It holds nothing of any other mind, and evaluating changes nothing, so
/// an explanation finds the values that the choice did.
pub struct Scope<'a> {
    pub(super) rules: &'a Rules,
    pub(super) book: &'a Rulebook,
    pub(super) psyche: &'a Psyche,
    pub(super) memory: &'a Memory,
    pub(super) ties: Levels<'a>,
    pub(super) me: NpcId,
    pub(super) now: Tick,
    pub(super) frame: Vec<f32>,
    parties: [Cell<Party>; 6],
    /// The looks of the one who is faced, or 0.
    pub(super) appearance: u32,
    pub(super) thing: Option<u16>,
    /// Tells apart the chances of the options in one choice.
    pub(super) nonce: u64,
}

#[inline]
pub(super) fn bounded(value: f32) -> f32 {
    value.clamp(-Expr::LIMIT, Expr::LIMIT)
}

impl Op {
    /// Its result, which is finite if both values are.
    #[inline]
    pub fn apply(self, left: f32, right: f32) -> f32 {
        match self {
            Self::Times => bounded(left * right),
            Self::Over if right == 0.0 => 0.0,
            Self::Over => bounded(left / right),
            Self::Distance => bounded((left - right).abs()),
            // `f32::min` may give either of 0 and -0, and not the same on every processor.
            Self::Min if right < left => right,
            Self::Max if right > left => right,
            Self::Min | Self::Max => left,
            Self::Roll if right < 1.0 => 0.0,
            Self::Roll => (left * right.floor()).floor().min(right.floor() - 1.0) + 1.0,
            Self::Less => (left < right).into(),
            Self::AtMost => (left <= right).into(),
            Self::Equal => (left == right).into(),
            Self::And => (left != 0.0 && right != 0.0).into(),
            Self::Or => (left != 0.0 || right != 0.0).into(),
        }
    }
}

impl Npc {
    /// What its rules can see at `now`, unless the world has none.
    #[inline]
    pub fn scope<'a>(&'a self, me: NpcId, rules: &'a Rules, now: Tick) -> Option<Scope<'a>> {
        Some(self.scope_with(self.psyche()?, me, rules, now))
    }

    /// What a measure can see at `now`: the same, and after its own traits those that only measures name.
    pub fn measured<'a>(&'a self, me: NpcId, rules: &'a Rules, now: Tick, traits: &[f32]) -> Scope<'a> {
        static BLANK: LazyLock<Psyche> = LazyLock::new(Psyche::default);
        let mut scope = self.scope_with(self.psyche().unwrap_or(&BLANK), me, rules, now);
        scope.frame.extend(traits);
        scope
    }

    #[inline]
    fn scope_with<'a>(&'a self, psyche: &'a Psyche, me: NpcId, rules: &'a Rules, now: Tick) -> Scope<'a> {
        let book = &*rules.book;
        let mut scope = Scope {
            rules,
            book,
            psyche,
            memory: self.memory(),
            ties: self.ties().levels(now, &rules.ties),
            me,
            now,
            frame: [&book.blank, psyche.stored()].concat(),
            parties: Default::default(),
            appearance: 0,
            thing: None,
            nonce: 0,
        };
        psyche.drift(&mut scope.frame[book.blank.len()..], book, now);
        scope.give(Given::Guardian, self.is_guardian());
        scope.give(Given::Player, self.is_player());
        scope.cast(Role::Me, book.party(me, self.appearance()));
        scope
    }
}

impl Scope<'_> {
    /// Turns to another, of whom it sees this `appearance`.
    pub fn face(&mut self, them: NpcId, appearance: u32) {
        self.glance(them, appearance);
        let (book, pair) = (self.book, Given::COUNT..self.book.blank.len());
        self.frame[pair.clone()].copy_from_slice(&book.blank[pair]);
        let frame = self.frame.as_mut_slice();
        let mut put =
            |bond: u8, facet: Facet, value: f32| frame[usize::from(book.bond_slot(bond, facet))] = value;
        put(Bond::FRIENDSHIP, Facet::Own, self.ties.of(them).unwrap_or(0.0));
        put(Bond::INTRODUCED, Facet::Own, (!book.is_nicknamed(them)).into());
        self.psyche.each_bond_toward(them, book, self.now, put);
        let meters = self.psyche.reputation(self.party(Who::Role(Role::Them)), book, self.now);
        self.frame[Given::Like as usize..=Given::Hate as usize].copy_from_slice(&meters);
    }

    /// Turns to another as far as `rule` needs.
    pub(crate) fn face_for(&mut self, rule: &Rule, them: NpcId, appearance: u32) {
        if rule.reads.pair { self.face(them, appearance) } else { self.glance(them, appearance) }
    }

    fn glance(&mut self, them: NpcId, appearance: u32) {
        self.appearance = appearance;
        self.cast(Role::Them, self.book.party(them, appearance));
    }

    /// Turns to a belief.
    pub(crate) fn consider(&mut self, belief: &Belief) {
        let (story, book) = (&belief.fact.story, self.book);
        let (deed, from_one) = (story.deed(), |number: Option<u32>| number.map_or(0.0, |n| (n + 1) as f32));
        let exchange = deed.and_then(|deed| book.exchange(deed.verb));
        let is_party = deed.is_some_and(|deed| [deed.subject.who, deed.object.who].contains(&Some(self.me)));
        self.give(Given::Event, from_one(story.event()));
        self.give(Given::Verb, from_one(deed.map(|deed| deed.verb.into())));
        self.give(Given::Degree, from_one(deed.map(|deed| deed.degree.into())));
        self.give(Given::Intention, from_one(exchange.map(|exchange| exchange.intention.into())));
        self.give(Given::Verdict, from_one(deed.and_then(|deed| Some(deed.verdict? as u32))));
        self.give(Given::Denial, deed.is_some_and(|deed| deed.is_denial));
        self.give(Given::Harm, deed.map_or(0.0, |deed| book.harm(deed)));
        self.give(Given::TookPart, exchange.is_some() && is_party);
        self.give(Given::Appeal, belief.appeal);
        self.give(Given::Freshness, belief.freshness(self.now, self.rules.fading));
        self.give(Given::Hops, belief.hops);
        self.give(Given::Support, belief.support());
        let alone = |who: Option<NpcId>| Party { who, group: None };
        self.cast(Role::Subject, deed.map_or(alone(belief.fact.subject), |deed| deed.subject));
        self.cast(Role::Object, deed.map_or(Party::UNKNOWN, |deed| deed.object));
        self.cast(Role::Third, alone(deed.and_then(|deed| deed.third)));
        (self.thing, self.nonce) = (deed.and_then(|deed| deed.thing), belief.fact.id.bits());
    }

    pub(crate) fn give(&mut self, given: Given, value: impl Into<f32>) {
        self.frame[given as usize] = bounded(value.into());
    }

    /// Turns to one of several options that differ in no person.
    pub(crate) fn option(&mut self, number: u64) {
        self.nonce = number;
    }

    #[inline]
    pub(crate) fn cast(&self, role: Role, party: Party) {
        self.parties[role as usize].set(party);
    }

    #[inline]
    pub(crate) fn party(&self, who: Who) -> Party {
        match who {
            Who::Role(role) => self.parties[role as usize].get(),
            Who::Named(party) => party,
        }
    }

    /// The value of a rule.
    #[inline]
    pub fn score(&self, rule: &Rule) -> f32 {
        self.value(&rule.whole)
    }

    /// Whether a condition holds.
    #[inline]
    pub fn holds(&self, rule: &Rule) -> bool {
        self.score(rule) != 0.0
    }

    /// Each term of a rule that is not 0, in the designer's words.
    pub(crate) fn terms(&self, rule: &Rule) -> Vec<(String, f32)> {
        let terms = rule.parts.iter().map(|(words, term)| (words.clone(), self.value(term)));
        terms.filter(|term| term.1 != 0.0).collect()
    }

    /// The first condition of a rule that does not hold.
    pub(crate) fn unmet<'r>(&self, rule: &'r Rule) -> Option<&'r str> {
        rule.parts.iter().find(|(_, clause)| self.value(clause) == 0.0).map(|(words, _)| words.as_str())
    }

    /// The commonest leaves need no call.
    #[inline(always)]
    pub(crate) fn value(&self, expr: &Expr) -> f32 {
        match *expr {
            Expr::Number(number) => number,
            Expr::Slot(slot) => self.frame[usize::from(slot)],
            Expr::Within(slot, [low, high]) => {
                let value = self.frame[usize::from(slot)];
                ((low <= value) & (value <= high)).into()
            }
            _ => self.branch(expr),
        }
    }

    fn branch(&self, expr: &Expr) -> f32 {
        match expr {
            Expr::Sum(sum) => self.sum(sum),
            Expr::Binary(op, sides) => match (op, self.value(&sides[0])) {
                (Op::And | Op::Times, 0.0) => 0.0,
                (op, left) => op.apply(left, self.value(&sides[1])),
            },
            Expr::If(parts) => self.value(&parts[if self.value(&parts[0]) != 0.0 { 1 } else { 2 }]),
            Expr::Unless(slot, usual) => match self.frame[usize::from(*slot)] {
                NO_GOAL => self.value(usual),
                goal => goal,
            },
            _ => self.look_up(expr),
        }
    }

    #[inline]
    fn sum(&self, Sum { constant, slots, rest }: &Sum) -> f32 {
        let frame = self.frame.as_slice();
        // Two running sums, since each addition waits for the last.
        let (pairs, odd) = slots.as_chunks();
        let term = |&(slot, weight): &(u16, f32)| weight * frame[usize::from(slot)];
        let sums = pairs.iter().fold([*constant, odd.first().map_or(0.0, term)], |[a, b], [one, other]| {
            [a + term(one), b + term(other)]
        });
        let linear = sums[0] + sums[1];
        bounded(rest.iter().fold(linear, |sum, (term, weight)| sum + weight * self.value(term)))
    }

    pub(super) fn random(&self, site: u32) -> f32 {
        let who = |role: Role| self.party(Who::Role(role)).who.map_or(0, |id| id.bits().wrapping_add(1));
        let (thing, nonce) = (self.thing.map_or(0, |thing| u32::from(thing) + 1), self.nonce);
        let people = [Role::Me, Role::Them, Role::Third, Role::Someone].map(who);
        let words = [people, [site, self.now.0, thing, 0], [nonce as u32, (nonce >> 32) as u32, 0, 0]];
        let bytes = words.map(|words| words.map(u32::to_le_bytes));
        (xxh3_64_with_seed(bytes.as_flattened().as_flattened(), self.book.seed) >> 40) as f32
            / (1 << 24) as f32
    }
}
