use axum::response::Response;
use domain::{PromptKey, Scope};
use engine::input::null_as_default;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::quality::QualityReport;
use server::platform::http::{Caller, Query};
use server::store::{AnswersQuery, HistoryQuery, QualityQuery};

use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::cards::quality::{
    CallsCard, MonitorsCard, PairsCard, ScoreCharts, ScoreList, alarm_notice,
};
use crate::cards::traffic::release_marks;
use crate::components::{
    Card, Empty, Field, Heading, Notice, PeriodFields, Prose, Tone, reads_text,
};
use crate::fields::{since, until};
use crate::links::{self, href};
use crate::page::Page;

/// As the form sends it, with times that name no zone.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct QualityForm {
    prompt_key: PromptKey,
    #[serde(default, deserialize_with = "null_as_default")]
    registry_scope: Scope,
    #[serde(default)]
    from: String,
    #[serde(default)]
    to: String,
}

pub async fn show(page: Page, Query(typed): Query<QualityForm>) -> Result<Response> {
    let QualityForm { prompt_key: key, registry_scope: scope, from, to } = typed;
    let asked = QualityQuery {
        prompt_key: key.clone(),
        registry_scope: scope.clone(),
        from: since(t!("from"), &from)?,
        to: until(t!("to"), &to)?,
    };
    let report = page.node.quality.quality(page.viewer()?, &asked).await?;
    let history = HistoryQuery {
        prompt_key: Some(key.clone()),
        registry_scope: Some(scope.clone()),
        size: Some(200),
        ..Default::default()
    };
    let marks = release_marks(&page.node.releases.history(page.viewer()?, &history).await?.entries);
    let title = t!("quality-of-key", key);
    Ok(page.live().render(&title.clone(), move || {
        let QualityReport { versions, monitors, calls, alarms, .. } = report.clone();
        let place = if scope.is_global() { t!("all-scopes").to_owned() } else { scope.to_string() };
        let lead = t!("real-traffic-in-from-to", place, from = report.from.readable(), to = report.to.readable());
        let stopped = versions.iter().filter(|it| it.stopped_by_guard).map(|it| {
            Notice::new(Tone::Warning, t!("the-guard-stopped", prompt_version = it.prompt_version))
        });
        let notices = alarms.into_iter().map(alarm_notice).chain(stopped).map(Notice::view).collect_view();
        let pairs = versions.iter().cloned().map(|it| {
            view! { <PairsCard key=key.clone() scope=scope.clone() candidate=it.prompt_version pairs=it.pairs /> }
        });
        let pairs = pairs.collect_view();
        let advice = if monitors.is_empty() { t!("declare-monitors-in-the-prompts") } else { t!("no-request-was-sampled-or") };
        let scores = match versions.iter().all(|version| version.scores.is_empty()) {
            true => view! { <Empty title=t!("no-scores-in-this-period")><Prose text=advice /></Empty> }.into_any(),
            false => view! { <ScoreCharts report marks /> }.into_any(),
        };
        let monitoring = (!monitors.is_empty()).then(|| view! {
            <div class="halves"><MonitorsCard monitors /><CallsCard calls versions /></div>
        });
        let review = reads_text(&key, &Scope::global()).then(|| href(&links::review(&key, None)));
        view! {
            <PromptTabs key=key.clone() current=PromptTab::Quality above_heading=true />
            <Heading title lead>
                {review.map(|review| view! { <a class="button" href=review>{t!("review-pairs")}</a> })}
            </Heading>
            {notices} {pairs} {scores} {monitoring}
            <form class="card search" method="get" action=href("/quality")>
                <input type="hidden" name="promptKey" value=key.to_string() />
                <Field label=t!("scope")><input name="registryScope" placeholder=t!("all-scopes-title") value=(!scope.is_global()).then(|| scope.to_string()) /></Field>
                <PeriodFields from to />
                <div class="row"><button>{t!("show")}</button></div>
            </form>
        }
    }))
}

pub async fn worst(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<AnswersQuery>,
) -> Result<Response> {
    let scores = page.node.quality.worst_answers(&by, &asked).await?;
    let version = asked.prompt_version.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
    let title = t!("worst-answers-of", prompt_key = asked.prompt_key, version);
    let lead = match asked.from.zip(asked.to) {
        Some((from, to)) => {
            t!("up-to-50-worst-first-from", from = from.readable(), to = to.readable())
        }
        None => t!("up-to-50-worst-first").to_owned(),
    };
    Ok(page.render(&title.clone(), move || {
        let back = href(&links::quality(&asked.prompt_key, &asked.registry_scope));
        let list = match scores.is_empty() {
            true => view! { <Empty title=t!("no-answer-has-this-score")>{t!("choose-another-version-or-period")}</Empty> }.into_any(),
            false => view! { <ScoreList scores /> }.into_any(),
        };
        view! {
            <Heading title lead><a class="button" href=back>{t!("all-scores")}</a></Heading>
            <Card title=t!("by-name-title", name = asked.name)>{list}</Card>
        }
    }))
}
