//! A prompt's suite and policy, as its page changes them.

use reqwest::Method;
use serde_json::json;
use server::testing::{Client, Reply};

use super::evidence::{live, shows};

async fn upload(browser: &Client, csv: &str) -> Reply {
    let part = "content-disposition: form-data; name=\"cases\"; filename=\"cases.csv\"";
    let request = browser
        .request(Method::POST, "/prompts/suite?promptKey=triage")
        .header("content-type", "multipart/form-data; boundary=x");
    Reply::to(request.body(format!("--x\r\n{part}\r\n\r\n{csv}\r\n--x--\r\n"))).await
}

#[tokio::test]
async fn saved_columns_read_the_next_upload_and_a_corrected_row_replaces_the_older() {
    let (app, admin) = live("").await;
    let policy = [("policy", "columns: { text: ticket, category: expected }")];
    admin.post_form("/prompts/policy?promptKey=triage", &policy).await;

    shows(&upload(&admin, "text,category\nA refund,bug\nA crash,bug").await, 200, &["2 cases"]);
    shows(
        &upload(&admin, "text,category\nA refund,billing").await,
        200,
        &["2 cases", "replaced 1"],
    );

    let suite = app.admin.get("/api/v1/suites/triage").await.json_of(200);
    let cases = suite["cases"].as_array().unwrap().iter();
    let read: Vec<_> =
        cases.map(|case| [&case["variables"]["ticket"], &case["expect"]["equals"]]).collect();
    assert_eq!(json!(read), json!([["A crash", "bug"], ["A refund", "billing"]]));
}
