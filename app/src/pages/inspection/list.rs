use axum::response::Response;
use domain::Scope;
use domain::inspection::Check;
use leptos::prelude::*;
use server::Result;
use server::platform::http::Query;
use server::store::{InspectedPage, InspectedRow};

use crate::cards::evidence::StageBadge;
use crate::cards::inspection::{FilterForm, InspectorFilter, VerdictBadge, check_name};
use crate::components::numbers::{UNKNOWN, counted};
use crate::components::{Card, Empty, Heading, Notice, Pager, Table, Time, reads_text};
use crate::links::{self, href, with_query};
use crate::page::Page;

pub async fn show(page: Page, Query(filter): Query<InspectorFilter>) -> Result<Response> {
    let node = &page.node;
    let found =
        async { node.inspector.inspected_packages(page.viewer()?, &filter.query()?).await }.await;
    let keys = node.snapshots.keys_for(page.viewer()?).await?;
    let page = found.as_ref().err().map_or(page.clone(), |why| page.with_status(why.status));
    Ok(page.render(t!("inspected-packages"), move || {
        let results = match found {
            Ok(found) => view! { <Results found filter=filter.clone() /> }.into_any(),
            Err(error) => Notice::from(&error).view().into_any(),
        };
        let dashboard = href(&with_query("/inspector", filter.period()));
        view! {
            <Heading title=t!("inspected-packages") lead=t!("of-the-last-7-days")>
                <a class="button" href=dashboard>{t!("dashboard")}</a>
            </Heading>
            <FilterForm filter keys />
            {results}
        }
    }))
}

#[component]
fn Results(found: InspectedPage, filter: InspectorFilter) -> impl IntoView {
    let InspectedPage { total, page, size, rows } = found;
    if rows.is_empty() {
        let next = t!("try-fewer-filters-or-a");
        return view! { <Empty title=t!("no-package-matches")>{next}</Empty> }.into_any();
    }
    let at = |page: usize| filter.list(|it| it.page = Some(page));
    let has_older = ((page + 1) * size) < total as usize;
    let links = [
        (t!("newer"), page.checked_sub(1).map(at)),
        (t!("older"), has_older.then(|| at(page + 1))),
    ];
    let aside = view! { <small class="muted">{t!("total-in-all", total = counted(total))}</small> };
    let columns = [
        t!("when"),
        t!("prompt"),
        t!("stage"),
        t!("verdict"),
        t!("mismatched-title"),
        t!("unverifiable"),
    ];
    let rows = rows.into_iter().map(|row| view! { <Row row /> }).collect_view();
    view! {
        <Card title=t!("packages") aside=aside.into_any()>
            <Table columns cards=true>{rows}</Table>
            <Pager links />
        </Card>
    }
    .into_any()
}

#[component]
fn Row(row: InspectedRow) -> impl IntoView {
    let names = |checks: Vec<Check>| match checks.is_empty() {
        true => UNKNOWN.to_owned(),
        false => checks.into_iter().map(check_name).collect::<Vec<_>>().join(", "),
    };
    let path = row
        .prompt_key
        .parse()
        .is_ok_and(|key| reads_text(&key, &Scope::global()))
        .then(|| href(&links::inspection(&row.package_id)));
    view! {
        <tr>
            <th scope="row">
                <a href=path><Time at=row.captured_at /></a>
            </th>
            <td data-label=t!("prompt")>{format!("{} {}", row.prompt_key, row.prompt_version)}</td>
            <td data-label=t!("stage")><StageBadge stage=row.stage /></td>
            <td data-label=t!("verdict")><VerdictBadge verdict=row.verdict /></td>
            <td data-label=t!("mismatched-title")>{names(row.mismatched_checks)}</td>
            <td data-label=t!("unverifiable")>{names(row.unverifiable_checks)}</td>
        </tr>
    }
}
