use serde_json::json;
use server::testing::TestApp;

use crate::support::*;

#[tokio::test]
async fn contexas_rollback_request_restores_the_target_with_no_new_evaluation() {
    let app = TestApp::start().await;
    for (prefix, key) in [("/api/v1", "fraud.first"), ("/contexa/admin/api", "fraud.second")] {
        let prompt = Prompt::live(&app, key).await;
        prompt.release("v2").await;
        let calls = app.provider.received().len();
        let request = json!({
            "registryScope": "PLATFORM_GLOBAL",
            "promptKey": key,
            "fromVersion": "v2",
            "toVersion": "v1",
            "reason": "More complaints since the change",
            "emergency": false,
        });

        let path = format!("{prefix}/prompt-quality/releases/rollback");
        let result = app.admin.post(&path, request).await.json_of(200);

        assert!(text(&result["executionKey"]).starts_with("RBX-"), "{result}");
        assert_fields(
            &result,
            json!({
                "status": "EXECUTED", "refusals": [],
                "conditions": {
                    "sourceExecuting": true, "targetInBuild": true, "targetDeclared": true,
                    "vocabularyCompatible": true, "targetRegistered": true,
                    "policySet": "NOT_APPLICABLE",
                },
            }),
        );
        assert_eq!(prompt.states().await, json!({ "v1": "ACTIVE", "v2": "DEPRECATED" }));
        assert_eq!(prompt.serves(json!({})).await, "v1");
        assert_eq!(app.provider.received().len(), calls);
    }
}

#[tokio::test]
async fn a_refused_rollback_is_recorded_and_moves_nothing() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;

    let request = json!({ "toVersion": "v2", "reason": "A short cut", "emergency": true });
    let result = triage.rollback(request).await.json_of(422);

    assert_fields(&result, json!({ "status": "REFUSED", "refusals": ["TARGET_NEVER_ACTIVE"] }));
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "AVAILABLE" }));
    assert_fields(
        &triage.report("/gate", "promptVersion=v1").await.json_of(200)["rollbacks"],
        json!([{
            "executionKey": result["executionKey"], "fromVersion": "v1", "toVersion": "v2",
            "actor": "admin", "reason": "A short cut", "emergency": true, "status": "REFUSED",
            "executedAt": "2026-01-01T00:00:00.000000Z", "approvedBy": null, "approvedAt": null,
        }]),
    );
    assert_fields(
        &triage.history().await[0],
        json!({ "reference": result["executionKey"], "applied": false }),
    );
    assert_eq!(triage.report("/approvals", "").await.json_of(200), json!({ "approvals": [] }));
}

#[tokio::test]
async fn with_no_versions_a_rollback_stops_the_canary_and_then_walks_back() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.add("v3").await;
    triage.qualify("v3").await;
    triage.canary("v3", 100).await.json_of(200);

    for (from, to) in [("v3", "v2"), ("v2", "v1")] {
        let result = triage.rollback(json!({ "registryScope": "" })).await.json_of(200);
        assert_fields(&result, json!({ "fromVersion": from, "toVersion": to }));
        assert_eq!(triage.serves(json!({})).await, to);
    }
    assert_eq!(
        triage.rollback(json!({})).await.json_of(422)["refusals"],
        json!(["NO_EARLIER_RELEASE"])
    );
}

#[tokio::test]
async fn a_scope_can_roll_back_what_it_inherited_without_touching_the_others() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    assert_eq!(triage.within("acme").serves(json!({})).await, "v2");

    triage.within("acme").rollback(json!({})).await.json_of(200);

    assert_eq!(triage.within("acme").serves(json!({})).await, "v1");
    assert_eq!(triage.within("other").serves(json!({})).await, "v2");
    assert_eq!(triage.report("/gate", "promptVersion=v2").await.json["rollbacks"], json!([]));
}

#[tokio::test]
async fn a_damaged_version_is_no_rollback_target() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    damage(&app, "v1").await;

    let result = triage.rollback(json!({})).await.json_of(422);
    assert_eq!(result["refusals"], json!(["TARGET_NOT_IN_BUILD"]));
}
