use std::fs;

use serde_json::json;
use server::testing::{TestApp, TestDatabase};

use crate::support::*;

async fn refusal(database: &TestDatabase, key_file: &str) -> String {
    start_on(database, key_file).await.err().unwrap().to_string()
}

#[tokio::test]
async fn a_node_with_another_key_or_none_refuses_to_start() {
    let (ours, theirs) = (TestDatabase::new().await, TestDatabase::new().await);
    for database in [&ours, &theirs] {
        start_on(database, "signing.key").await.unwrap().stop().await;
    }
    let folder = ours.folder.path();
    fs::copy(theirs.folder.path().join("signing.key"), folder.join("other.key")).unwrap();
    fs::write(folder.join("broken.key"), "rubbish").unwrap();

    assert_mentions(&refusal(&ours, "other.key").await, &["other.key", "another key"]);
    assert_mentions(&refusal(&ours, "broken.key").await, &["broken.key", "not a promptgate key"]);
    assert_mentions(&refusal(&ours, "lost.key").await, &["lost.key", "missing"]);
    assert!(!folder.join("lost.key").exists());
    start_on(&ours, "signing.key").await.unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn the_key_file_is_readable_by_its_owner_alone() {
    use std::os::unix::fs::PermissionsExt as _;
    let database = TestDatabase::new().await;
    let node = start_on(&database, "data/signing.key").await.unwrap();

    assert_eq!(fs::metadata(&node.settings.key_file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    let database = TestDatabase::new().await;
    start_on(&database, "signing.key").await.unwrap().stop().await;
    let later_migration = "INSERT INTO _sqlx_migrations \
        (version, description, success, checksum, execution_time) \
        SELECT 9999, 'later', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    database.execute(later_migration).await;

    assert_mentions(&refusal(&database, "signing.key").await, &["newer promptgate"]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn nodes_may_start_together_on_an_empty_database() {
    let database = TestDatabase::new().await;
    let starts =
        futures::future::join_all((0..4).map(|_| start_on(&database, "signing.key"))).await;

    let mut codes = Vec::new();
    for node in starts {
        codes.push(node.unwrap().logins.setup_code().await.unwrap().unwrap());
    }
    codes.dedup();
    assert_eq!(codes.len(), 1, "the nodes have different keys");
}

#[tokio::test]
async fn a_restart_registers_the_workspace_but_changes_no_release() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    let bundles =
        ["v1", "v2", "v3"].map(|version| good_bundle("triage", version).verify().unwrap());

    let restarted = app.another_node("").await;
    restarted.node.authoring.register(&bundles).await.unwrap();

    let triage = triage.on(&restarted);
    assert_eq!(
        triage.states().await,
        json!({ "v1": "DEPRECATED", "v2": "ACTIVE", "v3": "AVAILABLE" })
    );
    assert_eq!(triage.serves(json!({})).await, "v2");
    assert_fields(
        &triage.history().await[0],
        json!({ "action": "REGISTER", "promptVersion": "v3", "actor": "the workspace" }),
    );
}
