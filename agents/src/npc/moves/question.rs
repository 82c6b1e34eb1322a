//! Questions about a third person or an item, which are answered from memory or not at all.

use std::sync::Arc;

use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::NpcId;

use crate::npc::{Cx, Npc};
use crate::{
    Act, Belief, Fact, Impression, Keeping, Move, Reply, Rules, Story, Subject, Tags, Tale, counted,
};

/// That a shop sells something is common news.
const STOCK_APPEAL: f32 = 10.0;

#[derive(Debug, Serialize, Deserialize)]
pub(in crate::npc) struct Business {
    /// What it asks about until it learns something.
    pub wants: Vec<Subject>,
    pub sells: Vec<u16>,
}

impl Subject {
    fn is_in(self, fact: &Fact) -> bool {
        match self {
            Self::Person(person) => fact.subject == Some(person),
            Self::Item(item) => fact.item == Some(item),
        }
    }
}

impl Npc {
    /// A shopkeeper knows what it sells, and that can be passed on like any fact.
    pub(in crate::npc) fn open_shop(&mut self, cx: &mut Cx<'_>) {
        for &item in self.business.iter().flat_map(|business| &business.sells) {
            let (id, tags) = (cx.serial(), Tags::default().for_everyone(STOCK_APPEAL));
            let fact = Fact::plain(id, Story::Stock(item), tags, cx.now(), cx.rules().talk.chat);
            let (place, subject, item) = (Some(self.outing.home), Some(cx.id()), Some(item));
            // Those who hear of it can refer others to the shop long after it has stopped being news.
            let keeping =
                if cx.rules().long_term.is_some() { Keeping::Significant } else { Keeping::Passing };
            let fact = Arc::new(Fact { place, subject, item, keeping, ..fact });
            let belief = Belief::new(fact, STOCK_APPEAL, cx.now(), cx.id(), 0);
            self.memory.keep_long(belief, usize::MAX, cx.rules().fading);
        }
    }

    /// Whether it has set out to ask about anything.
    pub(in crate::npc) fn has_questions(&self, rules: &Rules) -> bool {
        rules.talk.weights.question > 0.0
            && self.business.as_ref().is_some_and(|business| !business.wants.is_empty())
    }

    /// What it has set out to ask, or else an idle question about an acquaintance.
    pub(in crate::npc) fn question(&self, listener: NpcId, cx: &mut Cx<'_>) -> Option<(Move, f32)> {
        let rules = cx.rules();
        if rules.talk.weights.question == 0.0 {
            return None;
        }
        let wants = self
            .business
            .iter()
            .flat_map(|business| &business.wants)
            .filter(|&&want| want != Subject::Person(listener));
        if let Some(&subject) = wants.choose(cx.rng()) {
            return Some((Move::Ask(subject), rules.talk.weights.news.max(rules.talk.weights.question)));
        }
        let tie = self.ties.iter(cx.now(), &rules.ties).choose(cx.rng()).filter(|tie| tie.to != listener)?;
        Some((Move::Ask(Subject::Person(tie.to)), rules.talk.weights.question))
    }

    pub(super) fn inquire(&self, listener: NpcId, subject: Subject, cx: &mut Cx<'_>) -> Subject {
        cx.count(counted::QUESTIONS);
        match subject {
            Subject::Person(person) => self.remark(Act::AskPerson, listener, cx).naming(person).record(cx),
            Subject::Item(item) => {
                self.remark(Act::AskItem, listener, cx).about(&Story::Stock(item)).record(cx)
            }
        }
        subject
    }

    /// Its best belief on a subject that `asker` may hear. A long-term one is given however stale.
    fn best_on(&self, asker: NpcId, subject: Subject, cx: &Cx<'_>) -> Option<&Belief> {
        let alive =
            self.memory.short_term().iter().filter(|belief| belief.is_alive(cx.now(), cx.rules().fading));
        let beliefs = self.memory.long_term().iter().chain(alive).filter(|belief| belief.stance().is_none());
        let on_subject =
            beliefs.filter(|belief| subject.is_in(&belief.fact) && self.would_tell(belief, asker, cx));
        on_subject.max_by_key(|belief| (belief.is_own_stock(), belief.fact.time))
    }

    /// Says that it knows nothing, whatever it knows.
    pub(super) fn withhold(&self, asker: NpcId, subject: Subject, cx: &mut Cx<'_>) -> Reply {
        match subject {
            Subject::Person(person) => self.remark(Act::DontKnow, asker, cx).naming(person).record(cx),
            Subject::Item(item) => self.remark(Act::NoItem, asker, cx).about(&Story::Stock(item)).record(cx),
        }
        Reply::Knows(None, None)
    }

    pub(super) fn recall(&self, asker: NpcId, subject: Subject, cx: &mut Cx<'_>) -> Reply {
        let belief = self.best_on(asker, subject, cx);
        match subject {
            Subject::Person(person) => {
                let impression = self.speak_of(asker, person, cx);
                let tale = belief.and_then(|belief| self.confide(asker, belief, cx));
                tale.iter().for_each(|tale| self.voice(Act::News, asker, tale, cx));
                if impression.is_none() && tale.is_none() {
                    return self.withhold(asker, subject, cx);
                }
                Reply::Knows(tale, impression)
            }
            Subject::Item(item) => {
                let line = match belief {
                    None => return self.withhold(asker, subject, cx),
                    Some(belief) if belief.is_own_stock() => self.remark(Act::HaveItem, asker, cx),
                    Some(belief) if belief.hops == 0 => {
                        self.remark(Act::Direct, asker, cx).at(belief.fact.place)
                    }
                    Some(belief) => {
                        self.remark(Act::Refer, asker, cx).naming(belief.source).at(belief.fact.place)
                    }
                };
                line.about(&Story::Stock(item))
                    .hushed(belief.and_then(|belief| belief.fact.secrecy))
                    .record(cx);
                Reply::Knows(belief.and_then(|belief| self.confide(asker, belief, cx)), None)
            }
        }
    }

    pub(super) fn take_answer(
        &mut self,
        speaker: NpcId,
        subject: Subject,
        tale: Option<Tale>,
        impression: Option<Impression>,
        cx: &mut Cx<'_>,
    ) {
        if let Some(business) = self.business.as_mut().filter(|_| tale.is_some() || impression.is_some()) {
            business.wants.retain(|&want| want != subject);
        }
        if let Some(tale) = tale {
            self.take_word(speaker, tale, cx);
        }
        impression.into_iter().for_each(|impression| _ = self.take_impression(speaker, impression, cx));
    }
}
