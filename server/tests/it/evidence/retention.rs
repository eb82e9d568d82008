use std::time::Duration;

use domain::evidence::Standing::{DeletedByPolicy, Intact};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, completion};
use tokio::sync::watch;

use super::reports::rendered;
use super::support::*;
use crate::support::*;

async fn after(app: &TestApp, span: Duration) -> usize {
    app.advance(span);
    app.services.apply_retention().await.unwrap()
}

async fn post(app: &TestApp, route: &str, fields: Value) -> Reply {
    let body = merged(json!({ "reason": "Case 12" }), fields);
    app.admin.post(&format!("{EVIDENCE}/{route}"), body).await
}

#[tokio::test]
async fn a_package_lasts_90_days_or_30_if_it_is_clean() {
    let (app, triage) = live("").await;
    let (plain, clean) = (seal(&triage, json!({})).await, seal(&triage, json!({})).await);
    let mark = format!("UPDATE packages SET clean = TRUE WHERE package_id = '{clean}'");
    app.database.execute(&mark).await;
    let (before, second) = (checkpoint(&app).await, Duration::from_secs(1));

    assert_eq!([after(&app, 30 * DAY - second).await, after(&app, second).await], [0, 1]);
    assert_eq!(found(&app, "").await, [&*plain]);
    let young = seal(&triage, json!({})).await;
    assert_eq!([after(&app, 60 * DAY - second).await, after(&app, second).await], [0, 1]);

    let audit = Audit::since(&app, "", Some(before)).await.verified();
    assert_eq!(audit.ids(DeletedByPolicy), [&plain, &clean]);
    assert_eq!(audit.ids(Intact), [&young]);
    assert_eq!(column(&acts(&app, "deletion").await, "cause"), ["retention"; 2]);
    let read = app.admin.get(&format!("{EVIDENCE}/packages/{plain}")).await;
    assert_problem(read, 404, "PACKAGE_DELETED", &[]);
    let by_id = Audit::of(&app, &format!("request={plain}")).await.verified();
    assert_eq!(by_id.ids(DeletedByPolicy), [&plain]);
}

#[tokio::test]
async fn retention_follows_its_settings() {
    for (setting, deleted) in [("period: 1d", 1), ("period: 1d, enabled: false", 0)] {
        let (app, triage) = live(&format!("evidence: {{ retention: {{ {setting} }} }}")).await;
        seal(&triage, json!({})).await;
        assert_eq!(after(&app, DAY).await, deleted);
    }
}

#[tokio::test]
async fn a_hold_keeps_present_and_future_packages_until_it_is_lifted() {
    let (app, triage) = live("").await;
    let other = Prompt::live(&app, "other").await;
    let named = seal(&triage, json!({})).await;
    let mut holds = Vec::new();
    for terms in [
        json!({ "packageId": named }),
        json!({ "promptKey": "other" }),
        json!({ "userId": "u7", "tenantId": "acme" }),
    ] {
        holds.push(post(&app, "holds", terms).await.json_of(201));
    }
    assert_fields(&json!(holds), json!([1, 0, 0].map(|count| json!({ "packages": count }))));
    let of_key = seal(&other, json!({})).await;
    let of_user = seal(&triage, json!({ "userId": "u7", "tenantId": "acme" })).await;
    seal(&triage, json!({ "userId": "u7" })).await;
    seal(&triage, json!({ "userId": "u8", "tenantId": "acme" })).await;

    assert_eq!(after(&app, 100 * DAY).await, 2);
    assert_eq!(found(&app, "").await, [&*of_user, &of_key, &named]);
    assert_eq!(view(&app, &named).await["held"], true);
    assert_fields(&get(&app, "holds").await["holds"], json!(vec![json!({ "packages": 1 }); 3]));
    for hold in holds {
        let lift = format!("holds/{}/lift", text(&hold["holdId"]));
        post(&app, &lift, json!({})).await.json_of(200);
        assert_problem(post(&app, &lift, json!({})).await, 404, "UNKNOWN_HOLD", &[]);
        assert_eq!(after(&app, Duration::ZERO).await, 1);
    }
    let act = |placed| json!({ "placed": placed, "actor": "admin", "reason": "Case 12" });
    let expected = [false, false, false, true, true, true].map(act);
    assert_fields(&acts(&app, "hold").await, json!(expected));
    assert_eq!(Audit::of(&app, "").await.verified().result.deleted_by_policy, 5);
}

#[tokio::test]
async fn a_hold_or_an_erasure_that_names_nothing_is_refused() {
    let (app, _) = live("").await;
    post(&app, "holds", json!({ "userId": " " })).await.json_of(400);
    post(&app, "holds", json!({ "packageId": "PKG-0" })).await.json_of(404);
    post(&app, "holds", json!({ "promptKey": "Triage" })).await.json_of(404);
    post(&app, "erasures", json!({ "userId": " " })).await.json_of(400);
    assert_eq!(get(&app, "acts").await["acts"], json!([]));
}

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

    assert_eq!(erased, json!({ "erased": 2, "held": 1 }));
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
