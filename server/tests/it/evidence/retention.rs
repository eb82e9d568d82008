use std::time::Duration;

use domain::evidence::EntryStatus::{DeletedByPolicy, Intact};
use serde_json::json;

use super::support::*;
use crate::support::*;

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
async fn a_hold_keeps_a_packages_shadow_and_has_all_of_a_users_requests_sealed() {
    let (app, triage) = live("evidence: { full-capture-after-change: 0, sample-percent: 0 }").await;
    let is_sealed = async |user| {
        ask(&triage, "hello", json!({ "userId": user })).await.header(PACKAGE_ID).is_some()
    };
    post(&app, "holds", json!({ "userId": "u7 " })).await.json_of(201);
    assert_eq!(
        [is_sealed("u7").await, is_sealed(" u7").await, is_sealed("u8").await],
        [true, true, false]
    );

    let (app, triage) = live("shadow: { sample-percent: 100 }").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    let id = seal(&triage, json!({})).await;
    shadow_counts(&triage, 1).await;
    assert_eq!(post(&app, "holds", json!({ "packageId": id })).await.json_of(201)["packages"], 2);
    assert_eq!(after(&app, 100 * DAY).await, 0);
}
