use axum::response::Response;
use domain::access::Permission;
use leptos::prelude::*;
use server::Result;
use server::Settings;
use server::features::evidence::{EvidenceStatus, NO_SUCH_ID, PackagePage};
use server::platform::http::{Caller, Query};
use server::shared::PackageRow;
use server::store::PackageQuery;

use crate::cards::evidence::{Caveats, Decision, EvidenceFilter, FilterForm, StageBadge};
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::components::CopyButton;
use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped, size};
use crate::components::{Card, Empty, Heading, Notice, Pager, Prose, Table, Time, Tone, may};
use crate::links::{self, href, with_query};
use crate::page::Page;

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
    let what_is_kept = what_is_kept(&node.settings);
    Ok(page.render(t!("evidence"), move || {
        let tabs = filter.key().filter(|key| keys.contains(key)).map(|key| view! { <PromptTabs key current=PromptTab::Evidence above_heading=true /> });
        let results = match found {
            Ok((found, asked)) => {
                view! { <Results found asked filter=filter.clone() /> }.into_any()
            }
            Err(error) => Notice::from(&error).view().into_any(),
        };
        let custody = status.is_some().then(|| view! { <a class="button" href=href(links::CUSTODY)>{t!("holds-erasure-and-access")}</a> });
        view! {
            {tabs}
            <Heading title=t!("evidence") lead=t!("what-each-model-received-and")>
                {custody}
            </Heading>
            {status.map(|status| view! { <Status status /> })}
            <FilterForm filter keys />
            <p class="muted">{what_is_kept}</p>
            {results}
        }
    }))
}

/// Or a period with no package would read as one with no request.
fn what_is_kept(settings: &Settings) -> String {
    let (share, retention) = (settings.evidence.sample_percent, &settings.evidence.retention);
    let sealed = match share == engine::registry::Share::ALL {
        true => t!("every-request-is-sealed").to_owned(),
        false => t!("not-every-request-is-sealed", share),
    };
    let [all, clean] =
        [retention.period, retention.clean_period].map(|period| period.0.as_secs() / 86_400);
    let kept = match retention.enabled {
        true => t!("a-package-is-kept-for", clean, all),
        false => t!("packages-are-kept-until-they").to_owned(),
    };
    [sealed, kept].join(" ")
}

#[component]
fn Status(status: EvidenceStatus) -> impl IntoView {
    let off = t!("nothing-is-being-sealed-the");
    let altered = t!("the-stored-log-is-not-the");
    let notices = [
        (!status.capture_enabled).then(|| Notice::new(Tone::Warning, off)),
        (!status.head_verifies).then(|| Notice::new(Tone::Bad, altered)),
    ];
    let warning = |text: String| Notice::new(Tone::Warning, text).view();
    let warnings = status.warnings.into_iter().map(warning).collect_view();
    let database = t!("of-a-database", size = size(status.database_bytes.unsigned_abs()));
    let signed =
        if status.head_verifies { t!("the-signature-holds") } else { t!("the-signature-fails") };
    let entries = [
        (t!("packages"), counted(status.packages), Some(t!("stored-now").to_owned())),
        (t!("disk-use"), size(status.package_bytes.unsigned_abs()), Some(database)),
        (t!("log-entries"), grouped(status.log_entries), Some(signed.to_owned())),
        (t!("gaps"), counted(status.gaps), Some(t!("could-not-be-sealed-a").to_owned())),
    ];
    view! {
        {notices.map(|notice| notice.map(Notice::view))}
        {warnings}
        <section class="card" aria-label=t!("storage")>
            <FigureList entries />
            <details class="more">
                <summary>{t!("the-public-key-which-verifies")}</summary>
                <div class="row"><code class="secret">{status.public_key.clone()}</code> <CopyButton text=status.public_key /></div>
            </details>
        </section>
    }
}

#[component]
fn Results(found: PackagePage, asked: PackageQuery, filter: EvidenceFilter) -> impl IntoView {
    let export = export_link(asked.clone(), &found.rows);
    if found.rows.is_empty() {
        let (title, next) = match filter.is_empty() {
            true => (t!("no-evidence-yet"), t!("call-a-released-prompt-at")),
            false => (t!("no-package-matches"), NO_SUCH_ID),
        };
        // The log still proves what was deleted, but only by prompt and time.
        let is_wide = asked.request.is_none() && !asked.is_narrow();
        let aside = is_wide.then_some(export).into_any();
        let empty = view! { <Empty title><Prose text=next /></Empty> };
        return view! { <Card title=t!("packages") aside>{empty}</Card> }.into_any();
    }
    let page = |before| with_query("/evidence", filter.at(before));
    let links = [
        (t!("newest"), filter.before.map(|_| page(None))),
        (t!("older"), found.next.map(|next| page(Some(next)))),
    ];
    let rows = found.rows.into_iter().map(|row| view! { <Row row /> }).collect_view();
    view! {
        <Card title=t!("packages") aside=export>
            <Table columns=[t!("when"), t!("prompt"), t!("stage"), t!("decision"), t!("user"), t!("tenant")] cards=true>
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
        .then(|| view! { <a class="button" href=href(&links::export(&asked))>{t!("export")}</a> })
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
            <td data-label=t!("prompt")>
                {format!("{} {}", row.prompt_key, row.prompt_version)} {scope}
            </td>
            <td data-label=t!("stage")><StageBadge stage=row.stage /></td>
            <td data-label=t!("decision")>
                <div class="row">
                    <Decision text=row.decision />
                    <Caveats provenance=row.provenance partial=row.partial error=row.error />
                </div>
            </td>
            <td data-label=t!("user")><div class="clamp id">{id(row.user_id)}</div></td>
            <td data-label=t!("tenant")><div class="clamp id">{id(row.tenant_id)}</div></td>
        </tr>
    }
}
