use domain::evaluation::{EvaluationReport, Evidence, RunStatus, TevvState};
use domain::language::Phrase;
use domain::release::VersionQuery;
use leptos::prelude::*;
use server::store::EvaluationsQuery;

use crate::components::{Badge, Card, Fact, PostForm, Prose, Time, Tone};
use crate::links::{self, href, with_query};

const LISTED_RUNS: usize = 5;

#[component]
pub fn EvidenceBadge(
    evidence: Option<Evidence>,
    /// Its pass rate from a run in which it was the live version.
    #[prop(optional_no_strip)]
    as_live: Option<f64>,
) -> impl IntoView {
    let Some(evidence) = evidence else {
        let text = as_live.map_or(t!("not-evaluated").to_owned(), |rate| {
            t!("as-the-live-version", rate = format!("{:.0}", rate * 100.0))
        });
        return view! { <span class="muted">{text}</span> }.into_any();
    };
    let (tone, verdict) = match evidence.tevv_gate_state {
        TevvState::ReadyForProduction => (Tone::Good, t!("passed")),
        TevvState::ReadyForCanary => (Tone::Warning, t!("canary-only")),
        _ => (Tone::Bad, t!("failed")),
    };
    let labels = [
        (evidence.method.imported.is_some(), t!("imported")),
        (evidence.summary.model_labelled > 0, t!("model-labelled")),
    ];
    let label = |(applies, text): (bool, &'static str)| {
        applies.then(|| view! { " " <Badge tone=Tone::Neutral text /> })
    };
    let text =
        t!("verdict-at-rate", verdict, rate = format!("{:.0}", evidence.pass_rate.rate * 100.0));
    view! { <Badge tone text /> {labels.map(label)} }.into_any()
}

#[component]
pub fn RunBadge(run: EvaluationReport) -> impl IntoView {
    let (tone, text) = match run.evaluation.status {
        RunStatus::Running => (Tone::Info, t!("running")),
        RunStatus::Incomplete => (Tone::Warning, t!("incomplete")),
        RunStatus::Cancelled => (Tone::Neutral, t!("cancelled")),
        RunStatus::Finished => {
            let text = if run.accepted { t!("suite-changed") } else { t!("not-counted") };
            let caveat = run.caveat().map(|_| view! { " " <Badge tone=Tone::Warning text /> });
            return view! { <EvidenceBadge evidence=run.evidence /> {caveat} }.into_any();
        }
    };
    view! { <Badge tone text /> }.into_any()
}

#[component]
pub fn Findings(evidence: Evidence) -> impl IntoView {
    let fact = |(name, text): (Phrase, Phrase)| view! { <Fact name><Prose text /></Fact> };
    let (verdict, facts) = (evidence.verdict(), evidence.findings());
    view! {
        <dl class="facts">
            <Fact name=t!("verdict")><Prose text=verdict /></Fact>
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
    as_live: Option<f64>,
) -> impl IntoView {
    let aside = view! { <EvidenceBadge evidence=evidence.clone() as_live /> }.into_any();
    let findings = match evidence {
        Some(evidence) => view! { <Findings evidence /> }.into_any(),
        None => {
            let none = t!("this-bundle-has-no-finished");
            let text =
                runs.iter().find_map(EvaluationReport::caveat).unwrap_or_else(|| none.into());
            view! { <p class="muted"><Prose text /></p> }.into_any()
        }
    };
    let link = |run: EvaluationReport| {
        let (path, at) =
            (href(&links::evaluation(&run.evaluation.evaluation_id)), run.evaluation.started_at);
        view! { <li class="row"><a href=path>{t!("run-of")} <Time at /></a> <RunBadge run /></li> }
    };
    let all = (runs.len() > LISTED_RUNS).then(|| {
        let query = EvaluationsQuery::of(&release.prompt_key, &release.prompt_version);
        view! { <li><a href=href(&with_query("/evaluations", query))>{t!("all-runs")}</a></li> }
    });
    let form = may_run.then(|| {
        view! {
            <PostForm path=with_query("/evaluations", &release)>
                <div class="row">
                    <button>{t!("run-the-suite")}</button>
                    <label class="inline">
                        {t!("repeats")} <input name="repeats" type="number" min="1" max="20" />
                    </label>
                </div>
            </PostForm>
        }
    });
    view! {
        <Card title=t!("evaluation") aside>
            {findings}
            <ul class="plain">
                {runs.into_iter().take(LISTED_RUNS).map(link).collect_view()} {all}
            </ul>
            {form}
        </Card>
    }
}
