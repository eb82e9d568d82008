//! A chart over time. The server writes its table, and `public/charts.js` draws what that holds.

use std::collections::BTreeSet;

use domain::Timestamp;
use leptos::prelude::*;

use super::numbers::{UNKNOWN, dollars, grouped, millis, percent};
use super::values::{Time, Tone};
use crate::links::href;

/// The `series-` classes of `style/chart.css`.
const SERIES_COLOURS: usize = 6;

/// Counts and dollars add up, and are drawn as stacked bars. The rest are lines.
#[derive(Debug, Clone, Copy)]
pub enum Unit {
    Count,
    Dollars,
    Share,
    Millis,
    Score,
}

#[derive(Debug, Clone, Copy)]
pub enum Colour {
    Meaning(Tone),
    /// Only tells lines apart.
    Series(usize),
}

#[derive(Debug, Clone)]
pub struct ChartLine {
    pub name: String,
    pub colour: Colour,
    pub points: Vec<ChartPoint>,
}

#[derive(Debug, Clone)]
pub struct ChartPoint {
    /// The start of its stretch.
    pub at: Timestamp,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    /// The console's page with the point's rows.
    pub link: Option<String>,
}

#[derive(Debug, Clone)]
pub struct TimeAxis {
    /// The start of the first stretch.
    pub from: Timestamp,
    pub to: Timestamp,
    pub seconds_per_point: i64,
    /// Releases, newest first.
    pub marks: Vec<(Timestamp, String)>,
}

impl Unit {
    pub fn spell(self, value: f64) -> String {
        match self {
            Self::Count => grouped(value as u64),
            Self::Dollars => dollars(Some(value)),
            Self::Share => percent(value),
            Self::Millis => millis(value),
            Self::Score => format!("{value:.2}"),
        }
    }
}

#[component]
pub fn Chart(
    #[prop(into)] title: String,
    unit: Unit,
    axis: TimeAxis,
    lines: Vec<ChartLine>,
    /// The axis reaches at least this high.
    #[prop(optional)]
    least_top: f64,
) -> impl IntoView {
    let seconds = |at: Timestamp| at.micros().div_euclid(1_000_000);
    let legend = lines.iter().map(|line| {
        let class = match line.colour {
            Colour::Meaning(tone) => tone.class("key"),
            Colour::Series(index) => format!("series-{}", index % SERIES_COLOURS),
        };
        view! { <li class=class>{line.name.clone()}</li> }
    });
    let names = lines.iter().map(|line| view! { <th scope="col">{line.name.clone()}</th> });
    let times: BTreeSet<Timestamp> =
        lines.iter().flat_map(|line| &line.points).map(|it| it.at).collect();
    let row = |at: Timestamp| {
        let cells = lines.iter().map(|line| cell(line.points.iter().find(|it| it.at == at), unit));
        view! { <tr data-at=seconds(at)><th scope="row"><Time at /></th>{cells.collect_view()}</tr> }
    };
    let rows = times.into_iter().map(row).collect_view();
    let marks = axis.marks.iter().filter(|(at, _)| *at >= axis.from).map(|(at, name)| {
        view! { <li data-at=seconds(*at) data-name=name.clone()><Time at=*at /> " " {name.clone()}</li> }
    });
    let (label, unit_name) = (title.clone(), format!("{unit:?}").to_lowercase());
    view! {
        <figure
            class="chart" aria-label=label data-unit=unit_name data-top=least_top
            data-from=seconds(axis.from) data-to=seconds(axis.to) data-step=axis.seconds_per_point
        >
            <figcaption><strong>{title}</strong> <ul class="legend">{legend.collect_view()}</ul></figcaption>
            <div class="plot" aria-hidden="true"></div>
            <details>
                <summary>{t!("as-a-table")}</summary>
                <div class="scroll" tabindex="0">
                    <table>
                        <thead><tr><th scope="col">{t!("from")}</th>{names.collect_view()}</tr></thead>
                        <tbody>{rows}</tbody>
                    </table>
                    <ul class="plain">{marks.collect_view()}</ul>
                </div>
            </details>
        </figure>
    }
}

fn cell(point: Option<&ChartPoint>, unit: Unit) -> AnyView {
    let Some(ChartPoint { value, interval, link, .. }) = point.cloned() else {
        return view! { <td>{UNKNOWN}</td> }.into_any();
    };
    let (low, high) = interval.map(|[low, high]| (low, high)).unzip();
    let interval =
        interval.map(|ends| format!(" ({})", ends.map(|end| unit.spell(end)).join(" – ")));
    let text = unit.spell(value) + &interval.unwrap_or_default();
    let content = match link {
        Some(path) => view! { <a href=href(&path)>{text}</a> }.into_any(),
        None => text.into_any(),
    };
    view! { <td data-value=value data-low=low data-high=high>{content}</td> }.into_any()
}
