//! The refund prompt, read from the manual so that the manual stays true.

use domain::InputError;
use engine::bundle::Bundle;
use engine::freeze::{Library, PromptSource};
use serde_json::{Value, json};

use super::sealed::Sealed;
use crate::support::*;

const MANUAL: &str = include_str!("../../../../docs/dictionaries.md");
pub const ANSWER: &str = r#"{"action": "REFUND", "reasons": [{"code": "IN_TIME", "fact": "O3"}]}"#;

/// The code block that follows `caption`.
fn block(caption: &str) -> &'static str {
    let rest = MANUAL.split_once(&format!("{caption}:\n\n```")).unwrap().1;
    rest.split_once('\n').unwrap().1.split_once("```\n").unwrap().0
}

/// The prompt with `from` replaced in whichever of its files holds it.
pub fn refund_draft(from: &str, to: &str) -> PromptSource {
    assert_says(MANUAL, from);
    let file = |name: &str| block(&format!("`prompts/{name}`")).replacen(from, to, 1);
    let mut draft = draft(&file("refund.md"));
    let named = ["refund/dictionary.yaml", "refund/reasons.yaml", "refund/rules.yaml"];
    draft.attachments.extend(named.map(|name| (parse(name), file(name))));
    draft
}

pub fn refund_with(from: &str, to: &str) -> Result<Bundle, InputError> {
    refund_draft(from, to).freeze(&Library::default(), &note("v1"))
}

pub fn refund() -> Bundle {
    refund_with("", "").unwrap()
}

pub fn order() -> Value {
    serde_json::from_str(block("`order.json`")).unwrap()
}

pub fn sound(bundle: &Bundle, variables: Value) -> Sealed<'_> {
    Sealed::of(bundle, json!({ "variables": variables }), ANSWER).unwrap()
}

#[test]
fn the_tutorial_draws_what_it_says_and_passes_inspection() {
    let bundle = refund();
    let sealed = sound(&bundle, order());
    assert_eq!(sealed.user_text(), block("The user message"));
    assert_eq!(sealed.inspect().verdict.to_string(), "PASS");
}
