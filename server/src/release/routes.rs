use std::collections::BTreeMap;

use axum::extract::State;
use axum::http::StatusCode;
use domain::access::Permission::{Administer, Read};
use domain::input::null_as_default;
use domain::release::{
    LiveAt, Reason, Receipt, ReleaseDetail, RollbackRequest, RollbackResult, ShadowRequest,
    TransitionRequest, Verdict,
};
use domain::{PromptKey, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::idempotency::IdempotencyKey;
use super::{
    ArchiveRequest, Archived, Board, BoardQuery, Health, HistoryPage, HistoryQuery, LiveQuery,
    Releases, Reviewed, VersionQuery, Waiting,
};
use crate::access::Caller;
use crate::http::{Decided, Json, Listed, Path, Query, Routes, lists};
use crate::runtime::ShadowStatus;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Releases")
        .query("/prompt-quality/releases", Read, releases, "List releases, with their descriptors")
        .query("/prompt-quality/releases/bundles", Read, board, "Get the board")
        .query("/prompt-quality/releases/gate", Read, gate, "Get a version's gate")
        .query("/prompt-quality/releases/history", Read, history, "List the history, newest first")
        .query(
            "/prompt-quality/releases/health",
            Read,
            health,
            "Count each version's requests and failures",
        )
        .query("/prompt-quality/releases/live", Read, live, "Say what was live at a time")
        .query(
            "/prompt-quality/releases/approvals",
            Read,
            approvals,
            "List what waits for a second admin",
        )
        .command(
            "/prompt-quality/releases/approvals/{executionKey}/approve",
            Administer,
            approve,
            "Approve a request",
        )
        .command(
            "/prompt-quality/releases/approvals/{executionKey}/reject",
            Administer,
            reject,
            "Reject a request, with a reason",
        )
        .command(
            "/prompt-quality/releases/transition",
            Administer,
            transition,
            "Move a version through the gate",
        )
        .detail(|it| it.json::<Receipt>("202", "Waiting for a second admin"))
        .command(
            "/prompt-quality/releases/rollback",
            Administer,
            rollback,
            "Stop the canary, or restore an earlier version",
        )
        .command(
            "/prompt-quality/releases/rollback/{executionKey}/approve",
            Administer,
            approve,
            "Approve an emergency stop",
        )
        .command(
            "/prompt-quality/releases/rollback/{executionKey}/reject",
            Administer,
            reject,
            "Disagree with an emergency stop",
        )
        .query("/prompt-quality/releases/shadow", Read, shadow, "Get a shadow's limits and counts")
        .command(
            "/prompt-quality/releases/shadow",
            Administer,
            limit_shadow,
            "Set a shadow's limits",
        )
        .command("/prompt-quality/releases/archive", Administer, archive, "End a whole prompt")
        .command(
            "/prompt-quality/releases/restore",
            Administer,
            restore,
            "Bring an archived prompt back",
        )
}

lists!(Waiting => "approvals");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReviewBody {
    #[serde(default, deserialize_with = "null_as_default")]
    reason: Reason,
}

async fn releases(
    State(services): State<Services>,
    Query(asked): Query<BoardQuery>,
) -> Result<Json<Releases>> {
    services.releases(&asked).await.map(Json)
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
    Ok(Listed(services.awaiting_review().await?))
}

async fn transition(
    State(services): State<Services>,
    Caller(by): Caller,
    key: IdempotencyKey,
    Json(request): Json<TransitionRequest>,
) -> Result<Decided<Receipt>> {
    let receipt = services.transition_once(&by, &request, &key).await?;
    if !receipt.applied && receipt.execution_key.is_some() {
        return Ok(Decided(StatusCode::ACCEPTED, receipt));
    }
    Ok(Decided::new(receipt.blockers.is_empty(), receipt))
}

async fn rollback(
    State(services): State<Services>,
    Caller(by): Caller,
    key: IdempotencyKey,
    Json(request): Json<RollbackRequest>,
) -> Result<Decided<RollbackResult>> {
    let result = services.rollback_once(&by, &request, &key).await?;
    Ok(Decided::new(result.refusals.is_empty(), result))
}

async fn approve(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Result<Decided<Reviewed>> {
    let result = services.review(&by, &key, Verdict::Approve, &body.reason).await?;
    Ok(Decided::new(result.reasons().is_empty(), result))
}

async fn reject(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Result<Decided<Reviewed>> {
    let result = services.review(&by, &key, Verdict::Reject, &body.reason).await?;
    Ok(Decided::new(result.reasons().is_empty(), result))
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

#[derive(Serialize, JsonSchema)]
struct HealthByVersion {
    versions: BTreeMap<Version, Health>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct OfKey {
    prompt_key: PromptKey,
}

async fn health(
    State(services): State<Services>,
    Query(asked): Query<OfKey>,
) -> Result<Json<HealthByVersion>> {
    Ok(Json(HealthByVersion { versions: services.health(&asked.prompt_key).await? }))
}
