//! A rollout's counts: over time, by step and by cause.

use domain::rollout::{self, Arm, Point, Rollout, Step};
use engine::select::Cause;
use leptos::prelude::*;

use crate::components::numbers::{UNKNOWN, grouped, percent};
use crate::components::{Card, ChartLine, Empty, LineChart, Table, Time, Tone};

#[component]
pub fn Charts(series: rollout::Series) -> impl IntoView {
    let points = series.filled();
    if points.is_empty() {
        return view! { <Empty title="No traffic yet">"Both arms appear here with the first request."</Empty> }.into_any();
    }
    // As `10-17 09:30:05`.
    let label = |point: &Point| point.at.readable().chars().skip(5).take(14).collect::<String>();
    let labels: Vec<String> = points.iter().map(label).collect();
    let arms = |value: fn(rollout::Traffic) -> Option<f64>| {
        let line = |name: &str, tone, arm: fn(&Point) -> rollout::Traffic| ChartLine {
            name: name.to_owned(),
            tone,
            values: points.iter().map(arm).map(value).collect(),
            details: Vec::new(),
        };
        vec![line("Canary", Tone::Warning, |at| at.canary), line("Live", Tone::Info, |at| at.live)]
    };
    let (rates, requests) = (arms(rollout::Traffic::rate), arms(|arm| Some(arm.requests as f64)));
    let (times, each) = (labels.clone(), format!("Requests in each {}", series.period()));
    let (title, whole): (_, fn(f64) -> String) = (each.clone(), |count| grouped(count as u64));
    view! {
        <div class="halves">
            <Card title="Requests that failed">
                <LineChart title="Failure rate of both arms" across="Time (UTC)" labels=times series=rates spell=percent least_top=0.02 />
            </Card>
            <Card title=each>
                <LineChart title across="Time (UTC)" labels series=requests spell=whole />
            </Card>
        </div>
    }
    .into_any()
}

#[component]
pub fn Steps(rollout: Rollout) -> impl IntoView {
    let row = |(index, step): (usize, &Step)| {
        let current = index == rollout.current_step && rollout.ending.is_none();
        let now = current.then(|| view! { <small class="muted">"now"</small> });
        let began = step.began_at.map_or(UNKNOWN.into_any(), |at| view! { <Time at /> }.into_any());
        let evidence = step.strongest_test().map(|test| test.evidence);
        let evidence = evidence.map_or(UNKNOWN.to_owned(), |value| format!("{value:.1}"));
        view! {
            <tr>
                <th scope="row">{step.share.to_string()} " " {now}</th>
                <td data-label="Began">{began}</td>
                <td data-label="Canary">{failed(&step.canary)}</td>
                <td data-label="Live">{failed(&step.live)}</td>
                <td data-label="Evidence">{evidence}</td>
            </tr>
        }
    };
    let rows = rollout.steps.iter().enumerate().map(row).collect_view();
    let note = format!(
        "The {} that had a failure. Evidence of {:.0} stops the canary; a sound one gets there in at most 1 rollout of 20.",
        rollout.plan.assign.samples(),
        rollout.threshold()
    );
    view! {
        <Card title="Steps">
            <p class="muted">{note}</p>
            <Table columns=&["Share", "Began", "Canary", "Live", "Evidence against the canary"] cards=true>{rows}</Table>
        </Card>
    }
}

fn failed(arm: &Arm) -> String {
    if arm.samples == 0 {
        return UNKNOWN.to_owned();
    }
    let rate = percent((arm.failed_samples as f64 / arm.samples as f64).min(1.0));
    format!("{} of {} ({rate})", grouped(arm.failed_samples), grouped(arm.samples))
}

#[component]
pub fn Causes(rollout: Rollout) -> impl IntoView {
    let row = |name: String, count: &dyn Fn(&Arm) -> u64| {
        let total =
            |arm: fn(&Step) -> &Arm| grouped(rollout.steps.iter().map(arm).map(count).sum());
        let (canary, live) = (total(|step| &step.canary), total(|step| &step.live));
        view! { <tr><th scope="row" class="wrap">{name}</th><td>{canary}</td><td>{live}</td></tr> }
            .into_any()
    };
    let all = row(format!("All {}", rollout.plan.assign.samples()), &|arm| arm.samples);
    let of_cause =
        |cause: Cause| row(format!("With {}", cause.plural()), &|arm| arm.failures(Some(cause)));
    let rows = Cause::all().map(of_cause).collect_view();
    view! {
        <Card title="Failures by cause">
            <Table columns=&["Summed over the steps", "Canary", "Live"]>{all} {rows}</Table>
        </Card>
    }
}
