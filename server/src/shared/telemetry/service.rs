use std::sync::Arc;

use engine::prepare::Prepared;

use super::event::{Assembly, HookEvent, ModelCall, Origin};
use super::hooks::{Handler, Hooks};
use super::journal::Journal;
use super::metrics::Metrics;
use super::run_log::RunLog;
use super::spans::Spans;
use super::totals::UnsavedTotals;
use super::usage_log::UsageLog;
use super::warnings::Warnings;
use crate::platform::settings::LogSettings;
use crate::platform::{Clock, Error, Result, Runner, Settings};
use crate::store::Database;

pub struct Telemetry {
    settings: Arc<Settings>,
    clock: Clock,
    pub(super) database: Database,
    hooks: Hooks,
    metrics: Metrics,
    pub(super) unsaved: UnsavedTotals,
}

impl Telemetry {
    pub(crate) fn start(
        settings: &Arc<Settings>,
        clock: &Clock,
        database: &Database,
        runner: &Runner,
    ) -> Result<Self> {
        let (metrics, meter) = Metrics::new(runner);
        let telemetry = Self {
            settings: settings.clone(),
            clock: clock.clone(),
            database: database.clone(),
            hooks: Hooks::default(),
            metrics,
            unsaved: UnsavedTotals::default(),
        };
        telemetry.subscribe("metrics", meter)?;
        telemetry.subscribe("totals", telemetry.unsaved.clone())?;
        telemetry.subscribe("warnings", Warnings::default())?;
        if settings.logs.enabled {
            telemetry.start_logs(&settings.logs)?;
        }
        if settings.otlp.enabled {
            telemetry.subscribe("otlp", Spans::new(&settings.otlp)?)?;
        }
        Ok(telemetry)
    }

    fn start_logs(&self, LogSettings { folder, max_bytes, .. }: &LogSettings) -> Result<()> {
        // A node that cannot keep its logs can still serve.
        if let Err(error) = crate::platform::private::logs(folder, &["runs", "usage"]) {
            tracing::warn!("logs.folder: cannot create {}: {error}", folder.display());
        }
        let journal = |name: &str| Journal::new(folder.join(name), max_bytes / 2);
        self.subscribe("run-log", RunLog(journal("runs")))?;
        self.subscribe("usage-log", UsageLog(journal("usage")))
    }

    /// Gives a handler every event from now on. The log and the metrics call it by `name`.
    pub fn subscribe(&self, name: &'static str, handler: impl Handler) -> Result<()> {
        self.hooks.subscribe(name, handler, self.metrics.faults_of(name)).map_err(Error::internal)
    }

    /// Called once for each assembly. It never waits and never fails.
    pub fn prompt_assembled(&self, origin: &Arc<Origin>, prepared: &Prepared<'_>) {
        let assembly = Assembly::new(origin.clone().checked(), self.clock.now(), prepared);
        self.hooks.publish(HookEvent::PromptAssembled(assembly));
    }

    /// Called once for each call to a provider, possibly from `Drop`. It never waits or fails.
    pub fn model_called(&self, call: ModelCall) {
        let price = self.settings.prices.get(&call.provider, &call.model);
        let cost = price.zip(call.usage).map(|(price, usage)| price.of(&usage));
        let call = ModelCall { origin: call.origin.checked(), ..call };
        self.hooks.publish(HookEvent::ModelCalled { call, cost });
    }

    /// For what is read when the metrics are, and not counted as it happens.
    pub(crate) fn note_state(&self, is_degraded: bool, reserved_bytes: usize) {
        self.metrics.degraded.set(is_degraded.into());
        self.metrics.reserved_bytes.set(reserved_bytes as i64);
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> Result<String> {
        self.metrics.encode().map_err(Error::internal)
    }

    /// Call this once nothing publishes any more, and while the database is still open.
    pub(crate) async fn flush_telemetry(&self) {
        self.hooks.close().await;
        drop(self.save_totals().await.inspect_err(Error::log));
    }
}
