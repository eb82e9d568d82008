use axum::response::Response;
use domain::{PromptKey, Scope};
use engine::input::null_as_default;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::quality::{QualityAlarm, QualityAlarmKind, QualityReport};
use server::platform::http::{Caller, Query};
use server::store::{AnswersQuery, QualityQuery};

use crate::cards::quality::{CallsCard, MonitorsCard, PairsCard, ScoreCharts, ScoreList};
use crate::components::{
    Card, Empty, Field, Heading, Notice, PeriodFields, Prose, Tone, reads_text,
};
use crate::fields::{since, until};
use crate::links::{self, href};
use crate::page::Page;

const FIRST_STEPS: &str =
    "Declare `monitors` in the prompt's policy, or have your application post to `/api/v1/scores`.";

const NOTHING_YET: &str =
    "No request was sampled, or the judge gave no score. The counts are below.";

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
        from: since("From", &from)?,
        to: until("To", &to)?,
    };
    let report = page.node.quality.quality(page.viewer()?, &asked).await?;
    let title = format!("Quality of {key}");
    Ok(page.render(&title.clone(), move || {
        let QualityReport { versions, monitors, calls, alarms, .. } = report.clone();
        let place = if scope.is_global() { "all scopes".to_owned() } else { scope.to_string() };
        let lead = format!("Real traffic in {place}, from {} to {}.", report.from.readable(), report.to.readable());
        let stopped = versions.iter().filter(|it| it.stopped_by_guard).map(|it| {
            Notice::new(Tone::Warning, format!("The guard stopped {}.", it.prompt_version))
        });
        let notices = alarms.into_iter().map(notice).chain(stopped).map(Notice::view).collect_view();
        let pairs = versions.iter().cloned().map(|it| {
            view! { <PairsCard key=key.clone() scope=scope.clone() candidate=it.prompt_version pairs=it.pairs /> }
        });
        let pairs = pairs.collect_view();
        let advice = if monitors.is_empty() { FIRST_STEPS } else { NOTHING_YET };
        let scores = match versions.iter().all(|version| version.scores.is_empty()) {
            true => view! { <Empty title="No scores in this period"><Prose text=advice /></Empty> }.into_any(),
            false => view! { <ScoreCharts report /> }.into_any(),
        };
        let monitoring = (!monitors.is_empty()).then(|| view! {
            <div class="halves"><MonitorsCard monitors /><CallsCard calls versions /></div>
        });
        let (prompt, review) = (href(&links::prompt(&key)), reads_text(&key, &Scope::global()).then(|| href(&links::review(&key, None))));
        view! {
            <Heading title lead>
                <a class="button" href=prompt>"The prompt"</a>
                {review.map(|review| view! { <a class="button" href=review>"Review pairs"</a> })}
            </Heading>
            {notices} {pairs} {scores} {monitoring}
            <form class="card search" method="get" action=href("/quality")>
                <input type="hidden" name="promptKey" value=key.to_string() />
                <Field label="Scope"><input name="registryScope" value=scope.to_string() /></Field>
                <PeriodFields from to />
                <div class="row"><button>"Show"</button></div>
            </form>
        }
    }))
}

fn notice(QualityAlarm { kind, prompt_version: version, explanation, .. }: QualityAlarm) -> Notice {
    let what = match kind {
        QualityAlarmKind::Fell => format!("The live version {version} does worse than it did."),
        QualityAlarmKind::Worse => {
            format!("The shadow {version} answers worse than the live version.")
        }
    };
    Notice::new(Tone::Bad, format!("{what} {explanation}"))
}

pub async fn worst(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<AnswersQuery>,
) -> Result<Response> {
    let scores = page.node.quality.worst_answers(&by, &asked).await?;
    let version = asked.prompt_version.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
    let title = format!("Worst answers of {}{version}", asked.prompt_key);
    let ends = [("from", asked.from), ("to", asked.to)];
    let period =
        ends.into_iter().filter_map(|(word, at)| Some(format!(" {word} {}", at?.readable())));
    let lead = format!("Up to 50, worst first{}.", period.collect::<String>());
    Ok(page.render(&title.clone(), move || {
        let back = href(&links::quality(&asked.prompt_key, &asked.registry_scope));
        let list = match scores.is_empty() {
            true => view! { <Empty title="No answer has this score">"Choose another version or period."</Empty> }.into_any(),
            false => view! { <ScoreList scores /> }.into_any(),
        };
        view! {
            <Heading title lead><a class="button" href=back>"All scores"</a></Heading>
            <Card title=format!("By {}", asked.name)>{list}</Card>
        }
    }))
}
