use domain::access::{NewToken, TokenScope};
use serde_json::json;
use server::testing::TestApp;

use crate::support::*;

#[tokio::test]
async fn a_render_gives_all_that_an_application_needs_to_call_the_model() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let file = prompt_file("parameters: { temperature: 0 }", "Sort.", "Ticket: {{ ticket }}");
    let hash = triage.add_file("v1", &file).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let request = json!({
        "variables": { "ticket": "Refund", "spare": 1 },
        "history": [{ "role": "assistant", "content": "Hello" }],
        "pin": null, "pass": "first", "event": { "id": "e1", "userId": "u7" },
    });

    let answer = triage.render(request.clone()).await.json_of(200);

    assert_fields(
        &answer,
        json!({
            "promptVersion": "v1", "bundleHash": hash, "source": "REGISTRY", "model": "small",
            "parameters": { "temperature": 0 }, "unusedVariables": ["spare"], "capture": true,
            "messages": [
                { "role": "system", "content": "Sort." },
                { "role": "assistant", "content": "Hello" },
                { "role": "user", "content": "Ticket: Refund" },
            ],
        }),
    );
    let again = triage.render(request).await.json_of(200);
    assert_ne!(text(&again["requestId"]), text(&answer["requestId"]));
    assert_eq!(text(&again["assembledHash"]), text(&answer["assembledHash"]));
    assert_eq!(app.provider.received().len(), 0);
}

#[tokio::test]
async fn a_bad_render_request_names_what_is_wrong() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;

    let misspelt = triage.render(json!({ "variables": { "tikcet": "x" } })).await;
    assert_problem(misspelt, 422, "MISSING_VARIABLE", &["`ticket`", "`tikcet`"]);
    for (fields, named) in [
        (json!({ "history": "hello" }), "history"),
        (json!({ "history": [{ "content": "no role" }] }), "history[0]"),
        (json!({ "event": { "user": "u7" } }), "event.user"),
    ] {
        assert_problem(triage.render(fields).await, 422, "INVALID_INPUT", &[named]);
    }
    let unknown = Prompt::new(&app, "nope").render(json!({})).await;
    assert_problem(unknown, 404, "UNKNOWN_PROMPT_KEY", &["nope"]);
}

#[tokio::test]
async fn a_tied_runtime_token_reaches_only_its_keys_and_its_scope() {
    let app = TestApp::start().await;
    let (triage, other) = (Prompt::live(&app, "triage").await, Prompt::live(&app, "other").await);
    triage.within("staging").release("v2").await;
    let grant = NewToken {
        registry_scope: Some("staging".parse().unwrap()),
        prompt_keys: vec!["triage".parse().unwrap()],
        ..NewToken::unrestricted(TokenScope::Runtime)
    };
    let token = app.token("admin", grant).await;

    assert_eq!(triage.by(&token).serves(json!({})).await, "v2");
    assert_eq!(triage.by(&token).chat(json!({})).await.header("x-promptgate-version"), Some("v2"));
    // An unknown key is refused alike, so the token cannot find out which keys exist.
    for beyond in [triage.within("PLATFORM_GLOBAL"), other, Prompt::new(&app, "nope")] {
        assert_problem(beyond.by(&token).render(json!({})).await, 403, "FORBIDDEN", &[]);
        let refusal = beyond.by(&token).chat(json!({})).await.json_of(403);
        assert_eq!(refusal["error"]["type"], "permission_error");
    }
}

#[tokio::test]
async fn requests_are_served_while_the_database_fails_and_the_failure_is_no_404() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    app.database.execute("ALTER TABLE revision RENAME TO gone").await;
    app.database.execute("ALTER TABLE prompts RENAME TO also_gone").await;

    assert_eq!(triage.serves(json!({})).await, "v1");
    triage.chat(json!({})).await.json_of(200);
    let reply = app.admin.get("/api/v1/prompts/triage").await;
    assert!(!reply.text.contains("prompts"), "the cause is for the log alone: {}", reply.text);
    assert_problem(reply, 500, "INTERNAL", &[]);
}

#[tokio::test]
async fn a_base_path_covers_the_api_and_the_gateway() {
    let app = TestApp::with_settings("base-path: /tools/prompts/").await;
    let triage = Prompt::live(&app, "triage").await;

    triage.chat(json!({})).await.json_of(200);
    assert_eq!(app.anonymous.get("/readyz").await.text, "ready\n");
    let outside = app.admin.at(app.url.strip_suffix("/tools/prompts").unwrap());
    assert_problem(outside.get("/api/v1/prompts").await, 404, "UNKNOWN_ROUTE", &[]);
}
