//! Edits by someone who has the database, and cannot sign.

use std::io::Read as _;

use domain::Digest;
use domain::evidence::EntryStatus::{Altered, Intact, Missing};
use domain::evidence::{Frontier, commitment};
use serde_json::json;
use server::testing::TestApp;

use super::support::*;
use crate::support::*;

/// A node with three packages. `MIDDLE` in an edit stands for the second one's row.
struct Scene {
    app: TestApp,
    triage: Prompt,
    ids: [String; 3],
    index: i64,
}

impl Scene {
    async fn new() -> Self {
        let (app, triage) = live("").await;
        let one = async || seal(&triage, json!({ "userId": "user-7" })).await;
        let ids = [one().await, one().await, one().await];
        let index = checkpoint(&app).await.size.cast_signed() - 2;
        Self { app, triage, ids, index }
    }

    async fn edit(&self, statements: &str) {
        self.app.database.execute(&statements.replace("MIDDLE", &self.index.to_string())).await;
    }

    /// Stores the second package with other text, as well as an intruder can. Returns its payload.
    async fn rewrite(&self, old: &str, new: &str) -> String {
        let payload = Audit::of(&self.app, "").await.packages()[1].to_string();
        assert_mentions(&payload, &[old]);
        let (payload, mut packed) = (payload.replace(old, new), Vec::new());
        let mut encoder = zstd::stream::read::Encoder::new(payload.as_bytes(), 1).unwrap();
        encoder.read_to_end(&mut packed).unwrap();
        let bytes = self.app.database.encrypted(&packed);
        self.edit(&format!("UPDATE packages SET payload = {bytes} WHERE leaf_index = MIDDLE"))
            .await;
        payload
    }

    async fn assert_only_the_middle_is_altered(&self) {
        let audit = Audit::of(&self.app, "").await;
        assert!(!audit.result.verified);
        assert_eq!(audit.ids(Altered), [&self.ids[1]]);
        assert_eq!(audit.ids(Intact), [&self.ids[0], &self.ids[2]]);
    }

    async fn assert_fault(&self, part: &str) {
        let result = Audit::of(&self.app, "").await.result;
        assert!(!result.verified);
        assert_mentions(&result.faults.join("\n"), &[part]);
    }

    async fn is_proven(&self) -> bool {
        view(&self.app, &self.ids[1]).await["proof"]["verified"].as_bool().unwrap()
    }
}

#[tokio::test]
async fn a_changed_prompt_time_or_user_is_detected() {
    let scene = Scene::new().await;
    // Storing it afresh is not what is detected.
    scene.rewrite("hello", "hello").await;
    assert!(scene.is_proven().await);

    for (old, new) in [("You are v1", "You are v9"), ("2026-01-01", "2025-01-01"), ("user-7", "x")]
    {
        let scene = Scene::new().await;
        scene.rewrite(old, new).await;
        scene.assert_only_the_middle_is_altered().await;
        assert!(!scene.is_proven().await, "{old}");
    }
}

#[tokio::test]
async fn a_changed_column_is_detected() {
    let another_user = format!("user_key = '{}'", Digest::of("x"));
    for change in ["captured_at = captured_at - 1", &another_user, "stage = 'NONE'", "salt = ''"] {
        let scene = Scene::new().await;
        scene.edit(&format!("UPDATE packages SET {change} WHERE leaf_index = MIDDLE")).await;
        scene.assert_only_the_middle_is_altered().await;
        assert!(!scene.is_proven().await, "{change}");
    }
}

#[tokio::test]
async fn a_changed_system_text_alters_every_package_that_shares_it() {
    let scene = Scene::new().await;
    let edit = scene.app.database.encrypted(b"Another text");
    scene.edit(&format!("UPDATE dictionaries SET body = {edit}")).await;
    assert_eq!(Audit::of(&scene.app, "").await.ids(Altered), scene.ids);
}

#[tokio::test]
async fn a_changed_history_entry_is_detected() {
    let scene = Scene::new().await;
    scene.app.database.edit_body("history", "id = 4", ["v1 to ACTIVE", "Reviewed"]).await;
    let result = Audit::of(&scene.app, "").await.result;
    assert_eq!((result.verified, result.altered), (false, 1));
}

