//! Shadow runs: a copy of a request, answered by the SHADOW release after the live one is done.
//! The answer is only sealed. Nothing reads it on the way, and no tool that it asks for is run.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use domain::Object;
use domain::bundle::Bundle;
use domain::evidence::{Stage, Subject};
use domain::input::built_bytes;
use domain::release::{Release, ShadowLimits, Share};
use domain::runtime::protocol::{Protocol, has_hosted_tools};
use domain::runtime::{Deployment, PromptInput, RenderRequest, Selected};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::evidence::{Capture, Counter, Need, Place};
use crate::release::VersionQuery;
use crate::store::sql;
use crate::telemetry::Purpose;
use crate::{Result, Services};

const SAMPLE_SALT: &str = "shadow";
/// The memory that copies may take while they wait or run.
const QUEUE_BYTES: u32 = 16 << 20;
/// What even the smallest copy counts as, which bounds their number too.
const SMALLEST_COPY: usize = 64 << 10;
const CONCURRENT_CALLS: usize = 4;

pub(crate) struct ShadowQueue {
    room: Arc<Semaphore>,
    calls: Semaphore,
}

impl Default for ShadowQueue {
    fn default() -> Self {
        Self {
            room: Arc::new(Semaphore::new(QUEUE_BYTES as usize)),
            calls: Semaphore::new(CONCURRENT_CALLS),
        }
    }
}

/// A copied request that has a place in the queue.
pub(super) struct ShadowRun {
    deployment: Arc<Deployment>,
    bundle: Arc<Bundle>,
    place: Place,
    daily_call_cap: u32,
    subject: Subject,
    input: PromptInput,
    options: Object,
    protocol: Protocol,
    _room: OwnedSemaphorePermit,
}

/// Each sampled request ends as one of run, skipped, capped and failed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShadowStatus {
    /// The limits in force.
    pub sample_percent: Share,
    pub daily_call_cap: u32,
    /// Those of them that the release sets itself.
    pub own: ShadowLimits,
    pub calls_today: i64,
    pub sampled: i64,
    pub run: i64,
    pub skipped: i64,
    pub capped: i64,
    pub failed: i64,
}

impl Services {
    /// Copies the request if it is sampled and can be run. This never waits.
    pub(super) fn plan_shadow(
        &self,
        deployment: &Arc<Deployment>,
        request: &RenderRequest,
        live: &Selected<'_>,
        (protocol, options): (Protocol, &Object),
    ) -> Option<ShadowRun> {
        let release = deployment.registry.shadow(&live.id.scope)?;
        let (share, daily_call_cap) = self.shadow_limits(Some(release));
        if !share.includes(SAMPLE_SALT, request.event.id.as_deref().unwrap_or(&live.id.nonce)) {
            return None;
        }
        let place = (request.prompt_key.clone(), release.scope.clone(), release.version.clone());
        let worth_running = |bundle: &&Arc<Bundle>| {
            self.settings.evidence.capture_enabled
                && bundle.version() != live.bundle.version()
                && self.providers.can_run(bundle)
                && !has_hosted_tools(options)
                && !has_hosted_tools(bundle.chat_parameters())
        };
        let room = || {
            let bytes =
                built_bytes(&serde_json::to_value((&request.input, &request.event, options)).ok()?);
            self.shadows
                .room
                .clone()
                .try_acquire_many_owned(bytes.max(SMALLEST_COPY).try_into().ok()?)
                .ok()
        };
        let admitted = deployment
            .bundles
            .get(&release.version)
            .filter(worth_running)
            .and_then(|bundle| Some((bundle, room()?)));
        let Some((bundle, room)) = admitted else {
            [Counter::Sampled, Counter::Skipped]
                .into_iter()
                .for_each(|counter| self.counters.add(&place, counter));
            return None;
        };
        let mut options = options.clone();
        options.retain(|name, _| !matches!(name.as_str(), "stream" | "stream_options"));
        Some(ShadowRun {
            deployment: deployment.clone(),
            bundle: bundle.clone(),
            place,
            daily_call_cap,
            subject: Subject::of(&live.id, live.request_id.clone(), request.event.clone()),
            input: request.input.clone(),
            options,
            protocol,
            _room: room,
        })
    }

