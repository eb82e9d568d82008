use axum::extract::State;
use domain::PromptKey;
use domain::access::Permission::{Publish, Read};
use domain::bundle::{Push, PushReport, Upload};

use super::PromptSummary;
use crate::access::Caller;
use crate::http::{Json, Listed, Path, Query, Routes, lists};
use crate::release::VersionQuery;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Bundles")
        .command("/push", Publish, push, "Store bundles, suites and policies, all or none")
        .query("/bundles", Read, bundle, "Get a version's manifest and content")
        .query("/prompts", Read, prompts, "List the prompt keys")
        // A wildcard, because some clients send the slash in a key as it is.
        .query("/prompts/{*key}", Read, prompt, "List a key's manifests")
}

lists!(PromptKey => "prompts");

async fn push(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(push): Json<Push>,
) -> Result<Json<PushReport>> {
    services.push(&by, push).await.map(Json)
}

async fn bundle(
    State(services): State<Services>,
    Query(asked): Query<VersionQuery>,
) -> Result<Json<Upload>> {
    Ok(Json(services.bundle(&asked.prompt_key, &asked.prompt_version).await?.to_upload()))
}

async fn prompts(State(services): State<Services>) -> Result<Listed<PromptKey>> {
    Ok(Listed(services.prompt_keys().await?))
}

async fn prompt(
    State(services): State<Services>,
    Path(key): Path<PromptKey>,
) -> Result<Json<PromptSummary>> {
    services.prompt(&key).await.map(Json)
}
