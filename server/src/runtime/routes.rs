use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse as _;
use domain::Object;
use domain::access::Permission::Serve;
use domain::input::from_borrowed;
use domain::runtime::protocol::Protocol::{Anthropic, OpenAi};
use domain::runtime::{Message, RenderAnswer, RenderRequest};
use serde_json::{Value, json};

use super::{gateway, models};
use crate::access::Caller;
use crate::evidence::routes::report;
use crate::http::{Json, Routes};
use crate::openapi::Operation;
use crate::rollout::routes::outcome;
use crate::{Error, Result, Services};

pub fn routes(services: &Services) -> Routes {
    let ours = Routes::new(services, |error, _, _| error.into_response())
        .about("Runtime")
        .command("/api/v1/render", Serve, render, "Choose a version, and render its messages")
        .detail(|it| it.body::<RenderRequest>())
        .command("/api/v1/evidence", Serve, report, "Report what was sent after a render")
        .command("/api/v1/outcomes", Serve, outcome, "Say how an answer turned out");
    let openai = Routes::new(services, |error, _, _| gateway::refusal(OpenAi, &error))
        .about("Gateway")
        .command(
            "/v1/chat/completions",
            Serve,
            gateway::chat_completions,
            "Answer in OpenAI's protocol",
        )
        .detail(describe_gateway)
        .query("/v1/models", Serve, models::list, "List the prompts that the token can call")
        .detail(describe_errors);
    let anthropic = Routes::new(services, |error, _, _| gateway::refusal(Anthropic, &error))
        .about("Gateway")
        .command("/v1/messages", Serve, gateway::messages, "Answer in Anthropic's protocol")
        .detail(describe_gateway);
    ours.merge(openai).merge(anthropic)
}

/// Only our own fields: the vendors' pass through, and keep growing.
fn describe_gateway(operation: &mut Operation<'_>) {
    let mut ours = operation.inline_input::<RenderRequest>();
    ours["required"] = json!([]);
    ours["description"] = "The render route's fields. The key comes from `model`.".into();
    let messages = operation.input::<Vec<Message>>();
    operation.body_of(json!({
        "type": "object",
        "description": "Any other field of the vendor's request passes through.",
        "required": ["model"],
        "properties": {
            "model": { "type": "string", "pattern": "^prompt/", "description": "`prompt/<key>`" },
            "promptgate": ours,
            "messages": messages,
            "stream": { "type": ["boolean", "null"] },
        },
    }));
    operation.json::<Object>("200", "The provider's answer, or its stream");
    operation.answer("200", "", "text/event-stream", json!({}));
    describe_errors(operation);
}

fn describe_errors(operation: &mut Operation<'_>) {
    operation.json::<Object>("default", "An error, in the vendor's shape");
    // A provider's own error passes through as it came.
    operation.answer("default", "", "*/*", json!({}));
}

async fn render(
    State(services): State<Services>,
    Caller(by): Caller,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Json<RenderAnswer>> {
    // Here, as in the gateway, sound JSON of the wrong shape is a 422.
    let request =
        from_borrowed(&body).map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
    services.render(&by, &request, &headers).map(Json)
}
