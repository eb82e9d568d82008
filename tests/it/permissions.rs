//! Every route and server function, as each kind of caller and as nobody.

use std::collections::BTreeSet;

use domain::access::{NewToken, Role, TokenScope};
use serde_json::json;
use server::testing::Reply;

use crate::support::{browser, console};

/// The kinds of caller. Each but the tokens for CI and applications comes by token and by session.
const ADMINS: &[&str] = &["admin"];
const AUDITORS: &[&str] = &["admin", "auditor"];
const RELEASERS: &[&str] = &["admin", "releaser"];
const EDITORS: &[&str] = &["admin", "releaser", "editor", "reading editor"];
const PUBLISHERS: &[&str] = &["admin", "releaser", "editor", "reading editor", "publish"];
const TEXT_READERS: &[&str] = &["admin", "auditor", "reading editor"];
const READERS: &[&str] = &["admin", "auditor", "releaser", "editor", "reading editor"];
const FOLLOWERS: &[&str] = &["admin", "auditor", "releaser", "editor", "reading editor", "publish"];
const APPLICATIONS: &[&str] = &["admin", "releaser", "runtime"];

/// Who may pass, or None for everyone. Stated here, apart from the routes: whatever is not
/// listed may be read by every role, and written by admins alone.
fn admitted(method: &str, path: &str) -> Option<&'static [&'static str]> {
    let api = path.strip_prefix("/api/v1").or_else(|| path.strip_prefix("/contexa/admin/api"));
    let route = api.map(|route| route.strip_prefix("/prompt-quality").unwrap_or(route));
    let is = |starts: &[&str]| starts.iter().any(|start| route.unwrap_or(path).starts_with(start));
    let ends = |ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
    Some(match method {
        _ if is(&[
            "/healthz",
            "/readyz",
            "/openapi.json",
            "/login",
            "/logout",
            "/language",
            "/setup",
            "/assets/",
        ]) =>
        {
            return None;
        }
        _ if is_runtime(path) => APPLICATIONS,
        "GET"
            if is(&[
                "/evidence/packages",
                "/replays",
                "/evaluations/replays",
                "/quality/answers",
                "/quality/review",
            ]) || ends(&["/packages/{id}"])
                || path == "/evidence" =>
        {
            TEXT_READERS
        }
        "GET"
            if is(&[
                "/evidence",
                "/audit",
                "/keys",
                "/users",
                "/webhooks",
                "/providers",
                "/settings",
                "/metrics",
            ]) || (is(&["/admin/"]) && !ends(&["/tokens"])) =>
        {
            AUDITORS
        }
        "GET"
            if api.is_some()
                && (is(&["/evaluations", "/suite", "/snippets", "/rollouts", "/shipments"])
                    || ends(&[
                        "/releases",
                        "/releases/bundles",
                        "/gate",
                        "/revision",
                        "/live",
                    ])) =>
        {
            FOLLOWERS
        }
        "GET" if path == "/models" => EDITORS,
        "GET" => READERS,
        _ if is(&["/account", "/console/count-waiting"]) => READERS,
        _ if api.is_some() && (is(&["/push", "/evaluations"]) || ends(&["/transition"])) => {
            PUBLISHERS
        }
        _ if is(&["/releases/rollback/"]) => ADMINS,
        _ if ends(&["/rollback", "/shadow", "/approve", "/follow"]) => RELEASERS,
        _ if is(&[
            "/drafts",
            "/playground",
            "/evaluations",
            "/replays",
            "/quality",
            "/suite-changes",
            "/prompts/suite",
            "/prompts/case",
            "/prompts/ship",
            "/shipments",
            "/tokens",
            "/admin/tokens",
            "/approvals",
        ]) || ends(&["/case", "/reject", "/transition"]) =>
        {
            EDITORS
        }
        _ => ADMINS,
    })
}

fn is_runtime(path: &str) -> bool {
    ["render", "evidence", "outcomes", "scores"].iter().any(|it| path == format!("/api/v1/{it}"))
        || path.starts_with("/v1/")
        || path.starts_with("/api/public/")
}

fn was_turned_away(reply: &Reply) -> bool {
    matches!(reply.status, 401 | 403)
        || reply.header("location").is_some_and(|to| to.starts_with("/login"))
}

