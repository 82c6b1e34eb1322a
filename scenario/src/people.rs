//! From the entries `[[npc]]` and `[[population]]`, their casts and a trace, to a roster.

use std::sync::Arc;

use foldhash::HashMap;
use toml::{Table, Value};
use townsfolk_runtime::KindId;

use crate::document::{Fault, KeyPath, typed};
use crate::keys::person::{Many, Person};
use crate::keys::values::{Bounded, Count};
use crate::kinds::{NPC, SPREADER};
use crate::readers::cast::Cast;
use crate::readers::trace;
use crate::roster::Profile;
use crate::schema::{Properties, properties};
use crate::{Kinds, Problem, Roster, Source};

/// The size of a population that gives none.
const DEFAULT_COUNT: u32 = 100;

pub(crate) struct Generated {
    pub count: Option<u32>,
    pub profile: Arc<Profile>,
}

impl Generated {
    pub fn size(&self) -> u32 {
        self.count.unwrap_or(DEFAULT_COUNT)
    }
}

/// The entries of a scenario, checked but not yet numbered.
pub(crate) struct People {
    /// From `[[npc]]`.
    pub named: Vec<Arc<Profile>>,
    /// From cast files.
    pub cast: Vec<Arc<Profile>>,
    pub generated: Vec<Generated>,
    /// The profile of anyone of whom nothing is said.
    plain: Arc<Profile>,
}

pub(crate) struct Reader<'a> {
    kinds: &'a Kinds,
    default_kind: KindId,
    person: Properties,
}

impl<'a> Reader<'a> {
    pub fn new(kinds: &'a Kinds, has_spread: bool) -> Self {
        Self { kinds, default_kind: if has_spread { SPREADER } else { NPC }, person: properties::<Person>() }
    }

    /// Reads the entries of `scenario`, and makes the paths of their casts absolute.
    pub fn read(
        &self,
        scenario: &mut Table,
        source: &mut Source,
        notes: &mut Vec<String>,
    ) -> Result<People, Fault> {
        let plain = self.profile(Table::new(), &KeyPath::default())?.into();
        let mut people = People { named: Vec::new(), cast: Vec::new(), generated: Vec::new(), plain };
        for (path, entry) in entries(scenario, "npc")? {
            people.named.push(self.profile(entry.clone(), &path)?.into());
        }
        for (path, entry) in entries(scenario, "population")? {
            let (Many { count, file, columns }, mut keys) = (typed(entry.clone(), &path)?, entry.clone());
            keys.retain(|key, _| !["count", "file", "columns"].contains(&key));
            let Some(mut file) = file else {
                people.generated.push(Generated {
                    count: count.map(|count| count.0),
                    profile: self.profile(keys, &path)?.into(),
                });
                continue;
            };
            if count.is_some() {
                return Err(path
                    .join("count")
                    .refuse("a cast file has its own count", "remove `count` or `file`"));
            }
            let table =
                Arc::new(source.table(&mut file).map_err(|problem| path.join("file").blame(problem))?);
            entry.insert("file".into(), file.into());
            let known = self.person.iter().chain(self.kinds.iter().flat_map(|kind| &kind.keys));
            let known: Properties = known.map(|(key, schema)| (key.clone(), schema.clone())).collect();
            let cast = Cast::read(&table.0, &table.1, columns.as_deref(), &known, notes)?;
            let read = |keys, start| {
                Ok(Arc::new(Profile { row: Some((table.clone(), start)), ..self.profile(keys, &path)? }))
            };
            people.cast.extend(cast.profiles(&keys, &path, read)?);
        }
        if people.named.is_empty() && people.cast.is_empty() && people.generated.is_empty() {
            people.generated.push(Generated { count: None, profile: people.plain.clone() });
        }
        Ok(people)
    }

    fn profile(&self, entry: Table, path: &KeyPath) -> Result<Profile, Fault> {
        let (common, own): (Table, Table) =
            entry.into_iter().partition(|(key, _)| self.person.contains_key(key));
        let person: Person = typed(common, path)?;
        let kind = person.kind.as_deref().map_or(Ok(self.default_kind), |name| {
            self.kinds
                .id(name)
                .ok_or_else(|| path.join("kind").blame(Problem::unknown("kind", name, self.kinds.names())))
        })?;
        let listed = self.kinds.get(kind);
        if let Some(key) = own.keys().find(|key| !listed.keys.contains_key(*key)) {
            let owner =
                self.kinds.iter().find(|kind| kind.keys.contains_key(key)).map_or("...", |kind| kind.name);
            let message = format!("kind `{}` has no key `{key}`", listed.name);
            return Err(Fault {
                at_key: true,
                ..path.join(key).refuse(message, format!("remove it, or set kind = \"{owner}\""))
            });
        }
        let keys = (listed.read_keys)(own, path)?;
        crate::placement::check_movement(&person, path)?;
        Ok(Profile {
            kind,
            kind_name: listed.name,
            person,
            keys,
            stops: Default::default(),
            path: path.clone(),
            row: None,
        })
    }
}

