//! How each version of a prompt is doing.

use std::time::Duration;

use domain::access::Principal;
use domain::evaluation::{Better, Expectation, Monitor, Policy, ScoreRange};
use domain::evidence::{AccessKind, Package};
use domain::quality::{Mean, PairSummary, ReviewerAgreement, ScoreSource};
use domain::release::PromptState;
use domain::{PromptKey, Scope, Timestamp, Version};
use engine::registry::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Quality, QualityAlarm};
use crate::platform::{Result, check_period};
use crate::shared::Counter;
use crate::store::scores::Bucket;
use crate::store::scores::ScoredTraffic;
use crate::store::{self, AnswersQuery, MonitorCalls, QualityQuery, Score, Tx};

const DEFAULT_PERIOD: Duration = Duration::from_hours(7 * 24);
const LISTED_ANSWERS: usize = 50;
const MOST_POINTS: i64 = 30;
/// The seconds that a point may cover. Beyond these, it is whole weeks.
const STEPS: [i64; 9] = [1, 10, 60, 300, 900, 3600, 6 * 3600, 86_400, 7 * 86_400];

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QualityReport {
    pub prompt_key: PromptKey,
    pub registry_scope: Scope,
    pub from: Timestamp,
    pub to: Timestamp,
    pub seconds_per_point: i64,
    /// Newest first: those that serve or shadow, and those with scores in the period.
    pub versions: Vec<VersionQuality>,
    pub monitors: Vec<MonitorReport>,
    pub calls: MonitorCalls,
    pub alarms: Vec<QualityAlarm>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionQuality {
    pub prompt_version: Version,
    pub state: State,
    pub stopped_by_guard: bool,
    pub scores: Vec<ScoreSeries>,
    /// For a version that is or was a candidate. They cover all its pairs, whatever the period.
    pub pairs: Vec<PairSummary>,
    pub copies: Copies,
}

/// What has become of the requests that were sampled for a version, in every scope and period.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Copies {
    pub sampled: i64,
    /// Their input had a pair already.
    pub repeated: i64,
    /// The day's calls were used up.
    pub capped: i64,
    /// The queue was full, or the judge down.
    pub dropped: i64,
    /// A version could not render them, or its call failed.
    pub failed: i64,
    /// Its answers to which the judge gave no score.
    pub unjudged: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScoreSeries {
    pub name: String,
    pub source: ScoreSource,
    #[serde(flatten)]
    pub total: Mean,
    /// None for an application's score that the policy does not declare.
    pub range: Option<ScoreRange>,
    /// Oldest first. A time with no scores has no point.
    pub points: Vec<ScorePoint>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct ScorePoint {
    pub from: Timestamp,
    #[serde(flatten)]
    pub mean: Mean,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MonitorReport {
    pub name: String,
    pub checks: Expectation,
    /// With reviewers.
    pub agreement: ReviewerAgreement,
}

impl Quality {
    fn traffic<'a>(
        &self,
        key: &'a PromptKey,
        scope: &'a Scope,
        [from, to]: [Option<Timestamp>; 2],
    ) -> Result<ScoredTraffic<'a>> {
        let to = to.unwrap_or_else(|| self.clock.now());
        let from = from.unwrap_or(to - DEFAULT_PERIOD);
        check_period(Some(from), Some(to))?;
        Ok(ScoredTraffic { key, scope, left_out: self.settings.open_scopes(), period: [from, to] })
    }

    pub async fn quality(&self, by: &Principal, asked: &QualityQuery) -> Result<QualityReport> {
        let (key, scope) = (&asked.prompt_key, &asked.registry_scope);
        by.require_sight(key)?;
        let traffic = self.traffic(key, scope, [asked.from, asked.to])?;
        let period = traffic.period;
        self.counters.save_counters().await?;
        let alarms = self.alarms(by, Some(key)).await?;
        let mut tx = self.database.read().await?;
        let prompt = self.prompts.load(&mut tx, key).await?;
        let (policy, monitors) =
            (&prompt.measurements.policy, prompt.measurements.policy.monitors());
        let seconds_per_point = step_for(store::scores::span(&mut tx, &traffic).await?);
        let buckets =
            store::scores::buckets(&mut tx, &traffic, seconds_per_point * 1_000_000).await?;
        let mut versions = Vec::new();
        for (version, registered) in prompt.bundles.iter().rev() {
            let (scores, state) = (
                series_of(version, &buckets, policy, &monitors),
                state_in(&prompt, scope, version),
            );
            if state.serves() || state == State::Shadow || !scores.is_empty() {
                versions.push(VersionQuality {
                    prompt_version: version.clone(),
                    state,
                    stopped_by_guard: prompt.stop_of(registered.manifest().bundle_hash).is_some(),
                    scores,
                    pairs: pairs_of(&prompt, scope, version, state),
                    copies: copies(&mut tx, key, version).await?,
                });
            }
        }
        let reviews = store::pairs::reviews(&mut tx, key).await?;
        let report = |monitor: &Monitor| {
            let mut agreement = ReviewerAgreement::default();
            for (preference, scores) in &reviews {
                let own = scores.iter().find(|score| score.definition == monitor.definition);
                own.into_iter().for_each(|score| agreement.count(*preference, score));
            }
            MonitorReport { name: monitor.name.clone(), checks: monitor.expect.clone(), agreement }
        };
        let cap = policy.traffic.daily_call_cap;
        Ok(QualityReport {
            prompt_key: key.clone(),
            registry_scope: scope.clone(),
            from: period[0],
            to: period[1],
            seconds_per_point,
            versions,
            monitors: monitors.iter().map(report).collect(),
            calls: store::monitor_calls::report(&mut tx, key, period, self.clock.now(), cap)
                .await?,
            alarms,
        })
    }

    /// Comments and a judge's reasons are users' text, so this is logged as a read of the evidence.
    pub async fn worst_answers(&self, by: &Principal, asked: &AnswersQuery) -> Result<Vec<Score>> {
        let (key, scope) = (&asked.prompt_key, &asked.registry_scope);
        by.require_text_across(key, scope)?;
        let traffic = self.traffic(key, scope, [asked.from, asked.to])?;
        let mut tx = self.database.read().await?;
        store::releases::require(&mut tx, key).await?;
        let policy = store::suites::policy(&mut tx, key).await?;
        let declared = policy.declared_score(&asked.name);
        let declared =
            declared.filter(|_| asked.source.is_none_or(|it| it == ScoreSource::Application));
        let monitor = policy.monitors().into_iter().find(|monitor| monitor.name == asked.name);
        let order =
            (declared.map_or(Better::Higher, |(_, it)| it.better), monitor.map(|it| it.definition));
        let worst = store::scores::worst(&mut tx, asked, &traffic, order, LISTED_ANSWERS).await?;
        drop(tx);
        if !worst.is_empty() {
            self.log.log_access(by, AccessKind::Search, format!("{key} by {}", asked.name)).await?;
        }
        Ok(worst)
    }

    /// For a package whose read has been logged.
    pub async fn scores_of(&self, package: &Package) -> Result<Vec<Score>> {
        let (request, version) = (&package.subject.request_key, &package.descriptor.prompt_version);
        store::scores::of_answer(&mut self.database.read().await?, request, version).await
    }
}

fn step_for(span: Option<[Timestamp; 2]>) -> i64 {
    let seconds = span.map_or(0, |[first, last]| (last.micros() - first.micros()) / 1_000_000);
    let (least, week) = (seconds / MOST_POINTS + 1, STEPS[STEPS.len() - 1]);
    STEPS.into_iter().find(|step| *step >= least).unwrap_or((least / week + 1) * week)
}

/// A scope may follow the global one.
fn state_in(prompt: &PromptState, scope: &Scope, version: &Version) -> State {
    let registry = &prompt.registry;
    let shadow = registry.shadow(scope).filter(|shadow| shadow.version == *version);
    registry
        .serving_as(scope, version)
        .or(shadow)
        .map_or_else(|| registry.state(scope, version), |it| it.state)
}

/// A present candidate stands beside the live version, and a past one beside its latest base.
fn pairs_of(
    prompt: &PromptState,
    scope: &Scope,
    version: &Version,
    state: State,
) -> Vec<PairSummary> {
    if matches!(state, State::Shadow | State::Canary) {
        return prompt.pairs(scope, version);
    }
    let own = prompt.traffic.tests.iter().filter(|test| test.candidate.prompt_version == *version);
    let latest = own.max_by_key(|test| test.updated_at);
    latest.map_or_else(Vec::new, |test| prompt.pairs_beside(version, &test.base.prompt_version))
}

/// What a monitor gave under an earlier definition is on another scale, and is left out.
fn series_of(
    version: &Version,
    buckets: &[Bucket],
    policy: &Policy,
    monitors: &[Monitor],
) -> Vec<ScoreSeries> {
    let is_current = |bucket: &Bucket| {
        bucket.definition.is_none_or(|it| {
            monitors.iter().any(|now| now.definition == it && now.name == bucket.name)
        })
    };
    let own: Vec<&Bucket> =
        buckets.iter().filter(|it| it.version == *version && is_current(it)).collect();
    let series = |buckets: &[&Bucket]| {
        let Bucket { name, source, .. } = buckets.first()?;
        let range = match source {
            ScoreSource::Application => policy.declared_score(name).map(|(_, range)| range),
            ScoreSource::Monitor | ScoreSource::Reviewer => Some(ScoreRange::default()),
        };
        let total =
            buckets.iter().map(|it| it.moments).reduce(|all, more| all.and(more))?.mean(range);
        let points =
            buckets.iter().map(|it| ScorePoint { from: it.from, mean: it.moments.mean(range) });
        Some(ScoreSeries {
            name: name.clone(),
            source: *source,
            total,
            range,
            points: points.collect(),
        })
    };
    let mut all: Vec<_> = own
        .chunk_by(|a, b| (a.source, &a.name) == (b.source, &b.name))
        .filter_map(series)
        .collect();
    all.sort_by(|a, b| (a.source, &a.name).cmp(&(b.source, &b.name)));
    all
}

async fn copies(tx: &mut Tx, key: &PromptKey, version: &Version) -> Result<Copies> {
    let totals = store::counters::of_version(tx, key, version).await?;
    let of = |counter: Counter| {
        totals.iter().find(|(name, _)| name == <&str>::from(counter)).map_or(0, |(_, total)| *total)
    };
    Ok(Copies {
        sampled: of(Counter::Sampled),
        repeated: of(Counter::Repeated),
        capped: of(Counter::Capped),
        dropped: of(Counter::Dropped),
        failed: of(Counter::Failed),
        unjudged: of(Counter::Unjudged),
    })
}
