//! What is live and what it says, how it is doing, and what is on its way.

use std::collections::BTreeMap;

use axum::http::HeaderMap;
use axum::http::header::HOST;
use axum::response::Response;
use domain::access::Permission;

use domain::release::{NextStep, ReleaseDetail, ShipRequest, Shipment, VersionQuery};
use domain::{Object, PromptKey, Scope, Version};
use engine::registry::State;
use leptos::prelude::*;
use server::features::evaluation::CasesQuery;
use server::features::release::{Health, PromptOverview};
use server::features::traffic::{TrafficPeriod, TrafficQuery};
use server::platform::http::{Form, Query};
use server::store::{HistoryQuery, QualityQuery};
use server::{Error, Result};

use crate::cards::drafts::EditButton;
use crate::cards::prompt::{
    CandidateCard, CandidateFacts, LiveCard, PromptTab, PromptTabs, Snippets,
};
use crate::cards::quality::{ScoreCharts, alarm_notice};
use crate::cards::release::{ReleaseForm, shadow_trouble};
use crate::cards::traffic::{TrafficCharts, failing_words, period_switch, release_marks};
use crate::components::{Card, Empty, FormOutcome, Notice, Switch, Tone, may, may_on, scope_name};
use crate::fields::field;
use crate::links::{self, href, with_query};
use crate::page::Page;

const PATH: &str = "/prompts/detail";
const SCOPES_OFFERED: usize = 8;

pub async fn show(
    page: Page,
    headers: HeaderMap,
    Query(asked): Query<TrafficQuery>,
) -> Result<Response> {
    overview(&page.live(), &headers, asked, None).await
}

pub async fn ship(
    page: Page,
    headers: HeaderMap,
    Query(release): Query<VersionQuery>,
    Form(typed): Form<ReleaseForm>,
) -> Result<Response> {
    let shipped = async {
        page.unless_resumed()?;
        let VersionQuery { registry_scope, prompt_key, prompt_version } = release.clone();
        let rationale = field(t!("reason"), &typed.reason)?;
        let request = ShipRequest {
            registry_scope,
            prompt_key,
            prompt_version,
            rationale,
            canary_percent: None,
        };
        page.node.shipping.ship(page.viewer()?, request).await
    };
    let shipped = shipped.await;
    let VersionQuery { registry_scope, prompt_key, prompt_version } = release;
    match shipped {
        Ok(_) => Ok(page.redirect(&links::prompt_in(&prompt_key, &registry_scope))),
        Err(error) => {
            let asked =
                TrafficQuery { prompt_key: Some(prompt_key), registry_scope, ..Default::default() };
            overview(
                &page.with_error(&error),
                &headers,
                asked,
                Some((prompt_version, typed.reason)),
            )
            .await
        }
    }
}

/// `typed` is a candidate and the reason that was typed for it.
async fn overview(
    page: &Page,
    headers: &HeaderMap,
    asked: TrafficQuery,
    typed: Option<(Version, String)>,
) -> Result<Response> {
    let key =
        asked.prompt_key.clone().ok_or_else(|| Error::invalid(t!("promptkey-name-a-prompt")))?;
    let (node, by, scope) = (&page.node, page.viewer()?, asked.registry_scope.clone());
    let page = page.at_revision(node.prompts.revision_of(&key).await?);
    let PromptOverview { archived, live, stoppable, candidates, versions, scopes } =
        node.releases.overview(by, &key, &scope).await?;
    let shipments = node.shipping.shipments(by, Some(&key), None).await?;
    let (health, mut on_their_way) = (node.releases.health(by, &key).await?, Vec::new());
    for (detail, next) in candidates {
        on_their_way.push(facts_of(&page, detail, next, &shipments, &health).await?);
    }
    let traffic = node.traffic.traffic(by, &asked).await?;
    let period = QualityQuery {
        prompt_key: key.clone(),
        registry_scope: scope.clone(),
        from: Some(traffic.from),
        to: None,
    };
    let (quality, failing) =
        (node.quality.quality(by, &period).await?, node.traffic.failing(by, Some(&key)).await?);
    let history = HistoryQuery {
        prompt_key: Some(key.clone()),
        registry_scope: Some(scope.clone()),
        size: Some(200),
        ..Default::default()
    };
    let marks = release_marks(&node.releases.history(by, &history).await?.entries);
    let url = server_address(&page, headers);

    let is_moving = on_their_way.iter().any(|it| {
        it.next == NextStep::Evaluate && it.shipment.as_ref().is_some_and(Shipment::is_running)
    });
    Ok(page.following(is_moving).render(key.clone().as_str(), move || {
        let failing = failing.iter().map(|it| {
            let (tone, _, words) = failing_words(it);
            Notice::new(tone, format!("{}: {words}", it.version))
        });
        let archived = archived.then(|| Notice::new(Tone::Bad, t!("this-prompt-is-archived-and")));
        let alarms = quality.alarms.iter().cloned().map(alarm_notice);
        let notices = archived.into_iter().chain(failing).chain(alarms).map(Notice::view).collect_view();
        let base = live.as_ref().map(|(release, _)| release.version.clone()).or(versions.first().cloned());
        let actions = view! { <Actions key=key.clone() scope=scope.clone() base stoppable /> };
        let required = live.iter().flat_map(|(_, bundle)| bundle).flat_map(|it| it.variables()).filter(|it| it.required);
        let variables: Object = required.map(|it| (it.name, "…".into())).collect();
        let call = live.is_some().then(|| view! { <Snippets url key=key.clone() variables /> });
        let live = match live {
            Some((release, bundle)) => view! { <LiveCard key=key.clone() scope=scope.clone() release bundle /> }.into_any(),
            None => view! { <Empty title=t!("nothing-is-live-yet")>{t!("ship-a-version-and-applications")}</Empty> }.into_any(),
        };
        let nothing = on_their_way.is_empty().then(|| view! {
            <Empty title=t!("nothing-is-on-its-way")>{t!("edit-the-prompt-and-press")}</Empty>
        });
        let candidate = |facts: CandidateFacts| {
            let reason = typed.clone().filter(|(version, _)| *version == facts.detail.bundle.bundle_version);
            view! { <CandidateCard facts reason=reason.map(|(_, reason)| reason).unwrap_or_default() /> }
        };
        let (switches, of_scores) = (switches(&asked, &scopes), marks.clone());
        view! {
            <PromptTabs key=key.clone() current=PromptTab::Overview>{actions}</PromptTabs>
            <FormOutcome />
            {notices}
            <div class="overview">
                <div class="stack">
                    {live}
                    <Card title=t!("traffic") aside=switches><TrafficCharts report=traffic asked marks /></Card>
                    <ScoreCharts report=quality marks=of_scores />
                </div>
                <div class="stack">{on_their_way.into_iter().map(candidate).collect_view()} {nothing} {call}</div>
            </div>
        }
    }))
}

