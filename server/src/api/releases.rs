use std::collections::BTreeMap;

use axum::http::StatusCode;
use domain::access::Permission::{Administer, Edit, Follow, Publish, Read, Release};
use domain::release::{
    FollowRequest, Reason, Receipt, ReviewVerdict, RollbackRequest, RollbackResult, ShadowRequest,
    TransitionRequest, VersionQuery,
};
use domain::{PromptKey, Version};
use engine::input::null_as_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes::Api;
use crate::features::release::{Health, LiveQuery, Releases, Reviewed, Waiting};
use crate::gateway::ShadowStatus;
use crate::platform::Result;
use crate::platform::http::{Caller, Decided, Json, Listed, Path, Query, Service, lists};
use crate::shared::Seen;
use crate::store::IdempotencyKey;

/// Nested under `/prompt-quality/releases`.
#[rustfmt::skip]
pub fn add(routes: Api<Releases>) -> Api<Releases> {
    routes
        .about("Releases")
        .query("/", Follow, "List releases, with their descriptors",
            async |it: Service<Releases>, Caller(by), Query(asked)| {
                it.releases(&by, &asked).await.map(Json)
            })
        .query("/bundles", Follow, "Get the board",
            async |it: Service<Releases>, Caller(by), Query(asked)| {
                it.board(&by, &asked).await.map(Json)
            })
        .query("/gate", Follow, "Get a version's gate",
            async |it: Service<Releases>, Caller(by), Query(asked)| {
                it.release_detail(&by, &asked).await.map(Json)
            })
        .query("/history", Read, "List the history, newest first",
            async |it: Service<Releases>, Caller(by), Query(asked)| {
                it.history(&by, &asked).await.map(Json)
            })
        .query("/health", Read, "Count each version's requests and failures", health)
        .query("/revision", Follow, "Get the state that a change can name", revision)
        .query("/live", Follow, "Say what was live at a time",
            async |it: Service<Releases>, Caller(by), Query(asked)| {
                it.live_at(&by, &asked).await.map(Json)
            })
        .query("/approvals", Read, "List what waits for a second person",
            async |it: Service<Releases>, Caller(by)| {
                it.awaiting_review(&by).await.map(Listed)
            })
        .query("/approvals/{executionKey}", Read, "Get a move's diff, evaluation and pairs",
            async |it: Service<Releases>, Caller(by), Path::<String>(key)| {
                it.briefing(&by, &key).await.map(Json)
            })
        .command("/approvals/{executionKey}/approve", Release, "Approve a request", approve)
        .command("/approvals/{executionKey}/reject", Edit, "Reject a request, with a reason",
            reject)
        // These two keep their answers themselves, in the transaction of their change.
        .answering_repeats(false)
        .command("/transition", Publish, "Move a version through the gate, or ask for that",
            transition)
        .detail(|it| it.json::<Receipt>("202", "Waiting for a second person"))
        .command("/rollback", Release, "Stop the canary, or restore an earlier version",
            rollback)
        .answering_repeats(true)
        .command("/rollback/{executionKey}/approve", Administer, "Approve an emergency stop",
            approve)
        .command("/rollback/{executionKey}/reject", Administer, "Disagree with an emergency stop",
            reject)
        .query("/shadow", Read, "Get a shadow's limits and counts",
            async |it: Service<Releases>, Caller(by), Query::<VersionQuery>(asked)| {
                by.require_sight(&asked.prompt_key)?;
                it.shadows.shadow_status(&asked).await.map(Json)
            })
        .command("/shadow", Release, "Set a shadow's limits", limit_shadow)
        .command("/follow", Release, "Have a scope follow the global one again",
            async |it: Service<Releases>, Caller(by), seen, Json::<FollowRequest>(request)| {
                it.follow(&by, &request, seen).await?;
                let FollowRequest { registry_scope, prompt_key, .. } = request;
                it.live_at(&by, &LiveQuery { registry_scope, prompt_key, at: None }).await.map(Json)
            })
        .command("/archive", Administer, "End a whole prompt",
            async |it: Service<Releases>, Caller(by), seen, Json(request)| {
                it.set_archived(&by, request, true, seen).await.map(Json)
            })
        .command("/restore", Administer, "Bring an archived prompt back",
            async |it: Service<Releases>, Caller(by), seen, Json(request)| {
                it.set_archived(&by, request, false, seen).await.map(Json)
            })
}

lists!(Waiting => "approvals");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReviewBody {
    #[serde(default, deserialize_with = "null_as_default")]
    reason: Reason,
}

async fn transition(
    releases: Service<Releases>,
    Caller(by): Caller,
    key: IdempotencyKey,
    seen: Seen,
    Json(request): Json<TransitionRequest>,
) -> Result<Decided<Receipt>> {
    let receipt = releases.transition(&by, &request, seen, key).await?;
    if !receipt.applied && receipt.execution_key.is_some() {
        return Ok(Decided(StatusCode::ACCEPTED, receipt));
    }
    Ok(Decided::new(receipt.blockers.is_empty(), receipt))
}

async fn rollback(
    releases: Service<Releases>,
    Caller(by): Caller,
    key: IdempotencyKey,
    seen: Seen,
    Json(request): Json<RollbackRequest>,
) -> Result<Decided<RollbackResult>> {
    let result = releases.rollback(&by, &request, seen, key).await?;
    Ok(Decided::new(result.refusals.is_empty(), result))
}

async fn approve(
    releases: Service<Releases>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Result<Decided<Reviewed>> {
    let result = releases.review(&by, &key, ReviewVerdict::Approve, &body.reason).await?;
    Ok(Decided::new(result.reasons().is_empty(), result))
}

async fn reject(
    releases: Service<Releases>,
    Caller(by): Caller,
    Path(key): Path<String>,
    Json(body): Json<ReviewBody>,
) -> Result<Decided<Reviewed>> {
    let result = releases.review(&by, &key, ReviewVerdict::Reject, &body.reason).await?;
    Ok(Decided::new(result.reasons().is_empty(), result))
}

async fn limit_shadow(
    releases: Service<Releases>,
    Caller(by): Caller,
    seen: Seen,
    Json(request): Json<ShadowRequest>,
) -> Result<Json<ShadowStatus>> {
    releases.limit_shadow(&by, &request, seen).await?;
    let ShadowRequest { registry_scope, prompt_key, prompt_version, .. } = request;
    let release = VersionQuery { registry_scope, prompt_key, prompt_version };
    releases.shadows.shadow_status(&release).await.map(Json)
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
    releases: Service<Releases>,
    Caller(by): Caller,
    Query(asked): Query<OfKey>,
) -> Result<Json<HealthByVersion>> {
    Ok(Json(HealthByVersion { versions: releases.health(&by, &asked.prompt_key).await? }))
}

#[derive(Serialize, JsonSchema)]
struct Revision {
    revision: i64,
}

async fn revision(
    releases: Service<Releases>,
    Caller(by): Caller,
    Query(asked): Query<OfKey>,
) -> Result<Json<Revision>> {
    by.require_sight(&asked.prompt_key)?;
    Ok(Json(Revision { revision: releases.prompts.revision_of(&asked.prompt_key).await? }))
}
