use domain::rollout::{RolloutReport, Status};
use leptos::prelude::*;

use crate::components::{Badge, Card, Prose, Table, Time, Tone};
use crate::links::{self, href};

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
                <td data-label=t!("status")><Badge tone=tone_of(status) text=status.label() /></td>
                <td data-label=t!("step")>{share}</td>
                <td data-label=t!("why") class="wrap"><Prose text=explanation /></td>
                <td data-label=t!("started")><Time at=started /></td>
            </tr>
        }
    };
    (!rollouts.is_empty()).then(|| {
        view! {
            <Card title>
                <Table columns=[t!("rollout"), t!("status"), t!("step"), t!("why"), t!("started")] cards=true>
                    {rollouts.into_iter().map(row).collect_view()}
                </Table>
            </Card>
        }
    })
}

pub fn name_of(rollout: &domain::rollout::Rollout) -> String {
    let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
    match &rollout.registry_scope {
        scope if scope.is_global() => format!("{key} {version}"),
        scope => t!("key-version-in-scope", key, version, scope),
    }
}

pub fn tone_of(status: Status) -> Tone {
    match status {
        Status::Watching | Status::Holding | Status::Advancing => Tone::Info,
        Status::NeedsPerson => Tone::Warning,
        Status::Paused | Status::Stopped => Tone::Bad,
        Status::Promoted => Tone::Good,
        Status::Ended => Tone::Neutral,
    }
}
