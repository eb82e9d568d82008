//! One prompt: its drafts and versions, its suite, and how to call it.

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::response::Response;
use domain::release::State;
use domain::{Object, PromptKey};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::http::Query;

use super::snippets::Snippets;
use super::suite::SuiteCard;
use super::usage::VersionUsage;
use crate::authoring::Drafts;
use crate::components::{Card, Heading, Notice};
use crate::links::{self, href, with_query};
use crate::page::Page;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    pub prompt_key: PromptKey,
}

pub async fn show(page: Page, headers: HeaderMap, asked: Result<Query<Named>>) -> Response {
    page.attempt(async { show_with(&page, &headers, asked?.0.prompt_key, None, None).await }).await
}

/// `policy` is what was typed for it.
pub async fn show_with(
    page: &Page,
    headers: &HeaderMap,
    key: PromptKey,
    notice: Option<Notice>,
    policy: Option<String>,
) -> Result<Response> {
    let services = &page.services;
    let versions = services.usage_of(&key).await?;
    let (drafts, suite) = (services.drafts(Some(&key)).await?, services.suite(&key).await?);

    let mut variables: Object =
        suite.cases.iter().flatten().next().map(|it| it.variables.clone()).unwrap_or_default();
    let live = versions.iter().find(|row| row.state == State::Active).or(versions.first());
    if let Some(row) = live {
        let registered = services.bundle(&key, &row.prompt_version).await?;
        for variable in
            registered.bundle().iter().flat_map(|it| it.variables()).filter(|it| it.required)
        {
            variables.entry(variable.name).or_insert("…".into());
        }
    }
    let (url, may_act) = (address(page, headers), page.may_act());
    Ok(page.render(key.clone().as_str(), move || {
        let (title, history) = (key.to_string(), href(&links::history(&key)));
        let board = href(&with_query("/releases", [("q", &key)]));
        let versions =
            versions.into_iter().map(|row| view! { <VersionUsage row may_act /> }).collect_view();
        view! {
            <Heading title>
                <a class="button" href=board>"On the board"</a>
                <a class="button" href=history>"Its history"</a>
            </Heading>
            {notice.map(Notice::view)}
            <Drafts drafts />
            <div class="halves">
                <SuiteCard suite policy may_act />
                <Snippets url key variables />
            </div>
            <Card title="Versions">{versions}</Card>
        }
    }))
}

/// Where the settings say that the server is, or else where this browser found it.
fn address(page: &Page, headers: &HeaderMap) -> String {
    let settings = &page.services.settings;
    let is_plain =
        |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
    match headers.get(HOST).and_then(|host| host.to_str().ok()).filter(is_plain) {
        Some(host) if settings.public_url.is_none() => {
            format!("http://{host}{}", settings.base_path.as_str())
        }
        _ => settings.console_url(settings.listen),
    }
}
