//! How two NPCs agree on who says what.

use rand::seq::IndexedRandom;
use townsfolk_runtime::{Contact, NpcId, Serial, Tick};
use xxhash_rust::xxh3::xxh3_64;

use super::conversation::{Conversation, Ending, Stage, say, span};
use super::moves::Line;
use super::{Cx, Npc};
use crate::topics::roulette;
use crate::{Act, Answer, Bid, Fact, Hand, Move, Picks, Reason, Say, Side, counted, looks};

/// Of two crossed proposals, the one with the higher rank goes ahead. Ids would favour the same side.
fn precedence(id: Serial, is_urgent: bool) -> (bool, u64, Serial) {
    (is_urgent, xxh3_64(&id.bits().to_le_bytes()), id)
}

/// A move that both sides accept.
#[derive(Clone, Copy)]
struct Candidate {
    what: Move,
    speaker: Side,
    telling: u32,
    weight: f32,
    is_public: bool,
}

impl Npc {
    /// Proposes to one of those it has met.
    pub(super) fn approach(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        if self.conversation.is_some() || (self.errand.is_none() && cx.now() < self.rested) {
            return;
        }
        let other = match self.errand {
            // In the tick of an alarm, the contacts are still those of the old subscription.
            Some(_) => others.choose(cx.rng()).filter(|other| other.look.has(looks::GUARDIAN)),
            None => self.observe(others, cx),
        };
        let Some(other) = other else { return };
        let bid = self.bid(other.id, cx);
        if bid.hand.is_empty() && !bid.has_more {
            return self.end_errand(cx);
        }
        let id = cx.serial();
        let _span = span(id, cx);
        cx.count(counted::PROPOSED);
        self.conversation = Some(Conversation::new(id, other.id, Stage::Proposed(bid.asked), bid.urgent));
        self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
    }

    fn bid(&self, partner: NpcId, cx: &Cx<'_>) -> Box<Bid> {
        let asked = cx.now();
        let Some(errand) = &self.errand else {
            let has_more = self.assertiveness.is_full(asked) && self.has_questions(cx.rules());
            let (hand, listens) = (self.hand(partner, asked, cx), self.cooperativeness.is_full(asked));
            return Box::new(Bid { asked, hand, has_more, listens, urgent: false });
        };
        let is_alarm = |fact: &Fact| fact.id == errand.fact && self.may_tell(fact, partner, cx);
        let hand = Hand {
            offers: self.memory.offers(asked, cx.rules().fading, is_alarm).collect(),
            ..Hand::default()
        };
        Box::new(Bid { asked, hand, has_more: false, listens: false, urgent: true })
    }

    fn is_unsaid(&self, what: Move) -> bool {
        self.conversation.as_ref().is_none_or(|conversation| !conversation.moves.contains(&what))
    }

    /// What it is willing to talk about at `tick`.
    fn hand(&self, partner: NpcId, tick: Tick, cx: &Cx<'_>) -> Hand {
        let (rules, mut hand) = (cx.rules(), Hand::default());
        if !self.assertiveness.is_full(tick) {
            return hand;
        }
        if rules.talk.weights.news > 0.0 {
            let may_tell =
                |fact: &Fact| self.is_unsaid(Move::News(fact.id)) && self.may_tell(fact, partner, cx);
            hand.offers.extend(self.memory.offers(tick, rules.fading, may_tell));
        }
        if rules.talk.weights.topic > 0.0 {
            let stances = self.memory.long_term().iter().filter_map(|belief| belief.stance());
            hand.stances.extend(stances.filter(|stance| self.is_unsaid(Move::Topic(stance.topic))));
        }
        hand
    }

    /// What it would like to hear from the other's hand.
    fn pick(&self, hand: &Hand, tick: Tick, cx: &mut Cx<'_>) -> Picks {
        let (rules, opinion) = (cx.rules(), |topic: u16| self.memory.opinion(topic));
        let topic = if hand.stances.is_empty() {
            None
        } else {
            rules.topics.choose(&hand.stances, opinion, cx.rng())
        };
        Picks { news: self.memory.best_offer(&self.interests, &hand.offers, tick, rules.fading), topic }
    }

    /// Answers a proposal that opens a conversation.
    pub(super) fn consider(&mut self, id: Serial, bid: &Bid, cx: &mut Cx<'_>) {
        let proposer = id.creator;
        if self.last == Some(id) {
            return;
        }
        if let Some(own) = &self.conversation
            && own.partner == proposer
            && matches!((own.turn, &own.stage), (0, Stage::Proposed(_)))
        {
            // Both sides see both proposals and rank them alike, so no further letter is needed.
            if precedence(own.id, own.is_urgent) > precedence(id, bid.urgent) {
                return;
            }
            let _span = span(own.id, cx);
            self.end(Ending::Declined(Reason::Crossed), cx);
        }
        let reason = if !bid.urgent && self.refuses(proposer, cx) {
            cx.count(counted::REFUSALS);
            self.last = Some(id);
            Line::new(id, Act::Refuse, proposer).record(cx);
            Reason::Disliked
        } else if self.admit(id, bid, cx) {
            return;
        } else if self.conversation.is_some() || self.errand.is_some() {
            Reason::Busy
        } else if bid.asked < self.rested && !bid.urgent {
            Reason::Unwilling
        } else {
            self.conversation = Some(Conversation::new(id, proposer, Stage::Accepted, false));
            return self.answer(bid, cx);
        };
        say(proposer, id, 0, Say::Decline(reason), cx);
    }

