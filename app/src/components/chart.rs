//! A line chart that the server draws, with the same data as a table below it.

use leptos::prelude::*;

use super::numbers::UNKNOWN;
use super::values::Tone;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 160.0;
/// The plot's edges. The rest is for the axes' labels.
const LEFT: f64 = 44.0;
const RIGHT: f64 = WIDTH - 8.0;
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
    let highest = series.iter().flat_map(|line| line.values.iter().flatten().copied());
    let top = round_up(highest.fold(least_top, f64::max));
    let last = labels.len().saturating_sub(1);
    let x = move |index: usize| match last {
        0 => (LEFT + RIGHT) / 2.0,
        _ => LEFT + (RIGHT - LEFT) * index as f64 / last as f64,
    };
    let y = move |value: f64| BOTTOM - (BOTTOM - TOP) * value / top;

    let levels = [0.0, top / 2.0, top].map(|value| {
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
        let (mut path, mut dots, mut drawing) = (String::new(), String::new(), false);
        for (index, value) in line.values.iter().enumerate() {
            if let Some(value) = value {
                let point = format!("{:.1} {:.1}", x(index), y(*value));
                path += &format!("{}{point}", if drawing { 'L' } else { 'M' });
                dots.extend((last < DOTTED || !drawing).then(|| format!("M{point}h0")));
            }
            drawing = value.is_some();
        }
        view! { <g class=line.tone.class(&format!("line line-{nth}"))><path d=path /><path class="dots" d=dots /></g> }
    });
    let legend = series.iter().zip(1..).map(|(line, nth)| {
        view! { <li class=line.tone.class(&format!("line-{nth}"))>{line.name.clone()}</li> }
    });
    let names = series.iter().map(|line| view! { <th scope="col">{line.name.clone()}</th> });
    let rows = labels.iter().enumerate().map(|(index, label)| {
        let cells = series.iter().map(|line| {
            let value = line.values.get(index).copied().flatten();
            view! { <td>{value.map_or(UNKNOWN.to_owned(), spell)}</td> }
        });
        view! { <tr><th scope="row">{label.clone()}</th>{cells.collect_view()}</tr> }
    });
    view! {
        <figure class="chart">
            <svg viewBox=format!("0 0 {WIDTH} {HEIGHT}") role="img" aria-label=title>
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
