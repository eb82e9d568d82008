use domain::release::Refusal::*;
use domain::release::{ExecutionStatus, Refusal, RollbackResult};
use engine::registry::State::*;
use serde_json::{Value, json};

use crate::support::*;

/// Asks for a rollback that must be refused, recorded, and change nothing.
#[track_caller]
fn refusals(world: &mut World, fields: Value) -> Vec<Refusal> {
    let (registry, recorded) = (world.prompt.registry.clone(), world.history.len());
    let execution = world.roll_back(fields);
    assert_eq!(execution.status, ExecutionStatus::Refused);
    assert_eq!(world.prompt.registry, registry);
    let [entry] = &world.history[recorded..] else { panic!("expected one entry") };
    assert_eq!((entry.applied, &entry.reference), (false, &execution.execution_key));
    assert_eq!(entry.blockers.len(), execution.refusals.len());
    execution.refusals
}

/// v1, then v2, became ACTIVE, each with these further settings.
fn with_settings(settings: [&str; 2]) -> World {
    let mut world = World::new();
    for (version, extra) in ["v1", "v2"].into_iter().zip(settings) {
        world.push_with(version, &format!("{COMPLETE}\n{extra}"));
        world.promote(GLOBAL, version);
    }
    world
}

#[test]
fn one_call_restores_the_version_before_without_asking_the_gate() {
    let mut world = World::after(&["v1", "v2"]);
    world.evaluate("v1", score(0));
    let execution = world.roll_back(json!({ "registryScope": "", "fromVersion": "" }));
    let expected = json!({
        "executionKey": "RBX-act-5", "status": "EXECUTED",
            "registryScope": "PLATFORM_GLOBAL",
            "madeScope": false, "fromVersion": "v2", "toVersion": "v1",
        "conditions": {
            "sourceExecuting": true, "targetInBuild": true, "targetDeclared": true,
            "vocabularyCompatible": true, "targetRegistered": true, "policySet": "NOT_APPLICABLE",
            "targetNotRetired": true, "targetHasServed": true,
        },
        "refusals": [],
    });
    assert_eq!(json!(RollbackResult::from(&execution)), expected);
    assert_eq!((world.state(GLOBAL, "v1"), world.state(GLOBAL, "v2")), (Active, Deprecated));
}

#[test]
fn with_no_versions_it_stops_the_canary_first_and_then_goes_ever_further_back() {
    let mut world = World::after(&["v1", "v2", "v3"]);
    world.push("v4");
    world.start_canary(GLOBAL, "v4", json!({}));
    for active in ["v3", "v2", "v1"] {
        world.roll_back(json!({}));
        assert_eq!(world.serving(GLOBAL), (Some(active), None));
    }
    assert_eq!(refusals(&mut world, json!({})), [NoEarlierRelease]);
}

#[test]
fn a_second_rollback_does_not_return_to_what_the_first_took_out() {
    let mut world = World::after(&["v1", "v2"]);
    world.roll_back(json!({}));
    world.push("v3");
    world.promote(GLOBAL, "v3");
    assert_eq!(world.roll_back(json!({ "toVersion": "v2" })).refusals, []);
    assert_eq!(world.roll_back(json!({})).to_version, Some(parse("v1")));
}

#[test]
fn a_rollback_that_was_undone_can_be_made_again() {
    let mut world = World::after(&["v1", "v2"]);
    for (fields, active) in
        [(json!({}), "v1"), (json!({ "toVersion": "v2" }), "v2"), (json!({}), "v1")]
    {
        world.roll_back(fields);
        assert_eq!(world.serving(GLOBAL), (Some(active), None));
    }
}

#[test]
fn leaving_a_canary_for_an_older_version_leaves_one_active() {
    let mut world = World::after(&["v1", "v2"]);
    world.push("v3");
    world.start_canary(GLOBAL, "v3", json!({}));
    world.roll_back(json!({ "fromVersion": "v3", "toVersion": "v1" }));
    assert_eq!(
        ["v1", "v2", "v3"].map(|v| world.state(GLOBAL, v)),
        [Active, Deprecated, Deprecated]
    );
}

#[test]
fn an_emergency_moves_the_traffic_before_anyone_approves() {
    let mut world = World::after(&["v1", "v2"]);
    let execution = world.roll_back(json!({ "emergency": true }));
    assert_eq!(execution.status, ExecutionStatus::AwaitingApproval);
    assert_eq!(world.serving(GLOBAL), (Some("v1"), None));
}

#[test]
fn a_rollback_is_no_way_around_the_gate_even_in_an_emergency() {
    let mut world = World::after(&["v1"]);
    world.push("v2");
    let fields = json!({ "toVersion": "v2", "emergency": true });
    assert_eq!(refusals(&mut world, fields.clone()), [TargetNeverActive]);
    world.start_canary(GLOBAL, "v2", json!({}));
    assert_eq!(refusals(&mut world, fields), [TargetNeverActive]);
}

