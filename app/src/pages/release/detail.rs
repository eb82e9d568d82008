use axum::response::Response;
use domain::access::Permission;
use domain::release::{ReleaseDetail, VersionQuery};
use engine::registry::State;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::platform::http::{Caller, Query};
use server::store::{EvaluationsQuery, HistoryQuery};

use crate::cards::evaluation::EvaluationCard;
use crate::cards::manifest::ManifestCard;
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::cards::quality::PairsCard;
use crate::cards::release::{
    Entries, FollowCard, Moves, ReleaseBadges, ReleaseForm, ReleaseProposals, RollbackForm,
    Rollbacks, ScopesApart, ShadowCard,
};
use crate::cards::rollout::RolloutsCard;
use crate::components::{
    Badge, Card, FormOutcome, Heading, Notice, PostForm, ReasonField, StateBadge, Tone, may, may_on,
};
use crate::links::{self, href, with_query};
use crate::page::Page;
use crate::text::said;

/// Set by the redirect that follows a form. The words come from the history, never from the URL.
#[derive(Deserialize)]
pub struct Done {
    done: Option<String>,
}

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<VersionQuery>,
    Query(Done { done }): Query<Done>,
) -> Result<Response> {
    let mut notice = None;
    if done.is_some() {
        let latest = HistoryQuery { prompt_version: None, ..history_of(&asked) };
        let entries = page.node.releases.history(page.viewer()?, &latest).await?.entries;
        // Someone else may have acted since, and that is not this viewer's success.
        let mut acts = entries.chunk_by(|a, b| a.reference == b.reference);
        let act = acts.find(|act| act[0].actor == by.user.as_str()).unwrap_or_default();
        let changes: Vec<String> = act
            .iter()
            .rev()
            .filter(|entry| entry.applied)
            .map(|entry| said(&entry.headline()))
            .collect();
        notice = (!changes.is_empty())
            .then(|| Notice::new(Tone::Good, format!("{}.", changes.join(". "))));
    }
    show_release(&page.live().saying(notice), &asked, ReleaseForm::default()).await
}

fn history_of(release: &VersionQuery) -> HistoryQuery {
    HistoryQuery {
        prompt_key: Some(release.prompt_key.clone()),
        registry_scope: Some(release.registry_scope.clone()),
        prompt_version: Some(release.prompt_version.clone()),
        before: None,
        size: Some(10),
    }
}

