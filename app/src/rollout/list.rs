use axum::response::Response;
use domain::rollout::{RolloutReport, Status};
use leptos::prelude::*;
use server::Result;
use server::http::Query;
use server::rollout::RolloutsQuery;

use crate::components::{Badge, Card, Empty, Heading, Prose, Table, Time, Tone};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page, asked: Result<Query<RolloutsQuery>>) -> Response {
    page.attempt(async {
        let (running, past): (Vec<_>, Vec<_>) = (page.services.rollouts(&asked?.0).await?.rollouts)
            .into_iter()
            .partition(|report| report.rollout.ending.is_none());
        let lead = "A guard grows a canary in steps, and stops it if it fails more than the live version.";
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
    })
    .await
}

/// Nothing, if there are no rollouts.
#[component]
pub fn RolloutsCard(title: &'static str, rollouts: Vec<RolloutReport>) -> impl IntoView {
    let row = |report: RolloutReport| {
        let RolloutReport { status, explanation, rollout, .. } = report;
        let link = href(&links::rollout(rollout.plan.rollout_id));
        let (name, share) = (name_of(&rollout), rollout.step().share.to_string());
        let started = rollout.plan.started_at;
        view! {
            <tr>
                <th scope="row"><a href=link>{name}</a></th>
                <td data-label="Status"><Badge tone=tone_of(status) text=status.label() /></td>
                <td data-label="Step">{share}</td>
                <td data-label="Why" class="wrap">{explanation}</td>
                <td data-label="Started"><Time at=started /></td>
            </tr>
        }
    };
    (!rollouts.is_empty()).then(|| {
        view! {
            <Card title>
                <Table columns=&["Rollout", "Status", "Step", "Why", "Started"] cards=true>
                    {rollouts.into_iter().map(row).collect_view()}
                </Table>
            </Card>
        }
    })
}

pub(super) fn name_of(rollout: &domain::rollout::Rollout) -> String {
    let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
    match &rollout.registry_scope {
        scope if scope.is_global() => format!("{key} {version}"),
        scope => format!("{key} {version} in {scope}"),
    }
}

pub(super) fn tone_of(status: Status) -> Tone {
    match status {
        Status::Holding | Status::Advancing => Tone::Info,
        Status::NeedsPerson => Tone::Warning,
        Status::Stopped => Tone::Bad,
        Status::Promoted => Tone::Good,
        Status::Ended => Tone::Neutral,
    }
}
