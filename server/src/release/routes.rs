use axum::extract::State;
use axum::http::StatusCode;
use domain::access::Permission::{Administer, Read};
use domain::input::null_as_default;
use domain::release::{
    LiveAt, Reason, Receipt, ReleaseDetail, ReleaseRow, RollbackRequest, RollbackResult,
    ShadowRequest, TransitionRequest, Verdict,
};
use serde::Deserialize;

use super::{
    ArchiveRequest, Archived, Board, BoardQuery, HistoryPage, HistoryQuery, LiveQuery, Reviewed,
    VersionQuery, Waiting,
};
use crate::access::Caller;
use crate::http::{Json, Listed, Path, Query, Routes};
use crate::runtime::ShadowStatus;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/prompt-quality/releases", Read, releases)
        .get("/prompt-quality/releases/bundles", Read, board)
        .get("/prompt-quality/releases/gate", Read, gate)
        .get("/prompt-quality/releases/history", Read, history)
        .get("/prompt-quality/releases/health", Read, health)
        .get("/prompt-quality/releases/live", Read, live)
        .get("/prompt-quality/releases/approvals", Read, approvals)
        .post("/prompt-quality/releases/approvals/{execution_key}/approve", Administer, approve)
        .post("/prompt-quality/releases/approvals/{execution_key}/reject", Administer, reject)
        .post("/prompt-quality/releases/transition", Administer, transition)
        .post("/prompt-quality/releases/rollback", Administer, rollback)
        .post("/prompt-quality/releases/rollback/{execution_key}/approve", Administer, approve)
        .post("/prompt-quality/releases/rollback/{execution_key}/reject", Administer, reject)
        .get("/prompt-quality/releases/shadow", Read, shadow)
        .post("/prompt-quality/releases/shadow", Administer, limit_shadow)
        .post("/prompt-quality/releases/archive", Administer, archive)
        .post("/prompt-quality/releases/restore", Administer, restore)
}

/// A refusal has the same body as a success, under 422.
type Decided<T> = Result<(StatusCode, Json<T>)>;

fn decided<T>(allowed: bool, answer: T) -> Decided<T> {
    Ok((if allowed { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY }, Json(answer)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReviewBody {
    #[serde(default, deserialize_with = "null_as_default")]
    reason: Reason,
}

async fn releases(
    State(services): State<Services>,
    Query(asked): Query<BoardQuery>,
) -> Result<Listed<ReleaseRow>> {
    Ok(Listed("releases", services.releases(&asked).await?))
}

async fn board(
    State(services): State<Services>,
    Query(asked): Query<BoardQuery>,
) -> Result<Json<Board>> {
    services.board(&asked).await.map(Json)
}

async fn gate(
    State(services): State<Services>,
    Query(asked): Query<VersionQuery>,
) -> Result<Json<ReleaseDetail>> {
    services.release_detail(&asked).await.map(Json)
}

async fn history(
    State(services): State<Services>,
    Query(asked): Query<HistoryQuery>,
) -> Result<Json<HistoryPage>> {
    services.history(&asked).await.map(Json)
}

async fn live(
    State(services): State<Services>,
    Query(asked): Query<LiveQuery>,
) -> Result<Json<LiveAt>> {
    services.live_at(&asked).await.map(Json)
}

async fn approvals(State(services): State<Services>) -> Result<Listed<Waiting>> {
    Ok(Listed("approvals", services.awaiting_review().await?))
}

async fn transition(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<TransitionRequest>,
) -> Decided<Receipt> {
    let receipt = services.transition(&by, &request).await?;
    if !receipt.applied && receipt.execution_key.is_some() {
        return Ok((StatusCode::ACCEPTED, Json(receipt)));
    }
    decided(receipt.blockers.is_empty(), receipt)
}

async fn rollback(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<RollbackRequest>,
) -> Decided<RollbackResult> {
    let result = services.rollback(&by, &request).await?;
    decided(result.refusals.is_empty(), result)
}

async fn approve(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Decided<Reviewed> {
    let result = services.review(&by, &key, Verdict::Approve, &body.reason).await?;
    decided(result.reasons().is_empty(), result)
}

async fn reject(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Decided<Reviewed> {
    let result = services.review(&by, &key, Verdict::Reject, &body.reason).await?;
    decided(result.reasons().is_empty(), result)
}

async fn archive(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ArchiveRequest>,
) -> Result<Json<Archived>> {
    services.set_archived(&by, request, true).await.map(Json)
}

async fn restore(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ArchiveRequest>,
) -> Result<Json<Archived>> {
    services.set_archived(&by, request, false).await.map(Json)
}

async fn shadow(
    State(services): State<Services>,
    Query(asked): Query<VersionQuery>,
) -> Result<Json<ShadowStatus>> {
    services.shadow_status(&asked).await.map(Json)
}

async fn limit_shadow(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ShadowRequest>,
) -> Result<Json<ShadowStatus>> {
    services.limit_shadow(&by, &request).await?;
    let ShadowRequest { registry_scope, prompt_key, prompt_version, .. } = request;
    services
        .shadow_status(&VersionQuery { registry_scope, prompt_key, prompt_version })
        .await
        .map(Json)
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct OfKey {
    prompt_key: domain::PromptKey,
}

async fn health(
    State(services): State<Services>,
    Query(asked): Query<OfKey>,
) -> Result<Json<serde_json::Value>> {
    Ok(Json(serde_json::json!({ "versions": services.health(&asked.prompt_key).await? })))
}
