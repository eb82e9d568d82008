use std::collections::HashMap;

use axum::http::StatusCode;
use axum::response::Response;
use domain::access::Permission;
use domain::release::{Execution, ReviewVerdict, TransitionRequest};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::release::{Briefing, Waiting};
use server::platform::http::{Caller, Form, Path};

use crate::cards::comparison::Changes;
use crate::cards::evaluation::Findings;
use crate::cards::quality::PairsCard;
use crate::cards::release::{Executions, ProposalCard, Proposals, route};
use crate::cards::rollout::RolloutsCard;
use crate::components::{
    Card, Empty, Fact, FormOutcome, Heading, Notice, PostForm, ReasonField, Time, may, may_on,
    scope_name, viewer,
};
use crate::links::{self, href};
use crate::page::Page;

/// Each reads its prompt whole. The later ones link to the same facts.
const BRIEFED: usize = 10;

#[derive(Deserialize)]
pub struct ReviewForm {
    approve: bool,
    #[serde(default)]
    reason: String,
}

pub async fn show(page: Page) -> Result<Response> {
    queue(&page, None).await
}

pub async fn review(
    page: Page,
    Caller(by): Caller,
    Path(key): Path<String>,
    Form(typed): Form<ReviewForm>,
) -> Result<Response> {
    let verdict = if typed.approve { ReviewVerdict::Approve } else { ReviewVerdict::Reject };
    let reviewed = async {
        page.unless_resumed()?;
        page.node.releases.review(&by, &key, verdict, &typed.reason.parse()?).await
    };
    let page = match reviewed.await {
        Ok(result) if result.reasons().is_empty() => return Ok(page.redirect("/approvals")),
        Ok(result) => {
            let reasons = result.reasons();
            let by = reviewer_of(&page, &key).await?.map(|name| t!("has-decided-it-already", name));
            let refused = t!("the-review-was-refused", by = by.unwrap_or_default());
            page.with_status(StatusCode::UNPROCESSABLE_ENTITY)
                .saying(Notice::recorded_refusal(refused, reasons))
        }
        Err(error) => page.with_error(&error),
    };
    queue(&page, Some((key, typed.reason))).await
}

async fn reviewer_of(page: &Page, key: &str) -> Result<Option<String>> {
    let (stops, proposals) = page.node.releases.lately_reviewed(page.viewer()?).await?;
    let stops = stops.into_iter().map(|it| (it.execution_key, it.approved_by.or(it.rejected_by)));
    let mut all = stops.chain(proposals.into_iter().map(|it| (it.execution_key, it.reviewed_by)));
    Ok(all.find(|(execution_key, _)| execution_key == key).and_then(|(_, reviewer)| reviewer))
}

