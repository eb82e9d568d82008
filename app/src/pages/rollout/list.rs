use axum::response::Response;
use domain::release::VersionQuery;
use leptos::prelude::*;
use server::Result;
use server::gateway::ShadowStatus;
use server::platform::http::Query;
use server::store::RolloutsQuery;

use crate::cards::release::shadow_trouble;
use crate::cards::rollout::RolloutsCard;
use crate::components::numbers::counted;
use crate::components::{Badge, Card, Empty, Heading, Prose, Table, Tone};
use crate::links::{self, href};
use crate::page::Page;

const SHADOWS_SHOWN: usize = 50;

pub async fn show(page: Page, Query(asked): Query<RolloutsQuery>) -> Result<Response> {
    let (node, by) = (&page.node, page.viewer()?);
    let rollouts = node.rollouts.rollouts(by, &asked).await?.rollouts;
    let (running, past): (Vec<_>, Vec<_>) =
        rollouts.into_iter().partition(|report| report.rollout.ending.is_none());
    let mut shadows = Vec::new();
    let is_asked =
        |it: &VersionQuery| asked.prompt_key.as_ref().is_none_or(|key| *key == it.prompt_key);
    for release in
        node.releases.shadowing(by).await?.into_iter().filter(is_asked).take(SHADOWS_SHOWN)
    {
        shadows.push((node.shadows.shadow_status(&release).await?, release));
    }
    let lead = t!("the-guard-watches-each-canary");
    Ok(page.live().render(t!("rollouts"), move || {
        let none = (running.is_empty() && past.is_empty() && shadows.is_empty()).then(|| view! {
            <Empty title=t!("no-rollout-yet")><Prose text=t!("press-ship-on-a-prompts") /></Empty>
        });
        let shadows = (!shadows.is_empty()).then(|| view! {
            <Card title=t!("shadows")>
                <Table columns=[t!("version"), t!("sample-title"), t!("run"), t!("failed")] cards=true>{shadows.into_iter().map(shadow).collect_view()}</Table>
            </Card>
        });
        view! {
            <Heading title=t!("rollouts") lead />
            <RolloutsCard title=t!("running") rollouts=running />
            {shadows}
            <RolloutsCard title=t!("finished") rollouts=past />
            {none}
        }
    }))
}

fn shadow((status, release): (ShadowStatus, VersionQuery)) -> impl IntoView {
    let VersionQuery { registry_scope: scope, prompt_key: key, prompt_version: version } = release;
    view! {
        <tr>
            <th scope="row" class="wrap">
                <a href=href(&links::release(&scope, &key, &version))>{format!("{key} {version}")}</a>
                {(!scope.is_global()).then(|| view! { <small class="muted">{scope.to_string()}</small> })}
            </th>
            <td data-label=t!("sample-title")>{status.sample_percent.to_string()} " " {shadow_trouble(&status).map(|text| view! { <Badge tone=Tone::Warning text /> })}</td>
            <td data-label=t!("run")>{counted(status.run)}</td>
            <td data-label=t!("failed")>{counted(status.failed)}</td>
        </tr>
    }
}
