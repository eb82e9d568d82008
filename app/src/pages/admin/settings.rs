//! The settings that this node runs with.

use axum::response::Response;
use leptos::prelude::*;
use serde_json::Value;
use server::Result;
use server::platform::settings::Setting;

use super::frame::AdminHeading;
use crate::components::{Card, Notice, Table, Tone};
use crate::page::Page;

pub const PATH: &str = "/admin/settings";

pub async fn show(page: Page) -> Result<Response> {
    let (defaults, own): (Vec<_>, Vec<_>) =
        page.node.settings.effective()?.into_iter().partition(|it| it.is_default);
    let warnings =
        page.node.settings.warnings(&page.node.snapshots.keys_for(page.viewer()?).await?);
    Ok(page.render(t!("settings"), move || {
        let warning = |text: String| Notice::new(Tone::Warning, text).view();
        let warnings = warnings.into_iter().map(warning).collect_view();
        view! {
            <AdminHeading under=PATH title=t!("settings") lead=t!("what-this-node-runs-with") />
            {warnings}
            <Group title=t!("particular-to-this-node") settings=own />
            <Group title=t!("at-their-defaults") settings=defaults />
        }
    }))
}

#[component]
fn Group(title: &'static str, settings: Vec<Setting>) -> impl IntoView {
    let row = |Setting { key, value, .. }| {
        let value = match text(&value) {
            text if text.is_empty() => {
                view! { <span class="muted">{t!("not-set")}</span> }.into_any()
            }
            text => view! { <code>{text}</code> }.into_any(),
        };
        view! { <tr><th scope="row"><code>{key}</code></th> <td>{value}</td></tr> }
    };
    let rows = settings.into_iter().map(row).collect_view();
    view! { <Card title><div class="settings"><Table columns=[t!("key"), t!("value")]>{rows}</Table></div></Card> }
}

fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Object(fields) if fields.is_empty() => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
