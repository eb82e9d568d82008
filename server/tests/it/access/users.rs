use std::net::Ipv4Addr;
use std::time::Duration;

use domain::access::{AccountEdit, NewToken, Role, TokenScope, UserStatus};
use futures::future::join_all;
use serde_json::{Value, json};
use server::testing::{Client, PASSWORD, Reply, TestApp, eventually};

use crate::support::*;

const NEW_PASSWORD: &str = "quite another set of words";

async fn act(by: &Client, name: &str, action: &str) -> Reply {
    by.post(&format!("/api/v1/users/{name}/{action}"), json!({})).await
}

async fn set_role(by: &Client, name: &str, role: &str) -> Reply {
    by.post(&format!("/api/v1/users/{name}/role"), json!({ "role": role })).await
}

async fn reset(by: &Client, name: &str) -> Reply {
    by.post(&format!("/api/v1/users/{name}/password"), json!({ "password": NEW_PASSWORD })).await
}

async fn change(by: &Client, current: &str) -> Reply {
    let change = json!({ "currentPassword": current, "newPassword": NEW_PASSWORD });
    by.post("/api/v1/account/password", change).await
}

/// `OK`, or the code of the refusal.
async fn log_in(app: &TestApp, name: &str, password: &str) -> &'static str {
    let login = app.node.logins.check_login(name, password, Ipv4Addr::LOCALHOST.into());
    login.await.map_or_else(|error| error.code, |_| "OK")
}

async fn admins(app: &TestApp) -> usize {
    app.node.accounts.users().await.unwrap().iter().filter(|user| user.administers()).count()
}

#[tokio::test]
async fn the_last_admin_stays_and_a_disabled_admin_is_no_replacement() {
    let app = TestApp::start().await;
    app.add_user("kim", Role::Admin).await;
    app.add_user("lee", Role::Auditor).await;
    act(&app.admin, "kim", "disable").await.json_of(200);

    for reply in [
        act(&app.admin, "admin", "disable").await,
        act(&app.admin, "admin", "remove").await,
        set_role(&app.admin, "admin", "AUDITOR").await,
    ] {
        assert_problem(reply, 409, "LAST_ADMIN", &["admin is the last admin"]);
    }
    assert_eq!(app.admin.get("/api/v1/account").await.json_of(200)["isLastAdmin"], true);

    set_role(&app.admin, "lee", "ADMIN").await.json_of(200);
    assert_eq!(set_role(&app.admin, "admin", "AUDITOR").await.json_of(200)["role"], "AUDITOR");
    assert_eq!(act(&app.admin, "kim", "enable").await.status, 403);
}

#[tokio::test]
async fn of_admins_who_all_leave_at_once_on_two_nodes_one_stays() {
    let app = TestApp::start().await;
    let nodes = [&app, &app.another_node("").await];
    let names = ["admin", "a", "b", "c", "d", "e"];
    for name in &names[1..] {
        app.add_user(name, Role::Admin).await;
    }
    let edits = [
        AccountEdit::Role(Role::Auditor),
        AccountEdit::Status(UserStatus::Disabled),
        AccountEdit::Status(UserStatus::Removed),
    ];
    let leave = async |(index, name): (usize, &str)| {
        let (node, name) = (nodes[index % 2], name.parse().unwrap());
        node.node
            .logins
            .edit_user(&name, &name, edits[index % 3].clone(), Default::default())
            .await
            .err()
            .map(|error| error.code)
    };
    let refusals = join_all(names.into_iter().enumerate().map(leave)).await;

    assert_eq!(refusals.into_iter().flatten().collect::<Vec<_>>(), ["LAST_ADMIN"]);
    assert_eq!(admins(&app).await, 1);
}

#[tokio::test]
async fn of_two_admins_who_disable_each_other_one_is_too_late() {
    let app = TestApp::start().await;
    app.add_user("kim", Role::Admin).await;
    app.add_user("lee", Role::Admin).await;
    let disable = async |(by, name): (&str, &str)| {
        let (by, name) = (by.parse().unwrap(), name.parse().unwrap());
        let edited = app
            .node
            .logins
            .edit_user(&by, &name, AccountEdit::Status(UserStatus::Disabled), Default::default())
            .await;
        edited.err().map(|error| error.code)
    };
    let refusals = join_all([("kim", "lee"), ("lee", "kim")].map(disable)).await;

    assert_eq!(refusals.into_iter().flatten().collect::<Vec<_>>(), ["FORBIDDEN"]);
    assert_eq!(admins(&app).await, 2);
}

