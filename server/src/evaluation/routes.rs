use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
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
use crate::http::{Json, Listed, Path, Query, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .post("/evaluations", Publish, start)
        .get("/evaluations", ReadEvaluations, list)
        .get("/evaluations/{id}", ReadEvaluations, report)
        .get("/evaluations/{id}/cases", ReadEvaluations, cases)
        .get("/evaluations/{id}/export", ReadEvaluations, export)
        .post("/evaluations/{id}/cancel", Publish, cancel)
        .post("/evaluations/import", Publish, import)
        .get("/suites/{*key}", ReadEvaluations, suite)
        .get("/suite-changes", ReadEvaluations, suite_changes)
        .post("/suite-changes", Administer, edit_suite)
        .post("/evidence/packages/{id}/case", Administer, add_package)
        .post("/replays", Administer, start_replay)
        .get("/replays/{id}", Read, replay)
        .post("/replays/{id}/cancel", Administer, cancel_replay)
}

async fn start(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<EvaluationRequest>,
) -> Result<(StatusCode, Json<EvaluationReport>)> {
    Ok((StatusCode::ACCEPTED, Json(services.evaluate(&by, &request).await?)))
}

async fn list(
    State(services): State<Services>,
    Query(asked): Query<EvaluationsQuery>,
) -> Result<Listed<EvaluationReport>> {
    Ok(Listed("evaluations", services.evaluations(&asked).await?))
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
) -> Result<impl IntoResponse> {
    let (kind, extension) = match format {
        ReportFormat::Junit => ("application/xml", "xml"),
        ReportFormat::Markdown => ("text/markdown", "md"),
        ReportFormat::Csv => ("text/csv", "csv"),
    };
    let headers = [
        (CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"evaluation.{extension}\"")),
    ];
    Ok((headers, services.export_evaluation(&id, format).await?))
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
) -> Result<(StatusCode, Json<EvaluationReport>)> {
    Ok((StatusCode::CREATED, Json(services.import_evaluation(&by, request).await?)))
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
) -> Result<(StatusCode, Json<Replay>)> {
    Ok((StatusCode::ACCEPTED, Json(services.start_replay(&by, request).await?)))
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
