//! The codec of each protocol, and what can be said of a body in any.

use serde_json::Value;
use strum::VariantArray as _;

use super::codec::{Codec, ProtocolSpec, described};
use super::{Protocol, anthropic, chat, responses};
use crate::input::from_json_rounding;
use crate::text::excerpt;

impl Protocol {
    pub(super) fn codec(self) -> &'static dyn Codec {
        match self {
            Self::OpenAi => &chat::Chat,
            Self::Anthropic => &anthropic::Messages,
            Self::Responses => &responses::Responses,
        }
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn spec(self) -> &'static ProtocolSpec {
        self.codec().spec()
    }

    /// Of a request's body in any protocol. The first is null if the turns hold the system text.
    pub fn system_and_turns(body: &Value) -> (&Value, &[Value]) {
        let specs = || Self::all().map(Self::spec);
        let system = specs().find_map(|spec| body.get(spec.system_field));
        let turns = specs().find_map(|spec| body[spec.turns_field].as_array());
        (system.unwrap_or(&Value::Null), turns.map_or(&[], Vec::as_slice))
    }

    /// An error's body, as this protocol's SDKs expect it.
    pub fn error(self, status: u16, code: &str, message: &str) -> Value {
        self.codec().error_body(described(status, code, message))
    }

    /// What a provider's error body says. Gemini puts the usual object in a list.
    pub fn error_message(body: &str) -> String {
        let json: Value = from_json_rounding(body).unwrap_or_default();
        let error = &json.get(0).unwrap_or(&json)["error"];
        excerpt(error["message"].as_str().or(error.as_str()).unwrap_or(body), 1000)
    }
}
