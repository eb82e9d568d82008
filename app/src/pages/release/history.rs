use axum::response::Response;
use domain::PromptKey;
use domain::release::{LiveAt, LiveRelease};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::release::LiveQuery;
use server::platform::http::Query;
use server::store::HistoryQuery;

use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::cards::release::Entries;
use crate::components::{Card, Fact, Field, Heading, Pager, Time, TimeField, scope_name};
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
        (t!("newest"), asked.before.map(|_| from(None))),
        (t!("older"), history.next.map(|next| from(Some(next)))),
    ];
    Ok(page.live().render(t!("history"), move || {
        let tabs = asked
            .prompt_key
            .clone()
            .map(|key| view! { <PromptTabs key current=PromptTab::History above_heading=true /> });
        view! {
            {tabs}
            <Heading title=t!("history") lead=t!("every-move-applied-or-refused") />
            <Filter asked keys at=moment.at />
            {live.map(|live| view! { <Live live /> })}
            <Card title=t!("entries")><Entries entries=history.entries /> <Pager links /></Card>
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
            <Field label=t!("prompt")><select name="promptKey"><option value="">{t!("all")}</option> {options}</select></Field>
            <Field label=t!("scope")><input name="registryScope" value=scope placeholder=t!("all") /></Field>
            <TimeField label=t!("what-was-live-at") name="at" value=at />
            <button>{t!("show")}</button>
        </form>
    }
}

#[component]
fn Live(live: LiveAt) -> impl IntoView {
    let nothing =
        if live.archived { t!("nothing-the-prompt-was-archived") } else { t!("nothing-title") };
    let describe = move |release: Option<LiveRelease>| {
        match release {
        None => nothing.into_any(),
        Some(LiveRelease { prompt_version, decision }) => view! {
            <strong>{prompt_version.to_string()} {decision.canary.map(|canary| t!("at-canary", canary))}</strong>
            " · " <Time at=decision.recorded_at /> " · " {t!("by-name", name = decision.actor)} ": " <q>{decision.reason}</q>
        }
        .into_any(),
    }
    };
    view! {
        <Card title=t!("live-in-at", registry_scope = scope_name(&live.registry_scope), at = live.at.readable())>
            <dl class="facts">
                <Fact name=t!("active")>{describe(live.active)}</Fact>
                <Fact name=t!("canary")>{describe(live.canary)}</Fact>
            </dl>
        </Card>
    }
}
