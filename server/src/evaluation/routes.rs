use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::PromptKey;
use domain::access::Permission::{Administer, Publish, Read, ReadEvaluations};
use domain::bundle::PushedSuite;
use domain::evaluation::{
    EvaluationReport, EvaluationRequest, ImportRequest, ReportFormat, SuiteChanges, SuiteUpload,
};

use super::{
    CaseFromPackage, CasePage, CasesQuery, ChangesQuery, EvaluationsQuery, ExportQuery, Replay,
    ReplayRequest, SuiteEdit,
};
use crate::access::Caller;
use crate::http::{Accepted, Created, Json, Listed, Path, Query, Routes, lists};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Evaluations")
        .command("/evaluations", Publish, start, "Run a key's suite on a version")
        .query("/evaluations", ReadEvaluations, list, "List runs, 50 at a time")
        .query("/evaluations/{id}", ReadEvaluations, report, "Get a run's progress and result")
        .query("/evaluations/{id}/cases", ReadEvaluations, cases, "List a run's cases")
        .query("/evaluations/{id}/export", ReadEvaluations, export, "Download a report")
        .detail(|it| it.text("200", "The report", "application/xml"))
        .detail(|it| it.text("200", "The report", "text/markdown"))
        .detail(|it| it.text("200", "The report", "text/csv"))
        .command("/evaluations/{id}/cancel", Publish, cancel, "Cancel a run")
        .command("/evaluations/import", Publish, import, "Record promptfoo's results")
        .query("/suites/{*key}", ReadEvaluations, suite, "Get a key's cases and policy")
        .query(
            "/suite-changes",
            ReadEvaluations,
            suite_changes,
            "Get the console's edits of a suite",
        )
        .command(
            "/suite-changes",
            Administer,
            edit_suite,
            "Add or replace cases, or set the policy",
        )
        .command(
            "/evidence/packages/{id}/case",
            Administer,
            add_package,
            "Add a sealed request to its suite",
        )
        .command("/replays", Administer, start_replay, "Have a version answer sealed requests")
        .query("/replays/{id}", Read, replay, "Get a replay's progress")
        .command("/replays/{id}/cancel", Administer, cancel_replay, "Cancel a replay")
}

lists!(EvaluationReport => "evaluations");

async fn start(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<EvaluationRequest>,
) -> Result<Accepted<EvaluationReport>> {
    Ok(Accepted(services.evaluate(&by, &request).await?))
}

async fn list(
    State(services): State<Services>,
    Query(asked): Query<EvaluationsQuery>,
) -> Result<Listed<EvaluationReport>> {
    Ok(Listed(services.evaluations(&asked).await?))
}

async fn report(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<EvaluationReport>> {
    services.evaluation(&id).await.map(Json)
}

async fn cases(
    State(services): State<Services>,
    Path(id): Path<String>,
    Query(asked): Query<CasesQuery>,
) -> Result<Json<CasePage>> {
    services.evaluation_cases(&id, asked).await.map(Json)
}

async fn export(
    State(services): State<Services>,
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
    Ok((headers, services.export_evaluation(&id, format).await?).into_response())
}

async fn cancel(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<EvaluationReport>> {
    services.cancel_evaluation(&by, &id).await.map(Json)
}

async fn suite(
    State(services): State<Services>,
    Path(key): Path<PromptKey>,
) -> Result<Json<SuiteUpload>> {
    services.suite(&key).await.map(Json)
}

async fn import(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ImportRequest>,
) -> Result<Created<EvaluationReport>> {
    Ok(Created(services.import_evaluation(&by, request).await?))
}

async fn suite_changes(
    State(services): State<Services>,
    Query(asked): Query<ChangesQuery>,
) -> Result<Json<SuiteChanges>> {
    services.suite_changes(&asked).await.map(Json)
}

async fn edit_suite(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(edit): Json<SuiteEdit>,
) -> Result<Json<PushedSuite>> {
    services.edit_suite(&by, edit).await.map(Json)
}

async fn add_package(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
    Json(asked): Json<CaseFromPackage>,
) -> Result<Json<PushedSuite>> {
    services.add_package_to_suite(&by, &id, asked).await.map(Json)
}

async fn start_replay(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ReplayRequest>,
) -> Result<Accepted<Replay>> {
    Ok(Accepted(services.start_replay(&by, request).await?))
}

async fn replay(State(services): State<Services>, Path(id): Path<String>) -> Result<Json<Replay>> {
    services.replay(&id).await.map(Json)
}

async fn cancel_replay(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<Replay>> {
    services.cancel_replay(&by, &id).await.map(Json)
}
