//! What needs a person now.

use std::time::Duration;

use axum::response::Response;
use domain::Timestamp;
use domain::access::Permission;
use domain::inspection::Verdict;
use domain::rollout::{RolloutReport, Status};
use leptos::prelude::*;
use server::Result;
use server::features::evidence::EvidenceStatus;
use server::features::quality::{QualityAlarm, QualityAlarmKind};
use server::features::release::Waiting;
use server::store::FaultyPackages;

use crate::components::numbers::counted;
use crate::components::{Badge, Card, Empty, Heading, Prose, Time, Tone, may};
use crate::islands::KeepFresh;
use crate::links::{self, href};
use crate::page::Page;

const LATELY: Duration = Duration::from_hours(24);
const FIRST_STEPS: &str = "Write one under Prompts, or run `promptgate init`, `freeze` and `push`.";

/// One thing to look at.
struct Attention {
    tone: Tone,
    label: &'static str,
    subject: String,
    path: String,
    detail: String,
    since: Option<Timestamp>,
}

pub async fn show(page: Page) -> Result<Response> {
    let (node, from) = (&page.node, page.node.clock.now() - LATELY);
    let rollouts = node.rollouts.rollouts(page.viewer()?, &Default::default()).await?.rollouts;
    let gaps = match page.viewer()?.may(Permission::Audit) {
        true => evidence(&node.evidence.evidence_status().await?),
        false => Vec::new(),
    };
    let groups: [(&str, Vec<Attention>); 5] = [
        (
            "Quality on traffic",
            node.quality.alarms(page.viewer()?, None).await?.into_iter().map(alarm).collect(),
        ),
        (
            "Waiting for approval",
            node.releases.awaiting_review(page.viewer()?).await?.iter().map(approval).collect(),
        ),
        ("Held or stopped rollouts", rollouts.iter().filter_map(|it| rollout(it, from)).collect()),
        (
            "Failed inspections",
            node.releases.faulty_packages(page.viewer()?).await?.iter().map(inspections).collect(),
        ),
        ("Gaps in the evidence", gaps),
    ];
    let is_new = node.snapshots.keys_for(page.viewer()?).await?.is_empty();
    Ok(page.render("Home", move || {
        let quiet = groups.iter().all(|(_, items)| items.is_empty()).then(|| match is_new {
            true => view! {
                <Empty title="No prompts yet">
                    <p><Prose text=FIRST_STEPS /></p>
                    <a class="button primary" href=href("/prompts")>"Write the first one"</a>
                </Empty>
            },
            false => view! {
                <Empty title="Nothing needs you">
                    <p>"No approval waits, no rollout is held, no live version has fallen, and no inspection failed in the last day." {may(Permission::Audit).then_some(" The evidence is whole.")}</p>
                    <a class="button" href=href("/releases")>"Open the board"</a>
                </Empty>
            },
        });
        let card = |(title, items): (&'static str, Vec<Attention>)| {
            (!items.is_empty()).then(|| view! { <Card title><ul class="needs">{items.into_iter().map(line).collect_view()}</ul></Card> })
        };
        view! {
            <Heading title="Home" lead="What needs a person now." />
            <KeepFresh />
            <div id="live" class="stack">{quiet} {groups.map(card)}</div>
        }
    }))
}

fn line(Attention { tone, label, subject, path, detail, since }: Attention) -> impl IntoView {
    view! {
        <li>
            <p class="row">
                <Badge tone text=label /> <a href=href(&path)>{subject}</a>
                {since.map(|at| view! { <small class="muted"><Time at /></small> })}
            </p>
            <p class="muted"><Prose text=detail /></p>
        </li>
    }
}

fn alarm(alarm: QualityAlarm) -> Attention {
    let QualityAlarm { prompt_key: key, registry_scope: scope, prompt_version: version, .. } =
        &alarm;
    let place = if scope.is_global() { String::new() } else { format!(" in {scope}") };
    Attention {
        tone: Tone::Bad,
        label: match alarm.kind {
            QualityAlarmKind::Fell => "Live version fell",
            QualityAlarmKind::Worse => "Worse in shadow",
        },
        subject: format!("{key} {version}{place}"),
        path: links::quality(key, scope),
        detail: alarm.explanation,
        since: alarm.since,
    }
}

fn approval(waiting: &Waiting) -> Attention {
    let (label, key, actor, reason) = match waiting {
        Waiting::EmergencyStop(stop) => {
            ("Emergency stop", &stop.prompt_key, &stop.actor, stop.reason.as_str())
        }
        Waiting::Proposal(asked) => {
            ("Request", &asked.prompt_key, &asked.actor, asked.reason.as_str())
        }
    };
    let (subject, detail) = (key.to_string(), format!("By {actor}: {reason}"));
    Attention {
        tone: Tone::Warning,
        label,
        subject,
        path: "/approvals".to_owned(),
        detail,
        since: Some(waiting.since()),
    }
}

fn rollout(report: &RolloutReport, lately: Timestamp) -> Option<Attention> {
    let (rollout, ended_at) =
        (&report.rollout, report.rollout.ending.as_ref().map(|ending| ending.at));
    let tone = match report.status {
        Status::Stopped if ended_at.is_none_or(|at| at >= lately) => Tone::Bad,
        Status::Paused => Tone::Bad,
        Status::NeedsPerson => Tone::Warning,
        Status::Holding => Tone::Info,
        _ => return None,
    };
    Some(Attention {
        tone,
        label: report.status.label(),
        subject: format!("{} {}", rollout.prompt_key, rollout.prompt_version),
        path: links::rollout(rollout.plan.rollout_id),
        detail: report.explanation.clone(),
        since: ended_at,
    })
}

/// An inspection ends in an error where a package was altered, or lost its whole user message.
fn inspections(FaultyPackages { key, version, verdict, packages }: &FaultyPackages) -> Attention {
    Attention {
        tone: Tone::Bad,
        label: if *verdict == Verdict::Fail { "Failed" } else { "Unreadable" },
        subject: format!("{key} {version}"),
        path: links::inspected(key.as_str(), version.as_str(), *verdict),
        detail: format!("{} of its packages of the last 24 hours.", counted(*packages)),
        since: None,
    }
}

fn evidence(status: &EvidenceStatus) -> Vec<Attention> {
    let gaps = format!(
        "At least {} packages could not be sealed. The server's log says why.",
        counted(status.gaps)
    );
    let faults = [
        (
            !status.head_verifies,
            "Altered",
            "The stored log is not the one that was signed.".to_owned(),
        ),
        (status.gaps > 0, "Gaps", gaps),
    ];
    let item = |(applies, label, detail): (bool, &'static str, String)| {
        let (subject, path) = ("Open the evidence".to_owned(), "/evidence".to_owned());
        applies.then_some(Attention { tone: Tone::Bad, label, subject, path, detail, since: None })
    };
    faults.into_iter().filter_map(item).collect()
}
