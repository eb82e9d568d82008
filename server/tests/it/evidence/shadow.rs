use std::collections::BTreeSet;

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::{Value, json};
use server::testing::{Received, TestApp, completion, eventually};
use tokio::sync::watch;

use super::reports::rendered;
use super::support::*;
use crate::support::*;

const ALL: &str = "shadow: { sample-percent: 100, daily-call-cap: 1000 }";

/// `v1` is ACTIVE and `v2` in SHADOW.
async fn shadowed(settings: &str) -> (TestApp, Prompt) {
    let (app, triage) = live(settings).await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    (app, triage)
}

/// The calls of `v2`, but for its evaluation's.
fn shadow_calls(app: &TestApp) -> Vec<Received> {
    let of_traffic =
        |call: &Received| is_shadow(call) && !call.last_message().starts_with("ticket");
    app.provider.received().into_iter().filter(of_traffic).collect()
}

async fn limit(prompt: &Prompt, fields: Value) -> Value {
    let body = merged(json!({ "promptVersion": "v2" }), fields);
    prompt.post(&format!("{RELEASES}/shadow"), body).await.json_of(200)
}

#[tokio::test]
async fn gateway_and_render_traffic_is_shadowed_and_paired_under_either_selector() {
    for selector in ["selector: registry", "selector: configuration\nactive: v1"] {
        let unsampled = "evidence: { full-capture-after-change: 0, sample-percent: 0 }";
        let (app, triage) = shadowed(&format!("{ALL}\n{selector}\n{unsampled}")).await;
        let observed = seal(&triage, json!({})).await;
        let reported = app.admin.post(EVIDENCE, rendered(&app).await).await.json_of(200);
        assert_eq!(triage.render(json!({})).await.json["capture"], true);

        let counts = json!({ "sampled": 3, "run": 3, "callsToday": 3 });
        assert_fields(&shadow_counts(&triage, 3).await, counts);
        let calls = shadow_calls(&app);
        assert_eq!(calls.len(), 3);
        for decision in [&observed, text(&reported["packageId"])] {
            let shadow = view(&app, text(&view(&app, decision).await["pair"]["packageId"])).await;
            let package = json!({
                "stage": "SHADOW", "content": { "request": calls[0].text },
                "descriptor": { "promptVersion": "v2", "releaseStatus": "SHADOW" },
            });
            assert_fields(
                &shadow,
                json!({ "package": package, "pair": { "packageId": decision } }),
            );
        }
    }
}

#[tokio::test]
async fn the_sample_goes_by_the_event_id_and_the_release_may_set_it() {
    let (app, triage) = shadowed("").await;
    triage.chat(json!({})).await.json_of(200);
    let own = limit(&triage, json!({ "samplePercent": 30 })).await;
    assert_fields(&own, json!({ "sampled": 0, "dailyCallCap": 100 }));

    let node = app.another_node("").await;
    for number in 0..60 {
        let (ticket, event) = (format!("event {number}"), json!({ "id": number }));
        for caller in [&triage, &triage.on(&node)] {
            let fields = json!({ "variables": { "ticket": ticket }, "event": event });
            caller.render(fields).await.json_of(200);
        }
    }
    // Asking a node for the counts also saves its own.
    shadow_counts(&triage.on(&node), 0).await;
    let sampled = shadow_counts(&triage, 0).await["sampled"].as_i64().unwrap();
    assert_eq!(shadow_counts(&triage, sampled).await["run"], sampled);
    let calls = shadow_calls(&app);
    let events: BTreeSet<&str> = calls.iter().map(Received::last_message).collect();
    assert_eq!(calls.len(), 2 * events.len(), "each is taken by both nodes or by neither");
    assert!((9..=27).contains(&events.len()), "{events:?}");
}

