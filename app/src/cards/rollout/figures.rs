//! A rollout's counts: over time, by step and by cause.

use domain::rollout::{self, Arm, Point, Rollout, Step};
use engine::select::Cause;
use leptos::prelude::*;

use crate::components::numbers::{UNKNOWN, grouped, percent};
use crate::components::{
    Card, Chart, ChartLine, ChartPoint, Colour, Empty, Table, Time, TimeAxis, Tone, Unit,
};
use crate::text::said;

#[component]
pub fn Charts(series: rollout::Series) -> impl IntoView {
    let Some(last) = series.points.last() else {
        return view! { <Empty title=t!("no-traffic-yet")>{t!("both-arms-appear-here-with")}</Empty> }.into_any();
    };
    let steps = series.points.chunk_by(|a, b| a.share == b.share).skip(1);
    let mut marks: Vec<_> = steps.map(|step| (step[0].at, step[0].share.to_string())).collect();
    marks.reverse();
    let axis = TimeAxis {
        from: series.from,
        to: last.at,
        seconds_per_point: series.seconds_per_point.into(),
        marks,
    };
    let arms = |value: fn(rollout::Traffic) -> Option<f64>| {
        let line = |name: &str, tone, arm: fn(&Point) -> rollout::Traffic| {
            let point = |it: &Point| {
                Some(ChartPoint { at: it.at, value: value(arm(it))?, interval: None, link: None })
            };
            ChartLine {
                name: name.to_owned(),
                colour: Colour::Meaning(tone),
                points: series.points.iter().filter_map(point).collect(),
            }
        };
        vec![
            line(t!("live"), Tone::Info, |at| at.live),
            line(t!("canary"), Tone::Warning, |at| at.canary),
        ]
    };
    let (rates, requests) = (arms(rollout::Traffic::rate), arms(|arm| Some(arm.requests as f64)));
    let each = t!("requests-in-each", period = series.period());
    view! {
        <Card title=t!("traffic")>
            <div class="charts">
                <Chart title=t!("requests-that-failed") unit=Unit::Share axis=axis.clone() lines=rates least_top=0.02 />
                <Chart title=each unit=Unit::Count axis lines=requests />
            </div>
        </Card>
    }
    .into_any()
}

#[component]
pub fn Steps(rollout: Rollout) -> impl IntoView {
    let row = |(index, step): (usize, &Step)| {
        let current = index == rollout.current_step && rollout.ending.is_none();
        let now = current.then(|| view! { <small class="muted">{t!("now")}</small> });
        let began = step.began_at.map_or(UNKNOWN.into_any(), |at| view! { <Time at /> }.into_any());
        let evidence = step.strongest_test().map(|test| test.evidence);
        let evidence = evidence.map_or(UNKNOWN.to_owned(), |value| said(&rollout::strength(value)));
        view! {
            <tr>
                <th scope="row">{step.share.to_string()} " " {now}</th>
                <td data-label=t!("began")>{began}</td>
                <td data-label=t!("canary")>{failed(&step.canary)}</td>
                <td data-label=t!("live")>{failed(&step.live)}</td>
                <td data-label=t!("evidence")>{evidence}</td>
            </tr>
        }
    };
    let rows = rollout.steps.iter().enumerate().map(row).collect_view();
    let note = t!(
        "the-that-had-a-failure",
        samples = rollout.samples(),
        threshold = format!("{:.0}", rollout.threshold())
    );
    view! {
        <Card title=t!("steps-title")>
            <p class="muted">{note}</p>
            <Table columns=[t!("share"), t!("began"), t!("canary"), t!("live"), t!("evidence-against-the-canary")] cards=true>{rows}</Table>
        </Card>
    }
}

fn failed(arm: &Arm) -> String {
    if arm.samples == 0 {
        return UNKNOWN.to_owned();
    }
    let rate = percent((arm.failed_samples as f64 / arm.samples as f64).min(1.0));
    t!(
        "failed-samples-of-samples-rate",
        failed_samples = grouped(arm.failed_samples),
        samples = grouped(arm.samples),
        rate
    )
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
    let all = row(t!("all-samples", samples = rollout.samples()), &|arm| arm.samples);
    let of_cause = |cause: Cause| {
        row(t!("with-cause", cause = rollout::failures_of(Some(cause))), &|arm| {
            arm.failures(Some(cause))
        })
    };
    let rows = Cause::all().map(of_cause).collect_view();
    view! {
        <Card title=t!("failures-by-cause")>
            <Table columns=[t!("summed-over-the-steps"), t!("canary"), t!("live")]>{all} {rows}</Table>
        </Card>
    }
}
