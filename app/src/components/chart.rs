//! A line chart that the server draws, with the same data as a table below it.

use leptos::prelude::*;

use super::numbers::UNKNOWN;
use super::values::Tone;
use crate::links::href;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 160.0;
/// The plot's edges. The rest is for the axes' labels.
const LEFT: f64 = 44.0;
const RIGHT: f64 = WIDTH - 12.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 24.0;
/// With more points than this, dots would hide the line.
const DOTTED: usize = 31;

#[derive(Debug, Clone)]
pub struct ChartLine {
    pub name: String,
    pub tone: Tone,
    /// One for each label. None leaves a gap.
    pub values: Vec<Option<f64>>,
    /// None, or one for each label.
    pub details: Vec<PointDetail>,
}

#[derive(Debug, Clone, Default)]
pub struct PointDetail {
    pub interval: Option<[f64; 2]>,
    /// The console's page with the point's rows, and what to call it.
    pub link: Option<(String, String)>,
}

/// `labels` name the points from left to right, and `across` says what they are, such as "Day".
#[component]
pub fn LineChart(
    #[prop(into)] title: String,
    across: &'static str,
    labels: Vec<String>,
    series: Vec<ChartLine>,
    spell: fn(f64) -> String,
    /// The axis reaches at least this high.
    #[prop(default = 2.0)]
    least_top: f64,
) -> impl IntoView {
    let reach = series.iter().flat_map(|line| {
        let ends = line.details.iter().filter_map(|detail| detail.interval).flatten();
        line.values.iter().flatten().copied().chain(ends)
    });
    let (lowest, highest) =
        reach.fold((0.0, least_top), |(low, high), it| (it.min(low), it.max(high)));
    let (bottom, top) = (if lowest < 0.0 { -round_up(-lowest) } else { 0.0 }, round_up(highest));
    let last = labels.len().saturating_sub(1);
    let x = move |index: usize| match last {
        0 => (LEFT + RIGHT) / 2.0,
        _ => LEFT + (RIGHT - LEFT) * index as f64 / last as f64,
    };
    let y = move |value: f64| BOTTOM - (BOTTOM - TOP) * (value - bottom) / (top - bottom);

    let levels = [bottom, f64::midpoint(bottom, top), top].map(|value| {
        view! {
            <path class="level" d=format!("M{LEFT} {:.1}H{RIGHT}", y(value)) />
            <text x=LEFT - 6.0 y=y(value) + 4.0 text-anchor="end">{spell(value)}</text>
        }
    });
    let ends = if last == 0 { vec![(0, "middle")] } else { vec![(0, "start"), (last, "end")] };
    let ends = ends.into_iter().map(|(index, anchor)| {
        view! { <text x=x(index) y=HEIGHT - 6.0 text-anchor=anchor>{labels.get(index).cloned()}</text> }
    });
    let lines = series.iter().zip(1..).map(|(line, nth)| {
        let (mut path, mut dots, mut bars, mut drawing) = (String::new(), String::new(), String::new(), false);
        let mut links = Vec::new();
        for (index, value) in line.values.iter().enumerate() {
            let PointDetail { interval, link } = line.details.get(index).cloned().unwrap_or_default();
            // Lines with intervals stand side by side, or one's bars would hide the other's.
            let aside = if line.details.is_empty() { 0.0 } else { 5.0 * (f64::from(nth) - (series.len() + 1) as f64 / 2.0) };
            if let Some(value) = value {
                let (cx, cy) = (x(index) + aside, y(*value));
                let point = format!("{cx:.1} {cy:.1}");
                path += &format!("{}{point}", if drawing { 'L' } else { 'M' });
                dots.extend((last < DOTTED || !drawing).then(|| format!("M{point}h0")));
                bars.extend(interval.map(|[low, high]| format!("M{cx:.1} {:.1}V{:.1}", y(low), y(high))));
                // The table has the same links, for the keyboard.
                links.extend(link.map(|(path, _)| view! {
                    <a href=href(&path) tabindex="-1" aria-hidden="true"><circle cx=format!("{cx:.1}") cy=format!("{cy:.1}") r="6" /></a>
                }));
            }
            drawing = value.is_some();
        }
        view! {
            <g class=line.tone.class(&format!("line line-{nth}"))>
                <path class="intervals" d=bars /><path d=path /><path class="dots" d=dots />{links}
            </g>
        }
    });
    // An image cannot hold links.
    let role = if series.iter().all(|line| line.details.is_empty()) { "img" } else { "group" };
    let legend = series.iter().zip(1..).map(|(line, nth)| {
        view! { <li class=line.tone.class(&format!("line-{nth}"))>{line.name.clone()}</li> }
    });
    let names = series.iter().map(|line| view! { <th scope="col">{line.name.clone()}</th> });
    let rows = labels.iter().enumerate().map(|(index, label)| {
        let cells = series.iter().map(|line| {
            let value = line.values.get(index).copied().flatten();
            let PointDetail { interval, link } =
                line.details.get(index).cloned().unwrap_or_default();
            let interval =
                interval.map(|[low, high]| format!(" ({} to {}) ", spell(low), spell(high)));
            let link = link.map(|(path, text)| view! { <a href=href(&path)>{text}</a> });
            view! { <td>{value.map_or(UNKNOWN.to_owned(), spell)} {interval} {link}</td> }
        });
        view! { <tr><th scope="row">{label.clone()}</th>{cells.collect_view()}</tr> }
    });
    view! {
        <figure class="chart">
            <svg viewBox=format!("0 0 {WIDTH} {HEIGHT}") role=role aria-label=title>
                {levels} {ends.collect_view()} {lines.collect_view()}
            </svg>
            <ul class="legend">{legend.collect_view()}</ul>
            <details>
                <summary>"As a table"</summary>
                <div class="scroll" tabindex="0">
                    <table>
                        <thead><tr><th scope="col">{across}</th>{names.collect_view()}</tr></thead>
                        <tbody>{rows.collect_view()}</tbody>
                    </table>
                </div>
            </details>
        </figure>
    }
}

/// The next number whose half is round too.
fn round_up(value: f64) -> f64 {
    let unit = 10_f64.powf(value.log10().floor());
    let steps = [1.0, 2.0, 4.0, 6.0, 8.0].map(|step| step * unit);
    steps.into_iter().find(|step| *step >= value).unwrap_or(10.0 * unit)
}
