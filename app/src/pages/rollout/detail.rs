use axum::response::Response;
use domain::evaluation::{Guard, Promote};
use domain::rollout::{Rollout, RolloutReport, Status};
use engine::registry::Assign;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Path;

use crate::cards::quality::PairsCard;
use crate::cards::rollout::{Causes, Charts, Steps, name_of, tone_of};
use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Fact, Heading, Notice, Time};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page, Path(id): Path<String>) -> Result<Response> {
    let RolloutReport { status, explanation, rollout, rules } =
        page.node.rollouts.rollout(page.viewer()?, &id).await?;
    let title = format!("Rollout of {}", name_of(&rollout));
    Ok(page.render(&title.clone(), move || {
        let Rollout { registry_scope, prompt_key, prompt_version, .. } = &rollout;
        let release = href(&links::release(registry_scope, prompt_key, prompt_version));
        let way = if rollout.ending.is_none() {
            "Promote, resize or roll back"
        } else {
            "Open the version"
        };
        let review = (status == Status::Stopped)
            .then(|| view! { <a class="button" href=href("/approvals")>"Approvals"</a> });
        let refusal = rollout.blocked.clone().map(|blocked| {
            let tried =
                format!("The guard's move to {} was refused. It keeps trying.", blocked.target);
            Notice::refusal(tried, blocked.reasons).view()
        });
        let pairs = view! {
            <PairsCard key=prompt_key.clone() scope=registry_scope.clone() candidate=prompt_version.clone() pairs=rollout.pairs.clone() />
        };
        let (series, of_steps, of_causes) =
            (rollout.series.clone(), rollout.clone(), rollout.clone());
        view! {
            <Heading title>
                <Badge tone=tone_of(status) text=status.label() />
                <a class="button" href=release>{way}</a>
                {review}
            </Heading>
            {Notice::new(tone_of(status), explanation).view()}
            {refusal}
            {pairs}
            <Charts series />
            <Steps rollout=of_steps />
            <div class="halves">
                <Causes rollout=of_causes />
                <Rules rollout rules />
            </div>
        }
    }))
}

#[component]
fn Rules(rollout: Rollout, rules: Guard) -> impl IntoView {
    let Rollout { plan, ending, late_reports, .. } = rollout;
    let drawn = match plan.assign {
        Assign::PerRequester => "Each requester, whose first failure alone is evidence",
        Assign::PerSession => "Each conversation, whose first failure alone is evidence",
        Assign::PerRequest => "Each request",
    };
    let (count, samples) = (grouped(rules.min_samples), plan.assign.samples());
    let needs = format!("{count} new {samples} in each arm, and {}", rules.min_time);
    let deadline = format!("A person is asked once a step has held for {}", rules.deadline);
    let promotion = match rules.promote {
        Promote::Manual => "By a person".to_owned(),
        Promote::Auto => format!(
            "By itself, once its failure rate is shown to be within {:.2} points of the live one, and each monitor finds it no worse",
            rules.margin * 100.0
        ),
    };
    let latency = plan.max_latency_ms.map_or("None".to_owned(), |ms| format!("{} ms", grouped(ms)));
    let (started_at, started_by) = (plan.started_at, plan.started_by);
    // These are the policy's as it is now, which need not be what a past rollout ran under.
    let in_force = (ending.is_none() && !plan.holds).then(|| {
        view! {
            <Fact name="A step needs">{needs}</Fact>
            <Fact name="Deadline">{deadline}</Fact>
            <Fact name="Promotion">{promotion}</Fact>
        }
    });
    let ended = ending.map(|ending| {
        view! {
            <Fact name="Ended"><Time at=ending.at /> " by " {ending.actor}</Fact>
            <Fact name="Reports since">{grouped(late_reports)}</Fact>
        }
    });
    view! {
        <Card title="Rules">
            <dl class="facts">
                <Fact name="Started"><Time at=started_at /> " by " {started_by}</Fact>
                {ended}
                <Fact name="Drawn">{drawn}</Fact>
                {in_force}
                <Fact name="Latency limit">{latency}</Fact>
            </dl>
        </Card>
    }
}
