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
