use std::time::Duration;

use domain::access::{NewToken, Role, TokenScope};
use serde_json::{Value, json};
use server::testing::{Client, PASSWORD, Reply, TestApp};

use crate::support::*;

async fn push_policy(prompt: &Prompt, rules: Value) -> Value {
    let policy = merged(json!({ "min-cases": 2 }), rules);
    prompt.push_suite(json!({ "policy": policy })).await.json_of(200)["suites"][0]["policy"].take()
}

/// `v1` is live, `v2` a sound canary, and the policy asks for two people.
async fn ready(app: &TestApp, key: &str) -> Prompt {
    let prompt = Prompt::live(app, key).await;
    prompt.add("v2").await;
    prompt.qualify("v2").await;
    prompt.canary("v2", 10).await.json_of(200);
    assert_eq!(push_policy(&prompt, json!({ "second-approver": true })).await, "UPDATED");
    prompt
}

async fn decide(by: &Client, asked: &Value, verdict: &str) -> Reply {
    let path = format!("{RELEASES}/approvals/{}/{verdict}", text(&asked["executionKey"]));
    by.post(&path, json!({ "reason": "Read it" })).await
}

async fn queue(app: &TestApp) -> Value {
    app.admin.get(&format!("{RELEASES}/approvals")).await.json_of(200)["approvals"].take()
}

#[tokio::test]
async fn a_promotion_is_accepted_waits_and_serves_as_soon_as_it_is_approved() {
    let app = TestApp::start().await;
    let (triage, kim) = (ready(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    let asked = triage.move_to("v2", "ACTIVE").await.json_of(202);
    assert_fields(&asked, json!({ "applied": false, "gateState": "AWAITING_APPROVAL" }));
    assert_fields(&queue(&app).await, json!([{ "kind": "PROMOTION", "actor": "admin" }]));
    let own = decide(&app.admin, &asked, "approve").await.json_of(422);
    assert_eq!(own["refusals"], json!(["APPROVER_IS_ACTOR"]));
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "CANARY" }));

    let approved = decide(&kim, &asked, "approve").await.json_of(200);
    assert_fields(&approved, json!({ "status": "APPROVED", "receipt": { "applied": true } }));
    assert_eq!(triage.render(json!({})).await.json_of(200)["promptVersion"], "v2");
    assert_eq!(queue(&app).await, json!([]));
    assert_fields(
        &triage.report("/live", "").await.json_of(200)["active"]["decision"],
        json!({ "actor": "admin", "approvedBy": "kim", "reference": asked["executionKey"] }),
    );
}

