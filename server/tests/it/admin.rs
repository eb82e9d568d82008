//! Providers and settings, as an admin sees them.

use std::path::Path;

use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};
use server::Settings;
use server::platform::settings::Sources;
use server::testing::TestApp;

use crate::support::*;

async fn test_of(app: &TestApp, name: &str) -> Value {
    app.admin.post(&format!("/api/v1/providers/{name}/test"), json!({})).await.json_of(200)
}

/// The shown values by their keys, with no connection to anything.
fn shown(yaml: &str) -> Value {
    let file = Some(("promptgate.yaml".to_owned(), yaml.to_owned()));
    let settings = Settings::load(&Sources { file, ..Sources::default() }, Path::new("/srv/한"));
    let effective = settings.unwrap().effective().unwrap();
    effective.into_iter().map(|setting| (setting.key, setting.value)).collect()
}

#[tokio::test]
async fn a_connection_test_lists_the_models_with_the_key_in_either_protocol() {
    // A test cannot set a variable, so one that always exists stands in for the key.
    let app = TestApp::with_settings(
        "providers: { a: { kind: openai, base-url: MOCK_URL }, \
                      b: { kind: anthropic, base-url: MOCK_URL, api-key-env: PATH } }",
    )
    .await;
    app.provider.answer_with(async |_| Json(json!({ "data": [{ "id": "small" }] })));

    for name in ["a", "b"] {
        let expected = json!({ "outcome": "CONNECTED", "models": ["small"] });
        assert_fields(&test_of(&app, name).await, expected);
    }
    let received = app.provider.received();
    assert!(received.iter().all(|call| call.path == "/v1/models" && call.text.is_empty()));
    assert_eq!(received[1].headers["x-api-key"], std::env::var("PATH").unwrap().trim());
}

#[tokio::test]
async fn a_connection_test_tells_its_failures_apart_and_quotes_no_body() {
    let app = TestApp::start().await;
    for (status, outcome) in [
        (401, "KEY_REFUSED"),
        (404, "UNCONFIRMED"),
        (200, "UNCONFIRMED"),
        (302, "FAILED"),
        (503, "FAILED"),
    ] {
        let answer = (StatusCode::from_u16(status).unwrap(), "Incorrect key: sk-hunter2");
        app.provider.answer_with(move |_| std::future::ready(answer));
        let test = test_of(&app, "mock").await;
        assert_eq!(test["outcome"], outcome, "{test}");
        assert_mentions(text(&test["detail"]), &[&status.to_string()]);
        assert!(!test.to_string().contains("hunter2"), "{test}");
    }
    let unknown = app.admin.post("/api/v1/providers/other/test", json!({})).await;
    assert_problem(unknown, 404, "UNKNOWN_PROVIDER", &["other"]);

    let test = test_of(&app.another_node(&dead_provider().await).await, "mock").await;
    assert_eq!(test["outcome"], "FAILED");
    assert_mentions(text(&test["detail"]), &["unreachable"]);
}

#[tokio::test]
async fn a_provider_with_no_key_is_listed_with_its_fault_and_is_not_called() {
    let yaml =
        "providers: { mock: { kind: openai, base-url: MOCK_URL, api-key-env: NO_SUCH_KEY } }";
    let app = TestApp::with_settings(yaml).await;

    let listed = app.admin.get("/api/v1/providers").await.json_of(200);
    assert_mentions(text(&listed["providers"][0]["fault"]), &["api-key-env"]);
    assert_eq!(test_of(&app, "mock").await["outcome"], "FAILED");
    assert!(app.provider.received().is_empty());
}

#[test]
fn the_effective_settings_hold_no_secret() {
    let settings = shown(
        "database: postgres://hunter2:hunter2%40@db.example:5432/gate?password=hunter2
providers:
  a: { kind: openai, base-url: 'https://hunter2@a.example/v1?key=hunter2@x', api-key-env: A_KEY }
  b: { kind: openai, api-key-env: sk-hunter2 }
otlp: { endpoint: 'https://o.example/#hunter2' }
verifiers: { crm: { url: 'https://:hunter2@crm.example/check' } }
webhooks: { chat: { url: 'https://u:hunter2@chat.example/T0/hunter2', format: slack } }
prices: { a/m: { input: 1.5, output: 2 } }",
    );
    assert!(!settings.to_string().contains("hunter2"), "{settings:#}");
    assert_fields(
        &settings,
        json!({
            "database": "postgres://(hidden)@db.example:5432/gate?(hidden)",
            "providers.a.base-url": "https://(hidden)@a.example/v1?(hidden)",
            "providers.a.api-key-env": "A_KEY",
            "providers.a.timeout": "2m",
            "webhooks.chat.url": "https://chat.example/(hidden)",
            "prices.a/m.input": 1.5,
            "evidence.retention.period": "90d",
            "evaluation.retry-delay": "500ms",
        }),
    );
    assert_eq!(shown("database: 'postgres://u:hun/ter2@db/gate'")["database"], "(hidden)");
    assert_eq!(
        shown("database: sqlite://a.db?key=hunter2")["database"],
        "sqlite:///srv/한/a.db?(hidden)"
    );
}

#[tokio::test]
async fn the_settings_say_which_are_at_their_defaults() {
    let app = TestApp::with_settings("shadow: { daily-call-cap: 7 }").await;
    let listed = app.admin.get("/api/v1/settings").await.json_of(200);
    let of = |key: &str| items(&listed["settings"]).iter().find(|it| it["key"] == key).unwrap();
    assert_fields(of("shadow.daily-call-cap"), json!({ "value": 7, "isDefault": false }));
    assert_fields(of("limits.json-depth"), json!({ "value": 128, "isDefault": true }));
}
