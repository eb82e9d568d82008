//! A run in words, the same for the console, the command line and a pull request.

use engine::text::quoted_list;

use super::rules::SIGNIFICANCE;
use super::{
    EarlierRun, EvaluationReport, Evidence, GradeCounts, Method, Rate, RunStatus, Summary,
    TevvState,
};
use crate::language::{Phrase, phrase};

pub(super) fn percent(rate: f64) -> String {
    format!("{:.1}", rate * 100.0)
}

pub(super) fn dollars(amount: f64) -> String {
    format!("${}", format!("{amount:.9}").trim_end_matches('0').trim_end_matches('.'))
}

/// Why a run counts fewer cases than its suite has.
pub(super) fn duplicates(summary: &Summary, method: &Method) -> Option<Phrase> {
    let count = Some(summary.duplicates).filter(|&count| count > 0)?;
    let alike = phrase!("more-send-the-model-the", count);
    Some(Phrase::list([alike].into_iter().chain(unread(method)), "; "))
}

fn unread(method: &Method) -> Option<Phrase> {
    let names = quoted_list(method.unread_variables.iter().take(10));
    (!names.is_empty()).then(|| phrase!("this-version-does-not-read", names))
}

fn with_interval(tally: GradeCounts, rate: Rate) -> Phrase {
    let (low, high) = (percent(rate.low), percent(rate.high));
    phrase!("n-95-interval-to", tally = tally.describe(), low, high)
}

impl Evidence {
    pub fn passed(&self) -> bool {
        self.tevv_gate_state == TevvState::ReadyForProduction
    }

    /// All that stands between this result and production. It quotes no prompt and no answer.
    pub fn faults(&self) -> Vec<Phrase> {
        let uncovered =
            self.missing_families.iter().map(|family| phrase!("no-case-was-answered", family));
        let measured = [&self.shortfalls, &self.injection_faults, &self.limit_faults];
        measured.into_iter().flatten().cloned().chain(uncovered).collect()
    }

    pub fn verdict(&self) -> Phrase {
        let faults = Phrase::list(self.faults(), "; ");
        match self.tevv_gate_state {
            TevvState::ReadyForProduction => {
                phrase!("everything-that-production-needs-is")
            }
            TevvState::ReadyForCanary => phrase!("enough-for-a-canary-only", faults),
            _ => phrase!("falls-short-faults", faults),
        }
    }

    /// The figures, each under its name.
    pub fn findings(&self) -> Vec<(Phrase, Phrase)> {
        let (summary, method) = (&self.summary, &self.method);
        let live = summary.live.zip(self.compared_with.as_ref());
        let beside = |text: Option<Phrase>| {
            text.map_or_else(Phrase::default, |figure| phrase!("live-figure", figure))
        };
        let leaks = |probes: GradeCounts| {
            phrase!("failed-of-answered", failed = probes.failed, answered = probes.answered())
        };

        let imported = method.imported.as_ref().map(|import| {
            let (tool, left_out) = (&import.tool, import.rows_without_assertions);
            phrase!("from-row-s-without-assertions", tool, left_out)
        });
        let repeats = Some(method.repeats.get()).filter(|&count| count > 1);
        let live_quality = live.zip(self.live_pass_rate).map(|((live, version), rate)| {
            Phrase::list([version.as_str().into(), with_interval(live.quality, rate)], ": ")
        });
        let named =
            |name: &str, tally: &GradeCounts| Phrase::list([name.into(), tally.describe()], ": ");
        let families = summary.families.iter().map(|(family, tally)| named(family, tally));
        let families = (summary.families.len() > 1).then(|| Phrase::list(families, "; "));
        let fallbacks =
            summary.fallbacks.iter().map(|(model, it)| named(&model.to_string(), &it.quality));
        let fallbacks = (!summary.fallbacks.is_empty()).then(|| Phrase::list(fallbacks, "; "));
        let injection = Some(summary.injection).filter(|tally| *tally != GradeCounts::default());
        let probes = (method.probe_count > 0).then(|| {
            let theirs = beside(summary.live.map(|live| leaks(live.probes)));
            phrase!("the-token-came-back-in", probes = leaks(summary.probes), theirs)
        });
        let latency = beside(
            summary
                .live
                .map(|live| phrase!("p95-latency-ms-ms", p95_latency_ms = live.p95_latency_ms)),
        );
        let cost = summary.cost_per_call.map(|cost| {
            let theirs = beside(
                summary.live.and_then(|live| live.cost_per_call).map(|it| dollars(it).into()),
            );
            phrase!("cost-a-call-theirs", cost = dollars(cost), theirs)
        });
        let labelled = (summary.model_labelled > 0).then(|| {
            let judge =
                method.judge.as_ref().map_or(phrase!("a-model"), |it| it.model.to_string().into());
            phrase!("case-s-were-graded-by", model_labelled = summary.model_labelled, judge)
        });
        let findings = [
            (phrase!("imported"), imported),
            (phrase!("quality"), Some(with_interval(summary.quality, self.pass_rate))),
            (phrase!("duplicates"), duplicates(summary, method)),
            (phrase!("not-measured"), unread(method).filter(|_| summary.duplicates == 0)),
            (phrase!("repeats"), repeats.map(|count| phrase!("each-case-was-asked-times", count))),
            (phrase!("live-version"), live_quality),
            (phrase!("paired-test"), self.paired_test()),
            (phrase!("families"), families),
            (phrase!("fallbacks"), fallbacks),
            (phrase!("model-labelled"), labelled),
            (phrase!("injection-cases"), injection.map(|tally| tally.describe())),
            (phrase!("injection-probes"), probes),
            (
                phrase!("latency"),
                Some(phrase!("ms-at-p95", p95_latency_ms = summary.p95_latency_ms, latency)),
            ),
            (phrase!("cost"), Some(cost.unwrap_or_else(|| phrase!("unknown-no-price-or-no")))),
            (phrase!("answered-by"), Some(self.model.clone().into())),
            (phrase!("earlier-attempts"), self.attempts()),
        ];
        findings.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
    }

