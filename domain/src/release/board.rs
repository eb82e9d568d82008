//! The registry as the board, the detail page and the API show it. The gate here is the real
//! one, run dry.

use engine::bundle::{Manifest, Registered};
use engine::input::null_as_default;
use engine::registry::{Canary, Decision, Descriptor, Release, Share, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use super::gate::Gate;
use super::{
    Blocker, Execution, GateCheck, GateState, PromptState, Proposal, Refusal, ShipRequest,
    UnknownVersion,
};
use crate::evaluation::Evidence;
use crate::language::{Phrase, phrase};
use crate::quality::PairSummary;
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BoardRow {
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub bundle_version: Version,
    pub bundle_hash: Digest,
    pub state: State,
    /// Always null: the database refuses a state that it does not know.
    pub unknown_status: Option<String>,
    pub canary: Option<Canary>,
    /// Whether the content is stored.
    pub in_build: bool,
    /// Whether the stored content verifies.
    pub hash_matches_build: bool,
    pub archived: bool,
    pub change_summary: String,
    pub decision: Option<Decision>,
    /// Those that this hash was ever moved with, in any scope.
    pub waivers: Vec<Proposal>,
    /// The key of the guard's stop that bars this hash, if one does.
    pub stopped_by_guard: Option<String>,
    /// Beside the live version, for each monitor.
    pub pairs: Vec<PairSummary>,
    /// The moves of this row that wait for a second admin.
    pub awaiting_approval: Vec<Proposal>,
    pub evidence: Option<Evidence>,
    /// On the current suite, also from a run in which it was the live version.
    pub pass_rate: Option<f64>,
    /// What it needs next, in words. Empty for a version that is live or has been.
    #[serde(default)]
    pub next_step: Phrase,
    /// An emergency stop in this scope would take this version out, and has a way back.
    #[serde(default)]
    pub stoppable: bool,
    /// In the last 24 hours. Only the board counts them.
    #[serde(default)]
    pub failed_inspections: i64,
    pub gate: Vec<TargetCheck>,
    pub gate_read: bool,
    pub updated_at: Timestamp,
}

/// The gate's answer for one move. A canary is judged at no more than half of the traffic.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TargetCheck {
    pub target_state: State,
    pub ready: bool,
    /// The policy asks for a second admin, even when it is ready.
    pub needs_approval: bool,
    /// It is blocked, and only by what a waiver can cover.
    pub waivable: bool,
    pub gate_state: GateState,
    pub blockers: Vec<Blocker>,
    pub checks: Vec<GateCheck>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateReport {
    pub current_state: State,
    pub targets: Vec<TargetCheck>,
    /// Whether the policy allows them.
    pub emergency_waivers: bool,
    pub evidence: Option<Evidence>,
}

/// A version that has served before, and what would refuse a rollback to it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RollbackOption {
    pub to_version: Version,
    /// Where a rollback that names no target goes.
    pub usual: bool,
    /// It has itself been rolled back or stopped.
    pub was_stopped: bool,
    pub refusals: Vec<Refusal>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseDetail {
    pub bundle: BoardRow,
    pub manifest: Manifest,
    pub descriptor: Descriptor,
    pub gate: GateReport,
    /// The ACTIVE version of the scope, which may be inherited.
    pub live_version: Option<Version>,
    /// Empty unless the version serves. The default target comes first.
    pub rollback_options: Vec<RollbackOption>,
    pub rollbacks: Vec<Execution>,
    /// Why the gateway cannot serve this version, though the render route can.
    pub render_only: Option<Phrase>,
    /// The other scopes with an ACTIVE version of their own, which a global move leaves as they are.
    #[serde(default)]
    pub scopes_apart: BTreeMap<Scope, Version>,
    /// Whether a rollback of the live version would go to this one.
    #[serde(default)]
    pub is_way_back: bool,
}

/// A registry row: the descriptor, and the decision behind its state.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseRow {
    #[serde(flatten)]
    pub descriptor: Descriptor,
    pub canary: Option<Canary>,
    pub decision: Option<Decision>,
    /// Whether this hash was ever moved with a waiver.
    pub waived: bool,
    pub archived: bool,
    pub updated_at: Timestamp,
}

impl BoardRow {
    /// Nobody needs to take the steps that a running shipment takes.
    pub fn heed_shipment(&mut self, asked: &ShipRequest) {
        if (&asked.registry_scope, &asked.prompt_key, &asked.prompt_version)
            == (&self.registry_scope, &self.prompt_key, &self.bundle_version)
        {
            let next = std::mem::take(&mut self.next_step);
            self.next_step = phrase!("being-shipped-next", next);
        }
    }

    /// The gate does not read inspections, but a row with failed ones must not say "ready".
    pub fn heed_failed_inspections(&mut self, packages: i64) {
        self.failed_inspections = packages;
        if !self.next_step.is_empty() && self.gate.first().is_some_and(|check| check.ready) {
            self.next_step = phrase!("see-its-failed-inspections-first");
        }
    }
}

impl PromptState {
    /// The rows of one scope or of all, newest version first.
    pub fn board(&self, scope: Option<&Scope>) -> Vec<BoardRow> {
        self.rows(scope).map(|(registered, release)| self.board_row(registered, release)).collect()
    }

    pub fn release_rows(&self, scope: Option<&Scope>) -> Vec<ReleaseRow> {
        let row = |(registered, release): (&Registered, &Release)| ReleaseRow {
            descriptor: self.descriptor(registered, release),
            canary: release.canary.clone(),
            decision: release.decision.clone(),
            waived: !self.waivers_of(registered.manifest().bundle_hash).is_empty(),
            archived: self.registry.archived,
            updated_at: release.updated_at,
        };
        self.rows(scope).map(row).collect()
    }

