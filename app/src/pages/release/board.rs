use std::collections::{BTreeMap, BTreeSet};

use axum::response::Response;
use domain::access::Permission;
use domain::inspection::Verdict;
use domain::release::{BoardRow, VersionQuery};
use domain::usage::{CallHealth, TrafficCounts};
use domain::{PromptKey, Scope, Version};
use engine::registry::State;
use leptos::prelude::*;
use server::Result;

use server::features::traffic::{TrafficPeriod, TrafficQuery};
use server::platform::http::Query;

use crate::cards::evaluation::EvidenceBadge;
use crate::cards::release::{ReleaseBadges, shadow_trouble};
use crate::cards::rollout::RolloutsCard;
use crate::cards::traffic::{TrafficCharts, period_switch};
use crate::components::numbers::{UNKNOWN, counted, grouped, percent};
use crate::components::{
    Badge, Card, Choice, Empty, Field, Heading, KeySearch, Prose, StateBadge, Table, Time, Tone,
    may_on,
};
use crate::fields::optional;
use crate::links::{self, href, with_query};
use crate::page::Page;

const PATH: &str = "/releases";

/// How one release is doing now.
#[derive(Clone, Default)]
struct Condition {
    /// In the last hour.
    traffic: TrafficCounts,
    is_down: bool,
    shadow_trouble: Option<&'static str>,
}

/// The rows of each key in each scope, with how they are doing.
async fn conditions(
    page: &Page,
    keys: &[PromptKey],
    scope: Option<&Scope>,
) -> Result<Vec<Vec<(BoardRow, Condition)>>> {
    let (node, by) = (&page.node, page.viewer()?);
    let rows = node.releases.board_rows(by, keys, scope).await?;
    let (mut by_scope, mut all) = (BTreeMap::new(), Vec::new());
    for scope in rows.iter().map(|row| row.registry_scope.clone()).collect::<BTreeSet<_>>() {
        let traffic = node.traffic.last_hour(by, keys, &scope).await?;
        by_scope.insert(scope, traffic);
    }
    for row in rows {
        let version = (row.prompt_key.clone(), row.bundle_version.clone());
        let traffic = by_scope[&row.registry_scope].get(&version).copied().unwrap_or_default();
        let is_down = row.state.serves() && traffic.health() == CallHealth::Down;
        let mut condition = Condition { traffic, is_down, shadow_trouble: None };
        if row.state == State::Shadow {
            let (registry_scope, (prompt_key, prompt_version)) =
                (row.registry_scope.clone(), version);
            let release = VersionQuery { registry_scope, prompt_key, prompt_version };
            condition.shadow_trouble = shadow_trouble(&node.shadows.shadow_status(&release).await?);
        }
        all.push((row, condition));
    }
    let together = all.chunk_by(|(a, _), (b, _)| {
        (&a.prompt_key, &a.registry_scope) == (&b.prompt_key, &b.registry_scope)
    });
    Ok(together.map(<[_]>::to_vec).collect())
}

