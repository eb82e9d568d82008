use std::time::Duration;

use domain::evidence::{Checkpoint, EntryFinding, EntryStatus, PublicKey, Verification, Verifier};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, eventually};

use crate::support::*;

pub const EVIDENCE: &str = "/api/v1/evidence";
pub const PACKAGE_ID: &str = "x-promptgate-package-id";
pub const DAY: Duration = Duration::from_hours(24);

/// A node on which `triage v1` is ACTIVE.
pub async fn live(settings: &str) -> (TestApp, Prompt) {
    let app = TestApp::with_settings(settings).await;
    let triage = Prompt::live(&app, "triage").await;
    (app, triage)
}

pub async fn ask(prompt: &Prompt, ticket: &str, event: Value) -> Reply {
    let fields = json!({ "variables": { "ticket": ticket }, "event": event });
    prompt.chat(json!({ "promptgate": fields })).await
}

/// Calls the gateway, and returns the package's id.
pub async fn seal(prompt: &Prompt, event: Value) -> String {
    let reply = ask(prompt, "hello", event).await;
    reply.header(PACKAGE_ID).ok_or(&reply).unwrap().to_owned()
}

pub fn id_in_stream(events: &str) -> Option<&str> {
    events.lines().find_map(|line| line.strip_prefix(": x-promptgate-package-id: "))
}

pub async fn get(app: &TestApp, route: &str) -> Value {
    app.admin.get(&format!("{EVIDENCE}/{route}")).await.json_of(200)
}

pub async fn view(app: &TestApp, id: &str) -> Value {
    get(app, &format!("packages/{id}")).await
}

/// The ids that a search finds, newest first.
pub async fn found(app: &TestApp, query: &str) -> Vec<String> {
    let page = get(app, &format!("packages?{query}")).await;
    column(&page["rows"], "packageId").into_iter().map(Into::into).collect()
}

/// The log's reads, exports, holds and deletions of one kind, newest first.
pub async fn acts(app: &TestApp, kind: &str) -> Value {
    let all = get(app, "acts").await;
    items(&all["acts"]).iter().filter(|act| act["kind"] == kind).cloned().collect()
}

async fn public_key(app: &TestApp) -> PublicKey {
    text(&get(app, "status").await["publicKey"]).parse().unwrap()
}

pub async fn checkpoint(app: &TestApp) -> Checkpoint {
    public_key(app).await.open(text(&get(app, "status").await["checkpoint"])).unwrap()
}

/// An export, and what the verifier makes of it.
#[derive(Debug)]
pub struct Audit {
    pub export: String,
    pub result: Verification,
    findings: Vec<EntryFinding>,
}

impl Audit {
    pub async fn of(app: &TestApp, query: &str) -> Self {
        Self::since(app, query, None).await
    }

    pub async fn since(app: &TestApp, query: &str, since: Option<Checkpoint>) -> Self {
        let reply = app.admin.get(&format!("{EVIDENCE}/export?{query}")).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
        let (key, mut findings) = (public_key(app).await, Vec::new());
        let mut verifier = Verifier::new(&key, since, |finding| findings.push(finding));
        reply.text.lines().for_each(|line| verifier.read(line).unwrap());
        Self { result: verifier.finish().unwrap(), export: reply.text, findings }
    }

    #[track_caller]
    pub fn verified(self) -> Self {
        assert!(self.result.verified, "{:?}", self.result);
        self
    }

    /// The packages that have a status, in the log's order.
    pub fn ids(&self, status: EntryStatus) -> Vec<&str> {
        let mut found: Vec<_> = self.findings.iter().filter(|f| f.status == status).collect();
        found.sort_by_key(|finding| finding.index);
        found.iter().filter_map(|finding| finding.package_id.as_deref()).collect()
    }

    pub fn packages(&self) -> Vec<Value> {
        let parse = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        let entries = self.export.lines().map(parse).filter(|line| line["columns"].is_object());
        entries.map(|entry| parse(text(&entry["payload"]))).collect()
    }
}

/// The counts of `v2`, once this many samples have each come to their end.
pub async fn shadow_counts(prompt: &Prompt, sampled: i64) -> Value {
    eventually("the shadows to end", async || {
        let status = prompt.report("/shadow", "promptVersion=v2").await.json_of(200);
        let ends = ["run", "skipped", "capped", "failed"].map(|end| status[end].as_i64().unwrap());
        (ends.iter().sum::<i64>() >= sampled).then_some(status)
    })
    .await
}

/// Whether the provider was asked by `v2`.
pub fn is_shadow(request: &server::testing::Received) -> bool {
    request.json["messages"][0] == json!({ "role": "system", "content": "You are v2." })
}

pub async fn after(app: &TestApp, span: Duration) -> usize {
    app.advance(span);
    app.node.evidence.apply_retention().await.unwrap()
}

pub async fn post(app: &TestApp, route: &str, fields: Value) -> Reply {
    let body = merged(json!({ "reason": "Case 12" }), fields);
    app.admin.post(&format!("{EVIDENCE}/{route}"), body).await
}
