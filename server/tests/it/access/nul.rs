//! Postgres refuses a NUL in text and SQLite does not. A caller must not notice the difference.

use std::net::Ipv4Addr;

use serde_json::json;
use server::testing::{TestApp, freeze};

use crate::support::*;

const TEXT: &str = "a\0b";

#[tokio::test]
async fn free_text_keeps_a_nul() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let mut bundle = freeze("triage", "v2", &prompt_file("", TEXT, ECHO));
    bundle.manifest.change_summary = TEXT.to_owned();
    triage.push(&[bundle]).await.json_of(200);
    let with_nul = json!({ "variables": { "ticket": TEXT }, "expect": { "equals": TEXT } });
    triage.push_suite(json!({ "cases": [case(1), with_nul] })).await.json_of(200);
    triage.qualify("v2").await;

    let canary = json!({ "rationale": TEXT, "canaryTenants": [TEXT] });
    triage.transition("v2", "CANARY", canary).await.json_of(200);
    let answer = triage.render(json!({ "event": { "tenantId": TEXT } })).await.json_of(200);
    assert_eq!(answer["messages"][0]["content"], TEXT);
    triage.rollback(json!({ "reason": TEXT })).await.json_of(200);

    assert_eq!(column(&triage.history().await, "reason")[..2], [TEXT, TEXT]);
}

#[tokio::test]
async fn a_name_or_an_id_with_a_nul_is_bad_input() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;

    for reply in [
        app.admin.get("/api/v1/prompts/a%00b").await,
        app.admin.get("/api/v1/evaluations/a%00b").await,
        app.admin.post("/api/v1/tokens/a%00b/revoke", json!({})).await,
        app.admin.post(&format!("{RELEASES}/rollback/a%00b/approve"), json!({})).await,
        triage.report("/history", "promptVersion=a%00b").await,
        triage.within(TEXT).move_to("v1", "SHADOW").await,
        triage.rollback(json!({ "toVersion": TEXT })).await,
    ] {
        assert_problem(reply, 400, "INVALID_INPUT", &[]);
    }
}

#[tokio::test]
async fn a_password_does_not_end_at_a_nul() {
    let app = TestApp::start().await;
    let (whole, head) = ("a long enough password\0and more", "a long enough password");
    let user = json!({ "name": "kim", "role": "admin", "password": whole });
    app.admin.post("/api/v1/users", user).await.json_of(201);
    let log_in = async |name: &str, password: &str| {
        let login = app.node.logins.check_login(name, password, Ipv4Addr::LOCALHOST.into());
        login.await.err().map(|error| error.code)
    };

    assert_eq!(log_in("kim", whole).await, None);
    assert_eq!(log_in("kim", head).await, Some("WRONG_LOGIN"));
    assert_eq!(log_in("kim\0", whole).await, Some("WRONG_LOGIN"));
}
