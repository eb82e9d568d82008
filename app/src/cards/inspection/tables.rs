//! The dashboard's tables. Each figure in them leads to its packages.

use std::collections::BTreeMap;

use domain::inspection::{Outcome, Verdict};
use engine::prompt::RulingResult;
use leptos::prelude::*;
use server::store::{TopEntry, TopResource, VersionVerdicts};

use super::filter::InspectorFilter;
use super::labels::wording;
use crate::cards::evidence::ruling_words;
use crate::components::numbers::counted;
use crate::components::{Card, Table};
use crate::links::href;

#[component]
pub fn Count(packages: i64, list: String) -> impl IntoView {
    match packages {
        0 => view! { <span class="muted">"0"</span> }.into_any(),
        _ => view! { <a href=href(&list)>{counted(packages)}</a> }.into_any(),
    }
}

#[component]
pub fn TopEntries(entries: Vec<TopEntry>, filter: InspectorFilter) -> impl IntoView {
    let row = |TopEntry { block, entry, packages }: TopEntry| {
        let list = mismatches(&filter, |it| it.entry.clone_from(&entry));
        view! {
            <tr>
                <th scope="row" class="wrap">{entry}</th>
                <td>{block}</td>
                <td><Count packages list /></td>
            </tr>
        }
        .into_any()
    };
    let rows = entries.into_iter().map(row).collect();
    ranking(t!("entries-with-most-mismatches"), &[t!("entry"), t!("block"), t!("packages")], rows)
}

#[component]
pub fn TopResources(resources: Vec<TopResource>, filter: InspectorFilter) -> impl IntoView {
    let row = |TopResource { resource, packages }: TopResource| {
        let list = mismatches(&filter, |it| it.resource.clone_from(&resource));
        view! { <tr><th scope="row" class="wrap">{resource}</th><td><Count packages list /></td></tr> }
            .into_any()
    };
    let rows = resources.into_iter().map(row).collect();
    ranking(t!("resources-with-most-mismatches"), &[t!("resource"), t!("packages")], rows)
}

fn mismatches(filter: &InspectorFilter, narrow: impl FnOnce(&mut InspectorFilter)) -> String {
    InspectorFilter { outcome: Outcome::Mismatch.to_string(), ..filter.clone() }.list(narrow)
}

fn ranking(title: &'static str, columns: &[&'static str], rows: Vec<AnyView>) -> AnyView {
    let columns = columns.to_vec();
    let body = match rows.is_empty() {
        true => view! { <p class="muted">{t!("none-in-this-period")}</p> }.into_any(),
        false => view! { <Table columns>{rows}</Table> }.into_any(),
    };
    view! { <Card title>{body}</Card> }.into_any()
}

#[component]
pub fn Versions(
    versions: Vec<VersionVerdicts>,
    total: i64,
    filter: InspectorFilter,
) -> impl IntoView {
    let shown: i64 = versions.iter().flat_map(|it| it.verdicts.values()).sum();
    let left_out = (shown < total).then(|| {
        let (shown, total) = (counted(shown), counted(total));
        let note = t!("these-hold-of-the-packages", shown, total);
        view! { <p class="muted">{note}</p> }
    });
    let row = |VersionVerdicts { prompt_key, prompt_version, verdicts }: VersionVerdicts| {
        let name = format!("{prompt_key} {prompt_version}");
        let own = InspectorFilter { prompt_key, prompt_version, ..filter.clone() };
        let cell = |(verdict, packages): (Verdict, i64)| {
            let list = own.list(|it| it.verdict = verdict.to_string());
            view! { <td data-label=wording(verdict).0><Count packages list /></td> }
        };
        let cells = verdicts.into_iter().map(cell).collect_view();
        view! { <tr><th scope="row" class="wrap">{name}</th>{cells}</tr> }
    };
    let rows = versions.into_iter().map(row).collect_view();
    let columns = [
        t!("version"),
        t!("passed"),
        t!("failed"),
        t!("incomplete"),
        t!("nothing-found"),
        t!("error"),
        t!("not-inspected"),
    ];
    view! { <Card title=t!("versions")>{left_out}<Table columns cards=true>{rows}</Table></Card> }
}

#[component]
pub fn MinimumActions(
    rulings: BTreeMap<RulingResult, i64>,
    filter: InspectorFilter,
) -> impl IntoView {
    let figure = |(result, packages): (RulingResult, i64)| {
        let list = filter.list(|it| it.minimum_action = result.to_string());
        view! { <div><dt>{ruling_words(result).1}</dt><dd><Count packages list /></dd></div> }
    };
    let any = !rulings.is_empty();
    let figures = rulings.into_iter().map(figure).collect_view();
    any.then(|| view! { <Card title=t!("answers-that-had-a-minimum")><dl class="figures">{figures}</dl></Card> })
}
