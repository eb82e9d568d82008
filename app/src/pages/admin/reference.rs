//! The API's reference, drawn from the OpenAPI document.

use std::collections::BTreeMap;

use axum::response::Response;
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::Value;
use server::platform::http::Query;
use server::{Error, Result};

use super::frame::AdminHeading;
use super::schema::{fields, shape};
use crate::components::{Badge, Card, Prose, Tone};
use crate::links::href;
use crate::page::Page;

pub const PATH: &str = "/reference";

#[derive(Deserialize)]
pub struct SchemaQuery {
    schema: Option<String>,
}

pub async fn show(page: Page, Query(asked): Query<SchemaQuery>) -> Result<Response> {
    let document = page.node.api.get();

    let Some(name) = asked.schema else { return Ok(page.render("API", || index(document))) };
    let schema = document["components"]["schemas"].get(&name);
    let schema =
        schema.ok_or_else(|| Error::not_found("UNKNOWN_SCHEMA", t!("there-is-no-such-type")))?;
    Ok(page.render(&name, || {
        let (about, fields) = (text(&schema["description"]), fields(schema));
        view! {
            <AdminHeading under=PATH title=name.clone() lead=t!("a-type-of-the-api") />
            <Card title=t!("shape")><p><Prose text=about /></p> {fields}</Card>
        }
    }))
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn index(document: &Value) -> AnyView {
    let group = |tag: &Value| {
        let all = entries(&document["paths"]).flat_map(|(path, methods)| {
            entries(methods).map(move |(method, it)| (method, path, it))
        });
        let own = all.filter(|(.., it)| it["tags"][0] == tag["name"]);
        let operations = own.map(|(method, path, it)| operation(method, path, it)).collect_view();
        let title = text(&tag["name"]);
        view! { <Card title>{operations}</Card> }
    };
    let groups = items(&document["tags"]).map(group).collect_view();
    let about = text(&document["info"]["description"]);
    view! {
        <AdminHeading under=PATH title="API" lead=t!("every-route-of-this-release") />
        <p><Prose text=about /> " " <a href=href("/api/v1/openapi.json")>{t!("the-openapi-document")}</a> {t!("has-the-same-for-programs")}</p>
        {groups}
    }
    .into_any()
}

fn operation(method: &str, path: &str, operation: &Value) -> AnyView {
    let row = |name: String, content: AnyView| view! { <dt>{name}</dt> <dd>{content}</dd> };
    let parameters = items(&operation["parameters"]).map(|it| {
        let optional = if it["required"] == true { "" } else { t!("optional") };
        let place = t!("in-the-text-optional", text = text(&it["in"]), optional);
        let about = text(&it["schema"]["description"]);
        row(
            text(&it["name"]),
            view! { {shape(&it["schema"])} {place} <Prose text=about /> }.into_any(),
        )
    });
    let body = entries(&operation["requestBody"]["content"]).map(|(_, body)| {
        let schema = &body["schema"];
        row(
            t!("body").to_owned(),
            if schema["$ref"].is_null() { fields(schema) } else { shape(schema) },
        )
    });
    let answers = BTreeMap::from_iter(entries(&operation["responses"])).into_iter().map(
        |(status, answer)| {
            let kinds = entries(&answer["content"]).map(|(kind, body)| {
                let shape = if kind.ends_with("json") {
                    shape(&body["schema"])
                } else {
                    kind.clone().into_any()
                };
                view! { " · " {shape} }
            });
            let status = if status == "default" { t!("otherwise") } else { status };
            row(
                status.to_owned(),
                view! { {text(&answer["description"])} {kinds.collect_view()} }.into_any(),
            )
        },
    );
    let rows = parameters.chain(body).chain(answers).collect_view();
    let (tone, method) =
        (if method == "get" { Tone::Info } else { Tone::Warning }, method.to_uppercase());
    view! {
        <details class="operation" id=text(&operation["operationId"])>
            <summary><Badge tone text=method /> " " <code>{path.to_owned()}</code> " " <span class="muted">{text(&operation["summary"])}</span></summary>
            <p>{text(&operation["description"])}</p>
            <dl class="facts">{rows}</dl>
        </details>
    }
    .into_any()
}
