use std::sync::mpsc;
use std::time::Duration;

use domain::Digest;
use domain::usage::Purpose;
use serde_json::json;
use server::shared::telemetry::{HookEvent, QUEUE_LENGTH};
use server::testing::{TestApp, eventually};

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn a_handler_gets_geodes_payload_with_the_losses_beside_it_and_then_the_call() {
    let app = TestApp::start().await;
    let file = prompt_file("assembly: { max-skill-chars: 4, max-memory-chars: 6 }", "Sort.", ECHO);
    let prompt = live_with_skill(&app, "triage", &file, "Be kind.").await;
    let recorder = Recorder::on(&app);

    let assembly = json!({ "roleType": "agent", "memoryContext": { "_llm_summary": "Earlier" } });
    let fields = json!({ "variables": { "ticket": "hello" }, "assembly": assembly });
    prompt.chat(json!({ "promptgate": fields })).await.json_of(200);

    let events = recorder.at_least(2).await;
    let [HookEvent::PromptAssembled(assembled), HookEvent::ModelCalled { call, cost }] =
        &events[..]
    else {
        panic!("{events:?}");
    };
    let sent = format!("{}hello", text(&app.provider.received()[0].json["messages"][0]["content"]));
    let payload = json!({
        "node": "triage",
        "role_type": "agent",
        "assembled_hash": Digest::of(&sent).short(),
        "base_template_hash": Digest::of("Sort.hello").short(),
        "fragment_count": 2,
        "total_chars": sent.len(),
        "fragments_used": ["tone:1.0", "memory-context"],
        "skill_hashes": { "tone": Digest::of("Be kind.").short() },
        "truncation_events": ["memory:30->6"],
    });
    assert_eq!(json!(assembled.payload), payload);
    assert_eq!(column(&json!(assembled.losses), "kind"), ["skill_cut", "memory_cut"]);
    assert_eq!((assembled.budget_warning, assembled.over_budget), (false, false));
    assert_eq!(call.origin.run_id, assembled.origin.run_id);
    assert_eq!((call.usage.unwrap().input_tokens, call.error, *cost), (11, None, None));
}

#[tokio::test]
async fn renders_and_evaluations_publish_too() {
    let app = TestApp::start().await;
    let prompt = Prompt::live(&app, "triage").await;
    let recorder = Recorder::on(&app);
    prompt.render(json!({})).await.json_of(200);
    let run = prompt.evaluate("v1").await;

    // An assembly and a call for each of two cases and ten probes.
    let events = recorder.at_least(25).await;
    assert_eq!((events.len(), events[0].origin().purpose), (25, Purpose::Render));
    for origin in events[1..].iter().map(HookEvent::origin) {
        assert_eq!(origin.purpose, Purpose::Evaluation);
        assert_eq!(origin.run_id, text(&run["evaluationId"]));
    }
}

#[tokio::test]
async fn a_failing_or_panicking_handler_hurts_no_request_and_no_other_handler() {
    let log = Log::capture();
    let app = TestApp::start().await;
    let prompt = Prompt::live(&app, "triage").await;
    app.node.telemetry.subscribe("errs", |_: &HookEvent| anyhow::bail!("out of ink")).unwrap();
    app.node.telemetry.subscribe("panics", |_: &HookEvent| panic!("on purpose")).unwrap();
    let recorder = Recorder::on(&app);

    for _ in 0..3 {
        prompt.chat(json!({})).await.json_of(200);
    }
    app.node.stop().await;

    assert_eq!(recorder.at_least(6).await.len(), 6);
    for (name, cause) in [("errs", "out of ink"), ("panics", "it panicked")] {
        assert_eq!(metric(&app, &format!("hook_failures_total{{handler=\"{name}\"}}")), Some(6.0));
        let lines = log.lines_with(&format!("handler=\"{name}\""));
        assert!(lines.len() == 1 && lines[0].contains(cause), "{lines:?}");
    }
}

#[tokio::test]
async fn a_stuck_handler_misses_what_overflows_its_queue_and_holds_up_nothing() {
    let app = TestApp::with_settings("logs: { enabled: false }").await;
    let prompt = Prompt::live(&app, "triage").await;
    let ((enter, entered), (_release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let stuck = move |_: &HookEvent| Ok(enter.send(()).map(|()| released.recv().unwrap_or(()))?);
    app.node.telemetry.subscribe("stuck", stuck).unwrap();
    report_call(&app, "triage", "v1", 0);
    eventually("the handler to get stuck", async || entered.try_recv().ok()).await;

    let recorder = Recorder::on(&app);
    (0..QUEUE_LENGTH).for_each(|run| report_call(&app, "triage", "v1", run));
    recorder.at_least(QUEUE_LENGTH).await;
    let dropped = |name| metric(&app, &format!("hook_events_dropped_total{{handler=\"{name}\"}}"));
    assert_eq!(dropped("stuck"), Some(0.0));

    prompt.chat(json!({})).await.json_of(200);
    recorder.at_least(QUEUE_LENGTH + 2).await;
    assert_eq!((dropped("stuck"), dropped("recorder")), (Some(2.0), Some(0.0)));
    app.node.stop().await;
}

#[tokio::test]
async fn what_a_caller_chooses_cannot_swell_an_event() {
    let app = TestApp::start().await;
    let prompt = live_with_skill(&app, "triage", &prompt_file("", "Sort.", ECHO), "Kind.").await;
    let prompt = prompt.by(&app.admin.with_header("traceparent", &"x".repeat(5000)));
    let recorder = Recorder::on(&app);

    let assembly = json!({ "roleType": "역".repeat(10_000) });
    let fields = json!({ "variables": { "ticket": "hello" }, "assembly": assembly });
    let messages = vec![json!({ "role": "system", "content": "." }); 1000];
    prompt.chat(json!({ "promptgate": fields, "messages": messages })).await.json_of(200);

    let events = recorder.at_least(2).await;
    let HookEvent::PromptAssembled(assembled) = &events[0] else { panic!("{events:?}") };
    assert_eq!(assembled.payload.role_type, "역".repeat(64) + "…");
    assert_eq!(assembled.payload.fragments_used, ["override-append:triage_system", "tone:1.0"]);
    assert_eq!(assembled.payload.fragment_count, 1001);
    assert!(events.iter().all(|event| event.origin().traceparent.is_none()));
}

#[tokio::test]
async fn a_long_system_text_and_an_observed_overrun_are_each_logged_once_a_minute() {
    let log = Log::capture();
    let app = TestApp::start().await;
    let file = "---\nmodel: mock/small\nassembly: { warn-system-chars: 5 }\n\
                budget: { max-input-tokens: 2, compaction: observe }\n---\nSort the tickets.";
    let prompt = live_with_skill(&app, "too-long", file, "Be kind.").await;

    for seconds in [0, 20, 20, 20] {
        app.advance(Duration::from_secs(seconds));
        prompt.render(json!({})).await.json_of(200);
    }
    app.node.stop().await;

    let lines = log.lines_with("key=too-long");
    assert_eq!(lines.len(), 4, "{lines:?}");
    assert_mentions(&lines[0], &["warn-system-chars", "version=v1", "requests=1"]);
    assert_mentions(&lines[1], &["max-input-tokens", "requests=1"]);
    assert_mentions(&lines[2], &["warn-system-chars", "requests=3"]);
}
