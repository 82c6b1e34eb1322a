//! A scenario once it is checked, as kinds of agent see it.

use std::sync::Arc;

use townsfolk_agents::{Event, Programme, Story};
use townsfolk_runtime::{Clock, Space, Trace};

use crate::keys::file::{File, Lasts};
use crate::kinds::NPC;
use crate::scaling::Ground;
use crate::{Problem, Roster, Span};

/// An event of a scenario, as summaries and logs speak of it.
#[derive(Clone, Debug)]
pub struct NamedEvent {
    /// Its name.
    pub name: String,
    /// What people say of it.
    pub text: String,
}

/// The people, events and ground of a scenario.
pub struct Town {
    /// Converts between ticks and time.
    pub clock: Clock,
    /// Who is there at the start.
    pub roster: Roster,
    /// The events in the order of the file, and then the spreaders' rumor if there are spreaders.
    pub events: Vec<NamedEvent>,
    pub(crate) file: File,
    pub(crate) ground: Ground,
    pub(crate) trace: Option<Arc<Trace>>,
    /// What the herald of each event does.
    pub(crate) happenings: Vec<Event>,
    /// How many tags the events have.
    pub(crate) tags: usize,
    /// The spreaders who know the rumor at the start.
    pub(crate) sources: Vec<u32>,
}

impl Town {
    /// The seed of every chance.
    pub fn seed(&self) -> u64 {
        self.file.seed.0
    }

    /// The space, unless contacts come from a trace.
    pub fn space(&self) -> Option<Space> {
        self.trace.is_none().then_some(self.ground.space)
    }

    /// The name and the text of a story. One that an agent made up has its text for a name.
    pub fn story<'a>(&'a self, story: &'a Story) -> (&'a str, &'a str) {
        match story {
            Story::Event(number) => {
                self.events.get(*number as usize).map_or(("", ""), |event| (&event.name, &event.text))
            }
            Story::Own(text) => (text, text),
        }
    }

    pub(crate) fn name_event(&mut self, event: NamedEvent) -> Result<(), Problem> {
        if self.events.iter().any(|other| other.name == event.name) {
            return Err(
                Problem::new(format_args!("two facts are named `{}`", event.name)).help("rename an event")
            );
        }
        self.events.push(event);
        Ok(())
    }

    pub(crate) fn fade(&self) -> Span {
        let lasts =
            self.file.memory.lasts.unwrap_or(if self.trace.is_some() { Lasts::Days } else { Lasts::Minutes });
        self.file.memory.fade.unwrap_or(lasts.fade())
    }

    pub(crate) fn programme(&self) -> Programme {
        Programme { events: self.happenings.clone(), audience: (NPC, self.roster.count(NPC)) }
    }
}
