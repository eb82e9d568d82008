//! Tests that stay valid however often they are looked at.

/// By how much a worse canary might multiply the failure rate.
const RATIOS: [f64; 5] = [1.5, 2.0, 3.0, 5.0, 10.0];

/// The logarithm of an e-value against "the canary fails no more often than the live version".
///
/// Between equal arms a failure comes from the canary with the chance `share`, whatever the base
/// rate. The e-value then ever reaches `1/α` with a chance of at most `α`.
pub fn evidence_of_harm(canary: u64, live: u64, share: f64) -> f64 {
    let (canary, all) = (canary as f64, (canary + live) as f64);
    let logs = RATIOS.map(|ratio| canary * ratio.ln() - all * (1.0 - share + share * ratio).ln());
    let top = logs.into_iter().fold(f64::MIN, f64::max);
    top + (logs.iter().map(|log| (log - top).exp()).sum::<f64>() / RATIOS.len() as f64).ln()
}

/// The lowest and highest failure rate that fit the counts: Robbins's confidence sequence. The
/// true rate ever leaves it with a chance of at most `alpha`. It narrows with no failures too.
pub fn rate_bounds(failed: u64, samples: u64, alpha: f64) -> (f64, f64) {
    if samples == 0 {
        return (0.0, 1.0);
    }
    // A report can be counted before the node that served its request has saved that.
    let failed = failed.min(samples);
    let ways = ln_factorial(samples + 1) - ln_factorial(failed) - ln_factorial(samples - failed);
    let (bad, good, least) = (failed as f64, (samples - failed) as f64, alpha.ln());
    let fits = |rate: f64| ways + bad * rate.ln() + good * (1.0 - rate).ln() >= least;
    let edge = |mut outside: f64| {
        let mut inside = bad / samples as f64;
        for _ in 0..24 {
            let middle = f64::midpoint(inside, outside);
            if fits(middle) { inside = middle } else { outside = middle }
        }
        outside
    };
    (edge(0.0), edge(1.0))
}

/// Stirling's series, once it is good to seven places.
fn ln_factorial(n: u64) -> f64 {
    if n < 32 {
        return (2..=n).map(|factor| (factor as f64).ln()).sum();
    }
    let n = n as f64;
    n * n.ln() - n + (std::f64::consts::TAU * n).ln() / 2.0 + 1.0 / (12.0 * n)
}
