use domain::PromptKey;
use domain::access::Permission::{Follow, Publish, Read};
use domain::release::VersionQuery;
use engine::bundle::Upload;

use super::routes::Api;
use crate::features::authoring::{Authoring, Snippet};
use crate::platform::Result;
use crate::platform::http::{Caller, Json, Listed, Path, Query, Service, lists};

#[rustfmt::skip]
pub fn add(routes: Api<Authoring>) -> Api<Authoring> {
    routes
        .about("Bundles")
        .command("/push", Publish, "Store bundles, suites and policies, all or none",
            async |it: Service<Authoring>, Caller(by), Json(push)| {
                it.push(&by, push).await.map(Json)
            })
        .query("/bundles", Read, "Get a version's manifest and content", bundle)
        .query("/prompts", Read, "List the prompt keys",
            async |it: Service<Authoring>, Caller(by)| {
                it.snapshots.keys_for(&by).await.map(Listed)
            })
        .query("/snippets", Follow, "List the snippets, and the versions that use each",
            async |it: Service<Authoring>, Caller(by)| it.snippets(&by).await.map(Listed))
        // A wildcard, because some clients send the slash in a key as it is.
        .query("/prompts/{*key}", Read, "List a key's manifests",
            async |it: Service<Authoring>, Caller(by), Path(key)| {
                it.prompt(&by, &key).await.map(Json)
            })
}

lists!(PromptKey => "prompts", Snippet => "snippets");

async fn bundle(
    authoring: Service<Authoring>,
    Caller(by): Caller,
    Query(asked): Query<VersionQuery>,
) -> Result<Json<Upload>> {
    by.require_sight(&asked.prompt_key)?;
    Ok(Json(authoring.prompts.bundle(&asked.prompt_key, &asked.prompt_version).await?.to_upload()))
}
