use axum::response::Response;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;

use super::PromptQuery;
use crate::cards::prompt::{PromptTab, PromptTabs, VersionUsage};
use crate::components::Card;
use crate::links::{href, with_query};
use crate::page::Page;

pub async fn show(
    page: Page,
    Query(PromptQuery { prompt_key: key }): Query<PromptQuery>,
) -> Result<Response> {
    let versions = page.node.usage.usage_of(page.viewer()?, &key).await?;
    Ok(page.live().render(&t!("versions-of-key", key), move || {
        let board = view! { <a href=href(&with_query("/releases", [("q", &key)]))>{t!("on-the-board")}</a> };
        let versions = versions.into_iter().map(|row| view! { <VersionUsage row /> }).collect_view();
        view! {
            <PromptTabs key current=PromptTab::Versions />
            <Card title=t!("versions") aside=board.into_any()>{versions}</Card>
        }
    }))
}
