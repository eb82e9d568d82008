//! Rotating the keys.

use domain::evidence::{PublicKey, Verification, Verifier};
use serde_json::{Value, json};
use server::testing::TestApp;

use super::support::*;
use crate::support::*;

async fn rotate(app: &TestApp) -> Value {
    app.admin.post("/api/v1/keys/rotate", json!({})).await.json_of(200)["generations"].clone()
}

fn verify(export: &str, key: &Value) -> Verification {
    let key: PublicKey = text(&key["publicKey"]).parse().unwrap();
    let mut verifier = Verifier::new(&key, None, drop);
    export.lines().for_each(|line| verifier.read(line).unwrap());
    verifier.finish().unwrap()
}

#[tokio::test]
async fn an_export_across_two_rotations_verifies_with_the_first_key_and_with_each_later_one() {
    let (app, triage) = live("").await;
    let mut ids = vec![seal(&triage, json!({ "userId": "kim" })).await];
    let (kept, mut keys) = (checkpoint(&app).await, Value::Null);
    for _ in 0..2 {
        keys = rotate(&app).await;
        ids.insert(0, seal(&triage, json!({ "userId": "kim" })).await);
    }
    assert_eq!(column(&keys, "status"), ["REPLACED", "REPLACED", "IN_FORCE"]);

    let restarted = app.another_node("").await;
    let audit = Audit::since(&restarted, "", Some(kept)).await.verified();
    assert_eq!((audit.packages().len(), audit.result.later_keys.len()), (3, 2));
    assert!(items(&keys).iter().all(|key| verify(&audit.export, key).verified));
    assert_eq!(found(&restarted, "userId=kim").await, ids);
    assert_eq!(view(&restarted, &ids[2]).await["proof"]["verified"], true);
    assert_eq!(post(&restarted, "erasures", json!({ "userId": "kim" })).await.json["erased"], 3);
}

#[tokio::test]
async fn a_replaced_key_cannot_sign_the_log_on() {
    let (app, _) = live("").await;
    let keys = rotate(&app).await;
    let back = r#"UPDATE meta SET value = replace(value, '"rotations":1', '"rotations":0')"#;
    app.database.execute(back).await;
    assert_eq!(get(&app, "status").await["headVerifies"], false);
    assert!(!verify(&Audit::of(&app, "").await.export, &keys[0]).verified);
}

#[tokio::test]
async fn a_generation_comes_into_force_only_once_every_running_node_has_it() {
    let (app, triage) = live("").await;
    let [own, copy, stale] = ["data/signing.key", "copy.key", "stale.key"]
        .map(|name| app.database.folder.path().join(name));
    for file in [&copy, &stale] {
        std::fs::copy(&own, file).unwrap();
    }
    let other = app.another_node("key-file: copy.key").await;
    let refused = app.admin.post("/api/v1/keys/rotate", json!({})).await;
    assert_problem(refused, 409, "KEY_NOT_ON_EVERY_NODE", &["1 running node"]);
    view(&other, &seal(&triage, json!({})).await).await;

    std::fs::copy(&own, &copy).unwrap();
    let keys = server::testing::eventually("the other node to read its file", async || {
        Some(app.admin.post("/api/v1/keys/rotate", json!({})).await).filter(|it| it.status == 200)
    });
    assert_eq!(column(&keys.await.json["generations"], "status"), ["REPLACED", "IN_FORCE"]);
    view(&other, &seal(&triage, json!({})).await).await;
    seal(&triage.on(&other), json!({})).await;
    Audit::of(&other, "").await.verified();
    let refused = start_on(&app.database, "stale.key").await.err().unwrap();
    assert_mentions(&refused.message, &["rotated since"]);
}

#[tokio::test]
async fn a_node_that_has_missed_a_rotation_leaves_the_log_whole() {
    let (app, triage) = live("").await;
    let [own, copy] =
        ["data/signing.key", "copy.key"].map(|name| app.database.folder.path().join(name));
    std::fs::copy(&own, &copy).unwrap();
    let other = app.another_node("key-file: copy.key").await;
    // As if it had been away for a minute.
    app.database.execute("DELETE FROM nodes").await;
    rotate(&app).await;
    assert_eq!(triage.on(&other).move_to("v1", "SHADOW").await.status, 500);

    std::fs::copy(&own, &copy).unwrap();
    seal(&triage.on(&other), json!({})).await;
    Audit::of(&app, "").await.verified();
}
