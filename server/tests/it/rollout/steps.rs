use std::time::Duration;

use domain::access::Role;
use serde_json::json;

use super::support::*;
use crate::support::*;

const MINUTE: Duration = Duration::from_mins(1);

#[tokio::test]
async fn a_sound_version_climbs_the_steps_and_becomes_active_by_itself() {
    let rules = json!({
        "steps": [30, 50], "min-samples": 5, "min-time": "1m", "promote": "auto", "margin": 0.2,
    });
    let it = Guarded::new(rules).await.start().await;
    it.traffic(5).await;
    assert_mentions(text(&it.look().await["explanation"]), &["The step lasts until"]);
    it.app.advance(MINUTE);
    assert_fields(&it.look().await, json!({ "status": "HOLDING", "currentStep": 1 }));

    assert_mentions(text(&it.look().await["explanation"]), &["no request has come at 50%"]);
    it.traffic(40).await;
    it.app.advance(MINUTE);
    assert_eq!(it.look().await["status"], "PROMOTED");
    assert_eq!(it.triage.states().await, json!({ "v1": "DEPRECATED", "v2": "ACTIVE" }));
    let promotion = &it.triage.history().await[0];
    assert_fields(promotion, json!({ "actor": "the guard", "targetReleaseStatus": "ACTIVE" }));
    assert_mentions(text(&promotion["reason"]), &["within the margin of 20.00 points"]);
}

#[tokio::test]
async fn by_default_a_person_promotes() {
    let it = Guarded::new(json!({ "steps": [50], "min-samples": 3 })).await.start().await;
    it.traffic(3).await;
    it.app.advance(10 * MINUTE);
    assert_fields(&it.look().await, json!({ "status": "NEEDS_PERSON", "asked": ["READY"] }));
    it.triage.move_to("v2", "ACTIVE").await.json_of(200);
    assert_fields(
        &it.look().await,
        json!({ "status": "PROMOTED", "ending": { "actor": "admin" } }),
    );
}

#[tokio::test]
async fn with_a_second_approver_the_guard_only_asks_and_its_starter_cannot_approve() {
    let rules = json!({ "steps": [50], "min-samples": 3, "promote": "auto", "margin": 0.9 });
    let it = Guarded::new(rules.clone()).await;
    let policy = json!({ "min-cases": 2, "second-approver": true, "guard": rules });
    let it = it.start().await;
    it.triage.push_suite(json!({ "policy": policy })).await.json_of(200);
    it.traffic(8).await;
    for _ in 0..3 {
        it.app.advance(10 * MINUTE);
        assert_eq!(it.look().await["status"], "NEEDS_PERSON");
    }
    let queue = it.app.admin.get(&format!("{RELEASES}/approvals")).await.json_of(200);
    let [key] = column(&queue["approvals"], "executionKey")[..] else { panic!("{queue:#}") };
    let approve = format!("{RELEASES}/rollback/{key}/approve");
    assert_eq!(it.app.admin.post(&approve, json!({})).await.status, 422);
    it.app.add_user("bo", Role::Admin).await.post(&approve, json!({})).await.json_of(200);
    assert_eq!(it.look().await["status"], "PROMOTED");
}

#[tokio::test]
async fn a_live_version_that_refuses_requests_skews_the_split_and_holds_it() {
    let it = Guarded::new(json!({ "steps": [50], "min-samples": 1, "min-time": "0s" })).await;
    it.triage.move_to("v2", "AVAILABLE").await.json_of(200);
    it.triage.add_file("v3", &prompt_file("", "Sort.", "{{ ticket | default('none') }}")).await;
    it.triage.qualify("v3").await;
    it.triage.transition("v3", "CANARY", json!({ "guard": true })).await.json_of(200);
    it.triage.render(json!({})).await.json_of(200);
    let mut answered = 0;
    while answered < 60 {
        answered += u8::from(it.triage.render(json!({ "variables": {} })).await.status == 200);
    }
    let rollout = it.look().await;
    assert_eq!(rollout["status"], "HOLDING");
    assert_mentions(text(&rollout["explanation"]), &["far from its share of 50%"]);
}

#[tokio::test]
async fn the_gate_still_decides_and_the_guard_tries_again() {
    let it = Guarded::new(json!({ "steps": [30, 50], "min-samples": 3 })).await.start().await;
    it.triage.push_suite(json!({ "cases": cases(3) })).await.json_of(200);
    it.traffic(3).await;
    it.app.advance(10 * MINUTE);
    let held = it.look().await;
    assert_fields(&held, json!({ "status": "NEEDS_PERSON", "currentStep": 0 }));
    assert_mentions(&held["blocked"].to_string(), &["EMPIRICAL_EVAL_MISSING"]);

    it.triage.evaluate("v2").await;
    it.app.advance(MINUTE);
    assert_fields(&it.look().await, json!({ "currentStep": 1, "blocked": null }));
}

