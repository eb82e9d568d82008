use axum::http::HeaderValue;
use axum::http::header::REFRESH;
use axum::response::Response;
use domain::Scope;
use domain::evaluation::{Attempt, CaseResult, EvaluationReport, Grade, RunStatus};
use domain::text::{excerpt, python_str};
use leptos::prelude::*;
use server::Result;
use server::evaluation::{CasePage, CasesQuery};
use server::http::{Path, Query};

use super::evidence::{Findings, RunBadge};
use crate::components::{Badge, Card, Heading, Notice, Pager, Table, Tone};
use crate::links::{self, href, with_query};
use crate::page::Page;

const SHOWN_CHARS: usize = 500;

pub async fn show(
    page: Page,
    id: Result<Path<String>>,
    asked: Result<Query<CasesQuery>>,
) -> Response {
    page.attempt(async {
        let (Path(id), Query(asked)) = (id?, asked?);
        let run = page.services.evaluation(&id).await?;
        let cases = page.services.evaluation_cases(&id, asked).await?;
        let running = run.evaluation.status == RunStatus::Running;
        let mut response = page.render("Evaluation", move || view! { <Report run cases /> });
        if running {
            response.headers_mut().insert(REFRESH, HeaderValue::from_static("1"));
        }
        Ok(response)
    })
    .await
}

#[component]
fn Report(run: EvaluationReport, cases: CasePage) -> impl IntoView {
    let evaluation = run.evaluation.clone();
    let (key, version) = (evaluation.prompt_key, evaluation.candidate.prompt_version);
    let lead = format!(
        "Started {} by {}, on suite {}.",
        evaluation.started_at.readable(),
        evaluation.actor,
        evaluation.suite_hash.short()
    );
    let back = href(&links::release(&Scope::global(), &key, &version));
    let outcome = match (run.evidence.clone(), evaluation.fault) {
        (Some(evidence), _) => view! { <Card title="Result"><Findings evidence /></Card> }.into_any(),
        (None, Some(fault)) => Notice::new(Tone::Warning, format!("This run passes no gate: {fault}")).view().into_any(),
        (None, None) => view! { <progress aria-label="Cases done" value=evaluation.cases_done max=evaluation.case_count /> }.into_any(),
    };
    let to = |page: usize| {
        with_query(
            &links::evaluation(&evaluation.evaluation_id),
            CasesQuery { page, size: Some(cases.size) },
        )
    };
    let more = cases.page.saturating_add(1).saturating_mul(cases.size) < cases.total;
    let links = [
        ("Previous", cases.page.checked_sub(1).map(to)),
        ("Next", more.then(|| to(cases.page + 1))),
    ];
    view! {
        <Heading title=format!("Evaluation of {key} {version}") lead>
            <RunBadge run /> <a class="button" href=back>"Open the release"</a>
        </Heading>
        {outcome}
        <Card title="Cases">
            <Table columns=&["No.", "Input", "This version", "Live version"]>
                {cases.rows.into_iter().map(|result| view! { <Case result /> }).collect_view()}
            </Table>
            <Pager links />
        </Card>
    }
}

#[component]
fn Case(result: CaseResult) -> impl IntoView {
    let variable = |(name, value): (&String, &serde_json::Value)| {
        view! { <div><span class="muted">{format!("{name}: ")}</span> {excerpt(&python_str(value), SHOWN_CHARS)}</div> }
    };
    let answer = |attempt: Attempt| {
        let (tone, text) = match attempt.grade {
            Grade::Passed => (Tone::Good, "Pass"),
            Grade::Failed => (Tone::Bad, "Fail"),
            Grade::Error => (Tone::Warning, "Error"),
        };
        view! {
            <Badge tone text /> " " {attempt.answer.map(|answer| excerpt(&answer, SHOWN_CHARS))}
            {attempt.reason.map(|reason| view! { <small class="muted">{reason}</small> })}
        }
    };
    view! {
        <tr>
            <th scope="row">{result.number}</th>
            <td class="wrap">{result.case.variables.iter().map(variable).collect_view()}</td>
            <td class="wrap">{answer(result.candidate)}</td>
            <td class="wrap">{result.live.map(answer)}</td>
        </tr>
    }
}
