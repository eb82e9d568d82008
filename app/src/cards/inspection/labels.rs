use domain::inspection::{Check, Verdict};
use leptos::prelude::*;

use crate::components::{Badge, Tone};

/// A verdict's name, its tone, and what it means.
pub fn wording(verdict: Verdict) -> (&'static str, Tone, &'static str) {
    match verdict {
        Verdict::Pass => ("Passed", Tone::Good, "every check matched"),
        Verdict::Fail => ("Failed", Tone::Bad, "something does not match"),
        Verdict::Incomplete => {
            ("Incomplete", Tone::Warning, "no mismatch, but not all could be verified")
        }
        Verdict::NotApplicable => {
            ("Nothing found", Tone::Neutral, "an ordinary prompt, which needs no line checks")
        }
        Verdict::Error => ("Error", Tone::Bad, "the inspection could not finish"),
        Verdict::NotInspected => ("Not inspected", Tone::Neutral, "waiting, or not in the sample"),
    }
}

#[component]
pub fn VerdictBadge(verdict: Verdict) -> impl IntoView {
    let (text, tone, _) = wording(verdict);
    view! { <span title=verdict.to_string()><Badge tone text /></span> }
}

/// `FACT_ACCURACY` as "Fact accuracy".
pub fn check_name(check: Check) -> String {
    let code = check.to_string().replace('_', " ");
    let (first, rest) = code.split_at(1);
    [first, &rest.to_lowercase()].concat()
}
