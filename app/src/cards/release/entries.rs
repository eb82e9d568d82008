use domain::release::{BlockerCode, Entry};
use leptos::prelude::*;

use super::proposal::Waived;
use crate::components::{Badge, Empty, Table, Time, Tone};
use crate::links::{self, href};
use crate::text::said;

#[component]
pub fn Entries(entries: Vec<Entry>) -> impl IntoView {
    if entries.is_empty() {
        return view! { <Empty title=t!("nothing-has-happened-yet")>{t!("the-first-push-starts-the")}</Empty> }.into_any();
    }
    let row = |entry: Entry| {
        let (key, scope) = (&entry.prompt_key, entry.registry_scope.clone().unwrap_or_default());
        let link = entry
            .prompt_version
            .as_ref()
            .map_or_else(|| links::history(key), |version| links::release(&scope, key, version));
        let codes = entry.blockers.iter().map(|blocker| {
            let (code, explanation) = blocker.split_once(' ').unwrap_or((blocker, ""));
            let text = code.parse().map_or(explanation.to_owned(), |code| {
                t!("not-met-requirement", requirement = BlockerCode::requirement(code))
            });
            view! { <small class="muted" title=blocker.clone()>{text}</small> }
        });
        view! {
            <tr>
                <td><Time at=entry.recorded_at /></td>
                <td><a href=href(&link)>{key.to_string()}</a> {(!scope.is_global()).then(|| view! { <small class="muted">{scope.to_string()}</small> })}</td>
                <th scope="row">
                    {said(&entry.headline())} " "
                    {(!entry.applied).then(|| view! { <Badge tone=Tone::Bad text=t!("refused") /> {codes.collect_view()} })}
                    {(!entry.waived.is_empty()).then(|| view! { <Waived codes=entry.waived.clone() /> })}
                </th>
                <td>{entry.actor.clone()} {entry.approved_by.clone().map(|by| view! { <small class="muted">{t!("approved-by-by", by)}</small> })}</td>
                <td class="wrap">
                    {entry.reason.clone()}
                    {entry.rested_on.map(|known| view! { <div><small class="muted">{t!("it-rested-on", known = known.describe())}</small></div> })}
                </td>
            </tr>
        }
    };
    view! { <Table columns=[t!("when"), t!("prompt"), t!("what"), t!("who"), t!("why")]>{entries.into_iter().map(row).collect_view()}</Table> }.into_any()
}
