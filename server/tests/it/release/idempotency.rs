use futures::future::join_all;
use serde_json::json;
use server::testing::TestApp;

use crate::support::*;

fn keyed(prompt: &Prompt, key: &str) -> Prompt {
    prompt.by(&prompt.client.with_header("idempotency-key", key))
}

#[tokio::test]
async fn a_rollback_that_is_sent_eight_times_to_two_nodes_goes_back_once() {
    let app = TestApp::start().await;
    let other = app.another_node("").await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.release("v3").await;
    let before = items(&triage.history().await).len();

    let callers = [keyed(&triage, "k"), keyed(&triage, "k").on(&other)];
    let replies = join_all(callers.iter().cycle().take(8).map(|it| it.rollback(json!({})))).await;
    let answers: Vec<_> = replies.into_iter().map(|reply| reply.json_of(200)).collect();
    assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}");
    for node in [&app, &other] {
        assert_eq!(triage.on(node).serves(json!({})).await, "v2");
    }

    let after = items(&triage.history().await).len();
    keyed(&triage, "another").rollback(json!({})).await.json_of(200);
    assert_eq!(triage.serves(json!({})).await, "v1");
    assert_eq!(items(&triage.history().await).len() - after, after - before);
}

#[tokio::test]
async fn a_retried_transition_gets_its_first_answer_even_after_the_state_has_moved_on() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let refused = keyed(&triage, "early").canary("v2", 10).await.json_of(422);
    triage.qualify("v2").await;
    assert_eq!(keyed(&triage, "early").canary("v2", 10).await.json_of(422), refused);

    let first = keyed(&triage, "k").canary("v2", 10).await.json_of(200);
    triage.rollback(json!({})).await.json_of(200);
    assert_eq!(keyed(&triage, "k").canary("v2", 10).await.json_of(200), first);
    assert_eq!(triage.states().await["v2"], "DEPRECATED");
}

#[tokio::test]
async fn a_key_is_one_users_for_one_request_and_one_day() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    let once = keyed(&triage, "k");
    once.move_to("v2", "SHADOW").await.json_of(200);
    for other in [once.move_to("v2", "AVAILABLE").await, once.rollback(json!({})).await] {
        assert_problem(other, 422, "IDEMPOTENCY_KEY_REUSED", &["another request"]);
    }
    assert_problem(
        keyed(&triage, "").rollback(json!({})).await,
        400,
        "INVALID_INPUT",
        &["1 to 255"],
    );

    let second = app.add_user("bo", domain::access::Role::Admin).await;
    keyed(&triage.by(&second), "k").move_to("v2", "AVAILABLE").await.json_of(200);
    app.advance(std::time::Duration::from_hours(24));
    once.move_to("v2", "SHADOW").await.json_of(200);
    assert_eq!(triage.states().await["v2"], "SHADOW");
    app.node.evidence.apply_retention().await.unwrap();
    assert_eq!(app.database.texts("SELECT name FROM attempts").await.len(), 1);
}

#[tokio::test]
async fn any_command_acts_once_and_its_stored_answer_gives_no_secret_away() {
    let app = TestApp::start().await;
    let once = app.admin.with_header("idempotency-key", "k");
    let create =
        async |_| once.post("/api/v1/tokens", json!({ "scope": "runtime" })).await.json_of(201);

    let answers = join_all((0..4).map(create)).await;

    assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}");
    assert_eq!(items(&app.admin.get("/api/v1/tokens").await.json["tokens"]).len(), 2);
    let secret = answers[0]
        .as_object()
        .unwrap()
        .values()
        .filter_map(|it| it.as_str())
        .max_by_key(|it| it.len())
        .unwrap();
    assert_eq!(app.database.tables_with(secret).await, [""; 0]);
    assert_problem(
        once.post("/api/v1/tokens", json!({ "scope": "publish" })).await,
        422,
        "IDEMPOTENCY_KEY_REUSED",
        &[],
    );
}
