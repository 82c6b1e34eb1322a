//! Giving an opinion of a topic. Agreeing draws two together, and disagreeing drives them apart.

use townsfolk_runtime::NpcId;

use crate::npc::learning::count_caps;
use crate::npc::ruling::Terms;
use crate::npc::{Cx, Npc};
use crate::reasoning::phrase;
use crate::rulebook::Given;
use crate::{Act, Belief, Occasion, Rank, Reasoning, Stance, Story, Weighed, counted};

impl Npc {
    pub(super) fn raise(&self, listener: NpcId, topic: u16, cx: &mut Cx<'_>) -> Option<Stance> {
        let (likes, kind) =
            (self.memory.opinion(topic)?, cx.rules().topics.topics.get(usize::from(topic))?.kind);
        cx.count(counted::TOPICS[kind as usize]);
        self.remark(if likes { Act::Like } else { Act::Dislike }, listener, cx)
            .about(&Story::Topic(topic))
            .record(cx);
        Some(Stance { topic, likes })
    }

    /// Hears an opinion, and tells whether it ends up sharing it. That may have been `chosen` for it.
    pub(super) fn weigh(
        &mut self,
        speaker: NpcId,
        heard: Stance,
        chosen: Option<bool>,
        cx: &mut Cx<'_>,
    ) -> bool {
        let (rules, held) = (cx.rules(), self.memory.find_topic(heard.topic));
        let Some(topic) = rules.topics.topics.get(usize::from(heard.topic)) else { return false };
        // A new topic is liked or disliked at even odds.
        let own = chosen.map(|agrees| agrees == heard.likes).or_else(|| self.memory.opinion(heard.topic));
        let differs = own.unwrap_or_else(|| cx.chance(0.5)) != heard.likes;
        let adopts = differs
            && chosen.is_none()
            && rules.topics.adoption > 0.0
            && self.rank(speaker, cx) >= Rank::Friend
            && cx.chance(rules.topics.adoption);
        let agrees = !differs || adopts;
        let stance = Stance { likes: heard.likes == agrees, ..heard };
        match held {
            Some(at) => {
                self.memory.change_mind(at, stance);
                self.memory.refresh(at, cx.now());
                self.repeat(at, cx);
            }
            None => drop(count_caps(
                self.memory.keep(Belief::opinion(topic, stance, cx.now(), speaker, 1), rules.fading),
                cx,
            )),
        }
        self.has_topics =
            self.has_topics || self.memory.long_term().iter().any(|belief| belief.stance().is_some());

        let (act, counter) = match (adopts, agrees) {
            (true, _) => (Act::Persuaded, counted::ADOPTIONS),
            (_, true) => (Act::Agree, counted::AGREEMENTS),
            (_, false) => (Act::Disagree, counted::DISAGREEMENTS),
        };
        cx.count(counter);
        self.remark(act, speaker, cx).about(&Story::Topic(heard.topic)).record(cx);
        self.take_opinion(speaker, Some(heard.topic), agrees, cx);
        agrees
    }

    pub(in crate::npc) fn take_opinion(
        &mut self,
        other: NpcId,
        topic: Option<u16>,
        agrees: bool,
        cx: &mut Cx<'_>,
    ) {
        let (ties, looks) = (&cx.rules().ties, self.looks_of(other));
        let usual = [if agrees { ("they agree", ties.agree) } else { ("they disagree", ties.disagree) }];
        let change = |cx: &Cx<'_>, terms: &mut Terms| {
            self.ruling(&cx.rules().book.gossip.tie, cx).weigh(&usual, terms, |rule, scope| {
                scope.face_for(rule, other, looks);
                scope.give(Given::Agrees, agrees);
            })
        };
        self.explain(cx, |cx| {
            let mut terms = Some(Vec::new());
            let change = change(cx, &mut terms);
            let option =
                Weighed::new(phrase!["the change"], change, terms.unwrap_or_default()).chosen_if(true);
            Reasoning { question: phrase!["what a topic does to its tie to ", other], options: vec![option] }
        });
        let change = change(cx, &mut None);
        self.meet(other, change, Occasion::Opinion { topic, agrees }, cx);
    }
}
