//! Tool calls' arguments as a provider wrote them, for numbers that parsing would round.

use serde::Deserialize;
use serde_json::value::RawValue;

/// The parts of either protocol's answer that lead to the arguments.
#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenAnswer<'a> {
    #[serde(borrow)]
    content: Vec<WrittenBlock<'a>>,
    #[serde(borrow)]
    choices: Vec<WrittenChoice<'a>>,
}

#[derive(Deserialize)]
struct WrittenBlock<'a> {
    r#type: &'a str,
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct WrittenChoice<'a> {
    #[serde(borrow)]
    message: WrittenMessage<'a>,
}

#[derive(Deserialize)]
struct WrittenMessage<'a> {
    #[serde(borrow)]
    tool_calls: Option<Vec<WrittenCall<'a>>>,
}

#[derive(Deserialize)]
struct WrittenCall<'a> {
    #[serde(borrow)]
    function: WrittenFunction<'a>,
}

#[derive(Deserialize)]
struct WrittenFunction<'a> {
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

/// One for each call, in order. None where they are no object: in a string, digits are safe.
pub(super) fn arguments(body: &str) -> impl Iterator<Item = Option<&str>> {
    let WrittenAnswer { content, choices } = serde_json::from_str(body).unwrap_or_default();
    let blocks = content.into_iter().filter(|block| block.r#type == "tool_use");
    let calls = choices.into_iter().take(1).filter_map(|choice| choice.message.tool_calls);
    let all =
        blocks.map(|block| block.input).chain(calls.flatten().map(|it| it.function.arguments));
    all.map(|raw| raw.map(RawValue::get).filter(|text| text.starts_with('{')))
}
