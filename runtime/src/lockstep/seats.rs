//! Where a shard keeps its minds.

use std::ops::Range;

use foldhash::HashMap;

use crate::mind::{Desk, Fate, Mind};
use crate::{Agent, Input, NpcId};

/// The most bytes of a mind that are fetched ahead.
#[cfg(target_arch = "x86_64")]
const PREFETCHED: usize = 512;

/// Founders sit in an array. Spawned agents sit in a table, since ids are never reused and an
/// array would grow with every agent that has ever been.
pub(super) struct Seats<A: Agent> {
    pub range: Range<u32>,
    founders: Vec<Option<Mind<A>>>,
    newcomers: HashMap<u32, Mind<A>>,
}

impl<A: Agent> Seats<A> {
    pub fn new(range: Range<u32>) -> Self {
        Self { founders: Vec::with_capacity(range.len()), range, newcomers: HashMap::default() }
    }

    #[inline(always)]
    fn seat(&self, id: NpcId) -> usize {
        id.index().wrapping_sub(self.range.start) as usize
    }

    pub fn insert(&mut self, id: NpcId, mind: Mind<A>) {
        let seat = self.seat(id);
        if !self.range.contains(&id.index()) {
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

    /// Starts to fetch a mind that will be woken soon. Minds lie in order of id and are woken in
    /// order of place, so in a large town each wake would otherwise wait for main memory.
    #[inline(always)]
    pub fn prefetch(&self, id: NpcId) {
        #[cfg(target_arch = "x86_64")]
        if let Some(seat) = self.founders.get(self.seat(id)) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            let (start, size) = (std::ptr::from_ref(seat).cast::<i8>(), size_of_val(seat).min(PREFETCHED));
            for offset in (0..size).step_by(64).chain([size - 1]) {
                // SAFETY: a prefetch reads nothing and cannot fault, and every x86-64 has SSE.
                // Without it, waking a million spreaders takes over twice as long.
                #[expect(unsafe_code)]
                unsafe {
                    _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset));
                }
            }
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

    /// Every mind whose index is in `indexes`, in no particular order.
    pub fn iter(&self, indexes: Range<u32>) -> impl Iterator<Item = (u32, &Mind<A>)> {
        let seated = indexes.start.max(self.range.start)..indexes.end.min(self.range.end);
        let founders = seated.filter_map(|index| {
            Some((index, self.founders.get((index - self.range.start) as usize)?.as_ref()?))
        });
        let newcomers = self.newcomers.iter().map(|(&index, mind)| (index, mind));
        founders.chain(newcomers.filter(move |(index, _)| indexes.contains(index)))
    }
}
