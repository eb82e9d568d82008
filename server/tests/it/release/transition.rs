use serde_json::json;
use server::testing::TestApp;

use crate::support::*;

const PREFIXES: [&str; 2] = ["/api/v1", "/contexa/admin/api"];

#[tokio::test]
async fn contexas_transition_request_gets_its_receipt_under_both_prefixes() {
    let app = TestApp::start().await;
    for (prefix, key) in PREFIXES.into_iter().zip(["fraud.first-check", "fraud.second-check"]) {
        Prompt::new(&app, key).add("2026.01.05-v3.1").await;
        let request = json!({
            "registryScope": "PLATFORM_GLOBAL",
            "promptKey": key,
            "promptVersion": "2026.01.05-v3.1",
            "targetReleaseStatus": "EVAL_ONLY",
            "rationale": "Try it beside the live one",
        });
        let path = format!("{prefix}/prompt-quality/releases/transition");

        assert_fields(
            &app.admin.post(&path, request.clone()).await.json_of(200),
            json!({
                "registryScope": "PLATFORM_GLOBAL", "promptKey": key,
                "promptVersion": "2026.01.05-v3.1", "previousReleaseStatus": "AVAILABLE",
                "targetReleaseStatus": "SHADOW", "applied": true, "blockers": [],
                "gateState": "READY_FOR_EVAL_ONLY", "recordedAt": "2026-01-01T00:00:00.000000Z",
            }),
        );
        assert_eq!(blockers(app.admin.post(&path, request).await), ["ILLEGAL_STATE_TRANSITION"]);
    }
}

#[tokio::test]
async fn the_registry_reports_have_contexas_fields_under_both_prefixes() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let hash = triage.add("v2").await;
    triage.qualify("v2").await;
    let narrowed =
        json!({ "canaryPercent": 5, "canaryTenants": "a, b", "canaryResourceFamilies": ["/docs"] });
    triage.transition("v2", "CANARY", narrowed).await.json_of(200);

    for prefix in PREFIXES {
        let get = async |route: &str| {
            app.admin.get(&format!("{prefix}/prompt-quality/releases{route}")).await.json_of(200)
        };
        assert_fields(
            &get("").await["releases"],
            json!([
                {
                    "promptKey": "triage", "templateKey": "triage", "promptVersion": "v2",
                    "releaseStatus": "CANARY", "rollbackPromptVersion": "v1",
                    "promptArtifactHashSha256": hash, "changeSummary": "Freeze v2",
                },
                { "promptVersion": "v1", "releaseStatus": "ACTIVE" },
            ]),
        );
        let row = get("/bundles").await["bundles"][0].take();
        assert_fields(
            &row,
            json!({
                "registryScope": "PLATFORM_GLOBAL", "promptKey": "triage", "bundleVersion": "v2",
                "bundleHash": hash, "state": "CANARY", "unknownStatus": null,
                "canary": { "percent": 5, "tenants": ["a", "b"], "resourceFamilies": ["/docs"] },
                "inBuild": true, "hashMatchesBuild": true, "gateRead": true,
                "updatedAt": "2026-01-01T00:00:00.000000Z",
            }),
        );
        assert_fields(
            items(&row["gate"]).iter().find(|gate| gate["targetState"] == "ACTIVE").unwrap(),
            json!({ "ready": true, "gateState": "READY_FOR_PRODUCTION", "blockers": [] }),
        );
        assert_fields(
            &get("/gate?promptKey=triage&promptVersion=v2").await,
            json!({
                "bundle": row, "manifest": { "bundleHash": hash }, "rollbacks": [],
                "gate": {
                    "currentState": "CANARY", "targets": row["gate"],
                    "evidence": { "bundleHash": hash },
                },
            }),
        );
        assert_eq!(get("?registryScope=staging").await, json!({ "releases": [] }));
    }
}

#[tokio::test]
async fn only_the_first_version_goes_live_without_evidence() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    triage.add("v1").await;
    triage.add("v2").await;

    assert_eq!(triage.move_to("v1", "ACTIVE").await.json_of(200)["gateState"], "BASELINE");
    assert_eq!(blockers(triage.move_to("v2", "ACTIVE").await), ["ILLEGAL_STATE_TRANSITION"]);
    triage.move_to("v2", "SHADOW").await.json_of(200);
    let blocked = triage.canary("v2", 10).await;
    assert_eq!(blocked.json["gateState"], "BLOCKED_BY_EMPIRICAL_EVAL_GAP");
    assert_eq!(blockers(blocked), ["EMPIRICAL_EVAL_MISSING"]);
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "SHADOW" }));
}

