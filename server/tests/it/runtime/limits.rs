use axum::http::Method;
use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::TcpStream;

use crate::support::*;

const MIB: usize = 1024 * 1024;
const ONE_MIB: &str = "limits: { request-bytes: 1048576 }";

async fn render_bytes(app: &TestApp, body: impl Into<reqwest::Body>) -> Reply {
    Reply::to(app.admin.request(Method::POST, "/api/v1/render").body(body)).await
}

#[tokio::test]
async fn a_request_may_fill_the_limit_but_not_pass_it() {
    let app = TestApp::with_settings(ONE_MIB).await;
    Prompt::live(&app, "triage").await;
    let request = json!({ "promptKey": "triage", "variables": { "ticket": "x" } }).to_string();
    let padded = |length: usize| request.clone() + &" ".repeat(length - request.len());

    render_bytes(&app, padded(MIB)).await.json_of(200);
    let over = render_bytes(&app, padded(MIB + 1)).await;
    assert_problem(over, 413, "LIMIT_EXCEEDED", &["limits.request-bytes"]);
}

/// Many clients, Python's among them, read nothing until they have sent everything.
#[tokio::test]
async fn a_client_that_is_over_the_limit_can_read_why_before_or_after_it_has_sent_all() {
    let app = TestApp::with_settings(ONE_MIB).await;
    let grant = NewToken::unrestricted(TokenScope::Runtime);
    let token =
        app.node.accounts.create_token(&"admin".parse().unwrap(), grant, None).await.unwrap();
    app.node.snapshots.refresh().await.unwrap();
    let connect =
        async || TcpStream::connect(app.url.strip_prefix("http://").unwrap()).await.unwrap();
    let head = format!(
        "POST /api/v1/render HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\
         authorization: Bearer {}\r\ncontent-length: {}\r\n\r\n",
        token.secret,
        16 * MIB
    );

    let (mut early, mut status) = (connect().await, [0; 12]);
    early.write_all(head.as_bytes()).await.unwrap();
    early.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");

    let mut socket = connect().await;
    socket.write_all((head + &" ".repeat(16 * MIB)).as_bytes()).await.unwrap();

    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    assert_mentions(&answer, &["413", "limits.request-bytes"]);
}

#[tokio::test]
async fn a_body_of_undeclared_length_is_bounded_too() {
    let app = TestApp::with_settings("limits: { request-bytes: 100 }").await;
    let chunks = futures::stream::iter([Ok::<_, std::io::Error>(" ".repeat(150))]);

    let reply = render_bytes(&app, reqwest::Body::wrap_stream(chunks)).await;
    assert_problem(reply, 413, "LIMIT_EXCEEDED", &["100 bytes"]);
}

#[tokio::test]
async fn json_that_is_too_deep_or_broken_is_refused() {
    let app = TestApp::start().await;

    let deep = render_bytes(&app, "[".repeat(100_000)).await;
    assert_problem(deep, 400, "LIMIT_EXCEEDED", &["limits.json-depth"]);
    assert_problem(render_bytes(&app, "{\n\"a\" 1}").await, 400, "INVALID_INPUT", &["line 2"]);
    assert_problem(render_bytes(&app, vec![0xff]).await, 400, "INVALID_INPUT", &["UTF-8"]);
}

#[tokio::test]
async fn json_of_too_many_values_is_refused_but_text_of_many_commas_is_not() {
    let app = TestApp::with_settings("limits: { json-values: 100 }").await;
    let triage = Prompt::live(&app, "triage").await;
    let of = |count: usize| json!({ "promptKey": "triage", "variables": { "ticket": vec![0; count - 3] } });

    app.admin.post("/api/v1/render", of(100)).await.json_of(200);
    let over = app.admin.post("/api/v1/render", of(101)).await;
    assert_problem(over, 413, "LIMIT_EXCEEDED", &["100 values", "limits.json-values"]);

    // The provider says it back, so an answer's text is tried too.
    for ticket in ["1,".repeat(1000), json!(vec![[0]; 1000]).to_string()] {
        let reply =
            triage.chat(json!({ "promptgate": { "variables": { "ticket": ticket } } })).await;
        assert_eq!(reply.json_of(200)["choices"][0]["message"]["content"], ticket);
    }
}

