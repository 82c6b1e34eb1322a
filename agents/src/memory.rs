//! Memory in two stages: a few beliefs that come and go, and those that have come to stay.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Serial, Tick};

use crate::belief::{Mark, verb_mark};
use crate::rulebook::Rulebook;
use crate::{Belief, Credence, Fact, Fading, Stance, Update};

/// How beliefs pass into long-term memory.
#[derive(Clone, Copy, Debug)]
pub struct LongTerm {
    /// How many it holds.
    pub size: usize,
    /// A belief's strength starts at 1 and doubles with each repetition. At this strength it moves.
    pub threshold: f32,
}

/// What came of putting a belief in a memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kept {
    /// Whether it is there now.
    pub is_kept: bool,
    /// Short-term memory was full, so this or another was forgotten.
    pub short_was_full: bool,
    /// Long-term memory was full.
    pub long_was_full: bool,
}

/// The beliefs that an NPC has room for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Memory {
    /// The long-term ones come first.
    beliefs: Vec<Belief>,
    long: u16,
    capacity: u8,
    /// When any news was last refreshed.
    latest: Option<Tick>,
}

impl Memory {
    /// An empty memory with room for `capacity` short-term beliefs.
    pub fn new(capacity: u8) -> Self {
        Self { beliefs: Vec::new(), long: 0, capacity, latest: None }
    }

    /// Every belief that is present, dead or alive.
    pub fn beliefs(&self) -> &[Belief] {
        &self.beliefs
    }

    /// The beliefs that have come to stay.
    pub fn long_term(&self) -> &[Belief] {
        &self.beliefs[..usize::from(self.long).min(self.beliefs.len())]
    }

    /// The beliefs that a better one can push out.
    pub fn short_term(&self) -> &[Belief] {
        &self.beliefs[self.long_term().len()..]
    }

    pub(crate) fn capacity(&self) -> usize {
        self.capacity.into()
    }

    pub(crate) fn facts_mut(&mut self) -> impl Iterator<Item = &mut Arc<Fact>> {
        self.beliefs.iter_mut().map(|belief| &mut belief.fact)
    }

    pub(crate) fn find(&self, fact: Serial) -> Option<usize> {
        let mark = Mark::fact(fact);
        self.beliefs.iter().position(|belief| belief.mark == mark && belief.fact.id == fact)
    }

    /// The news that it takes to be true.
    pub fn believed(&self) -> impl Iterator<Item = &Belief> {
        self.beliefs
            .iter()
            .filter(|belief| belief.credence == Credence::Believed && belief.stance().is_none())
    }

    /// The accounts that may have this verb, each with its place.
    pub(crate) fn accounts(&self, verb: u16) -> impl Iterator<Item = (usize, &Belief)> {
        self.beliefs.iter().enumerate().filter(move |(_, belief)| belief.verb == verb_mark(verb))
    }

