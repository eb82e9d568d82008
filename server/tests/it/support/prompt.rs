use std::collections::BTreeMap;

use engine::bundle::Upload;
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp, eventually, freeze};

use super::{cases, good_bundle, items, merged, text};

pub const RELEASES: &str = "/api/v1/prompt-quality/releases";

/// One caller's requests about one prompt key, in one scope.
#[derive(Clone)]
pub struct Prompt {
    pub client: Client,
    key: String,
    scope: Option<String>,
}

impl Prompt {
    pub fn new(app: &TestApp, key: &str) -> Self {
        Self { client: app.admin.clone(), key: key.to_owned(), scope: None }
    }

    /// A key with a small suite, and `v1` ACTIVE.
    pub async fn live(app: &TestApp, key: &str) -> Self {
        let prompt = Self::new(app, key);
        prompt.add("v1").await;
        prompt
            .push_suite(json!({ "cases": cases(2), "policy": { "min-cases": 2 } }))
            .await
            .json_of(200);
        prompt.move_to("v1", "ACTIVE").await.json_of(200);
        prompt
    }

    /// As [`Self::live`], with a budget that no input is over.
    pub async fn roomy(app: &TestApp, key: &str) -> Self {
        let (prompt, file) = (Self::new(app, key), super::prompt_file("", "Sort.", "{{ ticket }}"));
        prompt.add_file("v1", &file.replace("tokens: 50000", "tokens: 50000000")).await;
        prompt.move_to("v1", "ACTIVE").await.json_of(200);
        prompt
    }

    pub fn by(&self, client: &Client) -> Self {
        Self { client: client.clone(), ..self.clone() }
    }

    pub fn on(&self, node: &TestApp) -> Self {
        self.by(&self.client.at(&node.url))
    }

    pub fn within(&self, scope: &str) -> Self {
        Self { scope: Some(scope.to_owned()), ..self.clone() }
    }

    pub async fn push(&self, bundles: &[Upload]) -> Reply {
        self.client.post("/api/v1/push", json!({ "bundles": bundles })).await
    }

    /// Pushes a version that passes the suite, and returns its hash.
    pub async fn add(&self, version: &str) -> String {
        self.add_bundle(good_bundle(&self.key, version)).await
    }

    pub async fn add_file(&self, version: &str, file: &str) -> String {
        self.add_bundle(freeze(&self.key, version, file)).await
    }

    async fn add_bundle(&self, bundle: Upload) -> String {
        let hash = bundle.manifest.bundle_hash.to_string();
        self.push(&[bundle]).await.json_of(200);
        hash
    }

    pub async fn push_suite(&self, fields: Value) -> Reply {
        let suite = merged(json!({ "promptKey": self.key }), fields);
        self.client.post("/api/v1/push", json!({ "suites": [suite] })).await
    }

    /// Posts `fields`, with the key and the scope.
    pub async fn post(&self, path: &str, fields: Value) -> Reply {
        let subject = json!({ "promptKey": self.key, "registryScope": self.scope });
        self.client.post(path, merged(subject, fields)).await
    }

    /// Gets a route below [`RELEASES`], with the key and the scope added to `query`.
    pub async fn report(&self, route: &str, query: &str) -> Reply {
        let (key, scope) = (&self.key, self.scope.as_deref().unwrap_or_default());
        let path = format!("{RELEASES}{route}?promptKey={key}&registryScope={scope}&{query}");
        self.client.get(&path).await
    }

    pub async fn transition(&self, version: &str, state: &str, fields: Value) -> Reply {
        let step = json!({ "promptVersion": version, "targetReleaseStatus": state });
        self.post(&format!("{RELEASES}/transition"), merged(step, fields)).await
    }

    pub async fn move_to(&self, version: &str, state: &str) -> Reply {
        self.transition(version, state, json!({ "rationale": format!("{version} to {state}") }))
            .await
    }

    pub async fn canary(&self, version: &str, percent: u8) -> Reply {
        self.transition(version, "CANARY", json!({ "canaryPercent": percent })).await
    }

    /// Evaluates a pushed version and takes it to SHADOW, from where it may become a canary.
    pub async fn qualify(&self, version: &str) {
        assert_eq!(self.evaluate(version).await["passed"], true);
        self.move_to(version, "SHADOW").await.json_of(200);
    }

    /// Pushes a version and takes it all the way to ACTIVE. Returns its hash.
    pub async fn release(&self, version: &str) -> String {
        let hash = self.add(version).await;
        self.qualify(version).await;
        self.canary(version, 10).await.json_of(200);
        self.move_to(version, "ACTIVE").await.json_of(200);
        hash
    }

    pub async fn rollback(&self, fields: Value) -> Reply {
        self.post(&format!("{RELEASES}/rollback"), fields).await
    }

    pub async fn start_evaluation(&self, version: &str) -> Reply {
        self.post("/api/v1/evaluations", json!({ "promptVersion": version })).await
    }

    /// The report of a run, once it has ended.
    pub async fn outcome_of(&self, run: &Value) -> Value {
        let path = format!("/api/v1/evaluations/{}", text(&run["evaluationId"]));
        eventually("the evaluation to end", async || {
            Some(self.client.get(&path).await.json_of(200)).filter(|run| run["status"] != "RUNNING")
        })
        .await
    }

    pub async fn evaluate(&self, version: &str) -> Value {
        self.outcome_of(&self.start_evaluation(version).await.json_of(202)).await
    }

    /// The state of each version, as `{"v1": "ACTIVE"}`.
    pub async fn states(&self) -> Value {
        let in_one_scope = self.within(self.scope.as_deref().unwrap_or("PLATFORM_GLOBAL"));
        let board = in_one_scope.report("/bundles", "").await.json_of(200);
        let rows = items(&board["bundles"]).iter();
        json!(
            rows.map(|row| (text(&row["bundleVersion"]), &row["state"]))
                .collect::<BTreeMap<_, _>>()
        )
    }

    /// Every entry, newest first.
    pub async fn history(&self) -> Value {
        let (mut entries, mut query) = (Vec::new(), "size=200".to_owned());
        loop {
            let page = self.report("/history", &query).await.json_of(200);
            entries.extend_from_slice(items(&page["entries"]));
            let Some(next) = page["next"].as_i64() else { return entries.into() };
            query = format!("size=200&before={next}");
        }
    }

    /// Renders with the ticket `hello`, unless `fields` has variables of its own.
    pub async fn render(&self, fields: Value) -> Reply {
        let ticket = json!({ "variables": { "ticket": "hello" } });
        self.post("/api/v1/render", merged(ticket, fields)).await
    }

    /// The version that answers a render.
    pub async fn serves(&self, fields: Value) -> String {
        text(&self.render(fields).await.json_of(200)["promptVersion"]).to_owned()
    }

    /// Calls the gateway with the ticket `hello`, unless `fields` has a `promptgate` of its own.
    pub async fn chat(&self, fields: Value) -> Reply {
        let request = json!({
            "model": format!("prompt/{}", self.key),
            "promptgate": { "registryScope": self.scope, "variables": { "ticket": "hello" } },
        });
        self.client.post("/v1/chat/completions", merged(request, fields)).await
    }
}
