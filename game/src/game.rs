//! A world with its clients, and what a program that embeds it calls.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crossbeam_channel::Receiver;
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source};
use townsfolk_study::{Options, Pace};

use crate::claims::Claims;
use crate::clients::{ClientId, Clients, queue};
use crate::communities::Communities;
use crate::feeds::Watched;
use crate::figures::Figures;
use crate::minds::Answers;
use crate::protocol::{Command, Event, Message, Opinion, Refusal, Reply, Request, Role, Which, Who};
use crate::questions::Questions;
use crate::saves::Folder;
use crate::stage::Stage;
use crate::time::Time;
use crate::{Edits, Error, Remembered};

/// Where a scenario comes from.
#[derive(Clone, Debug)]
pub enum Content {
    /// A file, or else the built-in of this name.
    Named(PathBuf),
    /// Its text. The paths in it are from the working folder.
    Text(String),
}

/// How a [`Game`] is opened.
#[derive(Clone)]
pub struct Setup {
    /// Its scenario.
    pub scenario: Content,
    /// Keys that are set in that.
    pub set: Vec<Override>,
    /// The kinds of agent that it can use.
    pub kinds: Kinds,
    /// How many threads. By default as many as the population can use; with one, the world runs on the caller's.
    pub threads: Option<usize>,
    /// Whether it runs on the live host, which does not repeat exactly and so keeps no log.
    pub live: bool,
    /// The one folder that it writes in: its slots, and the log of its inputs. With none it writes nothing.
    pub folder: Option<PathBuf>,
    /// Whether it goes on from where it was last [closed](Game::close) in that folder.
    pub resumes: bool,
    /// Whether time passes only while a player is playing.
    pub attended: bool,
    /// How often, in real time, a world that has changed is saved in that folder to be resumed, in case it is never closed.
    pub autosave: Option<std::time::Duration>,
}

impl Setup {
    /// For the scenario in this file, or the built-in of this name.
    pub fn new(scenario: impl Into<PathBuf>) -> Self {
        let (set, kinds, threads, live, folder, resumes, attended, autosave) = Default::default();
        Self {
            scenario: Content::Named(scenario.into()),
            set,
            kinds,
            threads,
            live,
            folder,
            resumes,
            attended,
            autosave,
        }
    }

    /// For a scenario's text.
    pub fn text(text: impl Into<String>) -> Self {
        Self { scenario: Content::Text(text.into()), ..Self::new("") }
    }

    /// Reads and checks the scenario as it is now.
    pub fn load(&self) -> Result<Scenario, Problem> {
        let source = match &self.scenario {
            Content::Named(name) => Source::find(name)?,
            Content::Text(text) => Source::text("game", text),
        };
        Scenario::load(source, &self.set, &self.kinds)
    }
}

/// A world that runs when it is told to. Dropping it joins its threads.
///
/// The program that holds it is its first client, and an owner. Others can [connect](Game::connect).
pub struct Game {
    pub(crate) stage: Stage,
    pub(crate) setup: Setup,
    pub(crate) folder: Option<Folder>,
    pub(crate) clients: Clients,
    pub(crate) claims: Claims,
    pub(crate) questions: Questions,
    pub(crate) watched: Watched,
    pub(crate) figures: Figures,
    pub(crate) communities: Communities,
    pub(crate) answers: Answers,
    pub(crate) time: Time,
    /// Whether clients have yet to hear of something that a command did.
    pub(crate) is_stale: bool,
    /// The real time for which it has differed from its latest save, if it does.
    pub(crate) unsaved: Option<std::time::Duration>,
    /// Ends a long `step` or `skip` early.
    pub(crate) halt: Arc<AtomicBool>,
    pub(crate) inbox: Receiver<Message>,
    resumed: Option<Option<Edits>>,
}

