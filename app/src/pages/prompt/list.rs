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

use crate::components::numbers::{UNKNOWN, dollars, grouped};
use crate::components::{Card, Empty, Field, FormOutcome, Heading, KeySearch, Prose, Table, may};
use crate::fields::{field, optional};
use crate::links::{self, href};
use crate::page::Page;

const PATH: &str = "/prompts";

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
    Ok(page.render(t!("prompts"), move || {
        let list = match (prompts.is_empty(), search.q.is_empty()) {
            (true, true) => view! { <Empty title=t!("no-prompts-yet")><Prose text=t!("give-one-a-key-above") /></Empty> }.into_any(),
            (true, false) => view! { <Empty title=t!("no-prompt-matches")>{t!("try-a-part-of-its")}</Empty> }.into_any(),
            (false, _) => {
                let columns = [t!("prompt"), t!("live"), t!("model"), t!("versions"), t!("assemblies"), t!("cost")];
                let (rows, pager) = (prompts.into_iter().map(row).collect_view(), search.pager(PATH, has_more));
                view! { <Card title=t!("all-prompts")><Table columns cards=true>{rows}</Table> {pager}</Card> }.into_any()
            }
        };
        let new = may(Permission::Edit).then(|| view! {
            <form class="card search" method="post" action=links::action("/drafts")>
                <Field label=t!("key-of-a-new-prompt")><input name="promptKey" value=typed placeholder="support/triage" required /></Field>
                <div class="row"><button class="primary">{t!("start-writing")}</button></div>
            </form>
        });
        view! {
            <Heading title=t!("prompts") lead=t!("write-a-prompt-try-it")><a class="button" href=href("/snippets")>{t!("snippets")}</a></Heading>
            <FormOutcome />
            <div class="halves">
                <form class="card search" role="search" method="get" action=href(PATH)>
                    <Field label=t!("find-a-prompt")><input name="q" type="search" value=search.q /></Field>
                    <div class="row"><button>{t!("search")}</button></div>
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
            <td data-label=t!("live")>{live.map_or(UNKNOWN.to_owned(), |row| row.prompt_version.to_string())}</td>
            <td data-label=t!("model") class="wrap">{model}</td>
            <td data-label=t!("versions")>{versions.len()}</td>
            <td data-label=t!("assemblies")>{grouped(assemblies)}</td>
            <td data-label=t!("cost")>{dollars(cost)}</td>
        </tr>
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NewDraftForm {
    prompt_key: String,
    #[serde(default)]
    parent: String,
    #[serde(default)]
    registry_scope: domain::Scope,
}

pub async fn start_draft(
    page: Page,
    Caller(by): Caller,
    Form(form): Form<NewDraftForm>,
) -> Result<Response> {
    let started = async {
        let prompt_key = field(t!("key"), form.prompt_key.trim())?;
        let parent = optional(t!("version"), &form.parent)?;
        if parent.is_none()
            && page.node.snapshots.keys_for(page.viewer()?).await?.contains(&prompt_key)
        {
            return Err(Error::invalid(t!("exists-open-it-and-edit", prompt_key)));
        }
        page.node.authoring.start_draft(&by, NewDraft { prompt_key, parent }, None).await
    };
    match started.await {
        Ok(draft) => Ok(page.redirect(&links::draft_for(&draft.draft_id, &form.registry_scope))),
        Err(error) => {
            show_list(&page.with_error(&error), Default::default(), Some(form.prompt_key)).await
        }
    }
}
