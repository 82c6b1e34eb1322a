//! A player's character. It walks and speaks when it is bidden, and otherwise listens and remembers as any
//! NPC does, so it has ties and a reputation like theirs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Area, Contact, Filter, Gait, NpcId, Order, Serial};

use super::conversation::Stage;
use super::turn::Candidate;
use super::{Cx, Npc, Wait, news_of};
use crate::{
    Addressed, Basis, Belief, Bid, Dealing, Ending, Fact, Hand, Intent, Manner, Move, Occasion, Origin,
    Reason,
};
use crate::{Reception, Say, Side, Story, Tale, counted, looks};

/// The seconds that a player's words take, so that an answer comes promptly.
const SPEAKING: f32 = 1.0;
/// The seconds for which it walks after someone, and for which they then wait for more.
const PATIENCE: [f32; 2] = [30.0, 12.0];
/// How near it walks.
const AT_HAND: f64 = 1.0;
/// The seconds between two looks for those who are talking, and how many of them it can follow.
const LISTENING: f32 = 1.0;
const FOLLOWED: u32 = 8;
/// The most players who overhear one speaker.
const LISTENERS: usize = 16;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Address {
    to: NpcId,
    intent: Intent,
    manner: Manner,
}

impl Npc {
    fn addressing(&self) -> Option<&Address> {
        self.helm.as_ref()?.address.as_ref()
    }

    #[inline]
    pub(super) fn is_addressing(&self) -> bool {
        self.addressing().is_some()
    }

    /// Whether it is a player who is about something, and so is not to be stopped for a chat.
    #[inline]
    pub(super) fn is_preoccupied(&self) -> bool {
        self.helm.as_ref().is_some_and(|helm| {
            helm.is_walking || helm.address.is_some() || (helm.is_player && self.pursuing().is_some())
        })
    }

    /// Drops what it was about, for a walk or to stand.
    pub(super) fn set_off(&mut self, gait: Gait, cx: &mut Cx<'_>) {
        self.end_address(Reception::Interrupted, cx);
        let is_between = self.conversation.as_ref().is_some_and(|talk| matches!(talk.stage, Stage::Between));
        self.close(if is_between { Ending::Completed } else { Ending::Interrupted }, cx);
        self.drop_pursuit(cx);
        self.helm().is_walking = gait != Gait::Stand;
        if gait != Gait::Stand {
            self.leave_place();
        }
        cx.order(Order::Gait(gait));
    }

    pub(super) fn stop_walking(&mut self) {
        self.helm.iter_mut().for_each(|helm| helm.is_walking = false);
    }

    pub(super) fn address(&mut self, to: NpcId, intent: Intent, manner: Manner, cx: &mut Cx<'_>) {
        let Some(intent) = self.mean(intent, cx) else { return };
        let has_floor = |talk: &super::Conversation| {
            talk.partner == to && talk.is_own() && matches!(talk.stage, Stage::Between) && talk.turn < u8::MAX
        };
        if self.conversation.as_deref().is_some_and(has_floor) {
            self.helm().address = Some(Address { to, intent, manner });
            return self.open_turn(self.own_bid(manner, cx), cx);
        }
        self.set_off(Gait::follow(to, AT_HAND), cx);
        self.helm().address = Some(Address { to, intent, manner });
        cx.wake_at(Wait::Reach, cx.now().after(cx.rules().book.ticks(PATIENCE[0])));
    }

    /// Takes up the opinion that it is to give, or makes up the lie.
    fn mean(&mut self, intent: Intent, cx: &mut Cx<'_>) -> Option<Intent> {
        let rules = cx.rules();
        match intent {
            Intent::Topic(stance) => match self.memory.find_topic(stance.topic) {
                Some(at) => self.memory.change_mind(at, stance),
                None => {
                    let opinion = Belief::opinion(
                        rules.topics.topics.get(usize::from(stance.topic))?,
                        stance,
                        cx.now(),
                        cx.id(),
                        0,
                    );
                    self.memory.keep_long(opinion, usize::MAX, rules.fading);
                }
            },
            Intent::Lie(story, tags) => {
                let fact = match story {
                    Story::Deed(deed) => news_of(deed, cx)?,
                    story => Fact::plain(cx.serial(), story, tags, cx.now(), rules.talk.chat),
                };
                let origin = Origin { basis: Basis::Lie, parent: None, is_misnamed: fact.subject.is_some() };
                let fact = Arc::new(Fact { origin, ..fact });
                self.feign(fact.clone(), cx);
                return Some(Intent::Told(fact));
            }
            _ => {}
        }
        Some(intent)
    }

