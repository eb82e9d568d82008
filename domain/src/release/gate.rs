//! What a version needs before it may move.

use engine::bundle::{Manifest, Registered};
use engine::prepare::{PrepareError, PromptInput, prepare};
use engine::prompt::Budget;
use engine::registry::{Share, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::BlockerCode::*;
use super::authorization::is_production;
use super::{Blocker, BlockerCode, PromptState};
use crate::evaluation::{CheckState, Evidence};
use crate::language::{Phrase, phrase};
use crate::{Limits, Scope, Version};

const FOR_CANARY: &[BlockerCode] = &[
    EvaluationNotForBundleHash,
    ChangeLedgerMissing,
    EmpiricalEvalMissing,
    ModelCompatibilityMissing,
    BudgetProfileMissing,
    OverBudget,
    RollbackTargetMissing,
    TrafficRegression,
    StoppedByGuard,
    BundleNotRunnable,
];

const FOR_ACTIVE: &[BlockerCode] = &[
    EvaluationNotForBundleHash,
    ChangeLedgerMissing,
    PromptInjectionGateFailed,
    NonFunctionalGateFailed,
    EmpiricalEvalMissing,
    TevvGateNotReady,
    ModelCompatibilityMissing,
    BudgetProfileMissing,
    OverBudget,
    TokenCountingPolicyMissing,
    CachePolicyMissing,
    CompactionPolicyMissing,
    RollbackTargetMissing,
    TrafficRegression,
    TrafficEvidenceMissing,
    StoppedByGuard,
    BundleNotRunnable,
];

/// For a further scope in which nothing serves, and a hash other than the key's first.
const FOR_EVALUATED_START: &[BlockerCode] = &[
    EvaluationNotForBundleHash,
    PromptInjectionGateFailed,
    NonFunctionalGateFailed,
    EmpiricalEvalMissing,
    TevvGateNotReady,
    OverBudget,
    StoppedByGuard,
    BundleNotRunnable,
];

/// One line of the gate's checklist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct GateCheck {
    pub code: BlockerCode,
    /// What is wrong and how to clear it. `None` when the check holds.
    pub remedy: Option<Phrase>,
    /// It fails, and the running canary's waiver covers that.
    pub waived: bool,
}

impl GateCheck {
    pub fn blocker(&self) -> Option<Blocker> {
        self.remedy
            .clone()
            .filter(|_| !self.waived)
            .map(|remedy| Blocker { code: self.code, remedy })
    }
}

/// The gate as it stands for one version in one scope.
pub(super) struct Gate<'a> {
    prompt: &'a PromptState,
    scope: &'a Scope,
    registered: &'a Registered,
    manifest: &'a Manifest,
    pub current: State,
    pub evidence: Option<Evidence>,
}

impl<'a> Gate<'a> {
    pub fn new(prompt: &'a PromptState, scope: &'a Scope, registered: &'a Registered) -> Self {
        let manifest = registered.manifest();
        let current = prompt.registry.state(scope, &manifest.bundle_version);
        let (measurements, hash) = (&prompt.measurements, manifest.bundle_hash);
        let live = prompt.registry.serving(scope).active.and_then(|live| {
            Some((prompt.bundles.get(&live.version)?.manifest().bundle_hash, live.updated_at))
        });
        let is_overtaken =
            live.is_some_and(|(live, since)| measurements.is_overtaken(hash, live, since));
        let evidence = measurements
            .evidence_against(hash, live.map(|(live, _)| live))
            .filter(|_| !is_overtaken);
        Self { prompt, scope, registered, manifest, current, evidence }
    }

    pub fn is_open(&self) -> bool {
        self.prompt.open_scopes.contains(self.scope)
    }

    /// The states that the version may ask for, the usual one first.
    pub fn targets(&self) -> Vec<State> {
        if self.is_open() && !matches!(self.current, State::Active | State::Retired) {
            let mut all = vec![State::Active, State::Canary];
            all.extend(self.current.successors().iter().filter(|it| !it.serves()));
            return all;
        }
        let starts_scope = self.current == State::Available && self.live().is_none();
        let first = starts_scope.then_some(State::Active);
        first.into_iter().chain(self.current.successors().iter().copied()).collect()
    }

    /// Every check that a move needs, in order. `share` matters only for a canary.
    pub fn checks(&self, target: State, share: Share) -> Vec<GateCheck> {
        let mut needed = self.needed(target, share);
        // With no monitors nothing is measured, and that must not be listed as holding.
        if self.prompt.measurements.policy.monitors.is_empty() {
            needed.retain(|code| ![TrafficRegression, TrafficEvidenceMissing].contains(code));
        }
        let production = needed.contains(&TevvGateNotReady);
        let waivers = self.prompt.waived_for_canary(self.scope, &self.manifest.bundle_version);
        let check = |code| {
            let remedy = self.fault(code, target, production);
            let covers = |it: &&Blocker| it.code == code && Some(&it.remedy) == remedy.as_ref();
            let waived = !is_production(target, share) && waivers.iter().any(covers);
            GateCheck { code, remedy, waived }
        };
        needed.into_iter().map(check).collect()
    }

