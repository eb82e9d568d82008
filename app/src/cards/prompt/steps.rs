//! A candidate's way to production, with its next act as one button.

use domain::access::Permission;
use domain::evaluation::CaseResult;
use domain::release::{
    Blocker, BoardRow, NextStep, ReleaseDetail, Shipment, ShipmentStatus, VersionQuery,
};
use domain::rollout::RolloutReport;
use engine::registry::State;
use engine::text::excerpt;
use leptos::prelude::*;

use crate::cards::evaluation::EvidenceBadge;
use crate::cards::release::{ReleaseBadges, ScopesApart};
use crate::cards::rollout::tone_of;
use crate::components::numbers::grouped;
use crate::components::{Card, Notice, PostForm, Prose, ReasonField, StateBadge, Tone, may_on};
use crate::links::{self, href, with_query};
use crate::text::said;

const LOST_SHOWN: usize = 5;

pub struct CandidateFacts {
    pub detail: ReleaseDetail,
    pub next: NextStep,
    pub shipment: Option<Shipment>,
    pub rollout: Option<RolloutReport>,
    /// The cases that the live version passes and it does not.
    pub lost: Vec<CaseResult>,
    /// What the gate does not read, and a person should know before they go on.
    pub doubts: Vec<String>,
}

/// `reason` is what was typed, if that was refused.
#[component]
pub fn CandidateCard(facts: CandidateFacts, reason: String) -> impl IntoView {
    let CandidateFacts { detail, next, shipment, rollout, lost, doubts } = facts;
    let ReleaseDetail { bundle: row, live_version, scopes_apart, .. } = detail;
    let (key, scope, version) = (&row.prompt_key, &row.registry_scope, &row.bundle_version);
    let release = VersionQuery {
        registry_scope: scope.clone(),
        prompt_key: key.clone(),
        prompt_version: version.clone(),
    };
    let is_shipping = shipment.as_ref().is_some_and(Shipment::is_running);
    let stopped = shipment
        .as_ref()
        .filter(|it| it.status == ShipmentStatus::Stopped && it.blockers.is_empty());
    let stopped = stopped.map(|it| {
        Notice::new(Tone::Warning, t!("shipping-stopped-why", why = it.explanation)).view()
    });
    let watch = rollout.map(|it| view! {
        {Notice::new(tone_of(it.status), it.explanation).view()}
        <p><a href=href(&links::rollout(it.rollout.plan.rollout_id))>{t!("follow-the-rollout")}</a></p>
    });
    let may_ask = may_on(Permission::Edit, key, Some(scope));
    let form = |path: &str, label: &'static str, effect: &'static str| {
        let (path, typed) = (with_query(path, &release), reason.clone());
        may_ask.then(|| {
            view! {
                <PostForm path>
                    <input type="hidden" name="target" value="ACTIVE" />
                    <ReasonField typed />
                    <div class="row"><button class="primary">{label}</button></div>
                    <small class="muted">{effect}</small>
                </PostForm>
            }
        })
    };
    let running = shipment.and_then(|it| it.evaluations.last().cloned());
    let act = match &next {
        NextStep::Blocked(blockers) => view! { <Blockers blockers=blockers.clone() /> <LostCases lost /> }.into_any(),
        NextStep::AwaitApproval(_) => view! { <p><a href=href("/approvals")>{t!("it-waits-for-a-second")}</a></p> }.into_any(),
        NextStep::Evaluate if is_shipping => view! {
            <p class="working"><a href=running.map(|id| href(&links::evaluation(&id)))>{t!("the-suite-is-running")}</a></p>
        }.into_any(),
                // A canary has been shipped, but a changed suite asks for a new run before it goes on.
        NextStep::Evaluate if row.state == State::Canary => may_ask.then(|| view! {
            <PostForm path=with_query("/evaluations", &release)><div class="row"><button class="primary">{t!("run-the-suite")}</button></div></PostForm>
        }).into_any(),
        step if is_shipping => view! {
            <p class="working"><Prose text=step.describe() /></p>
            <small class="muted">{t!("it-goes-on-by-itself")}</small>
        }.into_any(),
        NextStep::Move(State::Active) if row.state == State::Canary => view! {
            <ScopesApart key=key.clone() scopes=scopes_apart />
            {form("/releases/transition", t!("make-it-active"), t!("it-answers-all-traffic-and"))}
        }.into_any(),
        NextStep::Move(State::Active) => form("/prompts/ship", t!("ship"), t!("it-goes-live-at-once")).into_any(),
        _ => form("/prompts/ship", t!("ship"), t!("it-is-evaluated-shadows-if")).into_any(),
    };
    let doubts =
        doubts.into_iter().map(|doubt| Notice::new(Tone::Warning, doubt).view()).collect_view();
    let compare = live_version.map(|live| view! { <a href=href(&links::compare(key, &live, version))>{t!("what-changed")}</a> });
    let gate = href(&links::release(scope, key, version));
    let (title, summary) = (t!("on-its-way", version), row.change_summary.clone());
    let aside =
        view! { <ReleaseBadges row=row.clone() /> <StateBadge state=row.state /> }.into_any();
    view! {
        <Card title aside>
            <p class="muted">{summary}</p>
            <Steps row next />
            {watch} {doubts} {stopped} {act}
            <p class="row links">{compare} <a href=gate>{t!("all-its-moves-and-settings")}</a></p>
        </Card>
    }
}

