//! Everyone's name, spelt once. A large record writes each many thousands of times.

use std::borrow::Cow;
use std::sync::Arc;

use townsfolk_runtime::{KindId, NpcId};
use townsfolk_scenario::Town;

/// A town as a writer's thread needs it.
#[derive(Clone)]
pub(super) struct Cast {
    pub town: Arc<Town>,
    /// By kind, and then by index.
    names: Arc<Vec<Vec<Box<str>>>>,
}

impl Cast {
    pub fn new(town: &Arc<Town>) -> Self {
        let mut names = vec![Vec::new(); KindId::LIMIT];
        for (id, _) in town.roster.agents() {
            names[usize::from(id.kind().0)].push(town.roster.name(id).to_string().into());
        }
        Self { town: town.clone(), names: names.into() }
    }

    /// Whether an agent is one that the scenario starts with.
    #[inline]
    pub fn has(&self, id: NpcId) -> bool {
        (id.index() as usize) < self.names[usize::from(id.kind().0)].len()
    }

    #[inline]
    pub fn name(&self, id: NpcId) -> Cow<'_, str> {
        let known = self.names[usize::from(id.kind().0)].get(id.index() as usize);
        known.map_or_else(|| self.town.roster.name(id).to_string().into(), |name| Cow::Borrowed(&**name))
    }
}
