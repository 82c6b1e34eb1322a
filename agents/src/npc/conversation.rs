//! One side of a conversation: its stages, its turns and how it ends.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use thin_vec::ThinVec;
use townsfolk_runtime::{NpcId, Order, Serial, Tick};
use tracing::span::EnteredSpan;

use super::{Cx, Npc, Wait};
use crate::rulebook::Cue;
use crate::{Act, Content, Conversing, Ending, Letter, Matter, Move, Reason, Reception, Say, Side, Talk};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Stage {
    /// The proposer waits for an answer to the bid that it made at this tick.
    Proposed(Tick),
    /// The responder waits for the choice.
    Accepted,
    Speaking {
        since: Tick,
        telling: u32,
    },
    /// The speaker waits for the reply.
    Told,
    Listening {
        since: Tick,
        telling: u32,
    },
    /// The responder waits for another turn, or the close.
    Between,
    /// It has joined its partner's group.
    Guest {
        since: Tick,
        telling: u32,
    },
    /// It waits for an outside mind to choose its move or its answer.
    Pondering,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Conversation {
    pub id: Serial,
    pub partner: NpcId,
    /// What the partner looks like.
    pub appearance: u32,
    pub turn: u8,
    pub stage: Stage,
    /// Whether a turn has begun. Until then both walk on, so a fruitless proposal costs no step.
    pub has_begun: bool,
    /// Whether it has left its way to walk up to the partner.
    pub has_walked: bool,
    pub is_urgent: bool,
    /// Whether the present turn is for anyone's ears.
    pub is_public: bool,
    /// The turns so far, the present one last, so that nothing is said straight back.
    pub moves: SmallVec<[Move; 2]>,
    /// The proposals of those who have joined, if this side opened it.
    pub guests: ThinVec<Serial>,
    /// The conversation that this side has joined as a guest.
    pub group: Option<Serial>,
    /// The players who are within earshot in this turn.
    pub listeners: ThinVec<NpcId>,
}

impl Conversation {
    pub fn new(id: Serial, partner: NpcId, appearance: u32, stage: Stage, is_urgent: bool) -> Box<Self> {
        let (moves, guests, group, listeners) = Default::default();
        Box::new(Self {
            id,
            partner,
            appearance,
            has_walked: false,
            turn: 0,
            stage,
            has_begun: false,
            is_urgent,
            is_public: false,
            moves,
            guests,
            group,
            listeners,
        })
    }

    /// Whether this side proposed it.
    pub fn is_own(&self) -> bool {
        self.id.creator != self.partner
    }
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
        Say::Propose(bid) => {
            format!("proposes, with {} facts and {} topics", bid.hand.offers.len(), bid.hand.stances.len())
        }
        Say::Accept(answer) => format!("accepts, and would like {:?}", answer.picks),
        Say::Decline(reason) => format!("declines: {reason:?}"),
        Say::Begin { what, speaker, .. } => format!("chooses {what:?}, with the {speaker:?} to speak"),
        Say::Tell(_) => "has told it".into(),
        Say::Heard(reply) => format!("has heard it: {reply:?}"),
        Say::Gather { group, .. } => format!("has a guest in {group}"),
        Say::Relay { speaker, .. } => format!("passes on what {speaker} said"),
        Say::Close => "closes".into(),
        Say::Wait(ticks) => format!("may take {ticks} ticks longer"),
    }
}

impl Npc {
    /// Says something in the present conversation, and waits in `stage` for the answer.
    pub(super) fn ask(&mut self, what: Say, stage: Stage, cx: &mut Cx<'_>) {
        self.reply(what, cx);
        self.wait_in(stage, cx.rules().talk.timeout, cx);
    }

    pub(super) fn reply(&self, what: Say, cx: &mut Cx<'_>) {
        if let Some(&Conversation { id, partner, turn, .. }) = self.conversation.as_deref() {
            say(partner, id, turn, what, cx);
        }
    }

