use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use server::Result;
use server::features::evidence::{EvidenceStatus, NO_SUCH_ID, PackagePage};
use server::platform::http::{Caller, Query};
use server::shared::PackageRow;
use server::store::PackageQuery;

use crate::cards::evidence::{Caveats, Decision, EvidenceFilter, FilterForm, StageBadge};
use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped, size};
use crate::components::{Card, Empty, Heading, Notice, Pager, Prose, Table, Time, Tone, may};
use crate::links::{self, href, with_query};
use crate::page::Page;

const LEAD: &str = "What each model received and answered. Every search and read is recorded.";
const FIRST_STEPS: &str = "Call a released prompt at `/v1/chat/completions`, or report a call of \
    your own to `/api/v1/evidence`, and its package appears here.";

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(filter): Query<EvidenceFilter>,
) -> Result<Response> {
    let node = &page.node;
    let found = async {
        let asked = filter.query()?;
        Ok::<_, server::Error>((node.evidence.packages(&by, &asked).await?, asked))
    };
    let found = found.await;
    let keys = node.snapshots.keys_for(&by).await?;
    let status =
        if by.may(Permission::Audit) { Some(node.evidence.evidence_status().await?) } else { None };
    let page = found.as_ref().err().map_or(page.clone(), |why| page.with_status(why.status));
    Ok(page.render("Evidence", move || {
        let results = match found {
            Ok((found, asked)) => {
                view! { <Results found asked filter=filter.clone() /> }.into_any()
            }
            Err(error) => Notice::from(&error).view().into_any(),
        };
        let custody = status.is_some().then(|| view! { <a class="button" href=href(links::CUSTODY)>"Holds, erasure and access"</a> });
        view! {
            <Heading title="Evidence" lead=LEAD>
                {custody}
            </Heading>
            {status.map(|status| view! { <Status status /> })}
            <FilterForm filter keys />
            {results}
        }
    }))
}

#[component]
fn Status(status: EvidenceStatus) -> impl IntoView {
    let off = "Nothing is being sealed: the setting `evidence.capture-enabled` is off.";
    let altered = "The stored log is not the one that was signed. Export it, and run \
        `promptgate evidence verify`.";
    let notices = [
        (!status.capture_enabled).then(|| Notice::new(Tone::Warning, off)),
        (!status.head_verifies).then(|| Notice::new(Tone::Bad, altered)),
    ];
    let warning = |text: String| Notice::new(Tone::Warning, text).view();
    let warnings = status.warnings.into_iter().map(warning).collect_view();
    let database = format!("of a {} database", size(status.database_bytes.unsigned_abs()));
    let signed = if status.head_verifies { "the signature holds" } else { "the signature fails" };
    let entries = [
        ("Packages", counted(status.packages), Some("stored now".to_owned())),
        ("Disk use", size(status.package_bytes.unsigned_abs()), Some(database)),
        ("Log entries", grouped(status.log_entries), Some(signed.to_owned())),
        ("Gaps", counted(status.gaps), Some("could not be sealed (a lower bound)".to_owned())),
    ];
    view! {
        {notices.map(|notice| notice.map(Notice::view))}
        {warnings}
        <section class="card" aria-label="Storage"><FigureList entries /></section>
    }
}

#[component]
fn Results(found: PackagePage, asked: PackageQuery, filter: EvidenceFilter) -> impl IntoView {
    let export = export_link(asked.clone(), &found.rows);
    if found.rows.is_empty() {
        let (title, next) = match filter.is_empty() {
            true => ("No evidence yet", FIRST_STEPS),
            false => ("No package matches", NO_SUCH_ID),
        };
        // The log still proves what was deleted, but only by prompt and time.
        let is_wide = asked.request.is_none() && !asked.is_narrow();
        let aside = is_wide.then_some(export).into_any();
        let empty = view! { <Empty title><Prose text=next /></Empty> };
        return view! { <Card title="Packages" aside>{empty}</Card> }.into_any();
    }
    let page = |before| with_query("/evidence", filter.at(before));
    let links = [
        ("Newest", filter.before.map(|_| page(None))),
        ("Older", found.next.map(|next| page(Some(next)))),
    ];
    let rows = found.rows.into_iter().map(|row| view! { <Row row /> }).collect_view();
    view! {
        <Card title="Packages" aside=export>
            <Table columns=&["When", "Prompt", "Stage", "Decision", "User", "Tenant"] cards=true>
                {rows}
            </Table>
            <Pager links />
        </Card>
    }
    .into_any()
}

/// Of exactly what the search finds.
fn export_link(mut asked: PackageQuery, found: &[PackageRow]) -> AnyView {
    // An export takes a package's id for its whole request.
    if let [only] = found
        && asked.request.as_ref() == Some(&only.package_id)
    {
        (asked.stage, asked.prompt_version) = (Some(only.stage), Some(only.prompt_version.clone()));
    }
    asked.before = None;
    may(Permission::Audit)
        .then(|| view! { <a class="button" href=href(&links::export(&asked))>"Export"</a> })
        .into_any()
}

#[component]
fn Row(row: PackageRow) -> impl IntoView {
    let id = |id: Option<String>| id.unwrap_or_else(|| UNKNOWN.to_owned());
    let scope = (!row.registry_scope.is_global())
        .then(|| view! { <small class="muted">{row.registry_scope.to_string()}</small> });
    view! {
        <tr>
            <th scope="row">
                <a href=href(&links::package(&row.package_id))><Time at=row.captured_at /></a>
            </th>
            <td data-label="Prompt">
                {format!("{} {}", row.prompt_key, row.prompt_version)} {scope}
            </td>
            <td data-label="Stage"><StageBadge stage=row.stage /></td>
            <td data-label="Decision">
                <div class="row">
                    <Decision text=row.decision />
                    <Caveats provenance=row.provenance partial=row.partial error=row.error />
                </div>
            </td>
            <td data-label="User"><div class="clamp id">{id(row.user_id)}</div></td>
            <td data-label="Tenant"><div class="clamp id">{id(row.tenant_id)}</div></td>
        </tr>
    }
}
