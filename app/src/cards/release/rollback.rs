use domain::Version;
use domain::release::{Execution, ExecutionStatus, RollbackOption, VersionQuery};
use leptos::prelude::*;

use super::form::ReleaseForm;
use crate::components::{Badge, Card, Field, PostForm, ReasonField, Table, Time, Tone};
use crate::links::with_query;
use crate::text::said;

/// Shown only for a version that serves and has somewhere to go back to.
#[component]
pub fn RollbackForm(
    release: VersionQuery,
    options: Vec<RollbackOption>,
    typed: ReleaseForm,
) -> impl IntoView {
    let option = |option: &RollbackOption| {
        let version = option.to_version.to_string();
        let stopped = option.was_stopped.then(|| t!("it-was-itself-stopped-before").to_owned());
        let caveat =
            option.refusals.first().map(|refusal| said(&refusal.explanation())).or(stopped);
        let label = caveat.map_or(version.clone(), |caveat| format!("{version}: {caveat}"));
        let chosen = typed.to.as_ref().map_or(option.usual, |typed| *typed == version);
        view! { <option value=version selected=chosen>{label}</option> }
    };
    // With no usual way back, nothing is chosen: a hurried click must not restore a bad version.
    let choices = view! { <option value="">{t!("choose-a-version")}</option> {options.iter().map(option).collect_view()} };
    let reason = if typed.to.is_some() { typed.reason } else { String::new() };
    (!options.is_empty()).then(|| {
        view! {
            <Card title=t!("rollback")>
                <p class="muted">{t!("either-button-moves-the-traffic")}</p>
                <PostForm path=with_query("/releases/rollback", &release)>
                    <Field label=t!("back-to")><select name="to" required>{choices}</select></Field>
                    <ReasonField typed=reason />
                    <div class="row">
                        <button name="emergency" value="false">{t!("roll-back")}</button>
                        <button class="danger" name="emergency" value="true">{t!("emergency-stop")}</button>
                    </div>
                </PostForm>
            </Card>
        }
    })
}

/// The latest rollbacks from or to a version.
#[component]
pub fn Rollbacks(mut executions: Vec<Execution>, version: Version) -> impl IntoView {
    executions.retain(|done| {
        [&done.from_version, &done.to_version].into_iter().flatten().any(|named| *named == version)
    });
    (!executions.is_empty())
        .then(|| view! { <Card title=t!("rollbacks")><Executions executions /></Card> })
}

#[component]
pub fn Executions(executions: Vec<Execution>) -> impl IntoView {
    let row = |done: Execution| {
        let note = done.review_reason.as_ref().map(|it| it.as_str()).filter(|it| !it.is_empty());
        let reviewer = done.approved_by.as_ref().or(done.rejected_by.as_ref());
        let review =
            reviewer.map(|by| note.map_or(t!("by-by", by), |note| t!("by-by-note", by, note)));
        let notes = review
            .into_iter()
            .chain(done.refusals.iter().map(|refusal| said(&refusal.explanation())));
        view! {
            <tr>
                <th scope="row">{route(&done)} <small class="muted">{done.reason.as_str().to_owned()}</small></th>
                <td><StatusBadge status=done.status /> {notes.map(|note| view! { <small class="muted">{note}</small> }).collect_view()}</td>
                <td><Time at=done.executed_at /> <small class="muted">{t!("by-name", name = done.actor)}</small></td>
            </tr>
        }
    };
    view! { <Table columns=[t!("rollback"), t!("status"), t!("when")]>{executions.into_iter().map(row).collect_view()}</Table> }
}

#[component]
pub fn StatusBadge(status: ExecutionStatus) -> impl IntoView {
    let (tone, text) = match status {
        ExecutionStatus::Executed => (Tone::Good, t!("executed")),
        ExecutionStatus::AwaitingApproval => (Tone::Warning, t!("awaiting-approval")),
        ExecutionStatus::Approved => (Tone::Good, t!("approved")),
        ExecutionStatus::Rejected => (Tone::Bad, t!("rejected")),
        ExecutionStatus::Withdrawn => (Tone::Neutral, t!("withdrawn")),
        ExecutionStatus::Lapsed => (Tone::Neutral, t!("lapsed")),
        ExecutionStatus::Refused => (Tone::Bad, t!("refused")),
    };
    view! { <Badge tone text /> }
}

pub fn route(done: &Execution) -> String {
    let [from, to] = [&done.from_version, &done.to_version]
        .map(|version| version.as_ref().map_or(t!("nothing"), Version::as_str));
    format!("{} {from} → {to}", done.prompt_key)
}
