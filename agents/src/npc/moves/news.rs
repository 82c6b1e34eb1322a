//! Telling a fact.

use townsfolk_runtime::{NpcId, Serial};

use crate::npc::learning::Source;
use crate::npc::{Cx, Npc};
use crate::{Act, Belief, Outcome, Tale, counted};

impl Npc {
    /// Every fact that leaves an NPC passes here, so no secret can get round the test of trust.
    pub(super) fn confide(&self, listener: NpcId, belief: &Belief, cx: &mut Cx<'_>) -> Option<Tale> {
        if !self.may_tell(&belief.fact, listener, cx) {
            return None;
        }
        if belief.fact.secrecy.is_some() {
            cx.count(counted::SECRETS);
        }
        Some(Tale { fact: belief.fact.clone(), hops: belief.hops })
    }

    pub(super) fn tell(&self, listener: NpcId, belief: &Belief, cx: &mut Cx<'_>) -> Option<Tale> {
        let (tale, fact) = (self.confide(listener, belief, cx)?, &belief.fact);
        let line = self
            .remark(if fact.secrecy.is_some() { Act::Secret } else { Act::News }, listener, cx)
            .about(&fact.story);
        fact.subject.into_iter().fold(line, |line, subject| line.naming(subject)).record(cx);
        Some(tale)
    }

    /// Tells whether the fact was new, and kept.
    pub(super) fn hear_tale(&mut self, speaker: NpcId, Tale { fact, hops }: Tale, cx: &mut Cx<'_>) -> bool {
        let story = fact.story.clone();
        let outcome = self.learn(fact, Source::Told { speaker, hops, conversation: self.forum() }, cx);
        self.remark(if outcome == Outcome::Repeat { Act::OldNews } else { Act::Surprise }, speaker, cx)
            .about(&story)
            .record(cx);
        outcome == Outcome::New
    }

    pub(super) fn have_told(&mut self, fact: Serial, was_new: bool, cx: &mut Cx<'_>) {
        let Some(at) = self.memory.find(fact) else { return };
        if was_new || cx.rules().refresh_on_repeat {
            self.memory.refresh(at, cx.now());
        }
        self.repeat(at, cx);
    }
}
