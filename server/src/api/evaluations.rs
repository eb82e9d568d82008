use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::PromptKey;
use domain::access::Permission::{Administer, Publish, Read, ReadEvaluations};
use domain::evaluation::{EvaluationReport, ReportFormat, SuiteUpload};

use super::routes::Api;
use crate::features::evaluation::{Evaluations, ExportQuery};
use crate::platform::Result;
use crate::platform::http::{Accepted, Caller, Created, Json, Listed, Path, Query, Service, lists};

#[rustfmt::skip]
pub fn add(routes: Api<Evaluations>) -> Api<Evaluations> {
    routes
        .about("Evaluations")
        .command("/evaluations", Publish, "Run a key's suite on a version",
            async |it: Service<Evaluations>, Caller(by), Json(request)| {
                it.evaluate(&by, &request).await.map(Accepted)
            })
        .query("/evaluations", ReadEvaluations, "List runs, 50 at a time",
            async |it: Service<Evaluations>, Query(asked)| it.evaluations(&asked).await.map(Listed))
        .query("/evaluations/{id}", ReadEvaluations, "Get a run's progress and result",
            async |it: Service<Evaluations>, Path::<String>(id)| it.evaluation(&id).await.map(Json))
        .query("/evaluations/{id}/cases", ReadEvaluations, "List a run's cases",
            async |it: Service<Evaluations>, Path::<String>(id), Query(asked)| {
                it.evaluation_cases(&id, asked).await.map(Json)
            })
        .query("/evaluations/{id}/export", ReadEvaluations, "Download a report", export)
        .detail(|it| it.text("200", "The report", "application/xml"))
        .detail(|it| it.text("200", "The report", "text/markdown"))
        .detail(|it| it.text("200", "The report", "text/csv"))
        .command("/evaluations/{id}/cancel", Publish, "Cancel a run",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id)| {
                it.cancel_evaluation(&by, &id).await.map(Json)
            })
        .command("/evaluations/import", Publish, "Record promptfoo's results",
            async |it: Service<Evaluations>, Caller(by), Json(request)| {
                it.import_evaluation(&by, request).await.map(Created)
            })
        .query("/suites/{*key}", ReadEvaluations, "Get a key's cases and policy", suite)
        .query("/suite-changes", ReadEvaluations, "Get the console's edits of a suite",
            async |it: Service<Evaluations>, Query(asked)| it.suite_changes(&asked).await.map(Json))
        .command("/suite-changes", Administer, "Add or replace cases, or set the policy",
            async |it: Service<Evaluations>, Caller(by), seen, Json(edit)| {
                it.edit_suite(&by, edit, seen).await.map(Json)
            })
        .command("/evidence/packages/{id}/case", Administer, "Add a sealed request to its suite",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id), Json(asked)| {
                it.add_package_to_suite(&by, &id, asked).await.map(Json)
            })
        .command("/replays", Administer, "Have a version answer sealed requests",
            async |it: Service<Evaluations>, Caller(by), Json(request)| {
                it.start_replay(&by, request).await.map(Accepted)
            })
        .query("/replays/{id}", Read, "Get a replay's progress",
            async |it: Service<Evaluations>, Path::<String>(id)| it.replay(&id).await.map(Json))
        .command("/replays/{id}/cancel", Administer, "Cancel a replay",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id)| {
                it.cancel_replay(&by, &id).await.map(Json)
            })
}

lists!(EvaluationReport => "evaluations");

async fn export(
    evaluations: Service<Evaluations>,
    Path(id): Path<String>,
    Query(ExportQuery { format }): Query<ExportQuery>,
) -> Result<Response> {
    let (kind, extension) = match format {
        ReportFormat::Junit => ("application/xml", "xml"),
        ReportFormat::Markdown => ("text/markdown", "md"),
        ReportFormat::Csv => ("text/csv", "csv"),
    };
    let headers = [
        (CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"evaluation.{extension}\"")),
    ];
    Ok((headers, evaluations.export_evaluation(&id, format).await?).into_response())
}

async fn suite(
    evaluations: Service<Evaluations>,
    Path(key): Path<PromptKey>,
) -> Result<Json<SuiteUpload>> {
    let mut suite = evaluations.prompts.suite(&key).await?;
    if let Some(policy) = &mut suite.policy {
        policy.emergency_waivers = Some(policy.allows_emergency_waivers());
    }
    Ok(Json(suite))
}
