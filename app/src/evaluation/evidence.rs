use domain::evaluation::{EvaluationReport, Evidence, RunStatus, TevvState};
use leptos::prelude::*;
use server::release::VersionQuery;

use crate::components::{Badge, Card, Fact, PostForm, Prose, Time, Tone};
use crate::links::{self, href, with_query};

#[component]
pub fn EvidenceBadge(evidence: Option<Evidence>) -> impl IntoView {
    let Some(evidence) = evidence else {
        return view! { <span class="muted">"Not evaluated"</span> }.into_any();
    };
    let (tone, verdict) = match evidence.tevv_gate_state {
        TevvState::ReadyForProduction => (Tone::Good, "Passed"),
        _ => (Tone::Bad, "Failed"),
    };
    let quality = evidence.summary.quality;
    view! { <Badge tone text=format!("{verdict} at {:.0}%", quality.pass_rate() * 100.0) /> }
        .into_any()
}

#[component]
pub fn RunBadge(run: EvaluationReport) -> impl IntoView {
    match run.evaluation.status {
        RunStatus::Running => view! { <Badge tone=Tone::Info text="Running" /> }.into_any(),
        RunStatus::Incomplete => {
            view! { <Badge tone=Tone::Warning text="Incomplete" /> }.into_any()
        }
        RunStatus::Finished => view! { <EvidenceBadge evidence=run.evidence /> }.into_any(),
    }
}

#[component]
pub fn Findings(evidence: Evidence) -> impl IntoView {
    let Evidence { summary, compared_with, model, shortfalls, tevv_gate_state, .. } = evidence;
    let live = summary.live.zip(compared_with).map(|(live, version)| {
        let text = format!(
            "{version}: {}. This version wins {} cases and loses {}.",
            live.quality, live.wins, live.losses
        );
        view! { <Fact name="Live version">{text}</Fact> }
    });
    let injection = match summary.injection {
        tally if tally.answered() + tally.errors == 0 => "The suite has no such cases.".to_owned(),
        tally => tally.to_string(),
    };
    let verdict = if shortfalls.is_empty() {
        tevv_gate_state.explanation().to_owned()
    } else {
        format!("Falls short: {}.", shortfalls.join("; "))
    };
    view! {
        <dl class="facts">
            <Fact name="Verdict"><Prose text=verdict /></Fact>
            <Fact name="Quality">{summary.quality.to_string()}</Fact>
            {live}
            <Fact name="Injection">{injection}</Fact>
            <Fact name="Latency">{format!("{} ms at p95", summary.p95_latency_ms)}</Fact>
            <Fact name="Answered by">{model}</Fact>
        </dl>
    }
}

/// What the gate reads for a release, and its latest runs.
#[component]
pub fn EvaluationCard(
    release: VersionQuery,
    evidence: Option<Evidence>,
    runs: Vec<EvaluationReport>,
    may_run: bool,
) -> impl IntoView {
    let aside = view! { <EvidenceBadge evidence=evidence.clone() /> };
    let findings = match evidence {
        Some(evidence) => view! { <Findings evidence /> }.into_any(),
        None => view! { <p class="muted">"This bundle has no finished evaluation on the current suite."</p> }.into_any(),
    };
    let link = |run: EvaluationReport| {
        let (path, at) =
            (href(&links::evaluation(&run.evaluation.evaluation_id)), run.evaluation.started_at);
        view! { <li class="row"><a href=path>"Run of " <Time at /></a> <RunBadge run /></li> }
    };
    view! {
        <Card title="Evaluation" aside=aside.into_any()>
            {findings}
            <ul class="plain">{runs.into_iter().take(5).map(link).collect_view()}</ul>
            {may_run.then(|| view! {
                <PostForm path=with_query("/evaluations", &release)><div class="row"><button>"Run the suite"</button></div></PostForm>
            })}
        </Card>
    }
}
