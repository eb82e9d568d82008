//! The evidence pages, the shadow's limits and the comparison.

use domain::Digest;
use domain::access::Role;
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp, eventually, freeze};

use crate::support::{browser, console, push_v1};

const V2: &str = "promptKey=triage&promptVersion=v2";
const MARKUP: &str = "</pre></textarea><script>alert(1)</script>\r\n";

/// `triage` v1 is live, on a provider that repeats the last message.
pub async fn live(settings: &str) -> (TestApp, Client) {
    let app = console(settings).await;
    push_v1(&app, "triage").await;
    let admin = browser(&app, "admin").await;
    let release = "/releases/transition?promptKey=triage&promptVersion=v1";
    assert_eq!(admin.post_form(release, &[("target", "ACTIVE")]).await.status, 303);
    (app, admin)
}

/// Returns the address of the package's page.
async fn ask(app: &TestApp, text: &str, event: Value) -> String {
    let request = json!({
        "model": "prompt/triage",
        "messages": [{ "role": "user", "content": text }],
        "promptgate": { "event": event },
    });
    let reply = app.admin.post("/v1/chat/completions", request).await;
    format!("/evidence/packages/{}", reply.header("x-promptgate-package-id").unwrap())
}

#[track_caller]
pub fn shows(page: &Reply, status: u16, texts: &[&str]) {
    assert_eq!(page.status, status, "{}", page.text);
    // Leptos leaves markers between nodes.
    let html = page.text.replace("<!>", "");
    for text in texts {
        assert!(html.contains(text), "{text} is missing from {html}");
    }
}

fn listed(page: &Reply) -> Vec<&str> {
    let links = page.text.split("href=\"").filter_map(|rest| rest.split('"').next());
    links.filter(|to| to.starts_with("/evidence/packages/")).collect()
}

#[tokio::test]
async fn each_field_narrows_the_search_and_a_wrong_one_is_named() {
    let (app, admin) = live("").await;
    shows(&admin.get("/evidence").await, 200, &["No evidence yet", "/v1/chat/completions"]);
    let first = ask(&app, "a", json!({ "userId": "u1", "tenantId": "t1", "id": "e1" })).await;
    app.advance(std::time::Duration::from_secs(90));
    let second = ask(&app, "b", json!({ "userId": "u2", "tenantId": "t2" })).await;

    for (search, expected) in [
        ("promptKey=triage&promptVersion=v1&stage=DECISION&userId=", vec![&second, &first]),
        ("request=e1", vec![&first]),
        ("userId=+u2+", vec![&second]),
        ("tenantId=t1", vec![&first]),
        ("from=2026-01-01T00:01", vec![&second]),
        ("to=2026-01-01T00:01:29", vec![&first]),
        ("from=2026-01-01T00:01:30&to=2026-01-01T00:01:30", vec![&second]),
        ("promptKey=other", vec![]),
        ("promptVersion=v2", vec![]),
        ("stage=SHADOW", vec![]),
    ] {
        let page = admin.get(&format!("/evidence?{search}")).await;
        assert_eq!((page.status, listed(&page).len()), (200, expected.len()), "{search}");
        assert_eq!(listed(&page), expected, "{search}");
    }
    let wrong = admin.get("/evidence?userId=u1&from=Tuesday").await;
    shows(&wrong, 400, &["From: expected a time", "value=\"u1\""]);
}

#[tokio::test]
async fn the_next_page_keeps_the_search() {
    let (app, admin) = live("").await;
    ask(&app, "a", json!({ "userId": "other" })).await;
    let oldest = ask(&app, "a", json!({ "userId": "u1" })).await;
    for _ in 0..50 {
        ask(&app, "a", json!({ "userId": "u1" })).await;
    }
    let page = admin.get("/evidence?userId=u1").await;
    assert_eq!(listed(&page).len(), 50);
    let before_link = page.text.split(">Older<").next().unwrap();
    let older = before_link.rsplit("href=\"").next().unwrap().split('"').next().unwrap();
    assert_eq!(listed(&admin.get(&older.replace("&amp;", "&")).await), [oldest]);
}

