//! One side of a conversation: its stages, its tellings and how it ends.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use townsfolk_runtime::{NpcId, Order, Serial, Tick};
use tracing::span::EnteredSpan;

use super::learning::Source;
use super::{Cx, Npc, Wait};
use crate::{Fact, Letter, Outcome, Reason, Say, Side, Talk, counted};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Stage {
    /// The proposer waits for an answer to the bid that it made at this tick.
    Proposed(Tick),
    /// The responder waits for the choice.
    Accepted,
    Speaking {
        fact: Arc<Fact>,
        hops: u16,
        since: Tick,
    },
    /// The speaker waits to learn whether the fact was new.
    Told(Serial),
    Listening {
        since: Tick,
        telling: u32,
    },
    /// The responder waits for another turn, or the close.
    Between,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Conversation {
    pub id: Serial,
    pub partner: NpcId,
    pub turn: u8,
    pub stage: Stage,
    /// Whether a telling has begun. Until then both walk on, so a fruitless proposal costs no step.
    pub has_begun: bool,
    pub is_urgent: bool,
    /// What has been told, so that nobody tells it straight back.
    pub told: SmallVec<[Serial; 2]>,
}

impl Conversation {
    pub fn new(id: Serial, partner: NpcId, stage: Stage, is_urgent: bool) -> Self {
        Self { id, partner, turn: 0, stage, has_begun: false, is_urgent, told: SmallVec::new() }
    }

    /// Whether this side proposed it.
    pub fn is_own(&self) -> bool {
        self.id.creator != self.partner
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Completed,
    Declined(Reason),
    TimedOut,
    Interrupted,
}

/// A conversation is stored and resumed, so it cannot hold a span open. Each of its steps, on both
/// sides, enters a span with the same `id`, and a filter on that id follows it.
pub(super) fn span(id: Serial, cx: &Cx<'_>) -> EnteredSpan {
    tracing::debug_span!("conversation", %id, npc = %cx.id(), tick = cx.now().0).entered()
}

pub(super) fn say(to: NpcId, conversation: Serial, turn: u8, say: Say, cx: &mut Cx<'_>) {
    tracing::debug!(%to, turn, "{}", describe(&say));
    cx.send(to, Letter::Talk(Talk { conversation, turn, say }));
}

fn describe(say: &Say) -> String {
    match say {
        Say::Propose(bid) => format!("proposes, with {} to offer", bid.offers.len()),
        Say::Accept { offers, .. } => format!("accepts, with {} to offer", offers.len()),
        Say::Decline(reason) => format!("declines: {reason:?}"),
        Say::Begin { fact, speaker, .. } => format!("chooses fact {fact}, told by the {speaker:?}"),
        Say::Tell { fact, .. } => format!("has told fact {}", fact.id),
        Say::Heard { new } => format!("has heard it, and it was {}", if *new { "new" } else { "not new" }),
        Say::Close => "closes".into(),
    }
}

impl Npc {
    /// Says something in the present conversation, and waits in `stage` for the answer.
    pub(super) fn ask(&mut self, what: Say, stage: Stage, cx: &mut Cx<'_>) {
        self.reply(what, cx);
        self.wait_in(stage, cx.rules().talk.timeout, cx);
    }

    pub(super) fn reply(&self, what: Say, cx: &mut Cx<'_>) {
        if let Some(Conversation { id, partner, turn, .. }) = self.conversation {
            say(partner, id, turn, what, cx);
        }
    }

    fn wait_in(&mut self, stage: Stage, ticks: u32, cx: &mut Cx<'_>) {
        if let Some(conversation) = &mut self.conversation {
            conversation.stage = stage;
            cx.wake_at(Wait::Talk, cx.now().after(ticks));
        }
    }

    pub(super) fn hear(
        &mut self,
        from: NpcId,
        Talk { conversation: id, turn, say: said }: Talk,
        cx: &mut Cx<'_>,
    ) {
        let _span = span(id, cx);
        let Some(current) =
            self.conversation.as_mut().filter(|current| (current.id, current.partner) == (id, from))
        else {
            return match said {
                Say::Propose(bid) if turn == 0 && id.creator == from => self.consider(id, &bid, cx),
                Say::Decline(_) | Say::Close | Say::Heard { .. } => {}
                // The sender believes in a conversation that is over here. Free it at once.
                _ => say(from, id, turn, Say::Close, cx),
            };
        };
        match (said, &current.stage) {
            (Say::Close, Stage::Between) => self.end(Ending::Completed, cx),
            (Say::Close, _) => self.end(Ending::Interrupted, cx),
            (Say::Propose(bid), Stage::Between) if turn == current.turn.wrapping_add(1) => {
                current.turn = turn;
                self.answer(&bid, cx);
            }
            _ if turn != current.turn => {}
            (Say::Decline(reason), Stage::Proposed(_)) => self.end(Ending::Declined(reason), cx),
            (Say::Accept { wanted, offers }, &Stage::Proposed(asked)) => {
                self.choose(wanted, &offers, asked, cx)
            }
            (Say::Begin { fact, speaker, telling }, Stage::Accepted) => {
                self.begin(fact, speaker == Side::Responder, telling, cx);
            }
            (Say::Tell { fact, hops }, &Stage::Listening { since, telling }) => {
                self.tire(since, telling, false, cx);
                let source = Source::Told { speaker: from, hops, conversation: Some(id) };
                let new = self.learn(fact, source, cx) == Outcome::New;
                self.ask(Say::Heard { new }, Stage::Between, cx);
                self.next_turn(cx);
            }
            (Say::Heard { new }, &Stage::Told(fact)) => {
                if new || cx.rules().refresh_on_repeat {
                    self.memory.refresh(fact, cx.now());
                }
                self.wait_in(Stage::Between, cx.rules().talk.timeout, cx);
                self.next_turn(cx);
            }
            _ => {}
        }
    }

    /// Stops walking, and speaks or listens for `telling` ticks.
    pub(super) fn begin(&mut self, fact: Serial, speaks: bool, telling: u32, cx: &mut Cx<'_>) {
        let Some(conversation) = &mut self.conversation else { return };
        conversation.told.push(fact);
        if !std::mem::replace(&mut conversation.has_begun, true) {
            cx.order(Order::Halt);
        }
        let since = cx.now();
        match self.memory.get(fact) {
            _ if !speaks => {
                self.wait_in(
                    Stage::Listening { since, telling },
                    telling.saturating_add(cx.rules().talk.timeout),
                    cx,
                );
            }
            Some(belief) => {
                self.wait_in(
                    Stage::Speaking { fact: belief.fact.clone(), hops: belief.hops, since },
                    telling,
                    cx,
                );
            }
            // Something that it saw since the offer has pushed the fact out.
            None => self.close(Ending::Interrupted, cx),
        }
    }

    pub(super) fn wait_is_over(&mut self, cx: &mut Cx<'_>) {
        let Some(conversation) = &self.conversation else { return };
        let _span = span(conversation.id, cx);
        let Stage::Speaking { ref fact, hops, since } = conversation.stage else {
            return self.close(Ending::TimedOut, cx);
        };
        let (fact, id) = (fact.clone(), fact.id);
        self.tire(since, fact.telling, true, cx);
        self.ask(Say::Tell { fact, hops }, Stage::Told(id), cx);
    }

    /// Drains the willingness that a telling of `ticks` used. Neither refills while it lasts.
    fn tire(&mut self, since: Tick, ticks: u32, spoke: bool, cx: &Cx<'_>) {
        let rules = &cx.rules().talk;
        let drained = rules.drain * ticks as f32;
        self.assertiveness.talk(since, cx.now(), if spoke { drained } else { 0.0 }, rules);
        self.cooperativeness.talk(since, cx.now(), if spoke { 0.0 } else { drained }, rules);
    }

    /// Ends the conversation, if there is one, and tells the partner.
    pub(super) fn close(&mut self, ending: Ending, cx: &mut Cx<'_>) {
        self.reply(Say::Close, cx);
        self.end(ending, cx);
    }

    pub(super) fn end(&mut self, ending: Ending, cx: &mut Cx<'_>) {
        let Some(conversation) = self.conversation.take() else { return };
        let now = cx.now();
        match conversation.stage {
            Stage::Speaking { since, .. } => self.tire(since, now.since(since), true, cx),
            Stage::Listening { since, telling } => self.tire(since, now.since(since).min(telling), false, cx),
            _ => {}
        }
        let ending = if conversation.turn > 0 && matches!(ending, Ending::Declined(_)) {
            Ending::Completed
        } else {
            ending
        };
        tracing::debug!("ends: {ending:?}");
        cx.cancel(Wait::Talk);
        self.last = Some(conversation.id);
        if conversation.has_begun {
            self.rested = now.after(cx.rules().talk.cooldown);
            cx.order(Order::Proceed);
        }
        if conversation.is_own() {
            cx.count(match ending {
                Ending::Completed => counted::COMPLETED,
                Ending::Declined(_) => counted::DECLINED,
                Ending::TimedOut => counted::TIMED_OUT,
                Ending::Interrupted => counted::INTERRUPTED,
            });
        }
        if conversation.is_urgent
            && matches!(ending, Ending::Completed | Ending::Declined(Reason::NothingToSay))
        {
            self.end_errand(cx);
        }
    }
}
