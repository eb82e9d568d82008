use std::sync::Arc;

use domain::runtime::Prepared;

use super::hooks::Hooks;
use super::journal::Journal;
use super::metrics::Metrics;
use super::run_log::RunLog;
use super::spans::Spans;
use super::totals::Unsaved;
use super::usage_log::UsageLog;
use super::warnings::Warnings;
use super::{Assembly, Event, Handler, ModelCall, Origin};
use crate::settings::LogSettings;
use crate::{Error, Result, Services, Settings};

pub(crate) struct Telemetry {
    hooks: Hooks,
    metrics: Metrics,
    pub(super) unsaved: Unsaved,
}

impl Telemetry {
    pub fn start(settings: &Settings) -> Result<Self> {
        let (metrics, meter) = Metrics::new();
        let telemetry = Self { hooks: Hooks::default(), metrics, unsaved: Unsaved::default() };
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
        if let Err(error) = std::fs::create_dir_all(folder) {
            tracing::warn!("logs.folder: cannot create {}: {error}", folder.display());
        }
        let journal = |name: &str| Journal::new(folder.join(name), max_bytes / 2);
        self.subscribe("run-log", RunLog(journal("runs")))?;
        self.subscribe("usage-log", UsageLog(journal("usage")))
    }

    fn subscribe(&self, name: &'static str, handler: impl Handler) -> Result<()> {
        self.hooks.subscribe(name, handler, self.metrics.faults_of(name)).map_err(Error::internal)
    }
}

impl Services {
    /// Called once for each assembly. It never waits and never fails.
    pub fn prompt_assembled(&self, origin: &Arc<Origin>, prepared: &Prepared<'_>) {
        let assembly = Assembly::new(origin.clone().checked(), self.now(), prepared);
        self.telemetry.hooks.publish(Event::PromptAssembled(assembly));
    }

    /// Called once for each call to a provider, possibly from `Drop`. It never waits or fails.
    pub fn model_called(&self, call: ModelCall) {
        let price = self.settings.prices.get(&call.provider, &call.model);
        let cost = price.zip(call.usage).map(|(price, usage)| price.of(&usage));
        let call = ModelCall { origin: call.origin.checked(), ..call };
        self.telemetry.hooks.publish(Event::ModelCalled { call, cost });
    }

    /// Gives a handler every event from now on. The log and the metrics call it by `name`.
    pub fn subscribe(&self, name: &'static str, handler: impl Handler) -> Result<()> {
        self.telemetry.subscribe(name, handler)
    }

    /// In the OpenMetrics text format.
    pub fn metrics(&self) -> Result<String> {
        self.telemetry.metrics.encode().map_err(Error::internal)
    }

    /// Call this once nothing publishes any more, and while the database is still open.
    pub(crate) async fn flush_telemetry(&self) {
        self.telemetry.hooks.close().await;
        if let Err(error) = self.save_totals().await {
            error.log();
        }
    }
}
