//! `eval`, `pull`, `add-case`, `replay` and `import promptfoo`, as a user runs them.

use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::{TestApp, freeze};

use crate::support::{Shell, browser, console};

const PROMPT: &str = "---\nmodel: mock/small\n---\n=== SYSTEM ===\n\
    Sort the ticket: billing, bug or account.\n=== USER ===\n{{ ticket }}\n";
const TABLE: &str = "prompts/suites/triage.csv";
const POLICY: &str = "prompts/suites/triage.yaml";

/// A workspace whose `triage v1` is live, on a provider that repeats the ticket.
async fn pushed(suite: (&str, &str)) -> (TestApp, Shell) {
    let app = console("").await;
    let (admin, grant) = ("admin".parse().unwrap(), NewToken::unrestricted(TokenScope::Admin));
    let token = app.node.accounts.create_token(&admin, grant, None).await.unwrap().secret;
    let mut shell = Shell::new();
    shell.variables.extend([("PROMPTGATE_URL", app.url.clone()), ("PROMPTGATE_TOKEN", token)]);
    shell.write("promptgate.yaml", "");
    shell.write("prompts/triage.md", PROMPT);
    shell.write(suite.0, suite.1);
    shell.write(POLICY, "# Small on purpose.\nmin-cases: 2\n");
    shell.run("freeze triage v1 -m First").says(0, "is frozen");
    shell.run("push").says(0, "created");
    shell.run("release triage v1 --to ACTIVE -m Go").says(0, "Applied");
    (app, shell)
}

async fn edit(app: &TestApp, mut fields: Value) {
    fields["promptKey"] = "triage".into();
    app.admin.post("/api/v1/suite-changes", fields).await.json_of(200);
}

fn case(ticket: &str) -> Value {
    json!({ "variables": { "ticket": ticket }, "expect": { "equals": ticket }, "family": "QUALITY" })
}

