//! One prompt key with its registry and history, driven as a server drives it.

use std::sync::Arc;
use std::time::Duration;

use domain::evaluation::{
    Evaluation, GradeCounts, Measurements, Policy, RunStatus, Summary, TestedVersion,
};
use domain::release::{
    self, AccountLinks, Act, BlockerCode, Entry, Execution, ExecutionStatus, PromptState, Proposal,
    ProposalResult, Receipt, ReviewVerdict, StateChange, rule_on_policy,
};
use domain::{Digest, Scope, Timestamp, Version};
use engine::bundle::Registered;
use engine::freeze::Library;
use engine::registry::{Registry, Release, State};
use serde_json::{Value, json};

use super::{GLOBAL, KEY, draft, merged, noon, note, parse, typed};

/// Front matter that leaves the gate nothing to ask for.
pub const COMPLETE: &str = "model: local/smol\nbudget: { max-input-tokens: 4000, \
    token-counting: estimate, cache: static-prefix, compaction: refuse }";

/// A finished run with `passed` of 20 quality cases right.
pub fn score(passed: usize) -> Summary {
    Summary {
        quality: GradeCounts { passed, failed: 20 - passed, errors: 0 },
        covered_families: ["QUALITY".into(), "PROMPT_INJECTION".into()].into(),
        p95_latency_ms: 100,
        ..Summary::default()
    }
}

pub fn suite_hash() -> Digest {
    Digest::of("the suite")
}

pub fn finished_run(bundle_hash: Digest, summary: Summary) -> Evaluation {
    Evaluation {
        evaluation_id: "run".into(),
        prompt_key: parse(KEY),
        candidate: TestedVersion { prompt_version: parse("v1"), bundle_hash },
        live: None,
        suite_hash: Some(suite_hash()),
        method: Default::default(),
        probes_done: 0,
        model: "local/smol".into(),
        actor: "ada".into(),
        status: RunStatus::Finished,
        case_count: 20,
        cases_done: 20,
        started_at: noon(),
        finished_at: Some(noon()),
        summary: Some(summary),
        fault: None,
    }
}

pub fn codes(receipt: &Receipt) -> Vec<BlockerCode> {
    receipt.blockers.iter().map(|blocker| blocker.code).collect()
}

pub struct World {
    pub prompt: PromptState,
    pub history: Vec<Entry>,
    /// Each act takes a second.
    pub now: Timestamp,
}

impl World {
    pub fn new() -> Self {
        let prompt = PromptState {
            traffic: Default::default(),
            open_scopes: Vec::new(),
            registry: Registry::new(parse(KEY)),
            bundles: Default::default(),
            measurements: Measurements { suite_hash: Some(suite_hash()), ..Default::default() },
            providers: ["local".to_owned()].into(),
            proposals: Vec::new(),
        };
        Self { prompt, history: Vec::new(), now: noon() }
    }

    /// A world in which these versions became ACTIVE, one after another.
    pub fn after(versions: &[&str]) -> Self {
        let mut world = Self::new();
        for version in versions {
            world.push(version);
            world.promote(GLOBAL, version);
        }
        world
    }

    pub fn push(&mut self, version: &str) {
        self.push_with(version, COMPLETE);
    }

    pub fn push_with(&mut self, version: &str, front_matter: &str) {
        self.push_text(version, &format!("---\n{front_matter}\n---\nThis is {version}."));
    }

    pub fn push_text(&mut self, version: &str, text: &str) {
        let bundle = draft(text).freeze(&Library::default(), &note(version)).unwrap();
        self.register(Registered::Runnable(Arc::new(bundle)));
    }

    pub fn register(&mut self, registered: Registered) {
        let version = registered.manifest().bundle_version.clone();
        if self.prompt.bundles.insert(version.clone(), registered).is_none() {
            let row = Release::available(Scope::global(), version, self.now);
            self.prompt.registry.releases.push(row);
        }
    }

    /// Leaves only the version's manifest.
    pub fn lose_content(&mut self, version: &str) {
        let manifest = self.registered(version).manifest().clone();
        self.register(Registered::Record(Box::new(manifest)));
    }

    pub fn registered(&self, version: &str) -> &Registered {
        self.prompt.version(&parse(version)).unwrap()
    }

    pub fn evaluate(&mut self, version: &str, summary: Summary) -> &mut Evaluation {
        let mut run = finished_run(self.registered(version).manifest().bundle_hash, summary);
        run.evaluation_id = format!("run-of-{version}");
        run.started_at = self.now;
        self.prompt.measurements.evaluations.insert_mut(0, run)
    }

