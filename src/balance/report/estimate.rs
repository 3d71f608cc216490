//! Means with confidence intervals.

use serde::Serialize;

use crate::balance::Rate;

/// The z-score of a 95% interval, for a single estimate.
pub const Z_SCORE_95: f64 = 1.96;
/// The z-score of a 99.9% interval, which limits false positives among multiple comparisons.
pub const Z_SCORE_99_9: f64 = 3.29;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    pub fn from_proportion(trials: impl Iterator<Item = bool>) -> Self {
        let rate = trials.fold(Rate::default(), |rate, success| Rate {
            successes: rate.successes + u64::from(success),
            trials: rate.trials + 1,
        });
        Self { value: rate.compute_ratio(), low: rate.compute_interval().0, high: rate.compute_interval().1 }
    }

    /// The variance includes one pseudo-sample at `prior_deviation` from the mean, so that a few equal `samples` do not
    /// give a zero-width interval.
    pub fn from_mean(samples: impl Iterator<Item = f64>, prior_deviation: f64, z_score: f64) -> Self {
        let samples: Vec<f64> = samples.collect();
        let count = samples.len().max(1) as f64;
        let value = samples.iter().sum::<f64>() / count;
        let variance = (samples.iter().map(|sample| (sample - value).powi(2)).sum::<f64>()
            + prior_deviation * prior_deviation)
            / count;
        let margin = z_score * (variance / count).sqrt();
        Self { value, low: value - margin, high: value + margin }
    }

    /// Computes `self - other` for estimates from independent samples.
    pub fn subtract(self, other: Self) -> Self {
        let value = self.value - other.value;
        let (lower_margin, upper_margin) = (
            (self.value - self.low).hypot(other.high - other.value),
            (self.high - self.value).hypot(other.value - other.low),
        );
        Self { value, low: value - lower_margin, high: value + upper_margin }
    }

    /// Whether the confidence interval contains zero.
    pub fn is_noise(self) -> bool {
        self.low <= 0.0 && self.high >= 0.0
    }
}
