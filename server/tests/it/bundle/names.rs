use serde_json::json;
use server::testing::TestApp;

use crate::support::*;

#[tokio::test]
async fn a_slash_in_a_key_may_be_sent_raw_or_encoded() {
    let app = TestApp::start().await;
    let nested = Prompt::live(&app, "support/triage").await;

    for route in ["prompts", "suites"] {
        for key in ["support/triage", "support%2Ftriage"] {
            let found = app.admin.get(&format!("/api/v1/{route}/{key}")).await;
            assert_eq!(found.json_of(200)["promptKey"], "support/triage");
        }
    }
    assert_eq!(nested.chat(json!({})).await.header("x-promptgate-version"), Some("v1"));
}

#[tokio::test]
async fn a_korean_key_with_twenty_thousand_korean_characters_is_served_whole() {
    let app = TestApp::start().await;
    let (prompt, system) = (Prompt::new(&app, "상담/분류"), "가나다라".repeat(5000));
    prompt.add_file("첫판", &prompt_file("", &system, "{{질문}}")).await;
    prompt.move_to("첫판", "ACTIVE").await.json_of(200);

    assert_fields(
        &prompt.render(json!({ "variables": { "질문": "환불되나요?" } })).await.json_of(200),
        json!({
            "promptVersion": "첫판",
            "messages": [{ "content": system }, { "content": "환불되나요?" }],
        }),
    );
    let summary = app.admin.get("/api/v1/prompts/상담/분류").await.json_of(200);
    assert_eq!(column(&summary["versions"], "bundleVersion"), ["첫판"]);
}

#[tokio::test]
async fn a_key_that_would_leave_a_workspace_is_refused_by_field() {
    let app = TestApp::start().await;
    let mut bundle = json!(good_bundle("triage", "v1"));
    bundle["manifest"]["promptKey"] = json!("../triage");

    let reply = app.admin.post("/api/v1/push", json!({ "bundles": [bundle] })).await;
    assert_problem(reply, 400, "INVALID_INPUT", &["bundles[0].manifest.promptKey"]);
}
