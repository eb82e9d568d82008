//! The tool calls that a case expects. Ids, and the order of calls and of keys, do not count.

use engine::protocol::{Completion, ToolCall};
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Object;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExpectedCall {
    pub name: String,
    /// All of them. Left out, any will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub arguments: Option<Object>,
}

impl ExpectedCall {
    /// None for an answer that calls no tool.
    pub(super) fn all_of(answer: &str) -> Option<Vec<Self>> {
        let like = |call: ToolCall| Self { arguments: call.input(), name: call.name };
        let calls: Vec<Self> = Completion::split(answer).1.into_iter().map(like).collect();
        (!calls.is_empty()).then_some(calls)
    }

    fn shown(&self) -> String {
        let arguments = self.arguments.as_ref().map(|it| excerpt(&json!(it).to_string(), 80));
        format!("{}({})", excerpt(&self.name, 80), arguments.unwrap_or_default())
    }
}

pub(super) fn check_calls(
    expected: &[ExpectedCall],
    answer: &str,
    same: impl Fn(&Value, &Value) -> bool,
) -> Result<(), String> {
    let mut made = ExpectedCall::all_of(answer).unwrap_or_default();
    // Those that take any arguments choose last, so that they take no other's call.
    let (exact, loose): (Vec<_>, Vec<_>) = expected.iter().partition(|it| it.arguments.is_some());
    for wanted in exact.into_iter().chain(loose) {
        let fits = |call: &ExpectedCall| {
            call.name == wanted.name
                && wanted.arguments.iter().all(|it| same(&json!(call.arguments), &json!(it)))
        };
        let found = made.iter().position(fits);
        made.remove(found.ok_or_else(|| format!("expected the call {}", wanted.shown()))?);
    }
    made.first().map_or(Ok(()), |extra| Err(format!("expected no call {}", extra.shown())))
}
