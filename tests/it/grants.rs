//! Every route and page, asked about a prompt that has everything, inside and outside a grant.

use std::collections::BTreeMap;

use domain::access::Role;
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp, eventually, freeze_with};

use crate::fixtures::{cases, good_bundle, prompt_file};
use crate::support::{browser, console};

const KEY: &str = "payroll/secret";
/// Each is in some answer to whoever may see it.
const OF_THE_PROMPT: [&str; 4] = ["You are v", "why-it-moved", "ticket 1", "shared-wording"];
const OF_ITS_USERS: [&str; 4] = ["my-diagnosis", "kim-7", "so-rude", "/chart/88"];
const RELEASES: &str = "/api/v1/prompt-quality/releases";

type Ids = BTreeMap<&'static str, String>;

/// Versions, a run, a canary, a stop, a request, a draft, packages, scores, a pair and a replay.
async fn everything(app: &TestApp) -> Ids {
    let post = async |path: &str, mut body: Value| {
        if !path.contains("/push") && !path.contains("/scores") {
            body["promptKey"] = KEY.into();
        }
        let reply = app.admin.post(path, body).await;
        assert!(reply.status < 300, "{path}: {}", reply.text);
        reply.json
    };
    let finish = async |path: String| {
        eventually("a job to end", async || {
            (app.admin.get(&path).await.json["status"] != "RUNNING").then_some(())
        })
        .await
    };
    let go = async |version: &str, state: &str, waive: bool| {
        let step = json!({ "promptVersion": version, "targetReleaseStatus": state, "rationale": "why-it-moved", "waive": waive, "guard": (state == "CANARY").then_some(true) });
        post(&format!("{RELEASES}/transition"), step).await
    };
    let id = |value: &Value| value.as_str().unwrap().to_owned();

    let file = prompt_file("", "You are v3. {% include 'snippets/tone.md' %}", "{{ ticket }}");
    let third = freeze_with(KEY, "v3", &file, &[("snippets/tone.md", "shared-wording")]);
    let suite = json!({ "promptKey": KEY, "cases": cases(2), "policy": { "min-cases": 2 } });
    post("/api/v1/push", json!({ "bundles": [good_bundle(KEY, "v1"), good_bundle(KEY, "v2"), third], "suites": [suite] })).await;
    go("v1", "ACTIVE", false).await;
    let event = json!({ "userId": "kim-7", "resourceUri": "/chart/88" });
    let asked = json!({ "variables": { "ticket": "my-diagnosis sk-A1b2C3d4E5f6G7h8I9j0" }, "event": event });
    let answer = app
        .admin
        .post(
            "/v1/chat/completions",
            json!({ "model": format!("prompt/{KEY}"), "promptgate": asked }),
        )
        .await;
    let request = answer.header("x-promptgate-request-id").unwrap();
    post(
        "/api/v1/scores",
        json!({ "requestId": request, "name": "thumbs", "value": 0, "comment": "so-rude" }),
    )
    .await;
    let replay = id(&post("/api/v1/replays", json!({ "candidate": "v2" })).await["replayId"]);
    finish(format!("/api/v1/replays/{replay}")).await;
    let run =
        id(&post("/api/v1/evaluations", json!({ "promptVersion": "v2" })).await["evaluationId"]);
    finish(format!("/api/v1/evaluations/{run}")).await;
    app.node.inspector.inspect_backlog().await.unwrap();
    go("v2", "SHADOW", false).await;
    let rollout = id(&go("v2", "CANARY", false).await["canary"]["guard"]["rolloutId"]);
    post(&format!("{RELEASES}/rollback"), json!({ "emergency": true, "reason": "why-it-moved" }))
        .await;
    go("v3", "SHADOW", false).await;
    let pair = app.admin.get(&format!("/api/v1/quality/reviews/next?promptKey={KEY}")).await.json;
    Ids::from([
        ("/approvals", id(&go("v3", "CANARY", true).await["executionKey"])),
        ("/drafts", id(&post("/api/v1/drafts", json!({ "parent": "v1" })).await["draftId"])),
        ("/evaluations", run),
        ("/packages", answer.header("x-promptgate-package-id").unwrap().to_owned()),
        ("/replays", replay),
        ("/rollouts", rollout),
        ("pair", id(&pair["next"]["pairId"])),
    ])
}

fn filled(route: &str, ids: &Ids) -> String {
    let Some((start, rest)) = route.split_once("/{") else { return route.to_owned() };
    let (name, rest) = rest.split_once('}').unwrap();
    let own = ids.iter().find(|(place, _)| start.ends_with(*place)).map(|(_, id)| id.as_str());
    let value = if name == "*key" { KEY } else { own.unwrap_or("request") };
    filled(&format!("{start}/{value}{rest}"), ids)
}

/// Routes refuse unknown fields, so each is asked in several ways.
fn queries() -> Vec<String> {
    let more = [
        "",
        "&promptVersion=v2",
        "&promptVersion=v2&registryScope=PLATFORM_GLOBAL",
        "&base=v1&candidate=v2",
        "&name=thumbs",
    ];
    let keyed = more.map(|more| format!("promptKey={KEY}{more}"));
    keyed.into_iter().chain(["", "format=csv", "userId=kim-7"].map(String::from)).collect()
}

