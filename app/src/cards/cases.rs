//! A run's cases, with both versions' answers side by side.

use domain::access::Permission;
use domain::evaluation::{Attempt, CaseResult, Evaluation, Grade, Shift};
use domain::push::PushedSuite;
use engine::prompt::QUALITY;
use engine::text::excerpt;
use leptos::prelude::*;
use server::features::evaluation::{CasePage, CasesQuery};
use server::store::CaseFilter;

use crate::components::{Badge, Card, Pager, Tone, may};
use crate::links::{self, href, with_query};

/// More than this is folded away.
const SHOWN_CHARS: usize = 400;
const FOLDED_CHARS: usize = 20_000;

#[component]
pub fn Cases(evaluation: Evaluation, cases: CasePage, only: Option<CaseFilter>) -> impl IntoView {
    let path = links::evaluation(&evaluation.evaluation_id);
    let to = |only, page| with_query(&path, CasesQuery { only, page, size: Some(cases.size) });
    let more = cases.page.saturating_add(1).saturating_mul(cases.size) < cases.total;
    let links = [
        (t!("previous"), cases.page.checked_sub(1).map(|page| to(only, page))),
        (t!("next"), more.then(|| to(only, cases.page + 1))),
    ];
    let filters = [
        (t!("all"), None),
        (t!("flipped"), Some(CaseFilter::Flipped)),
        (t!("missed"), Some(CaseFilter::Missed)),
        (t!("probes"), Some(CaseFilter::Probes)),
    ]
    .map(|(name, filter)| {
        let (current, link) = ((filter == only).then_some("true"), href(&to(filter, 0)));
        view! { <a class="button case-filter" href=link aria-current=current>{name}</a> }
    });
    let ours = evaluation.candidate.prompt_version.to_string();
    let theirs =
        evaluation.live.map(|live| t!("prompt-version-live", prompt_version = live.prompt_version));
    let table = if cases.rows.is_empty() {
        view! { <p class="muted">{t!("there-are-none")}</p> }.into_any()
    } else {
        let rows = cases.rows.into_iter().map(|result| {
            view! { <Row result ours=ours.clone() theirs=theirs.clone() /> }
        });
        let rows = rows.collect_view();
        let columns =
            [t!("case").to_owned(), t!("input").to_owned(), ours].into_iter().chain(theirs);
        let columns = columns.map(|name| view! { <th scope="col">{name}</th> }).collect_view();
        view! {
            <table class="cards answers">
                <thead><tr>{columns}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
        }
        .into_any()
    };
    view! {
        <Card title=t!("cases-total", total = cases.total) aside=filters.into_any()>
            {table} <Pager links />
        </Card>
    }
}

#[component]
fn Row(result: CaseResult, ours: String, theirs: Option<String>) -> impl IntoView {
    let shift = result.shift().map(|shift| match shift {
        Shift::Won => view! { " " <Badge tone=Tone::Good text=t!("won") /> },
        Shift::Lost => view! { " " <Badge tone=Tone::Bad text=t!("lost") /> },
    });
    let CaseResult { number, probe, case, candidate, live, fallbacks } = result;
    let fallbacks = fallbacks.into_iter().map(|(model, attempt)| {
        view! { <small class="muted">{t!("the-fallback-model", model)}</small><Answer attempt /> }
    });
    let family = if probe { t!("probe").to_owned() } else { case.family.clone() };
    let family = (family != QUALITY).then(|| view! { <small class="muted">{family}</small> });
    let source = case.package.as_ref().filter(|_| may(Permission::ReadText)).map(|id| {
        view! { <small><a href=href(&links::package(id))>{t!("from-traffic")}</a></small> }
    });
    let mark = case.must_hold().then(|| view! { <small class="muted">{t!("must-hold")}</small> });
    let live = live.map(|attempt| view! { <td data-label=theirs><Answer attempt /></td> });
    view! {
        <tr>
            <th scope="row">{number} {shift} {family} {mark} {source}</th>
            <td data-label=t!("input")><Text text=case.gist() /></td>
            <td data-label=ours><Answer attempt=candidate />{fallbacks.collect_view()}</td>
            {live}
        </tr>
    }
}

#[component]
fn Answer(attempt: Attempt) -> impl IntoView {
    let (tone, grade) = match attempt.grade {
        Grade::Passed => (Tone::Good, t!("pass")),
        Grade::Failed => (Tone::Bad, t!("fail")),
        Grade::Error => (Tone::Warning, t!("error")),
    };
    let text = match attempt.answers().count() {
        count if count == 1 || attempt.grade == Grade::Error => grade.to_owned(),
        count => t!("passes-of-count-pass", passes = attempt.passes(), count),
    };
    let label = attempt.model_labelled;
    let label = label.then(|| view! { " " <Badge tone=Tone::Neutral text=t!("model-labelled") /> });
    view! {
        <div>
            <Badge tone text /> {label}
            {attempt.answer.map(|text| view! { <Text text /> })}
            {attempt.reason.map(|reason| view! { <small class="muted">{reason}</small> })}
        </div>
    }
}

#[component]
fn Text(text: String) -> impl IntoView {
    let start = excerpt(&text, SHOWN_CHARS);
    if start == text {
        return view! { <div class="case-text">{text}</div> }.into_any();
    }
    let whole = excerpt(&text, FOLDED_CHARS);
    view! { <details class="case-text"><summary><span>{start}</span></summary>{whole}</details> }
        .into_any()
}

/// Ends the sentence that says that a case was added.
pub fn in_place(suite: &PushedSuite) -> &'static str {
    if suite.removed_cases > 0 { t!("in-place-of-the-earlier") } else { "" }
}
