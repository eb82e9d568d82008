use axum::response::Response;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;
use server::store::RolloutsQuery;

use crate::cards::rollout::RolloutsCard;
use crate::components::{Empty, Heading, Prose};
use crate::page::Page;

pub async fn show(page: Page, Query(asked): Query<RolloutsQuery>) -> Result<Response> {
    let (running, past): (Vec<_>, Vec<_>) = (page.node.rollouts.rollouts(&asked).await?.rollouts)
        .into_iter()
        .partition(|report| report.rollout.ending.is_none());
    let lead =
        "A guard grows a canary in steps, and stops it if it fails more than the live version.";
    Ok(page.render("Rollouts", move || {
        let none = (running.is_empty() && past.is_empty()).then(|| view! {
            <Empty title="No guarded rollout yet">
                <Prose text="Tick the guard in a version's canary settings, or run `promptgate release KEY VERSION --to CANARY --guard -m TEXT`." />
            </Empty>
        });
        view! {
            <Heading title="Rollouts" lead />
            <RolloutsCard title="Running" rollouts=running />
            <RolloutsCard title="Finished" rollouts=past />
            {none}
        }
    }))
}
