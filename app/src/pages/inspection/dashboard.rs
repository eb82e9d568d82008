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
use crate::components::numbers::counted;
use crate::components::{
    Card, Chart, ChartLine, ChartPoint, Colour, Empty, Heading, Notice, PeriodFields, PostForm,
    Prose, Time, TimeAxis, Tone, Unit, may,
};
use crate::fields::as_typed;
use crate::links::{href, with_query};
use crate::page::Page;
use crate::text::said;

const PATH: &str = "/inspector";
const DAY: Duration = Duration::from_hours(24);

pub async fn show(page: Page, Query(filter): Query<InspectorFilter>) -> Result<Response> {
    let (filter, node) = (filter.period(), &page.node);
    let found = async {
        node.inspector.inspection_overview(page.viewer()?, &filter.query()?.period()).await
    }
    .await;
    let keys = node.snapshots.keys_for(page.viewer()?).await?;
    let page = found.as_ref().err().map_or(page.clone(), |why| page.with_status(why.status));
    Ok(page.live().render(t!("inspector"), move || {
        let body = match found {
            Ok(overview) => view! { <Body overview filter=filter.clone() /> }.into_any(),
            Err(error) => Notice::from(&error).view().into_any(),
        };
        let all = href(&filter.list(|_| {}));
        view! {
            <Heading title=t!("inspector") lead=t!("reads-each-sealed-prompt-and")>
                <a class="button" href=all>{t!("all-packages")}</a>
            </Heading>
            <form class="card search" role="search" method="get" action=href(PATH)>
                <PromptField keys chosen=filter.prompt_key />
                <PeriodFields from=filter.from to=filter.to />
                <div class="row"><button class="primary">{t!("show")}</button></div>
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
    let off = t!("the-inspector-is-off-see");
    let off = (!overview.enabled).then(|| Notice::new(Tone::Warning, off).view());
    let total: i64 = verdicts.values().sum();
    if total == 0 {
        let empty = view! { <Empty title=t!("no-packages-in-this-period")><Prose text=t!("the-inspector-reads-sealed-packages") /></Empty> };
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
    let axis = TimeAxis {
        from: midnight(&from.date()).unwrap_or(from),
        to,
        seconds_per_point: DAY.as_secs().cast_signed(),
        marks: Vec::new(),
    };
    let panel = |counts| {
        view! { <CheckPanel counts axis=axis.clone() trend=trend.clone() filter=filter.clone() /> }
    };
    let panels = checks.into_iter().map(panel).collect_view();

    let (key, again) = (filter.prompt_key.clone(), with_query(PATH, &filter));
    let again = may(Permission::Administer).then(|| {
        view! {
            <PostForm path=again>
                <input type="hidden" name="from" value=from.to_string() />
                <input type="hidden" name="to" value=to.to_string() />
                <input type="hidden" name="promptKey" value=key />
                <button>{t!("inspect-this-period-again")}</button>
            </PostForm>
        }
    });
    let waiting = t!("backlog-backlog", backlog = counted(overview.backlog));
    let aside = view! {
        <small class="muted"><Time at=from /> " – " <Time at=to /> " · " {waiting}</small>
        {again}
    };
    let (of_entries, of_resources) = (filter.clone(), filter.clone());
    view! {
        {off}
        <Card title=t!("verdicts") aside=aside.into_any()><dl class="figures">{figures}</dl></Card>
        <Card title=t!("packages-by-check")><div class="panels checks">{panels}</div></Card>
        <div class="halves">
            <TopEntries entries filter=of_entries />
            <TopResources resources filter=of_resources />
        </div>
        <MinimumActions rulings=overview.minimum_actions filter=filter.clone() />
        <Versions versions total filter />

    }
    .into_any()
}

fn midnight(day: &str) -> Option<Timestamp> {
    [day, "T00:00:00Z"].concat().parse().ok()
}

#[component]
fn CheckPanel(
    counts: CheckCounts,
    axis: TimeAxis,
    trend: Vec<Trend>,
    filter: InspectorFilter,
) -> impl IntoView {
    let check: Check = counts.check_code;
    let line = |name: &str, tone: Tone, outcome: Outcome, count: fn(&CheckCounts) -> i64| {
        let point = |day: &Trend| {
            let at = midnight(&day.day)?;
            let link = filter.list(|it| {
                (it.check_code, it.outcome) = (check.to_string(), outcome.to_string());
                (it.from, it.to) = (as_typed(at), as_typed(at + DAY - Duration::from_secs(1)));
            });
            Some(ChartPoint {
                at,
                value: count(&day.counts) as f64,
                interval: None,
                link: Some(link),
            })
        };
        let days = trend.iter().filter(|it| it.counts.check_code == check && count(&it.counts) > 0);
        ChartLine {
            name: name.to_owned(),
            colour: Colour::Meaning(tone),
            points: days.filter_map(point).collect(),
        }
    };
    let lines = vec![
        line(t!("mismatched-title"), Tone::Bad, Outcome::Mismatch, |it| it.mismatched),
        line(t!("unverifiable"), Tone::Warning, Outcome::Unverifiable, |it| it.unverifiable),
        line(t!("matched-title"), Tone::Good, Outcome::Matched, |it| it.matched),
    ];
    let totals = [
        (counts.mismatched, t!("mismatched"), Outcome::Mismatch),
        (counts.unverifiable, t!("unverifiable-inline"), Outcome::Unverifiable),
        (counts.matched, t!("matched"), Outcome::Matched),
    ];
    let totals = totals.map(|(packages, name, outcome)| {
        let list = filter
            .list(|it| (it.check_code, it.outcome) = (check.to_string(), outcome.to_string()));
        view! { <span><Count packages list /> {name}</span> }
    });
    let name = check_name(check);

    view! {
        <section aria-label=name>
            <h3>{name}</h3>
            <p class="muted">{said(&check.claim())}</p>
            <p class="row totals">{totals}</p>
            <Chart title=t!("packages-by-day") unit=Unit::Count axis lines />
        </section>
    }
}
