//! One running server. Only this layer sees every service: it builds them, and starts their work.

mod connect;
mod jobs;
mod routes;

use std::sync::Arc;
use std::time::Duration;

use crate::api::health::NodeStatus;
use crate::api::{ApiDocument, RepeatedRequests};
use crate::features::access::{Accounts, Logins};
use crate::features::authoring::Authoring;
use crate::features::evaluation::Evaluations;
use crate::features::evidence::SealedEvidence;
use crate::features::inspection::Inspector;
use crate::features::keys::Keys;
use crate::features::langfuse::LangfuseApi;
use crate::features::providers::Connections;
use crate::features::quality::Quality;
use crate::features::release::Releases;
use crate::features::rollout::Rollouts;
use crate::features::traffic::TrafficReports;
use crate::features::usage::UsageReports;
use crate::features::webhook::Webhooks;
use crate::gateway::{Gateway, ModelCalls, Monitors, Shadows};
use crate::platform::{Clock, Error, MemoryBudget, Result, Runner, Settings};
use crate::shared::telemetry::Telemetry;
use crate::shared::{
    Counters, Endpoints, Observations, Outbox, Prompts, Providers, RequestedScopes, Scores, Sealer,
    SealingQueue, SignedLog, Snapshots, TokenLimits,
};
use crate::shipping::Shipping;
use crate::store::Database;

/// Added to the default `limits.drain-seconds`, this ends before systemd would kill the process.
const STOP_PATIENCE: Duration = Duration::from_secs(20);

/// `share!(S: a, b; c)` is `Arc::new(S { a: a.clone(), b: b.clone(), c: Default::default() })`.
macro_rules! share {
    ($service:ident: $($used:ident),+ $(; $($own:ident),+)?) => {
        Arc::new($service { $($used: $used.clone(),)+ $($($own: Default::default(),)+)? })
    };
}

pub struct Node {
    pub settings: Arc<Settings>,
    pub clock: Clock,
    pub api: Arc<ApiDocument>,
    pub accounts: Accounts,
    pub snapshots: Arc<Snapshots>,
    pub prompts: Arc<Prompts>,
    pub log: Arc<SignedLog>,
    pub telemetry: Arc<Telemetry>,
    pub calls: Arc<ModelCalls>,
    pub shadows: Arc<Shadows>,
    pub logins: Arc<Logins>,
    pub authoring: Arc<Authoring>,
    pub evaluations: Arc<Evaluations>,
    pub evidence: Arc<SealedEvidence>,
    pub inspector: Arc<Inspector>,
    pub connections: Arc<Connections>,
    pub releases: Arc<Releases>,
    pub keys: Arc<Keys>,
    pub quality: Arc<Quality>,
    pub rollouts: Arc<Rollouts>,
    pub shipping: Arc<Shipping>,
    pub traffic: Arc<TrafficReports>,
    pub usage: Arc<UsageReports>,
    pub webhooks: Arc<Webhooks>,
    pub token_limits: Arc<TokenLimits>,
    pub(crate) memory: Arc<MemoryBudget>,
    pub(crate) database: Database,
    pub(crate) runner: Runner,
    pub(crate) scopes: Arc<RequestedScopes>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) observations: Arc<Observations>,
    pub(crate) gateway: Arc<Gateway>,
    pub(crate) langfuse: Arc<LangfuseApi>,
    pub(crate) repeats: Arc<RepeatedRequests>,
    pub(crate) status: Arc<NodeStatus>,
}

