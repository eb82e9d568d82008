use domain::evidence::EntryStatus::{DeletedByPolicy, Intact};
use serde_json::json;
use server::testing::completion;
use tokio::sync::watch;

use super::reports::rendered;
use super::support::*;
use crate::support::*;

#[tokio::test]
async fn erasure_takes_one_users_packages_and_shadows_but_for_those_on_hold() {
    let (app, triage) = live("shadow: { sample-percent: 100 }").await;
    let held = seal(&triage, json!({ "userId": "user-7" })).await;
    let anothers = seal(&triage, json!({ "userId": "user-8" })).await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    ask(&triage, "my diagnosis", json!({ "userId": "user-7" })).await.json_of(200);
    shadow_counts(&triage, 1).await;
    post(&app, "holds", json!({ "packageId": held })).await.json_of(201);

    let erased = post(&app, "erasures", json!({ "userId": "user-7" })).await.json_of(200);

    assert_eq!(erased, json!({ "erased": 2, "held": 1, "cases": 0 }));
    let audit = Audit::of(&app, "").await.verified();
    assert_eq!(audit.ids(Intact), [&held, &anothers]);
    assert_eq!(audit.result.deleted_by_policy, 2);
    assert!(!audit.export.contains("my diagnosis"));
    assert!(!app.database.texts("SELECT leaf FROM log").await.concat().contains("user-7"));
    let logged = json!([{ "cause": "erasure", "actor": "admin", "reason": "Case 12" }]);
    assert_fields(&acts(&app, "deletion").await, logged);
}

#[tokio::test]
async fn reporting_again_does_not_bring_an_erased_package_back() {
    let (app, _) = live("").await;
    let report = rendered(&app).await;
    app.admin.post(EVIDENCE, report.clone()).await.json_of(200);
    assert_eq!(post(&app, "erasures", json!({ "userId": "7" })).await.json["erased"], 1);
    app.admin.post(EVIDENCE, report).await.json_of(200);
    assert_eq!(get(&app, "status").await["packages"], 0);
}

#[tokio::test]
async fn an_erasure_also_takes_a_running_shadow_and_a_later_report_but_no_later_request() {
    let (app, triage) = live("shadow: { sample-percent: 100 }").await;
    let (late, held) = (rendered(&app).await, rendered(&app).await);
    triage.add("v2").await;
    triage.qualify("v2").await;
    let (release, released) = watch::channel(false);
    app.provider.answer_with(move |call| {
        let mut released = released.clone();
        async move {
            drop(released.wait_for(|released| *released || !is_shadow(&call)).await);
            completion("bug")
        }
    });
    let fields =
        json!({ "user": "7", "promptgate": { "variables": { "ticket": "my diagnosis" } } });
    triage.chat(fields).await.json_of(200);

    assert_eq!(post(&app, "erasures", json!({ "userId": "7" })).await.json["erased"], 1);
    release.send(true).unwrap();
    shadow_counts(&triage, 1).await;
    assert_eq!(after(&app, 7 * DAY).await, 0);
    let reported = app.admin.post(EVIDENCE, late).await.json_of(200);

    let audit = Audit::of(&app, "").await.verified();
    assert_eq!((audit.ids(Intact).len(), audit.ids(DeletedByPolicy).len()), (0, 3));
    assert_eq!(audit.ids(DeletedByPolicy)[2], reported["packageId"]);
    assert!(!audit.export.contains("my diagnosis"));

    let afterwards = seal(&triage, json!({ "userId": "7" })).await;
    post(&app, "holds", json!({ "userId": "7" })).await.json_of(201);
    let kept = app.admin.post(EVIDENCE, held).await.json_of(200);
    assert_eq!(found(&app, "stage=DECISION").await, [text(&kept["packageId"]), &afterwards]);
    after(&app, 2 * DAY).await;
    assert!(app.database.texts("SELECT user_mark FROM erasures").await.is_empty());
}

