//! Quality on real traffic: scores, the paired test, the live version's past, and people's reviews.

mod baseline;
mod pair_test;
mod review;
mod score;

pub use baseline::{Baseline, Fall, Sum};
pub use pair_test::{PairSummary, PairTest, PairVerdict, summarize};
pub use review::{PairScore, Preference, ReviewerAgreement};
pub use score::{Mean, Moments, ReportedScore, ScoreError, ScoreSource};
