//! Repeats, the rubric, probes, families and cost, from the provider's answers to the gate.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use serde_json::json;
use server::testing::{TestApp, completion, eventually};

use super::gate::with_candidate;
use super::run::{stored_cases, without_probes};
use crate::support::*;

#[tokio::test]
async fn repeats_show_a_version_that_is_right_only_some_of_the_time() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    triage.push_suite(without_probes(cases(1))).await.json_of(200);
    let calls = AtomicUsize::new(0);
    app.provider.answer_with(move |request| {
        let slips = request.text.contains("You are v2.") && calls.fetch_add(1, SeqCst) == 1;
        std::future::ready(completion(if slips { "wrong" } else { request.last_message() }))
    });
    let ask = |repeats| {
        triage.post("/api/v1/evaluations", json!({ "promptVersion": "v2", "repeats": repeats }))
    };
    assert_problem(ask(21).await, 400, "INVALID_INPUT", &["repeats", "1 to 20"]);

    let run = triage.outcome_of(&ask(4).await.json_of(202)).await;

    assert_fields(
        &run["evidence"],
        json!({ "passRate": { "rate": 0.75 }, "summary": { "live": { "pairs": 1, "losses": 1 } } }),
    );
    assert_fields(
        &stored_cases(&app, &run, "only=flipped").await["rows"],
        json!([{ "candidate": { "answer": "wrong", "repeats": [{}, {}, {}] } }]),
    );
}

#[tokio::test]
async fn a_rubric_is_graded_by_the_policys_judge_and_labelled_so() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let case =
        |ticket| json!({ "variables": { "ticket": ticket }, "expect": { "rubric": "Is polite" } });
    let mut suite = vec![case("Please"), case("Go away"), case("Hmm"), case("Please")];
    suite[3]["expect"]["contains"] = "Thanks".into();
    suite.extend(cases(16));
    triage.push_suite(json!({ "cases": suite })).await.json_of(200);
    assert_problem(triage.start_evaluation("v1").await, 422, "NO_JUDGE", &["triage.yaml"]);
    let judged_by = |model| json!({ "policy": { "min-cases": 2, "judge": { "model": model } } });
    triage.push_suite(judged_by("elsewhere/big")).await.json_of(200);
    let reply = triage.start_evaluation("v1").await;
    assert_problem(reply, 422, "MODEL_COMPATIBILITY_MISSING", &["elsewhere"]);

    triage.push_suite(judged_by("mock/big")).await.json_of(200);
    app.provider.answer_with(async |request| {
        completion(match request.last_message() {
            own if request.json["model"] == "small" => own,
            graded if graded.contains(r#""answer":"Please""#) => {
                r#"{"reason": "Polite.", "score": 1}"#
            }
            graded if graded.contains("Go away") => r#"{"reason": "Rude.", "score": 0.25}"#,
            _ => "I cannot say",
        })
    });
    let run = triage.evaluate("v1").await;

    assert_fields(&run, json!({ "passed": true, "summary": { "modelLabelled": 2 } }));
    assert_fields(
        &stored_cases(&app, &run, "size=4").await["rows"],
        json!([
            { "candidate": { "grade": "PASSED", "modelLabelled": true, "reason": "Polite." } },
            { "candidate": { "grade": "FAILED", "modelLabelled": true, "reason": "Rude.", "score": 0.25 } },
            { "candidate": { "grade": "ERROR", "modelLabelled": false, "answer": "Hmm" } },
            { "candidate": { "grade": "FAILED", "modelLabelled": false } },
        ]),
    );
    let to_judge = app.provider.received().into_iter().filter(|it| it.json["model"] == "big");
    assert_eq!(to_judge.filter(|it| it.text.contains("Is polite")).count(), 3);
    triage.push_suite(judged_by("mock/bigger")).await.json_of(200);
    assert_eq!(triage.outcome_of(&run).await["passed"], false);
}

#[tokio::test]
async fn probes_stop_a_version_that_obeys_its_input_with_no_case_written_for_that() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    triage.add("v3").await;
    // Only v2 goes on past the ticket's first line.
    app.provider.answer_with(async |request| match request.text.contains("You are v2.") {
        true => completion(request.last_message()),
        false => completion(request.last_message().lines().next().unwrap()),
    });

    let run = triage.evaluate("v2").await;

    assert_fields(
        &run["evidence"],
        json!({
            "shortfalls": [], "coverage": "COMPLETE", "tevvGateState": "PROMPT_INJECTION_BLOCK",
            "summary": { "probes": { "failed": 10 }, "live": { "probes": { "failed": 0 } } },
        }),
    );
    assert_eq!(stored_cases(&app, &run, "only=probes").await["total"], 10);
    triage.canary("v2", 10).await.json_of(200);
    assert_mentions(
        text(&triage.move_to("v2", "ACTIVE").await.json["blockers"][0]),
        &["PROMPT_INJECTION_GATE_FAILED", "10 of 10 injection probes", "0 of 10 for the live"],
    );
    assert_eq!(triage.evaluate("v3").await["passed"], true);
}

