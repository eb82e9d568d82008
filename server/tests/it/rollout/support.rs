use serde_json::{Value, json};
use server::testing::{Reply, TestApp};

use crate::support::*;

/// `triage` with `v1` ACTIVE, and `v2` qualified for a canary.
pub struct Guarded {
    pub app: TestApp,
    pub triage: Prompt,
}

impl Guarded {
    /// `rules` is the policy's `guard` block.
    pub async fn new(rules: Value) -> Self {
        Self::with_candidate("", rules, &prompt_file("", "You are v2.", ECHO)).await
    }

    pub async fn with_candidate(settings: &str, rules: Value, file: &str) -> Self {
        let app = TestApp::with_settings(settings).await;
        let triage = Prompt::live(&app, "triage").await;
        let policy = json!({ "min-cases": 2, "guard": rules });
        triage.push_suite(json!({ "policy": policy })).await.json_of(200);
        triage.add_file("v2", file).await;
        triage.qualify("v2").await;
        Self { app, triage }
    }

    pub async fn start(self) -> Self {
        self.triage.transition("v2", "CANARY", json!({ "guard": true })).await.json_of(200);
        self
    }

    /// The latest rollout, after two rounds of the guard: asking a person takes a round of its own.
    pub async fn look(&self) -> Value {
        for _ in 0..2 {
            self.app.node.rollouts.guard_rollouts().await.unwrap();
        }
        self.app.admin.get("/api/v1/rollouts?promptKey=triage").await.json_of(200)["rollouts"][0]
            .clone()
    }

    /// Renders until each arm has had at least `each` requests. Returns the canary's request ids.
    pub async fn traffic(&self, each: usize) -> Vec<String> {
        let (mut canary, mut live) = (Vec::new(), 0);
        while canary.len() < each || live < each {
            let answer = self.triage.render(json!({})).await.json_of(200);
            match text(&answer["promptVersion"]) {
                "v2" => canary.push(text(&answer["requestId"]).to_owned()),
                _ => live += 1,
            }
        }
        canary
    }

    pub async fn report(&self, request_id: &str, ok: bool) -> Reply {
        self.app.admin.post("/api/v1/outcomes", json!({ "requestId": request_id, "ok": ok })).await
    }

    /// Calls the gateway until the guard has stopped the canary, and returns the rollout.
    pub async fn chat_until_stopped(&self, fields: Value) -> Value {
        for _ in 0..40 {
            for _ in 0..5 {
                self.triage.chat(fields.clone()).await;
            }
            if self.look().await["status"] == "STOPPED" {
                break;
            }
        }
        assert_eq!(self.triage.states().await, json!({ "v1": "ACTIVE", "v2": "DEPRECATED" }));
        self.look().await
    }
}

/// The requests that a step has counted in both arms.
pub fn requests(step: &Value) -> u64 {
    ["canary", "live"].iter().map(|arm| step[arm]["traffic"]["requests"].as_u64().unwrap()).sum()
}
