use base64::Engine as _;
use domain::access::{NewToken, TokenScope};
use serde_json::json;
use server::testing::{Client, TestApp};

use crate::support::*;

const PROMPTS: &str = "/api/public/v2/prompts";

async fn basic(app: &TestApp, grant: NewToken) -> Client {
    let issued = app.node.accounts.create_token(&"admin".parse().unwrap(), grant, None).await;
    let pair = format!("pk-anything:{}", issued.unwrap().secret);
    let encoded = base64::engine::general_purpose::STANDARD.encode(pair);
    app.anonymous.with_header("authorization", &format!("Basic {encoded}"))
}

fn runtime() -> NewToken {
    NewToken::unrestricted(TokenScope::Runtime)
}

#[tokio::test]
async fn production_is_the_active_version_under_its_number_with_our_hash() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "support/triage").await;
    let client = basic(&app, runtime()).await;
    let first = client.get(&format!("{PROMPTS}/support%2Ftriage")).await;
    let cached = client.with_header("if-none-match", first.header("etag").unwrap());
    assert_eq!(cached.get(&format!("{PROMPTS}/support/triage")).await.status, 304);

    triage.add("zz").await;
    let hash = triage.release("aa").await;
    assert_fields(
        &cached.get(&format!("{PROMPTS}/support/triage?label=production")).await.json_of(200),
        json!({
            "name": "support/triage", "type": "chat", "version": 3, "labels": ["production"],
            "prompt": [{ "content": "You are aa." }, { "role": "user", "content": "{{ticket}}" }],
            "config": { "promptgate": { "promptVersion": "aa", "bundleHash": hash } },
        }),
    );
    triage.rollback(json!({})).await.json_of(200);
    assert_eq!(client.get(&format!("{PROMPTS}/support/triage")).await.json_of(200)["version"], 1);
}

#[tokio::test]
async fn a_runtime_token_gets_no_other_version_key_or_scope() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    Prompt::live(&app, "other").await;
    triage.add("v2").await;
    triage.evaluate("v2").await;
    let staging = triage.within("staging");
    staging.move_to("v2", "SHADOW").await.json_of(200);
    staging.canary("v2", 10).await.json_of(200);
    staging.move_to("v2", "ACTIVE").await.json_of(200);
    triage.add("v3").await;

    let tied = |scope: &str| NewToken {
        registry_scope: Some(scope.parse().unwrap()),
        prompt_keys: vec!["triage".parse().unwrap()],
        ..runtime()
    };
    let client = basic(&app, tied("eu")).await;
    for path in ["triage?version=2", "triage?label=latest", "triage?label=staging", "other"] {
        let refusal = client.get(&format!("{PROMPTS}/{path}")).await.json_of(403);
        assert_eq!(refusal["error"], "FORBIDDEN", "{path}");
    }
    let list = client.get(PROMPTS).await.json_of(200);
    assert_fields(&list["data"], json!([{ "name": "triage", "versions": [1] }]));

    let admin = basic(&app, NewToken::unrestricted(TokenScope::Admin)).await;
    for (client, query, version) in [
        (&client, "version=1", 1),
        (&basic(&app, tied("staging")).await, "", 2),
        (&basic(&app, runtime()).await, "label=staging", 2),
        (&admin, "label=latest", 3),
        (&admin, "version=2", 2),
    ] {
        let prompt = client.get(&format!("{PROMPTS}/triage?{query}")).await.json_of(200);
        assert_eq!(prompt["version"], version, "{query}");
    }
    for path in ["triage?version=4", "triage?label=beta", "nobody", "no%20key"] {
        admin.get(&format!("{PROMPTS}/{path}")).await.json_of(404);
    }
    assert_eq!(admin.get("/api/v1/users").await.status, 401, "Basic counts only on these routes");
}

#[tokio::test]
async fn the_list_has_pages_and_filters_and_no_archived_prompt() {
    let app = TestApp::start().await;
    for key in ["c", "a", "gone"] {
        Prompt::live(&app, key).await;
    }
    Prompt::new(&app, "b").add("v1").await;
    app.admin
        .post(&format!("{RELEASES}/archive"), json!({ "promptKey": "gone" }))
        .await
        .json_of(200);
    assert_eq!(
        app.admin.get(&format!("{PROMPTS}/gone")).await.json_of(404)["error"],
        "KEY_ARCHIVED"
    );

    for (query, names, pages) in [
        ("limit=2", vec!["a", "b"], 2),
        ("limit=2&page=2", vec!["c"], 2),
        ("page=18446744073709551615", vec![], 1),
        ("label=production", vec!["a", "c"], 1),
        ("name=b", vec!["b"], 1),
        ("fromUpdatedAt=2030-01-01T00:00:00Z", vec![], 0),
    ] {
        let list = app.admin.get(&format!("{PROMPTS}?{query}")).await.json_of(200);
        assert_eq!(
            (column(&list["data"], "name"), &list["meta"]["totalPages"]),
            (names, &json!(pages))
        );
    }
    assert_mentions(
        text(&app.admin.get(&format!("{PROMPTS}?page=0")).await.json_of(400)["message"]),
        &["page"],
    );
}

#[tokio::test]
async fn a_prompt_that_their_clients_would_render_differently_is_refused_with_the_reason() {
    let app = TestApp::start().await;
    let prompt = Prompt::new(&app, "triage");
    prompt.add_file("v1", "Sort {{ ticket | upper }}.").await;
    prompt.move_to("v1", "ACTIVE").await.json_of(200);
    let refusal = app.admin.get(&format!("{PROMPTS}/triage")).await.json_of(422);
    assert_eq!(refusal["error"], "RENDERS_DIFFERENTLY");
    assert_mentions(text(&refusal["message"]), &["triage v1", "SYSTEM", "filter"]);
}
