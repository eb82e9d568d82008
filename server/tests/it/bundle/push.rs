use domain::access::{NewToken, TokenScope};
use engine::bundle::Upload;
use serde_json::json;
use server::testing::{TestApp, freeze};

use crate::support::*;

#[tokio::test]
async fn pushing_twice_is_a_no_op() {
    let app = TestApp::start().await;
    let bundle = good_bundle("triage", "v1");
    let suite = json!({ "promptKey": "triage", "cases": cases(3), "policy": { "min-cases": 3 } });
    let push = json!({ "bundles": [bundle], "suites": [suite] });

    assert_eq!(
        app.admin.post("/api/v1/push", push.clone()).await.json_of(200),
        json!({
            "bundles": [{
                "promptKey": "triage", "bundleVersion": "v1",
                "bundleHash": bundle.manifest.bundle_hash, "runnable": true, "outcome": "CREATED",
            }],
            "suites": [
                { "promptKey": "triage", "caseCount": 3, "removedCases": 0, "cases": "CREATED", "policy": "UPDATED" },
            ],
        })
    );
    let triage = Prompt::new(&app, "triage");
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let history = triage.history().await;

    assert_fields(
        &app.admin.post("/api/v1/push", push).await.json_of(200),
        json!({
            "bundles": [{ "outcome": "UNCHANGED" }],
            "suites": [{ "cases": "UNCHANGED", "policy": "UNCHANGED" }],
        }),
    );
    assert_eq!(triage.history().await, history);
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE" }));
}

#[tokio::test]
async fn a_push_makes_nothing_live() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let mut bundle = json!(good_bundle("triage", "v1"));
    bundle["manifest"]["releaseStatus"] = json!("ACTIVE");
    app.admin.post("/api/v1/push", json!({ "bundles": [bundle] })).await.json_of(200);

    assert_eq!(triage.states().await, json!({ "v1": "AVAILABLE" }));
    assert_problem(triage.render(json!({})).await, 404, "NO_ACTIVE_RELEASE", &["--to ACTIVE"]);
}

#[tokio::test]
async fn a_version_is_never_reused_even_after_it_is_retired() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let hash = triage.add("v1").await;
    triage.move_to("v1", "RETIRED").await.json_of(200);

    let other = freeze("triage", "v1", &prompt_file("", "Other text.", ECHO));
    let file = "prompt-bundles/manifests/triage/v1.json";
    assert_problem(triage.push(&[other]).await, 409, "VERSION_CONFLICT", &[file, &hash[..12]]);
    let stored = app.admin.get("/api/v1/bundles?promptKey=triage&promptVersion=v1").await;
    assert_eq!(stored.json_of(200), json!(good_bundle("triage", "v1")));
}

#[tokio::test]
async fn a_push_stores_all_or_nothing() {
    let app = TestApp::start().await;
    let (first, rival) = (good_bundle("triage", "v1"), freeze("triage", "v1", "Other text."));
    let bad_suite = json!({ "promptKey": "triage", "cases": [case(1), { "expect": {} }] });

    let conflicting = json!({ "bundles": [good_bundle("other", "v1"), first, rival] });
    assert_problem(app.admin.post("/api/v1/push", conflicting).await, 409, "VERSION_CONFLICT", &[]);
    let unsound = json!({ "bundles": [first], "suites": [bad_suite] });
    let reply = app.admin.post("/api/v1/push", unsound).await;
    assert_problem(reply, 400, "INVALID_INPUT", &["the suite of triage:2"]);

    assert_eq!(app.admin.get("/api/v1/prompts").await.json_of(200), json!({ "prompts": [] }));
    assert_eq!(app.admin.get(&format!("{RELEASES}/history")).await.json["entries"], json!([]));
}

