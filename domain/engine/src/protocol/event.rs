use serde_json::Value;

/// The data of the event that ends a chat completion's stream.
pub(super) const DONE: &str = "[DONE]";

/// One server-sent event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StreamEvent {
    pub name: Option<String>,
    pub data: String,
}

impl From<Value> for StreamEvent {
    /// An event is named after its `type`. A chat completion's chunks have neither.
    fn from(data: Value) -> Self {
        Self { name: data["type"].as_str().map(str::to_owned), data: data.to_string() }
    }
}

pub(super) fn done() -> StreamEvent {
    StreamEvent { name: None, data: DONE.to_owned() }
}
