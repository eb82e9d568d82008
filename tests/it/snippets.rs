//! Snippets, from the workspace to `status` and the console.

use domain::access::{NewToken, TokenScope};
use serde_json::json;

use crate::support::{Shell, browser, console};

const TONE: &str = "prompts/snippets/tone.md";

fn workspace(system: &str) -> Shell {
    let shell = Shell::new();
    shell.write("promptgate.yaml", "");
    shell.write(
        "prompts/help/reply.md",
        format!("---\nmodel: mock/m\n---\n=== SYSTEM ===\n{system}\n=== USER ===\nHello\n"),
    );
    shell.write(TONE, "Be kind to {{ name }}.\n{% include 'snippets/end.md' %}\n");
    shell.write("prompts/snippets/end.md", "Sign off.\n");
    shell.write("vars.json", r#"{"name": "{% include 'snippets/end.md' %}"}"#);
    shell
}

fn system_text(shell: &Shell) -> String {
    let rendered = shell.run("render help/reply --vars vars.json --json").json();
    rendered["messages"][0]["content"].as_str().unwrap().to_owned()
}

#[test]
fn a_snippet_takes_the_place_of_its_tag_and_of_nothing_that_only_looks_like_one() {
    let tag = r#"{% include "snippets/end.md" %}"#;
    let whole = "Be kind to {% include 'snippets/end.md' %}.\nSign off.";
    for (system, expected) in [
        (r#"A {% include "snippets/tone.md" %} Z"#.to_owned(), format!("A {whole} Z")),
        ("A\n {%- include 'snippets/end.md' -%}\n Z".to_owned(), "ASign off.Z".to_owned()),
        (format!("{{% raw %}}{tag}{{% endraw %}}{{# {tag} #}}{{{{ '{tag}' }}}}"), tag.repeat(2)),
        (format!("{{% if false %}}{tag}{{% endif %}}A"), "A".to_owned()),
    ] {
        assert_eq!(system_text(&workspace(&system)), expected);
    }
}

#[test]
fn a_cycle_a_missing_file_and_a_path_that_leaves_the_prompts_are_refused_by_name() {
    for (system, end, why) in [
        (
            "{% include 'snippets/tone.md' %}",
            "{% include 'snippets/tone.md' %}",
            "snippets/tone.md → snippets/end.md → snippets/tone.md",
        ),
        ("\n{% include 'snippets/nope.md' %}", "", "there is no snippet prompts/snippets/nope.md"),
        (
            "{% include '../promptgate.yaml' %}",
            "",
            "`../promptgate.yaml` is not a path below prompts/",
        ),
        ("{% include '/etc/hostname' %}", "", "`/etc/hostname` is not a path below"),
        ("{% include name %}", "", "one path in quotes"),
        ("{% include 'snippets/tone.md' %}", "Fine.\n{{ x | shout }}", "prompts/snippets/end.md:2"),
        ("{% include 'snippets/link.md' %}", "", "a link to a file outside prompts/"),
    ] {
        let shell = workspace(system);
        shell.write("prompts/snippets/end.md", end);
        std::os::unix::fs::symlink(shell.path("vars.json"), shell.path("prompts/snippets/link.md"))
            .unwrap();
        shell.run("freeze help/reply v1 -m First").says(2, why);
    }
}

#[test]
fn a_snippet_is_pinned_and_hashed_by_its_text_however_it_is_saved() {
    let shell = workspace("{% include 'snippets/tone.md' %}");
    shell.run("pin").says(0, "");
    shell.run("freeze help/reply v1 -m First").says(0, "is frozen");
    shell.write(TONE, format!("\u{feff}{}", shell.read(TONE).replace('\n', "\r\n")));
    shell.run("check").says(0, "1 prompt");
    shell.run("freeze help/reply v1 -m First").says(0, "was frozen already");
    shell.replace(TONE, "kind", "curt");
    shell.run("check").says(1, "SNIPPET_SNIPPETS_TONE_MD");
    shell.run("freeze help/reply v1 -m First").says(1, "a version never changes");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_version_keeps_its_copy_and_status_says_that_the_snippet_has_changed() {
    let (app, mut shell) = (console("").await, workspace("{% include 'snippets/tone.md' %}"));
    let (admin, grant) = ("admin".parse().unwrap(), NewToken::unrestricted(TokenScope::Admin));
    let token = app.node.accounts.create_token(&admin, grant, None).await.unwrap().secret;
    shell.variables.extend([("PROMPTGATE_URL", app.url.clone()), ("PROMPTGATE_TOKEN", token)]);
    for command in
        ["freeze help/reply v1 -m First", "push", "release help/reply v1 --to ACTIVE -m Go"]
    {
        shell.run(command).says(0, "");
    }
    assert!(!shell.run("status").out.contains("snippets/"));
    shell.replace(TONE, "kind", "curt");
    shell.run("status").says(0, "help/reply v1 is live with an earlier text of snippets/tone.md");
    let request = json!({ "promptKey": "help/reply", "variables": { "name": "Kim" } });
    let rendered = app.admin.post("/api/v1/render", request).await.json_of(200);
    assert_eq!(rendered["messages"][0]["content"], "Be kind to Kim.\nSign off.");

    shell.run("freeze help/reply v2 -m Second").says(0, "is frozen");
    shell.run("push").says(0, "created");
    let page = browser(&app, "admin").await.get("/snippets").await.text;
    crate::assertions::assert_mentions(
        &page,
        &["Be curt", "help/reply v1", "Another text", "help/reply v2"],
    );

    // A draft that nobody has edited freezes to its parent's hash.
    let draft = app
        .admin
        .post("/api/v1/drafts", json!({ "promptKey": "help/reply", "parent": "v1" }))
        .await
        .json_of(201);
    let path = format!("/api/v1/drafts/{}/freeze", draft["draftId"].as_str().unwrap());
    let frozen =
        app.admin.post(&path, json!({ "revision": 1, "version": "v3", "message": "Same" })).await;
    assert_eq!(frozen.json_of(200)["bundleHash"], rendered["bundleHash"]);
}
