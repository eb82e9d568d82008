//! One prompt: its drafts and versions, its suite, and how to call it.

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::response::Response;
use domain::{Object, PromptKey};
use engine::registry::State;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::Query;

use crate::cards::drafts::Drafts;
use crate::cards::prompt::{Snippets, SuiteCard, VersionUsage};
use crate::components::{Card, FormOutcome, Heading};
use crate::links::{self, href, with_query};
use crate::page::Page;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PromptQuery {
    pub prompt_key: PromptKey,
}

pub async fn show(
    page: Page,
    headers: HeaderMap,
    Query(asked): Query<PromptQuery>,
) -> Result<Response> {
    show_with(&page, &headers, asked.prompt_key, None).await
}

/// `policy` is what was typed for it.
pub async fn show_with(
    page: &Page,
    headers: &HeaderMap,
    key: PromptKey,
    policy: Option<String>,
) -> Result<Response> {
    let node = &page.node;
    let page = &page.at_revision(node.prompts.revision_of(&key).await?);
    let versions = node.usage.usage_of(page.viewer()?, &key).await?;
    let (drafts, suite) = (
        node.authoring.drafts(page.viewer()?, Some(&key)).await?,
        node.prompts.suite(page.viewer()?, &key).await?,
    );

    let mut variables: Object =
        suite.cases.iter().flatten().next().map(|it| it.variables.clone()).unwrap_or_default();
    let live = versions.iter().find(|row| row.state == State::Active).or(versions.first());
    if let Some(row) = live {
        let registered = node.prompts.bundle(&key, &row.prompt_version).await?;
        for variable in
            registered.bundle().iter().flat_map(|it| it.variables()).filter(|it| it.required)
        {
            variables.entry(variable.name).or_insert("…".into());
        }
    }
    let url = server_address(page, headers);
    Ok(page.render(key.clone().as_str(), move || {
        let (title, history) = (key.to_string(), href(&links::history(&key)));
        let quality = href(&links::quality(&key, &Default::default()));
        let board = href(&with_query("/releases", [("q", &key)]));
        let versions =
            versions.into_iter().map(|row| view! { <VersionUsage row /> }).collect_view();
        view! {
            <Heading title>
                <a class="button" href=quality>"Quality"</a>
                <a class="button" href=board>"On the board"</a>
                <a class="button" href=history>"Its history"</a>
            </Heading>
            <FormOutcome />
            <Drafts drafts />
            <div class="halves">
                <SuiteCard suite policy />
                <Snippets url key variables />
            </div>
            <Card title="Versions">{versions}</Card>
        }
    }))
}

/// Where the settings say that the server is, or else where this browser found it.
fn server_address(page: &Page, headers: &HeaderMap) -> String {
    let settings = &page.node.settings;
    let is_plain =
        |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
    match headers.get(HOST).and_then(|host| host.to_str().ok()).filter(is_plain) {
        Some(host) if settings.public_url.is_none() => {
            format!("http://{host}{}", settings.base_path.as_str())
        }
        _ => settings.console_url(settings.listen),
    }
}
