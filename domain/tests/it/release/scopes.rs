use domain::release::BlockerCode::*;
use domain::release::{GateState, Refusal};
use engine::registry::State::*;
use serde_json::json;

use crate::support::*;

#[test]
fn only_the_very_first_version_starts_without_evidence() {
    let mut world = World::new();
    world.push_with("v1", "");
    world.push("v2");
    let receipt = world.ask(GLOBAL, "v1", Active);
    assert_eq!((receipt.applied, receipt.gate_state), (true, GateState::Baseline));
    world.evaluate("v2", score(20));
    for scope in [GLOBAL, "staging"] {
        assert_eq!(codes(&world.ask(scope, "v2", Active)), [IllegalStateTransition]);
    }
}

#[test]
fn a_record_cannot_be_the_first_version() {
    let mut world = World::new();
    world.push("v1");
    world.lose_content("v1");
    assert_eq!(codes(&world.ask(GLOBAL, "v1", Active)), [BundleNotRunnable]);
    assert_eq!(world.prompt.registry.baseline, None);
}

#[test]
fn a_further_empty_scope_starts_with_the_first_hash_or_with_an_evaluated_one() {
    let mut world = World::new();
    world.push("v1");
    world.push("v2");
    world.walk("staging", "v1", &[Active]);
    assert_eq!(world.serving(GLOBAL), (None, None));

    assert_eq!(codes(&world.ask(GLOBAL, "v2", Active)), [EmpiricalEvalMissing, TevvGateNotReady]);
    world.walk("eu", "v1", &[Active]);
    world.evaluate("v2", score(20));
    world.walk(GLOBAL, "v2", &[Active]);
    assert_eq!(world.serving("staging"), (Some("v1"), None));
}

#[test]
fn a_canary_needs_an_active_version_beside_it() {
    let mut world = World::new();
    world.push("v1");
    world.evaluate("v1", score(20));
    world.walk(GLOBAL, "v1", &[Shadow]);
    assert_eq!(codes(&world.ask(GLOBAL, "v1", Canary)), [RollbackTargetMissing]);
}

#[test]
fn a_scope_follows_the_global_one_until_it_has_its_own_active_version() {
    let mut world = World::after(&["v1"]);
    ["v2", "v3"].into_iter().for_each(|version| world.push(version));
    world.start_canary("staging", "v2", json!({}));
    assert_eq!(world.serving("staging"), (Some("v1"), Some("v2")));
    world.walk("staging", "v2", &[Active]);
    assert_eq!(world.serving(GLOBAL), (Some("v1"), None));

    world.start_canary(GLOBAL, "v3", json!({}));
    assert_eq!(world.serving("acme"), (Some("v1"), Some("v3")));
    assert_eq!(world.serving("staging"), (Some("v2"), None));
    world.walk(GLOBAL, "v3", &[Active]);
    assert_eq!(world.serving("acme"), (Some("v3"), None));
    assert_eq!(world.serving("staging"), (Some("v2"), None));
}

#[test]
fn a_blocked_move_makes_no_row_in_a_new_scope() {
    let mut world = World::after(&["v1"]);
    assert!(!world.ask("typo", "v1", Canary).applied);
    assert_eq!(Vec::from_iter(world.prompt.registry.scopes()), [&parse(GLOBAL)]);
}

#[test]
fn what_a_scope_inherited_counts_as_having_served_it() {
    let mut world = World::after(&["v1", "v2"]);
    assert_eq!(world.roll_back(json!({ "registryScope": "acme" })).refusals, []);
    assert_eq!(world.serving("acme"), (Some("v1"), None));
    assert_eq!(world.serving(GLOBAL), (Some("v2"), None));
}

#[test]
fn serving_another_scope_does_not_make_a_rollback_target() {
    let mut world = World::after(&["v1"]);
    ["v2", "v3"].into_iter().for_each(|version| world.push(version));
    world.promote("staging", "v2");
    world.promote(GLOBAL, "v3");
    for (scope, to) in [(GLOBAL, "v2"), ("staging", "v3")] {
        let execution = world.roll_back(json!({ "registryScope": scope, "toVersion": to }));
        assert_eq!(execution.refusals, [Refusal::TargetNeverActive]);
    }
}

#[test]
fn a_scope_can_stop_an_inherited_canary_for_itself_alone() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    world.roll_back(json!({ "registryScope": "acme" }));
    assert_eq!(world.serving("acme"), (Some("v1"), None));
    assert_eq!(world.serving(GLOBAL), (Some("v1"), Some("v2")));
}

#[test]
fn a_scope_cannot_retire_the_version_that_it_inherits() {
    let mut world = World::after(&["v1"]);
    assert_eq!(codes(&world.ask("staging", "v1", Retired)), [NoOtherActiveRelease]);
}

#[test]
fn a_scope_that_stopped_a_version_does_not_inherit_it_when_it_is_promoted() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    world.start_canary(GLOBAL, "v2", json!({}));
    assert!(world.roll_back(json!({ "registryScope": "acme" })).made_scope);

    assert_eq!(world.ask(GLOBAL, "v2", Active).held_back, [parse("acme")]);
    assert_eq!(
        (world.serving("acme"), world.serving("other")),
        ((Some("v1"), None), (Some("v2"), None))
    );
    let forward = world.roll_back(json!({ "registryScope": "acme", "toVersion": "v2" }));
    assert_eq!(forward.refusals, [Refusal::TargetNeverActive]);
}
