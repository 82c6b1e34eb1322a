//! Who is in a scenario: names, traits and ids.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use townsfolk_runtime::{KindId, NpcId, Point, Rng};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::document::{Fault, KeyPath};
use crate::keys::person::Person;
use crate::keys::weights::Trait;
use crate::kinds::AnyKeys;
use crate::newcomers::Newcomers;
use crate::{Arrival, Problem};

/// The checked keys of an entry, or of a row of a cast.
pub(crate) struct Profile {
    pub kind: KindId,
    pub kind_name: &'static str,
    pub person: Person,
    pub keys: AnyKeys,
    /// The points of its patrol, once they have been checked against the ground.
    pub stops: OnceLock<Vec<Point>>,
    /// The entry.
    pub path: KeyPath,
    /// The file, its text and the start of the row, for one of a cast.
    pub row: Option<(Arc<(String, String)>, usize)>,
}

impl Profile {
    /// Blames a fault on the profile's row, if it has one.
    pub fn locate(&self, fault: Fault) -> Fault {
        match &self.row {
            Some((file, start)) if fault.path.0.starts_with(&self.path.0) => {
                fault.problem.at(&file.0, &file.1, *start..file.1.len()).into()
            }
            _ => fault,
        }
    }
}

/// Agents with consecutive ids and one profile.
pub(crate) struct Group {
    pub first: NpcId,
    pub count: u32,
    pub name: String,
    /// The number that follows the name of its first member, if they are generated.
    pub numbered_from: Option<u32>,
    pub profile: Arc<Profile>,
    /// What a trace says of this person.
    pub attributes: Vec<(String, String)>,
}

impl Group {
    pub fn ids(&self) -> impl Iterator<Item = NpcId> {
        (self.first.index()..self.first.index() + self.count)
            .map(|index| NpcId::new(self.first.kind(), index))
    }

    /// From its first member to its last, if it has any.
    pub fn span(&self) -> Option<std::ops::RangeInclusive<NpcId>> {
        Some(self.first..=NpcId::new(self.first.kind(), self.first.index() + self.count.checked_sub(1)?))
    }

    /// Each value that a member's trait can have, unless it is a number.
    pub fn trait_values(&self, name: &str) -> impl Iterator<Item = &str> {
        let values: Vec<&String> = match self.profile.person.traits.get(name) {
            Some(Trait::Text(value)) => vec![value],
            Some(Trait::OneOf(values)) => values.iter().map(|value| &value.0).collect(),
            Some(Trait::Number(_)) => Vec::new(),
            None => self
                .attributes
                .iter()
                .filter(|(key, value)| key == name && !value.is_empty())
                .map(|found| &found.1)
                .collect(),
        };
        values.into_iter().map(String::as_str)
    }
}

/// Every agent that a scenario starts with. A generated population takes no room for each member.
pub struct Roster {
    seed: u64,
    /// The keys of a newcomer who has no model.
    plain: Group,
    pub(crate) newcomers: Newcomers,
    /// By kind, in order of id.
    groups: BTreeMap<KindId, Vec<Group>>,
    named: HashMap<String, NpcId>,
    /// How many have been generated under each name.
    numbered: HashMap<String, u32>,
    /// Found when first asked for, since a cast may be large.
    trait_names: OnceLock<BTreeSet<String>>,
}

impl Roster {
    pub(crate) fn new(seed: u64, profile: Arc<Profile>) -> Self {
        let (newcomers, groups, named, numbered, trait_names, name, attributes) = Default::default();
        let plain = Group {
            first: NpcId::new(profile.kind, 0),
            count: 1,
            name,
            numbered_from: Some(1),
            profile,
            attributes,
        };
        Self { seed, plain, newcomers, groups, named, numbered, trait_names }
    }

    fn push(
        &mut self,
        name: String,
        count: u32,
        numbered_from: Option<u32>,
        profile: Arc<Profile>,
    ) -> &mut Group {
        let first = NpcId::new(profile.kind, self.count(profile.kind));
        let groups = self.groups.entry(profile.kind).or_default();
        groups.push_mut(Group { first, count, name, numbered_from, profile, attributes: Vec::new() })
    }

    /// Adds one named agent. Generated ones must be added after all of these.
    pub(crate) fn add(&mut self, name: &str, profile: Arc<Profile>) -> Result<&mut Group, Problem> {
        if self.named.insert(name.to_owned(), NpcId::new(profile.kind, self.count(profile.kind))).is_some() {
            return Err(
                Problem::new(format_args!("two agents are named `{name}`")).help("rename or remove one")
            );
        }
        Ok(self.push(name.to_owned(), 1, None, profile))
    }

    /// Adds agents that are called `name` and a number.
    pub(crate) fn generate(&mut self, name: &str, count: u32, profile: Arc<Profile>) -> Result<(), Problem> {
        let last = self.numbered.entry(name.to_owned()).or_default();
        let numbers = *last + 1..=*last + count;
        *last += count;
        let is_taken =
            |taken: &&String| split(taken).is_some_and(|(stem, n)| stem == name && numbers.contains(&n));
        if let Some(taken) = self.named.keys().filter(is_taken).min() {
            return Err(Problem::new(format_args!("two agents are named `{taken}`"))
                .help("give this population another name"));
        }
        self.push(name.to_owned(), count, Some(*numbers.start()), profile);
        Ok(())
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.values().flatten()
    }

    /// The group whose keys an agent has, which for a newcomer is its model's.
    pub(crate) fn group(&self, id: NpcId) -> Option<&Group> {
        let borrowed = || {
            self.arrival(id, |arrival| arrival.model.map_or(Some(&self.plain), |model| self.own_group(model)))
        };
        self.own_group(id).or_else(borrowed)
    }

