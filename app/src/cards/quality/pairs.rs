use domain::quality::{PairSummary, PairVerdict};
use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;

use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Notice, Table, Tone, reads_text};
use crate::links::{self, href};

#[component]
fn VerdictBadge(verdict: PairVerdict) -> impl IntoView {
    let (tone, text) = match verdict {
        PairVerdict::Worse => (Tone::Bad, "Worse"),
        PairVerdict::NoWorse => (Tone::Good, "No worse"),
        PairVerdict::Better => (Tone::Good, "Better"),
        PairVerdict::Undecided => (Tone::Neutral, "Undecided"),
    };
    view! { <Badge tone text /> }
}

/// Nothing, if the key has no monitors.
#[component]
pub fn PairsCard(
    key: PromptKey,
    scope: Scope,
    candidate: Version,
    pairs: Vec<PairSummary>,
) -> impl IntoView {
    let base = pairs.first()?.base_version.clone();
    let faults = pairs.iter().filter_map(|it| {
        let why = format!("`{}` gives no score, because {}.", it.name, it.fault.as_ref()?);
        Some(Notice::new(Tone::Warning, why).view())
    });
    let faults = faults.collect_view();
    let row = |it: PairSummary| {
        let short =
            (it.count < it.min_pairs).then(|| format!(" of {} needed", grouped(it.min_pairs)));
        let unscored =
            (it.unscored > 0).then(|| format!(", and {} with no score", grouped(it.unscored)));
        view! {
            <tr>
                <th scope="row">{it.name}</th>
                <td data-label="Verdict"><VerdictBadge verdict=it.verdict /></td>
                <td data-label="Pairs">{grouped(it.count)} <span class="muted">{short} {unscored}</span></td>
                <td data-label="Won">{grouped(it.won)}</td>
                <td data-label="Lost">{grouped(it.lost)}</td>
                <td data-label="Evidence">{format!("{:.1}", it.evidence)} <span class="muted">{format!(" ({} decides)", it.threshold)}</span></td>
            </tr>
        }
    };
    let ways = [
        ("Scores", links::quality(&key, &scope), true),
        ("Pairs", links::compare(&key, &base, &candidate), true),
        ("Review", links::review(&key, Some(&candidate)), reads_text(&key, &Scope::global())),
    ];
    let aside = ways
        .map(|(text, path, opens)| opens.then(|| view! { <a href=href(&path)>{text}</a> }))
        .into_any();
    let columns = &["Monitor", "Verdict", "Pairs", "Won", "Lost", "Evidence against it"];
    Some(view! {
        <Card title=format!("{candidate} beside {base}, on the same inputs") aside>
            {faults}
            <Table columns cards=true>{pairs.into_iter().map(row).collect_view()}</Table>
        </Card>
    })
}
