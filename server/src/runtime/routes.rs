use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse as _;
use domain::access::Permission::Serve;
use domain::input::from_fields;
use domain::runtime::RenderAnswer;
use domain::runtime::protocol::Protocol::{Anthropic, OpenAi};
use serde_json::Value;

use super::{gateway, models};
use crate::access::Caller;
use crate::http::{Json, Routes};
use crate::{Error, Result, Services};

pub fn routes(services: &Services) -> Routes {
    let ours = Routes::new(services, |error, _, _| error.into_response())
        .post("/api/v1/render", Serve, render)
        .post("/api/v1/outcomes", Serve, crate::rollout::routes::outcome)
        .post("/api/v1/evidence", Serve, crate::evidence::routes::report);
    let openai = Routes::new(services, |error, _, _| gateway::refusal(OpenAi, &error))
        .post("/v1/chat/completions", Serve, gateway::chat_completions)
        .get("/v1/models", Serve, models::list);
    let anthropic = Routes::new(services, |error, _, _| gateway::refusal(Anthropic, &error)).post(
        "/v1/messages",
        Serve,
        gateway::messages,
    );
    ours.merge(openai).merge(anthropic)
}

async fn render(
    State(services): State<Services>,
    Caller(by): Caller,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Json<RenderAnswer>> {
    // Here, as in the gateway, sound JSON of the wrong shape is a 422.
    let request =
        from_fields(body).map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
    services.render(&by, &request, &headers).map(Json)
}
