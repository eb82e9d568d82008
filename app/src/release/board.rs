use axum::response::Response;
use domain::release::{BoardRow, State};
use leptos::prelude::*;
use server::Result;
use server::http::Query;
use server::release::BoardQuery;

use crate::components::{Badge, Card, Empty, Hash, Heading, Prose, StateBadge, Table, Time, Tone};
use crate::evaluation::EvidenceBadge;
use crate::links::{self, href};
use crate::page::Page;

pub async fn show(page: Page, asked: Result<Query<BoardQuery>>) -> Response {
    page.attempt(async {
        let rows = page.services.board(&asked?.0).await?.bundles;
        let groups = rows.chunk_by(|a, b| (&a.prompt_key, &a.registry_scope) == (&b.prompt_key, &b.registry_scope));
        let settings = &page.services.settings;
        Ok(page.render("Releases", || {
            let card = |rows: &[BoardRow]| {
                let configured = settings.configured_version(&rows[0].prompt_key).map(ToString::to_string);
                view! { <Releases rows=rows.to_vec() configured /> }
            };
            view! {
                <Heading title="Releases" lead="Every version of every prompt, and what the gate would say to its next step." />
                {groups.map(card).collect_view()}
                {rows.is_empty().then(|| view! {
                    <Empty title="No prompts yet">
                        <Prose text="Start a workspace with `promptgate init`, then `promptgate freeze` a prompt and `promptgate push` it." />
                    </Empty>
                })}
            }
        }))
    })
    .await
}

/// One key in one scope.
#[component]
fn Releases(rows: Vec<BoardRow>, configured: Option<String>) -> impl IntoView {
    let BoardRow { prompt_key: key, registry_scope: scope, archived, .. } = rows[0].clone();
    let title = if scope.is_global() { key.to_string() } else { format!("{key} in {scope}") };
    let has_active = rows.iter().any(|row| row.state == State::Active);
    let flags = [
        archived.then(|| (Tone::Bad, "Archived".to_owned())),
        configured.map(|version| (Tone::Warning, format!("The settings serve {version}"))),
        (!has_active && scope.is_global()).then(|| (Tone::Warning, "Nothing is ACTIVE".to_owned())),
        (!has_active && !scope.is_global())
            .then(|| (Tone::Neutral, "Follows PLATFORM_GLOBAL".to_owned())),
    ];
    let aside = view! {
        {flags.map(|flag| flag.map(|(tone, text)| view! { <Badge tone text /> }))}
        <a href=href(&links::history(&key))>"History"</a>
    };
    view! {
        <Card title aside=aside.into_any()>
            <Table columns=&["Version", "State", "Evaluation", "Next step", "Bundle", "Last change"]>
                {rows.into_iter().map(|row| view! { <Release row /> }).collect_view()}
            </Table>
        </Card>
    }
}

#[component]
fn Release(row: BoardRow) -> impl IntoView {
    let link = href(&links::release(&row.registry_scope, &row.prompt_key, &row.bundle_version));
    let next = row
        .gate
        .first()
        .filter(|_| matches!(row.state, State::Available | State::Shadow | State::Canary));
    let next = next.map(|check| match check.blockers.len() {
        0 => view! { <Badge tone=Tone::Good text=format!("Ready for {}", check.target_state) /> },
        count => view! { <Badge tone=Tone::Bad text=format!("{}: {count} to clear", check.target_state) /> },
    });
    let content = match (row.in_build, row.hash_matches_build) {
        (false, _) => Some((Tone::Neutral, "Record only")),
        (true, false) => Some((Tone::Bad, "Does not verify")),
        (true, true) => None,
    };
    view! {
        <tr>
            <th scope="row">
                <a href=link>{row.bundle_version.to_string()}</a>
                <small class="muted clamp">{row.change_summary}</small>
            </th>
            <td><StateBadge state=row.state /> {row.canary.map(|canary| view! { <small>{canary.to_string()}</small> })}</td>
            <td><EvidenceBadge evidence=row.evidence /></td>
            <td>{next}</td>
            <td><Hash hash=row.bundle_hash /> {content.map(|(tone, text)| view! { <Badge tone text /> })}</td>
            <td><Time at=row.updated_at /> {row.decision.map(|made| view! { <small class="muted">"by " {made.actor}</small> })}</td>
        </tr>
    }
}
