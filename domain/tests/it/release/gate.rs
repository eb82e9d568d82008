use domain::Digest;
use domain::evaluation::{GradeCounts, LiveComparison, RunStatus, Summary};
use domain::release::BlockerCode::*;
use domain::release::GateState::*;
use engine::bundle::{Manifest, Registered};
use engine::freeze::{FreezeNote, Library};
use engine::registry::State::*;
use serde_json::json;

use crate::support::*;

/// v1 is ACTIVE, and v2 is in SHADOW with this front matter.
fn with_shadow(front_matter: &str) -> World {
    let mut world = World::after(&["v1"]);
    world.push_with("v2", front_matter);
    world.walk(GLOBAL, "v2", &[Shadow]);
    world
}

fn injected() -> Summary {
    Summary { injection: GradeCounts { passed: 3, failed: 1, errors: 0 }, ..score(20) }
}

/// A canary v2 that has since lost all that the gate asks for.
fn with_ruined_canary() -> World {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    world.register(Registered::Record(Box::new(Manifest {
        change_summary: String::new(),
        rollback_targets: Vec::new(),
        ..world.registered("v2").manifest().clone()
    })));
    world
}

#[test]
fn a_canary_lists_every_blocker_in_order() {
    let mut world = with_ruined_canary();
    world.prompt.measurements.suite_hash = Some(Digest::of("a later suite"));
    let expected = [
        EvaluationNotForBundleHash,
        ChangeLedgerMissing,
        EmpiricalEvalMissing,
        ModelCompatibilityMissing,
        BudgetProfileMissing,
        RollbackTargetMissing,
        BundleNotRunnable,
    ];
    assert_eq!(codes(&world.ask(GLOBAL, "v2", Canary)), expected);
}

#[test]
fn a_promotion_lists_every_blocker_in_order() {
    let mut world = with_ruined_canary();
    world.evaluate("v2", injected());
    world.prompt.measurements.policy.max_p95_latency_ms = Some(99);
    let expected = [
        ChangeLedgerMissing,
        PromptInjectionGateFailed,
        NonFunctionalGateFailed,
        EmpiricalEvalMissing,
        TevvGateNotReady,
        ModelCompatibilityMissing,
        BudgetProfileMissing,
        TokenCountingPolicyMissing,
        CachePolicyMissing,
        CompactionPolicyMissing,
        RollbackTargetMissing,
        BundleNotRunnable,
    ];
    let receipt = world.ask(GLOBAL, "v2", Active);
    assert_eq!(codes(&receipt), expected);
    assert_eq!((receipt.gate_state, receipt.superseded), (BlockedByEmpiricalEvalGap, None));
}

#[test]
fn each_gap_in_the_front_matter_has_its_blocker_its_gate_state_and_its_remedy() {
    for (old, new, code, gate_state, remedy) in [
        (
            "model: local/smol",
            "",
            ModelCompatibilityMissing,
            BlockedByModelCompatibilityGap,
            "model:",
        ),
        ("local/", "cloud/", ModelCompatibilityMissing, BlockedByModelCompatibilityGap, "`cloud`"),
        (
            "max-input-tokens: 4000,",
            "",
            BudgetProfileMissing,
            BlockedByBudgetGovernanceGap,
            "max-input",
        ),
        (
            "token-counting: estimate,",
            "",
            TokenCountingPolicyMissing,
            BlockedByTokenCountingGap,
            "token-",
        ),
        ("cache: static-prefix,", "", CachePolicyMissing, BlockedByCachePolicyGap, "cache:"),
        (
            ", compaction: refuse",
            "",
            CompactionPolicyMissing,
            BlockedByCompactionPolicyGap,
            "compaction:",
        ),
        (
            "model:",
            "rollback-targets: [v0]\nmodel:",
            RollbackTargetMissing,
            BlockedByRollbackGap,
            "v1",
        ),
    ] {
        let mut world = with_shadow(&COMPLETE.replace(old, new));
        world.evaluate("v2", score(20));
        let receipt = world.ask_with(GLOBAL, "v2", Canary, json!({ "canaryPercent": 100 }));
        assert_eq!((codes(&receipt), receipt.gate_state), (vec![code], gate_state));
        assert_says(&receipt.blockers[0].remedy, remedy);
    }
}

#[test]
fn a_shadow_needs_a_change_message_and_nothing_else() {
    let mut world = with_shadow("");
    world.walk(GLOBAL, "v2", &[Available]);
    let silent = FreezeNote { message: " ".into(), ..note("v3") };
    world.register(Registered::Runnable(
        draft("Hi").freeze(&Library::default(), &silent).unwrap().into(),
    ));
    let receipt = world.ask(GLOBAL, "v3", Shadow);
    assert_eq!(
        (codes(&receipt), receipt.gate_state),
        (vec![ChangeLedgerMissing], BlockedByChangeGap)
    );
}

