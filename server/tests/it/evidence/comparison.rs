use std::time::Duration;

use serde_json::{Value, json};
use server::testing::{TestApp, completion};

use super::support::*;
use crate::support::*;

/// Four shadowed requests, a second apart. The versions disagree on the second alone, though
/// their whole answers never match.
async fn compared() -> (TestApp, Prompt) {
    let app = TestApp::with_settings("shadow: { sample-percent: 100 }").await;
    let triage = Prompt::new(&app, "triage");
    for (version, temperature) in [("v1", 0), ("v2", 1)] {
        let front = format!("decision: action\nparameters: {{ temperature: {temperature} }}");
        triage.add_file(version, &prompt_file(&front, &format!("You are {version}."), ECHO)).await;
    }
    let suite = json!({ "cases": cases(2), "policy": { "min-cases": 2 } });
    triage.push_suite(suite).await.json_of(200);
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    triage.qualify("v2").await;
    app.provider.answer_with(async |call| {
        let action =
            if is_shadow(&call) && call.last_message() == "odd" { "BLOCK" } else { "ALLOW" };
        completion(&json!({ "action": action, "why": is_shadow(&call) }).to_string())
    });
    for ticket in ["plain", "odd", "plain", "plain"] {
        app.advance(Duration::from_secs(1));
        ask(&triage, ticket, json!({})).await.json_of(200);
    }
    shadow_counts(&triage, 4).await;
    (app, triage)
}

async fn compare(prompt: &Prompt, more: &str) -> Value {
    prompt.report("/compare", &format!("base=v1&candidate=v2&{more}")).await.json_of(200)
}

#[tokio::test]
async fn a_comparison_shows_the_changes_the_outcomes_and_the_disagreement_first() {
    let (app, triage) = compared().await;
    let comparison = compare(&triage, "").await;

    let outcome = |version, stage, action, count| {
        let group = json!({ "bundleVersion": version, "stage": stage, "action": action });
        merged(group, json!({ "packages": count }))
    };
    let cost =
        |stage| json!({ "stage": stage, "packages": 4, "inputTokens": 11.0, "outputTokens": 2.0 });
    let pair = |action| json!({ "decisionAction": "ALLOW", "shadowAction": action });
    let expected = json!({
        "texts": [{ "name": "section system" }, { "name": "parameters" }],
        "outcomes": [
            outcome("v1", "DECISION", "ALLOW", 4),
            outcome("v2", "SHADOW", "ALLOW", 3),
            outcome("v2", "SHADOW", "BLOCK", 1),
        ],
        "costs": [cost("DECISION"), cost("SHADOW")],
        "cases": {
            "shadows": 4, "paired": 4, "changed": 1,
            "changes": [merged(pair("BLOCK"), json!({ "requests": 1 }))],
            "pairs": (["BLOCK", "ALLOW", "ALLOW", "ALLOW"].map(pair)),
        },
    });
    assert_fields(&comparison, expected);
    assert!(comparison["costs"][1]["latencyMs"].is_f64());
    assert_eq!(column(&acts(&app, "access").await, "action"), ["compare"]);
    for side in ["decisionPackageId", "shadowPackageId"] {
        let package = view(&app, text(&comparison["cases"]["pairs"][0][side])).await;
        assert_eq!(package["package"]["content"]["input"]["variables"]["ticket"], "odd");
    }
}

#[tokio::test]
async fn a_comparison_covers_its_period_and_scope_and_pairs_only_what_has_a_decision() {
    let (app, triage) = compared().await;
    triage.within("staging").render(json!({})).await.json_of(200);
    shadow_counts(&triage, 5).await;
    let counts = async |prompt: &Prompt, period: &str| {
        let cases = &compare(prompt, period).await["cases"];
        ["shadows", "paired", "changed"].map(|name| cases[name].as_i64().unwrap())
    };

    assert_eq!(counts(&triage, "").await, [5, 4, 1]);
    assert_eq!(counts(&triage.within("staging"), "").await, [1, 0, 0]);
    assert_eq!(counts(&triage, "from=2026-01-01T00:00:03Z").await, [3, 2, 0]);
    app.advance(8 * DAY);
    assert_eq!(counts(&triage, "").await, [0, 0, 0]);
    triage.report("/compare", "base=v1&candidate=v9").await.json_of(404);
}

#[tokio::test]
async fn a_pair_with_no_decision_on_a_side_is_not_comparable() {
    let (app, triage) = compared().await;
    app.provider.answer_with(async |call| match (call.last_message(), is_shadow(&call)) {
        ("fenced", _) => completion("```json\n{\"action\": \"ALLOW\"}\n```"),
        (_, true) => {
            axum::response::IntoResponse::into_response(axum::http::StatusCode::BAD_GATEWAY)
        }
        (_, false) => completion(r#"{"action": "ALLOW"}"#),
    });
    for ticket in ["fenced", "the shadow fails"] {
        ask(&triage, ticket, json!({})).await.json_of(200);
    }
    shadow_counts(&triage, 6).await;

    let cases = &compare(&triage, "").await["cases"];
    let counts =
        json!({ "paired": 6, "changed": 1, "notComparable": 2, "changes": [{ "requests": 1 }] });
    assert_fields(cases, counts);
    let results = ["DIFFERS", "NOT_COMPARABLE", "NOT_COMPARABLE", "AGREES", "AGREES", "AGREES"];
    assert_eq!(column(&cases["pairs"], "result"), results);
}

#[tokio::test]
async fn a_flood_of_decisions_is_cut_short_and_crowds_out_no_pair() {
    let (app, triage) = compared().await;
    assert_eq!(compare(&triage, "").await["limitedTo"], Value::Null);
    let kept =
        "prompt_key, scope, version, stage, captured_at, decision, salt, dictionary, payload";
    let copy = format!(
        "WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 2100)
         INSERT INTO packages (leaf_index, package_id, request_key, {kept})
         SELECT -n, 'copy' || n, 'copy' || n, {kept} FROM copies,
            (SELECT * FROM packages WHERE stage = 'DECISION' ORDER BY leaf_index DESC LIMIT 1) AS last"
    );
    app.database.execute(&copy).await;
    assert_fields(
        &compare(&triage, "").await,
        json!({ "limitedTo": 2000, "costs": [{ "packages": 2000 }, { "packages": 4 }], "cases": { "paired": 4, "changed": 1 } }),
    );
}
