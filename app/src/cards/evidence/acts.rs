use domain::evidence::{AccessKind, Deletion, Fact};
use leptos::prelude::*;
use server::shared::LoggedAct;

use crate::components::numbers::counted;
use crate::components::{Badge, Card, Empty, Pager, Table, Time, Tone};
use crate::links::{self, href, with_query};

#[component]
pub fn Acts(acts: Vec<LoggedAct>, before: Option<i64>, next: Option<i64>) -> impl IntoView {
    let page = |before: Option<i64>| with_query(links::CUSTODY, [("before", before)]);
    let links =
        [(t!("newest"), before.map(|_| page(None))), (t!("older"), next.map(|_| page(next)))];
    let body = match acts.is_empty() {
        true => view! {
            <Empty title=t!("nothing-is-recorded-yet")>
                {t!("searches-reads-exports-holds-and")}
            </Empty>
        }
        .into_any(),
        false => view! {
            <Table columns=[t!("when"), t!("act"), t!("who"), t!("about"), t!("log-entry")] cards=true>
                {acts.into_iter().filter_map(row).collect_view()}
            </Table>
        }
        .into_any(),
    };
    view! { <Card title=t!("recorded-acts")>{body} <Pager links /></Card> }
}

fn row(LoggedAct { index, leaf }: LoggedAct) -> Option<impl IntoView> {
    let link = leaf.package_id().map(|id| href(&links::package(id)));
    let (tone, text, actor, about, why) = match leaf.fact {
        Fact::Access { action, actor, subject } => {
            let (tone, act) = match action {
                AccessKind::Read => (Tone::Neutral, t!("read")),
                AccessKind::Search => (Tone::Neutral, t!("search")),
                AccessKind::Compare => (Tone::Neutral, t!("comparison")),
                AccessKind::Export => (Tone::Info, t!("export")),
            };
            (tone, act, actor, subject, None)
        }
        Fact::Hold { hold_id, placed, actor, reason } => {
            let act = if placed { t!("hold-placed") } else { t!("hold-lifted") };
            (Tone::Warning, act, actor, hold_id, Some(reason))
        }
        Fact::Deletion { of, cause, actor, reason, .. } => {
            let act = if cause == Deletion::Erasure { t!("erasure") } else { t!("retention") };
            let about = t!("count-packages", count = of.len());
            (
                Tone::Bad,
                act,
                actor.unwrap_or_else(|| t!("the-server").to_owned()),
                about,
                Some(reason),
            )
        }
        Fact::Package { .. } | Fact::History { .. } | Fact::Account { .. } | Fact::Key { .. } => {
            return None;
        }
    };
    let about = match link {
        Some(link) => view! { <a href=link>{about}</a> }.into_any(),
        None => about.into_any(),
    };
    let why = why.filter(|why| !why.is_empty());
    Some(view! {
        <tr>
            <th scope="row"><Time at=leaf.at /></th>
            <td data-label=t!("act")><Badge tone text /></td>
            <td data-label=t!("who")>{actor}</td>
            <td data-label=t!("about") class="wrap">
                {about} {why.map(|why| view! { <small class="muted">{why}</small> })}
            </td>
            <td data-label=t!("log-entry") class="muted">{counted(index)}</td>
        </tr>
    })
}
