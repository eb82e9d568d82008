use domain::evaluation::{EvaluationReport, Evidence, RunStatus, TevvState};
use domain::release::VersionQuery;
use leptos::prelude::*;
use server::store::EvaluationsQuery;

use crate::components::{Badge, Card, Fact, PostForm, Prose, Time, Tone};
use crate::links::{self, href, with_query};

const LISTED_RUNS: usize = 5;

#[component]
pub fn EvidenceBadge(evidence: Option<Evidence>) -> impl IntoView {
    let Some(evidence) = evidence else {
        return view! { <span class="muted">"Not evaluated"</span> }.into_any();
    };
    let (tone, verdict) = match evidence.tevv_gate_state {
        TevvState::ReadyForProduction => (Tone::Good, "Passed"),
        TevvState::ReadyForCanary => (Tone::Warning, "Canary only"),
        _ => (Tone::Bad, "Failed"),
    };
    let labels = [
        (evidence.method.imported.is_some(), "Imported"),
        (evidence.summary.model_labelled > 0, "Model-labelled"),
    ];
    let label = |(applies, text): (bool, &'static str)| {
        applies.then(|| view! { " " <Badge tone=Tone::Neutral text /> })
    };
    let text = format!("{verdict} at {:.0}%", evidence.pass_rate.rate * 100.0);
    view! { <Badge tone text /> {labels.map(label)} }.into_any()
}

#[component]
pub fn RunBadge(run: EvaluationReport) -> impl IntoView {
    let (tone, text) = match run.evaluation.status {
        RunStatus::Running => (Tone::Info, "Running"),
        RunStatus::Incomplete => (Tone::Warning, "Incomplete"),
        RunStatus::Cancelled => (Tone::Neutral, "Cancelled"),
        RunStatus::Finished => {
            let text = if run.accepted { "Suite changed" } else { "Not counted" };
            let caveat = run.caveat().map(|_| view! { " " <Badge tone=Tone::Warning text /> });
            return view! { <EvidenceBadge evidence=run.evidence /> {caveat} }.into_any();
        }
    };
    view! { <Badge tone text /> }.into_any()
}

#[component]
pub fn Findings(evidence: Evidence) -> impl IntoView {
    let fact = |(name, text): (&'static str, String)| view! { <Fact name>{text}</Fact> };
    let (verdict, facts) = (evidence.verdict(), evidence.findings());
    view! {
        <dl class="facts">
            <Fact name="Verdict"><Prose text=verdict /></Fact>
            {facts.into_iter().map(fact).collect_view()}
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
    let aside = view! { <EvidenceBadge evidence=evidence.clone() /> }.into_any();
    let findings = match evidence {
        Some(evidence) => view! { <Findings evidence /> }.into_any(),
        None => {
            let none = "This bundle has no finished evaluation on the current suite.";
            let text =
                runs.iter().find_map(EvaluationReport::caveat).unwrap_or_else(|| none.to_owned());
            view! { <p class="muted"><Prose text /></p> }.into_any()
        }
    };
    let link = |run: EvaluationReport| {
        let (path, at) =
            (href(&links::evaluation(&run.evaluation.evaluation_id)), run.evaluation.started_at);
        view! { <li class="row"><a href=path>"Run of " <Time at /></a> <RunBadge run /></li> }
    };
    let all = (runs.len() > LISTED_RUNS).then(|| {
        let query = EvaluationsQuery::of(&release.prompt_key, &release.prompt_version);
        view! { <li><a href=href(&with_query("/evaluations", query))>"All runs"</a></li> }
    });
    let form = may_run.then(|| {
        view! {
            <PostForm path=with_query("/evaluations", &release)>
                <div class="row">
                    <button>"Run the suite"</button>
                    <label class="inline">
                        "Repeats" <input name="repeats" type="number" min="1" max="20" />
                    </label>
                </div>
            </PostForm>
        }
    });
    view! {
        <Card title="Evaluation" aside>
            {findings}
            <ul class="plain">
                {runs.into_iter().take(LISTED_RUNS).map(link).collect_view()} {all}
            </ul>
            {form}
        </Card>
    }
}
