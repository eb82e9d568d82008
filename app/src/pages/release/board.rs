use std::collections::{BTreeMap, BTreeSet};

use axum::response::Response;
use domain::access::Permission;
use domain::inspection::Verdict;
use domain::release::BoardRow;
use domain::{Scope, Version};
use engine::registry::State;
use leptos::prelude::*;
use server::Result;
use server::features::release::{BoardQuery, Health};
use server::platform::http::Query;

use crate::cards::evaluation::EvidenceBadge;
use crate::cards::release::ReleaseBadges;
use crate::cards::rollout::RolloutsCard;
use crate::components::numbers::{UNKNOWN, counted, grouped, percent};
use crate::components::{
    Badge, Card, Choice, Empty, Field, Heading, KeySearch, Prose, StateBadge, Table, Time, Tone,
    may_on,
};
use crate::fields::optional;
use crate::islands::KeepFresh;
use crate::links::{self, href};
use crate::page::Page;

const PATH: &str = "/releases";
const LEAD: &str = "Every version of every prompt, and what the gate would say to its next step.";
const FIRST_STEPS: &str = "Write one under Prompts, or run `promptgate init`, `freeze` and `push`.";

pub async fn show(page: Page, Query(search): Query<KeySearch>) -> Result<Response> {
    let node = &page.node;
    let (scope, places) = (
        optional::<Scope>("Scope", &search.registry_scope)?,
        node.releases.scopes(page.viewer()?).await?,
    );
    let here = places.iter().filter(|(_, own)| scope.as_ref().is_none_or(|scope| scope == own));
    let keys: BTreeSet<_> = here.map(|(key, _)| key.clone()).collect();
    let ((keys, has_more), mut prompts) = (search.select(keys.into_iter().collect()), Vec::new());
    for key in keys {
        let health = node.releases.health(page.viewer()?, &key).await?;
        let asked =
            BoardQuery { registry_scope: scope.clone(), prompt_key: Some(key), after: None };
        prompts.push((node.releases.board(page.viewer()?, &asked).await?.bundles, health));
    }
    let stalled = node.rollouts.stalled_rollouts(page.viewer()?).await?;
    let scopes: BTreeSet<String> = places.iter().map(|(_, scope)| scope.to_string()).collect();
    Ok(page.render("Releases", || {
        let cards = prompts.iter().flat_map(|(rows, health)| {
            rows.chunk_by(|a, b| a.registry_scope == b.registry_scope).map(|rows| {
                let configured = node.settings.configured_version(&rows[0].prompt_key).map(ToString::to_string);
                view! { <Releases rows=rows.to_vec() health=health.clone() configured /> }
            })
        });
        let empty = prompts.is_empty().then(|| match places.is_empty() {
            true => view! { <Empty title="No prompts yet"><Prose text=FIRST_STEPS /></Empty> },
            false => view! { <Empty title="No prompt matches">"Try a part of its key, or all scopes."</Empty> },
        });
        let (pager, options) = (search.pager(PATH, has_more), Vec::from_iter(scopes));
        let KeySearch { q, registry_scope: chosen, .. } = search;
        view! {
            <Heading title="Releases" lead=LEAD />
            <form class="card search" role="search" method="get" action=href(PATH)>
                <Field label="Find a prompt"><input name="q" type="search" value=q /></Field>
                <Field label="Scope"><Choice name="registryScope" options chosen blank="All scopes" /></Field>
                <div class="row"><button>"Show"</button></div>
            </form>
            <KeepFresh />
            <div id="live" class="stack">
                <RolloutsCard title="Rollouts that need a person" rollouts=stalled />
                {cards.collect_view()} {empty} {pager}
            </div>
        }
    }))
}

