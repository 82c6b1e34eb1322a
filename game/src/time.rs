//! How a game's time passes.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use townsfolk_runtime::Tick;

use crate::Game;
use crate::protocol::{Code, Event, Refusal};

/// The slowest and the fastest that a clock can be set.
const SPEEDS: std::ops::RangeInclusive<f64> = 0.001..=100_000.0;
/// The most ticks of one `step` or `skip`.
const MOST_TICKS: u32 = 10_000_000;
/// However fast the clock runs, clients hear of it no more often than this, or than once a tick at real time.
const SHORTEST_BEAT: Duration = Duration::from_millis(50);
/// A world that is further behind than this gives the rest up, or it would race once it had room.
pub(crate) const LONGEST_DEBT: Duration = Duration::from_secs(1);

pub(crate) struct Time {
    pub is_paused: bool,
    speed: f64,
    /// Simulated time that has passed, and has not been run.
    owed: Duration,
    /// Whether the world can run no further until it is loaded or restarted.
    pub has_failed: bool,
    /// Whether clients were last told that it runs, and how fast.
    told: (bool, f64),
}

impl Default for Time {
    fn default() -> Self {
        Self { is_paused: false, speed: 1.0, owed: Duration::ZERO, has_failed: false, told: (true, 1.0) }
    }
}

impl Game {
    /// Whether time passes when it is [advanced](Game::advance).
    pub fn is_running(&self) -> bool {
        let is_attended = !self.setup.attended || self.players().any(|(_, claim)| !claim.has_ended);
        is_attended
            && !self.time.is_paused
            && !self.time.has_failed
            && self.stage.simulation.stopped().is_none()
    }

    pub(crate) fn clock(&self) -> Event {
        let (town, now) = (self.stage.simulation.town(), self.stage.now());
        let (hour, light, stopped) = (
            town.rulebook().hour(now),
            town.daylight(now),
            self.stage.simulation.stopped().map(str::to_owned),
        );
        Event::Clock { paused: !self.is_running(), speed: self.time.speed, hour, light, stopped }
    }

    /// Tells every client if the clock has stopped, started or changed its speed.
    pub(crate) fn tell_the_time(&mut self) {
        let state = (self.is_running(), self.time.speed);
        if std::mem::replace(&mut self.time.told, state) != state {
            let (now, clock) = (self.stage.now(), self.clock());
            self.clients.broadcast(now, &clock);
        }
    }

    pub(crate) fn set_speed(&mut self, speed: f64) -> Result<(), Refusal> {
        if !SPEEDS.contains(&speed) {
            return Err(Refusal::invalid(format_args!(
                "`speed` is from {} to {}",
                SPEEDS.start(),
                SPEEDS.end()
            )));
        }
        (self.time.speed, self.time.owed) = (speed, Duration::ZERO);
        Ok(())
    }

    fn tick_length(&self) -> Duration {
        self.stage.simulation.town().clock.time(Tick(1))
    }

    /// Adds real time to what is owed, and gives the whole ticks in that.
    fn owe(&mut self, elapsed: Duration) -> u32 {
        if !self.is_running() {
            return 0;
        }
        let passed =
            Duration::try_from_secs_f64(elapsed.as_secs_f64() * self.time.speed).unwrap_or(Duration::MAX);
        self.time.owed = self.time.owed.saturating_add(if self.time.speed == 1.0 { elapsed } else { passed });
        (self.time.owed.as_nanos() / self.tick_length().as_nanos()).try_into().unwrap_or(u32::MAX)
    }

    /// Lets real time pass, as a game does in each frame: it runs the ticks that have fallen due, and gives how many.
    pub fn advance(&mut self, elapsed: Duration) -> Result<u32, Refusal> {
        self.autosave(elapsed);
        let ticks = self.owe(elapsed);
        self.time.owed = self.time.owed.saturating_sub(self.tick_length().saturating_mul(ticks));
        if ticks > 0 { self.step(ticks).map(|()| ticks) } else { Ok(0) }
    }

