use serde_json::{Value, json};
use server::testing::TestApp;

use super::support::*;
use crate::support::*;

/// A sound package, a damaged one, and one of an ordinary prompt.
async fn inspected() -> (TestApp, [String; 3]) {
    let app = TestApp::with_settings(BY_HAND).await;
    let prompt = orders(&app, "").await;
    let ordinary = Prompt::live(&app, "triage").await.chat(json!({})).await;
    let ordinary = ordinary.header("x-promptgate-package-id").unwrap().to_owned();
    let ids = [report(&prompt, "250").await, report(&prompt, "twelve").await, ordinary];
    assert_eq!(get(&app, "overview").await["backlog"], 3);
    assert_eq!(inspect(&app).await, 3);
    (app, ids)
}

#[tokio::test]
async fn a_failing_version_leads_the_overview_among_many_prompts() {
    let (app, _) = inspected().await;
    for number in 0..50 {
        Prompt::live(&app, &format!("early{number}")).await.chat(json!({})).await;
    }
    let overview = get(&app, "overview").await;
    assert_eq!(items(&overview["versions"]).len(), 50);
    let failing = json!({ "promptKey": "orders", "verdicts": { "FAIL": 1, "PASS": 1 } });
    assert_fields(&overview["versions"][0], failing);
    let chosen = get(&app, "overview?promptKey=triage").await;
    assert_eq!(column(&chosen["versions"], "promptKey"), ["triage"]);
}

#[tokio::test]
async fn each_figure_of_the_overview_has_a_list_of_its_packages() {
    let (app, [sound, damaged, ordinary]) = inspected().await;
    let overview = get(&app, "overview").await;
    assert_fields(
        &overview,
        json!({
            "verdicts": { "PASS": 1, "FAIL": 1, "NOT_APPLICABLE": 1, "INCOMPLETE": 0 },
            "entries": [{ "block": "ORDER", "entry": "Total", "packages": 1 }],
            "resources": [{ "resource": "/orders/7", "packages": 1 }],
            "versions": [{ "promptKey": "orders", "verdicts": { "FAIL": 1 } }, { "promptKey": "triage" }],
        }),
    );
    let accuracy = items(&overview["trend"]).iter().find(|it| it["checkCode"] == "FACT_ACCURACY");
    assert_fields(accuracy.unwrap(), json!({ "day": "2026-01-01", "matched": 1, "mismatched": 1 }));

    for (query, expected) in [
        ("verdict=NOT_APPLICABLE", vec![&ordinary]),
        ("promptKey=orders", vec![&damaged, &sound]),
        ("promptKey=orders&size=1&page=1", vec![&sound]),
        ("checkCode=FACT_ACCURACY", vec![&damaged]),
        ("checkCode=FACT_ACCURACY&outcome=MATCHED", vec![&sound]),
        ("entry=Total&outcome=MISMATCH", vec![&damaged]),
        ("resource=/orders/7", vec![&damaged]),
        ("entry=Large", vec![]),
        ("to=2025-12-31T00:00:00Z", vec![]),
    ] {
        let found = get(&app, &format!("packages?{query}")).await;
        assert_eq!(column(&found["rows"], "packageId"), expected, "{query}");
    }
    let bad = app.admin.get(&format!("{INSPECTION}/packages?verdict=FINE")).await;
    assert_eq!(bad.status, 400, "{}", bad.text);
}

#[tokio::test]
async fn a_package_is_shown_line_by_line_and_none_of_its_text_is_stored_again() {
    let (app, [_, damaged, _]) = inspected().await;
    let view = get(&app, &format!("packages/{damaged}")).await;
    assert_fields(
        &view["lines"][2],
        json!({
            "role": "user", "lineNumber": 2, "text": "[O1] Total: twelve; source host",
            "findings": [
                { "checkCode": "RENDER_MATCH" },
                { "checkCode": "FACT_ACCURACY", "factId": "O1", "expected": "250", "actual": "twelve" },
            ],
        }),
    );
    assert_fields(
        &view["changes"],
        json!({ "verdictChanged": false, "appeared": [], "resolved": [] }),
    );
    assert!(!app.database.texts("SELECT body FROM inspections").await.concat().contains("twelve"));

    let package = app.admin.get(&format!("/api/v1/evidence/packages/{damaged}")).await.json_of(200);
    assert_eq!(column(&package["reads"], "actor"), ["admin"]);
    assert_problem(
        app.admin.get(&format!("{INSPECTION}/packages/x")).await,
        404,
        "UNKNOWN_PACKAGE",
        &[],
    );
}

#[tokio::test]
async fn a_package_or_a_period_is_inspected_again_on_request() {
    let (app, [_, damaged, _]) = inspected().await;
    let again = format!("{INSPECTION}/packages/{damaged}/reinspect");
    assert_fields(
        &app.admin.post(&again, Value::Null).await.json_of(200),
        json!({ "verdict": "FAIL" }),
    );
    assert_fields(
        &get(&app, &format!("packages/{damaged}")).await["history"],
        json!([
            { "trigger": "OPERATOR", "actor": "admin" },
            { "trigger": "AUTO", "actor": null },
        ]),
    );

    let route = format!("{INSPECTION}/reinspections");
    assert_eq!(app.admin.post(&route, json!({})).await.status, 400);
    let period = json!({ "from": "2026-01-01T00:00:00Z", "to": "2026-01-02T00:00:00Z", "promptKey": "orders" });
    assert_fields(
        &app.admin.post(&route, period).await.json_of(200),
        json!({ "packages": 2, "uninspected": 2 }),
    );
    // The verdicts stand until they are made again.
    let standing = json!({ "entries": [{ "entry": "Total", "packages": 1 }], "backlog": 2 });
    assert_fields(&get(&app, "overview").await, standing);
    assert_eq!((inspect(&app).await, verdict(&app, &damaged).await), (2, "FAIL".to_owned()));
}
