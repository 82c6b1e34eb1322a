//! What became of one run of a sweep, and a figure's mean over several.

use std::fmt::{self, Display, Formatter};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Series;
use crate::words::figure;

/// What became of one run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// Why it failed, if it did.
    pub error: Option<String>,
    /// Its digest.
    pub digest: String,
    /// The condition that stopped it.
    pub stopped: Option<String>,
    /// Each figure that it ended with, the most telling first.
    pub figures: IndexMap<String, f64>,
    /// Its series.
    pub series: Series,
}

impl Outcome {
    /// The times of its samples. No figure has more than those which every run has.
    pub(crate) fn samples(&self) -> &[[f64; 2]] {
        self.series.values().max_by_key(|points| points.len()).map_or(&[], Vec::as_slice)
    }

    /// A figure at a time, by a straight line between the samples on both sides, if it has a value at both. A run
    /// that has stopped keeps its last.
    pub fn at(&self, name: &str, seconds: f64) -> Option<f64> {
        let (curve, samples) = (self.series.get(name)?, self.samples());
        let value = |&[time, _]: &[f64; 2]| {
            Some(curve[curve.binary_search_by(|point| point[0].total_cmp(&time)).ok()?])
        };
        let (before, after) = samples.split_at(samples.partition_point(|sample| sample[0] <= seconds));
        let [from, low] = value(before.last()?)?;
        if from == seconds || (after.is_empty() && self.stopped.is_some()) {
            return Some(low);
        }
        value(after.first()?).map(|[to, high]| low + (high - low) * (seconds - from) / (to - from))
    }
}

/// A mean over seeds.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Estimate {
    /// How many runs had a value.
    pub runs: usize,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, if there are two.
    pub deviation: Option<f64>,
    /// The 95% confidence interval of the mean, by Student's t.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// Of at least one value.
    pub fn of(values: &[f64]) -> Self {
        let (runs, many) = (values.len(), values.len() as f64);
        let mean = values.iter().sum::<f64>() / many;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (runs > 1).then(|| (squares / (many - 1.0)).sqrt());
        let half =
            deviation.zip(StudentsT::new(0.0, 1.0, many - 1.0).ok()).map(|(deviation, t)| match deviation {
                0.0 => 0.0,
                _ => t.inverse_cdf(0.975) * deviation / many.sqrt(),
            });
        Self { runs, mean, deviation, interval: half.map(|half| [mean - half, mean + half]) }
    }
}

impl Display for Estimate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let half = self.interval.map(|[_, high]| format!(" ± {}", figure(high - self.mean)));
        f.pad(&(figure(self.mean) + &half.unwrap_or_default()))
    }
}