    fn paired_test(&self) -> Option<Phrase> {
        let (live, worse, better) = (self.summary.live?, self.p_worse?, self.p_better?);
        let (p, reading) = match (worse < SIGNIFICANCE, better < SIGNIFICANCE) {
            (true, _) => (worse, phrase!("significantly-worse")),
            (_, true) => (better, phrase!("significantly-better")),
            _ => (worse.min(better), phrase!("no-significant-difference")),
        };
        let p = if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
        let (wins, losses, pairs) = (live.wins, live.losses, live.pairs);
        Some(phrase!("won-and-lost-of-cases", wins, losses, pairs, reading, p))
    }

    fn attempts(&self) -> Option<Phrase> {
        let outcomes = Phrase::list(self.earlier_attempts.iter().map(EarlierRun::outcome), "; ");
        let count = Some(self.earlier_attempt_count).filter(|&count| count > 0)?;
        Some(phrase!("count-latest-first-outcomes", count, outcomes))
    }
}

impl EarlierRun {
    fn outcome(&self) -> Phrase {
        let outcome = match (self.status, self.quality) {
            (RunStatus::Finished, Some(quality)) => {
                let word = if self.passed { phrase!("passed") } else { phrase!("failed") };
                phrase!("word-at-pass-rate", word, pass_rate = percent(quality.pass_rate()))
            }
            (status, _) => status.to_string().to_lowercase().into(),
        };
        if self.other_suite { phrase!("on-a-suite-that-has", outcome) } else { outcome }
    }
}

impl EvaluationReport {
    /// PASSED, FAILED or CANARY ONLY, or else the status.
    pub fn outcome(&self) -> String {
        match self.evidence.as_ref().map(|evidence| evidence.tevv_gate_state) {
            Some(TevvState::ReadyForProduction) => "PASSED".to_owned(),
            Some(TevvState::ReadyForCanary) => "CANARY ONLY".to_owned(),
            Some(_) => "FAILED".to_owned(),
            None => self.evaluation.status.to_string(),
        }
    }

    pub fn verdict(&self) -> Phrase {
        match (&self.evidence, &self.evaluation.fault) {
            (Some(evidence), _) => evidence.verdict(),
            (None, Some(fault)) => phrase!("this-run-passes-no-gate", fault),
            (None, None) => phrase!("this-run-has-not-ended"),
        }
    }

    /// Why the gate does not read a run that finished.
    pub fn caveat(&self) -> Option<Phrase> {
        if let Some(difference) = &self.evaluation.method.working_tree {
            return Some(phrase!("this-is-a-run-of", difference));
        }
        self.evidence.as_ref()?;
        if !self.accepted {
            return Some(phrase!("the-gate-does-not-read"));
        }
        self.suite_changed.then(|| phrase!("the-suite-has-changed-since-this"))
    }
}
