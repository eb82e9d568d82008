use axum::response::Response;
use domain::evaluation::{Guard, Promote};
use domain::rollout::{Rollout, RolloutReport, Status};
use engine::registry::Assign;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Path;

use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::cards::quality::PairsCard;
use crate::cards::rollout::{Causes, Charts, Steps, name_of, tone_of};
use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Fact, Heading, Notice, Time};
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page, Path(id): Path<String>) -> Result<Response> {
    let RolloutReport { status, explanation, rollout, rules } =
        page.node.rollouts.rollout(page.viewer()?, &id).await?;
    let title = t!("rollout-of-rollout", rollout = name_of(&rollout));
    Ok(page.live().render(&title.clone(), move || {
        let Rollout { registry_scope, prompt_key, prompt_version, .. } = &rollout;
        let release = href(&links::release(registry_scope, prompt_key, prompt_version));
        let way = if rollout.ending.is_none() {
            t!("promote-resize-or-roll-back")
        } else {
            t!("open-the-version")
        };
        let review = (status == Status::Stopped)
            .then(|| view! { <a class="button" href=href("/approvals")>{t!("approvals")}</a> });
        let refusal = rollout.blocked.clone().map(|blocked| {
            let tried =
                t!("the-guards-move-to-was", target = blocked.target);
            Notice::recorded_refusal(tried, blocked.reasons).view()
        });
        let pairs = view! {
            <PairsCard key=prompt_key.clone() scope=registry_scope.clone() candidate=prompt_version.clone() pairs=rollout.pairs.clone() />
        };
        let (series, of_steps, of_causes) =
            (rollout.series.clone(), rollout.clone(), rollout.clone());
        let tabs = view! { <PromptTabs key=prompt_key.clone() current=PromptTab::Versions above_heading=true /> };
        view! {
            {tabs}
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
    let samples = rollout.samples();
    let Rollout { plan, ending, late_reports, .. } = rollout;
    let drawn = match plan.assign {
        Assign::PerRequester => t!("each-requester-whose-first-failure"),
        Assign::PerSession => t!("each-conversation-whose-first-failure"),
        Assign::PerRequest => t!("each-request"),
    };
    let count = grouped(rules.min_samples);
    let needs = t!("new-in-each-arm-and", count, samples, min_time = rules.min_time);
    let deadline = t!("a-person-is-asked-once", deadline = rules.deadline);
    let promotion = match rules.promote {
        Promote::Manual => t!("by-a-person").to_owned(),
        Promote::Auto => {
            t!("by-itself-once-its-failure", margin = format!("{:.2}", rules.margin * 100.0))
        }
    };
    let latency =
        plan.max_latency_ms.map_or(t!("none-title").to_owned(), |ms| t!("ms-ms", ms = grouped(ms)));
    let (started_at, started_by) = (plan.started_at, plan.started_by);
    // These are the policy's as it is now, which need not be what a past rollout ran under.
    let in_force = (ending.is_none() && !plan.holds).then(|| {
        view! {
            <Fact name=t!("a-step-needs")>{needs}</Fact>
            <Fact name=t!("deadline")>{deadline}</Fact>
            <Fact name=t!("promotion")>{promotion}</Fact>
        }
    });
    let ended = ending.map(|ending| {
        view! {
            <Fact name=t!("ended")><Time at=ending.at /> " " {t!("by-name", name = ending.actor)}</Fact>
            <Fact name=t!("reports-since")>{grouped(late_reports)}</Fact>
        }
    });
    view! {
        <Card title=t!("rules")>
            <dl class="facts">
                <Fact name=t!("started")><Time at=started_at /> " " {t!("by-name", name = started_by)}</Fact>
                {ended}
                <Fact name=t!("drawn")>{drawn}</Fact>
                {in_force}
                <Fact name=t!("latency-limit")>{latency}</Fact>
            </dl>
        </Card>
    }
}
