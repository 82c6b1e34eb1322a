//! Agents that a game brings into a running world, each with a name of its own and the keys of a model.

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{KindId, NpcId, Point};

use crate::keys::values::Name;
use crate::{Problem, Town};

/// One of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Arrival {
    /// What it is called.
    pub name: String,
    /// The agent of the scenario whose keys it has. With none it has the default ones.
    pub model: Option<NpcId>,
    /// Where it appears, if not where its keys say.
    pub at: Option<Point>,
    /// Traits in place of its model's.
    pub traits: BTreeMap<String, String>,
}

#[derive(Clone, Default)]
pub(crate) struct Register {
    pub by_id: BTreeMap<NpcId, Arrival>,
    /// One who has left gives its name up to the next who takes it.
    pub by_name: BTreeMap<String, NpcId>,
}

/// The only part of a town that changes.
#[derive(Default)]
pub(crate) struct Newcomers(RwLock<Register>);

impl Newcomers {
    pub fn read(&self) -> RwLockReadGuard<'_, Register> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Register> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, id: NpcId, arrival: Arrival) {
        let mut register = self.write();
        register.by_name.insert(arrival.name.clone(), id);
        register.by_id.insert(id, arrival);
    }
}

impl Town {
    /// The agent whose keys one who appears `at` a point takes, if it is to be `like` an agent or a population.
    pub fn model(&self, like: &str, at: Option<Point>) -> Result<NpcId, Problem> {
        let Some(group) = self.roster.groups().find(|group| group.name == like && group.count > 0) else {
            return self.roster.find(like).and_then(|id| {
                self.roster.model(id).ok_or_else(|| {
                    Problem::new(format_args!("`{like}` has the default keys")).help("leave out `like`")
                })
            });
        };
        // A member from the same district, so that its home and its work are near.
        let districts = &self.ground.atlas.districts;
        let along = (f64::from(at.map_or(0, |at| districts.of(at))) + 0.5) / f64::from(districts.count());
        Ok(NpcId::new(group.first.kind(), group.first.index() + (along * f64::from(group.count)) as u32))
    }

    /// The kind of a newcomer, unless its name or its traits will not do.
    pub fn kind_of(&self, arrival: &Arrival) -> Result<KindId, Problem> {
        Name::try_from(toml::Value::from(arrival.name.as_str()))
            .map_err(|error| Problem::new(format_args!("bad name: {error}")))?;
        if self.roster.find(&arrival.name).is_ok_and(|id| self.roster.has(id)) {
            return Err(Problem::new(format_args!("`{}` is a name of the scenario", arrival.name))
                .help("choose another"));
        }
        for (name, value) in &arrival.traits {
            if !self.roster.trait_names().contains(name.as_str()) {
                return Err(Problem::unknown("trait", name, self.roster.trait_names()));
            }
            if let Some((_, values)) =
                self.society.visible.find(name).filter(|found| !found.1.contains(&value.to_lowercase()))
            {
                return Err(Problem::unknown(name, value, values.iter().map(String::as_str)));
            }
        }
        Ok(arrival.model.map_or(self.roster.plain_kind(), NpcId::kind))
    }

    /// Says who the agent of the next id of a kind is, before its world [admits](townsfolk_runtime::World::admit) it.
    pub fn expect(&self, id: NpcId, arrival: Arrival) {
        self.roster.newcomers.add(id, arrival);
    }

    /// Knows of the same newcomers as the town that it takes over from.
    pub fn remember(&self, old: &Self) {
        let register = old.roster.newcomers.read().clone();
        *self.roster.newcomers.write() = register;
    }
}
