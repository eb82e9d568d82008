//! What each kind of provider gets of a prompt's schema.

use domain::{Limits, Object};
use engine::freeze::Library;
use engine::prepare::{PromptInput, prepare};
use engine::protocol::Protocol::{Anthropic, OpenAi};
use engine::protocol::{Protocol, Upstream};
use serde_json::{Value, json};

use crate::support::*;

fn prompt(schema: &Value) -> String {
    format!("---\nmodel: p/m\noutput-schema: {schema}\n---\n=== SYSTEM ===\nS\n=== USER ===\nU")
}

fn sent(schema: &Value, to: Protocol) -> Value {
    let (bundle, input) = (freeze(&prompt(schema)), PromptInput::default());
    let prepared = prepare(&bundle, &input, &Limits::default()).unwrap();
    json!(Upstream::new(&bundle, &prepared, Object::new(), OpenAi, to).unwrap())
}

fn warnings(prompt: &str, protocol: Protocol) -> String {
    let library = Library { providers: [("p".to_owned(), protocol)].into(), ..Library::default() };
    draft(prompt).warnings(&library).iter().map(|it| it.message.as_str()).collect()
}

fn closed(field: Value) -> Value {
    json!({ "type": "object", "properties": { "a": field }, "required": ["a"], "additionalProperties": false })
}

#[test]
fn anthropic_gets_closed_objects_and_bounds_in_words() {
    let schema = json!({
        "type": "object",
        "properties": {
            "minimum": { "type": "number", "minimum": 0, "description": "Risk." },
            "list": { "type": "array", "minItems": 1, "maxItems": 5, "items": { "$ref": "#/$defs/row" } },
            "either": { "oneOf": [{ "enum": ["a"] }, { "type": "string", "format": "regex" }] },
        },
        "$defs": { "row": { "type": "object", "properties": { "a": { "const": 1 } } } },
    });
    let reduced = json!({
        "type": "object",
        "properties": {
            "minimum": { "type": "number", "description": "Risk.\n\n{\"minimum\":0}" },
            "list": { "type": "array", "minItems": 1, "items": { "$ref": "#/$defs/row" }, "description": "{\"maxItems\":5}" },
            "either": { "anyOf": [{ "enum": ["a"], "type": "string" }, { "type": "string", "description": "{\"format\":\"regex\"}" }] },
        },
        "$defs": { "row": { "type": "object", "properties": { "a": { "const": 1 } }, "additionalProperties": false } },
        "additionalProperties": false,
    });
    assert_eq!(sent(&schema, Anthropic)["output_config"]["format"]["schema"], reduced);
    let bundle = freeze(&prompt(&schema));
    assert_says(bundle.schema().unwrap().violation(&json!({ "minimum": -1 })).unwrap(), "/minimum");
}

#[test]
fn openai_is_bound_to_a_schema_that_fits_and_check_says_why_another_does_not() {
    let fitting = closed(json!({ "type": ["number", "null"], "minimum": 0 }));
    let expected = json!({ "name": "answer", "schema": fitting, "strict": true });
    assert_eq!(sent(&fitting, OpenAi)["response_format"]["json_schema"], expected);
    let rendered = preview(&freeze(&prompt(&fitting)), json!({})).unwrap();
    assert_eq!(rendered.parameters["response_format"]["json_schema"], expected);
    assert_eq!(warnings(&prompt(&fitting), OpenAi), "");

    let text = || closed(json!({ "type": "string" }));
    for (schema, why) in [
        (json!({ "type": "string" }), "it is not of `type: object`"),
        (merged(text(), json!({ "required": [] })), "it does not require `a`"),
        (closed(merged(text(), json!({ "additionalProperties": true }))), "`/properties/a` lacks"),
        (closed(json!({ "oneOf": [text()] })), "has `oneOf`"),
        (closed(json!({ "type": "array" })), "has no `items`"),
        (closed(json!({ "enum": [1] })), "has no `type`"),
    ] {
        let expected = json!({ "name": "answer", "schema": schema });
        assert_eq!(sent(&schema, OpenAi)["response_format"]["json_schema"], expected);
        assert_says(warnings(&prompt(&schema), OpenAi), why);
    }
}

#[test]
fn check_warns_of_what_anthropic_refuses() {
    let map = prompt(&closed(json!({ "type": "object" })));
    assert_says(warnings(&map, Anthropic), "output-schema/properties/a");
    let silent = "---\nmodel: p/m\n---\nSum up {{ ticket }}.";
    assert_says(warnings(silent, Anthropic), "add a USER section");
    assert_eq!(warnings(silent, OpenAi), "");
}