    fn needed(&self, target: State, share: Share) -> Vec<BlockerCode> {
        let registry = &self.prompt.registry;
        if registry.archived {
            return vec![KeyArchived];
        }
        if !self.targets().contains(&target) {
            return vec![IllegalStateTransition];
        }
        match (self.current, target) {
            (_, State::Active) if self.is_open() => vec![BundleNotRunnable],
            (_, State::Canary) if self.is_open() => {
                vec![RollbackTargetMissing, BundleNotRunnable, StageOccupied]
            }
            (State::Available, State::Active) => match registry.baseline {
                Some(first) if first != self.manifest.bundle_hash => FOR_EVALUATED_START.to_vec(),
                _ => vec![OverBudget, BundleNotRunnable],
            },
            (_, State::Retired) if self.is_live() => vec![NoOtherActiveRelease],
            (State::Active, _) | (_, State::Deprecated) => vec![NoOtherActiveRelease],
            (_, State::Shadow) => vec![ChangeLedgerMissing, StageOccupied],
            (_, State::Canary) if share > Share::HALF => [FOR_ACTIVE, &[StageOccupied]].concat(),
            (_, State::Canary) => [FOR_CANARY, &[StageOccupied]].concat(),
            (_, State::Active) => FOR_ACTIVE.to_vec(),
            (_, State::Available | State::Retired) => Vec::new(),
        }
    }