#[tokio::test]
async fn a_push_may_hold_five_times_as_much() {
    let app = TestApp::with_settings("limits: { request-bytes: 20000, json-values: 200 }").await;
    let triage = Prompt::live(&app, "triage").await;
    let of = |ticket: Value| {
        let case = json!({ "variables": { "ticket": ticket }, "expect": { "equals": "bug" } });
        json!({ "cases": [case] })
    };

    for (fits, over, setting) in [
        (json!("x".repeat(99_000)), json!("x".repeat(100_000)), "five times limits.request-bytes"),
        (json!(vec![0; 900]), json!(vec![0; 1000]), "five times limits.json-values"),
    ] {
        triage.push_suite(of(fits)).await.json_of(200);
        assert_problem(triage.push_suite(of(over)).await, 413, "LIMIT_EXCEEDED", &[setting]);
    }
}

#[tokio::test]
async fn a_request_that_fills_the_limits_can_be_reported() {
    let app = TestApp::with_settings("limits: { request-bytes: 20000 }").await;
    Prompt::live(&app, "triage").await;
    let runtime = app.token("admin", NewToken::unrestricted(TokenScope::Runtime)).await;
    let ticket = "x".repeat(19_900);
    let request = json!({ "promptKey": "triage", "variables": { "ticket": ticket } });

    let rendered = runtime.post("/api/v1/render", request.clone()).await.json_of(200);
    let (id, messages) = (&rendered["requestId"], &rendered["messages"]);
    let report =
        json!({ "requestId": id, "request": request, "messages": messages, "answer": ticket });
    assert!(runtime.post("/api/v1/evidence", report).await.json_of(200)["packageId"].is_string());
}

#[tokio::test]
async fn the_defaults_take_a_long_table_and_a_suite_of_ten_thousand_cases() {
    let app = TestApp::start().await;
    let triage = Prompt::roomy(&app, "triage").await;

    triage
        .render(json!({ "variables": { "ticket": "1,".repeat(5 * MIB / 2) } }))
        .await
        .json_of(200);
    let case = |n| json!({ "variables": { "ticket": format!("{n:1000}") }, "expect": { "equals": "bug" } });
    let pushed =
        triage.push_suite(json!({ "cases": Value::from_iter((0..10_000).map(case)) })).await;
    assert_eq!(pushed.json_of(200)["suites"][0]["caseCount"], 10_000);
}

#[tokio::test]
async fn the_limits_in_the_settings_bound_renders_and_suites() {
    let limits = "limits: { rendered-bytes: 200, template-steps: 500, suite-cases: 2 }";
    let app = TestApp::with_settings(limits).await;
    let triage = Prompt::new(&app, "triage");
    let user = "{% for _ in range(turns) %}{% endfor %}{{ ticket }}";
    triage.add_file("v1", &prompt_file("", "Sort.", user)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let request = |turns: usize, bytes: usize| -> Value {
        json!({ "variables": { "turns": turns, "ticket": "x".repeat(bytes) } })
    };

    triage.render(request(10, 100)).await.json_of(200);
    let long = triage.render(request(10, 201)).await;
    assert_problem(long, 422, "LIMIT_EXCEEDED", &["limits.rendered-bytes"]);
    let costly = triage.render(request(1000, 100)).await;
    assert_problem(costly, 422, "LIMIT_EXCEEDED", &["limits.template-steps"]);
    let many = triage.push_suite(json!({ "cases": cases(3) })).await;
    assert_problem(many, 400, "INVALID_INPUT", &["limits.suite-cases"]);
}
