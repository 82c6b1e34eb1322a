//! The kinds of agent that a scenario can use, and how to add one.

mod animal;
mod npc;
mod spreader;

use std::any::Any;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Table;
use townsfolk_agents::{Animal, Envoy, Herald, Keeper, Npc, Spreader};
use townsfolk_runtime::{Agent, Body, KindId, NpcId, Plan, Rng};

pub(crate) use self::npc::{NpcKeys, senses};
pub(crate) use self::spreader::{RUMOR, crowd, sources};
use crate::document::{Fault, KeyPath, typed};
use crate::keys::file::File;
use crate::keys::person::{Many, Person};
use crate::schema::{Properties, properties};
use crate::{Problem, Town, placement};

pub(crate) const NPC: KindId = KindId(0);
pub(crate) const SPREADER: KindId = KindId(1);
pub(crate) const HERALD: KindId = KindId(2);
pub(crate) const KEEPER: KindId = KindId(3);
pub(crate) const ENVOY: KindId = KindId(5);

/// An [`Agent`] that scenarios can ask for, with `kind = "..."` in an `[[npc]]` or a `[[population]]`.
///
/// Its keys are checked, described in the JSON Schema, set by `--set` and read from the columns of
/// a cast just as the built-in ones are.
pub trait Kind: Agent {
    /// The keys of each entry, beside those that place and move every agent.
    type Keys: DeserializeOwned + JsonSchema + Send + Sync + 'static;
    /// The keys of the table that is named after the kind.
    type Settings: DeserializeOwned + JsonSchema;

    /// Makes the rules that all agents of the kind share.
    fn rules(settings: Self::Settings, town: &Town) -> Result<Self::Rules, Problem>;

    /// Makes one agent.
    fn create(keys: &Self::Keys, rules: &Self::Rules, birth: &mut Birth<'_>) -> Self;
}

/// The keys of a kind that needs none.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct NoKeys {}

/// What a kind is told of an agent that it makes.
#[non_exhaustive]
pub struct Birth<'a> {
    /// Its id.
    pub id: NpcId,
    /// Its body, placed and moving as the scenario says. The kind may change it.
    pub body: Body,
    /// Chances that depend only on the seed and the id.
    pub rng: &'a mut Rng,
    /// The scenario.
    pub town: &'a Town,
}

/// The keys of an entry, typed by its kind.
pub(crate) type AnyKeys = Arc<dyn Any + Send + Sync>;

/// A kind with its types erased.
#[derive(Clone)]
pub(crate) struct Listed {
    pub name: &'static str,
    pub keys: Properties,
    pub settings: Properties,
    /// The size of one agent in memory, before what it allocates.
    pub bytes: usize,
    pub read_keys: fn(Table, &KeyPath) -> Result<AnyKeys, Fault>,
    add: fn(&mut Plan, KindId, &Arc<Town>, Table) -> Result<(), Fault>,
}

fn add<K: Kind>(plan: &mut Plan, kind: KindId, town: &Arc<Town>, settings: Table) -> Result<(), Fault> {
    let path = KeyPath::of(K::KIND);
    let rules = K::rules(typed(settings, &path)?, town).map_err(|problem| path.blame(problem))?;
    let (town, same, count) = (town.clone(), town.clone(), town.roster.count(kind));
    plan.add(rules, count, move |index, rules, rng| {
        let id = NpcId::new(kind, index);
        let group = town.roster.group(id).expect("every founder is in a group");
        let keys = group.profile.keys.downcast_ref().expect("keys are read by their own kind");
        let mut birth = Birth { id, body: placement::body(group, id, &town, rng), rng, town: &town };
        (K::create(keys, rules, &mut birth), Some(birth.body))
    });
    // Each generated population is numbered from top to bottom.
    plan.locate(kind, move |index| match same.roster.group(NpcId::new(kind, index)) {
        Some(group) if group.count > 1 => f64::from(index - group.first.index()) / f64::from(group.count),
        _ => f64::from(index) / f64::from(count),
    });
    Ok(())
}

/// The kinds that a program knows: ours, and any that it has registered.
#[derive(Clone)]
pub struct Kinds(Vec<Option<Listed>>);

impl Default for Kinds {
    fn default() -> Self {
        let mut kinds = Self(Vec::new()).with::<Npc>().with::<Spreader>();
        // Heralds come from events, keepers from objects and envoys from games, so no entry can ask for one.
        kinds.0.extend([None, None]);
        kinds = kinds.with::<Animal>();
        kinds.0.push(None);
        kinds
    }
}

impl Kinds {
    /// These kinds and one more.
    ///
    /// # Panics
    /// If its name, or the name of one of its keys, is one that scenarios use already.
    pub fn with<K: Kind>(mut self) -> Self {
        let (name, keys, settings) = (K::KIND, properties::<K::Keys>(), properties::<K::Settings>());
        let is_table = properties::<File>().contains_key(name) || name == "population";
        assert!(
            !is_table
                && ![Herald::KIND, Keeper::KIND, Envoy::KIND].contains(&name)
                && self.id(name).is_none(),
            "the name `{name}` is taken"
        );
        for key in properties::<Person>().keys().chain(properties::<Many>().keys()) {
            assert!(
                !keys.contains_key(key),
                "every agent has a key `{key}`, so kind `{name}` must rename its own"
            );
        }
        let read_keys = |table, path: &KeyPath| Ok(Arc::new(typed::<K::Keys>(table, path)?) as AnyKeys);
        self.0.push(Some(Listed { name, keys, settings, bytes: size_of::<K>(), read_keys, add: add::<K> }));
        self
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Listed> {
        self.0.iter().flatten()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|kind| kind.name)
    }

    pub(crate) fn id(&self, name: &str) -> Option<KindId> {
        let is_named =
            |kind: &Option<Listed>| kind.as_ref().is_some_and(|kind| kind.name.eq_ignore_ascii_case(name));
        self.0.iter().position(is_named).map(|at| KindId(at as u8))
    }

    pub(crate) fn get(&self, id: KindId) -> &Listed {
        self.0[usize::from(id.0)].as_ref().expect("ids come from `Kinds::id`")
    }

    /// Adds every kind to a plan, each with the table that bears its name in `settings`.
    pub(crate) fn install(&self, plan: &mut Plan, town: &Arc<Town>, settings: &Table) -> Result<(), Fault> {
        for (id, kind) in (0..).map(KindId).zip(&self.0) {
            let Some(kind) = kind else {
                let keepers = town.book.conduct.objects.len() as u32 * town.ground.atlas.districts.count();
                match id {
                    HERALD => {
                        plan.add(town.happenings.clone(), town.happenings.len() as u32, |index, rules, _| {
                            (Herald::new(index, rules), None)
                        })
                    }
                    ENVOY => plan.add((), 0, |_, (), _| (Envoy::default(), None)),
                    _ => plan.add::<Keeper>(town.book.clone(), keepers, |index, book, _| {
                        (Keeper::new(index, book), None)
                    }),
                };
                continue;
            };
            let table = match settings.get(kind.name).filter(|_| !kind.settings.is_empty()) {
                Some(toml::Value::Table(table)) => table.clone(),
                None => Table::new(),
                Some(_) => {
                    return Err(KeyPath::of(kind.name)
                        .refuse("this must be a table", format!("write [{}]", kind.name)));
                }
            };
            (kind.add)(plan, id, town, table)?;
        }
        Ok(())
    }
}