    fn live(&self) -> Option<&'a Version> {
        self.prompt.registry.serving(self.scope).active.map(|release| &release.version)
    }

    /// True of an inherited version too, which would go on serving whatever its row said.
    fn is_live(&self) -> bool {
        self.live() == Some(&self.manifest.bundle_version)
    }

    fn fault(&self, code: BlockerCode, target: State, production: bool) -> Option<Phrase> {
        let Manifest { prompt_key: key, bundle_version: version, .. } = self.manifest;
        let evidence = self.evidence.as_ref();
        let evaluate = format!("`promptgate eval {key} {version}`");
        match code {
            IllegalStateTransition => Some(self.illegal(target)),
            KeyArchived => Some(phrase!("is-archived-bring-it-back", key)),
            BundleNotRunnable => self.registered.runnable().err().map(Into::into),
            ChangeLedgerMissing => self
                .manifest
                .change_summary
                .trim()
                .is_empty()
                .then(|| phrase!("was-frozen-without-a-message", version)),
            EvaluationNotForBundleHash => {
                (evidence.is_none() && self.prompt.measurements.any_finished()).then(|| {
                    phrase!(
                        "bundle-hash-run-evaluate",
                        bundle_hash =
                            self.prompt.measurements.why_none_counts(self.manifest.bundle_hash),
                        evaluate
                    )
                })
            }
            EmpiricalEvalMissing => self.empirical_fault(&evaluate, production),
            PromptInjectionGateFailed => {
                evidence.filter(|e| e.prompt_injection_state == CheckState::Failed).map(|e| {
                    phrase!(
                        "in-the-evaluation-harden-the",
                        faults = Phrase::list(e.injection_faults.clone(), "; ")
                    )
                })
            }
            NonFunctionalGateFailed => evidence
                .filter(|e| [e.latency_gate_state, e.cost_gate_state].contains(&CheckState::Failed))
                .map(|e| {
                    phrase!(
                        "in-the-evaluation-shorten-the",
                        faults = Phrase::list(e.limit_faults.clone(), "; ")
                    )
                }),
            TevvGateNotReady => match evidence {
                Some(evidence) if evidence.passed() => None,
                Some(e) => Some(phrase!(
                    "the-state-is-mend-that",
                    tevv_gate_state = e.tevv_gate_state,
                    verdict = e.verdict(),
                    evaluate
                )),
                None => Some(phrase!("nothing-is-measured-yet-run", evaluate)),
            },
            ModelCompatibilityMissing => self.model_fault(),
            BudgetProfileMissing => {
                self.budget_fault("max-input-tokens: 4000", |b| b.max_input_tokens.is_some())
            }
            OverBudget => self.overflow(),
            TokenCountingPolicyMissing => {
                self.budget_fault("token-counting: estimate", |b| b.token_counting.is_some())
            }
            CachePolicyMissing => self.budget_fault("cache: static-prefix", |b| b.cache.is_some()),
            CompactionPolicyMissing => {
                self.budget_fault("compaction: refuse", |b| b.compaction.is_some())
            }
            RollbackTargetMissing => self.rollback_fault(),
            TrafficRegression => self.prompt.regression(self.scope, version),
            TrafficEvidenceMissing => self.prompt.lack_of_pairs(self.scope, version),
            StoppedByGuard => self.prompt.standing_stop(self.manifest.bundle_hash).or_else(|| {
                let release = self.prompt.registry.release(self.scope, version)?;
                (production && release.canary.as_ref()?.paused)
                    .then(|| phrase!("the-guard-has-paused-resume", version))
            }),
            NoOtherActiveRelease => (self.is_live() || self.live().is_none())
                .then(|| phrase!("that-would-leave-with-nothing", scope = self.scope)),
            // Not checks of the version: `PromptState::authorize` raises these.
            SecondApproverRequired | EmergencyWaiverForbidden => None,
            StageOccupied => {
                let holder = self.prompt.registry.holder(self.scope, target)?;
                let way_out =
                    if target == State::Shadow { State::Available } else { State::Deprecated };
                (holder.version != *version).then(|| {
                    phrase!("is-already-here-promote-it", version = holder.version, target, way_out)
                })
            }
        }
    }

    fn illegal(&self, target: State) -> Phrase {
        let (version, current) = (&self.manifest.bundle_version, self.current);
        let advice = match current {
            State::Active => {
                phrase!("it-leaves-that-state-when")
            }
            State::Retired => phrase!("freeze-its-content-as-a"),
            State::Shadow if self.live().is_none() => {
                phrase!("to-make-it-the-first")
            }
            State::Deprecated => phrase!("roll-back-to-it-or"),
            _ => phrase!("the-way-is-available-shadow"),
        };
        phrase!("is-and-cannot-move-to", version, current, target, advice)
    }

    /// A small canary needs the quality rules met; production needs the whole evaluation passed.
    fn empirical_fault(&self, evaluate: &str, production: bool) -> Option<Phrase> {
        let key = &self.manifest.prompt_key;
        match &self.evidence {
            None if self.prompt.measurements.suite_hash.is_none() => {
                Some(phrase!("has-no-suite-write-prompts", key, evaluate))
            }
            None => Some(phrase!("this-bundle-has-no-finished", evaluate)),
            Some(evidence) if evidence.shortfalls.is_empty() => (production && !evidence.passed())
                .then(|| {
                    let faults = Phrase::list(evidence.faults(), "; ");
                    phrase!("the-evaluation-has-not-passed", faults, evaluate)
                }),
            Some(evidence) => Some(phrase!(
                "the-evaluation-falls-short-improve",
                faults = Phrase::list(evidence.shortfalls.clone(), "; ")
            )),
        }
    }

    fn model_fault(&self) -> Option<Phrase> {
        match self.registered.bundle().and_then(|bundle| bundle.provider()) {
            None => Some(phrase!("the-bundle-names-no-model")),
            Some(provider) if self.prompt.providers.contains(provider) => None,
            Some(provider) => Some(phrase!("the-provider-is-not-configured", provider)),
        }
    }

    /// A first version may go live with no model to call, for applications that call their own.
    pub fn render_only(&self) -> Option<Phrase> {
        let fault = self.registered.bundle().and(self.model_fault())?;
        Some(phrase!("only-the-render-route-can", fault))
    }

    /// Whether the smallest request, with every variable empty, would be refused.
    fn overflow(&self) -> Option<Phrase> {
        let bundle = self.registered.bundle()?;
        let required = bundle.variables().into_iter().filter(|variable| variable.required);
        let variables = required.map(|variable| (variable.name, "".into())).collect();
        let input = PromptInput { variables, ..PromptInput::default() };
        let (tokens, limit) = match prepare(bundle, &input, &Limits::default()).err()? {
            PrepareError::OverBudget { tokens, limit } => (tokens, limit),
            // Empty text is no input for this template, so only its text without tags is known.
            _ => bundle.fixed_text_over_budget()?,
        };
        Some(phrase!("with-no-input-at-all", tokens, limit))
    }

    fn budget_fault(&self, example: &str, is_set: fn(Budget) -> bool) -> Option<Phrase> {
        let budget = self.registered.bundle().and_then(|bundle| bundle.model().budget);
        (!budget.is_some_and(is_set)).then(|| phrase!("add-or-another-value-under", example))
    }

    fn rollback_fault(&self) -> Option<Phrase> {
        let Some(live) = self.live() else {
            return Some(phrase!("nothing-is-active-in-to", scope = self.scope));
        };
        if !self.manifest.may_roll_back_to(live) {
            return Some(phrase!("the-live-version-is-not", live));
        }
        match self.prompt.version(live) {
            Ok(registered) => registered.runnable().err().map(Into::into),
            Err(unknown) => Some(unknown.to_string().into()),
        }
    }
}
