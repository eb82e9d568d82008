//! `import` from folders and from a Langfuse server.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse as _, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::json;

use crate::support::Shell;

type Asked = Query<HashMap<String, usize>>;

/// Two prompts on two of `pages` pages. The first `busy` requests for `b`'s version 2 get a 429.
/// Below `/unfit/N`, version N is no text.
async fn langfuse(pages: usize, busy: usize) -> (Shell, String) {
    let list = async move |headers: HeaderMap, Query(asked): Asked| -> Response {
        if headers["authorization"] != "Basic cGs6c2s=" {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let data = match asked["page"] {
            1 => json!([{ "name": "team/a", "versions": (1..=11).rev().collect::<Vec<_>>() }]),
            2 => json!([{ "name": "b", "versions": [1, 2] }]),
            _ => json!([]),
        };
        Json(json!({ "data": data, "meta": { "totalPages": pages } })).into_response()
    };
    let refused = Arc::new(AtomicUsize::new(0));
    let one = async move |Path(path): Path<HashMap<String, String>>,
                          Query(asked): Asked|
                -> Response {
        let (name, version) = (&path["name"], asked["version"]);
        if (name.as_str(), version) == ("b", 2) && refused.fetch_add(1, Ordering::SeqCst) < busy {
            return (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "0")]).into_response();
        }
        let labels = if version == 2 { vec!["production"] } else { vec![] };
        let prompt = format!("Number {version}, for {{{{user}}}}");
        let is_unfit = path.get("unfit") == Some(&version.to_string());
        let prompt = if is_unfit { json!([{ "image": "x" }]) } else { json!(prompt) };
        Json(json!({ "name": name, "version": version, "type": "text", "prompt": prompt, "labels": labels }))
            .into_response()
    };
    let router = Router::new()
        .route("/api/public/v2/prompts", get(list))
        .route("/api/public/v2/prompts/{name}", get(one));
    let router = router.clone().nest("/unfit/{unfit}", router);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let command = format!("import langfuse http://{} --model p/m", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    let mut shell = Shell::new();
    shell.variables =
        vec![("LANGFUSE_PUBLIC_KEY", "pk".into()), ("LANGFUSE_SECRET_KEY", "sk".into())];
    (shell, command)
}

#[tokio::test(flavor = "multi_thread")]
async fn every_page_and_version_arrives_in_order_and_nothing_is_released() {
    let (mut shell, import) = langfuse(2, 1).await;
    shell
        .run(&import)
        .says(0, "11 versions frozen, v1 to v11")
        .says(0, "promptgate release b v2 --to ACTIVE");
    shell.run("check").says(0, "13");
    shell.run(&import).says(0, "0 created, 2 unchanged");
    assert!(shell.read("prompts/team/a.md").ends_with("Number 11, for {{ user | or_empty }}\n"));

    let password = server::testing::PASSWORD;
    let token =
        shell.run_with_input("user add ada --role admin --password-stdin --with-token", password);
    let server = shell.serve();
    let admin = server::testing::Client::new(&server.url).with_token(token.out.trim());
    admin.get("/api/public/v2/prompts/team/a").await.json_of(404);
    let tenth = admin.get("/api/public/v2/prompts/team/a?version=10").await.json_of(200);
    assert_eq!(tenth["prompt"], "Number 10, for {{user}}");

    shell.variables[1].1 = "wrong".into();
    shell.run(&import).says(1, "page 1 of the list: Langfuse refuses the keys");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_lasting_429_and_an_empty_page_are_named_and_leave_no_half_prompt() {
    let (shell, import) = langfuse(3, 4).await;
    shell
        .run(&import)
        .says(1, "FAILED    b\n          Langfuse keeps answering 429")
        .says(1, "page 3 of the list");
    assert!(
        !shell.path("prompts/b.md").exists() && !shell.path("prompt-bundles/content/b").exists()
    );
    shell.run(&import).says(1, "1 created, 1 unchanged, 1 failed");
}

#[test]
fn a_folder_is_imported_around_its_broken_files_and_over_nothing() {
    let shell = Shell::new();
    shell.run("init").says(0, "created");
    let before = shell.read("prompts/example.md");
    shell.write("old/Support Triage.TXT", r#"Answer {"kind": {"of": "{{ ticket }}"}}"#);
    shell.write("old/example.md", "Other text");
    shell.write("old/latin.txt", b"caf\xe9");
    shell.write("old/empty.md", "\n");
    shell.write("old/README.md", "About");

    let report = shell
        .run("import folder old --json")
        .says(1, "not UTF-8")
        .says(1, "exists, and differs")
        .json();
    let rows = report["prompts"].as_array().unwrap().iter();
    let outcomes: Vec<_> = rows.map(|row| json!([row["source"], row["outcome"]])).collect();
    let expected = json!([
        ["README.md", "SKIPPED"],
        ["Support Triage.TXT", "CREATED"],
        ["empty.md", "FAILED"],
        ["example.md", "FAILED"],
        ["latin.txt", "FAILED"],
    ]);
    assert_eq!(json!(outcomes), expected);
    assert_eq!(shell.read("prompts/example.md"), before);
    shell.write("vars.json", r#"{"ticket": "x"}"#);
    shell.run("render Support-Triage --vars vars.json").says(0, r#"Answer {"kind": {"of": "x"}}"#);
    assert_eq!(shell.run("check").code, 0);
    shell.run("import prompty old").says(2, "holds no prompt");
}

#[test]
fn a_key_that_would_share_a_pin_fails_and_a_broken_link_fails_alone() {
    let shell = Shell::new();
    shell.run("init").says(0, "created");
    for name in ["Example.md", "a-b.md", "a_b.md", "sub/changelog.md"] {
        shell.write(&format!("old/{name}"), "Text");
    }
    shell.write("old/loud.md.j2", "{{ 'a' | upper }}");
    std::os::unix::fs::symlink("nowhere", shell.path("old/gone.md")).unwrap();
    shell
        .run("import folder old")
        .says(1, "FAILED    Example.md")
        .says(1, "would be pinned as A_B_")
        .says(1, "FAILED    gone.md")
        .says(1, "3 created, 0 unchanged, 3 failed");
    assert_eq!(shell.run("check").code, 0);
    shell.run("render loud").says(0, "A");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_that_does_not_fit_is_left_out_unless_it_has_a_label() {
    let (shell, import) = langfuse(2, 0).await;
    let unfit = |number: usize| import.replace(" --model", &format!("/unfit/{number} --model"));
    shell.run(&unfit(2)).says(1, "v2, with the label \"production\", cannot be carried over");
    assert!(!shell.path("prompts").exists());
    shell.run(&unfit(1)).says(0, "v1: left out").says(0, "2 created");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_that_an_earlier_import_spelt_otherwise_stands() {
    let (shell, import) = langfuse(2, 0).await;
    shell.run(&import).says(0, "2 created");
    for folder in ["manifests", "content"] {
        std::fs::remove_dir_all(shell.path(&format!("prompt-bundles/{folder}/b"))).unwrap();
    }
    shell.replace("prompts/b.md", "2, for {{ user | or_empty }}", "1, for {{ user }}");
    shell.run("freeze b v1 -m Earlier").says(0, "is frozen");
    std::fs::remove_file(shell.path("prompts/b.md")).unwrap();

    shell.run(&import).says(0, "1 created, 1 unchanged");
    assert!(shell.path("prompt-bundles/manifests/b/v2.json").exists());
}
