//! Service accounts, who counts as a second person, and the log of all such changes.

use domain::access::{NewToken, Role, TokenScope};
use serde_json::{Value, json};
use server::testing::{Client, TestApp};

use crate::support::*;

async fn service_token(app: &TestApp, by: &Client, scope: &str) -> Client {
    let issued = by.post("/api/v1/users/production/tokens", json!({ "scope": scope })).await;
    app.anonymous.with_token(text(&issued.json_of(201)["token"]))
}

async fn with_service() -> (TestApp, Prompt, Client) {
    let app = TestApp::start().await;
    let (triage, leaver) =
        (Prompt::live(&app, "triage").await, app.add_user("leaver", Role::Admin).await);
    let new = json!({ "name": "production", "role": "releaser", "service": true });
    leaver.post("/api/v1/users", new).await.json_of(201);
    (app, triage, leaver)
}

/// Has the client ask for a move that the policy gives to two people.
async fn ask(triage: &Prompt, by: &Client) -> String {
    triage.add("v2").await;
    triage.qualify("v2").await;
    let policy = json!({ "policy": { "min-cases": 2, "second-approver": true } });
    triage.push_suite(policy).await.json_of(200);
    let receipt = triage.by(by).canary("v2", 10).await.json_of(202);
    format!("{RELEASES}/approvals/{}/approve", text(&receipt["executionKey"]))
}

async fn refusals(by: &Client, approve: &str) -> Value {
    by.post(approve, json!({})).await.json["refusals"].clone()
}

#[tokio::test]
async fn a_services_token_outlasts_the_admin_who_made_it() {
    let (app, triage, leaver) = with_service().await;
    let application = service_token(&app, &leaver, "runtime").await;
    app.admin.post("/api/v1/users/leaver/remove", json!({})).await.json_of(200);
    assert_eq!(triage.by(&application).serves(json!({})).await, "v1");

    let from = [127, 0, 0, 1].into();
    assert_eq!(
        app.node.logins.check_login("production", "", from).await.unwrap_err().code,
        "WRONG_LOGIN"
    );
    let reset = json!({ "password": server::testing::PASSWORD });
    for (route, body) in [("password", reset), ("role", json!({ "role": "admin" }))] {
        let reply = app.admin.post(&format!("/api/v1/users/production/{route}"), body).await;
        assert_problem(reply, 422, "ACCOUNT_CANNOT_CHANGE", &[]);
    }
}

#[tokio::test]
async fn nobody_makes_a_token_for_another_person_and_no_service_its_own() {
    let (app, _, leaver) = with_service().await;
    let grant = json!({ "scope": "admin" });
    assert_eq!(leaver.post("/api/v1/users/admin/tokens", grant.clone()).await.status, 403);
    let service = service_token(&app, &leaver, "admin").await;
    assert_eq!(service.post("/api/v1/tokens", grant).await.status, 403);
}

#[tokio::test]
async fn whoever_made_a_services_token_is_never_its_second_person() {
    let (app, triage, leaver) = with_service().await;
    let service = service_token(&app, &leaver, "admin").await;
    app.advance(std::time::Duration::from_hours(24 * 30));
    let approve = ask(&triage, &service).await;
    assert_eq!(refusals(&leaver, &approve).await, json!(["APPROVER_NOT_INDEPENDENT"]));
    assert_eq!(refusals(&app.admin, &approve).await, json!([]));
}

#[tokio::test]
async fn a_service_approves_nothing() {
    let (app, triage, _) = with_service().await;
    let service = app.token("production", NewToken::unrestricted(TokenScope::Admin)).await;
    let approve = ask(&triage, &app.admin).await;
    assert_eq!(refusals(&service, &approve).await, json!(["APPROVER_NOT_INDEPENDENT"]));
}

#[tokio::test]
async fn every_change_of_a_user_a_grant_a_token_or_a_key_is_in_the_signed_log() {
    let (app, _, leaver) = with_service().await;
    service_token(&app, &leaver, "runtime").await;
    let changes = [
        (
            "users/production/grants",
            json!({ "grants": [{ "keyPrefixes": ["help/"], "readText": true }] }),
        ),
        ("users/production/role", json!({ "role": "editor" })),
        ("keys/rotate", json!({})),
    ];
    for (route, body) in changes {
        app.admin.post(&format!("/api/v1/{route}"), body).await.json_of(200);
    }
    // As the command line does it, with no key.
    let database = server::store::Database::open(&app.database.url).await.unwrap();
    let accounts = server::features::access::Accounts::new(database, app.node.clock.clone());
    accounts
        .create_token(&"leaver".parse().unwrap(), NewToken::unrestricted(TokenScope::Publish), None)
        .await
        .unwrap();

    let log = app.admin.get("/api/v1/audit").await.json_of(200);
    assert_fields(
        &items(&log["changes"])[..7].into(),
        json!([
            { "change": "TOKEN_CREATED", "user": "leaver", "actor": null, "late": true },
            { "kind": "key", "generation": 2, "actor": "admin" },
            { "change": "TOKEN_REVOKED", "user": "production", "actor": "admin", "late": false },
            { "change": "MADE_EDITOR" },
            { "change": "GRANTS_CHANGED", "detail": "releaser of help/*, with users' text" },
            { "change": "TOKEN_CREATED", "user": "production", "actor": "leaver" },
            { "change": "CREATED", "detail": "releaser of all prompts" },
        ]),
    );
    assert_eq!(app.admin.get("/api/v1/evidence/status").await.json_of(200)["headVerifies"], true);
}