#[tokio::test]
async fn a_prompt_is_text_on_every_page_and_exact_in_its_file() {
    let (app, admin) = live("").await;
    let package = ask(&app, MARKUP, json!({ "userId": MARKUP, "tenantId": MARKUP })).await;
    admin.post_form("/evidence/holds", &[("userId", MARKUP), ("reason", MARKUP)]).await;
    let compare = "/releases/compare?promptKey=triage&base=v1&candidate=v1";
    for path in ["/evidence", &package, "/evidence/custody", compare] {
        let page = admin.get(path).await;
        shows(&page, 200, &["&lt;script&gt;alert(1)"]);
        assert!(!page.text.contains("<script>alert"), "{path}");
    }
    let file = admin.get(&format!("{package}/request")).await;
    assert_eq!(file.text, app.provider.received()[0].text);
    assert!(file.header("content-disposition").unwrap().starts_with("attachment"));
}

#[tokio::test]
async fn an_auditor_has_no_forms_and_their_read_is_shown() {
    let (app, admin) = live("").await;
    let package = ask(&app, "a", json!({ "userId": "u1" })).await;
    admin.post_form("/evidence/holds", &[("userId", "u2"), ("reason", "A case")]).await;
    app.add_user("outsider", Role::Auditor).await;
    let auditor = browser(&app, "outsider").await;
    shows(&auditor.get(&package).await, 200, &["Observed", "Verified", "Nobody has opened it"]);
    for path in [&package, "/evidence/custody"] {
        assert!(!auditor.get(path).await.text.contains("name=\"reason\""), "{path}");
        shows(&admin.get(path).await, 200, &["name=\"reason\"", "outsider"]);
    }
}

#[tokio::test]
async fn a_hold_outlasts_an_erasure_until_it_is_lifted() {
    let (app, admin) = live("").await;
    let kept = ask(&app, "a", json!({ "userId": "u1" })).await;
    let gone = ask(&app, "b", json!({ "userId": "u1" })).await;
    let empty = admin.post_form("/evidence/holds", &[("reason", "A case")]).await;
    shows(&empty, 400, &["a hold names", ">A case</textarea>"]);
    assert_eq!(admin.post_form(&kept, &[("reason", "A case")]).await.status, 303);
    shows(&admin.get(&kept).await, 200, &["A hold keeps this package"]);

    let erasure = [("userId", "u1"), ("reason", "On request"), ("confirmed", "true")];
    let erase = async |fields| admin.post_form("/evidence/erasures", fields).await;
    shows(&erase(&erasure[..2]).await, 400, &["tick the box", "value=\"u1\""]);
    shows(&erase(&erasure).await, 200, &["Packages erased: 1. Kept by a legal hold: 1."]);
    assert_eq!((admin.get(&kept).await.status, admin.get(&gone).await.status), (200, 404));

    let lift = format!(
        "/evidence/holds/{}/lift",
        app.node.evidence.holds().await.unwrap()[0].hold.hold_id
    );
    assert_eq!(admin.post_form(&lift, &[("reason", "Settled")]).await.status, 303);
    assert_eq!(admin.get(&kept).await.status, 404);
    let nothing =
        ["No stored package names this user", "compared exactly", "Hold lifted", "Settled"];
    shows(&erase(&erasure).await, 200, &nothing);
}

#[tokio::test]
async fn a_package_says_what_it_cannot_vouch_for() {
    let (app, admin) = live("evidence: { hashes-only: [triage] }").await;
    let package = ask(&app, "A secret", json!({})).await;
    let (page, hash) = (admin.get(&package).await, Digest::of(&app.provider.received()[0].text));
    shows(&page, 200, &["Hashes only", &hash.to_string(), "Verified"]);
    assert!(!page.text.contains("A secret"));
    shows(&admin.get(&format!("{package}/request")).await, 404, &["keeps hashes only"]);

    app.database.execute("UPDATE packages SET captured_at = captured_at - 1").await;
    shows(&admin.get(&package).await, 200, &["Does not verify", "not the one that was sealed"]);

    let request = json!({ "promptKey": "triage" });
    let id =
        app.admin.post("/api/v1/render", request.clone()).await.json_of(200)["requestId"].take();
    let report = json!({ "requestId": id, "request": request, "messages": [], "answer": "bug" });
    let id = app.admin.post("/api/v1/evidence", report).await.json_of(200)["packageId"].take();
    let page = admin.get(&format!("/evidence/packages/{}", id.as_str().unwrap())).await;
    shows(&page, 200, &["Reported"]);
    assert!(!page.text.contains("Observed"));
}