#[component]
fn Steps(row: BoardRow, next: NextStep) -> impl IntoView {
    let holds = row.evidence.as_ref().is_some_and(|it| it.shortfalls.is_empty());
    let pairs = row
        .pairs
        .iter()
        .map(|it| it.count)
        .min()
        .map(|count| t!("count-pairs", count = grouped(count)));
    let share = row.canary.as_ref().map(|canary| canary.to_string());
    let is_canary = row.state == State::Canary;
    // What is never measured is left out of the way, and not shown as done.
    let starts_live = next == NextStep::Move(State::Active) && !is_canary;
    let steps = [
        (t!("frozen"), true, true, ().into_any()),
        (
            t!("evaluated"),
            holds,
            !starts_live,
            view! { <EvidenceBadge evidence=row.evidence.clone() /> }.into_any(),
        ),
        (t!("shadow"), is_canary, !starts_live && pairs.is_some(), pairs.into_any()),
        (t!("canary"), is_canary, !starts_live, share.into_any()),
        (t!("live"), false, true, ().into_any()),
    ];
    // A version that was never evaluated is not blocked by its evaluation.
    let is_blocked = matches!(next, NextStep::Blocked(_)) && row.evidence.is_some();
    let mut is_reached = true;
    let step = |(name, is_done, _, note): (&'static str, bool, bool, AnyView)| {
        let is_next = !is_done && std::mem::take(&mut is_reached);
        let (class, said) = match (is_done, is_next) {
            (true, _) => ("done", t!("done")),
            (_, true) if is_blocked => ("blocked", t!("blocked")),
            (_, true) => ("next", t!("next")),
            _ => ("later", t!("later")),
        };
        view! { <li class=class><span class="dot" role="img" aria-label=said></span> <strong>{name}</strong> <span class="muted">{note}</span></li> }
    };
    view! { <ol class="steps">{steps.into_iter().filter(|step| step.2).map(step).collect_view()}</ol> }
}

#[component]
fn Blockers(blockers: Vec<Blocker>) -> impl IntoView {
    let one = |Blocker { code, remedy }| {
        view! {
            <li class="fails" title=code.to_string()>
                <span class="mark" role="img" aria-label=t!("fails")>"✕"</span>
                <div><span>{said(&code.requirement())}</span> <p><Prose text=remedy /></p></div>
            </li>
        }
    };
    view! { <ul class="checklist">{blockers.into_iter().map(one).collect_view()}</ul> }
}

#[component]
fn LostCases(lost: Vec<CaseResult>) -> impl IntoView {
    let one = |result: &CaseResult| {
        let answer = excerpt(result.candidate.answer.as_deref().unwrap_or_default(), 80);
        view! {
            <li value=result.number>
                {excerpt(&result.case.gist(), 120)} " → " <code class="decision">{answer}</code>
                <small class="muted">{result.candidate.reason.clone()}</small>
            </li>
        }
    };
    let (title, shown) = (
        t!("cases-that-it-lost", count = lost.len()),
        lost.iter().take(LOST_SHOWN).map(one).collect_view(),
    );
    (!lost.is_empty())
        .then(|| view! { <h3 class="label">{title}</h3> <ol class="lost">{shown}</ol> })
}
