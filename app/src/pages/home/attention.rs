//! The things that need a person, from recent figures.

use std::time::Duration;

use domain::Timestamp;
use domain::access::Permission;
use domain::inspection::Verdict;
use domain::language::Phrase;
use domain::release::{NextStep, Shipment, ShipmentStatus};
use domain::rollout::{RolloutReport, Status};
use server::Result;
use server::features::evidence::EvidenceStatus;
use server::features::quality::{QualityAlarm, QualityAlarmKind};
use server::features::release::Waiting;
use server::features::traffic::FailingVersion;
use server::store::FaultyPackages;

use crate::cards::traffic::failing_words;
use crate::components::Tone;
use crate::components::numbers::counted;
use crate::links;
use crate::page::Page;

const LATELY: Duration = Duration::from_hours(24);
/// An outage fails every prompt at once, and must not push all else off the page.
const FAILING_SHOWN: usize = 20;

/// One thing to look at.
pub struct Attention {
    pub tone: Tone,
    pub label: Phrase,
    pub subject: String,
    pub path: String,
    pub detail: Phrase,
    pub since: Option<Timestamp>,
}

/// Each with its title. None is empty, and the worst comes first, within a group too.
pub async fn groups(page: &Page) -> Result<Vec<(&'static str, Vec<Attention>)>> {
    let (node, by, from) = (&page.node, page.viewer()?, page.node.clock.now() - LATELY);
    let rollouts = node.rollouts.rollouts(by, &Default::default()).await?.rollouts;
    let gaps = match by.may(Permission::Audit) {
        true => evidence(&node.evidence.evidence_status().await?),
        false => Vec::new(),
    };
    let mut groups = vec![
        (
            t!("failing-calls"),
            node.traffic.failing(by, None).await?.iter().take(FAILING_SHOWN).map(failing).collect(),
        ),
        (
            t!("quality-on-traffic"),
            node.quality.alarms(by, None).await?.into_iter().map(alarm).collect(),
        ),
        (
            t!("held-or-stopped-rollouts"),
            rollouts.iter().filter_map(|it| rollout(it, from)).collect(),
        ),
        (
            t!("failed-inspections"),
            node.releases.faulty_packages(by).await?.iter().map(inspections).collect(),
        ),
        (t!("gaps-in-the-evidence"), gaps),
        (
            t!("waiting-for-approval"),
            node.releases.awaiting_review(by).await?.iter().map(approval).collect(),
        ),
        (t!("stopped-on-the-way"), stopped(node.shipping.shipments(by, None, Some(from)).await?)),
    ];
    groups.retain(|(_, items)| !items.is_empty());
    groups.iter_mut().for_each(|(_, items)| items.sort_by_key(|item| item.tone));
    groups.sort_by_key(|(_, items)| items[0].tone);
    Ok(groups)
}

fn failing(version: &FailingVersion) -> Attention {
    let (tone, label, detail) = failing_words(version);
    let (subject, path) =
        (format!("{} {}", version.key, version.version), links::prompt(&version.key));
    Attention { tone, label: label.into(), subject, path, detail: detail.into(), since: None }
}

/// Of a prompt's shipments only the latest counts: an earlier stop has had its answer.
fn stopped(mut newest_first: Vec<Shipment>) -> Vec<Attention> {
    newest_first.sort_by(|a, b| a.request.prompt_key.cmp(&b.request.prompt_key));
    newest_first.dedup_by(|a, b| a.request.prompt_key == b.request.prompt_key);
    let item = |Shipment { request, explanation, blockers, started_at, .. }| Attention {
        tone: Tone::Info,
        label: t!("not-shipped").into(),
        subject: format!("{} {}", request.prompt_key, request.prompt_version),
        path: links::prompt_in(&request.prompt_key, &request.registry_scope),
        // The stored words are English, and these are in the reader's language.
        detail: if blockers.is_empty() {
            explanation
        } else {
            NextStep::Blocked(blockers).describe()
        },
        since: Some(started_at),
    };
    newest_first.into_iter().filter(|it| it.status == ShipmentStatus::Stopped).map(item).collect()
}

fn alarm(alarm: QualityAlarm) -> Attention {
    let QualityAlarm { prompt_key: key, registry_scope: scope, prompt_version: version, .. } =
        &alarm;
    let place = if scope.is_global() { String::new() } else { t!("in-scope", scope) };
    Attention {
        tone: Tone::Bad,
        label: match alarm.kind {
            QualityAlarmKind::Fell => t!("live-version-fell"),
            QualityAlarmKind::Worse => t!("worse-in-shadow"),
        }
        .into(),
        subject: format!("{key} {version}{place}"),
        path: links::quality(key, scope),
        detail: alarm.explanation,
        since: alarm.since,
    }
}

fn approval(waiting: &Waiting) -> Attention {
    let (label, key, actor, reason) = match waiting {
        Waiting::EmergencyStop(stop) => {
            (t!("emergency-stop"), &stop.prompt_key, &stop.actor, stop.reason.as_str())
        }
        Waiting::Proposal(asked) => {
            (t!("request"), &asked.prompt_key, &asked.actor, asked.reason.as_str())
        }
    };
    let (subject, detail) = (key.to_string(), t!("by-actor-reason", actor, reason));
    Attention {
        tone: Tone::Warning,
        label: label.into(),
        subject,
        path: "/approvals".to_owned(),
        detail: detail.into(),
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
        label: if *verdict == Verdict::Fail { t!("failed") } else { t!("unreadable") }.into(),
        subject: format!("{key} {version}"),
        path: links::inspected(key.as_str(), version.as_str(), *verdict),
        detail: t!("of-its-packages-of-the", packages = counted(*packages)).into(),
        since: None,
    }
}

fn evidence(status: &EvidenceStatus) -> Vec<Attention> {
    let gaps = t!("at-least-packages-could-not", gaps = counted(status.gaps));
    let faults = [
        (!status.head_verifies, t!("altered"), t!("the-stored-log-is-not-the-one").to_owned()),
        (status.gaps > 0, t!("gaps"), gaps),
    ];
    let item = |(applies, label, detail): (bool, &'static str, String)| {
        let (subject, path) = (t!("open-the-evidence").to_owned(), "/evidence".to_owned());
        applies.then_some(Attention {
            tone: Tone::Bad,
            label: label.into(),
            subject,
            path,
            detail: detail.into(),
            since: None,
        })
    };
    faults.into_iter().filter_map(item).collect()
}
