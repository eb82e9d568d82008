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
    let policy = [
        ("min-cases", ""),
        ("columns.0.name", "text"),
        ("columns.0.variable", "ticket"),
        ("columns.1.name", "category"),
        ("columns.1.variable", "expected"),
    ];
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

#[tokio::test]
async fn cases_are_searched_changed_deleted_and_downloaded() {
    let (_app, admin) = live("").await;
    upload(&admin, "ticket,expected\nA refund,bug\n007,other\nA crash,bug").await;
    let edit_of = async |search: &str| {
        let page = admin.get(&format!("/prompts/tests?promptKey=triage&q={search}")).await.text;
        let links =
            page.split('"').filter(|it| it.starts_with("/prompts/case?") && it.contains("case="));
        let links: Vec<_> = links.map(|it| it.replace("&amp;", "&")).collect();
        assert_eq!(links.len(), 1);
        links[0].clone()
    };
    let (refund, crash, agent) =
        (edit_of("REFUND").await, edit_of("crash").await, edit_of("007").await);
    let mended = [("var.ticket", "A refund"), ("expected", "billing"), ("mustHold", "true")];
    shows(&admin.post_form(&refund, &mended).await, 200, &["Case 1 is saved"]);
    shows(&admin.post_form(&refund, &mended).await, 409, &["Someone has changed", ">billing<"]);
    shows(&admin.post_form(&agent, &[("var.ticket", "007")]).await, 400, &["has no check"]);
    shows(&admin.post_form(&crash, &[("then", "delete")]).await, 200, &["Case 3 is deleted"]);

    let file = admin.get("/prompts/cases.jsonl?promptKey=triage").await.text;
    let cases = file.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let read: Vec<_> =
        cases.map(|it| json!([it["variables"]["ticket"], it["expect"], it["must-hold"]])).collect();
    let expected =
        json!([["A refund", { "equals": "billing" }, true], ["007", { "equals": "other" }, null]]);
    assert_eq!(json!(read), expected);
}

#[tokio::test]
async fn a_policy_that_was_refused_for_a_typo_still_cannot_undo_a_later_change() {
    let (_app, admin) = live("").await;
    let form_in = |page: Reply| {
        let action = page.text.split('"').find(|it| it.starts_with("/prompts/policy?"));
        action.unwrap().replace("&amp;", "&")
    };
    let stale = form_in(admin.get("/prompts/tests?promptKey=triage").await);
    let other = form_in(admin.get("/prompts/tests?promptKey=triage").await);
    shows(
        &admin.post_form(&other, &[("min-cases", ""), ("max-drop", "0.005")]).await,
        200,
        &["policy is saved"],
    );

    let refused = admin.post_form(&stale, &[("min-cases", "abc")]).await;
    assert_eq!(refused.status, 400);
    let mended = admin.post_form(&form_in(refused), &[("min-cases", "30")]).await;
    shows(&mended, 409, &["has changed since you looked"]);
}
