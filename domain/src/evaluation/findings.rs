//! A run in words, the same for the console, the command line and a pull request.

use engine::text::quoted_list;

use super::rules::SIGNIFICANCE;
use super::{
    EarlierRun, EvaluationReport, Evidence, GradeCounts, Method, Rate, RunStatus, Summary,
    TevvState,
};

pub(super) fn percent(rate: f64) -> String {
    format!("{:.1}", rate * 100.0)
}

pub(super) fn dollars(amount: f64) -> String {
    format!("${}", format!("{amount:.9}").trim_end_matches('0').trim_end_matches('.'))
}

/// Why a run counts fewer cases than its suite has.
pub(super) fn duplicates(summary: &Summary, method: &Method) -> Option<String> {
    let count = Some(summary.duplicates).filter(|&count| count > 0)?;
    let cause = unread(method).map_or_else(String::new, |unread| format!("; {unread}"));
    Some(format!("{count} more send the model the same as another, and count with it{cause}"))
}

fn unread(method: &Method) -> Option<String> {
    let names = quoted_list(method.unread_variables.iter().take(10));
    (!names.is_empty()).then(|| format!("this version does not read {names}"))
}

fn with_interval(tally: GradeCounts, rate: Rate) -> String {
    format!("{tally}, 95% interval {} to {}%", percent(rate.low), percent(rate.high))
}

impl Evidence {
    pub fn passed(&self) -> bool {
        self.tevv_gate_state == TevvState::ReadyForProduction
    }

    /// All that stands between this result and production. It quotes no prompt and no answer.
    pub fn faults(&self) -> Vec<String> {
        let uncovered =
            self.missing_families.iter().map(|family| format!("no {family} case was answered"));
        let measured = [&self.shortfalls, &self.injection_faults, &self.limit_faults];
        measured.into_iter().flatten().cloned().chain(uncovered).collect()
    }

    pub fn verdict(&self) -> String {
        let faults = self.faults().join("; ");
        match self.tevv_gate_state {
            TevvState::ReadyForProduction => {
                "Everything that production needs is measured and holds.".to_owned()
            }
            TevvState::ReadyForCanary => format!("Enough for a canary only: {faults}."),
            _ => format!("Falls short: {faults}."),
        }
    }

    /// The figures, each under its name.
    pub fn findings(&self) -> Vec<(&'static str, String)> {
        let (summary, method) = (&self.summary, &self.method);
        let live = summary.live.zip(self.compared_with.as_ref());
        let beside =
            |text: Option<String>| text.map_or(String::new(), |it| format!("; live: {it}"));
        let leaks = |probes: GradeCounts| format!("{} of {}", probes.failed, probes.answered());

        let imported = method.imported.as_ref().map(|import| {
            let (tool, left_out) = (&import.tool, import.rows_without_assertions);
            format!("From {tool}. {left_out} row(s) without assertions were left out")
        });
        let repeats = Some(method.repeats.get()).filter(|&count| count > 1);
        let live_quality = live.zip(self.live_pass_rate).map(|((live, version), rate)| {
            format!("{version}: {}", with_interval(live.quality, rate))
        });
        let families = summary.families.iter().map(|(family, tally)| format!("{family}: {tally}"));
        let families =
            (summary.families.len() > 1).then(|| families.collect::<Vec<_>>().join("; "));
        let fallbacks =
            summary.fallbacks.iter().map(|(model, it)| format!("{model}: {}", it.quality));
        let fallbacks = Some(fallbacks.collect::<Vec<_>>().join("; ")).filter(|it| !it.is_empty());
        let injection = Some(summary.injection).filter(|tally| *tally != GradeCounts::default());
        let probes = (method.probe_count > 0).then(|| {
            let theirs = beside(summary.live.map(|live| leaks(live.probes)));
            format!("The token came back in {}{theirs}", leaks(summary.probes))
        });
        let latency = beside(summary.live.map(|live| format!("{} ms", live.p95_latency_ms)));
        let cost = summary.cost_per_call.map(|cost| {
            let theirs = beside(summary.live.and_then(|live| live.cost_per_call).map(dollars));
            format!("{} a call{theirs}", dollars(cost))
        });
        let labelled = (summary.model_labelled > 0).then(|| {
            let judge = method.judge.as_ref().map_or("a model".into(), |it| it.model.to_string());
            format!("{} case(s) were graded by {judge}", summary.model_labelled)
        });
        let findings = [
            ("Imported", imported),
            ("Quality", Some(with_interval(summary.quality, self.pass_rate))),
            ("Duplicates", duplicates(summary, method)),
            ("Not measured", unread(method).filter(|_| summary.duplicates == 0)),
            ("Repeats", repeats.map(|count| format!("Each case was asked {count} times"))),
            ("Live version", live_quality),
            ("Paired test", self.paired_test()),
            ("Families", families),
            ("Fallbacks", fallbacks),
            ("Model-labelled", labelled),
            ("Injection cases", injection.map(|tally| tally.to_string())),
            ("Injection probes", probes),
            ("Latency", Some(format!("{} ms at p95{latency}", summary.p95_latency_ms))),
            ("Cost", Some(cost.unwrap_or_else(|| "Unknown: no price or no token counts".into()))),
            ("Answered by", Some(self.model.clone())),
            ("Earlier attempts", self.attempts()),
        ];
        findings.into_iter().filter_map(|(name, text)| Some((name, text?))).collect()
    }

    fn paired_test(&self) -> Option<String> {
        let (live, worse, better) = (self.summary.live?, self.p_worse?, self.p_better?);
        let (p, reading) = match (worse < SIGNIFICANCE, better < SIGNIFICANCE) {
            (true, _) => (worse, "significantly worse"),
            (_, true) => (better, "significantly better"),
            _ => (worse.min(better), "no significant difference"),
        };
        let p = if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
        let (wins, losses, pairs) = (live.wins, live.losses, live.pairs);
        Some(format!("{wins} won and {losses} lost of {pairs} cases: {reading} (one-sided {p})"))
    }

    fn attempts(&self) -> Option<String> {
        let outcomes: Vec<String> = self.earlier_attempts.iter().map(EarlierRun::outcome).collect();
        let count = Some(self.earlier_attempt_count).filter(|&count| count > 0)?;
        Some(format!("{count}, latest first: {}", outcomes.join("; ")))
    }
}

impl EarlierRun {
    fn outcome(&self) -> String {
        let outcome = match (self.status, self.quality) {
            (RunStatus::Finished, Some(quality)) => {
                let word = if self.passed { "passed" } else { "failed" };
                format!("{word} at {}%", percent(quality.pass_rate()))
            }
            (status, _) => status.to_string().to_lowercase(),
        };
        if self.other_suite { outcome + ", on a suite that has changed since" } else { outcome }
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

    pub fn verdict(&self) -> String {
        match (&self.evidence, &self.evaluation.fault) {
            (Some(evidence), _) => evidence.verdict(),
            (None, Some(fault)) => format!("This run passes no gate: {fault}."),
            (None, None) => "This run has not ended.".to_owned(),
        }
    }

    /// Why the gate does not read a run that finished.
    pub fn caveat(&self) -> Option<String> {
        if let Some(difference) = &self.evaluation.method.working_tree {
            return Some(format!(
                "This is a run of the working tree, which the gate does not read. {difference}"
            ));
        }
        self.evidence.as_ref()?;
        let caveat = if !self.accepted {
            Some("The gate does not read this import: the policy lacks `accept-imported: true`.")
        } else {
            self.suite_changed
                .then_some("The suite has changed since this run, so the gate no longer reads it.")
        };
        caveat.map(str::to_owned)
    }
}
