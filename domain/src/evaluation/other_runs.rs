//! The rules that a run cannot be judged by alone: what the live version has ever passed, and
//! whether a pass is only the luckiest of several tries.

use std::collections::BTreeSet;

use super::findings::percent;
use super::rules::TOLERANCE;
use super::{Evaluation, GradeCounts, Policy, Rate, Summary};
use crate::language::{Phrase, phrase};

const LISTED_CASES: usize = 10;

/// The other finished runs on the same suite.
#[derive(Default)]
pub(super) struct OtherRuns<'a> {
    /// For each that scored the live version, the must-hold cases that it missed.
    pub missed_by_live: Vec<BTreeSet<&'a String>>,
    /// Those of the same bundle that came before.
    pub earlier: Vec<&'a Evaluation>,
}

impl OtherRuns<'_> {
    /// The cases that must hold, that the live version has passed, and that the candidate has not.
    pub fn lost_cases(&self, run: &Evaluation, summary: &Summary) -> Option<Phrase> {
        let marked = summary.must_hold.as_ref()?;
        let live_passed = |case: &String| {
            (run.live.is_some() && !marked.missed_by_live.contains(case))
                || self.missed_by_live.iter().any(|missed| !missed.contains(case))
        };
        let lost = marked.missed.iter().filter(|(case, _)| live_passed(case));
        let lost: BTreeSet<usize> = lost.map(|(_, number)| *number).collect();
        let listed: Vec<String> = lost.iter().take(LISTED_CASES).map(usize::to_string).collect();
        let (count, listed) = (lost.len(), listed.join(", "));
        (count > 0).then(|| phrase!("it-loses-must-hold-case", count, listed))
    }

    /// Earlier runs count with this one, unless they differ by more than chance: then something
    /// else has changed, such as a provider that was broken.
    pub fn pooled_shortfall(&self, run: &Evaluation, policy: &Policy) -> Option<Phrase> {
        let rate =
            |run: &Evaluation| Some(Rate::of(run.summary.as_ref()?.quality, run.method.repeats));
        let own = rate(run).filter(|_| run.method.imported.is_none())?;
        let is_alike = |other: &&Evaluation| {
            (&other.method.judge, &other.method.imported) == (&run.method.judge, &None)
                && rate(other).is_some_and(|it| it.low <= own.high && own.low <= it.high)
        };
        let runs: Vec<&Evaluation> =
            self.earlier.iter().copied().filter(is_alike).chain([run]).collect();

        let (mut quality, mut lost, mut compared) = (GradeCounts::default(), 0, 0);
        let live_hash = |run: &Evaluation| run.live.as_ref().map(|live| live.bundle_hash);
        for (other, summary) in runs.iter().filter_map(|it| Some((it, it.summary.as_ref()?))) {
            quality.passed += summary.quality.passed;
            quality.failed += summary.quality.failed;
            if let Some(live) = summary.live.filter(|_| live_hash(other) == live_hash(run)) {
                lost += live.net_loss;
                compared += live.pairs * other.method.repeats.get();
            }
        }
        let (count, drop) = (runs.len(), lost as f64 / compared.max(1) as f64);
        if quality.pass_rate() + TOLERANCE < policy.min_pass_rate {
            let (rate, least) = (percent(quality.pass_rate()), percent(policy.min_pass_rate));
            return Some(phrase!("passed-over-its-runs-and", rate, count, least));
        }
        let (points, allowed) = (percent(drop), percent(policy.max_drop));
        (drop > policy.max_drop + TOLERANCE)
            .then(|| phrase!("over-its-runs-it-is", count, points, allowed))
    }
}
