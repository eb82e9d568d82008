use axum::response::Response;
use domain::evaluation::{Evaluation, EvaluationReport, Rate, RunStatus};
use leptos::prelude::*;
use server::Result;
use server::features::evaluation::LISTED_RUNS;
use server::platform::http::Query;
use server::store::EvaluationsQuery;

use crate::cards::evaluation::RunBadge;
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::components::numbers::{UNKNOWN, percent};
use crate::components::{Card, Choice, Empty, Field, Heading, Pager, Prose, Table, Time};
use crate::links::{self, href, with_query};
use crate::page::Page;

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
    Ok(page.live().render(t!("evaluations"), move || {
        let tabs = asked
            .prompt_key
            .clone()
            .map(|key| view! { <PromptTabs key current=PromptTab::Tests above_heading=true /> });
        view! {
            {tabs}
            <Heading title=t!("evaluations") lead=t!("every-run-judged-by-todays") />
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
            <Field label=t!("prompt")>
                <Choice name="promptKey" options=keys chosen blank=t!("all") />
            </Field>
            <Field label=t!("version")><input name="promptVersion" value=version /></Field>
            <button>{t!("show")}</button>
        </form>
    }
}

#[component]
fn Runs(asked: EvaluationsQuery, runs: Vec<EvaluationReport>) -> impl IntoView {
    if runs.is_empty() {
        let text = t!("run-a-suite-from-a");
        return view! { <Empty title=t!("no-evaluations")><Prose text /></Empty> }.into_any();
    }
    let from = |before| with_query("/evaluations", EvaluationsQuery { before, ..asked.clone() });
    let last = runs.get(LISTED_RUNS - 1).map(|run| run.evaluation.evaluation_id.clone());
    let links = [
        (t!("newest"), asked.before.as_ref().map(|_| from(None))),
        (t!("older"), last.map(|id| from(Some(id)))),
    ];
    let rows = runs.into_iter().map(|run| view! { <Row run /> }).collect_view();
    view! {
        <Card title=t!("runs")><Table columns=[t!("version"), t!("result"), t!("n-95-interval"), t!("against-live"), t!("started")] cards=true>{rows}</Table> <Pager links /></Card>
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
        t!("low-to-high", low = percent(low), high = percent(high))
    });
    let against = run.evidence.as_ref().and_then(|evidence| {
        let (live, version) = evidence.summary.live.zip(evidence.compared_with.as_ref())?;
        Some(t!("version-wins-won-losses-lost", version, wins = live.wins, losses = live.losses))
    });
    let [interval, against] = [interval, against].map(|text| text.unwrap_or(UNKNOWN.to_owned()));
    let progress = (status != RunStatus::Finished).then(|| t!("done-of-all", done, all));
    let name = format!("{prompt_key} {}", candidate.prompt_version);
    view! {
        <tr>
            <th scope="row" class="wrap">
                <a href=href(&links::evaluation(&evaluation_id))>{name}</a>
            </th>
            <td data-label=t!("result")><span><RunBadge run /> {progress}</span></td>
            <td data-label=t!("interval")>{interval}</td>
            <td data-label=t!("against-live")>{against}</td>
            <td data-label=t!("started")>
                <Time at=started_at /> <small class="muted">{t!("by-name", name = actor)}</small>
            </td>
        </tr>
    }
}
