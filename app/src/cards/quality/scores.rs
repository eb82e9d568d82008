use std::collections::BTreeSet;
use std::time::Duration;

use domain::Timestamp;
use domain::evaluation::Better;
use domain::quality::{Mean, ScoreSource};
use leptos::prelude::*;
use server::features::quality::{MonitorReport, QualityReport, ScoreSeries, VersionQuality};
use server::store::{AnswersQuery, Score};

use crate::components::numbers::{UNKNOWN, grouped};
use crate::components::{
    Badge, Card, Chart, ChartLine, ChartPoint, Colour, Table, Time, TimeAxis, Tone, Unit,
    reads_text,
};
use crate::links::{self, href};

pub fn spelt(score: f64) -> String {
    Unit::Score.spell(score)
}

fn source_name(source: ScoreSource) -> &'static str {
    match source {
        ScoreSource::Monitor => t!("monitor"),
        ScoreSource::Application => t!("application"),
        ScoreSource::Reviewer => t!("reviewers"),
    }
}

/// A card for each score.
#[component]
pub fn ScoreCharts(report: QualityReport, marks: Vec<(Timestamp, String)>) -> impl IntoView {
    let all = report.versions.iter().flat_map(|version| &version.scores);
    let kinds: BTreeSet<_> = all.map(|series| (series.source, series.name.clone())).collect();
    let cards = kinds
        .into_iter()
        .map(|(source, name)| card(&report, source, name, marks.clone()).into_any());
    view! { <div class="halves">{cards.collect_view()}</div> }
}

fn card(
    report: &QualityReport,
    source: ScoreSource,
    name: String,
    marks: Vec<(Timestamp, String)>,
) -> impl IntoView + use<> {
    let own = report.versions.iter().filter_map(|version| {
        Some((version, version.scores.iter().find(|it| it.source == source && it.name == name)?))
    });
    let own: Vec<(&VersionQuality, &ScoreSeries)> = own.collect();
    let step = Duration::from_secs(report.seconds_per_point.unsigned_abs());
    let starts = || own.iter().flat_map(|(_, series)| &series.points).map(|point| point.from);
    let (from, to) = (starts().min().unwrap_or(report.from), starts().max().unwrap_or(report.from));
    let axis = TimeAxis { from, to, seconds_per_point: report.seconds_per_point, marks };
    let worst = |version: &VersionQuality, from: Timestamp, to: Timestamp| {
        links::worst_answers(&AnswersQuery {
            prompt_key: report.prompt_key.clone(),
            registry_scope: report.registry_scope.clone(),
            name: name.clone(),
            source: Some(source),
            prompt_version: Some(version.prompt_version.clone()),
            from: Some(from.max(report.from)),
            to: Some(to.min(report.to)),
        })
    };
    let opens = reads_text(&report.prompt_key, &report.registry_scope);
    let line = |(index, (version, series)): (usize, &(&VersionQuality, &ScoreSeries))| {
        let points = series.points.iter().map(|point| ChartPoint {
            at: point.from,
            value: point.mean.mean,
            interval: point.mean.interval,
            link: opens
                .then(|| worst(version, point.from, point.from + step - Duration::from_micros(1))),
        });
        ChartLine {
            name: version.prompt_version.to_string(),
            colour: Colour::Series(index),
            points: points.collect(),
        }
    };
    let lines: Vec<ChartLine> = own.iter().rev().enumerate().map(line).collect();
    let row = |(version, series): &(&VersionQuality, &ScoreSeries)| {
        let Mean { count, mean, interval } = series.total;
        let interval = interval.map_or(UNKNOWN.to_owned(), |it| it.map(spelt).join(" – "));
        view! {
            <tr>
                <th scope="row">{version.prompt_version.to_string()}</th>
                <td data-label=t!("mean")>{spelt(mean)}</td>
                <td data-label=t!("n-95-interval")>{interval}</td>
                <td data-label=t!("scores")>{grouped(count)}</td>
                <td>{opens.then(|| view! { <a href=href(&worst(version, report.from, report.to))>{t!("worst-answers")}</a> })}</td>
            </tr>
        }
    };
    let rows = own.iter().map(row).collect_view();
    let range = own.first().and_then(|(_, series)| series.range);
    let scale = match range {
        Some(range) if range.better == Better::Lower => t!("lower-is-better"),
        Some(_) => t!("higher-is-better"),
        None => t!("not-declared-in-the-policy"),
    };
    let is_judged = |it: &MonitorReport| it.name == name && it.checks.rubric.is_some();
    let judged = source == ScoreSource::Monitor && report.monitors.iter().any(is_judged);
    let aside = view! {
        {judged.then(|| view! { <Badge tone=Tone::Info text=t!("model-labelled") /> })}
        <small class="muted">{format!("{}; {scale}", source_name(source))}</small>
    };
    let (title, least_top) =
        (t!("mean-of-by-version", name), range.map_or(1.0, |it| it.max.max(0.01)));
    view! {
        <Card title=name aside=aside.into_any()>
            <Chart title unit=Unit::Score axis lines least_top />
            <Table columns=[t!("version"), t!("mean"), t!("n-95-interval"), t!("scores"), t!("answers")] cards=true>{rows}</Table>
        </Card>
    }
}

/// `of_one_answer` leaves out what all its rows have in common.
#[component]
pub fn ScoreList(scores: Vec<Score>, #[prop(optional)] of_one_answer: bool) -> impl IntoView {
    let row = move |score: Score| {
        let by = score.reviewer.unwrap_or_else(|| source_name(score.source).to_owned());
        let answer = match score.package_id {
            Some(id) => view! { <a href=href(&links::package(&id))>{t!("open")}</a> }.into_any(),
            None => view! { <span class="muted">{t!("not-sealed")}</span> }.into_any(),
        };
        let place = (!of_one_answer).then(|| {
            view! {
                <td data-label=t!("version")>{score.prompt_version.to_string()}</td>
                <td data-label=t!("when")><Time at=score.captured_at /></td>
                <td data-label=t!("answer")>{answer}</td>
            }
        });
        view! {
            <tr>
                <th scope="row">{of_one_answer.then(|| format!("{}: ", score.name))} {spelt(score.value)}</th>
                <td data-label=t!("by")>{by} " " {score.model_labelled.then(|| view! { <Badge tone=Tone::Info text=t!("model-labelled") /> })}</td>
                <td data-label=t!("why") class="wrap">{score.comment}</td>
                {place}
            </tr>
        }
    };
    let columns = vec![t!("score"), t!("by"), t!("why"), t!("version"), t!("when"), t!("answer")];
    let columns = if of_one_answer { columns[..3].to_vec() } else { columns };
    view! { <Table columns cards=true>{scores.into_iter().map(row).collect_view()}</Table> }
}
