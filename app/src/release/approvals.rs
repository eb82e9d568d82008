use axum::http::StatusCode;
use axum::response::Response;
use domain::release::{Execution, Verdict};
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::access::Caller;
use server::http::{Form, Path};

use super::rollback::{Executions, route};
use crate::components::{Card, Empty, Fact, Heading, Notice, PostForm, ReasonField, Time};
use crate::links::{self, href};
use crate::page::Page;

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
            Ok(result) if result.refusals.is_empty() => return Ok(page.redirect("/approvals")),
            Ok(result) => {
                let reasons = result.refusals.iter().map(|refusal| refusal.with_explanation());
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
    let (waiting, reviewed) =
        (page.services.awaiting_review().await?, page.services.lately_reviewed().await?);
    let may_act = page.may_act();
    Ok(page.render("Approvals", move || {
        let nothing_waits = waiting.is_empty();
        let card = |stop: Execution| {
            let typed = typed.clone().filter(|(key, _)| *key == stop.execution_key).unwrap_or_default().1;
            view! { <Stop stop typed may_act /> }
        };
        view! {
            <Heading title="Approvals" lead="An emergency stop acts first, and a second admin reviews it here. A review moves no traffic." />
            {notice.map(Notice::view)}
            {waiting.into_iter().map(card).collect_view()}
            {nothing_waits.then(|| view! { <Empty title="Nothing is waiting">"An emergency stop appears here as soon as it is made."</Empty> })}
            {(!reviewed.is_empty()).then(|| view! { <Card title="Reviewed lately"><Executions executions=reviewed /></Card> })}
        }
    }))
}

#[component]
fn Stop(stop: Execution, typed: String, may_act: bool) -> impl IntoView {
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
    let path = format!("/approvals/{execution_key}");
    view! {
        <Card title aside=stopped.into_any()>
            <dl class="facts">
                <Fact name="Why">{reason.as_str().to_owned()}</Fact>
                <Fact name="Who">{actor}</Fact>
                <Fact name="When"><Time at=executed_at /></Fact>
                <Fact name="Scope">{scope.to_string()}</Fact>
                <Fact name="Key"><code>{execution_key}</code></Fact>
            </dl>
            {may_act.then(|| view! {
                <PostForm path>
                    <ReasonField typed required=false />
                    <div class="row">
                        <button class="primary" name="approve" value="true">"Approve"</button>
                        <button name="approve" value="false">"Reject"</button>
                        <small class="muted">"A rejection needs a reason."</small>
                    </div>
                </PostForm>
            })}
        </Card>
    }
}