#[test]
fn the_source_must_serve_and_differ_from_the_target() {
    let mut world = World::after(&["v1", "v2", "v3"]);
    let idle = json!({ "fromVersion": "v2", "toVersion": "v1" });
    assert_eq!(refusals(&mut world, idle), [SourceNotExecuting]);
    assert_eq!(refusals(&mut world, json!({ "toVersion": "v3" })), [TargetIsSource]);
    assert_eq!(refusals(&mut World::new(), json!({})), [SourceNotExecuting, NoEarlierRelease]);
}

#[test]
fn the_target_must_be_runnable_but_the_source_need_not() {
    let mut world = World::after(&["v1", "v2", "v3"]);
    world.lose_content("v2");
    world.lose_content("v3");
    assert_eq!(refusals(&mut world, json!({})), [TargetNotInBuild]);
    assert_eq!(world.roll_back(json!({ "toVersion": "v1" })).refusals, []);
}

#[test]
fn a_retired_target_and_an_archived_key_are_refused() {
    let mut world = World::after(&["v1", "v2"]);
    world.walk(GLOBAL, "v1", &[Retired]);
    assert_eq!(refusals(&mut world, json!({})), [TargetRetired]);
    world.set_archived(true);
    assert_eq!(refusals(&mut world, json!({})), [TargetRetired, KeyArchived]);
}

#[test]
fn the_target_must_be_declared_by_the_source() {
    let mut world = World::after(&["v1", "v2"]);
    world.push_with("v3", &format!("{COMPLETE}\nrollback-targets: [v2]"));
    world.promote(GLOBAL, "v3");
    assert_eq!(refusals(&mut world, json!({ "toVersion": "v1" })), [TargetNotDeclared]);

    let detail = world.prompt.detail(&parse(GLOBAL), &parse("v3"), Vec::new()).unwrap();
    let options = json!([
        { "toVersion": "v2", "usual": true, "wasStopped": false, "refusals": [] },
        { "toVersion": "v1", "usual": false, "wasStopped": false, "refusals": ["TARGET_NOT_DECLARED"] },
    ]);
    assert_eq!(json!(detail.rollback_options), options);
    assert_eq!(detail.descriptor.rollback_prompt_version, Some(parse("v2")));
}

#[test]
fn the_target_must_read_the_vocabulary_of_the_source_if_that_has_one() {
    for (settings, expected) in [
        (["vocabulary: w1", "vocabulary: w2"], &[VocabularyIncompatible][..]),
        (["", "vocabulary: w2"], &[VocabularyIncompatible]),
        (["vocabulary: w2", "vocabulary: w2"], &[]),
        (["compatible-vocabularies: [w2]", "vocabulary: w2"], &[]),
        (["vocabulary: w1", ""], &[]),
    ] {
        assert_eq!(with_settings(settings).roll_back(json!({})).refusals, expected, "{settings:?}");
    }
}

#[test]
fn a_canary_with_a_new_vocabulary_can_always_be_stopped() {
    let mut world = World::after(&["v1"]);
    world.push_with("v2", &format!("{COMPLETE}\nvocabulary: w2"));
    world.start_canary(GLOBAL, "v2", json!({}));
    world.roll_back(json!({}));
    assert_eq!(world.serving(GLOBAL), (Some("v1"), None));
}

#[test]
fn a_refusal_lists_every_failed_condition_in_order() {
    let mut world = with_settings(["vocabulary: w1\nrollback-targets: []", ""]);
    let expected = [
        SourceNotExecuting,
        TargetNotInBuild,
        TargetNotDeclared,
        VocabularyIncompatible,
        TargetNotRegistered,
        TargetNeverActive,
    ];
    assert_eq!(refusals(&mut world, json!({ "fromVersion": "v1", "toVersion": "v9" })), expected);
}

#[test]
fn a_canary_is_no_way_round_the_checks_of_the_active_version() {
    let mut world = World::after(&["v1"]);
    world.push_with("v2", &format!("{COMPLETE}\nvocabulary: second"));
    world.promote(GLOBAL, "v2");
    world.push("v3");
    world.start_canary(GLOBAL, "v3", json!({}));
    let refusals = world.roll_back(json!({ "toVersion": "v1" })).refusals;
    assert_eq!(refusals, [domain::release::Refusal::VocabularyIncompatible]);
}

#[test]
fn the_version_that_was_just_stopped_is_offered_but_never_as_the_default() {
    let mut world = World::after(&["v1", "v2"]);
    world.roll_back(json!({}));
    let detail = world.prompt.detail(&parse(GLOBAL), &parse("v1"), Vec::new()).unwrap();
    let option = &detail.rollback_options[0];
    assert_eq!((option.to_version.as_str(), option.usual, option.was_stopped), ("v2", false, true));
}
