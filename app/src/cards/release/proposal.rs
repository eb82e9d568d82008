//! Promotions, waivers and policy changes that take a second admin, wherever they are shown.

use domain::quality::PairVerdict;
use domain::release::{
    Blocker, BlockerCode, BoardRow, ExecutionStatus, Move, Proposal, ProposalKind,
};
use leptos::prelude::*;

use super::rollback::StatusBadge;
use crate::components::{Badge, Card, Fact, Hash, Prose, Table, Time, Tone, scope_name};
use crate::links::{self, href};
use crate::text::said;

/// The ways round the gate that a move's form offers.
#[derive(Clone, Copy)]
pub struct Exceptions {
    pub waiver: bool,
    pub emergency: bool,
}

/// Further buttons of a move's form, folded away so that they are not the easy way.
#[component]
pub fn ExceptionButtons(exceptions: Exceptions) -> impl IntoView {
    let Exceptions { waiver, emergency } = exceptions;
    let offer = |field: &'static str, label: &'static str, effect: &'static str| {
        view! {
            <div class="row">
                <button name=field value="true" class:danger=field == "emergency">{label}</button>
                <small class="muted">{effect}</small>
            </div>
        }
    };
    (waiver || emergency).then(|| {
        view! {
            <details class="exception">
                <summary>{t!("make-an-exception")}</summary>
                <div class="stack">
                    <p class="muted">{t!("a-waiver-is-for-this")}</p>
                    {waiver.then(|| offer("waive", t!("ask-for-a-waiver"), t!("nothing-moves-until-a-second")))}
                    {emergency.then(|| offer("emergency", t!("waive-in-an-emergency"), t!("moves-now-and-is-reviewed")))}
                </div>
            </details>
        }
    })
}

#[component]
pub fn ReleaseBadges(row: BoardRow) -> impl IntoView {
    let rejected = |it: &Proposal| it.status == ExecutionStatus::Rejected;
    let waived = match &row.waivers {
        none if none.is_empty() => None,
        some if some.iter().any(rejected) => Some((Tone::Bad, t!("waiver-rejected"))),
        some if some.iter().any(Proposal::is_waiting) => {
            Some((Tone::Bad, t!("waived-not-reviewed")))
        }
        _ => Some((Tone::Warning, t!("waived"))),
    };
    let waiting =
        (!row.awaiting_approval.is_empty()).then_some((Tone::Info, t!("awaits-approval")));
    let stopped = row.stopped_by_guard.is_some().then_some((Tone::Bad, t!("stopped-by-the-guard")));
    let is_worse = row.pairs.iter().any(|pairs| pairs.verdict == PairVerdict::Worse);
    let worse = (is_worse && stopped.is_none()).then_some((Tone::Bad, t!("worse-on-traffic")));
    let unwatched =
        row.canary.filter(|it| it.guard.is_none()).map(|_| (Tone::Warning, t!("unwatched")));
    [waived, waiting, stopped, worse, unwatched]
        .map(|flag| flag.map(|(tone, text)| view! { <Badge tone text /> }))
}

#[component]
pub fn Waived(codes: Vec<BlockerCode>) -> impl IntoView {
    let code = |code: BlockerCode| view! { <small class="muted" title=code.to_string()>{t!("waived-requirement", requirement = code.requirement())}</small> };
    view! { <div>{codes.into_iter().map(code).collect_view()}</div> }
}

/// For the page of one release.
#[component]
pub fn ReleaseProposals(waiting: Vec<Proposal>, waivers: Vec<Proposal>) -> impl IntoView {
    let card = |title: &'static str, proposals: Vec<Proposal>| {
        let queue = view! { <a href=href("/approvals")>{t!("open-the-queue")}</a> };
        let aside = proposals.iter().any(Proposal::is_waiting).then_some(queue).into_any();
        (!proposals.is_empty()).then(|| view! { <Card title aside><Proposals proposals /></Card> })
    };
    [card(t!("waiting-for-approval"), waiting), card(t!("waivers-of-this-hash"), waivers)]
}

