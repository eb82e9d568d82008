use domain::Version;
use domain::release::{Execution, ExecutionStatus, RollbackOption, VersionQuery};
use leptos::prelude::*;

use super::form::ReleaseForm;
use crate::components::{Badge, Card, Field, PostForm, ReasonField, Table, Time, Tone};
use crate::links::with_query;

/// Shown only for a version that serves and has somewhere to go back to.
#[component]
pub fn RollbackForm(
    release: VersionQuery,
    options: Vec<RollbackOption>,
    typed: ReleaseForm,
) -> impl IntoView {
    let option = |option: &RollbackOption| {
        let version = option.to_version.to_string();
        let stopped = option.was_stopped.then_some("It was itself stopped before.");
        let caveat = option.refusals.first().map(|refusal| refusal.explanation()).or(stopped);
        let label = caveat.map_or(version.clone(), |caveat| format!("{version}: {caveat}"));
        let chosen = typed.to.as_ref().map_or(option.usual, |typed| *typed == version);
        view! { <option value=version selected=chosen>{label}</option> }
    };
    // With no usual way back, nothing is chosen: a hurried click must not restore a bad version.
    let choices = view! { <option value="">"Choose a version"</option> {options.iter().map(option).collect_view()} };
    let reason = if typed.to.is_some() { typed.reason } else { String::new() };
    (!options.is_empty()).then(|| {
        view! {
            <Card title="Rollback">
                <p class="muted">"Either button moves the traffic at once. An emergency stop also asks a second admin to review it afterwards."</p>
                <PostForm path=with_query("/releases/rollback", &release)>
                    <Field label="Back to"><select name="to" required>{choices}</select></Field>
                    <ReasonField typed=reason />
                    <div class="row">
                        <button name="emergency" value="false">"Roll back"</button>
                        <button class="danger" name="emergency" value="true">"Emergency stop"</button>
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
        .then(|| view! { <Card title="Rollbacks"><Executions executions /></Card> })
}

#[component]
pub fn Executions(executions: Vec<Execution>) -> impl IntoView {
    let row = |done: Execution| {
        let note = done.review_reason.as_ref().map(|it| it.as_str()).filter(|it| !it.is_empty());
        let reviewer = done.approved_by.as_ref().or(done.rejected_by.as_ref());
        let review =
            reviewer.map(|by| note.map_or(format!("by {by}"), |note| format!("by {by}: {note}")));
        let notes = review
            .into_iter()
            .chain(done.refusals.iter().map(|refusal| refusal.explanation().to_owned()));
        view! {
            <tr>
                <th scope="row">{route(&done)} <small class="muted">{done.reason.as_str().to_owned()}</small></th>
                <td><StatusBadge status=done.status /> {notes.map(|note| view! { <small class="muted">{note}</small> }).collect_view()}</td>
                <td><Time at=done.executed_at /> <small class="muted">"by " {done.actor.clone()}</small></td>
            </tr>
        }
    };
    view! { <Table columns=&["Rollback", "Status", "When"]>{executions.into_iter().map(row).collect_view()}</Table> }
}

#[component]
pub fn StatusBadge(status: ExecutionStatus) -> impl IntoView {
    let (tone, text) = match status {
        ExecutionStatus::Executed => (Tone::Good, "Executed"),
        ExecutionStatus::AwaitingApproval => (Tone::Warning, "Awaiting approval"),
        ExecutionStatus::Approved => (Tone::Good, "Approved"),
        ExecutionStatus::Rejected => (Tone::Bad, "Rejected"),
        ExecutionStatus::Withdrawn => (Tone::Neutral, "Withdrawn"),
        ExecutionStatus::Lapsed => (Tone::Neutral, "Lapsed"),
        ExecutionStatus::Refused => (Tone::Bad, "Refused"),
    };
    view! { <Badge tone text /> }
}

pub fn route(done: &Execution) -> String {
    let [from, to] = [&done.from_version, &done.to_version]
        .map(|version| version.as_ref().map_or("nothing", Version::as_str));
    format!("{} {from} → {to}", done.prompt_key)
}