#[tokio::test]
async fn a_promotion_deprecates_the_old_version_and_the_live_one_cannot_be_withdrawn() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;

    for state in ["DEPRECATED", "RETIRED", "CANARY"] {
        assert_eq!(blockers(triage.move_to("v2", state).await), ["NO_OTHER_ACTIVE_RELEASE"]);
    }
    assert_eq!(triage.states().await, json!({ "v1": "DEPRECATED", "v2": "ACTIVE" }));
}

#[tokio::test]
async fn the_gate_reads_the_providers_of_the_settings() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;

    let bare = app.another_node("providers: {}").await;
    assert_eq!(blockers(triage.on(&bare).canary("v2", 10).await), ["MODEL_COMPATIBILITY_MISSING"]);
    triage.canary("v2", 10).await.json_of(200);
}

#[tokio::test]
async fn a_dry_run_asks_the_real_gate_and_leaves_no_trace() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let history = triage.history().await;

    assert_fields(
        &triage.transition("v2", "SHADOW", json!({ "dryRun": true })).await.json_of(200),
        json!({ "applied": false, "dryRun": true, "gateState": "READY_FOR_EVAL_ONLY" }),
    );
    let blocked = triage.transition("v2", "ACTIVE", json!({ "dryRun": true })).await;
    assert_eq!(blockers(blocked), ["ILLEGAL_STATE_TRANSITION"]);
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "AVAILABLE" }));
    assert_eq!(triage.history().await, history);
}

#[tokio::test]
async fn a_bad_request_names_its_field_and_changes_nothing() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let history = triage.history().await;

    for (state, fields, named) in [
        ("LIVE", json!({}), "targetReleaseStatus"),
        ("CANARY", json!({ "canaryPercent": 101 }), "canaryPercent"),
        ("CANARY", json!({ "canaryPrecent": 1 }), "canaryPrecent"),
        ("SHADOW", json!({ "canaryPercent": 1 }), "CANARY"),
        ("SHADOW", json!({ "rationale": "x".repeat(2001) }), "rationale"),
    ] {
        let reply = triage.transition("v2", state, fields).await;
        assert_problem(reply, 400, "INVALID_INPUT", &[named]);
    }
    assert_problem(triage.move_to("v9", "SHADOW").await, 404, "UNKNOWN_VERSION", &["v9"]);
    assert_problem(triage.report("/gate", "promptVersion=v9").await, 404, "UNKNOWN_VERSION", &[]);
    assert_problem(triage.report("/gate", "").await, 400, "INVALID_INPUT", &["promptVersion"]);
    let unknown = Prompt::new(&app, "nope").move_to("v1", "SHADOW").await;
    assert_problem(unknown, 404, "UNKNOWN_PROMPT_KEY", &["nope"]);
    assert_eq!(triage.history().await, history);
}

#[tokio::test]
async fn promotion_from_staging_to_production_keeps_the_hash_and_its_evaluation() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let (staging, production) = (triage.within("staging"), triage.within("production"));
    let hash = staging.release("v2").await;
    assert_eq!(production.serves(json!({})).await, "v1");

    for state in ["SHADOW", "CANARY", "ACTIVE"] {
        production.move_to("v2", state).await.json_of(200);
    }
    for scope in [staging, production] {
        assert_eq!(scope.render(json!({})).await.json_of(200)["bundleHash"], hash);
    }
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "AVAILABLE" }));
}

#[tokio::test]
async fn an_archived_key_is_withdrawn_until_it_is_restored() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let ask = async |route: &str| {
        let request = json!({ "promptKey": "triage", "reason": "Season" });
        app.admin.post(&format!("{RELEASES}/{route}"), request).await.json_of(200)
    };

    assert_eq!(ask("archive").await, json!({ "promptKey": "triage", "archived": true }));
    assert_problem(triage.render(json!({})).await, 404, "KEY_ARCHIVED", &["triage"]);
    assert_eq!(blockers(triage.move_to("v2", "SHADOW").await), ["KEY_ARCHIVED"]);

    assert_eq!(ask("restore").await["archived"], false);
    assert_eq!(triage.serves(json!({})).await, "v1");
    assert_eq!(
        column(&triage.history().await, "action")[..3],
        ["RESTORE", "TRANSITION", "ARCHIVE"]
    );
}
