//! Starting a draft, and the list of those that are open.

use axum::response::Response;
use domain::{PromptKey, Version};
use leptos::prelude::*;
use serde::Deserialize;
use server::access::Caller;
use server::authoring::{Draft, NewDraft};
use server::http::Form;
use server::{Error, Result};

use crate::components::{Card, Notice, PostForm, Table, Time};
use crate::links::{self, href};
use crate::page::Page;
use crate::{prompt, typed};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Typed {
    prompt_key: String,
    #[serde(default)]
    parent: String,
}

pub async fn start(page: Page, Caller(by): Caller, form: Result<Form<Typed>>) -> Response {
    page.attempt(async {
        let Form(form) = form?;
        let started = async {
            let prompt_key = typed::field("Key", form.prompt_key.trim())?;
            let parent = typed::optional("Version", &form.parent)?;
            if parent.is_none() && page.services.prompt_keys().await?.contains(&prompt_key) {
                return Err(Error::invalid(format!(
                    "{prompt_key} exists; open it, and edit a version"
                )));
            }
            page.services.start_draft(&by, NewDraft { prompt_key, parent }, None).await
        };
        match started.await {
            Ok(draft) => Ok(page.redirect(&links::draft(&draft.draft_id))),
            Err(error) => {
                let refused = Some((Notice::from(&error), form.prompt_key));
                prompt::show_list(&page.with_status(error.status), Default::default(), refused)
                    .await
            }
        }
    })
    .await
}

#[component]
pub fn EditButton(key: PromptKey, version: Version) -> impl IntoView {
    let label = format!("Edit as a draft: {version}");
    view! {
        <PostForm path="/drafts">
            <input type="hidden" name="promptKey" value=key.to_string() />
            <input type="hidden" name="parent" value=version.to_string() />
            <button aria-label=label>"Edit as a draft"</button>
        </PostForm>
    }
}

#[component]
pub fn Drafts(drafts: Vec<Draft>) -> impl IntoView {
    let row = |draft: Draft| {
        let parent = draft.parent.map_or("a blank page".to_owned(), |version| version.to_string());
        view! {
            <tr>
                <th scope="row" class="wrap">
                    <a href=href(&links::draft(&draft.draft_id))>{format!("Draft of {}", draft.prompt_key)}</a>
                </th>
                <td data-label="From">{parent}</td>
                <td data-label="Edited"><Time at=draft.updated_at /> " by " {draft.updated_by}</td>
            </tr>
        }
    };
    (!drafts.is_empty()).then(|| {
        let rows = drafts.into_iter().map(row).collect_view();
        view! { <Card title="Drafts"><Table columns=&["Draft", "From", "Edited"] cards=true>{rows}</Table></Card> }
    })
}
