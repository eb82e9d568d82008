use axum::http::StatusCode;
use axum::response::Response;
use domain::release::{Execution, Verdict};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::http::{Form, Path};
use server::release::Waiting;

use super::proposal::{ProposalCard, Proposals};
use super::rollback::{Executions, route};
use crate::components::{Card, Empty, Fact, Heading, Notice, PostForm, ReasonField, Time};
use crate::links::{self, href};
use crate::page::Page;
use crate::rollout::RolloutsCard;

const ALREADY_DONE: &str = "The traffic has moved, and neither verdict moves it back.";
const NOT_YET_DONE: &str =
    "An approval takes effect at once. Its author withdraws it by rejecting.";

#[derive(Deserialize)]
pub struct Review {
    approve: bool,
    #[serde(default)]
    reason: String,
}

pub async fn show(page: Page) -> Response {
    page.attempt(queue(&page, None, None)).await
}

pub async fn review(
    page: Page,
    Caller(by): Caller,
    key: Result<Path<String>>,
    typed: Result<Form<Review>>,
) -> Response {
    page.attempt(async {
        let (Path(key), Form(typed)) = (key?, typed?);
        let verdict = if typed.approve { Verdict::Approve } else { Verdict::Reject };
        let reviewed =
            async { page.services.review(&by, &key, verdict, &typed.reason.parse()?).await };
        let (status, notice) = match reviewed.await {
            Ok(result) if result.reasons().is_empty() => return Ok(page.redirect("/approvals")),
            Ok(result) => {
                let reasons = result.reasons();
                (
                    StatusCode::UNPROCESSABLE_ENTITY,
                    Notice::refusal("The review was refused.", reasons),
                )
            }
            Err(error) => (error.status, Notice::from(&error)),
        };
        queue(&page.with_status(status), Some(notice), Some((key, typed.reason))).await
    })
    .await
}

/// `typed` is an execution key and the reason that was typed for it.
async fn queue(
    page: &Page,
    notice: Option<Notice>,
    typed: Option<(String, String)>,
) -> Result<Response> {
    let (waiting, (reviewed, closed)) =
        (page.services.awaiting_review().await?, page.services.lately_reviewed().await?);
    let (may_act, stalled) = (page.may_act(), page.services.stalled_rollouts().await?);
    Ok(page.render("Approvals", move || {
        let nothing_waits = waiting.is_empty() && stalled.is_empty();
        let form = |key: &str, effect: &'static str| {
            let typed = typed.clone().filter(|(typed_for, _)| typed_for == key).unwrap_or_default().1;
            let path = format!("/approvals/{key}");
            may_act.then(|| view! { <ReviewForm path typed effect /> })
        };
        let card = |item: Waiting| match item {
            Waiting::EmergencyStop(stop) => {
                let form = form(&stop.execution_key, ALREADY_DONE);
                view! { <Stop stop=*stop>{form}</Stop> }.into_any()
            }
            Waiting::Proposal(proposal) => {
                let effect = if proposal.is_emergency() { ALREADY_DONE } else { NOT_YET_DONE };
                let form = form(&proposal.execution_key, effect);
                view! { <ProposalCard proposal=*proposal>{form}</ProposalCard> }.into_any()
            }
        };
        view! {
            <Heading title="Approvals" lead="Promotions, waivers and policy changes wait here for a second admin. An emergency acts first, and is reviewed here afterwards." />
            {notice.map(Notice::view)}
            {waiting.into_iter().map(card).collect_view()}
            <RolloutsCard title="Rollouts that need a person" rollouts=stalled />
            {nothing_waits.then(|| view! { <Empty title="Nothing is waiting">"A request or an emergency appears here as soon as it is made."</Empty> })}
            {(!closed.is_empty()).then(|| view! { <Card title="Requests closed lately"><Proposals proposals=closed /></Card> })}
            {(!reviewed.is_empty()).then(|| view! { <Card title="Reviewed lately"><Executions executions=reviewed /></Card> })}
        }
    }))
}

#[component]
fn Stop(stop: Execution, children: Children) -> impl IntoView {
    let title = format!("Emergency stop of {}", route(&stop));
    let Execution {
        execution_key,
        registry_scope: scope,
        prompt_key: key,
        from_version,
        actor,
        reason,
        executed_at,
        ..
    } = stop;
    let stopped = from_version.map(|version| view! { <a href=href(&links::release(&scope, &key, &version))>"Open the stopped version"</a> });
    view! {
        <Card title aside=stopped.into_any()>
            <dl class="facts">
                <Fact name="Why">{reason.as_str().to_owned()}</Fact>
                <Fact name="Who">{actor}</Fact>
                <Fact name="When"><Time at=executed_at /></Fact>
                <Fact name="Scope">{scope.to_string()}</Fact>
                <Fact name="Key"><code>{execution_key}</code></Fact>
            </dl>
            {children()}
        </Card>
    }
}

#[component]
fn ReviewForm(path: String, typed: String, effect: &'static str) -> impl IntoView {
    view! {
        <PostForm path>
            <ReasonField typed required=false />
            <div class="row">
                <button class="primary" name="approve" value="true">"Approve"</button>
                <button name="approve" value="false">"Reject"</button>
                <small class="muted">{effect} " A rejection needs a reason."</small>
            </div>
        </PostForm>
    }
}