#[tokio::test]
async fn a_removed_package_is_missing_and_so_is_its_removed_leaf() {
    let scene = Scene::new().await;
    scene.edit("DELETE FROM packages WHERE leaf_index = MIDDLE").await;
    for query in [String::new(), format!("request={}", scene.ids[1])] {
        let audit = Audit::of(&scene.app, &query).await;
        assert_eq!((audit.result.verified, audit.ids(Missing)), (false, vec![&*scene.ids[1]]));
    }
    scene.edit("DELETE FROM log WHERE leaf_index = MIDDLE").await;
    scene.assert_fault("the checkpoint covers").await;
    assert_eq!(Audit::of(&scene.app, "").await.result.missing, 1);
}

#[tokio::test]
async fn backdating_a_row_does_not_turn_its_loss_into_policy() {
    let scene = Scene::new().await;
    scene.edit("UPDATE packages SET captured_at = 0 WHERE leaf_index = MIDDLE").await;
    assert_eq!(scene.app.node.evidence.apply_retention().await.unwrap(), 1);
    assert_eq!(Audit::of(&scene.app, "").await.ids(Missing), [&scene.ids[1]]);
}

#[tokio::test]
async fn reordered_rows_are_detected() {
    let scene = Scene::new().await;
    for table in ["log", "packages"] {
        for (from, to) in [("MIDDLE", "-1"), ("MIDDLE + 1", "MIDDLE"), ("-1", "MIDDLE + 1")] {
            let step = format!("UPDATE {table} SET leaf_index = {to} WHERE leaf_index = {from}");
            scene.edit(&step).await;
        }
    }
    scene.assert_fault("altered or reordered").await;
    assert!(!scene.is_proven().await);
}

const CUT: &str =
    "DELETE FROM packages WHERE leaf_index > MIDDLE; DELETE FROM log WHERE leaf_index > MIDDLE";

#[tokio::test]
async fn a_cut_tail_is_detected() {
    let scene = Scene::new().await;
    scene.edit(CUT).await;
    scene.assert_fault("the checkpoint covers").await;
}

#[tokio::test]
async fn a_restored_database_shows_only_against_an_earlier_checkpoint() {
    let mut scene = Scene::new().await;
    scene.index += 1;
    scene.edit("CREATE TABLE backup AS SELECT * FROM meta").await;
    for _ in 0..3 {
        seal(&scene.triage, json!({})).await;
    }
    let kept = Some(checkpoint(&scene.app).await);
    scene.edit(&format!("{CUT}; DELETE FROM meta; INSERT INTO meta SELECT * FROM backup")).await;

    // Each export adds an entry, so the log grows back to the size that it had.
    assert_mentions(&Audit::since(&scene.app, "", kept).await.result.faults[0], &["was cut"]);
    Audit::of(&scene.app, "").await.verified();
    assert_mentions(&Audit::since(&scene.app, "", kept).await.result.faults[0], &["rewritten"]);
}

#[tokio::test]
async fn the_server_does_not_sign_a_log_whose_hashes_were_all_recomputed() {
    let scene = Scene::new().await;
    let original = Audit::of(&scene.app, "").await.packages()[1].to_string();
    let forged = scene.rewrite("You are v1", "You are v9").await;
    let database = &scene.app.database;
    let salt = &database.texts("SELECT salt FROM packages ORDER BY leaf_index").await[1];
    let [old, new] = [original, forged].map(|payload| commitment(salt, &payload));
    scene.edit(&format!("UPDATE log SET leaf = replace(leaf, '{old}', '{new}')")).await;
    let mut tree = Frontier::default();
    for leaf in database.texts("SELECT leaf FROM log ORDER BY leaf_index").await {
        tree.push(&leaf);
    }
    let head = json!({ "tree": tree, "note": get(&scene.app, "status").await["checkpoint"] });
    scene.edit(&format!("UPDATE meta SET value = '{head}' WHERE name = 'log-head'")).await;

    seal(&scene.triage, json!({})).await;
    assert_eq!(Audit::of(&scene.app, "").await.result.altered, 0, "the forgery is consistent");
    scene.assert_fault("the checkpoint covers").await;
    assert_eq!(get(&scene.app, "status").await["headVerifies"], false);
}
