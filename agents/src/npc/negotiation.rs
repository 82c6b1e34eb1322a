//! How two NPCs agree on who tells what.

use rand::seq::IndexedRandom;
use townsfolk_runtime::{Contact, Serial, Tick};
use xxhash_rust::xxh3::xxh3_64;

use super::conversation::{Conversation, Ending, Stage, say, span};
use super::{Cx, Npc};
use crate::{Bid, Offer, Reason, Say, Side, counted, looks};

/// Of two crossed proposals, the one with the higher rank goes ahead. Ids would favour the same side.
fn rank(id: Serial, is_urgent: bool) -> (bool, u64, Serial) {
    (is_urgent, xxh3_64(&id.bits().to_le_bytes()), id)
}

impl Npc {
    /// Proposes to one of those it has met.
    pub(super) fn approach(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        if self.conversation.is_some() || (self.errand.is_none() && cx.now() < self.rested) {
            return;
        }
        let bid = self.bid(cx);
        if bid.offers.is_empty() {
            return self.end_errand(cx);
        }
        let Some(other) = others.choose(cx.rng()) else { return };
        // In the tick of an alarm, the contacts are still those of the old subscription.
        if bid.urgent && !other.look.has(looks::GUARDIAN) {
            return;
        }
        let id = cx.serial();
        let _span = span(id, cx);
        cx.count(counted::PROPOSED);
        self.conversation = Some(Conversation::new(id, other.id, Stage::Proposed(bid.asked), bid.urgent));
        self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
    }

    fn bid(&self, cx: &Cx<'_>) -> Bid {
        let asked = cx.now();
        let Some(errand) = &self.errand else {
            return Bid {
                asked,
                offers: self.offers(asked, cx),
                listens: self.cooperativeness.is_full(asked),
                urgent: false,
            };
        };
        let offers =
            self.memory.offers(asked, cx.rules().fading).filter(|offer| offer.fact.id == errand.fact);
        Bid { asked, offers: offers.collect(), listens: false, urgent: true }
    }

    /// What it is willing to tell at `tick`.
    fn offers(&self, tick: Tick, cx: &Cx<'_>) -> Vec<Offer> {
        if !self.assertiveness.is_full(tick) {
            return Vec::new();
        }
        let told = self.conversation.as_ref().map_or(&[][..], |conversation| &conversation.told);
        let mut offers = Vec::with_capacity(self.memory.beliefs().len());
        offers.extend(
            self.memory.offers(tick, cx.rules().fading).filter(|offer| !told.contains(&offer.fact.id)),
        );
        offers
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
            if rank(own.id, own.is_urgent) > rank(id, bid.urgent) {
                return;
            }
            let _span = span(own.id, cx);
            self.end(Ending::Declined(Reason::Crossed), cx);
        }
        if self.conversation.is_some() || self.errand.is_some() {
            say(proposer, id, 0, Say::Decline(Reason::Busy), cx);
        } else if bid.asked < self.rested && !bid.urgent {
            say(proposer, id, 0, Say::Decline(Reason::Unwilling), cx);
        } else {
            self.conversation = Some(Conversation::new(id, proposer, Stage::Accepted, false));
            self.answer(bid, cx);
        }
    }

    /// The responder's step: it scores the offers and makes its own.
    pub(super) fn answer(&mut self, bid: &Bid, cx: &mut Cx<'_>) {
        let listens = bid.urgent || self.cooperativeness.is_full(bid.asked);
        let heard = if listens { &bid.offers[..] } else { &[] };
        let wanted = self.memory.best_offer(&self.interests, heard, bid.asked, cx.rules().fading);
        let offers = if bid.listens { self.offers(bid.asked, cx) } else { Vec::new() };
        if wanted.is_some() || !offers.is_empty() {
            return self.ask(Say::Accept { wanted, offers }, Stage::Accepted, cx);
        }
        let reason = if listens { Reason::NothingToSay } else { Reason::Unwilling };
        self.reply(Say::Decline(reason), cx);
        self.end(Ending::Declined(reason), cx);
    }

    /// The proposer's step: it scores the responder's offers, and the best telling of all wins.
    pub(super) fn choose(
        &mut self,
        wanted: Option<(Serial, f32)>,
        offers: &[Offer],
        asked: Tick,
        cx: &mut Cx<'_>,
    ) {
        let own =
            wanted.and_then(|(fact, score)| Some((Side::Proposer, &self.memory.get(fact)?.fact, score)));
        let theirs = self.memory.best_offer(&self.interests, offers, asked, cx.rules().fading);
        let theirs = theirs.and_then(|(fact, score)| {
            Some((Side::Responder, &offers.iter().find(|offer| offer.fact.id == fact)?.fact, score))
        });
        let best =
            own.into_iter().chain(theirs).reduce(|own, theirs| if theirs.2 > own.2 { theirs } else { own });
        let Some((speaker, fact, telling)) = best.map(|(speaker, fact, _)| (speaker, fact.id, fact.telling))
        else {
            return self.close(Ending::Declined(Reason::NothingToSay), cx);
        };
        self.reply(Say::Begin { fact, speaker, telling }, cx);
        self.begin(fact, speaker == Side::Proposer, telling, cx);
    }

    /// After a telling the proposer opens another turn, or closes.
    pub(super) fn next_turn(&mut self, cx: &mut Cx<'_>) {
        let Some(conversation) = self.conversation.as_ref().filter(|conversation| conversation.is_own())
        else {
            return;
        };
        let turn = conversation.turn.saturating_add(1);
        let bid = (turn < cx.rules().talk.turns && !conversation.is_urgent).then(|| self.bid(cx));
        match (bid.filter(|bid| bid.listens || !bid.offers.is_empty()), &mut self.conversation) {
            (Some(bid), Some(conversation)) => {
                conversation.turn = turn;
                self.ask(Say::Propose(bid), Stage::Proposed(cx.now()), cx);
            }
            _ => self.close(Ending::Completed, cx),
        }
    }
}
