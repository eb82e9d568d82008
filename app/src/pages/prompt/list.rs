use axum::response::Response;
use domain::access::Permission;
use engine::registry::State;
use leptos::prelude::*;
use serde::Deserialize;
use server::features::authoring::NewDraft;
use server::features::usage::UsageRow;
use server::platform::http::{Caller, Form, Query};
use server::{Error, Result};

use crate::cards::drafts::Drafts;
use crate::cards::prompt::dollars;
use crate::components::numbers::{UNKNOWN, grouped};
use crate::components::{Card, Empty, Field, FormOutcome, Heading, KeySearch, Prose, Table, may};
use crate::fields::{field, optional};
use crate::links::{self, href};
use crate::page::Page;

const PATH: &str = "/prompts";
const LEAD: &str = "Write a prompt, try it, and see what each version has used.";
const FIRST_STEPS: &str =
    "Give one a key above and start writing, or `promptgate push` a workspace.";

pub async fn show(page: Page, Query(search): Query<KeySearch>) -> Result<Response> {
    show_list(&page, search, None).await
}

/// `typed` is the key of a draft that could not be started.
pub async fn show_list(page: &Page, search: KeySearch, typed: Option<String>) -> Result<Response> {
    let (keys, has_more) = search.select(page.node.snapshots.keys_for(page.viewer()?).await?);
    let mut prompts = Vec::new();
    for key in keys {
        prompts.push(page.node.usage.usage_of(page.viewer()?, &key).await?);
    }
    let drafts = page.node.authoring.drafts(page.viewer()?, None).await?;
    Ok(page.render("Prompts", move || {
        let list = match (prompts.is_empty(), search.q.is_empty()) {
            (true, true) => view! { <Empty title="No prompts yet"><Prose text=FIRST_STEPS /></Empty> }.into_any(),
            (true, false) => view! { <Empty title="No prompt matches">"Try a part of its key."</Empty> }.into_any(),
            (false, _) => {
                let columns = &["Prompt", "Live", "Model", "Versions", "Assemblies", "Cost"];
                let (rows, pager) = (prompts.into_iter().map(row).collect_view(), search.pager(PATH, has_more));
                view! { <Card title="All prompts"><Table columns cards=true>{rows}</Table> {pager}</Card> }.into_any()
            }
        };
        let new = may(Permission::Edit).then(|| view! {
            <form class="card search" method="post" action=links::action("/drafts")>
                <Field label="Key of a new prompt"><input name="promptKey" value=typed placeholder="support/triage" required /></Field>
                <div class="row"><button class="primary">"Start writing"</button></div>
            </form>
        });
        view! {
            <Heading title="Prompts" lead=LEAD><a class="button" href=href("/snippets")>"Snippets"</a></Heading>
            <FormOutcome />
            <div class="halves">
                <form class="card search" role="search" method="get" action=href(PATH)>
                    <Field label="Find a prompt"><input name="q" type="search" value=search.q /></Field>
                    <div class="row"><button>"Search"</button></div>
                </form>
                {new}
            </div>
            <Drafts drafts />
            {list}
        }
    }))
}

fn row(versions: Vec<UsageRow>) -> impl IntoView {
    let live = versions.iter().find(|row| row.state == State::Active);
    let shown = live.or(versions.first())?;
    let model = shown.model.as_ref().map_or(UNKNOWN.to_owned(), ToString::to_string);
    let assemblies = versions.iter().map(|row| row.total.assemblies).sum();
    let cost = versions.iter().filter_map(|row| row.total.cost_usd).reduce(|sum, cost| sum + cost);
    Some(view! {
        <tr>
            <th scope="row" class="wrap"><a href=href(&links::prompt(&shown.prompt_key))>{shown.prompt_key.to_string()}</a></th>
            <td data-label="Live">{live.map_or(UNKNOWN.to_owned(), |row| row.prompt_version.to_string())}</td>
            <td data-label="Model" class="wrap">{model}</td>
            <td data-label="Versions">{versions.len()}</td>
            <td data-label="Assemblies">{grouped(assemblies)}</td>
            <td data-label="Cost">{dollars(cost)}</td>
        </tr>
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewDraftForm {
    prompt_key: String,
    #[serde(default)]
    parent: String,
}

pub async fn start_draft(
    page: Page,
    Caller(by): Caller,
    Form(form): Form<NewDraftForm>,
) -> Result<Response> {
    let started = async {
        let prompt_key = field("Key", form.prompt_key.trim())?;
        let parent = optional("Version", &form.parent)?;
        if parent.is_none()
            && page.node.snapshots.keys_for(page.viewer()?).await?.contains(&prompt_key)
        {
            return Err(Error::invalid(format!(
                "{prompt_key} exists; open it, and edit a version"
            )));
        }
        page.node.authoring.start_draft(&by, NewDraft { prompt_key, parent }, None).await
    };
    match started.await {
        Ok(draft) => Ok(page.redirect(&links::draft(&draft.draft_id))),
        Err(error) => {
            show_list(&page.with_error(&error), Default::default(), Some(form.prompt_key)).await
        }
    }
}
