//! What the tests of every feature share, on top of `server::testing`.

mod assertions;
mod fixtures;
mod log;
mod prompt;
mod stream;

use std::sync::Arc;

use serde_json::Value;
use server::testing::{Reply, TestDatabase};
use server::{Clock, Node, Settings};
use tokio::net::TcpListener;

pub use assertions::*;
pub use fixtures::*;
pub use log::Log;
pub use prompt::{Prompt, RELEASES};
pub use stream::{OpenStream, chunk};

/// Asserts an RFC 9457 problem whose detail has each of `parts`.
#[track_caller]
pub fn assert_problem(reply: Reply, status: u16, code: &str, parts: &[&str]) {
    assert_eq!((reply.status, reply.json["code"].as_str()), (status, Some(code)), "{}", reply.text);
    assert_eq!(reply.header("content-type"), Some("application/problem+json"));
    assert_eq!(reply.json["status"], status);
    assert_mentions(text(&reply.json["detail"]), parts);
}

/// The codes of a blocked transition's blockers.
#[track_caller]
pub fn blockers(reply: Reply) -> Vec<String> {
    let receipt = reply.json_of(422);
    assert_eq!(receipt["applied"], false);
    let code = |blocker| text(blocker).split_once(' ').unwrap().0.to_owned();
    items(&receipt["blockers"]).iter().map(code).collect()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().ok_or(value).unwrap()
}

#[track_caller]
pub fn items(value: &Value) -> &[Value] {
    value.as_array().ok_or(value).unwrap()
}

/// One text field of every item of a list.
#[track_caller]
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| text(&item[field])).collect()
}

/// An object with the fields of both.
pub fn merged(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// Settings whose provider hangs up on every call. Its port stays bound, so nothing else gets it.
pub async fn dead_provider() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    format!("providers: {{ mock: {{ kind: openai, base-url: 'http://{address}/v1' }} }}")
}

/// Starts a node with no HTTP and no user. The key file is in the database's folder.
pub async fn start_on(database: &TestDatabase, key_file: &str) -> server::Result<Arc<Node>> {
    let mut settings = Settings::default();
    settings.database.clone_from(&database.url);
    settings.logs.folder = database.folder.path().into();
    settings.key_file = database.folder.path().join(key_file);
    Node::start(settings, Clock::new(|| domain::Timestamp::from_micros(0))).await
}