    /// The responder's step: it picks from the proposer's hand and shows its own.
    pub(super) fn answer(&mut self, bid: &Bid, cx: &mut Cx<'_>) {
        let Some(partner) = self.conversation.as_ref().map(|conversation| conversation.partner) else {
            return;
        };
        let listens = bid.urgent || self.cooperativeness.is_full(bid.asked);
        let picks = if listens { self.pick(&bid.hand, bid.asked, cx) } else { Picks::default() };
        let hand = if bid.listens { self.hand(partner, bid.asked, cx) } else { Hand::default() };
        if picks.news.is_some() || picks.topic.is_some() || !hand.is_empty() || (listens && bid.has_more) {
            return self.ask(Say::Accept(Box::new(Answer { picks, hand, listens })), Stage::Accepted, cx);
        }
        let reason = if listens { Reason::NothingToSay } else { Reason::Unwilling };
        self.reply(Say::Decline(reason), cx);
        self.end(Ending::Declined(reason), cx);
    }

    /// The proposer's step: it picks from the responder's hand, and draws one of the moves.
    pub(super) fn choose(&mut self, answer: &Answer, asked: Tick, cx: &mut Cx<'_>) {
        let candidates = self.candidates(answer, asked, cx);
        let drawn = roulette(candidates.iter().map(|one| one.map_or(0.0, |one| one.weight)), cx.rng());
        let (Some(chosen), Some(conversation)) =
            (drawn.and_then(|at| candidates[at]), &mut self.conversation)
        else {
            return self.close(Ending::Declined(Reason::NothingToSay), cx);
        };
        let Candidate { what, speaker, telling, is_public, .. } = chosen;
        conversation.is_public = is_public && !conversation.is_urgent;
        self.reply(Say::Begin { what, speaker, telling }, cx);
        self.begin(what, speaker == Side::Proposer, telling, cx);
    }

    /// The best telling in either direction, a topic, a question and a mention.
    fn candidates(&self, answer: &Answer, asked: Tick, cx: &mut Cx<'_>) -> [Option<Candidate>; 4] {
        let Some(conversation) = &self.conversation else { return [None; 4] };
        let (rules, theirs) = (&cx.rules().talk, self.pick(&answer.hand, asked, cx));
        let own = answer.picks.news.map(|wanted| (Side::Proposer, wanted));
        let best = own.into_iter().chain(theirs.news.map(|wanted| (Side::Responder, wanted)));
        let news = best.reduce(|own, theirs| if theirs.1.score > own.1.score { theirs } else { own }).map(
            |(speaker, wanted)| {
                let held = self.memory.get(wanted.fact).map(|belief| &belief.fact).into_iter();
                let mut facts = held.chain(
                    answer.hand.offers.iter().map(|offer| &offer.fact).filter(|fact| fact.id == wanted.fact),
                );
                let is_public = facts.all(|fact| fact.secrecy.is_none());
                let weight = if conversation.is_urgent {
                    1.0
                } else if wanted.is_new {
                    rules.weights.news
                } else {
                    rules.weights.old_news
                };
                Candidate {
                    what: Move::News(wanted.fact),
                    speaker,
                    telling: wanted.telling,
                    weight,
                    is_public,
                }
            },
        );

        let chat = |what, speaker, weight, is_public| Candidate {
            what,
            speaker,
            telling: rules.chat,
            weight,
            is_public,
        };
        // The one who opens raises the topic, as in the paper, unless it has run out of breath.
        let topic = answer
            .picks
            .topic
            .map(|topic| (topic, Side::Proposer))
            .or(theirs.topic.map(|topic| (topic, Side::Responder)));
        let topic =
            topic.map(|(topic, speaker)| chat(Move::Topic(topic), speaker, rules.weights.topic, true));
        if !answer.listens || conversation.is_urgent || !self.assertiveness.is_full(asked) {
            return [news, topic, None, None];
        }
        let aside = |(what, weight): (Move, f32)| {
            self.is_unsaid(what).then(|| chat(what, Side::Proposer, weight, false))
        };
        let (question, mention) =
            (self.question(conversation.partner, cx), self.mention(conversation.partner, cx));
        [news, topic, question.and_then(aside), mention.and_then(aside)]
    }

    /// After a turn the proposer opens another, or closes.
    pub(super) fn next_turn(&mut self, cx: &mut Cx<'_>) {
        let Some(conversation) = self.conversation.as_ref().filter(|conversation| conversation.is_own())
        else {
            return;
        };
        let turn = conversation.turn.saturating_add(1);
        let bid = (turn < cx.rules().talk.turns && !conversation.is_urgent)
            .then(|| self.bid(conversation.partner, cx));
        match (bid.filter(|bid| bid.listens || bid.has_more || !bid.hand.is_empty()), &mut self.conversation)
        {
            (Some(bid), Some(conversation)) => {
                conversation.turn = turn;
                self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
            }
            _ => self.close(Ending::Completed, cx),
        }
    }
}
