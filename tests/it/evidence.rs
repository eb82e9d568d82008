//! Evidence from the command line, and through a server that is killed under load.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use axum::http::Method;
use serde_json::json;
use server::testing::{Client, MockProvider, PASSWORD, TestDatabase, eventually};

use crate::support::Shell;

const KILLS: usize = 20;
const CALLERS: usize = 8;

type Given = Arc<Mutex<BTreeSet<String>>>;

/// Calls until the server is gone, and notes each package id the moment that it arrives.
async fn call_until_killed(client: Client, stream: bool, given: Given) -> Option<()> {
    let fields = json!({ "variables": { "ticket": "Hi" } });
    let request = json!({ "model": "prompt/example", "stream": stream, "promptgate": fields });
    loop {
        let mut response = client
            .request(Method::POST, "/v1/chat/completions")
            .json(&request)
            .send()
            .await
            .ok()?;
        let in_header = response
            .headers()
            .get("x-promptgate-package-id")
            .map(|id| id.to_str().unwrap().to_owned());
        given.lock().unwrap().extend(in_header);
        let mut body = String::new();
        while let Some(chunk) = response.chunk().await.ok()? {
            // A chunk may end in the middle of an id.
            body += &String::from_utf8_lossy(&chunk);
            let lines = body.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n'));
            let in_comment =
                lines.filter_map(|line| line.strip_prefix(": x-promptgate-package-id: "));
            given.lock().unwrap().extend(in_comment.map(str::to_owned));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn every_package_id_that_a_client_was_given_survives_sigkill() {
    let (database, provider) = (TestDatabase::new().await, MockProvider::start().await);
    provider.answer_with(async |request| match request.json["stream"] == true {
        true => "data: {\"choices\": [{\"delta\": {\"content\": \"bug\"}}]}\n\ndata: [DONE]\n\n",
        false => "{\"choices\": [{\"message\": {\"content\": \"bug\"}}]}",
    });
    let mut shell = Shell::new();
    shell.variables.push(("PROMPTGATE_DATABASE", database.url.clone()));
    shell.run(&format!("init --provider-url {}", provider.url)).says(0, "created");
    shell.run("freeze example v1 -m First").says(0, "is frozen");
    shell.run_with_input("user add admin --role admin --password-stdin", PASSWORD).says(0, "ADMIN");
    let token = shell.run("token create --user admin --scope admin").out.trim().to_owned();
    let mut server = shell.serve();
    shell
        .variables
        .extend([("PROMPTGATE_TOKEN", token.clone()), ("PROMPTGATE_URL", server.url.clone())]);
    shell.run("release example v1 --to ACTIVE -m Go").says(0, "Applied");

    let given = Given::default();
    for round in 0..KILLS {
        shell.write("before", shell.run("evidence checkpoint").out);
        let client = Client::new(&server.url).with_token(&token);
        let goal = given.lock().unwrap().len() + 10 + round;
        let call = |number: usize| {
            tokio::spawn(call_until_killed(client.clone(), number.is_multiple_of(2), given.clone()))
        };
        let callers: Vec<_> = (0..CALLERS).map(call).collect();
        eventually("answers", async || (given.lock().unwrap().len() >= goal).then_some(())).await;
        // Dropping it sends SIGKILL.
        drop(server);
        for caller in callers {
            caller.await.unwrap();
        }
        server = shell.serve();
        shell.variables.push(("PROMPTGATE_URL", server.url.clone()));
    }

    shell.write("key", shell.run("evidence public-key").out);
    shell.run("evidence export --out all.jsonl").says(0, "wrote");
    drop(server);
    let result = shell
        .run("evidence verify all.jsonl --key key --since before --all --json")
        .says(0, "\"verified\": true")
        .json();
    let intact =
        result["entries"].as_array().unwrap().iter().filter(|entry| entry["standing"] == "INTACT");
    let intact: BTreeSet<String> =
        intact.filter_map(|entry| entry["packageId"].as_str().map(Into::into)).collect();
    let given = given.lock().unwrap();
    assert_eq!(given.difference(&intact).collect::<Vec<_>>(), Vec::<&String>::new());
    let streamed =
        provider.received().iter().filter(|request| request.json["stream"] == true).count();
    assert!(given.len() > provider.received().len() - streamed, "some ids came in streams");
}

#[tokio::test]
async fn verify_tells_an_altered_export_from_a_truncated_or_foreign_one() {
    let (database, other) = (TestDatabase::new().await, TestDatabase::new().await);
    let ((shell, _server), (stranger, _theirs)) =
        (crate::cli_server::served(&database), crate::cli_server::served(&other));
    shell.write("key", shell.run("evidence public-key").out);
    shell.run("evidence export --out early.jsonl").says(0, "wrote");
    shell.run("release example v1 --to ACTIVE -m Reviewed").says(0, "Applied");
    shell.run("evidence export --out late.jsonl").says(0, "wrote");
    shell
        .run("evidence verify late.jsonl --key key --since early.jsonl")
        .says(0, "2 intact, 0 deleted by policy");
    shell
        .run("evidence verify early.jsonl --key key --since late.jsonl")
        .says(1, "the log was cut");

    let export = shell.read("late.jsonl");
    for (copy, code, text) in [
        (format!("\u{feff}{}", export.replace('\n', "\r\n")), 0, "VERIFIED"),
        (export.replace("Reviewed", "Approved"), 1, "entry 4: altered"),
        (export[..export.len() - 30].to_owned(), 2, "truncated"),
        (export[..export.trim_end().rfind('\n').unwrap()].to_owned(), 2, "truncated"),
        ("{\"hello\": 1}".to_owned(), 2, "not a promptgate evidence export"),
    ] {
        shell.write("copy.jsonl", copy);
        shell.run("evidence verify copy.jsonl --key key").says(code, text);
    }
    shell.write("copy.jsonl", [export.as_bytes(), &"한".as_bytes()[..2]].concat());
    shell.run("evidence verify copy.jsonl --key key").says(2, "truncated");
    shell.write("key", stranger.run("evidence public-key").out);
    shell.run("evidence verify late.jsonl --key key").says(2, "another log");
}

#[tokio::test]
async fn status_and_checkpoint_fail_once_the_head_is_not_the_signed_one() {
    let database = TestDatabase::new().await;
    let (shell, _server) = crate::cli_server::served(&database);
    shell.run("evidence status").says(0, "0 packages");
    shell.run("evidence erase --user u7 -m Asked").says(0, "0 packages erased");

    database.execute("UPDATE meta SET value = '{}' WHERE name = 'log-head'").await;
    shell.run("evidence status").says(1, "tampered");
    shell.run("evidence checkpoint").says(1, "tampered");
    shell.run("evidence public-key").says(0, "promptgate/");
}

#[test]
fn a_key_file_that_is_missing_is_named_as_such() {
    Shell::new()
        .run("evidence verify all.jsonl --key gone.pub")
        .says(2, "gone.pub: there is no such file");
}

#[test]
fn check_warns_of_settings_that_name_nothing() {
    let shell = Shell::new();
    shell.write("prompts/triage.md", "Base");
    shell.write(
        "promptgate.yaml",
        "evidence: { hashes-only: [Triage] }\nprices: { nobody/m: { input: 1, output: 1 } }",
    );
    shell.run("pin").says(0, "");
    shell
        .run("check")
        .says(0, "evidence.hashes-only: there is no prompt `Triage`")
        .says(0, "taken to mean `triage`")
        .says(0, "prices: there is no provider `nobody`");
}
