//! What the numbers in an old world's minds stand for in a world whose content has since been edited.

use std::collections::BTreeMap;
use std::sync::Arc;

use townsfolk_runtime::{NpcId, Serial};

use crate::rulebook::Rulebook;
use crate::{Deed, Fact, Origin, Party, Story, TieRules};

/// The new number of each old entry of a list, by name. One that has been removed has none.
#[derive(Clone, Debug, Default)]
pub struct Matching {
    onward: Vec<Option<u32>>,
    /// For each new entry, whether an old one has become it.
    is_old: Vec<bool>,
}

impl Matching {
    /// Entries that share a name are matched in order.
    pub fn new<T: Ord>(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Self {
        let (mut places, mut is_old) = (BTreeMap::<T, std::collections::VecDeque<u32>>::new(), Vec::new());
        for name in new {
            places.entry(name).or_default().push_back(is_old.len() as u32);
            is_old.push(false);
        }
        let onward: Vec<_> = old.into_iter().map(|name| places.get_mut(&name)?.pop_front()).collect();
        onward.iter().flatten().for_each(|&new| is_old[new as usize] = true);
        Self { onward, is_old }
    }

    /// The new number of an old entry.
    pub fn get<N: Into<u32> + TryFrom<u32>>(&self, old: N) -> Option<N> {
        N::try_from((*self.onward.get(old.into() as usize)?)?).ok()
    }

    /// Whether the entry of this new number has been added.
    pub fn is_new(&self, new: impl Into<u32>) -> bool {
        self.is_old.get(new.into() as usize) == Some(&false)
    }
}

/// Everything that an NPC's state refers to by number.
#[expect(missing_docs, reason = "each is the list of its name")]
pub struct Renaming<'a> {
    /// The rules by which the old state is read.
    pub old: (&'a Rulebook, TieRules),
    /// By the kind, which is the same in both worlds.
    pub agents: Vec<Matching>,
    pub statuses: Matching,
    pub bonds: Matching,
    pub items: Matching,
    pub verbs: Matching,
    /// For each old verb.
    pub degrees: Vec<Matching>,
    pub events: Matching,
    pub topics: Matching,
    /// The items that are sold or asked for.
    pub wares: Matching,
    pub groups: Matching,
    pub goals: Matching,
    /// Facts are numbered anew, as if this agent had made them, since every counter starts again.
    pub chronicler: NpcId,
    /// What has become of each fact so far.
    pub facts: BTreeMap<Serial, Option<Arc<Fact>>>,
}

impl Renaming<'_> {
    /// Who an agent of the old world is in the new one.
    pub fn agent(&self, old: NpcId) -> Option<NpcId> {
        Some(NpcId::new(old.kind(), self.agents.get(usize::from(old.kind().0))?.get(old.index())?))
    }

    pub(crate) fn is_new(&self, id: NpcId) -> bool {
        self.agents.get(usize::from(id.kind().0)).is_none_or(|agents| agents.is_new(id.index()))
    }

    pub(crate) fn party(&self, Party { who, group }: Party) -> Party {
        Party {
            who: who.and_then(|who| self.agent(who)),
            group: group.and_then(|group| self.groups.get(group)),
        }
    }

    fn story(&self, old: &Story) -> Option<Story> {
        Some(match *old {
            Story::Event(event) => Story::Event(self.events.get(event)?),
            Story::Topic(topic) => Story::Topic(self.topics.get(topic)?),
            Story::Stock(ware) => Story::Stock(self.wares.get(ware)?),
            Story::Own(ref text) => Story::Own(text.clone()),
            Story::Deed(deed) => Story::Deed(Deed {
                verb: self.verbs.get(deed.verb)?,
                degree: self.degrees.get(usize::from(deed.verb))?.get(deed.degree).unwrap_or(0),
                subject: self.party(deed.subject),
                object: self.party(deed.object),
                third: deed.third.and_then(|third| self.agent(third)),
                thing: deed.thing.and_then(|thing| self.items.get(thing)),
                event: deed.event.and_then(|event| self.events.get(event)),
                ..deed
            }),
        })
    }

    /// A fact as the new world has it, unless what it tells of has been removed. Its holders still share it.
    pub(crate) fn fact(&mut self, old: &Fact) -> Option<Arc<Fact>> {
        if let Some(known) = self.facts.get(&old.id) {
            return known.clone();
        }
        let new = self.story(&old.story).map(|story| Fact {
            id: Serial { creator: self.chronicler, number: self.facts.len() as u32 },
            story,
            subject: old.subject.and_then(|subject| self.agent(subject)),
            item: old.item.and_then(|ware| self.wares.get(ware)),
            origin: Origin { parent: None, ..old.origin },
            ..old.clone()
        });
        self.facts.entry(old.id).or_insert(new.map(Arc::new)).clone()
    }
}
