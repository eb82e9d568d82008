//! Which requests are copied, to be answered by a version that the user did not get or to be
//! scored. This is on the request path, so it only decides, and never waits.

use std::sync::Arc;

use domain::evidence::SealedRequest;
use domain::release::VersionQuery;
use engine::bundle::Bundle;
use engine::input::built_bytes;
use engine::prepare::{PromptInput, RenderRequest};
use engine::protocol::{Completion, has_hosted_tools};
use engine::registry::{Release, ShadowLimits, Share};
use engine::select::{Deployment, RequestId, Selected};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{ModelCalls, Served};
use super::lanes::{Lane, Lanes, Place};
use super::monitors::{Monitors, Scoring};
use crate::platform::{Clock, Result, Runner, Settings};
use crate::shared::{Counter, Counters, Monitoring, Prompts, Providers, Snapshots};
use crate::store::{self, Database, ReleaseKey, ScoredRequest};

/// One for shadows and monitors, so that their samples overlap and the live version is asked once.
const SAMPLE_SALT: &str = "shadow";

/// A request that has a place in its prompt's lane.
pub(super) struct CopiedRequest {
    pub deployment: Arc<Deployment>,
    pub monitoring: Option<Arc<Monitoring>>,
    /// The version that the user got.
    pub served: Arc<Bundle>,
    pub candidates: Vec<SampledCandidate>,
    /// How the user's answer is scored if it ends up in no pair.
    pub alone: Option<Scoring>,
    pub request: ScoredRequest,
    pub subject: SealedRequest,
    pub input: PromptInput,

    pub lane: Arc<Lane>,
    _place: Place,
}

/// A shadow or a canary, and the version that it is paired with.
pub(super) struct SampledCandidate {
    pub release: ReleaseKey,
    /// The candidate, and then the base.
    pub sides: [Arc<Bundle>; 2],
    /// None for a canary.
    pub shadow_cap: Option<u32>,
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
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) calls: Arc<ModelCalls>,
    pub(crate) monitors: Arc<Monitors>,
    pub(crate) lanes: Lanes,
}

impl Shadows {
    /// Copies the request if it is sampled and there is something to do with it.
    pub(super) fn copy(
        &self,
        deployment: &Arc<Deployment>,
        request: &RenderRequest,
        selected: &Selected<'_>,
    ) -> Option<Box<CopiedRequest>> {
        let (key, id) = (&request.prompt_key, &selected.id);
        let monitoring = self.monitoring_of(id);
        let is_in = |share: Share| {
            share.includes(SAMPLE_SALT, request.event.id.as_deref().unwrap_or(&id.nonce))
        };
        let sampled = monitoring.as_deref().filter(|it| is_in(it.policy.traffic.sample_percent));
        let shadow = deployment
            .registry
            .shadow(&id.scope)
            .filter(|it| self.settings.counts_for(&id.scope, it));
        let shadow = shadow.and_then(|release| {
            let (share, cap) = self.shadow_limits(Some(release), monitoring.as_deref());
            is_in(share).then_some((release, Some(cap)))
        });
        // A canary that is narrowed to some tenants sees no others' requests, here too.
        let canary = sampled
            .and(id.assignment.as_ref())
            .and_then(|_| deployment.registry.serving(&id.scope).canary);
        let canary = canary.filter(|release| release.canary.as_ref().is_some_and(|it| !it.paused));
        if sampled.is_none() && shadow.is_none() {
            return None;
        }

        let (lane, now) = (self.lanes.of(key), self.clock.now());
        let is_capped = monitoring
            .as_ref()
            .is_some_and(|it| lane.is_capped(it.policy.traffic.daily_call_cap, now));
        let mut candidates = Vec::new();
        for (release, shadow_cap) in shadow.into_iter().chain(canary.map(|release| (release, None)))
        {
            let sides = self.sides(deployment, release, selected, monitoring.is_some());
            let release = (key.clone(), release.scope.clone(), release.version.clone());
            match sides.filter(|_| !has_hosted_tools(&request.input.parameters)) {
                None => self.count(&release, [Counter::Sampled, Counter::Skipped]),
                Some(_) if is_capped => self.count(&release, [Counter::Sampled, Counter::Capped]),
                Some(sides) => candidates.push(SampledCandidate { release, sides, shadow_cap }),
            }
        }
        let alone = sampled.filter(|_| id.observed).and_then(|it| lane.pace(it, now));
        if candidates.is_empty() && alone.is_none() {
            return None;
        }
        let bytes = || request.input.built_bytes() + built_bytes(&serde_json::json!(request.event));
        let Some(place) = lane.place(bytes) else {
            self.count_dropped(deployment, id, &candidates);
            return None;
        };
        Some(Box::new(CopiedRequest {
            deployment: deployment.clone(),
            monitoring,
            served: selected.bundle.clone(),
            candidates,
            alone,
            request: ScoredRequest::of(id),
            subject: SealedRequest::of(id, selected.request_id.clone(), request.event.clone()),
            input: request.input.clone(),

            lane,
            _place: place,
        }))
    }

