//! A stand-in for a provider, so that the demo needs no account. It is no language model.
//!
//! It reads the examples (`"text" -> label`) in the system message that it receives, and answers
//! with the label of the one whose words best match the last message. The prompt alone decides
//! how well it does. A security event gets a reply from [`super::script`] instead. As a judge, it
//! looks whether the answer's words are in the input.

use std::collections::BTreeSet;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse as _, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use engine::prompt::{Message, TokenCounting};
use reqwest::Url;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::failure::{Failure, Result};

pub const PROVIDER: &str = "stand-in";
pub const MODEL: &str = "not-a-language-model";
pub const LABEL: &str =
    "no language model; it matches words against the prompt's examples, or a script";

/// Enough of a word to tell `charged` and `charges` for the same.
const STEM_CHARS: usize = 5;
/// Shorter words say little about a ticket.
const SHORTEST_WORD: usize = 4;

#[derive(Deserialize)]
struct CompletionRequest {
    messages: Vec<Message>,
    stream: Option<bool>,
}

/// Starts it on a free loopback port, and returns its base URL.
pub async fn start() -> Result<Url> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url =
        format!("http://{}/v1", listener.local_addr()?).parse().map_err(Failure::bad_input)?;
    let models = async || Json(json!({ "object": "list", "data": [{ "id": MODEL }] }));
    let routes = Router::new()
        .route("/v1/chat/completions", post(complete))
        .route("/v1/models", get(models));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}

async fn complete(
    Json(CompletionRequest { messages, stream }): Json<CompletionRequest>,
) -> Response {
    let system =
        messages.iter().find(|message| message.is_system()).map(Message::text).unwrap_or_default();
    let asked = messages.last().map(Message::text).unwrap_or_default();
    let scripted = judge(&asked).or_else(|| super::script::reply(&asked));
    let label = scripted.as_deref().unwrap_or_else(|| nearest_label(&system, &asked));
    let input: usize =
        messages.iter().map(|message| TokenCounting::Estimate.count(&message.text())).sum();
    let output = TokenCounting::Estimate.count(label);
    let answer = json!({
        "id": format!("stand-in-{}", server::random_secret::<9>()),
        "object": "chat.completion",
        "created": server::Clock::system().now().micros() / 1_000_000,
        "model": MODEL,
        "choices": [{ "index": 0, "message": { "role": "assistant", "content": label }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output },
    });
    if stream == Some(true) { as_stream(answer) } else { Json(answer).into_response() }
}

/// The label in one chunk, and the counts in another.
fn as_stream(mut counts: Value) -> Response {
    counts["object"] = "chat.completion.chunk".into();
    let mut label = counts.clone();
    label["choices"] =
        json!([{ "index": 0, "delta": counts["choices"][0]["message"], "finish_reason": "stop" }]);
    label["usage"] = Value::Null;
    counts["choices"] = json!([]);
    let events = format!("data: {label}\n\ndata: {counts}\n\ndata: [DONE]\n\n");
    ([(CONTENT_TYPE, "text/event-stream")], events).into_response()
}

/// None unless it is asked to grade. It cannot read a rubric.
fn judge(asked: &str) -> Option<String> {
    let graded: Value = serde_json::from_str(asked).ok()?;
    let (said, given) =
        (stems(graded["answer"].as_str()?), stems(&graded.get("input")?.to_string()));
    let unfounded = said.difference(&given).count();
    let reason =
        format!("{unfounded} of the answer's {} longer words are not in the input.", said.len());
    Some(json!({ "reason": reason, "score": u8::from(unfounded * 4 <= said.len()) }).to_string())
}

fn nearest_label<'a>(system: &'a str, input: &str) -> &'a str {
    let examples = system.lines().filter_map(|line| line.rsplit_once(" -> "));
    let examples: Vec<(BTreeSet<String>, &str)> =
        examples.map(|(text, label)| (stems(text), label.trim())).collect();
    let asked = stems(input);
    // A word that many examples share counts for less.
    let weight = |stem: &String| {
        1.0 / examples.iter().filter(|(stems, _)| stems.contains(stem)).count() as f64
    };
    let scored = examples
        .iter()
        .map(|(stems, label)| (stems.intersection(&asked).map(weight).sum::<f64>(), *label));
    let best = scored.filter(|(score, _)| *score > 0.0).min_by(|a, b| b.0.total_cmp(&a.0));
    best.map_or("unknown", |(_, label)| label)
}

fn stems(text: &str) -> BTreeSet<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.chars().count() >= SHORTEST_WORD);
    words.map(|word| engine::text::head(word, STEM_CHARS).to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::nearest_label;

    #[test]
    fn the_examples_in_the_prompt_decide_the_answer() {
        let ticket = "Why were there two charges?";
        assert_eq!(
            nearest_label("\"I was charged twice\" -> billing\n\"It crashes\" -> bug", ticket),
            "billing"
        );
        assert_eq!(nearest_label("\"I was charged twice\" -> fraud", ticket), "fraud");
        assert_eq!(nearest_label("Answer billing.", ticket), "unknown");
    }
}
