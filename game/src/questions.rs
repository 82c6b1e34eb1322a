//! The questions that are open to players and outside minds, and the lines that wait for their words.

use std::collections::VecDeque;

use foldhash::HashMap;
use indexmap::IndexMap;
use townsfolk_agents::{self as agents, Decided, Npc, Remark};
use townsfolk_analysis::phrase;
use townsfolk_runtime::{Row, Serial, Tick};

use crate::claims::{Aspect, Terms, of_aspect};
use crate::protocol::{Alternative, Code, Command, Event, Matter, Pick, Question, Refusal};
use crate::stage::check_text;
use crate::{ClientId, Game};

enum Open {
    /// With the name of each option, and the usual one.
    Choice(Vec<String>, u16),
    /// Of a line in this conversation.
    Line(Serial),
}

/// A line that has been spoken in the world, and not yet to its readers.
struct Waiting {
    tick: Tick,
    readers: Vec<ClientId>,
    line: Event,
    /// The question that asks for its words, and its deadline.
    question: Option<(String, Tick)>,
}

#[derive(Default)]
pub(crate) struct Questions {
    open: HashMap<String, (ClientId, Open)>,
    /// By conversation, so that an answer never comes before what it answers, and no other conversation waits.
    lines: IndexMap<Serial, VecDeque<Waiting>>,
    asked: u64,
}

impl Game {
    /// Hands each new question to the client that has the NPC's mind, and tells it of each that has closed.
    pub(crate) fn follow_questions(&mut self) {
        let (asked, decided) = (self.stage.world().take(), self.stage.world().take::<Decided>());
        self.put_questions(asked);
        for Row { tick, value: Decided { id, choice, was_answered }, .. } in decided {
            self.close_question(id.to_string(), tick, choice, was_answered);
        }
    }

    /// Puts the questions that were open in a save to those who now have their NPCs.
    pub(crate) fn ask_again(&mut self) -> Result<(), Refusal> {
        let (tick, minds) =
            (self.stage.now(), self.claims.range(of_aspect(Aspect::Mind)).map(|(key, _)| key.1));
        let open = self.stage.world().visit(minds, move |agent, npc: &Npc, _| {
            Some(Vec::from_iter(npc.questions().map(|asked| Row { tick, agent, value: asked.clone() })))
        })?;
        self.put_questions(open.into_iter().flat_map(|own| own.1).collect());
        Ok(())
    }

    fn put_questions(&mut self, asked: Vec<Row<agents::Question>>) {
        let town = self.stage.town();
        for Row { tick, agent, value } in asked {
            let Some(client) = self.claims.get(&(Aspect::Mind, agent)).map(|claim| claim.client) else {
                continue;
            };
            let option = |one: &agents::Alternative| Alternative {
                name: one.name.clone(),
                text: phrase(&one.what, &town),
                score: one.score,
            };
            let question = Question {
                question: value.id.to_string(),
                npc: self.person(agent),
                matter: Matter::CHOICES[value.matter as usize],
                with: value.with.map(|with| self.person(with)),
                about: phrase(&value.about, &town),
                options: value.options.iter().map(option).collect(),
                usual: value.usual,
                deadline: value.deadline.0,
            };
            let names = value.options.into_iter().map(|option| option.name).collect();
            self.questions.open.insert(question.question.clone(), (client, Open::Choice(names, value.usual)));
            self.clients.send(client, tick, Event::Question(question));
        }
    }

    fn close_question(&mut self, question: String, tick: Tick, choice: Option<u16>, answered: bool) {
        if let Some((client, _)) = self.questions.open.remove(&question) {
            metrics::counter!("townsfolk_questions_total", "answered" => if answered { "true" } else { "false" }).increment(1);
            self.clients.send(client, tick, Event::Decided { question, choice, answered });
        }
    }

