//! A prompt's open drafts, and where to start another.

use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;

use super::PromptQuery;
use crate::cards::drafts::Drafts;
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::components::{Card, Choice, Empty, Field, PostForm, may};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(
    page: Page,
    Query(PromptQuery { prompt_key: key }): Query<PromptQuery>,
) -> Result<Response> {
    let (node, by) = (&page.node, page.viewer()?);
    let versions = node.authoring.prompt(by, &key).await?.versions;
    let drafts = node.authoring.drafts(by, Some(&key)).await?;
    Ok(page.render(&t!("drafts-of-key", key), move || {
        let options: Vec<String> = versions.iter().map(|it| it.bundle_version.to_string()).collect();
        let (chosen, hidden) = (options.first().cloned().unwrap_or_default(), key.to_string());
        let playground = href(&links::playground(&key, "promptVersion", &chosen));
        let start = may(Permission::Edit).then(|| view! {
            <Card title=t!("start-a-draft")>
                <PostForm path="/drafts">
                    <input type="hidden" name="promptKey" value=hidden />
                    <div class="fields"><Field label=t!("from-the-version")><Choice name="parent" options chosen /></Field></div>
                    <div class="row"><button class="primary">{t!("start-editing")}</button> <a class="button" href=playground>{t!("open-the-playground")}</a></div>
                </PostForm>
            </Card>
        });
        let none = drafts.is_empty().then(|| view! { <Empty title=t!("no-draft-is-open")>{t!("a-draft-changes-nothing-for")}</Empty> });
        view! { <PromptTabs key current=PromptTab::Edit /> {start} <Drafts drafts /> {none} }
    }))
}