/// `typed` is an execution key and the reason that was typed for it.
async fn queue(page: &Page, typed: Option<(String, String)>) -> Result<Response> {
    let (waiting, (reviewed, closed)) = (
        page.node.releases.awaiting_review(page.viewer()?).await?,
        page.node.releases.lately_reviewed(page.viewer()?).await?,
    );
    let mut briefings = HashMap::new();
    for item in waiting.iter().take(BRIEFED) {
        if let Waiting::Proposal(asked) = item
            && asked.movement().is_some()
        {
            let key = asked.execution_key.clone();
            briefings.insert(key.clone(), page.node.releases.briefing(page.viewer()?, &key).await?);
        }
    }
    let stalled = page.node.rollouts.stalled_rollouts(page.viewer()?).await?;
    Ok(page.render(t!("approvals"), move || {
        let nothing_waits = waiting.is_empty() && stalled.is_empty();
        let form = |key: &str, effect: &'static str, may_approve: bool| {
            let typed = typed.clone().filter(|(typed_for, _)| typed_for == key).unwrap_or_default().1;
            let path = format!("/approvals/{key}");
            view! { <ReviewFields path typed effect may_approve /> }
        };
        let card = |item: Waiting| match item {
            Waiting::EmergencyStop(stop) => {
                let form = may(Permission::Administer).then(|| form(&stop.execution_key, t!("the-traffic-has-moved-and"), true));
                view! { <Stop stop=*stop>{form}</Stop> }.into_any()
            }
            Waiting::Proposal(proposal) => {
                let effect = if proposal.is_emergency() { t!("the-traffic-has-moved-and") } else { t!("an-approval-takes-effect-at") };
                let (permission, scope) = proposal.needs();
                let decides = may_on(permission, &proposal.prompt_key, scope);
                let is_own = viewer().is_some_and(|it| it.user.as_str() == proposal.author());
                let form = (decides || is_own).then(|| form(&proposal.execution_key, effect, decides));
                let facts = briefings.remove(&proposal.execution_key).zip(proposal.movement());
                let facts = facts.map(|(briefing, it)| view! { <Grounds briefing asked=it.transition.clone() /> });
                view! { <ProposalCard proposal=*proposal>{facts} {form}</ProposalCard> }.into_any()
            }
        };
        view! {
            <Heading title=t!("approvals") lead=t!("moves-waivers-and-policy-changes") />
            <FormOutcome />
            {waiting.into_iter().map(card).collect_view()}
            <RolloutsCard title=t!("rollouts-that-need-a-person") rollouts=stalled />
            {nothing_waits.then(|| view! { <Empty title=t!("nothing-is-waiting")>{t!("a-request-or-an-emergency")}</Empty> })}
            {(!closed.is_empty()).then(|| view! { <Card title=t!("requests-closed-lately")><Proposals proposals=closed /></Card> })}
            {(!reviewed.is_empty()).then(|| view! { <Card title=t!("reviewed-lately")><Executions executions=reviewed /></Card> })}
        }
    }))
}

#[component]
fn Grounds(briefing: Briefing, asked: TransitionRequest) -> impl IntoView {
    let Briefing { texts, elements, evidence, pairs, rested_on, .. } = briefing;
    let TransitionRequest {
        prompt_key: key, registry_scope: scope, prompt_version: candidate, ..
    } = asked;
    let evaluation = match evidence {
        Some(evidence) => view! { <Findings evidence /> }.into_any(),
        None => view! { <p class="muted">{t!("no-evaluation-of-this-version")}</p> }.into_any(),
    };
    let (quality, has_monitors) = (href(&links::quality(&key, &scope)), !pairs.is_empty());
    view! {
        <Changes texts elements />
        <Card title=t!("evaluation")>{evaluation}</Card>
        <Card title=t!("on-traffic") aside=view! { <a href=quality>{t!("open-the-scores")}</a> }.into_any()>
            <p>{t!("so-far-known", known = rested_on.describe())} {(!has_monitors).then_some(t!("no-monitor-compares-it-with"))}</p>
        </Card>
        <PairsCard key scope candidate pairs />
    }
}

#[component]
fn Stop(stop: Execution, children: Children) -> impl IntoView {
    let title = t!("emergency-stop-of", stop = route(&stop));
    let Execution { execution_key, from_version, actor, reason, executed_at, .. } = stop;
    let (scope, key) = (stop.registry_scope, stop.prompt_key);
    let stopped = from_version.map(|version| view! { <a href=href(&links::release(&scope, &key, &version))>{t!("open-the-stopped-version")}</a> });
    view! {
        <Card title aside=stopped.into_any()>
            <dl class="facts">
                <Fact name=t!("why")>{reason.as_str().to_owned()}</Fact>
                <Fact name=t!("who")>{actor}</Fact>
                <Fact name=t!("when")><Time at=executed_at /></Fact>
                <Fact name=t!("scope")>{scope_name(&scope)}</Fact>
                <Fact name=t!("key")><code>{execution_key}</code></Fact>
            </dl>
            {children()}
        </Card>
    }
}

#[component]
fn ReviewFields(
    path: String,
    typed: String,
    effect: &'static str,
    may_approve: bool,
) -> impl IntoView {
    view! {
        <PostForm path>
            <ReasonField typed required=false />
            <div class="row">
                {may_approve.then(|| view! { <button class="primary" name="approve" value="true">{t!("approve")}</button> })}
                <button name="approve" value="false">{t!("reject")}</button>
                <small class="muted">{effect} {t!("a-rejection-needs-a-reason")}</small>
            </div>
        </PostForm>
    }
}