async fn facts_of(
    page: &Page,
    detail: ReleaseDetail,
    next: NextStep,
    shipments: &[Shipment],
    health: &BTreeMap<Version, Health>,
) -> Result<CandidateFacts> {
    let (node, by, row) = (&page.node, page.viewer()?, &detail.bundle);
    let release = VersionQuery {
        registry_scope: row.registry_scope.clone(),
        prompt_key: row.prompt_key.clone(),
        prompt_version: row.bundle_version.clone(),
    };
    let is_own = |it: &&Shipment| {
        it.request.prompt_version == row.bundle_version
            && it.request.registry_scope == row.registry_scope
    };
    let (mut lost, mut doubts, mut rollout) = (Vec::new(), Vec::new(), None);
    if let (NextStep::Blocked(_), Some(evidence)) = (&next, &row.evidence) {
        let run = &evidence.evaluation_reference;
        lost = node.evaluations.evaluation_cases(by, run, CasesQuery::FLIPPED).await?.lost();
    }
    match row.state {
        State::Shadow if !row.pairs.is_empty() => doubts.extend(
            shadow_trouble(&node.shadows.shadow_status(&release).await?).map(str::to_owned),
        ),
        State::Canary => {
            let rollouts = node.rollouts.rollouts(by, &(&release).into()).await?.rollouts;
            rollout = rollouts.into_iter().find(|it| it.rollout.ending.is_none());
        }
        _ => {}
    }

    let failed =
        health.get(&row.bundle_version).map(|it| it.failed_inspections).filter(|count| *count > 0);
    doubts.extend(failed.map(|count| t!("packages-that-failed-their-inspection", count)));
    Ok(CandidateFacts {
        shipment: shipments.iter().find(is_own).cloned(),
        detail,
        next,
        rollout,
        lost,
        doubts,
    })
}

/// `base` is the version that an edit starts from.
#[component]
fn Actions(
    key: PromptKey,
    scope: Scope,
    base: Option<Version>,
    stoppable: Option<Version>,
) -> impl IntoView {
    let stop = stoppable.filter(|_| may_on(Permission::Release, &key, Some(&scope))).map(|version| {
        view! { <a class="button danger" href=href(&links::stop(&scope, &key, &version))>{t!("emergency-stop")}</a> }
    });
    view! { {base.filter(|_| may(Permission::Edit)).map(|version| view! { <EditButton key version scope /> })} {stop} }
}

fn switches(asked: &TrafficQuery, scopes: &[Scope]) -> AnyView {
    let link = |scope: &Scope| {
        let path =
            with_query(PATH, TrafficQuery { registry_scope: scope.clone(), ..asked.clone() });
        (scope_name(scope), path, *scope == asked.registry_scope)
    };
    let mut offered: Vec<&Scope> = scopes.iter().chain([&asked.registry_scope]).collect();
    offered.sort_by_key(|scope| (!scope.is_global(), **scope != asked.registry_scope, *scope));
    offered.dedup();
    let links: Vec<_> = offered.into_iter().take(SCOPES_OFFERED).map(link).collect();
    let periods =
        [TrafficPeriod::Hour, TrafficPeriod::Day, TrafficPeriod::Week, TrafficPeriod::Month];
    let periods = period_switch(&periods, asked.period, &|period| {
        with_query(PATH, TrafficQuery { period, ..asked.clone() })
    });
    view! { {(links.len() > 1).then(|| view! { <Switch label=t!("scope") links /> })} {periods} }
        .into_any()
}

/// Where the settings say that the server is, or else where this browser found it.
fn server_address(page: &Page, headers: &HeaderMap) -> String {
    let settings = &page.node.settings;
    let is_plain =
        |host: &&str| host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
    match headers.get(HOST).and_then(|host| host.to_str().ok()).filter(is_plain) {
        Some(host) if settings.public_url.is_none() => {
            format!("http://{host}{}", settings.base_path.as_str())
        }
        _ => settings.console_url(settings.listen),
    }
}