#[tokio::test]
async fn a_tampered_bundle_is_refused_with_the_name_of_its_file() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");

    let mut content = good_bundle("triage", "v1");
    content.content.as_mut().unwrap().0.get_mut("B1-system.json").unwrap().push(' ');
    let file = "prompt-bundles/content/triage/v1/B1-system.json";
    assert_problem(triage.push(&[content]).await, 422, "BUNDLE_DOES_NOT_VERIFY", &[file]);

    let mut manifest = good_bundle("triage", "v1");
    manifest.manifest.bundle_hash = good_bundle("triage", "v2").manifest.bundle_hash;
    let file = "prompt-bundles/manifests/triage/v1.json";
    assert_problem(triage.push(&[manifest]).await, 422, "BUNDLE_DOES_NOT_VERIFY", &[file]);

    assert_problem(app.admin.get("/api/v1/prompts/triage").await, 404, "UNKNOWN_PROMPT_KEY", &[]);
}

#[tokio::test]
async fn a_record_cannot_run_until_its_content_is_pushed() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let mut whole = good_bundle("triage", "v1");
    let record = [Upload { content: None, ..whole.clone() }];
    let pushed =
        async |bundles: &[Upload]| triage.push(bundles).await.json_of(200)["bundles"].take();

    assert_fields(&pushed(&record).await, json!([{ "outcome": "CREATED", "runnable": false }]));
    assert_eq!(blockers(triage.move_to("v1", "ACTIVE").await), ["BUNDLE_NOT_RUNNABLE"]);
    assert_problem(triage.start_evaluation("v1").await, 422, "BUNDLE_NOT_RUNNABLE", &["v1"]);

    whole.manifest.change_summary = "Reworded, which no hash covers".to_owned();
    assert_fields(&pushed(&[whole]).await, json!([{ "outcome": "UPDATED", "runnable": true }]));
    assert_fields(&pushed(&record).await, json!([{ "outcome": "UNCHANGED", "runnable": true }]));
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    assert_eq!(triage.serves(json!({})).await, "v1");
    let summary = app.admin.get("/api/v1/prompts/triage").await.json_of(200);
    assert_eq!(column(&summary["versions"], "changeSummary"), ["Freeze v1"]);
}

#[tokio::test]
async fn a_publish_token_may_add_cases_but_not_soften_the_measure() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let ci = triage.by(&app.token("admin", NewToken::unrestricted(TokenScope::Publish)).await);

    ci.add("v2").await;
    let grown = ci.push_suite(json!({ "cases": cases(3), "policy": { "min-cases": 2 } })).await;
    assert_fields(
        &grown.json_of(200)["suites"],
        json!([{ "caseCount": 3, "cases": "UPDATED", "policy": "UNCHANGED" }]),
    );
    assert_eq!(ci.evaluate("v2").await["passed"], true);

    let altered = merged(case(3), json!({ "expect": { "contains": "t" } }));
    for (softer, named) in [
        (json!({ "cases": cases(2) }), "1 case"),
        (json!({ "cases": [case(1), case(2), altered] }), "1 case"),
        (json!({ "cases": cases(4), "policy": { "min-cases": 1 } }), "min-cases: 2 → 1"),
    ] {
        assert_problem(ci.push_suite(softer).await, 403, "ADMIN_REQUIRED", &[named]);
    }
    assert_fields(
        &app.admin.get("/api/v1/suites/triage").await.json_of(200),
        json!({ "cases": cases(3), "policy": { "min-cases": 2 } }),
    );
}

#[tokio::test]
async fn an_admins_change_of_cases_or_policy_enters_the_history() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage
        .push_suite(json!({ "cases": cases(1), "policy": { "min-cases": 1 } }))
        .await
        .json_of(200);

    let history = triage.history().await;
    assert_fields(
        &history[0],
        json!({ "action": "CHANGE_POLICY", "actor": "admin", "reason": "min-cases: 2 → 1" }),
    );
    assert_eq!(history[1]["action"], "CHANGE_SUITE");
    assert_mentions(text(&history[1]["reason"]), &["0 added, 1 removed"]);
}
