use axum::response::Response;
use leptos::prelude::*;
use server::Result;
use server::access::Caller;
use server::evidence::{EvidenceStatus, ExportQuery, PackagePage, PackageQuery, PackageRow};
use server::http::Query;

use super::filter::{Filter, FilterForm};
use super::labels::{Caveats, Decision, StageBadge};
use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped, size};
use crate::components::{Card, Empty, Heading, Notice, Pager, Prose, Table, Time, Tone};
use crate::links::{self, href, with_query};
use crate::page::Page;

const LEAD: &str = "What each model received and answered. Every search and read is recorded.";
const FIRST_STEPS: &str = "Call a released prompt at `/v1/chat/completions`, or report a call of \
    your own to `/api/v1/evidence`, and its package appears here.";

pub async fn show(page: Page, Caller(by): Caller, filter: Result<Query<Filter>>) -> Response {
    page.attempt(async {
        let (Query(filter), services) = (filter?, &page.services);
        let found = async {
            let asked = filter.query()?;
            Ok::<_, server::Error>((services.packages(&by, &asked).await?, asked))
        };
        let found = found.await;
        let (status, keys) = (services.evidence_status().await?, services.prompt_keys().await?);
        let page = found.as_ref().err().map_or(page.clone(), |why| page.with_status(why.status));
        Ok(page.render("Evidence", move || {
            let results = match found {
                Ok((found, asked)) => {
                    view! { <Results found asked filter=filter.clone() /> }.into_any()
                }
                Err(error) => Notice::from(&error).view().into_any(),
            };
            view! {
                <Heading title="Evidence" lead=LEAD>
                    <a class="button" href=href(links::CUSTODY)>"Holds, erasure and access"</a>
                </Heading>
                <Status status />
                <FilterForm filter keys />
                {results}
            }
        }))
    })
    .await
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
        ("Gaps", counted(status.gaps), Some("could not be sealed".to_owned())),
    ];
    view! {
        {notices.map(|notice| notice.map(Notice::view))}
        {warnings}
        <section class="card" aria-label="Storage"><FigureList entries /></section>
    }
}

#[component]
fn Results(found: PackagePage, asked: PackageQuery, filter: Filter) -> impl IntoView {
    let export = view! { <Export asked=asked.clone() /> }.into_any();
    if found.rows.is_empty() {
        let (title, next) = match filter.is_empty() {
            true => ("No evidence yet", FIRST_STEPS),
            false => ("No package matches", "Give ids in full, or try fewer filters."),
        };
        // The log still proves what was deleted, but a request that names nothing has no export.
        let aside = asked.request.is_none().then_some(export).into_any();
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

#[component]
fn Export(asked: PackageQuery) -> impl IntoView {
    let PackageQuery { from, to, prompt_key, request, .. } = asked;
    let narrower = asked.user_id.is_some()
        || asked.tenant_id.is_some()
        || asked.prompt_version.is_some()
        || asked.stage.is_some();
    let caveat = "An export goes by request, prompt and time only.";
    view! {
        {narrower.then(|| view! { <small class="muted">{caveat}</small> })}
        <a class="button" href=href(&links::export(&ExportQuery { from, to, prompt_key, request }))>
            "Export"
        </a>
    }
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
