//! Contacts from a trace, a graph or a mixture. They are a function of the tick, so there is nothing to store.

use townsfolk_spatial::{BodyId, Filter, Neighbour, Region, Report};

use crate::trace::Meeting;
use crate::{Network, NpcId, Tick, Trace};

/// One agent, paired with each of the others that it is in contact with.
type Star = [(NpcId, NpcId)];

/// The first tick from `from` on at which a lasting meeting is told again to its side.
fn reminder(trace: &Trace, region: &Region, meeting: &Meeting, from: Tick) -> Option<Tick> {
    let subscription =
        region.subscription(meeting.who.into()).filter(|wants| wants.report == Report::Entering)?;
    let tick = Tick(subscription.next_period(meeting.who.0, from.0)?);
    (tick.since(meeting.tick) < trace.interval).then_some(tick)
}

/// The first tick from `from` on at which an agent of a graph is told of its neighbours.
fn turn(region: &Region, who: NpcId, from: Tick) -> Option<Tick> {
    let subscription = region.subscription(who.into())?;
    let is_entering = from == Tick(0) && subscription.report == Report::Entering;
    if is_entering { Some(from) } else { subscription.next_period(who.0, from.0).map(Tick) }
}

pub(super) fn contacts(
    network: &Network,
    region: &Region,
    seed: u64,
    tick: Tick,
    mut report: impl FnMut(BodyId, &[Neighbour]),
) {
    let mut others = Vec::new();
    let tell = |star: &Star| {
        let who = star[0].0.into();
        let Some(subscription) = region.subscription(who) else { return };
        others.clear();
        others.extend(seen(region, star, subscription.filter));
        let told = match subscription.report {
            Report::Nobody => &[],
            Report::One => Neighbour::pick(&others, who, seed, tick.0).map_or(&[][..], std::slice::from_ref),
            Report::Entering | Report::All => &others[..],
        };
        if !told.is_empty() {
            report(who, told);
        }
    };
    match network {
        Network::Graph(graph) => {
            graph.stars().filter(|star| turn(region, star[0].0, tick) == Some(tick)).for_each(tell)
        }
        Network::Mixture(mixture) => {
            let due = mixture.people.iter().filter(|&&who| turn(region, who, tick) == Some(tick));
            let mut tell = tell;
            due.map(|&who| mixture.star(who, seed, tick))
                .filter(|star| !star.is_empty())
                .for_each(|star| tell(&star));
        }
        Network::Trace(trace) => {
            let is_told = |meeting: &&Meeting| {
                meeting.tick == tick || reminder(trace, region, meeting, tick) == Some(tick)
            };
            sorted(trace.split(tick).0.iter().filter(is_told)).chunk_by(|a, b| a.0 == b.0).for_each(tell);
        }
    }
}

/// Those who are in contact with `who` at `tick`.
pub(super) fn company(
    network: &Network,
    region: &Region,
    (seed, tick): (u64, Tick),
    who: NpcId,
    filter: Filter,
) -> Vec<Neighbour> {
    match network {
        Network::Graph(graph) => seen(region, graph.star(who), filter).collect(),
        Network::Mixture(mixture) => seen(region, &mixture.star(who, seed, tick), filter).collect(),
        Network::Trace(trace) => {
            seen(region, &sorted(trace.split(tick).0.iter().filter(|meeting| meeting.who == who)), filter)
                .collect()
        }
    }
}

pub(super) fn next_due(network: &Network, region: &Region, tick: Tick) -> Tick {
    let next = match network {
        Network::Graph(graph) => next_turn(region, graph.stars().map(|star| star[0].0), tick.after(1)),
        Network::Mixture(mixture) => next_turn(region, mixture.people.iter().copied(), tick.after(1)),
        Network::Trace(trace) => {
            let (lasting, later) = trace.split(tick);
            let reminders =
                lasting.iter().filter_map(|meeting| reminder(trace, region, meeting, tick.after(1)));
            reminders.chain(later.first().map(|meeting| meeting.tick)).min()
        }
    };
    next.unwrap_or(Tick::NEVER)
}

fn next_turn(region: &Region, people: impl Iterator<Item = NpcId>, from: Tick) -> Option<Tick> {
    let mut turns = people.filter_map(|who| turn(region, who, from));
    turns.try_fold(Tick::NEVER, |next, turn| (turn > from).then_some(next.min(turn))).or(Some(from))
}

fn sorted<'a>(meetings: impl Iterator<Item = &'a Meeting>) -> Vec<(NpcId, NpcId)> {
    let mut pairs: Vec<(NpcId, NpcId)> = meetings.map(|meeting| (meeting.who, meeting.other)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

fn seen(region: &Region, star: &Star, filter: Filter) -> impl Iterator<Item = Neighbour> {
    star.iter()
        .filter_map(move |&(_, other)| region.find(other.into()).filter(|other| filter.passes(other.look)))
}
