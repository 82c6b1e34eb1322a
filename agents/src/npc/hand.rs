//! What an NPC would talk about, and what it would like to hear.

use townsfolk_runtime::{NpcId, Tick};

use super::ruling::{Ruling, Terms};
use super::{Cx, Npc};
use crate::choice::best;
use crate::reasoning::phrase;
use crate::{
    Belief, Credence, Fact, Hand, Move, Offer, Picks, Reasoning, Rules, Story, Wanted, Weighed, counted,
};

/// The speaker's part of the score of a telling.
fn worth(ruling: &mut Ruling<'_>, belief: &Belief, usual: f32, to: (NpcId, u32), terms: &mut Terms) -> f32 {
    ruling.weigh(&[("its appeal times its freshness", usual)], terms, |rule, scope| {
        scope.face_for(rule, to.0, to.1);
        scope.consider(belief);
    })
}

impl Npc {
    pub(super) fn is_unsaid(&self, what: Move) -> bool {
        self.conversation.as_ref().is_none_or(|conversation| !conversation.moves.contains(&what))
    }

    /// Whether it would give a belief that is asked for or called for, however stale.
    pub(super) fn would_tell(&self, belief: &Belief, listener: NpcId, cx: &Cx<'_>) -> bool {
        let (rule, to) = (&cx.rules().book.gossip.tell, (listener, self.looks_of(listener)));
        belief.credence != Credence::Doubted
            && self.may_tell(&belief.fact, listener, cx)
            && (rule.is_none()
                || worth(&mut self.ruling(rule, cx), belief, belief.appeal, to, &mut None) > 0.0)
    }

    /// The news that it, who is `me`, would offer a listener of these looks, or else a stranger; the best first.
    pub fn rumors(
        &self,
        me: NpcId,
        listener: Option<(NpcId, u32)>,
        rules: &Rules,
        now: Tick,
    ) -> Vec<&Belief> {
        let (rule, to) = (&rules.book.gossip.tell, listener.unwrap_or((NpcId::from_bits(u32::MAX), 0)));
        let mut ruling = Ruling::new(rule, || self.scope(me, rules, now));
        let safe = self
            .memory
            .news(now, rules.fading)
            .filter(|belief| self.is_safe_to_tell(&belief.fact, (me, listener.map(|to| to.0)), rules, now));
        let mut news: Vec<(f32, &Belief)> = safe
            .map(|belief| {
                (worth(&mut ruling, belief, belief.worth(now, rules.fading), to, &mut None), belief)
            })
            .collect();
        news.retain(|one| one.0 > 0.0 || rule.is_none());
        news.sort_by(|a, b| b.0.total_cmp(&a.0));
        news.into_iter().map(|one| one.1).collect()
    }

    /// Whether it holds neither this fact nor an account that says as much.
    pub fn is_news(&self, fact: &Fact, rules: &Rules) -> bool {
        self.memory.covering(fact, &rules.book).is_none()
    }

