use serde_json::{Value, json};
use server::testing::TestApp;

use crate::support::*;

pub const INSPECTION: &str = "/api/v1/prompt-inspection";
/// The tests run the job themselves.
pub const BY_HAND: &str = "inspection: { enabled: false, batch-size: 4 }";

const DICTIONARY: &str = "
dictionary:
  blocks:
    - name: ORDER
      id-prefix: O
      entries:
        - { name: Total, source: total, grade: host }
        - { name: Large, expression: total > 100, grade: computed }";

/// A live dictionary prompt, with more front matter.
pub async fn orders(app: &TestApp, front_matter: &str) -> Prompt {
    let prompt = Prompt::new(app, "orders");
    let budget = "{ max-input-tokens: 999, token-counting: estimate, cache: static-prefix, compaction: trim }";
    let file =
        format!("---\nmodel: mock/m\nbudget: {budget}{DICTIONARY}\n{front_matter}\n---\nDecide.");
    prompt.add_file("v1", &file).await;
    prompt.move_to("v1", "ACTIVE").await.json_of(200);
    prompt
}

/// Reports an order of 250 whose prompt said `said` instead, and returns the package's id.
pub async fn report(prompt: &Prompt, said: &str) -> String {
    report_with(prompt, json!({ "total": 250 }), said).await
}

pub async fn report_with(prompt: &Prompt, variables: Value, said: &str) -> String {
    let event = json!({ "resourceUri": "/orders/7" });
    let request = json!({ "promptKey": "orders", "variables": variables, "event": event });
    let rendered = prompt.client.post("/api/v1/render", request.clone()).await.json_of(200);
    let messages: Value = rendered["messages"].to_string().replace("250", said).parse().unwrap();
    let report = json!({
        "requestId": rendered["requestId"], "request": request, "messages": messages, "answer": "ok",
    });
    text(&prompt.client.post("/api/v1/evidence", report).await.json_of(200)["packageId"]).to_owned()
}

pub async fn get(app: &TestApp, route: &str) -> Value {
    app.admin.get(&format!("{INSPECTION}/{route}")).await.json_of(200)
}

/// Of the saved results, or NOT_INSPECTED.
pub async fn verdict(app: &TestApp, id: &str) -> String {
    let rows = get(app, "packages?size=200").await["rows"].take();
    text(&items(&rows).iter().find(|row| row["packageId"] == id).unwrap()["verdict"]).to_owned()
}

pub async fn inspect(app: &TestApp) -> usize {
    app.node.inspector.inspect_backlog().await.unwrap()
}
