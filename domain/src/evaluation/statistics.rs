use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GradeCounts, Repeats};

/// The normal quantile for a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

/// A pass rate with Wilson's 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rate {
    pub rate: f64,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    /// The sample size is the number of cases. Repeats of one case are not independent, so they
    /// steady the rate but do not narrow its interval.
    pub fn of(tally: GradeCounts, repeats: Repeats) -> Self {
        Self::among(tally.pass_rate(), (tally.answered() / repeats.get()) as f64)
    }

    /// It holds for the mean of any values from 0 to 1, which vary no more than passes do.
    pub fn among(rate: f64, cases: f64) -> Self {
        let centre = cases * rate + Z * Z / 2.0;
        let spread = Z * (cases * rate * (1.0 - rate) + Z * Z / 4.0).sqrt();
        let [low, high] = [centre - spread, centre + spread]
            .map(|bound| (bound / (cases + Z * Z)).clamp(0.0, 1.0));
        Self { rate, low, high }
    }
}

/// The exact one-sided sign test (McNemar's) on the cases where two versions disagree.
///
/// If neither version is better, each disagreement is a coin toss. This is the chance that the
/// candidate would then lose at least `losses` of them.
pub fn chance_of_this_many_losses(losses: usize, wins: usize) -> f64 {
    let tosses = losses + wins;
    // In logarithms, because 2^-tosses underflows from 1,075 tosses on.
    let mut log_term = -(tosses as f64) * std::f64::consts::LN_2;
    let mut chance = 0.0;
    for won in 0..=wins {
        chance += log_term.exp();
        log_term += ((tosses - won) as f64).ln() - ((won + 1) as f64).ln();
    }
    chance.min(1.0)
}