#[tokio::test]
async fn after_an_erasure_no_table_file_or_log_holds_the_users_text() {
    const SAID: &str = "my rash has come back";
    let log = Log::capture_everything();
    let (app, triage) = live("shadow: { sample-percent: 100 }").await;
    triage.add("v2").await;
    triage.move_to("v2", "SHADOW").await.json_of(200);
    let reply = ask(&triage, SAID, json!({ "userId": "patient-7" })).await;
    shadow_counts(&triage, 1).await;
    let add = format!("{EVIDENCE}/packages/{}/case", reply.header(PACKAGE_ID).unwrap());
    app.admin.with_header("idempotency-key", "k").post(&add, json!({})).await.json_of(200);
    let workspace = app.admin.get("/api/v1/suites/triage").await.json_of(200)["cases"].take();
    let run = triage.evaluate("v2").await;
    app.node.inspector.inspect_backlog().await.unwrap();
    assert_mentions(
        &app.database.tables_with(SAID).await.join(" "),
        &["evaluation_cases", "packages", "suites"],
    );

    let erased = post(&app, "erasures", json!({ "userId": " patient-7 " })).await.json_of(200);

    assert_eq!(erased, json!({ "erased": 2, "held": 0, "cases": 1 }));
    triage.push_suite(json!({ "cases": workspace, "overwrite": true })).await.json_of(200);
    for text in [SAID, "patient-7"] {
        assert_eq!(app.database.tables_with(text).await, [""; 0]);
        assert_eq!(log.lines_with(text), [""; 0]);
        for file in walkdir::WalkDir::new(app.database.folder.path()).into_iter().flatten() {
            // Closing the file would drop this process's locks on it, so another one reads it.
            let found =
                std::process::Command::new("grep").args(["-qsF", text]).arg(file.path()).status();
            assert!(!found.unwrap().success(), "{text} is in {}", file.path().display());
        }
    }
    assert!(app.database.texts("SELECT package_id FROM packages").await.is_empty());
    assert_eq!(triage.outcome_of(&run).await["summary"], run["summary"]);
    Audit::of(&app, "").await.verified();
}

#[tokio::test]
async fn an_erasure_finds_a_case_whose_package_has_expired() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({ "userId": "u7" })).await;
    app.admin.post(&format!("{EVIDENCE}/packages/{id}/case"), json!({})).await.json_of(200);
    assert_eq!(after(&app, 100 * DAY).await, 1);
    assert_eq!(post(&app, "erasures", json!({ "userId": "u7" })).await.json["cases"], 1);
}

#[tokio::test]
async fn an_erasure_that_a_hold_puts_off_is_carried_out_when_the_hold_ends() {
    let (app, triage) = live("").await;
    let before = seal(&triage, json!({ "userId": "u7" })).await;
    app.admin.post(&format!("{EVIDENCE}/packages/{before}/case"), json!({})).await.json_of(200);
    let hold = post(&app, "holds", json!({ "userId": "u7" })).await.json_of(201);
    let put_off = post(&app, "erasures", json!({ "userId": "u7", "reason": "Ticket 9" })).await;
    assert_eq!(put_off.json, json!({ "erased": 0, "held": 1, "cases": 0 }));
    after(&app, 20 * DAY).await;
    let afterwards = seal(&triage, json!({ "userId": "u7" })).await;

    post(&app, &format!("holds/{}/lift", text(&hold["holdId"])), json!({})).await.json_of(200);

    assert_eq!(found(&app, "").await, [afterwards]);
    assert_eq!(items(&app.admin.get("/api/v1/suites/triage").await.json["cases"]).len(), 2);
    assert_fields(
        &acts(&app, "deletion").await,
        json!([{ "cause": "erasure", "reason": "Ticket 9" }]),
    );
    assert!(app.database.texts("SELECT user_key FROM open_erasures").await.is_empty());
}

#[tokio::test]
async fn a_case_that_comes_back_without_its_origin_keeps_it_and_is_erased() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({ "userId": "u7" })).await;
    app.admin.post(&format!("{EVIDENCE}/packages/{id}/case"), json!({})).await.json_of(200);
    let row = json!({ "variables": { "Ticket": "hello" }, "expect": { "equals": "bug" } });
    let pulled =
        app.admin.get("/api/v1/suite-changes?promptKey=triage").await.json["lastEdit"].take();
    let workspace = json!({ "cases": [case(1), row], "pulled": pulled });
    triage.push_suite(workspace.clone()).await.json_of(200);

    assert_eq!(post(&app, "erasures", json!({ "userId": "u7" })).await.json["cases"], 1);

    assert_problem(triage.push_suite(workspace).await, 409, "SUITE_CHANGED_ON_SERVER", &["pull"]);
    assert_eq!(app.database.tables_with("hello").await, [""; 0]);
}
