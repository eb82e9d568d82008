use axum::response::Response;
use domain::PromptKey;
use domain::release::{Entry, LiveAt, LiveRelease};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::http::Query;
use server::release::{HistoryQuery, LiveQuery};

use super::proposal::Waived;
use crate::components::{Badge, Card, Empty, Fact, Field, Heading, Pager, Table, Time, Tone};
use crate::links::{self, href, with_query};
use crate::page::Page;
use crate::typed::until;

/// As a `datetime-local` field sends it, read as UTC.
#[derive(Deserialize)]
pub struct Moment {
    #[serde(default)]
    at: String,
}

pub async fn show(
    page: Page,
    asked: Result<Query<HistoryQuery>>,
    moment: Result<Query<Moment>>,
) -> Response {
    page.attempt(async {
        let (Query(asked), Query(moment), services) = (asked?, moment?, &page.services);
        let (history, keys) = (services.history(&asked).await?, services.prompt_keys().await?);
        let mut live = None;
        if let Some(prompt_key) = asked.prompt_key.clone() {
            let registry_scope = asked.registry_scope.clone().unwrap_or_default();
            live = Some(services.live_at(&LiveQuery { registry_scope, prompt_key, at: until("at", &moment.at)? }).await?);
        }
        let from = |before: Option<i64>| with_query("/history", HistoryQuery { before, ..asked.clone() });
        let links = [("Newest", asked.before.map(|_| from(None))), ("Older", history.next.map(|next| from(Some(next))))];
        Ok(page.render("History", move || {
            view! {
                <Heading title="History" lead="Every move, applied or refused: who decided, when, and why." />
                <Filter asked keys at=moment.at />
                {live.map(|live| view! { <Live live /> })}
                <Card title="Entries"><Entries entries=history.entries /> <Pager links /></Card>
            }
        }))
    })
    .await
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

#[component]
pub fn Entries(entries: Vec<Entry>) -> impl IntoView {
    if entries.is_empty() {
        return view! { <Empty title="Nothing has happened yet">"The first push starts the history."</Empty> }.into_any();
    }
    let row = |entry: Entry| {
        let (key, scope) = (&entry.prompt_key, entry.registry_scope.clone().unwrap_or_default());
        let link = entry
            .prompt_version
            .as_ref()
            .map_or_else(|| links::history(key), |version| links::release(&scope, key, version));
        let codes = entry.blockers.iter().map(|blocker| {
            let (code, explanation) = blocker.split_once(' ').unwrap_or((blocker, ""));
            view! { <code class="code" title=explanation.to_owned()>{code.to_owned()}</code> }
        });
        view! {
            <tr>
                <td><Time at=entry.recorded_at /></td>
                <td><a href=href(&link)>{key.to_string()}</a> {(!scope.is_global()).then(|| view! { <small class="muted">{scope.to_string()}</small> })}</td>
                <th scope="row">
                    {entry.headline()} " "
                    {(!entry.applied).then(|| view! { <Badge tone=Tone::Bad text="Refused" /> <div class="row">{codes.collect_view()}</div> })}
                    {(!entry.waived.is_empty()).then(|| view! { <Waived codes=entry.waived.clone() /> })}
                </th>
                <td>{entry.actor.clone()} {entry.approved_by.clone().map(|by| view! { <small class="muted">"approved by " {by}</small> })}</td>
                <td class="wrap">{entry.reason.clone()}</td>
            </tr>
        }
    };
    view! { <Table columns=&["When", "Prompt", "What", "Who", "Why"]>{entries.into_iter().map(row).collect_view()}</Table> }.into_any()
}