pub async fn show(
    page: Page,
    Query(search): Query<KeySearch>,
    Query(whole): Query<TrafficQuery>,
) -> Result<Response> {
    let node = &page.node;
    let (scope, places) = (
        optional::<Scope>(t!("scope"), &search.registry_scope)?,
        node.releases.scopes(page.viewer()?).await?,
    );
    let here = places.iter().filter(|(_, own)| scope.as_ref().is_none_or(|scope| scope == own));
    let keys: BTreeSet<_> = here.map(|(key, _)| key.clone()).collect();
    let (keys, has_more) = search.select(keys.into_iter().collect());
    let prompts = conditions(&page, &keys, scope.as_ref()).await?;
    let stalled = node.rollouts.stalled_rollouts(page.viewer()?).await?;
    let scopes: BTreeSet<String> = places.iter().map(|(_, scope)| scope.to_string()).collect();
    let whole = TrafficQuery { prompt_key: None, ..whole };
    let report = node.traffic.traffic(page.viewer()?, &whole).await?;
    Ok(page.live().render(t!("releases"), || {
        let cards = prompts.iter().cloned().map(|rows| {
            let configured = node.settings.configured_version(&rows[0].0.prompt_key).map(ToString::to_string);
            view! { <Releases rows configured /> }
        });
        let traffic = (!places.is_empty() && search.q.is_empty()).then(|| {
            let to = |period| with_query(PATH, TrafficQuery { period, ..whole.clone() });
            let aside = period_switch(&[TrafficPeriod::Hour, TrafficPeriod::Day], whole.period, &to);
            view! { <Card title=t!("traffic-of-all-prompts") aside><TrafficCharts report asked=whole /></Card> }
        });
        let empty = prompts.is_empty().then(|| match places.is_empty() {
            true => view! { <Empty title=t!("no-prompts-yet")><Prose text=t!("write-one-under-prompts-or") /></Empty> },
            false => view! { <Empty title=t!("no-prompt-matches")>{t!("try-a-part-of-its-key")}</Empty> },
        });
        let (pager, options) = (search.pager(PATH, has_more), Vec::from_iter(scopes));
        let KeySearch { q, registry_scope: chosen, .. } = search;
        view! {
            <Heading title=t!("releases") lead=t!("every-version-of-every-prompt")>
                <a class="button" href=href("/evaluations")>{t!("evaluations")}</a>
                <a class="button" href=href("/history")>{t!("history")}</a>
            </Heading>
            {traffic.map(|card| view! { <div class="later-on-phones">{card}</div> })}
            <form class="card search" role="search" method="get" action=href(PATH)>
                <Field label=t!("find-a-prompt")><input name="q" type="search" value=q /></Field>
                <Field label=t!("scope")><Choice name="registryScope" options chosen blank=t!("all-scopes-title") /></Field>
                <div class="row"><button>{t!("show")}</button></div>
            </form>
            <RolloutsCard title=t!("rollouts-that-need-a-person") rollouts=stalled />
            <div class="board stack">{cards.collect_view()}</div> {empty} {pager}
        }
    }))
}

/// One key in one scope.
#[component]
fn Releases(rows: Vec<(BoardRow, Condition)>, configured: Option<String>) -> impl IntoView {
    let conditions: BTreeMap<Version, Condition> =
        rows.iter().map(|(row, it)| (row.bundle_version.clone(), it.clone())).collect();
    let mut rows: Vec<BoardRow> = rows.into_iter().map(|(row, _)| row).collect();
    let BoardRow { prompt_key: key, registry_scope: scope, archived, .. } = rows[0].clone();
    let title = if scope.is_global() { key.to_string() } else { t!("key-in-scope", key, scope) };
    let has_active = rows.iter().any(|row| row.state == State::Active);
    let flags = [
        archived.then(|| (Tone::Bad, t!("archived").to_owned())),
        configured.map(|version| (Tone::Warning, t!("the-settings-serve", version))),
        (!has_active && scope.is_global())
            .then(|| (Tone::Warning, t!("nothing-is-active").to_owned())),
        (!has_active && !scope.is_global())
            .then(|| (Tone::Neutral, t!("follows-the-global-scope").to_owned())),
    ];
    let order = [State::Active, State::Canary, State::Shadow, State::Available, State::Deprecated];
    rows.sort_by_key(|row| {
        order.iter().position(|state| *state == row.state).unwrap_or(order.len())
    });
    let in_state = |state: State| rows.iter().find(|row| row.state == state);
    let stop = (rows.iter().find(|row| row.stoppable))
        .filter(|_| may_on(Permission::Release, &key, Some(&scope)))
        .map(|row| {
            let link = href(&links::stop(&scope, &key, &row.bundle_version));
            view! { <a class="button danger" href=link>{t!("emergency-stop")}</a> }
        });
    let aside = view! {
        {flags.map(|flag| flag.map(|(tone, text)| view! { <Badge tone text /> }))}
        <a href=href(&links::prompt_in(&key, &scope))>{t!("open-the-prompt")}</a>
        {stop}
    };
    let has_canary = in_state(State::Canary).is_some();
    let release = |row: BoardRow| {
        let condition = conditions.get(&row.bundle_version).cloned().unwrap_or_default();
        view! { <Release row condition has_canary /> }
    };
    let (rows, columns) = (
        rows.into_iter().map(release).collect_view(),
        [
            t!("version"),
            t!("state"),
            t!("traffic"),
            t!("last-hour"),
            t!("evaluation"),
            t!("next-step"),
            t!("last-change"),
        ],
    );
    view! { <Card title aside=aside.into_any()><Table columns cards=true>{rows}</Table></Card> }
}

