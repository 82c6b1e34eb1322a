//! An async Rust function as an outside mind. It is a client like any other, whose answers come back over a channel.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use foldhash::HashMap;
use tokio::runtime::Handle;
use tokio::task::JoinHandle;

use crate::protocol::{Command, Event, Matter, Message, Pick, Question, Refusal, Role, Who};
use crate::{ClientId, Game};

/// What an outside mind makes of a [`Question`].
#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// The option of this number.
    Choice(u16),
    /// These words, for a line.
    Line(String),
    /// Whatever the NPC would have done by itself.
    Usual,
}

/// The answers of tasks that have finished. There is at most one for each open question.
pub(crate) struct Answers(Sender<(ClientId, Command)>, Receiver<(ClientId, Command)>);

impl Default for Answers {
    fn default() -> Self {
        let (sender, receiver) = unbounded();
        Self(sender, receiver)
    }
}

/// A task that is cancelled when its question closes, or its game does.
struct Thought(JoinHandle<()>);

impl Drop for Thought {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Game {
    /// Lends NPCs to `mind`, which runs as a task on `runtime` for each of their questions. The world never waits for
    /// one: if it has not answered by the `deadline`, in simulated time, or if it panics, the NPC takes its own choice.
    /// [`Game::disconnect`] ends the loan.
    pub fn lend<F: Future<Output = Decision> + Send + 'static>(
        &mut self,
        npcs: impl IntoIterator<Item = impl Into<Who>>,
        takes: &[Matter],
        deadline: Duration,
        runtime: Handle,
        mind: impl Fn(Question) -> F + Send + 'static,
    ) -> Result<ClientId, Refusal> {
        let (client, answers, mut thoughts) =
            (self.clients.next_id(), self.answers.0.clone(), HashMap::default());
        let sink = move |message: Message| {
            match message.event {
                Event::Question(asked) => {
                    let (question, answers) = (asked.question.clone(), answers.clone());
                    let (key, thinking) = (question.clone(), mind(asked));
                    let thought = runtime.spawn(async move {
                        let (choice, text) = match thinking.await {
                            Decision::Choice(number) => (Some(Pick::Number(number)), None),
                            Decision::Line(text) => (None, Some(text)),
                            Decision::Usual => (None, None),
                        };
                        drop(answers.send((client, Command::Answer { question, choice, text })));
                    });
                    thoughts.insert(key, Thought(thought));
                }
                Event::Decided { question, .. } => drop(thoughts.remove(&question)),
                Event::World { .. } => thoughts.clear(),
                _ => {}
            }
            true
        };
        self.clients.add(Role::Owner, String::new(), Box::new(sink));
        let (npcs, takes) = (npcs.into_iter().map(Into::into).collect(), takes.to_vec());
        let lent =
            self.execute(client, Command::Lend { npcs, takes, deadline: Some(deadline.as_secs_f64()) });
        lent.map(|_| client).inspect_err(|_| self.disconnect(client))
    }

    pub(crate) fn take_answers(&mut self) {
        while let Ok((client, answer)) = self.answers.1.try_recv() {
            if self.clients.all.contains_key(&client)
                && let Err(refusal) = self.execute(client, answer)
            {
                tracing::debug!("an outside mind's answer was not taken: {refusal}");
            }
        }
    }
}
