mod evidence;
mod overview;
mod suite;

use domain::Digest;
use domain::access::Role;
use reqwest::Method;
use serde_json::json;
use server::testing::{Reply, eventually};

use crate::support::{browser, console, push_v1};

const V1: &str = "promptKey=support%2F%EB%B6%84%EB%A5%98&promptVersion=v1";
const KEY: &str = "support/분류";

#[tokio::test]
async fn what_users_type_is_shown_as_text() {
    let app = console("").await;
    push_v1(&app, KEY).await;
    let browser = browser(&app, "admin").await;
    let markup = "</textarea><script>alert(1)</script>";

    let refused = browser
        .post_form(
            &format!("/releases/transition?{V1}"),
            &[("target", "SHADOW"), ("reason", &markup.repeat(60))],
        )
        .await;
    assert_eq!(refused.status, 400);
    let applied = browser
        .post_form(
            &format!("/releases/transition?{V1}"),
            &[("target", "ACTIVE"), ("reason", markup)],
        )
        .await;
    let detail = browser.get(applied.header("location").unwrap()).await;
    assert!(detail.text.contains("v1 AVAILABLE → ACTIVE."));

    for page in [refused, detail, browser.get("/history").await] {
        assert!(
            page.text.contains("&lt;script&gt;alert(1)") && !page.text.contains("<script>alert"),
            "{}",
            page.text
        );
        assert!(page.header("content-security-policy").unwrap().starts_with("default-src 'none'"));
    }
}

#[tokio::test]
async fn a_wrong_value_is_named_and_what_was_typed_is_kept() {
    let app = console("").await;
    push_v1(&app, KEY).await;
    let browser = browser(&app, "admin").await;
    let path = format!("/releases/transition?{V1}");
    browser.post_form(&path, &[("target", "SHADOW")]).await;

    let page = browser
        .post_form(
            &path,
            &[("target", "CANARY"), ("percent", "250"), ("tenants", "acme"), ("reason", "Try it")],
        )
        .await;
    assert_eq!(page.status, 400);
    for text in [
        "Share of traffic: 250 is not a percentage",
        "value=\"250\"",
        "value=\"acme\"",
        ">Try it</textarea>",
    ] {
        assert!(page.text.contains(text), "{text} is missing from {}", page.text);
    }
}

#[tokio::test]
async fn an_auditor_sees_the_gate_but_no_form() {
    let app = console("").await;
    push_v1(&app, KEY).await;
    app.add_user("auditor", Role::Auditor).await;
    for (user, has_forms) in [("admin", true), ("auditor", false)] {
        let page = browser(&app, user).await.get(&format!("/releases/detail?{V1}")).await;
        assert!(page.text.contains("The content is stored and verifies"));
        assert_eq!(page.text.contains("<textarea"), has_forms);
    }
}

#[tokio::test]
async fn the_board_says_when_the_gate_is_bypassed() {
    let app = console("selector: configuration\nactive: v1").await;
    push_v1(&app, KEY).await;
    let board = browser(&app, "admin").await.get("/releases").await.text;
    assert!(
        board.contains("The gate is bypassed") && board.contains("The settings serve v1"),
        "{board}"
    );
}

#[tokio::test]
async fn links_assets_redirects_and_cookies_follow_the_base_path() {
    let app = console("base-path: /tools/prompts/").await;
    push_v1(&app, KEY).await;
    let login = app
        .anonymous
        .post_form("/login", &[("username", "admin"), ("password", server::testing::PASSWORD)])
        .await;
    assert_eq!(login.header("location"), Some("/tools/prompts/home"));
    assert!(login.header("set-cookie").unwrap().contains("Path=/tools/prompts"));

    let browser = browser(&app, "admin").await;
    let page = browser.get(&format!("/releases/detail?{V1}")).await.text;
    let addresses = ["href=\"", "src=\"", "action=\""]
        .iter()
        .flat_map(|attribute| page.split(attribute).skip(1));
    let addresses: Vec<&str> = addresses
        .filter_map(|rest| rest.split('"').next())
        .filter(|to| !to.starts_with('#'))
        .collect();
    assert!(
        addresses.len() > 10 && addresses.iter().all(|to| to.starts_with("/tools/prompts/")),
        "{addresses:?}"
    );

    let style = addresses
        .iter()
        .find_map(|to| to.strip_prefix("/tools/prompts").filter(|to| to.ends_with(".css")));
    assert_eq!(browser.get(style.unwrap()).await.status, 200);
    assert_eq!(browser.post_form("/console/count-waiting", &[]).await.status, 200);
}