    /// The same for a world that keeps to the wall clock. It runs for a tenth of a second at most, so that commands
    /// are answered however far behind it is.
    pub(crate) fn keep_time(&mut self, elapsed: Duration) {
        let (ticks, before) = (self.owe(elapsed), self.stage.now());
        if ticks > 0 && self.run_toward(before.after(ticks), false).is_ok() {
            let owed = self
                .time
                .owed
                .saturating_sub(self.tick_length().saturating_mul(self.stage.now().since(before)));
            self.time.owed = owed.min(LONGEST_DEBT.mul_f64(self.time.speed).max(self.tick_length()));
            metrics::gauge!("townsfolk_behind_seconds").set(self.time.owed.as_secs_f64() / self.time.speed);
            metrics::counter!("townsfolk_slipped_milliseconds_total")
                .increment((owed - self.time.owed).div_f64(self.time.speed).as_millis() as u64);
        }
    }

    /// The real time until [`Game::keep_time`] next has work, unless the clock stands.
    pub(crate) fn next_beat(&self) -> Option<Duration> {
        let (tick, speed) = (self.tick_length(), self.time.speed);
        let beat = tick.max(SHORTEST_BEAT.min(tick).mul_f64(speed));
        self.is_running().then(|| beat.saturating_sub(self.time.owed).div_f64(speed))
    }

    /// Runs so many ticks, whether or not the clock stands.
    pub fn step(&mut self, ticks: u32) -> Result<(), Refusal> {
        self.run(ticks, false)
    }

    /// Runs for so much simulated time as fast as it can, and sends no lines, cues or goals of that time.
    pub fn skip(&mut self, length: Duration) -> Result<(), Refusal> {
        let ticks = self.stage.world().clock().ticks(length);
        self.run(ticks, true)
    }

    pub(crate) fn skip_to(&mut self, seconds: Option<f64>, until: Option<f64>) -> Result<(), Refusal> {
        let (town, now) = (self.stage.town(), self.stage.now());
        match (seconds.map(Duration::try_from_secs_f64), until) {
            (Some(Ok(length)), None) => self.skip(length),
            (None, Some(hour)) if (0.0..=24.0).contains(&hour) => {
                self.run(town.rulebook().until(hour, now), true)
            }
            _ => Err(Refusal::invalid("give `seconds` from 0, or else an hour from 0 to 24 in `until`")),
        }
    }

    fn run(&mut self, ticks: u32, is_skipping: bool) -> Result<(), Refusal> {
        if ticks > MOST_TICKS {
            return Err(Refusal::invalid(format_args!("run at most {MOST_TICKS} ticks at a time")));
        }
        let until = self.stage.now().after(ticks);
        while !self.run_toward(until, is_skipping)? {
            if self.halt.load(Ordering::Relaxed) {
                return Err(Refusal::new(
                    Code::Failed,
                    format_args!("the world was closed at tick {}", self.tick()),
                ));
            }
        }
        Ok(())
    }

    /// Runs for about a tenth of a second, tells clients what came of that, and tells whether it got there.
    fn run_toward(&mut self, until: Tick, is_skipping: bool) -> Result<bool, Refusal> {
        self.take_answers();
        let (start, before) = (Instant::now(), self.stage.now());
        let outcome = self.stage.simulation.advance(until).map_err(Refusal::from).and_then(|has_arrived| {
            self.figures.note(self.stage.now().since(before), start.elapsed(), self.stage.world());
            self.report_panics();
            self.unsaved.get_or_insert_default();
            self.publish(is_skipping).map(|()| has_arrived)
        });
        outcome.inspect_err(|refusal| self.fail(refusal))
    }

    fn report_panics(&mut self) {
        for panic in self.stage.world().take_set_aside() {
            let name = self.stage.town().roster.name(panic.agent).to_string();
            let told = Refusal::new(
                Code::Failed,
                format_args!("{panic}; {name} is set aside, and the world goes on"),
            );
            tracing::error!("{told}");
            self.clients.tell_owners(self.stage.now(), &told.about(None));
        }
    }

    pub(crate) fn fail(&mut self, refusal: &Refusal) {
        if !std::mem::replace(&mut self.time.has_failed, true) {
            let told = Refusal::new(
                Code::Failed,
                format_args!("{refusal}; the world stands until `load` or `restart`"),
            );
            tracing::error!("{told}");
            self.clients.broadcast(self.stage.now(), &told.about(None));
            self.tell_the_time();
        }
    }
}
