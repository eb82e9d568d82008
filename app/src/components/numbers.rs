//! Numbers as people read them. A dash stands for what is unknown, never for zero.

use leptos::prelude::*;

pub const UNKNOWN: &str = "–";

/// A name, its value, and a note below that.
pub type Figure = (&'static str, String, Option<String>);

#[component]
pub fn FigureList(#[prop(into)] entries: Vec<Figure>) -> impl IntoView {
    let entry = |(name, value, note): Figure| {
        let note = note.map(|note| view! { <small class="muted">{note}</small> });
        view! { <div><dt>{name}</dt><dd>{value} {note}</dd></div> }
    };
    view! { <dl class="figures">{entries.into_iter().map(entry).collect_view()}</dl> }
}

pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A count from the database, which has no unsigned numbers.
pub fn counted(number: i64) -> String {
    grouped(number.unsigned_abs())
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub fn size(bytes: u64) -> String {
    let units = [(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    match units.into_iter().find(|(unit, _)| bytes >= *unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit as f64),
        None => format!("{bytes} B"),
    }
}

/// A few calls cost far less than a cent, and must not look free.
pub fn dollars(cost: Option<f64>) -> String {
    match cost {
        None => UNKNOWN.to_owned(),
        Some(cost) if cost == 0.0 || cost >= 1.0 => format!("${cost:.2}"),
        Some(cost) if cost >= 0.0001 => format!("${cost:.4}"),
        Some(_) => "< $0.0001".to_owned(),
    }
}

pub fn millis(ms: f64) -> String {
    t!("number-ms", number = grouped(ms.round() as u64))
}
