//! What only the Responses route has, and the SDKs' lesser routes.

use axum::Json;
use serde_json::json;

use super::stand_ins::{go_live, site};
use crate::support::*;

#[tokio::test]
async fn a_saved_prompts_id_and_variables_name_ours() {
    let app = site("").await;
    let variables = json!({ "question": { "type": "input_text", "text": "Is it paid?" } });
    let body = json!({ "prompt": { "id": "openai-responses", "variables": variables }, "model": "gpt", "store": true });

    let reply = app.admin.post("/v1/responses", body).await;

    assert_eq!(reply.header("x-promptgate-overridden"), Some("model, store"));
    assert_eq!(reply.json_of(200)["id"], "resp_1");
    let input = json!([{ "role": "user", "content": "Q: Is it paid?" }]);
    let expected =
        json!({ "model": "small", "instructions": "Help.", "input": input, "store": false });
    assert_eq!(app.provider.received()[0].json, expected);
}

#[tokio::test]
async fn stored_state_and_a_version_of_the_callers_choice_are_refused_with_the_way_out() {
    let app = site("").await;
    for (fields, said) in [
        (json!({ "previous_response_id": "resp_1" }), "store: false"),
        (json!({ "conversation": { "id": "conv_1" } }), "store: false"),
        (json!({ "background": true }), "store: false"),
        (json!({ "input": [{ "type": "item_reference", "id": "msg_1" }] }), "store: false"),
        (json!({ "input": [{ "id": "msg_1" }] }), "store: false"),
        (json!({ "prompt": { "id": "openai", "version": "2" } }), "prompt.version"),
        (json!({ "prompt": { "id": "anthropic" } }), "prompt.id"),
        (json!({ "input": [{ "content": "Hi" }] }), "input[0]"),
        (json!({ "tools": [{ "type": "web_search" }] }), "web_search"),
    ] {
        let body = merged(json!({ "model": "prompt/openai", "input": "Hi" }), fields);
        assert_mentions(
            text(&app.admin.post("/v1/responses", body).await.json_of(422)["error"]["message"]),
            &[said],
        );
    }
    assert_eq!(app.provider.received().len(), 0);
}

#[tokio::test]
async fn an_mcp_servers_credentials_are_sent_and_not_sealed() {
    let app = site("").await;
    app.provider.answer_with(async |_| Json(json!({ "status": "completed", "output": [] })));
    let server =
        json!({ "type": "mcp", "authorization": "secret-1", "headers": { "x-key": "secret-2" } });
    let body = json!({ "model": "prompt/openai-responses", "input": "Hi", "tools": [server] });

    let reply = app.admin.post("/v1/responses", body).await;

    assert_eq!(app.provider.received()[0].json["tools"], json!([server]));
    let path =
        format!("/api/v1/evidence/packages/{}", reply.header("x-promptgate-package-id").unwrap());
    let sealed = app.admin.get(&path).await.text;
    assert!(sealed.contains("[removed]") && !sealed.contains("secret-"), "{sealed}");
}

#[tokio::test]
async fn tokens_are_counted_by_a_provider_that_can_and_else_estimated() {
    let app = site("").await;
    app.provider.answer_with(async |_| Json(json!({ "input_tokens": 77 })));
    for (key, count, source) in [("anthropic", 77, "provider"), ("openai", 12, "estimate")] {
        let body = json!({ "model": format!("prompt/{key}"), "messages": [{ "role": "user", "content": "Hi" }] });
        let reply = app.admin.post("/v1/messages/count_tokens", body).await;
        assert_eq!(reply.header("x-promptgate-counted-by"), Some(source));
        assert_eq!(reply.json_of(200), json!({ "input_tokens": count }));
    }
    let [sent] = &app.provider.received()[..] else { panic!("an estimate needs no call") };
    assert_eq!((&*sent.path, sent.json.get("max_tokens")), ("/v1/messages/count_tokens", None));
    assert_mentions(&sent.text, &["Help.", "Q: Hi"]);
}

#[tokio::test]
async fn one_model_is_found_however_its_slashes_are_written() {
    let app = site("").await;
    go_live(&app, "desk/agent", "openai", "").await;
    for id in ["prompt/desk/agent", "prompt%2Fdesk%2Fagent"] {
        assert_eq!(
            app.admin.get(&format!("/v1/models/{id}")).await.json_of(200)["id"],
            "prompt/desk/agent"
        );
    }
    assert_eq!(
        app.admin.get("/v1/models/desk/agent").await.json_of(404)["error"]["code"],
        "UNKNOWN_PROMPT_KEY"
    );
}
