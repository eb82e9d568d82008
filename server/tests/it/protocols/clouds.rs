//! The settings in the manual, with only their hosts replaced. No hosted service is called.

use axum::http::StatusCode;
use serde_json::json;
use server::testing::{MockProvider, TestApp};

use super::callers::Conversation;
use super::stand_ins::{Wire, answer, go_live};
use crate::support::*;

const MANUAL: &str = include_str!("../../../../docs/providers.md");

/// A test cannot safely set a variable, so each one in the examples becomes `PATH`.
async fn from_the_manual(key_file: &std::path::Path) -> TestApp {
    let block = MANUAL.split("## Azure").nth(1).unwrap().split("```").nth(1).unwrap();
    let host = regex::Regex::new("https://[^/]+").unwrap();
    let provider = MockProvider::start().await;
    let yaml =
        host.replace_all(block.trim_start_matches("yaml"), provider.url.trim_end_matches("/v1"));
    let yaml = regex::Regex::new("[A-Z_]+_KEY").unwrap().replace_all(&yaml, "PATH").into_owned();
    let mut app = TestApp::with_settings(
        &yaml.replace("/run/secrets/vertex-token", key_file.to_str().unwrap()),
    )
    .await;
    provider.answer_with(async |request| answer(&request));
    app.provider = provider;
    app
}

#[tokio::test]
async fn each_cloud_gets_its_address_and_its_key() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a-token\n").unwrap();
    let (app, key) = (from_the_manual(file.path()).await, std::env::var("PATH").unwrap());
    let bearer = format!("Bearer {key}");
    for (name, path, header, value) in [
        ("azure", "/openai/v1/responses", "api-key", &*key),
        (
            "azure-deployment",
            "/openai/deployments/DEPLOYMENT/chat/completions?api-version=2024-10-21",
            "api-key",
            &key,
        ),
        ("azure-claude", "/anthropic/v1/messages", "x-api-key", &key),
        ("gemini", "/v1beta/openai/chat/completions", "authorization", &bearer),
        (
            "vertex",
            "/v1/projects/PROJECT/locations/global/endpoints/openapi/chat/completions",
            "authorization",
            "Bearer a-token",
        ),
        ("bedrock", "/openai/v1/chat/completions", "authorization", &bearer),
        ("bedrock-claude", "/anthropic/v1/messages", "x-api-key", &key),
    ] {
        go_live(&app, name, name, "").await;
        assert_eq!(
            Conversation::new(Wire::Chat, true, "Hi").go_on(&app, name).await.text,
            "It is paid."
        );
        let sent = app.provider.received().pop().unwrap();
        assert_eq!(format!("{}{}", sent.path, sent.query), path);
        assert_eq!(sent.headers[header], value, "{name}");
    }
}

#[tokio::test]
async fn a_renewed_key_is_used_at_once_and_never_quoted_to_a_caller() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let app = from_the_manual(file.path()).await;
    go_live(&app, "vertex", "vertex", "").await;
    app.provider.answer_with(async |request| {
        let message = format!("{} has expired", request.headers["authorization"].to_str().unwrap());
        (
            StatusCode::UNAUTHORIZED,
            axum::Json(json!([{ "error": { "code": 401, "message": message } }])),
        )
    });
    for token in ["first-token", "second-token"] {
        std::fs::write(&file, token).unwrap();
        let reply = Conversation::new(Wire::Messages, false, "Hi").send(&app, "vertex").await;
        assert_eq!(reply.json_of(401)["error"]["message"], "Bearer [hidden] has expired");
        assert_eq!(
            app.provider.received().pop().unwrap().headers["authorization"],
            format!("Bearer {token}")
        );
    }
}

#[tokio::test]
async fn a_provider_that_refuses_to_count_a_stream_is_not_asked_to() {
    let provider =
        "kind: openai, base-url: MOCK_URL, stream-usage: false, headers: { x-team: secret-1 }";
    let app = TestApp::with_settings(&format!("providers: {{ mock: {{ {provider} }} }}")).await;
    Prompt::live(&app, "triage").await.chat(json!({ "stream": true })).await;
    assert_eq!(app.provider.received()[0].json.get("stream_options"), None);
    assert!(!app.admin.get("/api/v1/settings").await.text.contains("secret-1"));
}
