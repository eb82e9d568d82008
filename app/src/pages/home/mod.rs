//! What needs a person now, worst first, and how the traffic is going.

mod attention;

use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use server::Result;
use server::features::traffic::{TrafficPeriod, TrafficQuery};
use server::platform::http::Query;
use server::store::HistoryQuery;

use self::attention::Attention;
use crate::cards::release::Entries;
use crate::cards::traffic::{TrafficCharts, period_switch};
use crate::components::{Badge, Card, Empty, Heading, Prose, Time, may};
use crate::links::{HOME, href, with_query};
use crate::page::Page;

pub async fn show(page: Page, Query(asked): Query<TrafficQuery>) -> Result<Response> {
    let (node, by) = (&page.node, page.viewer()?);
    let groups = attention::groups(&page).await?;
    let asked = TrafficQuery { period: asked.period, ..Default::default() };
    let report = node.traffic.traffic(by, &asked).await?;
    let entries = node
        .releases
        .history(by, &HistoryQuery { size: Some(6), ..Default::default() })
        .await?
        .entries;
    let is_new = node.snapshots.keys_for(by).await?.is_empty();
    Ok(page.live().render(t!("home"), move || {
        let quiet = groups.is_empty().then(|| match is_new {
            true => view! {
                <Empty title=t!("no-prompts-yet")>
                    <p><Prose text=t!("write-one-under-prompts-or") /></p>
                    <a class="button primary" href=href("/prompts")>{t!("write-the-first-one")}</a>
                </Empty>
            }.into_any(),
            false => view! {
                <div class="notice good calm">
                    <p>{t!("nothing-needs-you")}</p>
                    <span>
                        {t!("no-calls-are-failing-no")}
                        {may(Permission::Audit).then_some(t!("the-evidence-is-whole"))}
                    </span>
                </div>
            }.into_any(),
        });
        let card = |(title, items): (&'static str, Vec<Attention>)| {
            view! { <Card title><ul class="needs">{items.into_iter().map(line).collect_view()}</ul></Card> }
        };
        let figures = (!is_new).then(|| {
            let to = |period| with_query(HOME, TrafficQuery { period, ..Default::default() });
            let aside = period_switch(&[TrafficPeriod::Hour, TrafficPeriod::Day], asked.period, &to);
            let all = view! { <a href=href("/history")>{t!("all-history")}</a> }.into_any();
            view! {
                <Card title=t!("traffic") aside><TrafficCharts report asked /></Card>
                <Card title=t!("latest-changes") aside=all><Entries entries /></Card>
            }
        });
        view! {
            <Heading title=t!("home") lead=t!("what-needs-a-person-now") />
            {quiet}
            <div class="halves" aria-live="polite">{groups.into_iter().map(card).collect_view()}</div>
            {figures}
        }
    }))
}

fn line(Attention { tone, label, subject, path, detail, since }: Attention) -> impl IntoView {
    view! {
        <li class=tone.class("need")>
            <p class="row">
                <Badge tone text=label /> <a href=href(&path)>{subject}</a>
                {since.map(|at| view! { <small class="muted"><Time at /></small> })}
            </p>
            <p class="muted"><Prose text=detail /></p>
        </li>
    }
}
