//! The parts of JSON Schema to which each protocol's providers can bind a model.

use serde_json::{Map, Value, json};

use crate::Object;

const ANTHROPIC_FORMATS: [&str; 10] =
    ["date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid"];
const STRICT_DEPTH: usize = 10;
const STRICT_CHOICES: usize = 1000;

/// A copy that Anthropic takes. What it would refuse is told to the model in a description.
pub(crate) fn for_anthropic(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let (mut kept, mut told) = (Object::new(), Object::new());
    for (name, value) in keywords {
        let each = |list: &Vec<Value>| list.iter().map(for_anthropic).collect();
        let reduced = match (name.as_str(), value) {
            ("$schema" | "$id" | "$comment", _) => continue,
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.iter().map(|(name, it)| (name.clone(), for_anthropic(it))).collect()
            }
            ("anyOf" | "allOf", Value::Array(list)) => each(list),
            ("oneOf", Value::Array(list)) if !keywords.contains_key("anyOf") => {
                kept.insert("anyOf".into(), each(list));
                continue;
            }
            ("items" | "additionalProperties", Value::Object(_)) => for_anthropic(value),
            ("minItems", _) if value == 0 || value == 1 => value.clone(),
            ("format", Value::String(it)) if ANTHROPIC_FORMATS.contains(&it.as_str()) => {
                value.clone()
            }
            (
                "type"
                | "enum"
                | "const"
                | "required"
                | "$ref"
                | "title"
                | "description"
                | "additionalProperties",
                _,
            ) => value.clone(),
            _ => {
                told.insert(name.clone(), value.clone());
                continue;
            }
        };
        kept.insert(name.clone(), reduced);
    }
    // Closing an object that names no property would leave the model nothing to write but `{}`.
    if names_properties(schema) {
        kept.insert("additionalProperties".into(), false.into());
    }
    if schema["enum"].as_array().is_some_and(|choices| choices.iter().all(Value::is_string)) {
        kept.entry("type").or_insert("string".into());
    }
    if !told.is_empty() {
        let own = schema["description"].as_str().map(|own| format!("{own}\n\n"));
        kept.insert(
            "description".into(),
            (own.unwrap_or_default() + &json!(told).to_string()).into(),
        );
    }
    kept.into()
}

/// Where the schema has an object with keys of the model's choice, which Anthropic refuses.
pub(crate) fn free_object(schema: &Value) -> Option<String> {
    if is_of_type(schema, "object") && !names_properties(schema) {
        return (schema["additionalProperties"] != false).then(String::new);
    }
    parts(schema).find_map(|(step, part)| Some(step + &free_object(part)?))
}

/// Asks OpenAI to bind the model to a `response_format`'s schema, if it can.
pub(crate) fn bind(format: &mut Value) {
    if strict_obstacle(&format["json_schema"]["schema"]).is_none() {
        format["json_schema"]["strict"] = true.into();
    }
}

/// The first thing for which OpenAI might refuse the schema as a strict one.
pub(crate) fn strict_obstacle(schema: &Value) -> Option<String> {
    if schema["type"] != "object" || schema.get("anyOf").is_some() {
        return Some("it is not of `type: object`".to_owned());
    }
    let (place, what) = obstacle(schema, 0)?;
    Some(if place.is_empty() { format!("it {what}") } else { format!("`{place}` {what}") })
}

fn obstacle(schema: &Value, depth: usize) -> Option<(String, String)> {
    let has = |name: &str| schema.get(name).is_some();
    let keywords = || schema.as_object().into_iter().flatten();
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let properties = || schema["properties"].as_object().into_iter().flat_map(Map::keys);
    let is_object = is_of_type(schema, "object");
    let what = if let Some((name, _)) = keywords().find(|(name, it)| !is_strict(name, it)) {
        format!("has `{name}`")
    } else if has("$ref") && keywords().count() > 1 {
        "has keywords beside `$ref`".to_owned()
    } else if !["type", "anyOf", "$ref"].into_iter().any(has) {
        "has no `type`".to_owned()
    } else if is_of_type(schema, "array") && !has("items") {
        "has no `items`".to_owned()
    } else if is_object && schema["additionalProperties"] != false {
        "lacks `additionalProperties: false`".to_owned()
    } else if let Some(name) = properties().find(|name| !required.iter().any(|it| it == *name)) {
        format!("does not require `{name}`")
    } else if is_object && (!has("properties") || required.len() != properties().count()) {
        "does not list its `properties`".to_owned()
    } else if depth >= STRICT_DEPTH {
        "is nested too deeply".to_owned()
    } else {
        return parts(schema).find_map(|(step, part)| {
            obstacle(part, depth + 1).map(|(place, what)| (step + &place, what))
        });
    };
    Some((String::new(), what))
}

fn is_strict(keyword: &str, value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    match keyword {
        "type"
        | "properties"
        | "required"
        | "additionalProperties"
        | "anyOf"
        | "$defs"
        | "definitions"
        | "$schema"
        | "title"
        | "description"
        | "minimum"
        | "maximum"
        | "exclusiveMinimum"
        | "exclusiveMaximum"
        | "multipleOf"
        | "minItems"
        | "maxItems"
        | "minLength"
        | "maxLength" => true,
        "items" => value.is_object(),
        "$ref" => text == "#" || text.starts_with("#/$defs/") || text.starts_with("#/definitions/"),
        "const" => is_plain(value),
        "enum" => {
            value.as_array().is_some_and(|it| it.len() <= STRICT_CHOICES && it.iter().all(is_plain))
        }
        "pattern" => !text.contains("(?"),
        "format" => text != "uri" && ANTHROPIC_FORMATS.contains(&text),
        _ => false,
    }
}

/// A strict schema's literals cannot be collections, nor hold a quotation mark or a line break.
fn is_plain(literal: &Value) -> bool {
    let is_awkward = literal.as_str().is_some_and(|text| text.contains(['"', '\n']));
    !is_awkward && !literal.is_array() && !literal.is_object()
}

/// The schemas directly within one, each with its step in a JSON pointer.
fn parts(schema: &Value) -> impl Iterator<Item = (String, &Value)> {
    let named = ["properties", "$defs", "definitions"].into_iter().flat_map(|keyword| {
        let entries = schema[keyword].as_object().into_iter().flatten();
        entries.map(move |(name, part)| (format!("/{keyword}/{name}"), part))
    });
    let listed = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|keyword| {
        let entries = schema[keyword].as_array().into_iter().flatten().enumerate();
        entries.map(move |(index, part)| (format!("/{keyword}/{index}"), part))
    });
    named.chain(listed).chain(schema.get("items").map(|part| ("/items".to_owned(), part)))
}

fn is_of_type(schema: &Value, kind: &str) -> bool {
    let kinds = &schema["type"];
    kinds == kind || kinds.as_array().is_some_and(|kinds| kinds.iter().any(|it| it == kind))
}

fn names_properties(schema: &Value) -> bool {
    schema["properties"].as_object().is_some_and(|properties| !properties.is_empty())
}
