use std::time::Duration;

use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::TestApp;

use crate::support::*;

async fn listed(node: &TestApp, name: &str) -> Value {
    let tokens = node.admin.get("/api/v1/tokens").await.json_of(200);
    items(&tokens["tokens"]).iter().find(|token| token["name"] == name).unwrap().clone()
}

#[tokio::test]
async fn a_token_ends_at_its_expiry_with_no_change_to_the_database() {
    let app = TestApp::start().await;
    let grant = json!({ "name": "shop", "scope": "runtime", "expiresAt": "2026-01-02T00:00:00Z" });
    let issued = app.admin.post("/api/v1/tokens", grant.clone()).await.json_of(201);
    let shop = app.anonymous.with_token(text(&issued["token"]));

    app.advance(Duration::from_mins(24 * 60 - 1));
    shop.get("/v1/models").await.json_of(200);
    app.advance(Duration::from_mins(1));
    let refused = shop.get("/v1/models").await;

    assert!(refused.status == 401 && refused.text.contains("expired"), "{refused:?}");
    assert_fields(
        &listed(&app, "shop").await,
        json!({ "status": "EXPIRED", "lastUsedAt": "2026-01-01T23:59:00.000000Z" }),
    );
    assert_problem(
        app.admin.post("/api/v1/tokens", grant).await,
        400,
        "INVALID_INPUT",
        &["future"],
    );
}

#[tokio::test]
async fn the_last_use_is_the_latest_of_all_nodes_and_waits_in_memory_for_the_database() {
    let app = TestApp::start().await;
    let name = Some("shop".to_owned());
    let shop =
        app.token("admin", NewToken { name, ..NewToken::unrestricted(TokenScope::Runtime) }).await;
    let second = app.another_node("").await;
    assert_eq!(listed(&app, "shop").await["lastUsedAt"], Value::Null);

    // A request that read or wrote the table would now fail, and so does a save.
    app.database.execute("ALTER TABLE tokens RENAME TO away").await;
    shop.get("/v1/models").await.json_of(200);
    app.advance(Duration::from_mins(5));
    shop.at(&second.url).get("/v1/models").await.json_of(200);
    assert!(second.node.accounts.tokens().await.is_err());
    app.database.execute("ALTER TABLE away RENAME TO tokens").await;

    // The later use is saved first, as its node stops.
    second.node.stop().await;
    assert_eq!(listed(&app, "shop").await["lastUsedAt"], "2026-01-01T00:05:00.000000Z");
}
