//! Where a shard keeps its minds.

use std::ops::Range;

use foldhash::HashMap;
use townsfolk_spatial::prefetch;

use crate::layout::Share;
use crate::mind::{Desk, Fate, Mind};
use crate::{Agent, Input, NpcId};

/// How many wakes ahead a mind is fetched, and how many ahead what it points to.
const AHEAD: [usize; 2] = [12, 4];

/// Founders sit in an array. Spawned agents sit in a table, since ids are never reused and an
/// array would grow with every agent that has ever been.
pub(super) struct Seats<A: Agent> {
    pub share: Share,
    /// How many founders it is to have.
    pub size: usize,
    founders: Vec<Option<Mind<A>>>,
    newcomers: HashMap<u32, Mind<A>>,
}

impl<A: Agent> Seats<A> {
    pub fn new(share: Share) -> Self {
        let size = share.len();
        Self { founders: Vec::with_capacity(size), size, share, newcomers: HashMap::default() }
    }

    #[inline(always)]
    fn seat(&self, id: NpcId) -> usize {
        self.share.seat(id.index())
    }

    pub fn insert(&mut self, id: NpcId, mind: Mind<A>) {
        let seat = self.seat(id);
        if seat >= self.size {
            self.newcomers.insert(id.index(), mind);
            return;
        }
        if self.founders.len() <= seat {
            self.founders.resize_with(seat + 1, || None);
        }
        self.founders[seat] = Some(mind);
    }

    #[inline(always)]
    pub fn get(&mut self, id: NpcId) -> Option<&mut Mind<A>> {
        let seat = self.seat(id);
        match self.founders.get_mut(seat) {
            Some(seat) => seat.as_mut(),
            None => self.newcomers.get_mut(&id.index()),
        }
    }

    pub fn peek(&self, index: u32) -> Option<&Mind<A>> {
        self.founders.get(self.seat(NpcId(index))).map_or_else(|| self.newcomers.get(&index), Option::as_ref)
    }

    /// Starts to fetch the minds that will be woken soon; `coming(n)` is the one `n` wakes from now.
    /// In a large town each wake would otherwise wait for main memory, and more than once.
    #[inline(always)]
    pub fn prefetch(&self, coming: impl Fn(usize) -> Option<NpcId>) {
        let seat = |ahead: usize| self.founders.get(self.seat(coming(ahead)?));
        seat(AHEAD[0]).into_iter().for_each(prefetch);
        // An agent that owns nothing on the heap has no pointer worth following.
        if std::mem::needs_drop::<A>()
            && let Some(Some(mind)) = seat(AHEAD[1])
        {
            prefetch(mind.fittings.timers.as_slice());
            mind.agent.prefetch();
        }
    }

    /// Runs `wake` on a mind, and tells whether there was one.
    #[inline(always)]
    pub fn wake(&mut self, id: NpcId, wake: impl FnOnce(&mut Mind<A>) -> Fate) -> bool {
        let Some(mind) = self.get(id) else { return false };
        if wake(mind) == Fate::Gone {
            self.remove(id);
        }
        true
    }

    /// Hands a mind an input, and tells whether there was one.
    #[inline(always)]
    pub fn give(&mut self, id: NpcId, input: Input<'_, A>, desk: &mut Desk<'_, A>) -> bool {
        self.wake(
            id,
            #[inline(always)]
            |mind| mind.wake(id, input, desk),
        )
    }

    #[cold]
    fn remove(&mut self, id: NpcId) {
        let seat = self.seat(id);
        match self.founders.get_mut(seat) {
            Some(seat) => *seat = None,
            None => drop(self.newcomers.remove(&id.index())),
        }
    }

    /// Every mind whose index is in `indexes` and passes `is_wanted`, in no particular order.
    pub fn iter(
        &self,
        indexes: Range<u32>,
        is_wanted: impl Fn(u32) -> bool + Copy,
    ) -> impl Iterator<Item = (u32, &Mind<A>)> {
        let seats = self.share.seats_before(indexes.start)
            ..self.share.seats_before(indexes.end).min(self.founders.len());
        let wanted =
            seats.map(|seat| (seat, self.share.index(seat))).filter(move |&(_, index)| is_wanted(index));
        let founders = wanted.filter_map(|(seat, index)| {
            self.prefetch(|ahead| Some(NpcId(index + ahead as u32)));
            Some((index, self.founders[seat].as_ref()?))
        });
        let newcomers = self.newcomers.iter().map(|(&index, mind)| (index, mind));
        founders.chain(newcomers.filter(move |&(index, _)| indexes.contains(&index) && is_wanted(index)))
    }
}
