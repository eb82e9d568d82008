use axum::response::Response;
use domain::access::Permission;
use domain::webhook::{Delivery, DeliveryAttempt, DeliveryStatus, Format};
use leptos::prelude::*;
use server::Result;
use server::platform::http::{Path, Query};
use server::shared::EndpointSummary;
use server::store::DeliveryQuery;

use super::frame::AdminHeading;
use crate::components::{
    Badge, Card, Choice, Empty, Field, Pager, PostForm, Prose, Table, Time, Tone, may,
};
use crate::links::{WEBHOOKS, href, with_query};
use crate::page::Page;

pub async fn show(page: Page, Query(asked): Query<DeliveryQuery>) -> Result<Response> {
    let (log, endpoints) =
        (page.node.webhooks.deliveries(&asked).await?, page.node.webhooks.webhook_endpoints());
    let from =
        |before: Option<i64>| with_query(WEBHOOKS, DeliveryQuery { before, ..asked.clone() });
    let links = [
        (t!("newest"), asked.before.map(|_| from(None))),
        (t!("older"), log.next.map(|next| from(Some(next)))),
    ];
    Ok(page.render(t!("webhooks"), move || {
        let names: Vec<String> = endpoints.iter().map(|endpoint| endpoint.name.clone()).collect();
        let deliveries = (!names.is_empty() || !log.deliveries.is_empty()).then(|| {
            view! {
                <Filter asked names />
                <Card title=t!("deliveries")><Deliveries deliveries=log.deliveries /> <Pager links /></Card>
            }
        });
        view! {
            <AdminHeading under=WEBHOOKS title=t!("webhooks") lead=t!("what-other-systems-were-told") />
            <Endpoints endpoints />
            {deliveries}
        }
    }))
}

pub async fn resend(page: Page, Path(id): Path<String>) -> Result<Response> {
    page.node.webhooks.send_again(&id).await?;
    Ok(page.redirect(WEBHOOKS))
}

#[component]
fn Endpoints(endpoints: Vec<EndpointSummary>) -> impl IntoView {
    if endpoints.is_empty() {
        return view! {
            <Empty title=t!("no-webhook-is-set-up")>
                <Prose text=t!("name-an-address-under-webhooks") />
            </Empty>
        }
        .into_any();
    }
    let row = |endpoint: EndpointSummary| {
        let format = match (endpoint.format, endpoint.signed) {
            (Format::Standard, _) => t!("json-signed"),
            (Format::Slack, true) => t!("chat-message-signed"),
            (Format::Slack, false) => t!("chat-message"),
        };
        let events = endpoint.events.map_or(t!("all").to_owned(), |events| {
            events.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        });
        view! {
            <tr>
                <th scope="row">{endpoint.name}</th>
                <td data-label=t!("host")><code>{endpoint.origin}</code></td>
                <td data-label=t!("format")>{format}</td>
                <td data-label=t!("events") class="wrap">{events}</td>
            </tr>
        }
    };
    view! {
        <Card title=t!("endpoints")>
            <Table columns=[t!("name"), t!("host"), t!("format"), t!("events")] cards=true>{endpoints.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
    .into_any()
}

#[component]
fn Filter(asked: DeliveryQuery, names: Vec<String>) -> impl IntoView {
    let statuses = [DeliveryStatus::Pending, DeliveryStatus::Delivered, DeliveryStatus::Failed];
    let statuses: Vec<String> = statuses.iter().map(ToString::to_string).collect();
    let status = asked.status.map(|status| status.to_string()).unwrap_or_default();
    let endpoint = asked.endpoint.unwrap_or_default();
    view! {
        <form class="fields filter" method="get" action=href(WEBHOOKS)>
            <Field label=t!("endpoint")><Choice name="endpoint" options=names chosen=endpoint blank=t!("all") /></Field>
            <Field label=t!("status")><Choice name="status" options=statuses chosen=status blank=t!("all") /></Field>
            <button>{t!("show")}</button>
        </form>
    }
}

#[component]
fn Deliveries(deliveries: Vec<Delivery>) -> impl IntoView {
    if deliveries.is_empty() {
        return view! { <Empty title=t!("no-deliveries")>{t!("a-move-a-rollback-or")}</Empty> }
            .into_any();
    }
    let rows = deliveries.into_iter().map(move |delivery| view! { <Row delivery /> });
    view! { <Table columns=[t!("event"), t!("endpoint"), t!("queued"), t!("status")] cards=true>{rows.collect_view()}</Table> }.into_any()
}

#[component]
fn Row(delivery: Delivery) -> impl IntoView {
    let Delivery { id, endpoint, event, summary, payload, queued_at, status, attempts, .. } =
        delivery;
    let (tone, text) = match status {
        DeliveryStatus::Delivered => (Tone::Good, t!("delivered")),
        DeliveryStatus::Pending if delivery.failures == 0 => (Tone::Info, t!("queued")),
        DeliveryStatus::Pending => (Tone::Warning, t!("retrying")),
        DeliveryStatus::Failed => (Tone::Bad, t!("given-up")),
    };
    let last =
        attempts.last().map(|attempt| view! { <small class="muted">{answer(attempt)}</small> });
    let next = delivery
        .next_attempt_at
        .map(|at| view! { <small class="muted">{t!("next-try")} <Time at /></small> });
    let tried = attempts
        .iter()
        .map(|attempt| view! { <li><Time at=attempt.at /> ": " {answer(attempt)}</li> })
        .collect_view();
    let path = format!("{WEBHOOKS}/{id}/resend");
    let again = may(Permission::Administer).then(
        || view! { <PostForm path><div class="row"><button>{t!("send-again")}</button></div></PostForm> },
    );
    view! {
        <tr>
            <td class="wrap">
                <strong>{event.to_string()}</strong>
                <p>{summary}</p>
                <details class="delivery">
                    <summary>{t!("body-and-attempts")}</summary>
                    <div class="stack"><code>{id}</code> <pre>{payload}</pre> <ul>{tried}</ul> {again}</div>
                </details>
            </td>
            <td data-label=t!("endpoint")>{endpoint}</td>
            <td data-label=t!("queued")><Time at=queued_at /></td>
            <td data-label=t!("status")><Badge tone text /> {last} {next}</td>
        </tr>
    }
}

fn answer(attempt: &DeliveryAttempt) -> String {
    let status = attempt.http_status.map(|status| format!("HTTP {status}"));
    status.or_else(|| attempt.error.clone()).unwrap_or_default()
}