/// One key in one scope.
#[component]
fn Releases(
    mut rows: Vec<BoardRow>,
    health: BTreeMap<Version, Health>,
    configured: Option<String>,
) -> impl IntoView {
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
    let order = [State::Active, State::Canary, State::Shadow, State::Available, State::Deprecated];
    rows.sort_by_key(|row| {
        order.iter().position(|state| *state == row.state).unwrap_or(order.len())
    });
    let in_state = |state: State| rows.iter().find(|row| row.state == state);
    // A first version has nothing to go back to.
    let has_past =
        rows.iter().filter(|row| row.decision.is_some()).count() > 1 || !scope.is_global();
    let stop = in_state(State::Canary)
        .or(in_state(State::Active))
        .filter(|_| {
            may_on(Permission::Release, &rows[0].prompt_key, Some(&rows[0].registry_scope))
                && has_past
                && !archived
        })
        .map(|row| {
            let link = href(&links::stop(&scope, &key, &row.bundle_version));
            view! { <a class="button danger" href=link>"Emergency stop"</a> }
        });
    let aside = view! {
        {flags.map(|flag| flag.map(|(tone, text)| view! { <Badge tone text /> }))}
        <a href=href(&links::prompt(&key))>"Edit and try"</a>
        <a href=href(&links::history(&key))>"History"</a>
        {stop}
    };
    let has_canary = in_state(State::Canary).is_some();
    let release = |row: BoardRow| {
        let health = health.get(&row.bundle_version).copied().unwrap_or_default();
        view! { <Release row health has_canary /> }
    };
    let (rows, columns) = (
        rows.into_iter().map(release).collect_view(),
        &["Version", "State", "Traffic", "Health", "Evaluation", "Next step", "Last change"],
    );
    view! { <Card title aside=aside.into_any()><Table columns cards=true>{rows}</Table></Card> }
}

#[component]
fn HealthCell(health: Health, inspections: String) -> impl IntoView {
    let errors = (health.calls > 0).then(|| match health.failed_calls {
        0 => "No failed call".to_owned(),
        failed => format!("{} of calls failed", percent(failed as f64 / health.calls as f64)),
    });
    let findings = (health.failed_inspections > 0).then(|| {
        let text = format!("Inspector: {} failed", counted(health.failed_inspections));
        view! { <small><a href=href(&inspections) title="In the last 24 hours">{text}</a></small> }
    });
    let unknown = (errors.is_none() && findings.is_none()).then_some(UNKNOWN);
    view! { {errors} {findings} {unknown} }
}

#[component]
fn Release(row: BoardRow, health: Health, has_canary: bool) -> impl IntoView {
    let link = href(&links::release(&row.registry_scope, &row.prompt_key, &row.bundle_version));
    let next = row
        .gate
        .first()
        .filter(|_| matches!(row.state, State::Available | State::Shadow | State::Canary));
    let next = next.map(|check| match check.blockers.len() {
        0 => view! { <Badge tone=Tone::Good text=format!("Ready for {}", check.target_state) /> },
        count => view! { <Badge tone=Tone::Bad text=format!("{}: {count} to clear", check.target_state) /> },
    });
    let marks = view! { <ReleaseBadges row=row.clone() /> };
    let content = match (row.in_build, row.hash_matches_build) {
        (false, _) => Some((Tone::Neutral, "Record only")),
        (true, false) => Some((Tone::Bad, "Does not verify")),
        (true, true) => None,
    };
    let share = match (row.state, &row.canary) {
        (State::Canary, Some(canary)) => canary.to_string(),
        (State::Active, _) => if has_canary { "The rest" } else { "All" }.to_owned(),
        (State::Shadow, _) => "Copies only".to_owned(),
        _ => UNKNOWN.to_owned(),
    };
    let served = (health.requests > 0)
        .then(|| view! { <small class="muted">{grouped(health.requests)} " so far"</small> });
    let inspections =
        links::inspected(row.prompt_key.as_str(), row.bundle_version.as_str(), Verdict::Fail);
    view! {
        <tr>
            <th scope="row">
                <a href=link title=row.bundle_hash.to_string()>{row.bundle_version.to_string()}</a>
                <small class="muted clamp summary">{row.change_summary}</small>
            </th>
            <td data-label="State"><StateBadge state=row.state /> " " {marks} {content.map(|(tone, text)| view! { <Badge tone text /> })}</td>
            <td data-label="Traffic">{share} {served}</td>
            <td data-label="Health"><HealthCell health inspections /></td>
            <td data-label="Evaluation"><EvidenceBadge evidence=row.evidence /></td>
            <td data-label="Next step">{next}</td>
            <td data-label="Changed"><small><Time at=row.updated_at /></small> {row.decision.map(|made| view! { <small class="muted">"by " {made.actor}</small> })}</td>
        </tr>
    }
}
