//! What becomes of an answer while packages cannot be stored.

use serde_json::json;
use server::testing::eventually;

use super::support::*;
use crate::support::*;

const BREAK: &str = "ALTER TABLE packages RENAME TO away";
const MEND: &str = "ALTER TABLE away RENAME TO packages";

#[tokio::test]
async fn serve_answers_without_an_id_counts_the_gap_and_recovers() {
    let (app, triage) = live("").await;
    app.database.execute(BREAK).await;
    for _ in 0..3 {
        let reply = triage.chat(json!({})).await;
        assert_eq!((reply.status, reply.header(PACKAGE_ID)), (200, None));
    }
    let gaps = "SELECT CAST(total AS TEXT) FROM counters WHERE name = 'gap'";
    eventually("three gaps", async || (app.database.texts(gaps).await == ["3"]).then_some(()))
        .await;

    app.database.execute(MEND).await;
    let id = eventually("an id", async || {
        triage.chat(json!({})).await.header(PACKAGE_ID).map(str::to_owned)
    })
    .await;
    assert_eq!(view(&app, &id).await["proof"]["verified"], true);
    assert_fields(&get(&app, "status").await, json!({ "gaps": 3, "gapsAreLowerBound": true }));
    Audit::of(&app, "").await.verified();
}

#[tokio::test]
async fn refuse_withholds_the_answer_and_ends_a_stream_in_an_error() {
    let (app, triage) = live("evidence: { on-failure: refuse }").await;
    app.database.execute(BREAK).await;
    let reply = triage.chat(json!({})).await;
    assert!(!reply.text.contains("hello"), "{}", reply.text);
    assert_eq!(reply.json_of(503)["error"]["code"], "EVIDENCE_UNAVAILABLE");

    app.database.execute(MEND).await;
    seal(&triage, json!({})).await;

    app.database.execute(BREAK).await;
    let stream = OpenStream::of(&app, "triage").await;
    stream.say(chunk("bug") + "data: [DONE]\n\n");
    let heard = stream.rest().await;
    assert!(heard.contains("EVIDENCE_UNAVAILABLE") && !heard.contains("[DONE]"), "{heard}");
    assert_eq!(id_in_stream(&heard), None);
}

#[tokio::test]
async fn refuse_spares_an_answer_that_is_sealed_only_as_a_shadows_pair() {
    let evidence = "{ on-failure: refuse, full-capture-after-change: 0, sample-percent: 0 }";
    let (app, triage) =
        live(&format!("evidence: {evidence}\nshadow: {{ sample-percent: 100 }}")).await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    app.database.execute(BREAK).await;

    triage.chat(json!({})).await.json_of(200);
    assert_fields(&shadow_counts(&triage, 1).await, json!({ "run": 0, "failed": 1 }));
}
