//! The drafts that are open, and the button that starts one.

use domain::{PromptKey, Version};
use leptos::prelude::*;
use server::store::Draft;

use crate::components::{Card, PostForm, Table, Time};
use crate::links::{self, href};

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
