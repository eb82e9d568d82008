use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use domain::PromptKey;
use domain::access::Permission::{Publish, ReadEvaluations};
use domain::evaluation::{EvaluationReport, EvaluationRequest, ReportFormat, SuiteUpload};

use super::{CasePage, CasesQuery, EvaluationsQuery, ExportQuery};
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
        .get("/suites/{*key}", ReadEvaluations, suite)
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
