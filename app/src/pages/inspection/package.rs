use axum::response::Response;
use domain::access::Permission;
use domain::inspection::CheckTally;
use leptos::prelude::*;
use server::Result;
use server::features::inspection::{InspectionChanges, InspectionView, Line};
use server::platform::http::{Caller, Path};
use server::store::SavedInspection;

use crate::cards::inspection::{Lines, Summary, VerdictBadge, check_name, wording};
use crate::components::{Card, Heading, Notice, PostForm, Table, Time, Tone, may};
use crate::links::{self, href};
use crate::page::Page;
use crate::text::said;

pub async fn show(page: Page, Caller(by): Caller, Path(id): Path<String>) -> Result<Response> {
    let found = page.node.inspector.inspection(&by, &id).await?;
    let title = format!("{} {}", found.prompt_key, found.prompt_version);
    Ok(page.render(&t!("inspection-of-title", title), move || {
        let notices = notices(&found);
        let InspectionView { package_id: id, fresh, lines, history, .. } = found;
        let (marked, evidence) = (marked(&lines), href(&links::package(&id)));
        view! {
            <Heading title lead=id.clone()>
                <VerdictBadge verdict=fresh.verdict />
                <a class="button" href=evidence>{t!("open-the-evidence")}</a>
            </Heading>
            {notices.into_iter().map(Notice::view).collect_view()}
            <div class="columns">
                <div class="stack">
                    <Summary lines=marked unplaced=found.unplaced_findings />
                    <Lines lines left_out=found.lines_left_out />
                </div>
                <div class="stack">
                    <Checks tallies=fresh.checks />
                    <History id history />
                </div>
            </div>
        }
    }))
}

pub async fn reinspect(page: Page, Caller(by): Caller, Path(id): Path<String>) -> Result<Response> {
    let done = page.node.inspector.reinspect(&by, &id).await?;
    Ok(page.redirect(&links::inspection(&done.package_id)))
}

fn marked(lines: &[Line]) -> Vec<Line> {
    lines.iter().filter(|line| !line.findings.is_empty()).cloned().collect()
}

fn notices(found: &InspectionView) -> Vec<Notice> {
    let (name, tone, meaning) = wording(found.fresh.verdict);
    let meaning = found.fresh.error.as_deref().unwrap_or(meaning);
    let changed = |changes: &InspectionChanges| {
        let (new, gone) = (changes.appeared.len(), changes.resolved.len());
        let message = t!("this-differs-from-the-saved", new, gone);
        (changes.verdict_changed || new + gone > 0).then(|| Notice::new(Tone::Info, message))
    };
    let notices = [
        (tone != Tone::Bad || found.fresh.error.is_some())
            .then(|| Notice::new(tone, format!("{name}: {meaning}."))),
        found.verifier_error.as_ref().map(|why| Notice::new(Tone::Warning, format!("{why}."))),
        found.changes.as_ref().and_then(changed),
    ];
    notices.into_iter().flatten().collect()
}

#[component]
fn Checks(tallies: Vec<CheckTally>) -> impl IntoView {
    let row = |tally: CheckTally| {
        let cells = [
            (tally.matched, None),
            (tally.mismatched, Some(Tone::Bad)),
            (tally.unverifiable, Some(Tone::Warning)),
        ];
        let cell = |(count, tone): (usize, Option<Tone>)| {
            let class = tone.filter(|_| count > 0).map(|tone| tone.class("badge"));
            view! { <td><span class=class>{count}</span></td> }
        };
        let (name, claim) = (check_name(tally.check_code), said(&tally.check_code.claim()));
        view! { <tr><th scope="row" title=claim>{name}</th>{cells.map(cell)}</tr> }
    };
    let rows = tallies.into_iter().map(row).collect_view();
    let columns = [t!("check"), t!("matched-title"), t!("mismatched-title"), t!("unverifiable")];
    view! { <Card title=t!("checks")><Table columns>{rows}</Table></Card> }
}

#[component]
fn History(id: String, history: Vec<SavedInspection>) -> impl IntoView {
    let none =
        history.is_empty().then(|| view! { <p class="muted">{t!("no-result-is-saved-yet")}</p> });
    let entry = |SavedInspection { inspected_at, actor, inspection, .. }: SavedInspection| {
        let by = t!("by-actor", actor = actor.as_deref().unwrap_or(t!("the-inspectors-job")));
        let versions = [Some(inspection.inspector_version), inspection.dictionary_version];
        let versions = versions.into_iter().flatten().collect::<Vec<_>>().join(t!("dictionary"));
        view! {
            <li>
                <VerdictBadge verdict=inspection.verdict /> " " <Time at=inspected_at /> " " {by} <br />
                <small class="muted">{versions}</small>
            </li>
        }
    };
    let entries = history.into_iter().map(entry).collect_view();
    let again = may(Permission::Administer).then(|| {
        view! {
            <PostForm path=links::inspection(&id)>
                <div class="row"><button>{t!("inspect-again-and-save")}</button></div>
            </PostForm>
        }
    });
    view! { <Card title=t!("saved-results")>{none} <ul class="plain">{entries}</ul> {again}</Card> }
}
