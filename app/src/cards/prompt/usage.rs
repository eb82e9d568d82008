//! What one version is made of, and what it has used on all nodes.

use domain::access::Permission;
use domain::usage::{Figures, Purpose};
use domain::{Scope, ShortHash};
use engine::registry::State;
use leptos::prelude::*;
use server::features::usage::UsageRow;

use super::figures::{Totals, tokens};
use crate::cards::drafts::EditButton;
use crate::components::numbers::{dollars, grouped, percent};
use crate::components::{Badge, Hash, StateBadge, Table, Tone, may};
use crate::links::{self, href};

#[component]
pub fn VersionUsage(row: UsageRow) -> impl IntoView {
    let link = href(&links::release(&Scope::global(), &row.prompt_key, &row.prompt_version));
    let flag = |(count, what): (u64, &str)| {
        let text = format!("{} {what}", grouped(count));
        (count > 0).then(|| view! { <Badge tone=Tone::Warning text /> })
    };
    let flags = [
        (row.total.budget_warnings, t!("with-a-long-system-text")),
        (row.total.over_budget, t!("over-budget")),
    ];
    let (key, version) = (row.prompt_key.clone(), row.prompt_version.clone());
    let tools = (may(Permission::Edit) && !row.pins.is_empty()).then(|| {
        let playground = href(&links::playground(&key, "promptVersion", version.as_str()));
        let label = t!("try-version", version);
        view! { <div class="row tools"><a class="button" href=playground aria-label=label>{t!("try")}</a> <EditButton key version /></div> }
    });
    let is_used = !row.by_purpose.is_empty();
    let totals = is_used.then(|| view! { <Totals figures=row.total.clone() /> });
    let purposes =
        is_used.then(|| view! { <Purposes rows=row.by_purpose.into_iter().collect() /> });
    view! {
        <article class="version">
            <header class="row">
                <h3><a href=link>{row.prompt_version.to_string()}</a></h3>
                <StateBadge state=row.state />
                <Hash hash=row.bundle_hash copy=true />
                {row.model.map(|model| view! { <span class="muted">{model.to_string()}</span> })}
                {flags.map(flag)}
                {(!is_used).then(|| view! { <Badge tone=Tone::Neutral text=t!("not-used-yet") /> })}
                {tools}
            </header>
            {totals}
            <details open=matches!(row.state, State::Active | State::Canary)>
                <summary>{t!("pins-and-fragments")}</summary>
                <div class="panels">
                    <Pins pins=row.pins.into_iter().collect() />
                    <Fragments figures=row.total />
                    {purposes}
                </div>
            </details>
        </article>
    }
}

#[component]
fn Pins(pins: Vec<(String, ShortHash)>) -> impl IntoView {
    if pins.is_empty() {
        return view! { <p class="muted">{t!("no-pins-the-content-is")}</p> }.into_any();
    }
    let pin = |(name, hash): (String, ShortHash)| {
        view! { <tr><Name name /><td><code>{hash.to_string()}</code></td></tr> }
    };
    view! { <Table columns=[t!("pin"), t!("hash")]>{pins.into_iter().map(pin).collect_view()}</Table> }
        .into_any()
}

#[component]
fn Fragments(figures: Figures) -> impl IntoView {
    if figures.fragments.is_empty() {
        let none = t!("no-request-has-had-an");
        return view! { <p class="muted">{none}</p> }.into_any();
    }
    let fragment = |(name, count): (String, u64)| {
        let share = percent(count as f64 / figures.assemblies as f64);
        view! { <tr><Name name /><td>{grouped(count)}</td><td>{share}</td></tr> }
    };
    let rows = figures.fragments.into_iter().map(fragment).collect_view();
    view! { <Table columns=[t!("fragment"), t!("assemblies"), t!("share")]>{rows}</Table> }
        .into_any()
}

#[component]
fn Purposes(rows: Vec<(Purpose, Figures)>) -> impl IntoView {
    let row = |(purpose, figures): (Purpose, Figures)| {
        let both = figures.input_tokens.zip(figures.output_tokens);
        view! {
            <tr>
                <th scope="row">{<&str>::from(purpose)}</th>
                <td>{grouped(figures.assemblies)}</td>
                <td>{tokens(both.map(|(input, output)| input.saturating_add(output)))}</td>
                <td>{dollars(figures.cost_usd)}</td>
            </tr>
        }
    };
    let rows = rows.into_iter().map(row).collect_view();
    view! { <Table columns=[t!("used-by"), t!("assemblies"), t!("tokens"), t!("cost")]>{rows}</Table> }
}

#[component]
fn Name(name: String) -> impl IntoView {
    view! { <th scope="row"><code>{name}</code></th> }
}
