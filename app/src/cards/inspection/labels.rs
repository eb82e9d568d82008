use domain::inspection::{Check, Verdict};
use leptos::prelude::*;

use crate::components::{Badge, Tone};

/// A verdict's name, its tone, and what it means.
pub fn wording(verdict: Verdict) -> (&'static str, Tone, &'static str) {
    match verdict {
        Verdict::Pass => (t!("passed"), Tone::Good, t!("every-check-matched")),
        Verdict::Fail => (t!("failed"), Tone::Bad, t!("something-does-not-match")),
        Verdict::Incomplete => (t!("incomplete"), Tone::Warning, t!("no-mismatch-but-not-all")),
        Verdict::NotApplicable => {
            (t!("nothing-found"), Tone::Neutral, t!("an-ordinary-prompt-which-needs"))
        }
        Verdict::Error => (t!("error"), Tone::Bad, t!("the-inspection-could-not-finish")),
        Verdict::NotInspected => (t!("not-inspected"), Tone::Neutral, t!("waiting-or-not-in-the")),
    }
}

#[component]
pub fn VerdictBadge(verdict: Verdict) -> impl IntoView {
    let (text, tone, _) = wording(verdict);
    view! { <span title=verdict.to_string()><Badge tone text /></span> }
}

pub fn check_name(check: Check) -> &'static str {
    match check {
        Check::SealIntegrity => t!("seal-integrity"),
        Check::BundleTrace => t!("bundle-trace"),
        Check::RenderMatch => t!("render-match"),
        Check::OutputContract => t!("output-contract"),
        Check::SecretExposure => t!("secret-exposure"),
        Check::DictionaryContract => t!("dictionary-contract"),
        Check::DecisionFactMatch => t!("decision-fact-match"),
        Check::FactAccuracy => t!("fact-accuracy"),
        Check::UnknownDeclared => t!("unknown-declared"),
        Check::PastRecordNotation => t!("past-record-notation"),
        Check::SourceTruth => t!("source-truth"),
        Check::SameFact => t!("same-fact"),
        Check::ReasonMatch => t!("reason-match"),
    }
}