    pub fn act(&mut self) -> Act {
        self.now = self.now + Duration::from_secs(1);
        let second = (self.now.micros() - noon().micros()) / 1_000_000;
        Act { actor: "ada".into(), at: self.now, id: format!("act-{second}") }
    }

    fn commit<T>(&mut self, outcome: StateChange<T>) -> T {
        self.prompt.registry = outcome.registry;
        self.history.extend(outcome.entries);
        self.save(outcome.proposals);
        outcome.answer
    }

    fn save(&mut self, changed: Vec<Proposal>) {
        let proposals = &mut self.prompt.proposals;
        for new in changed {
            match proposals.iter_mut().find(|old| old.execution_key == new.execution_key) {
                Some(old) => *old = new,
                None => proposals.push(new),
            }
        }
    }

    pub fn proposal(&self, key: &str) -> &Proposal {
        self.prompt.proposals.iter().find(|it| it.execution_key == key).unwrap()
    }

    pub fn decide(&mut self, key: &str, verdict: ReviewVerdict, by: &str) -> ProposalResult {
        let act = Act { actor: by.into(), ..self.act() };
        let verdict = (verdict, &parse("Checked"));
        let outcome =
            self.prompt.decide(self.proposal(key), verdict, &AccountLinks::default(), &act);
        let result = self.commit(outcome.unwrap());
        if let (ExecutionStatus::Approved, release::ProposalKind::PolicyChange { policy, .. }) =
            (result.status, &result.proposal.subject)
        {
            self.prompt.measurements.policy = Policy::clone(policy);
        }
        result
    }

    /// Pushes a policy as an admin. False means that it waits for a second one.
    pub fn push_policy(&mut self, wanted: Policy) -> bool {
        let act = self.act();
        let PromptState { measurements, proposals, .. } = &mut self.prompt;
        let ruling = rule_on_policy(&parse(KEY), [&measurements.policy, &wanted], proposals, &act);
        if !ruling.held {
            measurements.policy = wanted;
        }
        self.save(ruling.proposals);
        self.history.extend(ruling.entries);
        !ruling.held
    }

    /// Asks for a move, with any further fields of the request.
    pub fn ask_with(&mut self, scope: &str, version: &str, to: State, fields: Value) -> Receipt {
        let request = json!({
            "registryScope": scope, "promptKey": KEY, "promptVersion": version,
            "targetReleaseStatus": to,
        });
        let act = self.act();
        let outcome = self.prompt.transition(&typed(merged(request, fields)), &act).unwrap();
        self.commit(outcome)
    }

    /// Asks for a move. A canary is asked for at 10%.
    pub fn ask(&mut self, scope: &str, version: &str, to: State) -> Receipt {
        let percent = (to == State::Canary).then_some(10);
        self.ask_with(scope, version, to, json!({ "canaryPercent": percent }))
    }

    /// Makes moves that the gate must let through.
    #[track_caller]
    pub fn walk(&mut self, scope: &str, version: &str, states: &[State]) {
        for &state in states {
            assert_eq!(self.ask(scope, version, state).blockers, [], "{version} to {state}");
        }
    }

    /// Evaluates an AVAILABLE version and makes it a canary with these settings.
    #[track_caller]
    pub fn start_canary(&mut self, scope: &str, version: &str, settings: Value) {
        self.evaluate(version, score(20));
        self.walk(scope, version, &[State::Shadow]);
        assert_eq!(self.ask_with(scope, version, State::Canary, settings).blockers, []);
    }

    /// Takes an AVAILABLE version to ACTIVE by the shortest legal way.
    #[track_caller]
    pub fn promote(&mut self, scope: &str, version: &str) {
        if self.serving(scope).0.is_some() {
            self.start_canary(scope, version, json!({ "canaryPercent": 10 }));
        }
        self.walk(scope, version, &[State::Active]);
    }

    pub fn roll_back(&mut self, fields: Value) -> Execution {
        let act = self.act();
        let request = typed(merged(json!({ "promptKey": KEY }), fields));
        let outcome = self.prompt.rollback(&request, &act);
        self.commit(outcome)
    }

    pub fn set_archived(&mut self, archived: bool) {
        let act = self.act();
        let outcome = self.prompt.set_archived(archived, &parse("Seasonal"), &act);
        self.commit(outcome);
    }

    pub fn state(&self, scope: &str, version: &str) -> State {
        self.prompt.registry.state(&parse(scope), &parse::<Version>(version))
    }

    /// The ACTIVE and the CANARY version that answer a scope.
    pub fn serving(&self, scope: &str) -> (Option<&str>, Option<&str>) {
        let serving = self.prompt.registry.serving(&parse(scope));
        [serving.active, serving.canary].map(|release| release.map(|r| r.version.as_str())).into()
    }
}
