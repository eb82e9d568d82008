//! Retries, concurrency, cancelling and resuming.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::{Value, json};
use server::testing::{MockProvider, TestApp, completion, eventually};

use super::gate::{UNMEASURED, with_candidate};
use super::run::{stored_cases, without_probes};
use crate::support::*;

/// Starts `v2` on a node, and waits until all but `ticket 3` is stored. That is never answered.
async fn stuck_on(node: &TestApp, triage: &Prompt) -> Value {
    triage.push_suite(without_probes(cases(3))).await.json_of(200);
    node.provider.answer_with(async |request| match request.last_message() {
        "ticket 3" => std::future::pending().await,
        ticket => completion(ticket),
    });
    let run = triage.on(node).start_evaluation("v2").await.json_of(202);
    eventually("two cases to be stored, and the third to be asked", async || {
        let again = triage.on(node).start_evaluation("v2").await.json_of(202);
        assert_eq!(again["evaluationId"], run["evaluationId"]);
        (again["casesDone"] == 2 && node.provider.received().len() == 5).then_some(())
    })
    .await;
    node.provider.answer_with(async |request| completion(request.last_message()));
    run
}

#[tokio::test]
async fn a_run_goes_on_after_a_restart_with_the_cases_that_it_began_with() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    let run = stuck_on(&app, &triage).await;
    assert_eq!(blockers(triage.canary("v2", 10).await), UNMEASURED);
    triage.push_suite(json!({ "cases": cases(9) })).await.json_of(200);

    app.node.stop().await;
    let restarted = app.another_node("").await;

    assert_fields(
        &triage.on(&restarted).outcome_of(&run).await,
        json!({ "status": "FINISHED", "casesDone": 3, "suiteChanged": true }),
    );
    let asked = app.provider.received();
    assert_eq!(Vec::from_iter(asked[5..].iter().map(|it| it.last_message())), ["ticket 3"; 2]);
}

#[tokio::test]
async fn another_node_takes_over_once_the_lease_of_a_dead_one_lapses() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    let run = stuck_on(&app, &triage).await;
    // A node that is killed leaves its lease behind.
    app.database.execute("UPDATE leases SET holder = 'a node that died'").await;
    app.node.stop().await;
    let other = app.another_node("").await;

    other.advance(Duration::from_mins(1));

    let triage = triage.on(&other);
    assert_fields(&triage.outcome_of(&run).await, json!({ "status": "FINISHED", "casesDone": 3 }));
    triage.canary("v2", 10).await.json_of(200);
}

#[tokio::test]
async fn a_cancelled_run_keeps_its_results_passes_no_gate_and_stays_on_record() {
    let app = TestApp::with_settings("evaluation: { concurrency: 1 }").await;
    let triage = with_candidate(&app).await;
    let run = stuck_on(&app, &triage).await;
    let cancel = format!("/api/v1/evaluations/{}/cancel", text(&run["evaluationId"]));

    let other = app.another_node("").await;
    assert_fields(
        &other.admin.post(&cancel, json!({})).await.json_of(200),
        json!({ "status": "CANCELLED", "fault": "admin cancelled it", "passed": false }),
    );
    other.node.stop().await;

    assert_problem(app.admin.post(&cancel, json!({})).await, 422, "NOT_RUNNING", &[]);
    assert_eq!(blockers(triage.canary("v2", 10).await), UNMEASURED);
    // The node has one call at a time, so this ends only if the stuck call was dropped.
    let next = triage.evaluate("v2").await;
    assert_fields(&next["evidence"]["earlierAttempts"], json!([{ "status": "CANCELLED" }]));
    assert_eq!(stored_cases(&app, &run, "").await["total"], 2);
}