    fn own_bid(&self, manner: Manner, cx: &Cx<'_>) -> Box<Bid> {
        let (asked, appearance, hand) = (cx.now(), self.appearance, Hand::default());
        Box::new(Bid {
            asked,
            appearance,
            hand,
            has_more: true,
            listens: false,
            urgent: false,
            manner: Some(manner),
        })
    }

    /// Opens a conversation, if the one whom it means to address is among these.
    pub(super) fn accost(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        let Some(&Address { to, manner, .. }) = self.addressing().filter(|_| self.conversation.is_none())
        else {
            return;
        };
        if let Some(other) = others.iter().find(|other| other.id == to) {
            cx.cancel(Wait::Reach);
            cx.order(Order::Gait(Gait::Stand));
            self.stop_walking();
            self.propose(other, self.own_bid(manner, cx), cx);
        }
    }

    /// The move that it has been bidden to make.
    pub(super) fn bidden_move(&self, cx: &Cx<'_>) -> Option<Candidate> {
        let what = match &self.addressing()?.intent {
            Intent::Topic(stance) => Move::Topic(stance.topic),
            &Intent::Ask(subject) => Move::Ask(subject),
            &Intent::Tell(fact) => Move::News(fact),
            Intent::Told(fact) => Move::News(fact.id),
            &Intent::Exchange(overture) => Move::Exchange(overture),
            Intent::Lie(..) => return None,
        };
        let telling = cx.rules().book.ticks(SPEAKING);
        Some(Candidate { what, speaker: Side::Proposer, telling, weight: 1.0, is_public: false })
    }

    /// The lie that it has been bidden to tell, which its memory may have had no room for.
    pub(super) fn bidden_lie(&self, cx: &mut Cx<'_>) -> Option<Tale> {
        let Intent::Told(fact) = &self.addressing()?.intent else { return None };
        cx.count(counted::LIES);
        Some(Tale { fact: fact.clone(), hops: 0, witness: cx.id() })
    }

    /// After a player's turn, the other waits a while for more.
    pub(super) fn keep_the_floor(&mut self, cx: &mut Cx<'_>) {
        let patience = cx.rules().book.ticks(PATIENCE[1]);
        self.end_address(Reception::Heard, cx);
        self.reply(Say::Wait(patience), cx);
        self.wait_in(Stage::Between, patience, cx);
    }

    #[inline]
    pub(super) fn end_address(&mut self, outcome: Reception, cx: &mut Cx<'_>) {
        if let Some(Address { to, .. }) = self.helm.as_mut().and_then(|helm| helm.address.take()) {
            cx.cancel(Wait::Reach);
            cx.record(Addressed { to, outcome });
        }
    }

    pub(super) fn give_up_address(&mut self, cx: &mut Cx<'_>) {
        self.end_address(Reception::OutOfReach, cx);
        self.set_off(Gait::Stand, cx);
    }

    /// Why it will not hear a player, if it will not. If it will, it leaves whatever conversation it was in.
    pub(super) fn heed(&mut self, player: NpcId, manner: Manner, cx: &mut Cx<'_>) -> Option<Reason> {
        let is_talking =
            self.conversation.as_ref().is_some_and(|talk| talk.has_begun && talk.partner != player);
        if self.errand.is_some() || (is_talking && !manner.interrupts) {
            return Some(Reason::Busy);
        }
        self.close(Ending::Interrupted, cx);
        if is_talking {
            self.meet(player, cx.rules().talk.rudeness / 2.0, Occasion::Rudeness, cx);
        }
        None
    }

    pub(super) fn listen_around(&mut self, cx: &mut Cx<'_>) {
        let talking =
            Area::here(cx.rules().hearsay.earshot).only(Filter::ANY.with(looks::NPC).without(looks::FREE));
        self.helm().listening = Some(cx.survey(talking, FOLLOWED));
        cx.wake_at(Wait::Listen, cx.now().after(cx.rules().book.ticks(LISTENING)));
    }

    /// Tells whether this survey was for those who are talking.
    pub(super) fn lend_an_ear(&mut self, survey: Serial, found: &[Contact], cx: &mut Cx<'_>) -> bool {
        let is_own =
            self.helm.as_mut().and_then(|helm| helm.listening.take_if(|own| *own == survey)).is_some();
        found.iter().filter(|_| is_own).for_each(|other| cx.send(other.id, Dealing::Listen.into()));
        is_own
    }

    pub(super) fn be_overheard(&mut self, player: NpcId) {
        let listeners = self.conversation.as_mut().map(|talk| &mut talk.listeners);
        listeners
            .filter(|all| all.len() < LISTENERS && !all.contains(&player))
            .into_iter()
            .for_each(|all| all.push(player));
    }
}
