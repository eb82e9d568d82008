//! A caller's tools and parameters, wherever its request is asked again.

use serde_json::json;
use server::testing::{TestApp, eventually};

use super::callers::Conversation;
use super::stand_ins::{WIRES, Wire, agent_file, go_live, site};
use crate::support::*;

fn request(wire: Wire) -> Conversation {
    let mut talk = Conversation::new(wire, false, &format!("Order 7, by {wire:?}?")).with_tool();
    talk.options["temperature"] = 0.25.into();
    talk
}

/// Waits until the Responses provider, which only the candidate uses, has been asked all three.
async fn assert_candidate_got_them(app: &TestApp) {
    let sent = eventually("the candidate's calls", async || {
        let all = app.provider.received().into_iter();
        let own =
            all.filter(|it| it.path == Wire::Responses.path() && it.text.contains("Order 7, by"));
        Some(own.collect::<Vec<_>>()).filter(|own| own.len() >= WIRES.len())
    });
    for call in sent.await {
        assert_eq!(
            (&call.json["tools"][0]["name"], &call.json["temperature"]),
            (&json!("look_up"), &json!(0.25))
        );
    }
}

async fn with_candidate(app: &TestApp) -> Prompt {
    let prompt = go_live(app, "agent", "anthropic", "").await;
    prompt.add_file("v2", &agent_file("openai-responses", "")).await;
    prompt
}

#[tokio::test]
async fn a_shadow_keeps_them_and_its_pairs_agree_whatever_the_calls_ids() {
    let app = site("").await;
    let prompt = with_candidate(&app).await;
    let monitors = json!({ "looks": { "calls": [{ "name": "look_up" }] } });
    prompt.push_suite(json!({ "policy": { "monitors": monitors } })).await.json_of(200);
    prompt.move_to("v2", "SHADOW").await.json_of(200);
    for wire in WIRES {
        request(wire).go_on(&app, "agent").await;
    }
    assert_candidate_got_them(&app).await;
    let pairs = eventually("three pairs", async || {
        let quality = app.admin.get("/api/v1/quality?promptKey=agent").await.json_of(200);
        items(&quality["versions"])
            .iter()
            .map(|it| it["pairs"][0].clone())
            .find(|it| it["count"] == 3)
    });
    assert_fields(&pairs.await, json!({ "won": 0, "lost": 0 }));
}

#[tokio::test]
async fn a_replay_keeps_them() {
    let app = site("").await;
    let prompt = with_candidate(&app).await;
    for wire in WIRES {
        request(wire).go_on(&app, "agent").await;
    }
    app.advance(std::time::Duration::from_secs(1));
    prompt.post("/api/v1/replays", json!({ "candidate": "v2" })).await.json_of(202);
    assert_candidate_got_them(&app).await;
}

#[tokio::test]
async fn a_case_from_traffic_keeps_them_and_expects_the_calls_that_were_made() {
    let app = site("").await;
    let prompt = with_candidate(&app).await;
    let bare = json!({
        "variables": { "question": "By hand" }, "tools": [{ "name": "look_up" }],
        "expect": { "calls": [{ "name": "look_up", "arguments": { "order": 7.0 } }] },
    });
    prompt.push_suite(json!({ "cases": [bare], "policy": { "min-cases": 4 } })).await.json_of(200);
    for wire in WIRES {
        let reply = request(wire).send(&app, "agent").await;
        let path = format!(
            "/api/v1/evidence/packages/{}/case",
            reply.header("x-promptgate-package-id").unwrap()
        );
        app.admin.post(&path, json!({})).await.json_of(200);
    }

    let run = prompt.evaluate("v2").await;

    assert_eq!(run["summary"]["quality"], json!({ "passed": 4, "failed": 0, "errors": 0 }));
    assert_candidate_got_them(&app).await;
    let suite = app.admin.get("/api/v1/suites/agent").await.json_of(200);
    assert_eq!(
        suite["cases"][3]["expect"],
        json!({ "calls": [{ "name": "look_up", "arguments": { "order": 7 } }] })
    );
}
