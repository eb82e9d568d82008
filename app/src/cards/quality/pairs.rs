use domain::quality::{PairSummary, PairVerdict};
use domain::rollout::strength;
use domain::{PromptKey, Scope, Version};
use leptos::prelude::*;

use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Notice, Table, Tone, reads_text};
use crate::links::{self, href};
use crate::text::said;

#[component]
fn VerdictBadge(verdict: PairVerdict) -> impl IntoView {
    let (tone, text) = match verdict {
        PairVerdict::Worse => (Tone::Bad, t!("worse")),
        PairVerdict::NoWorse => (Tone::Good, t!("no-worse")),
        PairVerdict::Better => (Tone::Good, t!("better")),
        PairVerdict::Undecided => (Tone::Neutral, t!("undecided")),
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
        let why = t!("gives-no-score-because", name = it.name, fault = it.fault.as_ref()?);
        Some(Notice::new(Tone::Warning, why).view())
    });
    let faults = faults.collect_view();
    let row = |it: PairSummary| {
        let short = (it.count < it.min_pairs)
            .then(|| t!("of-min-pairs-needed", min_pairs = grouped(it.min_pairs)));
        let unscored =
            (it.unscored > 0).then(|| t!("and-with-no-score", unscored = grouped(it.unscored)));
        view! {
            <tr>
                <th scope="row">{it.name}</th>
                <td data-label=t!("verdict")><VerdictBadge verdict=it.verdict /></td>
                <td data-label=t!("pairs")>{grouped(it.count)} <span class="muted">{short} {unscored}</span></td>
                <td data-label=t!("won")>{grouped(it.won)}</td>
                <td data-label=t!("lost")>{grouped(it.lost)}</td>
                <td data-label=t!("evidence")>{said(&strength(it.evidence))} <span class="muted">{t!("threshold-decides", threshold = it.threshold)}</span></td>
            </tr>
        }
    };
    let ways = [
        (t!("scores"), links::quality(&key, &scope), true),
        (t!("pairs"), links::compare(&key, &base, &candidate), true),
        (t!("review"), links::review(&key, Some(&candidate)), reads_text(&key, &Scope::global())),
    ];
    let aside = ways
        .map(|(text, path, opens)| opens.then(|| view! { <a href=href(&path)>{text}</a> }))
        .into_any();
    let columns = [
        t!("monitor"),
        t!("verdict"),
        t!("pairs"),
        t!("won"),
        t!("lost"),
        t!("evidence-against-it"),
    ];
    Some(view! {
        <Card title=t!("beside-on-the-same-inputs", candidate, base) aside>
            {faults}
            <Table columns cards=true>{pairs.into_iter().map(row).collect_view()}</Table>
        </Card>
    })
}