#[component]
pub fn Proposals(proposals: Vec<Proposal>) -> impl IntoView {
    let row = |proposal: Proposal| {
        let title = title(&proposal);
        let waived = proposal.movement().into_iter().flat_map(|it| &it.waived);
        let codes: Vec<BlockerCode> = waived.map(|blocker| blocker.code).collect();
        let Proposal { actor, reason, proposed_at, status, reviewed_by, review_reason, .. } =
            proposal;
        let review = reviewed_by.map(|by| match review_reason.unwrap_or_default().as_str() {
            "" => t!("by-by", by),
            note => t!("by-by-note", by, note),
        });
        view! {
            <tr>
                <th scope="row">{title} <small class="muted wrap">{reason}</small> <Waived codes /></th>
                <td data-label=t!("status")><StatusBadge status /> {review.map(|review| view! { <small class="muted">{review}</small> })}</td>
                <td data-label=t!("asked")><Time at=proposed_at /> <small class="muted">{t!("by-name", name = actor)}</small></td>
            </tr>
        }
    };
    view! { <Table columns=[t!("request"), t!("status"), t!("asked")] cards=true>{proposals.into_iter().map(row).collect_view()}</Table> }
}

/// All that a reviewer agrees to. Its children are the form.
#[component]
pub fn ProposalCard(proposal: Proposal, children: Children) -> impl IntoView {
    let title = title(&proposal);
    let Proposal { execution_key, prompt_key, actor, on_behalf_of, reason, proposed_at, .. } =
        proposal.clone();
    let who = on_behalf_of.map_or(actor.clone(), |author| t!("actor-for-author", actor, author));
    let (aside, facts) = match proposal.subject {
        ProposalKind::PolicyChange { changes, .. } => {
            let changes =
                changes.into_iter().map(|change| view! { <div><code>{change}</code></div> });
            let history = view! { <a href=href(&links::history(&prompt_key))>{t!("history")}</a> };
            (
                history.into_any(),
                view! { <Fact name=t!("changes")>{changes.collect_view()}</Fact> }.into_any(),
            )
        }
        ProposalKind::Promotion(it)
        | ProposalKind::Waiver(it)
        | ProposalKind::EmergencyWaiver(it) => (
            move_links(&it),
            view! { <Fact name=t!("why")>{reason}</Fact> <MoveFacts movement=it /> }.into_any(),
        ),
    };
    view! {
        <Card title aside>
            <dl class="facts">
                {facts}
                <Fact name=t!("who")>{who}</Fact>
                <Fact name=t!("when")><Time at=proposed_at /></Fact>
                <Fact name=t!("key")><code>{execution_key}</code></Fact>
            </dl>
            {children()}
        </Card>
    }
}

fn move_links(movement: &Move) -> AnyView {
    let asked = &movement.transition;
    let (key, version) = (&asked.prompt_key, &asked.prompt_version);
    let compare = movement.live_version.as_ref().map(|live| {
        view! { <a href=href(&links::compare(key, live, version))>{t!("compare-with-live", live)}</a> }
    });
    let open = href(&links::release(&asked.registry_scope, key, version));
    view! { <a href=open>{t!("open-the-version")}</a> {compare} }.into_any()
}

#[component]
fn MoveFacts(movement: Move) -> impl IntoView {
    let narrowing =
        movement.narrowing().map(|text| view! { <Fact name=t!("canary")><Prose text /></Fact> });
    let reach = movement.reach().map(|text| view! { <Fact name=t!("reach")>{said(&text)}</Fact> });
    let Move { transition, bundle_hash, waived, .. } = movement;
    let one = |Blocker { code, remedy }| view! { <div title=code.to_string()><strong>{said(&code.requirement())}</strong> ": " <Prose text=remedy /></div> };
    let waived = (!waived.is_empty()).then(
        || view! { <Fact name=t!("waives")>{waived.into_iter().map(one).collect_view()}</Fact> },
    );
    view! {
        {waived}
        {narrowing}
        {reach}
        <Fact name=t!("bundle")><Hash hash=bundle_hash /></Fact>
        <Fact name=t!("scope")>{scope_name(&transition.registry_scope)}</Fact>
    }
}

fn title(proposal: &Proposal) -> String {
    let key = &proposal.prompt_key;
    match &proposal.subject {
        ProposalKind::Promotion(it) => t!("promotion-of-key-route", key, route = it.route()),
        ProposalKind::Waiver(it) => t!("waiver-for-key-route", key, route = it.route()),
        ProposalKind::EmergencyWaiver(it) => t!("emergency-waiver-for", key, route = it.route()),
        ProposalKind::PolicyChange { .. } => t!("change-of-the-policy-of", key),
    }
}
