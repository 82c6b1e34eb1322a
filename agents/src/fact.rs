//! Facts, which never change and which all their holders share.

use std::sync::{Arc, Weak};
use std::time::Duration;

use dashmap::DashMap;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Agent, Context, NpcId, Point, Serial, Tick};

use crate::{Deed, Rank, Tags};

/// What a fact says.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Story {
    /// The text of the scenario's event with this number.
    Event(u32),
    /// A text that an agent made up.
    Own(Arc<str>),
    /// The topic with this number.
    Topic(u16),
    /// That the fact's subject sells the item with this number.
    Stock(u16),
    /// That someone did something to someone.
    Deed(Deed),
}

impl Story {
    /// The account, if it is one.
    #[inline]
    pub fn deed(&self) -> Option<&Deed> {
        if let Self::Deed(deed) = self { Some(deed) } else { None }
    }

    /// The number of the scenario's event that it tells of.
    #[inline]
    pub fn event(&self) -> Option<u32> {
        if let Self::Event(event) = *self { Some(event) } else { self.deed()?.event.map(u32::from) }
    }
}

/// How a fact came to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// It is as it happened.
    #[default]
    Whole,
    /// A witness missed some of it.
    Glimpsed,
    /// It was put together from two accounts.
    Pieced,
    /// It was changed in the retelling.
    Distorted,
    /// It was made up.
    Lie,
    /// It is the word of one who was accused.
    Denial,
    /// It was heard, and not seen.
    Heard,
    /// It was only smelt.
    Smelt,
    /// It was touched, and not seen.
    Felt,
    /// It is what a body shows.
    Found,
}

impl Basis {
    /// Its name in records.
    pub fn name(self) -> &'static str {
        ["whole", "glimpsed", "pieced", "distorted", "lie", "denial", "heard", "smelt", "felt", "found"]
            [self as usize]
    }
}

/// Where a fact came from. It is for the record: an NPC acts on it only to know what it did itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// How it came to be. Whoever made it so is the creator in the fact's id.
    pub basis: Basis,
    /// The fact that it is a version of.
    pub parent: Option<Serial>,
    /// Whether it names as its subject one who did not do it.
    pub is_misnamed: bool,
}

/// How a fact is remembered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keeping {
    /// In short-term memory, until repetition moves it on.
    #[default]
    Passing,
    /// In long-term memory from the start.
    Significant,
    /// In long-term memory, and never forgotten.
    Pinned,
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
    /// Whom it is about, for those who ask after them.
    pub subject: Option<NpcId>,
    /// The item whose whereabouts it gives.
    pub item: Option<u16>,
    /// If it is a secret, the least that a listener must be to the teller.
    pub secrecy: Option<Rank>,
    /// How it is remembered.
    pub keeping: Keeping,
    /// Where it came from.
    pub origin: Origin,
}

impl Fact {
    /// How long a telling takes in the thesis.
    pub const TELLING: Duration = Duration::from_secs(4);

    /// A fact that the agent of `cx` makes now.
    pub fn new<A: Agent>(cx: &mut Context<'_, A>, text: &str, tags: Tags) -> Arc<Self> {
        let (story, telling) = (Story::Own(text.into()), cx.clock().ticks(Self::TELLING));
        Arc::new(Self::plain(cx.serial(), story, tags, cx.now(), telling))
    }

    /// A fact that is about nobody, happened nowhere and is no secret.
    pub fn plain(id: Serial, story: Story, tags: Tags, time: Tick, telling: u32) -> Self {
        let (place, item, secrecy, keeping, origin) = Default::default();
        let subject = story.deed().and_then(|deed| deed.subject.who);
        Self { id, story, tags, time, place, telling, subject, item, secrecy, keeping, origin }
    }

    /// Another account of the same thing.
    pub(crate) fn version(&self, id: Serial, deed: Deed, basis: Basis, is_misnamed: bool) -> Arc<Self> {
        let (subject, origin) = (deed.subject.who, Origin { basis, parent: Some(self.id), is_misnamed });
        Arc::new(Self { id, story: Story::Deed(deed), subject, origin, ..self.clone() })
    }

    /// The account, if it is of an exchange.
    pub(crate) fn exchange(&self) -> Option<&Deed> {
        self.story.deed().filter(|deed| deed.verdict.is_some())
    }
}

/// Facts are stored by value, so this makes the holders of each share one copy again after a load.
#[derive(Debug, Default)]
pub(crate) struct FactPool(DashMap<Serial, Weak<Fact>, foldhash::fast::RandomState>);

impl FactPool {
    pub fn share(&self, fact: &mut Arc<Fact>) {
        if let Some(shared) = self.0.get(&fact.id).and_then(|pooled| pooled.upgrade()) {
            *fact = shared;
            return;
        }
        let mut pooled = self.0.entry(fact.id).or_default();
        match pooled.upgrade() {
            Some(shared) => *fact = shared,
            None => *pooled = Arc::downgrade(fact),
        }
    }
}
