use serde_json::{Value, json};
use server::testing::{Received, Reply, TestApp, completion, eventually};

use crate::support::*;

/// `triage` with `v1` ACTIVE and `v2` in SHADOW. Both repeat the ticket, but `v2` answers `wrong`
/// to one that has the word `hard`, which its suite lacks. The judge knows that answer for wrong.
pub struct Watched {
    pub app: TestApp,
    pub triage: Prompt,
}

pub fn by_check() -> Value {
    json!({ "monitors": { "right": { "not-contains": "wrong" } } })
}

pub fn by_judge() -> Value {
    json!({ "judge": { "model": "mock/big" }, "monitors": { "right": { "rubric": "Is right" } } })
}

pub fn is_judge(call: &Received) -> bool {
    call.json["model"] == "big"
}

pub fn answer(call: &Received) -> axum::response::Response {
    let asked = call.last_message();
    if is_judge(call) {
        let score = u8::from(!asked.contains(r#""answer":"wrong""#));
        return completion(
            &json!({ "reason": format!("I read {asked}"), "score": score }).to_string(),
        );
    }
    completion(if call.text.contains("You are v2.") && asked.contains("hard") {
        "wrong"
    } else {
        asked
    })
}

impl Watched {
    pub async fn new(policy: Value) -> Self {
        Self::with_settings("", policy).await
    }

    pub async fn with_settings(settings: &str, policy: Value) -> Self {
        let it = Self::live(settings, policy).await;
        it.triage.qualify("v2").await;
        it
    }

    /// Before `v2` is in SHADOW.
    pub async fn live(settings: &str, policy: Value) -> Self {
        let app = TestApp::with_settings(settings).await;
        let triage = Prompt::live(&app, "triage").await;
        triage.add("v2").await;
        app.provider.answer_with(async |call| answer(&call));
        let it = Self { app, triage };
        it.set_policy(policy).await;
        it
    }

    pub async fn set_policy(&self, policy: Value) {
        let policy = merged(json!({ "min-cases": 2 }), policy);
        self.triage.push_suite(json!({ "policy": policy })).await.json_of(200);
    }

    pub async fn ask_as(&self, user: &str, ticket: &str) -> Reply {
        let ours = json!({ "variables": { "ticket": ticket }, "event": { "userId": user } });
        self.triage.chat(json!({ "promptgate": ours })).await
    }

    /// Sends so many different tickets, and waits until each has been dealt with.
    pub async fn traffic(&self, word: &str, count: usize) {
        for number in 0..count {
            self.ask_as("ada", &format!("{word} {number}")).await.json_of(200);
        }
        self.settled().await;
    }

    /// The counts of `v2`'s copies, once each has ended.
    pub async fn settled(&self) -> Value {
        eventually("the copies to end", async || {
            let status = self.triage.report("/shadow", "promptVersion=v2").await.json_of(200);
            let ended =
                ["run", "skipped", "capped", "failed"].map(|name| status[name].as_i64().unwrap());
            (status["sampled"] == ended.iter().sum::<i64>()).then_some(status)
        })
        .await
    }

    pub async fn quality(&self) -> Value {
        self.app.admin.get("/api/v1/quality?promptKey=triage").await.json_of(200)
    }

    pub async fn of(&self, version: &str) -> Value {
        let report = self.quality().await;
        items(&report["versions"])
            .iter()
            .find(|it| it["promptVersion"] == version)
            .cloned()
            .unwrap_or_default()
    }

    /// The first monitor's test of `v2`.
    pub async fn pairs(&self) -> Value {
        self.of("v2").await["pairs"][0].clone()
    }

    /// Waits until a version's first score has been given so often.
    pub async fn scored(&self, version: &str, count: usize) -> Value {
        eventually("scores", async || {
            Some(self.of(version).await["scores"][0].clone()).filter(|it| it["count"] == count)
        })
        .await
    }

    pub async fn rollout(&self) -> Value {
        for _ in 0..2 {
            self.app.node.rollouts.guard_rollouts().await.unwrap();
        }
        self.app.admin.get("/api/v1/rollouts").await.json_of(200)["rollouts"][0].clone()
    }

    pub async fn score(&self, answer: &Reply, name: &str, value: Value) -> Reply {
        let score = json!({ "requestId": request_id(answer), "name": name, "value": value, "comment": "my remark" });
        self.app.admin.post("/api/v1/scores", score).await
    }

    pub fn judge_calls(&self) -> usize {
        self.app.provider.received().iter().filter(|call| is_judge(call)).count()
    }
}

pub fn request_id(answer: &Reply) -> &str {
    answer.headers["x-promptgate-request-id"].to_str().unwrap()
}
