use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Json;
use domain::usage::Purpose;
use domain::{Digest, Limits};
use engine::bundle::Registered;
use engine::freeze::{FreezeNote, Library, PromptSource};
use engine::prompt::{PromptFile, Skill};
use serde_json::{Value, json};

use server::shared::telemetry::{HookEvent, ModelCall, Origin};
use server::testing::{TestApp, eventually};

use crate::support::Prompt;

pub const PRICES: &str =
    "prices: { mock/small: { input: 2, output: 10, cache-read: 0.5, cache-write: 2.5 } }";

/// 200 tokens at $2, 800 at $0.5 and 50 at $10, each for a million.
pub const CACHED_COST: f64 = 0.0013;

/// Makes the provider report 1,000 input tokens, 800 of them cached, and 50 of output.
pub fn answer_from_cache(app: &TestApp) {
    let details = json!({ "cached_tokens": 800 });
    let usage =
        json!({ "prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": details });
    answer_with_usage(app, usage);
}

pub fn answer_with_usage(app: &TestApp, usage: Value) {
    let message = json!({ "role": "assistant", "content": "fine" });
    let choice = json!({ "index": 0, "message": message, "finish_reason": "stop" });
    let answer = json!({ "choices": [choice], "usage": usage });
    app.provider.answer_with(move |_| std::future::ready(Json(answer.clone())));
}

/// A key whose ACTIVE `v1` is this file, frozen with the skill `tone`.
pub async fn live_with_skill(app: &TestApp, key: &str, file: &str, skill: &str) -> Prompt {
    let skill = Skill {
        name: "tone".into(),
        node: key.into(),
        role_type: "*".into(),
        priority: 100,
        version: "1.0".into(),
        role: "system".into(),
        enabled: true,
        body: skill.into(),
    };
    let file = PromptFile::parse(file, &Limits::default()).unwrap();
    let draft = PromptSource { key: key.parse().unwrap(), file, attachments: Default::default() };
    let note = FreezeNote {
        version: "v1".parse().unwrap(),
        parent: None,
        message: "Freeze v1".into(),
        author: "tests".into(),
        at: app.node.clock.now(),
    };
    let bundle = draft.freeze(&Library { skills: vec![skill], ..Library::default() }, &note);
    let prompt = Prompt::new(app, key);
    prompt.push(&[Registered::Runnable(Arc::new(bundle.unwrap())).to_upload()]).await.json_of(200);
    prompt.move_to("v1", "ACTIVE").await.json_of(200);
    prompt
}

/// Reports a call with no request behind it, for tests that need thousands.
pub fn report_call(app: &TestApp, key: &str, version: &str, run: usize) {
    let origin = Origin {
        scope: None,
        purpose: Purpose::Gateway,
        run_id: run.to_string(),
        prompt_key: key.parse().unwrap(),
        version: version.parse().unwrap(),
        bundle_hash: Digest::of(version),
        source: None,
        traceparent: None,
    };
    app.node.telemetry.model_called(ModelCall {
        origin: Arc::new(origin),
        provider: "mock".into(),
        kind: engine::protocol::Protocol::OpenAi,
        model: "small".into(),
        temperature: None,
        top_p: None,
        max_tokens: None,
        streamed: false,
        started_at: app.node.clock.now(),
        duration: Duration::from_millis(5),
        first_chunk: None,
        usage: None,
        finish_reason: None,
        error: None,
    });
}

/// A handler that keeps every event.
pub struct Recorder(Arc<Mutex<Vec<HookEvent>>>);

impl Recorder {
    pub fn on(app: &TestApp) -> Self {
        let events = Arc::<Mutex<Vec<HookEvent>>>::default();
        let kept = events.clone();
        let keep = move |event: &HookEvent| {
            kept.lock().unwrap().push(event.clone());
            Ok(())
        };
        app.node.telemetry.subscribe("recorder", keep).unwrap();
        Self(events)
    }

    pub async fn at_least(&self, count: usize) -> Vec<HookEvent> {
        eventually("the events", async || {
            let events = self.0.lock().unwrap();
            (events.len() >= count).then(|| events.clone())
        })
        .await
    }
}

/// A path below the folder of the logs.
pub fn data(app: &TestApp, path: &str) -> PathBuf {
    app.database.folder.path().join("data").join(path)
}

pub fn files_in(app: &TestApp, folder: &str) -> Vec<PathBuf> {
    fs::read_dir(data(app, folder)).unwrap().map(|entry| entry.unwrap().path()).collect()
}

pub fn parse_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The lines of a log, once it has this many.
pub async fn logged(app: &TestApp, path: &str, count: usize) -> Vec<Value> {
    eventually(path, async || {
        let text = fs::read_to_string(data(app, path)).ok()?;
        (text.matches('\n').count() == count).then(|| parse_lines(&text))
    })
    .await
}

/// The value of one series, named without the `promptgate_` before it.
pub fn metric(app: &TestApp, series: &str) -> Option<f64> {
    let (all, start) = (app.node.telemetry.metrics().unwrap(), format!("promptgate_{series} "));
    all.lines().find_map(|line| Some(line.strip_prefix(&start)?.parse().unwrap()))
}