    pub(super) fn start_shadow(&self, run: ShadowRun) {
        self.counters.add(&run.place, Counter::Sampled);
        let services = self.clone();
        self.tasks.spawn(async move {
            let outcome = services.stopping.run_until_cancelled(services.run_shadow(&run)).await;
            let counter =
                outcome.map_or(Counter::Skipped, |outcome| outcome.unwrap_or(Counter::Failed));
            services.counters.add(&run.place, counter);
        });
    }

    async fn run_shadow(&self, run: &ShadowRun) -> Result<Counter> {
        let _turn = self.shadows.calls.acquire().await;
        let options = (run.protocol, run.options.clone());
        let request = self.own_request(
            &run.bundle,
            &run.input,
            options,
            Purpose::Shadow,
            &run.subject.request_key,
        )?;
        if !self.claim_shadow_call(run).await? {
            return Ok(Counter::Capped);
        }
        let capture = Capture::new(
            &run.deployment.registry,
            &run.bundle,
            run.subject.clone(),
            Stage::Shadow,
            &run.input,
            Need::Incidental,
        );
        let mut call = request.start(self, Some(capture))?;
        let answered = async {
            let response = call.send(HeaderMap::new()).await?;
            call.read_whole(response).await
        };
        let answered = answered.await.is_ok_and(|whole| whole.answer.is_some());
        let sealed = call.seal().await?.is_some();
        Ok(if answered && sealed { Counter::Run } else { Counter::Failed })
    }

    /// Counted in the database before the call, so the cap holds across nodes and restarts.
    async fn claim_shadow_call(&self, run: &ShadowRun) -> Result<bool> {
        let ((key, scope, version), today) = (&run.place, self.now().date());
        if self.calls_on(&run.place, &today).await? >= i64::from(run.daily_call_cap) {
            return Ok(false);
        }
        let mut tx = self.database.write("shadow-calls").await?;
        // Yesterday's count stays, since another node's clock may still be in that day.
        sql("DELETE FROM shadow_calls WHERE utc_day < $1")
            .bind((self.now() - Duration::from_hours(24)).date())
            .execute(&mut tx)
            .await?;
        let claim = sql("INSERT INTO shadow_calls (prompt_key, scope, version, utc_day, calls)
             VALUES ($1, $2, $3, $4, 1)
             ON CONFLICT (prompt_key, scope, version, utc_day)
             DO UPDATE SET calls = shadow_calls.calls + 1 WHERE shadow_calls.calls < $5");
        let claim = claim
            .bind(key)
            .bind(scope)
            .bind(version)
            .bind(today)
            .bind(i64::from(run.daily_call_cap));
        let claimed = claim.execute(&mut tx).await? == 1;
        tx.commit().await?;
        Ok(claimed)
    }

    async fn calls_on(&self, (key, scope, version): &Place, day: &str) -> Result<i64> {
        let query = sql("SELECT calls FROM shadow_calls
             WHERE prompt_key = $1 AND scope = $2 AND version = $3 AND utc_day = $4");
        let row = query
            .bind(key)
            .bind(scope)
            .bind(version)
            .bind(day)
            .optional(&mut self.database.read().await?)
            .await?;
        Ok(row.map_or(0, |(calls,)| calls))
    }

    fn shadow_limits(&self, release: Option<&Release>) -> (Share, u32) {
        let (own, defaults) =
            (release.map(|release| release.shadow).unwrap_or_default(), &self.settings.shadow);
        (
            own.sample_percent.unwrap_or(defaults.sample_percent),
            own.daily_call_cap.unwrap_or(defaults.daily_call_cap),
        )
    }

    pub async fn shadow_status(&self, asked: &VersionQuery) -> Result<ShadowStatus> {
        let VersionQuery { registry_scope: scope, prompt_key: key, prompt_version: version } =
            asked;
        self.bundle(key, version).await?;
        let registry =
            crate::release::store::registry(&mut self.database.read().await?, key).await?;
        let release = registry.as_ref().and_then(|registry| registry.release(scope, version));
        let (sample_percent, daily_call_cap) = self.shadow_limits(release);
        let place = (key.clone(), scope.clone(), version.clone());
        let counters =
            [Counter::Sampled, Counter::Run, Counter::Skipped, Counter::Capped, Counter::Failed];
        let [sampled, run, skipped, capped, failed] = self.counts(Some(&place), counters).await?;
        Ok(ShadowStatus {
            sample_percent,
            daily_call_cap,
            own: release.map(|release| release.shadow).unwrap_or_default(),
            calls_today: self.calls_on(&place, &self.now().date()).await?,
            sampled,
            run,
            skipped,
            capped,
            failed,
        })
    }
}
