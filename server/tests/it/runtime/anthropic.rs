//! Anthropic's protocol on either side, and the whole assembly in what a provider receives.

use axum::Json;
use axum::http::StatusCode;
use domain::access::{NewToken, TokenScope};
use domain::{Digest, Limits, Timestamp};
use engine::bundle::Registered;
use engine::freeze::{FreezeNote, Library, PromptSource};
use engine::prompt::{PromptFile, Skill};
use serde_json::{Value, json};
use server::testing::TestApp;

use crate::support::*;

const ANTHROPIC: &str = "providers: { mock: { kind: anthropic, base-url: MOCK_URL } }";

fn message(text: &str) -> Json<Value> {
    let usage = json!({ "input_tokens": 3, "output_tokens": 1 });
    Json(
        json!({ "id": "i", "model": "m", "content": [{ "type": "text", "text": text }], "stop_reason": "end_turn", "usage": usage }),
    )
}

async fn release_with_skill(app: &TestApp) -> Prompt {
    let system = "Rules.\n__GEODE_PROMPT_CACHE_BOUNDARY__\nToday: {{ ticket }}";
    let file = PromptFile::parse(
        &prompt_file("assembly: { warn-system-chars: 50 }", system, ECHO),
        &Limits::default(),
    );
    let draft = PromptSource {
        key: "triage".parse().unwrap(),
        file: file.unwrap(),
        attachments: Default::default(),
    };
    let skill = json!({
        "name": "tone", "node": "triage", "type": "*", "priority": 1, "version": "2",
        "role": "system", "enabled": true, "body": "Be kind.",
    });
    let library = Library {
        skills: vec![serde_json::from_value::<Skill>(skill).unwrap()],
        ..Library::default()
    };
    let note = FreezeNote {
        version: "v1".parse().unwrap(),
        parent: None,
        message: "First".into(),
        author: "tests".into(),
        at: Timestamp::from_micros(0),
    };
    let triage = Prompt::new(app, "triage");
    triage
        .push(&[Registered::Runnable(draft.freeze(&library, &note).unwrap().into()).to_upload()])
        .await
        .json_of(200);
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    triage
}

#[tokio::test]
async fn all_six_phases_show_in_the_bytes_that_either_provider_receives() {
    let changing = format!(
        "Today: hello\n\nIn French.\n\n## Skill: tone\nBe kind.\n\n## Context from Memory\nA regular.\
         \n\n## Additional Instructions\n- {}",
        "x".repeat(100)
    );
    let whole = format!("Rules.\n\n{changing}");
    let assembly = json!({ "override": "In French.", "memoryContext": { "_llm_summary": "A regular." }, "extraInstructions": ["x".repeat(101)] });
    let fields = json!({ "variables": { "ticket": "hello" }, "assembly": assembly });
    let user = json!({ "role": "user", "content": "hello" });
    let blocks = json!([
        { "type": "text", "text": "Rules.", "cache_control": { "type": "ephemeral" } },
        { "type": "text", "text": changing },
    ]);
    for (settings, expected) in [
        (
            "",
            json!({ "model": "small", "messages": [{ "role": "system", "content": whole }, user] }),
        ),
        (
            ANTHROPIC,
            json!({ "model": "small", "system": blocks, "messages": [user], "max_tokens": 4096 }),
        ),
    ] {
        let app = TestApp::with_settings(settings).await;
        if settings == ANTHROPIC {
            app.provider.answer_with(async |_| message("ok"));
        }
        let triage = release_with_skill(&app).await;
        let reply = triage.chat(json!({ "promptgate": fields })).await;
        assert_eq!(app.provider.received()[0].text, expected.to_string());

        // The last two phases add no text: one warns, and one hashes what was sent.
        let hash = Digest::of(format!("{whole}hello")).short().to_string();
        assert_eq!(reply.header("x-promptgate-assembled-hash"), Some(hash.as_str()));
        assert_eq!(reply.header("x-promptgate-losses"), Some("instruction_cut"));
        let labels =
            ["override-append:triage_system", "tone:2", "memory-context", "bootstrap-extra:1"];
        assert_fields(
            &triage.render(fields.clone()).await.json,
            json!({ "fragments": labels, "budgetWarning": true }),
        );
    }
}

#[tokio::test]
async fn an_anthropic_provider_is_evaluated_and_served_like_any_other() {
    let app = TestApp::with_settings(ANTHROPIC).await;
    app.provider.answer_with(async |request| message(request.last_message()));
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    let answer = triage.chat(json!({})).await.json_of(200);
    assert_fields(
        &answer,
        json!({ "choices": [{ "message": { "content": "hello" } }], "usage": { "total_tokens": 4 } }),
    );
    let request = app.provider.received().pop().unwrap();
    assert_eq!(
        (request.path.as_str(), request.headers["anthropic-version"].to_str().unwrap()),
        ("/v1/messages", "2023-06-01")
    );
}

#[tokio::test]
async fn an_anthropic_sdk_gets_answers_refusals_and_errors_in_its_own_shape() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    let token = app
        .node
        .accounts
        .create_token(&"admin".parse().unwrap(), NewToken::unrestricted(TokenScope::Runtime), None)
        .await;
    let secret = token.unwrap().secret;
    let sdk = app.anonymous.with_header("x-api-key", &secret);
    let request = json!({ "model": "prompt/triage", "max_tokens": 9, "promptgate": { "variables": { "ticket": "hi" } } });

    let answer = sdk.post("/v1/messages", request.clone()).await.json_of(200);
    assert_fields(
        &answer,
        json!({ "type": "message", "content": [{ "text": "hi" }], "stop_reason": "end_turn" }),
    );
    assert!(!format!("{:?}", app.provider.received()).contains(&secret));

    let refused =
        sdk.post("/v1/messages", merged(request.clone(), json!({ "top_k": 1 }))).await.json_of(422);
    assert_fields(
        &refused,
        json!({ "type": "error", "error": { "code": "UNSUPPORTED_BY_PROVIDER" } }),
    );
    let stranger = app.anonymous.post("/v1/messages", request.clone()).await.json_of(401);
    assert_eq!(stranger["error"]["type"], "authentication_error");

    let busy = json!({ "error": { "message": "Slow down" } });
    app.provider.answer_with(move |_| {
        std::future::ready((
            StatusCode::TOO_MANY_REQUESTS,
            [("retry-after", "7")],
            Json(busy.clone()),
        ))
    });
    let reply = sdk.post("/v1/messages", merged(request, json!({ "stream": true }))).await;
    assert_eq!(reply.header("retry-after"), Some("7"));
    assert_fields(
        &reply.json_of(429),
        json!({ "error": { "type": "rate_limit_error", "message": "Slow down" } }),
    );
}

#[tokio::test]
async fn the_model_list_has_the_prompts_that_a_token_can_call() {
    let app = TestApp::start().await;
    for key in ["b", "a/x"] {
        Prompt::live(&app, key).await;
    }
    Prompt::new(&app, "unreleased").add("v1").await;
    assert_eq!(
        column(&app.admin.get("/v1/models").await.json["data"], "id"),
        ["prompt/a/x", "prompt/b"]
    );
    let tied = NewToken {
        prompt_keys: vec!["b".parse().unwrap()],
        ..NewToken::unrestricted(TokenScope::Runtime)
    };
    assert_eq!(
        column(&app.token("admin", tied).await.get("/v1/models").await.json["data"], "id"),
        ["prompt/b"]
    );
}
