use axum::response::Response;
use domain::PromptKey;
use domain::release::{LiveAt, LiveRelease};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::release::LiveQuery;
use server::platform::http::Query;
use server::store::HistoryQuery;

use crate::cards::release::Entries;
use crate::components::{Card, Fact, Field, Heading, Pager, Time};
use crate::fields::until;
use crate::links::{href, with_query};
use crate::page::Page;

/// As a `datetime-local` field sends it, read as UTC.
#[derive(Deserialize)]
pub struct Moment {
    #[serde(default)]
    at: String,
}

pub async fn show(
    page: Page,
    Query(asked): Query<HistoryQuery>,
    Query(moment): Query<Moment>,
) -> Result<Response> {
    let node = &page.node;
    let (history, keys) = (
        node.releases.history(page.viewer()?, &asked).await?,
        node.snapshots.keys_for(page.viewer()?).await?,
    );
    let mut live = None;
    if let Some(prompt_key) = asked.prompt_key.clone() {
        let registry_scope = asked.registry_scope.clone().unwrap_or_default();
        let at = until("at", &moment.at)?;
        live = Some(
            node.releases
                .live_at(page.viewer()?, &LiveQuery { registry_scope, prompt_key, at })
                .await?,
        );
    }
    let from =
        |before: Option<i64>| with_query("/history", HistoryQuery { before, ..asked.clone() });
    let links = [
        ("Newest", asked.before.map(|_| from(None))),
        ("Older", history.next.map(|next| from(Some(next)))),
    ];
    Ok(page.render("History", move || {
        view! {
            <Heading title="History" lead="Every move, applied or refused: who decided, when, and why." />
            <Filter asked keys at=moment.at />
            {live.map(|live| view! { <Live live /> })}
            <Card title="Entries"><Entries entries=history.entries /> <Pager links /></Card>
        }
    }))
}

#[component]
fn Filter(asked: HistoryQuery, keys: Vec<PromptKey>, at: String) -> impl IntoView {
    let option = |key: &PromptKey| view! { <option selected=asked.prompt_key.as_ref() == Some(key)>{key.to_string()}</option> };
    let options = keys.iter().map(option).collect_view();
    let scope = asked.registry_scope.map(|scope| scope.to_string());
    view! {
        <form class="fields filter" method="get" action=href("/history")>
            <Field label="Prompt"><select name="promptKey"><option value="">"All"</option> {options}</select></Field>
            <Field label="Scope"><input name="registryScope" value=scope placeholder="All" /></Field>
            <Field label="What was live at (UTC)"><input name="at" type="datetime-local" step="1" value=at /></Field>
            <button>"Show"</button>
        </form>
    }
}

#[component]
fn Live(live: LiveAt) -> impl IntoView {
    let nothing = if live.archived { "Nothing: the prompt was archived." } else { "Nothing." };
    let describe = move |release: Option<LiveRelease>| {
        match release {
        None => nothing.into_any(),
        Some(LiveRelease { prompt_version, decision }) => view! {
            <strong>{prompt_version.to_string()} {decision.canary.map(|canary| format!(" at {canary}"))}</strong>
            ", since " <Time at=decision.recorded_at /> ", by " {decision.actor} ": " <q>{decision.reason}</q>
        }
        .into_any(),
    }
    };
    view! {
        <Card title=format!("Live in {} at {}", live.registry_scope, live.at.readable())>
            <dl class="facts">
                <Fact name="Active">{describe(live.active)}</Fact>
                <Fact name="Canary">{describe(live.canary)}</Fact>
            </dl>
        </Card>
    }
}
