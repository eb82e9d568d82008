use axum::http::Method;
use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};
use tokio::net::TcpStream;

use crate::support::*;

const MIB: usize = 1024 * 1024;

async fn render_bytes(app: &TestApp, body: impl Into<reqwest::Body>) -> Reply {
    Reply::to(app.admin.request(Method::POST, "/api/v1/render").body(body)).await
}

#[tokio::test]
async fn a_request_may_fill_the_limit_but_not_pass_it() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    let request = json!({ "promptKey": "triage", "variables": { "ticket": "x" } }).to_string();
    let padded = |length: usize| request.clone() + &" ".repeat(length - request.len());

    render_bytes(&app, padded(8 * MIB)).await.json_of(200);
    let over = render_bytes(&app, padded(8 * MIB + 1)).await;
    assert_problem(over, 413, "LIMIT_EXCEEDED", &["limits.request-bytes"]);
}

/// Many clients, Python's among them, read nothing until they have sent everything.
#[tokio::test]
async fn a_client_that_is_somewhat_over_the_limit_can_finish_sending_and_read_why() {
    let app = TestApp::start().await;
    let grant = NewToken::unrestricted(TokenScope::Runtime);
    let token = app.services.accounts.create_token(&"admin".parse().unwrap(), grant).await.unwrap();
    app.services.refresh().await.unwrap();
    let mut socket = TcpStream::connect(app.url.strip_prefix("http://").unwrap()).await.unwrap();
    let head = format!(
        "POST /api/v1/render HTTP/1.1\r\nhost: test\r\nconnection: close\r\n\
         authorization: Bearer {}\r\ncontent-length: {}\r\n\r\n",
        token.secret,
        16 * MIB
    );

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
async fn json_of_too_many_values_is_refused_and_a_caller_who_may_push_gets_five_times_as_many() {
    let app = TestApp::with_settings("limits: { json-values: 100 }").await;
    Prompt::live(&app, "triage").await;
    let runtime = app.token("admin", NewToken::unrestricted(TokenScope::Runtime)).await;
    let of = |count: usize| json!({ "promptKey": "triage", "variables": { "ticket": vec![0; count - 3] } });

    for (client, most) in [(&runtime, 100), (&app.admin, 500)] {
        client.post("/api/v1/render", of(most)).await.json_of(200);
        let over = client.post("/api/v1/render", of(most + 1)).await;
        assert_problem(
            over,
            413,
            "LIMIT_EXCEEDED",
            &[&format!("{most} values"), "limits.json-values"],
        );
    }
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
