//! Contacts from a trace. They are a function of the tick, so there is nothing to store.

use townsfolk_spatial::{BodyId, Filter, Neighbour, Region, Report};

use crate::trace::Meeting;
use crate::{NpcId, Tick, Trace};

/// The first tick from `from` on at which a lasting meeting is told again to its side.
fn reminder(trace: &Trace, region: &Region, meeting: &Meeting, from: Tick) -> Option<Tick> {
    let subscription =
        region.subscription(meeting.who.into()).filter(|wants| wants.report == Report::Entering)?;
    let tick = Tick(subscription.next_period(meeting.who.0, from.0)?);
    (tick.since(meeting.tick) < trace.interval).then_some(tick)
}

pub(super) fn contacts(
    trace: &Trace,
    region: &Region,
    seed: u64,
    tick: Tick,
    mut report: impl FnMut(BodyId, &[Neighbour]),
) {
    let is_told =
        |meeting: &&Meeting| meeting.tick == tick || reminder(trace, region, meeting, tick) == Some(tick);
    let pairs = sorted(trace.split(tick).0.iter().filter(is_told));
    let mut others = Vec::new();
    for pairs in pairs.chunk_by(|a, b| a.0 == b.0) {
        let who = pairs[0].0.into();
        let Some(subscription) = region.subscription(who) else { continue };
        others.clear();
        others.extend(pairs.iter().filter_map(|&(_, other)| seen(region, other, subscription.filter)));
        let told = match subscription.report {
            Report::Nobody => &[],
            Report::One => Neighbour::pick(&others, who, seed, tick.0).map_or(&[][..], std::slice::from_ref),
            Report::Entering | Report::All => &others[..],
        };
        if !told.is_empty() {
            report(who, told);
        }
    }
}

/// Those who are in contact with `who` at `tick`.
pub(super) fn company(
    trace: &Trace,
    region: &Region,
    tick: Tick,
    who: NpcId,
    filter: Filter,
) -> impl Iterator<Item = Neighbour> {
    let pairs = sorted(trace.split(tick).0.iter().filter(|meeting| meeting.who == who));
    pairs.into_iter().filter_map(move |(_, other)| seen(region, other, filter))
}

pub(super) fn next_due(trace: &Trace, region: &Region, tick: Tick) -> Tick {
    let (lasting, later) = trace.split(tick);
    let reminders = lasting.iter().filter_map(|meeting| reminder(trace, region, meeting, tick.after(1)));
    reminders.chain(later.first().map(|meeting| meeting.tick)).min().unwrap_or(Tick::NEVER)
}

fn sorted<'a>(meetings: impl Iterator<Item = &'a Meeting>) -> Vec<(NpcId, NpcId)> {
    let mut pairs: Vec<(NpcId, NpcId)> = meetings.map(|meeting| (meeting.who, meeting.other)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn seen(region: &Region, id: NpcId, filter: Filter) -> Option<Neighbour> {
    region.find(id.into()).filter(|other| filter.passes(other.look))
}