    /// Scores an answer that an application has reported, as if the gateway had given it.
    pub(crate) fn score_reported(
        self: &Arc<Self>,
        (deployment, served): (Arc<Deployment>, Arc<Bundle>),
        (id, subject): (&RequestId, SealedRequest),
        input: PromptInput,
        text: String,
    ) {
        let Some(monitoring) = self.monitoring_of(id) else { return };
        let (lane, drawn) =
            (self.lanes.of(&id.prompt_key), subject.event.id.as_deref().unwrap_or(&id.nonce));
        let is_sampled = monitoring.policy.traffic.sample_percent.includes(SAMPLE_SALT, drawn);
        let Some(alone) = is_sampled.then(|| lane.pace(&monitoring, self.clock.now())).flatten()
        else {
            return;
        };
        let Some(place) = lane.place(|| input.built_bytes()) else {
            return self.count_dropped(&deployment, id, &[]);
        };
        let copy = CopiedRequest {
            deployment,
            monitoring: Some(monitoring),
            served,
            candidates: Vec::new(),
            alone: Some(alone),
            request: ScoredRequest::of(id),
            subject,
            input,

            lane,
            _place: place,
        };
        let completion = Some(Completion { text, usage: None, finish: None });
        self.start(Box::new(copy), Served { completion, ..Served::default() });
    }

    /// What is asked in an open scope is made up, and must enter no test.
    fn monitoring_of(&self, id: &RequestId) -> Option<Arc<Monitoring>> {
        self.snapshots.monitoring(&id.prompt_key).filter(|_| !self.settings.is_open(&id.scope))
    }

    /// Monitors pair a candidate with the live version. Without them no call is made but the
    /// shadow's own, so it stands beside whatever the user got. None if the two cannot be asked.
    fn sides(
        &self,
        deployment: &Deployment,
        release: &Release,
        selected: &Selected<'_>,
        is_scored: bool,
    ) -> Option<[Arc<Bundle>; 2]> {
        let base = match is_scored {
            true => deployment
                .bundles
                .get(&deployment.registry.serving(&selected.id.scope).active?.version)?,
            false => Some(selected.bundle).filter(|_| self.settings.evidence.capture_enabled)?,
        };
        let candidate = deployment.bundles.get(&release.version)?;
        let can_ask = |bundle: &Bundle| {
            self.providers.can_run(bundle) && !has_hosted_tools(bundle.chat_parameters())
        };
        let is_sound = candidate.version() != base.version()
            && can_ask(candidate)
            && (!is_scored || can_ask(base));
        is_sound.then(|| [candidate.clone(), base.clone()])
    }

    pub(super) fn count(&self, release: &ReleaseKey, counters: impl IntoIterator<Item = Counter>) {
        counters.into_iter().for_each(|counter| self.counters.add(release, counter));
    }

    fn count_dropped(
        &self,
        deployment: &Deployment,
        id: &RequestId,
        candidates: &[SampledCandidate],
    ) {
        for SampledCandidate { release, .. } in candidates {
            self.count(release, [Counter::Sampled, Counter::Skipped, Counter::Dropped]);
        }
        if candidates.is_empty() {
            let scope = deployment
                .registry
                .serving_as(&id.scope, &id.version)
                .map_or(&id.scope, |it| &it.scope);
            self.count(
                &(id.prompt_key.clone(), scope.clone(), id.version.clone()),
                [Counter::Dropped],
            );
        }
    }

    fn shadow_limits(
        &self,
        release: Option<&Release>,
        monitoring: Option<&Monitoring>,
    ) -> (Share, u32) {
        let (own, defaults) =
            (release.map(|release| release.shadow).unwrap_or_default(), &self.settings.shadow);
        let traffic = monitoring
            .map(|it| (it.policy.traffic.sample_percent, it.policy.traffic.daily_call_cap));
        let (share, cap) = traffic.unwrap_or((defaults.sample_percent, defaults.daily_call_cap));
        (own.sample_percent.unwrap_or(share), own.daily_call_cap.unwrap_or(cap))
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
        let (sample_percent, daily_call_cap) =
            self.shadow_limits(release, self.snapshots.monitoring(key).as_deref());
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
