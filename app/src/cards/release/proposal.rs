//! Promotions, waivers and policy changes that take a second admin, wherever they are shown.

use domain::quality::PairVerdict;
use domain::release::{
    Blocker, BlockerCode, BoardRow, ExecutionStatus, Move, Proposal, ProposalKind,
};
use leptos::prelude::*;

use super::rollback::StatusBadge;
use crate::components::{Badge, Card, Fact, Hash, Prose, Table, Time, Tone};
use crate::links::{self, href};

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
                <summary>"Make an exception"</summary>
                <div class="stack">
                    <p class="muted">"A waiver is for this hash, needs the reason above, and marks the version for good."</p>
                    {waiver.then(|| offer("waive", "Ask for a waiver", "Nothing moves until a second admin approves."))}
                    {emergency.then(|| offer("emergency", "Waive in an emergency", "Moves now, and is reviewed afterwards."))}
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
        some if some.iter().any(rejected) => Some((Tone::Bad, "Waiver rejected")),
        some if some.iter().any(Proposal::is_waiting) => Some((Tone::Bad, "Waived, not reviewed")),
        _ => Some((Tone::Warning, "Waived")),
    };
    let waiting = (!row.awaiting_approval.is_empty()).then_some((Tone::Info, "Awaits approval"));
    let stopped = row.stopped_by_guard.is_some().then_some((Tone::Bad, "Stopped by the guard"));
    let is_worse = row.pairs.iter().any(|pairs| pairs.verdict == PairVerdict::Worse);
    let worse = (is_worse && stopped.is_none()).then_some((Tone::Bad, "Worse on traffic"));
    let unwatched =
        row.canary.filter(|it| it.guard.is_none()).map(|_| (Tone::Warning, "Unwatched"));
    [waived, waiting, stopped, worse, unwatched]
        .map(|flag| flag.map(|(tone, text)| view! { <Badge tone text /> }))
}

#[component]
pub fn Waived(codes: Vec<BlockerCode>) -> impl IntoView {
    let code = |code: BlockerCode| view! { <code class="code" title=code.requirement()>{code.to_string()}</code> };
    view! { <div class="row">{codes.into_iter().map(code).collect_view()}</div> }
}

/// For the page of one release.
#[component]
pub fn ReleaseProposals(waiting: Vec<Proposal>, waivers: Vec<Proposal>) -> impl IntoView {
    let card = |title: &'static str, proposals: Vec<Proposal>| {
        let queue = view! { <a href=href("/approvals")>"Open the queue"</a> };
        let aside = proposals.iter().any(Proposal::is_waiting).then_some(queue).into_any();
        (!proposals.is_empty()).then(|| view! { <Card title aside><Proposals proposals /></Card> })
    };
    [card("Waiting for approval", waiting), card("Waivers of this hash", waivers)]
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
            "" => format!("by {by}"),
            note => format!("by {by}: {note}"),
        });
        view! {
            <tr>
                <th scope="row">{title} <small class="muted wrap">{reason}</small> <Waived codes /></th>
                <td data-label="Status"><StatusBadge status /> {review.map(|review| view! { <small class="muted">{review}</small> })}</td>
                <td data-label="Asked"><Time at=proposed_at /> <small class="muted">"by " {actor}</small></td>
            </tr>
        }
    };
    view! { <Table columns=&["Request", "Status", "Asked"] cards=true>{proposals.into_iter().map(row).collect_view()}</Table> }
}

/// All that a reviewer agrees to. Its children are the form.
#[component]
pub fn ProposalCard(proposal: Proposal, children: Children) -> impl IntoView {
    let title = title(&proposal);
    let Proposal { execution_key, prompt_key, actor, on_behalf_of, reason, proposed_at, .. } =
        proposal.clone();
    let who = on_behalf_of.map_or(actor.clone(), |author| format!("{actor}, for {author}"));
    let (aside, facts) = match proposal.subject {
        ProposalKind::PolicyChange { changes, .. } => {
            let changes =
                changes.into_iter().map(|change| view! { <div><code>{change}</code></div> });
            let history = view! { <a href=href(&links::history(&prompt_key))>"History"</a> };
            (
                history.into_any(),
                view! { <Fact name="Changes">{changes.collect_view()}</Fact> }.into_any(),
            )
        }
        ProposalKind::Promotion(it)
        | ProposalKind::Waiver(it)
        | ProposalKind::EmergencyWaiver(it) => (
            move_links(&it),
            view! { <Fact name="Why">{reason}</Fact> <MoveFacts movement=it /> }.into_any(),
        ),
    };
    view! {
        <Card title aside>
            <dl class="facts">
                {facts}
                <Fact name="Who">{who}</Fact>
                <Fact name="When"><Time at=proposed_at /></Fact>
                <Fact name="Key"><code>{execution_key}</code></Fact>
            </dl>
            {children()}
        </Card>
    }
}

fn move_links(movement: &Move) -> AnyView {
    let asked = &movement.transition;
    let (key, version) = (&asked.prompt_key, &asked.prompt_version);
    let compare = movement.live_version.as_ref().map(|live| {
        view! { <a href=href(&links::compare(key, live, version))>"Compare with " {live.to_string()}</a> }
    });
    let open = href(&links::release(&asked.registry_scope, key, version));
    view! { <a href=open>"Open the version"</a> {compare} }.into_any()
}

#[component]
fn MoveFacts(movement: Move) -> impl IntoView {
    let narrowing = movement.narrowing().map(|text| view! { <Fact name="Canary">{text}</Fact> });
    let reach = movement.reach().map(|text| view! { <Fact name="Reach">{text}</Fact> });
    let Move { transition, bundle_hash, waived, .. } = movement;
    let one = |Blocker { code, remedy }| view! { <div><code class="code">{code.to_string()}</code> " " <Prose text=remedy /></div> };
    let waived = (!waived.is_empty())
        .then(|| view! { <Fact name="Waives">{waived.into_iter().map(one).collect_view()}</Fact> });
    view! {
        {waived}
        {narrowing}
        {reach}
        <Fact name="Bundle"><Hash hash=bundle_hash /></Fact>
        <Fact name="Scope">{transition.registry_scope.to_string()}</Fact>
    }
}

fn title(proposal: &Proposal) -> String {
    let key = &proposal.prompt_key;
    match &proposal.subject {
        ProposalKind::Promotion(it) => format!("Promotion of {key} {}", it.route()),
        ProposalKind::Waiver(it) => format!("Waiver for {key} {}", it.route()),
        ProposalKind::EmergencyWaiver(it) => format!("Emergency waiver for {key} {}", it.route()),
        ProposalKind::PolicyChange { .. } => format!("Change of the policy of {key}"),
    }
}
