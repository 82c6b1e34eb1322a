//! Looks into a world between two ticks. None of them changes it.

use std::any::Any;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::{Arc, Mutex};

use crossbeam_utils::CachePadded;

use super::World;
use crate::host::{Inspection, Whom};
use crate::live::lock;
use crate::piece::{decode, encode};
use crate::{Agent, Body, Error, KindId, NpcId, Point, Pose};

impl World {
    /// The kind that `A` is in this world, if it has that kind.
    pub fn kind<A: Agent>(&self) -> Option<KindId> {
        self.blueprint.setting.kinds.iter().position(|&kind| kind == A::KIND).map(|kind| KindId(kind as u8))
    }

    /// How many ids each kind has given out.
    pub fn numbered(&mut self) -> Result<Vec<u32>, Error> {
        Ok(self.engine.numbering()?.0)
    }

    /// A copy of every agent of kind `A`, in order of id.
    pub fn agents<A: Agent>(&mut self) -> Result<Vec<(NpcId, A)>, Error> {
        let stored = self.inspect::<A, _>(.., |_, agent, _| Some(encode(agent)))?;
        stored.into_iter().map(|(id, bytes)| Ok((id, decode(A::KIND, &bytes)?))).collect()
    }

    /// What `read` finds in the agents of kind `A` that have these indexes, in order of id. It runs on
    /// the threads that hold them, and copies nothing.
    pub fn inspect<A: Agent, T: Send + 'static>(
        &mut self,
        indexes: impl RangeBounds<u32>,
        read: impl Fn(NpcId, &A, &A::Rules) -> Option<T> + Send + Sync + 'static,
    ) -> Result<Vec<(NpcId, T)>, Error> {
        self.settle()?;
        self.look_into(Whom::Within(within(indexes)), read)
    }

    /// The same for those of `ids` that are of kind `A`. The live host is not brought to rest for this, so
    /// there each is seen at a moment of its own.
    pub fn visit<A: Agent, T: Send + 'static>(
        &mut self,
        ids: impl IntoIterator<Item = NpcId>,
        read: impl Fn(NpcId, &A, &A::Rules) -> Option<T> + Send + Sync + 'static,
    ) -> Result<Vec<(NpcId, T)>, Error> {
        self.ensure_sound()?;
        let kind = self.kind::<A>();
        let indexes: Arc<[u32]> =
            ids.into_iter().filter(|id| Some(id.kind()) == kind).map(NpcId::index).collect();
        if indexes.is_empty() { Ok(Vec::new()) } else { self.look_into(Whom::Listed(indexes), read) }
    }

    fn look_into<A: Agent, T: Send + 'static>(
        &mut self,
        whom: Whom,
        read: impl Fn(NpcId, &A, &A::Rules) -> Option<T> + Send + Sync + 'static,
    ) -> Result<Vec<(NpcId, T)>, Error> {
        let Some(kind) = self.kind::<A>() else { return Ok(Vec::new()) };
        let found: Arc<[_]> = (0..self.threads).map(|_| CachePadded::new(Mutex::new(Vec::new()))).collect();
        let filled = found.clone();
        let look = move |thread: usize, id, agent: &dyn Any, rules: &dyn Any| {
            let (agent, rules) =
                agent.downcast_ref().zip(rules.downcast_ref()).expect("a name is of one kind");
            read(id, agent, rules).into_iter().for_each(|value| lock(&filled[thread]).push((id, value)));
        };
        self.engine.inspect(Inspection { kind, whom, look: Arc::new(look) })?;
        let mut all: Vec<(NpcId, T)> = std::mem::take(&mut *lock(&found[0]));
        found.iter().for_each(|part| all.append(&mut lock(part)));
        all.sort_unstable_by_key(|one| one.0);
        Ok(all)
    }

    /// Where each body is, in order of id.
    pub fn positions(&mut self) -> Result<Vec<(NpcId, Point)>, Error> {
        self.settle()?;
        Ok(self.poses(|_, _| true)?.into_iter().map(|(id, pose)| (id, pose.at)).collect())
    }

    /// The pose of each body whose id and position pass `wanted`, in order of id.
    pub fn poses(
        &mut self,
        wanted: impl Fn(NpcId, Point) -> bool + Send + Sync + 'static,
    ) -> Result<Vec<(NpcId, Pose)>, Error> {
        self.ensure_sound()?;
        let mut poses = self.engine.poses(Arc::new(wanted))?;
        poses.sort_unstable_by_key(|body| body.0);
        Ok(poses)
    }

    /// A copy of the body of each of `ids` that has one, in order of id.
    pub fn bodies(&mut self, ids: impl IntoIterator<Item = NpcId>) -> Result<Vec<(NpcId, Body)>, Error> {
        self.ensure_sound()?;
        let mut bodies = self.engine.bodies(ids.into_iter().collect())?;
        bodies.sort_unstable_by_key(|body| body.0);
        Ok(bodies)
    }

    /// A copy of an agent's body, if it has one.
    pub fn body(&mut self, id: NpcId) -> Result<Option<Body>, Error> {
        Ok(self.bodies([id])?.pop().map(|body| body.1))
    }
}

fn within(indexes: impl RangeBounds<u32>) -> Range<u32> {
    let edge = |bound: Bound<&u32>, [included, excluded]: [u32; 2], open: u32| match bound {
        Bound::Included(index) => index.saturating_add(included),
        Bound::Excluded(index) => index.saturating_add(excluded),
        Bound::Unbounded => open,
    };
    edge(indexes.start_bound(), [0, 1], 0)..edge(indexes.end_bound(), [1, 0], u32::MAX)
}
