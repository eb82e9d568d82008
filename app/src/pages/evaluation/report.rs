use axum::http::HeaderValue;
use axum::http::header::REFRESH;
use axum::response::Response;
use domain::Scope;
use domain::access::Permission;
use domain::evaluation::{Evaluation, EvaluationReport, ReportFormat, RunStatus};
use leptos::prelude::*;
use server::Result;
use server::features::evaluation::{CasesQuery, ExportQuery};
use server::platform::http::{Path, Query};

use crate::cards::cases::Cases;
use crate::cards::evaluation::{Findings, RunBadge};
use crate::components::{Card, Heading, Notice, PostForm, Tone, may};
use crate::links::{self, href, with_query};
use crate::page::Page;

pub async fn show(
    page: Page,
    Path(id): Path<String>,
    Query(asked): Query<CasesQuery>,
) -> Result<Response> {
    let run = page.node.evaluations.evaluation(page.viewer()?, &id).await?;
    let cases = page.node.evaluations.evaluation_cases(page.viewer()?, &id, asked).await?;
    let status = run.evaluation.status;
    let response = page.render("Evaluation", move || {
        let evaluation = run.evaluation.clone();
        view! { <Outcome run /> <Cases evaluation cases only=asked.only /> }
    });
    Ok(following(status, response))
}

/// Has the browser load the page again while its job is going.
pub(super) fn following(status: RunStatus, mut page: Response) -> Response {
    if status == RunStatus::Running {
        page.headers_mut().insert(REFRESH, HeaderValue::from_static("1"));
    }
    page
}

/// `path` is the job's own page.
#[component]
pub(super) fn Progress(done: usize, all: usize, path: String) -> impl IntoView {
    let cancel = may(Permission::Edit).then(|| {
        let path = format!("{path}/cancel");
        view! {
            <PostForm path>
                <div class="row"><button class="danger">"Cancel"</button></div>
            </PostForm>
        }
    });
    let text = format!("{done} of {all}. It goes on if you leave, or the server restarts.");
    view! {
        <Card title="Progress">
            <progress aria-label="Done" value=done max=all />
            <p class="muted">{text}</p>
            {cancel}
        </Card>
    }
}

#[component]
fn Outcome(run: EvaluationReport) -> impl IntoView {
    let (done, all) = run.evaluation.progress();
    let Evaluation { evaluation_id: id, prompt_key: key, candidate, actor, started_at, .. } =
        run.evaluation.clone();
    let (version, started) = (candidate.prompt_version, started_at.readable());
    let lead = match run.evaluation.suite_hash.filter(|_| run.evaluation.method.imported.is_none())
    {
        Some(suite) => format!("Started {started} by {actor}, on suite {}.", suite.short()),
        None => format!("Imported {started} by {actor}."),
    };
    let back = href(&links::release(&Scope::global(), &key, &version));
    let download = |(name, format): (&'static str, ReportFormat)| {
        let path = with_query(&format!("/api/v1/evaluations/{id}/export"), ExportQuery { format });
        view! { <a href=href(&path)>{name}</a> }
    };
    let formats = [
        ("JUnit", ReportFormat::Junit),
        ("Markdown", ReportFormat::Markdown),
        ("CSV", ReportFormat::Csv),
    ];
    let outcome = match (run.evidence.clone(), run.evaluation.status) {
        (Some(evidence), _) => {
            let aside = formats.map(download).into_any();
            view! { <Card title="Result" aside><Findings evidence /></Card> }.into_any()
        }
        (None, RunStatus::Running) => {
            view! { <Progress done all path=links::evaluation(&id) /> }.into_any()
        }
        (None, _) => Notice::new(Tone::Warning, run.verdict()).view().into_any(),
    };
    let caveat = run.caveat().map(|caveat| Notice::new(Tone::Warning, caveat).view());
    view! {
        <Heading title=format!("Evaluation of {key} {version}") lead>
            <RunBadge run /> <a class="button" href=back>"Open the release"</a>
        </Heading>
        {caveat}
        {outcome}
    }
}
