//! Scores on real traffic: reading them, and sending one.

use clap::Args;
use domain::quality::{Mean, PairSummary};
use domain::{PromptKey, Timestamp, Version};
use engine::text::excerpt;
use serde::Deserialize;
use server::features::quality::{
    Copies, QualityAlarmKind, QualityReport, ScoreReceipt, ScoreReport, VersionQuality,
};
use server::store::{AnswersQuery, MonitorCalls, QualityQuery, Score};

use super::InScope;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct QualityArgs {
    /// The prompt
    key: PromptKey,
    /// With --worst, only this version
    #[arg(requires = "worst")]
    version: Option<Version>,
    /// List the worst answers by this score or monitor
    #[arg(long, value_name = "NAME")]
    worst: Option<String>,
    /// The period's start, such as 2026-10-17T09:30:00Z [default: 7 days before its end]
    #[arg(long, value_name = "TIME")]
    from: Option<Timestamp>,
    /// The period's end [default: now]
    #[arg(long, value_name = "TIME")]
    to: Option<Timestamp>,
    #[command(flatten)]
    scope: InScope,
}

#[derive(Deserialize)]
struct WorstAnswers {
    answers: Vec<Score>,
}

impl QualityArgs {
    pub async fn run(self, options: &Options) -> Result {
        let Self { key: prompt_key, version: prompt_version, worst, from, to, scope } = self;
        let (client, registry_scope) = (options.client()?, scope.registry_scope);
        match worst {
            None => {
                let asked = QualityQuery { prompt_key, registry_scope, from, to };
                client.get("/quality", &asked).await?.print(options, describe);
            }
            Some(name) => {
                let asked = AnswersQuery {
                    prompt_key,
                    registry_scope,
                    name,
                    source: None,
                    prompt_version,
                    from,
                    to,
                };
                client.get("/quality/answers", &asked).await?.print(options, list);
            }
        }
        Ok(Exit::Done)
    }
}

fn describe(report: &QualityReport) {
    let QualityReport { prompt_key: key, versions, monitors, calls, alarms, .. } = report;
    for alarm in alarms.iter().filter(|alarm| alarm.kind == QualityAlarmKind::Fell) {
        output::warning(format!(
            "{} does worse than it did. {}",
            alarm.prompt_version, alarm.explanation
        ));
    }
    let scores = versions.iter().flat_map(|version| {
        version.scores.iter().map(move |series| {
            let Mean { count, mean, interval } = series.total;
            let interval =
                interval.map_or("-".to_owned(), |[low, high]| format!("{low:.2} to {high:.2}"));
            let (name, source) = (series.name.clone(), series.source.to_string().to_lowercase());
            let state = if version.stopped_by_guard {
                "stopped by the guard".to_owned()
            } else {
                version.state.to_string()
            };
            [
                version.prompt_version.to_string(),
                state,
                name,
                source,
                count.to_string(),
                format!("{mean:.2}"),
                interval,
            ]
        })
    });
    match scores.collect::<Vec<_>>() {
        none if none.is_empty() && !monitors.is_empty() => {
            say!("{key} has no scores in this period.")
        }
        none if none.is_empty() => say!(
            "{key} has no scores in this period. Declare `monitors` in prompts/suites/{key}.yaml, or post to /api/v1/scores."
        ),
        rows => output::table(
            ["VERSION", "STATE", "SCORE", "SOURCE", "COUNT", "MEAN", "95% INTERVAL"],
            rows,
        ),
    }
    versions.iter().filter(|version| !version.pairs.is_empty()).for_each(describe_pairs);
    if monitors.is_empty() {
        return;
    }
    output::line("");
    for monitor in monitors {
        say!("{}: {}.", monitor.name, monitor.agreement.describe());
    }
    for version in versions.iter().filter(|version| version.copies.unjudged > 0) {
        let (count, name) = (version.copies.unjudged, &version.prompt_version);
        output::warning(format!("the judge gave no score to {count} of {name}'s answers"));
    }
    let MonitorCalls { today, daily_call_cap, calls, priced_calls, cost_usd } = calls;
    let cost = cost_usd.map_or("none with a price".to_owned(), |it| {
        format!("${it:.4} for {priced_calls} of them")
    });
    say!("Model calls: {today} of {daily_call_cap} today; {calls} in these days, {cost}.");
}

fn describe_pairs(VersionQuality { prompt_version: version, pairs, copies, .. }: &VersionQuality) {
    output::line("");
    let row = |it: &PairSummary| {
        let [count, won, lost] = [it.count, it.won, it.lost].map(|number| number.to_string());
        [
            format!("{version} beside {}", it.base_version),
            it.name.clone(),
            count,
            won,
            lost,
            it.verdict.to_string(),
        ]
    };
    output::table(
        ["CANDIDATE", "MONITOR", "PAIRS", "WON", "LOST", "VERDICT"],
        pairs.iter().map(row),
    );
    let Copies { sampled, repeated, capped, dropped, failed, .. } = copies;
    say!(
        "{sampled} requests sampled: {repeated} repeats, {capped} capped, {dropped} dropped, {failed} failed."
    );
    for (name, why) in pairs.iter().filter_map(|it| Some((&it.name, it.fault.as_ref()?))) {
        output::warning(format!("`{name}` gives no score, because {why}"));
    }
}

fn list(WorstAnswers { answers }: &WorstAnswers) {
    if answers.is_empty() {
        return output::line("No answer has this score in this period.");
    }
    let row = |score: &Score| {
        let label = if score.model_labelled { "(model-labelled) " } else { "" };
        let why = format!("{label}{}", excerpt(score.comment.as_deref().unwrap_or_default(), 100));
        let package = score.package_id.clone().unwrap_or_else(|| "not sealed".to_owned());
        [format!("{:.2}", score.value), score.prompt_version.to_string(), package, why]
    };
    output::table(["SCORE", "VERSION", "PACKAGE", "WHY"], answers.iter().map(row));
}

#[derive(Args)]
pub struct ScoreArgs {
    /// The answer's `x-promptgate-request-id`, or a render's `requestId`
    request_id: String,
    /// The score's name
    name: String,
    /// A number, or true or false
    #[arg(allow_negative_numbers = true)]
    value: String,
    /// A comment
    #[arg(short, long, value_name = "TEXT")]
    message: Option<String>,
}

impl ScoreArgs {
    pub async fn run(self, options: &Options) -> Result {
        let Self { request_id, name, value, message: comment } = self;
        let value = value
            .to_lowercase()
            .parse()
            .map_err(|_| Failure::bad_input("expected a number such as 0.5, or true or false"))?;
        let report = ScoreReport { request_id: request_id.trim().to_owned(), name, value, comment };
        options.client()?.post("/scores", &report).await?.print(
            options,
            |receipt: &ScoreReceipt| {
                let outcome = match (receipt.stored, receipt.replaced) {
                    (false, _) => "Not stored, because its user was erased",
                    (true, true) => "Replaced",
                    (true, false) => "Stored",
                };
                say!(
                    "{outcome}: {} for {} {}.",
                    report.name,
                    receipt.prompt_key,
                    receipt.prompt_version
                );
            },
        );
        Ok(Exit::Done)
    }
}
