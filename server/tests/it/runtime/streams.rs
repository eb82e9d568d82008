use std::sync::Arc;

use serde_json::json;
use server::testing::{TestApp, eventually};

use crate::support::*;

async fn open(settings: &str) -> (TestApp, OpenStream) {
    let app = TestApp::with_settings(settings).await;
    Prompt::live(&app, "triage").await;
    let stream = OpenStream::of(&app, "triage").await;
    (app, stream)
}

#[tokio::test]
async fn each_piece_reaches_the_caller_before_the_next_exists() {
    let (app, mut stream) = open("").await;
    assert_eq!(stream.caller.headers()["x-promptgate-version"], "v1");
    assert_eq!(app.provider.received()[0].json["stream_options"], json!({ "include_usage": true }));
    for text in ["one", "two"] {
        stream.say(chunk(text));
        assert_eq!(stream.hear().await, chunk(text));
    }
    stream.say("data: [DONE]\n\n");
    assert!(stream.rest().await.ends_with("data: [DONE]\n\n"));
}

#[tokio::test]
async fn an_event_may_be_split_anywhere_and_framed_in_any_legal_way() {
    let (_app, stream) = open("").await;
    let framed = ": ping\r\n\r\ndata:{\"choices\":\r\ndata: [{\"delta\":{\"content\":\"분류\"}}]}\r\n\r\ndata: [DONE]\r\n\r\n";
    framed.bytes().for_each(|byte| stream.say([byte]));
    let heard = stream.rest().await;
    assert!(
        heard.starts_with("data: {\"choices\":\ndata: [{\"delta\":{\"content\":\"분류\"}}]}\n\n"),
        "{heard}"
    );
}

#[tokio::test]
async fn a_provider_that_dies_after_two_chunks_ends_the_stream_in_an_error() {
    for resets in [false, true] {
        let (_app, mut stream) = open("").await;
        for text in ["one", "two"] {
            stream.say(chunk(text));
            stream.hear().await;
        }
        if resets {
            stream
                .provider
                .unbounded_send(Err(std::io::ErrorKind::ConnectionReset.into()))
                .unwrap();
        }
        stream.provider.close_channel();
        let rest = stream.rest().await;
        assert!(rest.contains("PROVIDER_STREAM_BROKEN") && !rest.contains("[DONE]"), "{rest}");
    }
}

#[tokio::test]
async fn garbage_a_flood_and_silence_each_end_the_stream_with_their_cause() {
    let silent = "providers: { mock: { kind: openai, base-url: MOCK_URL, timeout: 2s } }";
    let small = "limits: { answer-bytes: 300 }";
    let few = "limits: { json-values: 100 }";
    for (settings, said, cause) in [
        ("", "data: <html>\n\n".to_owned(), "an event is not JSON"),
        (small, format!("data: {}", "x".repeat(400)), "limits.answer-bytes"),
        (few, format!("data: {:?}\n\n", [0; 501]), "limits.json-values"),
        (silent, String::new(), "PROVIDER_TIMEOUT"),
    ] {
        let (_app, stream) = open(settings).await;
        stream.say(said);
        assert_mentions(&stream.rest().await, &[cause]);
    }
}

#[tokio::test]
async fn a_caller_that_hangs_up_on_a_stream_closes_the_providers_too() {
    let (_app, mut stream) = open("").await;
    stream.say(chunk("one"));
    stream.hear().await;
    drop(stream.caller);
    eventually("the provider to be let go", async || stream.provider.is_closed().then_some(()))
        .await;
}

#[tokio::test]
async fn a_caller_that_hangs_up_while_waiting_cancels_the_call() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    // The script holds one reference, and the provider's open call another.
    let calls = Arc::new(());
    let held = calls.clone();
    app.provider.answer_with(move |_| {
        let open = held.clone();
        async move {
            let _open = open;
            std::future::pending::<()>().await
        }
    });
    let caller = tokio::spawn(async move { triage.chat(json!({})).await });
    eventually("the call", async || (Arc::strong_count(&calls) == 3).then_some(())).await;
    caller.abort();
    eventually("its end", async || (Arc::strong_count(&calls) == 2).then_some(())).await;
}