#[tokio::test]
async fn an_idle_rollout_holds_and_then_tells_a_person_once() {
    let hook =
        "webhooks: { team: { url: MOCK_URL, format: slack, events: [rollout.needs_person] } }";
    let file = prompt_file("", "You are v2.", ECHO);
    let it = Guarded::with_candidate(hook, json!({ "promote": "auto" }), &file).await.start().await;
    it.app.advance(23 * 60 * MINUTE);
    assert_eq!(it.look().await["status"], "HOLDING");
    for _ in 0..3 {
        it.app.advance(60 * MINUTE);
        assert_fields(&it.look().await, json!({ "status": "NEEDS_PERSON", "currentStep": 0 }));
    }
    let told = it.app.database.texts("SELECT body FROM deliveries").await;
    assert_eq!(told.len(), 1);
    assert_mentions(&told[0], &["past its deadline"]);
}

#[tokio::test]
async fn nodes_share_the_counts_and_a_restart_keeps_them() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    let other = it.app.another_node("").await;
    let visit = async |prompt: &Prompt| {
        for user in 0..20 {
            prompt.render(json!({ "event": { "userId": user } })).await.json_of(200);
        }
    };
    visit(&it.triage).await;
    visit(&it.triage.on(&other)).await;
    it.app.node.stop().await;
    other.node.stop().await;

    let app = it.app.another_node("").await;
    let it = Guarded { triage: it.triage.on(&app), app };
    visit(&it.triage).await;
    let step = &it.look().await["steps"][0];
    let samples = ["canary", "live"].map(|arm| step[arm]["samples"].as_u64().unwrap());
    assert_eq!((requests(step), samples[0] + samples[1]), (60, 20));
}

#[tokio::test]
async fn requests_are_answered_and_counted_later_while_the_counts_cannot_be_stored() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    it.app.database.execute("ALTER TABLE rollouts RENAME TO away").await;
    for _ in 0..10 {
        it.triage.render(json!({})).await.json_of(200);
    }
    assert!(it.app.node.rollouts.guard_rollouts().await.is_err());
    it.app.database.execute("ALTER TABLE away RENAME TO rollouts").await;
    assert_eq!(requests(&it.look().await["steps"][0]), 10);
}

#[tokio::test]
async fn traffic_that_the_canary_could_not_get_is_not_counted() {
    let it = Guarded::new(json!({ "steps": [50] })).await;
    let narrowed = json!({ "guard": true, "canaryTenants": ["acme"] });
    it.triage.transition("v2", "CANARY", narrowed).await.json_of(200);
    for tenant in ["acme", "other", "other"] {
        it.triage.render(json!({ "event": { "tenantId": tenant } })).await.json_of(200);
    }
    assert_eq!(requests(&it.look().await["steps"][0]), 1);
}

#[tokio::test]
async fn a_guard_needs_a_canary_with_two_arms() {
    let it = Guarded::new(json!({})).await;
    for (state, fields, words) in [
        ("CANARY", json!({ "guard": true, "canaryPercent": 100 }), "below 100%"),
        ("CANARY", json!({ "guard": true, "canaryPercent": 0 }), "above 0%"),
        ("CANARY", json!({ "assign": "per-request", "guard": false }), "goes with a guard"),
        ("CANARY", json!({ "hold": true, "guard": true }), "does not go with"),
        ("ACTIVE", json!({ "guard": true }), "target CANARY"),
    ] {
        let reply = it.triage.transition("v2", state, fields).await;
        assert_problem(reply, 400, "INVALID_INPUT", &[words]);
    }
    let dry = json!({ "guard": true, "dryRun": true });
    it.triage.transition("v2", "CANARY", dry).await.json_of(200);
    assert!(it.look().await.is_null());
    assert_problem(it.app.admin.get("/api/v1/rollouts/none").await, 404, "UNKNOWN_ROLLOUT", &[]);
}

#[tokio::test]
async fn a_guards_request_cannot_be_approved_once_the_canary_looks_worse() {
    let rules = json!({ "steps": [50], "min-samples": 3, "promote": "auto", "margin": 0.9 });
    let it = Guarded::new(rules.clone()).await;
    let policy = json!({ "min-cases": 2, "second-approver": true, "guard": rules });
    let it = it.start().await;
    it.triage.push_suite(json!({ "policy": policy })).await.json_of(200);
    let requests = it.traffic(8).await;
    it.app.advance(10 * MINUTE);
    it.look().await;
    let queue = it.app.admin.get(&format!("{RELEASES}/approvals")).await.json_of(200);
    let approve =
        format!("{RELEASES}/rollback/{}/approve", column(&queue["approvals"], "executionKey")[0]);

    // Its next round could stop the canary, and the request would lapse before it is tried.
    let _paused = it.app.pause_guard().await;
    for id in requests {
        it.app.admin.post("/api/v1/outcomes", json!({ "requestId": id, "ok": false })).await;
    }
    let reply = it.app.add_user("bo", Role::Admin).await.post(&approve, json!({})).await;
    assert_problem(reply, 422, "GUARD_HOLDS", &["no longer asks"]);
}
