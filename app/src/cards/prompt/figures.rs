//! Usage as numbers that people can read. A dash stands for what is unknown, never for zero.

use domain::usage::Figures;
use leptos::prelude::*;

use crate::components::numbers::{FigureList, UNKNOWN, dollars, grouped, percent};

#[component]
pub fn Totals(figures: Figures) -> impl IntoView {
    let Figures { calls, failed_calls, metered_calls, priced_calls, .. } = figures;
    let note = |count: u64, words: &str| (count > 0).then(|| format!("{} {words}", grouped(count)));
    let cached = figures.cache_read_tokens.unwrap_or(0);
    let covering = |some: u64| {
        (0 < some && some < calls)
            .then(|| t!("some-of-calls-calls", some = grouped(some), calls = grouped(calls)))
    };
    let priced = match (metered_calls, priced_calls) {
        (1.., 0) => Some(t!("no-price-is-set").to_owned()),
        _ => covering(priced_calls),
    };
    let hit_rate = figures.cache_hit_rate.map_or(UNKNOWN.to_owned(), percent);
    let entries = [
        (
            t!("assemblies"),
            grouped(figures.assemblies),
            note(figures.with_losses, t!("with-a-cut")),
        ),
        (t!("model-calls"), grouped(calls), note(failed_calls, "failed")),
        (t!("input-tokens"), tokens(figures.input_tokens), covering(metered_calls)),
        (t!("output-tokens"), tokens(figures.output_tokens), None),
        (t!("cache-hit-rate"), hit_rate, note(cached, t!("tokens-read"))),
        (t!("cost"), dollars(figures.cost_usd), priced),
    ];
    view! { <FigureList entries /> }
}

pub fn tokens(count: Option<u64>) -> String {
    count.map_or(UNKNOWN.to_owned(), grouped)
}
