//! How two NPCs agree on who says what.

use rand::seq::IndexedRandom;
use townsfolk_runtime::{Contact, NpcId, Serial};
use xxhash_rust::xxh3::xxh3_64;

use super::conversation::{Conversation, Stage, say, span};
use super::{Cx, Npc};
use crate::{
    Act, Answer, Belief, Bid, Conversing, Ending, Hand, Occasion, Picks, Reason, Say, counted, looks,
};

/// Of two crossed proposals, the one with the higher rank goes ahead. Ids would favour the same side.
fn precedence(id: Serial, is_urgent: bool) -> (bool, u64, Serial) {
    (is_urgent, xxh3_64(&id.bits().to_le_bytes()), id)
}

impl Npc {
    /// Proposes to one of those it has met.
    pub(super) fn approach(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        if self.conversation.is_some()
            || (self.errand.is_none() && cx.now() < self.rested)
            || !self.is_sociable(&cx.rules().book)
        {
            return;
        }
        let other = match self.errand {
            // In the tick of an alarm, the contacts are still those of the old subscription.
            Some(_) => others.choose(cx.rng()).filter(|other| other.look.has(looks::GUARDIAN)),
            None => self.observe(others, cx),
        };
        let Some(other) = other else { return };
        let bid = self.bid(other.id, looks::appearance(other.look), cx);
        if bid.hand.is_empty() && !bid.has_more {
            return self.end_errand(cx);
        }
        self.propose(other, bid, cx);
    }

    pub(super) fn propose(&mut self, other: &Contact, bid: Box<Bid>, cx: &mut Cx<'_>) {
        let id = cx.serial();
        let _span = span(id, cx);
        cx.count(counted::PROPOSED);
        cx.record(Conversing { id, partner: other.id, ending: None, turns: 0, guests: 0 });
        self.conversation = Some(Conversation::new(
            id,
            other.id,
            looks::appearance(other.look),
            Stage::Proposed(bid.asked),
            bid.urgent,
        ));
        self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
    }

    fn bid(&self, partner: NpcId, looks: u32, cx: &mut Cx<'_>) -> Box<Bid> {
        let (asked, appearance, rules) = (cx.now(), self.appearance, cx.rules());
        let Some(errand) = &self.errand else {
            let has_more = self.assertiveness.is_full(asked)
                && (self.has_questions(rules) || self.exchanges_from(rules) <= asked);
            let (hand, listens) = (self.hand(partner, looks, asked, cx), self.cooperativeness.is_full(asked));
            return Box::new(Bid { asked, appearance, hand, has_more, listens, urgent: false, manner: None });
        };
        let is_alarm =
            |belief: &&Belief| belief.fact.id == errand.fact && self.may_tell(&belief.fact, partner, cx);
        let alarm = self.memory.news(asked, rules.fading).filter(is_alarm);
        let hand = Hand {
            offers: alarm.map(|belief| belief.offer(asked, rules.fading)).collect(),
            ..Hand::default()
        };
        Box::new(Bid { asked, appearance, hand, has_more: false, listens: false, urgent: true, manner: None })
    }

    /// Answers a proposal that opens a conversation.
    pub(super) fn consider(&mut self, id: Serial, bid: &Bid, cx: &mut Cx<'_>) {
        let proposer = id.creator;
        if self.last == Some(id) {
            return;
        }
        if let Some(own) = &self.conversation
            && own.partner == proposer
            && bid.manner.is_none()
            && !self.is_addressing()
            && matches!((own.turn, &own.stage), (0, Stage::Proposed(_)))
        {
            // Both sides see both proposals and rank them alike, so no further letter is needed.
            if precedence(own.id, own.is_urgent) > precedence(id, bid.urgent) {
                return;
            }
            let _span = span(own.id, cx);
            self.end(Ending::Declined(Reason::Crossed), cx);
        }
        let reason = if !self.is_sociable(&cx.rules().book) || self.is_preoccupied() {
            Reason::Busy
        } else if !(bid.urgent || bid.manner.is_some_and(|manner| manner.is_aggressive))
            && self.refuses(proposer, cx)
        {
            cx.count(counted::REFUSALS);
            self.last = Some(id);
            self.remark(Act::Refuse, proposer, cx).within(id).record(cx);
            Reason::Disliked
        } else if let Some(reason) = bid.manner.and_then(|manner| self.heed(proposer, manner, cx)) {
            reason
        } else if self.admit(id, bid, cx) {
            return;
        } else if self.conversation.is_some() || self.errand.is_some() {
            Reason::Busy
        } else if bid.asked < self.rested && !bid.urgent && bid.manner.is_none() {
            Reason::Unwilling
        } else {
            self.conversation = Some(Conversation::new(id, proposer, bid.appearance, Stage::Accepted, false));
            return self.answer(bid, cx);
        };
        say(proposer, id, 0, Say::Decline(reason), cx);
    }

    /// The responder's step: it picks from the proposer's hand and shows its own.
    pub(super) fn answer(&mut self, bid: &Bid, cx: &mut Cx<'_>) {
        let Some(partner) = self.conversation.as_ref().map(|conversation| conversation.partner) else {
            return;
        };
        if bid.manner.is_some_and(|manner| manner.is_aggressive) {
            self.meet(partner, cx.rules().talk.rudeness, Occasion::Rudeness, cx);
        }
        let listens = bid.urgent || bid.manner.is_some() || self.cooperativeness.is_full(bid.asked);
        let picks = if listens { self.pick(partner, &bid.hand, bid.asked, cx) } else { Picks::default() };
        let hand =
            if bid.listens { self.hand(partner, bid.appearance, bid.asked, cx) } else { Hand::default() };
        if picks.news.is_some() || picks.topic.is_some() || !hand.is_empty() || (listens && bid.has_more) {
            return self.ask(Say::Accept(Box::new(Answer { picks, hand, listens })), Stage::Accepted, cx);
        }
        let reason = if listens { Reason::NothingToSay } else { Reason::Unwilling };
        self.reply(Say::Decline(reason), cx);
        self.end(Ending::Declined(reason), cx);
    }

    /// After a turn the proposer opens another, or closes.
    pub(super) fn next_turn(&mut self, cx: &mut Cx<'_>) {
        let Some(conversation) = self.conversation.as_ref().filter(|conversation| conversation.is_own())
        else {
            return;
        };
        if self.is_player() {
            return self.keep_the_floor(cx);
        }
        let bid = (conversation.turn.saturating_add(1) < cx.rules().talk.turns && !conversation.is_urgent)
            .then(|| self.bid(conversation.partner, conversation.appearance, cx));
        match bid.filter(|bid| bid.listens || bid.has_more || !bid.hand.is_empty()) {
            Some(bid) => self.open_turn(bid, cx),
            None => self.close(Ending::Completed, cx),
        }
    }

    pub(super) fn open_turn(&mut self, bid: Box<Bid>, cx: &mut Cx<'_>) {
        self.conversation.iter_mut().for_each(|conversation| conversation.turn += 1);
        self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
    }
}