impl Node {
    /// Opens and migrates the database, loads the first snapshot, and starts the background jobs.
    pub async fn start(settings: Settings, clock: Clock) -> Result<Arc<Self>> {
        let (settings, runner) = (Arc::new(settings), Runner::default());
        settings.oidc.iter().try_for_each(|oidc| oidc.require_secret())?;
        let (database, saved) = connect::open_or_go_without(&settings, &clock).await?;
        let keys = database.keys()?.clone();
        let signer = Arc::new(keys.signer());

        let memory = Arc::new(MemoryBudget::new(settings.limits.memory_bytes));
        let providers = Arc::new(Providers::new(&settings));
        let endpoints = Arc::new(Endpoints::new(&settings)?);
        let telemetry = Arc::new(Telemetry::start(&settings, &clock, &database, &runner)?);
        let (sealing, packages) = SealingQueue::new(&settings.limits);
        let snapshots =
            share!(Snapshots: settings, database, clock; current, refreshing, freshness);
        let scopes = share!(RequestedScopes: database, clock; names);
        let counters = share!(Counters: database; unsaved, saving);
        let observations = share!(Observations: settings, database; unsaved, latest, round);
        let log = share!(SignedLog: database, clock, memory);
        let outbox = share!(Outbox: settings, clock, endpoints);
        let sealer = share!(
            Sealer: settings, database, clock, runner, keys, sealing, snapshots, counters; windows
        );
        let prompts = share!(
            Prompts: settings, database, providers, snapshots, scopes, outbox
        );

        let scores = share!(Scores: settings, snapshots, observations);
        let calls = share!(ModelCalls: settings, clock, providers, telemetry, sealer; pacer);
        let monitors = share!(Monitors: settings, database, clock, keys, outbox, scores, calls);
        let shadows = share!(
            Shadows: settings, database, clock, runner, providers, snapshots, counters, prompts,
            calls, monitors; lanes
        );
        let gateway = share!(
            Gateway: settings, clock, signer, providers, snapshots, scopes, observations,
            telemetry, sealer, calls, shadows; reported_fallbacks
        );

        let evaluations = share!(
            Evaluations: settings, database, clock, runner, providers, signer, snapshots, log,
            outbox, prompts, calls, monitors
        );
        let releases = share!(
            Releases: settings, database, clock, snapshots, outbox, prompts, shadows
        );
        let accounts = Accounts::new(database.clone(), clock.clone());
        let api = Arc::<ApiDocument>::default();
        let node = Arc::new(Self {
            logins: share!(Logins: settings, database, clock, keys, accounts, snapshots),
            authoring: share!(
                Authoring: settings, database, clock, providers, snapshots, prompts, calls
            ),
            evidence: share!(
                SealedEvidence: settings, database, clock, keys, signer, snapshots, counters,
                log, sealer, prompts, shadows
            ),
            inspector: share!(Inspector: settings, database, clock, log, outbox),
            langfuse: share!(LangfuseApi: settings, snapshots, prompts),
            connections: share!(Connections: settings, providers),
            quality: share!(
                Quality: settings, database, clock, keys, signer, snapshots, counters, observations, log,
                outbox, prompts, scores
            ),
            shipping: share!(Shipping: settings, database, clock, prompts, evaluations, releases),
            traffic: share!(TrafficReports: settings, database, clock),
            rollouts: share!(
                Rollouts: database, clock, signer, snapshots, observations, outbox, prompts
            ),
            usage: share!(UsageReports: database, snapshots, telemetry, memory),
            webhooks: share!(Webhooks: database, clock, runner, outbox; senders),
            repeats: share!(RepeatedRequests: database, clock, runner, keys),
            status: share!(NodeStatus: runner, api, snapshots),
            token_limits: share!(TokenLimits: settings, database, clock, snapshots; rates, spending, saving),
            memory,
            keys: Arc::new(Keys::new(database.clone(), clock.clone())),
            settings,
            clock,
            api,
            accounts,
            snapshots,
            prompts,
            log,
            telemetry,
            calls,
            shadows,
            evaluations,
            releases,
            database,
            runner,
            scopes,
            counters,
            observations,
            gateway,
        });
        match saved {
            Some(saved) => {
                node.snapshots.start_from(saved);
                node.token_limits.start_from_file()?;
            }
            None => node.catch_up().await?,
        }
        for jobs in packages {
            node.runner.spawn(sealer.clone().keep_sealing(jobs));
        }
        node.start_jobs();
        Ok(node)
    }

    /// Ends the background work, writes out what is only in memory, and closes the database.
    pub async fn stop(&self) {
        let wind_up = async {
            self.runner.stop().await;
            // The files first, since the database may never answer.
            drop(self.token_limits.save_spending().await.inspect_err(Error::log));
            drop(self.snapshots.save_snapshot().await.inspect_err(Error::log));
            drop(self.counters.save_counters().await.inspect_err(Error::log));
            drop(self.observations.save_observations().await.inspect_err(Error::log));
            drop(self.accounts.save_uses().await.inspect_err(Error::log));
            drop(self.token_limits.share_spending().await.inspect_err(Error::log));
            self.telemetry.flush_telemetry().await;
            drop(self.keys.leave().await.inspect_err(Error::log));
            self.database.close().await;
        };
        if tokio::time::timeout(STOP_PATIENCE, wind_up).await.is_err() {
            tracing::error!("stopping without the database: waiting packages and counts are lost");
        }
    }
}
