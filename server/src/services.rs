use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use domain::Timestamp;
use domain::evidence::LogKey;
use domain::release::Act;
use domain::runtime::Signer;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::access::Accounts;
use crate::evaluation::Pacer;
use crate::evidence::{Counters, Sealer, Windows};
use crate::key_file::Secret;
use crate::openapi::ApiDocument;
use crate::provider::Providers;
use crate::rollout::Observations;
use crate::runtime::{ShadowQueue, Snapshots};
use crate::store::Database;
use crate::telemetry::Telemetry;
use crate::webhook::Endpoints;
use crate::{Clock, Result, Settings};

/// With the default drain, this ends before systemd would kill the process.
const STOP_PATIENCE: Duration = Duration::from_secs(20);

/// One running node. Cheap to clone; its methods are spread over the feature modules.
#[derive(Clone)]
pub struct Services(Arc<Node>);

pub struct Node {
    pub settings: Settings,
    pub accounts: Accounts,
    pub api: ApiDocument,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) secret: Secret,
    pub(crate) signer: Signer,
    pub(crate) log_key: LogKey,
    pub(crate) sealer: Sealer,
    pub(crate) windows: Windows,
    pub(crate) counters: Counters,
    pub(crate) observations: Observations,
    pub(crate) shadows: ShadowQueue,
    pub(crate) providers: Providers,
    pub(crate) pacer: Pacer,
    pub(crate) snapshots: Snapshots,
    pub(crate) telemetry: Telemetry,
    pub(crate) webhooks: Endpoints,
    pub(crate) tasks: TaskTracker,
    pub(crate) stopping: CancellationToken,
}

impl Deref for Services {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Services {
    /// Opens and migrates the database, loads the first snapshot, and starts to follow changes.
    pub async fn start(settings: Settings, clock: Clock) -> Result<Self> {
        let database = Database::open(&settings.database).await?;
        let secret = Secret::load(&settings.key_file, &database).await?;
        let (sealer, packages) = Sealer::new();
        let services = Self(Arc::new(Node {
            accounts: Accounts::new(database.clone(), clock.clone()),
            api: ApiDocument::default(),
            providers: Providers::new(&settings),
            pacer: Pacer::new(&settings),
            signer: Signer::new(&secret.0),
            log_key: LogKey::new(&secret.0),
            sealer,
            windows: Windows::default(),
            counters: Counters::default(),
            observations: Observations::default(),
            shadows: ShadowQueue::default(),
            snapshots: Snapshots::default(),
            webhooks: Endpoints::new(&settings)?,
            telemetry: Telemetry::start(&settings)?,
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            settings,
            database,
            clock,
            secret,
        }));
        services.refresh().await?;
        services.spawn(services.clone().follow_changes());
        services.spawn(services.clone().check_goldens_after_upgrade());
        services.tasks.spawn(services.clone().keep_saving_totals());
        services.tasks.spawn(services.clone().keep_guarding());
        services.tasks.spawn(services.clone().keep_sealing(packages));
        services.spawn(services.clone().keep_evidence_tidy());
        services.spawn(services.clone().keep_resuming_jobs());
        services.spawn(services.clone().keep_inspecting());
        services.spawn(services.clone().keep_saving_token_uses());
        services.spawn(services.clone().keep_sending_webhooks());
        Ok(services)
    }

    /// Ends the background work, writes out what telemetry holds, and closes the database.
    pub async fn stop(&self) {
        self.stopping.cancel();
        if tokio::time::timeout(STOP_PATIENCE, self.wind_up()).await.is_err() {
            tracing::error!("stopping without the database: waiting packages and counts are lost");
        }
    }

    async fn wind_up(&self) {
        self.tasks.close();
        self.tasks.wait().await;
        drop(self.save_counters().await.inspect_err(crate::Error::log));
        drop(self.save_observations().await.inspect_err(crate::Error::log));
        self.accounts.save_uses().await;
        self.flush_telemetry().await;
        self.database.close().await;
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    /// Runs work that may be dropped at any await point when the node stops.
    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }

    /// Call this while holding the key's lock, so that history is in the order of its times.
    pub(crate) fn act(&self, actor: &str) -> Act {
        Act { actor: actor.to_owned(), at: self.now(), id: uuid::Uuid::new_v4().to_string() }
    }
}