    /// With neither a choice nor a text, the usual is taken at once.
    pub(crate) fn answer(
        &mut self,
        client: ClientId,
        question: &str,
        choice: Option<Pick>,
        text: Option<String>,
    ) -> Result<(), Refusal> {
        let Some((_, open)) = self.questions.open.get(question).filter(|open| open.0 == client) else {
            return Err(Refusal::new(Code::Expired, "no such question is open to this client"));
        };
        match (open, choice, text) {
            (Open::Choice(names, usual), choice, None) => {
                let number = match choice {
                    None => Some(*usual),
                    Some(Pick::Number(number)) => {
                        Some(number).filter(|&number| usize::from(number) < names.len())
                    }
                    Some(Pick::Name(name)) => names.iter().position(|own| *own == name).map(|at| at as u16),
                };
                let number = number.ok_or_else(|| {
                    Refusal::invalid(format_args!("the options are, from 0: {}", names.join(", ")))
                })?;
                self.stage
                    .apply(Command::Answer {
                        question: question.to_owned(),
                        choice: Some(Pick::Number(number)),
                        text: None,
                    })
                    .map(drop)
            }
            (&Open::Line(conversation), None, words) => {
                words.as_deref().map_or(Ok(()), check_text)?;
                let is_asked =
                    |waiting: &&mut Waiting| waiting.question.as_ref().is_some_and(|own| own.0 == question);
                if let Some(waiting) = self
                    .questions
                    .lines
                    .get_mut(&conversation)
                    .and_then(|lines| lines.iter_mut().find(is_asked))
                {
                    waiting.question = None;
                    if let (Event::Line { line, text, .. }, Some(words)) = (&mut waiting.line, words) {
                        (*line, *text) = (None, words);
                    }
                }
                self.close_question(question.to_owned(), self.stage.now(), None, true);
                self.release_lines();
                Ok(())
            }
            _ => Err(Refusal::invalid("a line takes `text`, and any other question a `choice`")),
        }
    }

    /// Sends a line to its readers, once its words and those of the lines before it are settled.
    pub(crate) fn say(&mut self, row: &Row<Remark>, readers: Vec<ClientId>, line: Event) {
        let (conversation, mut waiting) =
            (row.value.conversation, Waiting { tick: row.tick, readers, line, question: None });
        let claim = self.claims.get(&(Aspect::Mind, row.agent)).map(|claim| (claim.client, claim.terms));
        if let (Some((client, Terms::Lent { lines: true, ticks, .. })), Event::Line { npc, to, text, .. }) =
            (claim, &waiting.line)
        {
            self.questions.asked += 1;
            let (question, deadline) =
                (format!("line{}", self.questions.asked), self.stage.now().after(ticks));
            self.questions.open.insert(question.clone(), (client, Open::Line(conversation)));
            waiting.question = Some((question.clone(), deadline));
            let (npc, with, about, options) = (npc.clone(), Some(to.clone()), text.clone(), Vec::new());
            let asked = Question {
                question,
                npc,
                matter: Matter::Line,
                with,
                about,
                options,
                usual: 0,
                deadline: deadline.0,
            };
            self.clients.send(client, row.tick, Event::Question(asked));
        }
        match waiting.question.is_some() || self.questions.lines.contains_key(&conversation) {
            true => self.questions.lines.entry(conversation).or_default().push_back(waiting),
            false => self.deliver(waiting),
        }
    }

    fn deliver(&mut self, Waiting { tick, readers, line, .. }: Waiting) {
        let town = self.stage.town();
        for reader in readers {
            let Some(client) = self.clients.all.get_mut(&reader) else { continue };
            client.send(tick, client.as_known(line.clone(), &town));
        }
    }

    /// Sends each line whose words have come, or whose time is up, or whose mind has gone.
    pub(crate) fn release_lines(&mut self) {
        let (now, mut lines) = (self.stage.now(), std::mem::take(&mut self.questions.lines));
        lines.retain(|_, waiting| {
            loop {
                let is_awaited = |(question, deadline): &(String, Tick)| {
                    *deadline > now
                        && self
                            .questions
                            .open
                            .get(question)
                            .is_some_and(|open| self.clients.all.contains_key(&open.0))
                };
                let Some(mut first) =
                    waiting.pop_front_if(|first| !first.question.as_ref().is_some_and(is_awaited))
                else {
                    break;
                };
                first
                    .question
                    .take()
                    .into_iter()
                    .for_each(|(question, _)| self.close_question(question, now, None, false));
                self.deliver(first);
            }
            !waiting.is_empty()
        });
        self.questions.lines = lines;
    }
}
