//! Every route and server function, as each kind of caller and as nobody.

use std::collections::BTreeSet;

use domain::access::{NewToken, Role, TokenScope};
use server::testing::Reply;

use crate::support::{browser, console};

const NOBODY: &[&str] = &["nobody", "forged token"];
const ADMINS: &[&str] = &["admin token", "admin session"];
const READERS: &[&str] = &["admin token", "admin session", "auditor token", "auditor session"];
const READING_TOKENS: &[&str] = &["admin token", "auditor token"];
const PUBLISHERS: &[&str] = &["admin token", "admin session", "publish token"];
const EVALUATION_READERS: &[&str] =
    &["admin token", "admin session", "auditor token", "auditor session", "publish token"];
const APPLICATIONS: &[&str] = &["admin token", "runtime token"];

/// Who may pass, or None for everyone. Stated here, apart from the routes: whatever is not
/// listed may be read by admins and auditors, and written by admins alone.
fn admitted(method: &str, path: &str) -> Option<&'static [&'static str]> {
    let api = path.strip_prefix("/api/v1").or_else(|| path.strip_prefix("/contexa/admin/api"));
    Some(match (method, api, path) {
        (
            _,
            _,
            "/healthz"
            | "/readyz"
            | "/api/v1/openapi.json"
            | "/login"
            | "/logout"
            | "/setup"
            | "/assets/{build}/{name}",
        ) => return None,
        (_, _, "/api/v1/render" | "/api/v1/evidence" | "/api/v1/outcomes" | "/api/v1/scores") => {
            APPLICATIONS
        }
        (_, _, "/metrics") => READING_TOKENS,
        (_, _, path) if path.starts_with("/v1/") || path.starts_with("/api/public/") => {
            APPLICATIONS
        }
        (
            "POST",
            Some("/push" | "/evaluations" | "/evaluations/{id}/cancel" | "/evaluations/import"),
            _,
        ) => PUBLISHERS,
        ("GET", Some(path), _)
            if path.starts_with("/evaluations") || path.starts_with("/suite") =>
        {
            EVALUATION_READERS
        }
        ("POST", Some("/account/password"), _) | ("POST", _, "/account") => READERS,
        ("GET", ..) | (_, _, "/console/count-waiting") => READERS,
        _ => ADMINS,
    })
}

fn was_turned_away(reply: &Reply) -> bool {
    matches!(reply.status, 401 | 403)
        || reply.header("location").is_some_and(|to| to.starts_with("/login"))
}

#[tokio::test]
async fn every_route_admits_exactly_the_callers_that_it_should() {
    let app = console("").await;
    let callers = [
        ("nobody", app.anonymous.clone()),
        ("forged token", app.anonymous.with_token("pgt_forged")),
        ("auditor token", app.add_user("auditor", Role::Auditor).await),
        ("auditor session", browser(&app, "auditor").await),
        ("admin token", app.admin.clone()),
        ("admin session", browser(&app, "admin").await),
        ("publish token", app.token("admin", NewToken::unrestricted(TokenScope::Publish)).await),
        ("runtime token", app.token("admin", NewToken::unrestricted(TokenScope::Runtime)).await),
    ];

    let mut guarded = 0;
    for route in &app.routes {
        let Some(admitted) = admitted(route.method.as_str(), &route.path) else { continue };
        let path = route
            .path
            .split('/')
            .map(|part| if part.starts_with('{') { "x" } else { part })
            .collect::<Vec<_>>()
            .join("/");
        for (name, caller) in &callers {
            let reply = Reply::to(caller.request(route.method.clone(), &path)).await;
            let context =
                format!("{} {path} as {name}: {} {}", route.method, reply.status, reply.text);
            assert_eq!(was_turned_away(&reply), !admitted.contains(name), "{context}");
            assert!(reply.status < 500 && !reply.text.contains("UNKNOWN_ROUTE"), "{context}");
            assert!(
                reply.status != 403 || !NOBODY.contains(name),
                "a stranger is asked to sign in: {context}"
            );
        }
        guarded += 1;
    }
    assert!(guarded > 60, "only {guarded} routes were walked");
}

#[tokio::test]
async fn the_evidence_pages_and_forms_are_among_the_walked_routes() {
    let app = console("").await;
    for (method, path, callers) in [
        ("GET", "/evidence", READERS),
        ("GET", "/evidence/packages/{id}", READERS),
        ("GET", "/evidence/packages/{id}/{part}", READERS),
        ("GET", "/evidence/custody", READERS),
        ("GET", "/releases/compare", READERS),
        ("POST", "/evidence/packages/{id}", ADMINS),
        ("POST", "/evidence/holds", ADMINS),
        ("POST", "/evidence/holds/{id}/lift", ADMINS),
        ("POST", "/evidence/erasures", ADMINS),
        ("POST", "/releases/shadow", ADMINS),
    ] {
        let walked = app.routes.iter().any(|route| route.method == method && route.path == path);
        assert!(walked && admitted(method, path) == Some(callers), "{method} {path}");
    }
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