#[tokio::test]
async fn a_shadow_starts_after_the_live_stream_and_makes_one_plain_call_whatever_it_is_told() {
    let (app, triage) = shadowed(ALL).await;
    let mut stream = OpenStream::of(&app, "triage").await;
    let function = json!({ "name": "refund", "arguments": "{}" });
    let call = json!({ "id": "1", "type": "function", "function": function });
    let message = json!({ "role": "assistant", "content": null, "tool_calls": [call] });
    let answer = json!({ "choices": [{ "message": message, "finish_reason": "tool_calls" }] });
    app.provider.answer_with(move |_| std::future::ready(axum::Json(answer.clone())));
    stream.say(chunk("bug"));
    stream.hear().await;
    assert_eq!(shadow_counts(&triage, 0).await["sampled"], 0);

    stream.say("data: [DONE]\n\n");
    assert!(!stream.rest().await.contains("refund"));
    assert_eq!(shadow_counts(&triage, 1).await["run"], 1);
    let streamed: Vec<_> =
        shadow_calls(&app).iter().map(|call| call.json["stream"].clone()).collect();
    assert_eq!(streamed, [Value::Null]);
    assert_mentions(
        text(&get(&app, "packages?stage=SHADOW").await["rows"][0]["decision"]),
        &["refund"],
    );
}

#[tokio::test]
async fn a_shadow_provider_that_fails_changes_no_live_answer() {
    let (app, triage) = shadowed(ALL).await;
    app.provider.answer_with(async |call| match (is_shadow(&call), call.last_message()) {
        (false, _) => completion("bug"),
        (true, "down") => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        (true, _) => "<html>".into_response(),
    });
    for ticket in ["down", "garbled"] {
        let answer = ask(&triage, ticket, json!({})).await.json_of(200);
        assert_eq!(answer["choices"][0]["message"]["content"], "bug");
    }
    assert_fields(&shadow_counts(&triage, 2).await, json!({ "sampled": 2, "failed": 2 }));
    assert_eq!(shadow_calls(&app).len(), 2, "a failure is not retried");
    assert_eq!(found(&app, "stage=SHADOW").await.len(), 2);
}

/// Holds every shadow's call until the sender says `true`.
fn hang_shadows(app: &TestApp) -> watch::Sender<bool> {
    let (release, released) = watch::channel(false);
    app.provider.answer_with(move |call| {
        let mut released = released.clone();
        async move {
            drop(released.wait_for(|free| *free || !is_shadow(&call)).await);
            completion("bug")
        }
    });
    release
}

#[tokio::test]
async fn a_shadow_provider_that_hangs_holds_up_no_answer_and_fills_a_bounded_queue() {
    let (app, triage) = shadowed("shadow: { sample-percent: 100, daily-call-cap: 10 }").await;
    let release = hang_shadows(&app);
    for _ in 0..300 {
        let answer = triage.chat(json!({})).await.json_of(200);
        assert_eq!(answer["choices"][0]["message"]["content"], "bug");
    }
    let waiting = json!({ "sampled": 300, "skipped": 300 - 256, "run": 0, "failed": 0 });
    assert_fields(&shadow_counts(&triage, 44).await, waiting);
    eventually("four calls", async || (shadow_calls(&app).len() == 4).then_some(())).await;

    release.send(true).unwrap();
    assert_fields(&shadow_counts(&triage, 300).await, json!({ "run": 10, "capped": 246 }));
    triage.chat(json!({})).await.json_of(200);
    assert_fields(&shadow_counts(&triage, 301).await, json!({ "skipped": 44, "capped": 247 }));
}

#[tokio::test]
async fn the_queue_is_bounded_in_bytes_too_and_does_not_hold_up_a_stop() {
    let (app, triage) = shadowed(ALL).await;
    let _release = hang_shadows(&app);
    let variables = json!({ "ticket": "hello", "unused": "x".repeat(3 << 20) });
    for _ in 0..7 {
        triage.render(json!({ "variables": variables })).await.json_of(200);
    }
    let counts = shadow_counts(&triage, 2).await;
    assert_fields(&counts, json!({ "sampled": 7, "skipped": 2, "failed": 0 }));

    app.node.stop().await;
    let restarted = app.another_node("").await;
    assert_eq!(shadow_counts(&triage.on(&restarted), 7).await["skipped"], 7);
}