fn entries<'a>(scenario: &'a mut Table, list: &str) -> Result<Vec<(KeyPath, &'a mut Table)>, Fault> {
    let path = KeyPath::of(list);
    let refusal = || {
        path.refuse(
            format_args!("`{list}` must be a list of tables"),
            format_args!("write [[{list}]], with two brackets"),
        )
    };
    let Some(value) = scenario.get_mut(list) else { return Ok(Vec::new()) };
    let tables = value.as_array_mut().ok_or_else(refusal)?.iter_mut().map(Value::as_table_mut).enumerate();
    tables.map(|(at, table)| Ok((path.join(at), table.ok_or_else(refusal)?))).collect()
}

fn name_of(profile: &Profile) -> Option<&str> {
    profile.person.name.as_ref().map(|name| name.0.as_str())
}

impl People {
    pub fn listed(&self) -> impl Iterator<Item = &Arc<Profile>> {
        self.named.iter().chain(&self.cast)
    }

    /// Whether the scenario says neither who is there nor how many.
    pub fn is_open(&self) -> bool {
        self.listed().next().is_none() && matches!(self.generated[..], [Generated { count: None, .. }])
    }

    pub fn size(&self) -> u64 {
        self.listed().count() as u64 + self.generated.iter().map(|many| u64::from(many.size())).sum::<u64>()
    }

    /// Numbers the named agents, then the casts, then the generated populations.
    pub fn roster(self, seed: u64) -> Result<Roster, Fault> {
        if self.size() as f64 > Count::MAX {
            let message = format!("{} agents are over the limit of {}", self.size(), Count::MAX);
            return Err(KeyPath::of("population").refuse(message, "lower the counts"));
        }
        let mut roster = Roster::new(seed, self.plain.clone());
        let (named, nameless): (Vec<_>, Vec<_>) =
            self.listed().cloned().partition(|one| name_of(one).is_some());
        for profile in named {
            let name = name_of(&profile).unwrap_or_default();
            roster
                .add(name, profile.clone())
                .map_err(|problem| profile.locate(profile.path.join("name").blame(problem)))?;
        }
        let nameless = nameless.into_iter().map(|profile| Generated { count: Some(1), profile });
        for many in nameless.chain(self.generated) {
            let (name, path) = (name_of(&many.profile).unwrap_or(many.profile.kind_name), &many.profile.path);
            roster
                .generate(name, many.size(), many.profile.clone())
                .map_err(|problem| path.blame(problem))?;
        }
        Ok(roster)
    }

    /// Numbers the people of a trace or a graph. Each has the keys of its own entry, or else of its row in a
    /// cast, or else of the population.
    pub fn roster_of(
        self,
        persons: &[trace::Person],
        seed: u64,
        notes: &mut Vec<String>,
    ) -> Result<Roster, Fault> {
        if let Some(extra) =
            self.generated.iter().enumerate().find(|(at, many)| *at > 0 || many.count.is_some())
        {
            let help = "give one [[population]] with no `count`, whose keys are then for all of them";
            return Err(extra.1.profile.path.join("count").refuse("the people come from a file", help));
        }
        let mut listed = HashMap::default();
        for profile in self.cast.iter().chain(&self.named) {
            listed.insert(name_of(profile).unwrap_or_default(), profile);
        }
        let (mut roster, everyone) = (
            Roster::new(seed, self.plain.clone()),
            self.generated.first().map_or(&self.plain, |many| &many.profile),
        );
        for person in persons {
            let profile = listed.remove(person.name.as_str()).unwrap_or(everyone);
            roster.add(&person.name, profile.clone())?.attributes.clone_from(&person.attributes);
        }
        for profile in &self.named {
            roster
                .find(name_of(profile).unwrap_or_default())
                .map_err(|problem| profile.path.join("name").blame(problem))?;
        }
        if let Some(name) = listed.keys().min() {
            notes.push(format!(
                "{} of the cast, such as `{name}`, are not in the trace or graph and are left out",
                listed.len()
            ));
        }
        Ok(roster)
    }
}