    pub(super) fn wait_in(&mut self, stage: Stage, ticks: u32, cx: &mut Cx<'_>) {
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
                _ if self.hear_guest(id, &said, cx) => {}
                Say::Decline(_) | Say::Close | Say::Heard(_) => {}
                // The sender believes in a conversation that is over here. Free it at once.
                _ => say(from, id, turn, Say::Close, cx),
            };
        };
        let (is_joining, has_heard) = (current.turn == 0 && !current.has_begun, current.turn > 0);
        match (said, &current.stage) {
            (Say::Close, Stage::Between) => self.end(Ending::Completed, cx),
            (Say::Close, Stage::Guest { .. }) if has_heard => self.end(Ending::Completed, cx),
            (Say::Close, _) => self.end(Ending::Interrupted, cx),
            (Say::Gather { group, telling }, Stage::Proposed(_)) if is_joining => {
                self.gather(group, telling, cx)
            }
            (Say::Gather { group, telling }, Stage::Guest { .. }) if turn >= current.turn => {
                self.gather(group, telling, cx)
            }
            (Say::Relay { speaker, content }, Stage::Guest { .. }) => {
                self.overhear(turn, speaker, content, cx)
            }
            (Say::Propose(bid), Stage::Between) if turn == current.turn.wrapping_add(1) => {
                current.turn = turn;
                self.answer(&bid, cx);
            }
            _ if turn != current.turn => {}
            (Say::Decline(reason), Stage::Proposed(_)) => self.end(Ending::Declined(reason), cx),
            (Say::Accept(answer), &Stage::Proposed(asked)) => self.choose(&answer, asked, cx),
            (Say::Begin { what, speaker, telling }, Stage::Accepted) => {
                self.begin(what, speaker == Side::Responder, telling, cx)
            }
            (Say::Tell(content), &Stage::Listening { since, telling }) => {
                self.tire(since, telling, false, cx);
                self.relay(from, &content, cx);
                match self.consults(Matter::Answer) {
                    true => self.ponder_answer(from, content, cx),
                    false => self.take_in(content, None, cx),
                }
            }
            (Say::Wait(ticks), Stage::Accepted | Stage::Told | Stage::Between) => {
                self.greet(cx);
                self.tell_guests(|group| Say::Gather { group, telling: ticks }, cx);
                cx.wake_at(Wait::Talk, cx.now().after(ticks).after(cx.rules().talk.timeout));
            }
            (Say::Heard(reply), Stage::Told) => {
                let what = current.moves.last().copied();
                what.into_iter().for_each(|what| self.take_reply(from, what, &reply, cx));
                self.wait_in(Stage::Between, cx.rules().talk.timeout, cx);
                self.next_turn(cx);
            }
            _ => {}
        }
    }

    /// Takes in what its partner has said, and replies. An outside mind may have made the `choice` of how.
    pub(super) fn take_in(&mut self, content: Content, choice: Option<u16>, cx: &mut Cx<'_>) {
        let Some(speaker) = self.conversation.as_ref().map(|talk| talk.partner) else { return };
        let reply = self.listen(speaker, content, choice, cx);
        self.ask(Say::Heard(reply), Stage::Between, cx);
        self.next_turn(cx);
    }

    /// What `other` looks like, if that is its partner.
    pub(super) fn looks_of(&self, other: NpcId) -> u32 {
        self.conversation.as_ref().filter(|talk| talk.partner == other).map_or(0, |talk| talk.appearance)
    }

    pub(super) fn halt(&mut self, cx: &mut Cx<'_>) {
        if self
            .conversation
            .as_mut()
            .is_some_and(|conversation| !std::mem::replace(&mut conversation.has_begun, true))
        {
            cx.order(Order::Halt);
        }
    }

    /// Greets its partner and stops walking, unless it has done so.
    pub(super) fn greet(&mut self, cx: &mut Cx<'_>) {
        if let Some(talk) = self.conversation.as_ref().filter(|talk| !talk.has_begun) {
            self.remark(Act::Greet, talk.partner, cx).record(cx);
        }
        self.halt(cx);
    }

    /// Stops walking, and speaks or listens for `telling` ticks.
    pub(super) fn begin(&mut self, what: Move, speaks: bool, telling: u32, cx: &mut Cx<'_>) {
        let Some(conversation) = &mut self.conversation else { return };
        conversation.moves.push(what);
        conversation.listeners = ThinVec::new();
        let since = cx.now();
        self.greet(cx);
        if speaks && matches!(what, Move::Exchange(_)) {
            self.walk_up(cx);
        }
        self.tell_guests(|group| Say::Gather { group, telling }, cx);
        match speaks {
            true => self.wait_in(Stage::Speaking { since, telling }, telling, cx),
            false => self.wait_in(
                Stage::Listening { since, telling },
                telling.saturating_add(cx.rules().talk.timeout),
                cx,
            ),
        }
    }

    pub(super) fn wait_is_over(&mut self, cx: &mut Cx<'_>) {
        let Some(conversation) = &self.conversation else { return };
        let _span = span(conversation.id, cx);
        let (Stage::Speaking { since, telling }, Some(&what)) =
            (&conversation.stage, conversation.moves.last())
        else {
            return match conversation.stage {
                Stage::Pondering => self.stop_waiting(false, cx),
                Stage::Between if conversation.is_own() => self.close(Ending::Completed, cx),
                _ => self.close(Ending::TimedOut, cx),
            };
        };
        let (since, telling) = (*since, *telling);
        // What it has seen meanwhile may have pushed the fact out, or its trust may have faded.
        let Some(content) = self.speak(conversation.partner, what, cx) else {
            return self.close(Ending::Interrupted, cx);
        };
        self.tire(since, telling, true, cx);
        self.relay(cx.id(), &content, cx);
        self.ask(Say::Tell(content), Stage::Told, cx);
    }

    /// Drains the willingness that a telling of `ticks` used. Neither refills while it lasts.
    pub(super) fn tire(&mut self, since: Tick, ticks: u32, spoke: bool, cx: &Cx<'_>) {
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
        self.tell_guests(|_| Say::Close, cx);
        if let Some(own) = self.conversation.as_ref().filter(|talk| talk.is_own() && talk.has_begun) {
            self.remark(Act::Farewell, own.partner, cx).record(cx);
        }
        let Some(conversation) = self.conversation.take() else { return };
        let now = cx.now();
        self.withdraw_question(false, cx);
        self.end_address(
            if let Ending::Declined(reason) = ending {
                Reception::Declined(reason)
            } else {
                Reception::Interrupted
            },
            cx,
        );
        match conversation.stage {
            Stage::Speaking { since, .. } => self.tire(since, now.since(since), true, cx),
            Stage::Listening { since, telling } | Stage::Guest { since, telling } => {
                self.tire(since, now.since(since).min(telling), false, cx);
            }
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
        if conversation.has_walked {
            self.carry_on(cx);
        }
        if conversation.is_own() {
            cx.count(ending.counter());
            cx.record(Conversing {
                id: conversation.id,
                partner: conversation.partner,
                ending: Some(ending),
                turns: conversation.turn,
                guests: conversation.guests.len() as u8,
            });
        }
        if conversation.is_urgent
            && matches!(ending, Ending::Completed | Ending::Declined(Reason::NothingToSay))
        {
            self.end_errand(cx);
        }
        if conversation.has_begun {
            self.fire(&Cue::Talk, Some((conversation.partner, conversation.appearance)), cx);
        }
    }
}
