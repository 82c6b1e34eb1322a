//! What a turn can be for. Each move has a file, with what the speaker says, what the listener makes
//! of it, and what the speaker makes of the reply.

mod mention;
mod news;
mod question;
mod topic;

use townsfolk_runtime::{NpcId, Point, Serial};

pub(super) use self::question::Business;
use super::{Cx, Npc};
use crate::{Act, Content, Move, Remark, Reply, Story};

/// A remark that is being put together.
#[must_use]
pub(super) struct Line(Remark);

impl Line {
    pub fn new(conversation: Serial, act: Act, listener: NpcId) -> Self {
        Self(Remark { conversation, listener, act, story: None, person: None, place: None })
    }

    fn about(self, story: &Story) -> Self {
        Self(Remark { story: Some(story.clone()), ..self.0 })
    }

    fn naming(self, person: NpcId) -> Self {
        Self(Remark { person: Some(person), ..self.0 })
    }

    fn at(self, place: Option<Point>) -> Self {
        Self(Remark { place, ..self.0 })
    }

    pub fn record(self, cx: &mut Cx<'_>) {
        cx.record(self.0);
    }
}

impl Npc {
    /// The conversation that its words belong to.
    fn forum(&self) -> Option<Serial> {
        self.conversation.as_ref().map(|conversation| conversation.group.unwrap_or(conversation.id))
    }

    pub(super) fn remark(&self, act: Act, listener: NpcId, cx: &Cx<'_>) -> Line {
        Line::new(self.forum().unwrap_or(Serial { creator: cx.id(), number: 0 }), act, listener)
    }

    /// What it says at the end of its turn, if it still can.
    pub(super) fn speak(&self, listener: NpcId, what: Move, cx: &mut Cx<'_>) -> Option<Content> {
        match what {
            Move::News(fact) => self.tell(listener, self.memory.get(fact)?, cx).map(Content::News),
            Move::Topic(topic) => self.raise(listener, topic, cx).map(Content::Topic),
            Move::Ask(subject) => Some(Content::Ask(self.inquire(listener, subject, cx))),
            Move::Mention(person) => self.speak_of(listener, person, cx).map(Content::Mention),
        }
    }

    pub(super) fn listen(&mut self, speaker: NpcId, content: Content, cx: &mut Cx<'_>) -> Reply {
        let reply = match content {
            Content::News(tale) => Reply::New(self.hear_tale(speaker, tale, cx)),
            Content::Topic(stance) => return Reply::Agrees(self.weigh(speaker, stance, cx)),
            Content::Ask(subject) => self.recall(speaker, subject, cx),
            Content::Mention(impression) => Reply::New(self.take_impression(speaker, impression, cx)),
        };
        self.meet(speaker, 0.0, cx);
        reply
    }

    pub(super) fn take_reply(&mut self, listener: NpcId, what: Move, reply: &Reply, cx: &mut Cx<'_>) {
        match (what, reply) {
            (Move::News(fact), &Reply::New(is_new)) => self.have_told(fact, is_new, cx),
            (Move::Topic(_), &Reply::Agrees(agrees)) => return self.take_opinion(listener, agrees, cx),
            (Move::Ask(subject), Reply::Knows(tale, impression)) => {
                self.take_answer(listener, subject, tale.clone(), *impression, cx)
            }
            (Move::Mention(person), &Reply::New(true)) => {
                self.remark(Act::Introduce, listener, cx).naming(person).record(cx)
            }
            _ => {}
        }
        self.meet(listener, 0.0, cx);
    }
}
