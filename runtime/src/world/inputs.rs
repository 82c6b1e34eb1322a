//! Outside inputs: what is done to a world between two ticks. A lockstep run that gets the same ones after
//! the same ticks repeats exactly.

use std::any::Any;
use std::sync::Arc;

use super::World;
use crate::intrusion::Intrusion;
use crate::slices::SMALLEST_SLICE;
use crate::{Body, Contact, Error, KindId, Newcomer, NpcId, Order, Report};

impl World {
    /// Takes agents out of the world, each after an [`Input::Removed`](crate::Input::Removed). An id of
    /// nobody is passed over, here and below.
    pub fn remove(&mut self, ids: &[NpcId]) -> Result<(), Error> {
        self.intrude(ids.iter().map(|&id| (id, Intrusion::Removal)))
    }

    /// Hands agents a letter at once, if they can read its type. It is in no count of letters.
    pub fn hand(&mut self, ids: &[NpcId], letter: impl Any) -> Result<(), Error> {
        let read: Vec<_> = self.blueprint.kinds.iter().map(|kind| kind.read(&letter)).collect();
        self.intrude(
            ids.iter().filter_map(|&id| Some((id, Intrusion::Letter(read.get(id.kind().index())?.clone()?)))),
        )
    }

    /// Changes agents' bodies without their knowing.
    pub fn order(&mut self, orders: impl IntoIterator<Item = (NpcId, Order)>) -> Result<(), Error> {
        self.intrude(orders.into_iter().map(|(id, order)| (id, Intrusion::Order(order))))
    }

    /// Brings pairs into contact, wherever they are. Each side hears of those that its subscription asks for.
    pub fn meet(&mut self, pairs: &[[NpcId; 2]]) -> Result<(), Error> {
        let mut sides: Vec<[NpcId; 2]> = pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();
        sides.retain(|[a, b]| a != b);
        sides.sort_unstable();
        sides.dedup();
        let stars = || sides.chunk_by(|a, b| a[0] == b[0]);
        let bodies = self.bodies(stars().map(|star| star[0][0]))?;
        let body = |id: NpcId| -> Option<&Body> {
            Some(&bodies[bodies.binary_search_by_key(&id, |body| body.0).ok()?].1)
        };
        self.intrude(stars().filter_map(|star| {
            let wants = body(star[0][0])
                .map(|own| own.subscription)
                .filter(|wants| wants.report != Report::Nobody)?;
            let others = star
                .iter()
                .filter_map(|&[_, id]| body(id).map(|other| Contact { id, look: other.look, at: other.at }));
            let most = if wants.report == Report::One { 1 } else { usize::MAX };
            let others: Arc<[Contact]> =
                others.filter(|other| wants.filter.passes(other.look)).take(most).collect();
            (!others.is_empty()).then(|| (star[0][0], Intrusion::Contacts(others)))
        }))
    }

    /// Has the plan make the next `count` agents of a kind, and starts each that `admit` lets in, as that
    /// leaves it. Gives their ids.
    ///
    /// # Panics
    /// If the world has no such kind.
    pub fn admit(
        &mut self,
        kind: KindId,
        count: u32,
        admit: impl FnMut(Newcomer<'_>) -> bool,
    ) -> Result<Vec<NpcId>, Error> {
        self.ensure_sound()?;
        let indexes = self.engine.number(kind, count)?;
        self.bring_in(&indexes.map(|index| NpcId::new(kind, index)).collect::<Vec<_>>(), admit)
    }

    pub(super) fn bring_in(
        &mut self,
        ids: &[NpcId],
        mut admit: impl FnMut(Newcomer<'_>) -> bool,
    ) -> Result<Vec<NpcId>, Error> {
        let mut admitted = Vec::new();
        for slice in ids.chunks(SMALLEST_SLICE as usize) {
            let make = |id: &NpcId| self.blueprint.kinds[id.kind().index()].unborn(id.index(), &mut admit);
            let pieces: Vec<_> = slice.iter().flat_map(make).collect();
            admitted.extend(pieces.iter().map(|piece| piece.id));
            self.engine.restore(pieces)?;
        }
        admitted.dedup();
        self.intrude(admitted.iter().map(|&id| (id, Intrusion::Start))).map(|()| admitted)
    }

    pub(super) fn intrude(
        &mut self,
        intrusions: impl Iterator<Item = (NpcId, Intrusion)>,
    ) -> Result<(), Error> {
        self.ensure_sound()?;
        let intrusions: Vec<_> =
            intrusions.filter(|one| one.0.kind().index() < self.blueprint.kinds.len()).collect();
        if !intrusions.is_empty() {
            self.engine.intrude(self.now(), intrusions).inspect_err(|error| self.note(error))?;
        }
        self.reap()
    }
}
