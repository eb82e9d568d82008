use axum::http::HeaderMap;
use domain::Object;
use domain::access::Permission::Serve;
use engine::input::from_borrowed;
use engine::prepare::RenderRequest;
use engine::prompt::Message;
use engine::protocol::Protocol::{Anthropic, OpenAi};
use engine::select::RenderAnswer;
use serde_json::{Value, json};

use super::openapi::Operation;
use super::routes::Api;
use crate::gateway::{Gateway, chat_completions, list_models, messages, refusal};
use crate::platform::http::{Caller, Json, Service};
use crate::platform::{Error, Result};

pub fn add(routes: Api<Gateway>) -> Api<Gateway> {
    routes
        .about("Runtime")
        .command("/api/v1/render", Serve, "Choose a version, and render its messages", render)
        .detail(|it| it.body::<RenderRequest>())
        .about("Gateway")
        .refusing(|error, _| refusal(OpenAi, &error))
        .command("/v1/chat/completions", Serve, "Answer in OpenAI's protocol", chat_completions)
        .detail(describe_gateway)
        .query("/v1/models", Serve, "List the prompts that the token can call", list_models)
        .detail(describe_errors)
        .refusing(|error, _| refusal(Anthropic, &error))
        .command("/v1/messages", Serve, "Answer in Anthropic's protocol", messages)
        .detail(describe_gateway)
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
    gateway: Service<Gateway>,
    Caller(by): Caller,
    headers: HeaderMap,
    Json(body): Json<Value>,
) -> Result<Json<RenderAnswer>> {
    // Here, as in the gateway, sound JSON of the wrong shape is a 422.
    let request =
        from_borrowed(&body).map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
    gateway.render(&by, &request, &headers).map(Json)
}