#[tokio::test(flavor = "multi_thread")]
async fn eval_names_what_flipped_and_writes_its_reports_also_when_it_fails() {
    let (app, shell) = pushed((TABLE, "ticket,expected\na,a\n<b>,<b>\n")).await;
    shell.replace("prompts/triage.md", "{{ ticket }}", "{{ ticket | replace('b', 'i') }}");
    shell.run("freeze triage v2 -m Second").says(0, "is frozen");
    shell.run("push").says(0, "created");
    shell.run("eval triage v2 --junit absent/junit.xml").says(2, "absent/junit.xml");
    shell.run("eval triage v2 --cancel").says(1, "no evaluation of triage v2 is running");
    assert_eq!(app.provider.received().len(), 0);

    shell
        .run("eval triage v2 --junit junit.xml --markdown summary.md --csv cases.csv")
        .says(1, "Lost against the live version: case 2")
        .says(1, "FAILED: Falls short: 50.0% passed");

    assert!(shell.read("junit.xml").contains("<system-out>&#60;i&#62;</system-out>"));
    assert!(shell.read("summary.md").contains("| case 2 | ` ticket: <b> ` | FAILED ` <i> ` |"));
    assert_eq!(shell.read("cases.csv").matches("\"LOST\"").count(), 1);
    let run = shell.run("eval triage v2 --repeats 2 --json").json();
    let path = format!("/evaluations/{}?only=flipped", run["evaluationId"].as_str().unwrap());
    let page = browser(&app, "admin").await.get(&path).await.text;
    assert!(page.contains("&lt;i&gt;") && !page.contains("<i>") && page.contains("0 of 2 pass"));
    assert!(page.contains("1, latest first: failed at 50.0%"), "{page}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_becomes_a_case_that_a_push_keeps_and_a_pull_brings_home() {
    let table = "Tickets of May\r\nticket,expected\r\na,a\r\n\"b\r\nb\",b\r\nc,c\r\n";
    let (app, shell) = pushed((TABLE, table)).await;
    let request =
        json!({ "model": "prompt/triage", "promptgate": { "variables": { "ticket": "=1" } } });
    let reply = app.admin.post("/v1/chat/completions", request).await;
    let id = reply.header("x-promptgate-package-id").unwrap();

    shell.run(&format!("add-case {id} --expected billing")).says(0, "with 4 cases");
    shell.run("push").says(1, "Run `promptgate pull` first");
    shell.run("pull").says(0, "prompts/suites/triage.pulled.jsonl  1 case(s) added");
    assert_eq!(shell.read(TABLE), table);
    assert!(!shell.run("push").says(0, "suite of 4 cases").out.contains("updated"));
    shell.run("pull").says(0, "up to date");

    edit(&app, json!({ "cases": [case("a"), case("c")], "replace": true })).await;
    shell.run("pull triage").says(0, "0 case(s) added, 1 removed");
    assert_eq!(shell.read(TABLE), "Tickets of May\r\nticket,expected\r\na,a\r\nc,c\r\n");
    assert!(!shell.run("push").says(0, "suite of 2 cases").out.contains("updated"));

    let v2 = freeze("triage", "v2", &PROMPT.replace("{{ ticket }}", "Not {{ ticket }}"));
    app.admin.post("/api/v1/push", json!({ "bundles": [v2] })).await.json_of(200);
    shell.run("replay triage v2").says(0, "v2 decides 1 of 1 requests otherwise than v1");
    shell.run("pull").says(0, &format!("bundle {} added", v2.manifest.bundle_hash.short()));
    shell.run("verify-manifest prompt-bundles/manifests/triage/v2.json").says(0, "verifies");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pull_keeps_what_the_workspace_has_changed_meanwhile() {
    let file = "prompts/suites/triage.jsonl";
    let (app, shell) = pushed((file, &format!("{}\n{}\n", case("a"), case("b")))).await;
    let rules = json!({ "min-cases": 2, "min-pass-rate": 0.9 });
    edit(&app, json!({ "cases": [case("theirs")], "policy": rules })).await;
    shell.write(file, format!("{}\n{}", case("a"), case("ours")));
    shell.replace(POLICY, "min-cases: 2", "min-cases: 3");

    shell.run("pull").says(0, "min-pass-rate set");

    assert_eq!(shell.read(file), format!("{}\n{}\n{}\n", case("a"), case("ours"), case("theirs")));
    assert_eq!(shell.read(POLICY), "# Small on purpose.\nmin-cases: 3\nmin-pass-rate: 0.9\n");
    shell.run("push").says(0, "suite of 3 cases, 1 altered or removed");
    edit(&app, json!({ "cases": [case("unwanted")] })).await;
    shell.run("push --overwrite").says(0, "suite of 3 cases, 1 altered or removed");

    let mut fresh = Shell::new();
    fresh.variables.clone_from(&shell.variables);
    fresh.run("pull").says(0, "3 case(s) added");
    assert!(!fresh.run("push").says(0, "suite of 3 cases").out.contains("updated"));
}

#[tokio::test(flavor = "multi_thread")]
async fn promptfoos_own_file_imports_for_its_text_alone() {
    let (_app, shell) = pushed((TABLE, "ticket,expected\na,a\n")).await;
    shell.write("results.json", include_str!("../../server/tests/fixtures/promptfoo-results.json"));
    shell
        .run("import promptfoo results.json triage v1")
        .says(0, "From promptfoo. 1 row(s) without assertions")
        .says(0, "accept-imported: true");

    shell.replace("prompts/triage.md", "account.", "account!");
    shell.run("freeze triage v2 -m Louder").says(0, "is frozen");
    shell.run("push").says(0, "created");
    shell.run("import promptfoo results.json triage v2").says(1, "where the bundle renders");
    shell.write("other.json", "{\n\"results\": []}");
    shell.run("import promptfoo other.json triage v1").says(2, "other.json:2:");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_workbook_is_pushed_and_a_pull_leaves_it_to_its_owner() {
    let (app, shell) = pushed((TABLE, "ticket,expected\na,a\nb,b\n")).await;
    std::fs::rename(shell.path(TABLE), shell.path("prompts/suites/triage.xls")).unwrap();
    shell.run("push").says(2, "triage.xls: this format is not read");

    let mut workbook = rust_xlsxwriter::Workbook::new();
    let rows = [["ticket", "expected"], ["a", "a"], ["b", "b"], ["c", "c"]];
    workbook.add_worksheet().write_row_matrix(0, 0, rows).unwrap();
    shell.write("prompts/suites/triage.xlsx", workbook.save_to_buffer().unwrap());
    shell.write("prompts/suites/~$triage.xlsx", "open in Excel");
    shell.run("push").says(0, "suite of 3 cases");

    edit(&app, json!({ "cases": [case("d")] })).await;
    shell.run("pull").says(0, "triage.pulled.jsonl  1 case(s) added");
    edit(&app, json!({ "cases": [case("a"), case("c")], "replace": true })).await;
    shell.run("pull").says(2, "triage.xlsx: the console removed or changed row(s) 3;");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cell_that_does_not_fit_the_prompt_is_not_sent() {
    let (app, shell) = pushed((TABLE, "ticket,expected\ntea,tea\njam,jam\n")).await;
    shell.replace("prompts/triage.md", "{{ ticket }}", "{{ ticket | join('-') }}");
    shell.write(POLICY, "min-cases: 2\nprobes: 0\n");
    shell.run("freeze triage v2 -m List").says(0, "is frozen");
    shell.run("push").says(0, "created");
    shell.run("eval triage v2").says(1, "the cell `ticket` is");
    // Those are the live version's.
    assert!(app.provider.received().len() <= 2);
}
