//! The providers that the settings name, each with a connection test.

use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::providers::{ConnectionOutcome, ConnectionTest, ProviderSummary};
use server::platform::http::Form;

use super::frame::AdminHeading;
use crate::components::{Card, Empty, Fact, Notice, PostForm, Prose, Tone, may};
use crate::page::Page;

pub const PATH: &str = "/admin/providers";

#[derive(Deserialize)]
pub struct Chosen {
    name: String,
}

pub async fn show(page: Page) -> Response {
    list(&page, None)
}

pub async fn test(page: Page, Form(Chosen { name }): Form<Chosen>) -> Result<Response> {
    let test = page.node.connections.test_provider(&name).await?;
    Ok(list(&page, Some((name, test))))
}

fn list(page: &Page, mut tested: Option<(String, ConnectionTest)>) -> Response {
    let providers = page.node.connections.provider_summaries();
    page.render(t!("providers"), move || {
        let none = providers.is_empty().then(|| {
            view! {
                <Empty title=t!("no-provider-is-set-up")>
                    <Prose text=t!("name-one-under-providers-in") />
                </Empty>
            }
        });
        let card = |provider: ProviderSummary| {
            let test = tested.take_if(|(name, _)| *name == provider.name).map(|(_, test)| test);
            view! { <Provider provider test /> }
        };
        let cards = providers.into_iter().map(card).collect_view();
        view! {
            <AdminHeading under=PATH title=t!("providers") lead=t!("where-prompts-are-sent-as") />
            {none}
            {cards}
        }
    })
}

#[component]
fn Provider(provider: ProviderSummary, test: Option<ConnectionTest>) -> impl IntoView {
    let ProviderSummary { name, kind, base_url, label, has_key, fault } = provider;
    let (protocol, vendor) = (kind.spec().title, kind.spec().vendor_url);
    let address = base_url.map_or(vendor.into_any(), |url| view! { <code>{url}</code> }.into_any());
    let key = match (fault, has_key) {
        (Some(_), _) => t!("missing"),
        (None, true) => t!("set"),
        (None, false) => t!("none-title"),
    };
    let title = name.clone();
    let form = (may(Permission::Administer) && fault.is_none()).then(|| {
        view! { <PostForm path=PATH><div class="row"><button name="name" value=name>{t!("test-the-connection")}</button></div></PostForm> }
    });
    let fault = fault.map(|why| Notice::new(Tone::Warning, t!("not-in-use", why)).view());
    view! {
        <Card title>
            <dl class="facts">
                <Fact name=t!("protocol")>{protocol}</Fact>
                <Fact name=t!("address")>{address}</Fact>
                <Fact name=t!("api-key")>{key}</Fact>
                {label.map(|label| view! { <Fact name=t!("label")>{label}</Fact> })}
            </dl>
            {fault}
            {test.map(|test| view! { <Tested test /> })}
            {form}
        </Card>
    }
}

#[component]
fn Tested(test: ConnectionTest) -> impl IntoView {
    let ConnectionTest { outcome, detail, models, elapsed_ms } = test;
    let (tone, verdict) = match outcome {
        ConnectionOutcome::Connected => (Tone::Good, t!("connected")),
        ConnectionOutcome::Unconfirmed => (Tone::Warning, t!("reached-but-not-confirmed")),
        ConnectionOutcome::KeyRefused => (Tone::Bad, t!("the-key-was-refused")),
        ConnectionOutcome::Failed => (Tone::Bad, t!("failed")),
    };
    let models = (!models.is_empty()).then(|| {
        let (summary, is_short) = (t!("models-models", models = models.len()), models.len() <= 10);
        let items = models.into_iter().map(|id| view! { <li><code>{id}</code></li> }).collect_view();
        view! { <details open=is_short><summary>{summary}</summary> <ul class="plain long">{items}</ul></details> }
    });
    view! {
        {Notice::new(tone, t!("verdict-elapsed-ms-ms-detail", verdict, elapsed_ms, detail)).view()}
        {models}
    }
}
