//! Slips at the command line, none of which may pass in silence.

use std::fs;

use server::testing::{Client, PASSWORD, TestDatabase};

use crate::cli_server::served;
use crate::support::Shell;

fn frozen() -> Shell {
    let shell = Shell::new();
    shell.write("prompts/a.md", "Sort it.");
    shell.run("freeze a v1 -m First").says(0, "is frozen");
    shell
}

#[test]
fn freezing_a_version_again_says_what_it_keeps() {
    let shell = frozen();
    shell.run("freeze a v2 -m Second").says(0, "is frozen");
    shell.run("freeze a v3 -m Third").says(0, "is frozen");
    assert_eq!(shell.run("freeze a v3 -m Third").says(0, "was frozen already").err, "");

    shell.write("prompts/a.md", "---\nrollback-targets: [v1]\n---\nSort it.");
    shell
        .run("freeze a v3 -m Other --parent v1")
        .says(0, "a v3 keeps the message of its first freeze: \"Third\"")
        .says(0, "keeps the parent of its first freeze: \"v2\"")
        .says(0, "keeps the rollback-targets of its first freeze: [\"*\"]");
}

#[test]
fn a_parent_is_a_frozen_version_of_the_same_key() {
    let shell = frozen();
    shell.write("prompts/b.md", "Other");
    shell.run("freeze a v2 -m Next --parent nope").says(2, "--parent: a nope is not frozen");
    shell.run("freeze a v2 -m Next --parent v2").says(2, "--parent: a v2 is not frozen");
    shell.run("freeze b v2 -m Next --parent v1").says(2, "--parent: b v1 is not frozen");
    assert!(!shell.path("prompt-bundles/content/a/v2").exists());
    assert_eq!(shell.run("freeze a v2 -m Next --parent v1 --json").json()["parentVersion"], "v1");
}

#[test]
fn no_command_takes_an_empty_message() {
    let shell = frozen();
    for command in
        ["freeze a v2", "release a v1 --to ACTIVE", "rollback a", "reject RBX-0", "archive a"]
    {
        for blank in ["", "\t"] {
            shell.run(&format!("{command} -m {blank}")).says(2, "the message is empty");
        }
    }
}

#[test]
fn only_the_first_account_makes_a_database() {
    let shell = Shell::new();
    let create = "token create --user admin --scope admin";
    for command in ["token list", create, "token revoke 1", "user list"] {
        shell.run(command).says(2, "there is no database at");
    }
    assert_eq!(fs::read_dir(shell.path("")).unwrap().count(), 0);
    shell
        .run_with_input("user add admin --role admin --password-stdin", PASSWORD)
        .says(0, "Making a new database at");
    assert_eq!(shell.run(create).says(0, "").out.lines().count(), 1);
}

#[tokio::test]
async fn a_restarted_demo_keeps_its_edited_settings_and_still_answers() {
    const FILE: &str = "promptgate-demo/promptgate.yaml";
    let shell = Shell::new();
    drop(shell.start("demo"));
    let edited = shell.read(FILE) + "base-path: /mine\n";
    shell.write(FILE, &edited);

    let demo = shell.start("demo");
    assert_eq!(shell.read(FILE), edited);
    assert!(demo.url.contains("/mine"), "{}", demo.url);
    let script = shell.read("promptgate-demo/demo.env");
    let token = script.lines().find_map(|line| line.strip_prefix("export APP_TOKEN=")).unwrap();
    let request = serde_json::json!({
        "model": "prompt/triage", "promptgate": { "variables": { "ticket": "I was charged twice" } },
    });
    let client = Client::new(&demo.url).with_token(token);
    let answer = client.post("/v1/chat/completions", request).await.json_of(200);
    assert_eq!(answer["choices"][0]["message"]["content"], "billing");
}

#[tokio::test]
async fn status_shows_what_a_scope_inherits_until_it_has_its_own() {
    let database = TestDatabase::new().await;
    let (shell, _server) = served(&database);
    shell.run("release example v1 --to ACTIVE -m Go").says(0, "Applied");
    let board = shell.run("status --registry-scope acme").says(0, "inherited from PLATFORM_GLOBAL");
    let row: Vec<&str> = board.out.lines().nth(1).unwrap().split_whitespace().take(4).collect();
    assert_eq!(row, ["example", "acme", "v1", "ACTIVE"]);

    shell.write("prompts/own.md", shell.read("prompts/example.md"));
    shell.run("freeze own v1 -m First").says(0, "is frozen");
    shell.run("push").says(0, "own");
    shell.run("release own v1 --to ACTIVE --registry-scope acme -m Go").says(0, "Applied");
    shell.run("release own v1 --to ACTIVE -m Go").says(0, "Applied");
    let board = shell.run("status own --registry-scope acme").says(0, "ACTIVE");
    assert!(!board.out.contains("inherited"), "{board:?}");
}

#[test]
fn a_slip_in_a_file_is_explained() {
    let shell = frozen();
    shell.write("prompts/a.md", "=== SYSTEM ===\nSort it.\n===USER===\nHi");
    shell.run("freeze a v2 -m Next").says(0, "prompts/a.md:3: `===USER===` is sent as text");
    shell.write("prompts/suites/a.jsonl", "[\n  {\"expect\": {\"equals\": \"bug\"}}\n]");
    shell.run("push").says(2, "prompts/suites/a.jsonl:1: this is a JSON array");
    shell.write("promptgate.yaml", "syntax:\nlisten: 127.0.0.1:0\n");
    shell
        .run("render a")
        .says(2, "promptgate.yaml:1:")
        .says(2, "the value is empty; write one of `jinja`, `format`, `plain`");
}
