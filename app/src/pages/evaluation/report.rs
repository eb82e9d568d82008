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
use crate::cards::prompt::{PromptTab, PromptTabs};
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
    let page = page.following(run.evaluation.status == RunStatus::Running);
    Ok(page.render(t!("evaluation"), move || {
        let evaluation = run.evaluation.clone();
        view! { <PromptTabs key=evaluation.prompt_key.clone() current=PromptTab::Tests above_heading=true /> <Outcome run /> <Cases evaluation cases only=asked.only /> }
    }))
}

/// `path` is the job's own page.
#[component]
pub(super) fn Progress(done: usize, all: usize, path: String) -> impl IntoView {
    let cancel = may(Permission::Edit).then(|| {
        let path = format!("{path}/cancel");
        view! {
            <PostForm path>
                <div class="row"><button class="danger">{t!("cancel")}</button></div>
            </PostForm>
        }
    });
    let text = t!("of-it-goes-on-if", done, all);
    view! {
        <Card title=t!("progress")>
            <progress aria-label=t!("done") value=done max=all />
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
        Some(suite) => t!("started-by-on-suite", started, actor, suite = suite.short()),
        None => t!("imported-started-by-actor", started, actor),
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
            view! { <Card title=t!("result") aside><Findings evidence /></Card> }.into_any()
        }
        (None, RunStatus::Running) => {
            view! { <Progress done all path=links::evaluation(&id) /> }.into_any()
        }
        (None, _) => Notice::new(Tone::Warning, run.verdict()).view().into_any(),
    };
    let caveat = run.caveat().map(|caveat| Notice::new(Tone::Warning, caveat).view());
    view! {
        <Heading title=t!("evaluation-of-key-version", key, version) lead>
            <RunBadge run /> <a class="button" href=back>{t!("open-the-release")}</a>
        </Heading>
        {caveat}
        {outcome}
    }
}