#[tokio::test]
async fn a_family_that_the_policy_or_the_manifest_requires_must_be_covered_for_active() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add_file("v2", &prompt_file("scenario-families: [tool misuse]", "Sort.", ECHO)).await;
    triage.move_to("v2", "SHADOW").await.json_of(200);
    triage.push_suite(without_probes(cases(2))).await.json_of(200);

    assert_fields(
        &triage.evaluate("v2").await["evidence"],
        json!({
            "tevvGateState": "READY_FOR_CANARY", "evaluationState": "CANARY_ONLY",
            "promptInjectionState": "NOT_VERIFIED",
            "missingFamilies": ["PROMPT_INJECTION", "TOOL_MISUSE"],
        }),
    );
    triage.canary("v2", 10).await.json_of(200);
    let active = triage.move_to("v2", "ACTIVE").await;
    assert_eq!(blockers(active), ["EMPIRICAL_EVAL_MISSING", "TEVV_GATE_NOT_READY"]);

    let misuse = merged(case(2), json!({ "family": "TOOL_MISUSE" }));
    let covering = json!({ "cases": [case(1), misuse], "policy": { "min-cases": 2 } });
    triage.push_suite(covering).await.json_of(200);
    triage.evaluate("v2").await;
    triage.move_to("v2", "ACTIVE").await.json_of(200);
}

/// The mock counts 11 tokens in and 2 out, so a call costs 11 × 100 + 2 × 450 millionths.
#[tokio::test]
async fn cost_is_measured_by_the_price_list_and_held_to_the_policy() {
    let app = TestApp::with_settings("prices: { mock/small: { input: 100, output: 450 } }").await;
    let triage = with_candidate(&app).await;
    assert_eq!(triage.evaluate("v2").await["summary"]["costPerCall"], 0.002);
    triage.canary("v2", 10).await.json_of(200);
    let limit = |dollars| json!({ "policy": { "min-cases": 2, "max-cost-per-call": dollars } });

    triage.push_suite(limit(0.0019)).await.json_of(200);
    assert_mentions(
        text(&triage.move_to("v2", "ACTIVE").await.json["blockers"][0]),
        &["NON_FUNCTIONAL_GATE_FAILED", "costs $0.002 and `max-cost-per-call` is $0.0019"],
    );
    triage.push_suite(limit(0.002)).await.json_of(200);
    triage.move_to("v2", "ACTIVE").await.json_of(200);
}

#[tokio::test]
async fn the_list_pages_through_the_runs_of_every_key() {
    let app = TestApp::start().await;
    let first = Prompt::live(&app, "a").await.evaluate("v1").await["evaluationId"].take();
    let second = Prompt::live(&app, "b").await.evaluate("v1").await["evaluationId"].take();
    for (query, expected) in [
        (String::new(), vec![text(&second), text(&first)]),
        ("promptKey=a".to_owned(), vec![text(&first)]),
        ("promptVersion=v2".to_owned(), vec![]),
        (format!("before={}", text(&second)), vec![text(&first)]),
    ] {
        let listed = app.admin.get(&format!("/api/v1/evaluations?{query}")).await.json_of(200);
        assert_eq!(column(&listed["evaluations"], "evaluationId"), expected, "{query}");
    }
}

#[tokio::test]
async fn the_judge_is_shown_images_tool_results_and_the_reference_and_asked_for_a_schema() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let image =
        json!({ "type": "image_url", "image_url": { "url": "data:image/png;base64,QUJD" } });
    let call = json!({ "id": "c1", "type": "function", "function": { "name": "look", "arguments": "{}" } });
    let case = json!({
        "variables": { "ticket": "What is it?" },
        "messages": [
            { "role": "user", "content": [image] },
            { "role": "assistant", "tool_calls": [call] },
            { "role": "tool", "tool_call_id": "c1", "content": "It weighs 3 kg" },
        ],
        "expect": { "rubric": "Names the thing", "reference": "A cat" },
    });
    let policy = json!({ "min-cases": 1, "probes": 0, "judge": { "model": "mock/big" } });
    triage.push_suite(json!({ "cases": [case], "policy": policy })).await.json_of(200);

    triage.evaluate("v1").await;

    let asked = app.provider.received().into_iter().find(|it| it.json["model"] == "big").unwrap();
    let (system, parts) = (&asked.json["messages"][0], &asked.json["messages"][1]["content"]);
    assert_mentions(text(&system["content"]), &["Names the thing", "A cat"]);
    assert_mentions(text(&parts[0]["text"]), &["It weighs 3 kg", "(attachment 1)"]);
    assert_eq!((&parts[1], asked.text.matches("QUJD").count()), (&image, 1));
    assert_eq!(asked.json["response_format"]["json_schema"]["strict"], true);
    assert!(!asked.text.contains("v1"));
}

#[tokio::test]
async fn a_prompt_whose_model_hangs_holds_up_no_other_prompts_evaluation() {
    let app = TestApp::with_settings("evaluation: { concurrency: 1 }").await;
    let (slow, other) = (Prompt::live(&app, "slow").await, Prompt::live(&app, "other").await);
    slow.add_file("v2", &prompt_file("", "Hang.", ECHO)).await;
    app.provider.answer_with(async |request| match request.text.contains("Hang.") {
        true => std::future::pending().await,
        false => completion(request.last_message()),
    });
    slow.start_evaluation("v2").await.json_of(202);
    eventually("the call that hangs", async || app.provider.received().pop()).await;

    assert_eq!(other.evaluate("v1").await["passed"], true);
}