#[tokio::test]
async fn a_shadow_is_limited_counted_and_compared() {
    let (app, admin) = live("").await;
    let file = "---\nmodel: mock/m\nparameters: { seed: 7 }\n---\nRank tickets.";
    let bundles = json!({ "bundles": [freeze("triage", "v2", file)] });
    app.admin.post("/api/v1/push", bundles).await.json_of(200);
    admin.post_form(&format!("/releases/transition?{V2}"), &[("target", "SHADOW")]).await;
    let compare = "/releases/compare?promptKey=triage&base=v1&candidate=v2";
    let words = ["<del>Sort</del>", "<ins>Rank</ins>", "seed: 7</ins>", "No pairs in this period"];
    shows(&admin.get(compare).await, 200, &words);

    let limits = format!("/releases/shadow?{V2}");
    let wrong = admin.post_form(&limits, &[("sample", "100"), ("cap", "-1")]).await;
    shows(&wrong, 400, &["Daily cap: expected a whole number", "value=\"-1\""]);
    let saved = admin.post_form(&limits, &[("sample", "100"), ("cap", "")]).await;
    let detail = saved.header("location").unwrap();
    shows(&admin.get(detail).await, 200, &["v2 shadows 100%, up to the default cap"]);

    let decision = ask(&app, "a", json!({})).await;
    let run = async || {
        Some(admin.get(detail).await)
            .filter(|page| page.text.replace("<!>", "").contains("Run</dt><dd>1"))
    };
    shows(&eventually("the shadow run", run).await, 200, &["Calls today (UTC): 1 of 100."]);
    let page = admin.get(compare).await;
    let [live, shadow] = listed(&page)[..] else { panic!("{}", page.text) };
    assert_eq!(live, decision);
    shows(&admin.get(shadow).await, 200, &["Rank tickets.", "Agrees", &decision]);
    assert!(listed(&admin.get(&format!("{compare}&to=2025-12-31T00:00")).await).is_empty());
}

#[tokio::test]
async fn an_export_holds_what_the_filter_shows_and_a_miss_says_how_ids_are_compared() {
    let (app, admin) = live("").await;
    ask(&app, "from the first", json!({ "userId": "u7", "tenantId": "acme" })).await;
    ask(&app, "from the second", json!({ "userId": "u8" })).await;
    for filter in ["userId=u7+", "tenantId=acme"] {
        let page = admin.get(&format!("/evidence?{filter}")).await.text;
        let link = page.split('"').find(|part| part.contains("/evidence/export")).unwrap();
        let export = admin.get(&link.replace("&amp;", "&")).await.text;
        assert!(
            export.contains("from the first") && !export.contains("from the second"),
            "{export}"
        );
    }
    shows(&admin.get("/evidence?userId=U7").await, 200, &["compared exactly"]);
    let hold = admin.post_form("/evidence/holds", &[("userId", "U7"), ("reason", "A case")]).await;
    shows(&hold, 200, &["compared exactly"]);
}

#[tokio::test]
async fn only_the_providers_own_bytes_are_called_exact() {
    let (app, admin) = live("").await;
    let whole = &b"{\"choices\":[{\"message\":{\"content\":\"caf\xe9\"}}]}"[..];
    let events = &b": hi\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"a\"}}]}\r\n\r\ndata: [DONE]\r\n\r\n"[..];
    for (stream, kind, bytes, name) in [
        (false, "application/json", whole, "answer-not-kept.txt"),
        (true, "text/event-stream", events, "answer-events.txt"),
    ] {
        app.provider.answer_with(move |_| async move { ([("content-type", kind)], bytes) });
        app.admin
            .post("/v1/chat/completions", json!({ "model": "prompt/triage", "stream": stream }))
            .await;
        let newest = listed(&admin.get("/evidence").await)[0].to_owned();
        assert_eq!(
            admin.get(&newest).await.text.matches("Exact bytes").count(),
            1,
            "only the request"
        );
        assert!(
            admin
                .get(&format!("{newest}/answer"))
                .await
                .header("content-disposition")
                .unwrap()
                .contains(name)
        );
    }
}
