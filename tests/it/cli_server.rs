//! The commands against a server process, on either database.

use serde_json::json;
use server::testing::{PASSWORD, TestDatabase};

use crate::support::{Server, Shell};

/// A workspace with `example v1`, and a server that has registered it.
pub fn served(database: &TestDatabase) -> (Shell, Server) {
    let mut shell = Shell::new();
    shell.variables.push(("PROMPTGATE_DATABASE", database.url.clone()));
    shell.run("init").says(0, "created");
    shell.run("freeze example v1 -m First").says(0, "is frozen");
    let server = shell.serve();
    shell
        .run_with_input("user add admin --role admin --password-stdin", &format!("{PASSWORD}\n"))
        .says(0, "ADMIN");
    let token = shell.run("token create --user admin --scope admin").out;
    assert_eq!(token.lines().count(), 1);
    shell.variables.extend([("PROMPTGATE_URL", server.url.clone()), ("PROMPTGATE_TOKEN", token)]);
    (shell, server)
}

#[tokio::test]
async fn exit_codes_tell_done_from_no_from_bad_input_from_unreachable() {
    let database = TestDatabase::new().await;
    let (shell, server) = served(&database);
    shell.run("release example v1 --to ACTIVE --dry-run").says(0, "Would be applied");
    assert_eq!(
        shell.run("release example v1 --to production -m Go --json").json()["gateState"],
        "BASELINE"
    );
    shell.run("release example v1 --to RETIRED -m Enough").says(1, "NO_OTHER_ACTIVE_RELEASE");
    shell.run("rollback example -m Back").says(1, "NO_EARLIER_RELEASE");
    shell.run("approve RBX-0").says(1, "EXECUTION_NOT_FOUND");
    shell.run("eval example v1").says(1, "has no suite");
    shell.run("release example v7 --to SHADOW -m Go").says(2, "example has no version v7");
    shell.run("status absent").says(2, "no prompt has the key absent");
    drop(server);
    shell.run("status").says(3, "cannot reach");
}

#[tokio::test]
async fn a_restart_registers_new_bundles_and_moves_nothing() {
    let database = TestDatabase::new().await;
    let (mut shell, server) = served(&database);
    shell.run("release example v1 --to ACTIVE -m Go").says(0, "Applied");
    shell.replace("prompts/example.md", "You sort", "You triage");
    shell.run("freeze example v2 -m Reworded").says(0, "is frozen");
    drop(server);

    let server = shell.serve();
    shell.variables.push(("PROMPTGATE_URL", server.url.clone()));
    let board = shell.run("status --json").json();
    let states: Vec<String> = board["bundles"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {}", row["bundleVersion"], row["state"]))
        .collect();
    assert_eq!(states, [r#""v2" "AVAILABLE""#, r#""v1" "ACTIVE""#]);
    shell.run("history example --at 2999-01-01T00:00:00Z").says(0, "by admin: Go");
}

#[tokio::test]
async fn a_bad_suite_row_stops_the_whole_push() {
    let database = TestDatabase::new().await;
    let (shell, _server) = served(&database);
    shell.run("freeze example v2 -m Again").says(0, "is frozen");
    shell.write("prompts/suites/other.csv", "ticket,expected\nHello,bug\nBye,\n");
    shell.run("push").says(2, "prompts/suites/other.csv:3: the `expected` cell is empty");
    assert!(!shell.run("status").says(0, "v1").out.contains("v2"));
}

#[tokio::test]
async fn other_peoples_text_cannot_steer_the_terminal() {
    let database = TestDatabase::new().await;
    let (shell, _server) = served(&database);
    shell.run("release example v1 --to ACTIVE -m \u{1b}[2Jgone").says(0, "Applied");
    assert!(!shell.run("history").says(0, "[2Jgone").out.contains('\u{1b}'));
}

#[tokio::test]
async fn push_points_out_a_strange_family_a_suite_with_no_prompt_and_lost_cases() {
    let database = TestDatabase::new().await;
    let (shell, _server) = served(&database);
    shell.write("prompts/suites/exmple.csv", "ticket,expected,family\na,b,injection\nc,d,\n");
    shell.run("push").says(0, "has the family INJECTION").says(0, "but no prompts/exmple.md");
    shell.write("prompts/suites/exmple.csv", "ticket,expected\nc,d\n");
    shell.run("push").says(0, "1 altered or removed");
}

#[tokio::test(flavor = "multi_thread")]
async fn lists_come_in_pages_of_fifty_prompts_and_status_joins_them() {
    let mut shell = Shell::new();
    let password = server::testing::PASSWORD;
    let token = shell
        .run_with_input("user add ada --role admin --password-stdin --with-token", password)
        .out;
    let node = shell.serve();
    let admin = server::testing::Client::new(&node.url).with_token(token.trim());
    let bundles: Vec<_> =
        (10..61).map(|n| server::testing::freeze(&format!("k{n}"), "v1", "Text")).collect();
    admin.post("/api/v1/push", json!({ "bundles": bundles })).await.json_of(200);

    let releases = "prompt-quality/releases";
    for (path, list) in
        [(releases, "releases"), (&format!("{releases}/bundles"), "bundles"), ("usage", "rows")]
    {
        for (after, count, next) in
            [("", 50, json!("k59")), ("k10", 50, json!(null)), ("k59", 1, json!(null))]
        {
            let page = admin.get(&format!("/api/v1/{path}?after={after}")).await.json_of(200);
            assert_eq!(
                (page[list].as_array().unwrap().len(), &page["next"]),
                (count, &next),
                "{path}"
            );
        }
    }
    shell.variables = vec![("PROMPTGATE_URL", node.url.clone()), ("PROMPTGATE_TOKEN", token)];
    shell.run("status").says(0, "k10").says(0, "k60");
    assert_eq!(shell.run("status --json").json()["bundles"].as_array().unwrap().len(), 51);
}