fn bodies(ids: &Ids) -> Vec<Value> {
    let keyed = [
        json!({}),
        json!({ "promptVersion": "v2" }),
        json!({ "promptVersion": "v2", "variables": { "ticket": "x" } }),
        json!({ "promptVersion": "v3", "targetReleaseStatus": "AVAILABLE" }),
        json!({ "promptVersion": "v3", "targetReleaseStatus": "AVAILABLE", "dryRun": true }),
        json!({ "promptVersion": "v3", "samplePercent": 5 }),
        json!({ "candidate": "v3" }),
        json!({ "cases": cases(3) }),
    ];
    let keyed = keyed.map(|mut body| {
        body["promptKey"] = KEY.into();
        body
    });
    let others = [
        json!({ "reason": "No" }),
        json!({ "revision": 1, "version": "v9", "message": "x", "manuscript": {} }),
        json!({ "pairId": ids["pair"], "choice": "A" }),
        json!({ "bundle": good_bundle(KEY, "v8") }),
        json!({ "bundles": [good_bundle(KEY, "v8")] }),
        json!({ "model": format!("prompt/{KEY}"), "promptgate": { "variables": { "ticket": "x" } } }),
        json!({}),
    ];
    keyed.into_iter().chain(others).collect()
}

fn is_walked(path: &str) -> bool {
    ![
        "/contexa/",
        "/log",
        "/setup",
        "/assets",
        "/api/v1/openapi",
        "/reference",
        "/account",
        "/api/v1/account",
    ]
    .iter()
    .any(|it| path.starts_with(it))
}

/// Each address with its answer.
async fn read_all(app: &TestApp, ids: &Ids, caller: &Client) -> Vec<(String, String)> {
    let mut all = Vec::new();
    for route in app.routes.iter().filter(|it| it.method == "GET" && is_walked(&it.path)) {
        for query in queries() {
            let path = format!("{}?{query}", filled(&route.path, ids));
            let reply = caller.get(&path).await;
            assert!(reply.status < 500, "{path}: {}", reply.text);
            all.push((path, reply.text));
        }
    }
    all
}

fn showing<'a>(answers: &'a [(String, String)], known: &str) -> Vec<&'a str> {
    // A page may repeat what its own address says.
    let shows = |(path, text): &&(String, String)| text.contains(known) && !path.contains(known);
    answers.iter().filter(shows).map(|(path, _)| path.as_str()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_reader_is_shown_what_their_grants_cover_and_nothing_else() {
    let app = console("inspection: { enabled: false }").await;
    let ids = everything(&app).await;
    let elsewhere = json!({ "keyPrefixes": ["payroll/other", "support/"], "readText": true });
    let readers = [
        ("inside", json!([{ "keyPrefixes": ["payroll/"], "readText": true }]), true, true),
        ("no-text", json!([elsewhere, { "keyPrefixes": ["payroll/"] }]), true, false),
        ("other-scope", json!([{ "scopes": ["eu"], "readText": true }]), true, false),
        ("outside", json!([elsewhere]), false, false),
    ];
    for (name, grants, sees_prompt, sees_text) in readers {
        app.add_member(name, Role::Releaser, grants).await;
        let answers = read_all(&app, &ids, &browser(&app, name).await).await;
        let of_prompt = OF_THE_PROMPT.into_iter().chain([KEY]).map(|known| (known, sees_prompt));
        for (known, may_see) in of_prompt.chain(OF_ITS_USERS.map(|known| (known, sees_text))) {
            let places = showing(&answers, known);
            assert_eq!(!places.is_empty(), may_see, "{name} and {known}: {places:#?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_command_or_form_touches_or_shows_a_prompt_outside_the_grants() {
    let app = console("inspection: { enabled: false }").await;
    let ids = everything(&app).await;
    let token = app
        .add_member(
            "outside",
            Role::Releaser,
            json!([{ "keyPrefixes": ["support/"], "readText": true }]),
        )
        .await;
    let session = browser(&app, "outside").await;
    let state = async || {
        let tables = [
            "history",
            "drafts",
            "evaluations",
            "replays",
            "proposals",
            "rollbacks",
            "scores",
            "suites",
        ];
        let all = tables.map(|table| format!("SELECT body FROM {table}")).join(" UNION ALL ");
        (app.database.texts(&format!("{all} ORDER BY 1")).await, app.provider.received().len())
    };
    let before = state().await;

    let mut refused = 0;
    for route in app.routes.iter().filter(|it| it.method == "POST" && is_walked(&it.path)) {
        let path = filled(&route.path, &ids);
        let mut replies: Vec<Reply> = Vec::new();
        if path.starts_with("/api/") || path.starts_with("/v1/") {
            for body in bodies(&ids) {
                replies.push(token.post(&path, body).await);
            }
        } else {
            let fields = [
                ("promptKey", KEY),
                ("promptVersion", "v3"),
                ("target", "AVAILABLE"),
                ("reason", "No"),
                ("approve", "false"),
                ("revision", "1"),
                ("base", "v1"),
                ("candidate", "v3"),
                ("pairId", &ids["pair"]),
                ("choice", "A"),
                ("packageId", &ids["/packages"]),
            ];
            for query in queries() {
                replies.push(session.post_form(&format!("{path}?{query}"), &fields).await);
            }
        }
        for Reply { status, text, .. } in replies {
            let shown =
                OF_THE_PROMPT.iter().chain(&OF_ITS_USERS).find(|known| text.contains(**known));
            assert!(status < 500 && shown.is_none(), "{path}: {status} {text}");
            refused += usize::from(text.contains("your grants"));
        }
    }
    assert!(refused > 60, "only {refused} requests got as far as the grants");
    assert_eq!(state().await, before);
}