#[tokio::test]
async fn every_route_admits_exactly_the_callers_that_it_should() {
    let app = console("").await;
    let mut callers = vec![
        ("nobody", false, app.anonymous.clone()),
        ("nobody", false, app.anonymous.with_token("pgt_forged")),
        ("admin", false, app.admin.clone()),
        ("auditor", false, app.add_user("auditor", Role::Auditor).await),
        ("releaser", false, app.add_user("releaser", Role::Releaser).await),
        ("editor", false, app.add_user("editor", Role::Editor).await),
        (
            "reading editor",
            false,
            app.add_member("reader", Role::Editor, json!([{ "readText": true }])).await,
        ),
        ("publish", false, app.token("admin", NewToken::unrestricted(TokenScope::Publish)).await),
        ("runtime", false, app.token("admin", NewToken::unrestricted(TokenScope::Runtime)).await),
    ];
    for kind in READERS {
        callers.push((
            kind,
            true,
            browser(&app, if kind.contains(' ') { "reader" } else { kind }).await,
        ));
    }

    let mut guarded = 0;
    for route in &app.routes {
        let Some(admitted) = admitted(route.method.as_str(), &route.path) else { continue };
        let path = route
            .path
            .split('/')
            .map(|part| if part.starts_with('{') { "x" } else { part })
            .collect::<Vec<_>>()
            .join("/");
        // These have no sessions.
        let takes_cookies = !is_runtime(&route.path) && path != "/metrics";
        for (name, by_session, caller) in &callers {
            let reply = Reply::to(caller.request(route.method.clone(), &path)).await;
            let context =
                format!("{} {path} as {name}: {} {}", route.method, reply.status, reply.text);
            let passes = admitted.contains(name) && (takes_cookies || !by_session);
            // A key that is no request's may be a stop's, which only an admin reviews.
            let asks_more = passes
                && reply.status == 403
                && !ADMINS.contains(name)
                && route.method == "POST"
                && path.contains("/approvals/");
            assert_eq!(was_turned_away(&reply) && !asks_more, !passes, "{context}");
            assert!(reply.status < 500 && !reply.text.contains("UNKNOWN_ROUTE"), "{context}");
            assert!(
                reply.status != 403 || *name != "nobody",
                "a stranger is asked to sign in: {context}"
            );
        }
        guarded += 1;
    }
    assert!(guarded > 200, "only {guarded} routes were walked");
}

#[tokio::test]
async fn every_server_function_is_among_the_walked_routes() {
    let app = console("").await;
    let mounted: BTreeSet<&str> = app
        .routes
        .iter()
        .map(|route| route.path.as_str())
        .filter(|path| path.starts_with("/console/"))
        .collect();
    assert_eq!(app::server_function_paths().collect::<BTreeSet<_>>(), mounted);
    assert_eq!(
        browser(&app, "admin").await.post_form("/console/count-waiting", &[]).await.json_of(200),
        0
    );
}

#[tokio::test]
async fn no_write_is_taken_from_another_site() {
    let app = console("").await;
    let reply = app
        .anonymous
        .post_form("/login", &[("username", "admin"), ("password", server::testing::PASSWORD)])
        .await;
    let signed_in = app
        .anonymous
        .with_header("cookie", reply.header("set-cookie").unwrap().split(';').next().unwrap());
    let forgeries = [
        signed_in.with_header("sec-fetch-site", "cross-site"),
        signed_in.with_header("sec-fetch-site", "same-site"),
        signed_in.with_header("origin", "https://elsewhere.example"),
        signed_in.with_header("origin", "null"),
        signed_in.clone(),
    ];
    for route in app.routes.iter().filter(|route| route.method != "GET") {
        for forgery in &forgeries {
            let reply = Reply::to(
                forgery.request(route.method.clone(), &route.path.replace(['{', '}'], "")),
            )
            .await;
            assert!(
                reply.status == 403 && reply.text.contains("did not come from the console"),
                "{}: {reply:?}",
                route.path
            );
        }
    }
    // A browser too old for Sec-Fetch-Site still names its origin.
    let reply =
        signed_in.with_header("origin", &app.url).post_form("/console/count-waiting", &[]).await;
    assert_eq!(reply.status, 200);
}
