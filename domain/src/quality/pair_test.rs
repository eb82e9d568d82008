//! Whether a candidate answers worse than another version, from their scores on the same inputs.
//!
//! It is a test by betting (Waudby-Smith and Ramdas, 2024). A gambler stakes a part of their wealth
//! on the candidate losing each pair. Between equal versions that wealth ever grows n-fold with a
//! chance of at most 1/n, however often it is looked at, and whoever sent the inputs.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::evaluation::{Policy, TestedVersion};
use crate::language::{Phrase, phrase};
use crate::{Digest, PromptKey, Timestamp, Version};

/// The parts of the wealth that are staked. The evidence is the mean over them.
const BETS: [f64; 6] = [0.05, 0.1, 0.2, 0.4, 0.6, 0.8];
/// The wealth that decides with a 5% chance of error.
const DECISIVE: f64 = 20.0;
/// That chance is split over the monitors, and over this many at least: the guard's other tests
/// need their part of it too.
const FEWEST_SHARES: usize = 3;

/// All that one monitor has found of one candidate beside one base. It holds nothing of any user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PairTest {
    pub candidate: TestedVersion,
    pub base: TestedVersion,
    pub definition: Digest,
    /// How many pairs had each difference: the base's score less the candidate's, in hundredths.
    differences: BTreeMap<i8, u64>,
    /// The evidence of harm has reached the threshold of its day.
    is_worse: bool,
    /// The tries in which the judge gave no score.
    unscored: u64,
    /// How many more of those lacked only the candidate's score than only the base's.
    unscored_excess: i64,
    /// Why the latest try gave no pair.
    fault: Option<String>,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum PairVerdict {
    Worse,
    /// Its mean score is shown to lie at most the guard's `margin` below the base's.
    NoWorse,
    Better,
    Undecided,
}

/// Where one monitor's test stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PairSummary {
    /// The monitor's.
    pub name: String,
    pub base_version: Version,
    /// An input counts once.
    pub count: u64,
    pub won: u64,
    pub lost: u64,
    pub verdict: PairVerdict,
    /// Against the candidate, now. Once it has reached `threshold`, the verdict is WORSE for good.
    pub evidence: f64,
    pub threshold: f64,
    pub min_pairs: u64,
    /// The tries in which the judge gave no score.
    pub unscored: u64,
    /// Set while the latest try was one of those.
    pub fault: Option<String>,
}

impl PairTest {
    pub fn new(candidate: TestedVersion, base: TestedVersion, definition: Digest) -> Self {
        Self {
            candidate,
            base,
            definition,
            differences: BTreeMap::new(),
            is_worse: false,
            unscored: 0,
            unscored_excess: 0,
            fault: None,
            updated_at: Timestamp::from_micros(0),
        }
    }

    /// The same for the same content under other version names, and in every scope.
    pub fn id(&self, key: &PromptKey) -> Digest {
        let (candidate, base) = (self.candidate.bundle_hash, self.base.bundle_hash);
        Digest::of(format!("{key} {candidate} {base} {}", self.definition))
    }

    /// Adds a pair of scores from 0 to 1. `is_new` is false for an input that has a pair already:
    /// it would mostly give the same pair again, which is no more evidence.
    pub fn count(&mut self, [candidate, base]: [f64; 2], is_new: bool, policy: &Policy) {
        self.fault = None;
        if is_new {
            let difference = ((base - candidate).clamp(-1.0, 1.0) * 100.0).round() as i8;
            *self.differences.entry(difference).or_default() += 1;
            self.is_worse |= difference > 0 && self.harm() >= threshold(policy);
        }
    }

    /// Notes a try that lacks the candidate's score, the base's or both. `why` quotes nobody.
    pub fn miss(&mut self, [candidate, base]: [bool; 2], why: &str) {
        self.unscored += 1;
        self.unscored_excess += i64::from(candidate) - i64::from(base);
        self.fault = Some(why.to_owned());
    }

    pub fn pairs(&self) -> u64 {
        self.differences.values().sum()
    }

    fn harm(&self) -> f64 {
        self.wealth(0, |difference| difference)
    }

    /// After betting on `gain` in each pair, and in `losses` more that the candidate lost wholly.
    fn wealth(&self, losses: u64, gain: impl Fn(f64) -> f64) -> f64 {
        let after = |bet: f64| {
            let pairs = self.differences.iter().map(|(&it, &count)| (f64::from(it) / 100.0, count));
            let pairs = pairs.chain([(1.0, losses)]);
            pairs.map(|(it, count)| count as f64 * (bet * gain(it)).ln_1p()).sum::<f64>().exp()
        };
        (BETS.map(after).iter().sum::<f64>() / BETS.len() as f64).min(1e9)
    }

    pub fn summary(&self, name: &str, policy: &Policy) -> PairSummary {
        let threshold = threshold(policy);
        // A judge may fail on just the bad answers, so those must not help the candidate to pass.
        let (doubts, margin) = (self.unscored_excess.max(0).unsigned_abs(), policy.guard.margin);
        let verdict = if self.is_worse {
            PairVerdict::Worse
        } else if self.wealth(doubts, |difference| -difference) >= threshold {
            PairVerdict::Better
        } else if self.wealth(doubts, |it| (margin - it) / (1.0 - margin)) >= DECISIVE {
            PairVerdict::NoWorse
        } else {
            PairVerdict::Undecided
        };
        PairSummary {
            name: name.to_owned(),
            base_version: self.base.prompt_version.clone(),
            count: self.pairs(),
            won: self.differences.range(..0).map(|(_, count)| count).sum(),
            lost: self.differences.range(1..).map(|(_, count)| count).sum(),
            verdict,
            evidence: self.harm(),
            threshold,
            min_pairs: policy.traffic.min_pairs,
            unscored: self.unscored,
            fault: self.fault.clone(),
        }
    }
}

fn threshold(policy: &Policy) -> f64 {
    DECISIVE * policy.monitors.len().max(FEWEST_SHARES) as f64
}

/// One for each of the policy's monitors, those with no pair yet included.
pub fn summarize(
    policy: &Policy,
    tests: &[PairTest],
    candidate: &TestedVersion,
    base: &TestedVersion,
) -> Vec<PairSummary> {
    let summaries = policy.monitors().into_iter().map(|monitor| {
        let empty = PairTest::new(candidate.clone(), base.clone(), monitor.definition);
        let is_it = |test: &&PairTest| {
            (test.candidate.bundle_hash, test.base.bundle_hash, test.definition)
                == (candidate.bundle_hash, base.bundle_hash, monitor.definition)
        };
        let summary = tests.iter().find(is_it).unwrap_or(&empty).summary(&monitor.name, policy);
        PairSummary { base_version: base.prompt_version.clone(), ..summary }
    });
    summaries.collect()
}

impl PairSummary {
    /// Evidence this strong decides nothing, but no more traffic is risked against it.
    pub const SUSPICIOUS: f64 = 10.0;

    /// Such as "On `grounded` it lost 12 and won 1 of 40 pairs beside v1."
    pub fn tally(&self) -> Phrase {
        let Self { name, lost, won, count, base_version, .. } = self;
        phrase!("on-it-lost-and-won", name, lost, won, count, base_version)
    }
}