impl Game {
    /// Makes the world, and runs tick 0.
    pub fn open(setup: Setup) -> Result<Self, Error> {
        let (content, folder) =
            (setup.load()?.store(0), setup.folder.as_deref().map(Folder::open).transpose()?);
        let save = folder.as_ref().filter(|_| setup.resumes).map(Folder::last_save).transpose()?.flatten();
        let plays = folder.as_ref().filter(|_| !setup.live).map(Folder::plays);
        let pace = Pace { threads: setup.threads, live: setup.live.then_some(f64::INFINITY) };
        let (stage, edits) = Stage::open(
            content,
            save.as_deref(),
            setup.kinds.clone(),
            Options { pace, also: Some(crate::stage::prepare), ..Options::default() },
            plays.as_deref(),
        )
        .map_err(|error| match (error, &setup.folder) {
            (Error::Input(problem), Some(folder)) if save.is_some() => {
                let problem = Problem::new(format_args!(
                    "cannot go on from where the world was last closed: {}",
                    problem.brief()
                ));
                problem
                    .from(folder.display())
                    .help("start anew, as `--fresh` does, or name another folder")
                    .into()
            }
            (error, _) => error,
        })?;
        folder.iter().filter(|_| !setup.resumes).try_for_each(Folder::set_aside)?;
        let (claims, questions, watched, figures, communities, answers, time, halt) = Default::default();
        let ((sink, inbox), parked) =
            (queue(), folder.as_ref().filter(|_| save.is_some()).map(Folder::sessions));
        let (clients, resumed) = (Clients::new(parked.unwrap_or_default()), save.map(|_| edits));
        let mut game = Self {
            stage,
            setup,
            folder,
            clients,
            claims,
            questions,
            watched,
            figures,
            communities,
            answers,
            time,
            is_stale: false,
            unsaved: None,
            halt,
            inbox,
            resumed,
        };
        game.clients.add(Role::Owner, String::new(), sink);
        if game.resumed.is_some() {
            game.reclaim(Vec::new(), None).map_err(Problem::new)?;
        }
        Ok(game)
    }

    /// If it has gone on from where it was closed: what has been edited since, if agents had to be carried over.
    pub fn resumed(&self) -> Option<Option<&Edits>> {
        self.resumed.as_ref().map(Option::as_ref)
    }

    /// The last tick that was run.
    pub fn tick(&self) -> u32 {
        self.stage.now().0
    }

    /// The scenario that it runs by.
    pub fn scenario(&self) -> &Scenario {
        self.stage.simulation.scenario()
    }

    /// The folder of the log of its inputs, which [`crate::replay`] takes.
    pub fn play(&self) -> Option<&std::path::Path> {
        self.stage.play()
    }

    /// Does a command.
    pub fn call(&mut self, command: Command) -> Result<Reply, Refusal> {
        self.execute(ClientId::OWN, command)
    }

    /// Does a command in its form on the wire, and gives the `result` or the `error` in the same.
    pub fn json(&mut self, command: &str) -> String {
        self.outcome(ClientId::OWN, Request::parse(command)).to_json()
    }

    pub(crate) fn outcome(&mut self, client: ClientId, Request { id, command }: Request) -> Message {
        let outcome = command.and_then(|command| self.execute(client, command));
        metrics::counter!("townsfolk_commands_total", "outcome" => if outcome.is_ok() { "done" } else { "refused" }).increment(1);
        let event = outcome
            .map_or_else(|refusal| refusal.about(id), |value| Event::Result { id: id.unwrap_or(0), value });
        Message { tick: self.tick(), event }
    }

    /// Takes the messages that have come, the oldest first.
    pub fn events(&mut self) -> impl Iterator<Item = Message> {
        if self.is_stale {
            self.refresh();
        }
        self.inbox.try_iter()
    }

    /// The freshest such fact that an NPC believes.
    pub fn knows(
        &mut self,
        npc: impl Into<Who>,
        fact: impl Into<Which>,
    ) -> Result<Option<Remembered>, Refusal> {
        let id = self.stage.npc(&npc.into())?;
        self.stage.knows(id, &fact.into())
    }

    /// What an NPC thinks of a person or a group.
    pub fn opinion(&mut self, npc: impl Into<Who>, of: impl Into<Who>) -> Result<Opinion, Refusal> {
        let id = self.stage.npc(&npc.into())?;
        self.stage.opinion(id, Some(&of.into()), None)
    }

    /// The news that an NPC would most like to tell another, who does not hold it yet.
    pub fn best_rumor(
        &mut self,
        npc: impl Into<Who>,
        to: impl Into<Who>,
    ) -> Result<Option<Remembered>, Refusal> {
        let ids = self.stage.npcs([&npc.into(), &to.into()])?;
        self.stage.best_rumor(ids[0], Some(ids[1]))
    }
}
