//! What the database tells someone who lacks the key file.

use domain::Digest;
use serde_json::json;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn no_table_shows_a_text_an_id_or_the_plain_hash_of_an_id() {
    let (app, triage) = live("inspection: { enabled: false }").await;
    let event = json!({ "userId": "kim-7", "tenantId": "acme-ltd", "id": "event-31", "resourceUri": "/chart/88" });
    let reply = ask(&triage, "my diagnosis sk-A1b2C3d4E5f6G7h8I9j0", event).await;
    let (id, request) =
        (reply.header(PACKAGE_ID).unwrap(), reply.header("x-promptgate-request-id"));
    let score = json!({ "requestId": request, "name": "thumbs", "value": 0, "comment": "so rude" });
    app.admin.post("/api/v1/scores", score).await.json_of(200);
    app.node.inspector.inspect_backlog().await.unwrap();
    app.admin.post(&format!("{EVIDENCE}/packages/{id}/case"), json!({})).await.json_of(200);
    post(&app, "holds", json!({ "userId": "kim-7", "tenantId": "acme-ltd" })).await.json_of(201);
    post(&app, "erasures", json!({ "userId": "kim-7" })).await.json_of(200);
    triage.add("v2").await;
    triage.qualify("v2").await;
    let narrow = json!({ "canaryPercent": 5, "canaryTenants": ["acme-ltd"] });
    triage.transition("v2", "CANARY", narrow).await.json_of(200);

    let texts = ["my diagnosis", "so rude", "kim-7", "acme-ltd", "/chart/88", "You are v1"];
    let hashes = ["kim-7", "acme-ltd", "event-31"].map(|id| Digest::of(id).to_string());
    for known in texts.into_iter().chain(hashes.iter().map(String::as_str)) {
        assert_ne!(app.database.tables_with(known).await, [""; 0], "{known} was never stored");
        assert_eq!(app.database.tables_showing(known).await, [""; 0], "{known}");
    }
    assert_eq!(found(&app, "userId=kim-7").await, [id]);
}

#[tokio::test]
async fn another_rows_ciphertext_is_no_package() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({})).await;
    app.database.execute("UPDATE packages SET payload = (SELECT body FROM dictionaries)").await;
    let reply = app.admin.get(&format!("{EVIDENCE}/packages/{id}")).await;
    assert_problem(reply, 422, "PACKAGE_DAMAGED", &[]);
}
