//! Usage as numbers that people can read. A dash stands for what is unknown, never for zero.

use domain::usage::Figures;
use leptos::prelude::*;

use crate::components::numbers::{FigureList, UNKNOWN, grouped, percent};

#[component]
pub fn Totals(figures: Figures) -> impl IntoView {
    let Figures { calls, failed_calls, metered_calls, priced_calls, .. } = figures;
    let note = |count: u64, words: &str| (count > 0).then(|| format!("{} {words}", grouped(count)));
    let cached = figures.cache_read_tokens.unwrap_or(0);
    let covering = |some: u64| {
        (0 < some && some < calls).then(|| format!("{} of {} calls", grouped(some), grouped(calls)))
    };
    let priced = match (metered_calls, priced_calls) {
        (1.., 0) => Some("no price is set".to_owned()),
        _ => covering(priced_calls),
    };
    let hit_rate = figures.cache_hit_rate.map_or(UNKNOWN.to_owned(), percent);
    let entries = [
        ("Assemblies", grouped(figures.assemblies), note(figures.with_losses, "with a cut")),
        ("Model calls", grouped(calls), note(failed_calls, "failed")),
        ("Input tokens", tokens(figures.input_tokens), covering(metered_calls)),
        ("Output tokens", tokens(figures.output_tokens), None),
        ("Cache hit rate", hit_rate, note(cached, "tokens read")),
        ("Cost", dollars(figures.cost_usd), priced),
    ];
    view! { <FigureList entries /> }
}

pub fn tokens(count: Option<u64>) -> String {
    count.map_or(UNKNOWN.to_owned(), grouped)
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
