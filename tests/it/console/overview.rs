//! Home, the board and a prompt's page say how things stand now.

use std::time::Duration;

use serde_json::json;
use server::testing::{Client, TestApp, completion, eventually};

use super::evidence::{live, shows};
use crate::fixtures::good_bundle;

async fn ask(app: &TestApp, times: usize) {
    for _ in 0..times {
        let request =
            json!({ "model": "prompt/triage", "messages": [{ "role": "user", "content": "x" }] });
        app.admin.post("/v1/chat/completions", request).await;
    }
}

async fn comes_to_say(browser: &Client, path: &str, text: &str) {
    eventually(text, async || browser.get(path).await.text.contains(text).then_some(())).await
}

#[tokio::test]
async fn an_outage_shows_at_once_after_any_number_of_answers_and_goes_when_it_is_over() {
    let (app, admin) = live("").await;
    ask(&app, 40).await;
    comes_to_say(&admin, "/releases", "40 in the last hour").await;
    shows(
        &admin.get("/home").await,
        200,
        &["Nothing needs you", "<title>Home · promptgate</title>"],
    );

    app.provider.answer_with(async |_| axum::http::StatusCode::SERVICE_UNAVAILABLE);
    ask(&app, 3).await;
    for path in ["/home", "/prompts/detail?promptKey=triage"] {
        comes_to_say(&admin, path, "Its last 3 calls to the provider have all failed").await;
    }
    shows(&admin.get("/releases").await, 200, &[">Down<"]);

    app.provider.answer_with(async |_| completion("x"));
    ask(&app, 1).await;
    comes_to_say(&admin, "/home", "Nothing needs you").await;
    app.advance(Duration::from_mins(61));
    assert!(!admin.get("/releases").await.text.contains("of calls failed"));
}

#[tokio::test]
async fn the_page_speaks_the_browsers_language_or_the_chosen_one_and_records_stay_english() {
    let (app, admin) = live("").await;
    app.admin
        .post("/api/v1/push", json!({ "bundles": [good_bundle("triage", "v2")] }))
        .await
        .json_of(200);
    let korean = admin.with_header("accept-language", "fr, ko-KR;q=0.9, en;q=0.8");
    let page = korean.get("/prompts/detail?promptKey=triage").await;
    shows(&page, 200, &["lang=\"ko\"", "Sort tickets.", "prompts/suites/triage.jsonl"]);
    assert!(!page.text.contains("has no suite"));

    // A form with a key is answered on a task of its own.
    let path = "/releases/transition?promptKey=triage&promptVersion=v2&once=k";
    let refused = korean.post_form(path, &[("target", "ACTIVE")]).await;
    assert!(
        refused.status == 422 && !refused.text.contains("The gate blocked"),
        "{}",
        refused.text
    );
    let history = app.admin.get("/api/v1/prompt-quality/releases/history").await.json;
    assert!(
        history["entries"][0]["blockers"][0].as_str().unwrap().contains("cannot move to ACTIVE")
    );

    let visitor = app
        .anonymous
        .with_header("accept-language", "ko")
        .with_header("sec-fetch-site", "same-origin");
    let chosen =
        visitor.post_form("/language?next=//elsewhere.example", &[("language", "en")]).await;
    assert_eq!(chosen.header("location"), Some("/home"));
    let cookie = chosen.header("set-cookie").unwrap().split(';').next().unwrap();
    shows(
        &visitor.with_header("cookie", cookie).get("/login").await,
        200,
        &["lang=\"en\"", "Sign in"],
    );
}
