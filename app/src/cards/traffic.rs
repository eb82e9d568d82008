//! Applications' requests over time: how many, how many failed, how fast and at what cost.

use std::time::Duration;

use domain::access::Permission;
use domain::release::{Action, Entry};
use domain::usage::{CallHealth, TrafficCounts};
use domain::{Timestamp, Version};
use engine::registry::State;
use leptos::prelude::*;
use server::features::traffic::{FailingVersion, TrafficPeriod, TrafficQuery, TrafficReport};
use server::store::TrafficPoint;

use crate::components::numbers::{FigureList, UNKNOWN, dollars, grouped, millis, percent};
use crate::components::{
    Chart, ChartLine, ChartPoint, Colour, Empty, Switch, TimeAxis, Tone, Unit, may, reads_text,
};
use crate::fields::as_typed;
use crate::links::with_query;

/// `to` gives the address of the page in a period.
pub fn period_switch(
    periods: &[TrafficPeriod],
    chosen: TrafficPeriod,
    to: &dyn Fn(TrafficPeriod) -> String,
) -> AnyView {
    let link = |period: &TrafficPeriod| {
        let name = match period {
            TrafficPeriod::Hour => t!("last-hour"),
            TrafficPeriod::Day => t!("n-24-hours"),
            TrafficPeriod::Week => t!("n-7-days"),
            TrafficPeriod::Month => t!("n-30-days"),
        };
        (name.to_owned(), to(*period), *period == chosen)
    };
    view! { <Switch label=t!("period") links=periods.iter().map(link).collect() /> }.into_any()
}

/// The moves that changed who answers, from a history that is newest first.
pub fn release_marks(history: &[Entry]) -> Vec<(Timestamp, String)> {
    let mark = |entry: &Entry| {
        let (version, target) = (entry.prompt_version.as_ref()?, entry.target_release_status?);
        let name = match &entry.canary {
            _ if entry.action == Action::Pause => t!("version-paused", version),
            Some(canary) => format!("{version} {}", canary.percent),
            None if target == State::Active => t!("version-live", version),
            None if entry.action != Action::Supersede
                && entry.previous_release_status?.serves() =>
            {
                t!("version-stopped", version)
            }
            None => return None,
        };
        Some((entry.recorded_at, name))
    };
    history.iter().filter(|entry| entry.applied).filter_map(mark).collect()
}

/// How grave it is, a label, and a sentence.
pub fn failing_words(failing: &FailingVersion) -> (Tone, &'static str, String) {
    let TrafficCounts { calls, failed, streak, .. } = failing.counts;
    let [calls, failed, streak] = [calls, failed, streak].map(grouped);
    match failing.counts.health() {
        CallHealth::Down => (Tone::Bad, t!("down"), t!("its-last-calls-to-the", streak)),
        _ => (Tone::Warning, t!("failing"), t!("of-its-calls-in-the", failed, calls)),
    }
}

/// One prompt's are by version. All prompts together get only requests and failures.
#[component]
pub fn TrafficCharts(
    report: TrafficReport,
    asked: TrafficQuery,
    #[prop(optional)] marks: Vec<(Timestamp, String)>,
) -> impl IntoView {
    if report.points.is_empty() {
        return view! { <Empty title=t!("no-request-in-this-period")>{t!("choose-a-longer-one-or")}</Empty> }.into_any();
    }
    let mut versions: Vec<Option<&Version>> = Vec::new();
    for version in report.points.iter().map(|point| point.prompt_version.as_ref()) {
        if !versions.contains(&version) {
            versions.push(version);
        }
    }
    let TrafficReport { from, to, seconds_per_point, .. } = report;
    let axis = TimeAxis { from, to, seconds_per_point, marks };
    let chart = |title: &'static str, unit: Unit, value: fn(&TrafficCounts) -> Option<f64>| {
        let line = |(index, version): (usize, &Option<&Version>)| {
            let own =
                report.points.iter().filter(|point| point.prompt_version.as_ref() == *version);
            let points = own.filter_map(|point| {
                let link = Some(rows_of(point, &asked, seconds_per_point));
                Some(ChartPoint {
                    at: point.from,
                    value: value(&point.counts)?,
                    interval: None,
                    link,
                })
            });
            let name = version.map_or(t!("all-prompts").to_owned(), ToString::to_string);
            ChartLine { name, colour: Colour::Series(index), points: points.collect() }
        };
        let lines: Vec<ChartLine> = versions.iter().enumerate().map(line).collect();
        let (axis, least_top) =
            (axis.clone(), if matches!(unit, Unit::Share) { 0.05 } else { 0.0 });
        lines
            .iter()
            .any(|line| !line.points.is_empty())
            .then(|| view! { <Chart title unit axis lines least_top /> }.into_any())
    };
    let mut charts = vec![
        chart(t!("requests"), Unit::Count, |it| Some(it.requests as f64)),
        chart(t!("failed-calls"), Unit::Share, TrafficCounts::failure_rate),
    ];
    if asked.prompt_key.is_some() {
        charts.push(chart(t!("mean-latency"), Unit::Millis, TrafficCounts::mean_latency_ms));
        charts.push(chart(t!("cost"), Unit::Dollars, TrafficCounts::cost));
    }
    view! { <TrafficFigures total=report.total(None) /> <div class="charts">{charts}</div> }
        .into_any()
}

#[component]
fn TrafficFigures(total: TrafficCounts) -> impl IntoView {
    let [calls, failed, priced] = [total.calls, total.failed, total.priced].map(grouped);
    let covered = match total.priced {
        0 => Some(t!("no-call-had-a-price").to_owned()),
        some => (some < total.calls).then(|| t!("priced-of-calls-calls", priced, calls)),
    };
    let entries = [
        (t!("requests"), grouped(total.requests), None),
        (
            t!("failed-calls"),
            total.failure_rate().map_or(UNKNOWN.to_owned(), percent),
            Some(t!("failed-of-calls-calls", failed, calls)),
        ),
        (t!("mean-latency"), total.mean_latency_ms().map_or(UNKNOWN.to_owned(), millis), None),
        (t!("cost"), dollars(total.cost()), covered),
    ];
    view! { <FigureList entries /> }
}

/// The sealed requests of a point. Who may not read their text gets the inspector's list of them.
fn rows_of(point: &TrafficPoint, asked: &TrafficQuery, seconds: i64) -> String {
    let (key, scope) = (asked.prompt_key.as_ref(), &asked.registry_scope);
    let reads = key.map_or_else(|| may(Permission::ReadText), |key| reads_text(key, scope));
    let query = [
        ("promptKey", key.map(ToString::to_string)),
        ("promptVersion", point.prompt_version.as_ref().map(ToString::to_string)),
        ("registryScope", (reads && !scope.is_global()).then(|| scope.to_string())),
        ("from", Some(as_typed(point.from))),
        ("to", Some(as_typed(point.from + Duration::from_secs(seconds.unsigned_abs() - 1)))),
    ];
    with_query(if reads { "/evidence" } else { "/inspector/packages" }, query)
}
