use engine::text::excerpt;
use leptos::prelude::*;
use server::features::quality::{Copies, MonitorReport, VersionQuality};
use server::store::MonitorCalls;

use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped};
use crate::components::{Card, Table};
use crate::text::said;

#[component]
pub fn MonitorsCard(monitors: Vec<MonitorReport>) -> impl IntoView {
    let row = |MonitorReport { name, checks, agreement }| {
        view! {
            <tr>
                <th scope="row">{name}</th>
                <td data-label=t!("checks") class="wrap"><code class="decision">{excerpt(&serde_json::json!(checks).to_string(), 200)}</code></td>
                <td data-label=t!("reviewers") class="wrap">{said(&agreement.describe())}</td>
            </tr>
        }
    };
    view! {
        <Card title=t!("monitors")>
            <Table columns=[t!("monitor"), t!("checks"), t!("agreement-with-reviewers")] cards=true>{monitors.into_iter().map(row).collect_view()}</Table>
        </Card>
    }
}

#[component]
pub fn CallsCard(calls: MonitorCalls, versions: Vec<VersionQuality>) -> impl IntoView {
    let MonitorCalls { today, daily_call_cap, calls, priced_calls, cost_usd } = calls;
    let priced = match priced_calls {
        0 => t!("no-call-had-a-price").to_owned(),
        some => t!("for-some-calls", some = counted(some)),
    };
    let entries = [
        (
            t!("today-utc"),
            counted(today),
            Some(t!("of-daily-call-cap-allowed", daily_call_cap = grouped(daily_call_cap.into()))),
        ),
        (t!("in-these-days"), counted(calls), None),
        (
            t!("cost"),
            cost_usd.map_or(UNKNOWN.to_owned(), |dollars| format!("${dollars:.4}")),
            Some(priced),
        ),
    ];
    let columns = [
        t!("version"),
        t!("sampled"),
        t!("repeats"),
        t!("capped"),
        t!("dropped"),
        t!("failed"),
        t!("no-score"),
    ];
    let rows = versions.into_iter().filter(|it| it.copies.sampled + it.copies.dropped + it.copies.unjudged > 0).map(|it| {
        let Copies { sampled, repeated, capped, dropped, failed, unjudged } = it.copies;
        let cells = columns[1..].iter().zip([sampled, repeated, capped, dropped, failed, unjudged]);
        let cells = cells.map(|(label, count)| view! { <td data-label=*label>{counted(count)}</td> });
        view! { <tr><th scope="row">{it.prompt_version.to_string()}</th>{cells.collect_view()}</tr> }
    });
    let rows = Some(rows.collect::<Vec<_>>()).filter(|rows| !rows.is_empty());
    view! {
        <Card title=t!("model-calls-for-scoring")>
            <FigureList entries />
            {rows.map(|rows| view! { <Table columns cards=true>{rows}</Table> })}
        </Card>
    }
}
