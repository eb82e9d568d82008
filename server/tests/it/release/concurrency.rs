use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use domain::Digest;
use futures::future::join_all;
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, eventually, freeze};

use crate::support::*;

const GLOBAL: &str = "PLATFORM_GLOBAL";
const SCOPES: [&str; 2] = [GLOBAL, "staging"];
/// The baseline, and the versions whose evaluation passes.
const SOUND: [&str; 4] = ["v1", "v2", "v3", "v4"];
const VERSIONS: [&str; 6] = ["v1", "v2", "v3", "v4", "failed", "unmeasured"];
const WORKERS: usize = 8;
const STEPS: usize = 15;

fn pick<T: Copy>(seed: &str, what: &str, options: &[T]) -> T {
    options[(Digest::of_joined(&[seed, what]).prefix() % options.len() as u64) as usize]
}

async fn random_operation(prompt: &Prompt, seed: &str) -> Vec<Reply> {
    let prompt = prompt.within(pick(seed, "scope", &SCOPES));
    let version = pick(seed, "version", &VERSIONS);
    match pick(seed, "operation", &[0, 1, 2, 3, 4, 4, 4]) {
        0 => {
            let name = pick(seed, "name", &["unmeasured", "new1", "new2", "new3"]);
            vec![prompt.push(&[good_bundle("triage", name)]).await]
        }
        1 => vec![prompt.rollback(json!({})).await],
        2 => vec![prompt.rollback(json!({ "toVersion": version, "emergency": true })).await],
        3 => {
            let state = pick(seed, "state", &["AVAILABLE", "ACTIVE", "DEPRECATED"]);
            vec![prompt.move_to(version, state).await]
        }
        // Single random moves seldom get as far as ACTIVE, and would leave SHADOW occupied.
        _ => {
            let mut replies = Vec::new();
            for state in ["SHADOW", "CANARY", "ACTIVE", "AVAILABLE"] {
                replies.push(prompt.move_to(version, state).await);
            }
            replies
        }
    }
}

/// Returns each scope's own ACTIVE version.
async fn checked_board(prompt: &Prompt) -> BTreeMap<String, String> {
    let board = prompt.report("", "").await.json_of(200);
    let (mut stages, mut active) = (BTreeSet::new(), BTreeMap::new());
    for row in items(&board["releases"]) {
        let [scope, version, state] =
            ["registryScope", "promptVersion", "releaseStatus"].map(|field| text(&row[field]));
        if ["SHADOW", "CANARY", "ACTIVE"].contains(&state) {
            assert!(stages.insert((scope, state)), "two are {state} in {scope}: {board}");
        }
        if ["CANARY", "ACTIVE"].contains(&state) {
            assert!(SOUND.contains(&version), "{version} skipped the gate in {scope}");
        }
        if state == "ACTIVE" {
            active.insert(scope.to_owned(), version.to_owned());
        }
    }
    active
}

async fn watch(nodes: &[Prompt], is_over: &Cell<bool>) {
    let mut had_active = BTreeSet::from([GLOBAL.to_owned()]);
    while !is_over.get() {
        for node in nodes {
            let has_active: BTreeSet<String> = checked_board(node).await.into_keys().collect();
            assert!(has_active.is_superset(&had_active), "only {has_active:?} still serve");
            had_active = has_active;
            for scope in SCOPES {
                let version = node.within(scope).serves(json!({})).await;
                assert!(SOUND.contains(&version.as_str()), "{version} answered in {scope}");
            }
        }
    }
}

/// A move that was decided on a stale read would not start where the one before it ended.
async fn assert_history_is_one_chain(prompt: &Prompt) {
    let history = prompt.history().await;
    let is_move =
        |entry: &&Value| entry["applied"] == true && !entry["targetReleaseStatus"].is_null();
    let mut states = BTreeMap::new();
    for entry in items(&history).iter().rev().filter(is_move) {
        let row = (text(&entry["registryScope"]), text(&entry["promptVersion"]));
        let before = states.insert(row, text(&entry["targetReleaseStatus"]));
        assert_eq!(before.unwrap_or("AVAILABLE"), entry["previousReleaseStatus"], "{entry}");
    }
    for ((scope, version), state) in states {
        assert_eq!(prompt.within(scope).states().await[version], state);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn concurrent_changes_on_two_nodes_keep_one_gated_version_live_in_every_scope() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.add_file("failed", &prompt_file("", "Sort.", "Not {{ ticket }}")).await;
    for version in ["v3", "v4", "unmeasured"] {
        triage.add(version).await;
    }
    for version in ["v1", "v3", "v4", "failed"] {
        assert_eq!(triage.evaluate(version).await["passed"], version != "failed");
    }
    let second = app.another_node("").await;
    let nodes = [triage.clone(), triage.on(&second)];

    let work = async |worker: usize| {
        let mut replies = Vec::new();
        for step in 0..STEPS {
            replies.extend(random_operation(&nodes[worker % 2], &format!("{worker}.{step}")).await);
        }
        replies
    };
    let is_over = Cell::new(false);
    let all_work = async {
        let replies = join_all((0..WORKERS).map(work)).await;
        is_over.set(true);
        replies
    };
    let (replies, ()) = tokio::join!(all_work, watch(&nodes, &is_over));

    let replies: Vec<Reply> = replies.into_iter().flatten().collect();
    for reply in &replies {
        assert!([200, 422].contains(&reply.status), "{reply:?}");
    }
    let applied = replies.iter().filter(|reply| reply.json["applied"] == true).count();
    assert!(applied >= WORKERS, "only {applied} moves were applied, which proves little");
    assert_history_is_one_chain(&triage).await;

    for (scope, version) in checked_board(&triage).await {
        for node in &nodes {
            eventually("both nodes to serve what the board shows", async || {
                // A canary left running at 100% would answer in place of the ACTIVE version.
                let live = node.within(&scope).report("/live", "").await.json_of(200);
                assert_eq!(live["active"]["promptVersion"], version);
                let expected = live["canary"]["promptVersion"].as_str().unwrap_or(&version);
                (node.within(&scope).serves(json!({})).await == expected).then_some(())
            })
            .await;
        }
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn of_rivals_for_one_name_or_for_the_baseline_exactly_one_wins() {
    let app = TestApp::start().await;
    let second = app.another_node("").await;
    let nodes = [Prompt::new(&app, "triage"), Prompt::new(&second, "triage")];
    let sorted_statuses = |replies: Vec<Reply>| {
        let mut statuses: Vec<u16> = replies.iter().map(|reply| reply.status).collect();
        statuses.sort_unstable();
        statuses
    };

    let push =
        async |n: usize| nodes[n % 2].push(&[freeze("triage", "v", &format!("No. {n}"))]).await;
    assert_eq!(sorted_statuses(join_all((0..4).map(push)).await), [200, 409, 409, 409]);

    join_all((0..4).map(async |n: usize| nodes[n % 2].add(&format!("v{n}")).await)).await;
    // In a scope each, so that no unique index can stand in for the key's lock.
    let start = async |n: usize| {
        nodes[n % 2].within(&format!("scope{n}")).move_to(&format!("v{n}"), "ACTIVE").await
    };
    assert_eq!(sorted_statuses(join_all((0..4).map(start)).await), [200, 422, 422, 422]);
}
