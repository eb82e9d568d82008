//! What a caller of the Responses API may say that no other can: its state, and a saved prompt.

use serde_json::{Value, json};

use crate::protocol::MODEL_PREFIX;
use crate::protocol::json::{given, is_given, listed, object, take, text_of};
use crate::{InputError, Object};

fn stateful(what: &str) -> InputError {
    InputError::new(format!(
        "{what}: promptgate keeps no responses; set `store: false`, and send the whole \
         conversation as `input`"
    ))
}

pub(super) fn admit(body: &mut Object) -> Result<Option<String>, InputError> {
    for name in ["previous_response_id", "conversation", "background"] {
        if Some(take(body, name)).is_some_and(|value| is_given(&value) && value != false) {
            return Err(stateful(name));
        }
    }
    if let Some(input) = body.get_mut("input") {
        let is_reference = |item: &Value| match item["type"].as_str() {
            None => item.get("id").is_some() && item.get("role").is_none(),
            kind => kind == Some("item_reference"),
        };
        match input {
            Value::String(text) if text.is_empty() => *input = Value::Null,
            Value::String(_) => {
                *input = vec![object([("role", "user".into()), ("content", input.take())])].into();
            }
            _ if listed(input).any(is_reference) => return Err(stateful("item_reference")),
            _ => {}
        }
    }
    Some(take(body, "prompt")).filter(is_given).map(|it| saved_prompt(given(it), body)).transpose()
}

/// Returns its key, and moves its variables to where ours are.
fn saved_prompt(mut prompt: Object, body: &mut Object) -> Result<String, InputError> {
    let id = take(&mut prompt, "id");
    let id = id.as_str().ok_or_else(|| InputError::new("prompt.id: expected the prompt's key"))?;
    if prompt.contains_key("version") {
        return Err(InputError::new("prompt.version: releases choose the version; leave it out"));
    }
    let Value::Object(variables) = prompt.shift_remove("variables").unwrap_or(json!({})) else {
        return Err(InputError::new("prompt.variables: expected an object"));
    };
    for (name, mut value) in variables {
        match text_of(&value["type"]) {
            "input_text" => value = value["text"].take(),
            "input_image" | "input_file" => {
                let why = "a template takes text; send images and files in `input`";
                return Err(InputError::new(format!("prompt.variables: {why}")));
            }
            _ => {}
        }
        let ours = body.entry("promptgate").or_insert(json!({})).as_object_mut();
        let ours = ours.and_then(|it| it.entry("variables").or_insert(json!({})).as_object_mut());
        let ours =
            ours.ok_or_else(|| InputError::new("promptgate.variables: expected an object"))?;
        if ours.insert(name, value).is_some() {
            return Err(InputError::new("prompt.variables: one is also in `promptgate.variables`"));
        }
    }
    Ok(id.strip_prefix(MODEL_PREFIX).unwrap_or(id).to_owned())
}
