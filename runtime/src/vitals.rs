//! How hard a world works, in real time. None of this is part of its state.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;

use crate::NpcId;

/// How long things have waited in real time, each to within 1%.
#[derive(Clone, Debug, Default)]
pub struct Waits(Option<Box<Histogram<u64>>>);

impl Waits {
    fn histogram(&mut self) -> &mut Histogram<u64> {
        self.0.get_or_insert_with(|| Histogram::new(2).expect("two digits are allowed").into())
    }

    /// Counts one wait.
    pub fn add(&mut self, wait: Duration) {
        self.add_many(wait, 1);
    }

    pub(crate) fn add_many(&mut self, wait: Duration, count: u64) {
        self.histogram().record_n(wait.as_micros() as u64, count).expect("it grows as needed");
    }

    /// Counts all of `other`'s.
    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|other| self.histogram().add(&**other).expect("it grows as needed"));
    }

    /// The time within which this share of them ended, unless there were none.
    pub fn quantile(&self, share: f64) -> Option<Duration> {
        self.0.as_ref().map(|waits| Duration::from_micros(waits.value_at_quantile(share)))
    }
}

/// What a host's threads spend their time on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    /// Moving bodies, and finding their routes.
    Moving,
    /// Finding contacts, and those whom signals reach.
    Sensing,
    /// Running the agents of this kind.
    Minds(&'static str),
    /// Sorting letters, and giving bodies their orders.
    Posting,
    /// Waiting for another thread.
    Waiting,
}

/// The readings of a world whose plan is [gauged](crate::Plan::gauge).
#[derive(Clone, Debug, Default)]
pub struct Vitals {
    /// How long each tick took.
    pub ticks: Waits,
    /// How long each letter waited to be handled. The live host reads this whether or not it is gauged.
    pub letters: Waits,
    /// How often a mailbox was found to hold each number of letters, counting those that it shed.
    pub depths: BTreeMap<u32, u64>,
    /// The time of all threads together.
    pub spent: BTreeMap<Work, Duration>,
    /// The agent of each input, as a thread notes them...
    pub(crate) woken: Vec<NpcId>,
    /// ...and their counts by kind and index, once they are merged.
    inputs: BTreeMap<u8, Vec<u32>>,
}

impl Vitals {
    /// Charges `work` with the time since `mark`, and moves that on. With no mark it does nothing.
    #[inline]
    pub(crate) fn lap(&mut self, mark: &mut Option<Instant>, work: Work) {
        if let Some(mark) = mark {
            let now = Instant::now();
            *self.spent.entry(work).or_default() += now - std::mem::replace(mark, now);
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.ticks.merge(&other.ticks);
        self.letters.merge(&other.letters);
        other.depths.iter().for_each(|(&depth, count)| *self.depths.entry(depth).or_default() += count);
        other.spent.iter().for_each(|(&work, &time)| *self.spent.entry(work).or_default() += time);
        for id in &other.woken {
            let (counts, index) = (self.inputs.entry(id.kind().0).or_default(), id.index() as usize);
            counts.resize(counts.len().max(index + 1), 0);
            counts[index] = counts[index].saturating_add(1);
        }
    }

    /// Each agent that has had any input, with how many.
    pub fn inputs(&self) -> impl Iterator<Item = (NpcId, u32)> {
        let all = self.inputs.iter().flat_map(|(&kind, counts)| {
            (0..).map(move |index| NpcId::new(crate::KindId(kind), index)).zip(counts.iter().copied())
        });
        all.filter(|one| one.1 > 0)
    }
}