#[tokio::test]
async fn disabling_ends_tokens_on_every_node_and_enabling_brings_none_back() {
    let app = TestApp::start().await;
    let kim = app.add_user("kim", Role::Admin).await;
    let runtime = app.token("kim", NewToken::unrestricted(TokenScope::Runtime)).await;
    let second = app.another_node("").await;
    let (kim_there, runtime_there) = (kim.at(&second.url), runtime.at(&second.url));
    kim_there.get("/api/v1/users").await.json_of(200);
    runtime_there.get("/v1/models").await.json_of(200);

    // In the database alone, so that no node has been told.
    let name = "kim".parse().unwrap();
    app.node
        .accounts
        .edit_user(&name, AccountEdit::Status(UserStatus::Disabled), None, Default::default())
        .await
        .unwrap();

    assert_eq!(kim_there.get("/api/v1/users").await.status, 401);
    let is_refused = async || (runtime.get("/v1/models").await.status == 401).then_some(());
    eventually("the gateway to refuse the token", is_refused).await;
    assert_eq!(log_in(&app, "kim", PASSWORD).await, "WRONG_LOGIN");
    let grant = NewToken::unrestricted(TokenScope::Admin);
    let refused = app.node.accounts.create_token(&name, grant, None).await.err().unwrap();
    assert_eq!(refused.code, "USER_DISABLED");

    act(&app.admin, "kim", "enable").await.json_of(200);
    assert_eq!(log_in(&app, "kim", PASSWORD).await, "OK");
    assert_eq!(kim.get("/api/v1/users").await.status, 401);
    assert_eq!(runtime_there.get("/v1/models").await.status, 401);
}

#[tokio::test]
async fn a_new_auditor_keeps_only_the_tokens_that_read() {
    let app = TestApp::start().await;
    let kim = app.add_user("kim", Role::Admin).await;
    let runtime = app.token("kim", NewToken::unrestricted(TokenScope::Runtime)).await;

    set_role(&app.admin, "kim", "auditor").await.json_of(200);

    assert_eq!(runtime.get("/v1/models").await.status, 401);
    assert_eq!(act(&kim, "admin", "disable").await.status, 403);
    assert_fields(
        &kim.get("/api/v1/account").await.json_of(200),
        json!({
            "tokens": [{ "scope": "admin" }],
            "events": [{ "kind": "MADE_AUDITOR", "actor": "admin" }, { "kind": "CREATED", "actor": null }],
        }),
    );
}

#[tokio::test]
async fn a_removed_account_is_gone_for_good_and_its_name_stays_taken() {
    let app = TestApp::start().await;
    let kim = app.add_user("kim", Role::Admin).await;
    act(&app.admin, "kim", "remove").await.json_of(200);

    assert_eq!(kim.get("/api/v1/users").await.status, 401);
    assert_eq!(log_in(&app, "kim", PASSWORD).await, "WRONG_LOGIN");
    assert_eq!(column(&app.admin.get("/api/v1/users").await.json["users"], "name"), ["admin"]);
    assert_eq!(
        app.database.texts("SELECT password_hash FROM users WHERE name = 'kim'").await,
        [""]
    );
    assert_problem(act(&app.admin, "kim", "enable").await, 404, "UNKNOWN_USER", &["kim"]);
    let again = json!({ "name": "kim", "role": "ADMIN", "password": PASSWORD });
    assert_problem(app.admin.post("/api/v1/users", again).await, 409, "USER_EXISTS", &["removed"]);
}

#[tokio::test]
async fn a_reset_lets_a_locked_out_user_straight_in_and_is_not_for_oneself() {
    let app = TestApp::start().await;
    let kim = app.add_user("kim", Role::Auditor).await;
    for _ in 0..5 {
        assert_problem(change(&kim, "a guess").await, 422, "WRONG_PASSWORD", &[]);
    }
    assert_problem(change(&kim, PASSWORD).await, 429, "LOGIN_THROTTLED", &[]);
    assert_eq!(log_in(&app, "kim", PASSWORD).await, "LOGIN_THROTTLED");

    reset(&app.admin, "kim").await.json_of(200);

    assert_eq!(log_in(&app, "kim", PASSWORD).await, "WRONG_LOGIN");
    assert_eq!(log_in(&app, "kim", NEW_PASSWORD).await, "OK");
    assert_problem(reset(&app.admin, "ADMIN").await, 422, "OWN_PASSWORD", &["current"]);
}

#[tokio::test]
async fn whoever_changed_an_account_cannot_have_it_as_their_second_person() {
    let app = TestApp::start().await;
    let promoted = app.add_user("promoted", Role::Auditor).await;
    let was_reset = app.add_user("reset", Role::Admin).await;
    let untouched = app.add_user("untouched", Role::Admin).await;
    app.add_user("enabled", Role::Admin).await;
    act(&app.admin, "enabled", "disable").await.json_of(200);
    app.advance(Duration::from_hours(48));

    set_role(&app.admin, "promoted", "ADMIN").await.json_of(200);
    act(&app.admin, "enabled", "enable").await.json_of(200);
    let enabled = app.token("enabled", NewToken::unrestricted(TokenScope::Admin)).await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    let stop = triage.rollback(json!({ "emergency": true, "reason": "Leaks" })).await.json_of(200);
    reset(&app.admin, "reset").await.json_of(200);
    // Choosing a new password does not wash the reset away.
    change(&was_reset, NEW_PASSWORD).await.json_of(200);
    // Neither of these is a change by someone else.
    set_role(&app.admin, "untouched", "ADMIN").await.json_of(200);
    change(&untouched, PASSWORD).await.json_of(200);

    let path = format!("{RELEASES}/rollback/{}/approve", text(&stop["executionKey"]));
    let approve =
        async |by: &Client, status| -> Value { by.post(&path, json!({})).await.json_of(status) };
    for tied in [promoted, was_reset, enabled] {
        assert_eq!(approve(&tied, 422).await["refusals"], json!(["APPROVER_NOT_INDEPENDENT"]));
    }
    assert_eq!(approve(&untouched, 200).await["status"], "APPROVED");
}
