use std::time::Duration;

use domain::access::{NewToken, Role, TokenScope};
use serde_json::{Value, json};
use server::testing::{Client, PASSWORD, Reply, TestApp};

use crate::support::*;

/// Releases a version, stops it in an emergency, and returns the execution key.
async fn emergency_stop(prompt: &Prompt, version: &str) -> String {
    prompt.release(version).await;
    let stop = prompt.rollback(json!({ "emergency": true, "reason": "Leaks" })).await.json_of(200);
    assert_eq!(stop["status"], "AWAITING_APPROVAL");
    text(&stop["executionKey"]).to_owned()
}

async fn approve(by: &Client, stop: &str) -> Reply {
    let path = format!("/contexa/admin/api/prompt-quality/releases/rollback/{stop}/approve");
    Reply::to(by.request(axum::http::Method::POST, &path)).await
}

async fn reject(by: &Client, stop: &str, reason: &str) -> Reply {
    by.post(&format!("{RELEASES}/rollback/{stop}/reject"), json!({ "reason": reason })).await
}

#[track_caller]
fn refusal(reply: Reply) -> Value {
    let mut result = reply.json_of(422);
    assert_eq!(result["status"], "REFUSED");
    result["refusals"][0].take()
}

#[tokio::test]
async fn an_emergency_stop_acts_at_once_and_a_second_admin_approves_it_once() {
    let app = TestApp::start().await;
    let (triage, kim) =
        (Prompt::live(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    let stop = emergency_stop(&triage, "v2").await;
    assert_eq!(triage.serves(json!({})).await, "v1");
    let other = emergency_stop(&triage, "v3").await;

    app.advance(Duration::from_mins(5));
    assert_fields(
        &approve(&kim, &stop).await.json_of(200),
        json!({ "executionKey": stop, "status": "APPROVED", "conditions": null, "refusals": [] }),
    );

    assert_eq!(refusal(approve(&kim, &stop).await), "NOT_AWAITING_APPROVAL");
    assert_eq!(refusal(approve(&kim, "RBX-none").await), "EXECUTION_NOT_FOUND");
    let queue = triage.report("/approvals", "").await.json_of(200);
    assert_eq!(column(&queue["approvals"], "executionKey"), [other]);
    assert_fields(
        &triage.report("/gate", "promptVersion=v2").await.json["rollbacks"][1],
        json!({ "approvedBy": "kim", "approvedAt": "2026-01-01T00:05:00.000000Z" }),
    );
}

#[tokio::test]
async fn nobody_reviews_their_own_stop_even_with_another_token() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let stop = emergency_stop(&triage, "v2").await;
    let same_person = app.token("admin", NewToken::unrestricted(TokenScope::Admin)).await;

    assert_eq!(refusal(approve(&same_person, &stop).await), "APPROVER_IS_ACTOR");
    assert_eq!(refusal(reject(&same_person, &stop, "Oops").await), "APPROVER_IS_ACTOR");
    assert_fields(
        &triage.history().await[1],
        json!({ "action": "APPROVE", "applied": false, "reference": stop }),
    );
}

#[tokio::test]
async fn a_rejection_needs_a_reason_and_moves_no_traffic() {
    let app = TestApp::start().await;
    let (triage, kim) =
        (Prompt::live(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    let stop = emergency_stop(&triage, "v2").await;

    assert_problem(reject(&kim, &stop, " ").await, 400, "INVALID_INPUT", &["reason"]);
    assert_eq!(reject(&kim, &stop, "A false alarm").await.json_of(200)["status"], "REJECTED");

    assert_eq!(triage.serves(json!({})).await, "v1");
    assert_fields(
        &triage.history().await[0],
        json!({ "action": "REJECT", "actor": "kim", "reason": "A false alarm", "applied": true }),
    );
}

#[tokio::test]
async fn an_account_that_the_actor_made_since_the_day_before_is_no_second_person() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let made_by_the_actor = async |name: &str| {
        let user = json!({ "name": name, "role": "ADMIN", "password": PASSWORD });
        assert_eq!(app.admin.post("/api/v1/users", user).await.json_of(201)["createdBy"], "admin");
        app.token(name, NewToken::unrestricted(TokenScope::Admin)).await
    };
    let colleague = made_by_the_actor("colleague").await;
    app.advance(Duration::from_hours(2));
    let just_before = made_by_the_actor("before").await;
    app.advance(Duration::from_hours(23));
    let stop = emergency_stop(&triage, "v2").await;
    app.advance(Duration::from_hours(1));
    let afterwards = made_by_the_actor("after").await;
    app.advance(Duration::from_hours(72));

    for puppet in [just_before, afterwards] {
        assert_eq!(refusal(approve(&puppet, &stop).await), "APPROVER_NOT_INDEPENDENT");
    }
    assert_eq!(approve(&colleague, &stop).await.json_of(200)["status"], "APPROVED");
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_reviewers_who_race_on_two_nodes_give_one_verdict() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let (kim, lee) =
        (app.add_user("kim", Role::Admin).await, app.add_user("lee", Role::Admin).await);
    let second = app.another_node("").await;
    let lee = lee.at(&second.url);

    for version in ["v2", "v3", "v4", "v5", "v6"] {
        let stop = emergency_stop(&triage, version).await;
        let (yes, no) = tokio::join!(approve(&kim, &stop), reject(&lee, &stop, "No"));

        let (winner, loser) = if yes.status == 200 { (yes, no) } else { (no, yes) };
        assert_eq!(refusal(loser), "NOT_AWAITING_APPROVAL");
        let stored = triage.report("/gate", "promptVersion=v1").await.json["rollbacks"][0].take();
        assert_eq!(stored["status"], winner.json_of(200)["status"]);
        assert_ne!(stored["approvedBy"].is_null(), stored["rejectedBy"].is_null());
    }
}

#[tokio::test]
async fn an_account_made_by_an_account_that_the_actor_made_is_not_independent() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    let stop = triage.rollback(json!({ "emergency": true })).await.json_of(200);
    let mut maker = app.admin.clone();
    for name in ["first", "second"] {
        let user = json!({ "name": name, "role": "admin", "password": server::testing::PASSWORD });
        maker.post("/api/v1/users", user).await.json_of(201);
        maker = app
            .token(name, domain::access::NewToken::unrestricted(domain::access::TokenScope::Admin))
            .await;
    }
    let path = format!("{RELEASES}/rollback/{}/approve", text(&stop["executionKey"]));
    assert_eq!(
        maker.post(&path, json!({})).await.json_of(422)["refusals"],
        json!(["APPROVER_NOT_INDEPENDENT"])
    );
}