    /// What it is willing to talk about at `tick`.
    pub(super) fn hand(&self, partner: NpcId, looks: u32, tick: Tick, cx: &mut Cx<'_>) -> Hand {
        let (rules, mut hand) = (cx.rules(), Hand::default());
        if !self.assertiveness.is_full(tick) || self.is_player() {
            return hand;
        }
        if rules.talk.weights.news > 0.0 && self.memory.has_news(tick, rules.fading) {
            let news =
                || self.memory.news(tick, rules.fading).filter(|b| self.is_unsaid(Move::News(b.fact.id)));
            let weigh = |ruling: &mut Ruling<'_>, belief: &Belief, terms: &mut Terms| {
                worth(ruling, belief, belief.worth(tick, rules.fading), (partner, looks), terms)
            };
            let rule = &rules.book.gossip.tell;
            {
                let mut ruling = self.ruling(rule, cx);
                for belief in news().filter(|belief| self.may_tell(&belief.fact, partner, cx)) {
                    let worth = weigh(&mut ruling, belief, &mut None);
                    if worth > 0.0 || rule.is_none() {
                        hand.offers.push(Offer { fact: belief.fact.clone(), worth });
                    }
                }
            }
            self.explain(cx, |cx| {
                let mut ruling = self.ruling(rule, cx);
                let options = news().map(|belief| {
                    let (what, mut terms) = (phrase![belief.fact.story.clone()], Some(Vec::new()));
                    if !self.may_tell(&belief.fact, partner, cx) {
                        return Weighed::barred(what, "it keeps this from them".into());
                    }
                    let worth = weigh(&mut ruling, belief, &mut terms);
                    let is_offered = hand.offers.iter().any(|offer| offer.fact.id == belief.fact.id);
                    Weighed::new(what, worth, terms.unwrap_or_default()).chosen_if(is_offered)
                });
                Reasoning { question: phrase!["what news to offer ", partner], options: options.collect() }
            });
        }
        if rules.talk.weights.topic > 0.0 {
            let stances = self.memory.long_term().iter().filter_map(|belief| belief.stance());
            hand.stances.extend(stances.filter(|stance| self.is_unsaid(Move::Topic(stance.topic))));
        }
        hand
    }

    /// What it would like to hear from the other's hand.
    pub(super) fn pick(&self, speaker: NpcId, hand: &Hand, tick: Tick, cx: &mut Cx<'_>) -> Picks {
        Picks {
            topic: self.pick_topic(speaker, hand, cx),
            news: self.pick_news(speaker, &hand.offers, tick, cx),
        }
    }

    fn pick_topic(&self, speaker: NpcId, hand: &Hand, cx: &mut Cx<'_>) -> Option<u16> {
        let (topics, opinion) = (&cx.rules().topics, |topic: u16| self.memory.opinion(topic));
        let (topic, shares) =
            if hand.stances.is_empty() { None } else { topics.draw(&hand.stances, opinion, cx.rng()) }?;
        self.explain(cx, |_| {
            let kind = topics.topics[usize::from(topic)].kind as usize;
            let options = counted::TOPICS.iter().zip(shares).enumerate().map(|(at, (name, share))| {
                let mut what = phrase![name.trim_start_matches("topics.")];
                what.extend(
                    (at == kind)
                        .then(|| phrase![", and of those ", Story::Topic(topic)])
                        .into_iter()
                        .flatten(),
                );
                Weighed::of(what, &[("its share of the mean scores drawn", share)]).chosen_if(at == kind)
            });
            let question = phrase!["which kind of topic to hear from ", speaker, ", drawn by weight"];
            Reasoning { question, options: options.collect() }
        });
        Some(topic)
    }

    fn pick_news(&self, speaker: NpcId, offers: &[Offer], tick: Tick, cx: &mut Cx<'_>) -> Option<Wanted> {
        let (rules, me) = (cx.rules(), cx.id());
        let weighed = || {
            let mut own = self.memory.listener(&self.interests, tick, rules.fading);
            offers.iter().map(move |offer| {
                let (fact, held) = (&offer.fact, self.memory.covering(&offer.fact, &rules.book));
                // Where belief takes several tellers, one more is as good as news.
                let is_unconvinced = |held: &Belief| {
                    held.credence == Credence::Doubted
                        && rules.book.gossip.believe.is_some()
                        && self.psyche().is_some_and(|psyche| !psyche.has_doubted(held.fact.id, speaker))
                };
                let took_part = fact.exchange().is_some_and(|deed| {
                    deed.object.who == Some(me) || (deed.subject.who == Some(me) && !fact.origin.is_misnamed)
                });
                // A denial is nothing to one who does not believe the charge.
                let is_idle = fact.story.deed().is_some_and(|deed| deed.is_denial)
                    && !self
                        .memory
                        .rivals(fact, &rules.book)
                        .any(|(_, held)| held.credence == Credence::Believed);
                let own = if took_part || is_idle { 0.0 } else { own(fact, held) };
                (offer, own, offer.wanted(own, held.is_none_or(is_unconvinced)))
            })
        };
        let chosen = best(weighed().map(|(_, _, wanted)| wanted));
        if !offers.is_empty() {
            self.explain(cx, |_| {
                let options = weighed().map(|(offer, own, wanted)| {
                    let what = phrase![offer.fact.story.clone()];
                    let own_words =
                        if wanted.is_new { "its appeal to the listener" } else { "its worth as old news" };
                    match own {
                        0.0 => Weighed::barred(what, "it does not care to hear this".into()),
                        _ => {
                            Weighed::of(what, &[("its worth to the speaker", offer.worth), (own_words, own)])
                        }
                    }
                    .chosen_if(chosen.is_some_and(|chosen| chosen.fact == wanted.fact))
                });
                let question = phrase!["what news to hear from ", speaker, ", by the highest score"];
                Reasoning { question, options: options.collect() }
            });
        }
        chosen
    }
}
