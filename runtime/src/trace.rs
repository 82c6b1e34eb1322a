//! Recorded contacts, which can stand in for a space.

use crate::{NpcId, Tick};

/// One side of a recorded contact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Meeting {
    pub tick: Tick,
    pub who: NpcId,
    pub other: NpcId,
}

/// Who was in contact with whom, and when.
///
/// A contact is announced once, at its tick, to each side that has a subscription. It then lasts
/// for the trace's interval: signals and surveys reach across it, and a subscription to those
/// entering hears of it again at each period.
#[derive(Debug)]
pub struct Trace {
    pub(crate) meetings: Vec<Meeting>,
    pub(crate) interval: u32,
}

impl Trace {
    /// A trace of `contacts` in any order, each lasting `interval` ticks. Repeats count once.
    pub fn new(contacts: impl IntoIterator<Item = (Tick, NpcId, NpcId)>, interval: u32) -> Self {
        let sides = |(tick, a, b)| [Meeting { tick, who: a, other: b }, Meeting { tick, who: b, other: a }];
        let mut meetings: Vec<Meeting> =
            contacts.into_iter().filter(|(_, a, b)| a != b).flat_map(sides).collect();
        meetings.sort_unstable();
        meetings.dedup();
        Self { meetings, interval: interval.max(1) }
    }

    /// The meetings that last at `tick`, and then all later ones.
    pub(crate) fn split(&self, tick: Tick) -> (&[Meeting], &[Meeting]) {
        let (begun, later) =
            self.meetings.split_at(self.meetings.partition_point(|meeting| meeting.tick <= tick));
        (&begun[begun.partition_point(|meeting| tick.since(meeting.tick) >= self.interval)..], later)
    }
}