#[test]
fn a_canary_needs_a_finished_passing_evaluation_of_its_own_hash() {
    let mut world = with_shadow(COMPLETE);
    let blockers = |world: &mut World| codes(&world.ask(GLOBAL, "v2", Canary));
    let first = world.ask(GLOBAL, "v2", Canary);
    assert_eq!(codes(&first), [EmpiricalEvalMissing]);
    assert_says(&first.blockers[0], "`promptgate eval triage v2`");

    world.evaluate("v2", score(20)).status = RunStatus::Incomplete;
    assert_eq!(blockers(&mut world), [EmpiricalEvalMissing]);
    world.evaluate("v1", score(17));
    assert_eq!(blockers(&mut world), [EvaluationNotForBundleHash, EmpiricalEvalMissing]);
    world.evaluate("v2", score(15));
    assert_eq!(blockers(&mut world), [EmpiricalEvalMissing]);
    let worse = LiveComparison { pairs: 20, losses: 2, net_loss: 2, ..LiveComparison::default() };
    world.evaluate("v2", Summary { live: Some(worse), ..score(18) });
    assert_eq!(blockers(&mut world), [EmpiricalEvalMissing]);
    let better = LiveComparison { pairs: 20, wins: 3, net_loss: -3, ..LiveComparison::default() };
    world.evaluate("v2", Summary { live: Some(better), ..score(20) });
    assert_eq!(blockers(&mut world), []);
}

#[test]
fn an_evaluation_holds_for_every_version_of_the_same_content() {
    let mut world = with_shadow(COMPLETE);
    world.push_text("copy", &format!("---\n{COMPLETE}\n---\nThis is v2."));
    world.evaluate("copy", score(20));
    assert!(world.ask(GLOBAL, "v2", Canary).applied);
}

#[test]
fn a_canary_over_half_needs_all_that_active_needs_narrowed_or_not() {
    let mut world = with_shadow(COMPLETE);
    world.evaluate("v2", injected());
    assert!(world.ask_with(GLOBAL, "v2", Canary, json!({ "canaryPercent": 50 })).applied);
    for fields in [json!({ "canaryPercent": 50.01 }), json!({ "canaryTenants": ["acme"] })] {
        assert_eq!(
            codes(&world.ask_with(GLOBAL, "v2", Canary, fields)),
            [PromptInjectionGateFailed, EmpiricalEvalMissing, TevvGateNotReady]
        );
    }
    assert_eq!(world.prompt.board(None)[0].canary.as_ref().unwrap().to_string(), "50%");
}

#[test]
fn the_way_back_must_be_runnable() {
    let mut world = with_shadow(COMPLETE);
    world.evaluate("v2", score(20));
    world.lose_content("v1");
    assert_eq!(codes(&world.ask(GLOBAL, "v2", Canary)), [RollbackTargetMissing]);
}

#[test]
fn a_scope_has_room_for_one_shadow_and_one_canary() {
    let mut world = with_shadow(COMPLETE);
    world.push("v3");
    world.evaluate("v2", score(20));
    world.evaluate("v3", score(20));
    assert_eq!(codes(&world.ask(GLOBAL, "v3", Shadow)), [StageOccupied]);
    world.walk(GLOBAL, "v2", &[Canary]);
    world.walk(GLOBAL, "v3", &[Shadow]);
    assert_eq!(codes(&world.ask(GLOBAL, "v3", Canary)), [StageOccupied]);
    world.walk("staging", "v3", &[Shadow, Canary]);
}

#[test]
fn the_board_shows_what_the_gate_would_answer() {
    let mut world = with_shadow(COMPLETE);
    let rows = world.prompt.board(None);
    let states: Vec<_> = rows.iter().map(|row| (row.bundle_version.as_str(), row.state)).collect();
    assert_eq!(states, [("v2", Shadow), ("v1", Active)]);
    let ready: Vec<_> =
        rows[0].gate.iter().map(|check| (check.target_state, check.ready)).collect();
    assert_eq!(ready, [(Canary, false), (Available, true), (Retired, true)]);
    assert_eq!(rows[0].gate[0].blockers, world.ask(GLOBAL, "v2", Canary).blockers);
}

#[test]
fn an_old_evaluation_is_held_to_the_version_that_is_live_now() {
    let mut world = World::after(&["v1"]);
    world.push("v3");
    world.evaluate("v3", score(17));
    world.push("v2");
    world.promote(GLOBAL, "v2");
    world.walk(GLOBAL, "v3", &[Shadow]);
    let receipt = world.ask(GLOBAL, "v3", Canary);
    assert_eq!(codes(&receipt), [EmpiricalEvalMissing]);
    assert_says(&receipt.blockers[0], "15.0 points below the version that is live now");
}

#[test]
fn a_first_version_must_fit_its_budget_and_says_when_it_has_no_model() {
    let long = "Sort the ticket with care. ".repeat(50);
    for body in [format!("{long}{{{{ ticket }}}}"), format!("{long}{{{{ order.total + 1 }}}}")] {
        let mut world = World::new();
        world.push_text(
            "v1",
            &format!("---\nmodel: local/smol\nbudget: {{ max-input-tokens: 20, compaction: refuse }}\n---\n{body}"),
        );
        assert_eq!(codes(&world.ask(GLOBAL, "v1", Active)), [OverBudget]);
    }
    let mut world = World::new();
    world.push_text("v1", "Sort the ticket.");
    let receipt = world.ask(GLOBAL, "v1", Active);
    assert!(receipt.applied);
    assert_says(receipt.render_only.unwrap(), "Only the render route");
}
