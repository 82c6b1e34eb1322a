//! How a fact becomes a belief, whether it was seen or heard.

use std::sync::Arc;

use townsfolk_runtime::{NpcId, Serial};

use super::{Cx, Npc};
use crate::{
    Basis, Belief, Credence, Deed, Envoy, Fact, Herald, Keeping, Kept, Outcome, Story, Telling, counted,
};

/// How a fact reached an NPC.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Seen,
    Told { speaker: NpcId, hops: u8, witness: NpcId, conversation: Option<Serial> },
}

/// A deed as news, with its verb's tags.
pub(super) fn news_of(deed: Deed, cx: &mut Cx<'_>) -> Option<Fact> {
    let (rules, id) = (cx.rules(), cx.serial());
    let verb = rules.book.verb(&deed)?;
    Some(Fact {
        keeping: verb.keeping,
        ..Fact::plain(id, Story::Deed(deed), verb.tags.clone(), cx.now(), rules.talk.chat)
    })
}

/// Counts the memories that were full, and tells whether the belief was kept.
pub(super) fn count_caps(kept: Kept, cx: &mut Cx<'_>) -> bool {
    for (was_full, cap) in
        [(kept.short_was_full, counted::CAP_SHORT_TERM), (kept.long_was_full, counted::CAP_LONG_TERM)]
    {
        if was_full {
            cx.count(cap);
        }
    }
    kept.is_kept
}

impl Npc {
    pub(super) fn hear_news(&mut self, from: NpcId, fact: Arc<Fact>, cx: &mut Cx<'_>) {
        if !cx.is::<Herald>(from) && !cx.is::<Envoy>(from) {
            self.learn(fact, Source::Told { speaker: from, hops: 0, witness: from, conversation: None }, cx);
        } else if fact.origin.basis == Basis::Lie {
            self.feign(fact, cx);
        } else {
            self.learn(fact, Source::Seen, cx);
        }
    }

    /// Takes up a lie of its own, to tell as if it had seen it.
    pub(super) fn feign(&mut self, fact: Arc<Fact>, cx: &mut Cx<'_>) {
        let lie = Belief { credence: Credence::Feigned, ..self.first_hold(fact, Source::Seen, cx) };
        match self.memory.find_like(&lie.fact, &cx.rules().book) {
            Some(at) => self.memory.refresh(at, cx.now()),
            None => _ = self.keep(lie, cx),
        }
    }

    fn first_hold(&self, fact: Arc<Fact>, source: Source, cx: &Cx<'_>) -> Belief {
        let (me, appeal) = (cx.id(), self.interests.appeal(&fact.tags));
        let Source::Told { speaker, hops, witness, .. } = source else {
            return Belief::new(fact, appeal, cx.now(), me, 0).attested(me, cx.rules().hearsay.seen);
        };
        let is_weighed = fact.story.deed().is_some() || cx.rules().book.gossip.believe.is_some();
        let weight =
            if is_weighed { self.weight_of_word(speaker, witness, cx) } else { cx.rules().hearsay.told };
        Belief::new(fact, appeal, cx.now(), speaker, hops.saturating_add(1)).attested(witness, weight)
    }

    pub(super) fn keep(&mut self, belief: Belief, cx: &mut Cx<'_>) -> bool {
        let rules = cx.rules();
        let is_lasting = belief.fact.keeping != Keeping::Passing && belief.credence != Credence::Doubted;
        let kept = match rules.long_term.filter(|_| is_lasting) {
            Some(long_term) => self.memory.keep_long(belief, long_term.size, rules.fading),
            None => self.memory.keep(belief, rules.fading),
        };
        count_caps(kept, cx)
    }

    pub(super) fn learn(&mut self, fact: Arc<Fact>, source: Source, cx: &mut Cx<'_>) -> Outcome {
        let (speaker, conversation) = match source {
            Source::Seen => (None, None),
            Source::Told { speaker, conversation, .. } => (Some(speaker), conversation),
        };
        if speaker.is_some() {
            self.face_accusation(&fact, cx);
        }
        let (id, story, origin) = (fact.id, fact.story.clone(), fact.origin);
        let new = self.first_hold(fact, source, cx);
        let (hops, witness) = (new.hops.into(), Some(new.witness));
        let outcome = match self.memory.find_like(&new.fact, &cx.rules().book) {
            Some(at) if self.memory.beliefs()[at].credence != Credence::Doubted => {
                self.hold_again(at, &new, cx)
            }
            doubted => self.weigh_anew(new, doubted, cx),
        };

        match (outcome, speaker) {
            (Outcome::New, None) => cx.count(counted::WITNESSED),
            (Outcome::New, Some(_)) => cx.count(counted::NEW),
            (Outcome::Repeat, Some(_)) => cx.count(counted::REPEATED),
            (_, Some(_)) => {}
            // A lasting event shows itself twice a second, which would flood the log.
            (_, None) => return outcome,
        }
        if let Some(event) = story.event().filter(|_| outcome == Outcome::New)
            && let Some(counters) = cx.rules().events.get(event as usize)
            && self.believes_for_the_first_time(event as usize)
        {
            cx.count(&counters.reached);
        }
        cx.record(Telling {
            told: cx.now(),
            speaker,
            story,
            fact: Some(id),
            hops,
            outcome,
            conversation,
            witness,
            origin,
        });
        outcome
    }

    /// Sees or hears again what it holds at `at`.
    pub(super) fn hold_again(&mut self, at: usize, again: &Belief, cx: &mut Cx<'_>) -> Outcome {
        self.memory.at_mut(at).corroborate(again);
        // Seeing a thing again keeps it fresh, whatever a repeated telling does.
        if again.hops == 0 || cx.rules().refresh_on_repeat {
            self.memory.refresh(at, cx.now());
        }
        if again.hops > 0 {
            self.repeat(at, cx);
        }
        Outcome::Repeat
    }

    /// Strengthens the belief at `at`, which may move it.
    pub(super) fn repeat(&mut self, at: usize, cx: &mut Cx<'_>) {
        if self.memory.repeat(at, cx.rules().long_term) {
            cx.count(counted::CAP_LONG_TERM);
        }
    }

    pub(super) fn believes_for_the_first_time(&mut self, event: usize) -> bool {
        let (word, bit) = (event / 64, 1 << (event % 64));
        if self.believed.len() <= word {
            self.believed.resize(word + 1, 0);
        }
        let is_first = self.believed[word] & bit == 0;
        self.believed[word] |= bit;
        is_first
    }
}
