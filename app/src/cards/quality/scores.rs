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
    Badge, Card, ChartLine, LineChart, PointDetail, Table, Time, Tone, reads_text,
};
use crate::links::{self, href};

/// A chart has a tone and a dash for so many of the newest versions. Its table has them all.
const TONES: [Tone; 3] = [Tone::Warning, Tone::Info, Tone::Neutral];

pub fn spelt(score: f64) -> String {
    format!("{score:.2}")
}

fn source_name(source: ScoreSource) -> &'static str {
    match source {
        ScoreSource::Monitor => "Monitor",
        ScoreSource::Application => "Application",
        ScoreSource::Reviewer => "Reviewers",
    }
}

/// A card for each score.
#[component]
pub fn ScoreCharts(report: QualityReport) -> impl IntoView {
    let all = report.versions.iter().flat_map(|version| &version.scores);
    let kinds: BTreeSet<_> = all.map(|series| (series.source, series.name.clone())).collect();
    let cards = kinds.into_iter().map(|(source, name)| card(&report, source, name).into_any());
    view! { <div class="halves">{cards.collect_view()}</div> }
}

fn card(report: &QualityReport, source: ScoreSource, name: String) -> impl IntoView + use<> {
    let own = report.versions.iter().filter_map(|version| {
        Some((version, version.scores.iter().find(|it| it.source == source && it.name == name)?))
    });
    let own: Vec<(&VersionQuality, &ScoreSeries)> = own.collect();
    let step = Duration::from_secs(report.seconds_per_point.unsigned_abs());
    let starts = || own.iter().flat_map(|(_, series)| &series.points).map(|point| point.from);
    let times = std::iter::successors(starts().min(), |at| Some(*at + step));
    let times: Vec<Timestamp> = times.take_while(|at| Some(*at) <= starts().max()).collect();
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
    let line = |((version, series), tone): (&(&VersionQuality, &ScoreSeries), Tone)| {
        let points = || times.iter().map(|at| series.points.iter().find(|point| point.from == *at));
        let details = points().map(|point| PointDetail {
            interval: point.and_then(|point| point.mean.interval),
            link: point.filter(|_| opens).map(|it| {
                let last = it.from + step - Duration::from_micros(1);
                (worst(version, it.from, last), format!("{} answers", grouped(it.mean.count)))
            }),
        });
        ChartLine {
            name: version.prompt_version.to_string(),
            tone,
            values: points().map(|point| Some(point?.mean.mean)).collect(),
            details: details.collect(),
        }
    };
    let series: Vec<ChartLine> = own.iter().zip(TONES).map(line).collect();
    let row = |(version, series): &(&VersionQuality, &ScoreSeries)| {
        let Mean { count, mean, interval } = series.total;
        let interval = interval.map_or(UNKNOWN.to_owned(), |it| it.map(spelt).join(" to "));
        view! {
            <tr>
                <th scope="row">{version.prompt_version.to_string()}</th>
                <td data-label="Mean">{spelt(mean)}</td>
                <td data-label="95% interval">{interval}</td>
                <td data-label="Scores">{grouped(count)}</td>
                <td>{opens.then(|| view! { <a href=href(&worst(version, report.from, report.to))>"Worst answers"</a> })}</td>
            </tr>
        }
    };
    let rows = own.iter().map(row).collect_view();
    let range = own.first().and_then(|(_, series)| series.range);
    let scale = match range {
        Some(range) if range.better == Better::Lower => "lower is better",
        Some(_) => "higher is better",
        None => "not declared in the policy, so nothing acts on it",
    };
    let is_judged = |it: &MonitorReport| it.name == name && it.checks.rubric.is_some();
    let judged = source == ScoreSource::Monitor && report.monitors.iter().any(is_judged);
    let aside = view! {
        {judged.then(|| view! { <Badge tone=Tone::Info text="Model-labelled" /> })}
        <small class="muted">{format!("{}; {scale}", source_name(source))}</small>
    };
    // As `10-17 09:30:05`.
    let labels = times.iter().map(|at| at.readable().chars().skip(5).take(14).collect()).collect();
    let (title, least_top) =
        (format!("Mean of {name} by version"), range.map_or(1.0, |it| it.max.max(0.01)));
    view! {
        <Card title=name aside=aside.into_any()>
            <LineChart title across="From (UTC)" labels series spell=spelt least_top />
            <Table columns=&["Version", "Mean", "95% interval", "Scores", "Answers"] cards=true>{rows}</Table>
        </Card>
    }
}

/// `of_one_answer` leaves out what all its rows have in common.
#[component]
pub fn ScoreList(scores: Vec<Score>, #[prop(optional)] of_one_answer: bool) -> impl IntoView {
    let row = move |score: Score| {
        let by = score.reviewer.unwrap_or_else(|| source_name(score.source).to_owned());
        let answer = match score.package_id {
            Some(id) => view! { <a href=href(&links::package(&id))>"Open"</a> }.into_any(),
            None => view! { <span class="muted">"Not sealed"</span> }.into_any(),
        };
        let place = (!of_one_answer).then(|| {
            view! {
                <td data-label="Version">{score.prompt_version.to_string()}</td>
                <td data-label="When"><Time at=score.captured_at /></td>
                <td data-label="Answer">{answer}</td>
            }
        });
        view! {
            <tr>
                <th scope="row">{of_one_answer.then(|| format!("{}: ", score.name))} {spelt(score.value)}</th>
                <td data-label="By">{by} " " {score.model_labelled.then(|| view! { <Badge tone=Tone::Info text="Model-labelled" /> })}</td>
                <td data-label="Why" class="wrap">{score.comment}</td>
                {place}
            </tr>
        }
    };
    let columns: &[&str] = &["Score", "By", "Why", "Version", "When", "Answer"];
    let columns = if of_one_answer { &columns[..3] } else { columns };
    view! { <Table columns cards=true>{scores.into_iter().map(row).collect_view()}</Table> }
}
