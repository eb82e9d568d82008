use std::collections::BTreeSet;
use std::time::Duration;

use axum::response::Response;
use domain::Timestamp;
use domain::access::Permission;
use domain::inspection::{Check, Outcome, Verdict};
use leptos::prelude::*;
use server::Result;
use server::platform::http::{Form, Query};
use server::store::{CheckCounts, Overview, Period, Trend};

use crate::cards::inspection::{
    Count, InspectorFilter, MinimumActions, PromptField, TopEntries, TopResources, Versions,
    check_name, wording,
};
use crate::components::numbers::{counted, grouped};
use crate::components::{
    Card, ChartLine, Empty, Heading, LineChart, Notice, PeriodFields, PostForm, Prose, Time, Tone,
    may,
};
use crate::links::{href, with_query};
use crate::page::Page;

const PATH: &str = "/inspector";
const MOST_DAYS: usize = 100;
const LEAD: &str = "Reads each sealed prompt, and holds it against its bundle and its variables.";
const FIRST_STEPS: &str = "The inspector reads sealed packages. Call a released prompt at \
    `/v1/chat/completions`, or choose a longer period.";

pub async fn show(page: Page, Query(filter): Query<InspectorFilter>) -> Result<Response> {
    let (filter, node) = (filter.period(), &page.node);
    let found = async {
        node.inspector.inspection_overview(page.viewer()?, &filter.query()?.period()).await
    }
    .await;
    let keys = node.snapshots.keys_for(page.viewer()?).await?;
    let page = found.as_ref().err().map_or(page.clone(), |why| page.with_status(why.status));
    Ok(page.render("Inspector", move || {
        let body = match found {
            Ok(overview) => view! { <Body overview filter=filter.clone() /> }.into_any(),
            Err(error) => Notice::from(&error).view().into_any(),
        };
        let all = href(&filter.list(|_| {}));
        view! {
            <Heading title="Inspector" lead=LEAD>
                <a class="button" href=all>"All packages"</a>
            </Heading>
            <form class="card search" role="search" method="get" action=href(PATH)>
                <PromptField keys chosen=filter.prompt_key />
                <PeriodFields from=filter.from to=filter.to />
                <div class="row"><button class="primary">"Show"</button></div>
            </form>
            {body}
        }
    }))
}

/// The address holds the dashboard's filter, and the form the period that it came to.
pub async fn reinspect(
    page: Page,
    Query(filter): Query<InspectorFilter>,
    Form(period): Form<Period>,
) -> Result<Response> {
    page.node.inspector.reinspect_period(page.viewer()?, &period).await?;
    Ok(page.redirect(&with_query(PATH, filter)))
}

#[component]
fn Body(overview: Overview, filter: InspectorFilter) -> impl IntoView {
    let Overview { from, to, verdicts, checks, trend, entries, resources, versions, .. } = overview;
    let off = "The inspector is off: see the setting `inspection.enabled`.";
    let off = (!overview.enabled).then(|| Notice::new(Tone::Warning, off).view());
    let total: i64 = verdicts.values().sum();
    if total == 0 {
        let empty =
            view! { <Empty title="No packages in this period"><Prose text=FIRST_STEPS /></Empty> };
        return view! { {off} {empty} }.into_any();
    }
    let figure = |(verdict, packages): (Verdict, i64)| {
        let (name, _, meaning) = wording(verdict);
        let list = filter.list(|it| it.verdict = verdict.to_string());
        view! { <div><dt>{name}</dt><dd><Count packages list /> <small class="muted">{meaning}</small></dd></div> }
    };
    let figures = verdicts.into_iter().map(figure).collect_view();
    let has_run =
        |counts: &CheckCounts| counts.matched + counts.mismatched + counts.unverifiable > 0;
    let mut checks: Vec<CheckCounts> = checks.into_iter().filter(has_run).collect();
    checks.sort_by_key(|counts| (-counts.mismatched, -counts.unverifiable));
    let days = days_between(from, to, &trend);
    let panel = |counts| {
        view! { <CheckPanel counts days=days.clone() trend=trend.clone() filter=filter.clone() /> }
    };
    let panels = checks.into_iter().map(panel).collect_view();

    let (key, again) = (filter.prompt_key.clone(), with_query(PATH, &filter));
    let again = may(Permission::Administer).then(|| {
        view! {
            <PostForm path=again>
                <input type="hidden" name="from" value=from.to_string() />
                <input type="hidden" name="to" value=to.to_string() />
                <input type="hidden" name="promptKey" value=key />
                <button>"Inspect this period again"</button>
            </PostForm>
        }
    });
    let waiting = format!("Backlog: {}", counted(overview.backlog));
    let aside = view! {
        <small class="muted"><Time at=from /> " to " <Time at=to /> " · " {waiting}</small>
        {again}
    };
    let (of_entries, of_resources) = (filter.clone(), filter.clone());
    view! {
        {off}
        <Card title="Verdicts" aside=aside.into_any()><dl class="figures">{figures}</dl></Card>
        <div class="halves">
            <TopEntries entries filter=of_entries />
            <TopResources resources filter=of_resources />
        </div>
        <MinimumActions rulings=overview.minimum_actions filter=filter.clone() />
        <Versions versions total filter />
        <Card title="Packages by check"><div class="panels checks">{panels}</div></Card>
    }
    .into_any()
}

/// Every day of a short period. Of a long one, the days that have packages.
fn days_between(from: Timestamp, to: Timestamp, trend: &[Trend]) -> Vec<String> {
    let steps = std::iter::successors(Some(from), |&day| Some(day + Duration::from_hours(24)));
    let all = steps.take_while(|day| *day < to).chain([to]).take(MOST_DAYS + 1);
    let mut days: BTreeSet<String> = all.map(|day| day.date()).collect();
    if days.len() >= MOST_DAYS {
        days = trend.iter().map(|point| point.day.clone()).collect();
    }
    days.into_iter().collect()
}

#[component]
fn CheckPanel(
    counts: CheckCounts,
    days: Vec<String>,
    trend: Vec<Trend>,
    filter: InspectorFilter,
) -> impl IntoView {
    let check: Check = counts.check_code;
    let line = |name: &str, tone: Tone, count: fn(&CheckCounts) -> i64| {
        let on = |day: &String| {
            let point = trend.iter().find(|it| it.day == *day && it.counts.check_code == check);
            Some(point.map_or(0, |point| count(&point.counts)) as f64)
        };
        ChartLine {
            name: name.to_owned(),
            tone,
            values: days.iter().map(on).collect(),
            details: Vec::new(),
        }
    };
    // The matched ones would flatten these two.
    let series = vec![
        line("Mismatched", Tone::Bad, |it| it.mismatched),
        line("Unverifiable", Tone::Info, |it| it.unverifiable),
    ];
    let totals = [
        (counts.mismatched, " mismatched", Outcome::Mismatch),
        (counts.unverifiable, " unverifiable", Outcome::Unverifiable),
        (counts.matched, " matched", Outcome::Matched),
    ];
    let totals = totals.map(|(packages, name, outcome)| {
        let list = filter
            .list(|it| (it.check_code, it.outcome) = (check.to_string(), outcome.to_string()));
        view! { <span><Count packages list /> {name}</span> }
    });
    let name = check_name(check);
    let (label, title) = (name.clone(), format!("{name}: packages by day"));
    view! {
        <section aria-label=label>
            <h3>{name}</h3>
            <p class="muted">{check.claim()}</p>
            <p class="row totals">{totals}</p>
            <LineChart title across="Day (UTC)" labels=days series spell=|value| grouped(value as u64) />
        </section>
    }
}
