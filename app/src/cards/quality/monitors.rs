use engine::text::excerpt;
use leptos::prelude::*;
use server::features::quality::{Copies, MonitorReport, VersionQuality};
use server::store::MonitorCalls;

use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped};
use crate::components::{Card, Table};

#[component]
pub fn MonitorsCard(monitors: Vec<MonitorReport>) -> impl IntoView {
    let row = |MonitorReport { name, checks, agreement }| {
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td data-label="Checks" class="wrap"><code class="decision">{excerpt(&serde_json::json!(checks).to_string(), 200)}</code></td>
                <td data-label="Reviewers" class="wrap">{agreement.describe()}</td>
            </tr>
        }
    };
    view! {
        <Card title="Monitors">
            <Table columns=&["Monitor", "Checks", "Agreement with reviewers"] cards=true>{monitors.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
}

#[component]
pub fn CallsCard(calls: MonitorCalls, versions: Vec<VersionQuality>) -> impl IntoView {
    let MonitorCalls { today, daily_call_cap, calls, priced_calls, cost_usd } = calls;
    let priced = match priced_calls {
        0 => "no call had a price".to_owned(),
        some => format!("for {} calls", counted(some)),
    };
    let entries = [
        (
            "Today (UTC)",
            counted(today),
            Some(format!("of {} allowed", grouped(daily_call_cap.into()))),
        ),
        ("In these days", counted(calls), None),
        (
            "Cost",
            cost_usd.map_or(UNKNOWN.to_owned(), |dollars| format!("${dollars:.4}")),
            Some(priced),
        ),
    ];
    const COLUMNS: &[&str] =
        &["Version", "Sampled", "Repeats", "Capped", "Dropped", "Failed", "No score"];
    let rows = versions.into_iter().filter(|it| it.copies.sampled + it.copies.dropped + it.copies.unjudged > 0).map(|it| {
        let Copies { sampled, repeated, capped, dropped, failed, unjudged } = it.copies;
        let cells = COLUMNS[1..].iter().zip([sampled, repeated, capped, dropped, failed, unjudged]);
        let cells = cells.map(|(label, count)| view! { <td data-label=*label>{counted(count)}</td> });
        view! { <tr><th scope="row">{it.prompt_version.to_string()}</th>{cells.collect_view()}</tr> }
    });
    let rows = Some(rows.collect::<Vec<_>>()).filter(|rows| !rows.is_empty());
    view! {
        <Card title="Model calls for scoring">
            <FigureList entries />
            {rows.map(|rows| view! { <Table columns=COLUMNS cards=true>{rows}</Table> })}
        </Card>
    }
}
