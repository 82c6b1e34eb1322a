//! What a turn can be for. Each move has a file, with what the speaker says, what the listener makes
//! of it, and what the speaker makes of the reply.

mod exchange;
mod mention;
mod news;
mod question;
mod topic;

use townsfolk_runtime::{NpcId, Point, Serial, Tick};

pub(super) use self::question::Business;
use super::{Cx, Npc};
use crate::rulebook::{Bond, Facet};
use crate::{Act, Content, Move, Occasion, Psyche, Rank, Remark, Reply, Rules, Story, Verdict};

/// A remark that is being put together.
#[must_use]
pub(super) struct Line<'a>(Remark, &'a Npc);

impl Line<'_> {
    pub fn within(mut self, conversation: Serial) -> Self {
        self.0.conversation = conversation;
        self
    }

    fn about(mut self, story: &Story) -> Self {
        self.0.story = Some(story.clone());
        self
    }

    fn hushed(mut self, secrecy: Option<Rank>) -> Self {
        self.0.is_whispered = secrecy.is_some();
        self
    }

    fn naming(mut self, person: impl Into<Option<NpcId>>) -> Self {
        self.0.person = person.into();
        self
    }

    fn at(mut self, place: Option<Point>) -> Self {
        self.0.place = place;
        self
    }

    pub fn record(self, cx: &mut Cx<'_>) {
        let Self(mut remark, speaker) = self;
        if !cx.rules().book.nicknamed.is_empty() {
            let deed = remark.story.as_ref().and_then(Story::deed);
            let parties = deed.into_iter().flat_map(|deed| [deed.subject.who, deed.object.who, deed.third]);
            let people = parties.chain([Some(remark.listener), remark.person]).flatten();
            remark.strangers = people
                .filter(|&person| !speaker.knows_name([cx.id(), person], cx.rules(), cx.now()))
                .collect();
        }
        cx.record(remark);
    }
}

impl Npc {
    /// The conversation that its words belong to.
    fn forum(&self) -> Option<Serial> {
        self.conversation.as_ref().map(|conversation| conversation.group.unwrap_or(conversation.id))
    }

    /// Whether it, who is the first of the two, has no need of the other's nickname.
    pub fn knows_name(&self, [me, person]: [NpcId; 2], rules: &Rules, now: Tick) -> bool {
        let book = &rules.book;
        let introduced = |psyche: &Psyche| psyche.feeling(person, Bond::INTRODUCED, Facet::Own, book, now);
        person == me || !book.is_nicknamed(person) || self.psyche().and_then(introduced) > Some(0.0)
    }

    pub(super) fn remark(&self, act: Act, listener: NpcId, cx: &Cx<'_>) -> Line<'_> {
        let conversation = self.forum().unwrap_or(Serial { creator: cx.id(), number: 0 });
        let (story, person, place, strangers) = Default::default();
        Line(
            Remark { conversation, listener, act, story, person, place, strangers, is_whispered: false },
            self,
        )
    }

    /// What it says at the end of its turn, if it still can.
    pub(super) fn speak(&mut self, listener: NpcId, what: Move, cx: &mut Cx<'_>) -> Option<Content> {
        match what {
            Move::News(fact) => self.retell(listener, fact, cx).map(Content::News),
            Move::Exchange(overture) => self.advance(listener, overture, cx).map(Content::Exchange),
            Move::Topic(topic) => self.raise(listener, topic, cx).map(Content::Topic),
            Move::Ask(subject) => Some(Content::Ask(self.inquire(listener, subject, cx))),
            Move::Mention(person) => self.speak_of(listener, person, cx).map(Content::Mention),
        }
    }

    /// `choice` is the number of the option that an outside mind has taken.
    pub(super) fn listen(
        &mut self,
        speaker: NpcId,
        content: Content,
        choice: Option<u16>,
        cx: &mut Cx<'_>,
    ) -> Reply {
        let reply = match content {
            Content::News(tale) => self.hear_tale(speaker, tale, cx),
            Content::Exchange(advance) => {
                self.respond(speaker, *advance, choice.map(|at| Verdict::NAMED[usize::from(at)].0), cx)
            }
            Content::Topic(stance) => {
                return Reply::Agrees(self.weigh(speaker, stance, choice.map(|at| at == 1), cx));
            }
            Content::Ask(subject) if choice == Some(0) => self.withhold(speaker, subject, cx),
            Content::Ask(subject) => self.recall(speaker, subject, cx),
            Content::Mention(impression) => Reply::New(self.take_impression(speaker, impression, cx)),
        };
        self.meet(speaker, 0.0, Occasion::Talk, cx);
        reply
    }

    pub(super) fn take_reply(&mut self, listener: NpcId, what: Move, reply: &Reply, cx: &mut Cx<'_>) {
        match (what, reply) {
            (Move::News(fact), &Reply::New(is_new)) => self.have_told(fact, is_new, cx),
            (Move::News(_), Reply::Corrects(tale)) => _ = self.take_word(listener, tale.clone(), cx),
            (Move::Exchange(_), Reply::Verdict(fact, revealed)) => self.conclude(fact.clone(), revealed, cx),
            (Move::Topic(topic), &Reply::Agrees(agrees)) => {
                return self.take_opinion(listener, Some(topic), agrees, cx);
            }
            (Move::Ask(subject), Reply::Knows(tale, impression)) => {
                self.take_answer(listener, subject, tale.clone(), *impression, cx)
            }
            (Move::Mention(person), &Reply::New(true)) => {
                self.remark(Act::Introduce, listener, cx).naming(person).record(cx)
            }
            _ => {}
        }
        self.meet(listener, 0.0, Occasion::Talk, cx);
    }
}
