use domain::Digest;
use domain::access::{NewToken, Role, TokenScope};
use serde_json::json;
use server::testing::{PASSWORD, TestApp, eventually};

use crate::support::*;

#[tokio::test]
async fn a_token_is_shown_once_and_stored_only_as_a_hash() {
    let app = TestApp::start().await;
    let issued = app.admin.post("/api/v1/tokens", json!({ "scope": "admin" })).await.json_of(201);
    let secret = text(&issued["token"]);

    let listed = app.anonymous.with_token(secret).get("/api/v1/tokens").await;
    assert_mentions(&listed.text, &[text(&issued["id"])]);
    let rows = app.database.texts("SELECT id || secret_hash || body FROM tokens").await.concat();
    assert_mentions(&rows, &[&Digest::of(secret).to_string()]);
    for shown in [listed.text, rows] {
        assert!(!shown.contains(secret.strip_prefix("pgt_").unwrap()), "{shown}");
    }
}

#[tokio::test]
async fn a_password_is_stored_only_as_a_salted_argon2id_hash() {
    let app = TestApp::start().await;
    app.add_user("kim", Role::Auditor).await;

    let hashes = app.database.texts("SELECT password_hash FROM users").await;
    assert!(hashes.iter().all(|hash| hash.starts_with("$argon2id$")), "{hashes:?}");
    assert_ne!(hashes[0], hashes[1], "both have the same password");
    let user = |name: &str, role: &str| {
        let at = "2026-01-01T00:00:00.000000Z";
        json!({
            "name": name, "kind": "PASSWORD", "role": role, "grants": [], "status": "ACTIVE",
            "createdBy": null, "createdAt": at, "lastLoginAt": null,
        })
    };
    assert_eq!(
        app.admin.get("/api/v1/users").await.json_of(200),
        json!({ "users": [user("admin", "ADMIN"), user("kim", "AUDITOR")] })
    );
}

#[tokio::test]
async fn a_revoked_token_fails_at_once_here_and_soon_on_the_other_node() {
    let app = TestApp::start().await;
    let issued = app.admin.post("/api/v1/tokens", json!({ "scope": "admin" })).await.json_of(201);
    let second = app.another_node("").await;
    let here = app.anonymous.with_token(text(&issued["token"]));
    let there = here.at(&second.url);
    there.get("/api/v1/prompts").await.json_of(200);

    let revoke =
        async |id: &str| app.admin.post(&format!("/api/v1/tokens/{id}/revoke"), json!({})).await;
    let revoked = revoke(text(&issued["id"])).await.json_of(200);

    assert_eq!(revoked["revokedAt"], "2026-01-01T00:00:00.000000Z");
    assert_problem(here.get("/api/v1/prompts").await, 401, "UNAUTHENTICATED", &["revoked"]);
    let is_refused = async || (there.get("/api/v1/prompts").await.status == 401).then_some(());
    eventually("the revocation to reach the other node", is_refused).await;
    assert_problem(revoke("none").await, 404, "UNKNOWN_TOKEN", &[]);
}

#[tokio::test]
async fn a_token_that_was_made_in_the_database_reaches_a_running_node() {
    let app = TestApp::start().await;
    let grant = NewToken::unrestricted(TokenScope::Admin);
    let issued =
        app.node.accounts.create_token(&"admin".parse().unwrap(), grant, None).await.unwrap();

    let client = app.anonymous.with_token(&issued.secret);
    let is_admitted = async || (client.get("/api/v1/prompts").await.status == 200).then_some(());
    eventually("the token to be known", is_admitted).await;
}

#[tokio::test]
async fn a_bad_account_or_token_is_refused_without_repeating_the_password() {
    let app = TestApp::start().await;
    let add = async |name: &str, password: &str| {
        let user = json!({ "name": name, "role": "admin", "password": password });
        let reply = app.admin.post("/api/v1/users", user).await;
        assert!(!reply.text.contains(password), "{}", reply.text);
        reply
    };

    assert_problem(add("ADMIN", PASSWORD).await, 409, "USER_EXISTS", &["admin"]);
    assert_problem(add("kim", "hunter2").await, 400, "INVALID_INPUT", &["password", "15"]);
    for (grant, named) in [
        (json!({ "scope": "admin", "user": "kim" }), "user"),
        (json!({ "scope": "publish", "promptKeys": ["triage"] }), "runtime"),
    ] {
        assert_problem(
            app.admin.post("/api/v1/tokens", grant).await,
            400,
            "INVALID_INPUT",
            &[named],
        );
    }
}
