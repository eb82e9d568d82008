use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::PromptKey;
use domain::access::Permission::{Edit, Follow, Publish, ReadText};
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
        .command("/evaluations/working-tree", Publish, "Run files that are not frozen; the gate reads none of it",
            async |it: Service<Evaluations>, Caller(by), Json(request)| {
                it.evaluate_working_tree(&by, request).await.map(Accepted)
            })
        .query("/evaluations", Follow, "List runs, 50 at a time",
            async |it: Service<Evaluations>, Caller(by), Query(asked)| {
                it.evaluations(&by, &asked).await.map(Listed)
            })
        .query("/evaluations/{id}", Follow, "Get a run's progress and result",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id)| {
                it.evaluation(&by, &id).await.map(Json)
            })
        .query("/evaluations/{id}/cases", Follow, "List a run's cases",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id), Query(asked)| {
                it.evaluation_cases(&by, &id, asked).await.map(Json)
            })
        .query("/evaluations/{id}/export", Follow, "Download a report", export)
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
        .query("/suites/{*key}", Follow, "Get a key's cases and policy", suite)
        .query("/suite-changes", Follow, "Get the console's edits of a suite",
            async |it: Service<Evaluations>, Caller(by), Query(asked)| {
                it.suite_changes(&by, &asked).await.map(Json)
            })
        .command("/suite-changes", Edit, "Add or replace cases, or set the policy",
            async |it: Service<Evaluations>, Caller(by), seen, Json(edit)| {
                it.edit_suite(&by, edit, seen).await.map(Json)
            })
        .command("/evidence/packages/{id}/case", Edit, "Add a sealed request to its suite",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id), Json(asked)| {
                it.add_package_to_suite(&by, &id, asked).await.map(Json)
            })
        .command("/replays", Edit, "Have a version answer sealed requests",
            async |it: Service<Evaluations>, Caller(by), Json(request)| {
                it.start_replay(&by, request).await.map(Accepted)
            })
        .query("/replays/{id}", ReadText, "Get a replay's progress",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id)| {
                it.replay(&by, &id).await.map(Json)
            })
        .command("/replays/{id}/cancel", Edit, "Cancel a replay",
            async |it: Service<Evaluations>, Caller(by), Path::<String>(id)| {
                it.cancel_replay(&by, &id).await.map(Json)
            })
}

lists!(EvaluationReport => "evaluations");

async fn export(
    evaluations: Service<Evaluations>,
    Caller(by): Caller,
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
    Ok((headers, evaluations.export_evaluation(&by, &id, format).await?).into_response())
}

async fn suite(
    evaluations: Service<Evaluations>,
    Caller(by): Caller,
    Path(key): Path<PromptKey>,
) -> Result<Json<SuiteUpload>> {
    let mut suite = evaluations.prompts.suite(&by, &key).await?;
    if let Some(policy) = &mut suite.policy {
        policy.emergency_waivers = Some(policy.allows_emergency_waivers());
    }
    Ok(Json(suite))
}
