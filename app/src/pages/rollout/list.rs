use axum::response::Response;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;
use server::store::RolloutsQuery;

use crate::cards::rollout::RolloutsCard;
use crate::components::{Empty, Heading, Prose};
use crate::page::Page;

pub async fn show(page: Page, Query(asked): Query<RolloutsQuery>) -> Result<Response> {
    let (running, past): (Vec<_>, Vec<_>) =
        (page.node.rollouts.rollouts(page.viewer()?, &asked).await?.rollouts)
            .into_iter()
            .partition(|report| report.rollout.ending.is_none());
    let lead = "The guard watches each canary, stops it if it does worse than the live version, and can grow it in steps.";
    Ok(page.render("Rollouts", move || {
        let none = (running.is_empty() && past.is_empty()).then(|| view! {
            <Empty title="No rollout yet">
                <Prose text="Start a canary on a version's page, or run `promptgate release KEY VERSION --to CANARY --guard -m TEXT`." />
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
