//! Two people, on the command line; and the webhooks' page.

use domain::access::Role;
use serde_json::json;
use server::testing::{MockProvider, PASSWORD, TestDatabase, eventually};

use crate::cli_server::served;
use crate::support::{browser, console, push_v1};

#[tokio::test]
async fn a_promotion_a_policy_and_an_emergency_pass_through_one_queue() {
    let database = TestDatabase::new().await;
    let (mut shell, _server) = served(&database);
    shell.run_with_input("user add kim --role admin --password-stdin", PASSWORD).says(0, "ADMIN");
    let kim = shell.run("token create --user kim --scope admin").out;
    shell.run("approvals").says(0, "Nothing is waiting");
    shell
        .write("prompts/suites/example.yaml", "{ second-approver: true, emergency-waivers: true }");
    shell.run("push").says(0, "updated");
    shell.run("release example v1 --to ACTIVE -m Go").says(1, "Waiting: example v1");
    shell.run("status").says(0, "Waits for approval");
    shell.write("prompts/suites/example.yaml", "second-approver: false");
    shell.run("push").says(0, "waits for a second admin");
    shell.run("approvals").says(0, "the promotion v1 AVAILABLE → ACTIVE").says(0, "true → false");
    let queue = shell.run("approvals --json").json();
    let key = |index: usize| queue["approvals"][index]["executionKey"].as_str().unwrap();
    shell.run(&format!("approve {}", key(0))).says(1, "APPROVER_IS_ACTOR");

    shell.variables.push(("PROMPTGATE_TOKEN", kim));
    shell.run(&format!("approve {}", key(0))).says(0, "Applied: example v1");
    shell.run(&format!("reject {} -m No", key(1))).says(0, "REJECTED the change of policy");

    shell.replace("prompts/example.md", "You sort", "You triage");
    shell.run("freeze example v2 -m Hotfix").says(0, "is frozen");
    shell.run("push").says(0, "created");
    shell.run("release example v2 --to SHADOW -m Next").says(0, "Applied");
    let canary = "release example v2 --to CANARY --percent 5 -m Urgent";
    shell.run(&format!("{canary} --waive")).says(1, "SECOND_APPROVER_REQUIRED");
    shell.run("approvals").says(0, "waives EMPIRICAL_EVAL_MISSING");
    shell.run(&format!("{canary} --emergency")).says(0, "promptgate approve APR-");
    shell.run("status").says(0, "CANARY 5% (waived)");
    shell.run("history").says(0, "CANARY 5%, by waiver");
}

#[tokio::test]
async fn the_delivery_log_shows_a_reason_as_text_and_lets_an_admin_send_again() {
    let receiver = MockProvider::start().await;
    let settings =
        format!("webhooks: {{ ops: {{ url: '{}', secret-env: WEBHOOK_SECRET }} }}", receiver.url);
    let app = console(&settings).await;
    push_v1(&app, "triage").await;
    let release = json!({
        "promptKey": "triage", "promptVersion": "v1", "targetReleaseStatus": "ACTIVE",
        "rationale": "<script>alert(1)</script>",
    });
    app.admin.post("/api/v1/prompt-quality/releases/transition", release).await.json_of(200);
    app.add_user("auditor", Role::Auditor).await;
    let (admin, auditor) = (browser(&app, "admin").await, browser(&app, "auditor").await);

    let page = eventually("the delivery", async || {
        Some(admin.get("/admin/webhooks").await.text).filter(|page| page.contains("HTTP 200"))
    })
    .await;
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<script>alert"));
    assert!(
        page.contains("Send again")
            && !auditor.get("/admin/webhooks").await.text.contains("Send again")
    );
    let id = receiver.received()[0].headers["webhook-id"].to_str().unwrap().to_owned();
    assert_eq!(admin.post_form(&format!("/admin/webhooks/{id}/resend"), &[]).await.status, 303);
    eventually("the second one", async || (receiver.received().len() == 2).then_some(())).await;
}
