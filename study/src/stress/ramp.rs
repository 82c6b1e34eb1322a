//! The values that a stress test tries: ever harder until one is lost, and then between that and the last that held.

use std::str::FromStr;

use townsfolk_analysis::Trial;
use townsfolk_scenario::{Override, Span};

use super::Demands;

const MOST_TRIALS: usize = 40;
/// The search ends when what held and what was lost are within this share of each other.
const NEAR: f64 = 0.1;
/// A ramp that starts or ends at 0 takes this many equal steps.
const STEPS: f64 = 8.0;

/// A key and its range, written `KEY=FROM..TO`. It may run downward, and with no end it rises until a trial is lost.
#[derive(Clone, Debug)]
pub struct Ramp {
    /// The key.
    pub key: String,
    from: f64,
    to: f64,
    is_whole: bool,
}

impl FromStr for Ramp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let help = || {
            "write KEY=FROM..TO or KEY=FROM.., with numbers or times from 0, as in faults.loss=0.05..1"
                .to_owned()
        };
        let (key, range) = text.split_once('=').ok_or_else(help)?;
        let (from, to) =
            range.split_once("..").map_or((range.trim(), ""), |(from, to)| (from.trim(), to.trim()));
        let number =
            |text: &str| text.parse().ok().or_else(|| Some(text.parse::<Span>().ok()?.0.as_secs_f64()));
        let end =
            |text: &str| number(text).filter(|value: &f64| (0.0..1e15).contains(value)).ok_or_else(help);
        let (start, stop) = (end(from)?, if to.is_empty() { f64::INFINITY } else { end(to)? });
        if start == 0.0 && stop.is_infinite() {
            return Err("a ramp from 0 needs an end, as in faults.loss=0..1".into());
        }
        // From 0 to 1 is a chance, however it is written.
        let is_whole = from.parse::<u64>().is_ok()
            && (to.is_empty() || to.parse::<u64>().is_ok())
            && start.max(stop) > 1.0;
        Ok(Self { key: key.trim().into(), from: start, to: stop, is_whole })
    }
}

impl Ramp {
    /// What gives the key this value.
    pub fn setting(&self, value: f64) -> Override {
        let set = if self.is_whole {
            Override::new(&self.key, value as i64)
        } else {
            Override::new(&self.key, value)
        };
        set.from(format!("--vary, at {}={value}", self.key))
    }

    /// The hardest of `trials` that held, and the mildest that was lost.
    pub fn edge<'a>(&self, trials: &'a [Trial]) -> [Option<&'a Trial>; 2] {
        let order =
            |a: &&Trial, b: &&Trial| (a.value - self.from).abs().total_cmp(&(b.value - self.from).abs());
        let of = |is_lost: bool| trials.iter().filter(move |trial| trial.lost.is_some() == is_lost);
        [of(false).max_by(order), of(true).min_by(order)]
    }

    /// The value to try after `trials`, unless the search is over.
    pub fn next(&self, trials: &[Trial], demands: Demands) -> Option<f64> {
        let value = match self.edge(trials) {
            [None, None] => return Some(self.from),
            _ if trials.len() >= MOST_TRIALS => return None,
            [None, Some(_)] => return None,
            [Some(held), Some(lost)]
                if (held.value - lost.value).abs() <= NEAR * held.value.max(lost.value) =>
            {
                return None;
            }
            [Some(held), Some(lost)] => held.value.midpoint(lost.value),
            [Some(held), None] if self.from.min(self.to) == 0.0 => {
                let step = ((self.to - self.from) / STEPS).abs().max(self.is_whole.into());
                held.value + step.copysign(self.to - self.from)
            }
            [Some(held), None] if self.to < self.from => held.value / 2.0,
            // Time and memory go with the population, so the next step can aim just past the nearer limit.
            [Some(held), None] if self.key == "npcs" => {
                let room = (held.speed / demands.speed).min(demands.cap() as f64 / held.peak_bytes as f64);
                (held.value * ((1.0 + NEAR / 2.0) * room).clamp(1.0 + NEAR, 4.0)).max(held.value + 1.0)
            }
            [Some(held), None] => held.value * 2.0,
        };
        // Three figures are enough to tell two trials apart, and can be typed.
        let value: f64 = format!("{value:.2e}").parse().unwrap_or(value);
        let value = if self.is_whole { value.round() } else { value }
            .clamp(self.from.min(self.to), self.from.max(self.to));
        trials.iter().all(|trial| trial.value != value).then_some(value)
    }
}
