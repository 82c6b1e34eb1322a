//! Telling a fact.

use townsfolk_runtime::{NpcId, Serial};

use crate::npc::learning::Source;
use crate::npc::{Cx, Npc};
use crate::{Act, Belief, Credence, Outcome, Reply, Tale, counted};

impl Npc {
    /// Every fact that leaves an NPC passes here, so no secret can get round the test of trust.
    pub(in crate::npc) fn confide(&self, listener: NpcId, belief: &Belief, cx: &mut Cx<'_>) -> Option<Tale> {
        if belief.credence == Credence::Doubted || !self.may_tell(&belief.fact, listener, cx) {
            return None;
        }
        for (is_so, counter) in [
            (belief.fact.secrecy.is_some(), counted::SECRETS),
            (belief.credence == Credence::Feigned, counted::LIES),
        ] {
            if is_so {
                cx.count(counter);
            }
        }
        Some(Tale { fact: belief.fact.clone(), hops: belief.hops, witness: belief.witness })
    }

    pub(super) fn voice(&self, act: Act, listener: NpcId, Tale { fact, .. }: &Tale, cx: &mut Cx<'_>) {
        let act = if act == Act::News && fact.secrecy.is_some() { Act::Secret } else { act };
        self.remark(act, listener, cx)
            .about(&fact.story)
            .naming(fact.subject)
            .hushed(fact.secrecy)
            .record(cx);
    }

    pub(super) fn retell(&self, listener: NpcId, fact: Serial, cx: &mut Cx<'_>) -> Option<Tale> {
        let mut tale = self.bidden_lie(cx).or_else(|| self.confide(listener, self.memory.get(fact)?, cx))?;
        if !self.is_player() {
            self.distort(&mut tale, listener, cx);
        }
        self.voice(Act::News, listener, &tale, cx);
        self.let_carry(&tale, listener, cx);
        Some(tale)
    }

    pub(in crate::npc) fn take_word(
        &mut self,
        speaker: NpcId,
        Tale { fact, hops, witness }: Tale,
        cx: &mut Cx<'_>,
    ) -> Outcome {
        self.learn(fact, Source::Told { speaker, hops, witness, conversation: self.forum() }, cx)
    }

    /// Hears a fact, and answers with its own account if it knows better.
    pub(super) fn hear_tale(&mut self, speaker: NpcId, tale: Tale, cx: &mut Cx<'_>) -> Reply {
        let (fact, outcome) = (tale.fact.clone(), self.take_word(speaker, tale, cx));
        let has_floor =
            self.conversation.as_ref().is_some_and(|talk| talk.group.is_none()) && !self.is_player();
        if let Some((at, is_rival)) = self.knows_better(&fact, speaker, cx).filter(|_| has_floor)
            && let Some(tale) = self.confide(speaker, &self.memory.beliefs()[at], cx)
        {
            let is_own_denial = tale
                .fact
                .story
                .deed()
                .is_some_and(|deed| deed.is_denial && deed.subject.who == Some(cx.id()));
            cx.count(counted::CORRECTIONS);
            self.voice(if is_own_denial { Act::Deny } else { Act::Correct }, speaker, &tale, cx);
            // What it knows is news again, now that another story is about.
            if is_rival {
                self.memory.refresh(at, cx.now());
            }
            return Reply::Corrects(tale);
        }
        let act = match outcome {
            Outcome::Repeat => Act::OldNews,
            Outcome::Doubted => Act::Doubt,
            Outcome::New | Outcome::Ignored => Act::Surprise,
        };
        self.remark(act, speaker, cx).about(&fact.story).hushed(fact.secrecy).record(cx);
        Reply::New(outcome == Outcome::New)
    }

    pub(super) fn have_told(&mut self, fact: Serial, was_new: bool, cx: &mut Cx<'_>) {
        let Some(at) = self.memory.find(fact) else { return };
        if was_new || cx.rules().refresh_on_repeat {
            self.memory.refresh(at, cx.now());
        }
        self.repeat(at, cx);
    }
}