    /// What `read` finds in how an agent arrived, if a game brought it in.
    pub(crate) fn arrival<T>(&self, id: NpcId, read: impl FnOnce(&Arrival) -> Option<T>) -> Option<T> {
        if self.has(id) { None } else { read(self.newcomers.read().by_id.get(&id)?) }
    }

    /// An agent of the scenario itself, or else its model.
    pub(crate) fn model(&self, id: NpcId) -> Option<NpcId> {
        self.has(id).then_some(id).or_else(|| self.arrival(id, |arrival| arrival.model))
    }

    /// The place of an agent, or of its model, in its [group](Self::group).
    pub(crate) fn member(&self, id: NpcId, group: &Group) -> u32 {
        self.model(id).map_or(0, |model| model.index() - group.first.index())
    }

    pub(crate) fn plain_kind(&self) -> KindId {
        self.plain.first.kind()
    }

    /// The name of an agent's kind, unless another agent spawned it.
    pub fn kind_name(&self, id: NpcId) -> Option<&'static str> {
        Some(self.group(id)?.profile.kind_name)
    }

    fn own_group(&self, id: NpcId) -> Option<&Group> {
        let groups = self.groups.get(&id.kind())?;
        groups.get(groups.partition_point(|group| group.first.index() + group.count <= id.index()))
    }

    pub(crate) fn count(&self, kind: KindId) -> u32 {
        self.groups
            .get(&kind)
            .and_then(|groups| groups.last())
            .map_or(0, |last| last.first.index() + last.count)
    }

    /// How many of them are NPCs.
    pub fn npcs(&self) -> u32 {
        self.count(crate::kinds::NPC)
    }

    /// Whether an agent is one that the scenario starts with.
    pub fn has(&self, id: NpcId) -> bool {
        id.index() < self.count(id.kind())
    }

    /// How many agents there are, not counting the heralds of events.
    pub fn size(&self) -> u32 {
        self.groups.keys().map(|&kind| self.count(kind)).sum()
    }

    /// The name of each kind that is present, and how many of it there are.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.groups.iter().map(|(&kind, groups)| (groups[0].profile.kind_name, self.count(kind)))
    }

    /// Every agent with the name of its kind, in order of id.
    pub fn agents(&self) -> impl Iterator<Item = (NpcId, &'static str)> {
        self.groups().flat_map(|group| group.ids().map(|id| (id, group.profile.kind_name)))
    }

    /// An agent's name. One that another agent has spawned is called by its id.
    pub fn name(&self, id: NpcId) -> impl std::fmt::Display {
        let group = self.own_group(id);
        std::fmt::from_fn(move |f| match group {
            Some(Group { name, first, numbered_from: Some(from), .. }) => {
                write!(f, "{name} {}", from + (id.index() - first.index()))
            }
            Some(group) => f.write_str(&group.name),
            None => match self.arrival(id, |arrival| Some(arrival.name.clone())) {
                Some(name) => f.write_str(&name),
                None => write!(f, "newcomer {id}"),
            },
        })
    }

    /// The agent called `name`.
    pub fn find(&self, name: &str) -> Result<NpcId, Problem> {
        let generated = || {
            let (stem, number) = split(name)?;
            self.groups().filter(|group| group.name == stem).find_map(|group| {
                let offset =
                    number.checked_sub(group.numbered_from?).filter(|&offset| offset < group.count)?;
                Some(NpcId::new(group.first.kind(), group.first.index() + offset))
            })
        };
        let arrived = || self.newcomers.read().by_name.get(name).copied();
        self.named.get(name).copied().or_else(generated).or_else(arrived).ok_or_else(|| {
            let firsts = self.groups().filter(|group| group.count > 0);
            let names: Vec<String> = firsts.map(|group| self.name(group.first).to_string()).collect();
            Problem::unknown("name", name, names.iter().map(String::as_str))
        })
    }

    pub(crate) fn find_of_kind(&self, name: &str, kind: KindId) -> Result<NpcId, Problem> {
        let id = self.find(name)?;
        match self.group(id).filter(|_| id.kind() != kind) {
            Some(group) => {
                Err(Problem::new(format_args!("`{name}` is of kind `{}`", group.profile.kind_name))
                    .help("the rumor starts with spreaders, and all else is for NPCs"))
            }
            None => Ok(id),
        }
    }

    /// The name of every trait that any agent has.
    pub fn trait_names(&self) -> BTreeSet<&str> {
        let find = || {
            let names = self
                .groups()
                .flat_map(|g| g.profile.person.traits.keys().chain(g.attributes.iter().map(|a| &a.0)));
            names.collect::<BTreeSet<_>>().into_iter().cloned().collect()
        };
        self.trait_names.get_or_init(find).iter().map(String::as_str).collect()
    }

    /// The value of an agent's trait. Each trait has its own stream of chance, so adding one
    /// changes neither the others nor the run.
    pub fn trait_of(&self, id: NpcId, name: &str) -> Option<String> {
        let group = self.group(id)?;
        let drawn = group.profile.person.traits.get(name).map(|value| {
            let who = u64::from(id.kind().0) << 32 | u64::from(id.index());
            let stream = xxh3_64_with_seed(name.as_bytes(), self.seed);
            value.draw(&mut Rng::new(xxh3_64_with_seed(&who.to_le_bytes(), stream), who))
        });
        let given = self.arrival(id, |arrival| arrival.traits.get(name).cloned());
        given
            .or(drawn)
            .or_else(|| group.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.clone()))
    }
}

/// The stem and number of a name such as "guard 3".
fn split(name: &str) -> Option<(&str, u32)> {
    let (stem, number) = name.rsplit_once(' ')?;
    Some((stem, number.parse().ok()?))
}