#[tokio::test]
async fn two_runs_together_stay_within_the_nodes_concurrency() {
    let app = TestApp::with_settings("evaluation: { concurrency: 2 }").await;
    let triage = with_candidate(&app).await;
    let (open, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let (gate, seen) = (Arc::new(tokio::sync::RwLock::new(())), most.clone());
    let closed = gate.clone().write_owned().await;
    app.provider.answer_with(move |request| {
        let (open, gate) = (open.clone(), gate.clone());
        seen.fetch_max(open.fetch_add(1, SeqCst) + 1, SeqCst);
        async move {
            drop(gate.read().await);
            open.fetch_sub(1, SeqCst);
            completion(request.last_message())
        }
    });
    let runs = [triage.start_evaluation("v1").await.json, triage.start_evaluation("v2").await.json];
    eventually("two calls", async || (most.load(SeqCst) >= 2).then_some(())).await;
    triage.add("v3").await;
    drop(closed);

    for run in &runs {
        assert_eq!(triage.outcome_of(run).await["passed"], true);
    }
    assert_eq!(most.load(SeqCst), 2);
}

/// One case on the live version, whose first `failures` calls get this status and header.
async fn after_failing(
    settings: &str,
    failures: usize,
    status: u16,
    header: (&'static str, &'static str),
) -> (Value, usize) {
    let app = TestApp::with_settings(&format!("evaluation: {{ {settings} }}")).await;
    let triage = Prompt::live(&app, "triage").await;
    triage.push_suite(without_probes(cases(1))).await.json_of(200);
    let calls = AtomicUsize::new(0);
    app.provider.answer_with(move |request| {
        std::future::ready(match calls.fetch_add(1, SeqCst) < failures {
            true => (StatusCode::from_u16(status).unwrap(), [header]).into_response(),
            false => completion(request.last_message()),
        })
    });
    (triage.evaluate("v1").await, app.provider.received().len())
}

#[tokio::test]
async fn only_an_error_that_may_pass_is_retried_and_only_so_often() {
    for (failures, status, outcome, calls) in
        [(3, 503, "FINISHED", 4), (4, 429, "INCOMPLETE", 4), (1, 401, "INCOMPLETE", 1)]
    {
        let (run, made) = after_failing("retry-delay: 1ms", failures, status, ("x", "")).await;
        assert_eq!((text(&run["status"]), made), (outcome, calls), "{status}");
    }
}

/// The own delay is an hour, so a run that ends has obeyed the header. The clock says 2026-01-01.
#[tokio::test]
async fn retry_after_is_obeyed_in_each_of_its_forms() {
    for (header, least_ms) in [
        (("retry-after", "1"), 1000),
        (("retry-after-ms", "700"), 700),
        (("retry-after", "Thu, 01 Jan 2026 00:00:01 GMT"), 1000),
        (("retry-after", "-5"), 0),
    ] {
        let started = Instant::now();
        let (run, calls) = after_failing("retry-delay: 1h", 1, 429, header).await;
        assert_eq!((text(&run["status"]), calls), ("FINISHED", 2));
        assert!(started.elapsed() >= Duration::from_millis(least_ms), "{header:?}");
    }
    for wait in ["121", "1e300"] {
        let (run, calls) = after_failing("", 1, 429, ("retry-after", wait)).await;
        assert_mentions(text(&run["fault"]), &["429", "evaluation.max-retry-wait"]);
        assert_eq!(calls, 1);
    }
}

#[tokio::test]
async fn a_run_that_fails_or_is_incomplete_is_announced_without_what_was_said() {
    let receiver = MockProvider::start().await;
    let endpoint = "secret-env: WEBHOOK_SECRET, events: [evaluation.failed]";
    let settings = format!("webhooks: {{ ops: {{ url: '{}', {endpoint} }} }}", receiver.url);
    let app = TestApp::with_settings(&settings).await;
    let triage = with_candidate(&app).await;
    triage.evaluate("v2").await;
    app.provider.answer_with(async |_| completion("private"));
    let failed = triage.evaluate("v2").await;
    app.provider.answer_with(async |_| (StatusCode::BAD_REQUEST, "private"));
    triage.evaluate("v2").await;

    let told = async || Some(receiver.received()).filter(|all| all.len() == 2);
    let told = eventually("two notices", told).await;
    let shortfalls = ["0.0% passed and `min-pass-rate` is 80.0%"];
    assert_fields(
        &told[0].json["data"],
        json!({ "evaluationId": failed["evaluationId"], "cases": 2, "shortfalls": shortfalls }),
    );
    assert!(told.iter().all(|notice| !notice.text.contains("private")));
}
