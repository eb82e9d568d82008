//! A JSON Schema as people read it.

use leptos::prelude::*;
use serde_json::Value;

use super::reference::{PATH, entries, items, text};
use crate::components::{Prose, Table};
use crate::links::{href, with_query};

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    items(&schema["oneOf"]).chain(items(&schema["anyOf"]))
}

/// In a few words, with a link for each named type.
pub fn shape(schema: &Value) -> AnyView {
    let either = |all: Vec<AnyView>| {
        let parted =
            all.into_iter().enumerate().map(|(n, it)| view! { {(n > 0).then_some(t!("or"))} {it} });
        parted.collect_view().into_any()
    };
    let literal = |value: &Value| view! { <code>{value.to_string()}</code> }.into_any();
    let of_kind = |kind: &Value| match kind.as_str().unwrap_or_default() {
        "array" => view! { {t!("list-of")} {shape(&schema["items"])} }.into_any(),
        "object" if schema["additionalProperties"].is_object() => {
            view! { {t!("map-of")} {shape(&schema["additionalProperties"])} }.into_any()
        }
        "object" if schema["properties"].is_object() => {
            let field = |(n, (name, it)): (usize, (&String, &Value))| {
                view! { {format!("{}{name}: ", if n > 0 { ", " } else { "" })} {shape(it)} }
            };
            let fields = entries(&schema["properties"]).enumerate().map(field).collect_view();
            view! { "{ " {fields} " }" }.into_any()
        }
        kind => kind.to_owned().into_any(),
    };
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        return view! { <a href=href(&with_query(PATH, [("schema", name)]))>{name.to_owned()}</a> }
            .into_any();
    }
    match (&schema["type"], schema.get("const"), &schema["enum"]) {
        (_, Some(only), _) => literal(only),
        (_, _, Value::Array(values)) => either(values.iter().map(literal).collect()),
        (Value::Array(kinds), ..) => either(kinds.iter().map(of_kind).collect()),
        (kind @ Value::String(_), ..) => of_kind(kind),
        _ if choices(schema).next().is_some() => either(choices(schema).map(shape).collect()),
        _ => t!("any-json").into_any(),
    }
}

/// An object's fields as a table, and then any alternatives.
pub fn fields(schema: &Value) -> AnyView {
    let row = |(name, field): (&String, &Value)| {
        let optional = !items(&schema["required"]).any(|required| required == name);
        let about = text(&field["description"]);
        view! {
            <tr>
                <th scope="row"><code>{name.clone()}</code> {optional.then(|| view! { " " <small class="muted">{t!("optional-inline")}</small> })}</th>
                <td data-label=t!("type")><span>{shape(field)}</span></td>
                <td><span><Prose text=about /></span></td>
            </tr>
        }
    };
    let choice = |choice: &Value| {
        let about = text(&choice["description"]);
        view! { <li>{fields(choice)} <p class="muted"><Prose text=about /></p></li> }
    };
    let choices: Vec<_> = choices(schema).map(choice).collect();
    let rows: Vec<_> = entries(&schema["properties"]).map(row).collect();
    if rows.is_empty() && choices.is_empty() {
        return view! { <p>{shape(schema)}</p> }.into_any();
    }
    let lead = if rows.is_empty() { t!("one-of") } else { t!("and-one-of") };
    let base = schema["$ref"]
        .is_string()
        .then(|| view! { <p>{t!("the-fields-of")} {shape(schema)} {t!("and")}</p> });
    view! {
        {base}
        {(!rows.is_empty()).then(|| view! { <Table columns=[t!("field"), t!("type"), t!("meaning")] cards=true>{rows}</Table> })}
        {(!choices.is_empty()).then(|| view! { <p>{lead}</p> <ul>{choices}</ul> })}
    }
    .into_any()
}