#[tokio::test]
async fn a_shadow_that_a_stop_cuts_off_is_sealed_even_if_it_is_larger_than_the_queue() {
    let (app, triage) = shadowed(ALL).await;
    let _release = hang_shadows(&app);
    let variables = json!({ "ticket": "hello", "unused": "x".repeat(17 << 20) });
    triage.render(json!({ "variables": variables })).await.json_of(200);
    eventually("the call", async || (shadow_calls(&app).len() == 1).then_some(())).await;

    app.node.stop().await;
    assert_eq!(app.database.texts("SELECT stage FROM packages").await.len(), 1);
}

#[tokio::test]
async fn a_copy_weighs_what_it_takes_in_memory_however_short_its_text() {
    let (app, triage) = shadowed(ALL).await;
    let _release = hang_shadows(&app);
    let variables = json!({ "ticket": "hello", "unused": vec![[0]; 15_000] });
    for _ in 0..5 {
        triage.render(json!({ "variables": variables })).await.json_of(200);
    }
    assert_fields(&shadow_counts(&triage, 3).await, json!({ "sampled": 5, "skipped": 3 }));
}

#[tokio::test]
async fn the_cap_holds_across_a_restart_and_two_nodes_until_the_utc_day_ends() {
    let (app, triage) = shadowed(ALL).await;
    limit(&triage, json!({ "dailyCallCap": 5 })).await;
    for _ in 0..3 {
        triage.render(json!({})).await.json_of(200);
    }
    shadow_counts(&triage, 3).await;
    app.node.stop().await;

    let nodes = [app.another_node(ALL).await, app.another_node(ALL).await];
    let callers = nodes.each_ref().map(|node| triage.on(node));
    let second = std::time::Duration::from_secs(1);
    app.advance(DAY - second);
    futures::future::join_all((0..12).map(|n| callers[n % 2].render(json!({})))).await;
    let counts = json!({ "sampled": 15, "run": 5, "capped": 10, "callsToday": 5 });
    assert_fields(&shadow_counts(&callers[0], 15).await, counts);
    assert_eq!(shadow_calls(&app).len(), 5);

    app.advance(second);
    callers[0].render(json!({})).await.json_of(200);
    assert_fields(&shadow_counts(&callers[0], 16).await, json!({ "run": 6, "callsToday": 1 }));
}

#[tokio::test]
async fn a_shadow_that_cannot_or_must_not_run_is_skipped_with_no_call() {
    let (app, triage) = shadowed(ALL).await;
    let hosted = json!({ "tools": [{ "type": "web_search" }] });
    triage.chat(hosted).await.json_of(200);
    let mut skipped = 1;
    for why in [
        "providers: { other: { kind: openai, base-url: MOCK_URL } }",
        "selector: configuration\nactive: v2",
        "evidence: { capture-enabled: false }",
        "# its content does not verify",
    ] {
        if why.starts_with('#') {
            damage(&app, "v2").await;
        }
        let node = app.another_node(&format!("{ALL}\n{why}")).await;
        triage.on(&node).render(json!({})).await.json_of(200);
        skipped += 1;
        let counts = json!({ "sampled": skipped, "skipped": skipped, "callsToday": 0 });
        assert_fields(&shadow_counts(&triage.on(&node), skipped).await, counts);
    }
    assert_eq!(shadow_calls(&app).len(), 0);
}

#[tokio::test]
async fn a_request_that_the_shadow_cannot_render_fails_without_using_the_cap() {
    let (app, triage) = live(ALL).await;
    let case =
        |n| merged(case(n), json!({ "variables": { "ticket": format!("ticket {n}"), "tone": 1 } }));
    triage.push_suite(json!({ "cases": [case(1), case(2)] })).await.json_of(200);
    triage.add_file("v2", &prompt_file("", "Be {{ tone }}.", ECHO)).await;
    triage.qualify("v2").await;

    seal(&triage, json!({})).await;
    assert_fields(&shadow_counts(&triage, 1).await, json!({ "failed": 1, "callsToday": 0 }));
    assert_eq!(found(&app, "").await.len(), 1);
}
