use domain::Object;
use domain::access::Permission::{Edit, Read};
use domain::access::Principal;
use engine::authoring::DraftPreview;
use engine::prepare::PromptInput;
use engine::prompt::Message;
use engine::protocol::Usage;
use futures::TryStreamExt as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes::Api;
use crate::features::authoring::{Authoring, Candidate, NewDraft};
use crate::gateway::TrialEvent;
use crate::platform::Result;
use crate::platform::http::{Caller, Created, Json, Listed, Path, Query, Service, lists};
use crate::store::{Draft, DraftEdit};

#[rustfmt::skip]
pub fn add(routes: Api<Authoring>) -> Api<Authoring> {
    routes
        .about("Drafts")
        .query("/drafts", Read, "List the latest 100 drafts",
            async |it: Service<Authoring>, Caller(by), Query::<DraftsQuery>(asked)| {
                it.drafts(&by, asked.prompt_key.as_ref()).await.map(Listed)
            })
        .command("/drafts", Edit, "Start a draft", start)
        .query("/drafts/{id}", Read, "Get a draft, with its faults and preview", show)
        .command("/drafts/{id}", Edit, "Save a draft; 409 if someone else has saved", save)
        .command("/drafts/{id}/freeze", Edit, "Freeze a draft into a version",
            async |it: Service<Authoring>, Caller(by), Path::<String>(id), Json(asked)| {
                it.freeze_draft(&by, &id, asked).await.map(Json)
            })
        .command("/drafts/{id}/discard", Edit, "Discard a draft",
            async |it: Service<Authoring>, Caller(by), Path::<String>(id), Json(DraftRevision { revision })| {
                it.discard_draft(&by, &id, revision).await.map(Json)
            })
        .command("/playground", Edit, "Have a draft or a version answer once", try_out)
}

lists!(Draft => "drafts");

#[derive(Serialize, JsonSchema)]
struct CheckedDraft {
    #[serde(flatten)]
    draft: Draft,
    error: Option<String>,
    warnings: Vec<String>,
    #[serde(rename = "outlook")]
    preview: Option<DraftPreview>,
}

#[derive(Deserialize, JsonSchema)]
struct DraftRevision {
    revision: u64,
}

#[derive(Deserialize, JsonSchema)]
struct PlaygroundRequest {
    #[serde(flatten)]
    candidate: Candidate,
    #[serde(default)]
    variables: Object,
    #[serde(default)]
    history: Vec<Message>,
    section: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PlaygroundAnswer {
    answer: String,
    latency_ms: u64,
    usage: Option<Usage>,
}

async fn checked(
    authoring: &Authoring,
    by: &Principal,
    draft: Draft,
) -> Result<Json<CheckedDraft>> {
    let check = authoring.check_draft(by, &draft).await?;
    let warnings = check.warnings.iter().map(ToString::to_string).collect();
    let error = check.error.map(|error| error.to_string());
    Ok(Json(CheckedDraft { draft, error, warnings, preview: check.preview }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DraftsQuery {
    prompt_key: Option<domain::PromptKey>,
}

async fn start(
    authoring: Service<Authoring>,
    Caller(by): Caller,
    Json(new): Json<NewDraft>,
) -> Result<Created<CheckedDraft>> {
    let draft = authoring.start_draft(&by, new, None).await?;
    Ok(Created(checked(&authoring, &by, draft).await?.0))
}

async fn show(
    authoring: Service<Authoring>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<CheckedDraft>> {
    checked(&authoring, &by, authoring.draft(&by, &id).await?).await
}

async fn save(
    authoring: Service<Authoring>,
    Caller(by): Caller,
    Path(id): Path<String>,
    Json(edit): Json<DraftEdit>,
) -> Result<Json<CheckedDraft>> {
    checked(&authoring, &by, authoring.save_draft(&by, &id, edit).await?).await
}

async fn try_out(
    authoring: Service<Authoring>,
    Caller(by): Caller,
    Json(trial): Json<PlaygroundRequest>,
) -> Result<Json<PlaygroundAnswer>> {
    let PlaygroundRequest { candidate, variables, history, section } = trial;
    let input = PromptInput { variables, history, section, ..PromptInput::default() };
    let pieces = authoring.calls.try_out(authoring.candidate(&by, &candidate).await?, input);
    let mut tried = PlaygroundAnswer::default();
    for said in pieces.try_collect::<Vec<_>>().await? {
        match said {
            TrialEvent::Text(text) => tried.answer += &text,
            TrialEvent::Done { latency_ms, usage } => {
                (tried.latency_ms, tried.usage) = (latency_ms, usage)
            }
        }
    }
    Ok(Json(tried))
}
