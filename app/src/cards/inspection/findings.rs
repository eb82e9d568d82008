//! A prompt line by line, with each finding under its line.

use domain::inspection::{Finding, Outcome};
use leptos::prelude::*;
use server::features::inspection::Line;

use super::labels::check_name;
use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Tone};

/// Up to this many lines, a message is shown open even with nothing found in it.
const SHORT_MESSAGE: usize = 12;

fn anchor(line: &Line) -> String {
    format!("line-{}-{}", line.message_index, line.line_number)
}

fn tone(finding: &Finding) -> Tone {
    if finding.outcome == Outcome::Mismatch { Tone::Bad } else { Tone::Warning }
}

/// Leads to the lines that have findings, and shows in full those that belong to no line.
#[component]
pub fn Summary(lines: Vec<Line>, unplaced: Vec<Finding>) -> impl IntoView {
    let link = |line: &Line| {
        let first = line.findings.first()?;
        let named = line.findings.iter().find(|finding| finding.entry.is_some()).unwrap_or(first);
        let place = t!("line-of-the-message", line_number = line.line_number, role = line.role);
        let entry = named.entry.as_ref().map(|entry| format!(" ({entry})")).unwrap_or_default();
        let (to, why) = (format!("#{}", anchor(line)), format!("{entry}: {}", named.reason));
        Some(view! { <li><a href=to>{place}</a>{why}</li> })
    };
    let links: Vec<_> = lines.iter().filter_map(link).collect();
    (!links.is_empty() || !unplaced.is_empty()).then(|| {
        let unplaced = unplaced.into_iter().map(|finding| view! { <FindingBox finding /> });
        let unplaced = unplaced.collect_view();
        view! { <Card title=t!("findings")><ul class="plain">{links}</ul> {unplaced}</Card> }
    })
}

#[component]
pub fn Lines(lines: Vec<Line>, left_out: usize) -> impl IntoView {
    let messages = lines.chunk_by(|one, next| one.message_index == next.message_index);
    let count = messages.clone().count();
    let message = |(index, lines): (usize, &[Line])| {
        let found = lines.iter().any(|line| !line.findings.is_empty());
        let open = found || lines.len() <= SHORT_MESSAGE || index + 1 == count;
        let role = lines[0].role.clone();
        let size = t!("lines-count", count = lines.len());
        let rows = lines.iter().cloned().map(|line| view! { <Row line /> }).collect_view();
        view! {
            <details class="listing" open=open>
                <summary>{role} " " <small class="muted">{size}</small></summary>
                <ol>{rows}</ol>
            </details>
        }
    };
    let messages = messages.enumerate().map(message).collect_view();
    let note = match (count, left_out) {
        (0, _) => Some(t!("this-package-holds-no-text").to_owned()),
        (_, 0) => None,
        _ => Some(t!("more-lines-have-no-findings", left_out = grouped(left_out as u64))),
    };
    view! {
        <Card title=t!("prompt-as-sent")>{messages} {note.map(|note| view! { <p class="muted">{note}</p> })}</Card>
    }
}

#[component]
fn Row(line: Line) -> impl IntoView {
    let (id, worst) = (anchor(&line), line.findings.iter().max_by_key(|finding| finding.outcome));
    let class = worst.map(|finding| tone(finding).class("found"));
    let findings = line.findings.into_iter().map(|finding| view! { <FindingBox finding /> });
    view! {
        <li id=id class=class>
            <span class="number">{line.line_number}</span>
            <code>{line.text}</code>
            {findings.collect_view()}
        </li>
    }
}

#[component]
fn FindingBox(finding: Finding) -> impl IntoView {
    let (tone, text) = (tone(&finding), check_name(finding.check_code));
    let verb =
        if finding.outcome == Outcome::Mismatch { t!("mismatch") } else { t!("unverifiable") };
    let sides = [
        (t!("expected"), finding.expected),
        (t!("actual"), finding.actual),
        (t!("source"), finding.source_ref),
    ];
    let side = |(name, text): (&'static str, Option<String>)| {
        text.map(|text| view! { <div><dt>{name}</dt><dd><code>{text}</code></dd></div> })
    };
    view! {
        <div class=tone.class("finding")>
            <p><Badge tone text /> {format!(" {verb}: {}.", finding.reason)}</p>
            <dl>{sides.map(side)}</dl>
        </div>
    }
}
