use domain::Object;
use domain::access::Permission::Serve;
use engine::input::from_borrowed;
use engine::prepare::RenderRequest;
use engine::prompt::Message;
use engine::protocol::Protocol::{self, Anthropic, OpenAi, Responses};
use engine::select::RenderAnswer;
use serde_json::{Value, json};

use super::openapi::{Input, Operation};
use super::routes::Api;
use crate::gateway::{Admission, Gateway, answer, count_tokens, list_models, one_model, refusal};
use crate::platform::http::{Caller, Json, JsonText, Service};
use crate::platform::{Error, Result};

macro_rules! answer_in {
    ($protocol:expr) => {
        async |gateway: Service<Gateway>,
               by: Caller,
               admission: Admission,
               body: Result<JsonText>| answer($protocol, gateway, by, admission, body).await
    };
}

pub fn add(routes: Api<Gateway>) -> Api<Gateway> {
    routes
        .about("Runtime")
        .command("/api/v1/render", Serve, "Choose a version, and render its messages", render)
        .detail(|it| it.body::<RenderRequest>())
        .about("Gateway")
        .refusing(|error, _| refusal(OpenAi, &error))
        .command(
            "/v1/chat/completions",
            Serve,
            "Answer in OpenAI's chat protocol",
            answer_in!(OpenAi),
        )
        .detail(|it| describe_gateway(it, OpenAi))
        .command(
            "/v1/responses",
            Serve,
            "Answer in OpenAI's Responses protocol",
            answer_in!(Responses),
        )
        .detail(|it| describe_gateway(it, Responses))
        .query("/v1/models", Serve, "List the prompts that the token can call", list_models)
        .detail(describe_errors)
        .query("/v1/models/{*model}", Serve, "Get one of them, as `prompt/<key>`", one_model)
        .detail(|it| it.json::<Object>("200", "The prompt, as a model"))
        .detail(describe_errors)
        .refusing(|error, _| refusal(Anthropic, &error))
        .command("/v1/messages", Serve, "Answer in Anthropic's protocol", answer_in!(Anthropic))
        .detail(|it| describe_gateway(it, Anthropic))
        .command("/v1/messages/count_tokens", Serve, "Count a request's input tokens", count_tokens)
        .detail(|it| describe_gateway(it, Anthropic))
}

/// Only our own fields: the vendors' pass through, and keep growing.
fn describe_gateway(operation: &mut Operation<'_>, protocol: Protocol) {
    let mut ours = operation.inline_input::<RenderRequest>();
    ours["required"] = json!([]);
    ours["description"] = "The render route's fields. The key comes from `model`.".into();
    let messages = operation.input::<Vec<Message>>();
    let mut body = json!({
        "type": "object",
        "description": "Any other field of the vendor's request passes through.",
        "properties": {
            "model": { "type": "string", "description": "`prompt/<key>`" },
            "promptgate": ours,
            "stream": { "type": ["boolean", "null"] },
        },
    });
    if protocol == Responses {
        let saved =
            "`id` is the prompt's key, in place of `model`, and `variables` are its variables.";
        body["properties"]["prompt"] = json!({ "type": "object", "description": saved });
        body["properties"]["input"] = json!({ "anyOf": [{ "type": "string" }, messages] });
    } else {
        (body["required"], body["properties"]["messages"]) = (json!(["model"]), json!(messages));
        body["properties"]["model"]["pattern"] = "^prompt/".into();
    }
    operation.body_of(body);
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
    admission: Admission,
    Json(body): Json<Value>,
) -> Result<Json<RenderAnswer>> {
    admission.memory.work(|| {
        // Here, as in the gateway, sound JSON of the wrong shape is a 422.
        let request =
            from_borrowed(&body).map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
        drop(body);
        gateway.render(&by, &request, &admission.headers).map(Json)
    })
}

impl Input for Admission {}
impl Input for JsonText {}
