use domain::release::Entry;
use leptos::prelude::*;

use super::proposal::Waived;
use crate::components::{Badge, Empty, Table, Time, Tone};
use crate::links::{self, href};

#[component]
pub fn Entries(entries: Vec<Entry>) -> impl IntoView {
    if entries.is_empty() {
        return view! { <Empty title="Nothing has happened yet">"The first push starts the history."</Empty> }.into_any();
    }
    let row = |entry: Entry| {
        let (key, scope) = (&entry.prompt_key, entry.registry_scope.clone().unwrap_or_default());
        let link = entry
            .prompt_version
            .as_ref()
            .map_or_else(|| links::history(key), |version| links::release(&scope, key, version));
        let codes = entry.blockers.iter().map(|blocker| {
            let (code, explanation) = blocker.split_once(' ').unwrap_or((blocker, ""));
            view! { <code class="code" title=explanation.to_owned()>{code.to_owned()}</code> }
        });
        view! {
            <tr>
                <td><Time at=entry.recorded_at /></td>
                <td><a href=href(&link)>{key.to_string()}</a> {(!scope.is_global()).then(|| view! { <small class="muted">{scope.to_string()}</small> })}</td>
                <th scope="row">
                    {entry.headline()} " "
                    {(!entry.applied).then(|| view! { <Badge tone=Tone::Bad text="Refused" /> <div class="row">{codes.collect_view()}</div> })}
                    {(!entry.waived.is_empty()).then(|| view! { <Waived codes=entry.waived.clone() /> })}
                </th>
                <td>{entry.actor.clone()} {entry.approved_by.clone().map(|by| view! { <small class="muted">"approved by " {by}</small> })}</td>
                <td class="wrap">
                    {entry.reason.clone()}
                    {entry.rested_on.map(|known| view! { <div><small class="muted">{format!("It rested on {known}.")}</small></div> })}
                </td>
            </tr>
        }
    };
    view! { <Table columns=&["When", "Prompt", "What", "Who", "Why"]>{entries.into_iter().map(row).collect_view()}</Table> }.into_any()
}
