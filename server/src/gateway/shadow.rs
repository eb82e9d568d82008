//! Shadow runs: a copy of a request, answered by the SHADOW release after the live one is done.
//! The answer is only sealed. Nothing reads it on the way, and no tool that it asks for is run.

use std::sync::Arc;

use axum::http::HeaderMap;
use domain::Object;
use domain::evidence::{SealedRequest, Stage};
use domain::release::VersionQuery;
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::input::built_bytes;
use engine::prepare::{PromptInput, RenderRequest};
use engine::protocol::{Protocol, has_hosted_tools};
use engine::registry::{Release, ShadowLimits, Share};
use engine::select::{Deployment, Selected};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::call::ModelCalls;
use crate::platform::{Clock, Result, Runner, Settings};
use crate::shared::{Capture, Counter, Counters, Prompts, Providers, SealReason};
use crate::store::{self, Database, ReleaseKey};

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
    place: ReleaseKey,
    daily_call_cap: u32,
    subject: SealedRequest,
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

pub struct Shadows {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) providers: Arc<Providers>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) calls: Arc<ModelCalls>,
    pub(crate) queue: ShadowQueue,
}

impl Shadows {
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
            // A copy that is larger than the queue has it to itself.
            let bytes = bytes.clamp(SMALLEST_COPY, QUEUE_BYTES as usize).try_into().ok()?;
            self.queue.room.clone().try_acquire_many_owned(bytes).ok()
        };
        let runnable = deployment.bundles.get(&release.version).filter(worth_running);
        let admitted = runnable.and_then(|bundle| Some((bundle, room()?)));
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
            subject: SealedRequest::of(&live.id, live.request_id.clone(), request.event.clone()),
            input: request.input.clone(),
            options,
            protocol,
            _room: room,
        })
    }

    pub(super) fn start_shadow(self: &Arc<Self>, run: ShadowRun) {
        self.counters.add(&run.place, Counter::Sampled);
        let shadows = self.clone();
        self.runner.spawn(async move {
            let stopping = &shadows.runner.stopping;
            let counter = match stopping.run_until_cancelled(shadows.run_shadow(&run)).await {
                Some(Ok(ended @ (Counter::Run | Counter::Capped))) => ended,
                // A stop also closes the sealer's queue, which is no fault of the version.
                _ if stopping.is_cancelled() => Counter::Skipped,
                _ => Counter::Failed,
            };
            shadows.counters.add(&run.place, counter);
        });
    }

    async fn run_shadow(&self, run: &ShadowRun) -> Result<Counter> {
        let _turn = self.queue.calls.acquire().await;
        let options = (run.protocol, run.options.clone());
        let ShadowRun { deployment, bundle, input, subject, .. } = run;
        let id = &subject.request_key;
        let request = self.calls.own_request(bundle, input, options, Purpose::Shadow, id)?;
        if !self.claim_shadow_call(run).await? {
            return Ok(Counter::Capped);
        }
        let (registry, need) = (&deployment.registry, SealReason::Incidental);
        let capture = Capture::new(registry, bundle, subject.clone(), Stage::Shadow, input, need);
        let mut call = request.start(&self.calls, Some(capture))?;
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
        let (now, cap) = (self.clock.now(), i64::from(run.daily_call_cap));
        if store::counters::shadow_calls(&mut self.database.read().await?, &run.place, now).await?
            >= cap
        {
            return Ok(false);
        }
        let mut tx = self.database.write("shadow-calls").await?;
        let claimed = store::counters::claim_call(&mut tx, &run.place, now, cap).await?;
        tx.commit().await.map(|()| claimed)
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
        self.prompts.bundle(key, version).await?;
        let mut tx = self.database.read().await?;
        let registry = store::releases::registry(&mut tx, key).await?;
        let place = (key.clone(), scope.clone(), version.clone());
        let calls_today = store::counters::shadow_calls(&mut tx, &place, self.clock.now()).await?;
        drop(tx);
        let release = registry.as_ref().and_then(|registry| registry.release(scope, version));
        let (sample_percent, daily_call_cap) = self.shadow_limits(release);
        let counters =
            [Counter::Sampled, Counter::Run, Counter::Skipped, Counter::Capped, Counter::Failed];
        let [sampled, run, skipped, capped, failed] =
            self.counters.counts(Some(&place), counters).await?;
        Ok(ShadowStatus {
            sample_percent,
            daily_call_cap,
            own: release.map(|release| release.shadow).unwrap_or_default(),
            calls_today,
            sampled,
            run,
            skipped,
            capped,
            failed,
        })
    }
}
