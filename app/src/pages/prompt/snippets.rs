//! The text that prompts share, and what uses it.

use axum::response::Response;
use domain::ShortHash;
use leptos::prelude::*;
use server::Result;
use server::features::authoring::{Snippet, SnippetUse};

use crate::components::{Badge, Card, Empty, Heading, Prose, Table, Tone};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page) -> Result<Response> {
    let snippets = page.node.authoring.snippets(page.viewer()?).await?;
    Ok(page.render(t!("snippets"), move || {
        let empty = snippets.is_empty().then(|| view! { <Empty title=t!("no-snippets-yet")><Prose text=t!("write-prompts-snippets-tone-md") /></Empty> });
        view! { <Heading title=t!("snippets") lead=t!("text-that-prompts-share-each") /> {empty} {snippets.into_iter().map(card).collect_view()} }
    }))
}

fn card(Snippet { path, text, hash, used_by }: Snippet) -> impl IntoView {
    let uses = match used_by.is_empty() {
        true => view! { <p class="muted">{t!("only-earlier-versions-use-it")}</p> }.into_any(),
        false => {
            let rows = used_by.into_iter().map(|it| row(it, hash)).collect_view();
            view! { <Table columns=[t!("used-by"), t!("live-in"), t!("its-copy")] cards=true>{rows}</Table> }
                .into_any()
        }
    };
    view! { <Card title=path.to_string()><pre class="patch">{text}</pre> {uses}</Card> }
}

fn row(
    SnippetUse { prompt_key: key, prompt_version: version, hash, live_in }: SnippetUse,
    latest: ShortHash,
) -> impl IntoView {
    let link = href(&links::release(&live_in.first().cloned().unwrap_or_default(), &key, &version));
    let scopes: Vec<String> = live_in.iter().map(ToString::to_string).collect();
    let (tone, text) = if hash == latest {
        (Tone::Good, t!("this-text"))
    } else {
        (Tone::Warning, t!("another-text"))
    };
    view! {
        <tr>
            <th scope="row" class="wrap"><a href=link>{format!("{key} {version}")}</a></th>
            <td data-label=t!("live-in") class="wrap">{if scopes.is_empty() { t!("not-live").to_owned() } else { scopes.join(", ") }}</td>
            <td data-label=t!("its-copy")><Badge tone text /></td>
        </tr>
    }
}