    /// Each account that `new` bears on, with its place and what `new` does to it.
    pub(crate) fn kin<'a>(
        &'a self,
        new: &'a Fact,
        book: &'a Rulebook,
    ) -> impl Iterator<Item = (usize, &'a Belief, Update)> {
        new.story.deed().into_iter().flat_map(|deed| self.accounts(deed.verb)).filter_map(|(at, belief)| {
            let (old, new, top) = book.kin(&belief.fact, new)?;
            Some((at, belief, old.meet(new, top)))
        })
    }

    /// Each account that cannot be true if `new` is, with its place.
    pub(crate) fn rivals<'a>(
        &'a self,
        new: &'a Fact,
        book: &'a Rulebook,
    ) -> impl Iterator<Item = (usize, &'a Belief)> {
        self.kin(new, book).filter(|kin| kin.2 == Update::Rival).map(|(at, held, _)| (at, held))
    }

    /// The place of this fact, or of an account that says the same.
    pub(crate) fn find_like(&self, fact: &Fact, book: &Rulebook) -> Option<usize> {
        let Some(deed) = fact.story.deed() else { return self.find(fact.id) };
        let is_like = |held: &Fact| book.kin(held, fact).is_some_and(|(old, new, _)| old.says_the_same(new));
        self.accounts(deed.verb)
            .find(|(_, held)| held.fact.id == fact.id || is_like(&held.fact))
            .map(|(at, _)| at)
    }

    /// The belief that makes a fact old news: a hold on the same, or on an account that says no less.
    pub(crate) fn covering(&self, fact: &Fact, book: &Rulebook) -> Option<&Belief> {
        let fuller = || {
            let mut kin = self.kin(fact, book);
            kin.find(|(_, held, update)| *update == Update::Ignore && held.credence == Credence::Believed)
        };
        self.find_like(fact, book).or_else(|| Some(fuller()?.0)).map(|at| &self.beliefs[at])
    }

    pub(crate) fn at_mut(&mut self, at: usize) -> &mut Belief {
        &mut self.beliefs[at]
    }

    pub(crate) fn remove(&mut self, at: usize) -> Belief {
        self.long -= u16::from(at < self.long.into());
        self.beliefs.remove(at)
    }

    pub(crate) fn find_topic(&self, topic: u16) -> Option<usize> {
        self.beliefs.iter().position(|belief| belief.mark.is_topic(topic))
    }

    /// The belief in a piece of news.
    pub fn get(&self, fact: Serial) -> Option<&Belief> {
        self.find(fact).map(|at| &self.beliefs[at])
    }

    /// Whether a topic is liked, if it is known.
    pub fn opinion(&self, topic: u16) -> Option<bool> {
        Some(self.beliefs[self.find_topic(topic)?].stance()?.likes)
    }

    pub(crate) fn change_mind(&mut self, at: usize, stance: Stance) {
        self.beliefs[at].mark = Mark::topic(stance);
    }

    pub(crate) fn refresh(&mut self, at: usize, now: Tick) {
        self.beliefs[at].refreshed = now;
        if self.beliefs[at].stance().is_none() {
            self.latest = Some(now);
        }
    }

    /// Whether any news may still be alive.
    pub fn has_news(&self, now: Tick, fading: Fading) -> bool {
        self.latest.is_some_and(|latest| now.since(latest) <= fading.life)
    }

    /// The appeal that a new fact must beat to be kept, and the place that it would take.
    pub(crate) fn bar(&self, now: Tick, fading: Fading) -> (f32, usize) {
        if self.short_term().len() < usize::from(self.capacity) {
            return (f32::NEG_INFINITY, self.beliefs.len());
        }
        let short = self.beliefs.iter().enumerate().skip(self.long.into());
        let ranked = short.map(|(at, belief)| (belief.is_alive(now, fading), belief.worth(now, fading), at));
        let weakest = ranked.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        weakest.map_or((f32::INFINITY, 0), |(_, worth, at)| (worth, at))
    }

    /// Keeps a belief that is new here in short-term memory, if there is room or it beats the
    /// weakest (Algorithm 3.2).
    pub fn keep(&mut self, belief: Belief, fading: Fading) -> Kept {
        let (now, (bar, at)) = (belief.refreshed, self.bar(belief.refreshed, fading));
        let kept = Kept {
            is_kept: belief.appeal > bar,
            short_was_full: at < self.beliefs.len(),
            long_was_full: false,
        };
        if kept.is_kept {
            self.put(at, belief);
            self.refresh(at, now);
        }
        kept
    }

    fn put(&mut self, at: usize, belief: Belief) {
        if at < self.beliefs.len() {
            self.beliefs[at] = belief;
            return;
        }
        // Doubling would leave up to half of a full memory unused.
        self.beliefs.reserve_exact(1);
        self.beliefs.push(belief);
    }

    /// Makes room for the beliefs that it starts with.
    pub(crate) fn reserve(&mut self, beliefs: usize) {
        self.beliefs.reserve_exact(beliefs);
    }

    /// Keeps a belief that is new here in long-term memory, or else as [`Memory::keep`] does.
    pub fn keep_long(&mut self, belief: Belief, size: usize, fading: Fading) -> Kept {
        let long_was_full = self.long_term().len() >= size;
        let Some(place) = self.long_place(&belief, size) else {
            return Kept { long_was_full, ..self.keep(belief, fading) };
        };
        let (now, last) = (belief.refreshed, self.beliefs.len());
        if place < self.long.into() {
            self.put(place, belief);
        } else {
            self.put(last, belief);
            self.settle(last, place);
        }
        self.refresh(place, now);
        Kept { is_kept: true, short_was_full: false, long_was_full }
    }

    /// Becomes what `carry` makes of the `old` memory's beliefs, and gives up its own.
    pub(crate) fn inherit(
        &mut self,
        old: &Self,
        mut carry: impl FnMut(&Belief) -> Option<Belief>,
    ) -> Vec<Belief> {
        let own = std::mem::replace(self, Self { latest: old.latest, ..Self::new(self.capacity) });
        old.long_term().iter().filter_map(&mut carry).for_each(|belief| self.recall(belief, usize::MAX));
        old.short_term().iter().filter_map(carry).for_each(|belief| self.recall(belief, 0));
        own.beliefs
    }

    /// Adds a belief from before the run, in long-term memory while that has room.
    pub(crate) fn recall(&mut self, belief: Belief, long_size: usize) {
        let (is_long, last) = (self.long_term().len() < long_size, self.beliefs.len());
        if is_long || self.short_term().len() < self.capacity.into() {
            self.put(last, belief);
            if is_long {
                self.settle(last, self.long.into());
            }
        }
    }

    /// Strengthens a belief that has come up again, and tells whether long-term memory was full
    /// when it reached the threshold.
    pub(crate) fn repeat(&mut self, at: usize, rules: Option<LongTerm>) -> bool {
        let Some(LongTerm { size, threshold }) = rules else { return false };
        self.beliefs[at].repeats = self.beliefs[at].repeats.saturating_add(1);
        if at < self.long.into() || self.beliefs[at].strength() < threshold {
            return false;
        }
        let was_full = self.long_term().len() >= size;
        if let Some(place) = self.long_place(&self.beliefs[at], size) {
            self.settle(at, place);
        }
        was_full
    }

    /// The next free long-term place, or that of the least important if `belief` matters more.
    fn long_place(&self, belief: &Belief, size: usize) -> Option<usize> {
        let held = self.long_term();
        if held.len() < size {
            return Some(held.len());
        }
        let ranked = held.iter().map(Belief::importance).enumerate();
        let (at, least) = ranked.reduce(|least, other| if other.1 < least.1 { other } else { least })?;
        (!least.0 && belief.importance() > least).then_some(at)
    }

    fn settle(&mut self, from: usize, place: usize) {
        self.beliefs.swap(from, place);
        if place == usize::from(self.long) {
            self.long += 1;
        } else {
            self.beliefs.swap_remove(from);
        }
    }
}
