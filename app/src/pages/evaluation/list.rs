use axum::response::Response;
use domain::evaluation::{Evaluation, EvaluationReport, Rate, RunStatus};
use leptos::prelude::*;
use server::Result;
use server::features::evaluation::LISTED_RUNS;
use server::platform::http::Query;
use server::store::EvaluationsQuery;

use crate::cards::evaluation::RunBadge;
use crate::components::numbers::{UNKNOWN, percent};
use crate::components::{Card, Choice, Empty, Field, Heading, Pager, Prose, Table, Time};
use crate::links::{self, href, with_query};
use crate::page::Page;

const COLUMNS: &[&str] = &["Version", "Result", "95% interval", "Against live", "Started"];

pub async fn show(page: Page, Query(asked): Query<EvaluationsQuery>) -> Result<Response> {
    let runs = page.node.evaluations.evaluations(page.viewer()?, &asked).await?;
    let keys = page
        .node
        .snapshots
        .keys_for(page.viewer()?)
        .await?
        .iter()
        .map(ToString::to_string)
        .collect();
    Ok(page.render("Evaluations", move || {
        view! {
            <Heading title="Evaluations" lead="Every run, judged by today's policy." />
            <Filter asked=asked.clone() keys />
            <Runs asked runs />
        }
    }))
}

#[component]
fn Filter(asked: EvaluationsQuery, keys: Vec<String>) -> impl IntoView {
    let chosen = asked.prompt_key.map(|key| key.to_string()).unwrap_or_default();
    let version = asked.prompt_version.map(|version| version.to_string()).unwrap_or_default();
    view! {
        <form class="card fields filter" method="get" action=href("/evaluations")>
            <Field label="Prompt">
                <Choice name="promptKey" options=keys chosen blank="All" />
            </Field>
            <Field label="Version"><input name="promptVersion" value=version /></Field>
            <button>"Show"</button>
        </form>
    }
}

#[component]
fn Runs(asked: EvaluationsQuery, runs: Vec<EvaluationReport>) -> impl IntoView {
    if runs.is_empty() {
        let text = "Run a suite from a release's page, or with `promptgate eval KEY VERSION`.";
        return view! { <Empty title="No evaluations"><Prose text /></Empty> }.into_any();
    }
    let from = |before| with_query("/evaluations", EvaluationsQuery { before, ..asked.clone() });
    let last = runs.get(LISTED_RUNS - 1).map(|run| run.evaluation.evaluation_id.clone());
    let links = [
        ("Newest", asked.before.as_ref().map(|_| from(None))),
        ("Older", last.map(|id| from(Some(id)))),
    ];
    let rows = runs.into_iter().map(|run| view! { <Row run /> }).collect_view();
    view! {
        <Card title="Runs"><Table columns=COLUMNS cards=true>{rows}</Table> <Pager links /></Card>
    }
    .into_any()
}

#[component]
fn Row(run: EvaluationReport) -> impl IntoView {
    let (done, all) = run.evaluation.progress();
    let Evaluation { evaluation_id, prompt_key, candidate, actor, started_at, status, .. } =
        run.evaluation.clone();
    let interval = run.evidence.as_ref().map(|evidence| {
        let Rate { low, high, .. } = evidence.pass_rate;
        format!("{} to {}", percent(low), percent(high))
    });
    let against = run.evidence.as_ref().and_then(|evidence| {
        let (live, version) = evidence.summary.live.zip(evidence.compared_with.as_ref())?;
        Some(format!("{version}: {} won, {} lost", live.wins, live.losses))
    });
    let [interval, against] = [interval, against].map(|text| text.unwrap_or(UNKNOWN.to_owned()));
    let progress = (status != RunStatus::Finished).then(|| format!(" {done} of {all}"));
    let name = format!("{prompt_key} {}", candidate.prompt_version);
    view! {
        <tr>
            <th scope="row" class="wrap">
                <a href=href(&links::evaluation(&evaluation_id))>{name}</a>
            </th>
            <td data-label="Result"><span><RunBadge run /> {progress}</span></td>
            <td data-label="Interval">{interval}</td>
            <td data-label="Against live">{against}</td>
            <td data-label="Started">
                <Time at=started_at /> <small class="muted">"by " {actor}</small>
            </td>
        </tr>
    }
}
