use domain::evidence::{Agreement, Provenance, Stage};
use engine::prompt::RulingResult;
use leptos::prelude::*;

use crate::components::{Badge, Tone};

#[component]
pub fn StageBadge(stage: Stage) -> impl IntoView {
    let tone = if stage == Stage::Shadow { Tone::Info } else { Tone::Neutral };
    view! { <Badge tone text=stage.to_string() /> }
}

#[component]
pub fn AgreementBadge(result: Agreement) -> impl IntoView {
    let tone = match result {
        Agreement::Agrees => Tone::Good,
        Agreement::Differs => Tone::Warning,
        Agreement::NotComparable => Tone::Neutral,
    };
    view! { <Badge tone text=result.to_string() /> }
}

#[component]
pub fn Decision(text: Option<String>) -> impl IntoView {
    match text {
        None => view! { <span class="muted">{t!("no-decision")}</span> }.into_any(),
        Some(text) if text.is_empty() => {
            view! { <span class="muted">{t!("no-text")}</span> }.into_any()
        }
        Some(text) => view! { <code class="decision">{text}</code> }.into_any(),
    }
}

/// What limits the worth of a package. One that cannot be read has no provenance.
#[component]
pub fn Caveats(
    provenance: Option<Provenance>,
    partial: bool,
    error: Option<String>,
) -> impl IntoView {
    let caveats = [
        provenance.is_none().then(|| (Tone::Bad, t!("damaged").to_owned())),
        (provenance == Some(Provenance::Reported))
            .then(|| (Tone::Warning, t!("reported").to_owned())),
        partial.then(|| (Tone::Warning, t!("partial").to_owned())),
        error.map(|code| (Tone::Bad, code)),
    ];
    caveats.into_iter().flatten().map(|(tone, text)| view! { <Badge tone text /> }).collect_view()
}

pub fn ruling_words(result: RulingResult) -> (Tone, &'static str) {
    match result {
        RulingResult::Met => (Tone::Good, t!("met")),
        RulingResult::MetOnRetry => (Tone::Warning, t!("met-on-the-retry")),
        RulingResult::Fallback => (Tone::Warning, t!("the-fallback-was-given")),
        RulingResult::MinimumActionViolation => (Tone::Bad, t!("not-met")),
    }
}
