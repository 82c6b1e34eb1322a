//! Facts, which never change and which all their holders share.

use std::sync::{Arc, Weak};
use std::time::Duration;

use dashmap::DashMap;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Agent, Context, Point, Serial, Tick};

use crate::Tags;

/// What a fact says.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Story {
    /// The text of the scenario's event with this number.
    Event(u32),
    /// A text that an agent made up.
    Own(Arc<str>),
}

/// Something that happened. It is freed with its last holder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    /// Two facts are the same if their ids are.
    pub id: Serial,
    /// What it says.
    pub story: Story,
    /// What it is about.
    pub tags: Tags,
    /// When it happened.
    pub time: Tick,
    /// Where it happened, if anywhere.
    pub place: Option<Point>,
    /// How many ticks it takes to tell.
    pub telling: u32,
}

impl Fact {
    /// How long a telling takes in the thesis.
    pub const TELLING: Duration = Duration::from_secs(4);

    /// A fact that the agent of `cx` makes now.
    pub fn new<A: Agent>(cx: &mut Context<'_, A>, text: &str, tags: Tags) -> Arc<Self> {
        let (story, telling) = (Story::Own(text.into()), cx.clock().ticks(Self::TELLING));
        Arc::new(Self { id: cx.serial(), story, tags, time: cx.now(), place: None, telling })
    }
}

/// Facts are stored by value, so this makes the holders of each share one copy again after a load.
#[derive(Debug, Default)]
pub(crate) struct FactPool(DashMap<Serial, Weak<Fact>>);

impl FactPool {
    pub fn share(&self, fact: &mut Arc<Fact>) {
        let mut pooled = self.0.entry(fact.id).or_default();
        match pooled.upgrade() {
            Some(shared) => *fact = shared,
            None => *pooled = Arc::downgrade(fact),
        }
    }
}