#[tokio::test]
async fn one_admin_cannot_push_the_rule_away() {
    let app = TestApp::start().await;
    let (triage, kim) = (ready(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    assert_eq!(push_policy(&triage, json!({})).await, "PENDING");
    assert_eq!(push_policy(&triage, json!({})).await, "PENDING");
    let waiting = queue(&app).await;
    let changes = ["second-approver: true → false", "emergency-waivers: false → true"];
    let change = json!({ "kind": "POLICY_CHANGE", "changes": changes });
    assert_fields(&waiting, json!([change]));
    decide(&app.admin, &waiting[0], "approve").await.json_of(422);
    triage.move_to("v2", "ACTIVE").await.json_of(202);

    decide(&kim, &waiting[0], "approve").await.json_of(200);
    assert_fields(
        &triage.history().await[0],
        json!({ "action": "CHANGE_POLICY", "approvedBy": "kim" }),
    );
    triage.move_to("v2", "ACTIVE").await.json_of(200);
    assert_eq!(queue(&app).await, json!([]));
}

#[tokio::test]
async fn a_policy_that_came_before_any_bundle_can_be_changed_too() {
    let app = TestApp::start().await;
    let (early, kim) = (Prompt::new(&app, "early"), app.add_user("kim", Role::Admin).await);
    assert_eq!(push_policy(&early, json!({ "second-approver": true })).await, "UPDATED");
    assert_eq!(push_policy(&early, json!({})).await, "PENDING");
    decide(&kim, &queue(&app).await[0], "approve").await.json_of(200);
    assert_eq!(push_policy(&early, json!({})).await, "UNCHANGED");
}

#[tokio::test]
async fn new_accounts_of_one_admin_make_no_pair_with_that_admin_or_each_other() {
    let app = TestApp::start().await;
    let triage = ready(&app, "triage").await;
    let made = async |name: &str| {
        let user = json!({ "name": name, "role": "ADMIN", "password": PASSWORD });
        app.admin.post("/api/v1/users", user).await.json_of(201);
        app.token(name, NewToken::unrestricted(TokenScope::Admin)).await
    };
    let (first, second) = (made("first").await, made("second").await);
    for (author, reviewer) in [(&app.admin, &first), (&first, &app.admin), (&first, &second)] {
        let asked = triage.by(author).move_to("v2", "ACTIVE").await.json_of(202);
        let refused = decide(reviewer, &asked, "approve").await.json_of(422);
        assert_eq!(refused["refusals"], json!(["APPROVER_NOT_INDEPENDENT"]));
        assert_eq!(decide(author, &asked, "reject").await.json_of(200)["status"], "WITHDRAWN");
    }
}

#[tokio::test]
async fn an_emergency_waiver_needs_a_reason_queues_beside_a_stop_and_stays_marked() {
    let app = TestApp::start().await;
    let (triage, kim) =
        (Prompt::live(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    let hash = triage.add("v2").await;
    triage.move_to("v2", "SHADOW").await.json_of(200);
    let mut fields = json!({ "emergency": true, "rationale": " " });
    let blank = triage.transition("v2", "CANARY", fields.clone()).await;
    assert_problem(blank, 400, "INVALID_INPUT", &["reason"]);
    fields["rationale"] = "Refunds fail".into();
    let made = triage.transition("v2", "CANARY", fields).await.json_of(200);
    assert_eq!(made["gateState"], "WAIVED");
    assert_eq!(triage.serves(json!({})).await, "v2");

    app.advance(Duration::from_mins(1));
    triage.rollback(json!({ "emergency": true })).await.json_of(200);
    assert_eq!(column(&queue(&app).await, "kind"), ["EMERGENCY_WAIVER", "EMERGENCY_STOP"]);
    decide(&kim, &made, "approve").await.json_of(200);
    assert_eq!(triage.serves(json!({})).await, "v1");
    let restarted = app.another_node("").await;
    assert_fields(
        &triage.on(&restarted).report("/bundles", "").await.json_of(200)["bundles"],
        json!([
            { "waivers": [{ "bundleHash": hash, "reason": "Refunds fail", "reviewedBy": "kim" }] },
            { "waivers": [] },
        ]),
    );
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn an_approval_that_races_the_canarys_stop_never_promotes_what_was_stopped() {
    let app = TestApp::start().await;
    let second = app.another_node("").await;
    let kim = app.add_user("kim", Role::Admin).await.at(&second.url);
    for key in ["a", "b", "c", "d"] {
        let prompt = ready(&app, key).await;
        let asked = prompt.move_to("v2", "ACTIVE").await.json_of(202);
        let (approval, stop) =
            tokio::join!(decide(&kim, &asked, "approve"), prompt.move_to("v2", "DEPRECATED"));
        let (statuses, state) =
            ((approval.status, stop.status), prompt.states().await["v2"].take());
        assert_eq!(statuses, if state == "ACTIVE" { (200, 422) } else { (422, 200) });
    }
    assert_eq!(queue(&app).await, json!([]));
}

#[tokio::test]
async fn a_policy_change_that_its_author_takes_back_leaves_the_queue() {
    let app = TestApp::start().await;
    let (triage, kim) = (ready(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    let present = json!({ "second-approver": true });
    assert_eq!(push_policy(&triage, json!({})).await, "PENDING");
    push_policy(&triage.by(&kim), present.clone()).await;
    assert_eq!(items(&queue(&app).await).len(), 1);
    assert_eq!(push_policy(&triage, present).await, "UNCHANGED");
    assert_eq!(queue(&app).await, json!([]));
}

#[tokio::test]
async fn a_new_team_approves_what_its_releaser_could_do_alone() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let made = async |name: &str| {
        let user = json!({ "name": name, "role": name, "password": PASSWORD });
        app.admin.post("/api/v1/users", user).await.json_of(201);
        app.token(name, NewToken::unrestricted(TokenScope::Admin)).await
    };
    let (editor, releaser) = (made("editor").await, made("releaser").await);
    let asked = triage.by(&editor).move_to("v2", "SHADOW").await.json_of(202);
    assert_eq!(decide(&releaser, &asked, "approve").await.json_of(200)["status"], "APPROVED");
    let unknown = decide(&releaser, &json!({ "executionKey": "APR-none" }), "approve").await;
    assert_eq!(unknown.json["refusals"], json!(["EXECUTION_NOT_FOUND"]));
}
