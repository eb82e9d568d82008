//! Every periodic job. A round is a plain method of a service, so a test can call it by hand.

use std::time::Duration;

use super::Node;
use super::connect::reconnect;
use crate::platform::{Error, Job};

/// Has the runner call a method of one of the node's services.
macro_rules! repeat {
    ($node:ident.$service:ident.$round:ident, $job:expr) => {{
        let service = $node.$service.clone();
        $node.runner.repeat($job, move || {
            let service = service.clone();
            async move { service.$round().await.map(drop) }
        })
    }};
}

impl Node {
    pub(super) fn start_jobs(&self) {
        let (millis, seconds) = (Duration::from_millis, Duration::from_secs);
        let unsaved = "keeping counts in memory until they can be saved";

        if self.is_without_database() {
            let job = Job::new("reconnect", seconds(1), "the database cannot be used yet");
            let (settings, database) = (self.settings.clone(), self.database.clone());
            let round = move || reconnect(settings.clone(), database.clone());
            self.runner.repeat(Job { longest_pause: job.period, ..job }, round);
        }
        // The poll finds what no notification announced: any change on SQLite, or in an outage.
        let stale = "serving from the last snapshot until the database is back";
        let job = Job::new("snapshot", millis(400), stale);
        repeat!(self.snapshots.refresh, Job { longest_pause: job.period, ..job });
        if self.database.sqlite_readers().is_none() {
            let job = Job::new("notifications", millis(400), "only the poll finds changes");
            repeat!(self.snapshots.refresh_on_notify, job);
            let job = Job::new(
                "saved-spend",
                seconds(1),
                "a start without the database would forget what was spent",
            );
            repeat!(self.token_limits.save_spending, job);
            let job = Job::new(
                "saved-snapshot",
                millis(500),
                "this node could not start without the database",
            );
            repeat!(
                self.snapshots.save_snapshot,
                Job { delay: Duration::ZERO, finishes_round: true, ..job }
            );
        }
        repeat!(
            self.keys.follow_keys,
            Job::new("keys", seconds(1), "no rotation can reach this node")
        );
        let job = Job::new(
            "account-events",
            seconds(1),
            "changes made on the command line wait to be signed",
        );
        repeat!(self.log.sign_account_events, job);
        repeat!(self.counters.save_counters, Job::new("counters", seconds(1), unsaved));
        repeat!(self.scopes.save_scopes, Job::new("scopes", seconds(1), unsaved));
        repeat!(self.accounts.save_uses, Job::new("token-uses", seconds(30), unsaved));
        let job = Job::new("spend", seconds(1), "each node knows only its own new spend");
        repeat!(self.token_limits.share_spending, Job { finishes_round: true, ..job });

        let job =
            Job::new("usage", seconds(1), "keeping usage totals in memory until they can be saved");
        repeat!(self.telemetry.save_totals, Job { finishes_round: true, ..job });
        // One prompt that fails must not slow the guard of the others.
        let idle = "the guard cannot count or act, and keeps its counts in memory";
        let job = Job::new("guard", millis(500), idle);
        repeat!(
            self.rollouts.guard_rollouts,
            Job { finishes_round: true, longest_pause: job.period, ..job }
        );
        let job = Job::new("live-watch", seconds(1), "live versions are not watched");
        repeat!(self.quality.watch_live_versions, job);
        let job = Job::new("evaluations", seconds(1), "no interrupted evaluation can be resumed");
        repeat!(self.evaluations.resume_jobs, Job { delay: Duration::ZERO, ..job });
        let job = Job::new("shipments", millis(500), "no shipment takes its next step");
        repeat!(self.shipping.advance_shipments, job);
        let job = Job::new("traffic", seconds(600), "old traffic counts cannot be deleted");
        repeat!(self.traffic.forget_old_counts, job);
        let job = Job::new("retention", seconds(600), "old packages cannot be deleted");
        repeat!(self.evidence.apply_retention, job);

        let inspection = &self.settings.inspection;
        if inspection.enabled {
            let job = Job::new("inspector", inspection.interval.0, "packages wait uninspected");
            repeat!(
                self.inspector.inspect_backlog,
                Job { delay: inspection.initial_delay.0, ..job }
            );
        }
        if !self.settings.webhooks.is_empty() {
            let job = Job::new("webhooks", millis(500), "webhooks wait in the outbox");
            repeat!(self.webhooks.start_senders, job);
        }
        let authoring = self.authoring.clone();
        self.runner.spawn_until_stop(async move {
            drop(authoring.check_goldens().await.inspect_err(Error::log));
        });
    }
}
