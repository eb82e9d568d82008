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
        ("Newest", asked.before.map(|_| from(None))),
        ("Older", log.next.map(|next| from(Some(next)))),
    ];
    Ok(page.render("Webhooks", move || {
        let names: Vec<String> = endpoints.iter().map(|endpoint| endpoint.name.clone()).collect();
        let deliveries = (!names.is_empty() || !log.deliveries.is_empty()).then(|| {
            view! {
                <Filter asked names />
                <Card title="Deliveries"><Deliveries deliveries=log.deliveries /> <Pager links /></Card>
            }
        });
        view! {
            <AdminHeading under=WEBHOOKS title="Webhooks" lead="What other systems were told, and whether it arrived. No message holds a prompt, an input or an answer." />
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
            <Empty title="No webhook is set up">
                <Prose text="Name an address under `webhooks` in `promptgate.yaml`, and restart." />
            </Empty>
        }
        .into_any();
    }
    let row = |endpoint: EndpointSummary| {
        let format = match (endpoint.format, endpoint.signed) {
            (Format::Standard, _) => "JSON, signed",
            (Format::Slack, true) => "Chat message, signed",
            (Format::Slack, false) => "Chat message",
        };
        let events = endpoint.events.map_or("All".to_owned(), |events| {
            events.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        });
        view! {
            <tr>
                <th scope="row">{endpoint.name}</th>
                <td data-label="Host"><code>{endpoint.origin}</code></td>
                <td data-label="Format">{format}</td>
                <td data-label="Events" class="wrap">{events}</td>
            </tr>
        }
    };
    view! {
        <Card title="Endpoints">
            <Table columns=&["Name", "Host", "Format", "Events"] cards=true>{endpoints.into_iter().map(row).collect_view()}</Table>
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
            <Field label="Endpoint"><Choice name="endpoint" options=names chosen=endpoint blank="All" /></Field>
            <Field label="Status"><Choice name="status" options=statuses chosen=status blank="All" /></Field>
            <button>"Show"</button>
        </form>
    }
}

#[component]
fn Deliveries(deliveries: Vec<Delivery>) -> impl IntoView {
    if deliveries.is_empty() {
        return view! { <Empty title="No deliveries">"A move, a rollback or an alarm appears here as it happens."</Empty> }.into_any();
    }
    let rows = deliveries.into_iter().map(move |delivery| view! { <Row delivery /> });
    view! { <Table columns=&["Event", "Endpoint", "Queued", "Status"] cards=true>{rows.collect_view()}</Table> }.into_any()
}

#[component]
fn Row(delivery: Delivery) -> impl IntoView {
    let Delivery { id, endpoint, event, summary, payload, queued_at, status, attempts, .. } =
        delivery;
    let (tone, text) = match status {
        DeliveryStatus::Delivered => (Tone::Good, "Delivered"),
        DeliveryStatus::Pending if delivery.failures == 0 => (Tone::Info, "Queued"),
        DeliveryStatus::Pending => (Tone::Warning, "Retrying"),
        DeliveryStatus::Failed => (Tone::Bad, "Given up"),
    };
    let last =
        attempts.last().map(|attempt| view! { <small class="muted">{answer(attempt)}</small> });
    let next = delivery
        .next_attempt_at
        .map(|at| view! { <small class="muted">"Next try " <Time at /></small> });
    let tried = attempts
        .iter()
        .map(|attempt| view! { <li><Time at=attempt.at /> ": " {answer(attempt)}</li> })
        .collect_view();
    let path = format!("{WEBHOOKS}/{id}/resend");
    let again = may(Permission::Administer).then(
        || view! { <PostForm path><div class="row"><button>"Send again"</button></div></PostForm> },
    );
    view! {
        <tr>
            <td class="wrap">
                <strong>{event.to_string()}</strong>
                <p>{summary}</p>
                <details class="delivery">
                    <summary>"Body and attempts"</summary>
                    <div class="stack"><code>{id}</code> <pre>{payload}</pre> <ul>{tried}</ul> {again}</div>
                </details>
            </td>
            <td data-label="Endpoint">{endpoint}</td>
            <td data-label="Queued"><Time at=queued_at /></td>
            <td data-label="Status"><Badge tone text /> {last} {next}</td>
        </tr>
    }
}

fn answer(attempt: &DeliveryAttempt) -> String {
    let status = attempt.http_status.map(|status| format!("HTTP {status}"));
    status.or_else(|| attempt.error.clone()).unwrap_or_default()
}