#[component]
fn HealthCell(condition: Condition, failed_inspections: i64, inspections: String) -> impl IntoView {
    let errors = condition.traffic.failure_rate().map(|rate| match condition.traffic.failed {
        _ if condition.is_down => view! { <Badge tone=Tone::Bad text=t!("down") /> }.into_any(),
        0 => t!("no-failed-call").into_any(),
        _ => t!("of-calls-failed", share = percent(rate)).into_any(),
    });
    let findings = (failed_inspections > 0).then(|| {
        let text = t!("inspector-failed-inspections-failed", failed_inspections = counted(failed_inspections));
        view! { <small><a href=href(&inspections) title=t!("in-the-last-24-hours")>{text}</a></small> }
    });
    let unknown = (errors.is_none() && findings.is_none()).then_some(UNKNOWN);
    view! { {errors} {findings} {unknown} }
}

#[component]
fn Release(row: BoardRow, condition: Condition, has_canary: bool) -> impl IntoView {
    let link = href(&links::release(&row.registry_scope, &row.prompt_key, &row.bundle_version));

    let next = match condition.shadow_trouble {
        _ if row.next_step.is_empty() => None,
        Some(text) if !row.pairs.is_empty() => {
            Some(view! { <Badge tone=Tone::Warning text /> }.into_any())
        }

        _ => Some(view! { <Prose text=row.next_step.clone() /> }.into_any()),
    };
    let marks = view! { <ReleaseBadges row=row.clone() /> };
    let content = match (row.in_build, row.hash_matches_build) {
        (false, _) => Some((Tone::Neutral, t!("record-only"))),
        (true, false) => Some((Tone::Bad, t!("does-not-verify"))),
        (true, true) => None,
    };
    let share = match (row.state, &row.canary) {
        (State::Canary, Some(canary)) => canary.to_string(),
        (State::Active, _) => if has_canary { t!("the-rest") } else { t!("all") }.to_owned(),
        (State::Shadow, _) => condition.shadow_trouble.unwrap_or(t!("copies-only")).to_owned(),
        _ => UNKNOWN.to_owned(),
    };
    let served = Some(condition.traffic.requests).filter(|count| *count > 0).map(|count| view! { <small class="muted">{t!("in-the-last-hour", count = grouped(count))}</small> });
    let inspections =
        links::inspected(row.prompt_key.as_str(), row.bundle_version.as_str(), Verdict::Fail);
    view! {
        <tr>
            <th scope="row">
                <a href=link title=row.bundle_hash.to_string()>{row.bundle_version.to_string()}</a>
                <small class="muted clamp summary">{row.change_summary}</small>
            </th>
            <td data-label=t!("state")><StateBadge state=row.state /> " " {marks} {content.map(|(tone, text)| view! { <Badge tone text /> })}</td>
            <td data-label=t!("traffic")>{share} {served}</td>
            <td data-label=t!("last-hour")><HealthCell condition failed_inspections=row.failed_inspections inspections /></td>
            <td data-label=t!("evaluation")><EvidenceBadge evidence=row.evidence as_live=row.pass_rate /></td>
            <td data-label=t!("next-step") class="next">{next}</td>
            <td data-label=t!("changed")><small><Time at=row.updated_at /></small> {row.decision.map(|made| view! { <small class="muted">{t!("by-name", name = made.actor)}</small> })}</td>
        </tr>
    }
}
