//! The drafts that are open, and the button that starts one.

use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;
use server::store::Draft;

use crate::components::{Card, PostForm, Table, Time};
use crate::links::{self, href};

#[component]
pub fn EditButton(
    key: PromptKey,
    version: Version,
    #[prop(optional)] scope: Scope,
) -> impl IntoView {
    let label = t!("edit-as-a-draft-version", version);
    view! {
        <PostForm path="/drafts">
            <input type="hidden" name="promptKey" value=key.to_string() />
            <input type="hidden" name="parent" value=version.to_string() />
            <input type="hidden" name="registryScope" value=scope.to_string() />
            <button aria-label=label>{t!("edit-as-a-draft")}</button>
        </PostForm>
    }
}

#[component]
pub fn Drafts(drafts: Vec<Draft>) -> impl IntoView {
    let row = |draft: Draft| {
        let parent =
            draft.parent.map_or(t!("a-blank-page").to_owned(), |version| version.to_string());
        view! {
            <tr>
                <th scope="row" class="wrap">
                    <a href=href(&links::draft(&draft.draft_id))>{t!("draft-of-prompt-key", prompt_key = draft.prompt_key)}</a>
                </th>
                <td data-label=t!("started-from")>{parent}</td>
                <td data-label=t!("edited")><Time at=draft.updated_at /> " " <small class="muted">{t!("by-name", name = draft.updated_by)}</small></td>
            </tr>
        }
    };
    (!drafts.is_empty()).then(|| {
        let rows = drafts.into_iter().map(row).collect_view();
        view! { <Card title=t!("drafts")><Table columns=[t!("draft"), t!("started-from"), t!("edited")] cards=true>{rows}</Table></Card> }
    })
}
