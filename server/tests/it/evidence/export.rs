//! Finding packages, and the record that this leaves.

use domain::access::Role;
use domain::evidence::EntryStatus::Intact;
use serde_json::json;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn exports_and_searches_select_the_same_packages() {
    let (app, triage) = live("").await;
    let other = Prompt::live(&app, "other").await;
    let a = &*seal(&triage, json!({ "correlationId": "c1", "userId": "user-7" })).await;
    app.advance(DAY);
    let second_day = app.node.clock.now();
    let b = &*seal(&other, json!({ "correlationId": "c1", "tenantId": "acme" })).await;
    app.advance(DAY);
    let reply = triage.chat(json!({})).await;
    let [c, request_id] =
        [PACKAGE_ID, "x-promptgate-request-id"].map(|name| reply.header(name).unwrap());

    for (query, expected) in [
        (String::new(), vec![a, b, c]),
        (format!("from={second_day}"), vec![b, c]),
        (format!("to={second_day}"), vec![a, b]),
        (format!("from={second_day}&promptKey=triage"), vec![c]),
        ("promptKey=other".to_owned(), vec![b]),
        ("request=c1".to_owned(), vec![a, b]),
        (format!("request={b}"), vec![b]),
        (format!("request={request_id}"), vec![c]),
        ("userId=user-7+&stage=DECISION".to_owned(), vec![a]),
        ("tenantId=acme".to_owned(), vec![b]),
        ("promptKey=triage&promptVersion=v1".to_owned(), vec![a, c]),
    ] {
        let audit = Audit::of(&app, &query).await.verified();
        assert_eq!(audit.ids(Intact), expected, "{query}");
        assert_eq!(audit.export.contains("user-7"), expected.contains(&a), "{query}");
        assert!(found(&app, &query).await.iter().rev().eq(&expected), "{query}");
    }
    let next = &get(&app, "packages?size=2").await["next"];
    assert_eq!(found(&app, &format!("before={next}")).await, [a]);
}

#[tokio::test]
async fn a_bad_export_request_names_its_fault() {
    let (app, _) = live("").await;
    for (query, status, part) in [
        ("from=2026-02-01T00:00:00Z&to=2026-01-01T00:00:00Z", 400, "ends before it starts"),
        ("from=tuesday", 400, "from"),
        ("user=user-7", 400, "user"),
        ("request=absent", 404, "no stored package"),
        ("userId=U7", 404, "compared exactly"),
        ("request=a%00b", 400, "NUL"),
    ] {
        let problem = app.admin.get(&format!("{EVIDENCE}/export?{query}")).await.json_of(status);
        assert_mentions(text(&problem["detail"]), &[part]);
    }
}

#[tokio::test]
async fn each_search_read_and_export_is_recorded_without_naming_an_end_user() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({ "userId": "user-7" })).await;
    let auditor = app.add_user("auditor", Role::Auditor).await;
    for route in ["packages?userId=user-7", &format!("packages/{id}"), "export?promptKey=triage"] {
        assert_eq!(auditor.get(&format!("{EVIDENCE}/{route}")).await.status, 200);
    }

    let act = |action, subject| json!({ "actor": "auditor", "action": action, "subject": subject });
    let expected =
        [act("export", "prompt triage"), act("read", &id), act("search", "all prompts, by user")];
    assert_fields(&acts(&app, "access").await, json!(expected));
    assert_fields(&view(&app, &id).await["reads"], json!([expected[1]]));
}

#[tokio::test]
async fn nothing_is_shown_when_the_look_cannot_be_recorded() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({})).await;
    app.database.execute("ALTER TABLE log RENAME COLUMN kind TO sort").await;
    for route in ["packages", &format!("packages/{id}"), "export"] {
        assert_problem(app.admin.get(&format!("{EVIDENCE}/{route}")).await, 500, "INTERNAL", &[]);
    }
}

#[tokio::test]
async fn two_nodes_extend_one_log_while_it_is_exported() {
    let (app, triage) = live("").await;
    let (node, before) = (app.another_node("").await, checkpoint(&app).await);
    let callers = [triage.clone(), triage.on(&node)];
    let calls = futures::future::join_all((0..40).map(|n| seal(&callers[n % 2], json!({}))));
    let (mut given, meanwhile) = tokio::join!(calls, Audit::since(&node, "", Some(before)));

    let audit = Audit::since(&app, "", meanwhile.verified().result.checkpoint).await.verified();
    let mut intact = audit.ids(Intact);
    intact.sort_unstable();
    given.sort();
    assert_eq!(intact, given);
}

#[tokio::test]
async fn a_misspelt_parameter_or_prompt_is_refused_and_not_passed_over() {
    let (app, _) = live("evidence: { hashes-only: [triage, Triage] }").await;
    for (route, status) in [("packages?user=gone", 400), ("export?promptKey=nosuch", 404)] {
        app.admin.get(&format!("{EVIDENCE}/{route}")).await.json_of(status);
    }
    let status = get(&app, "status").await;
    assert_eq!(items(&status["warnings"]).len(), 1);
    assert_mentions(text(&status["warnings"][0]), &["hashes-only", "`Triage`"]);
}

#[tokio::test]
async fn an_empty_parameter_does_not_widen_an_export_to_everyone() {
    let (app, _) = live("").await;
    for query in ["userId=", "userid=", "tenantId=%20", "size=5"] {
        let reply = app.admin.get(&format!("{EVIDENCE}/export?{query}")).await;
        assert_problem(reply, 400, "INVALID_INPUT", &[]);
    }
}
