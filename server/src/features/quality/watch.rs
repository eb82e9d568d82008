//! The watch on live versions, and all that it and the monitors want a person to know.

use domain::access::Principal;
use domain::evaluation::{Policy, ScoreRange};
use domain::language::Phrase;
use domain::quality::{Fall, PairVerdict};
use domain::webhook::{Notification, WebhookEvent};
use domain::{Digest, PromptKey, Scope, Timestamp, Version};
use engine::registry::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Quality;
use crate::platform::Result;
use crate::store::{self, Tx, WatchedSeries};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QualityAlarm {
    pub kind: QualityAlarmKind,
    pub prompt_key: PromptKey,
    pub registry_scope: Scope,
    pub prompt_version: Version,
    /// The score's name. None for failures.
    pub score: Option<String>,
    pub explanation: Phrase,
    pub since: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum QualityAlarmKind {
    /// A live version does worse than it did.
    Fell,
    /// A shadow answers worse than the live version.
    Worse,
}

impl Quality {
    /// One round: adds this node's latest answers to each version's past. It moves nothing. While
    /// the database is away they are let go, whatever they were.
    pub async fn watch_live_versions(&self) -> Result<()> {
        let latest = std::mem::take(&mut *self.observations.latest.lock());
        if latest.is_empty() {
            return Ok(());
        }
        let (mut tx, now) = (self.database.write("baselines").await?, self.clock.now());
        for (series, more) in latest {
            let mut baseline = store::baselines::get(&mut tx, &series).await?;
            let fall = baseline.add(more, now).then(|| baseline.fall(now)).flatten();
            store::baselines::put(&mut tx, &series, &baseline, now).await?;
            let Some(fall) = fall else { continue };
            if let Some(alarm) = self.alarm_of(&mut tx, series, fall).await? {
                let QualityAlarm {
                    prompt_key: key,
                    prompt_version: version,
                    explanation: why,
                    score,
                    ..
                } = alarm;
                tracing::warn!(%key, %version, %why, "a live version does worse than it did");
                let event = WebhookEvent::QualityFell { score, why: why.into() };
                self.outbox
                    .notify(
                        &mut tx,
                        &Notification::new(&key, Some(&alarm.registry_scope), &version, event),
                    )
                    .await?;
            }
        }
        tx.commit().await
    }

    /// None unless the version is live, and the score is still defined as it was.
    async fn alarm_of(
        &self,
        tx: &mut Tx,
        series: WatchedSeries,
        fall: Fall,
    ) -> Result<Option<QualityAlarm>> {
        let WatchedSeries { release: (prompt_key, registry_scope, prompt_version), score } = series;
        let snapshot = self.snapshots.current();
        let registry = snapshot.deployments.get(&prompt_key).map(|it| &it.registry);
        if registry.is_none_or(|it| {
            it.archived || it.state(&registry_scope, &prompt_version) != State::Active
        }) {
            return Ok(None);
        }
        let policy = store::suites::policy(tx, &prompt_key).await?;
        let explanation = match &score {
            None => Some(fall.describe(None)),
            Some((name, definition)) => {
                range_of(&policy, name, *definition).map(|range| fall.describe(Some((name, range))))
            }
        };
        Ok(explanation.map(|explanation| QualityAlarm {
            kind: QualityAlarmKind::Fell,
            prompt_key,
            registry_scope,
            prompt_version,
            score: score.map(|(name, _)| name),
            explanation,
            since: Some(fall.since),
        }))
    }

    /// Of one key, or of all. A canary's are its rollout's.
    pub async fn alarms(
        &self,
        by: &Principal,
        only: Option<&PromptKey>,
    ) -> Result<Vec<QualityAlarm>> {
        let (snapshot, now) = (self.snapshots.fresh_snapshot().await?, self.clock.now());
        let is_asked = |key: &PromptKey| by.sees(key) && only.is_none_or(|only| only == key);
        let (mut tx, mut alarms) = (self.database.read().await?, Vec::new());
        for (series, baseline) in store::baselines::fallen(&mut tx).await? {
            if let Some(fall) = baseline.fall(now).filter(|_| is_asked(&series.release.0)) {
                alarms.extend(self.alarm_of(&mut tx, series, fall).await?);
            }
        }
        for (key, deployment) in &snapshot.deployments {
            let shadows =
                || deployment.registry.releases.iter().filter(|it| it.state == State::Shadow);
            if !is_asked(key)
                || !snapshot.monitoring.contains_key(key)
                || deployment.registry.archived
                || shadows().next().is_none()
            {
                continue;
            }
            let prompt = self.prompts.load(&mut tx, key).await?;
            for shadow in shadows() {
                let worse = prompt
                    .pairs(&shadow.scope, &shadow.version)
                    .into_iter()
                    .filter(|it| it.verdict == PairVerdict::Worse);
                alarms.extend(worse.map(|pairs| QualityAlarm {
                    kind: QualityAlarmKind::Worse,
                    prompt_key: key.clone(),
                    registry_scope: shadow.scope.clone(),
                    prompt_version: shadow.version.clone(),
                    explanation: pairs.tally(),
                    score: Some(pairs.name),
                    since: None,
                }));
            }
        }
        Ok(alarms)
    }
}

fn range_of(policy: &Policy, name: &str, definition: Digest) -> Option<ScoreRange> {
    let is_monitor =
        policy.monitors().iter().any(|it| it.name == name && it.definition == definition);
    let declared = policy.declared_score(name).map(|(_, range)| range);
    is_monitor
        .then(ScoreRange::default)
        .or(declared.filter(|range| range.definition() == definition))
}
