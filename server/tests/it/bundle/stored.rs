use axum::http::Method;
use serde_json::json;
use server::testing::{Reply, TestApp};

use crate::support::*;

#[tokio::test]
async fn a_damaged_bundle_passes_no_gate_until_it_is_pushed_again() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    damage(&app, "v2").await;

    assert_fields(
        &triage.report("/bundles", "").await.json_of(200)["bundles"],
        json!([
            { "bundleVersion": "v2", "inBuild": true, "hashMatchesBuild": false },
            { "bundleVersion": "v1", "inBuild": true, "hashMatchesBuild": true },
        ]),
    );
    let blocked = triage.canary("v2", 10).await.json_of(422)["blockers"].to_string();
    assert_mentions(&blocked, &["BUNDLE_NOT_RUNNABLE", "content/triage/v2/B1-system.json"]);

    let repair = triage.push(&[good_bundle("triage", "v2")]).await.json_of(200);
    assert_eq!(column(&repair["bundles"], "outcome"), ["UPDATED"]);
    triage.canary("v2", 10).await.json_of(200);
}

#[tokio::test]
async fn a_damaged_live_bundle_is_never_served_and_can_be_rolled_back() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    damage(&app, "v2").await;

    let restarted = app.another_node("").await;
    let triage = triage.on(&restarted);
    assert_problem(triage.render(json!({})).await, 422, "BUNDLE_NOT_RUNNABLE", &["triage v2"]);
    triage.rollback(json!({})).await.json_of(200);
    assert_eq!(triage.serves(json!({})).await, "v1");
}

#[tokio::test]
async fn a_sound_bundle_stored_under_another_name_is_not_served() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let swap = "UPDATE bundles SET body = (SELECT body FROM bundles WHERE version = 'v2')";
    app.database.execute(swap).await;

    let restarted = app.another_node("").await;
    let reply = triage.on(&restarted).render(json!({})).await;
    assert_problem(reply, 422, "BUNDLE_NOT_RUNNABLE", &["triage v1"]);
}

#[tokio::test]
async fn a_move_of_a_misfiled_bundle_concerns_the_version_that_was_named() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let swap = "UPDATE bundles SET body = (SELECT body FROM bundles WHERE version = 'v2')";
    app.database.execute(swap).await;

    assert_eq!(blockers(triage.move_to("v1", "RETIRED").await), ["NO_OTHER_ACTIVE_RELEASE"]);
}

#[tokio::test]
async fn an_unreadable_bundle_hides_no_other_version_and_keeps_its_name() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    app.database.execute("UPDATE bundles SET body = 'rubbish' WHERE version = 'v2'").await;

    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE" }));
    let rival = server::testing::freeze("triage", "v2", "Other text.");
    assert_problem(triage.push(&[rival]).await, 409, "VERSION_CONFLICT", &[]);
    triage.add("v2").await;
    assert_eq!(triage.states().await, json!({ "v1": "ACTIVE", "v2": "AVAILABLE" }));
}

#[tokio::test]
async fn no_method_edits_or_deletes_a_prompt() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    for path in ["/api/v1/prompts/triage", "/api/v1/bundles?promptKey=triage&promptVersion=v1"] {
        for method in [Method::PUT, Method::PATCH, Method::POST, Method::DELETE] {
            let reply = Reply::to(app.admin.request(method, path)).await;
            assert_problem(reply, 405, "METHOD_NOT_ALLOWED", &[]);
        }
    }
}

#[tokio::test]
async fn a_comparison_shows_a_changed_temperature() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    for (version, temperature) in [("v1", 0.25), ("v2", 0.75)] {
        let parameters = format!("parameters: {{ temperature: {temperature} }}");
        triage.add_file(version, &prompt_file(&parameters, "Sort.", ECHO)).await;
    }

    let diff = triage.report("/compare", "base=v1&candidate=v2").await.json_of(200);
    let changed: Vec<_> =
        items(&diff["elements"]).iter().filter(|e| e["changed"] == true).collect();
    assert_fields(&json!(changed), json!([{ "id": "B8" }]));
    assert_mentions(text(&changed[0]["patch"]), &["0.25", "0.75"]);
    let unknown = triage.report("/compare", "base=v1&candidate=v9").await;
    assert_problem(unknown, 404, "UNKNOWN_VERSION", &["v9"]);
}