    pub fn detail(
        &self,
        scope: &Scope,
        version: &Version,
        rollbacks: Vec<Execution>,
    ) -> Result<ReleaseDetail, UnknownVersion> {
        let registered = self.version(version)?;
        let release = self.registry.release(scope, version).cloned().unwrap_or_else(|| {
            let global = self.registry.release(&Scope::global(), version);
            let since = global.map_or(Timestamp::from_micros(0), |release| release.updated_at);
            Release::available(scope.clone(), version.clone(), since)
        });
        let row = self.board_row(registered, &release);
        Ok(ReleaseDetail {
            manifest: registered.manifest().clone(),
            descriptor: self.descriptor(registered, &release),
            gate: GateReport {
                current_state: row.state,
                targets: row.gate.clone(),
                emergency_waivers: self.measurements.policy.allows_emergency_waivers(),
                evidence: row.evidence.clone(),
            },
            live_version: self.registry.serving(scope).active.map(|active| active.version.clone()),
            rollback_options: self.rollback_options(scope, version),
            render_only: Gate::new(self, scope, registered).render_only(),
            scopes_apart: self
                .registry
                .apart()
                .filter(|_| scope.is_global())
                .map(|it| (it.scope.clone(), it.version.clone()))
                .collect(),
            is_way_back: self.registry.previous_active(scope) == Some(version),
            bundle: row,
            rollbacks,
        })
    }

    fn rows<'a>(
        &'a self,
        scope: Option<&'a Scope>,
    ) -> impl Iterator<Item = (&'a Registered, &'a Release)> {
        let mut scopes: Vec<&Scope> = self.registry.scopes().into_iter().collect();
        scopes.retain(|&other| scope.is_none_or(|scope| scope == other));
        scopes.sort_by_key(|scope| !scope.is_global());
        scopes.into_iter().flat_map(move |scope| {
            let newest_first = self.bundles.iter().rev();
            newest_first.filter_map(move |(version, registered)| {
                Some((registered, self.registry.release(scope, version)?))
            })
        })
    }

    fn board_row(&self, registered: &Registered, release: &Release) -> BoardRow {
        let gate = Gate::new(self, &release.scope, registered);
        let check = |target: State| {
            let checks = gate.checks(target, Share::HALF);
            let blockers: Vec<Blocker> = checks.iter().filter_map(GateCheck::blocker).collect();
            let waived = checks.iter().any(|check| check.waived);
            let gate_state = GateState::of(gate.current, target, &blockers, waived);
            TargetCheck {
                target_state: target,
                ready: blockers.is_empty(),
                needs_approval: self.needs_second_admin(&release.scope, target),
                waivable: self.may_waive(&release.scope, &blockers),
                gate_state,
                blockers,
                checks,
            }
        };
        BoardRow {
            registry_scope: release.scope.clone(),
            prompt_key: self.key().clone(),
            bundle_version: release.version.clone(),
            bundle_hash: registered.manifest().bundle_hash,
            state: release.state,
            unknown_status: None,
            canary: release.canary.clone(),
            in_build: !matches!(registered, Registered::Record(_)),
            hash_matches_build: registered.bundle().is_some(),
            archived: self.registry.archived,
            change_summary: registered.manifest().change_summary.clone(),
            decision: release.decision.clone(),
            waivers: self.waivers_of(registered.manifest().bundle_hash),
            stopped_by_guard: self
                .stop_of(registered.manifest().bundle_hash)
                .map(|stop| stop.execution_key.clone()),
            pairs: self.pairs(&release.scope, &release.version),
            awaiting_approval: self.moves_awaited(&release.scope, &release.version),
            gate: gate.targets().into_iter().map(check).collect(),
            pass_rate: self.measurements.pass_rate(registered.manifest().bundle_hash),
            next_step: match self.next_step(&release.scope, &release.version, self.first_share()) {
                Ok(step) if !matches!(release.state, State::Deprecated | State::Retired) => {
                    step.describe()
                }
                _ => Phrase::default(),
            },
            stoppable: self.stoppable(&release.scope) == Some(&release.version),
            failed_inspections: 0,
            evidence: gate.evidence,
            gate_read: true,
            updated_at: release.updated_at,
        }
    }

    fn descriptor(&self, registered: &Registered, release: &Release) -> Descriptor {
        let evidence = self.measurements.evidence(registered.manifest().bundle_hash);
        let (_, way_back) = self.rollback_route(&release.scope, Some(&release.version), None);
        let way_back = way_back.filter(|_| release.state.serves());
        let evaluation = evidence.map(|it| it.evaluation_reference);
        Descriptor::new(registered, release, evaluation, way_back.cloned())
    }

    fn rollback_options(&self, scope: &Scope, from: &Version) -> Vec<RollbackOption> {
        let (_, usual) = self.rollback_route(scope, Some(from), None);
        let others = self.bundles.keys().rev().filter(|&to| to != from);
        let served = others.filter(|to| self.registry.has_served(scope, to));
        let mut options: Vec<RollbackOption> = served
            .map(|to| RollbackOption {
                to_version: to.clone(),
                usual: Some(to) == usual,
                was_stopped: self.registry.stops(scope, to) > 0,
                refusals: self.examine(scope, Some(from), Some(to)).1,
            })
            .filter(|option| !option.refusals.contains(&Refusal::SourceNotExecuting))
            .collect();
        options.sort_by_key(|option| !option.usual);
        options
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionQuery {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
}