#[tokio::test]
async fn the_prompts_page_shows_pins_at_once_and_usage_as_it_comes() {
    let app = console("prices: { mock/m: { input: 1000, output: 2000 } }").await;
    let browser = browser(&app, "admin").await;
    let page = async || browser.get(&format!("/prompts/versions?{V1}")).await.text;
    assert!(browser.get("/prompts").await.text.contains("No prompts yet"));

    push_v1(&app, KEY).await;
    let (unused, pin) = (page().await, Digest::of("Sort tickets.").short().to_string());
    assert!(unused.contains("Not used yet") && unused.contains(&pin), "{unused}");

    browser.post_form(&format!("/releases/transition?{V1}"), &[("target", "ACTIVE")]).await;
    let request = json!({
        "model": format!("prompt/{KEY}"),
        "promptgate": { "assembly": { "extraInstructions": ["Be brief."] } },
    });
    app.admin.post("/v1/chat/completions", request).await.json_of(200);
    let priced = async || Some(page().await).filter(|page| page.contains("$0.0150"));
    let used = eventually("the cost", priced).await;
    for text in ["bootstrap-extra:1", "<dd>11", "<dd>0.0%", "gateway"] {
        assert!(used.contains(text), "{text} is missing from {used}");
    }
    assert_eq!(browser.get("/prompts/detail?promptKey=nope").await.status, 404);
}

#[tokio::test]
async fn an_unknown_address_is_a_page_for_browsers_and_json_for_programs() {
    for settings in ["", "base-path: /tools/prompts/"] {
        let app = console(settings).await;
        for (caller, signed_in) in
            [(browser(&app, "admin").await, true), (app.anonymous.clone(), false)]
        {
            let page = caller.with_header("accept", "text/html,*/*;q=0.8").get("/no/such").await;
            assert_eq!(page.status, 404);
            assert!(page.text.contains("no page at this address"), "{}", page.text);
            assert_eq!(page.text.contains("Sign out"), signed_in);
            assert_eq!(caller.get("/no/such").await.json_of(404)["code"], "UNKNOWN_ROUTE");
        }
    }
}

#[tokio::test]
async fn a_form_or_a_file_of_too_many_values_is_refused() {
    let app = console("limits: { json-values: 100 }").await;
    push_v1(&app, "triage").await;
    let browser = browser(&app, "admin").await;
    for (count, is_refused) in [(400, false), (600, true)] {
        let case = json!({ "variables": { "ticket": vec![0; count] } }).to_string();
        let typed = browser
            .post_form("/prompts/policy?promptKey=triage", &[("monitors.0.other", &case)])
            .await;
        let part = "content-disposition: form-data; name=\"cases\"; filename=\"a.jsonl\"";
        let upload = browser
            .request(Method::POST, "/prompts/suite?promptKey=triage")
            .header("content-type", "multipart/form-data; boundary=x")
            .body(format!("--x\r\n{part}\r\n\r\n{case}\r\n--x--\r\n"));
        for reply in [typed, Reply::to(upload).await] {
            assert_eq!(reply.status == 413, is_refused, "{}", reply.text);
            assert_eq!(reply.text.contains("over 500 values"), is_refused);
        }
    }
}

#[tokio::test]
async fn a_stop_in_a_mistyped_scope_is_refused() {
    let (_app, admin) = evidence::live("").await;
    let path = "/releases/rollback?promptKey=triage&promptVersion=v1&registryScope=prodution";
    let page = admin.post_form(path, &[("emergency", "true"), ("reason", "Now")]).await;
    evidence::shows(&page, 422, &["has ever named this scope"]);
}
