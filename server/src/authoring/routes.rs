use axum::extract::State;
use domain::Object;
use domain::access::Permission::{Administer, Read};
use domain::authoring::Outlook;
use domain::bundle::Manifest;
use domain::runtime::{Message, PromptInput, Usage};
use futures::TryStreamExt as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Draft, Edit, Freeze, NewDraft};
use crate::access::Caller;
use crate::http::{Created, Json, Listed, Path, Query, Routes, lists};
use crate::runtime::Said;
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Drafts")
        .query("/drafts", Read, list, "List the latest 100 drafts")
        .command("/drafts", Administer, start, "Start a draft")
        .query("/drafts/{id}", Read, show, "Get a draft, with its faults and preview")
        .command("/drafts/{id}", Administer, save, "Save a draft; 409 if someone else has saved")
        .command("/drafts/{id}/freeze", Administer, freeze, "Freeze a draft into a version")
        .command("/drafts/{id}/discard", Administer, discard, "Discard a draft")
        .command("/playground", Administer, try_out, "Have a draft or a version answer once")
}

lists!(Draft => "drafts");

#[derive(Serialize, JsonSchema)]
struct Checked {
    #[serde(flatten)]
    draft: Draft,
    error: Option<String>,
    warnings: Vec<String>,
    outlook: Option<Outlook>,
}

#[derive(Deserialize, JsonSchema)]
struct Revision {
    revision: u64,
}

#[derive(Deserialize, JsonSchema)]
struct Trial {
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
struct Tried {
    answer: String,
    latency_ms: u64,
    usage: Option<Usage>,
}

async fn checked(services: &Services, draft: Draft) -> Result<Json<Checked>> {
    let check = services.check_draft(&draft).await?;
    let warnings = check.warnings.iter().map(ToString::to_string).collect();
    let error = check.error.map(|error| error.to_string());
    Ok(Json(Checked { draft, error, warnings, outlook: check.outlook }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DraftsQuery {
    #[serde(default, deserialize_with = "domain::input::blank_as_none")]
    prompt_key: Option<domain::PromptKey>,
}

async fn list(
    State(services): State<Services>,
    Query(asked): Query<DraftsQuery>,
) -> Result<Listed<Draft>> {
    Ok(Listed(services.drafts(asked.prompt_key.as_ref()).await?))
}

async fn start(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(new): Json<NewDraft>,
) -> Result<Created<Checked>> {
    let draft = services.start_draft(&by, new, None).await?;
    Ok(Created(checked(&services, draft).await?.0))
}

async fn show(State(services): State<Services>, Path(id): Path<String>) -> Result<Json<Checked>> {
    checked(&services, services.draft(&id).await?).await
}

async fn save(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
    Json(edit): Json<Edit>,
) -> Result<Json<Checked>> {
    checked(&services, services.save_draft(&by, &id, edit).await?).await
}

async fn freeze(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
    Json(asked): Json<Freeze>,
) -> Result<Json<Manifest>> {
    services.freeze_draft(&by, &id, asked).await.map(Json)
}

async fn discard(
    State(services): State<Services>,
    Path(id): Path<String>,
    Json(Revision { revision }): Json<Revision>,
) -> Result<Json<Draft>> {
    services.discard_draft(&id, revision).await.map(Json)
}

async fn try_out(
    State(services): State<Services>,
    Json(trial): Json<Trial>,
) -> Result<Json<Tried>> {
    let Trial { candidate, variables, history, section } = trial;
    let input = PromptInput { variables, history, section, ..PromptInput::default() };
    let pieces = services.try_out(services.candidate(&candidate).await?, input);
    let mut tried = Tried::default();
    for said in pieces.try_collect::<Vec<_>>().await? {
        match said {
            Said::Text(text) => tried.answer += &text,
            Said::Done { latency_ms, usage } => {
                (tried.latency_ms, tried.usage) = (latency_ms, usage)
            }
        }
    }
    Ok(Json(tried))
}
