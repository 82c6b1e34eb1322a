//! Choices that are put to an outside mind. The NPC asks by a row, waits on a timer like any other, and
//! takes its own choice when that runs out. Only the one it is talking to waits with it.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial};

use super::conversation::Stage;
use super::turn::Candidate;
use super::{Cx, Npc, Wait};
use crate::reasoning::phrase;
use crate::{Alternative, Content, Decided, Matter, Matters, Question, Say, Story, Subject, Verdict, Word};

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Options {
    Moves(Vec<Candidate>),
    /// What it has heard, and has yet to answer.
    Answers(Content),
    /// Each goal with its plan and its worth.
    Goals(Vec<(u16, u8, f32)>),
}

#[derive(Debug, Serialize, Deserialize)]
struct Dilemma {
    /// It is kept whole, to be put again after a load.
    asked: Question,
    options: Options,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Consulting {
    /// What is put to the outside mind, and the ticks that it has for each answer.
    pub terms: (Matters, u32),
    /// The open question of its conversation, and that of its goals.
    open: [Option<Dilemma>; 2],
}

impl Consulting {
    pub fn is_on(&self) -> bool {
        self.terms.0.contains(&true)
    }
}

impl Alternative {
    pub(super) fn new(name: &str, what: Vec<Word>, score: Option<f32>) -> Self {
        Self { name: name.to_owned(), what, score }
    }
}

impl Npc {
    #[inline]
    pub(super) fn consults(&self, matter: Matter) -> bool {
        self.helm.as_ref().is_some_and(|helm| helm.consulting.terms.0[matter as usize])
    }

    /// The question that waits for an answer, of its goals or else of its conversation.
    pub(super) fn open_question(&self, is_of_goals: bool) -> Option<Serial> {
        Some(self.helm.as_ref()?.consulting.open[usize::from(is_of_goals)].as_ref()?.asked.id)
    }

    /// The questions that it has put to an outside mind, and still waits on.
    pub fn questions(&self) -> impl Iterator<Item = &Question> {
        self.helm.iter().flat_map(|helm| helm.consulting.open.iter().flatten()).map(|open| &open.asked)
    }

    /// Whatever is open is decided at once, since its mind may be gone.
    pub(super) fn consult(&mut self, matters: Matters, patience: u32, cx: &mut Cx<'_>) {
        self.helm().consulting.terms = (matters, patience.max(1));
        for is_of_goals in [false, true] {
            self.stop_waiting(is_of_goals, cx);
        }
    }

    pub(super) fn stop_waiting(&mut self, is_of_goals: bool, cx: &mut Cx<'_>) {
        self.open_question(is_of_goals).into_iter().for_each(|id| self.take_decision(id, None, cx));
    }

    /// Asks, and waits.
    pub(super) fn put_question(
        &mut self,
        about: Vec<Word>,
        (options, named): (Options, Vec<Alternative>),
        usual: usize,
        cx: &mut Cx<'_>,
    ) {
        let (id, patience, usual) = (cx.serial(), self.helm().consulting.terms.1, usual as u16);
        let matter = match options {
            Options::Moves(_) => Matter::Move,
            Options::Answers(_) => Matter::Answer,
            Options::Goals(_) => Matter::Goal,
        };
        let (is_of_goals, deadline) = (matter == Matter::Goal, cx.now().after(patience));
        let with = self.conversation.as_ref().filter(|_| !is_of_goals).map(|talk| talk.partner);
        let asked = Question { id, matter, with, about, options: named, usual, deadline };
        self.helm().consulting.open[usize::from(is_of_goals)] =
            Some(Dilemma { asked: asked.clone(), options });
        if is_of_goals {
            cx.wake_at(Wait::Ponder, deadline);
        } else {
            self.greet(cx);
            self.reply(Say::Wait(patience), cx);
            self.tell_guests(|group| Say::Gather { group, telling: patience }, cx);
            self.wait_in(Stage::Pondering, patience, cx);
        }
        cx.record(asked);
    }

    /// Acts on an answer, or with none on its own choice. One to no open question changes nothing.
    pub(super) fn take_decision(&mut self, id: Serial, answer: Option<u16>, cx: &mut Cx<'_>) {
        let is_answered = |Dilemma { asked, .. }: &mut Dilemma| {
            asked.id == id && answer.is_none_or(|choice| usize::from(choice) < asked.options.len())
        };
        let open = self
            .helm
            .iter_mut()
            .flat_map(|helm| &mut helm.consulting.open)
            .find_map(|open| open.take_if(is_answered));
        let Some(Dilemma { options, asked }) = open else { return };
        let choice = answer.unwrap_or(asked.usual);
        cx.record(Decided { id, choice: Some(choice), was_answered: answer.is_some() });
        match options {
            Options::Moves(moves) => self.make_move(moves[usize::from(choice)], cx),
            Options::Answers(content) => self.take_in(content, Some(choice), cx),
            Options::Goals(goals) => {
                cx.cancel(Wait::Ponder);
                self.take_up(goals[usize::from(choice)], cx);
            }
        }
    }

    /// The occasion of a question has passed.
    #[inline]
    pub(super) fn withdraw_question(&mut self, is_of_goals: bool, cx: &mut Cx<'_>) {
        if let Some(open) =
            self.helm.as_mut().and_then(|helm| helm.consulting.open[usize::from(is_of_goals)].take())
        {
            cx.record(Decided { id: open.asked.id, choice: None, was_answered: false });
        }
    }

    /// Asks how to take what it has heard, if there is a choice in that, or else takes it in.
    pub(super) fn ponder_answer(&mut self, speaker: NpcId, content: Content, cx: &mut Cx<'_>) {
        let plain =
            |names: [&str; 2]| Vec::from(names.map(|name| Alternative::new(name, phrase![name], None)));
        let question = match &content {
            Content::Exchange(advance) => {
                self.incline(speaker, advance, cx).map(|(verdict, is_able, about)| {
                    let able = &Verdict::NAMED[..if is_able { 3 } else { 2 }];
                    let options = able.iter().map(|&(_, name)| Alternative::new(name, phrase![name], None));
                    (about, options.collect(), verdict as usize)
                })
            }
            Content::Topic(heard) => {
                let likes = self.memory.opinion(heard.topic).unwrap_or_else(|| cx.chance(0.5));
                let about = phrase![
                    speaker,
                    if heard.likes { " likes " } else { " dislikes " },
                    Story::Topic(heard.topic)
                ];
                Some((about, plain(["disagree", "agree"]), (likes == heard.likes).into()))
            }
            &Content::Ask(subject) => {
                let about = match subject {
                    Subject::Person(person) => phrase![speaker, " asks about ", person],
                    Subject::Item(item) => phrase![speaker, " asks for ", Word::Name(Story::Stock(item))],
                };
                // What a player knows is not given away for it.
                Some((about, plain(["withhold", "answer"]), (!self.is_player()).into()))
            }
            Content::News(_) | Content::Mention(_) => None,
        };
        match question {
            Some((about, named, usual)) => {
                self.put_question(about, (Options::Answers(content), named), usual, cx)
            }
            None => self.take_in(content, None, cx),
        }
    }
}
