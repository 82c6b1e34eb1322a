//! When a run is looked at. Each look comes at the multiples of its own interval, and at both ends.

use std::time::Duration;

use townsfolk_runtime::Tick;
use townsfolk_scenario::{Span, Town};

/// By default, ties are recorded about once in so many ticks, which keeps that a small part of a run...
const TIE_TICKS: u32 = 1500;
/// ...but this often at most, and in a small town this often at least.
const TIE_RECORDS: [u32; 2] = [12, 4];
const SMALL: u32 = 2000;
const ZONE_PERIODS: u32 = 60;

/// One kind of look.
#[derive(Clone, Copy, Default)]
pub(crate) struct Beat {
    /// `None` if it is never taken.
    every: Option<u32>,
    last: Option<Tick>,
}

impl Beat {
    pub fn next(self, now: Tick) -> Tick {
        self.every.map_or(Tick::NEVER, |every| Tick(now.0 - now.0 % every).after(every))
    }

    pub fn is_on(self) -> bool {
        self.every.is_some()
    }

    pub fn is_due(self, now: Tick) -> bool {
        self.every.is_some_and(|every| now.0.is_multiple_of(every))
    }

    /// Whether to take it now, which is then noted. At either end of a run it is taken whatever the time.
    pub fn strikes(&mut self, now: Tick, is_an_end: bool) -> bool {
        ((is_an_end && self.is_on()) || self.is_due(now)) && self.last.replace(now) != Some(now)
    }
}

#[derive(Default)]
pub(crate) struct Timetable {
    pub series: Beat,
    pub ties: Beat,
    pub zones: Beat,
    pub checks: Beat,
}

impl Timetable {
    /// Sets the intervals for a run of so many ticks.
    pub fn set(&mut self, town: &Town, ticks: u32, is_recorded: bool, is_sampled: bool) {
        let (measures, of) = (&town.measures, |span: Span| span.tick(town.clock).0.max(1));
        self.series.every = (is_recorded || is_sampled || measures.can_stop()).then(|| town.sampling(ticks));

        let records = (ticks / TIE_TICKS)
            .clamp(if town.roster.size() <= SMALL { TIE_RECORDS[1] } else { 1 }, TIE_RECORDS[0]);
        let has_ties = is_recorded && (town.has_ties() || self.ties.is_on());
        self.ties.every =
            has_ties.then(|| measures.ties_every.map_or(ticks.div_ceil(records).max(TIE_TICKS / 100), of));

        let minute = of(Span(Duration::from_secs(60)));
        let period = measures
            .zones_every
            .map_or(minute.saturating_mul(ticks.div_ceil(minute).div_ceil(ZONE_PERIODS).max(1)), of);
        let has_zones = is_recorded && !town.events.is_empty() && measures.zones_every != Some(Span::NEVER);
        self.zones.every = has_zones.then_some(period);
        self.checks.every = town.checking(ticks);
    }

    pub fn next(&self, now: Tick) -> Tick {
        self.series.next(now).min(self.ties.next(now)).min(self.zones.next(now)).min(self.checks.next(now))
    }
}