/// The page, with the outcome of a form and whatever was typed into it.
pub async fn show_release(
    page: &Page,
    asked: &VersionQuery,
    typed: ReleaseForm,
) -> Result<Response> {
    let node = &page.node;
    let page = page.at_revision(node.prompts.revision_of(&asked.prompt_key).await?);
    let detail = node.releases.release_detail(page.viewer()?, asked).await?;
    let entries = node.releases.history(page.viewer()?, &history_of(asked)).await?.entries;
    let runs = EvaluationsQuery::of(&asked.prompt_key, &asked.prompt_version);
    let runs = node.evaluations.evaluations(page.viewer()?, &runs).await?;
    let status = node.shadows.shadow_status(asked).await?;
    let rollouts = node.rollouts.rollouts(page.viewer()?, &asked.into()).await?.rollouts;

    let title = format!("{} {}", asked.prompt_key, asked.prompt_version);
    let release = asked.clone();
    Ok(page.render(&title.clone(), move || {
        let ReleaseDetail { bundle: row, manifest, descriptor, gate, live_version, rollback_options, rollbacks, render_only, scopes_apart, is_way_back } = detail;
        let render_only = render_only.filter(|_| row.state != State::Retired).map(|why| Notice::new(Tone::Warning, why).view());
        let archive_reason = typed.archive.map(|_| typed.reason.clone());
        let all_history = view! { <a href=href(&links::history(&row.prompt_key))>{t!("all-of-this-prompt")}</a> };
        let compare = live_version.clone().filter(|live| *live != row.bundle_version).map(|live| {
            let link = href(&links::compare(&row.prompt_key, &live, &row.bundle_version));
            view! { <a class="button" href=link>{t!("compare-with-live-live", live)}</a> }
        });
        let inherited = row.state != State::Active && live_version.as_ref() == Some(&row.bundle_version);
        let flags = view! {
            <StateBadge state=row.state />
            <ReleaseBadges row=row.clone() />
            {inherited.then(|| view! { <Badge tone=Tone::Good text=t!("serves-here-inherited") /> })}
            {row.archived.then(|| view! { <Badge tone=Tone::Bad text=t!("archived") /> })}
        };
        let in_shadow = row.state == State::Shadow;
        let shadow = (in_shadow || status.sampled > 0).then(|| {
            let (release, typed) = (release.clone(), typed.clone());
            view! { <ShadowCard release status in_shadow typed /> }.into_any()
        });
        // The limits are the work at hand while it shadows, and only a record afterwards.
        let (running, past) = if in_shadow { (shadow, None) } else { (None, shadow) };
        let may_move = may_on(Permission::Release, &release.prompt_key, Some(&release.registry_scope));
        let stop = (may_move && !rollback_options.is_empty()).then(|| {
            view! { <a class="button danger" href=href(&links::stop(&release.registry_scope, &release.prompt_key, &release.prompt_version))>{t!("emergency-stop")}</a> }
        });
        let tabs = view! { <PromptTabs key=row.prompt_key.clone() current=PromptTab::Versions above_heading=true>{stop}</PromptTabs> };

        let follow = (may_move && row.state == State::Active && !row.registry_scope.is_global()).then(|| {
            view! { <FollowCard release=release.clone() typed=if typed.follow { typed.reason.clone() } else { String::new() } /> }
        });
        let apart = row.state.serves().then(|| view! { <ScopesApart key=row.prompt_key.clone() scopes=scopes_apart /> });
        let is_candidate = matches!(row.state, State::Shadow | State::Canary) || row.pairs.iter().any(|it| it.count > 0);
        let pairs = is_candidate.then(|| view! {
            <PairsCard key=row.prompt_key.clone() scope=row.registry_scope.clone() candidate=row.bundle_version.clone() pairs=row.pairs.clone() />
        });

        let typed_move = typed.clone();
        let switch = view! { <ScopeSwitch release=release.clone() /> };
        view! {
            {tabs}
            <Heading title lead=row.change_summary.clone()>{flags} {compare} {switch}</Heading>
            <FormOutcome />
            {render_only} {apart}
            <RolloutsCard title=t!("rollouts") rollouts />
            {pairs}
            <div class="columns">
                <div class="stack">
                    <ReleaseProposals waiting=row.awaiting_approval.clone() waivers=row.waivers.clone() />
                    {running}
                    <Moves release=release.clone() gate=gate.clone() canary=row.canary.clone() typed=typed_move is_way_back />
                    {follow}
                    {past}
                    <Rollbacks executions=rollbacks version=row.bundle_version.clone() />
                </div>
                <div class="stack">
                    {may_move.then(|| view! { <RollbackForm release=release.clone() options=rollback_options typed /> })}
                    <EvaluationCard release=release.clone() evidence=gate.evidence as_live=row.pass_rate runs may_run=may(Permission::Edit) && row.hash_matches_build />
                    <ManifestCard manifest descriptor />
                </div>
            </div>
            <Card title=t!("history-of-this-version") aside=all_history.into_any()><Entries entries /></Card>
            {may(Permission::Administer).then(|| view! { <Archive release archived=row.archived typed=archive_reason /> })}
        }
    }))
}

/// Any name will do: a scope comes into being with its first transition.
#[component]
fn ScopeSwitch(release: VersionQuery) -> impl IntoView {
    view! {
        <form class="row" method="get" action=href("/releases/detail")>
            <input type="hidden" name="promptKey" value=release.prompt_key.to_string() />
            <input type="hidden" name="promptVersion" value=release.prompt_version.to_string() />
            <label class="inline">{t!("scope")} <input name="registryScope" size="12" placeholder=t!("global") value=(!release.registry_scope.is_global()).then(|| release.registry_scope.to_string()) /></label>
            <button>{t!("switch")}</button>
        </form>
    }
}

#[component]
fn Archive(release: VersionQuery, archived: bool, typed: Option<String>) -> impl IntoView {
    let (verb, effect) = match archived {
        true => (t!("restore"), t!("its-releases-serve-again-as")),
        false => (t!("archive"), t!("every-request-for-it-is")),
    };
    let (open, typed) = (archived || typed.is_some(), typed.unwrap_or_default());
    view! {
        <details class="card" open=open>
            <summary>{t!("the-whole-prompt", verb)}</summary>
            <PostForm path=with_query("/releases/archive", &release)>
                <p class="muted">{effect}</p>
                <ReasonField typed />
                <div class="row"><button class="danger" name="archive" value=(!archived).to_string()>{verb}</button></div>
            </PostForm>
        </details>
    }
}
